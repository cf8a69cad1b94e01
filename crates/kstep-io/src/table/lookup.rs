//! Tables for `lookup`: a number on each line, and the values that hold from that number on.

use std::path::Path;

use kstep::internal::Lookup;
use kstep::{Error, Result};

use super::amount::{Amount, Kind, Spelling};
use super::reader::Table;
use super::row::Row;
use super::setup::Meter;
use crate::ReadOptions;

const BYTES_A_CELL: usize = 200;

/// Reads the table in a file.
#[doc(hidden)]
pub fn read_lookup(path: &Path, options: &ReadOptions) -> Result<Lookup> {
    let mut table = Table::open_alone(path, options)?;
    let origin = table.origin.clone();
    let mut spelling = Spelling::new(origin.separator);
    let mut meter = Meter::new(&origin.name, options);
    let mut headings = Vec::new();
    let mut lines: Vec<(u64, Vec<Option<Amount>>)> = Vec::new();
    let mut row = Row::default();
    while table.next(&mut row)? {
        meter.add(BYTES_A_CELL * row.len())?;
        match Kind::of(row.get(0)) {
            _ if row.is_comment() => {}
            Kind::Empty | Kind::Text if lines.is_empty() => {
                headings = row.texts().into_iter().map(String::from).collect()
            }
            // A footnote.
            Kind::Empty | Kind::Text
                if !(1..row.len()).any(|column| Kind::of(row.get(column)).is_numeric()) => {}
            Kind::Empty => {
                return Err(
                    Error::input("the line has no key; give it a number").within(origin.cell(row.line, 0))
                );
            }
            _ => {
                let amount = |column: usize| {
                    let cell = row.get(column);
                    let is_read = column == 0 || Kind::of(cell) == Kind::Number;
                    is_read.then(|| spelling.read(cell, || origin.cell(row.line, column))).transpose()
                };
                lines.push((row.line, (0..row.len()).map(amount).collect::<Result<_>>()?));
            }
        }
    }
    let (reading, None) = spelling.settle(|| None)? else { return Err(spelling.refusal()) };
    let numbers =
        |cells: Vec<Option<Amount>>| Vec::from_iter(cells.into_iter().map(|cell| Some(cell?.value(reading))));
    let mut lines = Vec::from_iter(lines.into_iter().map(|(line, cells)| (numbers(cells), line)));
    lines.sort_by(|(one, _), (other, _)| one[0].cmp(&other[0]));
    if let Some([(_, first), (_, second)]) = lines.windows(2).find(|pair| pair[0].0[0] == pair[1].0[0]) {
        return Err(Error::input(format!("line {first} has the same key; keep one of them"))
            .within(origin.line(*second)));
    }
    if lines.is_empty() {
        return Err(Error::input("no line starts with a number; put the keys in the first column")
            .within(&origin.name));
    }
    Ok(Lookup::new(headings, lines.into_iter().map(|(cells, _)| cells)))
}
