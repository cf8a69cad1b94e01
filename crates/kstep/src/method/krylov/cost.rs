//! What Lanczos iteration is expected to cost.
//!
//! A polynomial of degree about `sqrt(k)` matches `x^k` on `[-1, 1]` (Sachdeva and Vishnoi, 2014), and one
//! of degree about the root of the relaxation time tells the top mode from the rest, whatever k is.

use super::basis::has_few_probes;
use super::top_eigenvalue::needs_refining;
use crate::method::cost::{self, BYTES_A_WORD, KernelModel};
use crate::method::{Cost, Job};
use crate::problem::Arithmetic;

/// What T and its rotations take, for each square of the number of iterations.
pub(super) const TRIDIAGONAL_BYTES: f64 = 16.0;
/// Makes a near tie go to the methods whose error is proved.
const HANDICAP: f64 = 1.25;

pub(super) fn iterations(job: &Job) -> f64 {
    /// For 14 digits of the power.
    const SQUARED_DEGREE_A_STEP: f64 = 16.0;
    /// For each root of the relaxation time. A mirror hides the slowest odd mode, which halves it.
    const DEGREE_FACTOR: f64 = 2.4;
    const MIRRORED_DEGREE_FACTOR: f64 = 1.2;
    const FEWEST: f64 = 6.0;
    let reduced = &job.reduced;
    let for_the_power = (SQUARED_DEGREE_A_STEP * reduced.run.function.horizon() as f64).sqrt();
    let factor = if reduced.fold.mirrors.contains(&true) { MIRRORED_DEGREE_FACTOR } else { DEGREE_FACTOR };
    let for_the_top_mode = cost::relaxation_steps(reduced).sqrt() * factor;
    for_the_power.min(for_the_top_mode).min(reduced.states as f64) + FEWEST
}

pub(super) fn of(job: &Job) -> Cost {
    /// Each row of a stencil costs the vector operations as much as so many cells.
    const CELLS_A_ROW: f64 = 30.0;
    /// The vector operations of an iteration, while the vectors fit in cache and once they do not.
    const CACHED_CELL_NS: f64 = 1.8;
    const UNCACHED_CELL_NS: f64 = 2.0;
    const MOST_CACHED_CELLS: f64 = 5e5;
    const ITERATION_NS: f64 = 150.0;
    /// With many probes: adding a basis vector to that of one result.
    const COMBINING_CELL_NS: f64 = 0.2;
    /// Passes through the basis. Few probes seldom need a second run; many need two, each gone through twice.
    const FEW_PROBES_PASSES: f64 = 1.2;
    const MANY_PROBES_PASSES: f64 = 4.0;
    /// Refining the top eigenvalue: its passes, its steps in 128 bits, and its vectors.
    const REFINING_PASSES: f64 = 1.6;
    const REFINING_CELL_NS: f64 = 250.0;
    const REFINING_VECTORS: f64 = 18.0;
    const VECTORS: f64 = 4.0;

    let kernel = KernelModel::new(job, Arithmetic::Double);
    let run = job.run();
    let iterations = iterations(job);
    let cells = match kernel.layout.map(|layout| layout.size()) {
        Some((cells, rows)) => cells + CELLS_A_ROW * rows,
        None => run.operator.live.len() as f64,
    };
    // A sum has one function of T for the even steps, and one for the odd.
    let functions = run.function.len() as f64 * if run.function.is_sum() { 2.0 } else { 1.0 };
    let cell_ns = if cells > MOST_CACHED_CELLS { UNCACHED_CELL_NS } else { CACHED_CELL_NS };

    let mut iteration_ns = 2.0 * kernel.step_ns(0.0) + cell_ns * cells + ITERATION_NS;
    let mut other_ns = setup_ns(job) + spectra_ns(job, iterations, functions);
    let mut vectors = VECTORS;
    let mut passes;
    if has_few_probes(run) {
        passes = FEW_PROBES_PASSES;
        iteration_ns += 2.0 * cost::reading_ns(job, Arithmetic::Double, 0.0);
    } else {
        passes = MANY_PROBES_PASSES;
        iteration_ns += COMBINING_CELL_NS * functions * cells;
        vectors += functions;
    }
    if needs_refining(job) {
        passes += REFINING_PASSES;
        other_ns += REFINING_CELL_NS * cells;
        vectors += REFINING_VECTORS;
    }
    Cost::new(
        HANDICAP * (passes * iterations * iteration_ns + other_ns),
        kernel.bytes(0.0) + vectors * BYTES_A_WORD * cells + TRIDIAGONAL_BYTES * iterations * iterations,
    )
}

/// Finding the connected parts and the reversible measure.
fn setup_ns(job: &Job) -> f64 {
    const CALL_NS: f64 = 40_000.0;
    const STATE_NS: f64 = 15.0;
    const SEARCHED_STATE_NS: f64 = 130.0;
    /// A matrix's measure is checked in fractions.
    const ENTRY_NS: f64 = 100.0;
    let operator = &job.run().operator;
    let is_searched = needs_refining(job) || operator.states < operator.live.len();
    let state_ns = if is_searched { SEARCHED_STATE_NS } else { STATE_NS };
    let entries = if operator.matrix().is_some() { job.reduced.entries } else { 0.0 };
    CALL_NS + state_ns * operator.live.len() as f64 + ENTRY_NS * entries
}

/// Decomposing T at every check, and applying each function to it.
fn spectra_ns(job: &Job, iterations: f64, functions: f64) -> f64 {
    const DECOMPOSITION_NS: f64 = 150.0;
    const EIGENVALUE_NS: f64 = 60.0;
    const ROTATION_NS: f64 = 6.0;
    let function_ns = if has_few_probes(job.run()) { EIGENVALUE_NS } else { ROTATION_NS * iterations };
    iterations * (DECOMPOSITION_NS * iterations + functions * function_ns)
}
