//! Tables of the same columns, one below another.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{KeyColumn, Level, Levels, StateList, Table, ValueColumn};

impl Table {
    /// The tables in turn, after some new keys that have a row for each. There must be at least one.
    pub(crate) fn stacked(cases: &[KeyColumn], tables: Vec<Self>) -> Self {
        let repeated = |case: &KeyColumn| {
            let codes = case
                .codes()
                .iter()
                .zip(&tables)
                .flat_map(|(&code, table)| std::iter::repeat_n(code, table.row_count()));
            case.clone().with_codes(codes.collect())
        };
        let key = |position: usize| {
            stacked_key(&Vec::from_iter(tables.iter().map(|table| &table.keys()[position])))
        };
        let keys = cases.iter().map(repeated).chain((0..tables[0].keys().len()).map(key));
        let values = tables[0].values().iter().enumerate().map(|(position, first)| {
            let rows = tables.iter().flat_map(|table| table.values()[position].column().iter());
            ValueColumn::new(first.header(), rows.map(|value| value.map(Cow::into_owned)).collect())
        });
        Self::new(keys.collect(), values.collect())
    }

    /// The same rows, in the order of the first so many keys and otherwise as they were.
    pub(crate) fn sorted_by_keys(self, count: usize) -> Self {
        let codes = |row: usize| self.keys()[..count].iter().map(move |key| key.codes()[row]);
        let mut rows = Vec::from_iter(0..self.row_count());
        rows.sort_by(|&one, &other| codes(one).cmp(codes(other)));
        let keys = self
            .keys()
            .iter()
            .map(|key| key.clone().with_codes(rows.iter().map(|&row| key.codes()[row]).collect()));
        let values = self.values().iter().map(|values| {
            ValueColumn::new(
                values.header(),
                rows.iter().map(|&row| values.column().value(row).map(Cow::into_owned)).collect(),
            )
        });
        Self::new(keys.collect(), values.collect())
    }
}

fn stacked_key(parts: &[&KeyColumn]) -> KeyColumn {
    let levels = union(&Vec::from_iter(parts.iter().map(|part| part.levels())));
    let code_of: FxHashMap<Level, u32> = levels.iter().zip(0..).collect();
    let mut codes = Vec::new();
    for part in parts {
        let recoded: Vec<u32> = part.levels().iter().map(|level| code_of[&level]).collect();
        codes.extend(part.codes().iter().map(|&code| recoded[code as usize]));
    }
    KeyColumn::new(parts[0].header(), parts[0].role(), levels).with_codes(codes)
}

/// States are in the model's order, numbers ascend, and labels come as they are first met.
fn union(parts: &[&Levels]) -> Levels {
    let states = || {
        StateList::union(parts.iter().filter_map(|part| match part {
            Levels::States(states) | Levels::StatesThenLabels(states, _) => Some(states),
            Levels::Integers(_) | Levels::Times(_) | Levels::Labels(_) => None,
        }))
    };
    let all = || parts.iter().flat_map(|part| part.iter());
    let mut seen = FxHashSet::default();
    let labels =
        Vec::from_iter(all().filter_map(Level::label).filter(|label| seen.insert(*label)).map(String::from));
    match parts[0] {
        Levels::States(_) => Levels::States(states()),
        Levels::StatesThenLabels(..) => Levels::StatesThenLabels(states(), labels),
        Levels::Labels(_) => Levels::Labels(labels),
        Levels::Integers(_) => Levels::Integers(ascending(all().filter_map(Level::integer))),
        Levels::Times(_) => Levels::Times(ascending(all().filter_map(Level::time).cloned())),
    }
}

fn ascending<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    BTreeSet::from_iter(items).into_iter().collect()
}
