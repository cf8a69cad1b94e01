//! How to read a file.

use std::fmt;
use std::str::FromStr;

use kstep::{Error, Result, Rows};

/// Settings for the readers. The defaults decide everything from the file's content.
///
/// ```
/// use kstep_io::{Layout, ReadOptions};
/// let options = ReadOptions::new().layout(Layout::Matrix).transpose(true).rows(kstep::Rows::Scale);
/// ```
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub(crate) layout: Option<Layout>,
    pub(crate) transpose: bool,
    pub(crate) rows: Option<Rows>,
    pub(crate) sheet: Option<String>,
    pub(crate) max_memory: Option<u64>,
}

impl ReadOptions {
    /// The defaults.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("chain.csv");
    /// std::fs::write(&path, "from,to,probability\nup,down,1\n").unwrap();
    /// assert_eq!(read_chain(&path, &ReadOptions::new())?.states().len(), 2);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Says how a table is laid out, where its content leaves that open.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("chain.csv");
    /// std::fs::write(&path, "0,1,1\n1,0,1\n1,1,0\n").unwrap();
    /// assert_eq!(read_chain(&path, &ReadOptions::new().layout(Layout::Matrix))?.states().len(), 3);
    /// assert_eq!(read_chain(&path, &ReadOptions::new().layout(Layout::Edges))?.states().len(), 2);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    #[must_use]
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout: Some(layout), ..self }
    }

    /// Swaps the states left and the states entered.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("chain.csv");
    /// std::fs::write(&path, "1,0.3\n0,0.7\n").unwrap();
    /// let chain = read_chain(&path, &ReadOptions::new().transpose(true))?;
    /// assert_eq!(chain.transitions().nth(1), Some((0, 1, Some(0), "0.3".parse()?)));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    #[must_use]
    pub fn transpose(self, transpose: bool) -> Self {
        Self { transpose, ..self }
    }

    /// Sets the rule for rows that do not sum to 1.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # use kstep::{Query, Question, Rows};
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("chain.csv");
    /// std::fs::write(&path, "from,to,probability\nup,up,0.9\n").unwrap();
    /// let chain = read_chain(&path, &ReadOptions::new().rows(Rows::Leak))?;
    /// let answer = chain.ask(&Query::new(Question::Lifetime).start("up"))?;
    /// assert_eq!(answer.value().unwrap().to_string(), "10");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    #[must_use]
    pub fn rows(self, rows: Rows) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// Picks a sheet of a workbook.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # let workbook = std::path::Path::new("tests/tables/saved/plant.xlsx");
    /// assert_eq!(read_chain(workbook, &ReadOptions::new().sheet("Moves"))?.states().len(), 3);
    /// assert_eq!(read_chain(workbook, &ReadOptions::new().sheet("Bare"))?.states().len(), 2);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    #[must_use]
    pub fn sheet(self, sheet: &str) -> Self {
        Self { sheet: Some(sheet.into()), ..self }
    }

    /// The most bytes that reading may take; by default, three quarters of what the process may use.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("chain.tra");
    /// std::fs::write(&path, "1000000 1\n0 1 1\n").unwrap(); // A million states.
    /// let error = read_chain(&path, &ReadOptions::new().max_memory(1 << 20)).unwrap_err();
    /// assert_eq!(error.kind(), kstep::ErrorKind::Limit);
    /// ```
    #[must_use]
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { max_memory: Some(bytes), ..self }
    }

    /// Refuses `what` if it needs more than the memory limit.
    pub(crate) fn reserve(&self, bytes: f64, what: &str) -> Result<()> {
        kstep::check_memory(bytes, self.max_memory, what, "raise the limit, or use a smaller file")
    }
}

/// The shape of a table that holds a chain.
///
/// ```
/// assert_eq!("edges".parse(), Ok(kstep_io::Layout::Edges));
/// assert_eq!(kstep_io::Layout::Edges.to_string(), "edges");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// A row for each state left and a column for each state entered.
    Matrix,
    /// A line for each transition.
    Edges,
}

impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Matrix => "matrix",
            Self::Edges => "edges",
        })
    }
}

impl FromStr for Layout {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "matrix" => Ok(Self::Matrix),
            "edges" => Ok(Self::Edges),
            _ => Err(Error::input(format!("{text:?} is not a layout; use matrix or edges"))),
        }
    }
}
