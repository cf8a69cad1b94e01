//! What one start gives after some steps, as a sum of terms. Each is the weight of the walks that stay in a [`Room`] and
//! end in a box.
//!
//! A last move m into a set T is such a term of one step less, with the box `T - m`. To `reach` is to leave a room
//! whose walls are the target. Any other wall is left out, and the chance of touching it is added to the error. A torus
//! is unrolled, and then a box has an image for each lap.

use std::rc::Rc;

use super::room::{Crossing, Room, obstacles};
use super::{ends_at_target, holds_start};
use crate::Query;
use crate::budget::Budget;
use crate::lattice::{Cuboid, Ending, Evaluator, Lattice, Span, Walks};
use crate::number::{Float128, NumberSystem, Ratio, Real, Scalar};
use crate::ring::{Attempt, Failure};
use crate::walk::outline::Outline;

/// What is left out may add this share of the terms' tolerance.
const DOUBT_SHARE: f64 = 0.2;
/// Past so many, a few of a ring's own modes serve better.
const MOST_FLOATING_LAPS: i128 = 6;
const MOST_IMAGES: i128 = 20_000;
const OTHER_WALL: Failure =
    Failure::Declined("a wall is within reach that does not lose the walker, or that is not the target");

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    /// The walks that end in the target, which is the whole board for `survive`.
    Target,
    Reached,
    LostAtLast,
}

/// A multiple of the weight of some walks. With no box, they are those that leave.
struct Term {
    factor: Ratio,
    steps: u128,
    end: Option<Cuboid>,
}

/// Those of one step.
struct Terms {
    terms: Vec<Term>,
    /// The length of each axis that is still a ring.
    rings: Vec<Option<i128>>,
    /// Bounds the chance of what they leave out.
    doubt: Float128,
}

/// What one start cell gives to one reading.
pub(super) struct Walled {
    lattice: Rc<Lattice>,
    /// Where a small chance may be left out.
    tolerance: Option<f64>,
    /// At the start, before any move, if that ends the walk.
    at_once: Option<Ratio>,
    inside: Cuboid,
    /// Within the walls that are left out, if any can be touched.
    trusted: Option<Cuboid>,
    /// On a torus, the length of each axis that wraps.
    periods: Vec<Option<i128>>,
    /// On a line, where the walker is lost if the target is on the other side.
    other_wall: Option<i128>,
    is_floating: bool,
    ends: Vec<Cuboid>,
    /// Where a last move lands.
    landings: Vec<Cuboid>,
    reading: Reading,
}

impl Walled {
    pub(super) fn new(
        outline: &Outline,
        query: &Query,
        reading: Reading,
        horizon: u128,
        system: NumberSystem,
    ) -> Attempt<Self> {
        let ends_at_target = ends_at_target(query);
        let everywhere = Cuboid::everywhere(outline.lattice.axes);
        let mut walled = Self {
            lattice: outline.lattice.clone(),
            tolerance: system.tolerance().filter(|_| !outline.is_counted),
            at_once: None,
            inside: everywhere.clone(),
            trusted: None,
            periods: Vec::new(),
            other_wall: None,
            is_floating: matches!(system, NumberSystem::Float(_) | NumberSystem::Wide(_)),
            ends: Vec::new(),
            landings: Vec::new(),
            reading,
        };
        if holds_start(&outline.lost) || ends_at_target && holds_start(&outline.target) {
            let counts = holds_start(&outline.lost) == (reading == Reading::LostAtLast);
            walled.at_once = Some(u8::from(counts).into());
            return Ok(walled);
        } else if outline.wraps
            && outline.whole.iter().all(|span| span.has_first() == span.has_last())
            && obstacles(outline, ends_at_target).next().is_none()
        {
            walled.periods = outline.whole.iter().map(|span| span.has_last().then(|| span.len())).collect();
        } else {
            let room = Room::new(outline, ends_at_target);
            room.check_is_clear(horizon)?;
            walled.place_walls(&room, horizon);
            walled.other_wall = walled.losing_wall(&room);
            walled.trusted.take_if(|_| walled.other_wall.is_some());
        }
        let is_near = |trusted: &Cuboid| {
            walled
                .tolerance
                .is_none_or(|tolerance| walled.lattice.escape(horizon, trusted).to_f64() > tolerance)
        };
        if walled.trusted.as_ref().is_some_and(is_near) {
            return Err(OTHER_WALL);
        }

        let dead = || outline.blocked.iter().chain(&outline.lost);
        let target = Cuboid::disjoint(&outline.target);
        match reading {
            Reading::Reached => {}
            Reading::LostAtLast => walled.landings = everywhere.without([&walled.inside]),
            Reading::Target if query.to.is_none() => {
                walled.periods.clear();
                walled.ends = vec![walled.inside.clone()];
            }
            Reading::Target if ends_at_target => {
                walled.landings = target.iter().flat_map(|part| part.without(dead())).collect()
            }
            Reading::Target => walled.ends = target.iter().map(|part| part.meet(&walled.inside)).collect(),
        }
        if outline.target_has_leak && reading == Reading::Target {
            walled.landings.extend(everywhere.without([&outline.whole]));
            walled.landings.extend(Cuboid::disjoint(&outline.blocked));
        }
        Ok(walled)
    }

    fn place_walls(&mut self, room: &Room, horizon: u128) {
        let mut trusted = self.inside.clone();
        for (axis, span) in room.inside.iter().enumerate() {
            let swept = room.outline.lattice.reach(axis).swept(horizon);
            let is_kept = |crossing: Crossing| match self.reading {
                Reading::Reached => crossing == Crossing::Arrives,
                Reading::Target | Reading::LostAtLast => crossing != Crossing::GoesOn,
            };
            let [below, above] = room.crossings(axis).map(|crossing| crossing.map(is_kept));
            match below.filter(|_| swept.first < span.first) {
                Some(true) => self.inside[axis].first = span.first,
                Some(false) => trusted[axis].first = span.first,
                None => {}
            }
            match above.filter(|_| swept.last > span.last) {
                Some(true) => self.inside[axis].last = span.last,
                Some(false) => trusted[axis].last = span.last,
                None => {}
            }
        }
        self.trusted = trusted.iter().any(|&span| span != Span::ALL).then_some(trusted);
    }

    /// The one wall that was left out on a line, if it loses the walker and is a mirror.
    fn losing_wall(&self, room: &Room) -> Option<i128> {
        let ([inside], [trusted]) = (&self.inside[..], &self.trusted.as_ref()?[..]) else { return None };
        let is_plain =
            self.is_floating && self.lattice.reach(0) == Span { first: -1, last: 1 } && *inside != Span::ALL;
        match room.crossings(0) {
            [Some(Crossing::IsLost), Some(Crossing::Arrives)] if is_plain => Some(trusted.first - 1),
            [Some(Crossing::Arrives), Some(Crossing::IsLost)] if is_plain => Some(trusted.last + 1),
            _ => None,
        }
    }

    /// The images of the ends on the torus. It is unrolled along each axis that the walks have not yet spread round.
    fn unrolled(&self, steps: u128) -> Attempt<Terms> {
        let mut ends = self.ends.clone();
        let mut doubt = Float128::ZERO;
        let mut rings = self.periods.clone();
        for (axis, ring) in rings.iter_mut().enumerate() {
            let Some(period) = *ring else { continue };
            let support = (self.lattice.reach(axis).times(steps), Float128::ZERO);
            let (likely, rest) = self
                .tolerance
                .map_or(support, |tolerance| self.lattice.likely_ends(axis, steps, period, tolerance));
            if self.is_floating && likely.len() > MOST_FLOATING_LAPS * period {
                continue;
            }
            *ring = None;
            let mut images = Vec::new();
            for mut end in ends {
                let span = end[axis];
                let laps =
                    Span { first: likely.first - span.last, last: likely.last - span.first }.over(period);
                if span.len() >= period {
                    end[axis] = Span::ALL;
                    images.push(end);
                } else if images.len() as i128 + laps.len() > MOST_IMAGES {
                    return Err(Failure::Declined("the walks have spread round the board too often"));
                } else {
                    doubt += rest;
                    for lap in laps.first..=laps.last {
                        end[axis] = span.from(-lap * period);
                        images.push(end.clone());
                    }
                }
            }
            ends = images;
        }
        let terms = ends.into_iter().map(|end| Term { factor: Ratio::ONE, steps, end: Some(end) });
        Ok(Terms { terms: terms.collect(), rings, doubt })
    }

    fn terms(&self, steps: u128) -> Attempt<Terms> {
        let lattice = &self.lattice;
        let Terms { mut terms, rings, doubt } = self.unrolled(steps)?;
        if self.reading == Reading::Reached && self.at_once.is_none() {
            terms.push(Term { factor: Ratio::ONE, steps, end: None });
        }
        for (step, weight) in lattice.moves.iter().filter(|_| steps > 0) {
            terms.extend(self.landings.iter().map(|landing| Term {
                factor: Ratio::from_parts(weight.clone().into(), lattice.divisor.clone()),
                steps: steps - 1,
                end: Some(landing.seen_from(step).meet(&self.inside)),
            }));
        }
        terms.retain(|term| !term.end.as_ref().is_some_and(Cuboid::is_empty));
        Ok(Terms {
            terms,
            rings,
            doubt: self.trusted.as_ref().map_or(doubt, |trusted| lattice.escape(steps, trusted)),
        })
    }

    fn walks<'a>(&'a self, term: &'a Term, periods: &'a [Option<i128>]) -> Walks<'a> {
        let leaving = self.other_wall.map_or(Ending::Outside, |other_wall| Ending::Beyond { other_wall });
        let ending = term.end.as_deref().map_or(leaving, Ending::In);
        Walks { lattice: &self.lattice, steps: term.steps, inside: &self.inside, periods, ending }
    }

    /// Those that all the results of a question share, and its own.
    pub(super) fn seconds(&self, steps: u128, evaluator: &Evaluator) -> Attempt<[f64; 2]> {
        let Terms { terms, rings, .. } = self.terms(steps)?;
        terms.iter().try_fold([0.0f64; 2], |[shared, own], term| {
            let [once, each] = evaluator.seconds(self.walks(term, &rings))?;
            Ok([shared.max(once), own + each])
        })
    }

    pub(super) fn result(&self, steps: u128, evaluator: &mut Evaluator, budget: &Budget) -> Attempt<Scalar> {
        let system = evaluator.numbers;
        if let Some(at_once) =
            self.at_once.as_ref().filter(|_| steps == 0 || self.reading == Reading::Reached)
        {
            return Ok(system.scalar(at_once)?);
        }
        let Terms { terms, rings, doubt } = self.terms(steps)?;
        let mut sum = system.zero();
        for term in terms {
            let weight = evaluator.weight(self.walks(&term, &rings), budget)?;
            sum = sum.plus(&if term.factor.is_one() {
                weight
            } else {
                weight.times(&system.scalar(&term.factor)?)
            });
        }
        let Some(tolerance) = self.tolerance.filter(|_| !doubt.is_zero()) else { return Ok(sum) };
        let sum = sum.real().unwrap_or(Real::ZERO) + Real::at_most(doubt);
        match sum.relative_error() <= tolerance * (1.0 + DOUBT_SHARE) {
            true => Ok(Scalar::Real(sum)),
            false => Err(Failure::Declined("the result is too small beside the chance of meeting an edge")),
        }
    }
}
