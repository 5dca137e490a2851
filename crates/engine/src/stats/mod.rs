//! Estimates with 95% intervals, and the tests behind them.

mod auc;
mod bootstrap;
mod correlation;
mod permutation;

use serde::{Deserialize, Serialize};

pub(crate) use auc::{Concordance, Scored, roc};
pub(crate) use bootstrap::{Bootstrap, Draws, FEWEST_UNITS};
pub use correlation::Correlation;
pub use permutation::PermutationTest;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    pub value: f64,
    /// The 95% interval; absent when the sample is too small for one.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// A share with its Wilson interval, which unlike a bootstrap stays honest at 0% and 100%.
    pub(crate) fn share(hits: usize, trials: usize) -> Option<Self> {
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
    fn wilson_interval_matches_worked_values() {
        let rounded = |hits, n| {
            Estimate::share(hits, n).unwrap().interval.unwrap().map(|x| (x * 1e4).round())
        };
        assert_eq!(rounded(5, 10), [2366.0, 7634.0]);
        assert_eq!(rounded(10, 10), [7225.0, 10000.0]);
        assert_eq!(Estimate::share(0, 0), None);
    }
}
