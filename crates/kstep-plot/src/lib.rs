//! Pictures of kstep's answers: curves, heat maps, bars, tornado charts, graphs and paths.
//!
//! [`render`] chooses the kind of picture, its scales and its titles. It needs no system font, and
//! draws values far outside the range of `f64`.
//!
//! ```
//! use kstep::{Board, Query, Question};
//! use kstep_plot::{Format, render};
//!
//! let board = Board::square(8);
//! let query = Query::new(Question::Survive).each(true).steps(5000);
//! let png = render(&board.ask(&query)?, &query, Some(&board), Format::Png)?;
//! assert!(png.starts_with(b"\x89PNG"));
//! # Ok::<(), kstep::Error>(())
//! ```

// Imports run one way: compose -> chart -> axis -> draw, style.
mod axis;
mod chart;
mod compose;
mod draw;
mod format;
#[cfg(test)]
mod gallery;
mod style;

pub use format::Format;
pub use style::{Scale, Style};

/// What the project's other crates share with this one. It is no part of the public interface,
/// and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::chart::sketch::Sketch;
    pub use crate::style::STYLE_OPTIONS;
}

use kstep::internal::Mention;
use kstep::{Answer, Board, Query, Result};

/// Draws the `answer` to a `query`, and returns the bytes of the file.
///
/// Give the `board` that was asked, or `None` for a chain. It supplies the outline of a heat map and
/// its blocked, lost, start and target cells.
///
/// # Errors
///
/// An input error if the answer is one number, residues, a recurrence or a lumping.
///
/// ```
/// use kstep::{Board, Query, Question};
/// use kstep_plot::{Format, render};
///
/// let board = Board::square(8);
/// let query = Query::new(Question::Survive).start([0, 0]).steps(0..=20);
/// let svg = render(&board.ask(&query)?, &query, Some(&board), Format::Svg)?;
/// assert!(String::from_utf8_lossy(&svg).contains("<title>Probability of survival</title>"));
/// # Ok::<(), kstep::Error>(())
/// ```
pub fn render(answer: &Answer, query: &Query, board: Option<&Board>, format: Format) -> Result<Vec<u8>> {
    Style::new().render(answer, query, board, format)
}

impl Style {
    /// As [`render`], in this style.
    ///
    /// ```
    /// use kstep::{Board, Query, Question};
    /// use kstep_plot::{Format, Style};
    ///
    /// let board = Board::square(3);
    /// let query = Query::new(Question::Describe);
    /// let svg = Style::new().title("Knight").render(&board.ask(&query)?, &query, Some(&board), Format::Svg)?;
    /// assert!(svg.starts_with(b"<svg"));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn render(
        &self,
        answer: &Answer,
        query: &Query,
        board: Option<&Board>,
        format: Format,
    ) -> Result<Vec<u8>> {
        let scene = self.chart(answer, query, board)?.lay_out();
        Ok(match format {
            Format::Svg => draw::svg::encode(&scene),
            Format::Png => draw::png::encode(&scene),
        })
    }

    /// The picture as plain numbers, if it is simple enough.
    #[doc(hidden)]
    pub fn sketch(
        &self,
        answer: &Answer,
        query: &Query,
        board: Option<&Board>,
    ) -> Result<Option<internal::Sketch>> {
        Ok(self.chart(answer, query, board)?.sketch())
    }

    fn chart(&self, answer: &Answer, query: &Query, board: Option<&Board>) -> Result<chart::Chart> {
        compose::chart(answer, query, board, self).map_err(|error| error.at(Mention("plot")))
    }
}
