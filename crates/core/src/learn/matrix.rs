//! Dense matrices, with every sum in a fixed order.

use crate::dot;

/// Rows of the right-hand matrix that stay in the cache while every left-hand row meets them.
const BLOCK: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    /// Row by row.
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, values: vec![0.0; rows * columns] }
    }

    pub fn from_fn(rows: usize, columns: usize, mut at: impl FnMut(usize, usize) -> f32) -> Self {
        let values = (0..rows * columns).map(|cell| at(cell / columns, cell % columns)).collect();
        Self { rows, columns, values }
    }

    /// There must be at least one row.
    pub fn from_rows(rows: &[impl AsRef<[f32]>]) -> Self {
        let values = rows.iter().flat_map(AsRef::as_ref).copied().collect();
        Self { rows: rows.len(), columns: rows[0].as_ref().len(), values }
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.columns..][..self.columns]
    }

    pub fn at(&self, row: usize, column: usize) -> f32 {
        self.row(row)[column]
    }

    pub fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        Self { values: self.values.iter().map(|&value| change(value)).collect(), ..*self }
    }

    /// Cell by cell. A single row of `other` serves for every row.
    pub fn zip(&self, other: &Self, join: impl Fn(f32, f32) -> f32) -> Self {
        assert!(other.columns == self.columns && [1, self.rows].contains(&other.rows));
        let mut joined = self.clone();
        for chunk in joined.values.chunks_mut(other.values.len()) {
            chunk.iter_mut().zip(&other.values).for_each(|(a, &b)| *a = join(*a, b));
        }
        joined
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |row, column| self.at(column, row))
    }

    /// `self · otherᵀ`: each row of this one against each row of the other.
    pub fn dots(&self, other: &Self) -> Self {
        assert_eq!(self.columns, other.columns);
        let mut product = Self::zeros(self.rows, other.rows);
        for start in (0..other.rows).step_by(BLOCK) {
            for row in 0..self.rows {
                for column in start..other.rows.min(start + BLOCK) {
                    product.row_mut(row)[column] = dot(self.row(row), other.row(column));
                }
            }
        }
        product
    }

    /// `self · other`.
    pub fn times(&self, other: &Self) -> Self {
        assert_eq!(self.columns, other.rows);
        let mut product = Self::zeros(self.rows, other.columns);
        for row in 0..self.rows {
            let sums = product.row_mut(row);
            for (inner, &scale) in self.row(row).iter().enumerate() {
                sums.iter_mut().zip(other.row(inner)).for_each(|(sum, v)| *sum += scale * v);
            }
        }
        product
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_products_match_the_definition_at_an_awkward_width() {
        let left = Matrix::from_fn(3, 11, |row, column| (row * 2 + column) as f32);
        let right = Matrix::from_fn(9, 11, |row, column| row as f32 - column as f32);
        let slow = |row, column| (0..11).map(|k| left.at(row, k) * right.at(column, k)).sum();
        assert_eq!(left.dots(&right), Matrix::from_fn(3, 9, slow));
        assert_eq!(left.times(&right.transposed()), left.dots(&right));
    }
}
