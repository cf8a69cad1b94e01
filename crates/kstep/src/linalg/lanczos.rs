//! The Lanczos recurrence (Lanczos, 1950) for an operator A that is self-adjoint in the inner
//! product `<x, y> = sum_i w_i x_i y_i`:
//!
//! ```text
//! beta_j q_(j+1) = A q_j - alpha_j q_j - beta_(j-1) q_(j-1),    q_0 = v / |v|
//! ```
//!
//! The alphas and betas make a tridiagonal matrix T, and `f(A) v` is near `|v| Q f(T) e_0`. Only two
//! vectors are kept, and nothing is reorthogonalised. Rounding then makes T grow copies of the
//! eigenvalues that have converged (Paige, 1980), which delays `f(A) v` and does not spoil it
//! (Druskin, Greenbaum and Knizhnerman, 1998). The same start always gives the same bits, so a
//! caller that wants Q runs the recurrence again.

use std::ops::Range;

use super::operator::InPlaceOperator;
use super::vector::LANES;
use crate::ring::simd::vectorize;

/// A beta below this share of the first alpha is rounding alone.
const BREAKDOWN: f64 = 1e-15;
/// A difference of squares that keeps this share of the larger has lost only three bits.
const LEAST_REST: f64 = 0.125;

pub(crate) struct Lanczos<'a, A> {
    /// Between iterations, its vector is a copy of `current`.
    pub operator: A,
    weights: &'a [f64],
    /// `q_j`.
    current: Vec<f64>,
    /// `q_(j-1)`.
    previous: Vec<f64>,
    support: Vec<Range<usize>>,
    /// `|v|`.
    pub start_norm: f64,
    /// The alphas.
    pub diagonal: Vec<f64>,
    /// The betas, of which the last lies beyond T.
    pub subdiagonal: Vec<f64>,
}

impl<'a, A: InPlaceOperator> Lanczos<'a, A> {
    /// Starts from the vector that the operator holds.
    pub(crate) fn new(mut operator: A, weights: &'a [f64]) -> Self {
        let support = operator.support();
        let v = operator.vector();
        let squares = support.iter().cloned().flatten().map(|i| weights[i] * v[i] * v[i]);
        let start_norm = squares.sum::<f64>().sqrt();
        let mut lanczos = Self {
            operator,
            weights,
            current: vec![0.0; weights.len()],
            previous: vec![0.0; weights.len()],
            support,
            start_norm,
            diagonal: Vec::new(),
            subdiagonal: Vec::new(),
        };
        lanczos.move_on(0.0, start_norm);
        lanczos
    }

    /// Extends T by a row, and moves on to the next basis vector.
    pub(crate) fn iterate(&mut self) {
        self.apply();
        let (alpha, beta) = self.coefficients();
        self.extend(alpha, beta);
    }

    /// The same where an earlier run has found that row, which spares the inner products.
    pub(crate) fn repeat(&mut self, alpha: f64, beta: f64) {
        self.apply();
        self.extend(alpha, beta);
    }

    fn apply(&mut self) {
        self.operator.apply();
        self.support = self.operator.support();
    }

    fn extend(&mut self, alpha: f64, beta: f64) {
        self.diagonal.push(alpha);
        if beta > BREAKDOWN * self.diagonal[0] {
            self.move_on(alpha, beta);
        }
        self.subdiagonal.push(beta);
    }

    /// Whether the basis spans an invariant subspace, so that T is all there is to know.
    pub(crate) fn has_broken_down(&self) -> bool {
        self.subdiagonal.last().is_some_and(|&beta| beta <= BREAKDOWN * self.diagonal[0])
    }

    /// `sum += factor q_j`.
    pub(crate) fn add_current(&self, sum: &mut [f64], factor: f64) {
        for range in &self.support {
            super::vector::axpy(&mut sum[range.clone()], factor, &self.current[range.clone()]);
        }
    }

    fn last_beta(&self) -> f64 {
        self.subdiagonal.last().copied().unwrap_or(0.0)
    }

    /// Weighted sums of some terms in `w = A q_j - beta_(j-1) q_(j-1)` and `q_j`, in one pass.
    fn sums<const N: usize>(&mut self, terms: impl Fn(f64, f64) -> [f64; N]) -> [f64; N] {
        let last_beta = self.last_beta();
        let Self { operator, weights, current, previous, support, .. } = self;
        let product = &*operator.vector();
        let weighted = |[product, previous, current, weight]: [f64; 4]| {
            terms(product - last_beta * previous, current).map(|term| term * weight)
        };
        let mut totals = [0.0; N];
        vectorize(
            #[inline(always)]
            || {
                for range in support.iter() {
                    let sums = sum_terms(
                        [product, previous, current, weights].map(|input| &input[range.clone()]),
                        weighted,
                    );
                    totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
                }
            },
        );
        totals
    }

    /// Alpha, and beta by Pythagoras unless that cancels. `|q_j|` is measured too, since its error would otherwise grow.
    fn coefficients(&mut self) -> (f64, f64) {
        let [w_w, w_q, q_q] = self.sums(|w, q| [w * w, w * q, q * q]);
        let alpha = w_q / q_q;
        let [beta_squared] = match w_w - alpha * w_q {
            rest if rest >= LEAST_REST * w_w => [rest],
            _ => self.sums(|w, q| [(w - alpha * q).powi(2)]),
        };
        (alpha, beta_squared.sqrt())
    }

    /// Makes `(w - alpha q_j) / beta` the current basis vector, and the operator's.
    fn move_on(&mut self, alpha: f64, beta: f64) {
        let last_beta = self.last_beta();
        let Self { operator, current, previous, support, .. } = self;
        let product = operator.vector();
        let scale = beta.recip();
        vectorize(
            #[inline(always)]
            || {
                // Backwards, to begin with what is still in cache.
                for range in support.iter().rev() {
                    let outputs = product[range.clone()].iter_mut().zip(&mut previous[range.clone()]);
                    for ((product, previous), current) in outputs.zip(&current[range.clone()]) {
                        *product = (*product - last_beta * *previous - alpha * current) * scale;
                        *previous = *product;
                    }
                }
            },
        );
        std::mem::swap(current, previous);
        operator.vector_changed();
    }
}

/// Adds up what the entries of some vectors give at each position.
#[inline(always)]
fn sum_terms<const N: usize>(inputs: [&[f64]; 4], terms: impl Fn([f64; 4]) -> [f64; N]) -> [f64; N] {
    let [(a, a_tail), (b, b_tail), (c, c_tail), (d, d_tail)] = inputs.map(<[f64]>::as_chunks::<LANES>);
    let mut sums = [[0.0; LANES]; N];
    for (((a, b), c), d) in a.iter().zip(b).zip(c).zip(d) {
        for lane in 0..LANES {
            let terms = terms([a[lane], b[lane], c[lane], d[lane]]);
            for which in 0..N {
                sums[which][lane] += terms[which];
            }
        }
    }
    let mut sums = sums.map(|lanes| lanes.iter().sum::<f64>());
    for (((&a, &b), &c), &d) in a_tail.iter().zip(b_tail).zip(c_tail).zip(d_tail) {
        sums.iter_mut().zip(terms([a, b, c, d])).for_each(|(sum, term)| *sum += term);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::super::Eigendecomposition;
    use super::*;

    /// `diag(1, 2, 3, ...)`.
    struct Diagonal(Vec<f64>);

    impl InPlaceOperator for Diagonal {
        fn apply(&mut self) {
            (1..).zip(&mut self.0).for_each(|(factor, entry)| *entry *= f64::from(factor));
        }

        fn vector(&mut self) -> &mut [f64] {
            &mut self.0
        }

        fn vector_changed(&mut self) {}

        fn support(&self) -> Vec<Range<usize>> {
            vec![0..9, 9..self.0.len()]
        }
    }

    #[test]
    fn n_iterations_find_every_eigenvalue() {
        let weights: Vec<f64> = (1..=11).map(f64::from).collect();
        let mut lanczos = Lanczos::new(Diagonal(vec![1.0; 11]), &weights);
        (0..11).for_each(|_| lanczos.iterate());
        let mut values = Eigendecomposition::of(&lanczos.diagonal, &lanczos.subdiagonal).unwrap().values;
        values.sort_by(f64::total_cmp);
        assert!(values.iter().zip(&weights).all(|(got, want)| (got / want - 1.0).abs() < 1e-12));
    }
}
