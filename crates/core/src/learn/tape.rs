//! Reverse-mode differentiation over matrices.
//!
//! The libraries for this sum in an order that depends on the processor, so a link would not give
//! its numbers again. Tests hold every gradient here against finite differences.

use std::cell::RefCell;
use std::ops::{Add, Mul, Sub};
use std::rc::Rc;

use super::Matrix;

/// Keeps a zero row from being divided by zero.
const TINY: f32 = 1e-8;

/// From the gradient of a result to the gradient of one of its inputs.
type Pull = Box<dyn Fn(&Matrix) -> Matrix>;

#[derive(Default)]
pub struct Tape(RefCell<Vec<Node>>);

struct Node {
    value: Rc<Matrix>,
    is_constant: bool,
    inputs: Vec<(usize, Pull)>,
}

#[derive(Clone, Copy)]
pub struct Var<'t> {
    tape: &'t Tape,
    index: usize,
}

impl Tape {
    pub fn constant(&self, value: Matrix) -> Var<'_> {
        self.push(value, true, Vec::new())
    }

    pub fn variables(&self, values: &[Matrix]) -> Vec<Var<'_>> {
        values.iter().map(|value| self.push(value.clone(), false, Vec::new())).collect()
    }

    fn push(&self, value: Matrix, is_constant: bool, inputs: Vec<(usize, Pull)>) -> Var<'_> {
        self.0.borrow_mut().push(Node { value: value.into(), is_constant, inputs });
        Var { tape: self, index: self.0.borrow().len() - 1 }
    }
}

impl<'t> Var<'t> {
    pub fn value(self) -> Rc<Matrix> {
        self.tape.0.borrow()[self.index].value.clone()
    }

    /// The first cell.
    pub fn number(self) -> f32 {
        self.value().values[0]
    }

    /// A constant on the same tape.
    pub fn constant(self, value: Matrix) -> Self {
        self.tape.constant(value)
    }

    /// The gradient of the sum of this one's cells with respect to each variable.
    pub(crate) fn gradients(self, variables: &[Self]) -> Vec<Matrix> {
        let nodes = self.tape.0.borrow();
        let mut found: Vec<Option<Matrix>> = vec![None; nodes.len()];
        found[self.index] = Some(self.value().map(|_| 1.0));
        for (index, node) in nodes.iter().enumerate().rev() {
            let Some(gradient) = found[index].take_if(|_| !node.inputs.is_empty()) else {
                continue;
            };
            for (input, pull) in &node.inputs {
                let part = pull(&gradient);
                found[*input] = Some(match &found[*input] {
                    Some(sum) => sum.zip(&part, f32::add),
                    None => part,
                });
            }
        }
        let unused = |variable: &Self| variable.value().map(|_| 0.0);
        variables.iter().map(|v| found[v.index].take().unwrap_or_else(|| unused(v))).collect()
    }

    fn derive<const N: usize>(self, value: Matrix, inputs: [(Self, Pull); N]) -> Self {
        let varies = |input: &Self| !self.tape.0.borrow()[input.index].is_constant;
        let inputs = inputs.into_iter().filter(|(input, _)| varies(input));
        let inputs: Vec<_> = inputs.map(|(input, pull)| (input.index, pull)).collect();
        self.tape.push(value, inputs.is_empty(), inputs)
    }

    /// `self · otherᵀ`.
    pub fn dots(self, other: Self) -> Self {
        let (left, right) = (self.value(), other.value());
        let product = left.dots(&right);
        let to_left = move |gradient: &Matrix| gradient.times(&right);
        let to_right = move |gradient: &Matrix| gradient.transposed().times(&left);
        self.derive(product, [(self, Box::new(to_left)), (other, Box::new(to_right))])
    }

    pub fn transposed(self) -> Self {
        self.derive(self.value().transposed(), [(self, Box::new(Matrix::transposed))])
    }

    /// `mixing · self`: each new row is a weighted sum of this one's rows.
    pub fn mixed(self, mixing: Matrix) -> Self {
        self.constant(mixing).dots(self.transposed())
    }

    pub fn row(self, row: usize) -> Self {
        self.mixed(Matrix::from_fn(1, self.value().rows, |_, other| f32::from(other == row)))
    }

    /// One column: the sum of each row, with each cell times its weight.
    pub fn row_sums(self, weight: impl FnMut(usize, usize) -> f32) -> Self {
        let Matrix { rows, columns, .. } = *self.value();
        let weighted = self * self.constant(Matrix::from_fn(rows, columns, weight));
        weighted.dots(self.constant(Matrix::from_fn(1, columns, |_, _| 1.0)))
    }

    /// The sum of all cells, each times its weight.
    pub fn weighted_sum(self, weight: impl FnMut(usize, usize) -> f32) -> Self {
        self.row_sums(weight).transposed().row_sums(|_, _| 1.0)
    }

    /// The mean over the rows of each row's sum.
    pub fn row_mean(self) -> Self {
        let share = 1.0 / self.value().rows as f32;
        self.weighted_sum(|_, _| share)
    }

    /// There must be at least one term.
    pub fn mean(terms: impl ExactSizeIterator<Item = Self>) -> Self {
        let share = 1.0 / terms.len() as f32;
        terms.reduce(Self::add).expect("a mean has terms") * share
    }

    /// Each row scaled to length 1.
    pub fn unit_rows(self) -> Self {
        let squares = (self * self).row_sums(|_, _| 1.0);
        let scales = squares.map(|x| 1.0 / (x + TINY).sqrt(), |_, y| -0.5 * y * y * y);
        self * scales.dots(self.constant(Matrix::from_fn(self.value().columns, 1, |_, _| 1.0)))
    }

    /// `slope` gets the input and the result.
    fn map(self, change: impl Fn(f32) -> f32, slope: impl Fn(f32, f32) -> f32) -> Self {
        let changed = self.value().map(change);
        let slopes = self.value().zip(&changed, slope);
        self.derive(changed, [(self, Box::new(move |gradient| gradient.zip(&slopes, f32::mul)))])
    }

    pub fn tanh(self) -> Self {
        self.map(libm::tanhf, |_, y| 1.0 - y * y)
    }

    pub fn sigmoid(self) -> Self {
        self.map(sigmoid, |_, y| y * (1.0 - y))
    }

    pub fn exp(self) -> Self {
        self.map(libm::expf, |_, y| y)
    }

    pub fn ln(self) -> Self {
        self.map(libm::logf, |x, _| 1.0 / x)
    }

    /// `ln(1 + eˣ)`: a smooth floor at zero.
    pub fn softplus(self) -> Self {
        self.map(|x| x.max(0.0) + libm::log1pf(libm::expf(-x.abs())), |x, _| sigmoid(x))
    }

    /// Each cell's binary cross-entropy, taking it as a logit.
    pub fn cross_entropy(self, target: impl FnMut(usize, usize) -> f32) -> Self {
        let Matrix { rows, columns, .. } = *self.value();
        self.softplus() - self * self.constant(Matrix::from_fn(rows, columns, target))
    }
}

fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}

/// A single row on the right is added to every row.
impl Add for Var<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let is_spread = other.value().rows != self.value().rows;
        let to_right = move |gradient: &Matrix| match is_spread {
            true => Matrix::from_fn(1, gradient.rows, |_, _| 1.0).times(gradient),
            false => gradient.clone(),
        };
        let sum = self.value().zip(&other.value(), f32::add);
        self.derive(sum, [(self, Box::new(Matrix::clone)), (other, Box::new(to_right))])
    }
}

impl Sub for Var<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(other.mul(-1.0))
    }
}

/// Cell by cell.
impl Mul for Var<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (left, right) = (self.value(), other.value());
        assert_eq!(left.rows, right.rows);
        let product = left.zip(&right, f32::mul);
        let times = |factor: Rc<Matrix>| -> Pull { Box::new(move |g| g.zip(&factor, f32::mul)) };
        self.derive(product, [(self, times(right)), (other, times(left))])
    }
}

impl Mul<f32> for Var<'_> {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        self.map(|x| x * factor, |_, _| factor)
    }
}

/// Holds each matrix's gradient against a central difference, along the gradient itself and along
/// a direction that knows nothing of it.
#[cfg(any(test, feature = "testing"))]
pub fn assert_gradients_match(weights: &[Matrix], loss: impl for<'t> Fn(&[Var<'t>]) -> Var<'t>) {
    const STEP: f32 = 0.004;
    let tape = Tape::default();
    let variables = tape.variables(weights);
    let mut random = crate::Random::new(0, "direction", 0);
    for (index, gradient) in loss(&variables).gradients(&variables).iter().enumerate() {
        let blind = Matrix::from_fn(gradient.rows, gradient.columns, |_, _| random.unit() - 0.5);
        for direction in [gradient, &blind] {
            let length = crate::dot(&direction.values, &direction.values).sqrt().max(TINY);
            let at = |step: f32| {
                let mut moved = weights.to_vec();
                moved[index] = moved[index].zip(direction, |w, d| w + step * d / length);
                loss(&Tape::default().variables(&moved)).number()
            };
            let measured = (at(STEP) - at(-STEP)) / (2.0 * STEP);
            let derived = crate::dot(&gradient.values, &direction.values) / length;
            let slack = 5e-4 + 0.02 * measured.abs();
            assert!((measured - derived).abs() < slack, "matrix {index}: {measured} ≠ {derived}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operation_matches_finite_differences() {
        let operations: [for<'t> fn(Var<'t>, Var<'t>) -> Var<'t>; 14] = [
            |a, b| a.dots(b),
            |a, b| a + b,
            |a, b| a + b.row(1),
            |a, b| a - b,
            |a, b| a * b * a,
            |a, _| a * 3.0,
            |a, _| a.transposed(),
            |a, _| a.unit_rows(),
            |a, _| a.tanh(),
            |a, _| a.sigmoid(),
            |a, _| a.exp(),
            |a, _| a.ln(),
            |a, b| (a - b).softplus(),
            |a, b| (a - b).cross_entropy(|row, _| row as f32 / 2.0).row_mean(),
        ];
        let weights =
            [1.0, 2.0].map(|k| Matrix::from_fn(3, 4, |r, c| 0.3 + (r + c) as f32 / 7.0 / k));
        for operation in operations {
            assert_gradients_match(&weights, |w| {
                operation(w[0], w[1]).weighted_sum(|row, column| 0.3 - (row * column) as f32 / 9.0)
            });
        }
    }
}
