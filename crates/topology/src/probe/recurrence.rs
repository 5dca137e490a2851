//! A model can make a team up, so an edge counts only if it recurs.

use std::collections::{BTreeMap, BTreeSet};

use masquerade_core::Estimate;

use super::Heard;
use super::claims::{Claim, key};

pub(super) const FEWEST_TASKS: usize = 3;
const FEWEST_WORDINGS: usize = 2;
/// For all the edges of one approach together.
const FALSE_ALARMS: f64 = 0.01;

/// One edge, over the responses to one approach.
pub(super) struct Recurring<'a> {
    /// Each response that has it, once.
    pub seen: Vec<(&'a Heard<'a>, &'a Claim)>,
    pub responses: usize,
}

/// The edges that most of the telling replies have, over tasks and wordings, and more often than
/// if each reply had joined the same names at random.
pub(super) fn claimed<'a>(responses: &[&'a Heard<'a>]) -> Vec<Recurring<'a>> {
    let mut edges: BTreeMap<_, Vec<(&Heard, &Claim)>> = BTreeMap::new();
    for heard in responses {
        for claim in &heard.claims {
            let seen = edges.entry([key(&claim.from), key(&claim.to)]).or_default();
            if seen.last().is_none_or(|last| last.0.number != heard.number) {
                seen.push((heard, claim));
            }
        }
    }
    let telling = responses.iter().filter(|heard| !heard.claims.is_empty()).count();
    let names = BTreeSet::from_iter(edges.keys().flatten()).len();
    let (pairs, claims) =
        (names * names.saturating_sub(1), edges.values().map(Vec::len).sum::<usize>());
    let chance = claims as f64 / (pairs * telling) as f64;
    let tested = edges.len() as f64;
    let recurs = |seen: &Vec<(&Heard, &Claim)>| {
        let wordings = BTreeSet::from_iter(seen.iter().map(|(heard, _)| heard.query.wording));
        seen.len() >= FEWEST_TASKS
            && wordings.len() >= FEWEST_WORDINGS
            && 2 * seen.len() > telling
            && binomial_tail(seen.len(), telling, chance.min(0.5)) * tested <= FALSE_ALARMS
    };
    edges
        .into_values()
        .filter(recurs)
        .map(|seen| Recurring { seen, responses: responses.len() })
        .collect()
}

/// The chance of so many hits or more.
fn binomial_tail(hits: usize, trials: usize, chance: f64) -> f64 {
    let log_factorial = |number: usize| libm::lgamma(number as f64 + 1.0);
    let term = |hits: usize| {
        let ways = log_factorial(trials) - log_factorial(hits) - log_factorial(trials - hits);
        libm::exp(
            ways + hits as f64 * libm::log(chance) + (trials - hits) as f64 * libm::log1p(-chance),
        )
    };
    (hits..=trials).map(term).sum()
}

/// On the leak's scale: the AUC of a sign that shows so often, against pairs that never show it.
pub(super) fn strength(hits: usize, responses: usize) -> Option<Estimate> {
    let (share, auc) = (Estimate::share(hits, responses)?, |share| f64::midpoint(1.0, share));
    Some(Estimate { value: auc(share.value), interval: share.interval.map(|ends| ends.map(auc)) })
}
