//! A sparse matrix laid out for products with a dense vector.
//!
//! Within each window of states, rows are sorted by length. The inner loop then has a fixed
//! length, so it is unrolled and never mispredicted. The product is bound by memory, so an entry
//! holds only the number of its value, in one or two bytes, wherever the values are few enough.

#![allow(unsafe_code)]

use crate::budget::Budget;
use crate::matrix::{Sparse, members, within};
use crate::ring::Ring;

const WINDOW: usize = 2048;
/// Less work than this is not worth a thread.
const TASK: usize = 100_000;

pub(super) struct Gather<R: Ring> {
    ring: R,
    size: usize,
    windows: Vec<Window>,
    /// Every entry is below `size`.
    columns: Vec<u32>,
    weights: Weights<R::Item>,
    pub longest: usize,
}

struct Window {
    first_entry: usize,
    /// The live rows, counted from the start of the window.
    rows: Vec<u16>,
    /// A length, and the number of rows that have it.
    groups: Vec<(u32, u32)>,
}

enum Weights<T> {
    Few {
        ids: Vec<u8>,
        table: Box<[T; 256]>,
    },
    /// Every id is a position in the table.
    Several {
        ids: Vec<u16>,
        table: Vec<T>,
    },
    Many(Vec<T>),
}

impl<R: Ring> Gather<R> {
    pub(super) fn new(ring: R, matrix: &Sparse, live: &[bool], transposed: bool, items: &[R::Item]) -> Self {
        let size = matrix.size();
        assert_eq!(live.len(), size);
        let inside = |state: usize| matrix.row(state).filter(|entry| within(live, entry.0));
        // First each row's length, then the position of its next entry.
        let mut cursor = vec![0u32; size];
        members(live).for_each(|state| match transposed {
            true => inside(state).for_each(|(column, _)| cursor[column as usize] += 1),
            false => cursor[state] = inside(state).count() as u32,
        });
        let (mut entries, longest) = (0, cursor.iter().max().copied().unwrap_or(0) as usize);
        let window = |(live, cursor): (&[bool], &mut [u32])| {
            let mut rows: Vec<u16> = members(live).map(|row| row as u16).collect();
            rows.sort_by_key(|&row| cursor[row as usize]);
            let same = rows.chunk_by(|&a, &b| cursor[a as usize] == cursor[b as usize]);
            let groups = same.map(|same| (cursor[same[0] as usize], same.len() as u32)).collect();
            let first_entry = entries;
            rows.iter().for_each(|&row| {
                entries += std::mem::replace(&mut cursor[row as usize], entries as u32) as usize
            });
            Window { first_entry, rows, groups }
        };
        let windows = live.chunks(WINDOW).zip(cursor.chunks_mut(WINDOW)).map(window).collect();
        let mut columns = vec![0; entries];
        let mut weights = match items.len() {
            ..=256 => {
                let table = std::array::from_fn(|id| items.get(id).cloned().unwrap_or(ring.zero()));
                Weights::Few { ids: vec![0; entries], table: Box::new(table) }
            }
            257..=65536 => Weights::Several { ids: vec![0; entries], table: items.to_vec() },
            _ => Weights::Many(vec![ring.zero(); entries]),
        };
        members(live).for_each(|state| {
            for (column, id) in inside(state) {
                let (row, column) =
                    if transposed { (column as usize, state as u32) } else { (state, column) };
                let at = cursor[row] as usize;
                (cursor[row], columns[at]) = (cursor[row] + 1, column);
                match &mut weights {
                    Weights::Few { ids, .. } => ids[at] = id as u8,
                    Weights::Several { ids, table } => {
                        assert!((id as usize) < table.len());
                        ids[at] = id as u16;
                    }
                    Weights::Many(weights) => weights[at] = items[id as usize].clone(),
                }
            }
        });
        Self { ring, size, windows, columns, weights, longest }
    }

    /// Sets the live entries of `out` to the product with `vector`.
    pub(super) fn apply(&self, vector: &[R::Item], out: &mut [R::Item], budget: &Budget) {
        assert_eq!(vector.len(), self.size);
        let run = |(windows, out): (&[Window], &mut [R::Item])| {
            for (window, out) in windows.iter().zip(out.chunks_mut(WINDOW)) {
                let first = window.first_entry;
                match &self.weights {
                    Weights::Few { ids, table } => {
                        self.window(window, &ids[first..], |&id| &table[usize::from(id)], vector, out)
                    }
                    Weights::Several { ids, table } => {
                        // SAFETY: `new` checked every id against the table.
                        let weight = |&id: &u16| unsafe { table.get_unchecked(usize::from(id)) };
                        self.window(window, &ids[first..], weight, vector, out)
                    }
                    Weights::Many(weights) => {
                        self.window(window, &weights[first..], |weight| weight, vector, out)
                    }
                }
            }
        };
        let work = self.columns.len() * if R::HARDWARE { 1 } else { 8 };
        if work < 2 * TASK || budget.threads() == 1 {
            return run((&self.windows, out));
        }
        let share = self.windows.len().div_ceil((work / TASK).min(8 * budget.threads()));
        budget.for_each(self.windows.chunks(share).zip(out.chunks_mut(share * WINDOW)).collect(), run);
    }

    #[inline]
    fn window<'a, W>(
        &'a self,
        window: &Window,
        mut weights: &'a [W],
        weight: impl Fn(&'a W) -> &'a R::Item + Copy,
        vector: &'a [R::Item],
        out: &mut [R::Item],
    ) {
        let (mut columns, mut rows) = (&self.columns[window.first_entry..], &window.rows[..]);
        // SAFETY: `new` stores only columns that are live, so below `size`, and `apply` checked
        // that the vector has that length.
        let entry = |column: u32| unsafe { vector.get_unchecked(column as usize) };
        for &(length, count) in &window.groups {
            let (length, count) = (length as usize, count as usize);
            let group = &rows[..count];
            macro_rules! unrolled {
                ($($length:literal)*) => {
                    match length {
                        0 => group.iter().for_each(|&row| out[usize::from(row)] = self.ring.zero()),
                        $($length => {
                            let (columns, weights) = (columns.as_chunks::<$length>().0, weights.as_chunks::<$length>().0);
                            for ((&row, columns), weights) in group.iter().zip(columns).zip(weights) {
                                let terms = (0..$length).map(|at| (weight(&weights[at]), entry(columns[at])));
                                out[usize::from(row)] = self.ring.dot(terms);
                            }
                        })*
                        _ => {
                            let entries = columns.chunks_exact(length).zip(weights.chunks_exact(length));
                            for (&row, (columns, weights)) in group.iter().zip(entries) {
                                let term = move |at: usize| (weight(&weights[at]), entry(columns[at]));
                                out[usize::from(row)] = self.ring.long_dot(length, term);
                            }
                        }
                    }
                };
            }
            unrolled!(1 2 3 4 5 6 7 8);
            (rows, columns, weights) =
                (&rows[count..], &columns[length * count..], &weights[length * count..]);
        }
    }
}
