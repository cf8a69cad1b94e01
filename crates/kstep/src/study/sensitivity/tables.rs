//! Derivatives as a table, with their elasticities.

use super::carried::{Carried, Enclosure};
use super::{Asked, Found};
use crate::answer::{Body, Column, KeyColumn, KeyRole, Levels, Object, ValueColumn};
use crate::number::{Modulus, NumberSystem, Scalar, bits_for, printing_factor};
use crate::{Answer, Numbers, Query, Result, Table};

/// The header of the values that the derivatives are of, until the cases are stacked.
const BASELINE: &str = "baseline";
const LAST_OF_15_DIGITS: f64 = 1e-14;

pub(super) fn body(found: Found, asked: Asked, wanted: &Query) -> Result<Body> {
    let count = found.names.len();
    let shown = Vec::from_iter((0..asked.rows.len()).filter(|&row| is_shown(&found, asked, row)));
    let rows = shown.len() * count;
    let in_doubles = asked.may_use_doubles(count);
    let converted = |scalar: Option<Scalar>| scalar.map(|scalar| as_wanted(scalar, wanted)).transpose();
    let mut columns: [Column; 5] = std::array::from_fn(|_| Column::with_capacity(rows));
    let [derivatives, elasticities, lows, highs, baseline] = &mut columns;
    for &row in &shown {
        let value = &asked.values[row];
        let shown_value = as_wanted(value.clone(), wanted)?;
        for (parameter, derivative) in found.reached.derivatives[row].iter().enumerate() {
            asked.budget.pulse(row * count + parameter)?;
            let relative =
                derivative.as_ref().zip(found.values[parameter].as_ref()).filter(|_| !value.is_infinite());
            let own_elasticity = relative.and_then(|(derivative, own)| {
                let quick = in_doubles.then(|| elasticity::<Enclosure>(derivative, own, value)).flatten();
                quick.or_else(|| elasticity::<Scalar>(derivative, own, value))
            });
            let at_end = |end: usize| Some(found.ends.get(parameter)?[end].as_ref()?[row].clone()?.0);
            derivatives.push_optional(converted(derivative.clone())?);
            elasticities.push_optional(converted(own_elasticity)?);
            lows.push_optional(converted(at_end(0))?);
            highs.push_optional(converted(at_end(1))?);
            baseline.push(shown_value.clone());
        }
    }
    let mut keys =
        asked.cells.keys_of(shown.iter().flat_map(|&row| std::iter::repeat_n(asked.rows[row], count)));
    let parameters = KeyColumn::new("parameter", KeyRole::Case, Levels::Labels(found.names));
    keys.push(parameters.with_codes(shown.iter().flat_map(|_| 0..count as u32).collect()));
    let headers = ValueColumn::SENSITIVITY.into_iter().chain([BASELINE]);
    let table = Table::new(
        keys,
        headers.zip(columns).map(|(header, column)| ValueColumn::new(header, column)).collect(),
    );

    let of_values =
        table.values()[2..].iter().map(|values| values.column().worst_error()).fold(0.0, f64::max);
    let of_doubles = if in_doubles { super::FINEST_IN_DOUBLES } else { 0.0 };
    let worst = 10f64.powf(found.reached.log10_error) + of_values + of_doubles;
    let error = match wanted.digits {
        Some(digits) => 10f64.powi(1 - digits as i32).max(f64::MIN_POSITIVE),
        None => (printing_factor(0.0) * worst).max(LAST_OF_15_DIGITS),
    };
    let has_floats = table.reals().next().is_some();
    Ok(Body { error: has_floats.then_some(error), ..table.into() })
}

/// A table of states leaves out a row in which all is 0.
fn is_shown(found: &Found, asked: Asked, row: usize) -> bool {
    let ends = found.ends.iter().flatten().flatten().filter_map(|values| Some(&values[row].as_ref()?.0));
    let mut scalars = found.reached.derivatives[row].iter().flatten().chain(ends);
    !asked.cells.omits_zeros || !asked.values[row].is_zero() || scalars.any(|scalar| !scalar.is_zero())
}

fn elasticity<T: Carried>(derivative: &Scalar, parameter: &Scalar, value: &Scalar) -> Option<Scalar> {
    T::of(derivative).times(&T::of(parameter)).over(&T::of(value))?.scalar()
}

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
pub(in crate::study) fn without_baseline(mut answer: Answer) -> Answer {
    let (keys, mut values) = answer.body.table.into_columns();
    answer.body.object = values.pop().map(|baseline| Box::new(Object::Baseline(baseline.column().clone())));
    answer.body.table = Table::new(keys, values);
    answer
}
