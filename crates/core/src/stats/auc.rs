//! The area under the ROC curve: how often a positive outscores a negative, ties counting half.

use super::bootstrap::{Bootstrap, COLUMNS, add_scaled};

#[derive(Debug, Clone, Copy)]
pub struct Scored {
    pub score: f64,
    pub is_positive: bool,
    pub unit: usize,
}

/// The AUC's numerator and denominator in each column of a bootstrap.
pub struct Concordance {
    pub wins: Vec<f64>,
    pub contests: Vec<f64>,
}

impl Concordance {
    /// One sweep up the scores serves every resample. All sums are exact in `f64`.
    pub fn new(mut items: Vec<Scored>, bootstrap: &Bootstrap) -> Self {
        items.sort_by(|left, right| left.score.total_cmp(&right.score));
        let [mut wins, mut positives, mut below] = [[0.0; COLUMNS]; 3];
        for tied in items.chunk_by(|left, right| left.score == right.score) {
            let weights = |positive: bool| {
                let items = tied.iter().filter(move |item| item.is_positive == positive);
                items.map(|item| bootstrap.weights(item.unit))
            };
            if weights(true).next().is_none() {
                weights(false).for_each(|negative| add_scaled(&mut below, negative, 1.0));
                continue;
            }
            weights(false).for_each(|negative| add_scaled(&mut below, negative, 0.5));
            for positive in weights(true) {
                for column in 0..COLUMNS {
                    let weight = f64::from(positive[column]);
                    wins[column] += weight * below[column];
                    positives[column] += weight;
                }
            }
            weights(false).for_each(|negative| add_scaled(&mut below, negative, 0.5));
        }
        let contests =
            positives.iter().zip(below).map(|(positives, negatives)| positives * negatives);
        Self { wins: wins.to_vec(), contests: contests.collect() }
    }

    pub fn auc(&self, column: usize) -> f64 {
        self.wins[column] / self.contests[column]
    }
}

/// `[false positive rate, true positive rate]` as the threshold falls; empty with one class.
pub fn roc(mut items: Vec<Scored>) -> Vec<[f64; 2]> {
    let positives = items.iter().filter(|item| item.is_positive).count();
    let totals = [items.len() - positives, positives];
    if totals.contains(&0) {
        return Vec::new();
    }
    items.sort_by(|left, right| right.score.total_cmp(&left.score));
    let mut seen = [0, 0];
    let mut points = vec![[0.0, 0.0]];
    for tied in items.chunk_by(|left, right| left.score == right.score) {
        tied.iter().for_each(|item| seen[usize::from(item.is_positive)] += 1);
        points.push([0, 1].map(|class| f64::from(seen[class]) / totals[class] as f64));
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    fn reference_auc(items: &[Scored], weight: impl Fn(usize) -> f64) -> f64 {
        let (mut wins, mut contests) = (0.0, 0.0);
        for positive in items.iter().filter(|item| item.is_positive) {
            for negative in items.iter().filter(|item| !item.is_positive) {
                let both = weight(positive.unit) * weight(negative.unit);
                contests += both;
                if positive.score > negative.score {
                    wins += both;
                } else if positive.score == negative.score {
                    wins += both / 2.0;
                }
            }
        }
        wins / contests
    }

    #[test]
    fn equals_the_slow_reference_with_ties_in_the_sample_and_in_resamples() {
        let bootstrap = Bootstrap::new(8);
        for (trial, levels) in [1, 2, 3, 10, 1000].into_iter().cycle().take(50).enumerate() {
            let mut random = Random::new(0, "auc", trial);
            let mut item = |index: usize| Scored {
                score: random.below(levels) as f64 - 1.0,
                is_positive: random.below(2) == 0,
                unit: index % 8,
            };
            let items: Vec<_> = (0..80).map(&mut item).collect();
            let fast = Concordance::new(items.clone(), &bootstrap);
            for column in [0, 1, 500, 1000] {
                let slow = reference_auc(&items, |unit| bootstrap.weights(unit)[column].into());
                assert_eq!(fast.auc(column), slow);
            }
            let curve = roc(items);
            let area: f64 =
                curve.windows(2).map(|p| (p[1][0] - p[0][0]) * (p[0][1] + p[1][1]) / 2.0).sum();
            assert!((area - fast.auc(0)).abs() < 1e-12);
        }
    }

    #[test]
    fn is_undefined_with_one_class() {
        let items = vec![Scored { score: 1.0, is_positive: true, unit: 0 }];
        assert!(Concordance::new(items.clone(), &Bootstrap::new(1)).auc(0).is_nan());
        assert!(roc(items).is_empty());
    }
}
