//! Floating point with 384 bits and an exponent that never overflows.

use std::ops::{Add, Div, Mul, Sub};

use dashu_base::{Abs, BitTest, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::RBig;

const BITS: i128 = 384;

/// `mantissa * 2^exponent`. A mantissa that is not zero has `BITS` bits.
#[derive(Clone, Debug)]
pub(crate) struct Wide {
    mantissa: IBig,
    exponent: i128,
}

impl Wide {
    pub(crate) fn new(mantissa: impl Into<IBig>, exponent: i128) -> Self {
        let (sign, size) = mantissa.into().into_parts();
        let excess = size.bit_len() as i128 - BITS;
        let size = if excess >= 0 { size >> excess as usize } else { size << -excess as usize };
        Self { mantissa: IBig::from_parts(sign, size), exponent: exponent + excess }
    }

    pub(crate) fn of(ratio: &RBig) -> Self {
        &Self::new(ratio.numerator().clone(), 0) / &Self::new(ratio.denominator().clone(), 0)
    }

    /// Reads a printed answer such as `-6.05e-124167782575974980`.
    pub(crate) fn parse(text: &str) -> Self {
        let (digits, power) = text.split_once('e').unwrap_or((text, "0"));
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let power = power.parse::<i128>().unwrap() - decimals as i128;
        let digits = Self::new(digits.replace('.', "").parse::<IBig>().unwrap(), 0);
        let scale = Self::new(10, 0).pow(power.unsigned_abs());
        if power < 0 { &digits / &scale } else { &digits * &scale }
    }

    pub(crate) fn pow(&self, power: u128) -> Self {
        (0..128 - power.leading_zeros()).rev().fold(Self::new(1, 0), |result, bit| {
            let square = &result * &result;
            if power >> bit & 1 == 1 { &square * self } else { square }
        })
    }

    pub(crate) fn sqrt(&self) -> Self {
        if self.is_zero() {
            return self.clone();
        }
        let guess = Self::new(1, (self.exponent + BITS) / 2);
        (0..12).fold(guess, |root, _| &(&root + &(self / &root)) * &Self::new(1, -1))
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.mantissa.is_zero()
    }

    pub(crate) fn at_most(&self, other: &Self) -> bool {
        (self - other).mantissa <= IBig::ZERO
    }

    /// `|self / scale|`, where 0/0 is 0.
    pub(crate) fn relative_to(&self, scale: &Self) -> f64 {
        match (self.is_zero(), scale.is_zero()) {
            (true, _) => 0.0,
            (_, true) => f64::INFINITY,
            _ => {
                let (lead, power) = (self / scale).leading();
                lead * (power as f64).exp2()
            }
        }
    }

    /// The absolute value as a double in [1, 2] and a power of two.
    pub(crate) fn leading(&self) -> (f64, i128) {
        let top = u64::try_from((&self.mantissa).unsigned_abs() >> (BITS - 64) as usize).unwrap();
        (top as f64 / (1u64 << 63) as f64, self.exponent + BITS - 1)
    }

    pub(crate) fn abs(&self) -> Self {
        Self { mantissa: self.mantissa.clone().abs(), exponent: self.exponent }
    }
}

impl std::fmt::Display for Wide {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_zero() {
            return f.write_str("0");
        }
        let log2 = Self::parse("0.30102999566398119521373889472449302676818988146210854131");
        let decades = &Self::new(self.exponent + BITS, 0) * &log2;
        let decade =
            if decades.is_zero() { IBig::ZERO } else { decades.mantissa >> -decades.exponent as usize };
        let lead = self.relative_to(&Self::parse(&format!("1e{decade}")));
        write!(f, "{}{lead}e{decade}", if self.mantissa < IBig::ZERO { "-" } else { "" })
    }
}

impl Add for &Wide {
    type Output = Wide;

    fn add(self, other: Self) -> Wide {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other } else { self }.clone();
        }
        let (high, low) = if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        match high.exponent - low.exponent {
            gap if gap > BITS => high.clone(),
            gap => Wide::new((&high.mantissa << gap as usize) + &low.mantissa, low.exponent),
        }
    }
}

impl Sub for &Wide {
    type Output = Wide;

    fn sub(self, other: Self) -> Wide {
        self.add(&Wide { mantissa: -&other.mantissa, exponent: other.exponent })
    }
}

impl Mul for &Wide {
    type Output = Wide;

    fn mul(self, other: Self) -> Wide {
        Wide::new(&self.mantissa * &other.mantissa, self.exponent + other.exponent)
    }
}

impl Div for &Wide {
    type Output = Wide;

    fn div(self, other: Self) -> Wide {
        Wide::new((&self.mantissa << BITS as usize) / &other.mantissa, self.exponent - other.exponent - BITS)
    }
}
