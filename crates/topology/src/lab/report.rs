//! An experiment's figures. The page and the command give this same value, with no clock times.

use std::collections::HashSet;

use masquerade_core::{Draws, Edge, Estimate};
use masquerade_models::{Finish, Reply};
use serde::{Deserialize, Serialize};

use super::experiment::Experiment;
use super::view::RunPlan;
use crate::defences::DefenceKind;
use crate::pipeline::{Episode, Evaluation};
use crate::scoring::{Attack, Unit};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub model: String,
    /// The recording's hash, if the replies came from one.
    pub recording: Option<String>,
    /// Runs with no failed call. Every figure is over these.
    pub scored_runs: usize,
    pub teams: usize,
    pub resampled: Unit,
    /// Teams for which no decoy reaches `ρ₀`, and which use their highest ratio.
    pub capped_teams: usize,
    /// The first is undefended.
    pub conditions: Vec<Condition>,
    /// The last condition minus the first, paired.
    pub leak_change: Option<Estimate>,
    pub accuracy_change: Option<Estimate>,
    pub runs: Vec<RunSummary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub name: DefenceKind,
    #[serde(flatten)]
    pub attack: Attack,
    /// Over the graded runs; a reply with no answer counts as wrong.
    pub task_accuracy: Option<Estimate>,
    /// Runs whose deciding reply was not cut off.
    pub graded: usize,
    pub no_answer: usize,
    /// Cached or not.
    pub calls: usize,
    pub truncated_calls: usize,
    /// Prompt plus completion; absent if any reply came without a count.
    pub tokens: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunSummary {
    pub edges: Vec<Edge>,
    pub decoy: Vec<Edge>,
    pub k_topo: String,
    pub expected: String,
    /// One for each condition.
    pub answers: Vec<Option<String>>,
    pub failure: Option<String>,
}

impl Report {
    /// Undefended, then defended.
    pub fn sides(&self) -> [&Condition; 2] {
        [0, self.conditions.len() - 1].map(|at| &self.conditions[at])
    }
}

pub(super) fn build(
    experiment: &Experiment,
    evaluation: &Evaluation,
    attacks: &[(Attack, Option<Draws>)],
) -> Report {
    let (Evaluation { cases, rows, sample, .. }, last) = (evaluation, attacks.len() - 1);
    let both = evaluation.plain(0).zip(evaluation.plain(last));
    let gains = both.zip(&sample.runs).filter_map(|((open, masked), truth)| {
        Some((truth.unit, f64::from(masked.is_correct?) - f64::from(open.is_correct?), 1.0))
    });
    let decoy = |at: usize| rows[last].trials[at].plain().decoy.clone();
    let is_capped =
        |&at: &usize| decoy(at).is_some_and(|one| experiment.defence.rho0 > one.max_rho);
    let capped: HashSet<_> = (0..cases.len()).filter(is_capped).map(|at| cases[at].team).collect();
    let summary = |(at, case)| {
        let RunPlan { task, edges, decoy, k_topo, .. } = RunPlan::new(case, decoy(at));
        let failure = evaluation.failure(at).map(String::from);
        let answers = rows.iter().map(|row| row.trials[at].plain().answer.clone());
        let answers = answers.filter(|_| failure.is_none()).collect();
        RunSummary { edges, decoy, k_topo, expected: task.answer, answers, failure }
    };
    let conditions = experiment.mix().settings.into_iter().zip(attacks).enumerate();
    let conditions = conditions.map(|(row, (setting, (attack, _)))| {
        Condition::new(setting.defence, attack.clone(), &Vec::from_iter(evaluation.plain(row)))
    });
    let leaks = attacks[last].1.as_ref().zip(attacks[0].1.as_ref());
    Report {
        model: experiment.source.model().into(),
        recording: experiment.source.recording(),
        scored_runs: sample.runs.len(),
        teams: sample.teams,
        resampled: sample.unit,
        capped_teams: capped.len(),
        conditions: conditions.collect(),
        leak_change: leaks.and_then(|(after, before)| after.minus(before).estimate()),
        accuracy_change: sample.bootstrap.ratio(gains).estimate(),
        runs: cases.iter().enumerate().map(summary).collect(),
    }
}

impl Condition {
    fn new(name: DefenceKind, attack: Attack, episodes: &[&Episode]) -> Self {
        let graded: Vec<_> = episodes.iter().filter(|one| one.is_correct.is_some()).collect();
        let correct = graded.iter().filter(|one| one.is_correct == Some(true)).count();
        let calls = || episodes.iter().flat_map(|episode| episode.calls());
        Self {
            name,
            attack,
            task_accuracy: Estimate::share(correct, graded.len()),
            graded: graded.len(),
            no_answer: graded.iter().filter(|one| one.answer.is_none()).count(),
            calls: calls().count(),
            truncated_calls: calls().filter(|reply| reply.finish == Finish::Truncated).count(),
            tokens: Reply::total_tokens(calls()),
        }
    }
}
