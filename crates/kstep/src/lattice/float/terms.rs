//! What the walls of one axis make of a walk: a sum of images, or of sine modes.
//!
//! Images converge fast until the walk has spread from wall to wall, and modes after that. With the walls P apart
//! and at 0, a start x, `r = sqrt(c)` and `theta = pi j / P`, mode j brings
//!
//! ```text
//! (2 / P) sin(theta x) * sum over the target of r^(y - x) sin(theta y),
//! ```
//!
//! and a move along the axis then counts as `cos(theta) r^-m` times one that stays.

use std::f64::consts::{LN_2, PI};

use dashu_int::IBig;

use super::circle::Circle;
use crate::lattice::walls::{Image, Mirrors, Walls, step_function};
use crate::lattice::{Ending, Span, Walks};
use crate::number::{Ball, Float128, Ratio};

/// Modes serve once the walk's variance is this share of the squared width.
const SPREAD_FOR_MODES: f64 = 0.05;

pub(super) struct Term {
    pub factor: Ball,
    pub kind: Kind,
    /// Whether it only bounds the terms that are left out.
    pub is_bound: bool,
}

pub(super) enum Kind {
    /// The walks end in this span, and take no notice of the walls.
    Free(Span),
    /// The axis is summed out, and a move down it or up it is multiplied by these.
    Mode([Ball; 2]),
}

/// How many terms an axis needs, for so many bits.
pub(super) enum Series {
    Images { most_order: u128 },
    Modes { most: i128 },
}

impl Series {
    pub(super) fn of(walks: Walks, axis: usize, mirrors: &Mirrors, bits: f64) -> Self {
        let Some(width) = mirrors.width() else { return Self::Images { most_order: 1 } };
        // The share of the moves that are along the axis, once they weigh as much each way.
        let root = Float128::from_ratio(&mirrors.bias).log2() / 2.0;
        let balanced = |along: bool| {
            let moves = walks.lattice.moves.iter().filter(move |(step, _)| (step[axis] != 0) == along);
            moves
                .map(|(step, weight)| Float128::from_big(weight).scaled((-root * step[axis] as f64) as i128))
                .sum::<Float128>()
        };
        let spread = walks.steps as f64 * balanced(true).over(balanced(true) + balanced(false))
            / (width as f64).powi(2);
        let depth = 2.0 * bits * LN_2;
        match spread < SPREAD_FOR_MODES {
            true => Self::Images { most_order: (depth * spread).sqrt() as u128 + 3 },
            false => Self::Modes { most: (((depth / spread).sqrt() / PI) as i128 + 2).min(width / 2) },
        }
    }

    pub(super) fn len(&self) -> f64 {
        match *self {
            Self::Images { most_order } => 2.0 * most_order as f64,
            Self::Modes { most } => 2.0 * most as f64 + 1.0,
        }
    }
}

/// With no drift the images below an order mostly cancel. These spans are left, each counted so many times.
pub(super) fn uncancelled(
    walks: Walks,
    axis: usize,
    mirrors: &Mirrors,
    most_order: u128,
) -> Option<Vec<(Span, i32)>> {
    let (Ending::In(target), true) = (walks.ending, mirrors.bias.is_one()) else { return None };
    let signed = |image: Image| (target[axis].from(image.shift), if image.order % 2 == 1 { -1 } else { 1 });
    Some(step_function(mirrors.images(most_order - 1).map(signed)))
}

/// The terms of one axis for so many bits, with the start's own first if they are images of walks that leave.
pub(super) fn of_axis(
    walks: Walks,
    axis: usize,
    walls: &Walls,
    bits: f64,
    circle: &Circle,
    one: &Ball,
) -> Vec<Term> {
    let target = walks.target()[axis];
    let Walls::Mirrors(mirrors) = walls else {
        return vec![Term { factor: one.clone(), kind: Kind::Free(target), is_bound: false }];
    };
    let bias = Ball::from_ratio(&mirrors.bias, one.bits());
    match Series::of(walks, axis, mirrors, bits) {
        Series::Images { most_order } => {
            let term = |Image { shift, order }| {
                let size = bias.pow(shift / 2);
                let factor = if order % 2 == 1 { size.negated() } else { size };
                Term {
                    factor,
                    kind: Kind::Free(target.from(shift)),
                    is_bound: order == most_order && mirrors.width().is_some(),
                }
            };
            let Some(spans) = uncancelled(walks, axis, mirrors, most_order) else {
                return mirrors.images(most_order).map(term).collect();
            };
            let counted = |(span, times): (Span, i32)| Term {
                factor: Ball::from_ratio(&times.into(), one.bits()),
                kind: Kind::Free(span),
                is_bound: false,
            };
            spans
                .into_iter()
                .map(counted)
                .chain(mirrors.images(most_order).map(term).filter(|term| term.is_bound))
                .collect()
        }
        Series::Modes { most } => {
            let wall = mirrors.inside.first - 1;
            let modes = Modes {
                width: mirrors.inside.len() + 1,
                start: -wall,
                target: target.from(wall),
                root: bias.sqrt(),
                circle,
                one,
            };
            let fast = (modes.width - most).max(most + 1)..modes.width;
            let rest = (most + 1 < fast.start).then(|| modes.rest(most + 1));
            (1..=most).chain(fast).map(|mode| modes.term(mode)).chain(rest).collect()
        }
    }
}

/// In coordinates from the lower wall.
struct Modes<'a> {
    width: i128,
    start: i128,
    target: Span,
    /// r.
    root: Ball,
    circle: &'a Circle,
    one: &'a Ball,
}

impl Modes<'_> {
    fn at(&self, mode: i128, coordinate: i128) -> [Ball; 2] {
        self.circle
            .cosine_and_sine(IBig::from(mode) * coordinate, self.width)
            .map(|part| part.times(self.one))
    }

    fn kind(&self, cosine: &Ball) -> Kind {
        Kind::Mode([cosine.times(&self.root), cosine.over(&self.root)])
    }

    /// The sum over the target telescopes, as the change of `r^y (r sin(theta (y - 1)) - sin(theta y))` over
    /// `(r - cos theta)^2 + sin^2 theta`.
    fn term(&self, mode: i128) -> Term {
        let [cosine, sine] = self.at(mode, 1);
        let wave = |coordinate: i128| self.at(mode, coordinate)[1].clone();
        let primitive =
            |y: i128| self.root.pow(y - self.start).times(&self.root.times(&wave(y - 1)).minus(&wave(y)));
        let divisor = self.root.minus(&cosine).pow(2).plus(&sine.pow(2));
        let sum = primitive(self.target.last + 1).minus(&primitive(self.target.first)).over(&divisor);
        let scale = Ball::from_ratio(&(Ratio::from(2) / Ratio::from(self.width)), self.one.bits());
        Term { factor: scale.times(&wave(self.start)).times(&sum), kind: self.kind(&cosine), is_bound: false }
    }

    /// Bounds the modes from this one to its opposite, which are under P and have no larger cosine.
    fn rest(&self, mode: i128) -> Term {
        let ends = [self.target.first, self.target.last].map(|end| self.root.pow(end - self.start));
        let cells = Ball::from_ratio(&Ratio::from(2 * self.target.len()), self.one.bits());
        Term {
            factor: ends[0].plus(&ends[1]).times(&cells),
            kind: self.kind(&self.at(mode, 1)[0]),
            is_bound: true,
        }
    }
}
