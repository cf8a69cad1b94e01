//! All that a method is told.

use std::cell::OnceCell;

use super::extent::Extent;
use crate::Result;
use crate::budget::Budget;
use crate::kernel::{Cones, Layout};
use crate::number::NumberSystem;
use crate::problem::{Arithmetic, Reduction, Run};
use crate::reduce::{Fold, Reduced};

/// A reduced run and the numbers wanted of it, with what several methods would each work out.
pub(crate) struct Job<'a> {
    pub reduced: Reduced<'a>,
    pub numbers: NumberSystem,
    /// Whether a method may look for symmetries of its own.
    pub may_fold: bool,
    /// Whether a result's error need not be proved.
    pub may_estimate: bool,
    pub(super) extent: Extent,
    /// For numbers of several words, and of one.
    layouts: [OnceCell<Option<Layout>>; 2],
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        reduced: Reduced<'a>,
        numbers: NumberSystem,
        may_fold: bool,
        may_estimate: bool,
    ) -> Self {
        let extent = Extent::at_a_glance(&reduced.run, numbers == NumberSystem::Exact);
        Self { reduced, numbers, may_fold, may_estimate, extent, layouts: Default::default() }
    }

    /// Looks at the graph for signs that the walk dies out or grows slowly, which changes the costs.
    pub(crate) fn study_graph(&mut self, budget: &Budget) -> Result<()> {
        self.extent =
            self.extent.in_view_of_graph(&self.reduced, self.numbers == NumberSystem::Exact, budget)?;
        Ok(())
    }

    pub(crate) fn run(&self) -> &Run<'a> {
        &self.reduced.run
    }

    /// The relative error that is allowed; 0 for exact numbers.
    pub(super) fn tolerance(&self) -> f64 {
        self.numbers.tolerance().unwrap_or(0.0)
    }

    /// How a stencil would hold the vector, if the operator is one.
    pub(super) fn layout(&self, arithmetic: Arithmetic) -> Option<&Layout> {
        let lay_out = || Layout::of(self.run(), self.reduced.fold, Cones::Both, arithmetic.is_one_word());
        self.layouts[usize::from(arithmetic.is_one_word())].get_or_init(lay_out).as_ref()
    }

    /// The reductions that are in force when a kernel steps the run.
    pub(crate) fn reductions(&self, arithmetic: Arithmetic) -> Vec<Reduction> {
        self.reduced.reductions_with(self.layout(arithmetic).map_or(Fold::default(), |layout| layout.fold))
    }
}
