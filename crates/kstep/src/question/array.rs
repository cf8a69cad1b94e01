//! Results for every start, step and key, zeros included.

use std::iter::repeat_n;

use crate::answer::{Column, KeyColumn};
use crate::budget::Budget;
use crate::number::{NumberSystem, Scalar};
use crate::problem::{BYTES_A_ROW, DoubleColumns, Entry, Results};
use crate::{Result, Table};

/// A start, a step and a key; or how many there are of each.
pub(crate) type Position = [usize; 3];

#[derive(Clone)]
pub(crate) struct ResultArray {
    pub shape: Position,
    /// One for each position, in order, so that they become a table with no copy.
    values: Column,
}

impl ResultArray {
    /// Refuses an array that would not fit, with `copies` of it in memory at once.
    pub(super) fn reserve(shape: Position, copies: f64, budget: &Budget) -> Result<()> {
        let rows = shape.iter().map(|&length| length as f64).product::<f64>();
        let bytes = rows * (BYTES_A_ROW + (copies - 1.0) * size_of::<Scalar>() as f64);
        if rows <= 1.0 || budget.limits().fits(bytes) {
            return Ok(());
        }
        budget.limits().reserve(
            bytes,
            &format!("a table of {rows:.3e} rows"),
            "ask for fewer steps or starts",
        )
    }

    pub(super) fn zeros(shape: Position, system: NumberSystem, budget: &Budget) -> Result<Self> {
        Self::reserve(shape, 2.0, budget)?;
        Ok(Self { shape, values: Column::filled(system.zero(), shape.iter().product()) })
    }

    /// The given results, and zeros between them.
    pub(super) fn of_results(shape: Position, results: Results, system: NumberSystem) -> Self {
        let rows = shape.iter().product();
        let (DoubleColumns { positions: [lefts, steps, rights], values, errors }, others) =
            results.into_parts();
        let positions = lefts.iter().zip(&steps).zip(&rights);
        let offsets = positions
            .map(|((&left, &step), &right)| offset(shape, [left, step, right].map(|part| part as usize)));
        if values.len() == rows && offsets.clone().is_sorted() {
            return Self { shape, values: Column::of_doubles(values, errors) };
        }
        let mut array = Self { shape, values: Column::filled(system.zero(), rows) };
        for ((offset, value), error) in offsets.zip(values).zip(errors) {
            array.values.set_double(offset, value, error);
        }
        for Entry { left, step, right, value } in others {
            array.set([left, step, right].map(|part| part as usize), value);
        }
        array
    }

    /// `values` has one for each position, in order.
    pub(super) fn of_values(shape: Position, values: impl Iterator<Item = Scalar>) -> Self {
        let mut column = Column::with_capacity(shape.iter().product());
        values.for_each(|value| column.push(value.shortened()));
        Self { shape, values: column }
    }

    /// The same for values that are in a column already.
    pub(super) fn of_column(shape: Position, values: Column) -> Self {
        Self { shape, values }
    }

    #[inline]
    pub(crate) fn get(&self, position: Position) -> Scalar {
        self.values.get(offset(self.shape, position))
    }

    #[inline]
    pub(super) fn set(&mut self, position: Position, value: Scalar) {
        self.values.set(offset(self.shape, position), value.shortened());
    }

    pub(super) fn add(&mut self, position: Position, value: &Scalar) {
        self.set(position, self.get(position).plus(value));
    }

    /// The values, in the order of their positions.
    pub(crate) fn column(&self) -> &Column {
        &self.values
    }

    /// The row of a position in that column.
    pub(crate) fn offset(&self, position: Position) -> usize {
        offset(self.shape, position)
    }

    /// Every position, in order.
    pub(super) fn positions(&self) -> impl Iterator<Item = Position> + use<> {
        let [starts, steps, keys] = self.shape;
        let of_start =
            move |start| (0..steps).flat_map(move |step| (0..keys).map(move |key| [start, step, key]));
        (0..starts).flat_map(of_start)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = Scalar> + Clone {
        (0..self.values.len()).map(|row| self.values.get(row))
    }

    /// A table with a row for every position. `keys` is as for [`Table::of_entries`].
    pub(super) fn into_table(self, keys: [Option<KeyColumn>; 3]) -> Table {
        let Self { shape, values } = self;
        let codes = |part: usize| {
            let inner: usize = shape[part + 1..].iter().product();
            let mut cycle = Vec::with_capacity(shape[part] * inner);
            (0..shape[part] as u32).for_each(|code| cycle.extend(repeat_n(code, inner)));
            match shape[..part].iter().product() {
                1 => cycle,
                outer => cycle.repeat(outer),
            }
        };
        Table::of_column(keys, codes, values)
    }
}

#[inline]
fn offset([_, steps, keys]: Position, [start, step, key]: Position) -> usize {
    (start * steps + step) * keys + key
}
