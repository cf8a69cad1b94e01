//! Leaving a stretch of a line through one given end, within some steps.
//!
//! Let that end be a cells away and the other b, and let G(d) be the chance of getting d cells towards it on an open
//! line. With c the bias away from it, reflection in the two ends in turn gives
//!
//! ```text
//! sum over n >= 0 of (-1)^n c^(s_n) G(a + 2 s_n),    s = 0, b, b + a, 2b + a, 2b + 2a, ...
//! ```
//!
//! The terms only fall, so each bounds the rest.

use crate::lattice::walls::Walls;
use crate::lattice::{Ending, NO_REFLECTION, Span, Walks};
use crate::number::Ball;
use crate::ring::{Attempt, Failure};

pub(super) const USUAL_TERMS: f64 = 10.0;
const MOST_TERMS: usize = 400;
/// Neighbouring terms may agree in as many bits as a distance has.
const SPARE_BITS: f64 = 72.0;
/// A bias is raised to the power of a distance.
const POWER_BITS: usize = 128;

/// The walks have a wall on one side, and `weight` gives that of any which leave.
pub(super) fn beyond(
    walks: Walks,
    other_wall: i128,
    bits: f64,
    weight: &dyn Fn(Walks, f64) -> Attempt<Ball>,
) -> Attempt<Ball> {
    let [Span { first, last }] = *walks.inside else { return Err(NO_REFLECTION) };
    let (wall, is_above) = if other_wall < 0 { (last + 1, true) } else { (first - 1, false) };
    let leaving = |wall: i128| {
        let inside = if is_above {
            Span { last: wall - 1, ..Span::ALL }
        } else {
            Span { first: wall + 1, ..Span::ALL }
        };
        weight(Walks { inside: &[inside], ending: Ending::Outside, ..walks }, bits + SPARE_BITS)
    };
    let mut sum = leaving(wall)?;
    let Walls::Mirrors(mirrors) = walks.walls(0) else {
        return if sum.is_zero() { Ok(sum) } else { Err(NO_REFLECTION) };
    };
    let bias = Ball::from_ratio(&mirrors.bias, sum.bits() + POWER_BITS);
    let mut shift = 0;
    for order in 1..MOST_TERMS {
        shift += if order % 2 == 1 { -other_wall } else { wall };
        let term = leaving(wall + 2 * shift)?.times(&bias.pow(-shift));
        if term.upper_bound() <= sum.magnitude().scaled(-(bits + SPARE_BITS / 4.0) as i128) {
            return Ok(sum.widened(term.upper_bound()));
        }
        sum = if order % 2 == 1 { sum.minus(&term) } else { sum.plus(&term) };
    }
    Err(Failure::Declined("its walls have too many images"))
}
