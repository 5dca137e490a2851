//! `XᵀX`, which is most of the work of a fit.

use nalgebra::DMatrix;

/// Sums of this many rows stay accurate in `f32`, and their columns fit the cache.
const BLOCK: usize = 128;
const LANES: usize = 4;
/// Columns that meet in the registers: `TILE` against `TILE`.
const TILE: usize = 3;

type Column = [[f32; LANES]; BLOCK / LANES];

/// Only the lower triangle is whole, and that is all that Cholesky reads.
pub(crate) fn gram(rows: &[&[f32]], width: usize) -> DMatrix<f64> {
    let padded = width.next_multiple_of(TILE);
    let mut sums = DMatrix::zeros(padded, padded);
    for block in rows.chunks(BLOCK) {
        let mut columns: Vec<Column> = vec![[[0.0; LANES]; BLOCK / LANES]; padded];
        for (at, row) in block.iter().enumerate() {
            for (column, &value) in columns.iter_mut().zip(*row) {
                column[at / LANES][at % LANES] = value;
            }
        }
        let (tiles, _) = columns.as_chunks::<TILE>();
        for (across, right) in tiles.iter().enumerate() {
            for (down, left) in tiles.iter().enumerate().skip(across) {
                for (cell, lanes) in products(left, right).as_flattened().iter().enumerate() {
                    let place = (down * TILE + cell / TILE, across * TILE + cell % TILE);
                    sums[place] += f64::from(lanes.iter().sum::<f32>());
                }
            }
        }
    }
    sums.resize(width, width, 0.0)
}

#[inline(never)]
fn products(left: &[Column; TILE], right: &[Column; TILE]) -> [[[f32; LANES]; TILE]; TILE] {
    let mut sums = [[[0.0; LANES]; TILE]; TILE];
    for step in 0..BLOCK / LANES {
        for (row, left) in sums.iter_mut().zip(left) {
            for (sum, right) in row.iter_mut().zip(right) {
                *sum = std::array::from_fn(|lane| sum[lane] + left[step][lane] * right[step][lane]);
            }
        }
    }
    sums
}
