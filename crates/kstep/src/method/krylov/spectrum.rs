//! Polynomials of B, through the Ritz values: the eigenvalues of its Lanczos matrix T.
//!
//! With `T = S diag(theta) S'`, `f(T) e_0 = S f(theta) S' e_0`. At large k, `f(theta)` is far beyond the
//! range of doubles, so it is kept as `f(top)` in 128 bits times the *gains* `f(theta) / f(top)`, which
//! depend only on the relative gaps `1 - theta / top`.

use crate::linalg::Eigendecomposition;
use crate::number::{Float128, ROUNDING};

/// How far rounding moves T, as the slow modes see it.
const PERTURBATION: f64 = 4.0 * ROUNDING;
/// Ritz values this close to the top one are ghosts: copies of it that rounding makes.
const GHOST_GAP: f64 = 3e-14;
/// A ghost that is still forming lies within this gap, and shows itself by a component in the input
/// of about a rounding over its gap.
const FORMING_GHOST_GAP: f64 = 1e-4;
const FORMING_GHOST_SIZE: f64 = 3e-15;
/// `f(T) e_0` has converged once so many of its last entries are below this share of its norm.
const LAST_ENTRIES: usize = 3;
const CONVERGED: f64 = 1e-14;

/// `x^m`, or for a sum `1 + x + ... + x^(m-1)`.
#[derive(Clone, Copy)]
pub(super) struct Polynomial {
    pub m: u128,
    pub summed: bool,
}

impl Polynomial {
    /// The polynomials `f_e` such that the function of A at a step is `f_0(B) + A f_1(B)`.
    pub(super) fn by_parity(step: u128, summed: bool) -> [Option<Self>; 2] {
        [0, 1].map(|parity| match summed {
            true => Some(Self { m: (step + 1 - parity) / 2, summed }).filter(|polynomial| polynomial.m > 0),
            false => (step & 1 == parity).then_some(Self { m: step / 2, summed }),
        })
    }

    pub(super) fn at(self, x: Float128) -> Float128 {
        if self.summed { x.geometric_sum(self.m) } else { x.pow(self.m) }
    }

    /// Bounds the relative condition number `x f'(x) / f(x)`.
    pub(super) fn condition(self, x: Float128) -> f64 {
        let of_endless_sum = match self.summed && x < Float128::ONE {
            true => Float128::ONE.over(Float128::ONE.distance(x)),
            false => f64::INFINITY,
        };
        of_endless_sum.min(self.m as f64)
    }
}

pub(super) struct Spectrum {
    eigen: Eigendecomposition,
    /// `S' e_0`: the input's component in each Ritz vector.
    pub components: Vec<f64>,
    /// The largest Ritz value.
    pub top: f64,
    /// For each Ritz value, its relative gap to the top; 0 for the top and its ghosts.
    gaps: Vec<f64>,
    /// The least gap that is not 0.
    pub spectral_gap: f64,
}

/// A vector's norm in three parts of the spectrum.
struct Norms {
    /// In the top mode, if its eigenvalue was found again.
    top: f64,
    /// In the other modes, as far as they last.
    lasting: f64,
    /// In the other modes, each over its gap to the top.
    near_top: f64,
}

impl Spectrum {
    /// Given a `noise`, which is that of a step over the usual, what looks like a copy of the top eigenvalue counts
    /// as one. That is right only once true neighbours are ruled out.
    pub(super) fn of(diagonal: &[f64], subdiagonal: &[f64], noise: Option<f64>) -> Option<Self> {
        let [ghost_gap, forming_size] =
            [GHOST_GAP, FORMING_GHOST_SIZE].map(|limit| limit * noise.unwrap_or(0.0));
        let eigen = Eigendecomposition::of(diagonal, subdiagonal)?;
        let components = eigen.project((0..diagonal.len()).map(|index| f64::from(index == 0)).collect());
        let top = eigen.values.iter().copied().fold(0.0, f64::max);
        let modes = || eigen.values.iter().zip(&components);
        let at_top = modes().filter(|(value, _)| top - *value <= ghost_gap * top);
        let top_component = at_top.map(|(_, component)| component.abs()).fold(0.0, f64::max);
        let gap = |(value, component): (&f64, &f64)| {
            let gap = (top - value) / top;
            let is_forming = gap < FORMING_GHOST_GAP && gap * component.abs() < forming_size * top_component;
            if gap <= ghost_gap || is_forming { 0.0 } else { gap.min(1.0) }
        };
        let gaps: Vec<f64> = modes().map(gap).collect();
        let spectral_gap = gaps.iter().copied().filter(|&gap| gap > 0.0).fold(1.0, f64::min);
        (top > 0.0).then_some(Self { eigen, components, top, gaps, spectral_gap })
    }

    pub(super) fn len(&self) -> usize {
        self.gaps.len()
    }

    /// `S' readings`: a probe's product with each Ritz vector, from those with the basis vectors.
    pub(super) fn project(&self, readings: &[f64]) -> Vec<f64> {
        self.eigen.project(readings.to_vec())
    }

    /// `f(theta) / f(top)` for each Ritz value, where the spectrum is scaled such that its top is `true_top`.
    pub(super) fn gains(&self, polynomial: Polynomial, true_top: Float128) -> Vec<f64> {
        let m = polynomial.m as f64;
        let distance = Float128::ONE.distance(true_top).to_f64();
        let log_top = if true_top < Float128::ONE { -distance } else { distance }.ln_1p();
        // The logarithm of the sum `(1 - e^(m x)) / (1 - e^x)`, less `m x` where that is positive.
        let log_sum =
            |x: f64| if x == 0.0 { m.ln() } else { ((-(m * x).abs()).exp_m1() / x.exp_m1()).abs().ln() };
        let gain = |gap: f64| {
            let log_ratio = (-gap).ln_1p();
            if log_ratio == 0.0 || polynomial.m == 0 {
                return 1.0;
            } else if !polynomial.summed {
                return (m * log_ratio).exp();
            }
            let log_growth = m * log_ratio.max(-log_top.max(0.0));
            (log_growth + log_sum(log_top + log_ratio) - log_sum(log_top)).exp()
        };
        self.gaps.iter().map(|&gap| gain(gap)).collect()
    }

    /// `f(T) e_0 / f(top)`: the coefficients of the basis vectors in the result.
    pub(super) fn coefficients(&self, polynomial: Polynomial, true_top: Float128) -> Vec<f64> {
        let gains = self.gains(polynomial, true_top);
        self.eigen
            .combine(gains.iter().zip(&self.components).map(|(gain, component)| component * gain).collect())
    }

    /// Whether the last basis vectors no longer add anything to the result.
    pub(super) fn has_converged(&self, polynomial: Polynomial) -> bool {
        let coefficients = self.coefficients(polynomial, Float128::from_f64(self.top));
        let norm = coefficients.iter().map(|c| c * c).sum::<f64>().sqrt();
        coefficients.iter().rev().take(LAST_ENTRIES).all(|c| c.abs() <= CONVERGED * norm)
    }

    /// How far a perturbation of T can move `sum_i gain_i component_i reading_i`, to first order.
    ///
    /// It moves each eigenvalue, which the polynomial magnifies by its `condition`. If the top one was
    /// found again, that one is right, and `top_correction` says how far it moved, and the others with it.
    /// Its eigenvector is still mixed with each other mode, by the perturbation over their gap.
    pub(super) fn perturbation_error(
        &self,
        gains: &[f64],
        readings: &[f64],
        condition: f64,
        top_correction: Option<f64>,
    ) -> f64 {
        let norms = |vector: &[f64]| {
            let mut squares = Norms { top: 0.0, lasting: 0.0, near_top: 0.0 };
            for ((entry, gain), &gap) in vector.iter().zip(gains).zip(&self.gaps) {
                if top_correction.is_some() && gap == 0.0 {
                    squares.top += entry * entry;
                } else {
                    squares.lasting += entry * entry * gain;
                    squares.near_top += (entry * condition.min(gap.recip())).powi(2);
                }
            }
            Norms {
                top: squares.top.sqrt(),
                lasting: squares.lasting.sqrt(),
                near_top: squares.near_top.sqrt(),
            }
        };
        let input = norms(&self.components);
        let probe = norms(readings);
        let of_values =
            (PERTURBATION + top_correction.unwrap_or(0.0)) * condition * input.lasting * probe.lasting;
        let of_top_vector = PERTURBATION * (input.top * probe.near_top + input.near_top * probe.top);
        of_values + of_top_vector
    }
}
