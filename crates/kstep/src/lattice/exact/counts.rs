//! Walks to a point, by how often each move is made.
//!
//! The counts n solve `sum of n_m = k` and `sum of n_m m = y`, and each solution stands for `k! / product of n_m!`
//! walks. Moves that are affinely independent fix their own counts. Each move more has a count that runs from 0 to k.

use dashu_int::{IBig, UBig};

use super::Factorials;
use crate::Result;
use crate::budget::Budget;
use crate::number::{Ratio, lcm};

/// It keeps the solution within 128 bits.
const LARGEST_ENTRY: i128 = 1 << 40;

/// The equations for the counts, solved for as many as they fix.
pub(in crate::lattice) struct Counts {
    moves: usize,
    /// The moves whose counts the others fix, and those others.
    fixed: Vec<usize>,
    pub free: Vec<usize>,
    /// The reduced echelon form, times `denominator`. A row has the factor of each move's count, and then those of k
    /// and of each coordinate. The rows past the fixed moves say what k and y must meet.
    rows: Vec<Vec<i128>>,
    denominator: i128,
}

impl Counts {
    /// `coordinates` has those of every move, for each axis.
    pub(in crate::lattice) fn new(coordinates: &[Vec<i128>], moves: usize) -> Option<Self> {
        let ones = vec![1; moves];
        let equations = std::iter::once(&ones).chain(coordinates).enumerate();
        let row = |(own, parts): (usize, &Vec<i128>)| {
            let identity = (0..=coordinates.len()).map(|other| i128::from(own == other));
            Vec::from_iter(parts.iter().copied().chain(identity).map(Ratio::from))
        };
        let mut rows = Vec::from_iter(equations.map(row));
        let mut fixed = Vec::new();
        for column in 0..moves {
            let Some(pivot) = (fixed.len()..rows.len()).find(|&row| !rows[row][column].is_zero()) else {
                continue;
            };
            rows.swap(fixed.len(), pivot);
            let pivot_row =
                Vec::from_iter(rows[fixed.len()].iter().map(|entry| entry / &rows[fixed.len()][column]));
            for row in &mut rows {
                let factor = row[column].clone();
                row.iter_mut().zip(&pivot_row).for_each(|(entry, other)| *entry -= &factor * other);
            }
            rows[fixed.len()] = pivot_row;
            fixed.push(column);
        }
        let denominator =
            rows.iter().flatten().fold(UBig::ONE, |common, entry| lcm(common, entry.denominator()));
        let small = |entry: &IBig| i128::try_from(entry).ok().filter(|entry| entry.abs() <= LARGEST_ENTRY);
        let whole = |entry: &Ratio| small((entry * &denominator).numerator());
        Some(Self {
            moves,
            free: (0..moves).filter(|column| !fixed.contains(column)).collect(),
            fixed,
            rows: rows.iter().map(|row| row.iter().map(whole).collect()).collect::<Option<_>>()?,
            denominator: small(&denominator.clone().into())?,
        })
    }

    /// The k that an equation leaves for a point, rounded and raised to 0.
    pub(in crate::lattice) fn only_length(&self, point: &[i128]) -> Option<u128> {
        let row = &self.rows[self.fixed.len()..].iter().find(|row| row[self.moves] != 0)?[self.moves..];
        let side: i128 = row[1..].iter().zip(point).map(|(factor, at)| factor * at).sum();
        Some((-side / row[0]).max(0) as u128)
    }

    /// The weight of the walks of some steps to each of some points, together.
    pub(super) fn weight(
        &self,
        weights: &[UBig],
        steps: u64,
        points: impl Iterator<Item = Vec<i128>>,
        factorials: &Factorials,
        budget: &Budget,
    ) -> Result<UBig> {
        /// The clock is read after so many cells' worth of work, of which an integer takes about one a step.
        const CELLS_A_RESIDUE: usize = 32;
        let cells_a_term = if factorials.are_residues() { CELLS_A_RESIDUE } else { steps as usize + 1 };
        let mut sum = factorials.sum(weights);
        let mut tried = 0;
        for point in points {
            let side = |row: &Vec<i128>| {
                row[self.moves..].iter().zip([steps.into()].iter().chain(&point)).map(|(a, b)| a * b).sum()
            };
            let sides: Vec<i128> = self.rows.iter().map(side).collect();
            let mut counts = vec![0; self.moves];
            let mut has_more = sides[self.fixed.len()..].iter().all(|&side| side == 0);
            while has_more {
                tried += 1;
                budget.pulse_row(tried, cells_a_term)?;
                if self.fix(&mut counts, &sides, steps).is_some() {
                    sum.add(&counts);
                }
                has_more = self.advance(&mut counts, steps);
            }
        }
        Ok(sum.total())
    }

    /// Fills in the fixed counts, unless one is not a whole number of steps.
    fn fix(&self, counts: &mut [u64], sides: &[i128], steps: u64) -> Option<()> {
        for ((&own, row), side) in self.fixed.iter().zip(&self.rows).zip(sides) {
            let scaled =
                side - self.free.iter().map(|&free| row[free] * i128::from(counts[free])).sum::<i128>();
            let count = (scaled >= 0 && scaled % self.denominator == 0).then(|| scaled / self.denominator)?;
            counts[own] = u64::try_from(count).ok().filter(|&count| count <= steps)?;
        }
        Some(())
    }

    /// Goes on to the next free counts, and tells whether there are any.
    fn advance(&self, counts: &mut [u64], steps: u64) -> bool {
        self.free.iter().any(|&free| {
            counts[free] = if counts[free] < steps { counts[free] + 1 } else { 0 };
            counts[free] > 0
        })
    }
}
