//! How to read a file: each option's field, setter and declaration.

use std::fmt;
use std::str::FromStr;

use kstep::internal::{Keywords, Mention, OptionGroup, OptionSpec, Setter, Syntax, check_growth};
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
    pub(crate) weight: Option<String>,
    pub(crate) by: Option<String>,
    pub(crate) scenario: Option<String>,
    pub(crate) by_position: bool,
    pub(crate) undirected: bool,
    pub(crate) continuous: bool,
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

    /// Names the column of entries in an edge table.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("chain.csv");
    /// std::fs::write(&path, "from,to,tonnes,trips\nmine,port,40,3\n").unwrap();
    /// let chain = read_chain(&path, &ReadOptions::new().weight("trips"))?;
    /// assert!(chain.transitions().eq([(0, 0, Some(1), 3.into())]));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    #[must_use]
    pub fn weight(self, heading: &str) -> Self {
        Self { weight: Some(heading.into()), ..self }
    }

    /// Names the column that tells several chains apart. Its values are the scenarios.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("chain.csv");
    /// std::fs::write(&path, "region,from,to\nnorth,wet,wet\nsouth,wet,dry\n").unwrap();
    /// assert!(read_chain(&path, &ReadOptions::new().by("region"))?.scenarios().eq(["north", "south"]));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    #[must_use]
    pub fn by(self, heading: &str) -> Self {
        Self { by: Some(heading.into()), ..self }
    }

    /// Keeps only one scenario of a table or a model file, as a chain that has none.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("chain.csv");
    /// std::fs::write(&path, "scenario,from,to\nnorth,wet,wet\nsouth,wet,dry\n").unwrap();
    /// assert_eq!(read_chain(&path, &ReadOptions::new().scenario("south"))?.transitions().count(), 1);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    #[must_use]
    pub fn scenario(self, name: &str) -> Self {
        Self { scenario: Some(name.into()), ..self }
    }

    /// Takes a matrix's columns to be its rows in order, whatever their names.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("chain.csv");
    /// std::fs::write(&path, ",P,R\nPond,0.7,0.3\nReed bed,0.1,0.9\n").unwrap();
    /// assert_eq!(read_chain(&path, &ReadOptions::new().by_position(true))?.states().len(), 2);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    #[must_use]
    pub fn by_position(self, by_position: bool) -> Self {
        Self { by_position, ..self }
    }

    /// Makes each line of an edge table go both ways. A loop counts once.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("chain.csv");
    /// std::fs::write(&path, "from,to\na,b\n").unwrap();
    /// assert_eq!(read_chain(&path, &ReadOptions::new().undirected(true))?.transitions().count(), 2);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    #[must_use]
    pub fn undirected(self, undirected: bool) -> Self {
        Self { undirected, ..self }
    }

    /// Takes the entries for rates in continuous time. A generator, and a file that says what it holds, need no option.
    ///
    /// ```
    /// # use kstep_io::*;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("pump.csv");
    /// std::fs::write(&path, "from,to,rate\nup,down,0.2\ndown,up,3").unwrap();
    /// assert!(read_chain(&path, &ReadOptions::new().continuous(true))?.is_continuous());
    /// # Ok::<(), kstep::Error>(())
    /// ```
    #[must_use]
    pub fn continuous(self, continuous: bool) -> Self {
        Self { continuous, ..self }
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

    /// The first option that was given and that only a table can take.
    pub(crate) fn of_tables(&self) -> Option<Mention> {
        let given = [
            ("weight", self.weight.is_some()),
            ("by", self.by.is_some()),
            ("by-position", self.by_position),
            ("undirected", self.undirected),
        ];
        given.into_iter().find(|&(_, is_given)| is_given).map(|(name, _)| Mention(name))
    }

    /// Refuses `what` if it needs more than the memory limit.
    pub(crate) fn reserve(&self, bytes: f64, what: &str) -> Result<()> {
        self.reserve_growth(bytes, bytes, what)
    }

    /// The same for something that will take `total` bytes, of which it has all but `more`.
    pub(crate) fn reserve_growth(&self, total: f64, more: f64, what: &str) -> Result<()> {
        check_growth(total, more, self.max_memory, what, "raise the limit, or use a smaller file")
    }
}

/// How a chain is read.
#[doc(hidden)]
pub const CHAIN_OPTIONS: OptionGroup<ReadOptions> = OptionGroup {
    heading: "Chains",
    options: &[
        OptionSpec {
            name: "continuous",
            help: "The entries are rates in continuous time. A generator, or a file that says so, needs no option",
            set: Setter::Switch(|reading| reading.continuous(true)),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "rows",
            value_name: "RULE",
            help: "Rows that do not sum to 1: scale (counts or weights), leak (the rest is lost) or stay (the rest stays put)",
            set: Setter::Parsed(Syntax::of::<Rows>(ROW_REPAIRS), |reading, word| {
                Ok(reading.rows(word.parse()?))
            }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "transpose",
            help: "The columns are the states left, and the rows the states entered",
            set: Setter::Switch(|reading| reading.transpose(true)),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "layout",
            value_name: "LAYOUT",
            help: "{}, for a table that could be either",
            set: Setter::Parsed(Syntax::of::<Layout>(Layout::WORDS), |reading, word| {
                Ok(reading.layout(word.parse()?))
            }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "weight",
            value_name: "COLUMN",
            help: "The column of entries in an edge table",
            set: Setter::Text(ReadOptions::weight),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "by",
            value_name: "COLUMN",
            help: "The table holds one chain, or scenario, for each value of this column",
            set: Setter::Text(ReadOptions::by),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "scenario",
            value_name: "NAME",
            help: "Only this scenario",
            set: Setter::Text(ReadOptions::scenario),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "by-position",
            help: "A matrix's columns are its rows in order, whatever their names",
            set: Setter::Switch(|reading| reading.by_position(true)),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "undirected",
            help: "Each line of an edge table goes both ways",
            set: Setter::Switch(|reading| reading.undirected(true)),
            ..OptionSpec::USUAL
        },
        SHEET,
    ],
};

/// The first rule is the default, which only checks.
const ROW_REPAIRS: &[&str] = Rows::WORDS.split_at(1).1;

const SHEET: OptionSpec<ReadOptions> = OptionSpec {
    name: "sheet",
    value_name: "NAME",
    help: "The sheet of a workbook",
    set: Setter::Text(ReadOptions::sheet),
    ..OptionSpec::USUAL
};

/// How the file of an event log is read.
#[doc(hidden)]
pub const LOG_OPTIONS: &[OptionSpec<ReadOptions>] =
    &[OptionSpec { help: "The sheet that holds the log, in a workbook", ..SHEET }];

/// How the file of a reward is read.
#[doc(hidden)]
pub const REWARD_OPTIONS: &[OptionSpec<ReadOptions>] =
    &[OptionSpec { name: "reward-sheet", help: "The sheet that holds the rewards, in a workbook", ..SHEET }];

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

impl Layout {
    const ALL: &[Self] = &[Self::Matrix, Self::Edges];
    /// The word for each variant, in order.
    const WORDS: &[&str] = &["matrix", "edges"];
}

impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(Self::WORDS[*self as usize])
    }
}

impl FromStr for Layout {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        find_keyword(text, Self::WORDS, Self::ALL).ok_or_else(|| {
            Error::input(format!("{text:?} is not a layout; use {}", Self::WORDS.join(" or ")))
        })
    }
}

/// The variant whose word is `text`, in any case.
pub(crate) fn find_keyword<V: Copy>(text: &str, words: &[&str], variants: &[V]) -> Option<V> {
    words.iter().position(|word| word.eq_ignore_ascii_case(text.trim())).map(|at| variants[at])
}
