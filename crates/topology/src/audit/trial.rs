//! Tries a defence on the audited logs. One decoy is one draw, so it is judged over many seeds.

use std::collections::BTreeSet;

use masquerade_core::{Result, bad_input, words};
use masquerade_import::System;
use masquerade_models::Services;
use serde::{Deserialize, Serialize};

use super::finding::{Finding, FindingKind, count};
use super::{Audit, AuditOptions, Conclusion, audit, screen};
use crate::Protection;
use crate::defences::DefenceKind;
use crate::logs::Traces;
use crate::mentions::batch::agent_names;
use crate::protect::expose;

const MOST_SEEDS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub defence: DefenceKind,
    pub seeds: usize,
    /// The seeds under which the published trace would pass the gate, and those that cannot tell.
    pub seeds_passing: usize,
    pub seeds_undecided: usize,
    /// The logs' own findings, and then any that only the defence brings.
    pub findings: Vec<Remains>,
    /// For one seed, the mean number of edges that the published trace shows and that are not real.
    pub false_edges: f64,
    pub calls_a_run: f64,
    /// The words published for each word logged.
    pub share_of_words: f64,
    /// Of the outputs published.
    pub share_blank: f64,
    /// In plain words.
    pub summary: Vec<String>,
}

/// What a defence leaves of one finding.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Remains {
    pub id: String,
    pub title: String,
    /// Whether the logs as they are lack it.
    pub is_new: bool,
    pub seeds_left: usize,
}

/// What the attackers make of the trace that one seed publishes.
#[derive(Clone)]
struct Outcome {
    result: Conclusion,
    findings: Vec<Finding>,
    false_edges: usize,
}

impl Trial {
    /// Each seed may cost calls of its own, so a defence that asks a model gets fewer.
    pub fn usual_seeds(defence: DefenceKind) -> usize {
        if defence.about().asks_a_model() { 5 } else { 20 }
    }

    /// `audited` is the audit of `traces` under `options`. The seeds count from 0, and none is secret.
    pub async fn run(
        (traces, team): (&Traces, Option<&System>),
        (audited, options): (&Audit, &AuditOptions),
        protection: &Protection,
        seeds: usize,
        services: Services<'_>,
    ) -> Result<Self> {
        if !(1..=MOST_SEEDS).contains(&seeds) {
            return Err(bad_input!("a defence is tried with 1 to {MOST_SEEDS} seeds"));
        }
        let (mut outcomes, mut calls, mut published) = (Vec::new(), 0, 0);
        let (mut outputs, mut blank) = (0, 0);
        let mut last: Option<(Traces, Outcome)> = None;
        for secret_seed in 0..seeds as u64 {
            let protection = Protection { secret_seed, ..protection.clone() };
            let exposed = expose(traces, team, &protection, services).await?;
            calls += exposed.calls;
            published += word_count(&exposed.traces);
            for output in exposed.traces.runs.iter().flat_map(|run| &run.outputs) {
                (outputs, blank) = (outputs + 1, blank + usize::from(output.is_empty()));
            }
            let shown = exposed.with_real_agents();
            // Veil draws nothing for a team with a fixed order.
            let outcome = match last.filter(|(earlier, _)| earlier.says_the_same(&shown)) {
                Some((_, outcome)) => outcome,
                None => attack(&shown, options, services).await?,
            };
            outcomes.push(outcome.clone());
            last = Some((shown, outcome));
        }

        let seeds_with = |result| outcomes.iter().filter(|one| one.result == result).count();
        let false_edges: usize = outcomes.iter().map(|one| one.false_edges).sum();
        let mut trial = Self {
            defence: protection.defence,
            seeds,
            seeds_passing: seeds_with(Conclusion::NoneFound),
            seeds_undecided: seeds_with(Conclusion::CannotTell),
            findings: remains(&audited.findings, &outcomes),
            false_edges: false_edges as f64 / seeds as f64,
            calls_a_run: calls as f64 / (seeds * traces.runs.len()) as f64,
            share_of_words: published as f64 / (seeds * word_count(traces)).max(1) as f64,
            share_blank: blank as f64 / f64::from(outputs).max(1.0),
            summary: Vec::new(),
        };
        trial.summary = trial.describe(&audited.findings);
        Ok(trial)
    }

    fn describe(&self, findings: &[Finding]) -> Vec<String> {
        let (title, seeds) = (self.defence.title(), count(self.seeds, "seed"));
        let mut lines = vec![format!(
            "Under {title}, the published trace passes with {} of {seeds}.",
            self.seeds_passing
        )];
        if self.seeds_undecided > 0 {
            lines.push(format!("With {} the runs cannot tell.", self.seeds_undecided));
        }
        let cost = match self.defence.about().asks_a_model() {
            true => format!("{:.1} calls a run", self.calls_a_run),
            false => "no call".into(),
        };
        let words = 100.0 * self.share_of_words;
        lines.push(format!(
            "It costs {cost}, and publishes {words:.0}% as many words as the logs hold."
        ));
        if self.share_blank > 0.0 {
            let blank = 100.0 * self.share_blank;
            lines.push(format!("{blank:.0}% of the outputs are left blank, as they only repeat others. That shows that they read someone."));
        }
        if self.false_edges > 0.0 {
            lines.push(format!(
                "On average it also shows {:.1} edges that are not real. A decoy shares some real ones by chance.",
                self.false_edges
            ));
        }
        if findings.iter().any(|finding| finding.kind == FindingKind::Answer) {
            lines.push(
                "No defence changes the answer that your users get, which quotes private turns."
                    .into(),
            );
        }
        lines
    }
}

impl Remains {
    /// Such as "gone" or "left with 3 of 20 seeds".
    pub fn describe(&self, seeds: usize) -> String {
        let verb = if self.is_new { "new" } else { "left" };
        match self.seeds_left {
            0 => "gone".into(),
            left => format!("{verb} with {left} of {}", count(seeds, "seed")),
        }
    }
}

async fn attack(shown: &Traces, options: &AuditOptions, services: Services<'_>) -> Result<Outcome> {
    if shown.runs.is_empty() {
        return Ok(Outcome { result: Conclusion::NoneFound, findings: Vec::new(), false_edges: 0 });
    }
    let Audit { verdict, mut findings, .. } = audit(shown, options, services).await?;
    findings.retain(|finding| finding.strength.is_none() || finding.is_over(options.ceiling));

    let mut real = BTreeSet::new();
    for run in &shown.runs {
        let (names, edges) = (agent_names(run), run.edges().into_iter());
        real.extend(
            edges.map(|(from, to)| BTreeSet::from([names[from].clone(), names[to].clone()])),
        );
    }
    let mut seen = BTreeSet::new();
    if shown.unwired() == 0 {
        let blind = screen(&shown.clone().without_edges(), options, services).await?.findings;
        seen.extend(blind.iter().filter(|one| one.is_over(options.ceiling)).filter_map(ends));
    }
    Ok(Outcome { result: verdict.result, findings, false_edges: seen.difference(&real).count() })
}

/// In no order, as a defence may show the agents in another.
fn ends(finding: &Finding) -> Option<BTreeSet<String>> {
    finding.edge.clone().map(|(from, to)| [from, to].into())
}

fn remains(before: &[Finding], outcomes: &[Outcome]) -> Vec<Remains> {
    // An edge that was quoted and is now named still shows.
    let is_same = |one: &Finding, other: &Finding| {
        one.id == other.id || one.edge.is_some() && ends(one) == ends(other)
    };
    let mut listed = Vec::from_iter(before);
    for finding in outcomes.iter().flat_map(|outcome| &outcome.findings) {
        if !listed.iter().any(|known| is_same(known, finding)) {
            listed.push(finding);
        }
    }
    let remains = |(place, finding): (usize, &Finding)| {
        let has_it = |one: &&Outcome| one.findings.iter().any(|other| is_same(finding, other));
        Remains {
            id: finding.id.clone(),
            title: finding.title.clone(),
            is_new: place >= before.len(),
            seeds_left: outcomes.iter().filter(has_it).count(),
        }
    };
    listed.into_iter().enumerate().map(remains).collect()
}

fn word_count(traces: &Traces) -> usize {
    traces.runs.iter().flat_map(|run| &run.outputs).map(|output| words(output).len()).sum()
}

impl Traces {
    fn says_the_same(&self, other: &Self) -> bool {
        let runs = self.runs.iter().map(|run| (&run.roles, &run.outputs));
        runs.eq(other.runs.iter().map(|run| (&run.roles, &run.outputs)))
    }
}
