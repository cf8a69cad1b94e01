//! The few nodes of the trapezoid rule at which `phi^k` is not negligible, by branch and bound.
//!
//! With chances p, and d the difference of two moves,
//!
//! ```text
//! |phi(2 pi f)|^2 = 1 - 4 * sum over the pairs of moves of p p' sin^2(pi f d).
//! ```
//!
//! Moves of opposite signs add a half to `f d`. Over a box of frequencies f, each sine is bounded from below. So no
//! peak is missed, whatever period the walk has or nearly has.

use std::f64::consts::PI;

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::lattice::Span;
use crate::ring::{Attempt, Failure};

/// It covers the roundings of a phase, and of the sum over the pairs.
const PHASE_ERROR: f64 = 1e-15;
const SAFETY: f64 = 0.99;
const MOST_NODES: usize = 1 << 22;
const TOO_MANY: Failure = Failure::Declined("its integral needs too many nodes");
const BYTES_A_NODE: f64 = 8.0;
/// A pair takes as long as so many cells of a plain pass.
const CELLS_A_PAIR: usize = 16;

/// The pairs of moves that have one difference.
struct Pairs {
    /// `p p'`, summed.
    weight: f64,
    /// For each axis, half of what a node's index adds to `f d`, in units of 2^-128.
    half_steps: Vec<u128>,
    /// The same without regard to sign or whole turns.
    widths: Vec<f64>,
    offset: u128,
}

pub(super) struct Nodes {
    /// The index of each on every axis, one node after another. Of two conjugates, only one need be listed.
    pub indices: Vec<i64>,
    pub count: usize,
    /// The logarithm of a bound on the sum of `|phi|^k` over all the others.
    pub log_rest: f64,
}

fn pairs(coordinates: &[Vec<i128>], chances: &[f64], lengths: &[i128]) -> Vec<Pairs> {
    let mut weights = FxHashMap::default();
    for (one, other) in (0..chances.len()).flat_map(|one| (0..one).map(move |other| (one, other))) {
        let difference = Vec::from_iter(coordinates.iter().map(|parts| parts[one] - parts[other]));
        let product = chances[one] * chances[other];
        *weights.entry((difference, product < 0.0)).or_insert(0.0) += product.abs();
    }
    let pairs = |((difference, are_opposite), weight): ((Vec<i128>, bool), f64)| {
        let parts = difference.iter().zip(lengths);
        Pairs {
            weight,
            half_steps: parts
                .clone()
                .map(|(&part, &length)| ((1 << 127) / length as u128).wrapping_mul(part as u128))
                .collect(),
            widths: parts.map(|(&part, &length)| part.abs() as f64 / length as f64 / 2.0).collect(),
            offset: u128::from(are_opposite) << 127,
        }
    };
    weights.into_iter().map(pairs).collect()
}

/// A bound on `log |phi|` over a box of nodes.
fn log_bound(pairs: &[Pairs], nodes: &[Span]) -> f64 {
    let of_pairs = |pairs: &Pairs| {
        let mut centre = pairs.offset;
        let mut radius = 0.0;
        for ((span, half_step), width) in nodes.iter().zip(&pairs.half_steps).zip(&pairs.widths) {
            centre = centre.wrapping_add(half_step.wrapping_mul((span.first + span.last) as u128));
            radius += width * (span.last - span.first) as i64 as f64;
        }
        let from_whole = ((centre >> 64) as i64).unsigned_abs() as f64 / 2f64.powi(64);
        let angle = PI * (from_whole - radius - PHASE_ERROR).max(0.0);
        // Four terms of the sine's series are below it, and within 2e-4.
        let square = angle * angle;
        let sine = angle * (1.0 - square / 6.0 * (1.0 - square / 20.0 * (1.0 - square / 42.0)));
        pairs.weight * sine * sine
    };
    (-4.0 * SAFETY * pairs.iter().map(of_pairs).sum::<f64>()).ln_1p() / 2.0
}

/// The rule has so many nodes on each axis. A box is left out once its sum is below `exp(log_negligible)`.
pub(super) fn significant(
    coordinates: &[Vec<i128>],
    chances: &[f64],
    lengths: &[i128],
    steps: f64,
    log_negligible: f64,
    budget: &Budget,
) -> Attempt<Nodes> {
    let pairs = pairs(coordinates, chances, lengths);
    let indices = |(axis, &length): (usize, &i128)| Span {
        first: if axis == 0 { 0 } else { -(length - 1) / 2 },
        last: length / 2,
    };
    let mut boxes = vec![Vec::from_iter(lengths.iter().enumerate().map(indices))];
    let mut nodes = Nodes { indices: Vec::new(), count: 0, log_rest: 0.0 };
    let mut left_out = 0;
    while let Some(mut spans) = boxes.pop() {
        budget.pulse_row(left_out + nodes.count + boxes.len(), CELLS_A_PAIR * pairs.len())?;
        // The conjugates double it.
        let count = 2.0 * spans.iter().map(|span| span.len() as f64).product::<f64>();
        if steps * log_bound(&pairs, &spans) + count.ln() < log_negligible {
            left_out += 1;
        } else if let Some(axis) =
            (0..spans.len()).filter(|&axis| !spans[axis].is_point()).max_by_key(|&axis| spans[axis].len())
        {
            let mut upper = spans.clone();
            spans[axis].last = spans[axis].first + spans[axis].len() / 2 - 1;
            upper[axis].first = spans[axis].last + 1;
            boxes.extend([upper, spans]);
        } else {
            nodes.indices.extend(spans.iter().map(|span| span.first as i64));
            nodes.count += 1;
        }
        let is_too_large =
            nodes.count.is_power_of_two() && !budget.limits().fits(BYTES_A_NODE * nodes.indices.len() as f64);
        if nodes.count.max(left_out) > MOST_NODES || is_too_large {
            return Err(TOO_MANY);
        }
    }
    nodes.log_rest = log_negligible + (left_out as f64).ln();
    Ok(nodes)
}
