//! What the eliminations and the solves are expected to cost, from the widest cut through the graph.

use crate::matrix::{Sparse, members, within};
use crate::method::{Cost, Job, cost};
use crate::operator::{Grid, Moves, Rule};

/// A path or a tree has no more entries a row, its loops included, and no fill however wide it is.
const TREE_ENTRIES_A_ROW: f64 = 3.25;
/// An ordering puts last the rows that are so many times longer than the root of the size.
const DENSE_ROW: f64 = 10.0;

/// The most states in one layer of a breadth-first search.
pub(in crate::method) fn widest_cut(matrix: &Sparse, live: &[bool]) -> f64 {
    let longest_row = (DENSE_ROW * (matrix.size() as f64).sqrt()) as usize;
    let mut unseen = live.to_vec();
    let mut widest = 1;
    for root in members(live) {
        let mut layer = Vec::from_iter(std::mem::take(&mut unseen[root]).then_some(root));
        while !layer.is_empty() {
            widest = widest.max(layer.len());
            let rows =
                layer.iter().map(|&state| matrix.targets(state)).filter(|row| row.len() <= longest_row);
            let is_new = |&&next: &&u32| within(live, next) && std::mem::take(&mut unseen[next as usize]);
            layer = rows.flatten().filter(is_new).map(|&next| next as usize).collect();
        }
    }
    widest as f64
}

fn reach(grid: &Grid, axis: usize) -> f64 {
    grid.displacements().map(|step| step[axis].abs()).fold(1, i64::max) as f64
}

/// The cells in a slab across the longest axis, as thick as a move, where so many cells are folded into so many states.
fn cross_section(grid: &Grid, cells: f64, states: f64) -> f64 {
    if matches!(grid.rule, Rule::Slides) {
        return states;
    }
    let across = |axis: usize| {
        let cuts = if grid.shape.wraps[axis] { 2.0 } else { 1.0 };
        cuts * cells * reach(grid, axis) / grid.shape.lengths[axis] as f64
    };
    ((0..grid.shape.axes).map(across).fold(cells, f64::min) * (states / cells).sqrt()).min(states)
}

/// `None` for a matrix whose graph has not been studied.
pub(super) fn of(job: &Job) -> Option<Cost> {
    /// Makes a near tie go to a method that takes less memory.
    const HANDICAP: f64 = 1.25;
    /// The small dense matrices.
    const CALL_NS: f64 = 3e6;
    const STATE_NS: f64 = 3000.0;
    const ENTRY_NS: f64 = 400.0;
    /// For all the eliminations, and all the solves.
    const PRODUCT_NS: f64 = 0.5;
    const FACTOR_ENTRY_NS: f64 = 50.0;
    /// Nested dissection of a square grid takes so many products for each state and each state of a cut.
    const DISSECTION_PRODUCTS: f64 = 10.0;
    const DISSECTION_FILL: f64 = 60.0;
    /// One shift serves the steps down to this fraction of the last.
    const STEPS_A_SHIFT: f64 = 8.0;
    /// Until the walk has mixed, or a drift has crossed it, each part of a distribution needs a shift of its own.
    const FEW_PROBES: usize = 8;
    const STEPS_A_CROSSING: f64 = 100.0;
    const SHIFTS_OF_A_DISTRIBUTION: f64 = 40.0;
    const STATE_BYTES: f64 = 1000.0;
    const ENTRY_BYTES: f64 = 100.0;
    const FACTOR_ENTRY_BYTES: f64 = 16.0;

    let reduced = &job.reduced;
    let states = reduced.states as f64;
    let cut = match &reduced.run.operator.moves {
        Moves::Grid(grid) => cross_section(grid, reduced.run.operator.states as f64, states),
        Moves::Sparse(_) if reduced.entries <= TREE_ENTRIES_A_ROW * states => {
            job.extent.widest_cut?.min(states.sqrt())
        }
        Moves::Sparse(_) => job.extent.widest_cut?,
    };
    // Every separator is as thick as a move.
    let thickness = match &reduced.run.operator.moves {
        Moves::Grid(grid) => (0..grid.shape.axes).map(|axis| reach(grid, axis)).fold(1.0, f64::max).powi(2),
        Moves::Sparse(_) => 1.0,
    };
    let products =
        (states * cut * cut).min(DISSECTION_PRODUCTS * thickness * states * cut + cut.powi(3) / 3.0);
    let factor_entries = states * (2.0 * cut).min(DISSECTION_FILL * thickness) + cut * cut;
    let one_shift = CALL_NS
        + STATE_NS * states
        + ENTRY_NS * reduced.entries
        + PRODUCT_NS * products
        + FACTOR_ENTRY_NS * factor_entries;
    let steps = reduced.run.function.steps();
    let first = steps.iter().find(|&&step| step >= super::FEWEST_STEPS)?;
    let shifts = 1.0 + (reduced.run.function.horizon() as f64 / *first as f64).log(STEPS_A_SHIFT);
    let is_in_transit = reduced.run.probes.len() > FEW_PROBES
        && (*first as f64) < cost::relaxation_steps(reduced).max(states * STEPS_A_CROSSING);
    let shifts = shifts.min(steps.len() as f64) * if is_in_transit { SHIFTS_OF_A_DISTRIBUTION } else { 1.0 };
    let bytes = STATE_BYTES * states + ENTRY_BYTES * reduced.entries + FACTOR_ENTRY_BYTES * factor_entries;
    Some(Cost::new(cost::expansion_ns(reduced) + HANDICAP * shifts * one_shift, bytes))
}
