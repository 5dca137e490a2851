//! The pairs of a run that show what its topic alone makes two turns share.

use masquerade_core::Edge;

use super::batch::{Batch, Run, spread};
use super::contest::Score;

/// A rival with this share of a pair's chances is its match.
const NEAR_ENOUGH: f32 = 0.85;
const MOST_POOLED: usize = 24;

/// For each run of a batch.
#[derive(Default)]
pub(crate) struct Rivals(Vec<Vec<Rival>>);

pub(crate) struct Rival {
    pub pair: Edge,
    pub score: Score,
    chances: f32,
}

impl Rivals {
    /// The known non-edges or, in a run with none, the other tested pairs.
    pub fn new(batch: &Batch, score: impl Fn(usize, Edge) -> Score) -> Self {
        let of_run = |(at, run): (usize, &Run)| {
            let pairs = if run.non_edges.is_empty() { &run.tested } else { &run.non_edges };
            let rival = |pair| Rival { pair, score: score(at, pair), chances: chances(run, pair) };
            spread(pairs, at).into_iter().map(rival).collect()
        };
        Self(batch.runs.iter().enumerate().map(of_run).collect())
    }

    pub fn of(&self, at: usize) -> &[Rival] {
        &self.0[at]
    }

    /// Each rival's place in [`Self::of`], and its score at the pair's own size. Two long texts share
    /// something more often than two short ones, so other runs' rivals make up the difference.
    pub fn against(&self, batch: &Batch, at: usize, pair: Edge) -> Vec<(usize, Score)> {
        let wanted = NEAR_ENOUGH * chances(&batch.runs[at], pair);
        let matched = |(place, rival): (usize, &Rival)| {
            let (mut score, mut chances) = (rival.score, rival.chances);
            for step in 1..self.0.len().min(MOST_POOLED) {
                let others = &self.0[(at + step * (place + 1)) % self.0.len()];
                let Some(other) = others.get((place + step) % others.len().max(1)) else {
                    continue;
                };
                if chances >= wanted {
                    break;
                }
                (score.value, chances) = (score.value + other.score.value, chances + other.chances);
            }
            (place, score.times((wanted / chances.max(1.0)).max(1.0)))
        };
        self.0[at].iter().enumerate().filter(|(_, rival)| rival.pair != pair).map(matched).collect()
    }
}

/// For a coincidence.
fn chances(run: &Run, (from, to): Edge) -> f32 {
    run.turns[from].len() as f32 * run.turns[to].len() as f32
}
