//! Far powers of an irreducible matrix once one mode is left, with a proved error.
//!
//! Let `A h` and `l A` be within a share e of `z h` and `z l`, entry by entry. Then `A_ij = z h_i P_ij / h_j` to
//! within e, for a stochastic matrix P, and `pi = l h` changes by at most 2e in a step of P. For `f = v / h`,
//! the variance under `pi` shrinks at each step by the gap g that [`super::gap`] proves. So
//!
//! ```text
//! (A^k v)_i = z^k h_i (l v / l h  +-  sqrt(pi f^2 / pi_i) (1 + 2e - g)^(k/2)),    to within a share 3 k e.
//! ```
//!
//! A periodic matrix has this for each cyclic class. The vectors come from inverse iteration, with residuals in
//! 128 bits, since e must be far below 1/k.

use std::f64::consts::LOG2_E;

use super::gap::Network;
use super::system::System;
use super::tilt::{Resolvent, Side};
use crate::budget::Budget;
use crate::matrix::Sparse;
use crate::number::{Float128, Ranged, Real, compound};
use crate::ring::Attempt;

const MOST_ITERATIONS: usize = 40;
/// An iteration must cut the spread of the ratios by this factor, or else other modes still matter.
const LEAST_GAIN: f64 = 2.0;
/// The spread at which doubles hand over to 128 bits, and by which no entry may then change.
const ROUGH_SPREAD: f64 = 1e-5;
const LARGEST_CORRECTION: f64 = 1e-3;
/// The vectors are refined until `k e` is this small, so that all the digits that are printed are right.
const FINEST_USEFUL: f64 = 1e-17;

/// What one cyclic class holds of the input.
#[derive(Clone, Copy)]
struct Class {
    /// `l h`, `l v` and `pi f^2`.
    mass: Float128,
    input: Float128,
    energy: Float128,
}

/// What a probe u has in one cyclic class: `u h`, and a bound on `u h / sqrt(pi)`.
struct Part {
    class: usize,
    mean: Float128,
    deviation: Float128,
}

pub(super) struct OneMode {
    /// z, e and g.
    root: Float128,
    spread: f64,
    gap: f64,
    /// The error of a result that does not grow with k.
    fixed_error: f64,
    classes: Vec<Class>,
    probes: Vec<Vec<Part>>,
}

/// The power of two next above the square root.
fn above_root(value: Float128) -> Float128 {
    if value.is_zero() { value } else { Float128::ONE.scaled(value.exponent().div_euclid(2) + 1) }
}

impl OneMode {
    /// The shift must be near the Perron root, and `rough` near its vector. `None` if other modes may still
    /// matter after so many steps.
    pub(super) fn find(
        resolvent: &mut Resolvent,
        rough: &[Ranged],
        steps: f64,
        tolerance: f64,
        budget: &Budget,
    ) -> Attempt<Option<Self>> {
        let of = resolvent.of.clone();
        let system = &of.system;
        let components = system.components();
        if components.len() > 1 {
            return Ok(None);
        }
        let (period, class_of) = components.cyclic_classes(&system.pattern);
        // From the heaviest state, the smallest entries are right at once. From all, they would take many solves.
        let visits = resolvent.apply(&vec![Ranged::ONE; system.size()], Side::Left);
        let heaviest = heaviest_of_each(&visits, rough, &vec![0; system.size()], 1)[0];
        let Some(right) = inverse_iteration(resolvent, heaviest, Side::Right, budget)? else {
            return Ok(None);
        };
        let Some(left) = inverse_iteration(resolvent, heaviest, Side::Left, budget)? else { return Ok(None) };

        let scaling = resolvent.tilt.rounded_scaling();
        let right = Vec::from_iter(right.iter().zip(&scaling).map(|(&entry, &scale)| entry * scale));
        let left = Vec::from_iter(left.iter().zip(&scaling).map(|(&entry, &scale)| entry / scale));
        let transposed = &system.transposed_pattern();
        let mut vectors = Eigenvectors::new(system, transposed, &left, &right);
        let network = Network { system, transposed, root: vectors.root, left: &left, right: &right };
        let gap = network.gap(heaviest_of_each(&left, &right, &class_of, period as usize).into_iter());
        if (-gap * steps / 2.0).exp() > tolerance {
            return Ok(None);
        }
        let goal = FINEST_USEFUL.min(tolerance / 8.0) / steps;
        let is_refined = vectors.refine(resolvent, &scaling, goal, budget)?;
        Ok(is_refined.then(|| Self::new(&vectors, gap, &class_of, period as usize)))
    }

    fn new(vectors: &Eigenvectors, gap: f64, class_of: &[u32], period: usize) -> Self {
        let Eigenvectors { system, left, right, .. } = vectors;
        let mut classes =
            vec![Class { mass: Float128::ZERO, input: Float128::ZERO, energy: Float128::ZERO }; period];
        for (state, &value) in system.input.iter().enumerate() {
            let class = &mut classes[class_of[state] as usize];
            class.mass += left.entries[state] * right.entries[state];
            let weighted = left.entries[state] * value;
            class.input += weighted;
            class.energy += (Ranged::from(weighted * value) / right.entries[state].into()).magnitude();
        }
        let parts = |probe: &Vec<(u32, Float128)>| {
            let mut parts = Vec::from_iter(probe.iter().map(|&(state, value)| {
                let [left, right] = [left, right].map(|vector| vector.entries[state as usize]);
                // `above_root` is at most twice the root.
                let deviation = (value * right).scaled(1 - above_root(left * right).exponent());
                Part { class: class_of[state as usize] as usize, mean: value * right, deviation }
            }));
            parts.sort_by_key(|part| part.class);
            parts.dedup_by(|next, part| {
                if next.class == part.class {
                    part.mean += next.mean;
                    part.deviation += next.deviation;
                }
                next.class == part.class
            });
            parts
        };
        let longest_row =
            |pattern: &Sparse| (0..pattern.size()).map(|row| pattern.span(row).len()).max().unwrap_or(0);
        // A ratio takes a sum, a product and a difference, and a power of z has one rounding a step.
        let roundings = longest_row(left.pattern).max(longest_row(right.pattern)) + 3;
        Self {
            root: vectors.root,
            spread: 1.01 * vectors.spread() + system.weight_error + roundings as f64 * Float128::ROUNDING,
            gap,
            // Three sums over the states, and a few products.
            fixed_error: system.vector_error + (3 * system.size() + 16) as f64 * Float128::ROUNDING,
            classes,
            probes: system.probes.iter().map(parts).collect(),
        }
    }

    /// The result of each probe, with an error that may be too large to be of use.
    pub(super) fn at(&self, step: u128) -> impl Fn(usize) -> Real {
        let steps = step as f64;
        let power = self.root.pow(step);
        // The factor of 2 covers the roundings of the bound itself.
        let decay_bits = (steps / 2.0 * (3.0 * self.spread - self.gap) * LOG2_E).ceil() as i128 + 1;
        let error = compound(3.0 * steps * self.spread + self.fixed_error);
        move |probe| {
            let mut mean = Float128::ZERO;
            let mut deviation = Float128::ZERO;
            for part in &self.probes[probe] {
                let end = self.classes[((part.class as u128 + step) % self.classes.len() as u128) as usize];
                mean += part.mean * end.input / self.classes[part.class].mass;
                deviation += part.deviation * above_root(end.energy);
            }
            Real::new(power * mean, error + (1.0 + error) * deviation.scaled(decay_bits).over(mean))
        }
    }
}

/// The state of each class at which `l h` is greatest.
fn heaviest_of_each(left: &[Ranged], right: &[Ranged], class_of: &[u32], classes: usize) -> Vec<usize> {
    let mut heaviest = vec![(0, Ranged::ZERO); classes];
    for (state, &class) in class_of.iter().enumerate() {
        let weight = left[state] * right[state];
        if weight.by_size(&heaviest[class as usize].1).is_ge() {
            heaviest[class as usize] = (state, weight);
        }
    }
    heaviest.into_iter().map(|(state, _)| state).collect()
}

/// The Perron vector of the tilted matrix, roughly, unless the iteration converges slowly.
fn inverse_iteration(
    resolvent: &mut Resolvent,
    source: usize,
    side: Side,
    budget: &Budget,
) -> Attempt<Option<Vec<Ranged>>> {
    let mut unit = vec![Ranged::ZERO; resolvent.row_sums.len()];
    unit[source] = Ranged::ONE;
    let Some(mut vector) = resolvent.apply_closely(&unit, side, budget)? else { return Ok(None) };
    let mut last_spread = f64::MAX;
    for _ in 0..MOST_ITERATIONS {
        let Some(next) = resolvent.apply_closely(&vector, side, budget)? else { break };
        let ratios = next.iter().zip(&vector).map(|(&next, &entry)| (next / entry).to_f64());
        let spread = ratios.clone().fold(0.0, f64::max) / ratios.fold(f64::MAX, f64::min) - 1.0;
        if spread <= ROUGH_SPREAD {
            return Ok(Some(next));
        } else if spread * LEAST_GAIN > last_spread {
            break;
        }
        vector = next;
        last_spread = spread;
    }
    Ok(None)
}

/// A Perron vector, with its product with the matrix.
struct Eigenvector<'a> {
    side: Side,
    pattern: &'a Sparse,
    entries: Vec<Float128>,
    products: Vec<Float128>,
}

impl Eigenvector<'_> {
    fn multiply(&mut self, system: &System) {
        self.products =
            (0..system.size()).map(|row| system.product(self.pattern, row, &self.entries)).collect();
    }

    fn residuals(&self, root: Float128) -> impl Iterator<Item = Ranged> {
        self.products
            .iter()
            .zip(&self.entries)
            .map(move |(&product, &entry)| Ranged::difference(product, root * entry))
    }

    fn spread(&self, root: Float128) -> f64 {
        let shares =
            self.residuals(root).zip(&self.entries).map(|(residual, &entry)| residual / entry.into());
        (Ranged::largest(shares) / root.into()).to_f64()
    }

    /// Adds `(z - A)^-1` times the residual, and tells the largest share by which an entry has changed.
    fn correct(&mut self, resolvent: &Resolvent, scaling: &[Ranged], root: Float128) -> f64 {
        let side = self.side;
        let untilted =
            |entry: Ranged, scale: Ranged| if side == Side::Right { entry * scale } else { entry / scale };
        let tilted =
            |entry: Ranged, scale: Ranged| if side == Side::Right { entry / scale } else { entry * scale };
        let residuals =
            Vec::from_iter(self.residuals(root).zip(scaling).map(|(entry, &scale)| tilted(entry, scale)));
        let inverse_shift = Ranged::ONE / resolvent.tilt.shift.into();
        let mut largest = 0.0f64;
        for ((entry, change), &scale) in
            self.entries.iter_mut().zip(resolvent.apply(&residuals, side)).zip(scaling)
        {
            let change = untilted(change, scale) * inverse_shift;
            let share = (change / (*entry).into()).to_f64().abs();
            largest = if share.is_nan() { f64::INFINITY } else { largest.max(share) };
            *entry = if change.is_positive() {
                *entry + change.magnitude()
            } else {
                entry.distance(change.magnitude())
            };
        }
        largest
    }
}

struct Eigenvectors<'a> {
    system: &'a System,
    left: Eigenvector<'a>,
    right: Eigenvector<'a>,
    /// The Rayleigh quotient `l A h / l h`.
    root: Float128,
}

impl<'a> Eigenvectors<'a> {
    fn new(system: &'a System, transposed: &'a Sparse, left: &[Ranged], right: &[Ranged]) -> Self {
        let vector = |side, pattern, entries: &[Ranged]| {
            let entries = entries.iter().map(|entry| entry.magnitude()).collect();
            let mut vector = Eigenvector { side, pattern, entries, products: Vec::new() };
            vector.multiply(system);
            vector
        };
        let left = vector(Side::Left, transposed, left);
        let right = vector(Side::Right, &system.pattern, right);
        let mut vectors = Self { system, left, right, root: Float128::ONE };
        vectors.find_root();
        vectors
    }

    fn find_root(&mut self) {
        let weighed = |vector: &[Float128]| Float128::dot(self.left.entries.iter().zip(vector));
        self.root = weighed(&self.right.products) / weighed(&self.right.entries);
    }

    fn spread(&self) -> f64 {
        self.left.spread(self.root).max(self.right.spread(self.root))
    }

    /// Goes on to a goal for e, or as far as it gains. Tells whether the vectors are still near the first ones.
    fn refine(
        &mut self,
        resolvent: &Resolvent,
        scaling: &[Ranged],
        goal: f64,
        budget: &Budget,
    ) -> Attempt<bool> {
        let mut last_spread = f64::MAX;
        let mut correction = 0.0;
        for _ in 0..MOST_ITERATIONS {
            budget.check()?;
            let spreads = [&self.left, &self.right].map(|vector| vector.spread(self.root));
            let spread = spreads[0].max(spreads[1]);
            if spread <= goal || spread * LEAST_GAIN > last_spread {
                break;
            }
            last_spread = spread;
            for (vector, spread) in [&mut self.left, &mut self.right].into_iter().zip(spreads) {
                if spread > goal {
                    correction += vector.correct(resolvent, scaling, self.root);
                    vector.multiply(self.system);
                }
            }
            if correction > LARGEST_CORRECTION {
                return Ok(false);
            }
            self.find_root();
        }
        Ok(true)
    }
}
