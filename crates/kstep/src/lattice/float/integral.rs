//! The weight of the free walks that end in a box, by the trapezoid rule for Cauchy's integral.
//!
//! Take a window on each axis about the tilted walk's mean, and let K be the transform of `e^(-t (y - a))` on the part of
//! the box within it. Let N be so long that no shift of that part by N meets the window. With `f = j / N` over all the
//! indices j,
//!
//! ```text
//! sum over the box of q(y) e^(-t (y - a)) = the mean of  phi(2 pi f)^k K(f),
//! ```
//!
//! but for the walks that end outside the window, which are missed or aliased. Bernstein's inequality bounds those,
//! [`super::nodes`] bounds the nodes that are left out, and [`super::circle`] the roundings. Weights may be negative,
//! and are then bounded by their sizes. On an axis that wraps, N is its length, and the aliases are the laps.

use std::f64::consts::{LN_2, LOG2_E};

use dashu_base::{Abs, UnsignedAbs};
use dashu_int::IBig;
use rustc_hash::FxHashMap;

use super::circle::{Circle, Complex, FixedPoint, SHORT_BITS};
use super::nodes;
use super::saddle::Saddle;
use super::spread::{Spread, above_exp, escape};
use crate::budget::Budget;
use crate::lattice::Span;
use crate::number::{Ball, Float128};
use crate::ring::{Attempt, Failure};

/// The nodes that are left out come in about e to this power boxes, for each axis.
const LOG_BOXES_AN_AXIS: f64 = 2.5;
const NODE_SECONDS_A_BIT: f64 = 0.015e-6;
const LONGEST_WINDOW: i128 = 1 << 62;

/// A tilted walk.
pub(super) struct Integral {
    saddle: Saddle,
    /// `e^t` on each axis, exactly as it is used.
    bases: Vec<Ball>,
    /// p, with the signs of the weights.
    chances: Vec<Ball>,
    /// `phi(e^t)^k e^(-t a)`, which bounds the result.
    pub bound: Ball,
}

/// What one index of an axis brings to every node that has it.
struct Factors {
    /// K.
    kernel: Complex,
    /// `e^(2 pi i f m)` for each move m.
    turns: Vec<Complex>,
    /// Whether its negative is another index.
    has_conjugate: bool,
}

impl Integral {
    /// `None` where no walk ends in the box.
    pub(super) fn new(
        coordinates: Vec<Vec<i128>>,
        weights: &[Ball],
        steps: u128,
        target: Vec<Span>,
        periods: &[Option<i128>],
    ) -> Attempt<Option<Self>> {
        let log_weights = weights.iter().map(|weight| weight.upper_bound().log2() * LN_2).collect();
        let saddle = match periods.iter().any(Option::is_some) {
            true => Some(Saddle::on_torus(coordinates, steps, target, periods)),
            false => Saddle::find(coordinates, log_weights, steps, target)?,
        };
        let Some(saddle) = saddle else { return Ok(None) };
        let bits = weights[0].bits();
        let base = |&tilt: &f64| {
            let power = tilt * LOG2_E;
            Ball::exactly(Float128::from_f64(power.fract().exp2()).scaled(power as i128), bits)
        };
        let bases = Vec::from_iter(saddle.tilt.iter().map(base));
        let tilted = |(index, weight): (usize, &Ball)| {
            bases
                .iter()
                .zip(&saddle.coordinates)
                .fold(weight.clone(), |weight, (base, parts)| weight.times(&base.pow(parts[index])))
        };
        let tilted = Vec::from_iter(weights.iter().enumerate().map(tilted));
        let total = tilted[1..].iter().fold(tilted[0].abs(), |total, weight| total.plus(&weight.abs()));
        let corners = bases.iter().zip(&saddle.target);
        let bound =
            corners.fold(total.pow(steps as i128), |bound, (base, span)| bound.times(&base.pow(-span.first)));
        Ok(Some(Self {
            chances: tilted.iter().map(|weight| weight.over(&total)).collect(),
            saddle,
            bases,
            bound,
        }))
    }

    fn rough_chances(&self) -> Vec<f64> {
        self.chances.iter().map(|chance| chance.real().to_f64()).collect()
    }

    /// Bounds the share of [`Integral::bound`] that leaves a span on the way, on an axis where the moves have these parts.
    pub(super) fn escape(&self, parts: &[i128], inside: Span) -> Float128 {
        escape(parts, &self.rough_chances(), self.saddle.steps as f64, inside)
    }

    /// About the binary logarithm of the bound over the result, since a point holds little of a wide law.
    pub(super) fn dilution_bits(&self) -> f64 {
        let chances = self.rough_chances();
        let of_axis = |axis: usize| {
            let (spread, _) = Spread::new(&self.saddle.coordinates[axis], &chances, self.saddle.steps as f64);
            let counted = (self.saddle.target[axis].len() as f64).min(1.0 + self.saddle.tilt[axis].recip());
            let width = self.saddle.period(axis).map_or(3.0 * spread.variance.sqrt(), |period| period as f64);
            (1.0 + width / counted).log2()
        };
        (0..self.saddle.axes()).map(of_axis).sum()
    }

    /// The result over its bound, to an absolute error of about `exp(-depth)`.
    pub(super) fn share(&self, depth: f64, circle: &Circle, budget: &Budget) -> Attempt<Ball> {
        let Self { saddle, .. } = self;
        let fixed = circle.fixed;
        let (chances, errors): (Vec<IBig>, Vec<Float128>) =
            self.chances.iter().map(|chance| chance.fixed(fixed.bits)).unzip();
        let chance_error: Float128 = errors.into_iter().sum();
        let rough = self.rough_chances();
        let windows = Vec::from_iter(
            (0..saddle.axes()).map(|axis| self.window(axis, &chances, &rough, depth, fixed.bits)),
        );
        let cut_sides = (0..saddle.axes())
            .filter(|&axis| windows[axis] != saddle.support(axis) && saddle.period(axis).is_none())
            .count();
        let mut radius = Float128::from(2 * cut_sides as u64) * above_exp(-depth);
        let boxes =
            Vec::from_iter(saddle.target.iter().zip(&windows).map(|(span, &window)| span.meet(window)));
        let steps = Float128::new(saddle.steps, 0);
        let reach: i128 = saddle
            .coordinates
            .iter()
            .map(|parts| parts.iter().map(|part| part.abs()).max().unwrap_or(0))
            .sum();
        // A window is placed by the chances, so they must leave its middle within a cell.
        if (steps * chance_error * Float128::new(reach as u128 + 1, 0)).exponent() > -8
            || windows.iter().any(|window| window.len() > LONGEST_WINDOW)
        {
            return Err(Failure::Declined("its weights cancel too far"));
        } else if boxes.iter().any(|span| span.is_empty()) {
            return Ok(Ball::new(IBig::ZERO, 0, radius, fixed.bits));
        }

        let length = |axis: usize| {
            let farthest =
                (windows[axis].last - boxes[axis].first).max(boxes[axis].last - windows[axis].first);
            saddle.period(axis).unwrap_or(farthest + 1)
        };
        let lengths = Vec::from_iter((0..saddle.axes()).map(length));
        // K is at most the size of the box.
        let log_share: f64 =
            boxes.iter().zip(&lengths).map(|(span, &length)| (span.len() as f64 / length as f64).ln()).sum();
        let log_negligible = -depth - log_share - LOG_BOXES_AN_AXIS * saddle.axes() as f64;
        let nodes = nodes::significant(
            &saddle.coordinates,
            &rough,
            &lengths,
            saddle.steps as f64,
            log_negligible,
            budget,
        )?;
        if nodes.count as f64 * NODE_SECONDS_A_BIT * fixed.bits as f64 > budget.seconds_left() {
            return Err(Failure::Declined("it would pass `max-time`"));
        }
        radius += above_exp(nodes.log_rest + log_share);
        let short_error = Float128::from(16 * nodes.count as u64).scaled(-(SHORT_BITS as i128))
            * steps
            * above_exp(log_share);
        let is_short = short_error < above_exp(-depth) && fixed.bits > SHORT_BITS;
        radius += if is_short { short_error } else { Float128::ZERO };
        let power = |phi: &Complex| {
            if is_short { fixed.short_pow(phi, saddle.steps) } else { fixed.pow(phi, saddle.steps) }
        };
        let factors = |axis: usize, index| self.factors(axis, index, boxes[axis], lengths[axis], circle);
        let sum = self.sum(&nodes, &factors, &power, &chances, fixed, budget)?;

        // The error of a node over the number of nodes, in units: that of phi k times, and that of each kernel.
        let of_phi = chance_error.scaled(fixed.bits as i128)
            + Float128::from((4 * saddle.axes() + 2 * chances.len() + 2) as u64);
        let of_kernels: Float128 = lengths.iter().map(|&length| Float128::new(length as u128 + 1, 4)).sum();
        radius += (steps * of_phi + of_kernels + Float128::from(2))
            * Float128::from(4 * nodes.count as u64)
            * fixed.unit();
        let mean = sum / lengths.iter().map(|&length| IBig::from(length)).product::<IBig>();
        Ok(Ball::new(mean, -(fixed.bits as i128), radius + fixed.unit(), self.bound.bits()))
    }

    /// Outside it, the walk ends with a chance of at most `exp(-depth)` on each side.
    fn window(&self, axis: usize, chances: &[IBig], rough: &[f64], depth: f64, bits: usize) -> Span {
        if self.saddle.period(axis).is_some() {
            return self.saddle.target[axis];
        }
        let parts = &self.saddle.coordinates[axis];
        let (spread, _) = Spread::new(parts, rough, self.saddle.steps as f64);
        let mean = parts.iter().zip(chances).map(|(&part, chance)| part * chance.clone().abs()).sum::<IBig>();
        let middle = i128::try_from((mean * self.saddle.steps) >> bits).expect("it is among the walk's ends");
        let half = spread.distance(depth) as i128 + 3;
        Span { first: middle - half, last: middle + half }.meet(self.saddle.support(axis))
    }

    /// The sum of `phi^k K` over the nodes and their conjugates.
    fn sum(
        &self,
        nodes: &nodes::Nodes,
        factors: &dyn Fn(usize, i64) -> Factors,
        power: &dyn Fn(&Complex) -> Complex,
        chances: &[IBig],
        fixed: FixedPoint,
        budget: &Budget,
    ) -> Attempt<IBig> {
        const CELLS_A_NODE: usize = 10_000;
        let axes = self.saddle.axes();
        let mut known = Vec::from_iter((0..axes).map(|_| FxHashMap::default()));
        let mut sum = IBig::ZERO;
        for node in 0..nodes.count {
            budget.pulse_row(node, CELLS_A_NODE)?;
            let indices = &nodes.indices[node * axes..][..axes];
            for (axis, &index) in indices.iter().enumerate() {
                known[axis].entry(index).or_insert_with(|| factors(axis, index));
            }
            let factors = Vec::from_iter(indices.iter().zip(&known).map(|(index, known)| &known[index]));
            let mut phi = Complex::of_real(IBig::ZERO);
            for (index, chance) in chances.iter().enumerate() {
                let moving =
                    factors.iter().zip(&self.saddle.coordinates).filter(|(_, parts)| parts[index] != 0);
                let turn = moving
                    .map(|(factors, _)| factors.turns[index].clone())
                    .reduce(|a, b| fixed.times(&a, &b));
                phi.add(
                    &turn
                        .map_or_else(|| Complex::of_real(chance.clone()), |turn| fixed.scaled(&turn, chance)),
                );
            }
            let term = factors.iter().fold(power(&phi), |term, factors| fixed.times(&term, &factors.kernel));
            let has_conjugate = factors.first().is_some_and(|factors| factors.has_conjugate);
            sum += term.real << usize::from(has_conjugate);
        }
        Ok(sum)
    }

    fn factors(&self, axis: usize, index: i64, span: Span, length: i128, circle: &Circle) -> Factors {
        let fixed = circle.fixed;
        let turn = |coordinate: i128| circle.root(IBig::from(index) * coordinate, length);
        let damping = |cells: i128| self.bases[axis].pow(-cells).fixed(fixed.bits).0.unsigned_abs().into();
        let mut kernel =
            fixed.scaled(&turn(-span.first), &damping(span.first - self.saddle.target[axis].first));
        if !span.is_point() {
            kernel = fixed.times(
                &kernel,
                &fixed.geometric_sum(&fixed.scaled(&turn(-1), &damping(1)), span.len() as u128),
            );
        }
        let mut turns = FxHashMap::default();
        let turns = self.saddle.coordinates[axis]
            .iter()
            .map(|&part| turns.entry(part).or_insert_with(|| turn(part)).clone());
        Factors {
            kernel,
            turns: turns.collect(),
            has_conjugate: index != 0 && 2 * i128::from(index) != length,
        }
    }
}
