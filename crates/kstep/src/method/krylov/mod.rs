//! Lanczos iteration, for reversible models: about as many sweeps as the model is wide, at any k.
//!
//! Its error cannot be proved entry by entry, so it is measured: the whole computation is done
//! twice, with other roundings and more iterations, and the results must agree. A large k magnifies
//! the error of the top eigenvalue, which is then found again from a Rayleigh quotient in 128 bits.

mod balance;
mod lanczos;
mod spectrum;
mod tridiagonal;

pub(crate) use balance::balance;
use lanczos::Lanczos;
use spectrum::{Spectrum, Term};

use crate::budget::Budget;
use crate::kernel::{Cones, Kernel, Layout};
use crate::matrix::members;
use crate::method::Outcome;
use crate::number::{Long, ROUNDING, Ratio, Real, Scalar};
use crate::operator::{Moves, Rule};
use crate::problem::{Reading, Run};
use crate::reduce::{Fold, connected};
use crate::ring::{Attempt, Double, Extended, Failure};

/// With more probes than this, the result is built as a vector and read at the end.
pub(crate) const FEW_PROBES: usize = 32;
/// The relative error of an eigenvalue of the Lanczos matrix.
const EIGENVALUE_ERROR: f64 = 24.0 * ROUNDING;
/// Two eigenvalues that doubles cannot tell apart could show beyond this many steps. Only a plain
/// box is known to have no such pair.
const MOST_UNCERTAIN_STEPS: u128 = 20_000_000_000;
const TOO_SMALL: Failure = Failure::Unable("a result is too small beside the others for its error");

/// Why the method cannot serve a run, as far as that shows without work.
pub(crate) fn objection(run: &Run) -> Option<&'static str> {
    let plain_box = match &run.operator.moves {
        Moves::Grid(grid) if !grid.is_symmetric() => return Some("the walk is not reversible"),
        Moves::Grid(grid) => {
            run.operator.states == run.operator.live.len() && !matches!(grid.rule, Rule::Terrain(_))
        }
        Moves::Sparse(_) => false,
    };
    (!plain_box && run.function.horizon() > MOST_UNCERTAIN_STEPS)
        .then_some("past 2e10 steps, slow modes could hide from it")
}

/// Whether the top eigenvalue must be found again, which takes another pass.
pub(crate) fn refines(run: &Run, tolerance: f64) -> bool {
    run.function.horizon() as f64 / 2.0 * EIGENVALUE_ERROR > tolerance / 4.0
}

struct Setting<'a> {
    fold: Fold,
    /// The weight of each slot in the inner product.
    weights: Vec<f64>,
    budget: &'a Budget,
}

/// One finished iteration.
struct Basis {
    spectrum: Spectrum,
    norm: f64,
    /// For few probes: at even and at odd steps, each one's reading of each basis vector.
    readings: [Vec<Vec<f64>>; 2],
    complete: bool,
}

/// `expected` is about how many iterations it will take.
pub(crate) fn float(
    run: &Run,
    may_fold: bool,
    tolerance: f64,
    expected: usize,
    budget: &Budget,
) -> Attempt<Outcome> {
    let refine = refines(run, tolerance);
    // A part that the probes cannot see might outgrow the rest, and drown it.
    let scattered = matches!(&run.operator.moves, Moves::Grid(grid) if !matches!(grid.rule, Rule::Slides) && (refine || run.operator.states < grid.open.len()));
    let run = if scattered { connected(run) } else { run.clone() };
    let fold = match &run.operator.moves {
        Moves::Grid(grid) if may_fold => Fold::of(&run, grid),
        _ => Fold::default(),
    };
    let mut setting = Setting { fold, weights: Vec::new(), budget };
    let mut kernel = Kernel::new(Double::new(), &run, setting.layout(&run, Cones::Growing).as_ref())?;
    if kernel.weights.least < -24.0 {
        return Err(Failure::Unable("some moves are too rare for it to see"));
    }
    let of_state = balance(&run.operator).map_err(Failure::Unable)?;
    setting.weights = vec![0.0; kernel.stepper.vector().len()];
    for state in members(&run.operator.live) {
        let place = kernel.stepper.place(state);
        if place.phase != Some(1) {
            setting.weights[place.slot as usize] += of_state.get(state).unwrap_or(&1.0);
        }
    }
    let lanczos = Lanczos::new(kernel, &setting.weights);
    if lanczos.norm == 0.0 && lanczos.kernel.input.least > -400.0 {
        return Ok(Outcome::default());
    }
    let first = setting.basis(&run, lanczos, expected / 3, 4 * expected + 400)?;
    let iterations = first.spectrum.parts.len();
    let (top, top_error) = match refine {
        true => setting.top_eigenvalue(&run, &first, tolerance)?,
        false => (Long::from_f64(first.spectrum.top), EIGENVALUE_ERROR),
    };

    // A factor that is no power of two changes every rounding.
    let factor = Ratio::from_parts(29.into(), 31u8.into());
    let mut other = run.clone();
    other.operator.factor *= &factor;
    let again = Lanczos::restart(&other, setting.layout(&other, Cones::Growing).as_ref(), &setting.weights)?;
    let longer = iterations + iterations / 32 + 2;
    let second = setting.basis(&other, again, longer, longer)?;
    // Unless it was found again, each run's top eigenvalue is only that of its own basis.
    let factor = factor.to_f64().value();
    let second_top = if refine { top } else { Long::from_f64(second.spectrum.top / factor / factor) };
    let results =
        [setting.results(&run, &first, top, 1.0)?, setting.results(&other, &second, second_top, factor)?];

    let mut outcome = Outcome {
        estimated: true,
        remark: Some(format!("{iterations} iterations, checked by a second run")),
        ..Outcome::default()
    };
    let (probes, reached_all) = (run.probes.len(), first.complete && 2 * iterations >= run.operator.states);
    let mut spread: f64 = 0.0;
    for (at, (a, b)) in results[0].iter().zip(&results[1]).enumerate() {
        let (step, probe) = (at / probes, at % probes);
        let terms = Term::of_step(run.function.steps()[step], run.function.is_sum());
        match (a, b) {
            (None, None) => {}
            (Some(a), Some(b)) if a.is_zero() && b.is_zero() && reached_all => {}
            (Some(a), Some(b)) if *a > Real::ZERO && *b > Real::ZERO => {
                spread = spread.max(a.magnitude().distance(b.magnitude()).over(b.magnitude()));
                let eigenvalue =
                    terms.iter().flatten().map(|term| term.sensitivity(top) * top_error).fold(0.0, f64::max);
                let value = Scalar::Real(Real::new(b.magnitude(), b.relative_error() + eigenvalue));
                outcome.push(Reading { step: step as u32, probe: probe as u32, value }, budget)?;
            }
            _ => return Err(TOO_SMALL),
        }
    }
    // Two runs can agree by luck, and all the less the more results there are.
    let margin = if outcome.readings.len() > 1000 { 4.0 } else { 16.0 };
    for reading in &mut outcome.readings {
        let value = reading.value.real().unwrap_or(Real::ZERO);
        let error = value.relative_error() + margin * spread;
        reading.value = Scalar::Real(Real::new(
            value.magnitude(),
            Some(error).filter(|&error| error <= tolerance).ok_or(TOO_SMALL)?,
        ));
    }
    Ok(outcome)
}

impl Setting<'_> {
    fn layout(&self, run: &Run, cones: Cones) -> Option<Layout> {
        Layout::of(run, self.fold, cones, true)
    }

    /// Iterates until the results have converged, looking first after `least` iterations.
    fn basis(&self, run: &Run, mut lanczos: Lanczos, least: usize, most: usize) -> Attempt<Basis> {
        const UNSETTLED: Failure = Failure::Unable("the iteration did not converge");
        let (steps, summed) = (run.function.steps(), run.function.is_sum());
        let kept = if run.probes.len() <= FEW_PROBES { run.probes.len() } else { 0 };
        let (mut readings, mut next_look) = ([(); 2].map(|()| vec![Vec::new(); kept]), least.max(4));
        let mut converged = least == most;
        let samples = [steps[steps.len() - 1], steps[steps.len() / 2], steps[steps.len() / 16], steps[0]];
        loop {
            let scale = lanczos.scale;
            lanczos.iterate(self.budget, |kernel, phase| {
                let readings: &mut Vec<Vec<f64>> = &mut readings[phase as usize];
                readings.iter_mut().for_each(|probe| probe.push(0.0));
                if kept > 0 {
                    kernel.read(phase, |probe, item| {
                        readings[probe].last_mut().into_iter().for_each(|last| *last = item * scale)
                    });
                }
            });
            let (done, complete) = (lanczos.diagonal.len(), lanczos.is_complete());
            self.budget.tick(done as f64 / (3 * least + 1).min(most) as f64)?;
            if done >= next_look || complete {
                self.budget.limits().reserve(
                    16.0 * (done * done) as f64,
                    "the Lanczos matrix",
                    "use a smaller model",
                )?;
                let spectrum = Spectrum::of(&lanczos.diagonal, &lanczos.beside).ok_or(UNSETTLED)?;
                let terms = samples
                    .chunk_by(|a, b| a == b)
                    .flat_map(|same| Term::of_step(same[0], summed).into_iter().flatten().take(1));
                if complete || converged {
                    return Ok(Basis { spectrum, norm: lanczos.norm, readings, complete });
                } else if done >= most {
                    return Err(UNSETTLED);
                }
                // It goes on to one more look, since a probe may see less of the vector than its norm.
                converged =
                    terms.into_iter().all(|term| spectrum.has_converged(term, Long::from_f64(spectrum.top)));
                next_look = done + done / 12 + 2;
            }
        }
    }

    /// Goes through the basis again, and gives its combinations with each list of factors.
    fn combinations(&self, run: &Run, factors: &[Vec<f64>]) -> Attempt<Vec<Vec<f64>>> {
        let mut lanczos = Lanczos::restart(run, self.layout(run, Cones::Growing).as_ref(), &self.weights)?;
        let mut sums = vec![vec![0.0; self.weights.len()]; factors.len()];
        let iterations = factors.first().map_or(0, Vec::len);
        for index in 0..iterations {
            for (sum, factors) in sums.iter_mut().zip(factors) {
                let factor = factors[index] * lanczos.scale;
                for at in &lanczos.spans {
                    sum[at.clone()]
                        .iter_mut()
                        .zip(&lanczos.current[at.clone()])
                        .for_each(|(sum, x)| *sum += factor * x);
                }
            }
            lanczos.iterate(self.budget, |_, _| {});
            self.budget.tick(index as f64 / iterations as f64)?;
        }
        Ok(sums)
    }

    /// The top eigenvalue of the squared operator and its relative error, by Kato and Temple's bound.
    fn top_eigenvalue(&self, run: &Run, basis: &Basis, tolerance: f64) -> Attempt<(Long, f64)> {
        let spectrum = &basis.spectrum;
        let only_top = spectrum.weighed(Term { power: u128::MAX, summed: false }, Long::ONE);
        let ritz = self.combinations(run, &[spectrum.eigen.combine(only_top)])?.swap_remove(0);
        let mut kernel = Kernel::new(Extended, run, self.layout(run, Cones::None).as_ref())?;
        kernel.stepper.keep_dense();
        kernel
            .stepper
            .vector()
            .iter_mut()
            .zip(ritz)
            .for_each(|(slot, value)| *slot = Long::from_f64(value.max(0.0)));
        kernel.stepper.refresh();
        let weights: Vec<(usize, Long)> = self
            .weights
            .iter()
            .map(|&weight| Long::from_f64(weight))
            .enumerate()
            .filter(|w| !w.1.is_zero())
            .collect();
        let term = Term { power: run.function.horizon() / 2, summed: run.function.is_sum() };
        // Each round smooths away more of the doubles' noise.
        for _ in 0..64 {
            let before = kernel.stepper.vector().to_vec();
            kernel.stepper.advance(2, self.budget);
            let after = kernel.stepper.vector();
            let sum = |term: &dyn Fn(Long, Long) -> Long| {
                weights.iter().map(|&(slot, weight)| weight * term(before[slot], after[slot])).sum::<Long>()
            };
            let (square, product) = (sum(&|x, _| x * x), sum(&|x, y| x * y));
            if product.is_zero() {
                break;
            }
            let value = product / square;
            let residual = sum(&|x, y| y.distance(x * value).pow(2)).over(product * value);
            let error = residual / spectrum.gap + residual.sqrt() * 64.0 * ROUNDING + 1e-31;
            if error * term.sensitivity(value) <= tolerance / 8.0 {
                return Ok((value, error));
            }
            self.budget.tick(1.0)?;
        }
        Err(Failure::Unable("the top eigenvalue is not known closely enough for so many steps"))
    }

    /// Each result, by step and then probe, with the error of its last sum; `None` where it must be
    /// zero. The run's operator is `factor` times the one that is meant.
    fn results(&self, run: &Run, basis: &Basis, top: Long, factor: f64) -> Attempt<Vec<Option<Real>>> {
        let (spectrum, probes) = (&basis.spectrum, run.probes.len());
        let terms = run.function.steps().iter().enumerate().flat_map(|(step, &steps)| {
            (0..2)
                .zip(Term::of_step(steps, run.function.is_sum()))
                .filter_map(move |(phase, term)| Some((step, phase, term?)))
        });
        let mut kernel = Kernel::new(Double::new(), run, self.layout(run, Cones::None).as_ref())?;
        let mut results = vec![None; run.function.len() * probes];
        let noise = 16.0 * ROUNDING * (spectrum.parts.len() as f64).sqrt();
        let mut add = |at: usize, scale: Long, value: f64, size: f64| {
            let value = Real::new(scale * Long::from_f64(value), noise * size / value.abs())
                * Real::from_f64(value.signum()).unwrap_or(Real::ZERO);
            results[at] = Some(results[at].unwrap_or(Real::ZERO) + value);
        };
        let scale = |term: Term, phase: usize| {
            term.at(top) * Long::from_f64(basis.norm / if phase == 1 { factor } else { 1.0 })
        };
        if probes <= FEW_PROBES {
            let projected = basis.readings.each_ref().map(|probes| {
                Vec::from_iter(probes.iter().map(|probe| spectrum.eigen.project(probe.clone())))
            });
            for (step, phase, term) in terms {
                let (parts, scale) = (spectrum.weighed(term, top), scale(term, phase));
                for probe in (0..probes).filter(|&probe| !kernel.reader.is_blind(probe, phase as u128)) {
                    let products =
                        parts.iter().zip(&projected[phase][probe]).map(|(part, reading)| part * reading);
                    add(step * probes + probe, scale, products.clone().sum(), products.map(f64::abs).sum());
                }
            }
            return Ok(results);
        }
        kernel.stepper.keep_dense();
        let factors: Vec<_> =
            terms.clone().map(|(_, _, term)| spectrum.eigen.combine(spectrum.weighed(term, top))).collect();
        for ((step, phase, term), vector) in terms.zip(self.combinations(run, &factors)?) {
            kernel.stepper.vector().copy_from_slice(&vector);
            kernel.stepper.refresh();
            kernel.stepper.advance(phase as u64, self.budget);
            let scale = scale(term, phase);
            kernel.read(phase as u128, |probe, value| add(step * probes + probe, scale, value, value.abs()));
            kernel.stepper.advance(phase as u64, self.budget);
        }
        Ok(results)
    }
}
