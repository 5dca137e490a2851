//! Each router on the held-out questions.

use masquerade_core::{Bootstrap, Estimate, Numbering};

use super::example::best;
use super::operator::decisive;
use super::pool::{Split, share};
use super::{Accuracy, Curve, Curves, Router};

pub(crate) const SIZES: [usize; 7] = [2, 4, 8, 12, 16, 19, 30];

/// For each held-out question, how right a router is; missing where that is not known.
pub(crate) type Marks = Vec<Option<f64>>;
/// A router's scores for each held-out question.
pub(crate) type Scored = (Router, Vec<Vec<f32>>);

/// Intervals resample the held-out questions, with equal ones together.
pub(crate) struct Examiner {
    outcomes: Vec<Vec<Option<bool>>>,
    units: Vec<usize>,
    bootstrap: Bootstrap,
    agents: usize,
}

impl Examiner {
    pub fn new(split: &Split) -> Self {
        let mut numbers = Numbering::default();
        let units = split.held_out.iter().map(|(label, _)| numbers.of(label.key)).collect();
        let outcomes = split.held_out.iter().map(|(_, one)| one.outcomes.clone()).collect();
        let (bootstrap, agents) = (Bootstrap::new(numbers.count()), split.agents.len());
        Self { outcomes, units, bootstrap, agents }
    }

    pub fn marks(&self, picks: impl IntoIterator<Item = Option<usize>>) -> Marks {
        let picked = self.outcomes.iter().zip(picks);
        picked.map(|(outcomes, pick)| outcomes[pick?].map(f64::from)).collect()
    }

    /// Among the `size` weakest agents.
    pub fn marks_of(&self, scores: &[Vec<f32>], size: usize) -> Marks {
        self.marks(scores.iter().map(|scores| Some(best(&scores[..size]))))
    }

    pub fn mean(&self, marks: &[Option<f64>]) -> Option<Estimate> {
        self.bootstrap.share(self.terms(marks))
    }

    fn terms(&self, marks: &[Option<f64>]) -> Vec<(usize, f64)> {
        self.units.iter().zip(marks).filter_map(|(&unit, mark)| Some((unit, (*mark)?))).collect()
    }

    pub fn row(&self, router: Router, marks: &[Option<f64>]) -> Accuracy {
        let pairs = marks.iter().zip(self.best_single(self.agents));
        let gains: Marks = pairs.map(|(mark, single)| Some((*mark)? - single?)).collect();
        let gain = self.bootstrap.mean(self.terms(&gains));
        let questions = marks.iter().flatten().count();
        Accuracy { router, questions, accuracy: self.mean(marks), gain }
    }

    pub fn yardsticks(&self) -> [Accuracy; 3] {
        let random: Marks = self.outcomes.iter().map(|all| share(all.iter().copied())).collect();
        let oracle: Marks =
            random.iter().map(|share| share.map(|share| (share > 0.0).into())).collect();
        let all = [
            (Router::BestSingle, self.best_single(self.agents)),
            (Router::Random, random),
            (Router::Oracle, oracle),
        ];
        all.map(|(router, marks)| self.row(router, &marks))
    }

    /// The share of questions that get a pick at this margin, and the accuracy on those.
    pub fn abstention(&self, scores: &[Vec<f32>], margin: f32) -> [Option<Estimate>; 2] {
        let picks: Vec<_> = scores.iter().map(|scores| decisive(scores, margin)).collect();
        let answered: Marks = picks.iter().map(|pick| Some(pick.is_some().into())).collect();
        [self.mean(&answered), self.mean(&self.marks(picks))]
    }

    /// The routers keep their fit, and choose among fewer agents.
    pub fn by_size<'a>(&self, scored: impl Iterator<Item = &'a Scored>) -> Curves {
        let steps: Vec<_> =
            SIZES.into_iter().filter(|&size| size < self.agents).chain([self.agents]).collect();
        let curve = |router, marks: &dyn Fn(usize) -> Marks| Curve {
            router,
            points: steps.iter().map(|&size| self.mean(&marks(size))).collect(),
        };
        let mut curves: Vec<_> = scored
            .map(|(router, scores)| curve(*router, &|size| self.marks_of(scores, size)))
            .collect();
        curves.push(curve(Router::BestSingle, &|size| self.best_single(size)));
        Curves { steps, curves }
    }

    /// The best in calibration, which is the last.
    fn best_single(&self, size: usize) -> Marks {
        self.marks(std::iter::repeat(Some(size - 1)))
    }
}
