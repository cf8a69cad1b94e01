//! Straight walls, by the reflection principle.
//!
//! Let no move go more than one cell along an axis, and let each move up it weigh c times its mirror image. Then the
//! walks that touch a wall weigh `c^(s/2)` times all the walks from the start's image, s away. Between two walls,
//! the walks that touch them in turn n times have an image of order n, and
//!
//! ```text
//! the walks that stay inside = sum over the images of (-1)^n c^(s/2) * all the walks from there.
//! ```
//!
//! This is inclusion and exclusion, so the terms of the next order bound the rest.

use std::collections::BTreeMap;
use std::ops::{AddAssign, SubAssign};

use dashu_int::IBig;

use super::{Ending, Span, Walks};
use crate::number::Ratio;

/// The walls of one axis that some walk could touch and come back from.
pub(super) enum Walls {
    None,
    Mirrors(Mirrors),
    /// They cannot be reflected in, so only a walk that keeps far from them can be answered.
    Fences(Span),
}

pub(super) struct Mirrors {
    pub inside: Span,
    /// c.
    pub bias: Ratio,
}

pub(super) struct Image {
    /// s, which is even.
    pub shift: i128,
    /// n.
    pub order: u128,
}

impl Walks<'_> {
    pub(super) fn target(&self) -> &[Span] {
        match self.ending {
            Ending::In(target) => target,
            Ending::Outside | Ending::Beyond { .. } => self.inside,
        }
    }

    pub(super) fn walls(&self, axis: usize) -> Walls {
        let reach = self.lattice.reach(axis);
        let swept = reach.swept(self.steps);
        let Span { first, last } = self.inside[axis];
        let inside = Span {
            first: if swept.first < first { first } else { -Span::ENDLESS },
            last: if swept.last > last { last } else { Span::ENDLESS },
        };
        if reach.first >= 0 || reach.last <= 0 || inside == Span::ALL {
            return Walls::None;
        }
        let bias = self.bias(axis).filter(|_| reach == Span { first: -1, last: 1 });
        bias.map_or(Walls::Fences(inside), |bias| Walls::Mirrors(Mirrors { inside, bias }))
    }

    /// c, if all the moves along an axis have the same.
    fn bias(&self, axis: usize) -> Option<Ratio> {
        let moves = &self.lattice.moves;
        let mut common = None;
        for (step, weight) in moves.iter().filter(|(step, _)| step[axis] != 0) {
            let mut image = *step;
            image[axis] = -step[axis];
            let (_, other) = &moves[moves.binary_search_by_key(&image, |(step, _)| *step).ok()?];
            let bias = Ratio::from_parts(IBig::from(weight.clone()), other.clone());
            if step[axis] > 0 && *common.get_or_insert_with(|| bias.clone()) != bias {
                return None;
            }
        }
        common
    }
}

impl Mirrors {
    /// The distance from one wall to the other, if there are two.
    pub(super) fn width(&self) -> Option<i128> {
        (self.inside.has_first() && self.inside.has_last()).then(|| self.inside.len() + 1)
    }

    /// Those up to an order, with the start itself first.
    pub(super) fn images(&self, most_order: u128) -> impl Iterator<Item = Image> + use<> {
        let Span { first, last } = self.inside;
        let walls = [(self.inside.has_first(), first - 1, -1), (self.inside.has_last(), last + 1, 1)];
        let most_order = if self.width().is_some() { most_order } else { 1 };
        let width = self.width().unwrap_or(0);
        let of_order = move |order: u128| {
            walls.into_iter().filter(|&(exists, ..)| exists).map(move |(_, wall, outward)| {
                let laps = outward * width * (order / 2) as i128;
                Image { shift: 2 * if order % 2 == 1 { wall + laps } else { -laps }, order }
            })
        };
        std::iter::once(Image { shift: 0, order: 0 }).chain((1..=most_order).flat_map(of_order))
    }
}

/// The sum of some spans, each with a factor, as spans that share no coordinate.
pub(super) fn step_function<T>(terms: impl Iterator<Item = (Span, T)>) -> Vec<(Span, T)>
where
    T: Clone + Default + PartialEq + AddAssign + SubAssign,
{
    let mut changes: BTreeMap<i128, T> = BTreeMap::new();
    for (span, factor) in terms {
        *changes.entry(span.last + 1).or_default() -= factor.clone();
        *changes.entry(span.first).or_default() += factor;
    }
    let mut factor = T::default();
    let pieces = changes.iter().zip(changes.keys().skip(1)).map(|((&first, change), &end)| {
        factor += change.clone();
        (Span { first, last: end - 1 }, factor.clone())
    });
    pieces.filter(|(_, factor)| *factor != T::default()).collect()
}

/// Every way to pick one item from each list.
pub(super) fn choices<T>(lists: &[Vec<T>]) -> impl Iterator<Item = Vec<&T>> {
    let count: usize = lists.iter().map(Vec::len).product();
    (0..count).map(move |mut rest| {
        let mut choice = Vec::with_capacity(lists.len());
        for list in lists {
            choice.push(&list[rest % list.len()]);
            rest /= list.len();
        }
        choice
    })
}
