//! All time on a line, by renewal sequences: `u_0 = 1` and `u_n = sum over j of f_j u_(n-j)`.
//!
//! Where moves only advance, f holds their chances, and `u_n` is that of ever landing n cells on.
//!
//! Where no move goes down by more than one cell, let `f_j` be the weight of the moves of at least j up, over that of the
//! move down. Then `W(n) = u_0 + ... + u_(n-1)` is the walk's scale function. From x, it falls to a before it gets to b
//! with the chance `W(b - x) / W(b - a)`. With no b that is `r^(x - a)`, where `sum of f_j r^j = 1` and r is at most 1.

use std::sync::Arc;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::Lattice;
use crate::matrix::{SparseBuilder, Values};
use crate::number::{Ball, Float128, Ratio};
use crate::operator::{Moves, Operator};

/// The weights `f_1`, `f_2` and so on. The last is above zero.
pub(crate) struct Renewal(Vec<Ratio>);

/// r.
pub(crate) enum Root {
    Rational(Ratio),
    Irrational(Ball),
}

impl Lattice {
    /// On one axis, the same with every move turned round.
    pub(crate) fn mirrored(&self) -> Self {
        let turned = self.moves.iter().rev().map(|(step, weight)| (step.map(|part| -part), weight.clone()));
        Self { moves: turned.collect(), divisor: self.divisor.clone(), axes: self.axes }
    }

    /// The weight of the moves on one axis that pass a test, over the divisor.
    pub(crate) fn weight_of(&self, passes: impl Fn(i64) -> bool) -> Ratio {
        let weights = self.moves.iter().filter(|(step, _)| passes(step[0])).map(|(_, weight)| weight);
        Ratio::from_parts(weights.sum::<UBig>().into(), self.divisor.clone())
    }

    /// The mean of a power of the move on one axis.
    pub(crate) fn moment(&self, order: u32) -> Ratio {
        let terms = self.moves.iter().map(|(step, weight)| IBig::from(step[0].pow(order)) * weight);
        Ratio::from_parts(terms.sum(), self.divisor.clone())
    }
}

impl Renewal {
    /// For moves that only advance, where each landing brings so many visits.
    pub(crate) fn of_landings(lattice: &Lattice, visits: &Ratio) -> Self {
        Self(
            (1..=lattice.reach(0).last as i64)
                .map(|length| lattice.weight_of(|step| step == length) * visits)
                .collect(),
        )
    }

    /// For a walk that goes both ways, and down by one cell at the most.
    pub(crate) fn of_scale(lattice: &Lattice) -> Self {
        let down = lattice.weight_of(|step| step < 0);
        Self(
            (1..=lattice.reach(0).last as i64)
                .map(|length| lattice.weight_of(|step| step >= length) / &down)
                .collect(),
        )
    }

    pub(crate) fn weights(&self) -> &[Ratio] {
        &self.0
    }

    /// The sequence of the powers of a number.
    pub(crate) fn geometric(ratio: Ratio) -> Self {
        Self(vec![ratio])
    }

    /// A chain whose state is the distance to the next landing. It is back in state 0 after n steps with the weight `u_n`.
    pub(crate) fn countdown(&self) -> Operator {
        let mut values = Values::default();
        let mut built = SparseBuilder::new();
        for (distance, weight) in (0..).zip(&self.0).filter(|(_, weight)| !weight.is_zero()) {
            built.push(distance, values.add_ratio(weight.clone()));
        }
        built.end_row(&mut values);
        let one = values.add_ratio(Ratio::ONE);
        for nearer in 0..self.0.len() as u32 - 1 {
            built.push(nearer, one);
            built.end_row(&mut values);
        }
        let is_stochastic = self.at(&Ratio::ONE).is_one();
        Operator::new(Moves::Sparse(built.finish(Arc::new(values))), vec![true; self.0.len()], is_stochastic)
    }

    /// `sum of f_j x^j`.
    fn at(&self, x: &Ratio) -> Ratio {
        self.0.iter().rev().fold(Ratio::ZERO, |sum, weight| (sum + weight) * x)
    }

    /// r, by bisection to at least so many bits.
    pub(crate) fn root(&self, bits: usize) -> Root {
        if self.at(&Ratio::ONE) <= Ratio::ONE {
            return Root::Rational(Ratio::ONE);
        }
        let common =
            self.0.iter().fold(UBig::ONE, |common, weight| crate::number::lcm(common, weight.denominator()));
        let whole = Vec::from_iter(self.0.iter().map(|weight| (weight * &common).numerator().unsigned_abs()));
        // The root is at least one over their sum, and a rational one has a denominator that divides the last.
        let bits = bits + 2 * whole.iter().sum::<UBig>().bit_len() + 2;
        let mut low = UBig::ZERO;
        for length in 1..=bits {
            let middle = (&low << 1) + UBig::ONE;
            let terms = whole.iter().rev().enumerate();
            let sum =
                terms.fold(UBig::ZERO, |sum, (rank, weight)| (sum + (weight << (rank * length))) * &middle);
            low = if sum <= &common << (whole.len() * length) { middle } else { low << 1 };
        }
        let near = |offset: i32| Ratio::from_parts(IBig::from(low.clone()) + offset, UBig::ONE << bits);
        let simplest = Ratio::simplest_in(near(-1), near(2));
        match self.at(&simplest).is_one() {
            true => Root::Rational(simplest),
            false => Root::Irrational(Ball::new(
                low.into(),
                -(bits as i128),
                Float128::ONE.scaled(-(bits as i128)),
                bits,
            )),
        }
    }
}
