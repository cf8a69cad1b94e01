//! Powers of a matrix, and the sum of all of them.

use super::table::Matrix;
use super::{Num, System};
use crate::case::Q;

/// Carries row vectors through matrices that each hold from some step on.
pub(crate) struct Stepper {
    system: System,
    /// The first step, then the matrix, its square, its fourth power and so on, as far as needed.
    phases: Vec<(u64, Vec<Matrix<Num>>)>,
}

fn times<'a>(system: System, row: impl Iterator<Item = (usize, &'a Num)>, matrix: &Matrix<Num>) -> Vec<Num> {
    let mut next = vec![system.of(&Q::ZERO); matrix.len()];
    for (from, mass) in row.filter(|(_, mass)| !mass.is_zero()) {
        for (to, entry) in &matrix[from] {
            next[*to] = next[*to].plus(&mass.times(entry));
        }
    }
    next
}

impl Stepper {
    pub(crate) fn new(
        system: System,
        changes: impl IntoIterator<Item = u64>,
        matrix: impl Fn(u64) -> Matrix<Q>,
    ) -> Self {
        let convert =
            |row: Vec<(usize, Q)>| row.into_iter().map(|(to, entry)| (to, system.of(&entry))).collect();
        let phase = |step| (step, vec![matrix(step).into_iter().map(convert).collect()]);
        Self { system, phases: changes.into_iter().map(phase).collect() }
    }

    pub(crate) fn vector(&self, start: &[Q]) -> Vec<Num> {
        start.iter().map(|mass| self.system.of(mass)).collect()
    }

    /// Takes `2^doublings` steps with the matrix that holds at `step`.
    pub(crate) fn leap(&mut self, vector: &[Num], step: u64, doublings: usize) -> Vec<Num> {
        let system = self.system;
        let powers = &mut self.phases.iter_mut().rfind(|(first, _)| *first <= step).unwrap().1;
        while powers.len() <= doublings {
            let last = powers.last().unwrap();
            let squared = |row: &Vec<(usize, Num)>| {
                let dense = times(system, row.iter().map(|(to, entry)| (*to, entry)), last);
                dense.into_iter().enumerate().filter(|(_, entry)| !entry.is_zero()).collect()
            };
            powers.push(last.iter().map(squared).collect());
        }
        times(system, vector.iter().enumerate(), &powers[doublings])
    }

    /// From the vector at `step` to the one at `last`: one step at a time, unless that is hopeless.
    pub(crate) fn advance(&mut self, mut vector: Vec<Num>, mut step: u64, last: u64) -> Vec<Num> {
        while step < last {
            let change = self.phases.iter().map(|(first, _)| *first).find(|first| *first > step);
            let stretch = change.unwrap_or(last).min(last) - step;
            let squares = matches!(self.system, System::Wide | System::Mod(_))
                && last > 3 * (vector.len() as u64).pow(2);
            let doublings = if squares { stretch.ilog2() } else { 0 };
            vector = self.leap(&vector, step, doublings as usize);
            step += 1 << doublings;
        }
        vector
    }
}

/// `I + A + A^2 + ...` for a non-negative `A`, by Gauss-Jordan elimination. `None` is infinity.
pub(crate) struct Visits(pub Vec<Vec<Option<Q>>>);

fn plus(a: &Option<Q>, b: &Option<Q>) -> Option<Q> {
    Some(a.as_ref()? + b.as_ref()?)
}

/// Zero times infinity is zero.
fn product(a: &Option<Q>, b: &Option<Q>) -> Option<Q> {
    if [a, b].contains(&&Some(Q::ZERO)) { Some(Q::ZERO) } else { Some(a.as_ref()? * b.as_ref()?) }
}

impl Visits {
    pub(crate) fn of(matrix: &Matrix<Q>) -> Self {
        let mut sums = vec![vec![Some(Q::ZERO); matrix.len()]; matrix.len()];
        for (sums, row) in sums.iter_mut().zip(matrix) {
            row.iter().for_each(|(to, entry)| sums[*to] = plus(&sums[*to], &Some(entry.clone())));
        }
        for pivot in 0..matrix.len() {
            let returns = sums[pivot][pivot]
                .as_ref()
                .filter(|back| **back < Q::ONE)
                .map(|back| Q::ONE / (Q::ONE - back));
            let onward: Vec<_> = sums[pivot].iter().map(|entry| product(&returns, entry)).collect();
            for row in sums.iter_mut().filter(|row| row[pivot] != Some(Q::ZERO)) {
                let into = row[pivot].clone();
                row.iter_mut()
                    .zip(&onward)
                    .for_each(|(sum, onward)| *sum = plus(sum, &product(&into, onward)));
            }
        }
        sums.iter_mut().enumerate().for_each(|(at, row)| row[at] = plus(&row[at], &Some(Q::ONE)));
        Self(sums)
    }

    fn dot<'a>(weights: &[Q], visits: impl Iterator<Item = &'a Option<Q>>) -> Option<Q> {
        weights
            .iter()
            .zip(visits)
            .try_fold(Q::ZERO, |sum, (weight, visits)| Some(sum + product(&Some(weight.clone()), visits)?))
    }

    /// The expected number of visits to a place.
    pub(crate) fn to(&self, start: &[Q], place: usize) -> Option<Q> {
        Self::dot(start, self.0.iter().map(|row| &row[place]))
    }

    /// From each place, the expected total of what each visit pays, which must be finite.
    pub(crate) fn totals(&self, pay: &[Q]) -> Vec<Q> {
        self.0.iter().map(|row| Self::dot(pay, row.iter()).unwrap()).collect()
    }
}

pub(crate) fn dot(a: &[Q], b: &[Q]) -> Q {
    a.iter().zip(b).fold(Q::ZERO, |sum, (a, b)| sum + a * b)
}

pub(crate) fn fractions(vector: &[Num]) -> Vec<Q> {
    vector.iter().map(|mass| mass.exact().clone()).collect()
}
