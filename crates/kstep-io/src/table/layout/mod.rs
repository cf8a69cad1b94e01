//! Deciding from its first rows whether a table is a matrix or a list of edges, and where its parts are.
//!
//! The evidence is tried from the strongest down: a header such as `from,to,probability`, row names
//! that recur in a header, a header of only `from,to`, and last the shape of the table.

mod headed;
mod named;
mod shape;
mod square;

use kstep::Result;

use super::head::Head;
use crate::Layout;

pub(super) enum Plan {
    Edges(EdgePlan),
    Matrix(MatrixPlan),
}

/// Which columns of an edge table hold what.
pub(super) struct EdgePlan {
    /// How many rows come before the data.
    pub skip: usize,
    pub from: usize,
    pub to: usize,
    pub weight: Option<usize>,
    pub step: Option<usize>,
    /// One past the last column that belongs to the table.
    pub width: usize,
    pub notes: Vec<String>,
}

/// Where a matrix has its names and entries.
pub(super) struct MatrixPlan {
    /// How many rows come before the data.
    pub skip: usize,
    /// The column of the rows' names.
    pub names: Option<usize>,
    pub columns: Columns,
    pub notes: Vec<String>,
}

pub(super) enum Columns {
    /// The header's line, and what it says of each column.
    Headed(u64, Vec<Column>),
    /// There is no header, and rows have this many cells.
    Bare(usize),
}

#[derive(Clone, PartialEq)]
pub(super) enum Column {
    State(String),
    /// It holds row names, row numbers or remarks.
    Ignored,
    /// It has no heading, so it must hold no entries.
    Unnamed,
}

pub(super) fn decide(head: &Head, layout: Option<Layout>) -> Result<Plan> {
    let header = headed::find_for_chain(head).filter(|_| layout != Some(Layout::Matrix));
    if layout != Some(Layout::Edges)
        && !header.is_some_and(|header| headed::is_unmistakable(head, header))
        && let Some(plan) = named::find(head)
    {
        return Ok(Plan::Matrix(plan));
    }
    match header {
        Some(header) => headed::plan(head, header).map(Plan::Edges),
        None => shape::decide(head, layout),
    }
}

pub(super) use headed::{find as find_edge_header, only_column};
