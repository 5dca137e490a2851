//! Ready-made wirings. In each, every agent has a path to the last.

use std::collections::HashSet;

use super::{Edge, forward_pairs};
use crate::Random;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Chain,
    /// Everyone reports to the deciding agent.
    Star,
    /// A binary tree that reports upward.
    Tree,
    /// Layers of about √n agents, each reading the whole layer before.
    Layered,
    Complete,
    /// Uniform over all wirings in which everyone is heard.
    Random,
}

impl Shape {
    pub const ALL: &[Self] =
        &[Self::Chain, Self::Star, Self::Tree, Self::Layered, Self::Complete, Self::Random];

    pub fn name(self) -> &'static str {
        match self {
            Self::Chain => "chain",
            Self::Star => "star",
            Self::Tree => "tree",
            Self::Layered => "layered",
            Self::Complete => "complete",
            Self::Random => "random",
        }
    }

    /// Only [`Shape::Random`] uses the seed.
    pub fn edges(self, agents: usize, seed: u64) -> Vec<Edge> {
        let last = agents.saturating_sub(1);
        let width = last.saturating_sub(1).isqrt() + 1;
        let layer = |agent: usize| if agent == last { last.div_ceil(width) } else { agent / width };
        let pairs = forward_pairs(agents);
        match self {
            Self::Chain => pairs.filter(|&(from, to)| to == from + 1).collect(),
            Self::Star => pairs.filter(|&(_, to)| to == last).collect(),
            Self::Tree => pairs.filter(|&(from, to)| last - to == (last - from - 1) / 2).collect(),
            Self::Layered => pairs.filter(|&(from, to)| layer(to) == layer(from) + 1).collect(),
            Self::Complete => pairs.collect(),
            Self::Random => random_wiring(agents, &mut Random::new(seed, "wiring", 0)),
        }
    }
}

/// Uniform random wirings, with no repeat until all have been used.
pub fn random_wirings(agents: usize, seed: u64) -> impl Iterator<Item = Vec<Edge>> {
    let possible = (1..agents).fold(1u64, |count, later| count.saturating_mul((1 << later) - 1));
    let mut random = Random::new(seed, "wiring", 0);
    let mut seen = HashSet::new();
    std::iter::repeat_with(move || random_wiring(agents, &mut random)).filter(move |edges| {
        if seen.len() as u64 == possible {
            seen.clear();
        }
        seen.insert(edges.clone())
    })
}

/// All wirings in which everyone is heard: 21 for four agents, 315 for five.
pub fn every_wiring(agents: usize) -> Vec<Vec<Edge>> {
    (0..agents - 1).fold(vec![Vec::new()], |wirings, from| {
        let extend = |edges: Vec<Edge>| {
            (1..1 << (agents - 1 - from))
                .map(move |mask| edges.iter().copied().chain(readers(agents, from, mask)).collect())
        };
        wirings.into_iter().flat_map(extend).collect()
    })
}

pub fn random_wiring(agents: usize, random: &mut Random) -> Vec<Edge> {
    let mut edges = Vec::new();
    for from in 0..agents.saturating_sub(1) {
        let before = edges.len();
        while edges.len() == before {
            edges.extend(readers(agents, from, random.bits()));
        }
    }
    edges
}

/// The edges out of `from` that the low bits of `mask` pick.
fn readers(agents: usize, from: usize, mask: u64) -> impl Iterator<Item = Edge> {
    let picked = (from + 1..agents).zip(0..64).filter(move |(_, bit)| mask >> bit & 1 == 1);
    picked.map(move |(to, _)| (from, to))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_of_five_agents() {
        assert_eq!(Shape::Chain.edges(5, 0), [(0, 1), (1, 2), (2, 3), (3, 4)]);
        assert_eq!(Shape::Star.edges(5, 0), [(0, 4), (1, 4), (2, 4), (3, 4)]);
        assert_eq!(Shape::Tree.edges(5, 0), [(0, 3), (1, 3), (2, 4), (3, 4)]);
        assert_eq!(Shape::Layered.edges(5, 0), [(0, 2), (0, 3), (1, 2), (1, 3), (2, 4), (3, 4)]);
        assert_eq!(Shape::Complete.edges(5, 0).len(), 10);
    }

    #[test]
    fn everyone_is_heard_in_every_shape_and_size() {
        for shape in Shape::ALL {
            for agents in 2..=64 {
                let speakers: HashSet<_> =
                    shape.edges(agents, 7).iter().map(|edge| edge.0).collect();
                assert_eq!(speakers.len(), agents - 1, "{shape:?} of {agents}");
            }
        }
    }

    #[test]
    fn random_wirings_use_up_all_21_before_repeating() {
        let drawn: Vec<_> = random_wirings(4, 3).take(30).collect();
        let first: HashSet<_> = drawn[..21].iter().cloned().collect();
        assert_eq!(first.len(), 21);
        assert_eq!(first, every_wiring(4).into_iter().collect());
    }
}
