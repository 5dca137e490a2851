//! Small neural networks that train to the same weights on every platform.

mod layers;
mod logistic;
mod matrix;
mod optimiser;
mod tape;

pub(crate) use layers::{Gru, Linear, Parameters};
pub(crate) use logistic::Logistic;
pub(crate) use matrix::Matrix;
pub(crate) use optimiser::AdamW;
#[cfg(test)]
pub(crate) use tape::assert_gradients_match;
pub(crate) use tape::{Tape, Var};
