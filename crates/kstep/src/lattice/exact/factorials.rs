//! Sums of multinomial terms, `k! * product of w^n / n!`, as integers or under any modulus.
//!
//! By Legendre's formula a prime p divides n! `floor(n / p) + floor(n / p^2) + ...` times. So an integer is a product of
//! prime powers, with no division. Under a modulus only its own primes are counted so, and the rest of n! has an inverse.

use dashu_int::UBig;

use crate::Result;
use crate::algebra::primes::factorize;
use crate::budget::Budget;
use crate::number::{Modulus, NumberSystem};

const REMEDY: &str = "ask for fewer `steps`";

pub(in crate::lattice) struct Factorials {
    modulus: Option<Modulus>,
    /// The primes that are counted, in ascending order.
    primes: Vec<u64>,
    /// Under a modulus, each n! without those.
    units: Vec<u64>,
    /// The numbers below this are served.
    limit: u64,
}

fn multiplicity(prime: u64, n: u64) -> u64 {
    std::iter::successors(Some(n / prime), |rest| Some(rest / prime)).take_while(|&rest| rest > 0).sum()
}

/// By halves, so that long numbers meet only long ones.
fn product(factors: &[UBig]) -> UBig {
    match factors {
        [] => UBig::ONE,
        [only] => only.clone(),
        _ => product(&factors[..factors.len() / 2]) * product(&factors[factors.len() / 2..]),
    }
}

impl Factorials {
    pub(in crate::lattice) fn new(numbers: NumberSystem) -> Self {
        let modulus = if let NumberSystem::Mod(modulus) = numbers { Some(modulus) } else { None };
        Self { modulus, primes: Vec::new(), units: Vec::new(), limit: 0 }
    }

    pub(super) fn are_residues(&self) -> bool {
        self.modulus.is_some()
    }

    /// Makes ready for numbers up to this.
    pub(in crate::lattice) fn reserve(&mut self, most: u64, budget: &Budget) -> Result<()> {
        if most < self.limit {
            return Ok(());
        }
        let Some(modulus) = self.modulus else { return self.sieve(most.max(2 * self.limit), budget) };
        let more = (most + 1 - self.limit) as usize;
        budget.limits().reserve((more * size_of::<u64>()) as f64, "a table of factorials", REMEDY)?;
        if self.limit == 0 {
            self.primes = factorize(modulus.get()).into_iter().map(|(prime, _)| prime).collect();
            self.primes.sort_unstable();
        }
        self.units.reserve(more);
        for mut n in self.limit..=most {
            budget.pulse(n as usize)?;
            for &prime in self.primes.iter().take_while(|&&prime| prime <= most) {
                while n > 0 && n.is_multiple_of(prime) {
                    n /= prime;
                }
            }
            self.units
                .push(self.units.last().map_or(1, |&before| modulus.mul(before, modulus.reduce_word(n))));
        }
        self.limit = most + 1;
        Ok(())
    }

    fn sieve(&mut self, most: u64, budget: &Budget) -> Result<()> {
        budget.limits().reserve(2.0 * most as f64, "a table of primes", REMEDY)?;
        let mut is_composite = vec![false; most as usize + 1];
        self.primes.clear();
        for n in 2..=most as usize {
            budget.pulse(n)?;
            if !is_composite[n] {
                self.primes.push(n as u64);
                is_composite
                    .iter_mut()
                    .skip(n.saturating_mul(n))
                    .step_by(n)
                    .for_each(|multiple| *multiple = true);
            }
        }
        self.limit = most + 1;
        Ok(())
    }

    /// Each counted prime with its power in a multinomial coefficient.
    fn powers<'a>(&'a self, counts: &'a [u64]) -> impl Iterator<Item = (u64, u64)> + 'a {
        let total: u64 = counts.iter().sum();
        let power = move |prime| {
            multiplicity(prime, total) - counts.iter().map(|&count| multiplicity(prime, count)).sum::<u64>()
        };
        self.primes.iter().take_while(move |&&prime| prime <= total).map(move |&prime| (prime, power(prime)))
    }

    /// An empty sum for these weights.
    pub(in crate::lattice) fn sum<'a>(&'a self, weights: &'a [UBig]) -> MultinomialSum<'a> {
        MultinomialSum { factorials: self, weights, integer: UBig::ZERO, numerator: 0, denominator: 1 }
    }
}

pub(in crate::lattice) struct MultinomialSum<'a> {
    factorials: &'a Factorials,
    weights: &'a [UBig],
    integer: UBig,
    /// A residue is kept as a fraction, so that it takes one inverse in all.
    numerator: u64,
    denominator: u64,
}

impl MultinomialSum<'_> {
    /// Adds the term that takes each weight so many times.
    pub(in crate::lattice) fn add(&mut self, counts: &[u64]) {
        self.add_multiple(1, counts);
    }

    pub(in crate::lattice) fn add_multiple(&mut self, factor: u64, counts: &[u64]) {
        let Factorials { modulus, units, .. } = self.factorials;
        let weights = self.weights.iter().zip(counts).filter(|(weight, _)| !weight.is_one());
        let primes = self.factorials.powers(counts).filter(|&(_, power)| power > 0);
        let Some(modulus) = *modulus else {
            let primes = primes.map(|(prime, power)| UBig::from(prime).pow(power as usize));
            self.integer += factor
                * product(&Vec::from_iter(
                    primes.chain(weights.map(|(weight, &count)| weight.pow(count as usize))),
                ));
            return;
        };
        let powers = weights.map(|(weight, &count)| (weight % modulus.get(), count)).chain(primes);
        let all = modulus.mul(factor, units[counts.iter().sum::<u64>() as usize]);
        let top = powers
            .fold(all, |top, (base, power)| modulus.mul(top, modulus.pow(modulus.reduce_word(base), power)));
        let bottom = counts.iter().fold(1, |bottom, &count| modulus.mul(bottom, units[count as usize]));
        self.numerator = modulus.add(modulus.mul(self.numerator, bottom), modulus.mul(top, self.denominator));
        self.denominator = modulus.mul(self.denominator, bottom);
    }

    pub(in crate::lattice) fn total(self) -> UBig {
        let Some(modulus) = self.factorials.modulus else { return self.integer };
        modulus
            .mul(self.numerator, modulus.inverse(self.denominator).expect("no prime of the modulus is left"))
            .into()
    }
}
