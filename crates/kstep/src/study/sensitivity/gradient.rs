//! From the vectors of an adjoint to the derivative by each move, a row at a time.
//!
//! With g the derivative by an entry that changes alone, that by a move from i to j is
//!
//! ```text
//! g_ij - g_ii                                   if the row has a loop, or holds rates
//! g_ij - sum_k P_ik g_ik / sum_k P_ik,  k != j  otherwise
//! ```

use super::carried::{Carried, Enclosure};
use super::products::Products;
use crate::Result;
use crate::budget::Budget;
use crate::matrix::{OUT, Sparse};
use crate::number::{Float128, NumberSystem, Ratio, Real, Scalar};

pub(super) struct Gradient<'a> {
    /// The probabilities, or the rates.
    pub matrix: &'a Sparse,
    pub is_continuous: bool,
    /// The states that a walk goes on from.
    pub live: &'a [bool],
    pub products: Products,
    /// Each entry that pays, in ascending order of position, with its row and its amount.
    pub paying: Vec<(usize, u32, Ratio)>,
    /// The factors of the products, and of the visits.
    pub of_products: Scalar,
    pub of_visits: Scalar,
    pub system: NumberSystem,
    pub budget: &'a Budget,
}

impl Gradient<'_> {
    /// By the entries at some `positions`, for so many `heads`. It is in doubles if those will do and have the range.
    pub(super) fn by_moves(
        &self,
        positions: &[usize],
        heads: &Scalar,
        may_use_doubles: bool,
    ) -> Result<Vec<Option<Scalar>>> {
        let values = &self.matrix.values;
        if may_use_doubles {
            let doubles = values.doubles();
            let chance = |id: u32| Enclosure::new(doubles.items[id as usize], doubles.error);
            if let Some(derivatives) = self.in_arithmetic(positions, heads, chance)? {
                return Ok(derivatives);
            }
        }
        let chance = |id: u32| match self.system {
            NumberSystem::Float(_) => Scalar::Real(Real::new(values.float128(id), Float128::ROUNDING)),
            _ => values.ratio(id).into(),
        };
        Ok(self.in_arithmetic(positions, heads, chance)?.expect("the answer's own numbers have the range"))
    }

    fn in_arithmetic<T: Carried>(
        &self,
        positions: &[usize],
        heads: &Scalar,
        chance: impl Fn(u32) -> T,
    ) -> Result<Option<Vec<Option<Scalar>>>> {
        let matrix = self.matrix;
        let zero = T::of(&self.system.zero());
        let [of_products, of_visits] =
            [&self.of_products, &self.of_visits].map(|own| T::of(&own.times(heads)));
        let mut paying = self.paying.iter().peekable();
        let mut of_moves = Vec::with_capacity(matrix.ids.len());
        let mut row = Vec::new();
        for from in 0..matrix.size() {
            self.budget.pulse(from)?;
            let visits = &self.products.visits[from];
            let is_visited = self.live[from] && !visits.is_zero();
            let alone = |to: u32| match is_visited && to != OUT {
                true => self.products.between::<T>(from, to as usize).times(&of_products),
                false => zero.clone(),
            };
            let span = matrix.span(from);
            row.clear();
            row.extend(matrix.targets(from).iter().map(|&to| alone(to)));
            while let Some((position, _, amount)) = paying.next_if(|(position, ..)| span.contains(position)) {
                let paid = T::of(visits).times(&of_visits).times(&T::of(&self.system.scalar(amount)?));
                row[position - span.start] = row[position - span.start].plus(&paid);
            }
            let staying = match self.is_continuous {
                true => Some(alone(from as u32)),
                false => {
                    matrix.targets(from).iter().position(|&to| to as usize == from).map(|at| row[at].clone())
                }
            };
            match staying {
                Some(staying) => of_moves.extend(row.iter().map(|entry| Some(entry.minus(&staying)))),
                None => {
                    let chances = Vec::from_iter(matrix.ids[span].iter().map(|&id| chance(id)));
                    of_moves.extend(against_the_others(&row, &chances, &zero));
                }
            }
        }
        let derivative =
            |&position: &usize| of_moves[position].take().map_or(Some(None), |own| own.scalar().map(Some));
        Ok(positions.iter().map(derivative).collect())
    }
}

/// Each entry of a row less the mean of the others, unless there are none.
fn against_the_others<T: Carried>(row: &[T], chances: &[T], zero: &T) -> impl Iterator<Item = Option<T>> {
    let terms = Vec::from_iter(chances.iter().zip(row).map(|(chance, entry)| chance.times(entry)));
    let sums = sums_of_others(&terms, zero).into_iter().zip(sums_of_others(chances, zero));
    row.iter().zip(sums).map(|(entry, (weighted, weight))| Some(entry.minus(&weighted.over(&weight)?)))
}

/// For each term, the sum of all the others, with no subtraction.
fn sums_of_others<T: Carried>(terms: &[T], zero: &T) -> Vec<T> {
    let mut sums = vec![zero.clone(); terms.len()];
    for position in (1..terms.len()).rev() {
        sums[position - 1] = sums[position].plus(&terms[position]);
    }
    let mut before = zero.clone();
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = sum.plus(&before);
        before = before.plus(term);
    }
    sums
}
