//! The Arnoldi iteration, in the inner product `<x, y> = sum_i w_i x_i y_i`:
//!
//! ```text
//! h_(j+1,j) q_(j+1) = R q_j - sum_(i<=j) h_ij q_i,    q_0 = v / |v|
//! ```
//!
//! The coefficients make an upper Hessenberg matrix H, and `f(R) v` is near `|v| Q f(H) e_0`. Each vector is
//! orthogonalised twice, which keeps the basis orthogonal to a rounding however much cancels.

use super::precise::PreciseMatrix;
use super::vector::{axpy, dot};
use crate::ring::simd::vectorize;

/// What the second pass leaves is rounding alone, if it is under this share of what the first left.
const LEAST_KEPT: f64 = 1e-3;

pub(crate) struct Arnoldi {
    weights: Vec<f64>,
    basis: Vec<Vec<f64>>,
    /// `|v|`.
    pub start_norm: f64,
    /// Those of H, each down to its subdiagonal entry.
    pub columns: Vec<Vec<f64>>,
    /// What was left of the last product, if it ended the iteration. It may be large where the weights are small.
    pub leftover: Option<Vec<f64>>,
}

impl Arnoldi {
    pub(crate) fn new(start: Vec<f64>, weights: Vec<f64>) -> Self {
        let mut arnoldi =
            Self { weights, basis: Vec::new(), start_norm: 0.0, columns: Vec::new(), leftover: None };
        arnoldi.start_norm = arnoldi.norm(&start);
        arnoldi.push(start, arnoldi.start_norm);
        arnoldi
    }

    /// Another in the same inner product, from a start that is given by each weight's root.
    pub(crate) fn restarted(&self, start: impl FnMut(f64) -> f64) -> Self {
        Self::new(self.weights.iter().map(|weight| weight.sqrt()).map(start).collect(), self.weights.clone())
    }

    /// The transpose of H.
    pub(crate) fn transposed_matrix(&self) -> PreciseMatrix {
        PreciseMatrix::from_fn(self.columns.len(), |column, row| {
            self.columns[column].get(row).copied().unwrap_or(0.0)
        })
    }

    /// The vector that R is to be applied to next, unless the basis spans an invariant subspace.
    pub(crate) fn next_vector(&self) -> Option<&[f64]> {
        self.basis.get(self.columns.len()).map(Vec::as_slice)
    }

    /// Extends H by a column, given the product of R with the next vector.
    pub(crate) fn extend(&mut self, mut product: Vec<f64>) {
        let mut column = vec![0.0; self.basis.len()];
        let [first, second] = [(); 2].map(|()| {
            self.orthogonalise(&mut product, &mut column);
            self.norm(&product)
        });
        column.push(second);
        self.columns.push(column);
        if second > LEAST_KEPT * first && self.basis.len() < self.weights.len() {
            self.push(product, second);
        } else {
            self.leftover = Some(product);
        }
    }

    /// One pass of the classical Gram-Schmidt process, whose coefficients are added to a column.
    fn orthogonalise(&self, vector: &mut [f64], column: &mut [f64]) {
        let weighted = self.weighted(vector);
        vectorize(
            #[inline(always)]
            || {
                for (earlier, entry) in self.basis.iter().zip(column) {
                    let coefficient = dot(earlier, &weighted);
                    axpy(vector, -coefficient, earlier);
                    *entry += coefficient;
                }
            },
        );
    }

    fn weighted(&self, vector: &[f64]) -> Vec<f64> {
        vector.iter().zip(&self.weights).map(|(entry, weight)| entry * weight).collect()
    }

    fn norm(&self, vector: &[f64]) -> f64 {
        dot(vector, &self.weighted(vector)).sqrt()
    }

    fn push(&mut self, mut vector: Vec<f64>, norm: f64) {
        vector.iter_mut().for_each(|entry| *entry /= norm);
        self.basis.push(vector);
    }
}
