//! Powers, exponentials and logarithms: exact where they are rational, and otherwise with their error.
//!
//! An argument is brought near zero, where
//!
//! ```text
//! exp(x) - 1 = x + x^2/2! + ...        log(1 + x) = 2 (d + d^3/3 + ...),  d = x / (2 + x)
//! ```
//!
//! The terms are summed as [`Real`]s, which count their own roundings. Each tail is below the power of
//! the argument that it starts with. For more bits than those have, balls take their place.

use std::cmp::Ordering;
use std::f64::consts::LN_2;

use dashu_base::UnsignedAbs;
use dashu_int::UBig;

use super::quantity::{MOST_BITS, Outcome, Quantity, TOO_LARGE, USUAL_BITS, length};
use crate::number::{Float128, Ratio, Real};

/// An argument is small below `2^SMALL`. So many terms then leave a tail below `2^-128` of the sum.
const SMALL: i128 = -8;
const TERMS: u64 = 17;
/// The exponent of the largest argument of `exp`.
const LARGEST: i128 = 60;

fn whole(integer: u64) -> Real {
    Real::new(integer.into(), 0.0)
}

fn upper_bound(real: Real) -> Float128 {
    real.magnitude() + real.absolute_error()
}

fn is_small(real: Real) -> bool {
    upper_bound(real).exponent() < SMALL
}

fn exp_m1_of_small(x: Real) -> Real {
    let sum = (1..=TERMS).rev().fold(Real::ZERO, |sum, term| (whole(1) + sum) * x / whole(term));
    sum + Real::at_most(upper_bound(x).pow((TERMS + 1).into()))
}

fn ln_1p_of_small(x: Real) -> Real {
    let d = x / (whole(2) + x);
    let sum = (1..=TERMS)
        .rev()
        .filter(|term| term % 2 == 1)
        .fold(Real::ZERO, |sum, term| sum * d * d + whole(1) / whole(term));
    whole(2) * (sum * d + Real::at_most(upper_bound(d).pow((TERMS + 2).into())))
}

/// `exp(x) = exp(x / 2^m)^(2^m)`.
pub(super) fn exp(x: &Quantity, bits: usize) -> Outcome {
    if !x.is_true() {
        return Ok(Quantity::ONE);
    }
    let exponent = upper_bound(x.real()).exponent();
    if exponent > LARGEST {
        return Err(TOO_LARGE);
    } else if bits > USUAL_BITS {
        return Quantity::wide(x.ball(bits).exp());
    }
    let halvings = (exponent + 1 - SMALL).max(0);
    let small = x.real() * Real::new(Float128::ONE.scaled(-halvings), 0.0);
    Quantity::inexact((0..halvings).fold(whole(1) + exp_m1_of_small(small), |root, _| root * root))
}

pub(super) fn exp_m1(x: &Quantity, bits: usize) -> Outcome {
    if is_small(x.real()) && bits <= USUAL_BITS {
        Quantity::inexact(exp_m1_of_small(x.real()))
    } else {
        exp(x, bits)?.minus(&Quantity::ONE)
    }
}

pub(super) fn ln_1p(x: &Quantity, bits: usize) -> Outcome {
    if !is_small(x.real()) {
        ln(&x.plus(&Quantity::ONE)?, bits)
    } else if bits <= USUAL_BITS {
        Quantity::inexact(ln_1p_of_small(x.real()))
    } else {
        Quantity::wide(x.ball(bits).ln_1p())
    }
}

/// `log(x) = y + log(x exp(-y))`, where y is the logarithm in doubles.
fn ln(x: &Quantity, bits: usize) -> Outcome {
    if x.sign()? != Ordering::Greater {
        return Err("it takes the logarithm of a number that is not above 0");
    }
    let excess = x.minus(&Quantity::ONE)?;
    if is_small(excess.real()) {
        return ln_1p(&excess, bits);
    }
    let rough = Quantity::from_f64(x.real().magnitude().log2() * LN_2, bits).ok_or(TOO_LARGE)?;
    let rest = x.times(&exp(&rough.negated(), bits)?)?.minus(&Quantity::ONE)?;
    if is_small(rest.real()) { rough.plus(&ln_1p(&rest, bits)?) } else { Err(TOO_LARGE) }
}

/// The same functions of a float. Each gives `None` where its argument is out of range.
impl Real {
    pub(crate) fn exp(self) -> Option<Self> {
        self.through(exp)
    }

    pub(crate) fn exp_m1(self) -> Option<Self> {
        self.through(exp_m1)
    }

    pub(crate) fn ln_1p(self) -> Option<Self> {
        self.through(ln_1p)
    }

    fn through(self, function: fn(&Quantity, usize) -> Outcome) -> Option<Self> {
        Some(function(&Quantity::inexact(self).ok()?, USUAL_BITS).ok()?.real())
    }
}

pub(super) fn log(x: &Quantity, base: Option<&Quantity>, bits: usize) -> Outcome {
    /// A logarithm within this of a simple fraction is tested for being it.
    const NEAR: f64 = 1e-12;
    let Some(base) = base else { return ln(x, bits) };
    let quotient = ln(x, bits)?.over(&ln(base, bits)?)?;
    let [low, high] = [-NEAR, NEAR].map(|side| Ratio::try_from(quotient.real().to_f64() * (1.0 + side)).ok());
    let simplest = low.zip(high).map(|(low, high)| Quantity::exact(Ratio::simplest_in(low, high)));
    let is_it = |exponent: &Quantity| {
        power(base, exponent, bits).is_ok_and(|power| power.compare(x) == Ok(Ordering::Equal))
    };
    Ok(simplest.filter(is_it).unwrap_or(quotient))
}

pub(super) fn power(base: &Quantity, exponent: &Quantity, bits: usize) -> Outcome {
    if let &Quantity::Integer(exponent) = exponent {
        let size = whole_power(base, exponent.unsigned_abs())?;
        return if exponent < 0 { Quantity::ONE.over(&size) } else { Ok(size) };
    }
    match base.sign()? {
        Ordering::Less => return Err("a negative number has only whole powers"),
        Ordering::Equal if exponent.sign()? == Ordering::Greater => return Ok(Quantity::ZERO),
        Ordering::Equal => return Quantity::ONE.over(base),
        Ordering::Greater => {}
    }
    let fraction = exponent.ratio().filter(|exponent| !exponent.is_int());
    if let Some(fraction) = &fraction
        && let Some(root) = base.ratio().and_then(|base| exact_root(&base, fraction.denominator()))
    {
        power(&Quantity::exact(root), &Quantity::exact(fraction.numerator().clone().into()), bits)
    } else if fraction == Quantity::half().ratio() && bits <= USUAL_BITS {
        Quantity::inexact(base.real().sqrt())
    } else {
        exp(&exponent.times(&ln(base, bits)?)?, bits)
    }
}

/// By squaring, which turns to floats once a fraction is too long.
fn whole_power(base: &Quantity, exponent: u64) -> Outcome {
    (0..u64::BITS - exponent.leading_zeros()).rev().try_fold(Quantity::ONE, |power, bit| {
        let square = power.times(&power)?;
        if exponent >> bit & 1 == 1 { square.times(base) } else { Ok(square) }
    })
}

fn exact_root(base: &Ratio, degree: &UBig) -> Option<Ratio> {
    let degree = usize::try_from(degree).ok().filter(|&degree| degree <= length(base).min(MOST_BITS))?;
    let root = |power: &UBig| Some(power.nth_root(degree)).filter(|root| root.pow(degree) == *power);
    Some(Ratio::from_parts(root(&base.numerator().unsigned_abs())?.into(), root(base.denominator())?))
}
