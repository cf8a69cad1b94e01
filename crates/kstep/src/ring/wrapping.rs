//! Machine words that wrap round, for kernels that keep the carries of long integers themselves.

use super::{Attempt, Failure, Imported, Ring, simd};
use crate::matrix::Values;

#[derive(Clone, Copy)]
pub(crate) struct Wrapping;

#[inline(always)]
fn add_rows<const N: usize>(out: &mut [u64], rows: &[&[u64]], finish: impl Fn(u64, u64) -> u64) {
    let length = out.len();
    let rows: [&[u64]; N] = std::array::from_fn(|row| &rows[row][..length]);
    for (at, out) in out.iter_mut().enumerate() {
        *out = finish(rows.iter().fold(0, |sum: u64, row| sum.wrapping_add(row[at])), *out);
    }
}

impl Ring for Wrapping {
    type Item = u64;
    const ROUNDING: f64 = 0.0;

    fn zero(self) -> u64 {
        0
    }

    fn one(self) -> u64 {
        1
    }

    fn import(self, values: &Values) -> Attempt<Imported<u64>> {
        let whole = values.numerators(u32::MAX.into()).zip(values.denominator(u64::BITS as usize));
        let (numerators, denominator) = whole.ok_or(Failure::Declined("the weights are too long"))?;
        Ok(Imported::exact(numerators, denominator))
    }

    #[inline]
    fn add(self, sum: &mut u64, term: &u64) {
        *sum = sum.wrapping_add(*term);
    }

    #[inline]
    fn mul(self, a: &u64, b: &u64) -> u64 {
        a.wrapping_mul(*b)
    }

    #[inline]
    fn dot<'a>(self, terms: impl Iterator<Item = (&'a u64, &'a u64)> + Clone) -> u64 {
        terms.fold(0, |sum, (a, b)| sum.wrapping_add(a.wrapping_mul(*b)))
    }

    fn add_rows(self, out: &mut [u64], rows: &[&[u64]], &weight: &u64, accumulate: bool) {
        let kept = if accumulate { u64::MAX } else { 0 };
        let weighed = |sum: u64, before: u64| sum.wrapping_mul(weight).wrapping_add(before & kept);
        macro_rules! by_count {
            ($($count:literal)*) => {
                match (rows.len(), weight == 1 && !accumulate) {
                    $(($count, true) => simd::vectorize(#[inline(always)] || add_rows::<$count>(out, rows, |sum, _| sum)),
                    ($count, false) => simd::vectorize(#[inline(always)] || add_rows::<$count>(out, rows, weighed)),)*
                    _ => unreachable!("a pass has 1 to 8 rows"),
                }
            };
        }
        by_count!(1 2 3 4 5 6 7 8);
    }
}
