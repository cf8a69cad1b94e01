//! A proved lower bound on how fast a chain forgets its start, reversible or not.
//!
//! Let `pi` weigh the states. One step takes from `sum_j pi_j f_j^2` the energy
//!
//! ```text
//! E(f) = sum_ij c_ij (f_j - (P f)_i)^2,    c_ij = pi_i P_ij.
//! ```
//!
//! That is the energy of a network with a node for each row and each column, and the conductances c. Take a tree
//! of paths to a root, with r the resistance from it, and let an edge have the length `l = sqrt(r') - sqrt(r)`.
//! The lengths on the way to a node add up to its `sqrt(r)`. By the Cauchy-Schwarz inequality,
//!
//! ```text
//! sum_j pi_j (f_j - f_root)^2 <= C E(f),    C = the greatest (sqrt(r) + sqrt(r')) * (sum of pi sqrt(r) beyond the edge).
//! ```
//!
//! On a path this is Hardy's inequality, and C is within a factor of 4 of the best constant.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::system::System;
use crate::matrix::{OUT, Sparse};
use crate::number::{Float128, Ranged};

/// Covers the roundings of the sums, and vectors that are within 0.1% of those that are finally used.
const SAFETY: f64 = 0.98;

/// A node that has been reached, in the order of its resistance.
#[derive(PartialEq)]
struct Reached {
    resistance: Ranged,
    node: u32,
}

impl Eq for Reached {}

impl Ord for Reached {
    fn cmp(&self, other: &Self) -> Ordering {
        self.resistance.by_size(&other.resistance).then(self.node.cmp(&other.node))
    }
}

impl PartialOrd for Reached {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The network of a matrix with Perron root z and vectors l and h: `pi_i = l_i h_i` and `c_ij = l_i A_ij h_j / z`.
/// The nodes of the columns come first, and then those of the rows.
pub(super) struct Network<'a> {
    pub system: &'a System,
    pub transposed: &'a Sparse,
    pub root: Float128,
    pub left: &'a [Ranged],
    pub right: &'a [Ranged],
}

impl Network<'_> {
    /// `1 / C`, for a tree from each of some columns. It is 0 if they do not reach every other.
    pub(super) fn gap(&self, roots: impl Iterator<Item = usize>) -> f64 {
        let size = self.system.size();
        let (order, parents) = self.shortest_paths(roots);
        if order.len() < 2 * size {
            return 0.0;
        }
        let mut lengths = vec![Ranged::ZERO; 2 * size];
        order.iter().for_each(|reached| lengths[reached.node as usize] = reached.resistance.sqrt());
        let mut loads =
            Vec::from_iter((0..size).map(|state| self.left[state] * self.right[state] * lengths[state]));
        loads.resize(2 * size, Ranged::ZERO);
        let mut constant = 1.0f64;
        for node in
            order.iter().rev().map(|reached| reached.node as usize).filter(|&node| parents[node] != OUT)
        {
            let parent = parents[node] as usize;
            constant = constant.max((loads[node] * (lengths[node] + lengths[parent])).to_f64());
            loads[parent] = loads[parent] + loads[node];
        }
        SAFETY / constant
    }

    /// By Dijkstra's algorithm: the nodes in order, and the parent of each.
    fn shortest_paths(&self, roots: impl Iterator<Item = usize>) -> (Vec<Reached>, Vec<u32>) {
        let size = self.system.size();
        let weights = Vec::from_iter(self.system.weights.iter().map(|&weight| Ranged::from(weight)));
        let root = Ranged::from(self.root);
        let mut least = vec![None; 2 * size];
        let mut parents = vec![OUT; 2 * size];
        let mut queue = BinaryHeap::new();
        for node in roots {
            least[node] = Some(Ranged::ZERO);
            queue.push(Reverse(Reached { resistance: Ranged::ZERO, node: node as u32 }));
        }
        let mut order = Vec::with_capacity(2 * size);
        while let Some(Reverse(reached)) = queue.pop() {
            let node = reached.node as usize;
            if least[node] != Some(reached.resistance) {
                continue;
            }
            let is_column = node < size;
            let edges =
                if is_column { self.transposed.row(node) } else { self.system.pattern.row(node - size) };
            for (other, id) in edges.map(|(other, id)| (other as usize, id as usize)) {
                let [row, column] = if is_column { [other, node] } else { [node - size, other] };
                let next = if is_column { size + other } else { other };
                let resistance =
                    reached.resistance + root / (self.left[row] * weights[id] * self.right[column]);
                if least[next].is_none_or(|known: Ranged| resistance.by_size(&known).is_lt()) {
                    least[next] = Some(resistance);
                    parents[next] = reached.node;
                    queue.push(Reverse(Reached { resistance, node: next as u32 }));
                }
            }
            order.push(reached);
        }
        (order, parents)
    }
}
