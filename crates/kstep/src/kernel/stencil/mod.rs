//! The step of a leaper or a landscape, as a stencil: with no matrix, and no branch in the inner loop.
//!
//! ```text
//! new[c] = sum over the moves m of weight[m] * old[c + m]
//! ```
//!
//! The board lies in a flat array with a halo round it, so each move is a fixed offset, and the sum for a
//! whole run of cells is a sum of shifted runs of the old array. That is the row kernel,
//! [`Ring::add_rows`]. The few cells that it gets wrong are then patched from short lists.
//!
//! | Word | Meaning | Module |
//! |---|---|---|
//! | Slot | A position in the array | [`layout`] |
//! | Halo, ghost | The slots round the board; one of them that copies a cell, for a wrap or a fold | [`layout`] |
//! | Strip | The run of slots that one call of the row kernel computes | [`strips`] |
//! | Slab | The strips across a range of the outer axis, which reads only the slabs near it | [`strips`] |
//! | Cone | The cells that can matter at a step | [`cone`] |
//! | Tile | Several steps of all the slabs, in an order that stays in cache | [`schedule`] |
//!
//! None of this changes the terms of a cell's sum. [`weights`] counts its roundings. Ghost cells are as in
//! Kjolstad and Snir (2010), and tiles as in Krishnamoorthy and others (2007).
//!
//! That is [`by_strips`]. On a small board the patches would cost as much as the sums, so where it can,
//! [`by_columns`] steps it in a layout that needs none. Long integers go through it a limb at a time, in [`planes`].

#![allow(unsafe_code)]

mod by_columns;
mod by_strips;
mod column;
mod cone;
mod layout;
mod planes;
mod schedule;
mod step;
mod strips;
#[cfg(test)]
mod tests;
mod weights;

use std::ops::Range;

use by_columns::ColumnStepper;
use by_strips::StripStepper;
pub(crate) use cone::Cones;
pub(crate) use layout::Layout;
pub(super) use planes::Planes;
use weights::Weights;

use super::{Place, Scale, Stepper};
use crate::budget::Budget;
use crate::operator::Grid;
use crate::problem::Run;
use crate::ring::{Attempt, Failure, Ring};

pub(super) enum Stencil<R: Ring> {
    ByStrips(Box<StripStepper<R>>),
    ByColumns(Box<ColumnStepper<R>>),
}

impl<R: Ring> Stencil<R> {
    pub(super) fn new(ring: R, run: &Run, grid: &Grid, layout: &Layout) -> Attempt<(Self, Scale)> {
        // An index, which is up to twice a slot, must fit 32 bits.
        if layout.slots >= 1 << 31 {
            return Err(Failure::Declined("the board with its halo has more than 2^31 cells"));
        }
        let (weights, scale) = Weights::new(ring, run, grid, layout)?;
        let stencil = match ColumnStepper::new(ring, layout, &weights, &run.operator.live) {
            Some(stepper) => Self::ByColumns(Box::new(stepper)),
            None => Self::ByStrips(Box::new(StripStepper::new(ring, run, grid, layout, weights))),
        };
        Ok((stencil, scale))
    }
}

macro_rules! either {
    ($stencil:expr, $($call:tt)*) => {
        match $stencil {
            Stencil::ByStrips(stepper) => stepper.$($call)*,
            Stencil::ByColumns(stepper) => stepper.$($call)*,
        }
    };
}

impl<R: Ring> Stepper<R> for Stencil<R> {
    fn advance(&mut self, steps: u64, budget: &Budget) {
        either!(self, advance(steps, budget))
    }

    fn vector(&mut self) -> &mut [R::Item] {
        either!(self, vector())
    }

    fn spans(&self) -> Vec<Range<usize>> {
        either!(self, spans())
    }

    fn place(&self, state: usize) -> Place {
        either!(self, place(state))
    }

    fn fill(&mut self, value: &R::Item) {
        either!(self, fill(value))
    }

    fn refresh(&mut self) {
        either!(self, refresh())
    }

    fn step_error(&self) -> f64 {
        either!(self, step_error())
    }

    fn work(&self) -> usize {
        either!(self, work())
    }
}
