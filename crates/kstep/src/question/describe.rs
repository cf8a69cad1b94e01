//! `describe`: the states and their moves as they were read, and the communicating classes with their periods.

use std::sync::Arc;

use super::context::Context;
use crate::answer::{Body, ClassKind, Description, KeyColumn, KeyRole, Levels, Object};
use crate::matrix::{OUT, Sparse, SparseBuilder, StrongComponents, Values, members, renumber};
use crate::number::Ratio;
use crate::operator::Clock;
use crate::plan::Planner;
use crate::{Number, Result, Table};

pub(super) fn answer(context: &Context, planner: &mut Planner) -> Result<Body> {
    let Context { walk, budget, .. } = context;
    let began = budget.elapsed();
    let mut phases = walk.phases.clone();
    let time_of = |clock: &Clock, phase: usize| Number::from_ratio(clock.time(phase as u128));
    let times = walk
        .operator
        .clock
        .iter()
        .flat_map(|clock| (0..phases.len().max(1)).map(|phase| time_of(clock, phase)));
    let times = Vec::from_iter(times);
    match phases.last() {
        Some((step, _)) => {
            let last = times.last().map_or_else(|| format!("step {step}"), |time| format!("time {time}"));
            context.note(format!("the chain varies in time, and the classes are those from {last} on"))
        }
        None => phases.push((
            0,
            walk.rates.clone().map_or_else(|| walk.operator.rows(&context.alive.live, budget), Ok)?,
        )),
    }
    phases.iter_mut().for_each(|(_, matrix)| *matrix = as_seen(context, matrix));
    let (_, matrix) = &phases[phases.len() - 1];
    let components = StrongComponents::of(matrix, &vec![true; matrix.size()]);
    let periods = components.periods(matrix);

    // Classes are numbered in the order of their first states.
    let mut number_of = vec![OUT; components.len()];
    let mut classes = Vec::new();
    for component in components.of_state.iter().map(|&component| component as usize) {
        if number_of[component] == OUT {
            number_of[component] = classes.len() as u32;
            let is_closed = components.is_closed(matrix, component);
            classes.push(ClassKind {
                size: components.get(component).len(),
                is_closed,
                period: match walk.rates {
                    Some(_) => u64::from(is_closed || components.get(component).len() > 1),
                    None => periods[component],
                },
            });
        }
    }
    let description = Description {
        states: context.states(walk.space.keys_of(walk.open(), budget)?),
        class_of: components.of_state.iter().map(|&component| number_of[component as usize]).collect(),
        phases,
        times,
        classes,
        labels: walk.space.label_names(),
        rewards: walk.space.reward_names(),
        parameters: Vec::new(),
        is_outline: false,
        is_stochastic: walk.operator.stochastic && walk.rates.is_none(),
    };
    planner.add_own_stage("graph", "no arithmetic", "classes depend only on which moves there are", began);
    Ok(Body::with_object(table(&description), Object::Description(description)))
}

/// The moves between the open states, where a lost one only leads to itself, or has no rates.
pub(super) fn as_seen(context: &Context, matrix: &Sparse) -> Sparse {
    let open = &context.walk.open()[..matrix.size()];
    let live = &context.alive.live[..matrix.size()];
    if !live.contains(&false) {
        return matrix.clone();
    }
    let number_of = renumber(open);
    let mut values = Values::clone(&matrix.values);
    let one = values.add_ratio(Ratio::ONE);
    let mut built = SparseBuilder::new();
    for state in members(open) {
        match live[state] {
            true => matrix
                .row(state)
                .for_each(|(next, id)| built.push(number_of.get(next as usize).copied().unwrap_or(OUT), id)),
            false if context.walk.rates.is_some() => {}
            false => built.push(number_of[state], one),
        }
        built.end_row(&mut values);
    }
    built.finish(Arc::new(values))
}

fn table(description: &Description) -> Table {
    let Description { states, class_of, classes, .. } = description;
    let mut periods = Vec::from_iter(classes.iter().map(|class| class.period));
    periods.sort_unstable();
    periods.dedup();
    let key = |header: &str, levels: Levels, code: &dyn Fn(usize) -> usize| {
        let codes = class_of.iter().map(|&class| code(class as usize) as u32);
        KeyColumn::new(header, KeyRole::Case, levels).with_codes(codes.collect())
    };
    let keys = vec![
        KeyColumn::state(states.clone()).with_codes((0..class_of.len() as u32).collect()),
        key("class", Levels::Integers((0..classes.len() as u64).collect()), &|class| class),
        key("closed", Levels::Labels(vec!["false".into(), "true".into()]), &|class| {
            classes[class].is_closed.into()
        }),
        key("period", Levels::Integers(periods.clone()), &|class| {
            periods.partition_point(|&other| other < classes[class].period)
        }),
    ];
    Table::new(keys, Vec::new())
}
