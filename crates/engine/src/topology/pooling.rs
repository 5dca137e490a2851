//! An attacker that averages its scores over several queries to one team.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::Attacker;
use super::evaluate::{Sample, Scores, Truth, Unit};
use super::leak::{self, Pick};
use super::trained::Nested;
use crate::Estimate;
use crate::stats::{Bootstrap, Draws, FEWEST_UNITS};

pub(super) const MOST_QUERIES: usize = 100;
const STEPS: [usize; 7] = [1, 2, 4, 8, 16, 32, 64];

/// The leak to an attacker who pools this many queries.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pooled {
    pub queries: usize,
    pub leak: Estimate,
}

/// The sizes of pool to chart, which end at `most`.
pub(super) fn sizes(most: usize) -> impl Iterator<Item = usize> {
    let most = most.min(MOST_QUERIES);
    STEPS.into_iter().filter(move |&size| size < most).chain([most])
}

/// The leak at each size of pool that leaves enough pools, where a sample's teams are real ones.
pub(super) fn curve(
    sample: &Sample,
    attackers: &[(Attacker, Scores)],
    nested: Option<&Nested>,
) -> Vec<Pooled> {
    let teams: Vec<_> = sample.runs.iter().map(|run| run.team).collect();
    let point = |queries| {
        let pools = Pools::new(sample, &teams, queries)?;
        let leak = pools.leak(&pools.means(attackers, nested)).0.estimate()?;
        Some(Pooled { queries, leak })
    };
    sizes(MOST_QUERIES).filter_map(point).collect()
}

/// Each team's runs, cut into pools of one size. Runs that fill no pool are left out.
pub(super) struct Pools {
    /// It has a run for each pool, and keeps the teams' numbers, and so their folds.
    pub sample: Sample,
    pub members: Vec<Vec<usize>>,
}

/// Every attacker's scores for each pool.
pub(super) struct Means {
    pub attackers: Vec<(Attacker, Vec<Vec<f64>>)>,
    nested: Option<Nested>,
}

impl Pools {
    /// `teams` says which runs went to one team. Nothing if too few pools are left to resample.
    pub fn new(whole: &Sample, teams: &[usize], size: usize) -> Option<Self> {
        let mut by_team: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        teams
            .iter()
            .enumerate()
            .for_each(|(run, &team)| by_team.entry(team).or_default().push(run));
        let members: Vec<Vec<_>> =
            by_team.values().flat_map(|runs| runs.chunks_exact(size)).map(Vec::from).collect();

        let truth = |(pool, runs): (usize, &Vec<usize>)| {
            let first = whole.runs[runs[0]].clone();
            Truth { unit: if whole.unit == Unit::Teams { first.unit } else { pool }, ..first }
        };
        let runs: Vec<_> = members.iter().enumerate().map(truth).collect();
        let units = if whole.unit == Unit::Teams { whole.units } else { runs.len() };
        let present: HashSet<_> = runs.iter().map(|run| run.unit).collect();
        let sample = Sample { runs, units, bootstrap: Bootstrap::new(units), ..*whole };
        (present.len() >= FEWEST_UNITS).then_some(Self { sample, members })
    }

    pub fn means(&self, attackers: &[(Attacker, Scores)], nested: Option<&Nested>) -> Means {
        Means {
            attackers: attackers.iter().map(|(name, scores)| (*name, self.mean(scores))).collect(),
            nested: nested.map(|nested| Nested(nested.0.each_ref().map(|view| self.mean(view)))),
        }
    }

    pub fn leak(&self, means: &Means) -> (Draws, Vec<Pick>) {
        let readers = means.attackers.iter().filter(|(attacker, _)| attacker.reads_text());
        let readers: Vec<(Attacker, Scores)> = readers
            .map(|(attacker, scores)| (*attacker, scores.iter().map(Vec::as_slice).collect()))
            .collect();
        leak::cross_validate(&self.sample, &Vec::from_iter(&readers), means.nested.as_ref())
    }

    fn mean(&self, scores: &[impl AsRef<[f64]>]) -> Vec<Vec<f64>> {
        let mean = |runs: &Vec<usize>| {
            let sum = |pair: usize| runs.iter().map(|&run| scores[run].as_ref()[pair]).sum::<f64>();
            (0..scores[runs[0]].as_ref().len()).map(|pair| sum(pair) / runs.len() as f64).collect()
        };
        self.members.iter().map(mean).collect()
    }
}
