//! Powers by Cauchy's integral through the saddle point, where the duration is narrow. Its error is an estimate.
//!
//! A walk that must travel far arrives at nearly one time, and a rational function is slow to match such a delay.
//! But then its characteristic function dies fast, so few nodes of the trapezoid rule matter. With p the period,
//! and N a length beyond the spread of the duration,
//!
//! ```text
//! C(k + j, j) u P^k v = (p / N) sum over t = 2 pi l / N of  e^(i t (k + j + 1)) u (e^(i t) - P)^-(j+1) v.
//! ```
//!
//! The even nodes alone give the rule for N / 2, and the difference stands for the error.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use super::projection::{make_ready, tilted_input, tilted_probe};
use super::search::{Saddle, Search};
use super::system::Probe;
use super::tilt::Side;
use crate::budget::Budget;
use crate::number::{Float128, ROUNDING, Ranged, Real};
use crate::ring::{Attempt, Complex, Failure, Ring};

/// N, in standard deviations of the duration.
const DEVIATIONS: f64 = 26.0;
/// Nodes are added until so many in a row are below this share of the first.
const QUIET_NODES: usize = 2;
const NEGLIGIBLE: f64 = 1e-14;
const MOST_NODES: usize = 600;
/// The error of a node for each solve and each radian of its phase. It is empirical.
const NODE_ERROR: f64 = 64.0 * ROUNDING;

pub(super) struct Contour {
    /// j.
    order: usize,
    period: usize,
    length: f64,
    /// For each probe, that of its duration.
    means: Vec<f64>,
    shift: Float128,
    /// For each probe, the factor that was taken out, and what it read at each node.
    readings: Vec<(Ranged, Vec<[f64; 2]>)>,
    step_error: f64,
    vector_error: f64,
}

impl Contour {
    pub(super) fn new(
        search: &mut Search,
        mut saddle: Saddle,
        probes: &[Probe],
        order: usize,
        period: usize,
        budget: &Budget,
    ) -> Attempt<Self> {
        let mean = saddle.duration.mean_at(order as f64);
        let length = DEVIATIONS * saddle.duration.deviation_at(order as f64);
        let (_, negative) = make_ready(search, &mut saddle, mean, budget)?;
        let resolvent = &search.resolvent;
        let system = &resolvent.of.system;
        let (input, input_scale) = tilted_input(resolvent);
        let probes = Vec::from_iter(probes.iter().map(|probe| tilted_probe(probe, resolvent)));
        let mut readings = Vec::from_iter(probes.iter().map(|&(_, scale)| (scale * input_scale, Vec::new())));
        let mut solution = input.clone();
        let mut totals = |solves: usize| {
            (0..solves).for_each(|_| resolvent.solve(&mut solution, Side::Right));
            let read = |shares: &[(u32, f64)]| {
                shares.iter().map(|&(state, share)| share * solution[state as usize]).sum()
            };
            Vec::<f64>::from_iter(probes.iter().map(|(shares, _)| read(shares)))
        };
        let growths = totals(order + 1).into_iter().zip(totals(1)).map(|(total, next)| next / total);
        let means = growths.map(|growth| (order + 1) as f64 * (growth - 1.0)).collect();
        let aimed =
            Vec::from_iter(saddle.probe.iter().enumerate().filter(|(_, weight)| weight.is_positive()));

        let mut matrix =
            resolvent.tilt.matrix(system, |weight| [weight.to_f64(), 0.0], |sum| [sum.to_f64(), 0.0]);
        let mut sizes: Vec<Ranged> = Vec::new();
        let is_quiet = |sizes: &[Ranged]| {
            sizes.len() > QUIET_NODES
                && sizes[sizes.len() - QUIET_NODES..]
                    .iter()
                    .all(|&size| (size / sizes[0]).to_f64() < NEGLIGIBLE)
        };
        while !is_quiet(&sizes) {
            let angle = TAU * sizes.len() as f64 / length;
            if sizes.len() == MOST_NODES || angle * period as f64 > 1.0 {
                return Err(Failure::Declined("its integral needs too many nodes"));
            }
            for (sum, real) in matrix.row_sums.iter_mut().zip(&resolvent.row_sums) {
                *sum = [real - 2.0 * (angle / 2.0).sin().powi(2), angle.sin()];
            }
            let factors = resolvent.of.eliminate(Complex, &matrix, budget)?;
            let mut solution = Vec::from_iter(input.iter().map(|&entry| [entry, 0.0]));
            for _ in 0..=order {
                factors.solve(Complex, &mut solution, false);
            }
            for ((shares, _), (_, readings)) in probes.iter().zip(&mut readings) {
                let mut sum = Complex.zero();
                for &(state, share) in shares {
                    Complex.add_product(&mut sum, &[share, 0.0], &solution[state as usize]);
                }
                readings.push(sum);
            }
            sizes.push(aimed.iter().map(|&(state, &weight)| weight * modulus(solution[state]).into()).sum());
        }
        Ok(Self {
            order,
            period,
            length,
            means,
            shift: resolvent.tilt.shift,
            readings,
            step_error: NODE_ERROR * negative + system.weight_error + 16.0 * Float128::ROUNDING,
            vector_error: system.vector_error,
        })
    }

    /// Those at which it may serve some probe.
    pub(super) fn steps(&self) -> RangeInclusive<u128> {
        let first = self.means.iter().copied().fold(f64::MAX, f64::min) - self.length / 4.0;
        let last = self.means.iter().copied().fold(0.0, f64::max) + self.length / 4.0;
        first as u128..=last as u128
    }

    fn nodes(&self) -> usize {
        self.readings.first().map_or(0, |(_, readings)| readings.len())
    }

    /// The result of each probe that has the phase of a step, with its estimated error.
    pub(super) fn at(&self, step: u128) -> impl Fn(usize) -> Option<Real> {
        let delay = step as f64 + self.order as f64 + 1.0;
        let angles = (0..self.nodes()).map(|node| TAU * node as f64 / self.length * delay);
        let turns = Vec::from_iter(angles.map(|angle| (angle, [angle.cos(), angle.sin()])));
        let binomial = (1..=self.order)
            .fold(Ranged::ONE, |product, part| product * (step as f64 / part as f64 + 1.0).into());
        let scale = Ranged::from(self.period as f64 / self.length) / binomial;
        let power = self.shift.pow(step);
        move |probe| {
            let (own_scale, readings) = &self.readings[probe];
            // Both rules repeat after N, so they agree on the image of a duration that lies elsewhere.
            let is_near = (step as f64 - self.means[probe]).abs() < self.length / 4.0;
            let mut sums = [0.0; 2];
            let mut noise = 0.0;
            for (node, (reading, (angle, turn))) in readings.iter().zip(&turns).enumerate() {
                // A node and its conjugate have the same real part.
                let copies = if node == 0 { 1.0 } else { 2.0 };
                sums[node % 2] += copies * Complex.mul(reading, turn)[0];
                noise += copies * modulus(*reading) * NODE_ERROR * (angle + self.order as f64 + 1.0);
            }
            let value = sums[0] + sums[1];
            let tail: f64 =
                readings[readings.len() - QUIET_NODES..].iter().map(|&reading| modulus(reading)).sum();
            let absolute = (sums[0] - sums[1]).abs() + noise + tail * readings.len() as f64;
            let error = absolute / value + self.vector_error + self.step_error * step as f64;
            let magnitude = (scale * *own_scale * value.into()).magnitude();
            (is_near && value.is_normal() && value > 0.0 && error.is_finite())
                .then(|| Real::new(power * magnitude, error))
        }
    }
}

fn modulus([real, imaginary]: [f64; 2]) -> f64 {
    real.hypot(imaginary)
}
