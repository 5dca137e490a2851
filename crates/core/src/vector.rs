//! Arithmetic on vectors.

/// Sums in eight fixed lanes: fast with SIMD, and the same on every platform.
#[inline]
pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        lanes = std::array::from_fn(|lane| lanes[lane] + left[lane] * right[lane]);
    }
    left_rest.iter().zip(right_rest).fold(lanes.iter().sum(), |sum: f32, (l, r)| sum + l * r)
}

/// Scales to length 1. Mere rounding noise has no direction, and becomes zero.
pub fn normalise(mut vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt();
    let scale = if length > 1e-4 { 1.0 / length } else { 0.0 };
    vector.iter_mut().for_each(|value| *value *= scale);
    vector
}
