//! Arithmetic that carries its error: in the answer's own numbers, or in doubles, which a large table needs for speed.

use crate::number::{Float128, ROUNDING, Real, Scalar};

/// A radius is itself computed with a few roundings.
const MARGIN: f64 = 1.0 + 16.0 * ROUNDING;
/// A product or a quotient of four numbers within this range is within that of a double.
const RANGE: std::ops::Range<f64> = 1e-70..1e70;

pub(super) trait Carried: Clone {
    fn of(scalar: &Scalar) -> Self;

    /// `None` if it has left the range of its arithmetic.
    fn scalar(self) -> Option<Scalar>;

    fn plus(&self, other: &Self) -> Self;

    fn minus(&self, other: &Self) -> Self;

    fn times(&self, other: &Self) -> Self;

    /// `None` for a divisor of zero.
    fn over(&self, other: &Self) -> Option<Self>;
}

impl Carried for Scalar {
    fn of(scalar: &Scalar) -> Self {
        scalar.clone()
    }

    fn scalar(self) -> Option<Scalar> {
        Some(self)
    }

    fn plus(&self, other: &Self) -> Self {
        Scalar::plus(self, other)
    }

    fn minus(&self, other: &Self) -> Self {
        Scalar::minus(self, other)
    }

    fn times(&self, other: &Self) -> Self {
        Scalar::times(self, other)
    }

    fn over(&self, other: &Self) -> Option<Self> {
        Scalar::over(self, other).expect("only a residue can lack an inverse")
    }
}

/// A double, and a bound on its distance from the truth.
#[derive(Clone, Copy)]
pub(super) struct Enclosure {
    value: f64,
    radius: f64,
}

impl Enclosure {
    const ZERO: Self = Self { value: 0.0, radius: 0.0 };
    const OUT_OF_RANGE: Self = Self { value: f64::NAN, radius: f64::NAN };

    /// Of a number that is not zero.
    #[inline]
    pub(super) fn new(value: f64, relative_error: f64) -> Self {
        match RANGE.contains(&value.abs()) {
            true => Self { value, radius: value.abs() * relative_error * MARGIN },
            false => Self::OUT_OF_RANGE,
        }
    }

    /// A result that was rounded, and what its operands' errors add.
    #[inline]
    fn rounded(value: f64, inherited: f64) -> Self {
        Self { value, radius: (inherited + value.abs() * ROUNDING) * MARGIN }
    }

    fn is_zero(&self) -> bool {
        self.value == 0.0 && self.radius == 0.0
    }

    /// The same for a product or a quotient of numbers that are not zero, which may underflow.
    #[inline]
    fn scaled(value: f64, inherited: f64) -> Self {
        Self::rounded(value, inherited + f64::MIN_POSITIVE)
    }
}

impl Carried for Enclosure {
    #[inline]
    fn of(scalar: &Scalar) -> Self {
        match scalar.real() {
            Some(real) if real.is_zero() => Self::ZERO,
            Some(real) if real.relative_error().is_finite() => {
                Self::new(real.to_f64(), real.relative_error() + ROUNDING * (1.0 + real.relative_error()))
            }
            Some(real) => Self { value: 0.0, radius: Self::new(real.absolute_error().to_f64(), 1.0).radius },
            None => Self::OUT_OF_RANGE,
        }
    }

    #[inline]
    fn scalar(self) -> Option<Scalar> {
        let Self { value, radius } = self;
        if !(value.is_finite() && radius.is_finite()) {
            return None;
        }
        Some(Scalar::Real(match radius < value.abs() {
            true => {
                Real::new(Float128::from_f64(value), radius / value.abs() * MARGIN).negated_if(value < 0.0)
            }
            false => Real::at_most(Float128::from_f64((value.abs() + radius) * MARGIN)),
        }))
    }

    #[inline]
    fn plus(&self, other: &Self) -> Self {
        Self::rounded(self.value + other.value, self.radius + other.radius)
    }

    #[inline]
    fn minus(&self, other: &Self) -> Self {
        Self::rounded(self.value - other.value, self.radius + other.radius)
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return Self::ZERO;
        }
        let inherited = self.radius * (other.value.abs() + other.radius) + self.value.abs() * other.radius;
        Self::scaled(self.value * other.value, inherited)
    }

    #[inline]
    fn over(&self, other: &Self) -> Option<Self> {
        if other.is_zero() || self.is_zero() {
            return (!other.is_zero()).then_some(Self::ZERO);
        }
        let least_divisor = other.value.abs() - other.radius;
        let quotient = self.value / other.value;
        Some(match least_divisor > 0.0 {
            true => Self::scaled(quotient, (self.radius + quotient.abs() * other.radius) / least_divisor),
            false => Self::OUT_OF_RANGE,
        })
    }
}
