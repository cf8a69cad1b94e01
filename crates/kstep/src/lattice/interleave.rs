//! Joining axes that move one at a time.
//!
//! A walk of k steps gives n of them to one axis and the rest to the others, in any order:
//!
//! ```text
//! c(k) = sum over n of C(k, n) a(n) b(k - n).
//! ```
//!
//! So the series `sum of a(n) x^n / n!` multiply. No term is negative.

use dashu_base::UnsignedAbs;
use dashu_int::UBig;

use super::exact::{Factorials, inverses};
use crate::Result;
use crate::algebra::Multiplier;
use crate::algebra::primes::factorize;
use crate::budget::Budget;
use crate::number::{Float128, Modulus, NumberSystem, Ratio, Real, Scalar, compound};
use crate::ring::{Big, Exact};

/// One axis.
pub(crate) struct Sequence {
    /// What its own walk gives after 0 steps, after 1, and so on.
    pub results: Vec<Scalar>,
    /// What that walk divides each step by: the weight of its moves, or 1 where walks are counted.
    pub divisor: UBig,
}

/// Whether every factorial up to this has an inverse.
fn can_divide(most: usize, modulus: Modulus) -> bool {
    factorize(modulus.get()).into_iter().all(|(prime, _)| prime > most as u64)
}

/// About how long so many axes take, for some steps up to the last. An integer gains so many bits a step.
pub(crate) fn seconds(axes: usize, steps: &[u128], bits_a_step: f64, numbers: NumberSystem) -> f64 {
    const FLOAT_NS: f64 = 5.0;
    const TRANSFORM_NS: f64 = 1500.0;
    const RESIDUE_NS: f64 = 60.0;
    const INTEGER_NS: f64 = 100.0;
    const WORD_PRODUCT_NS: f64 = 0.3;
    let last = steps.last().map_or(0.0, |&last| last as f64);
    let terms = (axes as f64 - 2.0) * last * last / 2.0 + steps.iter().map(|&step| step as f64).sum::<f64>();
    1e-9 * match numbers {
        NumberSystem::Float(_) => FLOAT_NS * terms,
        NumberSystem::Mod(modulus) if can_divide(last as usize, modulus) => TRANSFORM_NS * last * axes as f64,
        NumberSystem::Mod(_) => RESIDUE_NS * terms,
        NumberSystem::Exact => {
            terms * (INTEGER_NS + WORD_PRODUCT_NS * (last * (bits_a_step + 1.0) / 64.0).powf(1.8))
        }
        NumberSystem::Wide(_) => f64::INFINITY,
    }
}

/// The results at some ascending steps, each of which is divided by `divisor`. There are at least two axes.
pub(crate) fn join(
    axes: &[Sequence],
    divisor: &UBig,
    steps: &[usize],
    numbers: NumberSystem,
    budget: &Budget,
) -> Result<Vec<Scalar>> {
    match numbers {
        NumberSystem::Mod(modulus) => in_residues(axes, divisor, steps, modulus, budget),
        NumberSystem::Exact => in_integers(axes, divisor, steps, budget),
        NumberSystem::Float(_) | NumberSystem::Wide(_) => in_floats(axes, divisor, steps, budget),
    }
}

/// Joins the axes in turn: at every step, and the last axis only at those that are wanted.
fn fold<T>(
    mut sequences: Vec<Vec<T>>,
    steps: &[usize],
    at: impl Fn(&[T], &[T]) -> T,
    budget: &Budget,
) -> Result<Vec<T>> {
    let mut joined = sequences.pop().unwrap_or_default();
    while let Some(next) = sequences.pop() {
        let every_step = Vec::from_iter(0..next.len());
        let result = |&step: &usize| budget.check().map(|()| at(&joined[..=step], &next[..=step]));
        joined = if sequences.is_empty() { steps } else { &every_step }
            .iter()
            .map(result)
            .collect::<Result<_>>()?;
    }
    Ok(joined)
}

fn in_floats(axes: &[Sequence], divisor: &UBig, steps: &[usize], budget: &Budget) -> Result<Vec<Scalar>> {
    /// For each step: a share, its power, two factorials, and a term of the sum.
    const ROUNDINGS_A_STEP: f64 = 8.0;
    let reals = |axis: &Sequence| {
        Vec::from_iter(axis.results.iter().map(|result| result.real().unwrap_or(Real::ZERO)))
    };
    let series = |axis: &Sequence| {
        let share = Float128::quotient(&axis.divisor, divisor);
        let mut factor = Float128::ONE;
        let term = |(step, result): (u64, Real)| {
            let term = factor * result.magnitude();
            factor = factor * share / (step + 1).into();
            term
        };
        (0..).zip(reals(axis)).map(term).collect()
    };
    let at = |a: &[Float128], b: &[Float128]| Float128::dot(a.iter().zip(b.iter().rev()));
    let joined = fold(axes.iter().map(series).collect(), steps, at, budget)?;
    let length = axes[0].results.len();
    let worst = |axis: &Sequence| reals(axis).into_iter().map(Real::relative_error).fold(0.0, f64::max);
    let roundings = ROUNDINGS_A_STEP * (length * axes.len()) as f64;
    let error = compound(axes.iter().map(worst).sum::<f64>() + roundings * Float128::ROUNDING);
    let mut factorials = vec![Float128::ONE];
    (1..length).for_each(|step| factorials.push(factorials[step - 1] * (step as u64).into()));
    Ok(steps
        .iter()
        .zip(joined)
        .map(|(&step, term)| Scalar::Real(Real::new(term * factorials[step], error)))
        .collect())
}

fn in_integers(axes: &[Sequence], divisor: &UBig, steps: &[usize], budget: &Budget) -> Result<Vec<Scalar>> {
    let numerators = |axis: &Sequence| {
        let mut power = UBig::ONE;
        let numerator = |result: &Scalar| {
            let (top, bottom) = result.fraction().unwrap_or_default().into_parts();
            let numerator = &power / bottom * top.unsigned_abs();
            power *= &axis.divisor;
            numerator
        };
        axis.results.iter().map(numerator).collect()
    };
    let at = |a: &[UBig], b: &[UBig]| {
        let mut binomial = UBig::ONE;
        let mut sum = UBig::ZERO;
        for (taken, (own, other)) in a.iter().zip(b.iter().rev()).enumerate() {
            sum += own * other * &binomial;
            binomial = binomial * (a.len() - 1 - taken) / (taken + 1);
        }
        sum
    };
    let joined = fold(axes.iter().map(numerators).collect(), steps, at, budget)?;
    Ok(steps.iter().zip(joined).map(|(&step, top)| Big.export(top, &divisor.pow(step), divisor)).collect())
}

fn in_residues(
    axes: &[Sequence],
    divisor: &UBig,
    steps: &[usize],
    modulus: Modulus,
    budget: &Budget,
) -> Result<Vec<Scalar>> {
    let per_step = modulus.of_ratio(&Ratio::from_parts(1.into(), divisor.clone()))?;
    let weighed = |axis: &Sequence| {
        let share = modulus.mul(&axis.divisor % modulus.get(), per_step);
        let powers = std::iter::successors(Some(1), |&power| Some(modulus.mul(power, share)));
        let residue =
            |result: &Scalar| result.fraction().map_or(0, |value| modulus.of_integer(value.numerator()));
        Vec::from_iter(
            axis.results.iter().zip(powers).map(|(result, power)| modulus.mul(residue(result), power)),
        )
    };
    let sequences = Vec::from_iter(axes.iter().map(weighed));
    let length = sequences[0].len();
    let joined = if can_divide(length - 1, modulus) {
        let mut factorials = vec![1];
        (1..length).for_each(|step| factorials.push(modulus.mul(factorials[step - 1], step as u64)));
        let inverses = inverses(&factorials, modulus);
        let multiplier = Multiplier::new(modulus, 2 * length);
        let mut product = vec![1];
        for sequence in sequences {
            budget.check()?;
            product = multiplier.multiply(
                &product,
                &Vec::from_iter(sequence.iter().zip(&inverses).map(|(&a, &b)| modulus.mul(a, b))),
            );
            product.truncate(length);
        }
        steps.iter().map(|&step| modulus.mul(product[step], factorials[step])).collect()
    } else {
        let mut factorials = Factorials::new(NumberSystem::Mod(modulus));
        factorials.reserve(length as u64, budget)?;
        let at = |a: &[u64], b: &[u64]| {
            let mut sum = factorials.sum(&[]);
            for (taken, (&own, &other)) in a.iter().zip(b.iter().rev()).enumerate() {
                sum.add_multiple(modulus.mul(own, other), &[taken as u64, (a.len() - 1 - taken) as u64]);
            }
            sum.total() % modulus.get()
        };
        fold(sequences, steps, at, budget)?
    };
    Ok(joined.into_iter().map(|value| Scalar::Residue { value, modulus }).collect())
}
