//! Sensitivity: the derivative of each value by each parameter, or by each move of a chain that has none.

mod adjoint;
mod by_moves;
mod by_parameters;
mod chain_rule;
mod goal;
mod products;
mod taped;

use std::borrow::Cow;

use goal::{Derivatives, Goal};

use super::bind::{Binding, bind};
use super::cells::Cells;
use super::frame::Frame;
use super::instance::{Instance, SPARE_BITS, Subject};
use super::stage::Inputs;
use crate::answer::{Body, Column, KeyColumn, KeyRole, Levels, Object, Stage, ValueColumn};
use crate::budget::Budget;
use crate::number::{Modulus, NumberSystem, Real, Scalar, bits_for, printing_factor};
use crate::{Accuracy, Answer, Numbers, Query, Result, Table, Value};

/// The header of the values that the derivatives are of, until the cases are stacked.
const BASELINE: &str = "baseline";
const BYTES_A_ROW: f64 = 400.0;

/// What is asked, and its answer.
#[derive(Clone, Copy)]
struct Asked<'a> {
    query: &'a Query,
    cells: &'a Cells,
    /// The cell of each row of the answer, and its value.
    rows: &'a [usize],
    values: &'a [Scalar],
    budget: &'a Budget,
}

struct Found {
    names: Vec<String>,
    /// The value of each parameter, if it has just one.
    values: Vec<Option<Scalar>>,
    derivatives: Derivatives,
    /// For each parameter, and each of its two ends that it has, the value of each row.
    ends: Vec<[Option<Vec<Option<Value>>>; 2]>,
    method: &'static str,
    is_estimated: bool,
}

impl Asked<'_> {
    fn goal(&self, parameters: &[Option<Scalar>]) -> Goal {
        let size = |value: &Option<Scalar>| value.as_ref()?.real();
        Goal::new(
            self.query,
            self.values.iter().map(Scalar::real).collect(),
            parameters.iter().map(size).collect(),
        )
    }

    fn reserve(&self, parameters: usize) -> Result<()> {
        let rows = self.rows.len() as f64 * parameters as f64;
        self.budget.limits().reserve_items(
            rows,
            BYTES_A_ROW,
            &format!("a table of {rows:.3e} derivatives"),
            "ask for fewer steps or states",
        )
    }
}

pub(super) fn ask(instance: &Instance, budget: &Budget) -> Result<Answer> {
    // A residue has no size to divide by, so those of the derivatives come from fractions. An elasticity needs its value
    // to more digits than it is given to.
    let wanted = &instance.query;
    let numbers = if matches!(wanted.numbers, Numbers::Mod(_)) { Numbers::Exact } else { wanted.numbers };
    let query =
        &Query { numbers, digits: wanted.digits.map(|digits| (digits + 3).min(1000)), ..wanted.clone() };
    let base = instance.ask_with(query, &[], budget)?;
    let names = match &instance.subject {
        Subject::Table(chain) => &chain.0.names,
        Subject::Model(linked) => &linked.model.names,
    };
    let cells = &Cells::of(base.table(), names);
    let rows = &cells.of_rows(base.table())?;
    let asked = Asked { query, cells, rows, values: &Vec::from_iter(base.table().scalars()), budget };
    let began = budget.elapsed();
    let found = match &instance.subject {
        Subject::Table(chain) => by_moves::find(chain, asked)?,
        Subject::Model(linked) if by_parameters::plain(linked).next().is_some() => {
            by_parameters::find(instance, linked, asked)?
        }
        Subject::Model(linked) => {
            let frame = Frame::new(linked, query, Inputs::USUAL)?;
            let Binding { chain, query, .. } = bind(linked, &frame, Inputs::USUAL, SPARE_BITS, budget)?;
            by_moves::find(&chain, Asked { query: &query, ..asked })?
        }
    };
    if found.is_estimated && query.proved {
        return Err(crate::limit_error!(
            "a derivative at a `time` comes from a series, whose error is estimated; leave out `proved`"
        ));
    }
    let seconds = budget.elapsed() - began;
    let mut answer = Answer { body: body(&found, asked, wanted)?, ..base };
    answer.plan.stages.push(Stage {
        method: found.method,
        arithmetic: "the answer's numbers",
        why: "it gives the derivatives",
        seconds,
        ..Stage::default()
    });
    let has_floats = answer.body.reals().next().is_some();
    answer.accuracy = answer.accuracy.max(if found.is_estimated {
        Accuracy::Estimate
    } else if has_floats {
        Accuracy::Bound
    } else {
        Accuracy::Exact
    });
    if found.derivatives.iter().flatten().any(Option::is_none) {
        answer.notes.push(
            "a derivative is left empty where there is none: for a value that is infinite or a whole number of steps, at a corner of \
             a formula, and for a move that is alone in its row",
        );
    }
    Ok(answer)
}

fn body(found: &Found, asked: Asked, wanted: &Query) -> Result<Body> {
    let count = found.names.len();
    let rows = asked.rows.len() * count;
    let mut columns: [Column; 5] = std::array::from_fn(|_| Column::with_capacity(rows));
    for (row, (value, derivatives)) in asked.values.iter().zip(&found.derivatives).enumerate() {
        for (parameter, derivative) in derivatives.iter().enumerate() {
            asked.budget.pulse(row * count + parameter)?;
            let relative =
                derivative.as_ref().zip(found.values[parameter].as_ref()).filter(|_| !value.is_infinite());
            let elasticity =
                relative.map(|(derivative, own)| derivative.times(own).over(value)).transpose()?.flatten();
            let at_end = |end: usize| Some(found.ends.get(parameter)?[end].as_ref()?[row].clone()?.0);
            for (column, scalar) in columns.iter_mut().zip([
                derivative.clone(),
                elasticity,
                at_end(0),
                at_end(1),
                Some(value.clone()),
            ]) {
                column.push_optional(scalar.map(|scalar| as_wanted(scalar, wanted)).transpose()?);
            }
        }
    }
    let mut keys = asked.cells.keys_of(asked.rows.iter().flat_map(|&cell| std::iter::repeat_n(cell, count)));
    let parameters = KeyColumn::new("parameter", KeyRole::Case, Levels::Labels(found.names.clone()));
    keys.push(parameters.with_codes((0..rows).map(|row| (row % count) as u32).collect()));
    let headers = ValueColumn::SENSITIVITY.into_iter().chain([BASELINE]);
    let table = Table::new(
        keys,
        headers.zip(columns).map(|(header, column)| ValueColumn::new(header, column)).collect(),
    );

    let [_, log10_error] = asked.goal(&found.values).worst(&found.derivatives);
    let of_values =
        table.values()[2..].iter().map(|values| values.column().worst_error()).fold(0.0, f64::max);
    let error = match wanted.digits {
        Some(digits) => 10f64.powi(1 - digits as i32).max(f64::MIN_POSITIVE),
        None => (printing_factor(0.0) * (10f64.powf(log10_error) + of_values)).max(LAST_OF_15_DIGITS),
    };
    let has_floats = table.reals().next().is_some();
    Ok(Body { error: has_floats.then_some(error), ..table.into() })
}

const LAST_OF_15_DIGITS: f64 = 1e-14;

/// A result in the numbers that the question asked for.
fn as_wanted(scalar: Scalar, query: &Query) -> Result<Scalar> {
    const GUARD_BITS: usize = 64;
    match (query.numbers, query.digits) {
        (Numbers::Exact, _) => Ok(scalar),
        (Numbers::Mod(modulus), _) => NumberSystem::Mod(Modulus::new(modulus)).convert(scalar),
        (_, Some(digits)) if !matches!(scalar, Scalar::Integer(_)) => Ok(scalar
            .ball(bits_for(digits) + GUARD_BITS)
            .map_or(scalar, |ball| ball.with_digits(digits).into())),
        _ => Ok(NumberSystem::ROUGH.convert(scalar)?.shortened()),
    }
}

/// Takes the values that the derivatives are of out of the table, and keeps them for a plot.
pub(super) fn without_baseline(mut answer: Answer) -> Answer {
    let (keys, mut values) = answer.body.table.into_columns();
    answer.body.object = values.pop().map(|baseline| Box::new(Object::Baseline(baseline.column().clone())));
    answer.body.table = Table::new(keys, values);
    answer
}

/// The value that a table has for each of some cells.
fn values_at(table: &Table, asked: Asked) -> Result<Vec<Option<Value>>> {
    let zero = Value(if asked.query.numbers == Numbers::Exact {
        Scalar::Integer(0.into())
    } else {
        Scalar::Real(Real::ZERO)
    });
    let cells = asked.cells.of_rows(table)?;
    let row_of = rustc_hash::FxHashMap::from_iter(cells.into_iter().zip(0..));
    let value = |cell: &usize| match row_of.get(cell) {
        Some(&row) => table.values()[0].column().value(row).map(Cow::into_owned),
        None => asked.cells.omits_zeros.then(|| zero.clone()),
    };
    Ok(asked.rows.iter().map(value).collect())
}
