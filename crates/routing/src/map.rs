//! Who is good where: the calibration questions on their two principal axes.

use std::collections::BTreeMap;

use masquerade_core::{Random, dot, normalise};
use masquerade_embed::DIMENSIONS;

use super::example::best;
use super::pool::Split;
use super::{Map, Operator, Point};

const MOST_POINTS: usize = 700;
const MOST_CATEGORIES: usize = 24;
const POWER_STEPS: usize = 30;

pub(crate) struct Axes {
    centre: Vec<f32>,
    axes: [Vec<f32>; 2],
    reach: [f32; 2],
}

impl Axes {
    /// Each from −1 to 1.
    pub fn place(&self, vector: &[f32]) -> [f32; 2] {
        let along = |axis: &[f32]| dot(vector, axis) - dot(&self.centre, axis);
        [0, 1].map(|at| (along(&self.axes[at]) / self.reach[at]).clamp(-1.0, 1.0))
    }
}

pub(crate) fn draw(split: &Split, operator: &Operator) -> (Map, Axes) {
    let stride = split.labels.len().div_ceil(MOST_POINTS);
    let sample: Vec<_> = split.labels.iter().zip(&*split.calibration).step_by(stride).collect();
    let mean =
        |at: usize| sample.iter().map(|(_, one)| one.vector[at]).sum::<f32>() / sample.len() as f32;
    let centre: Vec<_> = (0..DIMENSIONS).map(mean).collect();
    let mut rows: Vec<_> = sample.iter().map(|(_, one)| plus(&one.vector, &centre, -1.0)).collect();
    let mut reach = [1e-6f32; 2];
    let axes = [0, 1].map(|at| {
        let axis = principal(&rows);
        for row in &mut rows {
            let along = dot(row, &axis);
            reach[at] = reach[at].max(along.abs());
            *row = plus(row, &axis, -along);
        }
        axis
    });
    let axes = Axes { centre, axes, reach };

    let mut by_category: BTreeMap<&str, Vec<[f32; 2]>> = BTreeMap::new();
    let points = sample.iter().map(|(label, one)| {
        let at = axes.place(&one.vector);
        by_category.entry(&label.category).or_default().push(at);
        Point { at, agent: best(&operator.scores(&one.vector)) }
    });
    let points = points.collect();
    let middle = |places: &[[f32; 2]]| {
        [0, 1].map(|at| places.iter().map(|place| place[at]).sum::<f32>() / places.len() as f32)
    };
    let named = by_category.iter().filter(|(name, _)| !name.is_empty()).take(MOST_CATEGORIES);
    let categories = named.map(|(name, places)| (name.to_string(), middle(places))).collect();
    (Map { points, categories }, axes)
}

/// By power iteration; zero if the rows are all alike.
fn principal(rows: &[Vec<f32>]) -> Vec<f32> {
    let mut random = Random::new(0, "axis", 0);
    let start = normalise((0..DIMENSIONS).map(|_| random.unit() - 0.5).collect());
    (0..POWER_STEPS).fold(start, |axis, _| {
        let add = |sum: Vec<f32>, row: &Vec<f32>| plus(&sum, row, dot(row, &axis));
        normalise(rows.iter().fold(vec![0.0; DIMENSIONS], add))
    })
}

fn plus(left: &[f32], right: &[f32], scale: f32) -> Vec<f32> {
    left.iter().zip(right).map(|(left, right)| left + scale * right).collect()
}
