//! Seeded draws. Links depend on these exact sequences, so they must never change.

use num_bigint::BigUint;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::Key;

/// SplitMix64, with a separate stream for each use so that one draw never shifts another.
pub struct Random(SplitMix64);

impl Random {
    pub fn new(seed: u64, purpose: &str, index: usize) -> Self {
        let key = Key::of(format!("{seed}/{purpose}/{index}"));
        Self(SplitMix64::seed_from_u64((key.0 >> 64) as u64))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform on `0..1`.
    pub fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    /// Uniform on `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u64;
        loop {
            let draw = self.bits();
            // The first test nearly always spares the second its division.
            if draw < u64::MAX - bound || draw < u64::MAX - u64::MAX % bound {
                return (draw % bound) as usize;
            }
        }
    }

    /// Uniform on `0..bound`, which must not be empty.
    pub fn below_big(&mut self, bound: &BigUint) -> BigUint {
        let words = bound.bits().div_ceil(32);
        loop {
            let digits = (0..words).map(|_| (self.bits() >> 32) as u32).collect();
            let draw = BigUint::new(digits) >> (words * 32 - bound.bits());
            if &draw < bound {
                return draw;
            }
        }
    }

    /// A uniform subset of `count` items.
    pub fn choose<T: Clone>(&mut self, items: &[T], count: usize) -> Vec<T> {
        let mut items = items.to_vec();
        for place in 0..count {
            let pick = place + self.below(items.len() - place);
            items.swap(place, pick);
        }
        items.truncate(count);
        items
    }
}
