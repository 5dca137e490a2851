//! The embedder's two kernels in relaxed SIMD.
//!
//! They have a crate to themselves, since LLVM lets every function that is compiled with them use
//! relaxed SIMD too, and a browser that lacks it refuses any module with one such instruction.
#![cfg(target_family = "wasm")]

use std::arch::wasm32::{
    i16x8_relaxed_dot_i8x16_i7x16, i16x8_splat, i32x4_add, i32x4_dot_i16x8,
    i32x4_relaxed_dot_i8x16_i7x16_add, i32x4_splat, u32x4_splat, v128,
};
use std::hint::black_box;

/// A tile of sums fits the registers: two or three tokens, by so many vectors of four columns.
pub const VECTORS: usize = 3;

/// Four bytes of each of a tile's tokens.
pub type Tokens<const ROWS: usize> = [u32; ROWS];
/// Four weights of each of its columns.
pub type Columns = [v128; VECTORS];

/// Faster where the processor has no dot instruction of its own.
#[inline(never)]
#[target_feature(enable = "relaxed-simd")]
pub fn in_two_steps(tokens: &[Tokens<2>], columns: &[Columns]) -> [Columns; 2] {
    // V8 would build a known constant anew in each round of the loop.
    let ones = black_box(i16x8_splat(1));
    tile(tokens, columns, |bytes, weights, sums| {
        let pairs = i16x8_relaxed_dot_i8x16_i7x16(bytes, weights);
        i32x4_add(sums, i32x4_dot_i16x8(pairs, ones))
    })
}

#[inline(never)]
#[target_feature(enable = "relaxed-simd")]
pub fn fused(tokens: &[Tokens<3>], columns: &[Columns]) -> [Columns; 3] {
    tile(tokens, columns, |bytes, weights, sums| {
        i32x4_relaxed_dot_i8x16_i7x16_add(bytes, weights, sums)
    })
}

/// Being generic, it is compiled with its caller, and so serves the plain kernel too.
#[inline(always)]
pub fn tile<const ROWS: usize>(
    tokens: &[Tokens<ROWS>],
    columns: &[Columns],
    add_dot: impl Fn(v128, v128, v128) -> v128,
) -> [Columns; ROWS] {
    let mut sums = [[i32x4_splat(0); VECTORS]; ROWS];
    for (tokens, columns) in tokens.iter().zip(columns) {
        for (sums, &word) in sums.iter_mut().zip(tokens) {
            for (sum, &weights) in sums.iter_mut().zip(columns) {
                *sum = add_dot(u32x4_splat(word), weights, *sum);
            }
        }
    }
    sums
}
