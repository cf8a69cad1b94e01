//! The part of a grid's weights that differs from cell to cell.
//!
//! A grid's row is `scale * (sum over the moves) + stay * (the cell itself)`, and the scale and the stay
//! depend on the kind of cell. A stepper first multiplies every sum by one common factor, the scale of
//! the commonest kind. Only cells of other kinds are then finished, as
//!
//! ```text
//! (scale / common factor) * sum + stay * before
//! ```

use super::Scale;
use crate::matrix::Values;
use crate::number::Ratio;
use crate::operator::Grid;
use crate::problem::Run;
use crate::ring::{Attempt, Failure, Imported, Ring};

/// Doubles import nothing above 2^100, so with this floor any two scales are within 2^170 of each
/// other. That is the most by which a sweep assumes that a transposed board can magnify an entry.
const LEAST_LOG2: f64 = -70.0;
/// One cell in so many is sampled to find the commonest kind.
const SAMPLE_STRIDE: usize = 7;

pub(super) struct KindWeights<T> {
    /// For each kind, its relative scale and then its stay.
    table: Imported<T>,
    /// The kind that needs no finishing.
    regular: Option<u32>,
}

fn commonest_kind(grid: &Grid) -> Option<usize> {
    let mut counts = vec![0usize; grid.kinds.len()];
    for &kind in grid.kind_of.iter().step_by(SAMPLE_STRIDE) {
        counts[kind as usize] += 1;
    }
    (0..counts.len()).max_by_key(|&kind| counts[kind])
}

impl<T> KindWeights<T> {
    /// The common factor, and what is left for the kinds, if anything is.
    pub(super) fn split<R: Ring<Item = T>>(
        ring: R,
        run: &Run,
        grid: &Grid,
    ) -> Attempt<(Ratio, Option<Self>)> {
        let factor = &run.operator.factor;
        if let [kind] = &grid.kinds[..]
            && kind.stay.is_zero()
        {
            return Ok((if factor.is_one() { kind.scale.clone() } else { &kind.scale * factor }, None));
        }
        // In an exact ring the kinds share a denominator, which every cell must then take on.
        let commonest = if R::ROUNDING > 0.0 { commonest_kind(grid) } else { None };
        let common = commonest.map_or(Ratio::ONE, |kind| &grid.kinds[kind].scale * factor);
        let pairs = grid.kinds.iter().flat_map(|kind| [&kind.scale * factor / &common, &kind.stay * factor]);
        let table = ring.import(&Values::listed(pairs.collect()))?;
        if table.least_log2 < LEAST_LOG2 {
            return Err(Failure::Declined("the weights of the moves span too wide a range for doubles"));
        }
        let regular = commonest.filter(|&kind| grid.kinds[kind].stay.is_zero()).map(|kind| kind as u32);
        Ok((common, Some(Self { table, regular })))
    }

    /// The scale of a whole step, given that of the common factor.
    pub(super) fn scale_with(&self, common: Scale) -> Scale {
        Scale {
            denominator: common.denominator * &self.table.denominator,
            least_log2: common.least_log2 + self.table.least_log2,
        }
    }

    /// The error that finishing adds: that of a weight, and of a sum of two products.
    pub(super) fn error<R: Ring<Item = T>>(&self) -> f64 {
        self.table.error + R::dot_error(2)
    }

    #[inline]
    pub(super) fn needs_finishing(&self, kind: u32) -> bool {
        self.regular != Some(kind)
    }

    /// `sum = scale * sum + stay * before`.
    #[inline]
    pub(super) fn finish<R: Ring<Item = T>>(&self, ring: R, kind: u32, sum: &mut T, before: &T) {
        let [scale, stay] = [0, 1].map(|part| &self.table.items[2 * kind as usize + part]);
        *sum = ring.dot([(scale, &*sum), (stay, before)].into_iter());
    }
}

impl KindWeights<u64> {
    /// Bounds the sum of a row's weights, given that of the moves before they are scaled.
    pub(super) fn heaviest_row(&self, moves: f64) -> f64 {
        self.table.items.chunks(2).map(|kind| kind[0] as f64 * moves + kind[1] as f64).fold(0.0, f64::max)
    }
}
