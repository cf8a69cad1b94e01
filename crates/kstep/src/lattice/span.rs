//! A range of coordinates on one axis.

/// It holds both its ends, and is empty if they are out of order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub first: i128,
    pub last: i128,
}

impl Span {
    /// Stands for no end. Any coordinate beyond half of it does too.
    pub(crate) const ENDLESS: i128 = 1 << 120;
    pub(crate) const ALL: Self = Self { first: -Self::ENDLESS, last: Self::ENDLESS };

    pub(crate) fn point(at: i128) -> Self {
        Self { first: at, last: at }
    }

    /// The least that holds some coordinates.
    pub(crate) fn around(coordinates: impl Iterator<Item = i128> + Clone) -> Self {
        Self { first: coordinates.clone().min().unwrap_or(0), last: coordinates.max().unwrap_or(0) }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.first > self.last
    }

    pub(crate) fn is_point(self) -> bool {
        self.first == self.last
    }

    pub(crate) fn len(self) -> i128 {
        (self.last - self.first + 1).max(0)
    }

    pub(crate) fn has_first(self) -> bool {
        self.first > -Self::ENDLESS / 2
    }

    pub(crate) fn has_last(self) -> bool {
        self.last < Self::ENDLESS / 2
    }

    pub(crate) fn holds(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }

    pub(crate) fn meet(self, other: Self) -> Self {
        Self { first: self.first.max(other.first), last: self.last.min(other.last) }
    }

    /// The same as seen from a coordinate.
    pub(crate) fn from(self, origin: i128) -> Self {
        let moved = |end: i128, has_end: bool| if has_end { end - origin } else { end };
        Self { first: moved(self.first, self.has_first()), last: moved(self.last, self.has_last()) }
    }

    pub(crate) fn mirrored(self) -> Self {
        Self { first: -self.last, last: -self.first }
    }

    /// Where so many steps end, if each is within this.
    pub(crate) fn times(self, steps: u128) -> Self {
        Self { first: self.first * steps as i128, last: self.last * steps as i128 }
    }

    /// Where they pass through.
    pub(crate) fn swept(self, steps: u128) -> Self {
        Self { first: self.first.min(0), last: self.last.max(0) }.times(steps)
    }

    /// The whole numbers that a positive factor takes into it.
    pub(crate) fn over(self, factor: i128) -> Self {
        Self { first: -(-self.first).div_euclid(factor), last: self.last.div_euclid(factor) }
    }
}
