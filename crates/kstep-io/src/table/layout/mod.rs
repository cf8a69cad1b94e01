//! Deciding from its first rows whether a table is a matrix or a list of edges, and where its parts are.
//!
//! The evidence is tried from the strongest down: a header such as `from,to,probability`, row names
//! that recur in a header, a header of only `from,to`, and last the shape of the table.

mod headed;
mod labelled;
mod named;
mod rates;
mod shape;
mod sized;
mod spare;
mod square;

use kstep::Result;
use kstep::internal::Message;

use super::head::Head;
use super::text;
use crate::{Layout, ReadOptions};
pub(super) use headed::{find as find_edge_header, only_column};
pub(super) use labelled::decide as decide_for_frame;

pub(super) enum Plan {
    Edges(EdgePlan),
    Matrix(MatrixPlan),
}

/// Which columns of an edge table hold what.
#[derive(Default)]
pub(super) struct EdgePlan {
    /// How many rows come before the data.
    pub skip: usize,
    pub from: usize,
    pub to: usize,
    pub weight: Option<usize>,
    /// The column that says how often each move was seen, beside that of the entries.
    pub count: Option<usize>,
    pub step: Option<usize>,
    /// The column of times. Only rates have one, and in any other table it is not used.
    pub time: Option<usize>,
    pub has_rates: bool,
    /// One past the last column that belongs to the table.
    pub width: usize,
    /// The unused columns that might tell several chains apart, with their headings.
    pub groups: Vec<(usize, String)>,
    /// The heading of a column of numbers that is named like rates.
    pub rates: Option<String>,
    /// What else may keep the rows from summing to 1.
    pub doubt: Option<Message>,
    /// How many edges a first line has announced.
    pub announced: Option<u64>,
    pub notes: Vec<Message>,
}

/// Where a matrix has its names and entries.
pub(super) struct MatrixPlan {
    /// How many rows come before the data.
    pub skip: usize,
    /// The column of the rows' names.
    pub names: Option<usize>,
    pub columns: Columns,
    /// What the header has above the names, which may say which way round the matrix is.
    pub corner: String,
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

impl Plan {
    /// The columns that hold the names of states.
    pub(super) fn state_columns(&self) -> Vec<usize> {
        match self {
            Self::Edges(plan) => vec![plan.from, plan.to],
            Self::Matrix(plan) => plan.names.into_iter().collect(),
        }
    }

    pub(super) fn entry_columns(&self) -> Vec<usize> {
        match self {
            Self::Edges(plan) => plan.weight.into_iter().collect(),
            Self::Matrix(MatrixPlan { columns: Columns::Headed(_, columns), .. }) => {
                (0..columns.len()).filter(|&column| matches!(columns[column], Column::State(_))).collect()
            }
            Self::Matrix(MatrixPlan { columns: Columns::Bare(width), names, .. }) => {
                (0..*width).filter(|&column| Some(column) != *names).collect()
            }
        }
    }
}

impl MatrixPlan {
    fn new(skip: usize, names: Option<usize>, columns: Columns, note: Option<String>) -> Self {
        Self { skip, names, columns, corner: String::new(), notes: note.into_iter().collect() }
    }
}

impl Column {
    /// The column under a cell of the header.
    fn headed(cell: &[u8]) -> Self {
        let name = text::name(cell);
        if name.is_empty() { Self::Unnamed } else { Self::State(name.into()) }
    }
}

/// The layout that the options give or imply.
fn implied_layout(options: &ReadOptions) -> Option<Layout> {
    let of_weight = options.weight.as_ref().map(|_| Layout::Edges);
    options.layout.or(of_weight).or(options.by_position.then_some(Layout::Matrix))
}

pub(super) fn decide(head: &Head, options: &ReadOptions) -> Result<Plan> {
    decide_as(head, implied_layout(options), options)
}

fn decide_as(head: &Head, layout: Option<Layout>, options: &ReadOptions) -> Result<Plan> {
    let header = headed::find_for_chain(head).filter(|_| layout != Some(Layout::Matrix));
    if layout != Some(Layout::Edges)
        && !header.is_some_and(|header| headed::is_unmistakable(head, header))
        && let Some(plan) = named::find(head)
    {
        return Ok(Plan::Matrix(plan));
    }
    match header {
        Some(header) => headed::plan(head, header, options).map(Plan::Edges),
        None => shape::decide(head, layout, options),
    }
}
