//! Residues.

use dashu_int::UBig;

use super::{Attempt, Double, Exact, Imported, Ring};
use crate::matrix::Values;
use crate::number::{Modulus, Scalar};

/// Adds `N` rows, and brings the sum below the modulus by halves. `8 * modulus` must fit 63 bits.
#[inline(always)]
fn add_rows<const N: usize>(out: &mut [u64], rows: &[&[u64]], modulus: u64) {
    let length = out.len();
    let rows: [&[u64]; N] = std::array::from_fn(|row| &rows[row][..length]);
    for (at, out) in out.iter_mut().enumerate() {
        let mut sum = 0i64;
        for row in &rows {
            sum = sum.wrapping_add(row[at] as i64);
        }
        for multiple in [4, 2, 1] {
            if multiple < N {
                let less = sum.wrapping_sub((multiple as i64).wrapping_mul(modulus as i64));
                sum = if less < 0 { sum } else { less };
            }
        }
        *out = sum as u64;
    }
}

impl Ring for Modulus {
    type Item = u64;
    const ROUNDING: f64 = 0.0;

    #[inline]
    fn zero(self) -> u64 {
        0
    }

    #[inline]
    fn one(self) -> u64 {
        1
    }

    fn import(self, values: &Values) -> Attempt<Imported<u64>> {
        let items = (0..values.len() as u32).map(|id| self.of_ratio(&values.ratio(id)));
        Ok(Imported::exact(items.collect::<crate::Result<_>>()?, UBig::ONE))
    }

    #[inline]
    fn add(self, sum: &mut u64, term: &u64) {
        *sum = Modulus::add(self, *sum, *term);
    }

    #[inline]
    fn mul(self, a: &u64, b: &u64) -> u64 {
        Modulus::mul(self, *a, *b)
    }

    #[inline]
    fn dot<'a>(self, terms: impl Iterator<Item = (&'a u64, &'a u64)> + Clone) -> u64 {
        Modulus::dot(self, terms.map(|(a, b)| (*a, *b)))
    }

    fn add_rows(self, out: &mut [u64], rows: &[&[u64]], &weight: &u64, keep: bool) {
        if keep || self.get() >= 1 << 60 {
            let times = self.times(weight);
            for (at, out) in out.iter_mut().enumerate() {
                let sum = rows.iter().fold(0, |sum, row| Modulus::add(self, sum, row[at]));
                *out = Modulus::add(self, times(sum), if keep { *out } else { 0 });
            }
            return;
        }
        macro_rules! by_count {
            ($($count:literal)*) => {
                match rows.len() {
                    $($count => Double::new().vectorize(#[inline(always)] || add_rows::<$count>(out, rows, self.get())),)*
                    _ => unreachable!("a pass has 1 to 8 rows"),
                }
            };
        }
        by_count!(1 2 3 4 5 6 7 8);
        if weight != 1 {
            let times = self.times(weight);
            out.iter_mut().for_each(|out| *out = times(*out));
        }
    }
}

impl Exact for Modulus {
    const NAME: &str = "residues";

    fn whole(self, integer: &UBig) -> u64 {
        integer % self.get()
    }

    fn export(self, value: u64, _: &UBig, _: &UBig) -> Scalar {
        Scalar::Residue { value, modulus: self }
    }
}
