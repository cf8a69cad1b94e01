//! Reading the results `|v| f(top) sum_i gain_i component_i reading_i` from a basis.
//!
//! Each carries the error of that sum: the noise in its terms, and what a perturbation of T can do to it.

use super::basis::{self, Basis, has_few_probes};
use super::space::InnerProductSpace;
use super::spectrum::Polynomial;
use crate::kernel::{Cones, Kernel};
use crate::number::{Float128, ROUNDING, Real};
use crate::problem::Run;
use crate::ring::{Attempt, Double};

/// The noise in a basis vector, for each root of the number of iterations.
pub(super) const BASIS_NOISE: f64 = 16.0 * ROUNDING;

/// By step and then by probe; `None` where a result must be zero.
pub(super) type Results = Vec<Option<Real>>;

pub(super) struct Projection<'a> {
    pub space: &'a InnerProductSpace<'a>,
    pub run: &'a Run<'a>,
    pub basis: &'a Basis,
    /// The run's operator is this many times the one that is meant.
    pub scale: f64,
    /// The top eigenvalue of the B that is meant.
    pub top: Float128,
}

/// `A^parity f(B)`: the function at a step, or half of it for a sum.
#[derive(Clone, Copy)]
struct ParityPart {
    step: usize,
    parity: usize,
    polynomial: Polynomial,
}

impl Projection<'_> {
    /// The last `smoothing` products with B are swept.
    pub(super) fn results(&self, smoothing: u64) -> Attempt<Results> {
        let kernel = self.space.kernel(self.run, Cones::None)?;
        let mut results = vec![None; self.run.function.len() * self.run.probes.len()];
        if has_few_probes(self.run) && smoothing == 0 {
            self.add_from_readings(&kernel, &mut results);
        } else {
            self.add_from_vectors(kernel, smoothing, &mut results)?;
        }
        Ok(results)
    }

    /// From what each probe read as the basis was built.
    fn add_from_readings(&self, kernel: &Kernel<Double>, results: &mut Results) {
        let spectrum = &self.basis.spectrum;
        let project =
            |probes: &Vec<Vec<f64>>| Vec::from_iter(probes.iter().map(|probe| spectrum.project(probe)));
        let projected = self.basis.readings.each_ref().map(project);
        for term in self.terms(0) {
            let gains = spectrum.gains(term.polynomial, self.top);
            let magnitude = self.magnitude(term, 0);
            let condition = term.polynomial.condition(self.top);
            for (probe, readings) in projected[term.parity].iter().enumerate() {
                if kernel.reader.reads_nothing(probe, term.parity as u128) {
                    continue;
                }
                let modes =
                    (0..gains.len()).map(|mode| gains[mode] * spectrum.components[mode] * readings[mode]);
                let noise = self.noise(0) * modes.clone().map(f64::abs).sum::<f64>();
                let error =
                    noise + spectrum.perturbation_error(&gains, readings, condition, self.top_correction());
                add(&mut results[self.index(term, probe)], magnitude, modes.sum(), error);
            }
        }
    }

    /// By forming each vector `Q f(T) e_0`, and probing it.
    fn add_from_vectors(
        &self,
        mut kernel: Kernel<Double>,
        smoothing: u64,
        results: &mut Results,
    ) -> Attempt<()> {
        let spectrum = &self.basis.spectrum;
        let coefficients = Vec::from_iter(
            self.terms(smoothing).map(|term| spectrum.coefficients(term.polynomial, self.top)),
        );
        let vectors = basis::combinations(self.space, self.run, self.basis, &coefficients)?;
        kernel.stepper.keep_dense();
        for (term, vector) in self.terms(smoothing).zip(vectors) {
            kernel.stepper.vector().copy_from_slice(&vector);
            kernel.stepper.refresh();
            kernel.stepper.advance(2 * smoothing + term.parity as u64, self.space.budget);
            let magnitude = self.magnitude(term, smoothing);
            let error = self.noise(smoothing) + self.typical_perturbation_error(term.polynomial);
            kernel.read(term.parity as u128, |probe, value| {
                add(&mut results[self.index(term, probe)], magnitude, value, error * value.abs());
            });
            // The next vector belongs to an even step.
            kernel.stepper.advance(term.parity as u64, self.space.budget);
        }
        Ok(())
    }

    /// The relative error for a probe that sees the modes as the input does. The second run checks the rest.
    fn typical_perturbation_error(&self, polynomial: Polynomial) -> f64 {
        let spectrum = &self.basis.spectrum;
        let gains = spectrum.gains(polynomial, self.top);
        let value: f64 = gains
            .iter()
            .zip(&spectrum.components)
            .map(|(gain, component)| gain * component * component)
            .sum();
        let condition = polynomial.condition(self.top);
        spectrum.perturbation_error(&gains, &spectrum.components, condition, self.top_correction()) / value
    }

    /// All the terms, each less the products that are swept.
    fn terms(&self, smoothing: u64) -> impl Iterator<Item = ParityPart> {
        let function = self.run.function;
        function.steps().iter().enumerate().flat_map(move |(step, &steps)| {
            let by_parity = Polynomial::by_parity(steps, function.is_sum()).into_iter().enumerate();
            by_parity.filter_map(move |(parity, polynomial)| {
                let mut polynomial = polynomial?;
                polynomial.m -= u128::from(smoothing);
                Some(ParityPart { step, parity, polynomial })
            })
        })
    }

    fn index(&self, term: ParityPart, probe: usize) -> usize {
        term.step * self.run.probes.len() + probe
    }

    /// `|v| f(top)`, over the scale that the swept steps bring.
    fn magnitude(&self, term: ParityPart, smoothing: u64) -> Float128 {
        let swept_steps = 2 * u128::from(smoothing) + term.parity as u128;
        term.polynomial.at(self.top) * Float128::from_f64(self.basis.input_norm)
            / Float128::from_f64(self.scale).pow(swept_steps)
    }

    /// The relative error of one mode's term.
    fn noise(&self, smoothing: u64) -> f64 {
        BASIS_NOISE * ((self.basis.len() as f64).sqrt() + smoothing as f64)
    }

    /// The relative distance from the top Ritz value to the eigenvalue, if that was found again.
    fn top_correction(&self) -> Option<f64> {
        let ritz_value = Float128::from_f64(self.basis.spectrum.top / self.scale / self.scale);
        self.space.refines_top.then(|| self.top.distance(ritz_value).over(self.top))
    }
}

/// Adds `magnitude * value`, where the value may be negative and has this absolute error.
fn add(result: &mut Option<Real>, magnitude: Float128, value: f64, error: f64) {
    let size = Real::new(magnitude * Float128::from_f64(value), error / value.abs());
    let sign = Real::from_f64(value.signum()).unwrap_or(Real::ZERO);
    *result = Some(result.unwrap_or(Real::ZERO) + size * sign);
}
