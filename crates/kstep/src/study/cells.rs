//! Every row that a question's table could have, whatever the values of the parameters.

use rustc_hash::FxHashMap;

use crate::answer::{KeyColumn, KeyRole, Level, Levels, StateList};
use crate::model::{Names, Naming};
use crate::{Error, Result, Table};

/// The combinations of the keys' levels, with the last key varying fastest.
pub(super) struct Cells {
    /// They have no rows.
    pub keys: Vec<KeyColumn>,
    /// Whether a row that is left out has the value 0.
    pub omits_zeros: bool,
}

impl Cells {
    pub(super) fn of(table: &Table, names: &std::sync::Arc<Names>) -> Self {
        let whole = |key: &KeyColumn| match key.role() {
            KeyRole::State => KeyColumn::state(StateList::new(
                Naming::States(names.clone()),
                (0..names.len() as i64).collect(),
            )),
            _ => KeyColumn::new(key.header(), key.role(), key.levels().clone()),
        };
        Self {
            keys: table.keys().iter().map(whole).collect(),
            omits_zeros: table.key(KeyRole::State).is_some(),
        }
    }

    fn sizes(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.keys.iter().map(|key| key.levels().iter().len())
    }

    pub(super) fn len(&self) -> usize {
        self.sizes().fold(1, usize::saturating_mul)
    }

    /// The levels of the question's own key, if it has one.
    pub(super) fn last_levels(&self) -> Option<&Levels> {
        self.keys
            .last()
            .filter(|key| !matches!(key.role(), KeyRole::Start | KeyRole::Step))
            .map(KeyColumn::levels)
    }

    /// The cell of each row of a table.
    pub(super) fn of_rows(&self, table: &Table) -> Result<Vec<usize>> {
        let other_rows = || {
            Error::input(
                "the answer has other rows for other values of the parameters; name its states plainly",
            )
        };
        let mut cells = vec![0; table.row_count()];
        for ((own, size), key) in self.keys.iter().zip(self.sizes()).zip(table.keys()) {
            let recoded = match own.levels().iter().eq(key.levels().iter()) {
                true => Vec::from_iter((0..size).map(Some)),
                false => {
                    let code_of: FxHashMap<Level, usize> = own.levels().iter().zip(0..).collect();
                    key.levels().iter().map(|level| code_of.get(&level).copied()).collect()
                }
            };
            for (cell, &code) in cells.iter_mut().zip(key.codes()) {
                *cell = *cell * size + recoded[code as usize].ok_or_else(other_rows)?;
            }
        }
        Ok(cells)
    }

    /// A table's values in doubles: each column in turn, with NaN for no value.
    pub(super) fn doubles(&self, table: &Table) -> Result<Vec<f64>> {
        let mut doubles =
            vec![if self.omits_zeros { 0.0 } else { f64::NAN }; self.len() * table.values().len()];
        let cells = self.of_rows(table)?;
        for (values, doubles) in table.values().iter().zip(doubles.chunks_mut(self.len().max(1))) {
            for (&cell, value) in cells.iter().zip(values.column().iter()) {
                doubles[cell] = value.map_or(f64::NAN, |value| value.to_f64());
            }
        }
        Ok(doubles)
    }

    /// The keys of a table that has a row for each of some cells.
    pub(super) fn keys_of(&self, cells: impl Iterator<Item = usize> + Clone) -> Vec<KeyColumn> {
        let mut stride = self.len();
        let with_rows = |(key, size): (&KeyColumn, usize)| {
            stride /= size.max(1);
            key.clone().with_codes(cells.clone().map(|cell| (cell / stride % size) as u32).collect())
        };
        self.keys.iter().zip(self.sizes()).map(with_rows).collect()
    }
}
