//! Building the Lanczos basis Q until `f(T) e_0` has converged, and going through it again.
//!
//! Q is never stored. A few probes read each vector as it passes. For more, the recurrence is run a
//! second time to form `Q f(T) e_0`.

use super::cost::TRIDIAGONAL_BYTES;
use super::space::{InnerProductSpace, TwoSteps};
use super::spectrum::{Polynomial, Spectrum};
use crate::kernel::Cones;
use crate::linalg::Lanczos;
use crate::problem::{Function, Run};
use crate::ring::{Attempt, Failure};

const FEW_PROBES: usize = 32;
const FEWEST_ITERATIONS: usize = 4;
/// Checks come after this share more iterations, so that all of them cost a few times the last.
const CHECK_SPACING: usize = 12;
/// The first check comes after this part of the expected iterations.
const FIRST_CHECK_PART: usize = 3;
/// It gives up after so many times the expected iterations, and so many more.
const MOST_OVER_EXPECTED: usize = 4;
const SPARE_ITERATIONS: usize = 400;
/// A second run is longer than the first by this part of it.
const SECOND_RUN_PART: usize = 32;
/// Each increase has this many more, so that it is never 0.
const LEAST_INCREASE: usize = 2;
const UNCONVERGED: Failure = Failure::Declined("the iteration did not converge");

pub(super) fn has_few_probes(run: &Run) -> bool {
    run.probes.len() <= FEW_PROBES
}

/// When to check for convergence first, and when to give up. If they are equal, that many are run.
#[derive(Clone, Copy)]
pub(super) struct Iterations {
    first_check: usize,
    pub most: usize,
}

impl Iterations {
    pub(super) fn around(expected: usize) -> Self {
        Self {
            first_check: expected / FIRST_CHECK_PART,
            most: MOST_OVER_EXPECTED * expected + SPARE_ITERATIONS,
        }
    }

    pub(super) fn a_little_over(converged: usize) -> Self {
        let iterations = converged + converged / SECOND_RUN_PART + LEAST_INCREASE;
        Self { first_check: iterations, most: iterations }
    }
}

/// What is kept of one finished iteration.
pub(super) struct Basis {
    pub spectrum: Spectrum,
    /// The alpha and the beta of each row of T.
    rows: Vec<(f64, f64)>,
    /// `|v|`.
    pub input_norm: f64,
    /// For few probes u: `u A^e Q`, by e and then by probe.
    pub readings: [Vec<Vec<f64>>; 2],
    /// Whether Q spans an invariant subspace.
    pub is_complete: bool,
}

impl Basis {
    pub(super) fn build(
        space: &InnerProductSpace,
        run: &Run,
        mut lanczos: Lanczos<TwoSteps>,
        iterations: Iterations,
    ) -> Attempt<Self> {
        if has_few_probes(run) {
            lanczos.operator.readings.fill(vec![Vec::new(); run.probes.len()]);
        }
        let expected = (FIRST_CHECK_PART * iterations.first_check + 1).min(iterations.most);
        let mut next_check = iterations.first_check.max(FEWEST_ITERATIONS);
        let mut had_converged = iterations.first_check == iterations.most;
        loop {
            lanczos.iterate();
            let done = lanczos.diagonal.len();
            let is_complete = lanczos.has_broken_down();
            space.budget.tick(done as f64 / expected as f64)?;
            if done < next_check && !is_complete {
                continue;
            }
            let bytes = TRIDIAGONAL_BYTES * (done * done) as f64;
            space.budget.limits().reserve(bytes, "the Lanczos matrix", "use a smaller model")?;
            let spectrum = Spectrum::of(
                &lanczos.diagonal,
                &lanczos.subdiagonal,
                space.refines_top.then_some(space.noise),
            )
            .ok_or(UNCONVERGED)?;
            if is_complete || had_converged {
                let readings = lanczos.operator.readings;
                let rows = lanczos.diagonal.into_iter().zip(lanczos.subdiagonal).collect();
                return Ok(Self { spectrum, rows, input_norm: lanczos.start_norm, readings, is_complete });
            } else if done >= iterations.most {
                return Err(UNCONVERGED);
            }
            // It goes on to one more check, since a probe may see less of the vector than its norm.
            had_converged = sample(run.function).all(|polynomial| spectrum.has_converged(polynomial));
            next_check = done + done / CHECK_SPACING + LEAST_INCREASE;
        }
    }

    /// The number of vectors.
    pub(super) fn len(&self) -> usize {
        self.spectrum.len()
    }
}

/// The polynomials of the last step, the first, and two between, which stand for all.
fn sample(function: Function) -> impl Iterator<Item = Polynomial> {
    let steps = function.steps();
    let mut sampled =
        [steps.len() - 1, steps.len() / 2, steps.len() / 16, 0].map(|index| steps[index]).to_vec();
    sampled.dedup();
    let summed = function.is_sum();
    sampled
        .into_iter()
        .filter_map(move |step| Polynomial::by_parity(step, summed).into_iter().flatten().next())
}

/// `Q c` for each list of coefficients c.
pub(super) fn combinations(
    space: &InnerProductSpace,
    run: &Run,
    basis: &Basis,
    coefficients: &[Vec<f64>],
) -> Attempt<Vec<Vec<f64>>> {
    let mut lanczos = space.lanczos(space.kernel(run, Cones::Growing)?);
    let mut sums = vec![vec![0.0; space.weights.len()]; coefficients.len()];
    let iterations = coefficients.first().map_or(0, Vec::len);
    for (index, &(alpha, beta)) in basis.rows[..iterations].iter().enumerate() {
        for (sum, coefficients) in sums.iter_mut().zip(coefficients) {
            lanczos.add_current(sum, coefficients[index]);
        }
        lanczos.repeat(alpha, beta);
        space.budget.tick(index as f64 / iterations as f64)?;
    }
    Ok(sums)
}
