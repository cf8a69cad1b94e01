//! What every question is lowered to: the numbers `u f(A) v`, for blocks of vectors u and v.

mod results;
mod run;

pub(crate) use results::{
    BYTES_A_ROW, Bracket, DoubleColumns, Entry, Outcome, Reading, Reduction, Results, make_room,
};
pub(crate) use run::Run;

use crate::matrix::Block;
use crate::number::{Modulus, NumberSystem};
use crate::operator::Operator;
use crate::ring::{Big, Double, Exact, Extended, Float, Wide};

/// `u f(A) v` for each vector u on the left, each function f, and each vector v on the right.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub operator: &'a Operator,
    /// Distributions, or numbers of walkers.
    pub left: &'a Block,
    /// Values of the states.
    pub right: &'a Block,
    pub function: Function<'a>,
}

impl<'a> Problem<'a> {
    /// Applies the function to the one right vector.
    pub(crate) fn backward(self) -> Run<'a> {
        Run::backward(self.operator, self.left, self.right, self.function)
    }

    /// Applies the function to the whole of one block.
    pub(crate) fn whole(self, by_left: bool) -> Run<'a> {
        if by_left { self.backward().transposed() } else { self.backward() }
    }

    /// Applies the function of the transpose to the one left vector.
    pub(crate) fn forward(self) -> Run<'a> {
        Run::forward(self.operator, self.left, self.right, self.function)
    }
}

/// Which functions of the operator A are wanted.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Function<'a> {
    /// `A^k`, for each of the ascending steps k.
    Power(&'a [u128]),
    /// `I + A + ... + A^(k-1)`, for each of the ascending steps k.
    Sum(&'a [u128]),
    /// `N`, `N^2` and so on up to this power, where `N = (I - A)^-1` is the fundamental matrix.
    Fundamental(usize),
}

impl<'a> Function<'a> {
    pub(crate) fn steps(self) -> &'a [u128] {
        match self {
            Self::Power(steps) | Self::Sum(steps) => steps,
            Self::Fundamental(_) => &[],
        }
    }

    /// The same function at other steps.
    pub(crate) fn at(self, steps: &[u128]) -> Function<'_> {
        match self {
            Self::Power(_) => Function::Power(steps),
            Self::Sum(_) => Function::Sum(steps),
            Self::Fundamental(powers) => Function::Fundamental(powers),
        }
    }

    /// The number of results for each pair of vectors.
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Power(steps) | Self::Sum(steps) => steps.len(),
            Self::Fundamental(powers) => powers,
        }
    }

    /// The most steps that are taken.
    pub(crate) fn horizon(self) -> u128 {
        self.steps().last().copied().unwrap_or(u128::MAX)
    }

    /// The steps from each result to the next, and first from step 0.
    pub(crate) fn gaps(self) -> impl Iterator<Item = u128> + Clone + 'a {
        self.steps().iter().scan(0, |before, &step| Some(step - std::mem::replace(before, step)))
    }

    pub(crate) fn is_sum(self) -> bool {
        matches!(self, Self::Sum(_))
    }
}

/// The kind of number that a method computes with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Arithmetic {
    Double,
    Extended,
    Residues(Modulus),
    Integers,
    /// Floats of so many limbs.
    Wide(usize),
}

impl Arithmetic {
    /// The fastest that can give such numbers.
    pub(crate) fn fastest(numbers: NumberSystem) -> Self {
        match numbers {
            NumberSystem::Float(_) => Self::Double,
            NumberSystem::Exact => Self::Integers,
            NumberSystem::Wide(limbs) => Self::Wide(limbs),
            NumberSystem::Mod(modulus) => Self::Residues(modulus),
        }
    }

    /// Whether a number is one machine word, so that SIMD serves.
    pub(crate) fn is_one_word(self) -> bool {
        matches!(self, Self::Double | Self::Residues(_))
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Double => Double::NAME,
            Self::Extended => Extended::NAME,
            Self::Residues(_) => Modulus::NAME,
            Self::Integers => Big::NAME,
            Self::Wide(_) => Wide::NAME,
        }
    }
}
