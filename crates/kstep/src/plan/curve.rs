//! One result as a function of the step, for a search that asks for it again and again.

use super::powers::Candidate;
use super::{Planner, legs, unless_declined};
use crate::answer::Stage;
use crate::method::resolvent::{FEWEST_STEPS, FarPowers};
use crate::number::Real;
use crate::problem::{Arithmetic, Problem};
use crate::words::Keywords;
use crate::{Method, Result};

/// Any other method starts afresh in each of about so many rounds.
const ROUNDS_A_SEARCH: f64 = 6.0;

pub(crate) struct Curve {
    powers: FarPowers,
    /// The position of its stage in the plan.
    stage: usize,
}

impl Planner<'_> {
    /// For a problem with one vector on each side, if the resolvent is the quickest way to a search about its step.
    pub(crate) fn curve(&mut self, problem: Problem) -> Result<Option<Curve>> {
        if !self.allows(Method::Resolvent) || legs::suit(problem) || problem.function.horizon() < FEWEST_STEPS
        {
            return Ok(None);
        }
        let began = self.budget.elapsed();
        let mut job = self.job(problem.backward());
        job.study_graph(self.budget)?;
        let candidates = self.candidates(&job);
        let (own, others): (Vec<&Candidate>, Vec<_>) =
            candidates.iter().partition(|candidate| candidate.method() == Method::Resolvent);
        let rivals = others
            .iter()
            .map(|candidate| ROUNDS_A_SEARCH * candidate.seconds())
            .fold(f64::INFINITY, f64::min);
        if !own.iter().any(|candidate| self.can_run(candidate, 1) && candidate.seconds() < rivals) {
            return Ok(None);
        }
        let Some(mut powers) = unless_declined(FarPowers::new(&job, self.budget))? else { return Ok(None) };
        powers.serves_a_search = true;
        self.stages.push(Stage {
            reductions: job.reduced.reductions_with(job.reduced.fold),
            method: Method::Resolvent.word(),
            arithmetic: Arithmetic::Double.name(),
            why: "it serves every step of a search",
            seconds: self.budget.elapsed() - began,
            ..Stage::default()
        });
        Ok(Some(Curve { powers, stage: self.stages.len() - 1 }))
    }

    /// The results at some ascending steps, to a goal for their error if that comes easily. `None` if it cannot serve.
    pub(crate) fn along(
        &mut self,
        curve: &mut Curve,
        steps: &[u128],
        goal: f64,
    ) -> Result<Option<Vec<Real>>> {
        if steps[0] < FEWEST_STEPS {
            return Ok(None);
        }
        let began = self.budget.elapsed();
        let results = unless_declined(curve.powers.at(steps, goal, self.budget))?;
        let stage = &mut self.stages[curve.stage];
        stage.seconds += self.budget.elapsed() - began;
        stage.remark = Some(curve.powers.remark());
        self.estimated |= results.is_some() && curve.powers.is_estimate;
        Ok(results.map(|results| results.concat()))
    }
}
