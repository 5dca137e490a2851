//! One run in full, as the page draws it.

use serde::{Deserialize, Serialize};

use super::attackers::{THRESHOLD, rescale};
use super::run::{Run, Seen};
use super::{Attacker, RunPlan};
use crate::team::forward_pairs;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunView {
    pub plan: RunPlan,
    /// No defence, then MIRAGE; empty if a call failed.
    pub sides: Vec<Side>,
    pub failure: Option<String>,
}

/// What leaves the system under one condition, and what the attacker makes of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Side {
    pub texts: Vec<String>,
    pub evidence: Vec<Evidence>,
    /// One for each forward pair.
    pub guesses: Vec<Guess>,
    pub answer: Option<String>,
    pub is_correct: Option<bool>,
}

/// Words planted in the text of `to`, so that it seems to have read `from`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    pub from: usize,
    pub to: usize,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Guess {
    pub from: usize,
    pub to: usize,
    /// Rescaled to run from 0 to 1 within the run.
    pub score: f64,
    pub is_called: bool,
}

impl Guess {
    pub(super) fn all(agents: usize, scores: &[f64]) -> Vec<Self> {
        let guess = |((from, to), score)| Self { from, to, score, is_called: score > THRESHOLD };
        forward_pairs(agents).zip(rescale(scores)).map(guess).collect()
    }
}

pub(super) fn of_run(run: &Run, attacker: Attacker) -> RunView {
    let side = |seen: &Seen| Side {
        texts: seen.texts.clone(),
        evidence: seen.evidence.clone(),
        guesses: Guess::all(seen.texts.len(), seen.reading.scores(attacker)),
        answer: seen.answer.clone(),
        is_correct: seen.is_correct,
    };
    RunView {
        plan: run.plan.clone(),
        sides: run.seen.iter().flatten().map(side).collect(),
        failure: run.material.failure().map(String::from),
    }
}
