//! An attacker that averages its scores over several queries to one team.

use std::collections::{BTreeMap, HashSet};

use masquerade_core::{Bootstrap, Draws, Estimate, FEWEST_UNITS};
use serde::{Deserialize, Serialize};

use super::leak::{self, Pick};
use super::sample::{Sample, Scores, Truth, Unit};

pub(crate) const MOST_QUERIES: usize = 100;
const STEPS: [usize; 7] = [1, 2, 4, 8, 16, 32, 64];

/// The leak to an attacker who pools this many queries.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pooled {
    pub queries: usize,
    pub leak: Estimate,
}

/// The sizes of pool to chart, which end at `most`.
pub(crate) fn sizes(most: usize) -> impl Iterator<Item = usize> {
    let most = most.min(MOST_QUERIES);
    STEPS.into_iter().filter(move |&size| size < most).chain([most])
}

/// The leak at each size of pool that leaves enough pools, where a sample's teams are real ones.
pub(crate) fn curve(sample: &Sample, attackers: &[Scores]) -> Vec<Pooled> {
    let teams: Vec<_> = sample.runs.iter().map(|run| run.team).collect();
    let point = |queries| {
        let pools = Pools::new(sample, &teams, queries)?;
        let leak = pools.leak(&pools.means(attackers)).0.estimate()?;
        Some(Pooled { queries, leak })
    };
    sizes(MOST_QUERIES).filter_map(point).collect()
}

/// Each team's runs, cut into pools of one size. Runs that fill no pool are left out.
pub(crate) struct Pools {
    /// It has a run for each pool, and keeps the teams' numbers, and so their folds.
    pub sample: Sample,
    pub members: Vec<Vec<usize>>,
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

    /// Every attacker's scores for each pool.
    pub fn means(&self, attackers: &[Scores]) -> Vec<Scores> {
        let means = |one: &Scores| Scores {
            attacker: one.attacker,
            by_run: self.mean(&one.by_run),
            by_fold: one.by_fold.as_ref().map(|views| views.each_ref().map(|view| self.mean(view))),
        };
        attackers.iter().map(means).collect()
    }

    pub fn leak(&self, means: &[Scores]) -> (Draws, Vec<Pick>) {
        leak::cross_validate(&self.sample, &Scores::readers(means))
    }

    fn mean(&self, scores: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let mean = |runs: &Vec<usize>| {
            let sum = |pair: usize| runs.iter().map(|&run| scores[run][pair]).sum::<f64>();
            (0..scores[runs[0]].len()).map(|pair| sum(pair) / runs.len() as f64).collect()
        };
        self.members.iter().map(mean).collect()
    }
}
