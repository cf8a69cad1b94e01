//! Tunnel states, which count how long the walker has been in a state.
//!
//! The user's own states come first, and stand for a dwell of 0. Then come the split states for each further dwell.

#[derive(Clone, Debug)]
pub(crate) struct Tunnels {
    /// The number of the user's states.
    pub named: usize,
    /// Those that are split, in ascending order.
    pub split: Vec<u32>,
    /// The dwell at which counting stops.
    pub depth: usize,
}

impl Tunnels {
    pub(crate) fn none(named: usize) -> Self {
        Self { named, split: Vec::new(), depth: 0 }
    }

    /// The number of states, those of the tunnels included.
    pub(crate) fn len(&self) -> usize {
        self.named + self.split.len() * self.depth
    }

    /// The user's state that a state is a part of.
    #[inline]
    pub(crate) fn owner(&self, state: usize) -> usize {
        state.checked_sub(self.named).map_or(state, |beyond| self.split[beyond % self.split.len()] as usize)
    }

    /// The part of a user's state in which a walker has this dwell.
    pub(crate) fn part(&self, owner: u32, dwell: usize) -> u32 {
        match (self.split.binary_search(&owner), dwell.min(self.depth)) {
            (Ok(rank), dwell @ 1..) => (self.named + (dwell - 1) * self.split.len() + rank) as u32,
            _ => owner,
        }
    }

    /// All the parts of a user's state.
    pub(crate) fn parts(&self, owner: u32) -> impl Iterator<Item = u32> + Clone {
        let depth = if self.split.binary_search(&owner).is_ok() { self.depth } else { 0 };
        (0..=depth).map(move |dwell| self.part(owner, dwell))
    }

    /// The part that a move between the user's states enters.
    pub(crate) fn entered(&self, from: u32, dwell: usize, to: u32) -> u32 {
        if to == from { self.part(to, dwell + 1) } else { to }
    }

    /// The user's states that have a part for this dwell.
    pub(crate) fn owners_at(&self, dwell: usize) -> impl Iterator<Item = u32> {
        let (all, split) = if dwell == 0 { (self.named as u32, &[][..]) } else { (0, &self.split[..]) };
        (0..all).chain(split.iter().copied())
    }
}
