//! Layers, as places in one flat list of weight matrices.

use super::{Matrix, Var};
use crate::Random;

/// The weights of a network, in the order in which its layers were declared.
pub struct Parameters {
    pub weights: Vec<Matrix>,
    random: Random,
}

#[derive(Clone, Copy)]
pub struct Linear(usize);

/// A gated recurrent unit: for each gate, a layer on the input and one on the state.
pub struct Gru([[Linear; 2]; 3]);

impl Parameters {
    pub fn new(seed: u64, purpose: &str) -> Self {
        Self { weights: Vec::new(), random: Random::new(seed, purpose, 0) }
    }

    /// For inputs of about 1 each.
    pub fn linear(&mut self, inputs: usize, outputs: usize) -> Linear {
        self.linear_within(inputs, outputs, 1.0 / (inputs as f32).sqrt())
    }

    /// Its weights start uniform within `±bound`.
    pub fn linear_within(&mut self, inputs: usize, outputs: usize, bound: f32) -> Linear {
        let draw = |_, _| (2.0 * self.random.unit() - 1.0) * bound;
        self.weights.extend([Matrix::from_fn(outputs, inputs, draw), Matrix::zeros(1, outputs)]);
        Linear(self.weights.len() - 2)
    }

    pub fn gru(&mut self, inputs: usize, width: usize) -> Gru {
        Gru([(); 3].map(|()| [self.linear(inputs, width), self.linear(width, width)]))
    }
}

impl Linear {
    pub fn apply<'t>(self, weights: &[Var<'t>], input: Var<'t>) -> Var<'t> {
        input.dots(weights[self.0]) + weights[self.0 + 1]
    }
}

impl Gru {
    pub fn step<'t>(&self, weights: &[Var<'t>], input: Var<'t>, state: Var<'t>) -> Var<'t> {
        let gate = |[on_input, on_state]: [Linear; 2], state| {
            on_input.apply(weights, input) + on_state.apply(weights, state)
        };
        let [reset, update, candidate] = self.0;
        let candidate = gate(candidate, gate(reset, state).sigmoid() * state).tanh();
        state + gate(update, state).sigmoid() * (candidate - state)
    }
}
