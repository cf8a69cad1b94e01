//! Lanczos iteration, for reversible models: about as many sweeps as the model is wide, at any k.
//!
//! A reversible operator A is self-adjoint under its reversible measure. The iteration runs on `B = A^2`,
//! which has no negative eigenvalue, so that a bipartite walk needs no special care. With Q its basis
//! and T its tridiagonal matrix (Druskin and Knizhnerman, 1989; Saad, 1992),
//!
//! ```text
//! u A^(2m + e) v  ~  |v| (u A^e Q) T^m (1, 0, ..., 0)',    e = 0 or 1
//! ```
//!
//! and a sum of powers is two such geometric sums, over the even and the odd steps.
//!
//! The error cannot be proved entry by entry, so it is estimated, and every constant in it is empirical.
//!
//! 1. A large k magnifies the error of the top eigenvalue, which is then found again in 128 bits. Slow modes
//!    that the iteration could have missed are ruled out, but for a chance of about 1e-5.
//! 2. The noise in the basis is first estimated as a multiple of the vector's norm.
//! 3. If that misses the tolerance, the work is done again with other roundings and more iterations, and the
//!    noise is taken as a multiple of the difference.
//! 4. If that misses too, the last steps of both runs are swept, which smooths the noise in small results.
//!
//! Wherever a check fails, the method declines.

mod basis;
mod connected;
mod cost;
mod estimate;
mod hidden_modes;
mod measure;
mod results;
mod space;
mod spectrum;
mod top_eigenvalue;

use basis::{Basis, Iterations};
use connected::Connected;
use estimate::Estimator;
use results::Projection;
use space::InnerProductSpace;
use top_eigenvalue::TopEigenvalue;

use super::{Algorithm, Cost, Job, Reason};
use crate::Method;
use crate::budget::Budget;
use crate::kernel::Cones;
use crate::number::{Float128, NumberSystem, Ratio};
use crate::operator::Moves;
use crate::problem::{Arithmetic, Outcome, Run};
use crate::ring::{Attempt, Failure};

const IRREVERSIBLE: Reason = "the walk is not reversible";
const FINEST_TOLERANCE: f64 = 1e-13;
/// The binary logarithm of the smallest input whose square surely does not underflow.
const LEAST_LOG2_INPUT: f64 = -400.0;
/// Where small results fail, this many of the last products with B are swept, which smooths noise away.
const SMOOTHING_PRODUCTS: u64 = 128;
/// Smoothing is done anew for each step, so it serves no more than these.
const MOST_SMOOTHED_STEPS: usize = 16;
/// Smoothing is not rescaled, so it may change the vector's size by no more than this many bits.
const MOST_SMOOTHING_BITS: f64 = 850.0;

pub(super) struct Krylov;

impl Algorithm for Krylov {
    fn method(&self) -> Method {
        Method::Krylov
    }

    fn arithmetics(&self, numbers: NumberSystem) -> Result<Vec<Arithmetic>, Reason> {
        numbers.tolerance().map(|_| vec![Arithmetic::Double]).ok_or("it works in floating point only")
    }

    fn cost(&self, job: &Job, _: Arithmetic) -> Result<Cost, Reason> {
        if matches!(&job.run().operator.moves, Moves::Grid(grid) if !grid.is_symmetric()) {
            return Err(IRREVERSIBLE);
        } else if job.tolerance() < FINEST_TOLERANCE {
            return Err("doubles cannot meet the tolerance");
        }
        Ok(cost::of(job))
    }

    fn run(&self, job: &Job, _: Arithmetic, budget: &Budget) -> Attempt<Outcome> {
        let refines_top = top_eigenvalue::needs_refining(job);
        // A part that the probes cannot see might outgrow the rest, and drown it.
        let Connected { run, colours } = match refines_top || has_holes(job.run()) {
            true => Connected::parts_of(job.run()),
            false => Connected::unexamined(job.run()),
        };
        let (space, kernel) = InnerProductSpace::new(&run, job.may_fold, refines_top, budget)?;
        let vector_error = kernel.input.error + kernel.reader.values.error;
        let input_is_in_range = kernel.input.least_log2 > LEAST_LOG2_INPUT;
        let lanczos = space.lanczos(kernel);
        if lanczos.start_norm == 0.0 && input_is_in_range {
            return Ok(Outcome::default());
        }

        let basis = Basis::build(&space, &run, lanczos, Iterations::around(cost::iterations(job) as usize))?;
        let top = TopEigenvalue::find(&space, &run, colours.as_deref(), &basis, job.tolerance())?;
        let projection = Projection { space: &space, run: &run, basis: &basis, top: top.value, scale: 1.0 };
        let estimator = Estimator {
            projection: &projection,
            top_error: top.error,
            vector_error,
            tolerance: job.tolerance(),
        };
        let results = projection.results(0)?;
        match estimator.by_norm(&results) {
            Err(Failure::Declined(_)) => check_by_second_run(&estimator, &results),
            verdict => verdict,
        }
    }
}

/// Whether some cell of a board is not live, so that it may fall into parts.
fn has_holes(run: &Run) -> bool {
    matches!(&run.operator.moves, Moves::Grid(grid) if run.operator.states < grid.open.len())
}

/// Does the work again on a multiple of the operator, and for a few more iterations.
fn check_by_second_run(estimator: &Estimator, first_results: &results::Results) -> Attempt<Outcome> {
    let first = estimator.projection;
    let space = first.space;
    // A factor that is no power of two changes every rounding.
    let factor = Ratio::from_parts(29.into(), 31u8.into());
    let scale = factor.to_f64().value();
    let mut run = first.run.clone();
    run.operator.factor *= factor;
    let lanczos = space.lanczos(space.kernel(&run, Cones::Growing)?);
    let basis = Basis::build(space, &run, lanczos, Iterations::a_little_over(first.basis.len()))?;
    // Unless it was found again, each run's top eigenvalue is only that of its own basis.
    let top =
        if space.refines_top { first.top } else { Float128::from_f64(basis.spectrum.top / scale / scale) };
    let second = Projection { space, run: &run, basis: &basis, top, scale };

    match second.results(0).and_then(|results| estimator.by_agreement(first_results, &results)) {
        Err(Failure::Declined(_)) if may_smooth(first) => {
            estimator.by_agreement(&first.results(SMOOTHING_PRODUCTS)?, &second.results(SMOOTHING_PRODUCTS)?)
        }
        verdict => verdict,
    }
}

fn may_smooth(projection: &Projection) -> bool {
    let function = projection.run.function;
    !function.is_sum()
        && function.len() <= MOST_SMOOTHED_STEPS
        && function.steps()[0] > 2 * u128::from(SMOOTHING_PRODUCTS)
        && projection.top.log2().abs() * (SMOOTHING_PRODUCTS as f64) < MOST_SMOOTHING_BITS
}
