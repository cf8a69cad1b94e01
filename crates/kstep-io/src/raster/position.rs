//! Where a raster lies.

use std::fmt;

use kstep::{Error, Result};

/// The lower left cell of a raster whose rows run from north to south.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    pub x: f64,
    pub y: f64,
    /// Whether `x` and `y` are the cell's centre, not its outer corner. Converting would round them.
    pub is_centre: bool,
    pub width: f64,
    pub height: f64,
}

impl Default for Position {
    fn default() -> Self {
        Self { x: 0.0, y: 0.0, is_centre: false, width: 1.0, height: 1.0 }
    }
}

impl Position {
    pub(super) fn checked(self) -> Result<Self> {
        let Self { x, y, width, height, .. } = self;
        if [x, y, width, height].iter().all(|value| value.is_finite()) && width.min(height) > 0.0 {
            return Ok(self);
        }
        Err(Error::input(format!(
            "the origin is {x:?},{y:?} and a cell is {width:?} by {height:?}; give a finite origin and a size above 0"
        )))
    }

    /// Sides that were computed from a raster's extent differ by their rounding.
    fn is_square(&self) -> bool {
        (self.width - self.height).abs() <= 1e-9 * self.width
    }

    pub(super) fn note(&self) -> Option<String> {
        let Self { width, height, .. } = self;
        (!self.is_square())
            .then(|| format!("the cells are {width} by {height}, and the walk treats them as square"))
    }
}

/// The lines of an ESRI ASCII grid's header.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { x, y, width, height, .. } = self;
        let point = if self.is_centre { "center" } else { "corner" };
        write!(f, "xll{point} {x}\nyll{point} {y}\n")?;
        if self.is_square() { write!(f, "cellsize {width}") } else { write!(f, "dx {width}\ndy {height}") }
    }
}
