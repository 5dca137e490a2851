//! Turns a system's own logs into what it may publish.

use std::rc::Rc;

use futures::future::try_join_all;
use masquerade_import::System;
use serde_json::json;

use super::defence::{Shield, Shielded};
use super::material::Material;
use super::{Cures, Defence, Experiment, Mirage};
use crate::error::bad_input;
use crate::formats::{LoggedRun, Traces, place_of, to_json};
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
    /// With a kind, `answer` is cut down to the final answer; otherwise it is the whole last output.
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
                team.and_then(|team| Some(team.agents[place_of(team, role)?].prompt.as_str()));
            Agent::with_any_prompt(&name, known.unwrap_or_default())
        };
        experiment.team.agents = run.names().into_iter().zip(&run.roles).map(agent).collect();
        (experiment.seed, experiment.max_tokens) = (self.secret_seed, self.max_tokens);
        experiment.defence = self.mirage.clone();
        experiment.validate().map(|()| experiment)
    }

    fn line(&self, run: &LoggedRun, texts: &[String], answers_from_trace: bool) -> String {
        let last = if answers_from_trace { texts.last() } else { run.outputs.last() };
        let answer = match self.kind {
            Some(kind) => last.and_then(|reply| extract_answer(reply, kind)),
            None => last.cloned(),
        };
        let mut line = json!({"task": run.task, "answer": answer});
        if self.defence != Defence::Withhold {
            let agent = |(role, output)| json!({"role": role, "output": output});
            line["agents"] = run.roles.iter().zip(texts).map(agent).collect();
        }
        if self.defence == Defence::Shadow {
            line["note"] = "This trace is a decoy, and may disagree with the answer.".into();
        }
        to_json(&line) + "\n"
    }
}

/// The exposure view of each run, as JSON Lines with no edge, team name or seed. `team` gives the
/// agents' prompts. If any call fails, nothing is given.
pub async fn protect(
    traces: &Traces,
    team: Option<&System>,
    protection: &Protection,
    services: Services<'_>,
) -> Result<String> {
    let defence = protection.defence;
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
    let line = |((run, shield), one): ((_, &Shield), _)| {
        protection.line(
            run,
            &shield.expose(one, &vectors).texts,
            shield.answers_from_trace(defence),
        )
    };
    Ok(runs().zip(&shielded).map(line).collect())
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
