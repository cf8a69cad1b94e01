//! The top eigenvalue of B, whose relative error a power `B^m` magnifies m times.
//!
//! The top Ritz value has the precision of doubles. Where that is too little, the Rayleigh quotient
//! `rho = <x, B x> / <x, x>` of the Ritz vector x is taken in 128 bits. With the relative residual
//! `r = |B x - rho x| / (rho |x|)`, its relative error is at most `r^2 / gap` (Kato, 1949; Temple, 1928).

use super::basis::{self, Basis, Iterations};
use super::hidden_modes::{TopMode, rule_out_above};
use super::space::InnerProductSpace;
use super::spectrum::Polynomial;
use crate::kernel::Cones;
use crate::matrix::Block;
use crate::method::Job;
use crate::number::{Float128, ROUNDING};
use crate::problem::Run;
use crate::ring::{Attempt, Extended, Failure};

const RITZ_VALUE_ERROR: f64 = 24.0 * ROUNDING;
/// The shares of the tolerance that the top Ritz value, and the Rayleigh quotient, may use up.
const RITZ_VALUE_SHARE: f64 = 1.0 / 4.0;
const RAYLEIGH_SHARE: f64 = 1.0 / 8.0;
/// The weights of the inner product are doubles, and their error enters the quotient times the residual.
const WEIGHT_ERROR: f64 = 64.0 * ROUNDING;
/// The rounding of the quotient itself.
const QUOTIENT_ERROR: f64 = 1e-31;
const MOST_POWER_ITERATIONS: usize = 64;
/// A Ritz value this near to 1 may be 1 exactly.
const NEARLY_ONE: f64 = 1e-13;
/// Symmetry may hide a mode a few times slower than the slowest that was seen, which does no harm. So
/// only those within this share of the gap are ruled out, or within this gap if that is less.
const HARMFUL_SHARE_OF_GAP: f64 = 1.0 / 16.0;
const WIDEST_HARMFUL_GAP: f64 = 1e-3;
/// A mode that gains less than e to half this power on the top one stays within the noise.
const HARMLESS_GROWTH: f64 = 8.0;

pub(super) fn needs_refining(job: &Job) -> bool {
    let m = job.run().function.horizon() as f64 / 2.0;
    m * RITZ_VALUE_ERROR > job.tolerance() * RITZ_VALUE_SHARE
}

pub(super) struct TopEigenvalue {
    pub value: Float128,
    /// Relative.
    pub error: f64,
}

impl TopEigenvalue {
    /// Declines unless no mode that the iteration has missed can matter.
    pub(super) fn find(
        space: &InnerProductSpace,
        run: &Run,
        colours: Option<&[bool]>,
        basis: &Basis,
        tolerance: f64,
    ) -> Attempt<Self> {
        let spectrum = &basis.spectrum;
        let most = Iterations::around(spectrum.len()).most;
        if !space.refines_top {
            let threshold = spectrum.top * (HARMLESS_GROWTH / run.function.horizon().max(1) as f64).exp();
            // A constant input has a fair part in the top mode, which is positive.
            let may_hide =
                !matches!(run.input, Block::Everywhere(_)) && threshold < run.operator.growth().powi(2);
            if may_hide {
                rule_out_above(threshold, space, run, None, most)?;
            }
            return Ok(Self { value: Float128::from_f64(spectrum.top), error: RITZ_VALUE_ERROR });
        }

        let mut only_the_top =
            spectrum.coefficients(Polynomial { m: u128::MAX, summed: false }, Float128::ONE);
        // The last ones are below the rounding of the sum.
        let least = ROUNDING * only_the_top.iter().map(|entry| entry.abs()).sum::<f64>();
        only_the_top
            .truncate(only_the_top.iter().rposition(|entry| entry.abs() >= least).map_or(1, |last| last + 1));
        let ritz_vector = basis::combinations(space, run, basis, &[only_the_top])?.swap_remove(0);
        let harmful_gap = (spectrum.spectral_gap * HARMFUL_SHARE_OF_GAP).min(WIDEST_HARMFUL_GAP);
        let top_mode = TopMode { vector: &ritz_vector, colours };
        rule_out_above(spectrum.top * (1.0 - harmful_gap), space, run, Some(top_mode), most)?;
        if (spectrum.top - 1.0).abs() < NEARLY_ONE && run.operator.keeps_everyone(space.budget)? {
            return Ok(Self { value: Float128::ONE, error: 0.0 });
        }
        Self::refine(space, run, ritz_vector, spectrum.spectral_gap, tolerance)
    }

    /// Power iteration in 128 bits, of which each round smooths away more of the doubles' noise.
    fn refine(
        space: &InnerProductSpace,
        run: &Run,
        ritz_vector: Vec<f64>,
        gap: f64,
        tolerance: f64,
    ) -> Attempt<Self> {
        let mut stepper = space.kernel_in(Extended, run, Cones::None)?.stepper;
        stepper.keep_dense();
        for (slot, entry) in stepper.vector().iter_mut().zip(ritz_vector) {
            *slot = Float128::from_f64(entry.max(0.0));
        }
        stepper.refresh();
        let weights = space.weights.iter().map(|&weight| Float128::from_f64(weight)).enumerate();
        let weights: Vec<(usize, Float128)> = weights.filter(|(_, weight)| !weight.is_zero()).collect();
        let polynomial = Polynomial { m: run.function.horizon() / 2, summed: run.function.is_sum() };

        for _ in 0..MOST_POWER_ITERATIONS {
            let x = stepper.vector().to_vec();
            stepper.advance(2, space.budget);
            let Some(quotient) = Self::rayleigh_quotient(&weights, &x, stepper.vector(), gap) else { break };
            if quotient.error * polynomial.condition(quotient.value) <= tolerance * RAYLEIGH_SHARE {
                return Ok(quotient);
            }
            space.budget.tick(1.0)?;
        }
        Err(Failure::Declined("the top eigenvalue is not known closely enough for so many steps"))
    }

    fn rayleigh_quotient(
        weights: &[(usize, Float128)],
        x: &[Float128],
        bx: &[Float128],
        gap: f64,
    ) -> Option<Self> {
        let weighted_sum = |term: &dyn Fn(Float128, Float128) -> Float128| {
            weights.iter().map(|&(slot, weight)| weight * term(x[slot], bx[slot])).sum::<Float128>()
        };
        let x_bx = weighted_sum(&|x, bx| x * bx);
        if x_bx.is_zero() {
            return None;
        }
        let value = x_bx / weighted_sum(&|x, _| x * x);
        let r_squared = weighted_sum(&|x, bx| bx.distance(x * value).pow(2)).over(x_bx * value);
        Some(Self { value, error: r_squared / gap + r_squared.sqrt() * WEIGHT_ERROR + QUOTIENT_ERROR })
    }
}
