//! The tables of `lookup`. The engine reads none itself, and is lent a reader.
#![doc(hidden)]

use std::cmp::Ordering;
use std::sync::Arc;

use super::quantity::{Outcome, Quantity};
use crate::{Number, Result};

/// Reads tables by the names that the user gives. It may be asked for one several times.
pub trait Lookups: Send + Sync {
    /// The table of `lookup(FILE, x)`.
    fn lookup(&self, name: &str) -> Result<Arc<Lookup>>;
}

/// A table whose first column is a number.
#[derive(Debug)]
pub struct Lookup {
    headings: Vec<String>,
    lines: Vec<Vec<Option<Quantity>>>,
}

/// One column of a table, as a function of the key.
#[derive(Clone, Debug)]
pub(crate) struct LookupColumn {
    pub table: Arc<Lookup>,
    pub column: usize,
}

impl Lookup {
    /// There is a heading for each column, or none. The lines are in ascending order of their first cells, which
    /// are distinct numbers. A cell that is no number is `None`.
    pub fn new(headings: Vec<String>, lines: impl IntoIterator<Item = Vec<Option<Number>>>) -> Self {
        let cells = |line: Vec<Option<Number>>| {
            Vec::from_iter(line.iter().map(|cell| cell.as_ref().map(Quantity::from)))
        };
        let has_key = |line: &Vec<Option<Quantity>>| line.first().is_some_and(Option::is_some);
        Self { headings, lines: lines.into_iter().map(cells).filter(has_key).collect() }
    }

    /// The headings, if there are any.
    pub fn headings(&self) -> &[String] {
        &self.headings
    }

    /// The lines, as they were given.
    pub fn lines(&self) -> impl Iterator<Item = Vec<Option<Number>>> {
        let number = |cell: &Option<Quantity>| cell.as_ref()?.ratio().map(Number::from_ratio);
        self.lines.iter().map(move |line| line.iter().map(number).collect())
    }

    pub(super) fn width(&self) -> usize {
        self.lines.first().map_or(0, Vec::len)
    }
}

fn key_of(line: &[Option<Quantity>]) -> &Quantity {
    line[0].as_ref().expect("every line has a key")
}

impl LookupColumn {
    /// The value of the line with the greatest key that is at most this one.
    pub(crate) fn at(&self, key: &Quantity) -> Outcome {
        let lines = &self.table.lines;
        let count = lines.partition_point(|line| key_of(line).compare(key) != Ok(Ordering::Greater));
        let line = lines[..count].last().ok_or("the key is below the table's first")?;
        key_of(line).compare(key)?;
        line.get(self.column).cloned().flatten().ok_or("the table has no number in that line and column")
    }

    /// Each key with its value, or with NaN.
    pub(crate) fn in_doubles(&self) -> Vec<[f64; 2]> {
        let value = |line: &[Option<Quantity>]| line.get(self.column)?.as_ref().map(Quantity::to_f64);
        self.table.lines.iter().map(|line| [key_of(line).to_f64(), value(line).unwrap_or(f64::NAN)]).collect()
    }
}
