//! Three kernels on one layout: relaxed SIMD's two dot instructions, and the same sums in plain SIMD.
//!
//! Those instructions are exact only for a signed byte times a 7-bit one. So bytes are lowered by 128,
//! each column is lifted until its least weight is 0, the few that then reach 128 are held as 127, and
//! all of it is made good afterwards.

use std::arch::wasm32::{
    i16x8_shl, i16x8_shr, i32x4, i32x4_add, i32x4_dot_i16x8, i32x4_extract_lane, i32x4_mul,
    i32x4_splat, i32x4_sub, u16x8_shr, u16x8_splat, v128, v128_and,
};
use std::array::from_fn;
use std::sync::Arc;

use masquerade_relaxed::{Columns, Tokens, VECTORS, fused, in_two_steps, tile};

use super::race::Race;
use super::{Pack, Weights};

const COLUMNS: usize = 4 * VECTORS;
/// Fewer tokens are done within a few ticks of a browser's clock.
const WORTH_TIMING: usize = 48;

type Kernel<const ROWS: usize> = fn(&[Tokens<ROWS>], &[Columns]) -> [Columns; ROWS];

struct Tiled {
    depth: usize,
    panels: Vec<Columns>,
    /// For each panel, what lowering the bytes took away.
    offsets: Vec<Columns>,
    lifts: Vec<Columns>,
    /// The row and column of each weight that is held one short.
    short: Vec<(usize, usize)>,
}

struct Relaxed(Tiled, Arc<Race>);

pub fn pack(weights: &[i8], width: usize) -> Box<dyn Weights> {
    Box::new(Tiled::new(weights, width))
}

/// A module that calls this does not load in a browser without relaxed SIMD.
pub fn relaxed_pack(now: fn() -> f64) -> Pack {
    let race = Arc::new(Race::new(now));
    Box::new(move |weights, width| Box::new(Relaxed(Tiled::new(weights, width), race.clone())))
}

impl Weights for Tiled {
    fn multiply(&self, bytes: &[u8], products: &mut [i32]) {
        self.multiply_by(plain, bytes, products);
    }
}

impl Weights for Relaxed {
    fn multiply(&self, bytes: &[u8], products: &mut [i32]) {
        let Self(tiled, race) = self;
        let size =
            (bytes.len() >= WORTH_TIMING * tiled.depth).then_some(products.len() * tiled.depth);
        race.run(size, |kernel| match kernel {
            0 => tiled.multiply_by(fused, bytes, products),
            _ => tiled.multiply_by(in_two_steps, bytes, products),
        });
    }
}

impl Tiled {
    fn new(weights: &[i8], width: usize) -> Self {
        let (mut offsets, mut lifts) = (vec![0; width], vec![0; width]);
        for row in weights.chunks(width) {
            for ((offset, lift), &weight) in offsets.iter_mut().zip(&mut lifts).zip(row) {
                *offset += 128 * i32::from(weight);
                *lift = (-i32::from(weight)).max(*lift);
            }
        }
        let lifted = |row: usize, at: usize| i32::from(weights[row * width + at]) + lifts[at];
        let depth = weights.len() / width;
        let places = (0..depth).flat_map(|row| (0..width).map(move |column| (row, column)));
        let short = places.filter(|&(row, column)| lifted(row, column) == 128).collect();

        let firsts = (0..width).step_by(COLUMNS);
        let steps = |first: usize| {
            let word = move |top: usize, column: usize| {
                i32::from_le_bytes(from_fn(|row| lifted(top + row, column).min(127) as u8))
            };
            (0..depth).step_by(4).map(move |top| columns(|at| word(top, first + at)))
        };
        let panels = firsts.clone().flat_map(steps).collect();
        let [offsets, lifts] = [&offsets, &lifts]
            .map(|all| firsts.clone().map(|first| columns(|at| all[first + at])).collect());
        Self { depth, panels, offsets, lifts, short }
    }

    fn multiply_by<const ROWS: usize>(
        &self,
        kernel: Kernel<ROWS>,
        bytes: &[u8],
        products: &mut [i32],
    ) {
        let (steps, width) = (self.depth / 4, self.offsets.len() * COLUMNS);
        let groups = bytes.len().div_ceil(ROWS * self.depth);
        let (mut tiles, mut totals) = (vec![[0; ROWS]; groups * steps], vec![[0; ROWS]; groups]);
        for (row, bytes) in bytes.chunks(self.depth).enumerate() {
            let words = tiles[row / ROWS * steps..].iter_mut().zip(bytes.as_chunks::<4>().0);
            words.for_each(|(tokens, &word)| {
                tokens[row % ROWS] = u32::from_le_bytes(word) ^ 0x8080_8080
            });
            totals[row / ROWS][row % ROWS] = bytes.iter().map(|&byte| lowered(byte)).sum();
        }
        let products = products.as_chunks_mut::<4>().0.as_chunks_mut::<VECTORS>().0;
        let panels = self.panels.chunks(steps).zip(self.offsets.iter().zip(&self.lifts));
        for (panel, (columns, (offsets, lifts))) in panels.enumerate() {
            let mut places = products[panel..].iter_mut().step_by(width / COLUMNS);
            for (tokens, totals) in tiles.chunks_exact(steps).zip(&totals) {
                let sums = kernel(tokens, columns);
                for ((sums, &total), place) in sums.iter().zip(totals).zip(&mut places) {
                    *place = from_fn(|at| {
                        let lifted = i32x4_mul(lifts[at], i32x4_splat(total));
                        lanes(i32x4_sub(i32x4_add(sums[at], offsets[at]), lifted))
                    });
                }
            }
        }
        let products = products.as_flattened_mut().as_flattened_mut();
        for (bytes, products) in bytes.chunks(self.depth).zip(products.chunks_mut(width)) {
            self.short.iter().for_each(|&(row, column)| products[column] += lowered(bytes[row]));
        }
    }
}

fn lowered(byte: u8) -> i32 {
    i32::from(byte) - 128
}

fn columns(value: impl Fn(usize) -> i32) -> Columns {
    from_fn(|vector| {
        let [a, b, c, d] = from_fn(|lane| value(4 * vector + lane));
        i32x4(a, b, c, d)
    })
}

fn lanes(sums: v128) -> [i32; 4] {
    [
        i32x4_extract_lane::<0>(sums),
        i32x4_extract_lane::<1>(sums),
        i32x4_extract_lane::<2>(sums),
        i32x4_extract_lane::<3>(sums),
    ]
}

#[inline(never)]
fn plain(tokens: &[Tokens<3>], columns: &[Columns]) -> [Columns; 3] {
    tile(tokens, columns, |bytes, weights, sums| {
        let low_bytes = i16x8_shr(i16x8_shl(bytes, 8), 8);
        let even = i32x4_dot_i16x8(low_bytes, v128_and(weights, u16x8_splat(0xff)));
        let odd = i32x4_dot_i16x8(i16x8_shr(bytes, 8), u16x8_shr(weights, 8));
        i32x4_add(sums, i32x4_add(even, odd))
    })
}
