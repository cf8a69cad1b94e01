//! The symbolic analysis of a multifrontal elimination (Duff and Reid, 1983).
//!
//! The unknowns are ordered by [`dissection`] where that suits, and otherwise by approximate minimum degree
//! (Amestoy, Davis and Duff, 1996). The later unknowns that pivot p touches in the factors of `M + M'` are
//!
//! ```text
//! structure(p) = { q > p : q is a neighbour of p, or is in structure(c) for a child c of p }
//! ```
//!
//! where the parent of c is the first member of its structure. Consecutive pivots with nearly the
//! same structure share a dense front. All of this is exact, and depends on the pattern alone, so it
//! serves every arithmetic and any weights.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::{MMatrix, dissection};
use crate::budget::room_for_threads;

/// A matrix this small is one front, in its own order.
const LARGEST_DENSE: usize = 16;
/// A front may hold this many explicit zeros, and one more for so many of its entries.
const FREE_ZEROS: usize = 8;
const ENTRIES_A_ZERO: usize = 16;
const NONE: u32 = u32::MAX;
/// The ordering and the assembly tree take about as much memory as so many numbers of the factors.
const WORKSPACE_AN_UNKNOWN: f64 = 10.0;
const WORKSPACE_AN_ENTRY: f64 = 2.5;
/// The limits are asked about after so many pivots, and when the factors have grown by this ratio.
const PIVOTS_A_CHECK: usize = 1 << 13;
const GROWTH_A_CHECK: f64 = 1.05;
/// A matrix with fewer entries is ordered in a moment.
const FEWEST_ORDERED_APART: usize = 200_000;
/// With room for fewer threads than this, a thread's address space is better kept for the factors.
const AMPLE_THREADS: usize = 4;
const CHECK_EVERY: Duration = Duration::from_millis(20);

/// Consecutive pivots that are eliminated in one dense matrix.
pub(super) struct Front {
    pub pivots: usize,
    /// Positions in the order, ascending: the pivots, then the later unknowns that they touch.
    pub members: Vec<u32>,
    /// The fronts whose contribution blocks are added into this one.
    pub children: Vec<usize>,
}

impl Front {
    /// The rows and columns of its contribution block.
    pub(super) fn remaining(&self) -> &[u32] {
        &self.members[self.pivots..]
    }
}

pub(crate) struct Symbolic {
    /// The unknown at each position.
    pub(super) order: Vec<u32>,
    /// The position of each unknown.
    pub(super) position: Vec<u32>,
    /// Children come before their parents.
    pub(super) fronts: Vec<Front>,
    /// About the most numbers that the factors and the open front hold at once.
    pub peak_entries: f64,
}

impl Symbolic {
    /// Gives up once `peak_entries` no longer `fits`. That is asked often enough to look at the time too.
    /// The second matrix has the pattern transposed.
    pub(crate) fn new<T: Copy>(
        matrix: &MMatrix<T>,
        transposed: &MMatrix<T>,
        fits: impl Fn(f64) -> bool,
    ) -> Option<Self> {
        let size = matrix.size();
        if size <= LARGEST_DENSE {
            let order: Vec<u32> = (0..size as u32).collect();
            let fronts = vec![Front { pivots: size, members: order.clone(), children: Vec::new() }];
            return Some(Self { position: order.clone(), order, fronts, peak_entries: 0.0 });
        }
        if !fits(WORKSPACE_AN_UNKNOWN * size as f64 + WORKSPACE_AN_ENTRY * matrix.columns.len() as f64) {
            return None;
        }
        let order =
            dissection::order(matrix, transposed).or_else(|| minimum_degree_order(matrix, || fits(0.0)))?;
        let mut position = vec![0; size];
        for (index, &unknown) in (0..).zip(&order) {
            position[unknown as usize] = index;
        }

        let mut tree = AssemblyTree::new(size);
        let mut peak_entries = 0.0f64;
        let mut checked_entries = 0.0;
        for (pivot, &unknown) in order.iter().enumerate() {
            if pivot % PIVOTS_A_CHECK == PIVOTS_A_CHECK - 1 || peak_entries > GROWTH_A_CHECK * checked_entries
            {
                checked_entries = fits(peak_entries).then_some(peak_entries)?;
            }
            let neighbours = matrix.row(unknown as usize).chain(transposed.row(unknown as usize));
            tree.find_structure(pivot, neighbours.map(|(other, _)| position[other]));
            if tree.join_open_front(pivot) {
                continue;
            }
            tree.close_front(pivot);
            peak_entries = peak_entries.max(tree.factor_entries + tree.structure.len().pow(2) as f64);
            tree.open_front(pivot);
        }
        let mut fronts = tree.fronts;
        fronts.last_mut()?.members.sort_unstable();
        fits(peak_entries).then_some(Self { order, position, fronts, peak_entries })
    }

    /// The number of multiplications that the elimination takes.
    pub(crate) fn products(&self) -> f64 {
        let cube = |side: usize| (side as f64).powi(3);
        self.fronts
            .iter()
            .map(|front| (cube(front.members.len()) - cube(front.remaining().len())) / 3.0)
            .sum()
    }
}

/// The library's routine cannot be stopped. So a large matrix is ordered on a thread of its own, which is
/// left to end by itself once the order is no longer wanted.
fn minimum_degree_order<T: Copy>(matrix: &MMatrix<T>, is_wanted: impl Fn() -> bool) -> Option<Vec<u32>> {
    // The library asserts that there is an entry for each row, and with fewer there is little to fill.
    if matrix.columns.len() < matrix.size() {
        return Some((0..matrix.size() as u32).collect());
    }
    let ordering = || {
        let widen = |numbers: &[u32]| numbers.iter().map(|&number| number as usize).collect::<Vec<_>>();
        let size = matrix.size();
        let row_starts = widen(&matrix.row_starts);
        let columns = widen(&matrix.columns);
        move || match amd::order(size, &row_starts, &columns, &amd::Control::default()) {
            Ok((order, ..)) => order.into_iter().map(|unknown| unknown as u32).collect(),
            Err(_) => (0..size as u32).collect(),
        }
    };
    if matrix.columns.len() < FEWEST_ORDERED_APART || room_for_threads() < AMPLE_THREADS {
        return Some(ordering()());
    }
    let (sender, receiver) = mpsc::channel();
    let order = ordering();
    // A thread that cannot be started drops the sender.
    drop(std::thread::Builder::new().spawn(move || sender.send(order())));
    loop {
        match receiver.recv_timeout(CHECK_EVERY) {
            Ok(order) => return Some(order),
            Err(RecvTimeoutError::Timeout) if is_wanted() => {}
            Err(RecvTimeoutError::Timeout) => return None,
            Err(RecvTimeoutError::Disconnected) => return Some(ordering()()),
        }
    }
}

/// The fronts so far. The last one is open: pivots may still join it.
struct AssemblyTree {
    fronts: Vec<Front>,
    /// For each pivot, the closed fronts whose parent it is.
    children: Vec<Vec<usize>>,
    /// The structure of the current pivot, less what it inherits from the open front.
    structure: Vec<u32>,
    /// For each position, the last pivot whose structure held it.
    last_pivot: Vec<u32>,
    /// For each position, the last front that held it.
    last_front: Vec<u32>,
    /// The explicit zeros of the open front.
    zeros: usize,
    /// The entries of L and U in the closed fronts.
    factor_entries: f64,
}

impl AssemblyTree {
    fn new(size: usize) -> Self {
        Self {
            fronts: Vec::new(),
            children: vec![Vec::new(); size],
            structure: Vec::new(),
            last_pivot: vec![NONE; size],
            last_front: vec![NONE; size],
            zeros: 0,
            factor_entries: 0.0,
        }
    }

    fn find_structure(&mut self, pivot: usize, neighbours: impl Iterator<Item = u32>) {
        let inherited = self.children[pivot].iter().flat_map(|&child| self.fronts[child].remaining());
        self.structure.clear();
        for later in neighbours.chain(inherited.copied()).filter(|&other| other as usize > pivot) {
            if self.last_pivot[later as usize] != pivot as u32 {
                self.last_pivot[later as usize] = pivot as u32;
                self.structure.push(later);
            }
        }
    }

    /// Relaxed amalgamation: the pivot joins the open front if that holds it already, and gains few zeros.
    fn join_open_front(&mut self, pivot: usize) -> bool {
        let index = (self.fronts.len() as u32).wrapping_sub(1);
        let Some(front) = self.fronts.last_mut() else { return false };
        let new_members = self.structure.iter().filter(|&&later| self.last_front[later as usize] != index);
        let zeros = self.zeros + new_members.count() * front.pivots;
        let most_zeros = FREE_ZEROS + front.pivots * front.members.len() / ENTRIES_A_ZERO;
        if self.last_front[pivot] != index || zeros > most_zeros {
            return false;
        }
        for &later in &self.structure {
            if self.last_front[later as usize] != index {
                self.last_front[later as usize] = index;
                front.members.push(later);
            }
        }
        front.children.extend(std::mem::take(&mut self.children[pivot]));
        front.pivots += 1;
        self.zeros = zeros;
        true
    }

    /// Hands the open front to its parent, which may be the current pivot.
    fn close_front(&mut self, pivot: usize) {
        let Some(index) = self.fronts.len().checked_sub(1) else { return };
        let front = &mut self.fronts[index];
        front.members.sort_unstable();
        self.factor_entries += 2.0 * (front.pivots * front.members.len()) as f64;
        let [parent, others @ ..] = front.remaining() else { return };
        self.children[*parent as usize].push(index);
        if *parent as usize == pivot {
            self.structure
                .extend(others.iter().filter(|&&later| self.last_pivot[later as usize] != pivot as u32));
        }
    }

    fn open_front(&mut self, pivot: usize) {
        for &later in &self.structure {
            self.last_front[later as usize] = self.fronts.len() as u32;
        }
        let members = [&[pivot as u32], &self.structure[..]].concat();
        let children = std::mem::take(&mut self.children[pivot]);
        self.fronts.push(Front { pivots: 1, members, children });
        self.zeros = 0;
    }
}
