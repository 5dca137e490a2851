//! Pearson's correlation, which with a 0/1 variable is the point-biserial one.

use std::f64::consts::FRAC_2_PI;

use serde::{Deserialize, Serialize};

use super::{Bootstrap, Estimate};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Correlation {
    /// Its interval resamples whole clusters.
    pub r: Estimate,
    /// Two-sided, by Student's t. It takes the pairs to be independent, so the interval is the safer guide.
    pub p_value: f64,
    pub pairs: usize,
}

impl Correlation {
    /// From `(cluster, x, y)`, with clusters numbered from 0. Nothing if either does not vary.
    pub fn of(pairs: &[(usize, f64, f64)]) -> Option<Self> {
        let bootstrap = Bootstrap::new(pairs.iter().map(|pair| pair.0 + 1).max()?);
        let terms: [fn(f64, f64) -> f64; 5] =
            [|x, _| x, |_, y| y, |x, _| x * x, |_, y| y * y, |x, y| x * y];
        let means = terms
            .map(|term| bootstrap.ratio(pairs.iter().map(|&(unit, x, y)| (unit, term(x, y), 1.0))));
        let draws = bootstrap.draws(|column| {
            let [x, y, xx, yy, xy] = means.each_ref().map(|mean| mean.at(column));
            let spreads = [xx - x * x, yy - y * y];
            let varies = spreads.iter().all(|&spread| spread > 1e-9);
            let r = (xy - x * y) / (spreads[0] * spreads[1]).sqrt();
            if varies { r.clamp(-1.0, 1.0) } else { f64::NAN }
        });
        let r = draws.estimate().filter(|_| pairs.len() > 2)?;
        Some(Self { r, p_value: p_value(r.value, pairs.len() - 2), pairs: pairs.len() })
    }
}

/// The finite series for whole degrees of freedom, in which `|r|` is the sine of the angle.
fn p_value(r: f64, freedom: usize) -> f64 {
    let (sine, cosine_squared, is_odd) = (r.abs(), 1.0 - r * r, freedom % 2 == 1);
    let (mut term, mut sum) = (if is_odd { cosine_squared.sqrt() } else { 1.0 }, 0.0);
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cosine_squared * (power + 1) as f64 / (power + 2) as f64;
    }
    let within = if is_odd { (libm::asin(sine) + sine * sum) * FRAC_2_PI } else { sine * sum };
    (1.0 - within).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_p_value_is_five_percent_at_the_tables_critical_values() {
        for (r, freedom) in [(0.99692, 1), (0.95, 2), (0.87834, 3), (0.57598, 10), (0.38086, 25)] {
            assert!((p_value(r, freedom) - 0.05).abs() < 1e-4, "{freedom}");
        }
    }
}
