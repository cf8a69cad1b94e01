//! `reach`: the hitting probability of a target T, `u 1_T + u (I + R + ... + R^(k-1)) b`.
//!
//! R is Q without the target, and b the chance of entering it at the next step. Over all time the sum is
//! the fundamental matrix of R.
//!
//! For each target over all time, one fundamental matrix N serves. A transient state j is reached with the chance
//! `(u N)_j / N_jj`, and a recurrent one with that of entering its class.

use super::array::ResultArray;
use super::context::{Context, evaluate, indicator};
use crate::Result;
use crate::answer::Body;
use crate::matrix::{Block, StrongComponents, Vectors, members};
use crate::plan::Planner;
use crate::problem::{Function, Problem};

/// So many entries of the diagonal of N are found as one block, which shares its factors.
const TARGETS_A_BLOCK: usize = 256;
/// A quotient has the errors of both its parts.
const QUOTIENT_SHARE: f64 = 0.45;

pub(super) fn answer(context: &Context, planner: &mut Planner) -> Result<Body> {
    let Context { walk, budget, .. } = context;
    let target = context.target_or_all()?;
    if !context.query.variant.each_target {
        return Ok(context.table(None, chances(context, planner, &target)?).into());
    }
    let keys = walk.space.keys_of(&target, budget)?;
    let places = walk.probes(&keys);
    let mut all = ResultArray::zeros(
        [context.start.len(), context.over_time().len(), places.len()],
        planner.system,
        budget,
    )?;
    let has_copies = walk.operator.varies_in_time() || walk.has_start_copies || walk.space.splits_states();
    if context.steps.is_none() && !has_copies {
        ever(context, planner, &Vec::from_iter(members(&target)), &mut all)?;
    } else {
        planner.repeat(places.len(), |planner, key| {
            let mut one = vec![false; target.len()];
            places.get(key).iter().for_each(|&(state, _)| one[state as usize] = target[state as usize]);
            let chances = chances(context, planner, &one)?;
            chances
                .positions()
                .for_each(|position @ [start, step, _]| all.set([start, step, key], chances.get(position)));
            Ok(())
        })?;
    }
    Ok(context.table_without_zeros(keys, &all).into())
}

fn chances(context: &Context, planner: &mut Planner, target: &[bool]) -> Result<ResultArray> {
    let searching = context.alive_outside(target);
    let entering = searching.flow(&searching.live, target, context.target_has_leak(), context.budget)?;
    context.arrivals(planner, &searching, &indicator(target), entering, context.over_time())
}

/// Fills in the chance of ever reaching each of some states.
fn ever(context: &Context, planner: &mut Planner, targets: &[usize], all: &mut ResultArray) -> Result<()> {
    let budget = context.budget;
    let alive = context.alive.as_matrix(budget)?;
    let matrix = alive.rows(&alive.live, budget)?;
    let classes = StrongComponents::of(&matrix, &alive.live);
    let is_closed = Vec::from_iter((0..classes.len()).map(|class| classes.is_closed(&matrix, class)));
    let class_of = |key: usize| classes.of_state[targets[key]] as usize;
    let transient = classes.of_state.iter().map(|&class| is_closed.get(class as usize) == Some(&false));
    let operator = &alive.restricted(transient.collect());

    let closed = Vec::from_iter(members(&is_closed));
    let places = Vectors::indicators(closed.iter().map(|&class| classes.get(class).iter().copied()));
    let entering = operator.expectations(&operator.live, &places, budget)?;
    let absorption = context.arrivals(planner, operator, &places, entering, Function::Fundamental(1))?;
    planner.in_system(planner.system.finer(QUOTIENT_SHARE), |planner| {
        let units = |keys: &[usize]| Block::from(Vectors::units(keys.iter().map(|&key| targets[key] as u32)));
        let keys = Vec::from_iter(0..targets.len());
        let visits = evaluate(
            planner,
            Problem { operator, ..context.problem(Function::Fundamental(1), &units(&keys)) },
        )?;
        for position @ [start, _, key] in all.positions() {
            all.set(
                position,
                closed
                    .binary_search(&class_of(key))
                    .map_or_else(|_| visits.get(position), |class| absorption.get([start, 0, class])),
            );
        }
        let may_return =
            |&key: &usize| !is_closed[class_of(key)] && classes.has_cycle(&matrix, class_of(key));
        let returning = Vec::from_iter(keys.into_iter().filter(may_return));
        let blocks = Vec::from_iter(returning.chunks(TARGETS_A_BLOCK));
        planner.repeat(blocks.len(), |planner, block| {
            let sides = &units(blocks[block]);
            let returns = evaluate(
                planner,
                Problem { operator, left: sides, right: sides, function: Function::Fundamental(1) },
            )?;
            for (own, &key) in blocks[block].iter().enumerate() {
                let diagonal = returns.get([own, 0, own]);
                planner.system.check_divisor(&diagonal)?;
                for position in (0..context.start.len()).map(|start| [start, 0, key]) {
                    all.set(position, visits.get(position).over(&diagonal)?.unwrap_or(planner.system.zero()));
                }
            }
            Ok(())
        })
    })
}
