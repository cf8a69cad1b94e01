//! The sweep: take the steps one by one.

mod exact;
mod float;
mod range;
mod settle;

pub(crate) use exact::{exact, numerators};
pub(crate) use float::{Patience, float};
