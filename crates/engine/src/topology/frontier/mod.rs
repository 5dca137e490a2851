//! Every defence against every attacker, with what it costs.

mod advice;
mod play;
mod report;
mod score;
#[cfg(test)]
mod tests;

pub use advice::{Advice, Budget};
pub use report::{AttackerRow, Example, Report, Row, Shown};
use serde::{Deserialize, Serialize};

use super::defence::Shield;
use super::pooling::MOST_QUERIES;
use super::{Cures, Defence, Experiment, Tasks};
use crate::error::bad_input;
use crate::formats::{Recording, VERSION, check_version};
use crate::lab::sealed::Sealed;
use crate::llm::Source;
use crate::scheduler::Scheduler;
use crate::team::Wiring;
use crate::{Finished, Lab, Result, Services};

/// Veil's cures were chosen on the small team's first tasks, so figures leave those out.
const PRACTICE_TASKS: usize = 6;
const POOLED_QUERIES: usize = 12;
/// Each of the small team's 21 wirings twice, with a different decoy.
const POOLED_TEAMS: usize = 42;
/// More would take too much memory to keep.
const REMEMBERED_RUNS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frontier {
    version: u32,
    lab: Tag,
    /// The agents, tasks, attackers and model, and MIRAGE's settings.
    pub experiment: Experiment,
    /// Each has a random wiring.
    pub teams: usize,
    /// To each team. Teams take the tasks in turn, and start again when they run out.
    pub queries: usize,
    pub skipped_tasks: usize,
    /// Besides no defence, which is always the first row.
    pub defences: Vec<Defence>,
    pub cures: Cures,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tag {
    Frontier,
}

/// What a change of setting need not work out again, where it leaves the exposed texts as they were.
#[derive(Default)]
pub struct Memory {
    runs: Vec<play::Run>,
    /// For each row.
    attacked: Vec<score::Attacked>,
}

impl Frontier {
    pub const MOST_TEAMS: usize = 1000;
    pub const MOST_QUERIES: usize = MOST_QUERIES;

    /// One query to a different team for each task.
    fn new(experiment: Experiment) -> Self {
        Self {
            version: VERSION,
            lab: Tag::Frontier,
            teams: experiment.tasks.count(),
            experiment,
            queries: 1,
            skipped_tasks: 0,
            defences: Defence::all().filter(|&defence| defence != Defence::None).collect(),
            cures: Cures::VEIL,
        }
    }

    /// The second preset: many queries to each wiring of the small team.
    pub fn pooled(recording: &Recording) -> Self {
        let mut experiment = Experiment::recorded(recording);
        experiment.team.agents = Experiment::small_team().agents;
        experiment.tasks = Tasks::BuiltIn(PRACTICE_TASKS + POOLED_QUERIES);
        Self {
            teams: POOLED_TEAMS,
            queries: POOLED_QUERIES,
            skipped_tasks: PRACTICE_TASKS,
            ..Self::new(experiment)
        }
    }

    fn shield(&self) -> Shield<'_> {
        Shield { experiment: &self.experiment, cures: self.cures }
    }

    /// Whether only the defences' settings or the decoys differ.
    fn has_runs_of(&self, earlier: &Finished<Self>) -> bool {
        let mut changed = earlier.experiment.clone();
        (changed.experiment.defence, changed.cures) = (self.experiment.defence.clone(), self.cures);
        changed.experiment.seed = self.experiment.seed;
        changed == *self
    }

    fn rows(&self) -> Vec<Defence> {
        Defence::all().filter(|d| *d == Defence::None || self.defences.contains(d)).collect()
    }
}

impl Sealed for Frontier {}

impl Lab for Frontier {
    const NAME: &'static str = "frontier";
    type Report = Report;
    type Detail = Memory;

    fn recorded(recording: &Recording) -> Self {
        Self::new(Experiment::recorded(recording))
    }

    fn to_record(recording: &Recording) -> Vec<Self> {
        // Between them, so many decoys put evidence on every non-edge.
        let every_decoy = Self { teams: Self::MOST_TEAMS / 2, ..Self::pooled(recording) };
        let mut every_paraphrase = Self::recorded(recording);
        every_paraphrase.experiment.defence.paraphrases = recording.coverage().paraphrases;
        vec![every_paraphrase, every_decoy]
    }

    fn pack_names(&self, recording: &Recording) -> Vec<String> {
        // Its own pack leaves out whatever any task's pack holds, such as a sentence that two share.
        let tasks = (0..Tasks::BUILT_IN).flat_map(|task| recording.pack_names(task));
        tasks.chain(recording.lab_pack_names(Self::NAME)).collect()
    }

    fn source(&self) -> &Source {
        &self.experiment.source
    }

    fn use_source(&mut self, source: Source) {
        self.experiment.source = source;
    }

    fn validate(&self) -> Result<()> {
        check_version(self.version.into())?;
        self.experiment.validate()?;
        let tasks = self.experiment.tasks.count().saturating_sub(self.skipped_tasks);
        let Self { teams, queries, .. } = *self;
        if !(1..=Self::MOST_TEAMS).contains(&teams) {
            return Err(bad_input!("teams must be from 1 to {}, not {teams}", Self::MOST_TEAMS));
        }
        if !(1..=MOST_QUERIES).contains(&queries) {
            return Err(bad_input!("queries must be from 1 to {MOST_QUERIES}, not {queries}"));
        }
        if queries > tasks {
            return Err(bad_input!("{queries} queries need as many tasks, and there are {tasks}"));
        }
        match self.experiment.team.wiring {
            Wiring::Edges(_) => {
                Err(bad_input!("the frontier needs random wirings, not a fixed one"))
            }
            Wiring::RandomPerTask { .. } => Ok(()),
        }
    }

    fn most_calls(&self) -> u64 {
        let agents = self.experiment.team.agents.len();
        let extra = |defence: Defence| defence.most_calls(self.shield(), agents, agents - 1);
        // All but Shadow choose from the same paraphrases and evidence.
        let (shadow, others): (Vec<_>, Vec<_>) =
            self.rows().into_iter().partition(|&defence| defence == Defence::Shadow);
        let shared = others.into_iter().map(extra).sum::<usize>().min(extra(Defence::Mirage));
        (self.teams * self.queries) as u64 * (agents * (1 + shadow.len()) + shared) as u64
    }

    async fn run_after(
        &self,
        earlier: Option<&Finished<Self>>,
        services: Services<'_>,
    ) -> Result<Finished<Self>> {
        self.validate()?;
        let scheduler = Scheduler::new(services, self.most_calls()).counting_each_call_once();
        let nothing = Memory::default();
        let earlier = earlier.filter(|earlier| self.has_runs_of(earlier));
        let before = earlier.map_or(&nothing, |earlier| &earlier.detail);
        let runs = play::play(self, &before.runs, &scheduler).await?;
        let (report, attacked) = score::report(self, &runs, before, &scheduler).await;
        let detail =
            if runs.len() <= REMEMBERED_RUNS { Memory { runs, attacked } } else { nothing };
        Ok(Finished { report, experiment: self.clone(), used: scheduler.into_used(), detail })
    }
}
