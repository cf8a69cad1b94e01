//! How far a run goes, and how long its exact numbers grow. Only costs depend on this, never results.
//!
//! After k steps a numerator has about `fixed_bits + k bits_a_step + log2(k + 1) bits_a_doubling` bits.

use crate::Result;
use crate::budget::Budget;
use crate::kernel::HEAVIEST_ROW;
use crate::matrix::{Sparse, StrongComponents, Values};
use crate::number::Float128;
use crate::operator::{Grid, Moves, Operator, Precision};
use crate::problem::Run;
use crate::reduce::Reduced;

const BITS_A_WORD: f64 = 64.0;
/// A common denominator is worked out up to this many bits, and past that counts as hopelessly long.
const MOST_DENOMINATOR_BITS: usize = 1 << 20;
const HOPELESS_BITS: f64 = 1e9;
/// A board with fewer entries than this is expanded for a look at its graph.
const MOST_STUDIED_ENTRIES: f64 = 2e6;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// The steps until the last result, or until the vector is sure to be zero.
    pub steps: f64,
    fixed_bits: f64,
    bits_a_step: f64,
    bits_a_doubling: f64,
    /// The part of `bits_a_step` that the common denominator brings.
    denominator_bits: f64,
    pub words_a_weight: f64,
    /// Whether the weights are small enough for a matrix to be stepped in limbs.
    pub fits_limbs: bool,
    /// The most states that cut a matrix in two, once its graph has been looked at.
    pub widest_cut: Option<f64>,
}

impl Extent {
    /// From the horizon and the largest row sum.
    pub(super) fn at_a_glance(run: &Run, in_integers: bool) -> Self {
        let denominator_bits = if in_integers { denominator_bits(&run.operator) } else { 0.0 };
        let bits_a_step = if in_integers { denominator_bits + run.operator.growth().log2() } else { 0.0 };
        Self {
            steps: run.function.horizon() as f64,
            fixed_bits: BITS_A_WORD,
            bits_a_step,
            bits_a_doubling: 1.0,
            denominator_bits,
            words_a_weight: (bits_a_step / BITS_A_WORD).ceil().max(1.0),
            fits_limbs: in_integers && bits_a_step <= f64::from(HEAVIEST_ROW.ilog2()),
            widest_cut: None,
        }
    }

    /// A walk with no cycle dies out, and one with few cycles grows slowly.
    pub(super) fn in_view_of_graph(
        self,
        reduced: &Reduced,
        in_integers: bool,
        budget: &Budget,
    ) -> Result<Self> {
        Ok(match &reduced.run.operator.moves {
            Moves::Sparse(matrix) => self.in_view_of_components(&reduced.run.operator, matrix),
            Moves::Grid(grid) if grid.is_symmetric() => self,
            Moves::Grid(_) if reduced.entries < MOST_STUDIED_ENTRIES => {
                let expanded = reduced.expanded(Precision::Double, budget)?;
                Self::at_a_glance(&expanded.run, in_integers).in_view_of_graph(
                    &expanded,
                    in_integers,
                    budget,
                )?
            }
            Moves::Grid(grid) if always_advances(grid) => {
                Self { steps: self.steps.min(grid.shape.lengths.iter().sum::<i64>() as f64), ..self }
            }
            Moves::Grid(_) => self,
        })
    }

    /// Counts grow like `k^c r^k`, where r is the largest growth within a strongly connected component,
    /// and c the most components with a cycle on one path. Each move between components comes once.
    fn in_view_of_components(mut self, operator: &Operator, matrix: &Sparse) -> Self {
        self.widest_cut = Some(super::resolvent::widest_cut(matrix, &operator.live));
        let components = StrongComponents::of(matrix, &operator.live);
        let values = matrix.values.doubles().items;
        let mut largest_row_sum = 0.0f64;
        let mut with_cycles = 0.0;
        // For each component, the most moves between components on a path from it.
        let mut depths = vec![0u32; components.len()];
        for component in 0..components.len() {
            let mut growth = 0.0f64;
            for &state in components.get(component) {
                let mut row_sum = 0.0;
                for (target, id) in matrix.row(state as usize) {
                    let other =
                        components.of_state.get(target as usize).map_or(usize::MAX, |&other| other as usize);
                    if other == component {
                        row_sum += values[id as usize];
                    } else if other < component {
                        depths[component] = depths[component].max(depths[other] + 1);
                    }
                }
                growth = growth.max(row_sum);
            }
            largest_row_sum = largest_row_sum.max(growth);
            with_cycles += f64::from(growth > 0.0);
        }
        let longest_path = f64::from(depths.into_iter().max().unwrap_or(0)) + 1.0;
        if with_cycles == 0.0 {
            self.steps = self.steps.min(longest_path + 1.0);
        } else if self.bits_a_step > 0.0 && !operator.stochastic {
            self.fixed_bits = BITS_A_WORD + longest_path * self.bits_a_step;
            self.bits_a_doubling = longest_path.min(with_cycles);
            self.bits_a_step = self.denominator_bits + largest_row_sum.log2().max(0.0);
        }
        self
    }

    /// The words in an exact number after some steps.
    pub(super) fn words(&self, steps: f64) -> f64 {
        (self.fixed_bits + self.bits_a_step * steps + self.bits_a_doubling * (steps + 1.0).log2())
            / BITS_A_WORD
    }
}

/// The length of the common denominator of a step.
fn denominator_bits(operator: &Operator) -> f64 {
    let denominator = match &operator.moves {
        Moves::Sparse(matrix) => matrix.values.denominator(MOST_DENOMINATOR_BITS),
        Moves::Grid(grid) => {
            let weights = grid.kinds.iter().flat_map(|kind| [kind.scale.clone(), kind.stay.clone()]);
            Values::listed(weights.collect()).denominator(MOST_DENOMINATOR_BITS)
        }
    };
    denominator
        .map_or(HOPELESS_BITS, |common| Float128::from_big(&(common * operator.factor.denominator())).log2())
}

/// Whether every move gains ground in one direction, so that every walk leaves the board.
fn always_advances(grid: &Grid) -> bool {
    let drift: [i64; 8] = std::array::from_fn(|axis| {
        grid.displacements().map(|step| step[axis].signum()).sum::<i64>().signum()
    });
    let gain =
        |step: &[i64; 8]| step.iter().zip(drift).map(|(part, drift)| i128::from(part * drift)).sum::<i128>();
    grid.displacements().all(|step| gain(step) > 0)
        && !grid.shape.wraps.contains(&true)
        && grid.kinds.iter().all(|kind| kind.stay.is_zero())
}
