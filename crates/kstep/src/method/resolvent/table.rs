//! The results that are sought, and which of them are still open.

use std::ops::RangeInclusive;

use crate::budget::Budget;
use crate::number::Real;
use crate::ring::Attempt;

pub(super) struct Table<'a> {
    pub steps: &'a [u128],
    /// By step, then by probe.
    pub results: Vec<Vec<Option<Real>>>,
    pub tolerance: f64,
    /// The error that is aimed at, which may be less.
    pub goal: f64,
}

impl Table<'_> {
    /// The positions of the step and the probe of each result that is missing, from the last step.
    pub(super) fn open(&self) -> impl Iterator<Item = (usize, usize)> {
        let of_step = |step: usize| {
            self.results[step]
                .iter()
                .enumerate()
                .filter(|(_, result)| result.is_none())
                .map(move |(probe, _)| (step, probe))
        };
        (0..self.steps.len()).rev().flat_map(of_step)
    }

    fn is_wanting(&self, result: &Option<Real>) -> bool {
        result.is_none_or(|result| result.relative_error() > self.goal)
    }

    /// Takes the results that meet the tolerance and are better than those it has, and tells how many.
    pub(super) fn fill<F: Fn(usize) -> Option<Real>>(
        &mut self,
        steps: RangeInclusive<u128>,
        at: impl Fn(u128) -> F,
        budget: &Budget,
    ) -> Attempt<usize> {
        let mut filled = 0;
        for (position, &step) in self.steps.iter().enumerate().filter(|(_, step)| steps.contains(step)) {
            if !self.results[position].iter().any(|result| self.is_wanting(result)) {
                continue;
            }
            budget.check()?;
            let of_probe = at(step);
            for probe in 0..self.results[position].len() {
                let known = self.results[position][probe];
                let bound = known.map_or(self.tolerance, |known| known.relative_error() / 2.0);
                if self.is_wanting(&known)
                    && let Some(result) = of_probe(probe).filter(|result| result.relative_error() <= bound)
                {
                    self.results[position][probe] = Some(result);
                    filled += 1;
                }
            }
        }
        Ok(filled)
    }

    pub(super) fn wants(&self, steps: RangeInclusive<u128>) -> bool {
        let mut rows = self.steps.iter().zip(&self.results).filter(|(step, _)| steps.contains(step));
        rows.any(|(_, results)| results.iter().any(|result| self.is_wanting(result)))
    }
}
