//! `at`, `count` and `visits`: `u f(Q) 1_T` for a target T, or the whole vector `u f(Q)`.
//!
//! For `at` and `count`, f is the kth power; they differ only in the weights of the walk, which are probabilities
//! or numbers of moves. For `visits`, and for walks of several lengths, f is a sum of powers.
//!
//! Walks that end by leaving, or by entering T for the first time, are `u R^(k-1) b`. R is Q, less T for first
//! entries, and b is the weight of such a last move.

use super::array::ResultArray;
use super::context::{Context, ONES, evaluate, indicator};
use super::mixed;
use crate::answer::{Body, KeyColumn};
use crate::matrix::{OUT, count};
use crate::plan::Planner;
use crate::problem::{Function, Problem};
use crate::walk::Leak;
use crate::{Question, Result, input_error};

/// What reading one state of a distribution takes, even if it is zero.
const BYTES_A_PROBE: f64 = 96.0;

pub(super) fn answer(context: &Context, planner: &mut Planner) -> Result<Body> {
    let query = context.query;
    let one_further = Vec::from_iter(
        context.steps.iter().filter(|_| query.variant.within).flat_map(|steps| *steps).map(|step| step + 1),
    );
    let function = match context.steps {
        Some(_) if query.variant.within => Function::Sum(&one_further),
        Some(steps) if query.question != Question::Visits => Function::Power(steps),
        _ => context.over_time(),
    };
    if query.answer_shape().is_distribution {
        return distribution(context, planner, function);
    }
    let target = context.target()?;
    let mut results = match &target {
        Some(target) if query.variant.first => at_once(context, planner, target, function)?,
        Some(target) if count(target) < context.alive.states => {
            evaluate(planner, context.problem(function, &indicator(target).into()))?
        }
        Some(_) | None => evaluate(planner, context.problem(function, &ONES))?,
    };
    if let Some(target) = target.filter(|_| query.variant.first || context.target_has_leak()) {
        let entered = if query.variant.first { target } else { vec![false; target.len()] };
        add_last_moves(context, planner, &entered, function, &mut results)?;
    }
    Ok(context.table(None, results).into())
}

/// The walks of no step that start in the target.
fn at_once(context: &Context, planner: &Planner, target: &[bool], function: Function) -> Result<ResultArray> {
    let mut results =
        ResultArray::zeros([context.start.len(), function.len(), 1], planner.system, context.budget)?;
    let has_step_zero = |&step: &usize| !matches!(function, Function::Power(steps) if steps[step] > 0);
    for ([start, _], weight) in context.at_start(&indicator(target)) {
        for step in (0..function.len()).take_while(has_step_zero) {
            results.set([start, step, 0], planner.system.scalar(&weight)?);
        }
    }
    Ok(results)
}

/// Adds the walks that keep out of some states, and then enter them or leave as the target says.
fn add_last_moves(
    context: &Context,
    planner: &mut Planner,
    entered: &[bool],
    function: Function,
    results: &mut ResultArray,
) -> Result<()> {
    let operator = &context.alive_outside(entered);
    let last_move = operator.flow(&operator.live, entered, context.target_has_leak(), context.budget)?;
    // A board's edge may be out of reach, but what a chain's row lacks, or a landscape absorbs, is never a move.
    let has_edge = matches!(context.walk.leak, Leak::Named("off-board"));
    if context.target_has_leak()
        && !has_edge
        && operator
            .flow(&operator.live, &vec![false; entered.len()], true, context.budget)?
            .entries
            .is_empty()
    {
        return Err(input_error!(
            "`to`: no move leaves this model, so there are no such walks to count; for the chance of being lost, ask reach"
        ));
    }
    let last_move = last_move.into();
    let earlier = Vec::from_iter(function.steps().iter().filter_map(|step| step.checked_sub(1)));
    let before_it = function.at(&earlier);
    let skipped = function.len() - before_it.len();
    for entry in planner.evaluate(Problem { operator, ..context.problem(before_it, &last_move) })? {
        results.add([entry.left as usize, entry.step as usize + skipped, 0], &entry.value);
    }
    Ok(())
}

fn distribution(context: &Context, planner: &mut Planner, function: Function) -> Result<Body> {
    let Context { walk, budget, .. } = context;
    if let Function::Power(steps) = function
        && let Some(body) = mixed::distribution(context, planner, steps)?
    {
        return Ok(body);
    }
    let target = context.target()?;
    let keys = walk.space.keys_of(target.as_ref().unwrap_or(&context.alive.live), budget)?;
    let bytes = (keys.len() / walk.naming.width()) as f64 * BYTES_A_PROBE;
    budget.limits().reserve(bytes, "a distribution over so many states", "name some with `to`")?;
    let mut probes = walk.probes(&keys);
    // The copy that a returning walker starts in is no part of the target.
    if let Some(target) = target.filter(|_| walk.has_start_copies) {
        probes = probes.mapped(|state| if target[state as usize] { state } else { OUT });
    }
    let results = planner.results(context.problem(function, &probes.into()))?;
    Ok(context.table_of_results(KeyColumn::state(context.states(keys)), results)?.into())
}
