//! Steps and times as places on an axis of whole numbers.

use kstep::internal::{KeyColumn, Level, Levels};
use kstep::{Number, Real};

/// The latest time gets so many digits, which leaves a logarithmic axis nearly as many decades.
const DIGITS: i128 = 35;
/// A time is rounded to so many, so that one of few digits falls on its tick.
const KEPT_DIGITS: i128 = 14;

/// Places count units of ten to minus `decimals`.
#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    pub decimals: i128,
}

/// The exponent of a time's first digit, or of that of the next power of ten.
fn exponent(time: &Number) -> i128 {
    Real::from(time).log10().floor() as i128
}

impl Moments {
    /// For the times of a key, and perhaps a later one.
    pub(super) fn of(key: &KeyColumn, end: Option<&Number>) -> Self {
        let Levels::Times(times) = key.levels() else { return Self::default() };
        // The values of a parameter may be negative.
        let ends = [times.first(), end.or(times.last())].into_iter().flatten().filter(|end| !end.is_zero());
        Self { decimals: ends.map(exponent).max().map_or(0, |largest| DIGITS - 1 - largest) }
    }

    pub(super) fn place(self, moment: Level) -> i128 {
        let Some(time) = moment.time().filter(|time| !time.is_zero()) else {
            return moment.integer().unwrap_or(0).into();
        };
        let dropped = (exponent(time) + self.decimals + 1 - KEPT_DIGITS).max(0);
        let scale = format!("1e{}", self.decimals - dropped).parse().unwrap_or(Number::ZERO);
        (time * &scale).to_f64().round() as i128 * 10_i128.pow(dropped as u32)
    }
}
