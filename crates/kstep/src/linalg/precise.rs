//! Small dense matrices with signs, in double-double arithmetic: about 31 digits.
//!
//! It is for matrices that are raised to huge powers, which magnify every rounding.

use crate::number::two_sum;
use crate::ring::simd::vectorize;

/// A number as the sum of a double and what that lacks.
type Pair = [f64; 2];

/// Two halves of 26 bits each, whose products are exact.
#[inline(always)]
fn halves(value: f64) -> Pair {
    const SPLITTER: f64 = (1 << 27) as f64 + 1.0;
    let spread = SPLITTER * value;
    let high = spread - (spread - value);
    [high, value - high]
}

/// `sum + a b`.
#[inline(always)]
fn add_product(sum: Pair, a: Pair, b: Pair) -> Pair {
    let [a_high, a_low] = halves(a[0]);
    let [b_high, b_low] = halves(b[0]);
    let product = a[0] * b[0];
    let rounding = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
    let [high, low] = two_sum(sum[0], product);
    two_sum(high, low + (sum[1] + rounding + (a[0] * b[1] + a[1] * b[0])))
}

fn negated([high, low]: Pair) -> Pair {
    [-high, -low]
}

/// By one step of Newton's method.
fn reciprocal(value: Pair) -> Pair {
    let guess = [value[0].recip(), 0.0];
    add_product(guess, guess, add_product([1.0, 0.0], negated(value), guess))
}

/// A row vector. Its two parts are kept apart, so that its loops vectorise.
#[derive(Clone)]
pub(crate) struct PreciseVector {
    /// The nearest doubles.
    pub high: Vec<f64>,
    low: Vec<f64>,
}

impl From<Vec<f64>> for PreciseVector {
    fn from(high: Vec<f64>) -> Self {
        Self { low: vec![0.0; high.len()], high }
    }
}

impl PreciseVector {
    fn zeros(length: usize) -> Self {
        vec![0.0; length].into()
    }

    fn get(&self, index: usize) -> Pair {
        [self.high[index], self.low[index]]
    }

    fn add_to_entry(&mut self, index: usize, term: f64) {
        [self.high[index], self.low[index]] = add_product(self.get(index), [term, 0.0], [1.0, 0.0]);
    }

    fn add_multiple(&mut self, factor: Pair, other: &Self) {
        vectorize(
            #[inline(always)]
            || {
                let sums = self.high.iter_mut().zip(&mut self.low);
                for ((high, low), (&other_high, &other_low)) in sums.zip(other.high.iter().zip(&other.low)) {
                    [*high, *low] = add_product([*high, *low], factor, [other_high, other_low]);
                }
            },
        );
    }

    fn scaled(&self, factor: Pair) -> Self {
        let mut scaled = Self::zeros(self.high.len());
        scaled.add_multiple(factor, self);
        scaled
    }

    pub(crate) fn times(&self, matrix: &PreciseMatrix) -> Self {
        let mut product = Self::zeros(self.high.len());
        for (index, row) in matrix.rows.iter().enumerate() {
            product.add_multiple(self.get(index), row);
        }
        product
    }
}

/// It is square.
#[derive(Clone)]
pub(crate) struct PreciseMatrix {
    rows: Vec<PreciseVector>,
}

impl PreciseMatrix {
    pub(crate) fn from_fn(size: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let row = |row: usize| Vec::from_iter((0..size).map(|column| entry(row, column))).into();
        Self { rows: (0..size).map(row).collect() }
    }

    /// `factor * self + shift * I`.
    pub(crate) fn affine(&self, factor: f64, shift: f64) -> Self {
        let mut rows = Vec::from_iter(self.rows.iter().map(|row| row.scaled([factor, 0.0])));
        rows.iter_mut().enumerate().for_each(|(index, row)| row.add_to_entry(index, shift));
        Self { rows }
    }

    pub(crate) fn size(&self) -> usize {
        self.rows.len()
    }

    fn squared(&self) -> Self {
        Self { rows: self.rows.iter().map(|row| row.times(self)).collect() }
    }

    /// By Gauss-Jordan elimination with partial pivoting. That of a singular matrix is not finite.
    pub(crate) fn inverse(mut self) -> Self {
        let size = self.rows.len();
        let mut inverse = Self::from_fn(size, |row, column| f64::from(row == column));
        for pivot in 0..size {
            let entry = |row: &usize| self.rows[*row].high[pivot].abs();
            let largest = (pivot..size).max_by(|a, b| entry(a).total_cmp(&entry(b))).unwrap_or(pivot);
            self.rows.swap(pivot, largest);
            inverse.rows.swap(pivot, largest);
            let scale = reciprocal(self.rows[pivot].get(pivot));
            let factors = Vec::from_iter(self.rows.iter().map(|row| negated(row.get(pivot))));
            for matrix in [&mut self, &mut inverse] {
                let pivot_row = matrix.rows[pivot].scaled(scale);
                for (row, &factor) in matrix.rows.iter_mut().zip(&factors) {
                    row.add_multiple(factor, &pivot_row);
                }
                matrix.rows[pivot] = pivot_row;
            }
        }
        inverse
    }
}

/// A matrix, its square, and so on.
pub(crate) struct PrecisePowers(Vec<PreciseMatrix>);

impl PrecisePowers {
    /// For the powers up to one.
    pub(crate) fn new(matrix: PreciseMatrix, most: u128) -> Self {
        let mut squares = vec![matrix];
        while most >> squares.len() > 0 {
            squares.push(squares[squares.len() - 1].squared());
        }
        Self(squares)
    }

    /// A vector times a power.
    pub(crate) fn apply(&self, vector: &PreciseVector, power: u128) -> PreciseVector {
        let factors = self.0.iter().enumerate().filter(|(bit, _)| power >> bit & 1 == 1);
        factors.fold(vector.clone(), |vector, (_, square)| vector.times(square))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_of_a_hilbert_matrix_undoes_it() {
        // Its condition number is above 1e15, so doubles would leave no digit.
        let hilbert = PreciseMatrix::from_fn(12, |row, column| ((row + column + 1) as f64).recip());
        let vector = PreciseVector::from(Vec::from_iter((1..=12).map(f64::from)));
        let back = vector.times(&hilbert).times(&hilbert.clone().inverse());
        assert!(back.high.iter().zip(&vector.high).all(|(found, truth)| (found - truth).abs() < 1e-11));
    }

    #[test]
    fn a_power_keeps_a_loss_below_the_rounding_of_doubles() {
        let nearly_one = PreciseMatrix::from_fn(1, |_, _| 2f64.powi(-60)).affine(-1.0, 1.0);
        let power = (0..60).fold(nearly_one, |power, _| power.squared());
        assert!((power.rows[0].high[0] * 1f64.exp() - 1.0).abs() < 1e-12);
    }
}
