//! The gambler's ruin, for a walker who moves both ways and goes down a cell at a time.
//!
//! Let the wall below be d cells away, and the one above e. With the renewal sequence u of the scale function, the two
//! are met first in the proportion
//!
//! ```text
//! u_0 + ... + u_(e-1)  to  u_e + ... + u_(e+d-1).
//! ```
//!
//! With no wall above, the one below is met with the chance `r^d`. By Wald's identity the mean time is the mean distance
//! covered over the mean move, and with no drift it is `d e` over the variance.

use super::Life;
use crate::lattice::line::{Renewal, Root};
use crate::lattice::{Lattice, Span};
use crate::matrix::{Block, Vectors};
use crate::number::{Ball, Float128, LIMB_BITS, NumberSystem, Ratio, Scalar};
use crate::plan::Planner;
use crate::problem::{Function, Problem};
use crate::question::context::evaluate;
use crate::question::outlined::room::{ALL_TIME, Crossing, Room};
use crate::ring::{Attempt, Failure};
use crate::{Result, input_error};

/// A share is a quotient of products.
const PART_SHARE: f64 = 0.2;
/// The bits of a float, and what a power of up to 2^64 takes from them.
const FLOAT_BITS: usize = 128;
const POWER_BITS: usize = 128;

pub(super) fn life(room: &Room, wants_visits: bool, planner: &mut Planner) -> Attempt<Life> {
    let outline = room.outline;
    let lattice = &outline.lattice;
    let reach = lattice.reach(0);
    let [below, above] = room.crossings(0);
    if outline.is_counted || reach.first != -1 || matches!(below, None | Some(Crossing::GoesOn)) {
        return Err(Failure::Declined(
            "the moves must only advance, or near an end of the walk a cell at a time",
        ));
    }
    room.check_is_clear(ALL_TIME)?;
    let Span { first, last } = room.inside[0];
    let floor = Span::point(first - 1);
    let ceiling = Span { first: last + 1, last: last + reach.last };
    let [down, up] = [1 - first, last + 1].map(|distance| distance as u128);
    let system = planner.system;
    let drift = lattice.moment(1);
    // The steps are visits only where they all count.
    let wants_time = wants_visits && room.counts_every_step();
    Ok(match above {
        None => {
            let [falls, escapes] = without_ceiling(lattice, down, planner)?;
            let time = match drift < Ratio::ZERO {
                true => wants_time.then(|| system.scalar(&(Ratio::from(down) / -drift))).transpose()?,
                false => wants_time.then_some(Scalar::INFINITY),
            };
            Life { ends: vec![(floor, falls)], escapes, visits: time }
        }
        // The walker cannot keep from the one way out of finitely many cells.
        Some(Crossing::GoesOn) if !outline.wraps && room.only_bounces(0, ceiling) => {
            Life { ends: vec![(floor, system.scalar(&Ratio::ONE)?)], escapes: system.zero(), visits: None }
        }
        Some(Crossing::GoesOn) => return Err(Failure::Declined("a move that fails does not end the walk")),
        Some(_) => {
            let [falls, rises] =
                planner.in_system(system.finer(PART_SHARE), |planner| between(lattice, down, up, planner))?;
            let time = if !wants_time || reach.last > 1 {
                None
            } else if drift.is_zero() {
                Some(system.scalar(&(Ratio::from(down * up) / lattice.moment(2)))?)
            } else {
                let [down, up] = [down, up].map(|distance| system.scalar(&(Ratio::from(distance) / &drift)));
                Some(rises.times(&up?).minus(&falls.times(&down?)))
            };
            Life { ends: vec![(floor, falls), (ceiling, rises)], escapes: system.zero(), visits: time }
        }
    })
}

/// A function of a countdown, between its first state and each of them: from it, or to it.
fn at_each_state(
    renewal: &Renewal,
    function: Function,
    is_from_first: bool,
    planner: &mut Planner,
) -> Result<Vec<Scalar>> {
    let [first, each] =
        [1, renewal.weights().len() as u32].map(|states| Block::from(Vectors::units(0..states)));
    let [left, right] = if is_from_first { [&first, &each] } else { [&each, &first] };
    Ok(evaluate(planner, Problem { operator: &renewal.countdown(), left, right, function })?
        .values()
        .collect())
}

/// The chances of meeting the wall below first, and the one above.
fn between(lattice: &Lattice, down: u128, up: u128, planner: &mut Planner) -> Result<[Scalar; 2]> {
    let renewal = &Renewal::of_scale(lattice);
    let falls = at_each_state(renewal, Function::Sum(&[up]), true, planner)?.swap_remove(0);
    let so_far = at_each_state(renewal, Function::Power(&[up]), true, planner)?;
    let from_there = at_each_state(renewal, Function::Sum(&[down]), false, planner)?;
    let rises =
        so_far.iter().zip(&from_there).fold(planner.system.zero(), |sum, (a, b)| sum.plus(&a.times(b)));
    let both = falls.plus(&rises);
    planner.system.check_divisor(&both)?;
    let share = |part: Scalar| Ok(part.over(&both)?.expect("the first term is 1"));
    Ok([share(falls)?, share(rises)?])
}

/// The chances of ever meeting the wall below, and of never doing so.
fn without_ceiling(lattice: &Lattice, down: u128, planner: &mut Planner) -> Result<[Scalar; 2]> {
    let system = planner.system;
    let bits =
        POWER_BITS + if let NumberSystem::Wide(limbs) = system { limbs * LIMB_BITS } else { FLOAT_BITS };
    match Renewal::of_scale(lattice).root(bits) {
        Root::Rational(root) if root.is_one() => Ok([system.scalar(&root)?, system.zero()]),
        Root::Rational(root) => {
            let rest = system.scalar(&(Ratio::ONE - &root))?;
            let powers = &Renewal::geometric(root);
            let falls = at_each_state(powers, Function::Power(&[down]), true, planner)?.swap_remove(0);
            Ok([falls, at_each_state(powers, Function::Sum(&[down]), true, planner)?[0].times(&rest)])
        }
        Root::Irrational(root) => {
            let falls = root.pow(down as i128);
            let chances = [falls.clone(), Ball::exactly(Float128::ONE, bits).minus(&falls)];
            match system {
                NumberSystem::Float(_) => Ok(chances.map(|chance| Scalar::Real(chance.real()))),
                NumberSystem::Wide(_) => Ok(chances.map(Scalar::from)),
                NumberSystem::Exact | NumberSystem::Mod(_) => Err(input_error!(
                    "the chance of ruin is a power of an irrational number; leave out `exact` and `mod`, or ask for `digits`"
                )),
            }
        }
    }
}
