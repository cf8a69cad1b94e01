//! 128-bit software floats, for when doubles lack range or precision.

use dashu_int::UBig;

use super::{Attempt, Float, Imported, Ring};
use crate::matrix::Values;
use crate::number::Long;

#[derive(Clone, Copy)]
pub(crate) struct Extended;

impl Ring for Extended {
    type Item = Long;
    const ROUNDING: f64 = Long::ROUNDING;

    #[inline]
    fn zero(self) -> Long {
        Long::ZERO
    }

    #[inline]
    fn one(self) -> Long {
        Long::ONE
    }

    fn import(self, values: &Values) -> Attempt<Imported<Long>> {
        let items = (0..values.len() as u32).map(|id| values.long(id)).collect();
        Ok(Imported { items, denominator: UBig::ONE, error: values.error + Long::ROUNDING, least: 0.0 })
    }

    fn rounded(self, value: Long) -> Option<Long> {
        Some(value)
    }

    #[inline]
    fn add(self, sum: &mut Long, term: &Long) {
        *sum += *term;
    }

    #[inline]
    fn mul(self, a: &Long, b: &Long) -> Long {
        *a * *b
    }

    #[inline]
    fn dot<'a>(self, terms: impl Iterator<Item = (&'a Long, &'a Long)> + Clone) -> Long {
        Long::dot(terms)
    }
}

impl Float for Extended {
    const NAME: &str = "128-bit floats";

    #[inline]
    fn to_long(item: Long) -> Long {
        item
    }

    fn from_long(value: Long) -> Long {
        value
    }
}
