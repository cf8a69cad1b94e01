//! Ruling out slow modes that an iteration has missed.
//!
//! An input may have almost no component in a mode that outlasts all those it sees. Two modes may also
//! be too close for doubles to tell apart, as those of two rooms with a long corridor between them
//! are. Many steps magnify either fault, and a second run would repeat it.
//!
//! A random vector z has a component in every mode. Its Lanczos vectors are `q_j = p_j(B) z / |z|` and
//! have norm 1, so its component in a mode with eigenvalue x is at most `|z| / |p_j(x)|`. While every
//! `p_j(t)` is positive, t is above all their roots, and `p_j` only grows beyond t. So once `|z| / p_j(t)`
//! is far below the usual size of a component, a mode above t is very unlikely (van Dorsselaer,
//! Hochstenbach and van der Vorst, 2000).

use super::space::InnerProductSpace;
use crate::kernel::{Cones, Kernel};
use crate::matrix::members;
use crate::problem::Run;
use crate::ring::{Attempt, Double, Failure};

/// A random vector's component in a given mode falls below this about as rarely.
const FAILURE_CHANCE: f64 = 1e-5;

/// The mode that is known, and is taken out of the random vector.
pub(super) struct TopMode<'a> {
    pub vector: &'a [f64],
    /// A bipartite walk has it once in each colour.
    pub colours: Option<&'a [bool]>,
}

/// Declines unless, within `most` iterations, every other eigenvalue of B shows to be below `threshold`.
pub(super) fn rule_out_above(
    threshold: f64,
    space: &InnerProductSpace,
    run: &Run,
    known: Option<TopMode>,
    most: usize,
) -> Attempt<()> {
    let mut kernel = space.kernel(run, Cones::None)?;
    let one_colour = known.as_ref().and_then(|mode| slots_of_one_colour(&kernel, run, mode));
    let slots = one_colour.unwrap_or_else(|| space.weights.iter().map(|&weight| weight > 0.0).collect());
    kernel.stepper.keep_dense();
    let z = kernel.stepper.vector();
    z.fill(0.0);
    for slot in members(&slots) {
        z[slot] = uniform_noise(slot) / space.weights[slot].sqrt();
    }
    if let Some(TopMode { vector, .. }) = known {
        let dot = |other: &[f64]| {
            members(&slots).map(|slot| space.weights[slot] * vector[slot] * other[slot]).sum::<f64>()
        };
        let component = dot(z) / dot(vector);
        for slot in members(&slots) {
            z[slot] -= component * vector[slot];
        }
    }
    kernel.stepper.refresh();

    // `beta_j p_(j+1) = (t - alpha_j) p_j - beta_(j-1) p_(j-1)`, from `p_0 = 1`.
    let mut lanczos = space.lanczos(kernel);
    let mut p = 1.0;
    let mut beta_times_previous = 0.0;
    for j in 0..most {
        if lanczos.start_norm / p < FAILURE_CHANCE {
            return Ok(());
        }
        lanczos.iterate();
        space.budget.tick(j as f64 / most as f64)?;
        let beta = lanczos.subdiagonal[j];
        let next = ((threshold - lanczos.diagonal[j]) * p - beta_times_previous) / beta;
        beta_times_previous = beta * p;
        p = next;
        if p <= 0.0 {
            break;
        }
    }
    Err(Failure::Declined("a slow mode could hide from it"))
}

/// The slots of the colour in which the top mode is largest, which leaves out its twin in the other.
/// `None` if there are no colours, or the kernel steps just one.
fn slots_of_one_colour(kernel: &Kernel<Double>, run: &Run, mode: &TopMode) -> Option<Vec<bool>> {
    let colours = mode.colours?;
    let places = members(&run.operator.live).map(|state| (colours[state], kernel.stepper.place(state)));
    // For each colour, the slots that hold it.
    let mut slots = [(); 2].map(|()| vec![false; mode.vector.len()]);
    let mut largest = (f64::MIN, 0);
    for (colour, place) in places {
        let slot = place.parity.is_none().then_some(place.slot as usize)?;
        slots[usize::from(colour)][slot] = true;
        if mode.vector[slot] >= largest.0 {
            largest = (mode.vector[slot], usize::from(colour));
        }
    }
    slots.into_iter().nth(largest.1)
}

/// A number from -1 to 1 that looks random, and is the same in every run (SplitMix64).
fn uniform_noise(slot: usize) -> f64 {
    let bits = (slot as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) as i64 as f64 / i64::MAX as f64
}
