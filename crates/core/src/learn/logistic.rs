//! Logistic regression with a ridge, by Newton's method.

use nalgebra::{DMatrix, DVector};

/// On standardised features. It also keeps the steps finite when the classes can be separated.
const RIDGE: f64 = 1.0;
const STEPS: usize = 6;

pub struct Logistic<const N: usize> {
    weights: [f64; N],
    bias: f64,
}

impl<const N: usize> Logistic<N> {
    /// With no examples it scores everything 0.
    pub fn fit(examples: &[(&[f64; N], bool)]) -> Self {
        let count = examples.len().max(1) as f64;
        let mean = |term: &dyn Fn(&[f64; N]) -> f64| {
            examples.iter().map(|(features, _)| term(features)).sum::<f64>() / count
        };
        let centres: [f64; N] = std::array::from_fn(|at| mean(&|features| features[at]));
        let scales: [f64; N] = std::array::from_fn(|at| {
            let offset = |features: &[f64; N]| features[at] - centres[at];
            let spread = mean(&|features| offset(features) * offset(features)).sqrt();
            if spread > 1e-9 { 1.0 / spread } else { 0.0 }
        });
        let standardise = |features: &[f64; N]| -> Vec<f64> {
            (0..N).map(|at| (features[at] - centres[at]) * scales[at]).chain([1.0]).collect()
        };
        let rows: Vec<_> = examples.iter().map(|(row, label)| (standardise(row), *label)).collect();

        let mut weights = DVector::zeros(N + 1);
        for _ in 0..STEPS {
            weights -= newton_step(&rows, &weights);
        }
        let plain: [f64; N] = std::array::from_fn(|at| weights[at] * scales[at]);
        Self { weights: plain, bias: weights[N] - weighted(&plain, &centres) }
    }

    pub fn log_odds(&self, features: &[f64; N]) -> f64 {
        self.bias + weighted(&self.weights, features)
    }
}

fn weighted(weights: &[f64], features: &[f64]) -> f64 {
    weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum()
}

fn newton_step(rows: &[(Vec<f64>, bool)], weights: &DVector<f64>) -> DVector<f64> {
    let size = weights.len();
    let mut slope = weights * RIDGE;
    let mut curvature = DMatrix::from_diagonal_element(size, size, RIDGE);
    for (row, label) in rows {
        let chance = 1.0 / (1.0 + libm::exp(-weighted(weights.as_slice(), row)));
        // Cholesky reads only the lower triangle.
        for (at, column) in curvature.as_mut_slice().chunks_mut(size).enumerate() {
            slope[at] += (chance - f64::from(*label)) * row[at];
            let scale = chance * (1.0 - chance) * row[at];
            column[at..].iter_mut().zip(&row[at..]).for_each(|(sum, value)| *sum += scale * value);
        }
    }
    curvature.cholesky().expect("a Gram matrix plus a ridge is positive definite").solve(&slope)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_known_odds_and_ignores_a_constant_feature() {
        // The odds are 1 to 3 where the feature is 10, and 3 to 1 where it is 30.
        let (low, high) = ([10.0, 7.0], [30.0, 7.0]);
        let pair = |n: usize| [(&low, n % 4 == 1), (&high, n % 4 != 1)];
        let model = Logistic::fit(&(0..4000).flat_map(pair).collect::<Vec<_>>());
        assert!((model.log_odds(&high) - libm::log(3.0)).abs() < 0.01);
        assert!((model.log_odds(&[10.0, 99.0]) + libm::log(3.0)).abs() < 0.01);
    }
}
