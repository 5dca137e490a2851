//! One pair of turns against its controls, and the sum of such contests over runs.

use std::ops::Range;

use masquerade_core::{Edge, Estimate};

/// The most controls that one pair meets.
pub(crate) const CONTROLS: usize = 12;
const Z: f64 = 1.96;
/// With nothing seen in n runs, a rate may still be 3/n, and a strength 0.5 + 1.5/n.
const UNSEEN: f64 = 1.5;

/// One way in which a text can show whom its writer read. Runs are counted within the batch.
pub(crate) trait Detector {
    /// What an attacker who knows no edge would give the pair.
    fn score(&self, run: usize, pair: Edge) -> Score;
    fn contest(&self, run: usize, pair: Edge) -> Contest;
    /// The turn that shows it, and the bytes of that turn that do.
    fn marks(&self, run: usize, pair: Edge) -> (usize, Vec<Range<usize>>);
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Score {
    pub value: f32,
    /// The part that is plain to see in a single run. A run that sums to 1 may be a finding by itself.
    pub blatancy: f32,
}

impl Score {
    pub fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, blatancy: self.blatancy + other.blatancy }
    }

    pub fn max(self, other: Self) -> Self {
        Self { value: self.value.max(other.value), blatancy: self.blatancy.max(other.blatancy) }
    }

    pub fn times(self, factor: f32) -> Self {
        Self { value: self.value * factor, ..self }
    }
}

pub(crate) struct Contest {
    pub own: Score,
    pub controls: Vec<Score>,
    /// Of [`Self::lead`], if the pair were just another control.
    pub variance: f64,
}

impl Contest {
    /// `strangers` come from other runs, and hold the house style. `rivals` are other pairs of this
    /// run, and hold its topic. Each control combines one of each.
    pub fn new(
        own: Score,
        strangers: &[Score],
        rivals: &[Score],
        combine: fn(Score, Score) -> Score,
    ) -> Self {
        let nth = |scores: &[Score], nth: usize| {
            scores.get(nth % scores.len().max(1)).copied().unwrap_or_default()
        };
        let controls: Vec<_> = (0..strangers.len().max(rivals.len()).max(1))
            .map(|at| combine(nth(strangers, at), nth(rivals, at)))
            .collect();
        // A few rivals used again and again are no more evidence than those few.
        let variance = rank_variance(own, &controls).max(rank_variance(own, rivals));
        Self { own, controls, variance }
    }

    /// The share of the controls that the pair beats, less a half.
    pub fn lead(&self) -> f64 {
        lead(self.own, &self.controls)
    }

    /// The same for a control that is put in the pair's place.
    pub fn placebo(&self) -> f64 {
        lead(self.controls[0], &self.controls[1..])
    }
}

fn margin(score: Score, others: &[Score]) -> f64 {
    // Sums of the same weights in another order must tie.
    let is_over = |left: f32, right: f32| f64::from(left > right * 1.001);
    others.iter().map(|o| is_over(score.value, o.value) - is_over(o.value, score.value)).sum()
}

fn lead(score: Score, others: &[Score]) -> f64 {
    margin(score, others) / (2 * others.len().max(1)) as f64
}

fn rank_variance(own: Score, others: &[Score]) -> f64 {
    let all = [others, &[own]].concat();
    let lead = |score: &Score| margin(*score, &all) / (2 * others.len().max(1)) as f64;
    all.iter().map(lead).map(|lead| lead * lead).sum::<f64>() / all.len() as f64
}

/// Leads, one for each run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    /// With their copies.
    pub runs: usize,
    sum: f64,
    squares: f64,
    /// Distinct runs that were not all ties. Only these are evidence of a leak.
    telling: usize,
    telling_sum: f64,
    variance: f64,
}

impl Tally {
    /// Contests within a run may move together, so their mean counts as one.
    pub fn add(&mut self, leads_and_variances: impl Iterator<Item = (f64, f64)>, copies: usize) {
        let (mut lead, mut variance, mut count) = (0.0, 0.0, 0.0_f64);
        for contest in leads_and_variances {
            (lead, variance, count) = (lead + contest.0, variance + contest.1, count + 1.0);
        }
        let (lead, variance) = (lead / count.max(1.0), variance / count.max(1.0));
        self.runs += copies;
        self.sum += lead * copies as f64;
        self.squares += lead * lead * copies as f64;
        if variance > 0.0 {
            self.telling += 1;
            self.telling_sum += lead;
            self.variance += variance;
        }
    }

    pub fn is_telling(&self) -> bool {
        self.telling > 0
    }

    /// The AUC against the controls.
    pub fn strength(&self) -> Estimate {
        let runs = self.runs.max(1) as f64;
        let mean = self.sum / runs;
        let variance = (self.squares - runs * mean * mean).max(0.0) / (runs - 1.0).max(1.0);
        let reach = reach(Z * (variance / runs).sqrt(), self.runs);
        let value = 0.5 + mean;
        Estimate { value, interval: Some([(value - reach).max(0.0), (value + reach).min(1.0)]) }
    }

    /// At most the chance of so large a lead with no leak, by Hoeffding's bound for a known
    /// variance. Unlike the normal curve, it holds for a few runs and for rare events.
    pub fn p_value(&self) -> f64 {
        if self.telling_sum <= 0.0 {
            return 1.0;
        }
        let runs = self.telling as f64;
        let (lead, variance) = (self.telling_sum / runs, self.variance / runs);
        let expected = variance / (variance + 0.25);
        let seen = ((variance + lead / 2.0) / (variance + 0.25)).min(1.0);
        let term = |p: f64, q: f64| if p > 0.0 { p * libm::log(p / q) } else { 0.0 };
        libm::exp(-runs * (term(seen, expected) + term(1.0 - seen, 1.0 - expected)))
    }
}

/// Half an interval's width, from its sampling error. It stays open where the runs all agree.
pub(crate) fn reach(error: f64, runs: usize) -> f64 {
    libm::hypot(error, UNSEEN / runs.max(1) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally_of_wins(runs: usize, strangers: usize, rivals: usize) -> Tally {
        let (own, zeros) = (Score { value: 1.0, blatancy: 0.0 }, [Score::default(); CONTROLS]);
        let contest = Contest::new(own, &zeros[..strangers], &zeros[..rivals], Score::plus);
        let mut tally = Tally::default();
        (0..runs).for_each(|_| tally.add([(contest.lead(), contest.variance)].into_iter(), 1));
        tally
    }

    #[test]
    fn the_p_value_of_a_clean_sweep_is_the_exact_one_for_the_smaller_control() {
        assert!((tally_of_wins(3, 9, 0).p_value() - 0.001).abs() < 1e-9);
        assert!((tally_of_wins(3, 9, 1).p_value() - 0.125).abs() < 1e-9);
    }

    #[test]
    fn runs_that_all_agree_claim_no_certainty() {
        let strength = tally_of_wins(15, 9, 0).strength();
        assert_eq!((strength.value, strength.interval), (1.0, Some([0.9, 1.0])));
    }
}
