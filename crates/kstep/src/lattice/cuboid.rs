//! Boxes of cells, and sets of them.

use std::ops::{Deref, DerefMut};

use super::Span;

/// A span for each axis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Cuboid(Vec<Span>);

impl Deref for Cuboid {
    type Target = [Span];

    fn deref(&self) -> &[Span] {
        &self.0
    }
}

impl DerefMut for Cuboid {
    fn deref_mut(&mut self) -> &mut [Span] {
        &mut self.0
    }
}

impl FromIterator<Span> for Cuboid {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        Self(spans.into_iter().collect())
    }
}

impl Cuboid {
    pub(crate) fn everywhere(axes: usize) -> Self {
        Self(vec![Span::ALL; axes])
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.iter().any(|span| span.is_empty())
    }

    pub(crate) fn holds_origin(&self) -> bool {
        self.iter().all(|span| span.holds(Span::point(0)))
    }

    pub(crate) fn seen_from(&self, cell: &[i64]) -> Self {
        self.iter().zip(cell).map(|(span, &at)| span.from(at.into())).collect()
    }

    pub(crate) fn meet(&self, other: &Self) -> Self {
        self.iter().zip(other.iter()).map(|(span, &other)| span.meet(other)).collect()
    }

    pub(crate) fn meets_any(&self, others: &[Self]) -> bool {
        others.iter().any(|other| !self.meet(other).is_empty())
    }

    /// Its cells that are in none of some others, as boxes that share none.
    pub(crate) fn without<'a>(&self, others: impl IntoIterator<Item = &'a Self>) -> Vec<Self> {
        let whole = Vec::from_iter((!self.is_empty()).then(|| self.clone()));
        others
            .into_iter()
            .fold(whole, |parts, other| parts.into_iter().flat_map(|part| part.around(other)).collect())
    }

    fn around(mut self, other: &Self) -> Vec<Self> {
        if self.meet(other).is_empty() {
            return vec![self];
        }
        let mut parts = Vec::new();
        for (axis, other) in other.iter().enumerate() {
            let own = self[axis];
            for beside in [Span { last: other.first - 1, ..own }, Span { first: other.last + 1, ..own }] {
                self[axis] = beside;
                parts.extend((!beside.is_empty()).then(|| self.clone()));
            }
            self[axis] = own.meet(*other);
        }
        parts
    }

    /// The cells of some boxes, as boxes that share none.
    pub(crate) fn disjoint(cuboids: &[Self]) -> Vec<Self> {
        cuboids.iter().enumerate().flat_map(|(index, cuboid)| cuboid.without(&cuboids[..index])).collect()
    }
}
