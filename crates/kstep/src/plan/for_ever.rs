//! Horizons so long that the answer is the one for ever, proved by what is still alive.
//!
//! Let `t = N 1` hold the mean lifetimes, and H be the greatest. Then `A t = t - 1 <= (1 - 1/H) t`, so
//!
//! ```text
//! u N v - u (I + A + ... + A^(k-1)) v = u A^k N v <= |u|_1 |v|_inf H (1 - 1/H)^k.
//! ```
//!
//! A power is treated alike, with t the time to enter a closed class. All but such a share of the walkers have
//! entered one by step k/2, and there the least and the greatest entry of `A^(k/2) v` bracket every later step.

use std::f64::consts::LOG2_E;

use super::{Planner, Solved};
use crate::answer::Stage;
use crate::matrix::{Block, Vectors, members};
use crate::number::{Float128, NumberSystem, Ratio, Real, Scalar};
use crate::operator::Operator;
use crate::problem::{Entry, Function, Outcome, Problem};
use crate::reduce::{Reduced, prune};
use crate::{ErrorKind, Result};

/// The shares of the tolerance for the answer for ever, and within that for the brackets of closed classes.
const LIMIT_SHARE: f64 = 0.8;
const BRACKET_SHARE: f64 = 0.25;
/// Before so many of the longest mean lifetimes, too many may be alive for any tolerance.
const FEWEST_LIFETIMES: f64 = 20.0;
const MOST_MIXING_CLASSES: usize = 16;
const WHY: &str = "so many steps are as good as for ever";

/// About what it takes.
pub(super) fn seconds(reduced: &Reduced) -> f64 {
    const CALL_SECONDS: f64 = 1e-4;
    const STATE_SECONDS: f64 = 2e-6;
    const ENTRY_SECONDS: f64 = 0.5e-6;
    CALL_SECONDS + STATE_SECONDS * reduced.states as f64 + ENTRY_SECONDS * reduced.entries
}

/// The results for ever, from a step on.
struct Limit {
    entries: Vec<Entry>,
    first_step: u128,
    /// H, or twice that for a power.
    decay_steps: f64,
    lifetime: f64,
}

impl Limit {
    /// Bounds what those who are still alive could change, for vectors of unit size.
    fn tail(&self, step: u128) -> Float128 {
        Float128::from_f64(self.lifetime).scaled(-((step as f64 / self.decay_steps * LOG2_E) as i128) + 1)
    }
}

impl Planner<'_> {
    /// The problem has one vector on one side. `None` unless its last step is as good as for ever.
    pub(super) fn for_ever(&self, problem: Problem) -> Result<Option<Solved>> {
        let operator = problem.operator;
        let Some(tolerance) = self.system.tolerance() else { return Ok(None) };
        if !operator.stochastic || operator.transposed || operator.factor > Ratio::ONE {
            return Ok(None);
        }
        let mut helper = Planner {
            stages: Vec::new(),
            may_look_ahead: false,
            squaring_declined: Default::default(),
            ..*self
        };
        let entries = match helper.entries_for_ever(problem, tolerance) {
            Err(error) if error.kind() == ErrorKind::Limit => self.budget.check().map(|()| None)?,
            found => found?,
        };
        let Some(mut entries) = entries else { return Ok(None) };
        entries.sort_unstable_by_key(|entry| (entry.step, entry.left, entry.right));
        let mut outcome = Outcome { estimated: helper.estimated, ..Outcome::default() };
        for Entry { left, step, right, value } in entries {
            let value = value.real().unwrap_or(Real::ZERO);
            outcome.push_real(step as usize, left.max(right) as usize, value, self.budget)?;
        }
        let longest = helper.stages.into_iter().max_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Ok(Some(Solved { outcomes: vec![outcome], stage: Stage { why: WHY, ..longest.unwrap_or_default() } }))
    }

    fn entries_for_ever(&mut self, problem: Problem, tolerance: f64) -> Result<Option<Vec<Entry>>> {
        let limit =
            self.in_system(self.system.finer(LIMIT_SHARE), |planner| match problem.function.is_sum() {
                true => planner.limit_of_sum(problem),
                false => planner.limit_of_power(problem),
            })?;
        let Some(limit) = limit else { return Ok(None) };
        let states = Float128::from(problem.operator.states as u64);
        let size = states * problem.left.upper_bound() * problem.right.upper_bound();
        let at = |step: u128, entry: &Entry| {
            entry.value.plus(&Scalar::Real(Real::at_most(size * limit.tail(step))))
        };
        let is_too_early = |&step: &u128| {
            let misses = |entry| at(step, entry).real().is_none_or(|real| real.relative_error() > tolerance);
            step < limit.first_step || limit.entries.iter().any(misses)
        };
        let steps = problem.function.steps();
        let (early, late) = steps.split_at(steps.partition_point(is_too_early));
        if late.is_empty() {
            return Ok(None);
        }
        let mut entries = self.evaluate(Problem { function: problem.function.at(early), ..problem })?;
        crate::problem::make_room(&mut entries, late.len() * limit.entries.len(), self.budget)?;
        for (position, &step) in (early.len() as u32..).zip(late) {
            entries.extend(limit.entries.iter().map(|entry| Entry {
                step: position,
                value: at(step, entry),
                ..*entry
            }));
        }
        Ok(Some(entries))
    }

    fn limit_of_sum(&mut self, problem: Problem) -> Result<Option<Limit>> {
        let operator = &prune(&problem.backward()).operator;
        let lifetime = self.longest_lifetime(operator)?;
        if (problem.function.horizon() as f64) < FEWEST_LIFETIMES * lifetime {
            return Ok(None);
        }
        let entries = self.evaluate(Problem { operator, function: Function::Fundamental(1), ..problem })?;
        Ok(Some(Limit { entries, first_step: 0, decay_steps: lifetime, lifetime }))
    }

    fn limit_of_power(&mut self, problem: Problem) -> Result<Option<Limit>> {
        let operator = problem.operator;
        let is_one_way =
            operator.matrix().is_some() || operator.piece_grid().is_some_and(|grid| !grid.is_symmetric());
        if !is_one_way || problem.right.len() > 1 || !operator.factor.is_one() {
            return Ok(None);
        }
        let operator = &self.on_paths(problem)?;
        let classes = operator.closed_classes(self.budget)?;
        if classes.first().is_none_or(|class| class.len() == operator.states) {
            return Ok(None);
        }
        let mut transient = operator.live.to_vec();
        classes.iter().flatten().for_each(|&state| transient[state as usize] = false);
        let transient = &operator.restricted(transient);
        let lifetime = self.longest_lifetime(transient)?;
        let is_late = |&step: &u128| step as f64 >= 2.0 * FEWEST_LIFETIMES * lifetime;
        let Some(first_step) = problem.function.steps().iter().copied().find(is_late) else {
            return Ok(None);
        };
        let Some(values) = self.class_values(Problem { operator, ..problem }, &classes, first_step / 2)?
        else {
            return Ok(None);
        };

        let entering = &transient.expectations(&transient.live, &values, self.budget)?.into();
        let mut entries = self.evaluate(Problem {
            operator: transient,
            right: entering,
            function: Function::Fundamental(1),
            ..problem
        })?;
        entries.extend(self.evaluate(Problem {
            right: &values.into(),
            function: Function::Power(&[0]),
            ..problem
        })?);
        entries.sort_by_key(Entry::position);
        entries.dedup_by(|next, entry| {
            if next.left == entry.left {
                entry.value = entry.value.plus(&next.value);
            }
            next.left == entry.left
        });
        // From a start that reaches no class, the few who are still alive are the whole result.
        let starts = problem.left.listed(&operator.live);
        let has_path =
            |&start: &usize| starts.get(start).iter().any(|&(state, _)| operator.live[state as usize]);
        let is_complete = (0..starts.len()).filter(has_path).count() == entries.len();
        Ok(is_complete.then_some(Limit { entries, first_step, decay_steps: 2.0 * lifetime, lifetime }))
    }

    /// The vector that has, in each closed class, a bracket on `A^m v` for every m from a step on.
    fn class_values(
        &mut self,
        problem: Problem,
        classes: &[Vec<u32>],
        step: u128,
    ) -> Result<Option<Vectors>> {
        let operator = problem.operator;
        let right = problem.right.listed(&operator.live);
        let mut ids = vec![None; operator.live.len()];
        right.entries.iter().for_each(|&(state, id)| ids[state as usize] = Some(id));
        let mut values = Vectors::new();
        let mut mixing = 0;
        for class in classes {
            let first = ids[class[0] as usize]
                .filter(|&id| class.iter().all(|&state| ids[state as usize] == Some(id)));
            let id = if let Some(id) = first {
                values.values.add_from(&right.values, id)
            } else {
                mixing += 1;
                let bracket = (mixing <= MOST_MIXING_CLASSES).then(|| self.bracket_in(problem, class, step));
                let Some(bracket) = bracket.transpose()?.flatten() else { return Ok(None) };
                values.values.add_float128(bracket.magnitude(), bracket.relative_error())
            };
            values.entries.extend(class.iter().map(|&state| (state, id)));
        }
        values.merge_from(0);
        values.end();
        Ok(Some(values))
    }

    /// `None` if it is too wide.
    fn bracket_in(&mut self, problem: Problem, class: &[u32], step: u128) -> Result<Option<Real>> {
        let mut live = vec![false; problem.operator.live.len()];
        class.iter().for_each(|&state| live[state as usize] = true);
        let operator = &problem.operator.restricted(live);
        let left = &Vectors::units(class.iter().copied()).into();
        let system = self.system.finer(BRACKET_SHARE);
        let within = Problem { operator, left, function: Function::Power(&[step]), ..problem };
        let entries = self.in_system(system.finer(BRACKET_SHARE), |planner| planner.evaluate(within))?;
        let hull = Real::hull(entries.iter().filter_map(|entry| entry.value.real()));
        Ok(hull
            .filter(|hull| entries.len() == class.len() && Some(hull.relative_error()) <= system.tolerance()))
    }

    /// Bounds H, which is infinite if some walker is never lost.
    fn longest_lifetime(&mut self, operator: &Operator) -> Result<f64> {
        let left = &Vectors::units(members(&operator.live).map(|state| state as u32)).into();
        let right = &Block::Everywhere(Ratio::ONE);
        let problem = Problem { operator, left, right, function: Function::Fundamental(1) };
        let (doubles, others) =
            self.in_system(NumberSystem::ROUGH, |planner| planner.results(problem))?.into_parts();
        let others = others.iter().map(|entry| entry.value.real().map_or(f64::INFINITY, Real::to_f64));
        let margin = 1.0 + 2.0 * NumberSystem::ROUGH.tolerance().unwrap_or(0.0);
        Ok(margin * doubles.values.into_iter().chain(others).fold(1.0, f64::max))
    }
}
