//! The forms that an answer can be written in.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use kstep::{Error, Result};

/// How to write an answer.
///
/// ```
/// use kstep_io::Format;
/// assert_eq!("bfile".parse(), Ok(Format::Bfile));
/// assert_eq!(Format::Bfile.to_string(), "bfile");
/// assert_eq!(Format::from_path("out/curve.CSV".as_ref()), Ok(Format::Csv));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns, for people. Control characters in names are shown as escapes.
    Text,
    /// Comma-separated values under a header.
    Csv,
    /// One object, whose results are strings.
    Json,
    /// The OEIS form: a step and its value on each line.
    Bfile,
}

impl Format {
    /// The format that a file's extension stands for: `txt`, `csv`, `json` or `bfile`.
    ///
    /// ```
    /// # use kstep_io::*;
    /// assert_eq!(Format::from_path("b000045.txt".as_ref()), Ok(Format::Text));
    /// assert!(Format::from_path("curve.xlsx".as_ref()).is_err());
    /// ```
    pub fn from_path(path: &Path) -> Result<Self> {
        path.extension().and_then(|extension| extension.to_str()?.parse().ok()).ok_or_else(|| {
            Error::input(format!(
                "the name '{}' does not tell the format; end it in .csv, .json, .txt or .bfile",
                path.display()
            ))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Text => "text",
            Self::Csv => "csv",
            Self::Json => "json",
            Self::Bfile => "bfile",
        })
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "text" | "txt" => Ok(Self::Text),
            "csv" => Ok(Self::Csv),
            "json" => Ok(Self::Json),
            "bfile" => Ok(Self::Bfile),
            _ => Err(Error::input(format!(
                "'{}' is not a format; choose one of text, csv, json, bfile",
                text.escape_debug()
            ))),
        }
    }
}
