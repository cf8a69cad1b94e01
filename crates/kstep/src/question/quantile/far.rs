//! Quantiles so far beyond the mixing time that the tail is geometric, with no search.
//!
//! Let u be the start, b the chance of ending at the next step, and N the fundamental matrix. The
//! chance of ending later than step k is `T_k = u A^k N b`. Put `h = N^2 b` and `g = N^3 b`, so that
//! `A g = g - h`, and suppose that `h / g` is within `r (1 +- s)` in every state. Then `A^k g` and
//! `A^k h` fall at the rate r (Collatz, 1942; Wielandt, 1950), and with `H_k = u A^k h`,
//!
//! ```text
//! ln H_k = ln(r u g) - r k +- (s + r k (s + r)).
//! ```
//!
//! `H_k` is the sum of `T_k, T_(k+1), ...`, which only fall. So `T_k` lies between
//! `(H_k - H_(k+m)) / m` and `(H_(k-m) - H_k) / m`, which are within a share of about
//! `r m / 2 + 2 s / (r m)` of `r H_k`. With m the first integer past `2 sqrt(s) / r`,
//!
//! ```text
//! ln T_k = ln(r^2 u g) - r k +- (2 sqrt(s) + 4 s + 2 r + r k (s + r)).
//! ```
//!
//! The quantile is the first k at which `T_k` is at most some t, so it is near `ln(r^2 u g / t) / r`.

use super::{FAR_QUANTILE, QuantileSearch};
use crate::Result;
use crate::matrix::{Vectors, members};
use crate::number::{Float128, NumberSystem, Real, Scalar};
use crate::plan::Planner;
use crate::problem::{Function, Problem};
use crate::question::context::evaluate;

/// Past this, elimination in 128 bits is too slow to be tried where a search could serve.
const MOST_STATES: usize = 2500;
/// The error of a quantile is about the square root of that of the moments.
const MOMENT_TOLERANCE: f64 = 1e-25;
/// The share of the query's tolerance that a quantile may take.
const TOLERANCE_SHARE: f64 = 1.0 / 8.0;
/// The bound is of first order, and is used only up to this size, both in `ln T_k` and in k. That
/// also keeps the window m below k.
const LARGEST_ERROR: f64 = 1e-3;
/// Covers the terms of second order, which [`LARGEST_ERROR`] keeps to a few thousandths of the first.
const SECOND_ORDER_MARGIN: f64 = 1.01;
/// Nine roundings of a double: one for the argument of a logarithm, and the rest for `ln_1p` itself.
const LOGARITHM_ERROR: f64 = 1e-15;

/// The positions of `N b`, `N^2 b` and `N^3 b` among the powers of the fundamental matrix.
const FIRST: usize = 0;
const SECOND: usize = 1;
const THIRD: usize = 2;

impl QuantileSearch<'_> {
    /// The quantile, if the tail pins it down to the tolerance.
    pub(super) fn by_tail(&self, planner: &mut Planner, mean: f64) -> Result<Option<Real>> {
        let moments = self.endings(Function::Fundamental(3));
        let operator = &planner.on_paths(moments)?;
        if operator.states > MOST_STATES && mean < FAR_QUANTILE || operator.varies_in_time() {
            return Ok(None);
        }
        let each = Vectors::units(members(&operator.live).map(|state| state as u32)).into();
        let [from_states, from_start] = planner.in_system(NumberSystem::Float(MOMENT_TOLERANCE), |planner| {
            [&each, &self.start].map(|left| evaluate(planner, Problem { operator, left, ..moments }))
        });
        let from_states = from_states?;
        let from_start = from_start?;
        let real = |value: &Scalar| value.real().unwrap_or(Real::ZERO);
        let rate =
            |state| real(&from_states.get([state, SECOND, 0])) / real(&from_states.get([state, THIRD, 0]));
        let tail = GeometricTail::new((0..operator.states).map(rate), real(&from_start.get([0, THIRD, 0])));

        let ever = real(&from_start.get([0, FIRST, 0])) + Real::from_ratio(&self.at_once[0]);
        let level = Real::from_ratio(self.level);
        let by_quantile = if self.context.query.given.is_some() { level * ever } else { level };
        Ok(tail.steps_until(ever - by_quantile, self.context.query.tolerance() * TOLERANCE_SHARE))
    }
}

/// The approximation `T_k = scale * exp(-rate * k)`.
struct GeometricTail {
    /// r: the least of `h / g`, as computed.
    rate: Float128,
    /// s: how far the true `h / g` can be from r in any state, relative to r.
    spread: f64,
    /// `r^2 u g`.
    scale: Real,
}

impl GeometricTail {
    /// From `h / g` in each state, which is at most 1, and `u g`.
    fn new(rates: impl Iterator<Item = Real>, third_moment: Real) -> Self {
        let mut least = Float128::ONE;
        let mut greatest = Float128::ZERO;
        let mut rate_error = 0.0f64;
        for rate in rates {
            least = least.min(rate.magnitude());
            greatest = greatest.max(rate.magnitude());
            rate_error = rate_error.max(rate.relative_error());
        }
        Self {
            rate: least,
            // An error is relative to its own rate, which is under twice the least wherever s is of use.
            spread: greatest.distance(least).over(least) + 2.0 * rate_error,
            scale: Real::new(least * least, 2.0 * Float128::ROUNDING) * third_moment,
        }
    }

    /// The first step at which the tail is at most `chance`, if it is known to the tolerance.
    fn steps_until(&self, chance: Real, tolerance: f64) -> Option<Real> {
        let ratio = self.scale / chance;
        // This is `r k`.
        let log_ratio = (ratio - Real::new(Float128::ONE, 0.0)).to_f64().ln_1p();
        let rate = self.rate.to_f64();
        // A relative error below a half moves a logarithm by less than twice as much.
        let log_error = self.log_error(log_ratio) + 2.0 * ratio.relative_error();
        // The term `r k r` of the logarithm is a share r of k. Twice that is counted.
        let error = log_error / log_ratio + 2.0 * rate + LOGARITHM_ERROR;
        let is_known = log_ratio > 0.0 && log_error < LARGEST_ERROR && error <= tolerance.min(LARGEST_ERROR);
        is_known.then(|| Real::new(Float128::from_f64(log_ratio) / self.rate, error * SECOND_ORDER_MARGIN))
    }

    /// Bounds the error of `ln T_k` where `r k` is `log_ratio`, but for the term `r k r`.
    ///
    /// With one more r, since a quantile is a whole step, that error is `2 sqrt(s) + (4 + r k) s + 3 r`.
    /// Let `z = (8 + 4 r k) s`, which is below 1 wherever the bound is used. Then `2 sqrt(s)` and
    /// `(4 + r k) s` are each below `sqrt(z)`, so `6 sqrt(z) + 6 r` is at least twice the error.
    fn log_error(&self, log_ratio: f64) -> f64 {
        let z = (8.0 + 4.0 * log_ratio) * self.spread;
        6.0 * z.sqrt() + 6.0 * self.rate.to_f64()
    }
}
