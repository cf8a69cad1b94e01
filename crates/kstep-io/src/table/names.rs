//! The names met in a table, and those among them that look like slips of the pen.

use std::borrow::Cow;

use kstep::{Error, Result};
use rustc_hash::FxHashMap;

use super::index::Index;
use super::text::{self, quoted};

/// Tables with more names than this are written by programs, which spell them one way.
const MOST_PROOFREAD: usize = 50_000;

/// Distinct names, numbered from 0 in the order that they were met.
#[derive(Default)]
pub(crate) struct Names(Index);

impl Names {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// About how much memory they take.
    pub(crate) fn size(&self) -> usize {
        self.0.size()
    }

    pub(crate) fn get(&self, id: usize) -> Cow<'_, str> {
        String::from_utf8_lossy(self.0.get(id))
    }

    /// The number of the name in a cell. `likely` is tried first, since sorted tables repeat names.
    #[inline]
    pub(crate) fn find_near(&self, cell: &[u8], likely: usize) -> Option<usize> {
        let repeats = likely < self.len() && self.0.get(likely) == cell && cell.first() != Some(&b'\'');
        if repeats { Some(likely) } else { self.find(cell) }
    }

    /// The number of the name in a cell, if it has been met.
    #[inline]
    pub(crate) fn find(&self, cell: &[u8]) -> Option<usize> {
        if cell.first() != Some(&b'\'') {
            let known = self.0.find(cell);
            if known.is_some() || cell.is_ascii() {
                return known;
            }
        }
        self.0.find(text::name(cell).as_bytes())
    }

    /// The number of the name in a cell, which is added if it is new.
    pub(crate) fn add(&mut self, cell: &[u8]) -> Result<usize> {
        let name = text::name(cell);
        match self.0.find(name.as_bytes()) {
            Some(known) => Ok(known),
            None => check(&name).map(|()| self.0.push(name.as_bytes())),
        }
    }

    /// Pairs of names that differ only in case, spacing or a final point; the earlier comes first.
    pub(crate) fn twins(&self) -> Vec<(usize, usize)> {
        if self.len() > MOST_PROOFREAD {
            return Vec::new();
        }
        let mut first_of = FxHashMap::default();
        let pair = |id| (*first_of.entry(text::folded(&self.get(id))).or_insert(id), id);
        (0..self.len()).map(pair).filter(|(first, id)| first != id).collect()
    }

    /// Says how two twins differ.
    pub(crate) fn describe_twins(&self, (first, second): (usize, usize)) -> String {
        let (first, second) = (quoted(&self.get(first)), quoted(&self.get(second)));
        format!("{first} and {second} differ only in case, spacing or a point")
    }

    /// Warns of twins. They stay apart, since `Aa` and `AA` may well be two states.
    pub(crate) fn note_on(&self, twins: &[(usize, usize)]) -> Option<String> {
        twins.first().map(|&pair| format!("{}, and are read as two states", self.describe_twins(pair)))
    }
}

/// Refuses a name that cannot have been meant.
pub(crate) fn check(name: &str) -> Result<()> {
    if name.is_empty() {
        Err(Error::input("the name is missing; fill in every line, and unmerge any merged cells"))
    } else if name.contains(|letter: char| letter.is_control() && !letter.is_whitespace()) {
        Err(Error::input(format!("the name {} holds a control character; remove it", quoted(name))))
    } else {
        Ok(())
    }
}
