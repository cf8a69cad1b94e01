//! Dropping states that cannot matter.

use crate::matrix::{members, reached, renumber, within};
use crate::operator::Moves;
use crate::problem::Run;

/// Keeps the states of a sparse run that lie on a path between its two sides.
pub(crate) fn prune<'a>(run: &Run<'a>) -> Run<'a> {
    let Moves::Sparse(matrix) = &run.operator.moves else { return run.clone() };
    let (left, right) =
        if run.operator.transposed { (&run.input, &run.probes) } else { (&run.probes, &run.input) };
    let (live, depth) = (&run.operator.live, run.function.horizon());
    let ahead = reached(matrix, live, left.support(live), depth);
    let mut kept = vec![false; live.len()];
    right.support(&ahead).for_each(|state| kept[state] = true);
    // Models tend to number states in the order that they are reached, so a few passes from the end
    // mostly settle who reaches the right side, and spare the transpose.
    let mut spread = || {
        (0..live.len()).rev().fold(false, |changed, state| {
            let joins =
                ahead[state] && !kept[state] && matrix.targets(state).iter().any(|&next| within(&kept, next));
            kept[state] |= joins;
            changed | joins
        })
    };
    if (0..3).all(|_| spread()) {
        kept = reached(&matrix.transposed(&ahead), &ahead, members(&kept), u128::MAX);
    }
    Run { operator: run.operator.restricted(kept), ..run.clone() }
}

/// Renumbers a sparse run so that only its live states, and the values that they use, are left.
pub(crate) fn compact<'a>(run: &Run<'a>) -> Run<'a> {
    let Moves::Sparse(matrix) = &run.operator.moves else { return run.clone() };
    let map = renumber(&run.operator.live);
    super::on_classes(run, &map, matrix.mapped(members(&run.operator.live), &map))
}

/// Keeps the cells of a reversible grid that are connected to a probe, and to the input.
pub(crate) fn connected<'a>(run: &Run<'a>) -> Run<'a> {
    let Moves::Grid(grid) = &run.operator.moves else { return run.clone() };
    let live = &run.operator.live;
    let mut part = vec![0u32; live.len()];
    let mut has_input = vec![false];
    for seed in run.probes.support(live) {
        let mut stack = Vec::from_iter((part[seed] == 0).then_some(seed));
        if stack.is_empty() {
            continue;
        }
        part[seed] = has_input.len() as u32;
        has_input.push(false);
        while let Some(cell) = stack.pop() {
            grid.landings(cell, |next, _| {
                if let Some(next) = next.filter(|&next| live[next] && part[next] == 0) {
                    part[next] = part[seed];
                    stack.push(next);
                }
            });
        }
    }
    run.input.support(live).for_each(|cell| has_input[part[cell] as usize] = part[cell] != 0);
    Run {
        operator: run.operator.restricted(part.iter().map(|&part| has_input[part as usize]).collect()),
        ..run.clone()
    }
}
