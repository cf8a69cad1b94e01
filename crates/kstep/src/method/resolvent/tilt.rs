//! The resolvent of a tilted matrix, `R = (I - P)^-1`, by elimination.
//!
//! For a shift z and a positive vector h, Doob's transform is
//!
//! ```text
//! P_ij = A_ij h_j / (z h_i),    so that    u A^k v = z^k (u h) P^k (v / h).
//! ```
//!
//! The row sums `1 - sum_j P_ij` are found in 128 bits, and each pivot is summed from its row. So where they are
//! small, R has the precision of doubles however near z is to the Perron root. They may have either sign.

use std::rc::Rc;

use super::system::System;
use crate::budget::Budget;
use crate::linalg::{LuFactors, MMatrix, NO_INVERSE, Symbolic};
use crate::number::{Float128, Ranged};
use crate::ring::{Attempt, Double, Failure, Field, Unbounded};

/// Doubles serve a vector whose entries are within this factor of the largest. What the factors lose to
/// underflow is then far below the least of them.
const WIDEST_RANGE: f64 = 1e250;
/// The memory of an elimination, with its contribution blocks and a basis, over that of its factors.
const BYTES_A_FACTOR_ENTRY: f64 = 32.0;
/// The least that all the eliminations of a run take, for each product of one.
const PRODUCT_SECONDS: f64 = 0.15e-9;

#[derive(Clone)]
pub(super) struct Tilt {
    /// z.
    pub shift: Float128,
    /// h.
    pub scaling: Vec<Float128>,
}

impl Tilt {
    /// `I - P`, with its entries as `weight` and `row_sum` give them.
    pub(super) fn matrix<T: Copy>(
        &self,
        system: &System,
        weight: impl Fn(Ranged) -> T,
        row_sum: impl Fn(Ranged) -> T,
    ) -> MMatrix<T> {
        let weights = Vec::from_iter(system.weights.iter().map(|&weight| Ranged::from(weight)));
        let scaling = self.rounded_scaling();
        let mut matrix = MMatrix::with_row_sums(Vec::with_capacity(system.size()));
        for row in 0..system.size() {
            let whole = self.shift * self.scaling[row];
            let inverse = Ranged::ONE / whole.into();
            for (column, id) in system.pattern.row(row).filter(|&(column, _)| column as usize != row) {
                matrix.columns.push(column);
                matrix.weights.push(weight(weights[id as usize] * scaling[column as usize] * inverse));
            }
            let going_on = system.product(&system.pattern, row, &self.scaling);
            matrix.row_sums.push(row_sum(Ranged::difference(whole, going_on) * inverse));
            matrix.end_row();
        }
        matrix
    }

    pub(super) fn rounded_scaling(&self) -> Vec<Ranged> {
        self.scaling.iter().map(|&entry| entry.into()).collect()
    }

    /// `v / h`.
    pub(super) fn tilted(&self, vector: &[Float128]) -> Vec<Ranged> {
        vector.iter().zip(&self.scaling).map(|(&entry, &scale)| Ranged::from(entry) / scale.into()).collect()
    }

    /// The tilt in which a positive vector of this one is constant.
    pub(super) fn along(&self, vector: &[Ranged], shift: Float128) -> Self {
        let scaling = self.scaling.iter().zip(vector).map(|(&scale, entry)| scale * entry.magnitude());
        Self { shift, scaling: scaling.collect() }
    }
}

/// A system with its symbolic analysis, which serves every tilt.
pub(super) struct Analysed {
    pub system: System,
    symbolic: Rc<Symbolic>,
}

impl Analysed {
    pub(super) fn new(system: System, budget: &Budget) -> Attempt<Rc<Self>> {
        let mut pattern = MMatrix::with_row_sums(vec![(); system.size()]);
        for row in 0..system.size() {
            pattern
                .columns
                .extend(system.pattern.targets(row).iter().filter(|&&column| column as usize != row));
            pattern.end_row();
        }
        pattern.weights = vec![(); pattern.columns.len()];
        let fits =
            |entries: f64| budget.check().is_ok() && budget.limits().fits(BYTES_A_FACTOR_ENTRY * entries);
        let symbolic = Symbolic::new(&pattern, &pattern.with_weights_transposed(), fits);
        budget.check()?;
        let symbolic = symbolic.ok_or(Failure::Declined("its factors would pass `max-memory`"))?;
        if symbolic.products() * PRODUCT_SECONDS > budget.seconds_left() {
            return Err(Failure::Declined("it would pass `max-time`"));
        }
        Ok(Rc::new(Self { system, symbolic: Rc::new(symbolic) }))
    }

    /// The products of one elimination.
    pub(super) fn products(&self) -> f64 {
        self.symbolic.products()
    }

    pub(super) fn eliminate<R: Field>(
        &self,
        ring: R,
        matrix: &MMatrix<R::Item>,
        budget: &Budget,
    ) -> Attempt<LuFactors<R::Item>> {
        budget.check()?;
        LuFactors::new(ring, matrix, &matrix.with_weights_transposed(), self.symbolic.clone(), budget)
    }
}

/// Which side of the matrix a vector is on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Left,
    Right,
}

pub(super) struct Resolvent {
    pub of: Rc<Analysed>,
    pub tilt: Tilt,
    pub row_sums: Vec<f64>,
    in_doubles: LuFactors<f64>,
    /// Made once a solution is found to pass the range of doubles.
    unbounded: Option<LuFactors<Ranged>>,
}

impl Resolvent {
    /// `None` if a pivot vanishes, as one may unless z is above the Perron root.
    pub(super) fn new(of: Rc<Analysed>, tilt: Tilt, budget: &Budget) -> Attempt<Option<Self>> {
        let matrix = tilt.matrix(&of.system, Ranged::to_f64, Ranged::to_f64);
        match of.eliminate(Double::new(), &matrix, budget) {
            Ok(in_doubles) => {
                Ok(Some(Self { of, tilt, row_sums: matrix.row_sums, in_doubles, unbounded: None }))
            }
            Err(Failure::Declined(NO_INVERSE)) => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    pub(super) fn needs_wide_range(&self) -> bool {
        self.unbounded.is_some()
    }

    /// `x <- R x` or `x <- x R`, in doubles whatever the range.
    pub(super) fn solve(&self, vector: &mut [f64], side: Side) {
        self.in_doubles.solve(Double::new(), vector, side == Side::Left);
    }

    /// The same in the range that has served so far.
    pub(super) fn apply(&self, vector: &[Ranged], side: Side) -> Vec<Ranged> {
        if let Some(factors) = &self.unbounded {
            let mut solution = vector.to_vec();
            factors.solve(Unbounded, &mut solution, side == Side::Left);
            return solution;
        }
        let largest = Ranged::largest(vector.iter().copied());
        if !largest.is_positive() {
            return vector.to_vec();
        }
        let inverse = Ranged::ONE / largest;
        let mut solution = Vec::from_iter(vector.iter().map(|&entry| (entry * inverse).to_f64()));
        self.solve(&mut solution, side);
        solution.into_iter().map(|entry| Ranged::from(entry) * largest).collect()
    }

    /// The same for a non-negative vector that every state is joined to, with every entry to full precision.
    /// `None` unless they are all positive, which shows that z is above the Perron root.
    pub(super) fn apply_closely(
        &mut self,
        vector: &[Ranged],
        side: Side,
        budget: &Budget,
    ) -> Attempt<Option<Vec<Ranged>>> {
        budget.check()?;
        let mut solution = self.apply(vector, side);
        if self.unbounded.is_none() {
            let largest = Ranged::largest(solution.iter().chain(vector).copied());
            let is_in_range = |entry: &Ranged| (largest / entry.abs()).to_f64() < WIDEST_RANGE;
            if solution.iter().any(|&entry| (-entry).is_positive() && is_in_range(&entry)) {
                return Ok(None);
            } else if !solution.iter().all(is_in_range) {
                let matrix = self.tilt.matrix(&self.of.system, |weight| weight, |sum| sum);
                self.unbounded = Some(self.of.eliminate(Unbounded, &matrix, budget)?);
                solution = self.apply(vector, side);
            }
        }
        Ok(solution.iter().all(|entry| entry.is_positive()).then_some(solution))
    }
}
