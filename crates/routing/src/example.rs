//! What the learnt routers are calibrated on. It has no field for a description.

pub(crate) const FOLDS: usize = 3;

#[derive(Clone)]
pub(crate) struct Example {
    pub vector: Vec<f32>,
    /// For each agent: right, and with no forbidden tool call. A missing one is left out.
    pub outcomes: Vec<Option<bool>>,
    /// For cross-validation. Equal questions share one.
    pub fold: usize,
}

pub(crate) fn target(outcome: bool) -> f32 {
    if outcome { 1.0 } else { -1.0 }
}

impl Example {
    /// The squared error of `scores`, less the part that all agents share: how hard a query is says
    /// nothing of who should take it.
    pub fn error(&self, scores: &[f32]) -> f64 {
        let miss =
            |(outcome, score): (&Option<bool>, &f32)| Some(f64::from(target((*outcome)?) - score));
        let misses: Vec<_> = self.outcomes.iter().zip(scores).filter_map(miss).collect();
        let shared =
            if misses.len() > 1 { misses.iter().sum::<f64>() / misses.len() as f64 } else { 0.0 };
        misses.iter().map(|miss| (miss - shared) * (miss - shared)).sum()
    }
}

/// The first of the highest.
pub(crate) fn best(scores: &[f32]) -> usize {
    (0..scores.len()).fold(0, |best, at| if scores[at] > scores[best] { at } else { best })
}

/// The first setting with the least error.
pub(crate) fn least<T: Copy>(settings: &[T], errors: &[f64]) -> T {
    let at =
        (0..errors.len()).fold(0, |best, at| if errors[at] < errors[best] { at } else { best });
    settings[at]
}
