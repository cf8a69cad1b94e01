//! Stepping long integers by a sparse matrix of small weights, in one flat array. It is exact.
//!
//! A number is `sum of limb[j] * 2^(31 j)`, in a redundant form in which a limb may be as large as
//! 2^32 - 1 (carry-save arithmetic; Avizienis, 1961). A row of the product is then, for all j at once,
//!
//! ```text
//! column[j] = sum over the row of weight * limb[j]
//! limb'[j]  = (column[j] mod 2^31) + floor(column[j - 1] / 2^31)
//! ```
//!
//! If the row's weights add up to at most 2^30, a column is below 2^62. Both parts of the new limb are
//! then below 2^31, and it fits 32 bits again. So a carry moves one place and stops, where in ordinary
//! form it would ripple through the number, and the limbs can be worked on side by side in SIMD lanes.
//! Carries are resolved only when a number is read. A step adds at most one limb, and allocates no number.
//! While every number fits a machine word, plain words are stepped instead.

use std::ops::Range;
use std::sync::Arc;

use dashu_int::UBig;

use super::digits::{join_digits, split_into_digits};
use super::{Place, Scale, Stepper};
use crate::budget::Budget;
use crate::matrix::{Sparse, StrongComponents, members, within};
use crate::problem::Run;
use crate::ring::{Big, simd};

const LIMB_BITS: u32 = 31;
const LIMB_MASK: u64 = (1 << LIMB_BITS) - 1;
/// With a row's weights adding up to no more, a carry is below 2^31, and a limb stays below 2^32.
pub(crate) const HEAVIEST_ROW: u64 = 1 << 30;
const LANES: usize = 8;
/// Fewer products of chunks than this are not worth a thread.
const PRODUCTS_A_TASK: usize = 100_000;

const MOST_TASKS: usize = 64;

/// The limbs that are worked on together.
type Chunk = [u32; LANES];

/// An entry of the matrix.
#[derive(Clone, Copy)]
struct Term {
    state: u32,
    weight: u32,
}

/// One number for each state, each with room for `capacity` chunks. Limbs past a number's length are zero.
#[derive(Clone)]
struct LimbVector {
    chunks: Vec<Chunk>,
    capacity: usize,
    /// In limbs.
    lengths: Vec<u32>,
}

impl LimbVector {
    fn zeros(count: usize, capacity: usize) -> Self {
        Self { chunks: vec![[0; LANES]; count * capacity], capacity, lengths: vec![0; count] }
    }

    fn of(integers: &[UBig]) -> Self {
        let length = |integer: &UBig| dashu_base::BitTest::bit_len(integer).div_ceil(LIMB_BITS as usize);
        let longest = integers.iter().map(length).max().unwrap_or(0);
        let mut numbers = Self::zeros(integers.len(), longest / LANES + 1);
        for (state, integer) in integers.iter().enumerate() {
            let limbs = numbers.chunks[state * numbers.capacity..].as_flattened_mut();
            let digits = split_into_digits(integer, LIMB_BITS).take(length(integer));
            limbs.iter_mut().zip(digits).for_each(|(limb, digit)| *limb = digit as u32);
            numbers.lengths[state] = length(integer) as u32;
        }
        numbers
    }

    /// Whether some number has no limb to spare.
    fn is_full(&self) -> bool {
        let longest = self.lengths.iter().fold(0, |longest, &length| length.max(longest));
        longest as usize == LANES * self.capacity
    }

    /// A state's number, with its carries resolved.
    fn integer(&self, state: usize) -> UBig {
        let limbs = &self.chunks[state * self.capacity..].as_flattened()[..self.lengths[state] as usize];
        join_digits(limbs.iter().map(|&limb| limb.into()), LIMB_BITS)
    }

    fn widen(&mut self, capacity: usize) {
        let narrow = std::mem::replace(&mut self.chunks, vec![[0; LANES]; self.lengths.len() * capacity]);
        for (wide, narrow) in self.chunks.chunks_mut(capacity).zip(narrow.chunks(self.capacity)) {
            wide[..narrow.len()].copy_from_slice(narrow);
        }
        self.capacity = capacity;
    }

    /// Writes the weighted sum of some of these numbers to `out`, which held one of `length` limbs.
    /// `columns` is workspace: a zero, which stands for the column below the first, and room for a number.
    #[inline(always)]
    fn combine(&self, terms: &[Term], out: &mut [Chunk], length: &mut u32, columns: &mut [u64]) {
        let longest =
            terms.iter().fold(*length, |longest, term| longest.max(self.lengths[term.state as usize]))
                as usize;
        let out = &mut out[..longest / LANES + 1];
        for (at, sum) in columns[1..].as_chunks_mut::<LANES>().0[..out.len()].iter_mut().enumerate() {
            let mut lanes = [0; LANES];
            for &Term { state, weight } in terms {
                let chunk = &self.chunks[state as usize * self.capacity + at];
                for lane in 0..LANES {
                    lanes[lane] += u64::from(weight) * u64::from(chunk[lane]);
                }
            }
            *sum = lanes;
        }
        let own = columns[1..].as_chunks::<LANES>().0;
        let below = columns.as_chunks::<LANES>().0;
        for ((out, own), below) in out.iter_mut().zip(own).zip(below) {
            for lane in 0..LANES {
                out[lane] = ((own[lane] & LIMB_MASK) + (below[lane] >> LIMB_BITS)) as u32;
            }
        }
        *length = out.as_flattened()[..=longest]
            .iter()
            .rposition(|&limb| limb != 0)
            .map_or(0, |top| top as u32 + 1);
    }
}

pub(super) struct Limbs {
    live: Arc<Vec<bool>>,
    /// Row i has the terms `starts[i]..starts[i + 1]`.
    starts: Vec<u32>,
    terms: Vec<Term>,
    /// The greatest sum of a row's weights.
    heaviest_row: u64,
    /// The vector and a spare, unless the caller has had the vector since the last step.
    numbers: Option<[LimbVector; 2]>,
    /// The vector as callers see it. While there are `numbers`, it is filled in on request.
    integers: Vec<UBig>,
}

impl Limbs {
    /// `None` if the weights are too large, or the vector is likely to stay mostly zero.
    pub(super) fn new(run: &Run, matrix: &Sparse) -> Option<(Self, Scale)> {
        let operator = &run.operator;
        let components = StrongComponents::of(matrix, &operator.live);
        let is_large = |component: usize| 4 * components.get(component).len() > operator.states;
        if !(0..components.len()).any(is_large) {
            return None;
        }
        let values = matrix.values.times(&operator.factor);
        let weights = values.numerators(HEAVIEST_ROW)?;
        let denominator = values.denominator(64)?;
        let rows = if operator.transposed { matrix.transposed(&operator.live) } else { matrix.clone() };
        let mut starts = vec![0];
        let mut terms = Vec::with_capacity(matrix.columns.len());
        let mut heaviest_row = 0;
        for (state, &live) in operator.live.iter().enumerate() {
            let row = rows.row(state).filter(|&(column, _)| live && within(&operator.live, column));
            heaviest_row = heaviest_row.max(row.clone().map(|(_, id)| weights[id as usize]).sum());
            if heaviest_row > HEAVIEST_ROW {
                return None;
            }
            terms.extend(row.map(|(state, id)| Term { state, weight: weights[id as usize] as u32 }));
            starts.push(terms.len() as u32);
        }
        let integers = vec![UBig::ZERO; matrix.size()];
        let limbs =
            Self { live: operator.live.clone(), starts, terms, heaviest_row, numbers: None, integers };
        Some((limbs, Scale { denominator, least_log2: 0.0 }))
    }

    /// Steps in machine words for as long as no sum can overflow, and gives the steps that are left.
    fn advance_in_words(&mut self, mut steps: u64) -> u64 {
        let Ok(mut from) = self.integers.iter().map(u64::try_from).collect::<Result<Vec<_>, _>>() else {
            return steps;
        };
        let mut to = vec![0; from.len()];
        while steps > 0
            && from.iter().max().is_some_and(|largest| largest.checked_mul(self.heaviest_row).is_some())
        {
            for (sum, ends) in to.iter_mut().zip(self.starts.windows(2)) {
                let terms = self.terms[ends[0] as usize..ends[1] as usize].iter();
                *sum = terms.map(|term| u64::from(term.weight) * from[term.state as usize]).sum();
            }
            std::mem::swap(&mut from, &mut to);
            steps -= 1;
        }
        self.integers.iter_mut().zip(from).for_each(|(integer, word)| *integer = word.into());
        steps
    }

    fn step(&self, from: &LimbVector, to: &mut LimbVector, budget: &Budget) {
        let products = self.terms.len() * from.capacity;
        let tasks = if budget.threads() == 1 { 1 } else { (products / PRODUCTS_A_TASK).clamp(1, MOST_TASKS) };
        let share = self.live.len().div_ceil(tasks);
        let parts = to.chunks.chunks_mut(share * from.capacity).zip(to.lengths.chunks_mut(share)).enumerate();
        budget.for_each(parts.collect(), |(part, (chunks, lengths))| {
            let mut columns = vec![0; LANES * from.capacity + 1];
            let rows =
                self.starts[part * share..].windows(2).zip(chunks.chunks_mut(from.capacity).zip(lengths));
            simd::vectorize(
                #[inline(always)]
                || {
                    for (ends, (out, length)) in rows {
                        from.combine(
                            &self.terms[ends[0] as usize..ends[1] as usize],
                            out,
                            length,
                            &mut columns,
                        );
                    }
                },
            );
        });
    }
}

impl Stepper<Big> for Limbs {
    fn advance(&mut self, steps: u64, budget: &Budget) {
        let steps = if self.numbers.is_none() { self.advance_in_words(steps) } else { steps };
        if steps == 0 {
            return;
        }
        let [mut from, mut to] = self.numbers.take().unwrap_or_else(|| {
            let numbers = LimbVector::of(&self.integers);
            [numbers.clone(), numbers]
        });
        for _ in 0..steps {
            if from.is_full() {
                let capacity = from.capacity + from.capacity / 4 + 1;
                to = LimbVector::zeros(self.live.len(), capacity);
                from.widen(capacity);
            }
            self.step(&from, &mut to, budget);
            std::mem::swap(&mut from, &mut to);
        }
        self.numbers = Some([from, to]);
    }

    fn vector(&mut self) -> &mut [UBig] {
        if let Some([numbers, _]) = self.numbers.take() {
            for state in members(&self.live) {
                self.integers[state] = numbers.integer(state);
            }
        }
        &mut self.integers
    }

    fn entries(&mut self, slots: &mut dyn Iterator<Item = usize>) -> &[UBig] {
        if let Some([numbers, _]) = &self.numbers {
            for state in slots {
                self.integers[state] = numbers.integer(state);
            }
        }
        &self.integers
    }

    fn is_zero(&mut self, zero: &UBig) -> bool {
        match &self.numbers {
            Some([numbers, _]) => numbers.lengths.iter().all(|&length| length == 0),
            None => self.integers.iter().all(|integer| integer == zero),
        }
    }

    fn spans(&self) -> Vec<Range<usize>> {
        std::iter::once(0..self.live.len()).collect()
    }

    fn place(&self, state: usize) -> Place {
        Place { slot: state as u32, parity: None }
    }

    fn fill(&mut self, value: &UBig) {
        self.numbers = None;
        for state in members(&self.live) {
            self.integers[state] = value.clone();
        }
    }

    fn step_error(&self) -> f64 {
        0.0
    }

    fn work(&self) -> usize {
        self.terms.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Limits;
    use crate::ring::simd::testing::assert_at_every_level;

    #[test]
    fn the_heaviest_row_of_the_largest_limbs_is_exact() {
        for bits in [0, 1, 31, 62, 64, 247, 248, 1000] {
            let mut expected = (UBig::ONE << bits) - 1u8;
            let mut from = LimbVector::of(std::slice::from_ref(&expected));
            from.widen(20);
            for _ in 0..100 {
                assert_eq!(from.integer(0), expected);
                let mut to = LimbVector::zeros(1, 20);
                let terms = [HEAVIEST_ROW as u32 - 7, 7].map(|weight| Term { state: 0, weight });
                from.combine(&terms, &mut to.chunks, &mut to.lengths[0], &mut [0; 20 * LANES + 1]);
                from = to;
                expected *= HEAVIEST_ROW;
            }
        }
    }

    #[test]
    fn every_simd_level_gives_the_plain_product() {
        const STATES: u32 = 7;
        const STEPS: u64 = 40;
        // Row i has i terms, and the last is as heavy as a row may be.
        let weight = HEAVIEST_ROW as u32 / (STATES - 1);
        let term = |row: u32, at: u32| Term { state: (row + 3 * at) % STATES, weight: weight - row % 3 * at };
        let rows = Vec::from_iter((0..STATES).map(|row| Vec::from_iter((0..row).map(|at| term(row, at)))));
        let input = Vec::from_iter((0..STATES as usize).map(|state| (UBig::ONE << (50 * state)) - 1u8));

        let mut expected = input.clone();
        for _ in 0..STEPS {
            let product = |term: &Term| &expected[term.state as usize] * term.weight;
            expected = rows.iter().map(|row| row.iter().map(product).sum()).collect();
        }

        let budget = Budget::new(&Limits { threads: Some(1), ..Limits::default() });
        assert_at_every_level(&expected, "limbs", || {
            let mut limbs = Limbs {
                live: Arc::new(vec![true; rows.len()]),
                starts: (0..=STATES).map(|row| (0..row).sum()).collect(),
                terms: rows.concat(),
                heaviest_row: HEAVIEST_ROW,
                numbers: None,
                integers: input.clone(),
            };
            limbs.advance(STEPS, &budget);
            limbs.vector().to_vec()
        });
    }
}
