//! Small neural networks that train to the same weights on every platform.

mod layers;
mod logistic;
mod matrix;
mod optimiser;
mod tape;

pub use layers::{Gru, Linear, Parameters};
pub use logistic::Logistic;
pub use matrix::Matrix;
pub use optimiser::AdamW;
#[cfg(any(test, feature = "testing"))]
pub use tape::assert_gradients_match;
pub use tape::{Tape, Var};
