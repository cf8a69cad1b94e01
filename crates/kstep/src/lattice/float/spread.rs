//! How far a sum of steps strays from its mean, by Bernstein's inequality.
//!
//! With V its variance and b the longest deviation of a step, it is ever d to one side with a chance of at most
//!
//! ```text
//! exp(-d^2 / (2 (V + b d / 3))).
//! ```

use std::f64::consts::LOG2_E;

use crate::lattice::Span;
use crate::number::Float128;

/// It covers the roundings of a variance, and of a mean as a share of the longest walk.
const SAFETY: f64 = 1.01;
const MEAN_ERROR: f64 = 1e-12;
/// Below this, a double has too few digits for the logarithm of a bound.
const LEAST_LOG: f64 = -4e9;

/// A number that `exp(log)` does not pass.
pub(super) fn above_exp(log: f64) -> Float128 {
    if log == f64::NEG_INFINITY {
        Float128::ZERO
    } else {
        Float128::ONE.scaled((log * LOG2_E).ceil() as i128 + 1)
    }
}

/// What Bernstein's inequality needs of a sum of steps. It also bounds the farthest that the sum strays on the way.
pub(super) struct Spread {
    pub variance: f64,
    longest_deviation: f64,
}

impl Spread {
    /// Also gives the mean of a step.
    pub(super) fn new(parts: &[i128], chances: &[f64], steps: f64) -> (Self, f64) {
        let terms = || parts.iter().zip(chances).map(|(&part, chance)| (part as f64, chance.abs()));
        let mean: f64 = terms().map(|(part, chance)| part * chance).sum();
        let variance =
            SAFETY * steps * terms().map(|(part, chance)| chance * (part - mean).powi(2)).sum::<f64>();
        let longest_deviation = SAFETY * terms().map(|(part, _)| (part - mean).abs()).fold(0.0, f64::max);
        (Self { variance, longest_deviation }, mean)
    }

    /// The logarithm of a bound on the chance of straying so far to one side.
    fn log_tail(&self, distance: f64) -> f64 {
        if distance <= 0.0 {
            0.0
        } else {
            -distance * distance / (2.0 * (self.variance + self.longest_deviation * distance / 3.0))
        }
    }

    /// The distance at which that is `-depth`.
    pub(super) fn distance(&self, depth: f64) -> f64 {
        let linear = depth * self.longest_deviation / 3.0;
        linear + (linear * linear + 2.0 * depth * self.variance).sqrt()
    }
}

/// Bounds the chance that a walk leaves a span on the way.
pub(in crate::lattice) fn escape(parts: &[i128], chances: &[f64], steps: f64, inside: Span) -> Float128 {
    let (spread, mean) = Spread::new(parts, chances, steps);
    let doubt = MEAN_ERROR * steps * (mean.abs() + spread.longest_deviation);
    let swept = Span::around(parts.iter().copied()).swept(steps as u128 + (steps * MEAN_ERROR) as u128);
    let below = (swept.first < inside.first).then(|| (steps * mean).min(0.0) - inside.first as f64);
    let above = (swept.last > inside.last).then(|| inside.last as f64 - (steps * mean).max(0.0));
    let tail = |distance: f64| above_exp(spread.log_tail(distance - doubt).max(LEAST_LOG));
    below.into_iter().chain(above).map(tail).sum()
}

/// The ends of a walk that are likely or within a margin of those, and a bound on the chance of all the others.
pub(in crate::lattice) fn likely_ends(
    parts: &[i128],
    chances: &[f64],
    steps: u128,
    margin: i128,
    depth: f64,
) -> (Span, Float128) {
    let (spread, mean) = Spread::new(parts, chances, steps as f64);
    let distance = spread.distance(depth) + margin as f64;
    let half = (distance + MEAN_ERROR * steps as f64 * (mean.abs() + spread.longest_deviation)) as i128 + 2;
    let middle = (steps as f64 * mean) as i128;
    let support = Span::around(parts.iter().copied()).times(steps);
    let ends = Span { first: middle - half, last: middle + half }.meet(support);
    (
        ends,
        if ends == support {
            Float128::ZERO
        } else {
            above_exp(spread.log_tail(distance).max(LEAST_LOG)).scaled(1)
        },
    )
}
