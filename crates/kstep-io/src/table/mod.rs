//! Matrix and edge tables.

use kstep::{Chain, Error, Result};

use crate::ReadOptions;
use crate::source::Source;

pub(crate) fn read_chain(source: Source, _options: &ReadOptions) -> Result<Chain> {
    Err(Error::input("tables are not read yet").within(source.name()))
}
