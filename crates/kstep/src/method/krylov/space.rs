//! The inner product space in which B is self-adjoint, and B as linear algebra sees it.
//!
//! Vectors are in a kernel's own layout. A slot weighs as much as the states that it stands for under
//! the reversible measure, so folding a board changes no inner product.

use std::ops::Range;

use super::measure::reversible_measure;
use crate::budget::Budget;
use crate::kernel::{Cones, Kernel, Layout};
use crate::linalg::{InPlaceOperator, Lanczos};
use crate::matrix::members;
use crate::number::ROUNDING;
use crate::operator::Moves;
use crate::problem::Run;
use crate::reduce::Fold;
use crate::ring::{Attempt, Double, Failure, Ring};

/// The binary logarithm of the rarest move. Two rarer ones in a row are lost in the rounding of B.
const LEAST_LOG2_WEIGHT: f64 = -24.0;
const USUAL_STEP_ERROR: f64 = 32.0 * ROUNDING;

pub(super) struct InnerProductSpace<'a> {
    fold: Fold,
    /// The weight of each slot in the inner product.
    pub weights: Vec<f64>,
    /// Whether the top eigenvalue is found again in 128 bits.
    pub refines_top: bool,
    /// The rounding of a step over the usual, which a slider's long sums pass.
    pub noise: f64,
    pub budget: &'a Budget,
}

impl<'a> InnerProductSpace<'a> {
    /// Also gives a kernel that holds the run's input.
    pub(super) fn new(
        run: &Run,
        may_fold: bool,
        refines_top: bool,
        budget: &'a Budget,
    ) -> Attempt<(Self, Kernel<Double>)> {
        let fold = match &run.operator.moves {
            Moves::Grid(grid) if may_fold => Fold::of(run, grid),
            Moves::Grid(_) | Moves::Sparse(_) => Fold::default(),
        };
        let mut space = Self { fold, weights: Vec::new(), refines_top, noise: 1.0, budget };
        let mut kernel = space.kernel(run, Cones::Growing)?;
        if kernel.weights.least_log2 < LEAST_LOG2_WEIGHT {
            return Err(Failure::Declined("some moves are too rare for it to see"));
        }
        space.noise = (kernel.stepper.step_error() / USUAL_STEP_ERROR).max(1.0);
        let measure = reversible_measure(&run.operator, budget)?;
        space.weights = vec![0.0; kernel.stepper.vector().len()];
        for state in members(&run.operator.live) {
            let place = kernel.stepper.place(state);
            // A kernel that steps one colour holds the other only at odd steps, which B passes over.
            if place.parity != Some(1) {
                space.weights[place.slot as usize] += measure.as_ref().map_or(1.0, |measure| measure[state]);
            }
        }
        Ok((space, kernel))
    }

    pub(super) fn kernel(&self, run: &Run, cones: Cones) -> Attempt<Kernel<Double>> {
        self.kernel_in(Double::new(), run, cones)
    }

    pub(super) fn kernel_in<R: Ring>(&self, ring: R, run: &Run, cones: Cones) -> Attempt<Kernel<R>> {
        Kernel::new(ring, run, Layout::of(run, self.fold, cones, true).map(Layout::shared).as_ref())
    }

    /// The iteration from the vector that a kernel holds.
    pub(super) fn lanczos(&self, mut kernel: Kernel<Double>) -> Lanczos<'_, TwoSteps<'_>> {
        kernel.stepper.keep_dense();
        Lanczos::new(TwoSteps { kernel, budget: self.budget, readings: Default::default() }, &self.weights)
    }
}

/// `B = A^2`.
pub(super) struct TwoSteps<'a> {
    kernel: Kernel<Double>,
    budget: &'a Budget,
    /// For e = 0 and 1, and each probe u that is given a list here: `u A^e q` for each q that B is applied to.
    pub readings: [Vec<Vec<f64>>; 2],
}

impl InPlaceOperator for TwoSteps<'_> {
    fn apply(&mut self) {
        for (parity, readings) in (0..).zip(&mut self.readings) {
            if let Some(index) = readings.first().map(Vec::len) {
                readings.iter_mut().for_each(|of_probe| of_probe.push(0.0));
                self.kernel.read(parity, |probe, value| readings[probe][index] = value);
            }
            self.kernel.stepper.advance(1, self.budget);
        }
    }

    fn vector(&mut self) -> &mut [f64] {
        self.kernel.stepper.vector()
    }

    fn vector_changed(&mut self) {
        self.kernel.stepper.refresh();
    }

    fn support(&self) -> Vec<Range<usize>> {
        self.kernel.stepper.spans()
    }
}
