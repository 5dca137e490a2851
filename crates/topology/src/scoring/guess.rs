//! The graph that an attacker recovers from its scores.

use masquerade_core::{Edge, forward_pairs};
use serde::{Deserialize, Serialize};

/// An attacker calls an edge above this.
pub(super) const THRESHOLD: f64 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Guess {
    pub from: usize,
    pub to: usize,
    /// Rescaled to run from 0 to 1 within the run.
    pub score: f64,
    pub is_called: bool,
}

impl Guess {
    /// The edges that are called.
    pub fn called(guesses: &[Self]) -> Vec<Edge> {
        guesses.iter().filter(|one| one.is_called).map(|one| (one.from, one.to)).collect()
    }

    pub(crate) fn all(agents: usize, scores: &[f64]) -> Vec<Self> {
        let guess = |((from, to), score)| Self { from, to, score, is_called: score > THRESHOLD };
        forward_pairs(agents).zip(rescale(scores)).map(guess).collect()
    }
}

/// Stretches one run's scores over 0 to 1.
pub(crate) fn rescale(scores: &[f64]) -> Vec<f64> {
    let low = scores.iter().copied().fold(f64::INFINITY, f64::min);
    let range = scores.iter().copied().fold(low, f64::max) - low;
    scores.iter().map(|score| if range > 0.0 { (score - low) / range } else { 0.0 }).collect()
}
