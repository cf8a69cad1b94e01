//! Tables of scenarios: a line for each, and a column for each parameter that they set.

use std::path::Path;

use kstep::{Error, Result};

use super::amount::{Amount, Kind, Spelling};
use super::reader::Table;
use super::row::Row;
use super::scenarios::USUAL_HEADING;
use super::setup::Meter;
use super::text::{self, quoted};
use crate::ReadOptions;

const BYTES_A_CELL: usize = 300;
/// So many lines are kept until the end of the table tells how to read their numbers.
const MOST_SCENARIOS: usize = 1_000_000;

enum Cell {
    Number(Amount),
    Formula(String),
}

/// Reads a table for [`Query::scenarios`](kstep::Query::scenarios): each scenario's name, and its parameters with their values.
///
/// A column headed `scenario` has the names, which are otherwise 1, 2 and so on. An empty cell sets nothing.
///
/// ```no_run
/// use kstep::{Query, Question};
/// use kstep_io::{ReadOptions, read_scenarios};
///
/// let query = Query::new(Question::Lifetime).scenarios(read_scenarios("segments.csv".as_ref(), &ReadOptions::new())?);
/// # Ok::<(), kstep::Error>(())
/// ```
#[expect(clippy::type_complexity, reason = "it is what the query takes")]
pub fn read_scenarios(path: &Path, options: &ReadOptions) -> Result<Vec<(String, Vec<(String, String)>)>> {
    let mut table = Table::open_alone(path, options)?;
    let origin = table.origin.clone();
    let widest = table
        .head()
        .iter()
        .filter(|row| !row.is_comment())
        .map(|row| row.filled().count())
        .max()
        .unwrap_or(0);
    let mut row = Row::default();
    // A header has several cells, unless it lacks only that of a column of names.
    let is_title =
        |row: &Row| row.filled().count() == 1 && widest > 1 && !(widest == 2 && row.get(0).is_empty());
    while table.next(&mut row)? && (is_title(&row) || row.is_comment()) {}
    let headings = Vec::from_iter((0..row.len()).map(|column| text::name(row.get(column)).into_owned()));
    if !headings.is_empty() && (0..row.len()).all(|column| Kind::of(row.get(column)) == Kind::Number) {
        let fault = "the header must name the parameters, and this line holds numbers; if its commas are decimal marks, write points";
        return Err(Error::input(fault).within(origin.line(row.line)));
    }
    let of_names = headings.iter().position(|heading| heading.eq_ignore_ascii_case(USUAL_HEADING));
    let is_index = |column: usize| column == 0 && headings.first().is_some_and(String::is_empty);
    if let Some(column) = (1..headings.len())
        .find(|&column| !headings[column].is_empty() && headings[..column].contains(&headings[column]))
    {
        return Err(Error::input(format!("there are two columns {}; keep one", quoted(&headings[column])))
            .within(origin.line(row.line)));
    }

    let mut spelling = Spelling::new(origin.separator);
    let mut meter = Meter::new(&origin.name, options);
    let mut lines = Vec::new();
    while table.next(&mut row)? {
        meter.add(BYTES_A_CELL * row.len())?;
        let is_short = row.len() < headings.len() && !origin.is_sheet();
        if is_short
            || row
                .filled()
                .any(|column| !is_index(column) && headings.get(column).is_none_or(String::is_empty))
        {
            return Err(origin.ragged(&row, headings.len()));
        } else if lines.len() == MOST_SCENARIOS {
            return Err(
                Error::limit("a table has at most a million scenarios; use fewer").within(&origin.name)
            );
        }
        let name = match of_names.or((is_index(0) && Kind::of(row.get(0)) == Kind::Text).then_some(0)) {
            Some(column) => {
                let name = text::name(row.get(column)).into_owned();
                origin.check_name(&name, row.line, column).map(|()| name)?
            }
            None => (lines.len() + 1).to_string(),
        };
        let mut cells = Vec::new();
        for column in row.filled().filter(|&column| Some(column) != of_names && !is_index(column)) {
            let cell = row.get(column);
            let word = text::name(cell);
            cells.push((
                column,
                match Kind::of(cell) {
                    Kind::Number => Cell::Number(spelling.read(cell, || origin.cell(row.line, column))?),
                    _ if ["true", "false"].contains(&word.to_lowercase().as_str()) => {
                        Cell::Formula(word.to_lowercase())
                    }
                    _ => Cell::Formula(word.into_owned()),
                },
            ));
        }
        lines.push((name, cells));
    }
    let (reading, None) = spelling.settle(|| None)? else { return Err(spelling.refusal()) };
    if lines.is_empty() {
        return Err(
            Error::input("there are no scenarios below the header; add a line for each").within(&origin.name)
        );
    }
    let setting = |(column, cell): (usize, Cell)| match cell {
        Cell::Number(amount) => (headings[column].clone(), amount.value(reading).to_string()),
        Cell::Formula(formula) => (headings[column].clone(), formula),
    };
    Ok(lines.into_iter().map(|(name, cells)| (name, cells.into_iter().map(setting).collect())).collect())
}
