//! Tables as people save them: matrices, lists of edges and rewards.
//!
//! [`reader`] turns text, a sheet or a [`frame`] into rows, [`layout`] decides from the first of them
//! what the table is, and [`edges`] or [`matrix`] reads the rest. Where a table can be read in two
//! ways, the answer is an error or a note, never a silent choice.

pub(crate) mod amount;
pub(crate) mod chain;
pub(crate) mod columns;
mod edges;
pub(crate) mod frame;
pub(crate) mod head;
pub(crate) mod heading;
pub(crate) mod index;
mod layout;
pub(crate) mod lookup;
mod matrix;
pub(crate) mod names;
mod origin;
pub(crate) mod pending;
pub(crate) mod reader;
pub(crate) mod reward;
pub(crate) mod role;
pub(crate) mod row;
pub(crate) mod scenarios;
mod separator;
mod settings;
pub(crate) mod setup;
mod spellings;
pub(crate) mod stray;
mod sums;
pub(crate) mod text;
pub(crate) mod workbook;

pub(crate) use chain::read_chain;
pub use columns::{EdgeColumns, find_column};
pub use reward::read_reward;
pub use settings::read_scenarios;
