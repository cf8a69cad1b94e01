//! Edge tables whose header says which column is which.

use kstep::{Error, Result};

use super::EdgePlan;
use crate::table::amount::Kind;
use crate::table::head::Head;
use crate::table::heading::Heading;
use crate::table::text::listed;

/// The row that has headings such as `from` and `to`.
pub(in crate::table) fn find(head: &Head) -> Option<usize> {
    let is_header = |&row: &usize| {
        let (from, to) = (head.headed(row, Heading::From), head.headed(row, Heading::To));
        let (Some(&from), Some(&to)) = (from.first(), to.first()) else { return false };
        // `start,end` may just as well be an edge. If it is, other lines name these states too.
        let is_a_state = |column: usize| {
            let mut others = head.rows.iter().filter(|other| other.line != head.rows[row].line);
            others.any(|other| [other.get(from), other.get(to)].contains(&head.rows[row].get(column)))
        };
        let is_plain = head.rows[row].get(from).eq_ignore_ascii_case(b"from");
        let is_in_data = head.rows[row].filled().count() == 2 && (is_a_state(from) || is_a_state(to));
        head.count(row, Kind::Number) == 0 && (is_plain || !is_in_data)
    };
    head.headers().find(is_header)
}

/// Whether the header is as plain as `from,to,probability`, so that it cannot be a list of states.
pub(super) fn is_unmistakable(head: &Head, header: usize) -> bool {
    let row = &head.rows[header];
    let has = |word: &[u8]| row.filled().any(|column| row.get(column).eq_ignore_ascii_case(word));
    let names = |heading| !head.headed(header, heading).is_empty();
    has(b"from") && has(b"to") && (names(Heading::Probability) || names(Heading::Weight))
}

/// The one column with a heading, if there is one.
pub(in crate::table) fn only_column(head: &Head, header: usize, heading: Heading) -> Result<Option<usize>> {
    at_most_one(head, header, head.headed(header, heading), &format!("{heading:?}").to_lowercase())
}

fn at_most_one(head: &Head, header: usize, columns: Vec<usize>, role: &str) -> Result<Option<usize>> {
    let row = &head.rows[header];
    // The very word outranks its synonyms: in `from,to,source` the last is a citation.
    let exact: Vec<_> =
        columns.iter().filter(|&&column| row.text(column).eq_ignore_ascii_case(role)).collect();
    match (&columns[..], &exact[..]) {
        ([], _) => Ok(None),
        (&[column], _) | (_, &[&column]) => Ok(Some(column)),
        _ => Err(Error::input(format!(
            "each of {} could be the column for '{role}'; give that heading to just one of them",
            listed(columns.iter().map(|&column| row.text(column)))
        ))
        .within(head.origin.line(row.line))),
    }
}

pub(super) fn plan(head: &Head, header: usize) -> Result<EdgePlan> {
    let row = &head.rows[header];
    let column = |heading| only_column(head, header, heading);
    let (from, to) = (column(Heading::From)?.unwrap_or(0), column(Heading::To)?.unwrap_or(1));
    let step = column(Heading::Step)?;
    let is_spare = |column: &usize| ![Some(from), Some(to), step].contains(&Some(*column));
    let has_numbers = |&column: &usize| head.has_numbers(head.below(header), column);
    let mut width = row.filled().next_back().map_or(0, |last| last + 1);
    let mut notes = Vec::new();

    let mut weight = column(Heading::Probability)?;
    if weight.is_none() {
        weight = column(Heading::Weight)?;
    }
    if weight.is_none() {
        let numeric = row.filled().filter(is_spare).filter(has_numbers).collect();
        weight = at_most_one(head, header, numeric, "probability")?;
        notes.extend(
            weight.map(|column| {
                format!("the entries are taken from the column {}", listed([row.text(column)]))
            }),
        );
    }
    if weight.is_none() && has_numbers(&width) {
        (weight, width) = (Some(width), width + 1);
    }

    // Counts beside probabilities are what `fit` and `lump` write. Other numbers may have been meant.
    let counts = head.headed(header, Heading::Weight);
    let is_unused = |column: &usize| {
        Some(*column) != weight && !counts.contains(column) && (weight.is_none() || has_numbers(column))
    };
    let unused = listed(row.filled().filter(is_spare).filter(is_unused).map(|column| row.text(column)));
    notes.extend((!unused.is_empty()).then(|| format!("these columns are not used: {unused}")));
    Ok(EdgePlan { skip: header + 1, from, to, weight, step, width, notes })
}
