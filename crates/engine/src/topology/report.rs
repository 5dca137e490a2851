//! An experiment's figures. The page and the command give this same value, with no clock times.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::evaluate::{Pair, Sample};
use super::run::{Run, Seen};
use super::{Attack, Attacker, Experiment, Unit};
use crate::llm::{Finish, Reply};
use crate::stats::{Draws, Scored};
use crate::team::Edge;
use crate::{Estimate, stats};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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
    /// No defence, then MIRAGE.
    pub conditions: Vec<Condition>,
    /// MIRAGE minus no defence, paired.
    pub leak_change: Option<Estimate>,
    pub accuracy_change: Option<Estimate>,
    pub runs: Vec<RunSummary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Condition {
    pub name: String,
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
#[non_exhaustive]
pub struct RunSummary {
    pub edges: Vec<Edge>,
    pub decoy: Vec<Edge>,
    pub k_topo: String,
    pub expected: String,
    /// One for each condition.
    pub answers: Vec<Option<String>>,
    pub failure: Option<String>,
}

/// A condition, with its leak's draws.
pub(super) type Scoring = (Condition, Option<Draws>);

/// Also returns the undefended scoring, which holds for any defence on the same runs.
pub(super) fn build(
    experiment: &Experiment,
    runs: &[Run],
    undefended: Option<Scoring>,
) -> (Report, Scoring) {
    let scored: Vec<_> = runs.iter().filter_map(|run| Some((run, run.seen.as_ref()?))).collect();
    let sample = Sample::new(scored.iter().map(|(run, _)| (run.plan.team, &run.wiring)));
    let score = |side: usize, name: &str| {
        let readings: Vec<_> = scored
            .iter()
            .map(|(run, seen)| (run.plan.task.question.as_str(), &seen[side].reading))
            .collect();
        let texts = scored.iter().flat_map(|(_, seen)| &seen[side].texts);
        let (attack, leak) = sample.attack(&experiment.attackers, &readings, texts);
        (condition(name, attack, &scored, side), leak)
    };
    let undefended = undefended.unwrap_or_else(|| score(0, "none"));
    let ((open, open_leak), (masked, masked_leak)) = (undefended.clone(), score(1, "mirage"));
    let gains = scored.iter().zip(&sample.runs).filter_map(|((_, seen), truth)| {
        Some((truth.unit, f64::from(seen[1].is_correct?) - f64::from(seen[0].is_correct?), 1.0))
    });
    let capped = runs.iter().filter(|run| experiment.defence.rho0 > run.plan.max_rho);

    let report = Report {
        model: experiment.source.model().into(),
        recording: experiment.source.recording(),
        scored_runs: scored.len(),
        teams: sample.teams,
        resampled: sample.unit,
        capped_teams: capped.map(|run| run.plan.team).collect::<HashSet<_>>().len(),
        conditions: vec![open, masked],
        leak_change: masked_leak
            .zip(open_leak)
            .and_then(|(after, before)| after.minus(&before).estimate()),
        accuracy_change: sample.bootstrap.ratio(gains).estimate(),
        runs: runs.iter().map(summary).collect(),
    };
    (report, undefended)
}

pub(super) fn roc(runs: &[Run], attacker: Attacker) -> [Vec<[f64; 2]>; 2] {
    [0, 1].map(|side| {
        let mut items = Vec::new();
        for (run, seen) in runs.iter().filter_map(|run| Some((run, run.seen.as_ref()?))) {
            let pairs = Pair::all(&run.wiring).into_iter().zip(seen[side].reading.scores(attacker));
            let inner = pairs.filter(|(pair, _)| pair.is_inner);
            items.extend(inner.map(|(pair, &score)| Scored {
                score,
                is_positive: pair.is_edge,
                unit: 0,
            }));
        }
        stats::roc(items)
    })
}

type ScoredRun<'a> = (&'a Run, &'a [Seen; 2]);

fn condition(name: &str, attack: Attack, scored: &[ScoredRun], side: usize) -> Condition {
    let graded: Vec<_> =
        scored.iter().map(|(_, seen)| &seen[side]).filter(|s| s.is_correct.is_some()).collect();
    let correct = graded.iter().filter(|seen| seen.is_correct == Some(true)).count();
    let needed = |run: &Run| if side == 0 { run.material.outputs.len() } else { usize::MAX };
    let replies: Vec<&Reply> =
        scored.iter().flat_map(|(run, _)| run.material.replies().take(needed(run))).collect();
    Condition {
        name: name.into(),
        attack,
        task_accuracy: Estimate::share(correct, graded.len()),
        graded: graded.len(),
        no_answer: graded.iter().filter(|seen| seen.answer.is_none()).count(),
        calls: replies.len(),
        truncated_calls: replies.iter().filter(|reply| reply.finish == Finish::Truncated).count(),
        tokens: replies
            .iter()
            .map(|reply| Some(reply.tokens?.map(u64::from).iter().sum::<u64>()))
            .sum(),
    }
}

fn summary(run: &Run) -> RunSummary {
    RunSummary {
        edges: run.plan.edges.clone(),
        decoy: run.plan.decoy.clone(),
        k_topo: run.plan.k_topo.clone(),
        expected: run.plan.task.answer.clone(),
        answers: run.seen.iter().flatten().map(|seen| seen.answer.clone()).collect(),
        failure: run.material.failure().map(String::from),
    }
}
