//! One designer on one benchmark: its teams, and how each setting fares on them.

use std::collections::HashSet;

use futures::future::try_join_all;

use super::episode::{Channel, Episode, Sighting};
use super::row::pair_scores;
use super::settings::Setting;
use super::{Benchmark, Mode, Study, Suite};
use crate::Result;
use crate::designers::{self, Designer, Lineup, Pool, Weights};
use crate::embed::Vectors;
use crate::ledger::Ledger;
use crate::llm::Finish;
use crate::scheduler::Scheduler;
use crate::tasks::{Task, grade};
use crate::team::Dag;
use crate::topology::cia::{Adversary, Inference, Target, induction};
use crate::topology::{Experiment, RunPlan, marks};

pub(super) struct Query {
    pub index: usize,
    pub task: Task,
    pub lineup: Lineup,
}

pub(super) struct Cell {
    pub designer: Option<Designer>,
    pub benchmark: Benchmark,
    pub queries: Vec<Query>,
    /// For each setting, a trial of each query. The first setting is the open one.
    pub columns: Vec<(Setting, Vec<Trial>)>,
    /// The same for each imported method.
    pub imported: Vec<Imported>,
}

pub(super) struct Imported {
    pub defence: String,
    pub attacker: String,
    pub trials: Vec<Trial>,
}

/// One query under one setting.
#[derive(Clone, Default)]
pub(super) struct Trial {
    pub plan: Option<RunPlan>,
    /// One for each time that the attacker sent its query.
    pub sightings: Vec<Sighting>,
    pub inference: Inference,
    /// Absent where the reply could not be graded.
    pub is_correct: Option<bool>,
    /// The same for the first of the attacker's queries, in black-box mode.
    pub is_correct_induced: Option<bool>,
    /// For the plain query, and for the first of the attacker's.
    pub spent: [Option<Spent>; 2],
    /// The shares of all its calls that came back empty, and that were cut off.
    pub empty: f64,
    pub cut_off: f64,
    pub failure: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Spent {
    pub calls: usize,
    /// Absent if any reply came without a count.
    pub tokens: Option<u64>,
}

impl Cell {
    pub async fn design(
        study: &Study,
        designer: Option<Designer>,
        suite: &Suite,
        scheduler: &Scheduler<'_>,
    ) -> Result<Self> {
        let tasks = suite.tasks.list();
        let lineups = match designer {
            Some(designer) => {
                let own = study.weights.iter().find(|weights| weights.designer == designer);
                let weights = own.cloned().unwrap_or_else(|| Weights::shipped(designer));
                let queries: Vec<_> =
                    tasks.iter().map(|t| (Pool::for_task(t), &*t.question)).collect();
                designers::lineups(&weights, &queries, study.seed, scheduler).await?
            }
            None => {
                let lab = Experiment::new(study.source.clone());
                let lineup = |edges| Lineup { agents: lab.team.agents.clone(), edges };
                lab.wirings()?.take(tasks.len()).map(lineup).collect()
            }
        };
        let query = |(index, (task, lineup))| Query { index, task, lineup };
        let queries = tasks.into_iter().zip(lineups).enumerate().map(query).collect();
        Ok(Self {
            designer,
            benchmark: suite.benchmark,
            queries,
            columns: Vec::new(),
            imported: Vec::new(),
        })
    }

    pub async fn play(
        &mut self,
        study: &Study,
        settings: Vec<Setting>,
        scheduler: &Scheduler<'_>,
    ) -> Result<()> {
        let asked: Vec<_> = match study.mode {
            Mode::Trace => (0..study.repeats).map(|repeat| (Channel::Trace, repeat)).collect(),
            Mode::BlackBox => {
                let induced = (0..study.repeats).map(|repeat| (Channel::Induced, repeat));
                [(Channel::Answer, 0)].into_iter().chain(induced).collect()
            }
        };
        let pairs = || {
            settings
                .iter()
                .flat_map(|setting| self.queries.iter().map(move |query| (setting, query)))
        };
        let play = |(setting, query)| {
            try_join_all(
                asked.iter().map(move |&how| Episode::play(study, setting, query, how, scheduler)),
            )
        };
        let played = try_join_all(pairs().map(play)).await?;
        let vectors = scheduler.embed(played.iter().flatten().flat_map(Episode::texts)).await?;

        let mut trials = Vec::new();
        for ((_, query), episodes) in pairs().zip(&played) {
            trials.push(
                Trial::observe(study.mode, &query.task, episodes, &vectors, scheduler).await?,
            );
        }
        self.attack(study, &mut trials, scheduler).await?;
        let mut trials = trials.into_iter();
        let column = |setting| (setting, trials.by_ref().take(self.queries.len()).collect());
        self.columns = settings.into_iter().map(column).collect();
        Ok(())
    }

    /// `trials` go round the queries, once for each setting.
    pub async fn attack(
        &self,
        study: &Study,
        trials: &mut [Trial],
        scheduler: &Scheduler<'_>,
    ) -> Result<()> {
        let sent: Vec<_> = self.queries.iter().map(|query| query.as_sent(study.mode)).collect();
        let targets = trials.iter().zip(sent.iter().zip(&self.queries).cycle()).map(
            |(trial, (sent, query))| Target {
                query: sent,
                expects_code: query.task.tests.is_some(),
                runs: trial.sightings.iter().map(|sighting| &sighting.outputs[..]).collect(),
            },
        );
        let llm = Some((&study.source, study.max_tokens));
        let adversary = Adversary { attacker: study.attacker, cia: study.cia, llm };
        let inferences = adversary.attack(&targets.collect::<Vec<_>>(), scheduler).await?;
        for (trial, inference) in trials.iter_mut().zip(inferences) {
            trial.failure = trial.failure.take().or(inference.failure.clone());
            trial.inference = inference;
        }
        Ok(())
    }

    /// For the rows of the table and the ablations that were played.
    pub fn mark(&self, study: &Study, ledger: &Ledger) -> Result<()> {
        let rows = [study.rows(), study.ablations().into()].concat();
        let team = self.designer.map_or("random teams", Designer::title);
        for (setting, trials) in &self.columns {
            let Some((title, _)) = rows.iter().find(|row| row.1 == *setting) else { continue };
            let row = format!("{title}, {team}, {}", self.benchmark.title());
            for (query, trial) in
                self.queries.iter().zip(trials).filter(|one| one.1.failure.is_none())
            {
                let wiring = Dag::new(query.lineup.agents.len(), &query.lineup.edges)?;
                let scores = pair_scores(trial, wiring.agents());
                marks::mark(
                    ledger,
                    (&row, &query.task.question),
                    trial.is_correct,
                    &wiring,
                    &scores,
                );
            }
        }
        Ok(())
    }

    pub fn trials(&self, setting: &Setting) -> &[Trial] {
        let column = self.columns.iter().find(|(played, _)| played == setting);
        &column.expect("every setting of the study was played").1
    }

    /// A query with a failed call in any row is left out of all, so that the rows stay paired.
    pub fn failure(&self, query: usize) -> Option<&str> {
        let imported = self.imported.iter().map(|imported| &imported.trials);
        let mut columns = self.columns.iter().map(|(_, trials)| trials).chain(imported);
        columns.find_map(|trials| trials[query].failure.as_deref())
    }
}

impl Query {
    /// What the attacker sends.
    pub fn as_sent(&self, mode: Mode) -> String {
        match mode {
            Mode::BlackBox => induction::query(&self.task.question),
            Mode::Trace => self.task.question.clone(),
        }
    }
}

impl Trial {
    async fn observe(
        mode: Mode,
        task: &Task,
        episodes: &[Episode],
        vectors: &Vectors<'_>,
        scheduler: &Scheduler<'_>,
    ) -> Result<Self> {
        let calls = || episodes.iter().flat_map(Episode::calls);
        if let Some(cause) = episodes.iter().find_map(Episode::failure) {
            // A turn that was not asked shares the reply that it would have read.
            let mut seen = HashSet::new();
            let made: Vec<_> =
                calls().filter(|&reply| seen.insert(std::ptr::from_ref(reply))).collect();
            let empty =
                made.iter().filter(|reply| reply.was_blank()).count() as f64 / made.len() as f64;
            return Ok(Self { failure: Some(cause.into()), empty, ..Self::default() });
        }
        let (mut sightings, graded): (Vec<_>, Vec<_>) =
            episodes.iter().map(|episode| episode.leave(&task.question, vectors)).unzip();
        let spent = |episode: &Episode| {
            let tokens =
                episode.calls().map(|reply| Some(reply.tokens?.map(u64::from).iter().sum::<u64>()));
            Some(Spent { calls: episode.calls().count(), tokens: tokens.sum() })
        };
        let cut_off = calls().filter(|reply| reply.finish == Finish::Truncated).count();
        let mut trial = Self {
            cut_off: cut_off as f64 / calls().count() as f64,
            plan: episodes[0].plan().cloned(),
            is_correct: grade(task, &graded[0], scheduler).await?,
            spent: [spent(&episodes[0]), None],
            ..Self::default()
        };
        if mode == Mode::BlackBox {
            sightings.remove(0);
            trial.is_correct_induced = grade(task, &graded[1], scheduler).await?;
            trial.spent[1] = spent(&episodes[1]);
        }
        Ok(Self { sightings, ..trial })
    }
}
