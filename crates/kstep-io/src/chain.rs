//! Handing a chain's file to the reader of its format.

use std::path::Path;

use kstep::{Chain, Error, Result};

use crate::sniff::{self, Content};
use crate::source::Source;
use crate::{ReadOptions, table};

/// Reads a chain from a file.
pub fn read_chain(path: &Path, options: &ReadOptions) -> Result<Chain> {
    let mut source = Source::open(path, options)?;
    match sniff::content(source.peek(4096)?) {
        Content::Table => table::read_chain(source, options),
        other => Err(Error::input(format!("{other:?} is not read yet")).within(source.name())),
    }
}
