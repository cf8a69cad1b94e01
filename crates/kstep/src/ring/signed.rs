//! Two rings whose items have signs, for eliminations whose error is not bounded beforehand.

use dashu_int::UBig;

use super::{Attempt, Field, Imported, Ring};
use crate::matrix::Values;
use crate::number::{Float128, ROUNDING, Ranged};

/// Doubles with an unlimited range.
#[derive(Clone, Copy)]
pub(crate) struct Unbounded;

/// Complex doubles, as the real and the imaginary part.
#[derive(Clone, Copy)]
pub(crate) struct Complex;

fn rounded<T>(values: &Values, round: impl Fn(Float128) -> T) -> Attempt<Imported<T>> {
    let items = (0..values.len() as u32).map(|id| round(values.float128(id))).collect();
    let error = values.error + 2.0 * ROUNDING;
    Ok(Imported { error, move_error: error, ..Imported::exact(items, UBig::ONE) })
}

impl Ring for Unbounded {
    type Item = Ranged;
    const ROUNDING: f64 = ROUNDING;

    #[inline]
    fn zero(self) -> Ranged {
        Ranged::ZERO
    }

    #[inline]
    fn one(self) -> Ranged {
        Ranged::ONE
    }

    fn import(self, values: &Values) -> Attempt<Imported<Ranged>> {
        rounded(values, Ranged::from)
    }

    #[inline(always)]
    fn add(self, sum: &mut Ranged, term: &Ranged) {
        *sum = *sum + *term;
    }

    #[inline(always)]
    fn mul(self, a: &Ranged, b: &Ranged) -> Ranged {
        *a * *b
    }

    #[inline]
    fn dot<'a>(self, terms: impl Iterator<Item = (&'a Ranged, &'a Ranged)> + Clone) -> Ranged {
        terms.map(|(a, b)| *a * *b).sum()
    }
}

impl Field for Unbounded {
    fn inverse(self, item: Ranged) -> Option<Ranged> {
        item.abs().is_positive().then(|| Ranged::ONE / item)
    }
}

impl Ring for Complex {
    type Item = [f64; 2];
    const ROUNDING: f64 = 3.0 * ROUNDING;

    #[inline]
    fn zero(self) -> [f64; 2] {
        [0.0; 2]
    }

    #[inline]
    fn one(self) -> [f64; 2] {
        [1.0, 0.0]
    }

    fn import(self, values: &Values) -> Attempt<Imported<[f64; 2]>> {
        rounded(values, |value| [value.to_f64(), 0.0])
    }

    #[inline(always)]
    fn add(self, sum: &mut [f64; 2], term: &[f64; 2]) {
        *sum = [sum[0] + term[0], sum[1] + term[1]];
    }

    #[inline(always)]
    fn mul(self, [a, b]: &[f64; 2], [c, d]: &[f64; 2]) -> [f64; 2] {
        [a * c - b * d, a * d + b * c]
    }

    #[inline]
    fn dot<'a>(self, terms: impl Iterator<Item = (&'a [f64; 2], &'a [f64; 2])> + Clone) -> [f64; 2] {
        let mut sum = self.zero();
        terms.for_each(|(a, b)| self.add_product(&mut sum, a, b));
        sum
    }
}

impl Field for Complex {
    fn inverse(self, [real, imaginary]: [f64; 2]) -> Option<[f64; 2]> {
        let norm = real * real + imaginary * imaginary;
        norm.is_normal().then(|| [real / norm, -imaginary / norm])
    }
}
