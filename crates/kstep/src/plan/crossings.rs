//! Whether one sweep should find where the results of many starts pass their bounds.

use super::{Planner, legs, unless_declined};
use crate::answer::Stage;
use crate::method::resolvent::FEWEST_STEPS;
use crate::method::sweep::{self, Sweep};
use crate::method::{ALGORITHMS, Algorithm};
use crate::number::Real;
use crate::problem::{Arithmetic, Bracket, Function, Problem};
use crate::words::Keywords;
use crate::{Method, Result};

/// A search from one start takes about so many problems, each of which takes at least so long to plan.
const PROBLEMS_A_SEARCH: f64 = 3.0;
const PLANNING_SECONDS: f64 = 20e-6;
/// What each step takes for each start that is watched.
const WATCHING_SECONDS: f64 = 3e-9;

impl Planner<'_> {
    /// For each left vector, the first step up to the problem's last at which a power has fallen to its bound,
    /// or a sum has risen to it. The results must be monotone, and floating. `None` if a search from each
    /// vector should be the quicker.
    pub(crate) fn crossings(&mut self, problem: Problem, bounds: &[Real]) -> Result<Option<Vec<Bracket>>> {
        if legs::suit(problem) || !self.allows(Method::Sweep) {
            return Ok(None);
        }
        let began = self.budget.elapsed();
        // Every step is read, so both parities are named. Otherwise a board might keep only one colour.
        let last = problem.function.horizon().max(1);
        let steps = [last - 1, last];
        let function =
            if problem.function.is_sum() { Function::Sum(&steps) } else { Function::Power(&steps) };
        let mut job = self.job(Problem { function, ..problem }.backward());
        // For one start on a board, a search can tile its steps and follow the light cone.
        if job.reduced.states == 0 || bounds.len() == 1 && job.reduced.matrix().is_none() {
            return Ok(None);
        }
        if last >= FEWEST_STEPS {
            job.study_graph(self.budget)?;
        }
        let watching = last as f64 * WATCHING_SECONDS * bounds.len().min(job.reduced.states) as f64;
        let seconds = sweep::seconds_in_doubles(&job) + watching;
        let methods = ALGORITHMS.iter().flat_map(|algorithm| {
            let arithmetics = algorithm.arithmetics(self.system).unwrap_or_default();
            arithmetics.into_iter().filter_map(|arithmetic| algorithm.cost(&job, arithmetic).ok())
        });
        let of_one = methods.map(|cost| cost.seconds).fold(f64::INFINITY, f64::min) + PLANNING_SECONDS;
        let bytes = sweep::bytes_in_doubles(&job);
        if seconds > self.budget.seconds_left().min(PROBLEMS_A_SEARCH * of_one * bounds.len() as f64)
            || !self.budget.limits().fits(bytes)
        {
            return Ok(None);
        }
        let brackets = unless_declined(sweep::crossings(&job, bounds, self.budget))?;
        self.stages.extend(brackets.is_some().then(|| Stage {
            reductions: job.reductions(Arithmetic::Double),
            method: Sweep.method().word(),
            arithmetic: Arithmetic::Double.name(),
            why: "one sweep finds where every start crosses the level",
            seconds: self.budget.elapsed() - began,
            ..Stage::default()
        }));
        Ok(brackets)
    }
}
