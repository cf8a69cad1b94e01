//! The weight of some walks in floating point, at any k, with a proved error.
//!
//! One of the [`terms`] is chosen for each axis, and every choice is an [`integral`] over the axes that are left. All is
//! in ball arithmetic. Images cancel near a wall, so the work is done again with more bits until enough are left.

mod circle;
mod exit;
mod integral;
mod nodes;
mod saddle;
mod spread;
mod terms;

use std::collections::BTreeMap;
use std::f64::consts::{LN_2, LOG2_10};

use circle::Circle;
use dashu_int::IBig;
use integral::Integral;
pub(super) use spread::{escape, likely_ends};
use terms::{Kind, Series, Term};

use super::walls::{Walls, choices};
use super::{Ending, NO_REFLECTION, Span, Walks};
use crate::algebra::Sublattice;
use crate::budget::Budget;
use crate::number::{Ball, Float128, LIMB_BITS, NumberSystem, Ratio};
use crate::ring::{Attempt, Failure};

/// So many bits fill the digits that are printed. They cost little more than the usual tolerance on a few axes.
const PRINTED_BITS: f64 = 54.0;
const MOST_AXES_IN_FULL: usize = 2;
/// The first try allows for so many bits that cancel, and the last for so many.
const FIRST_SPARE_BITS: f64 = 8.0;
const MOST_SPARE_BITS: f64 = 900.0;
/// Fixed point has so many bits more than the result and the steps, for the nodes and the windows.
const FIXED_POINT_GUARD: f64 = 64.0;
/// A ball has so many more again, since a base is raised to the power of a coordinate.
const BALL_GUARD: usize = 128;
const MOST_CHOICES: f64 = 3e5;

/// The bits that the numbers need, unless they are exact.
pub(super) fn bits_for(numbers: NumberSystem) -> Option<f64> {
    match numbers {
        NumberSystem::Float(tolerance) => Some(4.0 - tolerance.log2()),
        NumberSystem::Wide(limbs) => Some(((limbs - 1) * LIMB_BITS) as f64),
        NumberSystem::Exact | NumberSystem::Mod(_) => None,
    }
}

pub(super) fn seconds(walks: Walks, bits: f64) -> f64 {
    const CHOICE_SECONDS: f64 = 1e-4;
    const NODE_SECONDS: f64 = 3e-6;
    const LONG_POWER_SECONDS: f64 = 10e-6;
    const MOVE_SECONDS: f64 = 0.4e-6;
    const PAIR_SECONDS: f64 = 0.1e-6;
    /// For a box that is narrow beside the walk's spread. A wide one takes more.
    const NODES_A_BIT: f64 = 0.3;
    const WIDE_FACTOR: f64 = 1.6;
    const NARROW_CELLS: i128 = 30;
    const NODES_OF_A_RING: f64 = 8.0;
    /// A ball in some axes fills about this share, to their power, of its box.
    const ROUNDNESS: f64 = 0.75;
    let step_bits = (walks.steps as f64 + 1.0).log2();
    let mut choices = if matches!(walks.ending, Ending::Beyond { .. }) { exit::USUAL_TERMS } else { 1.0 };
    let mut nodes = choices;
    for axis in 0..walks.lattice.axes {
        let support = walks.lattice.reach(axis).times(walks.steps);
        let narrow = ROUNDNESS * (NODES_A_BIT * (bits + step_bits)).min(support.len() as f64);
        let of_box =
            |span: Span| if span.len() <= NARROW_CELLS { narrow } else { WIDE_FACTOR * narrow }.max(1.0);
        let target = walks.target()[axis];
        match walks.walls(axis) {
            Walls::Mirrors(mirrors) => {
                let series = Series::of(walks, axis, &mirrors, bits);
                choices *= series.len();
                nodes *= match series {
                    Series::Modes { .. } => series.len(),
                    Series::Images { most_order } => {
                        match terms::uncancelled(walks, axis, &mirrors, most_order).as_deref() {
                            Some(&[(span, _)]) => of_box(span),
                            _ => series.len().min(3.0) * of_box(target),
                        }
                    }
                };
            }
            Walls::None if walks.periods.get(axis).is_some_and(Option::is_some) => nodes *= NODES_OF_A_RING,
            Walls::None | Walls::Fences(_) if target.holds(support) => {}
            Walls::None | Walls::Fences(_) => nodes *= of_box(target),
        }
    }
    let moves = walks.lattice.moves.len() as f64;
    let words = (bits + step_bits + FIXED_POINT_GUARD) / 192.0;
    let power_seconds = if bits <= PRINTED_BITS { 0.0 } else { LONG_POWER_SECONDS };
    let node_seconds = (NODE_SECONDS + power_seconds + MOVE_SECONDS * moves) * words.max(words * words / 4.0);
    choices * (CHOICE_SECONDS + PAIR_SECONDS * moves * moves) + nodes * node_seconds
}

pub(super) fn weight(walks: Walks, needed_bits: f64, budget: &Budget) -> Attempt<Ball> {
    if let Ending::Beyond { other_wall } = walks.ending {
        return exit::beyond(walks, other_wall, needed_bits, &|walks, bits| weight(walks, bits, budget));
    }
    let lattice = walks.lattice;
    let bits = if lattice.axes <= MOST_AXES_IN_FULL { needed_bits.max(PRINTED_BITS) } else { needed_bits };
    let walls = Vec::from_iter((0..lattice.axes).map(|axis| walks.walls(axis)));
    let zero = Ball::exactly(Float128::ZERO, 0);
    let is_impossible = match walks.steps {
        0 => !walks.target().iter().all(|span| span.holds(Span::point(0))),
        _ => misses(walks)?,
    };
    if is_impossible || walks.steps == 0 {
        let is_certain = is_impossible == matches!(walks.ending, Ending::Outside);
        return Ok(if is_certain { Ball::exactly(Float128::ONE, bits as usize + BALL_GUARD) } else { zero });
    }

    let least_weight = lattice.moves.iter().map(|(_, weight)| weight).min().expect("there is a move");
    let lightest_walk = Float128::quotient(least_weight, &lattice.divisor).pow(walks.steps).scaled(-1);
    let mut spare_bits = FIRST_SPARE_BITS;
    while spare_bits <= MOST_SPARE_BITS {
        let (sum, fence_error) = Expansion::new(walks, &walls, bits, spare_bits)?.sum(needed_bits, budget)?;
        let whole = sum.widened(fence_error);
        let found_bits = -sum.log10_error() * LOG2_10;
        if whole.upper_bound() < lightest_walk {
            return Ok(zero);
        } else if fence_error.over(sum.upper_bound()).log2() > -needed_bits - 1.0 {
            return Err(NO_REFLECTION);
        } else if found_bits >= bits.max(needed_bits + 1.0) {
            return Ok(whole);
        }
        spare_bits +=
            if found_bits > 1.0 { bits - found_bits + FIRST_SPARE_BITS } else { bits.max(spare_bits) };
    }
    Err(Failure::Declined("its terms cancel too far"))
}

/// Whether no walk can end in the target, whatever the walls. Modes would cancel to nothing there, and never show that it is 0.
fn misses(walks: Walks) -> Attempt<bool> {
    const MOST_TESTED_CELLS: f64 = 256.0;
    let Walks { lattice, steps, periods, .. } = walks;
    let period = |axis: usize| periods.get(axis).copied().flatten();
    let target = walks.target();
    let unrolled =
        Vec::from_iter((0..lattice.axes).map(|axis| period(axis).map_or(target[axis], |_| Span::ALL)));
    let coordinates = (0..lattice.axes).map(|axis| lattice.parts_along(axis)).collect();
    if saddle::Saddle::find(coordinates, vec![0.0; lattice.moves.len()], steps, unrolled)?.is_none() {
        return Ok(true);
    }
    let axes = Vec::from_iter((0..lattice.axes).filter(|&axis| target[axis] != Span::ALL));
    if periods.iter().all(Option::is_none)
        || axes.iter().map(|&axis| target[axis].len() as f64).product::<f64>() > MOST_TESTED_CELLS
    {
        return Ok(false);
    }
    // The walks end at k times one move, plus differences of moves and whole laps.
    let (first, _) = &lattice.moves[0];
    let differences = lattice
        .moves
        .iter()
        .map(|(step, _)| axes.iter().map(|&axis| (step[axis] - first[axis]).into()).collect());
    let lap = |&own: &usize| {
        period(own).map(|length| axes.iter().map(|&axis| (length * i128::from(axis == own)).into()).collect())
    };
    let ends = Sublattice::spanned_by(axes.len(), differences.chain(axes.iter().filter_map(lap)));
    let offsets = |&axis: &usize| {
        (target[axis].first..=target[axis].last)
            .map(|at| IBig::from(at - steps as i128 * i128::from(first[axis])))
            .collect()
    };
    Ok(choices(&Vec::from_iter(axes.iter().map(offsets)))
        .all(|cell| ends.coordinates(cell.into_iter().cloned().collect()).is_none()))
}

/// One choice of a term for each axis.
struct Choice {
    factor: Ball,
    integral: Integral,
    is_bound: bool,
    /// The share of its bound that could touch a fence.
    escape: Float128,
}

impl Choice {
    fn size(&self) -> Float128 {
        self.factor.upper_bound() * self.integral.bound.upper_bound()
    }
}

/// All the choices, at one precision.
struct Expansion<'a> {
    walks: Walks<'a>,
    walls: &'a [Walls],
    bits: f64,
    circle: Circle,
    one: Ball,
    weights: Vec<Ball>,
    terms: Vec<Vec<Term>>,
}

impl<'a> Expansion<'a> {
    fn new(walks: Walks<'a>, walls: &'a [Walls], bits: f64, spare_bits: f64) -> Attempt<Self> {
        let lattice = walks.lattice;
        let bits = bits + spare_bits;
        // A point takes half the bits of k on each axis, and the power takes them all.
        let step_bits = (walks.steps as f64).log2() * (1.0 + lattice.axes as f64 / 2.0);
        let circle = Circle::new((bits + step_bits + FIXED_POINT_GUARD) as usize);
        let one = Ball::exactly(Float128::ONE, circle.fixed.bits + BALL_GUARD);
        let weight = |(_, weight): &(_, dashu_int::UBig)| {
            Ball::from_ratio(&Ratio::from_parts(weight.clone().into(), lattice.divisor.clone()), one.bits())
        };
        let of_axis = |(axis, walls)| terms::of_axis(walks, axis, walls, bits, &circle, &one);
        let terms = Vec::from_iter(walls.iter().enumerate().map(of_axis));
        if terms.iter().map(|terms| terms.len() as f64).product::<f64>() > MOST_CHOICES {
            return Err(Failure::Declined("its walls have too many images"));
        }
        Ok(Self {
            walks,
            walls,
            bits,
            weights: lattice.moves.iter().map(weight).collect(),
            terms,
            circle,
            one,
        })
    }

    /// The sum, and a bound on what the walks that touch a fence have added to it.
    fn sum(&self, needed_bits: f64, budget: &Budget) -> Attempt<(Ball, Float128)> {
        let mut all = Vec::new();
        let is_outside = matches!(self.walks.ending, Ending::Outside);
        let is_mode = |term: &Term| matches!(term.kind, Kind::Mode(_));
        // One less the start's own term is a sum over the boxes around the inside, so that nothing cancels.
        let skips_first = is_outside && !self.terms.iter().flatten().any(is_mode);
        for terms in choices(&self.terms).skip(skips_first.into()) {
            budget.check()?;
            all.extend(self.choice(&terms)?.map(|choice| match is_outside {
                true => Choice { factor: choice.factor.negated(), ..choice },
                false => choice,
            }));
        }
        for terms in self.boxes_around().iter().filter(|_| skips_first) {
            all.extend(self.choice(&Vec::from_iter(terms))?);
        }
        let mut fence_error: Float128 = all.iter().map(|choice| choice.size() * choice.escape).sum();
        let mut sum = Ball::exactly(
            if is_outside && !skips_first { Float128::ONE } else { Float128::ZERO },
            self.one.bits(),
        );
        if is_outside && self.walls.iter().any(|walls| matches!(walls, Walls::Fences(_))) {
            fence_error += self
                .choice(&Vec::from_iter(self.terms.iter().map(|terms| &terms[0])))?
                .map_or(Float128::ZERO, |own| own.escape);
        }
        let Some(largest) = all.iter().max_by_key(|choice| choice.size()) else {
            return Ok((sum, fence_error));
        };
        let most = sum.upper_bound() + all.iter().map(Choice::size).sum();
        if fence_error.over(most).log2() > -needed_bits {
            return Err(NO_REFLECTION);
        }
        let allowed = largest.size().scaled(-((self.bits + largest.integral.dilution_bits()) as i128));
        for choice in &all {
            let size = choice.size();
            if choice.is_bound || size <= allowed {
                sum = sum.widened(size);
            } else {
                let share = choice.integral.share((size / allowed).log2() * LN_2, &self.circle, budget)?;
                sum = sum.plus(&choice.factor.times(&choice.integral.bound).times(&share));
            }
        }
        Ok((sum, fence_error))
    }

    /// The boxes that make up the outside: beyond a wall of one axis, and within those of the axes before it.
    fn boxes_around(&self) -> Vec<Vec<Term>> {
        let inside = self.walks.inside;
        let mut boxes = Vec::new();
        for (axis, span) in inside.iter().enumerate() {
            for beyond in
                [Span { last: span.first - 1, ..Span::ALL }, Span { first: span.last + 1, ..Span::ALL }]
            {
                let spans =
                    inside[..axis].iter().copied().chain([beyond]).chain(std::iter::repeat(Span::ALL));
                let term = |span| Term { factor: self.one.clone(), kind: Kind::Free(span), is_bound: false };
                boxes.push(spans.take(inside.len()).map(term).collect());
            }
        }
        boxes
    }

    /// `None` where it is zero.
    fn choice(&self, terms: &[&Term]) -> Attempt<Option<Choice>> {
        let is_bound = terms.iter().any(|term| term.is_bound);
        let mut merged: BTreeMap<Vec<i128>, Ball> = BTreeMap::new();
        for ((step, _), weight) in self.walks.lattice.moves.iter().zip(&self.weights) {
            let mut weight = weight.clone();
            let mut free_parts = Vec::new();
            for (term, &part) in terms.iter().zip(step) {
                match &term.kind {
                    Kind::Free(_) => free_parts.push(part.into()),
                    Kind::Mode(factors) if part != 0 => {
                        weight = weight.times(&factors[usize::from(part > 0)])
                    }
                    Kind::Mode(_) => {}
                }
            }
            let weight = if is_bound { weight.abs() } else { weight };
            merged.entry(free_parts).and_modify(|sum| *sum = sum.plus(&weight)).or_insert(weight);
        }
        let span = |(term, walls): (&&Term, &'a Walls)| {
            if let Kind::Free(span) = term.kind { Some((span, walls)) } else { None }
        };
        let (target, walls): (Vec<Span>, Vec<&Walls>) = terms.iter().zip(self.walls).filter_map(span).unzip();
        let coordinates = Vec::from_iter(
            (0..target.len()).map(|axis| Vec::from_iter(merged.keys().map(|parts| parts[axis]))),
        );
        // A mode whose weights vanish is only bounded, since they have no ratios.
        let size: Float128 = merged.values().map(Ball::upper_bound).sum();
        let vanishes = size.exponent() < -(self.circle.fixed.bits as i128) / 2;
        let least = |weight: &Ball| {
            if vanishes { Ball::exactly(weight.upper_bound(), weight.bits()) } else { weight.clone() }
        };
        let weights = Vec::from_iter(merged.values().map(least));
        let Some(integral) =
            Integral::new(coordinates.clone(), &weights, self.walks.steps, target, self.walks.periods)?
        else {
            return Ok(None);
        };
        let escape = |(parts, walls): (&Vec<i128>, &Walls)| match walls {
            Walls::Fences(inside) => integral.escape(parts, *inside),
            Walls::None | Walls::Mirrors(_) => Float128::ZERO,
        };
        let escape = coordinates.iter().zip(walls).map(escape).sum();
        let factor = terms.iter().fold(self.one.clone(), |factor, term| factor.times(&term.factor));
        Ok(Some(Choice { factor, integral, is_bound: is_bound || vanishes, escape }))
    }
}
