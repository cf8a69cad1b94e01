//! Kernels: one step `x <- A x` of a non-negative operator, in any ring, as fast as it can be made.
//!
//! | Operator | Stepper | Cost of a step |
//! |---|---|---|
//! | A leaper or a landscape | [`stencil`] | O(cells * moves) |
//! | A rook, a bishop or a queen | [`slider`] | O(cells * directions) |
//! | Long ranges of moves | [`slider`] | O(cells * ranges) |
//! | A sparse matrix | [`sparse`], or [`limbs`] for long integers | O(entries) |
//!
//! A [`Kernel`] loads an input vector into a stepper, and a [`Reader`] multiplies the vector with the probes.
//!
//! # Error
//!
//! Every entry of `A x` is a sum of products of non-negative numbers. So a step adds to the error of
//! every entry at most the error of a weight, plus the roundings that one term passes through on its
//! way into the sum. Each stepper counts these in [`Stepper::step_error`], and k steps add k times as
//! much (see [`crate::number`]). That assumes that nothing underflows, which the caller sees to with the
//! help of [`Scale::least_log2`]. The order of every sum is fixed, whatever the threads or the SIMD level.

mod digits;
mod kinds;
mod limbs;
mod reader;
mod slider;
mod sparse;
mod stencil;
#[cfg(test)]
mod tests;

use std::ops::Range;

use dashu_int::UBig;

pub(crate) use limbs::HEAVIEST_ROW;
pub(crate) use reader::Reader;
pub(crate) use stencil::{Cones, Layout};

use crate::budget::Budget;
use crate::matrix::{Block, Values};

use crate::operator::Moves;
use crate::problem::Run;
use crate::ring::{Attempt, Big, Imported, Ring};

/// About how many terms are added up between two looks at the clock: a fraction of a second's worth.
const TERMS_A_TICK_IN_DOUBLES: usize = 400_000_000;
const TERMS_A_TICK: usize = 4_000_000;
/// What a step costs besides its terms, in terms.
const STEP_OVERHEAD: usize = 100;

/// Where a stepper keeps a state.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub slot: u32,
    /// If only one colour is stepped: the parity of the steps at which the slot holds this state.
    pub parity: Option<u8>,
}

/// A vector, and the means to apply an operator to it.
pub(crate) trait Stepper<R: Ring> {
    fn advance(&mut self, steps: u64, budget: &Budget);

    /// The vector, in the stepper's own layout. Call [`Stepper::refresh`] after writing to it.
    fn vector(&mut self) -> &mut [R::Item];

    /// The vector, of which only these slots need be right.
    fn entries(&mut self, _slots: &mut dyn Iterator<Item = usize>) -> &[R::Item] {
        self.vector()
    }

    fn is_zero(&mut self, zero: &R::Item) -> bool {
        self.spans().into_iter().all(|span| self.vector()[span].iter().all(|item| item == zero))
    }

    /// The slots that hold what is known of the vector now. The rest are zero, or no longer matter.
    fn spans(&self) -> Vec<Range<usize>>;

    /// Where a live state is kept.
    fn place(&self, state: usize) -> Place;

    /// Sets every live state to one value.
    fn fill(&mut self, value: &R::Item);

    /// Brings up to date whatever the stepper derives from the vector.
    fn refresh(&mut self) {}

    /// Makes ready for a caller that writes to slots outside the spans, or mixes in earlier vectors.
    fn keep_dense(&mut self) {}

    /// The relative error that the worst step so far added to any entry.
    fn step_error(&self) -> f64;

    /// About how many terms the next step adds up; 0 once the vector is known to be zero.
    fn work(&self) -> usize;
}

/// A stepper that holds a run's input, with the reader of its probes.
pub(crate) struct Kernel<R: Ring> {
    pub stepper: Box<dyn Stepper<R>>,
    pub reader: Reader<R>,
    pub weights: Scale,
    pub input: Imported<R::Item>,
}

/// What is known of an operator's weights as a ring holds them.
pub(crate) struct Scale {
    /// Each step multiplies the vector's denominator by this.
    pub denominator: UBig,
    /// The binary logarithm of the smallest factor that a step applies.
    pub least_log2: f64,
}

impl Kernel<Big> {
    /// The fastest kernel for long integers.
    pub(crate) fn of_integers(run: &Run, layout: Option<&Layout>, budget: &Budget) -> Attempt<Self> {
        if let Moves::Sparse(matrix) = &run.operator.moves
            && let Some((stepper, scale)) = limbs::Limbs::new(run, matrix)
        {
            return Self::load(Big, run, Box::new(stepper), scale);
        } else if let (Moves::Grid(grid), Some(layout)) = (&run.operator.moves, layout)
            && let Some((stepper, scale)) = stencil::Planes::new(run, grid, layout, budget)
        {
            return Self::load(Big, run, Box::new(stepper), scale);
        }
        Self::new(Big, run, layout)
    }
}

impl<R: Ring> Kernel<R> {
    /// A leaper or a landscape needs its `layout`.
    pub(crate) fn new(ring: R, run: &Run, layout: Option<&Layout>) -> Attempt<Self> {
        match (&run.operator.moves, layout) {
            (Moves::Sparse(matrix), _) => {
                let (stepper, scale) = sparse::SparseStepper::new(ring, run, matrix)?;
                Self::load(ring, run, Box::new(stepper), scale)
            }
            (Moves::Grid(grid), Some(layout)) => {
                let (stepper, scale) = stencil::Stencil::new(ring, run, grid, layout)?;
                Self::load(ring, run, Box::new(stepper), scale)
            }
            (Moves::Grid(grid), None) => {
                let (stepper, scale) = slider::Slider::new(ring, run, grid)?;
                Self::load(ring, run, Box::new(stepper), scale)
            }
        }
    }

    /// Writes the run's input into a stepper whose vector is zero.
    fn load(ring: R, run: &Run, mut stepper: Box<dyn Stepper<R>>, weights: Scale) -> Attempt<Self> {
        let input = match &run.input {
            Block::Everywhere(value) => {
                let input = ring.import(&Values::listed(vec![value.clone()]))?;
                stepper.fill(&input.items[0]);
                input
            }
            Block::Listed(vectors) => {
                let input = ring.import(&vectors.values)?;
                let live = &run.operator.live;
                for &(state, id) in vectors.entries.iter().filter(|&&(state, _)| live[state as usize]) {
                    let Place { slot, parity } = stepper.place(state as usize);
                    // The other colour is left out only where no result depends on it.
                    if parity != Some(1) {
                        stepper.vector()[slot as usize] = input.items[id as usize].clone();
                    }
                }
                input
            }
        };
        stepper.refresh();
        Ok(Self { reader: Reader::new(ring, run, &*stepper)?, stepper, weights, input })
    }

    /// Gives each probe's product with the vector, which has taken `steps` steps.
    #[inline]
    pub(crate) fn read(&mut self, steps: u128, take: impl FnMut(usize, R::Item)) {
        self.reader.read(self.stepper.entries(&mut self.reader.slots(steps)), steps, take);
    }

    /// How many steps to take between looks at the clock.
    pub(crate) fn steps_between_ticks(&self) -> u128 {
        let terms = if R::HARDWARE { TERMS_A_TICK_IN_DOUBLES } else { TERMS_A_TICK };
        (terms / (self.stepper.work() + self.reader.work() + STEP_OVERHEAD)).max(1) as u128
    }
}
