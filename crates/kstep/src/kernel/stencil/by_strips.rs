//! The stepper that serves every board and every ring: strip by strip, in tiles.

use std::ops::Range;

use super::layout::{Layout, PAGE};
use super::schedule::Tile;
use super::step::{Shared, StripKernel};
use super::strips::{Ghost, Strips};
use super::weights::Weights;
use crate::budget::Budget;
use crate::kernel::{Place, Stepper};
use crate::operator::Grid;
use crate::problem::Run;
use crate::ring::{MOST_ROWS, Ring};

/// The bytes that a tile's wavefront should keep within: most of a second-level cache.
const CACHE: usize = 400 << 10;
/// The bytes by which the wavefront advances at a time.
const BATCH_BYTES: usize = CACHE / 8;
/// The steps of a tile. Where even the fewest overflow the cache, they still save trips to memory.
const FEWEST_STEPS: usize = 6;
const MOST_STEPS: usize = 32;
/// A tile of fewer terms is not worth waking a thread for.
const PARALLEL_TERMS: usize = 2_000_000;
/// More bands than threads even out the work.
const BANDS_A_THREAD: usize = 3;
/// What a term costs in any other ring, in terms of doubles.
const SOFTWARE_COST: usize = 16;
/// What loading a weight for each cell adds to a move, in terms.
const CELL_WEIGHT_COST: usize = 3;

pub(in crate::kernel) struct StripStepper<R: Ring> {
    kernel: StripKernel<R>,
    /// Two buffers, the second starting at `pitch`. The vector is in the first after an even number of steps.
    pub(super) store: Vec<R::Item>,
    pitch: usize,
    pub(super) steps: u128,
}

impl<R: Ring> StripStepper<R> {
    pub(super) fn new(ring: R, run: &Run, grid: &Grid, layout: &Layout, weights: Weights<R::Item>) -> Self {
        let needs_finishing = weights.kinds.as_ref().map(|kinds| |kind: u32| kinds.needs_finishing(kind));
        let strips = Strips::new(layout, grid, &run.operator.live, needs_finishing);
        let kernel = StripKernel { ring, layout: layout.clone(), strips, weights };
        let pitch = layout.pitch(PAGE / 2);
        let store = vec![ring.zero(); pitch + layout.slots];
        Self { kernel, store, pitch, steps: 0 }
    }

    /// Takes the steps of a board of one strip, where any schedule would cost more than the sums.
    fn advance_one_strip(&mut self, steps: u64) {
        for _ in 0..steps {
            self.steps += 1;
            let shared = Shared::halves(&mut self.store, self.pitch);
            let now = self.steps as usize & 1;
            // SAFETY: this thread alone has the buffers.
            unsafe { self.kernel.compute(0, self.steps, &shared[1 - now], &shared[now]) };
            if !self.kernel.strips.tiled {
                self.refresh();
            }
        }
    }

    /// The same for a strip that is stepped whole, in one pass with one weight.
    fn advance_one_plain_strip(&mut self, steps: u64) {
        let StripKernel { ring, strips, weights, .. } = &self.kernel;
        let pass = &weights.passes[0];
        // Nothing depends on the step but its parity, so two plans serve for all.
        let plan = |parity: u128| {
            let colour = self.kernel.colour(parity);
            let slots = self.kernel.slots(0, parity);
            let firsts = pass.offsets[colour].map(|offset| slots.start.wrapping_add_signed(offset));
            (slots, firsts, &strips.patches[colour])
        };
        let plans = [plan(0), plan(1)];
        let (even, odd) = self.store.split_at_mut(self.pitch);
        for _ in 0..steps {
            self.steps += 1;
            let (slots, firsts, patches) = &plans[self.steps as usize & 1];
            let (old, new) = if self.steps & 1 == 1 { (&*even, &mut *odd) } else { (&*odd, &mut *even) };
            let mut rows = [&[][..]; MOST_ROWS];
            for (row, &first) in rows.iter_mut().zip(firsts) {
                *row = &old[first..][..slots.len()];
            }
            ring.add_rows(&mut new[slots.clone()], &rows[..pass.count], &pass.weight, false);
            for &slot in &patches.zeros.items {
                new[slot as usize] = ring.zero();
            }
            for &Ghost { slot, source } in &patches.ghosts.items {
                new[slot as usize] = new[source as usize].clone();
            }
        }
    }

    /// Takes the steps in tiles that are as deep as the cache allows.
    fn advance_in_tiles(&mut self, steps: u64, budget: &Budget) {
        let StripKernel { layout, strips, weights, .. } = &self.kernel;
        let bytes = (2 + weights.arrays()) * size_of::<R::Item>() * layout.slots;
        let slab_bytes = (bytes * strips.strips_per_slab / strips.list.len()).max(1);
        let batch = (BATCH_BYTES / slab_bytes).max(1);
        // Each step of a wavefront keeps `lag` more slabs in use.
        let fitting = CACHE / (slab_bytes * strips.lag.max(1));
        let depth = if strips.tiled { fitting.clamp(FEWEST_STEPS, MOST_STEPS) } else { 1 };
        let mut left = steps;
        while left > 0 {
            let now = left.min(depth as u64);
            self.run_tile(self.next_tile(now as usize, batch, budget), budget);
            left -= now;
        }
    }

    /// The tile for the next `steps` steps, over the slabs that matter at any of them.
    fn next_tile(&self, steps: usize, batch: usize, budget: &Budget) -> Tile {
        let StripKernel { layout, strips, .. } = &self.kernel;
        let extents = (1..=steps).map(|step| layout.extent(layout.outer, self.steps + step as u128));
        let hull =
            extents.filter(|extent| !extent.is_empty()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let slab_at = |coordinate: i64| (coordinate / strips.thickness) as usize;
        let slabs = hull.map_or(0..0, |hull| slab_at(hull.start)..slab_at(hull.end - 1) + 1);

        let whole_board = self.work() * steps * if R::HARDWARE { 1 } else { SOFTWARE_COST };
        let terms = whole_board * slabs.len() * strips.strips_per_slab / strips.list.len();
        let alone = terms < PARALLEL_TERMS || budget.threads() == 1;
        let bands = if alone { 1 } else { BANDS_A_THREAD * budget.threads() };
        Tile { slabs, steps, lag: strips.lag, batch, bands }
    }

    fn run_tile(&mut self, tile: Tile, budget: &Budget) {
        let kernel = &self.kernel;
        let done = self.steps;
        let strips_per_slab = kernel.strips.strips_per_slab;
        let shared = Shared::halves(&mut self.store, self.pitch);
        let compute = |step: usize, slabs: Range<usize>| {
            let step = done + step as u128 + 1;
            let old = &shared[!step as usize & 1];
            let new = &shared[step as usize & 1];
            for strip in slabs.start * strips_per_slab..slabs.end * strips_per_slab {
                // SAFETY: the buffers are borrowed for the whole tile. Calls that run at once are at
                // the same step, where they write different strips and read the other buffer, or are
                // more than the lag apart. Strips that are not tiled take one step a tile.
                unsafe { kernel.compute(strip, step, old, new) };
            }
        };
        tile.run(budget, &compute);
        self.steps += tile.steps as u128;
        if !self.kernel.strips.tiled {
            self.refresh();
        }
    }

    /// Where in the store the vector is now.
    #[inline]
    pub(super) fn first_slot(&self) -> usize {
        self.pitch * (self.steps as usize & 1)
    }

    /// The kernel, and the buffer that holds the vector now.
    #[inline]
    fn current(&mut self) -> (&StripKernel<R>, &mut [R::Item]) {
        let first = self.first_slot();
        (&self.kernel, &mut self.store[first..][..self.kernel.layout.slots])
    }
}

impl<R: Ring> Stepper<R> for StripStepper<R> {
    fn advance(&mut self, steps: u64, budget: &Budget) {
        let StripKernel { layout, strips, weights, .. } = &self.kernel;
        if strips.list.len() != 1 {
            self.advance_in_tiles(steps, budget);
        } else if weights.is_one_weight() && !layout.has_cones() {
            self.advance_one_plain_strip(steps);
        } else {
            self.advance_one_strip(steps);
        }
    }

    fn vector(&mut self) -> &mut [R::Item] {
        let (_, vector) = self.current();
        vector
    }

    fn spans(&self) -> Vec<Range<usize>> {
        (0..self.kernel.strips.list.len())
            .map(|strip| self.kernel.slots(strip, self.steps))
            .filter(|slots| !slots.is_empty())
            .collect()
    }

    fn place(&self, state: usize) -> Place {
        let layout = &self.kernel.layout;
        let image = layout.fold.image(&layout.shape, layout.shape.point(state));
        let (slot, colour) = layout.slot(layout.index(&image));
        Place { slot, parity: layout.even_colour.map(|even| u8::from(even as usize != colour)) }
    }

    fn fill(&mut self, value: &R::Item) {
        let colour = self.kernel.colour(self.steps);
        let spans = self.spans();
        let (kernel, vector) = self.current();
        for span in spans {
            vector[span].fill(value.clone());
        }
        for &slot in &kernel.strips.patches[colour].zeros.items {
            vector[slot as usize] = kernel.ring.zero();
        }
    }

    #[inline]
    fn refresh(&mut self) {
        let colour = self.kernel.colour(self.steps);
        let (kernel, vector) = self.current();
        for &Ghost { slot, source } in &kernel.strips.patches[colour].ghosts.items {
            vector[slot as usize] = vector[source as usize].clone();
        }
    }

    fn step_error(&self) -> f64 {
        self.kernel.weights.error
    }

    fn work(&self) -> usize {
        let StripKernel { layout, weights, .. } = &self.kernel;
        layout.slots * (layout.terms() + CELL_WEIGHT_COST * weights.arrays())
    }
}
