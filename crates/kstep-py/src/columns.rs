//! The file readers' rules for headings, lent to DataFrames and graphs.

use kstep_io::EdgeColumns;
use pyo3::prelude::*;

use crate::guard::guarded;

/// The columns for from, to, the entry and the step, and the notes.
type Found = (usize, usize, Option<usize>, Option<usize>, Vec<String>);

fn borrowed(headings: &[String]) -> Vec<&str> {
    headings.iter().map(String::as_str).collect()
}

/// The column whose heading means the same as `word`.
#[pyfunction]
pub(crate) fn find_column(headings: Vec<String>, word: &str) -> PyResult<Option<usize>> {
    guarded(|| kstep_io::find_column(&borrowed(&headings), word))
}

/// Whether the headings name both ends of an edge.
#[pyfunction]
pub(crate) fn names_edges(headings: Vec<String>) -> bool {
    EdgeColumns::are_named(&borrowed(&headings))
}

/// `numeric` tells for each column whether it holds numbers.
#[pyfunction]
pub(crate) fn edge_columns(headings: Vec<String>, numeric: Vec<bool>) -> PyResult<Found> {
    let has_numbers = |column: usize| numeric.get(column) == Some(&true);
    let found = guarded(|| EdgeColumns::find(&borrowed(&headings), has_numbers))?;
    Ok((found.from, found.to, found.entry, found.step, found.notes))
}
