//! What the raster formats share: room for the cells, and the marker for no data.

use kstep::{Error, Result};

use crate::ReadOptions;

/// Refuses a shape that is empty or too large, and gives its number of cells. `other` is the
/// memory that reading needs beside them.
pub(super) fn cell_count(rows: usize, columns: usize, other: f64, options: &ReadOptions) -> Result<usize> {
    let what = format!("a raster of {rows} rows and {columns} columns");
    options.reserve(8.0 * rows as f64 * columns as f64 + other, &what)?;
    match rows.checked_mul(columns) {
        Some(0) => Err(Error::input(format!("{what} has no cells; export it again"))),
        count => count.ok_or_else(too_large),
    }
}

pub(super) fn too_large() -> Error {
    Error::limit("the raster does not fit in memory; crop it, or use larger cells")
}

/// The highest 32-bit float, to any number of digits.
const HIGHEST: std::ops::Range<f64> = 3.4e38..3.41e38;

/// The value that stands for no data.
#[derive(Clone, Copy)]
pub(super) struct NoData(pub f64);

impl NoData {
    /// The lowest and highest 32-bit floats are common markers, and programs round them in different ways.
    #[inline]
    pub(super) fn marks(self, value: f64) -> bool {
        value == self.0
            || (self.0 < -3e38 && value < -3e38)
            || (HIGHEST.contains(&self.0) && HIGHEST.contains(&value))
    }

    /// Like [`NoData::marks`] for text, where the marker or the value may have been through a 32-bit float.
    #[inline]
    pub(super) fn marks_as_text(self, value: f64) -> bool {
        let single = self.0 as f32;
        // A marker such as 0 or -9999 comes through unchanged.
        let may_be_rounded = single.is_normal() && (self.0.fract() != 0.0 || self.0.abs() > 16_777_216.0);
        self.marks(value) || (may_be_rounded && value as f32 == single)
    }
}
