//! A signed double with an exponent of its own, so that it neither underflows nor overflows.
//!
//! Every operation has the one rounding of a double.

use std::cmp::Ordering;
use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg};

use super::Float128;

const SCALE_BITS: i64 = 256;
const SCALE: f64 = two_to(SCALE_BITS);
const LARGEST: f64 = two_to(SCALE_BITS / 2);
const SMALLEST: f64 = two_to(-SCALE_BITS / 2);

const fn two_to(power: i64) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}

/// `mantissa * 2^(256 scale)`, where the mantissa's size is from 2^-128 to 2^128, or it is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ranged {
    scale: i64,
    mantissa: f64,
}

impl Ranged {
    /// Its scale is below all others, and two of them can be added without overflow.
    pub(crate) const ZERO: Self = Self { scale: i64::MIN / 4, mantissa: 0.0 };
    pub(crate) const ONE: Self = Self { scale: 0, mantissa: 1.0 };

    #[inline(always)]
    fn new(mantissa: f64, scale: i64) -> Self {
        if (SMALLEST..LARGEST).contains(&mantissa.abs()) {
            Self { scale, mantissa }
        } else {
            Self::rescaled(mantissa, scale)
        }
    }

    fn rescaled(mantissa: f64, scale: i64) -> Self {
        match mantissa.abs() {
            0.0 => Self::ZERO,
            size if !size.is_finite() => Self { scale, mantissa },
            size if size >= LARGEST => Self::new(mantissa / SCALE, scale + 1),
            _ => Self::new(mantissa * SCALE, scale - 1),
        }
    }

    /// `a - b`, where only the difference is rounded to a double.
    #[inline]
    pub(crate) fn difference(a: Float128, b: Float128) -> Self {
        let size = Self::from(a.distance(b));
        if a < b { -size } else { size }
    }

    /// The nearest double, which may be zero or infinite.
    #[inline]
    pub(crate) fn to_f64(self) -> f64 {
        /// Past the range of doubles on both sides.
        const FAR_SCALE: i64 = 6;
        if self.scale == 0 {
            return self.mantissa;
        }
        let root = two_to(self.scale.clamp(-FAR_SCALE, FAR_SCALE) * SCALE_BITS / 2);
        self.mantissa * root * root
    }

    /// Exactly its absolute value.
    #[inline]
    pub(crate) fn magnitude(self) -> Float128 {
        Float128::from_f64(self.mantissa).scaled(i128::from(self.scale) * i128::from(SCALE_BITS))
    }

    pub(crate) fn abs(self) -> Self {
        Self { mantissa: self.mantissa.abs(), ..self }
    }

    #[inline]
    pub(crate) fn is_positive(self) -> bool {
        self.mantissa > 0.0
    }

    /// It must not be negative.
    pub(crate) fn sqrt(self) -> Self {
        let mantissa = if self.scale & 1 == 1 { self.mantissa * SCALE } else { self.mantissa };
        Self::new(mantissa.sqrt(), self.scale >> 1)
    }

    /// Compares the absolute values.
    #[inline]
    pub(crate) fn by_size(&self, other: &Self) -> Ordering {
        self.scale.cmp(&other.scale).then(self.mantissa.abs().total_cmp(&other.mantissa.abs()))
    }

    /// The greatest absolute value, or zero.
    pub(crate) fn largest(values: impl Iterator<Item = Self>) -> Self {
        values.max_by(Self::by_size).map_or(Self::ZERO, Self::abs)
    }
}

impl From<f64> for Ranged {
    #[inline]
    fn from(value: f64) -> Self {
        Self::new(value, 0)
    }
}

impl From<Float128> for Ranged {
    #[inline]
    fn from(value: Float128) -> Self {
        if value.is_zero() {
            return Self::ZERO;
        }
        let scale = (value.exponent() as i64 + SCALE_BITS / 2).div_euclid(SCALE_BITS);
        Self::new(value.scaled((-scale * SCALE_BITS).into()).to_f64(), scale)
    }
}

impl Neg for Ranged {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { mantissa: -self.mantissa, ..self }
    }
}

impl Add for Ranged {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        match self.scale - other.scale {
            0 => Self::new(self.mantissa + other.mantissa, self.scale),
            1 => Self::new(self.mantissa + other.mantissa / SCALE, self.scale),
            -1 => Self::new(self.mantissa / SCALE + other.mantissa, other.scale),
            2.. => self,
            _ => other,
        }
    }
}

impl Sum for Ranged {
    #[inline]
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl Mul for Ranged {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.scale + other.scale)
    }
}

impl Div for Ranged {
    type Output = Self;

    /// The divisor must not be zero.
    #[inline]
    fn div(self, other: Self) -> Self {
        Self::new(self.mantissa / other.mantissa, self.scale - other.scale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_128_bits_far_beyond_doubles() {
        let exponents = [-90_000, -1100, -385, -384, -129, -128, -1, 0, 127, 128, 129, 383, 5000];
        let floats =
            exponents.map(|exponent| Float128::from_f64(1.3 + exponent as f64 * 1e-6).scaled(exponent));
        let is_close = |found: Ranged, truth: Float128| found.magnitude().distance(truth).over(truth) < 5e-16;
        for (a, b) in floats.iter().flat_map(|&a| floats.map(|b| (a, b))) {
            let [x, y] = [a, b].map(Ranged::from);
            assert!(is_close(x + y, a + b) && is_close(x * y, a * b) && is_close(x / y, a / b));
            assert!(is_close((x * x).sqrt(), a) && is_close(x.sqrt() * x.sqrt(), a));
            assert_eq!(x.by_size(&-y), a.cmp(&b));
            assert_eq!(Ranged::difference(a, b).is_positive(), a > b);
            assert_eq!(x.to_f64(), a.to_f64());
            assert_eq!(x + -x, Ranged::ZERO);
        }
    }
}
