//! Laying out a chain that varies in time as copies of its states.
//!
//! A short phase gets a copy for each step. A long one gets a copy that the walker is held in, and
//! one more for its last step, so that the moves into the next phase are in the matrix too.

use std::ops::Range;
use std::sync::Arc;

use super::Needs;
use crate::Result;
use crate::budget::Budget;
use crate::matrix::{Sparse, SparseBuilder, Values};
use crate::operator::{Leg, Timetable};

/// What an entry takes, with the work on the matrix that follows.
const BYTES_AN_ENTRY: f64 = 100.0;
/// A phase of up to so many steps is always short.
const ALWAYS_SHORT: usize = 16;

/// The step at which a phase begins, and its moves.
pub(super) type PhaseMatrix<'a> = (u64, &'a Sparse);

pub(super) fn timetable(phases: &[PhaseMatrix], states: usize, needs: &Needs) -> Timetable {
    // Each leg has its overhead, and each start is carried through it apart.
    let longest = match needs.whole_matrix {
        true => u128::MAX,
        false => phases.len().max(ALWAYS_SHORT) as u128 * if needs.each { states as u128 } else { 1 },
    };
    let mut legs: Vec<Leg> = Vec::new();
    let mut push = |steps: Range<u128>, held: bool| match legs.last_mut() {
        Some(last) if !last.held && !held => last.steps.end = steps.end,
        last => {
            let copy = last.map_or(0, |last| last.copy + last.copies());
            legs.push(Leg { steps, copy, held });
        }
    };
    for (mut first, end) in phases.windows(2).map(|pair| (u128::from(pair[0].0), u128::from(pair[1].0))) {
        if end - first > longest {
            push(first..end - 1, true);
            first = end - 1;
        }
        push(first..end, false);
    }
    push(phases[phases.len() - 1].0.into()..u128::MAX, true);
    Timetable { states, legs, has_spare_copy: false }
}

/// For each copy, its first step and the copy that its moves lead to.
fn copies(timetable: &Timetable) -> impl Iterator<Item = (u128, usize)> + '_ {
    timetable.legs.iter().flat_map(|leg| {
        (0..leg.copies()).map(|at| (leg.steps.start + at as u128, leg.copy + at + usize::from(!leg.held)))
    })
}

/// The copies that a walker can be in within a step of some `steps`, each with the one that its moves lead to.
pub(super) fn copies_near(timetable: &Timetable, steps: Range<u128>) -> impl Iterator<Item = [usize; 2]> {
    let near = steps.start.saturating_sub(1)..steps.end.saturating_add(1);
    let of_leg = move |leg: &Leg| {
        let [first, end] =
            [near.start, near.end].map(|step| step.clamp(leg.steps.start, leg.steps.end) - leg.steps.start);
        let offsets = if leg.held { 0..usize::from(first < end) } else { first as usize..end as usize };
        let &Leg { copy, held, .. } = leg;
        offsets.map(move |offset| [copy + offset, copy + offset + usize::from(!held)])
    };
    // A spare copy is held, as the last leg is.
    timetable
        .legs
        .iter()
        .flat_map(of_leg)
        .chain(timetable.has_spare_copy.then(|| [timetable.final_copy(); 2]))
}

pub(super) fn matrix(phases: &[PhaseMatrix], timetable: &Timetable, budget: &Budget) -> Result<Sparse> {
    if let [(_, only)] = phases {
        return Ok(Sparse::clone(only));
    }
    let count = timetable.last().copy + 1;
    let entries_a_copy =
        phases.iter().map(|(_, matrix)| matrix.columns.len()).fold(timetable.states, usize::max);
    let what = format!("a copy of the chain for each of {count} steps before it last changes");
    budget.limits().reserve_items(
        count as f64 * entries_a_copy as f64,
        BYTES_AN_ENTRY,
        &what,
        "use coarser steps",
    )?;

    let mut values = Values::default();
    let mut built = SparseBuilder::new();
    let mut copies = copies(timetable).peekable();
    for (index, &(_, matrix)) in phases.iter().enumerate() {
        let ids: Vec<u32> = matrix.ids.iter().map(|&id| values.add_from(&matrix.values, id)).collect();
        let end = phases.get(index + 1).map_or(u128::MAX, |next| next.0.into());
        while let Some((_, next)) = copies.next_if(|copy| copy.0 < end) {
            let offset = (next * timetable.states) as u32;
            for row in 0..timetable.states {
                matrix
                    .span(row)
                    .for_each(|at| built.push(matrix.columns[at].saturating_add(offset), ids[at]));
                built.end_row(&mut values);
            }
        }
    }
    Ok(built.finish(Arc::new(values)))
}
