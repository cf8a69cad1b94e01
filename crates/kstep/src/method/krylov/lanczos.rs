//! The Lanczos recurrence for the square of a reversible operator.
//!
//! The square has no negative eigenvalue, so a bipartite walk needs no special care, and it takes
//! half as many iterations.

use std::ops::Range;

use crate::budget::Budget;
use crate::kernel::{Kernel, Layout};
use crate::problem::Run;
use crate::ring::{Attempt, Double};

pub(super) struct Lanczos<'a> {
    pub kernel: Kernel<Double>,
    /// The weight of each slot in the inner product.
    weights: &'a [f64],
    /// The current basis vector, which the kernel holds too, and the one before it. Each is to be
    /// multiplied by its scale, which spares a pass to normalise it.
    pub current: Vec<f64>,
    pub scale: f64,
    previous: Vec<f64>,
    previous_scale: f64,
    pub spans: Vec<Range<usize>>,
    /// The length of the input.
    pub norm: f64,
    pub diagonal: Vec<f64>,
    pub beside: Vec<f64>,
}

const LANES: usize = 8;

/// Applies `term` to each slot's four numbers, and adds up what it gives.
#[inline(always)]
fn fused(
    (a, b): (&mut [f64], &mut [f64]),
    (c, d): (&[f64], &[f64]),
    term: impl Fn(f64, f64, f64, f64) -> (f64, f64),
    copy: bool,
) -> f64 {
    let (length, mut sums) = (a.len(), [0.0; LANES]);
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks_mut::<LANES>(), b[..length].as_chunks_mut::<LANES>());
    let ((c, c_rest), (d, d_rest)) = (c[..length].as_chunks::<LANES>(), d[..length].as_chunks::<LANES>());
    for at in 0..a.len() {
        // Copies, so that the compiler need not fear that the arrays overlap.
        let (mut x, y, z, w) = (a[at], b[at], c[at], d[at]);
        for lane in 0..LANES {
            let (new, part) = term(x[lane], y[lane], z[lane], w[lane]);
            (x[lane], sums[lane]) = (new, sums[lane] + part);
        }
        a[at] = x;
        if copy {
            b[at] = x;
        }
    }
    let mut rest = 0.0;
    for at in 0..a_rest.len() {
        let (new, part) = term(a_rest[at], b_rest[at], c_rest[at], d_rest[at]);
        (a_rest[at], rest) = (new, rest + part);
        if copy {
            b_rest[at] = new;
        }
    }
    (0..LANES / 2).map(|lane| sums[lane] + sums[lane + LANES / 2]).sum::<f64>() + rest
}

impl<'a> Lanczos<'a> {
    pub(super) fn new(mut kernel: Kernel<Double>, weights: &'a [f64]) -> Self {
        kernel.stepper.keep_dense();
        let (spans, current) = (kernel.stepper.spans(), kernel.stepper.vector().to_vec());
        let squares =
            spans.iter().cloned().flatten().map(|slot| weights[slot] * current[slot] * current[slot]);
        let (norm, previous) = (squares.sum::<f64>().sqrt(), vec![0.0; current.len()]);
        let (diagonal, beside, scale) = (Vec::new(), Vec::new(), norm.recip());
        Self { kernel, weights, current, scale, previous, previous_scale: 0.0, spans, norm, diagonal, beside }
    }

    pub(super) fn restart(run: &Run, layout: Option<&Layout>, weights: &'a [f64]) -> Attempt<Self> {
        Ok(Self::new(Kernel::new(Double::new(), run, layout)?, weights))
    }

    /// Whether the basis spans all that the input can reach.
    pub(super) fn is_complete(&self) -> bool {
        self.beside.last().is_some_and(|&beta| beta <= 1e-15 * self.diagonal[0])
    }

    /// Extends the basis by one vector. `visit` sees the current one, and then its image under one step.
    pub(super) fn iterate(&mut self, budget: &Budget, mut visit: impl FnMut(&mut Kernel<Double>, u128)) {
        for phase in 0..2 {
            visit(&mut self.kernel, phase);
            self.kernel.stepper.advance(1, budget);
        }
        self.spans = self.kernel.stepper.spans();
        let (vector, scale) = (self.kernel.stepper.vector(), self.scale);
        let back = self.beside.last().unwrap_or(&0.0) * self.previous_scale;
        let (spans, current, previous, weights) =
            (&self.spans, &self.current, &mut self.previous, self.weights);
        let (alpha, square) = Double::new().vectorize(
            #[inline(always)]
            || {
                let (mut alpha, mut square) = (0.0, 0.0);
                for at in spans {
                    let out = (&mut vector[at.clone()], &mut previous[at.start..]);
                    let term = |x: f64, before: f64, now: f64, weight: f64| {
                        let x = x * scale - back * before;
                        (x, x * now * weight)
                    };
                    alpha += fused(out, (&current[at.start..], &weights[at.start..]), term, false) * scale;
                }
                for at in spans {
                    let out = (&mut vector[at.clone()], &mut previous[at.start..]);
                    let term = |x: f64, _: f64, now: f64, weight: f64| {
                        let x = x - alpha * scale * now;
                        (x, x * x * weight)
                    };
                    square += fused(out, (&current[at.start..], &weights[at.start..]), term, true);
                }
                (alpha, square)
            },
        );
        self.kernel.stepper.refresh();
        std::mem::swap(&mut self.current, &mut self.previous);
        (self.previous_scale, self.scale) = (scale, square.sqrt().recip());
        self.diagonal.push(alpha);
        self.beside.push(square.sqrt());
    }
}
