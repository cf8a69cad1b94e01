//! `fate`: how walks have ended.
//!
//! Each way of being lost is a sum of its own, so a tiny one keeps all its digits.

use super::setting::{Setting, indicator};
use super::sheet::Sheet;
use crate::answer::Keys;
use crate::matrix::{Side, Vectors, without};
use crate::number::Ratio;
use crate::plan::Planner;
use crate::problem::Function;
use crate::walk::Leak;
use crate::{Result, Set, Table};

pub(super) fn fate(setting: &Setting, planner: &mut Planner) -> Result<Table> {
    let (walk, budget, nothing) = (setting.walk, setting.budget, vec![false; setting.walk.open.len()]);
    let mut trapped = nothing.clone();
    if setting.steps.is_none() {
        setting.closed_classes()?.into_iter().flatten().for_each(|state| trapped[state as usize] = true);
    }
    let moving = setting.alive.restricted(without(&setting.alive.live, &trapped));
    let leak = walk.flow(&moving.live, &nothing, true);
    let (states, mut places, mut flows, mut labels);
    if walk.leak == Leak::InPlace {
        (states, labels) = (walk.space.keys(&Set::all(), "--resistance", budget)?, Vec::new());
        let cells = walk.observers(&states);
        places =
            cells.mapped(|cell| if setting.alive.live[cell as usize] { crate::matrix::OUT } else { cell });
        flows = with_absorption(walk.ahead(&moving.live, &places, budget)?, &cells, &leak);
    } else {
        (states, labels) = (walk.space.keys(&setting.lost_set, "--lost", budget)?, Vec::new());
        places = walk.observers(&states);
        flows = walk.ahead(&moving.live, &places, budget)?;
        if let Leak::Named(name) = walk.leak {
            labels.push(name.into());
            places.end();
            flows.append(&leak, 0..1);
        }
    }
    labels.push("alive".into());
    let sheet = match setting.steps {
        None => {
            places.append(&indicator(&trapped), 0..1);
            flows.append(&walk.flow(&moving.live, &trapped, false), 0..1);
            setting.arrivals(planner, &moving, &places, flows, Function::Resolvent(1))?
        }
        Some(steps) => {
            let ended = setting.arrivals(planner, &moving, &places, flows, Function::Sum(steps))?;
            let alive =
                setting.evaluate(planner, &moving, &Side::Everywhere(Ratio::ONE), Function::Power(steps))?;
            let [starts, steps, fates] = ended.shape;
            let mut ended = ended.into_values();
            let values = alive
                .into_values()
                .flat_map(|alive| Vec::from_iter(ended.by_ref().take(fates).chain([alive])));
            Sheet::of_values([starts, steps, fates + 1], values)
        }
    };
    Ok(setting.table(Some(Keys { header: "fate", states, labels }), sheet.into_lines()))
}

/// Adds to the flow into each cell the chance of being absorbed in it.
fn with_absorption(entering: Vectors, cells: &Vectors, absorption: &Vectors) -> Vectors {
    let mut flows = Vectors { values: entering.values.clone(), ..Vectors::new() };
    for key in 0..cells.len() {
        // Only a lost cell is entered, and only a live one absorbs.
        flows.entries.extend_from_slice(entering.get(key));
        for at in cells
            .get(key)
            .iter()
            .filter_map(|cell| absorption.entries.binary_search_by_key(&cell.0, |entry| entry.0).ok())
        {
            let (cell, id) = absorption.entries[at];
            flows.entries.push((cell, flows.values.add_from(&absorption.values, id)));
        }
        flows.end();
    }
    flows
}
