//! What is drawn: a model's parameters, or the entries of a table that has counts.

use rustc_hash::FxHashMap;

use super::laws::{Law, stream};
use crate::formula::{Quantity, Wire};
use crate::matrix::Sparse;
use crate::model::definition::Family;
use crate::study::link::Linked;
use crate::study::stage::{Inputs, Stage};
use crate::words::quoted;
use crate::{Chain, Result, Rows, input_error};

/// A share of the counts that is this far from its entry is worth a note.
const NOTABLE_DIFFERENCE: f64 = 0.01;

/// A law for each gate that is drawn. A parameter that is set is not.
pub(super) fn of_model(linked: &Linked, steps: Option<u64>) -> Result<Vec<(Wire, Law)>> {
    let model = linked.model;
    let wires = linked
        .parameters
        .iter()
        .zip(&model.parameters)
        .filter(|(_, own)| own.draw.is_some() || own.group.is_some());
    let wires =
        wires.flat_map(|(wires, _)| wires.arguments.iter().copied().chain([wires.value, wires.count]));
    let stage = Stage::known(linked, wires, Inputs { steps, ..Inputs::USUAL });
    let double =
        |wire: Wire| stage.value(wire).as_ref().map(Quantity::to_f64).map_err(|_| stage.failure(wire));
    let mut laws = Vec::new();
    for ((wires, own), name) in
        linked.parameters.iter().zip(&model.parameters).zip(&model.parameter_names.names)
    {
        if own.group.is_some() && double(wires.count)? != 0.0 {
            let law = Law::new(stream(name), Family::Gamma, &[double(wires.count)?, 1.0]);
            laws.push((wires.count, law.map_err(|_| own.value.fault("a count must be 0 or more"))?));
        } else if let Some(draw) = own.draw.as_ref().filter(|_| wires.set_to.is_none()) {
            let arguments =
                wires.arguments.iter().map(|&argument| double(argument)).collect::<Result<Vec<_>>>()?;
            let law = match arguments[..] {
                [sd] => Law::with_moments(stream(name), draw.family, double(wires.value)?, sd),
                _ => Law::new(stream(name), draw.family, &arguments),
            };
            let family =
                if arguments.len() == 1 { draw.family.to_string() } else { draw.family.usage().into() };
            laws.push((
                wires.value,
                law.map_err(|need| draw.arguments[0].fault(format!("{family} needs {need}")))?,
            ));
        }
    }
    if model.parameters.iter().all(|own| own.draw.is_none() && own.group.is_none()) {
        return Err(input_error!(
            "`draws`: no parameter of the model is drawn; give one a draw, such as draw = \"beta(30, 170)\", or counts"
        ));
    }
    Ok(laws)
}

/// A table's laws: for each phase and each of its entries, a gamma whose shape is its count, unless its row has none.
pub(super) struct Counted {
    pub laws: Vec<Vec<Option<Law>>>,
    pub note: Option<String>,
}

pub(super) fn of_table(chain: &Chain) -> Result<Counted> {
    let data = &chain.0;
    let is_whole = |matrix: &Sparse| matrix.ids.iter().all(|&id| matrix.values.ratio(id).is_int());
    let entries_are_counts = data.extras.counts.is_empty()
        && chain.rows() == Rows::Scale
        && data.phases.iter().all(|phase| is_whole(&phase.matrix));
    if data.extras.counts.is_empty() && !entries_are_counts {
        return Err(input_error!(
            "`draws` needs to know how often each move was seen: give the table a column headed count, as fit does, or whole \
             numbers for entries with `rows scale`. A model file can say how to draw each parameter"
        ));
    } else if matches!(chain.rows(), Rows::Leak | Rows::Stay) || chain.times().count() > 1 {
        return Err(input_error!(
            "`draws` needs a count for every move, and rates that do not change; leave out `rows`, and any column of times"
        ));
    }
    let mut counts: FxHashMap<(u64, u32, u32), f64> = FxHashMap::default();
    data.extras
        .counts
        .iter()
        .for_each(|count| *counts.entry((count.step, count.from, count.to)).or_default() += count.times);
    let name = |state: u32| {
        if state == crate::matrix::OUT { "leak".into() } else { data.names.state(state as usize).to_string() }
    };
    let mut counted = Counted { laws: Vec::new(), note: None };
    for phase in &data.phases {
        let matrix = &phase.matrix;
        let entries = matrix.values.doubles().items;
        let mut laws = Vec::with_capacity(matrix.ids.len());
        for from in 0..matrix.size() {
            let count = |(to, id): (u32, u32)| match entries_are_counts {
                true => entries[id as usize],
                false => counts.get(&(phase.step, from as u32, to)).copied().unwrap_or(0.0),
            };
            let total: f64 = matrix.row(from).map(count).sum();
            let whole: f64 = matrix.row(from).map(|(_, id)| entries[id as usize]).sum();
            for (to, id) in matrix.row(from) {
                let [seen, entry] = [count((to, id)), entries[id as usize]];
                let the_move = || quoted(&format!("{} -> {}", name(from as u32), name(to)));
                // A rate with no count is known, as is a whole row of probabilities.
                if seen.is_nan() {
                    return Err(input_error!(
                        "`draws`: the count of the move {} is no plain number; write it like 1200",
                        the_move()
                    ));
                } else if total == 0.0 || seen == 0.0 && chain.is_continuous() {
                    laws.push(None);
                    continue;
                } else if !chain.is_continuous() && (seen / total - entry / whole).abs() > NOTABLE_DIFFERENCE
                {
                    counted.note.get_or_insert_with(|| {
                        format!("the entries are not the shares of the counts, so the draws do not centre on the value; the first is {}", the_move())
                    });
                }
                // Rows that rest on the same data are drawn alike in every scenario, and any others independently.
                let stream = stream(&format!(
                    "{}\n{}\n{}\n{seen}\n{total}\n{entry}",
                    phase.step,
                    name(from as u32),
                    name(to)
                ));
                let law = Law::new(
                    stream,
                    Family::Gamma,
                    &[seen, if chain.is_continuous() { seen / entry } else { 1.0 }],
                );
                laws.push(Some(law.map_err(|_| {
                    input_error!(
                        "`draws`: the move {} has an entry, and its count is {}; make that above 0",
                        the_move(),
                        seen
                    )
                })?));
            }
        }
        counted.laws.push(laws);
    }
    Ok(counted)
}
