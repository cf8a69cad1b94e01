//! The order in which blocks take their steps, so that they stay in cache and threads never meet.
//!
//! Step s of a block reads step s-1 of the blocks within `lag` of it, and overwrites step s-2,
//! which only step s-1 of those same blocks reads. So any order is right in which those come first.

use std::ops::Range;

use crate::budget::Budget;

/// A part of a tile that one thread does alone.
struct Piece {
    /// The blocks of the first step.
    blocks: Range<usize>,
    /// How far each end moves up at each later step, in units of the lag.
    slopes: [isize; 2],
}

/// Calls `compute(step, blocks)` so as to cover `steps` steps of all the `blocks`.
///
/// The blocks are cut into `bands`. Each first does the trapezoid that needs nothing from its
/// neighbours; then the triangles between them are filled in. Two calls that run at once are never
/// within `lag` blocks of each other unless they are at the same step.
pub(super) fn tile(
    blocks: Range<usize>,
    steps: usize,
    (lag, batch): (usize, usize),
    bands: usize,
    budget: &Budget,
    compute: &(impl Fn(usize, Range<usize>) + Sync),
) {
    let run = |piece: Piece| {
        let end = |side: usize, step: usize| {
            [piece.blocks.start, piece.blocks.end][side]
                .wrapping_add_signed(piece.slopes[side] * (step * lag) as isize)
        };
        // A wavefront: each step trails the one before it by the lag.
        for front in (piece.blocks.start..piece.blocks.end + 2 * steps * lag).step_by(batch) {
            for step in 0..steps {
                let [first, last] = [front, front + batch].map(|at| at.saturating_sub(step * lag));
                let span = first.max(end(0, step))..last.min(end(1, step));
                if !span.is_empty() {
                    compute(step, span);
                }
            }
        }
    };
    let bands = bands.min(blocks.len() / (2 * steps * lag).max(1)).max(1);
    if bands == 1 {
        return run(Piece { blocks, slopes: [0, 0] });
    }
    let cut = |band: usize| blocks.start + blocks.len() * band / bands;
    let trapezoid = |band: usize| Piece {
        blocks: cut(band)..cut(band + 1),
        slopes: [isize::from(band > 0), -isize::from(band + 1 < bands)],
    };
    budget.for_each((0..bands).map(trapezoid).collect(), run);
    if steps > 1 {
        budget.for_each(
            (1..bands).map(|band| Piece { blocks: cut(band)..cut(band), slopes: [-1, 1] }).collect(),
            run,
        );
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;
    use crate::budget::Limits;

    #[test]
    fn every_block_takes_every_step_after_its_neighbours() {
        let budget = Budget::new(&Limits { threads: Some(3), ..Limits::default() });
        for (count, steps, lag, batch, bands) in
            [(1, 3, 2, 1, 1), (100, 4, 2, 3, 5), (64, 8, 1, 1, 4), (50, 1, 3, 7, 9), (40, 5, 0, 2, 3)]
        {
            let done = Mutex::new(vec![0usize; count]);
            tile(0..count, steps, (lag, batch), bands, &budget, &|step, blocks: Range<usize>| {
                let mut done = done.lock().unwrap();
                for block in blocks {
                    let near = &done[block.saturating_sub(lag)..count.min(block + lag + 1)];
                    assert!(near.iter().all(|&other| other == step || other == step + 1));
                    assert_eq!(std::mem::replace(&mut done[block], step + 1), step);
                }
            });
            assert_eq!(done.into_inner().unwrap(), vec![steps; count]);
        }
    }
}
