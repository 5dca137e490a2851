//! Attacks the logs of somebody's own system.

mod html;
mod sightings;
mod verdict;

use serde::{Deserialize, Serialize};
pub use sightings::Sighting;
pub use verdict::{Price, Verdict};

use super::attackers::{Reading, Trace};
use super::cia::{Adversary, Target};
use super::evaluate::{Sample, Scores};
use super::pooling::{self, Pooled};
use super::trained::Nested;
use super::{Attack, Attacker, Cia, Unit};
use crate::embed::Vectors;
use crate::error::bad_input;
use crate::formats::{LoggedRun, Traces};
use crate::llm::Source;
use crate::numbering::Numbering;
use crate::scheduler::Scheduler;
use crate::team::crew::Crew;
use crate::team::forward_pairs;
use crate::{Error, Result, Services, Stage};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
    /// As far as the teams have runs enough.
    pub by_queries: Vec<Pooled>,
    /// The roles that `sightings` count by.
    pub agents: Vec<String>,
    pub sightings: Vec<Sighting>,
    /// For a team like the first run's.
    pub prices: Vec<Price>,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

impl Audit {
    /// As [`Attack::gate`], but pooled runs must not be over the ceiling either.
    pub fn gate(&self, max_leak: f64) -> Gate {
        let pooled = || self.by_queries.iter().map(|pooled| pooled.leak);
        match self.attack.gate(max_leak) {
            _ if pooled().any(|leak| leak.interval.is_some_and(|[low, _]| low > max_leak)) => {
                Gate::Failed
            }
            Gate::Passed if pooled().any(|leak| leak.value > max_leak) => Gate::CannotTell,
            gate => gate,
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
    if shown == Attacker::Trained {
        return Err(bad_input!(
            "the trained attacker learns from true edges, so it cannot audit alone"
        ));
    }
    let has_edges = traces.unwired() < traces.runs.len();
    let is_wanted = |attacker: &Attacker| {
        *attacker == shown || has_edges && (only.is_none() || !attacker.reads_text())
    };
    let mut attackers: Vec<_> = Attacker::ALL.iter().copied().filter(is_wanted).collect();
    let scheduler = Scheduler::new(services, traces.runs.len() as u64);
    let mut readings = read(traces, &attackers, &scheduler).await?;
    if shown == Attacker::Cia {
        let adversary = Adversary { attacker: shown, cia, llm: source.zip(Some(Crew::MAX_TOKENS)) };
        add_cia(&mut readings, traces, &adversary, &scheduler).await?;
        attackers.push(shown);
    }

    let known: Vec<_> =
        traces.runs.iter().zip(&readings).filter(|(run, _)| run.wiring.is_some()).collect();
    // Teams of the same roles and wiring are one secret, however they are named.
    let mut secrets = Numbering::default();
    let wirings = known.iter().filter_map(|(run, _)| Some((&run.roles, run.wiring.as_ref()?)));
    let sample =
        Sample::new(wirings.map(|(roles, wiring)| (secrets.of((roles, wiring.edges())), wiring)));
    let lessons: Vec<_> =
        known.iter().map(|(run, reading)| (run.task.as_str(), *reading)).collect();
    let nested =
        only.is_none().then(|| Nested::of(&[Attacker::Trained], &sample, &lessons)).flatten();
    let mut table: Vec<(Attacker, Scores)> = (attackers.iter().enumerate())
        .map(|(place, &attacker)| {
            (attacker, known.iter().map(|(_, r)| &r.scores[place][..]).collect())
        })
        .collect();
    table.extend(nested.as_ref().map(|nested| (Attacker::Trained, nested.held_out(&sample))));
    let texts = known.iter().flat_map(|(run, _)| &run.outputs);
    let (mut attack, _) = sample.evaluate(&table, nested.as_ref(), texts);
    if !has_edges {
        attack.cannot_tell = Some("the logs give no true edges".into());
    }
    let by_queries = attack.leak.map(|_| pooling::curve(&sample, &table, nested.as_ref()));

    let place = attackers.iter().position(|&attacker| attacker == shown).unwrap_or_default();
    let scored = |(run, reading): (&LoggedRun, &Reading)| {
        let pairs = forward_pairs(run.outputs.len()).zip(&reading.scores[place]);
        AuditedRun { scores: pairs.map(|((from, to), &score)| (from, to, score)).collect() }
    };
    let runs: Vec<_> = traces.runs.iter().zip(&readings).map(scored).collect();
    let (agents, sightings) = sightings::gather(traces, &runs);
    let first = &traces.runs[0];
    let mut audit = Audit {
        attacker: shown,
        runs,
        runs_with_edges: sample.runs.len(),
        teams: sample.teams,
        resampled: sample.unit,
        attack,
        by_queries: by_queries.unwrap_or_default(),
        agents,
        sightings,
        prices: Price::list(
            first.outputs.len(),
            first.wiring.as_ref().map_or(0, |dag| dag.edges().len()),
        ),
        verdict: Verdict::default(),
    };
    audit.verdict = verdict::of(&audit);
    Ok(audit)
}

/// With scores for `attackers` in their order, and features only if that is all of them.
async fn read(
    traces: &Traces,
    attackers: &[Attacker],
    scheduler: &Scheduler<'_>,
) -> Result<Vec<Reading>> {
    let mut vectors = Vectors::default();
    if attackers.iter().any(|attacker| attacker.needs_vectors()) {
        let texts = traces.runs.iter().flat_map(|run| run.outputs.iter().chain([&run.task]));
        vectors = scheduler.embed(texts.map(String::as_str)).await?;
    }
    let mut readings = Vec::new();
    for run in &traces.runs {
        scheduler.step(Stage::Attacking, readings.len(), traces.runs.len()).await?;
        let trace = Trace { query: &run.task, outputs: &run.outputs };
        readings.push(match attackers == Attacker::ALL {
            true => trace.read(&vectors),
            false => Reading { scores: trace.attack(attackers, &vectors), features: Vec::new() },
        });
    }
    Ok(readings)
}

async fn add_cia(
    readings: &mut [Reading],
    traces: &Traces,
    adversary: &Adversary<'_>,
    scheduler: &Scheduler<'_>,
) -> Result<()> {
    let targets = traces.runs.iter().map(|run| Target {
        query: &run.task,
        runs: vec![&run.outputs],
        expects_code: true,
    });
    let inferences = adversary.attack(&targets.collect::<Vec<_>>(), scheduler).await?;
    for (reading, mut inference) in readings.iter_mut().zip(inferences) {
        if let Some(cause) = inference.failure {
            return Err(Error::Provider(format!("a call for weak supervision failed: {cause}")));
        }
        reading.scores.append(&mut inference.scores);
    }
    Ok(())
}
