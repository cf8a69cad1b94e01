//! Narrowing a late quantile along a curve that is cheap to read at any step.
//!
//! Newton's method on the logarithm of the curve comes near in a few readings, whether the tail is geometric or
//! normal. Bisection then finds the last step that is surely too early, and the first that surely is not.

use super::{LADDER, QuantileSearch, tighten};
use crate::Result;
use crate::number::{Real, Scalar};
use crate::plan::{Curve, Planner};
use crate::problem::Bracket;

/// The error that is aimed at, since it takes far more digits to tell a step from the next than to print it.
const GOAL: f64 = 2e-12;
const MOST_NEWTON_STEPS: usize = 40;
/// One of them changes the step by at most this factor.
const LONGEST_STRIDE: f64 = 3.0;
/// A slope is taken over this share of the steps, and over a multiple of all short periods.
const SLOPE_SHARE: f64 = 1e-5;
const COMMON_PERIOD: u128 = 60;
const FARTHEST: f64 = 1e24;

struct LateSearch<'a, 'b> {
    planner: &'a mut Planner<'b>,
    curve: Curve,
    /// What the curve must fall or rise to.
    bound: Real,
    falls: bool,
    bracket: Bracket,
}

impl QuantileSearch<'_> {
    /// What is known of the quantile by such a curve, if there is one. The mean is the first guess.
    pub(super) fn bracket_late(&self, planner: &mut Planner, mean: &Scalar) -> Result<Bracket> {
        let Some(mean) = mean.real().map(Real::to_f64).filter(|&mean| mean < FARTHEST && !self.is_small())
        else {
            return Ok(Bracket::OPEN);
        };
        planner.in_system(LADDER[0], |planner| {
            let guess = [mean as u128];
            let Some(curve) = planner.curve(self.watched(&guess))? else { return Ok(Bracket::OPEN) };
            let bound = self.bounds(planner)?.and_then(|bounds| bounds.first().copied());
            let Some(bound) = bound.filter(|&bound| bound > Real::ZERO) else { return Ok(Bracket::OPEN) };
            let mut search =
                LateSearch { planner, curve, bound, falls: self.goes_by_survival(), bracket: Bracket::OPEN };
            if let Some(near) = search.approach(guess[0])? {
                search.close_in(near)?;
            }
            Ok(search.bracket)
        })
    }
}

fn slope_width(step: u128) -> u128 {
    ((step as f64 * SLOPE_SHARE) as u128).max(1).next_multiple_of(COMMON_PERIOD)
}

impl LateSearch<'_, '_> {
    fn read(&mut self, steps: &[u128]) -> Result<Option<Vec<Real>>> {
        let values = self.planner.along(&mut self.curve, steps, GOAL)?;
        for (&step, &value) in steps.iter().zip(values.iter().flatten()) {
            let margin = if self.falls { self.bound - value } else { value - self.bound };
            tighten(&mut self.bracket, step, &Scalar::Real(margin));
        }
        Ok(values)
    }

    /// A step near the quantile.
    fn approach(&mut self, mut step: u128) -> Result<Option<u128>> {
        for _ in 0..MOST_NEWTON_STEPS {
            let width = slope_width(step);
            let Some(values) = self.read(&[step, step + width])? else { break };
            let stride = (self.bound / values[0]).log10() / (values[1] / values[0]).log10() * width as f64;
            if stride.abs() <= width as f64 {
                return Ok(Some(step));
            }
            // A curve that is flat in doubles still says which way to go.
            let stride = if stride.is_nan() { f64::INFINITY } else { stride.abs() };
            let now = step as f64;
            let next = match self.bracket.low > step {
                true => (now + stride).min(now * LONGEST_STRIDE),
                false => (now - stride).max(now / LONGEST_STRIDE),
            };
            step = match self.bracket {
                Bracket { low, high: Some(high) } if !(low..high).contains(&(next as u128)) => {
                    low.midpoint(high)
                }
                _ => next.min(FARTHEST) as u128,
            };
        }
        Ok(None)
    }

    fn close_in(&mut self, near: u128) -> Result<()> {
        let width = 4 * slope_width(near);
        if self.read(&[near - width, near + width])?.is_none() {
            return Ok(());
        }
        for seeks_high in [false, true] {
            let Bracket { mut low, high: Some(mut high) } = self.bracket else { break };
            while low < high {
                let middle = low.midpoint(high);
                if self.read(&[middle])?.is_none() {
                    return Ok(());
                }
                let is_early =
                    if seeks_high { self.bracket.high > Some(middle) } else { self.bracket.low > middle };
                if is_early { low = middle + 1 } else { high = middle }
            }
        }
        Ok(())
    }
}
