//! The numbers of a table, each under the keys that say what it is.

use std::collections::HashMap;

use kstep::{State, Table};

use crate::axis::whole_label;
use crate::draw::font;

/// Each name of a pair is cut to this many times the size of its type.
const LONGEST_IN_PAIR: f64 = 8.4;

/// One number of a table. A row with a hazard holds two.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub key: Key<'a>,
    pub value: &'a kstep::Value,
}

/// A chart lays some parts of the key along its axes. What is left names a curve, panel or bar.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Key<'a> {
    pub start: Option<State<'a>>,
    pub step: Option<u64>,
    pub state: Option<State<'a>>,
    pub label: Option<&'a str>,
}

/// The part of a key that is laid out as a place on the board.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Start,
    State,
}

pub(super) const SURVIVAL: &str = "survival";
pub(super) const HAZARD: &str = "hazard";

pub(super) fn has_hazard(table: &Table) -> bool {
    table.columns().last().is_some_and(|header| header == HAZARD)
}

pub(super) fn entries(table: &Table) -> impl Iterator<Item = Entry<'_>> + Clone {
    let value_label = has_hazard(table).then_some(SURVIVAL);
    table.rows().flat_map(move |row| {
        let key = Key {
            start: row.start(),
            step: row.step(),
            state: row.state(),
            label: row.label().or(value_label),
        };
        let hazard = row.hazard().map(|value| Entry { key: Key { label: Some(HAZARD), ..key }, value });
        std::iter::once(Entry { key, value: row.value() }).chain(hazard)
    })
}

impl<'a> Key<'a> {
    /// Splits off the coordinates of a place. A fate such as `alive` has none.
    pub(super) fn split(self, place: Place) -> (Option<&'a [i64]>, Self) {
        let (state, rest) = match place {
            Place::Start => (self.start, Self { start: None, ..self }),
            Place::State => (self.state, Self { state: None, label: None, ..self }),
        };
        (if let Some(State::Cell(cell)) = state { Some(cell) } else { None }, rest)
    }

    /// The name under a header that says what kind of thing it is, such as `trial → paying`.
    pub(super) fn name(self) -> String {
        let end = self.state.map(state_name).or(self.label.map(String::from));
        let link = if self.state.is_some() { " → " } else { ": " };
        let mut ends: Vec<_> = self.start.map(state_name).into_iter().chain(end).collect();
        if ends.len() > 1 {
            // Shortening the pair as a whole would cut out the link.
            ends.iter_mut().for_each(|end| *end = font::shorten(end, 1.0, LONGEST_IN_PAIR));
        }
        let parts = [Some(ends.join(link)).filter(|_| !ends.is_empty()), self.step_name()];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// The name where it must stand alone, such as `from (0, 0), step 3`.
    pub(super) fn caption(self) -> String {
        let start = self.start.map(|start| format!("from {}", state_name(start)));
        let state = self.state.map(|state| format!("in {}", state_name(state)));
        let parts = [self.label.map(String::from), state, start, self.step_name()];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn step_name(self) -> Option<String> {
        self.step.map(|step| format!("step {}", whole_label(step.into())))
    }
}

fn state_name(state: State) -> String {
    match state {
        State::Cell(cell @ [_, _, ..]) => {
            format!("({})", cell.iter().map(i64::to_string).collect::<Vec<_>>().join(", "))
        }
        _ => state.to_string(),
    }
}

/// Distinct keys, numbered in the order in which they are met.
#[derive(Default)]
pub(super) struct Groups<'a> {
    pub keys: Vec<Key<'a>>,
    numbers: HashMap<Key<'a>, usize>,
    latest: usize,
}

impl<'a> Groups<'a> {
    pub(super) fn number(&mut self, key: Key<'a>) -> usize {
        // Millions of rows in a row may share a key, and comparing is cheaper than hashing.
        if self.keys.get(self.latest) != Some(&key) {
            self.latest = *self.numbers.entry(key).or_insert(self.keys.len());
            if self.latest == self.keys.len() {
                self.keys.push(key);
            }
        }
        self.latest
    }

    /// At most `most` evenly spaced groups that include the last: for each group, its place among them.
    pub(super) fn sample(&self, most: usize) -> Vec<Option<usize>> {
        let last = self.keys.len().saturating_sub(1);
        let least_stride = last.div_ceil(most - 1).max(1);
        // A stride of one digit and zeros picks round steps.
        let stride = least_stride.next_multiple_of(10_usize.pow(least_stride.ilog10()));
        (0..self.keys.len())
            .map(|group| (last - group).is_multiple_of(stride).then_some(group / stride))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_of_steps_is_evenly_spaced_and_ends_on_the_last() {
        let mut groups = Groups::default();
        for step in 1..=100 {
            groups.number(Key { step: Some(step), ..Key::default() });
        }
        let chosen: Vec<_> =
            (1..).zip(groups.sample(4)).filter_map(|(step, place)| Some((step, place?))).collect();
        assert_eq!(chosen, [(20, 0), (60, 1), (100, 2)]);
    }

    #[test]
    fn keys_are_named_from_their_parts() {
        let key = Key { start: Some(State::Cell(&[0, 1])), step: Some(3), ..Key::default() };
        assert_eq!(key.caption(), "from (0, 1), step 3");
        assert_eq!(Key { state: Some(State::Number(7)), step: None, ..key }.name(), "(0, 1) → 7");
    }
}
