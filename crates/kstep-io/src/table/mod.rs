//! Tables as people save them: matrices, lists of edges and rewards.
//!
//! [`reader`] turns text or a sheet into rows, [`layout`] decides from the first of them what the
//! table is, and [`edges`] or [`matrix`] reads the rest. Where a table can be read in two ways, the
//! answer is an error or a note, never a silent choice.

pub(crate) mod amount;
mod columns;
mod edges;
pub(crate) mod head;
pub(crate) mod heading;
pub(crate) mod index;
mod layout;
mod matrix;
pub(crate) mod names;
pub(crate) mod reader;
mod reward;
pub(crate) mod row;
mod separator;
pub(crate) mod setup;
pub(crate) mod stray;
mod sums;
pub(crate) mod text;
mod workbook;

use kstep::{Chain, Result};

use crate::ReadOptions;
use crate::source::Source;
pub use columns::{EdgeColumns, find_column};
use head::Head;
use layout::Plan;
use reader::Table;
pub use reward::read_reward;

pub(crate) fn read_chain(source: Source, options: &ReadOptions) -> Result<Chain> {
    let table = Table::open(source, options)?;
    match layout::decide(&Head::of(&table), options.layout).map_err(|error| table.or_other_sheet(error))? {
        Plan::Edges(plan) => edges::read(table, plan, options),
        Plan::Matrix(plan) => matrix::read(table, plan, options),
    }
}
