//! The network's floating-point steps, written so that the compiler can vectorise them without
//! changing the order of any sum.

use std::array::from_fn;
use std::hint::black_box;

use rten_simd::{Isa, SimdOp};

use super::DIMENSIONS;

const LANES: usize = 16;
const HEAD: usize = 32;
/// Adding this rounds a small number to a whole one, which then stands in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// A byte stands for `(byte − zero) × step`.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub step: f32,
    pub zero: i32,
}

/// Runs inlined code with the widest vectors that this processor has.
macro_rules! vectorised {
    ($work:expr) => {
        $crate::steps::dispatch(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use vectorised;

#[inline(always)]
pub(crate) fn dispatch<T>(work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);

    impl<T, F: FnOnce() -> T> SimdOp for Work<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }
    Work(work).dispatch()
}

/// `f32::max` and `min` mind NaN, which costs several instructions in wasm.
#[inline(always)]
fn greater(left: f32, right: f32) -> f32 {
    if left < right { right } else { left }
}

#[inline(always)]
fn lesser(left: f32, right: f32) -> f32 {
    if right < left { right } else { left }
}

/// The length is a multiple of [`LANES`].
#[inline(always)]
fn in_lanes(values: &[f32], start: f32, step: impl Fn(f32, f32) -> f32) -> [f32; LANES] {
    let mut lanes = [start; LANES];
    for chunk in values.as_chunks::<LANES>().0 {
        lanes = from_fn(|lane| step(lanes[lane], chunk[lane]));
    }
    lanes
}

#[inline(always)]
fn join(lanes: [f32; LANES], step: impl Fn(f32, f32) -> f32) -> f32 {
    let four: [f32; 4] =
        from_fn(|at| step(step(lanes[at], lanes[at + 8]), step(lanes[at + 4], lanes[at + 12])));
    step(step(four[0], four[2]), step(four[1], four[3]))
}

#[inline(always)]
fn sum_of(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    join(in_lanes(values, 0.0, |sum, value| sum + term(value)), |left, right| left + right)
}

/// As ONNX's DynamicQuantizeLinear.
#[inline(always)]
pub(crate) fn quantise(values: &[f32], bytes: &mut [u8]) -> Scale {
    let [mut least, mut most] = [[0.0; LANES]; 2];
    for chunk in values.as_chunks::<LANES>().0 {
        least = from_fn(|lane| lesser(least[lane], chunk[lane]));
        most = from_fn(|lane| greater(most[lane], chunk[lane]));
    }
    let (least, most) = (join(least, lesser), join(most, greater));
    let step = greater((most - least) / 255.0, f32::MIN_POSITIVE);
    let (zero, inverse) = ((-least / step + ROUNDER) - ROUNDER, 1.0 / step);
    for (byte, value) in bytes.iter_mut().zip(values) {
        let level = lesser(greater(value * inverse, -zero), 255.0 - zero);
        *byte = (level + ROUNDER + zero).to_bits() as u8;
    }
    Scale { step, zero: zero as i32 }
}

/// From products of bytes back to numbers. Each column has its weights' sum, a scale and a bias.
#[inline(always)]
pub(crate) fn restore(
    products: &[i32],
    values: &mut [f32],
    scale: Scale,
    (sums, scales, bias): (&[i32], &[f32], &[f32]),
    activate: &impl Fn(f32) -> f32,
) {
    let width = bias.len();
    let (sums, scales) = (&sums[..width], &scales[..width]);
    for (values, products) in values.chunks_exact_mut(width).zip(products.chunks_exact(width)) {
        for at in 0..width {
            let product = (products[at] - scale.zero * sums[at]) as f32;
            values[at] = activate(product * (scale.step * scales[at]) + bias[at]);
        }
    }
}

#[inline(always)]
pub(crate) fn add_and_normalise(states: &mut [f32], changes: &[f32], gain: &[f32], bias: &[f32]) {
    let (gain, bias) = (&gain[..DIMENSIONS], &bias[..DIMENSIONS]);
    for (row, change) in
        states.as_chunks_mut::<DIMENSIONS>().0.iter_mut().zip(changes.as_chunks::<DIMENSIONS>().0)
    {
        row.iter_mut().zip(change).for_each(|(value, change)| *value += change);
        let mean = sum_of(row, |value| value) / DIMENSIONS as f32;
        let variance = sum_of(row, |value| (value - mean) * (value - mean)) / DIMENSIONS as f32;
        let inverse = 1.0 / (variance + 1e-12).sqrt();
        for at in 0..DIMENSIONS {
            row[at] = (row[at] - mean) * inverse * gain[at] + bias[at];
        }
    }
}

/// GELU, with the error function of Abramowitz and Stegun, 7.1.28.
#[inline(always)]
pub(crate) fn gelu() -> impl Fn(f32) -> f32 {
    // V8 would build known constants anew in each round of the loop.
    let [a1, a2, a3] = black_box([0.070_523_08_f32, 0.042_282_01, 0.009_270_527]);
    let [a4, a5, a6] = black_box([0.000_152_014_3_f32, 0.000_276_567_2, 0.000_043_063_8]);
    // Beyond the cap the tail is nothing, and would turn into slow subnormal numbers.
    let [cap, root, half, one] = black_box([8.0, std::f32::consts::FRAC_1_SQRT_2, 0.5, 1.0]);
    #[inline(always)]
    move |value| {
        let size = lesser(value.abs(), cap);
        let x = size * root;
        let base = one + x * (a1 + x * (a2 + x * (a3 + x * (a4 + x * (a5 + x * a6)))));
        let fourth = (base * base) * (base * base);
        greater(value, 0.0) - half * size / ((fourth * fourth) * (fourth * fourth))
    }
}

/// For numbers up to 0.
#[inline(always)]
fn exp(power: f32) -> f32 {
    let power = greater(power, -50.0);
    let shifted = power * std::f32::consts::LOG2_E + ROUNDER;
    let x = power - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let series = 1.0
        + x * (1.0
            + x * (0.5
                + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0))))));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// One text's attention. Each row of `projections` has a token's query, key and value.
#[inline(always)]
pub(crate) fn attend(projections: &[f32], contexts: &mut [f32]) {
    const HEADS: usize = DIMENSIONS / HEAD;
    let tokens = projections.as_chunks::<HEAD>().0.as_chunks::<{ 3 * HEADS }>().0;
    let contexts = contexts.as_chunks_mut::<HEAD>().0.as_chunks_mut::<HEADS>().0;
    let mut keys = vec![[[0.0; LANES]; HEAD]; tokens.len().div_ceil(LANES)];
    let width = keys.len() * LANES;
    let mut all_weights = vec![0.0; tokens.len() * width];
    // Each stage goes through all the tokens, whose chains of sums the processor can then overlap.
    for head in 0..HEADS {
        for (at, token) in tokens.iter().enumerate() {
            let scaled: [f32; HEAD] = from_fn(|at| token[HEADS + head][at] / (HEAD as f32).sqrt());
            keys[at / LANES]
                .iter_mut()
                .zip(scaled)
                .for_each(|(lanes, key)| lanes[at % LANES] = key);
        }
        for (token, weights) in tokens.iter().zip(all_weights.chunks_exact_mut(width)) {
            for (scores, keys) in weights.as_chunks_mut::<LANES>().0.iter_mut().zip(&keys) {
                let mut sums = [0.0; LANES];
                for (query, keys) in token[head].iter().zip(keys) {
                    sums = from_fn(|lane| sums[lane] + query * keys[lane]);
                }
                *scores = sums;
            }
            weights[tokens.len()..].fill(f32::MIN);
        }
        for weights in all_weights.chunks_exact_mut(width) {
            let most = join(in_lanes(weights, f32::MIN, greater), greater);
            for lanes in weights.as_chunks_mut::<LANES>().0 {
                *lanes = from_fn(|lane| exp(lanes[lane] - most));
            }
        }
        for (weights, context) in all_weights.chunks_exact(width).zip(&mut *contexts) {
            let (inverse, mut sums) = (1.0 / sum_of(weights, |weight| weight), [0.0; HEAD]);
            for (weight, other) in weights.iter().zip(tokens) {
                let values = &other[2 * HEADS + head];
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
            }
            context[head] = from_fn(|at| sums[at] * inverse);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_functions_agree_with_libm() {
        let points: Vec<f32> = (-2000..=2000).map(|at| at as f32 / 100.0).collect();
        for x in points {
            let exact = 0.5 * f64::from(x) * (1.0 + libm::erf(f64::from(x) / 2f64.sqrt()));
            assert!((f64::from(gelu()(x)) - exact).abs() < 3e-6, "gelu({x})");
            assert!((exp(-x.abs()) / libm::expf(-x.abs()) - 1.0).abs() < 3e-6, "exp({x})");
        }
    }

    #[test]
    fn a_byte_is_within_half_a_step_of_its_number() {
        let (values, mut bytes) = (from_fn::<_, 32, _>(|at| at as f32 * 0.37 - 3.0), [0; 32]);
        let Scale { step, zero } = quantise(&values, &mut bytes);
        assert_eq!((bytes[0], bytes[31]), (0, 255));
        for (value, byte) in values.iter().zip(bytes) {
            assert!(((i32::from(byte) - zero) as f32 * step - value).abs() <= 0.501 * step);
        }
    }

    #[test]
    fn attention_equals_the_plain_formula() {
        let tokens = 19;
        let all: Vec<f32> =
            (0..tokens * 3 * DIMENSIONS).map(|at| libm::sinf(at as f32 * 0.7)).collect();
        let mut contexts = vec![0.0; tokens * DIMENSIONS];
        attend(&all, &mut contexts);
        let cell = |token: usize, part: usize, at: usize| {
            f64::from(all[(token * 3 + part) * DIMENSIONS + at])
        };
        for (place, &quick) in contexts.iter().enumerate() {
            let (token, at) = (place / DIMENSIONS, place % DIMENSIONS);
            let head = at / HEAD * HEAD..(at / HEAD + 1) * HEAD;
            let term = |other, at| cell(token, 0, at) * cell(other, 1, at);
            let score = |other| head.clone().map(|at| term(other, at)).sum::<f64>();
            let weight = |other| libm::exp(score(other) / (HEAD as f64).sqrt());
            let exact = (0..tokens).map(|other| weight(other) * cell(other, 2, at)).sum::<f64>()
                / (0..tokens).map(weight).sum::<f64>();
            assert!((f64::from(quick) - exact).abs() < 1e-5);
        }
    }
}
