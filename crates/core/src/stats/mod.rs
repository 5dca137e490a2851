//! Estimates with 95% intervals, and the tests behind them.

mod auc;
mod bootstrap;
mod correlation;
mod permutation;

use serde::{Deserialize, Serialize};

pub use auc::{Concordance, Scored, roc};
pub use bootstrap::{Bootstrap, Draws, FEWEST_UNITS};
pub use correlation::Correlation;
pub use permutation::PermutationTest;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    /// The 95% interval; absent when the sample is too small for one.
    pub interval: Option<[f64; 2]>,
}

/// On a paper's claim.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Agrees,
    Disagrees,
    CannotTell,
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Agrees => "agrees",
            Self::Disagrees => "disagrees",
            Self::CannotTell => "cannot tell",
        }
    }
}

impl Estimate {
    /// With an interval from the order statistics, which takes six values.
    pub fn median(mut values: Vec<f64>) -> Option<Self> {
        values.sort_by(f64::total_cmp);
        let (count, last) = (values.len() as f64, values.len().checked_sub(1)?);
        let tail = (((count - 1.96 * count.sqrt()) / 2.0) as usize).saturating_sub(1);
        let interval = (last >= 5).then(|| [values[tail], values[last - tail]]);
        Some(Self { value: f64::midpoint(values[last / 2], values[last.div_ceil(2)]), interval })
    }

    /// The share gained minus the share lost, from `(after, before)`. A bootstrap would call a few
    /// tasks with no change certain, so the interval is built from the two shares' Wilson intervals.
    pub fn paired_change(pairs: impl Iterator<Item = (bool, bool)>) -> Option<Self> {
        let pairs: Vec<_> = pairs.collect();
        let share =
            |kind| Self::share(pairs.iter().filter(|&&pair| pair == kind).count(), pairs.len());
        let (gained, lost) = (share((true, false))?, share((false, true))?);
        let ([least_gained, most_gained], [least_lost, most_lost]) =
            (gained.interval?, lost.interval?);
        let interval = Some([least_gained - most_lost, most_gained - least_lost]);
        Some(Self { value: gained.value - lost.value, interval })
    }

    /// A share with its Wilson interval, which unlike a bootstrap stays honest at 0% and 100%.
    pub fn share(hits: usize, trials: usize) -> Option<Self> {
        const Z: f64 = 1.959_963_984_540_054;
        let (hits, n) = (hits as f64, trials as f64);
        let centre = (hits + Z * Z / 2.0) / (n + Z * Z);
        let reach = Z / (n + Z * Z) * (hits * (n - hits) / n + Z * Z / 4.0).sqrt();
        let interval = Some([(centre - reach).max(0.0), (centre + reach).min(1.0)]);
        (trials > 0).then_some(Self { value: hits / n, interval })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_21_lies_between_the_6th_and_the_16th() {
        let median = Estimate::median((1..=21).rev().map(f64::from).collect()).unwrap();
        assert_eq!((median.value, median.interval), (11.0, Some([6.0, 16.0])));
    }

    #[test]
    fn wilson_interval_matches_worked_values() {
        let rounded = |hits, n| {
            Estimate::share(hits, n).unwrap().interval.unwrap().map(|x| (x * 1e4).round())
        };
        assert_eq!(rounded(5, 10), [2366.0, 7634.0]);
        assert_eq!(rounded(10, 10), [7225.0, 10000.0]);
        assert_eq!(Estimate::share(0, 0), None);
    }
}
