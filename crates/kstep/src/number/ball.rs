//! Results of many digits, as a midpoint and a radius. It is the arithmetic of [`Real`] at any width.
//!
//! ```text
//! sum  r1 + r2        product  |m1| r2 + |m2| r1 + r1 r2        quotient  (r1 + |q| r2) / (|m2| - r2)
//! ```
//!
//! To each is added what truncating the midpoint drops.

use std::fmt;

use dashu_base::{BitTest, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::{Float128, Ratio, Real, decimal};

/// The truth is within `radius` of `mantissa * 2^exponent`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ball {
    mantissa: IBig,
    exponent: i128,
    radius: Float128,
    /// The length to which results are cut.
    bits: usize,
    /// The most digits that are printed.
    digits: usize,
}

/// Covers the roundings of a radius's own arithmetic, and those of a magnitude.
fn rounded_up(radius: Float128) -> Float128 {
    radius + radius.scaled(-100)
}

/// The bits that hold so many digits.
pub(crate) fn bits_for(digits: usize) -> usize {
    (digits as f64 * std::f64::consts::LOG2_10).ceil() as usize
}

impl Ball {
    pub(crate) fn new(mantissa: IBig, exponent: i128, radius: Float128, bits: usize) -> Self {
        let dropped = (&mantissa).unsigned_abs().bit_len().saturating_sub(bits);
        let exponent = exponent + dropped as i128;
        let lost = if dropped > 0 { Float128::ONE.scaled(exponent) } else { Float128::ZERO };
        Self {
            mantissa: mantissa >> dropped,
            exponent,
            radius: rounded_up(radius + lost),
            bits,
            digits: usize::MAX,
        }
    }

    fn of_integer(integer: IBig, bits: usize) -> Self {
        Self::new(integer, 0, Float128::ZERO, bits)
    }

    pub(crate) fn from_ratio(ratio: &Ratio, bits: usize) -> Self {
        Self::of_integer(ratio.numerator().clone(), bits)
            .over(&Self::of_integer(ratio.denominator().clone().into(), bits))
    }

    pub(crate) fn from_real(real: Real, bits: usize) -> Self {
        let (sign, mantissa, exponent, _) = real.to_parts();
        Self::new(IBig::from(mantissa) * sign, exponent, real.absolute_error(), bits)
    }

    pub(crate) fn exactly(value: Float128, bits: usize) -> Self {
        let (mantissa, exponent) = value.parts();
        Self::new(mantissa.into(), exponent, Float128::ZERO, bits)
    }

    /// In units of `2^-bits`, with a bound on its absolute error.
    pub(crate) fn fixed(&self, bits: usize) -> (IBig, Float128) {
        let unit = Float128::ONE.scaled(-(bits as i128));
        let units = match self.exponent + bits as i128 {
            _ if self.magnitude() < unit => IBig::ZERO,
            shift @ 0.. => &self.mantissa << shift as usize,
            shift => &self.mantissa >> -shift as usize,
        };
        (units, rounded_up(self.radius + unit))
    }

    pub(crate) fn radius(&self) -> Float128 {
        self.radius
    }

    pub(crate) fn bits(&self) -> usize {
        self.bits
    }

    /// The same, to be printed with at most so many digits.
    pub(crate) fn with_digits(self, digits: usize) -> Self {
        Self { digits, ..self }
    }

    pub(crate) fn magnitude(&self) -> Float128 {
        Float128::from_big(&(&self.mantissa).unsigned_abs()).scaled(self.exponent)
    }

    /// The midpoint, exactly. Its exponent must be of moderate size.
    pub(crate) fn midpoint(&self) -> Ratio {
        let up = self.exponent.max(0) as usize;
        let down = (-self.exponent).max(0) as usize;
        Ratio::from_parts(&self.mantissa << up, UBig::ONE << down)
    }

    /// Bounds the absolute value of the truth.
    pub(crate) fn upper_bound(&self) -> Float128 {
        rounded_up(self.magnitude() + self.radius)
    }

    pub(crate) fn widened(&self, radius: Float128) -> Self {
        Self { radius: rounded_up(self.radius + radius), ..self.clone() }
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.mantissa.is_zero() && self.radius.is_zero()
    }

    /// The decimal logarithm of the relative error, which itself may be far below any double.
    pub(crate) fn log10_error(&self) -> f64 {
        match (self.radius.is_zero(), self.mantissa.is_zero()) {
            (true, _) => f64::NEG_INFINITY,
            (_, true) => f64::INFINITY,
            _ => (self.radius / self.magnitude()).log2() * std::f64::consts::LOG10_2,
        }
    }

    pub(crate) fn real(&self) -> Real {
        let midpoint = Real::new(self.magnitude(), Float128::ROUNDING).negated_if(self.mantissa < IBig::ZERO);
        midpoint + Real::at_most(self.radius)
    }

    pub(crate) fn negated(&self) -> Self {
        Self { mantissa: -&self.mantissa, ..self.clone() }
    }

    pub(crate) fn abs(&self) -> Self {
        if self.mantissa < IBig::ZERO { self.negated() } else { self.clone() }
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        let bits = self.bits.max(other.bits);
        let radius = self.radius + other.radius;
        let [large, small] =
            if self.magnitude() >= other.magnitude() { [self, other] } else { [other, self] };
        if small.magnitude() <= large.magnitude().scaled(-(bits as i128)) {
            return Self::new(large.mantissa.clone(), large.exponent, radius + small.magnitude(), bits);
        }
        let exponent = self.exponent.min(other.exponent);
        let aligned = |ball: &Self| &ball.mantissa << (ball.exponent - exponent) as usize;
        Self::new(aligned(self) + aligned(other), exponent, radius, bits)
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        let radius = (self.magnitude() + self.radius) * other.radius + other.magnitude() * self.radius;
        Self::new(
            &self.mantissa * &other.mantissa,
            self.exponent + other.exponent,
            radius,
            self.bits.max(other.bits),
        )
    }

    pub(crate) fn pow(&self, power: i128) -> Self {
        let one = Self::of_integer(IBig::ONE, self.bits);
        let size = power.unsigned_abs();
        let positive = (0..u128::BITS - size.leading_zeros()).rev().fold(one.clone(), |result, bit| {
            let square = result.times(&result);
            if size >> bit & 1 == 1 { square.times(self) } else { square }
        });
        if power < 0 { one.over(&positive) } else { positive }
    }

    /// A divisor that may be zero gives a result with no digit.
    pub(crate) fn over(&self, other: &Self) -> Self {
        /// The exponent of a radius that is beyond any result.
        const BOUNDLESS: i128 = 1 << 100;
        let bits = self.bits.max(other.bits);
        if other.radius >= other.magnitude().scaled(-1) {
            return Self::new(IBig::ZERO, 0, Float128::ONE.scaled(BOUNDLESS), bits);
        }
        let shift = bits + other.mantissa.bit_len();
        let exponent = self.exponent - other.exponent - shift as i128;
        let dividend = &self.mantissa << shift;
        let lost = if (&dividend % &other.mantissa).is_zero() {
            Float128::ZERO
        } else {
            Float128::ONE.scaled(exponent)
        };
        let spread = self.radius + self.magnitude() / other.magnitude() * other.radius;
        Self::new(
            dividend / &other.mantissa,
            exponent,
            spread / other.magnitude().distance(other.radius) + lost,
            bits,
        )
    }

    /// The root of the absolute value, which keeps its relative error.
    pub(crate) fn sqrt(&self) -> Self {
        if self.mantissa.is_zero() {
            return Self::from_real(self.real().sqrt(), self.bits);
        }
        let shift = 2 * self.bits + self.exponent.rem_euclid(2) as usize;
        let root = ((&self.mantissa).unsigned_abs() << shift).sqrt();
        let exponent = (self.exponent - shift as i128) / 2;
        let radius = Float128::from_big(&root) * self.radius / self.magnitude() + Float128::ONE;
        Self::new(root.into(), exponent, radius.scaled(exponent), self.bits)
    }

    /// The digits that are printed: those that are asked for, as far as the error stays below half of the last.
    fn printed_digits(&self) -> usize {
        let supported = (-self.log10_error() - std::f64::consts::LOG10_2).floor() as usize;
        self.digits.min(supported).min(self.bits * 3 / 10)
    }

    /// Bounds the relative error of what is printed: half a unit of the last digit, and as much again.
    pub(crate) fn printed_error(&self) -> f64 {
        if self.is_zero() {
            0.0
        } else {
            10f64.powf(1.0 - self.printed_digits() as f64).max(f64::MIN_POSITIVE)
        }
    }

    /// `|self| * 10^power` to the nearest integer.
    fn rounded_times_ten_to(&self, power: i128) -> UBig {
        // A power's own error grows with it, by up to 128 bits.
        let bits = self.bits + 2 * i128::BITS as usize;
        let scale = Self::of_integer(10.into(), bits).pow(power.abs());
        let scaled = if power < 0 { self.over(&scale) } else { self.times(&scale) };
        let size = scaled.mantissa.unsigned_abs();
        match usize::try_from(scaled.exponent) {
            Ok(shift) => size << shift,
            Err(_) => ((size >> (-scaled.exponent - 1) as usize) + UBig::ONE) >> 1,
        }
    }
}

impl fmt::Display for Ball {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// As other floats, it is written in full up to here, or further if it has the digits.
        const LONGEST_PLAIN: usize = 15;
        let count = self.printed_digits();
        if self.mantissa.is_zero() || count == 0 {
            return decimal::pad(f, "0");
        }
        // The guess of the leading place is at most 4 too low, and is then put right by the number of digits.
        let mut leading = decimal::decimal_exponent(self.magnitude().exponent()) - 2;
        let digits = loop {
            let digits = self.rounded_times_ten_to(count as i128 - 1 - leading).to_string();
            if digits.len() <= count {
                break digits;
            }
            leading += (digits.len() - count - 1).max(1) as i128;
        };
        let plain = -4..count.max(LONGEST_PLAIN) as i128;
        f.pad_integral(self.mantissa > IBig::ZERO, "", &decimal::spell(&digits, leading, plain))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ball(text: &str) -> Ball {
        Ball::from_ratio(&text.parse::<crate::Number>().unwrap().ratio(), 300)
    }

    #[test]
    fn digits_are_rounded_and_never_more_than_are_known() {
        for (ball, digits, text) in [
            (ball("2/3"), 20, "0.66666666666666666667"),
            (ball("-1/16"), 40, "-0.0625"),
            (ball("0.99999"), 3, "1"),
            (ball("999.4e-20"), 3, "9.99e-18"),
            (ball("2").sqrt(), 35, "1.4142135623730950488016887242096981"),
            (ball("1/3").plus(&ball("1e-87")).plus(&ball("-1/3")), 1, "1e-87"),
            (ball("1/3").plus(&ball("-1/3")), 9, "0"),
        ] {
            assert_eq!(ball.with_digits(digits).to_string(), text);
        }
    }
}
