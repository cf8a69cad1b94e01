//! Waves: modes that turn many times before they die, as where a drift goes round a torus.
//!
//! A shift near `1 / k` hardly sees a mode that turns far faster than that, so two of its iterations may agree on
//! leaving it out. A short Arnoldi iteration at a larger shift s sees the frequencies near s. With `G = I - P` on its
//! basis, there is a wave unless
//!
//! ```text
//! (G / (s + G))^n (I - G)^t
//! ```
//!
//! is negligible after some turns. The first factor takes out the modes that are far slower than s, and the second
//! those that do not turn. How long a wave lasts is not known that way, so any wave forbids an estimate. A reversible
//! walk has a real spectrum, and no waves.

use super::system::System;
use super::tilt::Resolvent;
use crate::budget::Budget;
use crate::linalg::{Arnoldi, PreciseMatrix, PrecisePowers, PreciseVector};
use crate::matrix::OUT;
use crate::number::{Float128, Ranged};
use crate::ring::{Attempt, Double};

/// n, and t times s. They leave under 1e-14 of a mode that does not turn.
const FILTER_ORDER: usize = 20;
const TURNS: f64 = 25.0;
/// A state that weighs far less plays no part in any result.
const LEAST_ROOT_WEIGHT: f64 = 1e-6;
const AUDIBLE: f64 = 1e-9;
/// So many iterations serve the frequencies from half of s to four times it.
const ITERATIONS: usize = 24;
const SHIFT_RATIO: f64 = 8.0;
/// The shifts run from this over k, to this over its root. With no longer period, a wave dies at about its squared
/// frequency.
const LOWEST_SHIFT: f64 = 50.0;
const HIGHEST_SHIFT: f64 = 15.0;
const HIGHEST_SHIFT_OF_ALL: f64 = 0.25;
/// The relative difference that a cycle's weights may have, one way round and the other.
const REVERSIBLE: f64 = 1e-12;

/// One of several vectors that have a part in every mode.
pub(super) fn patternless(size: usize, which: usize) -> Vec<f64> {
    (1..=size).map(|index| ((index * (index + 3 * which) + which) as f64).sin()).collect()
}

/// Kolmogorov's criterion, within each strongly connected component.
pub(super) fn is_reversible(system: &System) -> bool {
    let components = system.components();
    let backward = system.transposed_pattern();
    let mut measure = vec![Float128::ZERO; system.size()];
    let mut weight_back = vec![OUT; system.size()];
    for component in 0..components.len() {
        let mut stack = vec![components.get(component)[0] as usize];
        measure[stack[0]] = Float128::ONE;
        while let Some(state) = stack.pop() {
            backward.row(state).for_each(|(source, id)| weight_back[source as usize] = id);
            let moves = system.pattern.row(state).map(|(next, id)| (next as usize, id));
            for (next, id) in moves.filter(|&(next, _)| components.of_state[next] as usize == component) {
                let Some(&back) = system.weights.get(weight_back[next] as usize) else { return false };
                let balanced = measure[state] * system.weights[id as usize] / back;
                if measure[next].is_zero() {
                    measure[next] = balanced;
                    stack.push(next);
                } else if balanced.distance(measure[next]).over(balanced) > REVERSIBLE {
                    return false;
                }
            }
            backward.row(state).for_each(|(source, _)| weight_back[source as usize] = OUT);
        }
    }
    true
}

fn rings(generator: &PreciseMatrix, shift: f64) -> bool {
    let filter = generator.affine(1.0, shift).inverse().affine(-shift, 1.0);
    let start = PreciseVector::from(patternless(generator.size(), 0));
    let filtered = (0..FILTER_ORDER).fold(start, |vector, _| vector.times(&filter));
    let steps = (TURNS / shift) as u128;
    let left = PrecisePowers::new(generator.affine(-1.0, 1.0), steps).apply(&filtered, steps);
    !left.high.iter().all(|entry| entry.abs() < AUDIBLE)
}

/// Whether one could last so many periods. The iteration that is `checked` lends its inner product, and the `scaling` of its vectors.
pub(super) fn has_waves(
    resolvent: &Resolvent,
    checked: &Arnoldi,
    scaling: &[f64],
    period: usize,
    periods: f64,
    budget: &Budget,
) -> Attempt<bool> {
    let mut matrix = resolvent.tilt.matrix(&resolvent.of.system, Ranged::to_f64, Ranged::to_f64);
    let highest = (HIGHEST_SHIFT / periods.sqrt()).min(HIGHEST_SHIFT_OF_ALL);
    let rising = std::iter::successors(Some(LOWEST_SHIFT / periods), |shift| Some(shift * SHIFT_RATIO));
    for wanted in rising.take_while(|&shift| shift < highest).chain([highest]) {
        // The block of phase 0 is `(1 + e)^(p-1) / ((1 + e)^p - P^p)`.
        let excess = wanted / period as f64;
        let shift = (period as f64 * excess.ln_1p()).exp_m1();
        matrix.row_sums = resolvent.row_sums.iter().map(|sum| sum + excess).collect();
        let factors = resolvent.of.eliminate(Double::new(), &matrix, budget)?;
        // The input may have too little of a wave for so few iterations to find it.
        let mut noise = patternless(scaling.len(), 0).into_iter();
        let mut arnoldi = checked.restarted(|root| noise.next().unwrap_or(0.0) / root.max(LEAST_ROOT_WEIGHT));
        while let Some(vector) = arnoldi.next_vector().filter(|_| arnoldi.columns.len() < ITERATIONS) {
            budget.check()?;
            let mut solution = Vec::from_iter(vector.iter().zip(scaling).map(|(entry, scale)| entry * scale));
            solution.resize(matrix.row_sums.len(), 0.0);
            factors.solve(Double::new(), &mut solution, false);
            arnoldi.extend(solution.iter().zip(scaling).map(|(entry, scale)| entry / scale).collect());
        }
        if rings(&arnoldi.transposed_matrix().inverse().affine((1.0 + shift) / (1.0 + excess), -shift), shift)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
