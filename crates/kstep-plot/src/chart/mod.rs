//! The three kinds of chart, each laid out from plain data as a scene.

pub(crate) mod bars;
pub(crate) mod curves;
mod frame;
pub(crate) mod heat;
pub(crate) mod legend;
mod trace;

pub(crate) use frame::Heading;
