//! Floating answers, with their error: midpoint-radius interval arithmetic (Rump, 1999).
//!
//! A value m with error e stands for a truth within `e |m|` of m. With U for a 128-bit rounding:
//!
//! ```text
//! product    e = e1 + e2 + e1 e2 + U
//! quotient   the same, with e2 / (1 - e2) for e2
//! sum        e = (e1 |m1| + e2 |m2| + U (|m1| + |m2|)) / |m1 + m2|
//! ```
//!
//! Here the engine may subtract, because cancellation shows in e. Where a sum cancels to nothing,
//! only a bound on its size is kept.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Float128, Number, ROUNDING, Ratio, decimal};

/// A floating-point number that never underflows or overflows, and knows its relative error.
///
/// Arithmetic carries the error along. It prints only the digits that the error supports, at most 15,
/// whatever precision a format asks for.
///
/// ```
/// use kstep::Real;
/// let tiny = Real::from_f64(1e-300).unwrap();
/// assert_eq!((tiny * tiny).to_string(), "1e-600");
/// assert_eq!((tiny * tiny).to_f64(), 0.0);
/// assert_eq!((tiny * tiny).log10().round(), -600.0);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Real {
    magnitude: Float128,
    error: f64,
    sign: Sign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sign {
    Plus,
    Minus,
    /// Terms cancelled: the value stands as zero, and the truth is within `magnitude` of it.
    Unknown,
}

/// Covers the rounding of the error's own arithmetic. It is 90 roundings of a double, and no formula
/// here makes more than 8: a quotient's has 2 for the divisor's error, 4 to combine the errors, 1 to
/// apply this, and under 1 for the terms in `U e` that are left out.
const MARGIN: f64 = 1.0 + 1e-14;

/// A sum whose relative error would be larger is kept as a bound on its size. Either form is true, so
/// this only keeps products of errors from overflowing.
const LARGEST_ERROR: f64 = 1e30;

/// Two errors are alike within this ratio.
const ALIKE_ERRORS: f64 = 1.01;

/// The error that taking a root adds. The first guess is good to 2^-52, and each of two Newton steps
/// squares that. What is left is the last step's own quotient and sum, 2 roundings; the other 2 cover
/// their product with the operand's error.
const SQRT_ERROR: f64 = 4.0 * Float128::ROUNDING;

/// [`Real::from_parts`] takes exponents below this, so that sums of several fit 128 bits.
const EXPONENT_LIMIT: u128 = 1 << 120;

impl Real {
    pub(crate) const ZERO: Self = Self { magnitude: Float128::ZERO, error: 0.0, sign: Sign::Plus };

    pub(crate) const NAN: Self = Self { magnitude: Float128::ONE, error: f64::INFINITY, sign: Sign::Plus };

    pub(crate) fn new(magnitude: Float128, error: f64) -> Self {
        if magnitude.is_zero() { Self::ZERO } else { Self { magnitude, error, sign: Sign::Plus } }
    }

    /// A value of which only an upper bound on its size is known.
    pub(crate) fn at_most(magnitude: Float128) -> Self {
        if magnitude.is_zero() { Self::ZERO } else { Self { magnitude, error: 0.0, sign: Sign::Unknown } }
    }

    pub(crate) fn from_ratio(ratio: &Ratio) -> Self {
        Self::new(Float128::from_ratio(ratio), Float128::ROUNDING).negated_if(*ratio < Ratio::ZERO)
    }

    /// Exactly this double, or `None` if it is infinite or not a number.
    ///
    /// ```
    /// # use kstep::*;
    /// assert_eq!(Real::from_f64(0.1).unwrap().relative_error(), 0.0);
    /// assert_eq!(Real::from_f64(f64::INFINITY), None);
    /// ```
    pub fn from_f64(value: f64) -> Option<Self> {
        value.is_finite().then(|| Self::new(Float128::from_f64(value), 0.0).negated_if(value < 0.0))
    }

    /// Rebuilds a value from what [`Real::to_parts`] gave; `None` if the parts are not valid.
    ///
    /// ```
    /// # use kstep::*;
    /// assert_eq!(Real::from_parts(-1, 3, -2, 0.0).unwrap().to_f64(), -0.75);
    /// assert_eq!(Real::from_parts(1, 3, -2, f64::NAN), None);
    /// ```
    pub fn from_parts(sign: i8, mantissa: u128, exponent: i128, relative_error: f64) -> Option<Self> {
        let magnitude =
            (exponent.unsigned_abs() < EXPONENT_LIMIT).then(|| Float128::new(mantissa, exponent))?;
        (relative_error >= 0.0).then(|| match sign {
            0 => Self::at_most(magnitude),
            _ => Self::new(magnitude, relative_error).negated_if(sign < 0),
        })
    }

    /// The sign, mantissa, exponent and relative error: the value is `sign * mantissa * 2^exponent`.
    /// Where the sign is 0, `mantissa * 2^exponent` bounds the absolute error.
    ///
    /// ```
    /// # use kstep::*;
    /// let (sign, mantissa, exponent, error) = Real::from_f64(-0.75).unwrap().to_parts();
    /// assert_eq!((sign, mantissa as f64 * 2f64.powi(exponent as i32), error), (-1, 0.75, 0.0));
    /// ```
    pub fn to_parts(self) -> (i8, u128, i128, f64) {
        let (mantissa, exponent) = self.magnitude.parts();
        (self.signum(), mantissa, exponent, self.error)
    }

    fn signum(self) -> i8 {
        match self.sign {
            Sign::Minus => -1,
            Sign::Plus if !self.magnitude.is_zero() => 1,
            _ => 0,
        }
    }

    pub(crate) fn negated_if(self, negative: bool) -> Self {
        if negative { -self } else { self }
    }

    pub(crate) fn magnitude(self) -> Float128 {
        if self.sign == Sign::Unknown { Float128::ZERO } else { self.magnitude }
    }

    pub(crate) fn absolute_error(self) -> Float128 {
        match self.sign {
            Sign::Unknown => self.magnitude,
            _ => self.magnitude * Float128::from_f64(self.error.min(f64::MAX)),
        }
    }

    /// The value as a double, if that is exact.
    #[inline]
    pub(crate) fn exact_f64(self) -> Option<f64> {
        let size = self.magnitude.exact_f64().filter(|_| self.sign != Sign::Unknown)?;
        Some(if self.sign == Sign::Minus { -size } else { size })
    }

    /// Rounds to a double where that adds little to the error, since doubles are far cheaper to keep.
    #[inline]
    pub(crate) fn shortened(self) -> Self {
        const LEAST_ERROR: f64 = 8.0 * ROUNDING;
        if !(LEAST_ERROR..0.5).contains(&self.error) || self.magnitude.exact_f64().is_some() {
            return self;
        }
        match self.magnitude.to_f64() {
            size if size.is_normal() => Self {
                magnitude: Float128::from_f64(size),
                error: (self.error + ROUNDING * (1.0 + self.error)) * MARGIN,
                ..self
            },
            _ => self,
        }
    }

    /// One number whose error takes in all of these, if they are surely above zero.
    pub(crate) fn hull(numbers: impl Iterator<Item = Self>) -> Option<Self> {
        let mut ends: Option<[Float128; 2]> = None;
        for number in numbers {
            let radius = (number.signum() > 0 && number.error < 1.0).then(|| number.absolute_error())?;
            let own = [number.magnitude.distance(radius), number.magnitude + radius];
            ends = Some(ends.map_or(own, |[low, high]| [low.min(own[0]), high.max(own[1])]));
        }
        let [low, high] = ends?;
        Some(Self::new(
            (low + high).scaled(-1),
            (high.distance(low).over(high + low) + 4.0 * Float128::ROUNDING) * MARGIN,
        ))
    }

    /// Whether the value is known to be exactly zero.
    pub(crate) fn is_zero(self) -> bool {
        self.magnitude.is_zero()
    }

    /// The nearest double: zero or infinite beyond a double's range.
    ///
    /// ```
    /// # use kstep::*;
    /// let large = Real::from_f64(1e200).unwrap();
    /// assert_eq!((large.to_f64(), (large * large).to_f64()), (1e200, f64::INFINITY));
    /// ```
    pub fn to_f64(self) -> f64 {
        self.magnitude().to_f64().copysign(self.signum().into())
    }

    /// The decimal logarithm of the absolute value; minus infinity for zero.
    ///
    /// ```
    /// # use kstep::*;
    /// assert_eq!(knight_probability(8, 5000, 0, 0)?.log10().floor(), -622.0);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn log10(self) -> f64 {
        match self.to_f64().abs() {
            size if size.is_normal() => size.log10(),
            _ => self.magnitude().log2() * std::f64::consts::LOG10_2,
        }
    }

    /// A bound on the distance to the true value, relative to this one.
    ///
    /// ```
    /// # use kstep::*;
    /// let chance = knight_probability(8, 5000, 0, 0)?;
    /// assert!(chance.relative_error() < 1e-9);
    /// assert_eq!((chance - chance).relative_error(), f64::INFINITY);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn relative_error(self) -> f64 {
        if self.sign == Sign::Unknown { f64::INFINITY } else { self.error }
    }

    /// The relative error of the digits that are printed.
    pub(crate) fn printed_error(self) -> f64 {
        super::compound(self.printed_distance().over(self.magnitude()))
    }

    /// Bounds the distance from the digits that are printed to the truth: from them to the value, and
    /// from the value to the truth.
    pub(crate) fn printed_distance(self) -> Float128 {
        if self.magnitude().is_zero() {
            return self.absolute_error();
        }
        let moved = decimal::round(self.magnitude, self.error).moved;
        self.absolute_error() + self.magnitude * Float128::from_f64(moved * MARGIN)
    }

    /// The square root of the absolute value.
    ///
    /// The operand's error is kept whole, since `|sqrt(1 + d) - 1| = |d| / (1 + sqrt(1 + d))`. A bound
    /// on a size that a sum or a product left has [`MARGIN`], half of which covers the root's roundings.
    pub(crate) fn sqrt(self) -> Self {
        if self.is_zero() {
            return self;
        }
        let half = self.magnitude.exponent() / 2;
        let guess = Float128::from_f64(self.magnitude.scaled(-2 * half).to_f64().sqrt()).scaled(half);
        let newton = |root: Float128| (root + self.magnitude / root).scaled(-1);
        let magnitude = newton(newton(guess));
        match self.sign {
            Sign::Unknown => Self::at_most(magnitude),
            _ => Self::new(magnitude, self.error + SQRT_ERROR),
        }
    }

    /// A product or a quotient, given its `magnitude` and the error of the second factor.
    fn product(self, other: Self, magnitude: Float128, other_error: f64) -> Self {
        let error = (self.error + other_error + self.error * other_error + Float128::ROUNDING) * MARGIN;
        let error = if error.is_nan() { f64::INFINITY } else { error };
        if self.sign == Sign::Unknown || other.sign == Sign::Unknown {
            return Self::at_most(magnitude * Float128::from_f64((MARGIN + error).min(f64::MAX)));
        }
        Self::new(magnitude, error).negated_if(self.sign != other.sign)
    }
}

impl From<&Number> for Real {
    fn from(number: &Number) -> Self {
        Self::from_ratio(&number.ratio())
    }
}

impl Neg for Real {
    type Output = Self;

    fn neg(self) -> Self {
        match self.signum() {
            0 => self,
            1 => Self { sign: Sign::Minus, ..self },
            _ => Self { sign: Sign::Plus, ..self },
        }
    }
}

impl Add for Real {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other } else { self };
        }
        // A sum without cancellation has at most the greater error, which serves where the two are alike.
        let [least, greatest] = [self.error.min(other.error), self.error.max(other.error)];
        if self.sign == other.sign && self.sign != Sign::Unknown && greatest <= ALIKE_ERRORS * least {
            let error = (greatest + Float128::ROUNDING * (1.0 + greatest)).next_up();
            return Self { magnitude: self.magnitude + other.magnitude, error, ..self };
        }
        let a = self.magnitude();
        let b = other.magnitude();
        let magnitude = if self.sign == other.sign { a + b } else { a.distance(b) };
        let rounding = (a + b).scaled(Float128::LOG2_ROUNDING);
        let absolute_error = self.absolute_error() + other.absolute_error() + rounding;
        let error = absolute_error.over(magnitude) * MARGIN;
        if error > LARGEST_ERROR {
            return Self::at_most((absolute_error + magnitude) * Float128::from_f64(MARGIN));
        }
        Self { magnitude, error, sign: if a > b { self.sign } else { other.sign } }
    }
}

impl Sub for Real {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Real {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.product(other, self.magnitude * other.magnitude, other.error)
    }
}

impl Div for Real {
    type Output = Self;

    /// A divisor that may be zero gives an infinite error, and a value that prints as `nan`.
    fn div(self, other: Self) -> Self {
        if other.magnitude().is_zero() {
            return Self::NAN;
        }
        let error = if other.error < 1.0 { other.error / (1.0 - other.error) } else { f64::INFINITY };
        self.product(other, self.magnitude / other.magnitude, error)
    }
}

impl PartialEq for Real {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

/// Compares the values, without regard to their errors.
impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let by_size = self.magnitude().cmp(&other.magnitude());
        let within_sign = if self.signum() < 0 { by_size.reverse() } else { by_size };
        Some(self.signum().cmp(&other.signum()).then(within_sign))
    }
}

impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.magnitude().is_zero() {
            return decimal::pad(f, "0");
        }
        let rounded = decimal::round(self.magnitude, self.error);
        if self.error.is_infinite() {
            return decimal::pad(f, "nan");
        }
        let digits = rounded.digits.to_string();
        let leading = rounded.last + digits.len() as i128 - 1;
        let is_nonnegative = self.sign != Sign::Minus || rounded.digits == 0;
        f.pad_integral(is_nonnegative, "", &decimal::spell(&digits, leading, -4..15))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn real(value: f64, error: f64) -> Real {
        Real::new(Float128::from_f64(value), error)
    }

    #[test]
    fn only_supported_digits_are_printed() {
        assert_eq!(real(0.0625, 2e-15).to_string(), "0.0625");
        assert_eq!(real(1.0 / 3.0, 1e-6).to_string(), "0.333333");
        assert_eq!(real(0.999999999999, 1e-10).to_string(), "1");
        assert_eq!(real(1e18, 1e-12).to_string(), "1e18");
        assert_eq!(real(1234.5, 0.0).to_string(), "1234.5");
        assert_eq!(real(1.5e-7, 0.0).to_string(), "1.5e-7");
    }

    #[test]
    fn a_format_never_changes_the_number() {
        assert_eq!(
            format!("{:.3}|{:>8}|{:+}", real(1234.5, 0.0), -real(0.5, 0.0), real(2.0, 0.0)),
            "1234.5|    -0.5|+2"
        );
        assert_eq!((real(1.0, 0.0) / Real::ZERO).to_string(), "nan");
    }

    #[test]
    fn exponents_past_64_bits_print() {
        let thousandth = Float128::ONE / Float128::from(1_000_000_000_000);
        assert_eq!(Real::new(thousandth.pow(10u128.pow(18)), 1e-12).to_string(), "1e-12000000000000000000");
    }

    #[test]
    fn cancellation_shows_in_the_error() {
        let near = real(1.0, 1e-12) - real(0.999999, 1e-12);
        assert!((1.9e-6..2.1e-6).contains(&near.relative_error()));
        let gone = real(1.0, 1e-12) - real(1.0, 1e-12);
        assert_eq!((gone.to_string().as_str(), gone.relative_error()), ("0", f64::INFINITY));
        assert!((gone + real(1.0, 0.0)).relative_error() >= 2e-12);
    }

    #[test]
    fn a_root_keeps_its_bound() {
        for square in [2.0, 3.0, 0.1, 1e-301, 7e250] {
            let root = real(square, 0.0).sqrt();
            let exact = Float128::from_f64(square).ratio();
            let radius = root.absolute_error().ratio();
            assert!((root.magnitude().ratio() - &radius).sqr() < exact);
            assert!((root.magnitude().ratio() + &radius).sqr() > exact);
        }
    }
}
