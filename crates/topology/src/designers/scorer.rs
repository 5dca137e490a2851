//! The graph convolutional network that G-Designer and AGP share.

use masquerade_core::{Linear, Matrix, Parameters, Random, Var, forward_pairs};
use masquerade_embed::DIMENSIONS;

use super::{Brief, Design, READING_BOUND, WIDTH};

pub(super) struct Scorer {
    role: Linear,
    query: Linear,
    convolutions: [Linear; 2],
    writer: Linear,
    reader: Linear,
    keep: Linear,
}

/// Logits, for every role of the pool.
pub(super) struct Scores<'t> {
    /// Row `from`, column `to`.
    pub edges: Var<'t>,
    /// One column.
    pub keep: Var<'t>,
}

impl Scorer {
    pub fn new(seed: u64) -> (Self, Vec<Matrix>) {
        let mut parameters = Parameters::new(seed, "scorer");
        let scorer = Self {
            role: parameters.linear_within(DIMENSIONS, WIDTH, READING_BOUND),
            query: parameters.linear_within(DIMENSIONS, WIDTH, READING_BOUND),
            convolutions: [(); 2].map(|()| parameters.linear(WIDTH, WIDTH)),
            writer: parameters.linear(WIDTH, WIDTH),
            reader: parameters.linear(WIDTH, WIDTH),
            keep: parameters.linear(WIDTH, 1),
        };
        (scorer, parameters.weights)
    }

    pub fn score<'t>(&self, weights: &[Var<'t>], brief: &Brief) -> Scores<'t> {
        let read = |layer: Linear, embeddings: &Matrix| {
            layer.apply(weights, weights[0].constant(embeddings.clone()))
        };
        let mut nodes = (read(self.role, &brief.roles) + read(self.query, &brief.query)).tanh();
        for convolution in self.convolutions {
            let heard = convolution.apply(weights, nodes.mixed(anchor(brief.roles.rows)));
            nodes = (nodes + heard).tanh();
        }
        Scores {
            edges: self.writer.apply(weights, nodes).dots(self.reader.apply(weights, nodes)),
            keep: self.keep.apply(weights, nodes),
        }
    }
}

/// The prior that messages pass over: a chain with self-loops, normalised by degree.
fn anchor(nodes: usize) -> Matrix {
    let is_near = |a: usize, b: usize| a.abs_diff(b) <= 1;
    let degree = |node| (0..nodes).filter(|&other| is_near(node, other)).count() as f32;
    Matrix::from_fn(nodes, nodes, |a, b| f32::from(is_near(a, b)) / (degree(a) * degree(b)).sqrt())
}

/// Tosses a coin for each forward pair of `roles`.
pub(super) fn toss(
    roles: Vec<usize>,
    chance: impl Fn(usize, usize) -> f32,
    random: &mut Random,
) -> Design {
    let lands = |&(from, to): &(usize, usize)| random.unit() < chance(roles[from], roles[to]);
    Design { edges: forward_pairs(roles.len()).filter(lands).collect(), roles }
}
