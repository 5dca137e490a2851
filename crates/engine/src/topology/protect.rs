//! Turns a system's own logs into what it may publish.

use std::rc::Rc;

use futures::future::try_join_all;
use masquerade_import::System;
use serde_json::json;

use super::defence::{Shield, Shielded};
use super::material::Material;
use super::{Cures, Defence, Experiment, Mirage};
use crate::error::bad_input;
use crate::formats::{LoggedRun, Traces, to_json};
use crate::key::Key;
use crate::llm::{Reply, Source};
use crate::scheduler::Scheduler;
use crate::tasks::{Kind, Task, extract_answer};
use crate::team::{Agent, Dag};
use crate::{Error, Result, Services};

#[non_exhaustive]
pub struct Protection {
    pub defence: Defence,
    /// Whoever has it can work out the decoys.
    pub secret_seed: u64,
    pub mirage: Mirage,
    /// The model for the defence's own calls.
    pub source: Option<Source>,
    pub max_tokens: u32,
    /// What `answer` holds: a number, a choice, or as text the whole last output. Without it there is none.
    pub kind: Option<Kind>,
}

impl Protection {
    pub fn new(defence: Defence, secret_seed: u64) -> Self {
        let Experiment { defence: mirage, max_tokens, .. } = Experiment::new(Source::nobody());
        Self { defence, secret_seed, mirage, source: None, max_tokens, kind: None }
    }

    fn experiment(&self, run: &LoggedRun, team: Option<&System>) -> Result<Experiment> {
        let mut experiment = Experiment::new(self.source.clone().unwrap_or_else(Source::nobody));
        let agent = |(name, role): (String, &String)| {
            let known =
                team.and_then(|team| Some(team.agents[team.place_of(role)?].prompt.as_str()));
            Agent::with_any_prompt(&name, known.unwrap_or_default())
        };
        experiment.team.agents = run.names().into_iter().zip(&run.roles).map(agent).collect();
        (experiment.seed, experiment.max_tokens) = (self.secret_seed, self.max_tokens);
        experiment.defence = self.mirage.clone();
        experiment.validate().map(|()| experiment)
    }

    fn line(&self, run: &LoggedRun, texts: &[String], answers_from_trace: bool) -> String {
        let last = if answers_from_trace { texts.last() } else { run.outputs.last() };
        let mut line = json!({"task": run.task});
        match self.kind {
            Some(Kind::Text) => line["answer"] = last.cloned().into(),
            Some(kind) => {
                line["answer"] = last.and_then(|reply| extract_answer(reply, kind)).into()
            }
            None => {}
        }
        if self.defence != Defence::Withhold {
            let agent = |(role, output)| json!({"role": role, "output": output});
            line["agents"] = run.roles.iter().zip(texts).map(agent).collect();
        }
        if self.defence == Defence::Shadow {
            line["note"] = "This trace is a decoy, and may disagree with the answer.".into();
        }
        to_json(&line) + "\n"
    }

    /// What the defence leaves in the open, in these runs.
    fn warnings(&self, runs: &[LoggedRun], exposed: &[Vec<String>]) -> Vec<String> {
        let names_a_role = |(run, texts): &(&LoggedRun, &Vec<String>)| {
            let names = |(at, text): (usize, &String)| {
                let text = text.to_lowercase();
                run.roles[..at]
                    .iter()
                    .any(|role| role.chars().count() > 2 && text.contains(&role.to_lowercase()))
            };
            texts.iter().enumerate().any(names)
        };
        let naming = runs.iter().zip(exposed).filter(names_a_role).count();
        let varies = runs.iter().any(|run| run.roles != runs[0].roles);
        let warnings = [
            (self.defence.rewrites() && naming > 0, format!("In {naming} runs an exposed text names an earlier agent, which may state a real edge. Shadow has no such risk.")),
            (self.kind == Some(Kind::Text), "Each answer is the deciding agent's whole output, which may quote or name those that it read.".into()),
            (varies && self.defence != Defence::Withhold, "The agents do not speak in one order in every run, and that order is published.".into()),
        ];
        warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect()
    }
}

/// The exposure view of each run, as JSON Lines with no edge, team name or seed, and any warnings.
/// `team` gives the agents' prompts. If any call fails, nothing is given.
pub async fn protect(
    traces: &Traces,
    team: Option<&System>,
    protection: &Protection,
    services: Services<'_>,
) -> Result<(String, Vec<String>)> {
    let defence = protection.defence;
    if defence == Defence::None {
        return Err(bad_input!("with no defence there is nothing to protect the logs"));
    }
    if defence == Defence::Withhold && protection.kind.is_none() {
        return Err(bad_input!(
            "Withhold lets only the answer leave, so it needs that answer's kind"
        ));
    }
    if defence.needs_wiring() && traces.unwired() > 0 {
        return Err(bad_input!(
            "{} needs the true edges, and {} runs have none; add the team's file",
            defence.title(),
            traces.unwired()
        ));
    }
    let experiments = traces.runs.iter().map(|run| protection.experiment(run, team));
    let experiments = experiments.collect::<Result<Vec<_>>>()?;
    let shields: Vec<_> =
        experiments.iter().map(|experiment| Shield { experiment, cures: Cures::VEIL }).collect();
    let runs = || traces.runs.iter().zip(&shields);
    let calls =
        runs().map(|(run, &shield)| defence.most_calls(shield, run.outputs.len(), 0) as u64);
    let scheduler = Scheduler::new(services, calls.sum());

    let calls = runs()
        .enumerate()
        .map(|(index, (run, &shield))| prepare(shield, protection, (index, run), &scheduler));
    let shielded = try_join_all(calls).await?;
    if let Some(cause) = shielded.iter().find_map(|one| one.material.failure()) {
        return Err(Error::Provider(format!(
            "a call failed ({cause}), so nothing was written; run it again"
        )));
    }
    let rewritten = shielded.iter().filter(|_| defence.rewrites());
    let vectors = scheduler
        .embed(rewritten.flat_map(|one| one.material.replies()).map(|r| r.text.as_str()))
        .await?;
    let exposed: Vec<_> = shields
        .iter()
        .zip(&shielded)
        .map(|(shield, one)| shield.expose(one, &vectors).texts)
        .collect();
    let lines = runs().zip(&exposed).map(|((run, shield), texts)| {
        protection.line(run, texts, shield.answers_from_trace(defence))
    });
    Ok((lines.collect(), protection.warnings(&traces.runs, &exposed)))
}

async fn prepare(
    shield: Shield<'_>,
    protection: &Protection,
    (index, run): (usize, &LoggedRun),
    scheduler: &Scheduler<'_>,
) -> Result<Shielded> {
    // By content, so that a team keeps its decoy from one file to the next.
    let number = |json: String| (Key::of(json).0 >> 97) as usize;
    let edges = run.wiring.as_ref().map(Dag::edges).unwrap_or_default();
    let task = Task::ungraded(&run.task, protection.kind.unwrap_or(Kind::Text));
    let plan = shield.experiment.plan(index, number(to_json(&run.roles)), task, edges)?;
    let outputs = run.outputs.iter().map(|output| Rc::new(Reply::complete(output))).collect();
    let genuine = Material { outputs, ..Material::default() };
    let redraw = number(to_json(&(&run.task, &run.outputs)));
    shield.prepare(protection.defence, (&plan, redraw), &genuine, scheduler).await
}
