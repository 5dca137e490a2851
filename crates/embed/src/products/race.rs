//! Picks the faster of two kernels by timing them on real work. Both give the same sums.

use std::sync::Mutex;

/// A layer has four products, so each kernel gets every shape.
const TURN: usize = 4;
/// Enough for the browser to have optimised both.
const HEATS: usize = 24 * TURN;

pub(super) struct Race {
    now: fn() -> f64,
    /// The heats so far, and each kernel's least time for a unit of work.
    record: Mutex<(usize, [f64; 2])>,
}

impl Race {
    pub fn new(now: fn() -> f64) -> Self {
        Self { now, record: Mutex::new((0, [f64::INFINITY; 2])) }
    }

    /// `run` gets 0 or 1. Work with no `size` is too brief to time.
    pub fn run(&self, size: Option<usize>, run: impl FnOnce(usize)) {
        let (heats, best) = &mut *self.record.lock().expect("no kernel panics");
        let Some(size) = size.filter(|_| *heats < HEATS) else {
            return run(usize::from(best[1] < best[0]));
        };
        let (kernel, start) = (*heats / TURN % 2, (self.now)());
        run(kernel);
        best[kernel] = best[kernel].min(((self.now)() - start) / size as f64);
        *heats += 1;
    }
}

#[cfg(test)]
#[test]
fn the_faster_kernel_wins() {
    thread_local!(static TIME: std::cell::Cell<f64> = Default::default());
    for (costs, winner) in [([3.0, 2.0], 1), ([1.0, 2.0], 0)] {
        let race = Race::new(|| TIME.get());
        (0..HEATS).for_each(|_| race.run(Some(1), |kernel| TIME.set(TIME.get() + costs[kernel])));
        for size in [None, Some(1)] {
            race.run(size, |kernel| assert_eq!(kernel, winner));
        }
    }
}
