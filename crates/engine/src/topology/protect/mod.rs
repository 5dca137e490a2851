//! Turns a system's own logs into what it may publish. It starts from nothing, and adds what was cleared.
//!
//! clearance (task, answer) → cast (who is shown) → the agents' own words, or Shadow's decoy run

mod cast;
mod clearance;
#[cfg(test)]
mod marker_tests;
mod model;
mod names;
mod own_words;
mod provenance;
mod rewrite;
mod shadow;
#[cfg(test)]
mod tests;
mod visible;

use futures::future::try_join_all;
use masquerade_import::{Ends, System};
use serde_json::json;

use self::cast::Cast;
use self::model::Model;
use self::own_words::OwnWords;
use super::{Defence, Experiment, Mirage};
use crate::error::bad_input;
use crate::formats::{LoggedRun, Traces, to_json};
use crate::key::Key;
use crate::llm::Source;
use crate::numbering::Numbering;
use crate::tasks::{Kind, Task};
use crate::team::{Dag, Edge};
use crate::{Result, Services, limits};

#[derive(Clone)]
#[non_exhaustive]
pub struct Protection {
    pub defence: Defence,
    /// Whoever has it can work out the decoys.
    pub secret_seed: u64,
    pub mirage: Mirage,
    /// The model for the defence's own calls.
    pub source: Option<Source>,
    pub max_tokens: u32,
    /// The field of a run's input that is cleared as its task.
    pub task_field: Option<String>,
    /// What `answer` holds: a number, a choice, or the whole text. Without it there is none.
    pub kind: Option<Kind>,
    /// Where the answer is, if the logs are not to say.
    pub answer_source: Option<AnswerSource>,
    /// Whether Shadow shows stand-ins even for a team with a fixed order.
    pub stand_ins: bool,
}

#[derive(Clone)]
pub enum AnswerSource {
    /// This agent's last output.
    Agent(String),
    /// This field of the run's result.
    Field(String),
}

/// What an attacker would see of some logs under a defence.
pub(super) struct Exposed {
    /// One run for each logged run, with one turn for each agent shown; none under Withhold. Where
    /// the turns are the real agents', an edge joins two if either read the other.
    pub traces: Traces,
    /// The requests to a model, counting each even if another run made it too.
    pub calls: u64,
    /// For each run, whether it shows the agents of the logs.
    are_real: Vec<bool>,
}

impl Exposed {
    /// Stand-ins have no part in the real wiring, so there is nothing in their runs to find.
    pub fn with_real_agents(self) -> Traces {
        let runs = self.traces.runs.into_iter().zip(self.are_real);
        Traces { runs: runs.filter_map(|(run, is_real)| is_real.then_some(run)).collect() }
    }
}

impl Protection {
    pub fn new(defence: Defence, secret_seed: u64) -> Self {
        let Experiment { defence: mirage, max_tokens, .. } = Experiment::new(Source::nobody());
        Self {
            defence,
            secret_seed,
            mirage,
            source: None,
            max_tokens,
            task_field: None,
            kind: None,
            answer_source: None,
            stand_ins: false,
        }
    }

    /// For one run that shows so many agents.
    pub(super) fn most_calls(&self, agents: usize) -> usize {
        agents * self.defence.paraphrases(self.mirage.paraphrases)
            + agents * usize::from(self.defence == Defence::Shadow)
            + agents.saturating_sub(1) * usize::from(self.defence.plants_evidence())
    }

    /// Refuses all that [`protect`] would refuse before its first call. The seed plays no part.
    pub fn check(&self, traces: &Traces, team: Option<&System>) -> Result<()> {
        let tasks = clearance::tasks(traces, self.task_field.as_deref())?;
        self.answers(traces)?;
        self.drafts(traces, team, &tasks).map(drop)
    }

    fn answers(&self, traces: &Traces) -> Result<Option<Vec<Option<String>>>> {
        if self.defence == Defence::Withhold && self.kind.is_none() {
            return Err(bad_input!(
                "Withhold lets only the answer leave, so it needs that answer's kind"
            ));
        }
        let answers = |kind| clearance::answers(traces, self.answer_source.as_ref(), kind);
        self.kind.map(answers).transpose()
    }

    /// Everything about each run's trace that needs no model; nothing under Withhold.
    fn drafts<'a>(
        &self,
        traces: &'a Traces,
        team: Option<&System>,
        tasks: &[&str],
    ) -> Result<Vec<Draft<'a>>> {
        self.mirage.validate()?;
        limits::check_reply_cap(self.max_tokens)?;
        match self.defence {
            Defence::None => {
                return Err(bad_input!("with no defence there is nothing to protect the logs"));
            }
            Defence::Withhold => return Ok(Vec::new()),
            defence if defence.needs_wiring() && traces.unwired() > 0 => {
                return Err(bad_input!(
                    "{} needs the true edges, and {} runs have none; add the team's file",
                    defence.title(),
                    traces.unwired()
                ));
            }
            _ => {}
        }
        let casts = cast::casts(traces, team, self)?;
        let draft = |(index, (run, cast)): (usize, (&'a LoggedRun, Cast))| {
            let own_words =
                self.defence.rewrites().then(|| OwnWords::of(run, tasks[index], &cast, team));
            let task = Task::ungraded(tasks[index], self.kind.unwrap_or(Kind::Text));
            Draft { index, run, task, cast, own_words }
        };
        let drafts: Vec<_> = traces.runs.iter().zip(casts).enumerate().map(draft).collect();
        let own_words = drafts.iter().filter_map(|draft| draft.own_words.as_ref());
        own_words::require_enough(own_words, self.defence)?;
        Ok(drafts)
    }
}

/// One run, before any call.
struct Draft<'a> {
    index: usize,
    run: &'a LoggedRun,
    task: Task,
    cast: Cast,
    /// Shadow has none: nothing that the real agents said goes into it.
    own_words: Option<OwnWords>,
}

/// The exposure view of each run as JSON Lines, with no edge, team name or seed, and notes on its
/// answers. `team` gives Shadow the agents' prompts. If any call fails, nothing is given.
pub async fn protect(
    traces: &Traces,
    team: Option<&System>,
    protection: &Protection,
    services: Services<'_>,
) -> Result<(String, Vec<String>)> {
    let tasks = clearance::tasks(traces, protection.task_field.as_deref())?;
    let answers = protection.answers(traces)?;
    let exposed = expose(traces, team, protection, services).await?;
    let line = |(index, task): (usize, &&str)| {
        let mut line = json!({"task": task});
        if let Some(answers) = &answers {
            line["answer"] = answers[index].clone().into();
        }
        if let Some(run) = exposed.traces.runs.get(index) {
            let agent = |(role, output)| json!({"role": role, "output": output});
            line["agents"] = run.roles.iter().zip(&run.outputs).map(agent).collect();
        }
        if protection.defence == Defence::Shadow {
            line["note"] = "This trace is a decoy, and may disagree with the answer.".into();
        }
        to_json(&line) + "\n"
    };
    let lines = tasks.iter().enumerate().map(line).collect();
    Ok((lines, answers.as_deref().and_then(clearance::note_on_missing).into_iter().collect()))
}

/// The traces that [`protect`] would publish, with the real edges beside them, to be audited. A
/// defence that asks no model needs no cleared task, so the result itself is not for publishing.
pub(super) async fn expose(
    traces: &Traces,
    team: Option<&System>,
    protection: &Protection,
    services: Services<'_>,
) -> Result<Exposed> {
    let tasks = match protection.task_field.as_deref() {
        None if !protection.defence.asks_a_model() => {
            traces.runs.iter().map(|run| run.task.as_str()).collect()
        }
        field => clearance::tasks(traces, field)?,
    };
    let drafts = protection.drafts(traces, team, &tasks)?;
    let agents = drafts.iter().map(|draft| draft.cast.agents.len());
    let model = Model::new(protection, services, agents);

    let texts = drafts.iter().map(async |draft| match &draft.own_words {
        Some(own_words) => rewrite::texts(draft, own_words, protection, &model).await,
        None => shadow::texts(draft, protection.secret_seed, &model).await,
    });
    let texts = try_join_all(texts).await?;

    let are_real = drafts.iter().map(|draft| draft.cast.is_real).collect();
    let mut teams = Numbering::default();
    let mut runs = Vec::new();
    for (Draft { run, task, cast, .. }, outputs) in drafts.into_iter().zip(texts) {
        let (roles, edges) = (cast.names(), cast.real_edges(run));
        let is_unknown = |pair: &Edge| edges.as_ref().is_some_and(|edges| !edges.contains(pair));
        runs.push(LoggedRun {
            task: task.question,
            wiring: edges.as_ref().map(|edges| Dag::new(roles.len(), edges)).transpose()?,
            unknown: cast.pairs(run, &run.unknown).into_iter().filter(is_unknown).collect(),
            team: teams.of((roles.clone(), edges)),
            roles,
            outputs,
            ends: Ends { is_task_known: true, ..Ends::default() },
        });
    }
    Ok(Exposed { traces: Traces { runs }, calls: model.calls(), are_real })
}

/// Numbers a draw by content, so that a team keeps its decoy from one file to the next.
fn draw_number(content: &impl serde::Serialize) -> usize {
    (Key::of(to_json(content)).0 >> 97) as usize
}
