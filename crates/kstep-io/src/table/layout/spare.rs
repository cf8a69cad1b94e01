//! The columns of an edge table beside its two ends: entries, labels, groups and rates.

use std::ops::{Range, RangeInclusive};

use kstep::internal::Message;
use kstep::message;
use rustc_hash::FxHashSet;

use super::EdgePlan;
use crate::table::amount::{self, Kind};
use crate::table::columns::EdgeColumns;
use crate::table::head::Head;
use crate::table::heading::{Heading, key, words_of};
use crate::table::role::is_label;
use crate::table::text::quoted;

/// A column with no more values than this may tell groups apart, however short the table.
const FEW_GROUPS: usize = 12;
const COUNTS: [&str; 7] = ["count", "counts", "n", "freq", "frequency", "events", "observed"];
const YEARS: RangeInclusive<f64> = 1900.0..=2100.0;
/// From here on, a whole number may be a date such as 202401, or a Unix time.
const LEAST_PACKED_TIME: f64 = 190_001.0;

/// The first lines of an edge table, under its headings.
pub(super) struct Spare<'a> {
    pub head: &'a Head<'a>,
    pub headings: &'a [&'a str],
    pub rows: Range<usize>,
}

impl Spare<'_> {
    pub(super) fn heading(&self, column: usize) -> &str {
        self.headings.get(column).copied().unwrap_or_default()
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &[u8]> {
        self.head.rows[self.rows.clone()].iter().map(move |row| row.get(column))
    }

    pub(super) fn has_numbers(&self, column: usize) -> bool {
        self.head.has_numbers(self.rows.clone(), column)
    }

    /// Whether a column only tells who, when or which line. Its heading and its cells must both say so.
    pub(super) fn is_label(&self, column: usize, [from, to]: [usize; 2]) -> bool {
        let heading = self.heading(column);
        if !is_label(heading) || self.head.sums_to_one_by(self.rows.clone(), from, column) {
            return false;
        }
        let moves: FxHashSet<_> = self.cells(from).zip(self.cells(to)).collect();
        let is_a_time = |cell: &[u8]| {
            let value = amount::roughly(cell);
            Kind::of(cell) != Kind::Number || YEARS.contains(&value) || value >= LEAST_PACKED_TIME
        };
        moves.len() < self.rows.len()
            || column < from.min(to)
            || words_of(heading).last().is_none_or(|last| last == "id" || last == "index")
            || self.head.numbers_the_rows(self.rows.clone(), column)
            || self.cells(column).all(is_a_time)
    }

    /// The plan for these columns, with what the others may say about the row sums.
    pub(super) fn plan(&self, found: EdgeColumns, width: usize) -> EdgePlan {
        let EdgeColumns { from, to, entry: weight, step, notes } = found;
        let mut notes: Vec<Message> = notes.into_iter().map(Message::from).collect();
        let is_used = |column: usize| [Some(from), Some(to), weight, step].contains(&Some(column));
        let unused = || (0..self.headings.len()).filter(|&at| !is_used(at) && !self.heading(at).is_empty());
        if weight.is_none() && unused().any(|column| self.has_numbers(column)) {
            notes.push(message!("each line counts once; `weight` names a column of entries"));
        }
        let groups = unused().filter(|&column| weight.is_some() && self.may_group(column));
        let rates = self.rate_column().filter(|_| weight.is_some());
        EdgePlan {
            skip: self.rows.start,
            from,
            to,
            weight,
            step,
            count: unused()
                .find(|&column| weight.is_some() && COUNTS.contains(&key(self.heading(column)).as_str())),
            time: None,
            has_rates: false,
            width,
            groups: groups.map(|column| (column, self.heading(column).into())).collect(),
            rates: rates.map(|column| self.heading(column).into()),
            doubt: weight.and_then(|column| self.doubt_about(column)),
            announced: None,
            notes,
        }
    }

    fn may_group(&self, column: usize) -> bool {
        let values: FxHashSet<&[u8]> = self.cells(column).collect();
        !matches!(Heading::of(self.heading(column)), Some(Heading::Probability | Heading::Weight))
            && (values.len() <= FEW_GROUPS.max(self.rows.len() / 2) || self.rate_column().is_some())
    }

    /// What may be wrong with the column of entries, should the rows not sum to 1.
    fn doubt_about(&self, entries: usize) -> Option<Message> {
        if is_label(self.heading(entries)) {
            return Some(message!(
                "The entries are from the column {}. If it holds ids or times, remove it, and each line \
                 will count once. If it holds counts, use `rows scale`",
                quoted(self.heading(entries))
            ));
        }
        let has_fractions = self.rows.clone().any(|row| self.head.is_fraction(row, entries));
        let is_blank = |&row: &usize| {
            self.head.rows[row].get(entries).is_empty() && self.head.count(row, Kind::Empty) == 1
        };
        let blank = self.rows.clone().find(is_blank).filter(|_| has_fractions)?;
        let line = self.head.origin.line_name(self.head.rows[blank].line);
        Some(message!("The entry on {} is empty; fill it in, if only with 0", line))
    }
}
