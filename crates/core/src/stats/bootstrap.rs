//! A cluster bootstrap that carries all its resamples side by side.

use std::collections::HashSet;

use super::Estimate;
use crate::Random;

const RESAMPLES: usize = 1000;
/// The sample itself, then each resample.
pub(super) const COLUMNS: usize = 1 + RESAMPLES;
pub const FEWEST_UNITS: usize = 5;

/// How often each unit (a team or a task) appears in each resample. Statistics that share one
/// `Bootstrap` are paired.
pub struct Bootstrap {
    weights: Vec<[f32; COLUMNS]>,
}

impl Bootstrap {
    /// The seed is fixed, so an interval moves only when the data do.
    pub fn new(units: usize) -> Self {
        let mut random = Random::new(0, "bootstrap", units);
        let mut weights = vec![[0.0; COLUMNS]; units];
        weights.iter_mut().for_each(|unit| unit[0] = 1.0);
        for column in (1..COLUMNS).flat_map(|column| std::iter::repeat_n(column, units)) {
            weights[random.below(units)][column] += 1.0;
        }
        Self { weights }
    }

    pub(super) fn weights(&self, unit: usize) -> &[f32; COLUMNS] {
        &self.weights[unit]
    }

    /// Σ top / Σ bottom, from `(unit, top, bottom)` terms.
    pub fn ratio(&self, terms: impl IntoIterator<Item = (usize, f64, f64)>) -> Draws {
        let mut by_unit = vec![(0.0, 0.0); self.weights.len()];
        for (unit, top, bottom) in terms {
            by_unit[unit] = (by_unit[unit].0 + top, by_unit[unit].1 + bottom);
        }
        let (mut tops, mut bottoms) = ([0.0; COLUMNS], [0.0; COLUMNS]);
        for (weights, (top, bottom)) in self.weights.iter().zip(by_unit) {
            add_scaled(&mut tops, weights, top);
            add_scaled(&mut bottoms, weights, bottom);
        }
        self.draws(|column| tops[column] / bottoms[column])
    }

    /// The mean of `(unit, value)` terms. It has an interval only if enough units have a term.
    pub fn mean(&self, terms: impl IntoIterator<Item = (usize, f64)>) -> Option<Estimate> {
        self.mean_and_units(terms).map(|(mean, _)| mean)
    }

    /// The same for values from 0 to 1. Where all are 0 or all are 1, no resample would differ, and
    /// the interval is Wilson's over the units.
    pub fn share(&self, terms: impl IntoIterator<Item = (usize, f64)>) -> Option<Estimate> {
        match self.mean_and_units(terms)? {
            (mean, units) if [0.0, 1.0].contains(&mean.value) => {
                Estimate::share(units * mean.value as usize, units)
            }
            (mean, _) => Some(mean),
        }
    }

    fn mean_and_units(
        &self,
        terms: impl IntoIterator<Item = (usize, f64)>,
    ) -> Option<(Estimate, usize)> {
        let mut units = HashSet::new();
        let terms = terms.into_iter().inspect(|term| _ = units.insert(term.0));
        let mean = self.ratio(terms.map(|(unit, value)| (unit, value, 1.0))).estimate()?;
        let interval = mean.interval.filter(|_| units.len() >= FEWEST_UNITS);
        Some((Estimate { interval, ..mean }, units.len()))
    }

    /// A statistic from its value in each column: 0 is the sample, and NaN is undefined.
    pub fn draws(&self, statistic: impl FnMut(usize) -> f64) -> Draws {
        let columns = if self.weights.len() < FEWEST_UNITS { 1 } else { COLUMNS };
        Draws((0..columns).map(statistic).collect())
    }
}

pub(super) fn add_scaled(sums: &mut [f64; COLUMNS], weights: &[f32; COLUMNS], scale: f64) {
    sums.iter_mut().zip(weights).for_each(|(sum, &weight)| *sum += scale * f64::from(weight));
}

/// A statistic on the sample, then on each resample.
#[derive(Clone)]
pub struct Draws(Vec<f64>);

impl Draws {
    pub(super) fn at(&self, column: usize) -> f64 {
        self.0[column]
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(left, right)| left - right).collect())
    }

    /// With the percentile interval, unless most resamples leave the statistic undefined.
    pub fn estimate(&self) -> Option<Estimate> {
        let value = Some(self.0[0]).filter(|value| value.is_finite())?;
        let mut defined: Vec<_> = self.0[1..].iter().copied().filter(|x| x.is_finite()).collect();
        let (count, tail) = (defined.len(), defined.len() / 40);
        let mut nth = |rank| *defined.select_nth_unstable_by(rank, f64::total_cmp).1;
        let interval = (count >= RESAMPLES / 2).then(|| [nth(tail), nth(count - 1 - tail)]);
        Some(Estimate { value, interval })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_covers_the_true_mean_about_95_times_in_100() {
        let bootstrap = Bootstrap::new(60);
        let covers = |trial: &usize| {
            let mut random = Random::new(1, "coverage", *trial);
            let mean = bootstrap.ratio((0..60).map(|unit| (unit, random.below(101) as f64, 1.0)));
            let [low, high] = mean.estimate().unwrap().interval.unwrap();
            (low..=high).contains(&50.0)
        };
        let covered = (0..400).filter(covers).count();
        assert!((364..=392).contains(&covered), "{covered} of 400");
    }

    #[test]
    fn a_few_terms_among_many_units_claim_no_certainty() {
        let bootstrap = Bootstrap::new(50);
        assert_eq!(bootstrap.mean([(0, 0.5), (1, 0.5)]).unwrap().interval, None);
        assert_eq!(bootstrap.share([(0, 1.0), (0, 1.0)]), Estimate::share(1, 1));
    }

    #[test]
    fn too_few_units_give_no_interval() {
        let mean = Bootstrap::new(2).ratio([(0, 1.0, 1.0), (1, 0.0, 1.0)]).estimate();
        assert_eq!(mean, Some(Estimate { value: 0.5, interval: None }));
    }
}
