//! Exact, non-negative matrices and vectors, and the graphs that they make.

mod sparse;
mod values;

pub(crate) use sparse::{OUT, Sparse, SparseBuilder};
pub(crate) use values::{Total, Values};
