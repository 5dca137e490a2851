//! Routes to the agent that did best on the closest calibration queries.

use std::rc::Rc;

use masquerade_core::dot;

use super::example::{Example, least, target};

const COUNTS: [usize; 7] = [800, 400, 200, 100, 50, 15, 5];
/// The calibration queries on which the count is chosen.
const MOST_TRIALS: usize = 300;

/// Places and cosines, the closest first.
pub(crate) type Closest = Vec<(usize, f32)>;

#[derive(Clone)]
pub(crate) struct Neighbours {
    pub count: usize,
    examples: Rc<[Example]>,
    /// Those learnt since the fit.
    pub extra: Vec<Example>,
    /// Each agent's mean, which counts as one more neighbour.
    priors: Vec<f32>,
}

impl Neighbours {
    pub fn fit(examples: Rc<[Example]>) -> Self {
        let agents = examples[0].outcomes.len();
        let priors = means(&vec![0.0; agents], examples.iter());
        let mut errors = [0.0; COUNTS.len()];
        for trial in examples.iter().step_by(examples.len().div_ceil(MOST_TRIALS)) {
            let others = examples.iter().filter(|other| other.vector != trial.vector);
            let near = nearest(others, &trial.vector, COUNTS[0]);
            for (error, count) in errors.iter_mut().zip(COUNTS) {
                *error += trial.error(&means(&priors, near.iter().take(count).map(|one| one.1)));
            }
        }
        let count = least(&COUNTS, &errors).min(examples.len());
        Self { count, examples, extra: Vec::new(), priors }
    }

    pub fn scores(&self, query: &[f32]) -> Vec<f32> {
        self.scores_among(&self.closest(query), query)
    }

    /// Of the calibration queries, so no later outcome changes it.
    pub fn closest(&self, query: &[f32]) -> Closest {
        let near = nearest(self.examples.iter(), query, self.count);
        near.into_iter().map(|(at, _, cosine)| (at, cosine)).collect()
    }

    pub fn scores_among(&self, closest: &Closest, query: &[f32]) -> Vec<f32> {
        let mut near: Vec<_> =
            closest.iter().map(|&(at, cosine)| (&self.examples[at], cosine)).collect();
        near.extend(self.extra.iter().map(|one| (one, dot(&one.vector, query))));
        near.sort_by(|left, right| right.1.total_cmp(&left.1));
        means(&self.priors, near.iter().take(self.count).map(|one| one.0))
    }
}

/// The closest first, each with its place and its cosine.
pub(crate) fn nearest<'a>(
    examples: impl Iterator<Item = &'a Example>,
    query: &[f32],
    count: usize,
) -> Vec<(usize, &'a Example, f32)> {
    let mut all: Vec<_> =
        examples.enumerate().map(|(at, one)| (at, one, dot(&one.vector, query))).collect();
    let closer = |a: &(usize, &Example, f32), b: &(usize, &Example, f32)| {
        b.2.total_cmp(&a.2).then(a.0.cmp(&b.0))
    };
    if count < all.len() {
        all.select_nth_unstable_by(count, closer);
        all.truncate(count);
    }
    all.sort_unstable_by(closer);
    all
}

fn means<'a>(priors: &[f32], examples: impl Iterator<Item = &'a Example>) -> Vec<f32> {
    let mut sums: Vec<_> = priors.iter().map(|&prior| (prior, 1.0)).collect();
    for example in examples {
        for (sum, outcome) in sums.iter_mut().zip(&example.outcomes) {
            *sum = outcome.map_or(*sum, |outcome| (sum.0 + target(outcome), sum.1 + 1.0));
        }
    }
    sums.into_iter().map(|(sum, count)| sum / count).collect()
}
