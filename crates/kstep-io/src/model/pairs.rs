//! Which pairs of states a transition file lists, and how often.
//!
//! Reward files are checked against this, since one that belongs to another model would otherwise
//! give a wrong answer in silence.

use std::collections::BTreeMap;

use kstep::{Error, Number, Result};

use crate::ReadOptions;

/// The pairs of a file whose sources ascend.
#[derive(Default)]
pub(super) struct Pairs {
    options: ReadOptions,
    added: usize,
    /// For each source before the open one, the end of its part of `targets`.
    ends: Vec<u32>,
    /// Distinct and ascending for each source.
    targets: Vec<u32>,
    /// The target, the line and the value of each transition of the open source.
    open: Vec<(u32, u64, Number)>,
    repeats: BTreeMap<(usize, usize), Repeat>,
    /// The first line whose source is below the one before. Nothing is recorded from there on.
    disorder: Option<u64>,
}

/// A pair that is listed more than once.
pub(super) struct Repeat {
    pub second_line: u64,
    /// In the order of the file.
    pub values: Vec<Number>,
}

impl Pairs {
    pub(super) fn new(options: &ReadOptions) -> Self {
        Self { options: options.clone(), ..Self::default() }
    }

    #[inline]
    pub(super) fn add(&mut self, from: usize, to: usize, value: &Number, line: u64) -> Result<()> {
        if from < self.ends.len() {
            self.disorder.get_or_insert(line);
        } else if self.disorder.is_none() {
            self.close_before(from);
            self.open.push((to as u32, line, value.clone()));
        }
        self.added += 1;
        if self.added.is_multiple_of(1 << 12) { self.check_memory() } else { Ok(()) }
    }

    /// The chain's builder counts only its own entries, and a long row or a repeat takes far more here.
    #[cold]
    fn check_memory(&self) -> Result<()> {
        let repeated =
            if self.disorder.is_none() { self.added - self.targets.len() - self.open.len() } else { 0 };
        let extra = 128 * self.open.len() + 200 * self.repeats.len() + 16 * repeated;
        if extra < 1 << 20 {
            return Ok(());
        }
        self.options.reserve(
            (24 * self.added + extra) as f64,
            &format!("a chain of {} transitions or more", self.added),
        )
    }

    /// Says that the sources below this one have no more transitions.
    #[inline]
    pub(super) fn close_before(&mut self, source: usize) {
        if source <= self.ends.len() {
            return;
        }
        if self.open.is_sorted_by(|a, b| a.0 < b.0) {
            self.targets.extend(self.open.iter().map(|entry| entry.0));
        } else {
            self.open.sort_unstable_by_key(|entry| (entry.0, entry.1));
            for same in self.open.chunk_by(|a, b| a.0 == b.0) {
                self.targets.push(same[0].0);
                if let [(to, ..), (_, second_line, _), ..] = *same {
                    let values = same.iter().map(|entry| entry.2.clone()).collect();
                    self.repeats.insert((self.ends.len(), to as usize), Repeat { second_line, values });
                }
            }
        }
        self.open.clear();
        self.ends.resize(source, self.targets.len() as u32);
    }

    /// Refuses a file whose sources do not ascend.
    #[inline]
    pub(super) fn require_order(&self) -> Result<()> {
        self.disorder.map_or(Ok(()), |line| {
            Err(Error::input(format!(
                "the source on line {line} of the transitions is below the one before it; sort them by source"
            )))
        })
    }

    /// How many distinct pairs there are.
    pub(super) fn len(&self) -> usize {
        self.targets.len()
    }

    /// The position of a pair among the distinct ones, if it is listed.
    pub(super) fn position(&self, from: usize, to: usize) -> Option<usize> {
        let start = from.checked_sub(1).map_or(0, |before| self.ends[before]) as usize;
        Some(start + self.targets[start..self.ends[from] as usize].binary_search(&(to as u32)).ok()?)
    }

    pub(super) fn repeats(&self) -> &BTreeMap<(usize, usize), Repeat> {
        &self.repeats
    }
}
