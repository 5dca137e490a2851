//! The attacker that knows the defence. It learns from other teams, on other tasks, under the same
//! defence, and never from the edges or the task that it is scored on.

use std::collections::HashSet;

use super::Attacker;
use super::evaluate::{Readings, Sample, Scores, Unit};
use super::features::FEATURES;
use super::leak::FOLDS;
use crate::learn::Logistic;
use crate::numbering::Numbering;

/// More pairs do not improve so small a model, and large audits stay linear in time.
const MOST_EXAMPLES: usize = 5000;

/// For each fold, the scores of every run from models that never saw that fold, nor the run's own.
/// So the trained attacker can be chosen on the other folds without a peek at this one.
pub(super) struct Nested(pub [Vec<Vec<f64>>; FOLDS]);

impl Nested {
    /// Nothing if it is not among the attackers, or if there are too few teams to learn from.
    pub fn of(attackers: &[Attacker], sample: &Sample, runs: &Readings) -> Option<Self> {
        if !attackers.contains(&Attacker::Trained) || sample.unit != Unit::Teams {
            return None;
        }
        let mut numbers = Numbering::default();
        let tasks: Vec<_> = runs.iter().map(|(question, _)| numbers.of(*question)).collect();
        // Where teams share tasks, each half of the tasks is scored by a model of the other half.
        let halves = if numbers.count() < runs.len() { 2 } else { 1 };

        let mut views = std::array::from_fn(|_| vec![Vec::new(); runs.len()]);
        let folds = (0..FOLDS).flat_map(|one| (one..FOLDS).map(move |other| [one, other]));
        for (left_out, half) in folds.flat_map(|pair| (0..halves).map(move |half| (pair, half))) {
            let (outside, inside): (Vec<_>, Vec<_>) =
                (0..runs.len()).partition(|&run| left_out.contains(&sample.fold_of(run)));
            let targets: Vec<_> =
                outside.into_iter().filter(|&run| tasks[run] % halves == half).collect();
            let barred: HashSet<_> = targets.iter().map(|&run| tasks[run]).collect();
            let lessons = inside.into_iter().filter(|&run| !barred.contains(&tasks[run]));
            let model = learn(sample, runs, lessons);
            for run in targets {
                let view: &mut Vec<_> =
                    &mut views[left_out[usize::from(left_out[0] == sample.fold_of(run))]];
                view[run] = runs[run].1.features.iter().map(|row| model.log_odds(row)).collect();
            }
        }
        Some(Self(views))
    }

    /// Each run's scores from the model of all the other folds.
    pub fn held_out(&self, sample: &Sample) -> Scores<'_> {
        (0..sample.runs.len()).map(|run| &self.0[sample.fold_of(run)][run][..]).collect()
    }
}

fn learn(
    sample: &Sample,
    runs: &Readings,
    lessons: impl Iterator<Item = usize>,
) -> Logistic<FEATURES> {
    let lessons: Vec<_> = lessons.collect();
    let stride =
        lessons.iter().map(|&run| runs[run].1.features.len()).sum::<usize>() / MOST_EXAMPLES + 1;
    let pairs = (lessons.into_iter().step_by(stride))
        .flat_map(|run| runs[run].1.features.iter().zip(&sample.runs[run].pairs));
    let examples = pairs.filter(|(_, pair)| pair.is_inner).map(|(row, pair)| (row, pair.is_edge));
    Logistic::fit(&examples.collect::<Vec<_>>())
}
