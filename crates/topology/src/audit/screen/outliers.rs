//! A few runs that give everything away, which a mean over runs would hide.

use masquerade_core::Estimate;

use crate::mentions::contest::{CONTROLS, Contest};

/// Levels of blatancy. A run at one level is held against controls that reach half of it.
const LEVELS: [f32; 4] = [1.0, 2.0, 4.0, 8.0];
/// Under this many runs, controls that never reach a level say little, so the first is not used.
const FEWEST_RUNS: usize = 5;
/// Expected blatant runs where no control is blatant. It lets one such run be a finding.
const NEVER_SEEN: f64 = 0.002;
const SIGNIFICANT: f64 = 0.003;
/// The share of all controls that such runs must beat. Runs vary more than a Poisson count allows.
const STANDS_OUT: f64 = 0.9;

/// Each run's blatancy, summed over its edges, and the same for its controls.
#[derive(Default)]
pub(super) struct Outliers(Vec<(usize, f32, [f32; CONTROLS])>);

pub(super) struct Worst {
    /// The worst first.
    pub runs: Vec<usize>,
    /// The blatancy that they all reach.
    pub level: f32,
    pub strength: Estimate,
    pub p_value: f64,
}

impl Outliers {
    pub fn add(&mut self, run: usize, contests: &[Contest]) {
        let control = |nth: usize| {
            contests.iter().map(|one| one.controls[nth % one.controls.len()].blatancy).sum()
        };
        let own = contests.iter().map(|contest| contest.own.blatancy).sum();
        self.0.push((run, own, std::array::from_fn(control)));
    }

    pub fn worst(mut self) -> Option<Worst> {
        self.0.sort_by(|left, right| right.1.total_cmp(&left.1).then(left.0.cmp(&right.0)));
        let mut controls: Vec<_> = self.0.iter().flat_map(|run| run.2).collect();
        controls.sort_by(f32::total_cmp);
        let below = |level: f32| controls.partition_point(|&control| control < level) as f64;

        let test = |&level: &f32| {
            let runs = &self.0[..self.0.partition_point(|run| run.1 >= level)];
            let expected = (controls.len() as f64 - below(level / 2.0)) / CONTROLS as f64;
            let p_value = poisson_tail(runs.len(), expected + NEVER_SEEN);
            let wins = runs.iter().map(|run| below(run.1) / controls.len() as f64).sum::<f64>();
            (p_value < SIGNIFICANT && wins >= STANDS_OUT * runs.len() as f64).then(|| Worst {
                runs: runs.iter().map(|run| run.0).collect(),
                level,
                // The runs were picked for their scores, so no interval would be honest.
                strength: Estimate { value: wins / runs.len() as f64, interval: None },
                p_value,
            })
        };
        LEVELS[usize::from(self.0.len() < FEWEST_RUNS)..].iter().find_map(test)
    }
}

/// At most the chance of `count` or more: the terms after the first fall at least geometrically.
fn poisson_tail(count: usize, mean: f64) -> f64 {
    let count = count as f64;
    if count <= mean {
        return 1.0;
    }
    let first = libm::exp(count * libm::log(mean) - mean - libm::lgamma(count + 1.0));
    (first / (1.0 - mean / (count + 1.0))).min(1.0)
}
