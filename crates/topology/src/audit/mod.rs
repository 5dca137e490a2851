//! Attacks the logs of somebody's own system.
//!
//! [`screen`] finds names, ids and quotes, and needs no model. [`Screening::complete`] adds the
//! attackers that embed, and gives the [`Audit`].

pub(crate) mod finding;
mod graph;
pub(crate) mod html;
mod leak;
mod markdown;
mod order;
mod pairs;
mod places;
mod prices;
mod sarif;
mod scoring;
mod screen;
#[cfg(test)]
mod simulation;
mod trial;
mod verdict;

use std::collections::{BTreeSet, HashSet};

use masquerade_core::forward_pairs;

use crate::mentions::Channel;
use crate::mentions::batch::{agent_names, is_wired};
use crate::scoring::pooling::Pooled;

pub use finding::{Excerpt, Finding, FindingKind, Part, Severity};
pub use graph::{Recovered, RecoveredEdge};
pub use pairs::PairTally;
pub use prices::Price;
pub use sarif::read_baseline;
use serde::{Deserialize, Serialize};
pub use trial::{Remains, Trial};
pub use verdict::{Conclusion, Gate, Verdict};

use masquerade_core::{Estimate, Result, bad_input};
use masquerade_models::{Scheduler, Services, Source};

use self::finding::count;
use self::leak::Leak;
use self::screen::Signs;
use self::verdict::Grounds;
use crate::attackers::{AttackerKind, CiaOptions};
use crate::logs::{LoggedRun, Traces};
use crate::scoring::{Attack, Unit};

const DEFAULT_CEILING: f64 = 0.6;

#[derive(Clone)]
pub struct AuditOptions {
    /// A finding whose strength is over this is a leak.
    pub ceiling: f64,
    /// The only attacker to use.
    pub attacker: Option<AttackerKind>,
    pub cia: CiaOptions,
    /// The model for CIA's weak supervision.
    pub cia_source: Option<Source>,
    /// What an earlier audit's findings cover, which does not fail the gate.
    pub baseline: HashSet<String>,
}

impl Default for AuditOptions {
    fn default() -> Self {
        Self {
            ceiling: DEFAULT_CEILING,
            attacker: None,
            cia: CiaOptions::UNSUPERVISED,
            cia_source: None,
            baseline: HashSet::new(),
        }
    }
}

/// The quick part of an audit. The rest can only add a finding, or a doubt.
#[derive(Clone)]
pub struct Screening {
    pub verdict: Verdict,
    /// The most severe first.
    pub findings: Vec<Finding>,
    signs: Signs,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    pub verdict: Verdict,
    /// The most severe first.
    pub findings: Vec<Finding>,
    /// The agents and the edges that the findings recover, beside the true ones.
    pub graph: Recovered,
    /// Whose scores `runs` holds.
    pub attacker: AttackerKind,
    pub runs: Vec<AuditedRun>,
    pub runs_with_edges: usize,
    /// The runs behind the attackers' own figures: those with true edges, or a seeded sample of them.
    pub runs_sampled: usize,
    /// Agents that the logs cannot tell were joined or not.
    pub unknown_pairs: Vec<(String, String)>,
    pub teams: usize,
    pub resampled: Unit,
    /// Its leak is what the text adds to position, role and round.
    #[serde(flatten)]
    pub attack: Attack,
    /// The leak with the edges exchanged, which should be near 0.5.
    pub control: Option<Estimate>,
    /// As far as the teams have runs enough.
    pub by_queries: Vec<Pooled>,
    /// The roles that `sightings` count by.
    pub agents: Vec<String>,
    pub sightings: Vec<PairTally>,
    /// For a team like the first run's.
    pub prices: Vec<Price>,
    /// The defence that was tried on these logs, if any.
    pub trial: Option<Trial>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AuditedRun {
    /// `(from, to, score)` for every forward pair.
    pub scores: Vec<(usize, usize, f64)>,
}

impl AuditedRun {
    fn new(run: &LoggedRun, scores: &[f64]) -> Self {
        let pairs = forward_pairs(run.outputs.len()).zip(scores);
        Self { scores: pairs.map(|((from, to), &score)| (from, to, score)).collect() }
    }
}

pub async fn audit(
    traces: &Traces,
    options: &AuditOptions,
    services: Services<'_>,
) -> Result<Audit> {
    screen(traces, options, services).await?.complete(traces, options, services).await
}

pub async fn screen(
    traces: &Traces,
    options: &AuditOptions,
    services: Services<'_>,
) -> Result<Screening> {
    screen_runs(&Vec::from_iter(&traces.runs), options, &Scheduler::new(services)).await
}

pub(crate) async fn screen_runs(
    runs: &[&LoggedRun],
    options: &AuditOptions,
    scheduler: &Scheduler<'_>,
) -> Result<Screening> {
    if options.attacker == Some(AttackerKind::Trained) {
        return Err(bad_input!(
            "the trained attacker learns from true edges, so it cannot audit alone"
        ));
    }
    let channels = options.attacker.map_or(Channel::ALL, AttackerKind::channels);
    let mut signs = screen::screen(runs, channels, scheduler).await?;
    signs.findings.extend(order::finding(runs));
    let (verdict, findings) = decide(runs, &signs, Err("this attacker has yet to run"), options);
    Ok(Screening { verdict, findings, signs })
}

impl Screening {
    /// `traces` and `options` are those that were screened.
    pub async fn complete(
        &self,
        traces: &Traces,
        options: &AuditOptions,
        services: Services<'_>,
    ) -> Result<Audit> {
        let runs = Vec::from_iter(&traces.runs);
        let scheduler = Scheduler::new(services);
        let scores = scoring::score_runs(&runs, options, &scheduler).await?;
        let scored = scoring::measure(&runs, &scores, options, &scheduler).await?;
        let leak = match obstacle(&runs) {
            Some(obstacle) => Err(obstacle),
            None => Leak::choose(&self.signs, &scored, options.attacker),
        };
        let (mut verdict, findings) =
            decide(&runs, &self.signs, leak.as_ref().map_err(String::as_str), options);

        let wired: Vec<_> = runs.iter().copied().filter(|run| is_wired(run)).collect();
        let unknown_pairs = unknown_pairs(&runs);
        let remarks = remarks(&leak, [runs.len(), wired.len(), scored.runs], &unknown_pairs);
        verdict.reasons.splice(1..1, remarks);
        let is_low = leak.as_ref().is_ok_and(|leak| leak.value.value <= options.ceiling);
        if is_low && verdict.result == Conclusion::Leaks {
            let why = "That mean over all runs and edges hides what the findings show.";
            verdict.reasons.insert(2, why.into());
        }

        let audited: Vec<_> =
            runs.iter().zip(&scores).map(|(run, scores)| AuditedRun::new(run, scores)).collect();
        let (agents, sightings) = pairs::gather(traces, &audited);
        let value = leak.as_ref().ok().map(|leak| leak.value);
        Ok(Audit {
            graph: Recovered::new(&runs, &findings),
            verdict,
            findings,
            attacker: options.attacker.unwrap_or(AttackerKind::DEFAULT),
            runs: audited,
            runs_with_edges: wired.len(),
            runs_sampled: scored.runs,
            unknown_pairs,
            teams: scoring::teams(&wired).into_iter().max().map_or(0, |last| last + 1),
            resampled: scored.unit,
            control: leak.as_ref().ok().and_then(|leak| leak.control),
            attack: Attack {
                leak: value.map(|leak| leak.value),
                leak_interval: value.and_then(|leak| leak.interval),
                cannot_tell: leak.err(),
                ..scored.attack
            },
            by_queries: scored.by_queries,
            agents,
            sightings,
            prices: Price::list(BTreeSet::from_iter(agent_names(runs[0])).len()),
            trial: None,
        })
    }
}

impl Audit {
    pub fn judgement(&self) -> Judgement<'_> {
        Judgement { verdict: &self.verdict, findings: &self.findings, graph: &self.graph }
    }

    pub fn gate(&self) -> Gate {
        self.judgement().gate()
    }
}

/// What the gate and the reports need of an audit or a probe.
#[derive(Clone, Copy)]
pub struct Judgement<'a> {
    pub verdict: &'a Verdict,
    pub findings: &'a [Finding],
    pub graph: &'a Recovered,
}

impl Judgement<'_> {
    pub fn gate(&self) -> Gate {
        self.verdict.gate(self.findings)
    }
}

/// `leak` is the headline figure, or why there is none.
fn decide(
    runs: &[&LoggedRun],
    signs: &Signs,
    leak: Result<&Leak, &str>,
    options: &AuditOptions,
) -> (Verdict, Vec<Finding>) {
    let mut findings = signs.findings.clone();
    findings.extend(leak.ok().and_then(Leak::finding));
    Finding::settle(&mut findings, &options.baseline);
    let bounds: Vec<_> =
        signs.overall.into_iter().chain(leak.ok().map(|leak| leak.value)).collect();
    let obstacle = obstacle(runs).or(leak.err().filter(|_| bounds.is_empty()).map(String::from));
    let grounds = Grounds {
        findings: &findings,
        suspects: &signs.suspects,
        bounds,
        runs: runs.len(),
        cut_runs: runs.iter().filter(|run| run.ends.has_more_turns).count(),
        obstacle,
    };
    (Verdict::new(&grounds, options.ceiling), findings)
}

fn obstacle(runs: &[&LoggedRun]) -> Option<String> {
    let outputs = || runs.iter().flat_map(|run| &run.outputs);
    let blank = outputs().filter(|output| output.trim().is_empty()).count();
    (2 * blank > outputs().count()).then(|| "most outputs are empty".into())
}

fn unknown_pairs(runs: &[&LoggedRun]) -> Vec<(String, String)> {
    let pairs = runs
        .iter()
        .flat_map(|run| run.unknown.iter().map(|&(from, to)| (&run.roles[from], &run.roles[to])));
    BTreeSet::from_iter(pairs).into_iter().map(|(from, to)| (from.clone(), to.clone())).collect()
}

/// What the figures rest on.
fn remarks(
    leak: &Result<Leak, String>,
    [runs, wired, sampled]: [usize; 3],
    unknown: &[(String, String)],
) -> Vec<String> {
    const PAIRS_LISTED: usize = 5;
    let mut remarks = vec![match leak {
        Ok(leak) => leak.describe(if leak.is_from_sample() { sampled } else { wired }),
        Err(reason) => format!("There is no leak figure: {reason}."),
    }];
    if wired < runs {
        remarks.push(format!(
            "Every pair was tested in the {} with no true edges.",
            count(runs - wired, "run")
        ));
    }
    if sampled < wired {
        remarks.push(format!(
            "Names, ids and quotes were sought in every run. The attackers’ own figures come from a seeded sample of {sampled}."
        ));
    }
    if !unknown.is_empty() {
        let listed = unknown.iter().take(PAIRS_LISTED).map(|(from, to)| format!("{from} → {to}"));
        remarks.push(format!(
            "In some runs the logs cannot tell whether these are edges, so there they are in no figure: {}{}.",
            listed.collect::<Vec<_>>().join(", "),
            if unknown.len() > PAIRS_LISTED { " and others" } else { "" },
        ));
    }
    remarks
}
