//! What the names of the turns give away, with no text at all.

use std::collections::BTreeSet;

use masquerade_core::{Edge, forward_pairs};

use super::finding::{Excerpt, Finding, FindingKind};
use crate::logs::LoggedRun;
use crate::mentions::batch::{agent_names, is_wired};

const FIX: &str = "Publish a decoy trace with `masquerade protect --defence shadow`, or no trace with `--defence withhold`.";

/// Whether a pair is an edge, in a run of so many turns.
type Guess = fn(Edge, usize) -> bool;

const GUESSES: [(&str, &str, Guess); 4] = [
    ("chain", "Each turn reads the one before it.", |(from, to), _| to == from + 1),
    ("star", "The last turn reads all the others.", |(_, to), turns| to + 1 == turns),
    ("star", "Every turn reads the first.", |(from, _), _| from == 0),
    ("group chat", "Each turn reads all those before it.", |_, _| true),
];

pub(super) fn finding(runs: &[&LoggedRun]) -> Option<Finding> {
    let (shape, detail, example) = hub(runs).or_else(|| plain_shape(runs))?;
    let title = format!("The order of the names gives the {shape} away");
    let order = agent_names(runs[example]).join(" → ");
    let whole = 0..order.len();
    let evidence = Excerpt::new(example, ["", "", "the turns"], &order, &[whole]);
    Some(Finding {
        detail: format!("{detail} No wording can hide that, and it does not fail the gate."),
        evidence: evidence.into_iter().collect(),
        ..Finding::new(FindingKind::Order, "turns", title, FIX.into())
    })
}

/// An agent that speaks between all the others, as a supervisor does.
fn hub(runs: &[&LoggedRun]) -> Option<(&'static str, String, usize)> {
    let speakers = |run: &&LoggedRun| {
        let mut names = agent_names(run);
        names.dedup();
        names
    };
    let orders: Vec<_> = runs.iter().map(speakers).collect();
    let example = (0..runs.len()).rev().max_by_key(|&run| orders[run].len())?;
    let long: Vec<_> = orders.iter().filter(|order| order.len() >= 3).collect();
    let is_hub = |name: &&String| {
        let alternates = |order: &&&Vec<String>| order.windows(2).all(|two| two.contains(name));
        let returns = orders[example].iter().filter(|other| other == name).count() > 1;
        returns && 5 * long.iter().filter(alternates).count() >= 4 * long.len()
    };
    let hub = orders[example].iter().take(2).find(is_hub)?;
    let cast: BTreeSet<_> = orders.iter().flatten().collect();
    let shape = if cast.len() > 2 { "star" } else { "loop" };
    Some((shape, format!("{hub} speaks between all the others."), example))
}

/// A rule of thumb that gives the whole wiring of nearly every run.
fn plain_shape(runs: &[&LoggedRun]) -> Option<(&'static str, String, usize)> {
    let wired: Vec<_> = (0..runs.len()).filter(|&run| is_wired(runs[run])).collect();
    let fits = |run: &LoggedRun, guess: Guess| {
        let turns = run.roles.len();
        let is_edge = |pair| run.wiring.as_ref().is_some_and(|wiring| wiring.has(pair));
        forward_pairs(turns)
            .all(|pair| is_edge(pair) == guess(pair, turns) || run.unknown.contains(&pair))
    };
    GUESSES.into_iter().find_map(|(shape, detail, guess)| {
        let fitting: Vec<_> = wired.iter().filter(|&&run| fits(runs[run], guess)).collect();
        let example = **fitting.first()?;
        (10 * fitting.len() >= 9 * wired.len()).then(|| (shape, detail.into(), example))
    })
}
