//! A model's values as the exact numbers that a chain is made of.
//!
//! An irrational one is rounded. If every number is then off by at most the share e, a sum of products of m of them
//! is off by at most about m e, since none is negative.

use super::stage::Stage;
use crate::formula::{Quantity, UNDECIDED, USUAL_BITS, Wire};
use crate::number::{Float128, Ratio, Real, TENS};
use crate::ring::{Attempt, Failure};
use crate::{Number, input_error, limit_error};

/// A decimal of 19 digits is within 2 to this power of the truth.
const LOG2_DECIMAL_ERROR: i128 = -59;
/// The least and the greatest number are about 2 to this power, as for those that the user writes.
const LOG2_RANGE: i128 = 33_000;
/// Formulas are evaluated with so many bits more than the goal, and then again where they cancel.
const SPARE_BITS: [usize; 3] = [16, 400, 1920];
const MORE_BITS: Failure = Failure::Declined("the formulas cancel too far to meet `tol`; loosen it");

/// Rounds numbers, and keeps what that has cost.
pub(super) struct Rounder {
    /// The power of two that an error may be; `None` if only exact numbers will do.
    log2_goal: Option<i128>,
    pub bits: usize,
    is_last_try: bool,
    pub worst_error: Float128,
    /// A note on the first number that was taken to be 0.
    pub note: Option<String>,
}

impl Rounder {
    /// One for each try, in the order of their bits.
    pub(super) fn tries(log2_goal: Option<i128>) -> impl Iterator<Item = Self> {
        let needed = log2_goal.map_or(0, |goal| goal.unsigned_abs() as usize);
        (1..).zip(SPARE_BITS).map(move |(attempt, spare)| Self {
            log2_goal,
            bits: (needed + spare).max(USUAL_BITS),
            is_last_try: attempt == SPARE_BITS.len(),
            worst_error: Float128::ZERO,
            note: None,
        })
    }

    /// The value of a wire, or its failure.
    pub(super) fn value<'a>(&self, stage: &'a Stage, wire: Wire) -> Attempt<&'a Quantity> {
        match stage.value(wire) {
            Ok(value) => Ok(value),
            Err(UNDECIDED) if !self.is_last_try => Err(MORE_BITS),
            Err(_) => Err(stage.failure(wire).into()),
        }
    }

    pub(super) fn number(&mut self, stage: &Stage, wire: Wire) -> Attempt<Number> {
        let value = self.value(stage, wire)?;
        let takes_decimals = self.log2_goal.is_some_and(|goal| goal > LOG2_DECIMAL_ERROR);
        // A long fraction is slow to work with.
        let value = if takes_decimals { &value.clone().shortened(USUAL_BITS) } else { value };
        let log2_goal = match (value, self.log2_goal) {
            (&Quantity::Integer(whole), _) => return Ok(whole.into()),
            (Quantity::Fraction(fraction), _) => return Ok(Number::from_ratio(fraction.clone())),
            (_, Some(log2_goal)) => log2_goal,
            (_, None) => {
                let origin = stage.origin(wire, |value| value.as_ref().is_ok_and(|value| !value.is_exact()));
                let fault =
                    stage.linked.fault(origin, &format!("this is not a fraction{}", stage.when(origin)));
                return Err(input_error!(
                    "{}, so there is no exact answer; leave out `exact` and `mod`",
                    fault.message()
                )
                .into());
            }
        };
        let real = value.real();
        let size = real.magnitude();
        let radius = if let Quantity::Wide(ball) = value { ball.radius() } else { real.absolute_error() };
        let is_precise = radius <= size.scaled(log2_goal - 1);
        // More bits have been tried than any number needs whose size matters.
        let is_negligible = self.is_last_try && (size + radius).exponent() < -(SPARE_BITS[2] as i128) / 2;
        if is_precise && size.exponent() > LOG2_RANGE {
            return Err(stage
                .linked
                .fault(wire, &format!("this is beyond 10^10000{}", stage.when(wire)))
                .into());
        } else if is_precise && size.exponent() < -LOG2_RANGE || !is_precise && is_negligible {
            let origin = stage.origin(wire, |_| false);
            let why = format!(
                "a number is below 1e-280 and too small to be told from 0{}, so it is taken as 0",
                stage.when(wire)
            );
            self.note.get_or_insert_with(|| stage.linked.fault(origin, &why).to_string());
            return Ok(Number::ZERO);
        } else if !is_precise && self.is_last_try {
            let fault = stage.linked.fault(wire, &format!("this cancels too far{}", stage.when(wire)));
            return Err(limit_error!("{} to meet `tol`; loosen it", fault.message()).into());
        } else if !is_precise {
            return Err(MORE_BITS);
        }
        let rounding = if takes_decimals { Float128::ONE.scaled(LOG2_DECIMAL_ERROR) } else { Float128::ZERO };
        self.worst_error = self.worst_error.max(radius / size + rounding);
        Ok(match value {
            _ if takes_decimals => decimal(real),
            Quantity::Wide(ball) => Number::from_ratio(ball.midpoint()),
            _ => Number::from_ratio(size.ratio() * Ratio::from(if real < Real::ZERO { -1 } else { 1 })),
        })
    }
}

/// The nearest decimal of 19 digits, or of one more or less just beside a power of ten.
fn decimal(real: Real) -> Number {
    let size = real.magnitude();
    let places = 18 - (size.log2() * std::f64::consts::LOG10_2).floor() as i128;
    let power = places.unsigned_abs();
    let scale =
        TENS.get(power as usize).map_or_else(|| Float128::from(10).pow(power), |&ten| Float128::new(ten, 0));
    let (mantissa, exponent) = if places < 0 { size / scale } else { size * scale }.parts();
    let digits = ((mantissa >> (-exponent - 1)) + 1) >> 1;
    Number::decimal(real < Real::ZERO, digits as u64, -places as i16)
}
