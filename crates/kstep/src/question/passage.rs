//! `passage`: the mean first passage time to a target T, of at least one step.
//!
//! With N the fundamental matrix of Q without T, it is `N 1` from outside T. The part of the start that is in T
//! takes its first step by hand:
//!
//! ```text
//! u 1_T + (u_outside + u_T Q) N 1
//! ```
//!
//! With rates, staying put is no step. The first move is then the first to another state, whose chance divides
//! that part of the start.
//!
//! It is infinite if the walker may be lost first, or trapped. N shows the second, and the graph the first.

use rustc_hash::FxHashMap;

use super::array::ResultArray;
use super::context::{Context, ONES, evaluate, indicator};
use crate::answer::{Body, Column, KeyColumn};
use crate::matrix::{LEAST_ACCURATE, Sparse, Values, Vectors, members, reached, renumber, within, without};
use crate::number::{NumberSystem, ROUNDING, Ratio, Scalar, compensated_sum, compound};
use crate::operator::Operator;
use crate::plan::Planner;
use crate::problem::{Function, Problem};
use crate::walk::Origin;
use crate::{Result, Set};

struct Passages<'a> {
    context: &'a Context<'a>,
    alive: Operator,
    /// The states from which the next step may lose the walker, and if there are any, the moves reversed.
    losing: Option<(Vec<u32>, Sparse)>,
}

pub(super) fn answer(context: &Context, planner: &mut Planner) -> Result<Body> {
    let Context { walk, budget, .. } = context;
    let starts = context.start.len();
    if let Some(target) = context.target()? {
        let times = Passages::new(context, context.alive.clone())?.to(planner, &target)?;
        return Ok(context.table(None, times).into());
    }
    let keys = walk.space.keys_of(&context.alive.live, budget)?;
    let places = walk.probes(&keys);
    ResultArray::reserve([starts, 1, places.len()], 1.0, budget)?;
    let passages = Passages::new(context, context.alive.as_matrix(budget)?)?;
    let (mut all, unproved) = match passages.to_every_state(planner)? {
        Some(found) => found,
        None => (
            ResultArray::zeros([starts, 1, places.len()], planner.system, budget)?,
            Vec::from_iter(0..places.len()),
        ),
    };
    // A copy to start in is no part of a target.
    let own_states = walk.mask(&Set::all(), Origin::TARGET)?;
    planner.repeat(unproved.len(), |planner, index| {
        let mut target = vec![false; walk.open().len()];
        places
            .get(unproved[index])
            .iter()
            .for_each(|&(state, _)| target[state as usize] = own_states[state as usize]);
        let times = passages.to(planner, &target)?;
        (0..starts).for_each(|start| all.set([start, 0, unproved[index]], times.get([start, 0, 0])));
        Ok(())
    })?;
    Ok(context.table(Some(KeyColumn::state(context.states(keys))), all).into())
}

impl<'a> Passages<'a> {
    fn new(context: &'a Context, alive: Operator) -> Result<Self> {
        let losing = Vec::from_iter(context.loss()?.entries.into_iter().map(|(state, _)| state));
        let reversed = (!losing.is_empty()).then(|| alive.rows(&alive.live, context.budget)).transpose()?;
        let losing = reversed.map(|matrix| (losing, matrix.transposed(&alive.live)));
        Ok(Self { context, alive, losing })
    }

    /// The time from each start.
    fn to(&self, planner: &mut Planner, target: &[bool]) -> Result<ResultArray> {
        let context = self.context;
        let operator = &self.alive.restricted(without(&self.alive.live, target));
        let mut is_safe = self.alive.live.to_vec();
        if let Some((losing, reversed)) = &self.losing {
            let outside = losing.iter().map(|&state| state as usize).filter(|&state| !target[state]);
            is_safe = without(&is_safe, &reached(reversed, &operator.live, outside, u128::MAX));
        }

        let starts = context.start.listed(context.walk.open());
        let mut returning = vec![false; target.len()];
        starts.entries.iter().for_each(|&(state, _)| returning[state as usize] = target[state as usize]);
        let rows =
            returning.contains(&true).then(|| self.alive.rows(&returning, context.budget)).transpose()?;
        let rows = if self.alive.clock.is_some() { rows.map(|rows| rows.jumps(&returning)) } else { rows };
        let waits = self.waits(rows.as_ref(), &returning);
        let mut onward = Vectors::new();
        let mut may_never = vec![false; starts.len()];
        for (start, may_never) in may_never.iter_mut().enumerate() {
            let first = onward.entries.len();
            for &(state, weight) in starts.get(start) {
                let Some(rows) = rows.as_ref().filter(|_| target[state as usize]) else {
                    onward.entries.push((state, onward.values.add_from(&starts.values, weight)));
                    continue;
                };
                *may_never |= rows.span(state as usize).is_empty();
                let waited = waits
                    .as_ref()
                    .map(|waits| Values::listed(vec![starts.values.ratio(weight) * &waits[&state]]));
                let weight = waited.as_ref().map_or((&starts.values, weight), |waited| (waited, 0));
                for (next, chance) in rows.row(state as usize) {
                    onward.entries.push((next, onward.values.add_product((&rows.values, chance), weight)));
                }
            }
            *may_never |= onward.entries[first..].iter().any(|&(state, _)| !within(&is_safe, state));
            onward.entries.truncate(if *may_never { first } else { onward.entries.len() });
            onward.merge_from(first);
            onward.end();
        }

        let onward =
            Problem { operator, left: &onward.into(), right: &ONES, function: Function::Fundamental(1) };
        let mut times = evaluate(planner, onward)?;
        if self.alive.clock.is_some() && self.alive.varies_in_time() {
            // The graph does not lead from one phase to the next.
            let loss = &context.loss()?.into();
            let lost = planner.in_system(NumberSystem::ROUGH, |planner| {
                planner.evaluate(Problem { right: loss, ..onward })
            })?;
            lost.iter().for_each(|entry| may_never[entry.left as usize] = true);
        }
        let mut first_moves = indicator(&returning);
        for (state, id) in &mut first_moves.entries {
            waits.iter().for_each(|waits| *id = first_moves.values.add_ratio(waits[state].clone()));
        }
        for ([start, _], weight) in context.at_start(&first_moves) {
            times.add([start, 0, 0], &planner.system.scalar(&weight)?);
        }
        members(&may_never).for_each(|start| times.set([start, 0, 0], Scalar::INFINITY));
        Ok(times)
    }

    /// With rates, the mean number of moves up to the first of its `jumps`, from each of some states; 0 if it has none.
    fn waits(&self, jumps: Option<&Sparse>, states: &[bool]) -> Option<FxHashMap<u32, Ratio>> {
        let jumps = jumps.filter(|_| self.alive.clock.is_some())?;
        let wait = |state: usize| match jumps.row_total(state) {
            never if never.is_zero() => never,
            chance => Ratio::ONE / chance,
        };
        Some(members(states).map(|state| (state as u32, wait(state))).collect())
    }

    /// The times to all the live states at once, and the positions of those whose error is too large.
    fn to_every_state(&self, planner: &mut Planner) -> Result<Option<(ResultArray, Vec<usize>)>> {
        let Self { context, alive, .. } = self;
        let is_irreducible = self.losing.is_none()
            && !context.walk.space.splits_states()
            && (alive.clock.is_none() || alive.states > 1)
            && alive.states == context.walk.operator.states
            && matches!(&alive.closed_classes(context.budget)?[..], [only] if only.len() == alive.states);
        let Some(mut found) = is_irreducible.then(|| planner.passage_times(alive)).transpose()?.flatten()
        else {
            return Ok(None);
        };
        if alive.clock.is_some() {
            let matrix = alive.rows(&alive.live, context.budget)?;
            let chances = matrix.values.doubles();
            for state in 0..alive.states {
                let jumps = matrix.row(state).filter(|&(next, _)| next as usize != state);
                let chance =
                    compensated_sum(&Vec::from_iter(jumps.map(|(_, id)| chances.items[id as usize])));
                found.times[[state, state]] /= chance;
                // The sum has two roundings, and the quotient one.
                let is_accurate = chance > LEAST_ACCURATE.sqrt() && found.times[[state, state]].is_finite();
                found.errors[state] +=
                    if is_accurate { chances.error + 3.0 * ROUNDING } else { f64::INFINITY };
                found.times[[state, state]] = found.times[[state, state]].min(f64::MAX);
            }
        }
        let row_of = renumber(&alive.live);
        let starts = context.start.listed(&alive.live);
        let weights = starts.values.doubles();
        let longest = (0..starts.len()).map(|start| starts.get(start).len()).max().unwrap_or(0);
        // A weight that is too small to be accurate adds less than the one spare rounding, since every time is at least 1.
        let errors = Vec::from_iter(
            found
                .errors
                .iter()
                .map(|error| compound(error + weights.error + (longest + 2) as f64 * ROUNDING)),
        );
        let mut times = vec![0.0; starts.len() * alive.states];
        for (start, own) in times.chunks_mut(alive.states).enumerate() {
            for &(state, id) in starts.get(start) {
                let from_state = found.times.row(row_of[state as usize] as usize);
                own.iter_mut()
                    .zip(from_state)
                    .for_each(|(sum, time)| *sum += weights.items[id as usize] * time);
            }
        }
        let tolerance = planner.system.tolerance().unwrap_or(0.0);
        let unproved = (0..alive.states).filter(|&key| errors[key] > tolerance).collect();
        let values = Column::of_doubles(times, errors.repeat(starts.len()));
        Ok(Some((ResultArray::of_column([starts.len(), 1, alive.states], values), unproved)))
    }
}
