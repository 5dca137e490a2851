//! Every defence against every attacker, with what it costs.

mod advice;
mod key_agent;
mod report;
mod score;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use advice::{Advice, Budget};
use masquerade_core::{Asset, Kit, Numbering, Result, VERSION, Wiring, bad_input, check_version};
use masquerade_experiment::{Finished, Lab, Preset, Recording};
use masquerade_models::{Scheduler, Source};
pub use report::{AttackerRow, Example, Report, Row, Shown};
use serde::{Deserialize, Serialize};

use crate::defences::{DefenceKind, MirageOptions, VeilOptions};
use crate::lab::{Experiment, Tasks};
use crate::pipeline::{Evaluation, Mix, Setting, evaluate};
use crate::scoring::pooling::MOST_QUERIES;
use crate::targets::Case;

/// Veil's options were chosen on the small team's first tasks, so figures leave those out.
const PRACTICE_TASKS: usize = 6;
const POOLED_QUERIES: usize = 12;
/// Each of the small team's 21 wirings twice, with a different decoy.
const POOLED_TEAMS: usize = 42;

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
    pub defences: Vec<DefenceKind>,
    pub cures: VeilOptions,
    #[serde(default, skip_serializing_if = "View::is_usual")]
    pub view: View,
}

/// What the user is looking at. It does not affect the report.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct View {
    /// For the advice.
    pub limits: Budget,
    pub defence: DefenceKind,
    /// A place among the report's examples.
    pub team: usize,
}

impl Default for View {
    fn default() -> Self {
        Self { limits: Budget::default(), defence: DefenceKind::Shadow, team: 0 }
    }
}

impl View {
    fn is_usual(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tag {
    Frontier,
}

pub struct Outcome {
    evaluation: Evaluation,
    /// For each row.
    attacked: Vec<Rc<score::Attacked>>,
}

impl Frontier {
    /// The second preset, and its part of a recording.
    pub const POOLING: &str = "pooling";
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
            defences: DefenceKind::of_outputs().collect(),
            cures: VeilOptions::ALL,
            view: View::default(),
        }
    }

    /// The second preset: many queries to each wiring of the small team.
    pub fn pooled(recording: &Recording) -> Self {
        let mut experiment = Experiment::covered(recording.cover(Self::POOLING));
        experiment.team.agents = Experiment::small_team().agents;
        experiment.tasks = Tasks::BuiltIn(PRACTICE_TASKS + POOLED_QUERIES);
        Self {
            teams: POOLED_TEAMS,
            queries: POOLED_QUERIES,
            skipped_tasks: PRACTICE_TASKS,
            ..Self::new(experiment)
        }
    }

    /// The recorded teams in the style that the recording does not lead with.
    pub fn other_style(recording: &Recording) -> Self {
        let experiment = Experiment::other_style(recording);
        Self { defences: experiment.defences.clone(), ..Self::new(experiment) }
    }

    pub fn black_box(recording: &Recording) -> Self {
        let experiment = Experiment::black_box(recording);
        Self { defences: experiment.defences.clone(), ..Self::new(experiment) }
    }

    /// Between them, so many decoys put evidence on every non-edge.
    pub fn every_decoy(recording: &Recording) -> Self {
        Self { teams: Self::MOST_TEAMS / 2, ..Self::pooled(recording) }
    }

    fn rows(&self) -> Vec<DefenceKind> {
        let all = DefenceKind::ALL.iter().copied().chain([DefenceKind::Own]);
        all.filter(|one| *one == DefenceKind::None || self.defences.contains(one)).collect()
    }

    fn cases(&self, kit: &Kit) -> Result<Vec<Case>> {
        let Self { experiment, teams, queries, skipped_tasks, .. } = self;
        let (tasks, agents) = (experiment.tasks.list(kit)?, &experiment.team.agents);
        let (mut cases, mut wirings) = (Vec::new(), Numbering::default());
        for (team, edges) in experiment.wirings()?.take(*teams).enumerate() {
            let cluster = wirings.of(edges.clone());
            for query in 0..*queries {
                let number =
                    skipped_tasks + (team * queries + query) % (tasks.len() - skipped_tasks);
                let case =
                    Case::new(number, tasks[number].clone(), agents.clone(), edges.clone(), team);
                cases.push(Case { cluster, draw: team + query * Self::MOST_TEAMS, ..case });
            }
        }
        Ok(cases)
    }
}

impl Lab for Frontier {
    const NAME: &'static str = "frontier";
    const PRESETS: &'static [Preset<Self>] =
        &[(Self::NAME, Self::recorded), (Self::POOLING, Self::pooled)];
    const ASSETS: &'static [&'static Asset] = Experiment::ASSETS;
    const SCORED_SINCE: &'static str = "0.2.0";
    type Report = Report;
    type Detail = Outcome;

    fn recorded(recording: &Recording) -> Self {
        Self::new(Experiment::covered(recording.cover(Self::NAME)))
    }

    fn to_record(recording: &Recording) -> Vec<Self> {
        let mut every_paraphrase = Self::recorded(recording);
        every_paraphrase.experiment.defence.paraphrases = recording.coverage.paraphrases;
        vec![every_paraphrase]
    }

    fn pack_names(&self, recording: &Recording) -> Vec<String> {
        // Its own pack leaves out whatever any task's pack holds, such as a sentence that two share.
        let own = [Self::NAME, Self::POOLING].map(|part| recording.lab_pack_names(part));
        [
            self.experiment.pack_names(recording),
            recording.pack_names(0..Tasks::BUILT_IN),
            own.concat(),
        ]
        .concat()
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
        self.view.limits.validate()?;
        if !self.experiment.attackers.iter().any(|attacker| attacker.reads_text()) {
            return Err(bad_input!("at least one attacker must read text"));
        }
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

    fn builds_on(&self, earlier: &Self) -> bool {
        let experiment = self.experiment.clone();
        experiment.builds_on(&earlier.experiment)
            && *self == Self { experiment, cures: self.cures, view: self.view, ..earlier.clone() }
    }

    async fn perform(
        &self,
        earlier: Option<&Finished<Self>>,
        scheduler: &Scheduler<'_>,
    ) -> Result<(Report, Outcome)> {
        let (earlier, rows) = (earlier.map(|earlier| &earlier.detail), self.rows());
        // MIRAGE's halves have rows of their own.
        let mirage = MirageOptions { evidence: true, obfuscation: true, ..self.experiment.defence };
        let setting = |&defence| Setting { defence, mirage: mirage.clone(), veil: self.cures };
        let mix = Mix { settings: rows.iter().map(setting).collect(), ..self.experiment.mix() };
        let (cases, before) =
            (self.cases(scheduler.services.kit)?, earlier.map(|one| &one.evaluation));
        let mut evaluation =
            evaluate((&self.experiment.target(), cases), &mix, before, scheduler).await?;
        evaluation.require_some("run")?;
        let trials = evaluation.rows.iter().flat_map(|row| &row.trials);
        let texts = trials.flat_map(|trial| &trial.plain().published.texts).map(String::as_str);
        scheduler.embed(texts, &mut evaluation.vectors).await?;

        let (scorer, mut attacked) = (score::Scorer::new(&evaluation), Vec::new());
        for (row, defence) in rows.iter().enumerate() {
            evaluation.mark(row, defence.title(), scheduler);
            let same = earlier.filter(|one| evaluation.repeats(&one.evaluation, row));
            let kept = same.and_then(|one| one.attacked.get(row).cloned());
            attacked.extend(kept.or_else(|| scorer.attack(row)));
            scheduler.pause().await;
        }
        let report = scorer.report(&self.experiment.source, &rows, self.queries, &attacked);
        Ok((report, Outcome { evaluation, attacked }))
    }
}
