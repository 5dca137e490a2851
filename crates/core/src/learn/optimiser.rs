//! Adam with decoupled weight decay.

use super::{Matrix, Tape, Var};

const BETAS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;
const DECAY: f32 = 0.01;

pub struct AdamW {
    rate: f32,
    /// The running mean and mean square of each weight's gradient.
    moments: Vec<[Vec<f32>; 2]>,
    /// Each beta to the power of the steps so far.
    faded: [f32; 2],
}

impl AdamW {
    pub fn new(rate: f32, weights: &[Matrix]) -> Self {
        let zeros = |matrix: &Matrix| [(); 2].map(|()| vec![0.0; matrix.values.len()]);
        Self { rate, moments: weights.iter().map(zeros).collect(), faded: [1.0; 2] }
    }

    /// Returns the loss before the step.
    pub fn step(
        &mut self,
        weights: &mut [Matrix],
        loss: impl for<'t> FnOnce(&[Var<'t>]) -> Var<'t>,
    ) -> f32 {
        let tape = Tape::default();
        let variables = tape.variables(weights);
        let loss = loss(&variables);
        self.faded = [0, 1].map(|moment| self.faded[moment] * BETAS[moment]);
        let (rate, [mean_scale, square_scale]) = (self.rate, self.faded.map(|f| 1.0 / (1.0 - f)));

        let matrices = weights.iter_mut().zip(loss.gradients(&variables));
        for ((matrix, gradient), [means, squares]) in matrices.zip(&mut self.moments) {
            let cells = matrix.values.iter_mut().zip(gradient.values);
            for ((weight, slope), (mean, square)) in cells.zip(means.iter_mut().zip(squares)) {
                *mean = BETAS[0] * *mean + (1.0 - BETAS[0]) * slope;
                *square = BETAS[1] * *square + (1.0 - BETAS[1]) * slope * slope;
                let pull = *mean * mean_scale / ((*square * square_scale).sqrt() + EPSILON);
                *weight -= rate * (pull + DECAY * *weight);
            }
        }
        loss.number()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_steps_match_a_working_by_hand() {
        let mut weights = [Matrix::from_fn(1, 1, |_, _| 1.0)];
        let mut optimiser = AdamW::new(0.1, &weights);
        let losses = [(); 2].map(|()| optimiser.step(&mut weights, |w| w[0] * w[0]));
        // 1 − 0.1·(1 + 0.01); then the mean is 0.3598 / 0.19, and the square 0.0072288 / 0.001999.
        assert!((losses[1] - 0.899 * 0.899).abs() < 1e-6);
        assert!((weights[0].values[0] - 0.798_519).abs() < 1e-4, "{weights:?}");
    }
}
