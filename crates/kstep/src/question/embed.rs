//! `embed`: a generator Q with `exp(Q) = P`, or as near to that as valid rates come.

use super::context::Context;
use super::describe::as_seen;
use crate::answer::{Body, Column, KeyColumn, KeyRole, Levels, StateList, ValueColumn};
use crate::linalg::{Embedding, Matrix, embed, embedding_seconds};
use crate::matrix::{OUT, Sparse};
use crate::model::Naming;
use crate::number::{Float128, ROUNDING, Real, Scalar};
use crate::plan::Planner;
use crate::walk::Leak;
use crate::words::quoted;
use crate::{Result, State, Table, input_error};

/// The work holds about sixty matrices of doubles.
const BYTES_AN_ENTRY: f64 = 500.0;
/// A difference up to this is rounding.
const ROUNDING_LEVEL: f64 = 1e-13;
const WHAT: &str = "the logarithm of so large a table";
const REMEDY: &str = "use a smaller one";

pub(super) fn answer(context: &Context, planner: &mut Planner) -> Result<Body> {
    let Context { walk, budget, .. } = context;
    let began = budget.elapsed();
    if walk.operator.varies_in_time() || walk.space.splits_states() {
        return Err(input_error!(
            "`chain`: the chain varies in time, or with the time in a state, and embed takes the table of one period; give one step's table"
        ));
    }
    let size = walk.operator.states;
    budget.limits().reserve(BYTES_AN_ENTRY * (size as f64).powi(2), WHAT, REMEDY)?;
    budget.reserve_seconds(embedding_seconds(size), WHAT, REMEDY)?;
    let probabilities = dense(&as_seen(context, &walk.operator.rows(&context.alive.live, budget)?));
    let Embedding { generator, difference, place } = embed(&probabilities, budget)?;

    let states = context.states(walk.space.keys_of(walk.open(), budget)?);
    // What leaks goes to a state of its own.
    let exit = (generator.rows > size).then(|| exit_name(walk.leak, &states));
    let levels = match (exit, &walk.naming) {
        (None, Naming::States(_)) => Levels::States(states),
        (exit, _) => Levels::StatesThenLabels(states, Vec::from_iter(exit)),
    };
    let [from, to] = place.map(|state| quoted(&levels.get(state as u32).to_string()));
    let is_exact = difference <= ROUNDING_LEVEL;
    context.note(match is_exact {
        true => format!("over one unit of time these rates give the table, but for rounding; the largest difference is {difference:.1e}"),
        false => format!(
            "no valid rates were found that give the table exactly, and these come nearest; over one unit of time \
             the largest difference is {difference:.2e}, from {from} to {to}"
        ),
    });
    planner.add_own_stage(
        if is_exact { "logarithm" } else { "fit" },
        "doubles",
        "it gives valid rates",
        began,
    );
    planner.estimated = true;
    Ok(table(levels, &generator).into())
}

/// With one more state, which is absorbing, if any move leaves the model.
fn dense(matrix: &Sparse) -> Matrix {
    let exit = matrix.size();
    let size = exit + usize::from(matrix.columns.contains(&OUT));
    let chances = matrix.values.doubles().items;
    let mut dense = Matrix::zeros(size, size);
    for row in 0..exit {
        matrix
            .row(row)
            .for_each(|(column, id)| dense[[row, exit.min(column as usize)]] = chances[id as usize]);
    }
    (exit..size).for_each(|exit| dense[[exit, exit]] = 1.0);
    dense
}

/// Every state has a row for its diagonal, so that the table reads back with them all.
fn table(levels: Levels, generator: &Matrix) -> Table {
    let size = generator.rows;
    let places = (0..size).flat_map(|from| (0..size).map(move |to| [from, to]));
    let places = Vec::from_iter(places.filter(|&place @ [from, to]| from == to || generator[place] != 0.0));
    let mut rates = Column::with_capacity(places.len());
    for rate in places.iter().map(|&place| generator[place]) {
        rates.push(Scalar::Real(Real::new(Float128::from_f64(rate), ROUNDING).negated_if(rate < 0.0)));
    }
    let key = |header: &str, role: KeyRole, end: usize| {
        KeyColumn::new(header, role, levels.clone())
            .with_codes(places.iter().map(|place| place[end] as u32).collect())
    };
    Table::new(
        vec![key("from", KeyRole::Start, 0), key("to", KeyRole::State, 1)],
        vec![ValueColumn::new("rate", rates)],
    )
}

/// A name that no state has.
fn exit_name(leak: Leak, states: &StateList) -> String {
    let mut name = String::from(if let Leak::Named(name) = leak { name } else { "leak" });
    while states.iter().any(|state| state == State::Name(&name)) {
        name.push('_');
    }
    name
}
