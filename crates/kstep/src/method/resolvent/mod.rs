//! Far powers from the resolvent `(z - A)^-1`: a few eliminations and some tens of solves, at any k.
//!
//! It serves any model that elimination can, however slowly it mixes and whether or not it is reversible.
//!
//! 1. [`search`] brings the shift z down to the Perron root, and [`tilt`] scales a drift away.
//! 2. If one mode is left, [`one_mode`] answers with a proved error.
//! 3. Otherwise the states are lifted to count the steps modulo their [`period`], and z moves to the saddle point
//!    of the latest result that is open. [`projection`] or [`contour`] then answers it and its neighbours, with an
//!    estimated error. That is repeated for the results that are left.
//! 4. Unless the walk is reversible, [`waves`] are ruled out first.

mod contour;
mod cost;
mod gap;
mod lift;
mod one_mode;
mod period;
mod powers;
mod projection;
mod search;
mod system;
mod table;
mod tilt;
mod waves;

pub(super) use cost::widest_cut;
pub(crate) use powers::FarPowers;

use super::sweep::Sweep;
use super::{Algorithm, Cost, Job, Reason};
use crate::Method;
use crate::budget::Budget;
use crate::number::NumberSystem;
use crate::problem::{Arithmetic, Function, Outcome};
use crate::ring::{Attempt, Failure};

/// Earlier steps are swept, since the fastest modes have not yet died.
pub(crate) const FEWEST_STEPS: u128 = 2048;

pub(crate) struct ShiftAndInvert;

impl Algorithm for ShiftAndInvert {
    fn method(&self) -> Method {
        Method::Resolvent
    }

    fn arithmetics(&self, numbers: NumberSystem) -> Result<Vec<Arithmetic>, Reason> {
        numbers.tolerance().map(|_| vec![Arithmetic::Double]).ok_or("it works in floating point only")
    }

    fn cost(&self, job: &Job, _: Arithmetic) -> Result<Cost, Reason> {
        if job.run().function.horizon() < FEWEST_STEPS {
            return Err("it needs thousands of steps");
        } else if !job.may_estimate && job.run().function.is_sum() {
            return Err("its sums are only estimates");
        }
        cost::of(job).ok_or("the graph has not been studied")
    }

    fn run(&self, job: &Job, _: Arithmetic, budget: &Budget) -> Attempt<Outcome> {
        let function = job.run().function;
        let (early, late) =
            function.steps().split_at(function.steps().partition_point(|&step| step < FEWEST_STEPS));
        let mut powers = FarPowers::new(job, budget)?;
        let results = powers.at(late, job.tolerance(), budget)?;
        let mut outcome = sweep(job, function.at(early), budget)?;
        for (position, results) in (early.len()..).zip(results) {
            for (probe, result) in results.into_iter().enumerate().filter(|(_, result)| !result.is_zero()) {
                outcome.push_real(position, probe, result, budget)?;
            }
        }
        outcome.estimated = powers.is_estimate;
        outcome.remark = Some(powers.remark());
        outcome.reductions = Some(job.reduced.reductions_with(job.reduced.fold));
        Ok(outcome)
    }
}

fn sweep(job: &Job, function: Function, budget: &Budget) -> Attempt<Outcome> {
    if function.len() == 0 {
        return Ok(Outcome::default());
    }
    let mut reduced = job.reduced.clone();
    reduced.run.function = function;
    let job = Job::new(reduced, job.numbers, job.may_fold, job.may_estimate);
    match Sweep.run(&job, Arithmetic::Double, budget) {
        Err(Failure::Declined(_)) => Sweep.run(&job, Arithmetic::Extended, budget),
        done => done,
    }
}
