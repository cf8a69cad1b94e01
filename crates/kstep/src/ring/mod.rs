//! The rings that kernels and solvers are written over. Nothing subtracts, except in [`signed`].
//!
//! | Ring | Items | Error of one operation |
//! |---|---|---|
//! | [`Double`] | Hardware doubles | 2^-53, unless it underflows |
//! | [`Extended`] | 128-bit software floats | 2^-124 |
//! | [`Big`] | Integers, over a denominator that the caller keeps | None |
//! | [`Modulus`](crate::number::Modulus) | Residues | None |
//! | [`Wrapping`] | Residues modulo 2^64 | None |
//! | [`Wide`] | Floats of up to 3,840 bits | Too small to need counting |
//!
//! Floating items are never negative, so errors are counted as [`crate::number`] describes. Besides
//! sums and products a ring has the few loops that are worth tuning for it, each with a plain default.

mod big;
mod double;
mod extended;
mod field;
mod precise;
mod residue;
mod signed;
pub(crate) mod simd;
#[cfg(test)]
mod tests;
mod wide;
mod wrapping;

use dashu_int::UBig;

pub(crate) use big::Big;
pub(crate) use double::{Double, gemm};
pub(crate) use extended::Extended;
pub(crate) use field::{Field, Update};
pub(crate) use precise::Precise;
pub(crate) use signed::{Complex, Unbounded};
pub(crate) use wide::Wide;
pub(crate) use wrapping::Wrapping;

use crate::matrix::Values;
use crate::message::Message;
use crate::number::{Float128, Ratio, Scalar};
use crate::{Error, ErrorKind};

/// Why a method gave no answer.
#[derive(Debug)]
pub(crate) enum Failure {
    /// This method cannot serve, though another may.
    Declined(&'static str),
    Fatal(Error),
}

impl Failure {
    /// The error, where there is no other way to try.
    pub(crate) fn into_error(self) -> Error {
        match self {
            Self::Declined(reason) => Error::new(ErrorKind::Limit, Message::template(reason)),
            Self::Fatal(error) => error,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

pub(crate) type Attempt<T> = Result<T, Failure>;

/// Exact values in the form that a ring computes with: each is its item over `denominator`.
pub(crate) struct Imported<T> {
    pub items: Vec<T>,
    pub denominator: UBig,
    /// The relative error of the worst item.
    pub error: f64,
    /// As in [`Doubles`](crate::matrix::Doubles).
    pub move_error: f64,
    pub row_error: f64,
    /// The binary logarithm of the smallest item above zero, where the range is limited; else 0.
    pub least_log2: f64,
}

impl<T> Imported<T> {
    fn exact(items: Vec<T>, denominator: UBig) -> Self {
        Self { items, denominator, error: 0.0, move_error: 0.0, row_error: 0.0, least_log2: 0.0 }
    }
}

/// The most rows that [`Ring::add_rows`] takes at once.
pub(crate) const MOST_ROWS: usize = 8;

pub(crate) trait Ring: Copy + Send + Sync + 'static {
    type Item: Clone + PartialEq + Send + Sync;
    /// The relative error of one operation; 0 if the ring is exact.
    const ROUNDING: f64;
    /// Whether items are doubles: many times faster than the rest, and able to underflow.
    const HARDWARE: bool = false;

    fn zero(self) -> Self::Item;
    fn one(self) -> Self::Item;
    fn import(self, values: &Values) -> Attempt<Imported<Self::Item>>;
    fn add(self, sum: &mut Self::Item, term: &Self::Item);
    fn mul(self, a: &Self::Item, b: &Self::Item) -> Self::Item;

    /// The values of a matrix times a factor. Only its moves between states need have the stated error.
    fn import_moves(self, values: &Values, factor: &Ratio) -> Attempt<Imported<Self::Item>> {
        if factor.is_one() { self.import(values) } else { self.import(&values.times(factor)) }
    }

    /// The nearest item, if the ring rounds at all.
    fn rounded(self, _value: Float128) -> Option<Self::Item> {
        None
    }

    #[inline]
    fn add_product(self, sum: &mut Self::Item, a: &Self::Item, b: &Self::Item) {
        self.add(sum, &self.mul(a, b));
    }

    /// The sum of products, with no more error than [`Ring::dot_error`] says.
    fn dot<'a>(self, terms: impl Iterator<Item = (&'a Self::Item, &'a Self::Item)> + Clone) -> Self::Item;

    /// The same for `length` terms that can be had by position, which lets a ring work on several at once.
    #[inline]
    fn long_dot<'a>(
        self,
        length: usize,
        term: impl Fn(usize) -> (&'a Self::Item, &'a Self::Item) + Copy,
    ) -> Self::Item {
        self.dot((0..length).map(term))
    }

    /// The relative error of [`Ring::long_dot`], and of [`Ring::dot`] up to 8 terms. It never falls
    /// as the length grows, so a matrix's longest row bounds them all.
    ///
    /// In any order of summation a term passes through one product and under `length` sums. The
    /// default allows each of the products and sums its own rounding, and two more.
    fn dot_error(length: usize) -> f64 {
        2.0 * (length + 1) as f64 * Self::ROUNDING
    }

    /// The roundings of [`Ring::add_rows`] before the product with the weight. The default is a chain
    /// of sums, one for each row.
    const ADD_ROWS_ROUNDINGS: usize = MOST_ROWS;

    /// The roundings of [`Ring::weigh_rows`], for the 5 or 9 rows of a landscape. The default is what
    /// [`Ring::dot_error`] allows 9 terms.
    const WEIGH_ROWS_ROUNDINGS: usize = 20;

    /// The row kernel: `out = weight * (sum of rows)`, added to what `out` holds if `accumulate`.
    fn add_rows(self, out: &mut [Self::Item], rows: &[&[Self::Item]], weight: &Self::Item, accumulate: bool) {
        let is_unweighted = *weight == self.one();
        for (at, out) in out.iter_mut().enumerate() {
            let mut sum = self.zero();
            for row in rows {
                self.add(&mut sum, &row[at]);
            }
            let term = if is_unweighted { sum } else { self.mul(&sum, weight) };
            if accumulate { self.add(out, &term) } else { *out = term }
        }
    }

    /// The row kernel for weights that differ by cell: `out = sum of weights[m] * rows[m]`.
    fn weigh_rows(self, out: &mut [Self::Item], rows: &[&[Self::Item]], weights: &[&[Self::Item]]) {
        for (at, out) in out.iter_mut().enumerate() {
            *out = self.dot(rows.iter().zip(weights).map(|(row, weights)| (&row[at], &weights[at])));
        }
    }
}

/// A ring that rounds.
pub(crate) trait Float: Ring<Item: Copy + PartialOrd> {
    const NAME: &str;

    fn to_float128(item: Self::Item) -> Float128;
    fn from_float128(value: Float128) -> Self::Item;

    fn to_f64(item: Self::Item) -> f64 {
        Self::to_float128(item).to_f64()
    }

    /// Multiplies by `2^shift`.
    fn rescale(items: &mut [Self::Item], shift: i128) {
        for item in items {
            *item = Self::from_float128(Self::to_float128(*item).scaled(shift));
        }
    }
}

/// A ring that does not round, or so little that one bound serves every result.
pub(crate) trait Exact: Ring {
    const NAME: &str;

    fn embed(self, integer: &UBig) -> Self::Item;

    /// The result `item / denominator`. Every prime of `denominator` divides `primes`.
    fn export(self, item: Self::Item, denominator: &UBig, primes: &UBig) -> Scalar;
}
