//! A state's signature: its weight into each class.

use crate::matrix::{OUT, Sparse};
use crate::number::Modulus;

/// A matrix whose values stand as residues.
#[derive(Clone, Copy)]
pub(super) struct Weighted<'a> {
    pub matrix: &'a Sparse,
    /// The states whose rows count.
    pub moving: &'a [bool],
    pub weights: &'a [u64],
    pub modulus: Modulus,
}

impl Weighted<'_> {
    /// The states that a state moves to, with the weights.
    #[inline]
    pub(super) fn row(&self, state: usize) -> impl Iterator<Item = (usize, u64)> + Clone {
        let mut span = self.matrix.span(state);
        if !self.moving[state] {
            span.end = span.start;
        } else if self.matrix.targets(state).last() == Some(&OUT) {
            span.end -= 1;
        }
        let entries = self.matrix.columns[span.clone()].iter().zip(&self.matrix.ids[span]);
        entries.map(|(&target, &id)| (target as usize, self.weights[id as usize]))
    }

    /// A hash of a state's signature, given a [`Weighted::key`] for the class of each state. It is
    /// linear in the weights, so it does not matter how they are spread within a class.
    #[inline]
    pub(super) fn hash(&self, state: usize, key: impl Fn(usize) -> u64) -> u64 {
        self.modulus.dot(self.row(state).map(|(target, weight)| (weight, key(target))))
    }

    /// A residue that looks random. The finaliser is that of SplitMix64.
    #[inline]
    pub(super) fn key(&self, seed: u64) -> u64 {
        let seed = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let seed = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let seed = (seed ^ seed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (seed ^ seed >> 31) >> ((self.modulus.get() - 1).leading_zeros() + 1)
    }
}

/// Compares signatures term by term, since equal hashes prove nothing.
pub(super) struct Comparer<'a> {
    graph: Weighted<'a>,
    /// For each class, the difference of two signatures. All zero between comparisons.
    differences: Vec<u64>,
}

impl<'a> Comparer<'a> {
    pub(super) fn new(graph: Weighted<'a>) -> Self {
        Self { graph, differences: vec![0; graph.moving.len()] }
    }

    /// Moves to states whose class is [`OUT`] do not count.
    #[inline]
    pub(super) fn agree(&mut self, first: usize, second: usize, classes: &[u32]) -> bool {
        let (graph, mut open) = (self.graph, 0);
        let mut note = |target: usize, weight: u64| {
            if let Some(difference) = self.differences.get_mut(classes[target] as usize) {
                let before = std::mem::replace(difference, graph.modulus.add(*difference, weight));
                open += isize::from(*difference != 0) - isize::from(before != 0);
            }
        };
        graph.row(first).for_each(|(target, weight)| note(target, weight));
        graph.row(second).for_each(|(target, weight)| note(target, graph.modulus.get() - weight));
        if open != 0 {
            let touched = graph.row(first).chain(graph.row(second)).map(|(target, _)| classes[target]);
            touched.filter(|&class| class != OUT).for_each(|class| self.differences[class as usize] = 0);
        }
        open == 0
    }
}
