//! The derivatives by a model's parameters, and the answers at the ends of their ranges.

use super::{Asked, Found, taped, values_at};
use crate::formula::Quantity;
use crate::model::definition::Form;
use crate::study::frame::Frame;
use crate::study::instance::Instance;
use crate::study::link::Linked;
use crate::study::stage::{Inputs, Stage, Term};
use crate::study::trace::{ModelSource, trace};
use crate::words::quoted;
use crate::{Result, Value};

/// The position and the value of each parameter whose value is a plain number.
pub(super) fn plain<'a>(linked: &'a Linked) -> impl Iterator<Item = (usize, &'a Quantity)> {
    linked.parameters.iter().zip(&linked.model.parameters).enumerate().filter_map(
        |(position, (wires, own))| {
            let Form::Number(value) = &wires.set_to.or(own.group.is_none().then_some(&own.value))?.form
            else {
                return None;
            };
            Some((position, value))
        },
    )
}

pub(super) fn find(instance: &Instance, linked: &Linked, asked: Asked) -> Result<Found> {
    let (positions, inputs): (Vec<usize>, Vec<Quantity>) =
        plain(linked).map(|(position, value)| (position, value.clone())).unzip();
    asked.reserve(inputs.len())?;
    let values = Vec::from_iter(inputs.iter().map(|input| Some(input.clone().into())));
    let frame = Frame::new(linked, asked.query, Inputs::USUAL)?;
    let reached = taped::derivatives(asked, &asked.goal(&values), &inputs, |tape, wires, purpose| {
        let gates = positions.iter().map(|&position| linked.parameters[position].value);
        let replaced = &Vec::from_iter(gates.zip(wires.iter().copied().map(Term::Traced)));
        let mut source =
            ModelSource::new(linked, &frame, Inputs { replaced, steps: None, bits: purpose.bits }, tape)?;
        let query = source.query();
        trace(&mut source, &query, asked.cells, purpose, tape, asked.budget)
    })?;
    let ends = |&position: &usize| {
        Ok([
            at_end(instance, linked, &frame, [position, 0], asked)?,
            at_end(instance, linked, &frame, [position, 1], asked)?,
        ])
    };
    Ok(Found {
        names: positions
            .iter()
            .map(|&position| linked.model.parameter_names.names[position].clone())
            .collect(),
        ends: positions.iter().map(ends).collect::<Result<_>>()?,
        values,
        reached,
        method: "chain rule",
    })
}

/// The value of each row with a parameter at its low or its high, if it has that.
fn at_end(
    instance: &Instance,
    linked: &Linked,
    frame: &Frame,
    [position, end]: [usize; 2],
    asked: Asked,
) -> Result<Option<Vec<Option<Value>>>> {
    /// An irrational end is worked out once, to more bits than any answer needs of it.
    const BITS: usize = 4096;
    let parameter = &linked.parameters[position];
    let Some(wire) = parameter.ends[end] else { return Ok(None) };
    let stage = Stage::known(linked, [wire], Inputs { steps: frame.steps, bits: BITS, ..Inputs::USUAL });
    let value = stage.value(wire).clone().map_err(|_| stage.failure(wire))?;
    let place = || {
        format!(
            "with {} at its {}",
            quoted(&linked.model.parameter_names.names[position]),
            ["low", "high"][end]
        )
    };
    let answer = instance.ask_with(asked.query, &[(parameter.value, Term::Known(Ok(value)))], asked.budget);
    values_at(answer.map_err(|error| error.within(place()))?.table(), asked).map(Some)
}
