//! Running sums of the coefficients of `a(x)^k`, for a polynomial a with `a_0` above zero.
//!
//! From `a (a^k)' = k a' a^k` comes J. C. P. Miller's recurrence:
//!
//! ```text
//! n a_0 c_n = sum over j >= 1 of ((k + 1) j - n) a_j c_(n-j).
//! ```
//!
//! Under a modulus that shares a prime with some `n a_0`, the polynomial is squared by transforms instead.

use std::collections::VecDeque;

use dashu_int::{IBig, UBig};

use crate::Result;
use crate::algebra::Multiplier;
use crate::algebra::primes::factorize;
use crate::budget::Budget;
use crate::number::Modulus;

/// So many divisors share one inverse.
const BATCH: u64 = 4096;
const BYTES_A_TRANSFORMED_TERM: f64 = 400.0;

/// Its terms, as ascending powers from 0 with their coefficients.
pub(super) struct Polynomial(pub Vec<(u64, UBig)>);

/// Keeps the sum of the coefficients before each of some ascending cuts.
struct RunningSums<'a, T> {
    cuts: &'a [u64],
    sums: Vec<T>,
}

impl<T: Clone> RunningSums<'_, T> {
    fn record(&mut self, position: u64, sum: &T) {
        while self.cuts.get(self.sums.len()) == Some(&position) {
            self.sums.push(sum.clone());
        }
    }
}

impl Polynomial {
    pub(super) fn degree(&self) -> u64 {
        self.0.last().map_or(0, |&(power, _)| power)
    }

    pub(super) fn reversed(&self) -> Self {
        Self(self.0.iter().rev().map(|(power, weight)| (self.degree() - power, weight.clone())).collect())
    }

    /// Whether the recurrence serves for so many coefficients.
    pub(super) fn can_divide(&self, terms: u64, modulus: Modulus) -> bool {
        factorize(modulus.get()).into_iter().all(|(prime, _)| prime > terms && &self.0[0].1 % prime != 0)
    }

    pub(super) fn integer_sums(&self, steps: u64, cuts: &[u64], budget: &Budget) -> Result<Vec<IBig>> {
        let [(_, first), rest @ ..] = &self.0[..] else { return Ok(Vec::new()) };
        let mut running = RunningSums { cuts, sums: Vec::new() };
        let mut latest = VecDeque::from([IBig::from(first.pow(steps as usize))]);
        let mut sum = IBig::ZERO;
        running.record(0, &sum);
        for n in 1..=cuts.last().copied().unwrap_or(0) {
            budget.pulse_row(n as usize, self.0.len() * (steps as usize / 16 + 64))?;
            sum += &latest[0];
            running.record(n, &sum);
            let term = |(power, weight): &(u64, UBig)| {
                let factor = i128::from(steps + 1) * i128::from(*power) - i128::from(n);
                Some(latest.get(*power as usize - 1)? * (weight * IBig::from(factor)))
            };
            let next =
                rest.iter().map_while(term).reduce(|sum, term| sum + term).unwrap_or_default() / (first * n);
            latest.truncate(self.degree() as usize);
            latest.push_front(next);
        }
        Ok(running.sums)
    }

    pub(super) fn residue_sums(
        &self,
        steps: u64,
        cuts: &[u64],
        modulus: Modulus,
        budget: &Budget,
    ) -> Result<Vec<IBig>> {
        let terms = cuts.last().copied().unwrap_or(0);
        let mut running = RunningSums { cuts, sums: Vec::new() };
        let mut sum = 0;
        let mut position = 0;
        running.record(0, &sum);
        let mut take = |coefficient: u64| {
            sum = modulus.add(sum, coefficient);
            position += 1;
            running.record(position, &sum);
        };
        if self.can_divide(terms, modulus) {
            self.by_recurrence(steps, terms, modulus, &mut take, budget)?;
        } else {
            self.by_squaring(steps, terms as usize, modulus, budget)?.into_iter().for_each(take);
        }
        Ok(running.sums.into_iter().map(IBig::from).collect())
    }

    fn by_recurrence(
        &self,
        steps: u64,
        terms: u64,
        modulus: Modulus,
        take: &mut impl FnMut(u64),
        budget: &Budget,
    ) -> Result<()> {
        let first = &self.0[0].1 % modulus.get();
        // Each term's power, its coefficient, and `((k + 1) j - n) a_j`.
        let term = |(power, weight): &(u64, UBig)| {
            (*power as usize, weight % modulus.get(), weight * (steps + 1) * power % modulus.get())
        };
        let mut rest = Vec::from_iter(self.0[1..].iter().map(term));
        let length = (self.degree().min(terms) as usize + 1).next_power_of_two();
        let mut latest = vec![0; length];
        latest[0] = modulus.pow(first, steps);
        for batch in (1..=terms).step_by(BATCH as usize) {
            budget.check()?;
            let divisors =
                Vec::from_iter((batch..=terms.min(batch + BATCH - 1)).map(|n| modulus.mul(n, first)));
            for (n, inverse) in (batch as usize..).zip(inverses(&divisors, modulus)) {
                take(latest[(n - 1) & (length - 1)]);
                rest.iter_mut().for_each(|(_, weight, factor)| *factor = modulus.sub(*factor, *weight));
                let known = rest.iter().take_while(|&&(power, ..)| power <= n);
                let sum = modulus
                    .dot(known.map(|&(power, _, factor)| (factor, latest[(n - power) & (length - 1)])));
                latest[n & (length - 1)] = modulus.mul(sum, inverse);
            }
        }
        Ok(())
    }

    fn by_squaring(&self, steps: u64, terms: usize, modulus: Modulus, budget: &Budget) -> Result<Vec<u64>> {
        budget.limits().reserve(
            BYTES_A_TRANSFORMED_TERM * terms as f64,
            "the polynomial",
            "ask for fewer `steps`",
        )?;
        let mut base = vec![0; terms.min(self.degree() as usize + 1)];
        for (power, weight) in self.0.iter().take_while(|&&(power, _)| (power as usize) < terms) {
            base[*power as usize] = weight % modulus.get();
        }
        let multiplier = Multiplier::new(modulus, 2 * terms);
        let mut power = vec![1];
        for bit in (0..u64::BITS - steps.leading_zeros()).rev() {
            budget.check()?;
            power = multiplier.multiply(&power, &power);
            power.truncate(terms);
            if steps >> bit & 1 == 1 {
                power = multiplier.multiply(&power, &base);
                power.truncate(terms);
            }
        }
        power.resize(terms, 0);
        Ok(power)
    }
}

/// Those of some units, by Montgomery's trick: one inversion, and three products each.
pub(in crate::lattice) fn inverses(units: &[u64], modulus: Modulus) -> Vec<u64> {
    let mut product = 1;
    let mut inverses = Vec::from_iter(units.iter().map(|&unit| {
        let before = product;
        product = modulus.mul(product, unit);
        before
    }));
    let mut inverse = modulus.inverse(product).expect("each is a unit");
    for (before, &unit) in inverses.iter_mut().zip(units).rev() {
        *before = modulus.mul(*before, inverse);
        inverse = modulus.mul(inverse, unit);
    }
    inverses
}
