//! Integers of any size. Fractions are stepped as numerators over one denominator.

use std::cell::RefCell;

use dashu_base::{Gcd, UnsignedAbs};
use dashu_int::{DoubleWord, IBig, UBig, Word};
use dashu_ratio::Relaxed;

use super::{Attempt, Exact, Failure, Imported, Ring};
use crate::matrix::Values;
use crate::number::Scalar;

#[derive(Clone, Copy)]
pub(crate) struct Big;

thread_local! {
    /// A sum is made here and allocated once, in place of once a term.
    static SUM: RefCell<Vec<Word>> = const { RefCell::new(Vec::new()) };
}

/// `sum += words * factor`. The sum must have room for the result.
#[inline]
fn add_multiple(sum: &mut [Word], words: &[Word], factor: Word) {
    let (low, high) = sum.split_at_mut(words.len());
    let mut carry: Word = 0;
    for (out, &word) in low.iter_mut().zip(words) {
        let wide = DoubleWord::from(word) * DoubleWord::from(factor)
            + DoubleWord::from(*out)
            + DoubleWord::from(carry);
        (*out, carry) = (wide as Word, (wide >> Word::BITS) as Word);
    }
    for out in high {
        let overflowed;
        (*out, overflowed) = out.overflowing_add(carry);
        if !overflowed {
            break;
        }
        carry = 1;
    }
}

/// The sum of up to eight numbers, word by word, so that only one carry travels.
fn add_columns(sum: &mut Vec<Word>, terms: &[&[Word]]) {
    #[inline(always)]
    fn shared<const N: usize>(sum: &mut Vec<Word>, terms: &[&[Word]]) -> DoubleWord {
        let length = terms.iter().map(|term| term.len()).min().unwrap_or(0);
        let terms: [&[Word]; N] = std::array::from_fn(|term| &terms[term][..length]);
        let mut carry = 0;
        sum.resize(length, 0);
        for (at, out) in sum.iter_mut().enumerate() {
            // Two chains of carries, which a processor runs side by side.
            let half = |first: usize| {
                (first..N).step_by(2).fold(0, |sum: DoubleWord, term| sum + DoubleWord::from(terms[term][at]))
            };
            let column = half(0) + half(1) + carry;
            (*out, carry) = (column as Word, column >> Word::BITS);
        }
        carry
    }
    sum.clear();
    let mut carry = match terms.len() {
        2 => shared::<2>(sum, terms),
        3 => shared::<3>(sum, terms),
        4 => shared::<4>(sum, terms),
        5 => shared::<5>(sum, terms),
        6 => shared::<6>(sum, terms),
        7 => shared::<7>(sum, terms),
        8 => shared::<8>(sum, terms),
        _ => 0,
    };
    for at in sum.len()..terms.iter().map(|term| term.len()).max().unwrap_or(0) {
        carry += terms
            .iter()
            .filter_map(|term| term.get(at))
            .map(|&word| DoubleWord::from(word))
            .sum::<DoubleWord>();
        sum.push(carry as Word);
        carry >>= Word::BITS;
    }
    sum.extend((carry != 0).then_some(carry as Word));
}

impl Ring for Big {
    type Item = UBig;
    const ROUNDING: f64 = 0.0;

    fn zero(self) -> UBig {
        UBig::ZERO
    }

    fn one(self) -> UBig {
        UBig::ONE
    }

    fn import(self, values: &Values) -> Attempt<Imported<UBig>> {
        let denominator =
            values.denominator(usize::MAX).ok_or(Failure::Unable("the denominators are too long"))?;
        let scale = |id: u32| {
            let ratio = values.ratio(id);
            &denominator / ratio.denominator() * ratio.numerator().unsigned_abs()
        };
        Ok(Imported::exact((0..values.len() as u32).map(scale).collect(), denominator))
    }

    fn add(self, sum: &mut UBig, term: &UBig) {
        *sum += term;
    }

    fn mul(self, a: &UBig, b: &UBig) -> UBig {
        a * b
    }

    fn dot<'a>(self, terms: impl Iterator<Item = (&'a UBig, &'a UBig)> + Clone) -> UBig {
        /// Past this many words in the shorter factor, the library's multiplication is faster.
        const SHORT: usize = 4;
        let terms = terms.filter(|(a, b)| !a.is_zero() && !b.is_zero());
        let Some(longest) = terms.clone().map(|(a, b)| a.as_words().len() + b.as_words().len()).max() else {
            return UBig::ZERO;
        };
        SUM.with_borrow_mut(|sum| {
            sum.clear();
            sum.resize(longest + 1, 0);
            for (a, b) in terms {
                let (x, y) = (a.as_words(), b.as_words());
                let (short, long) = if x.len() < y.len() { (x, y) } else { (y, x) };
                if short.len() > SHORT {
                    add_multiple(sum, (a * b).as_words(), 1);
                } else {
                    short
                        .iter()
                        .enumerate()
                        .for_each(|(at, &factor)| add_multiple(&mut sum[at..], long, factor));
                }
            }
            UBig::from_words(sum)
        })
    }

    fn add_rows(self, out: &mut [UBig], rows: &[&[UBig]], weight: &UBig, keep: bool) {
        SUM.with_borrow_mut(|sum| {
            for (at, out) in out.iter_mut().enumerate() {
                let (mut terms, mut count) = ([&[][..]; super::MOST_ROWS], 0);
                for words in rows.iter().map(|row| row[at].as_words()).filter(|words| !words.is_empty()) {
                    terms[count] = words;
                    count += 1;
                }
                add_columns(sum, &terms[..count]);
                let term =
                    if weight.is_one() { UBig::from_words(sum) } else { UBig::from_words(sum) * weight };
                if keep { *out += term } else { *out = term }
            }
        });
    }
}

/// Reduces `top / bottom`, given that every prime of `bottom` divides the short number `primes`.
/// This spares the gcd of two long numbers.
fn lowest_terms(mut top: UBig, mut bottom: UBig, primes: &UBig) -> Relaxed {
    let Some(twos) = top.trailing_zeros().min(bottom.trailing_zeros()) else { return Relaxed::ZERO };
    (top, bottom) = (top >> twos, bottom >> twos);
    let mut suspects = primes.clone();
    while !suspects.is_one() {
        let shared = (&(&top % &suspects)).gcd(&suspects);
        let shared = (&(&bottom % &shared)).gcd(&shared);
        (top, bottom) = (top / &shared, bottom / &shared);
        // Squaring finds a high power of a prime in few rounds.
        suspects = shared.sqr();
    }
    Relaxed::from_parts(IBig::from(top), bottom)
}

impl Exact for Big {
    const NAME: &str = "exact integers";

    fn whole(self, integer: &UBig) -> UBig {
        integer.clone()
    }

    fn export(self, item: UBig, denominator: &UBig, primes: &UBig) -> Scalar {
        Scalar::Fraction(Box::new(lowest_terms(item, denominator.clone(), primes)))
    }
}
