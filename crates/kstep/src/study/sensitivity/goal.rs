//! How precise derivatives must be.
//!
//! A derivative is a difference, and may be 0. Each is made as precise as any answer where that is cheap. Otherwise its
//! error is measured as that of its elasticity, which is 1 for a parameter that the answer is in proportion to.

use crate::formula::USUAL_BITS;
use crate::number::{Real, Scalar, bits_for, printing_factor};
use crate::{Numbers, Query};

/// For each row of the answer, its derivative by each parameter, if it has one.
pub(super) type Derivatives = Vec<Vec<Option<Scalar>>>;

pub(super) struct Goal {
    /// The decimal logarithm of the relative error that is allowed, unless none is.
    log10_error: Option<f64>,
    /// The size of each row's value, and that of each parameter.
    pub values: Vec<Option<Real>>,
    pub parameters: Vec<Option<Real>>,
}

impl Goal {
    pub(super) fn new(query: &Query, values: Vec<Option<Real>>, parameters: Vec<Option<Real>>) -> Self {
        // An elasticity has the errors of both a derivative and a value.
        let allowed = query.tolerance() / printing_factor(query.tolerance()) / 4.0;
        let log10_error = query.digits.map_or(allowed.log10(), |digits| -(digits as f64) - 2.0);
        let is_exact = matches!(query.numbers, Numbers::Exact | Numbers::Mod(_));
        Self { log10_error: (!is_exact).then_some(log10_error), values, parameters }
    }

    /// The relative error that is allowed, as far as a double can say it.
    pub(super) fn tolerance(&self) -> Option<f64> {
        self.log10_error.map(|error| 10f64.powf(error))
    }

    /// The bits that leave some to spare.
    pub(super) fn bits(&self) -> Option<usize> {
        const SPARE_BITS: usize = 64;
        self.log10_error.map(|error| (bits_for(-error as usize + 1) + SPARE_BITS).max(USUAL_BITS))
    }

    fn log10_errors(&self, derivative: &Scalar, row: usize, parameter: usize) -> [f64; 2] {
        let (radius, size) = match derivative {
            Scalar::Real(real) => (real.absolute_error(), real.magnitude()),
            Scalar::Wide(ball) => (ball.radius(), ball.magnitude()),
            _ => return [f64::NEG_INFINITY; 2],
        };
        let magnitude = |real: Option<Real>| real.map(Real::magnitude).filter(|size| !size.is_zero());
        let unit = magnitude(self.parameters[parameter]);
        let of_elasticity = magnitude(self.values[row])
            .map_or(size, |value| size.max(unit.map_or(value, |unit| value / unit)));
        [size, of_elasticity].map(|scale| match (radius.is_zero(), scale.is_zero()) {
            (true, _) => f64::NEG_INFINITY,
            (_, true) => f64::INFINITY,
            _ => (radius / scale).log2() * std::f64::consts::LOG10_2,
        })
    }

    /// The decimal logarithms of the worst error: relative to each derivative, and as that of its elasticity.
    pub(super) fn worst(&self, derivatives: &Derivatives) -> [f64; 2] {
        let mut worst = [f64::NEG_INFINITY; 2];
        for (row, own) in derivatives.iter().enumerate() {
            for (parameter, derivative) in
                own.iter().enumerate().filter_map(|(parameter, one)| Some((parameter, one.as_ref()?)))
            {
                let errors = self.log10_errors(derivative, row, parameter);
                worst = [0, 1].map(|measure| worst[measure].max(errors[measure]));
            }
        }
        worst
    }

    /// Whether the errors are within the goal, by each of the two measures.
    pub(super) fn is_met(&self, derivatives: &Derivatives) -> [bool; 2] {
        self.worst(derivatives).map(|worst| worst <= self.log10_error.unwrap_or(f64::NEG_INFINITY))
    }
}
