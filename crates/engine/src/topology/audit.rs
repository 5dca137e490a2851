//! Attacks the logs of somebody's own system.

use serde::Serialize;

use super::attackers::Trace;
use super::cia::{Adversary, Target};
use super::evaluate::Sample;
use super::{Attack, Attacker, Cia, Unit};
use crate::embed::Vectors;
use crate::formats::Traces;
use crate::llm::Source;
use crate::scheduler::Scheduler;
use crate::team::crew::Crew;
use crate::team::forward_pairs;
use crate::{Error, Result, Services};

#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// Whose scores `runs` holds.
    pub attacker: Attacker,
    pub runs: Vec<AuditedRun>,
    pub runs_with_edges: usize,
    pub teams: usize,
    pub resampled: Unit,
    #[serde(flatten)]
    pub attack: Attack,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AuditedRun {
    /// `(from, to, score)` for every forward pair.
    pub scores: Vec<(usize, usize, f64)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gate {
    Passed,
    Failed,
    CannotTell,
}

impl Attack {
    /// Passes only if the leak's whole interval is at or under the ceiling. Few teams cannot show
    /// which attacker is best, so then none may be over it, either way round.
    pub fn gate(&self, max_leak: f64) -> Gate {
        let readers = self.attackers.iter().filter(|result| result.attacker.reads_text());
        let mut aucs = readers.filter_map(|result| result.inner_pairs.auc);
        let is_in_doubt = self.permutation_test.is_some()
            && aucs.any(|auc| auc.value.max(1.0 - auc.value) > max_leak);
        match self.leak.zip(self.leak_interval) {
            Some((leak, _)) if leak > max_leak => Gate::Failed,
            Some((_, [_, high])) if high <= max_leak && !is_in_doubt => Gate::Passed,
            _ => Gate::CannotTell,
        }
    }
}

/// With `only`, both the scores and the leak are that attacker's. Otherwise the scores are the
/// default attacker's, and the leak is the best attacker's. CIA runs without its LLM.
pub async fn audit(
    traces: &Traces,
    only: Option<Attacker>,
    services: Services<'_>,
) -> Result<Audit> {
    audit_by(traces, only, (Cia::UNSUPERVISED, None), services).await
}

/// CIA on each run. Its weak supervision needs `source`, a model to ask.
pub async fn audit_with_cia(
    traces: &Traces,
    cia: Cia,
    source: Option<&Source>,
    services: Services<'_>,
) -> Result<Audit> {
    audit_by(traces, Some(Attacker::Cia), (cia, source), services).await
}

async fn audit_by(
    traces: &Traces,
    only: Option<Attacker>,
    (cia, source): (Cia, Option<&Source>),
    services: Services<'_>,
) -> Result<Audit> {
    let shown = only.unwrap_or_default();
    let has_edges = traces.runs.iter().any(|run| run.wiring.is_some());
    let is_wanted = |attacker: &Attacker| {
        *attacker == shown || has_edges && (only.is_none() || !attacker.reads_text())
    };
    let mut attackers: Vec<_> = Attacker::ALL.iter().copied().filter(is_wanted).collect();

    let (scheduler, mut vectors) =
        (Scheduler::new(services, traces.runs.len() as u64), Vectors::default());
    if attackers.iter().any(|attacker| attacker.needs_vectors()) {
        let texts = traces.runs.iter().flat_map(|run| run.outputs.iter().chain([&run.task]));
        vectors = scheduler.embed(texts.map(String::as_str)).await?;
    }
    let mut scores: Vec<_> = (traces.runs.iter())
        .map(|run| Trace { query: &run.task, outputs: &run.outputs }.attack(&attackers, &vectors))
        .collect();
    if shown == Attacker::Cia {
        let targets = traces.runs.iter().map(|run| Target {
            query: &run.task,
            runs: vec![&run.outputs],
            expects_code: true,
        });
        let adversary = Adversary { attacker: shown, cia, llm: source.zip(Some(Crew::MAX_TOKENS)) };
        let inferences = adversary.attack(&targets.collect::<Vec<_>>(), &scheduler).await?;
        for (scores, mut inference) in scores.iter_mut().zip(inferences) {
            if let Some(cause) = inference.failure {
                return Err(Error::Provider(format!(
                    "a call for weak supervision failed: {cause}"
                )));
            }
            scores.append(&mut inference.scores);
        }
        attackers.push(shown);
    }

    let known = || {
        traces
            .runs
            .iter()
            .zip(&scores)
            .filter_map(|(run, s)| Some((run.team, run.wiring.as_ref()?, s)))
    };
    let sample = Sample::new(known().map(|(team, wiring, _)| (team, wiring)));
    let by_attacker = attackers.iter().enumerate().map(|(place, &attacker)| {
        (attacker, known().map(|(_, _, scores)| scores[place].as_slice()).collect())
    });
    let texts = traces.runs.iter().filter(|run| run.wiring.is_some()).flat_map(|run| &run.outputs);
    let (mut attack, _) = sample.evaluate(&by_attacker.collect::<Vec<_>>(), texts);
    if !has_edges {
        attack.cannot_tell = Some("the logs give no true edges".into());
    }

    let place = attackers.iter().position(|&attacker| attacker == shown).unwrap_or_default();
    let runs = traces.runs.iter().zip(&scores).map(|(run, scores)| AuditedRun {
        scores: forward_pairs(run.outputs.len())
            .zip(&scores[place])
            .map(|((from, to), &s)| (from, to, s))
            .collect(),
    });
    let Sample { teams, unit, .. } = sample;
    Ok(Audit {
        attacker: shown,
        runs: runs.collect(),
        runs_with_edges: sample.runs.len(),
        teams,
        resampled: unit,
        attack,
    })
}
