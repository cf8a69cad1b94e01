//! Dropping states that cannot matter. It is exact.
//!
//! `u A^k v` is a sum over the paths of k moves from an entry of u to an entry of v. A state that is on no
//! such path is in no term. So only those are kept that u reaches within the horizon, and that reach v.

use crate::matrix::{Sparse, members, reached, renumber, within};
use crate::operator::Moves;
use crate::problem::Run;

/// Models tend to number states in the order that they are reached, so this many passes from the end
/// mostly settle who reaches the right side, and spare the transpose.
const BACKWARD_PASSES: usize = 3;

/// Keeps the states of a run that lie on a path between its two sides. On a board that takes as long as many
/// steps, so it is not done as a matter of course.
pub(crate) fn prune<'a>(run: &Run<'a>) -> Run<'a> {
    let (left, right) =
        if run.operator.transposed { (&run.input, &run.probes) } else { (&run.probes, &run.input) };
    let live = &run.operator.live;
    let kept = match &run.operator.moves {
        Moves::Sparse(matrix) => {
            let reachable = reached(matrix, live, left.support(live), run.function.horizon());
            reaching(matrix, &reachable, right.support(&reachable))
        }
        Moves::Grid(grid) => {
            let reachable = grid.reached(live, left.support(live));
            grid.reversed().reached(&reachable, right.support(&reachable))
        }
    };
    Run { operator: run.operator.restricted(kept), ..run.clone() }
}

/// The live states from which a target can be reached.
fn reaching(matrix: &Sparse, live: &[bool], targets: impl Iterator<Item = usize>) -> Vec<bool> {
    let mut found = vec![false; live.len()];
    for target in targets {
        found[target] = true;
    }
    for _ in 0..BACKWARD_PASSES {
        let mut changed = false;
        for state in (0..live.len()).rev() {
            let joins = live[state]
                && !found[state]
                && matrix.targets(state).iter().any(|&next| within(&found, next));
            found[state] |= joins;
            changed |= joins;
        }
        if !changed {
            return found;
        }
    }
    reached(&matrix.transposed(live), live, members(&found), u128::MAX)
}

/// Renumbers a sparse run so that only its live states, and the values that they use, are left.
pub(crate) fn compact<'a>(run: &Run<'a>) -> Run<'a> {
    let Moves::Sparse(matrix) = &run.operator.moves else { return run.clone() };
    let map = renumber(&run.operator.live);
    super::on_classes(run, &map, matrix.mapped(members(&run.operator.live), &map))
}
