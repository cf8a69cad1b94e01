//! The options, in the order that help shows them. The comments on the fields are that help.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use kstep::{Axis, Board, Edge, Method, Number, Piece, Rows, Set, Statistic, Steps, Timing};
use kstep_io::{Format, Layout, Period};

use super::units::{self, Keywords};

#[derive(Args)]
pub(crate) struct AskArgs {
    #[command(flatten, next_help_heading = "Question")]
    pub question: QuestionArgs,
    #[command(flatten)]
    pub model: ModelArgs,
    #[command(flatten, next_help_heading = "Numbers")]
    pub numbers: NumberArgs,
    #[command(flatten, next_help_heading = "Output")]
    pub output: OutputArgs,
    /// Draw the table: curves over steps, a heat map of a board, or bars; FILE ends in .svg or .png
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    /// Tell on standard error how the answer was found, and its error
    #[arg(long)]
    pub explain: bool,
    #[command(flatten, next_help_heading = "Effort")]
    pub effort: EffortArgs,
}

#[derive(Args)]
pub(crate) struct QuestionArgs {
    /// The start: uniform over the set, or weighted as "a=0.3;b=0.7" [default: a file's initial state, a map's S]
    #[arg(long, value_name = "SET")]
    pub from: Vec<Set>,
    /// The target
    #[arg(long, value_name = "SET")]
    pub to: Vec<Set>,
    /// Up to 10^18, as 1000, 1_000, 1e18 or 10^18; or several, as 0..100, 0..100:5 or 1,5,10
    #[arg(long, value_name = "K")]
    pub steps: Option<Steps>,
    /// States that lose the walker, or none [default for survive, fate and lifetime: a chain's absorbing states]
    #[arg(long, value_name = "SET")]
    pub lost: Vec<Set>,
    /// One answer for each state of --from, which then defaults to all
    #[arg(long)]
    pub each: bool,
    /// Add a column: the chance of being lost at that step, given alive before it
    #[arg(long)]
    pub hazard: bool,
    /// A table of any of mean, sd, variance, median and quantiles such as q0.95, joined by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub stat: Vec<Statistic>,
    /// Only the walks that are lost in this set
    #[arg(long, value_name = "SET")]
    pub given: Vec<Set>,
    /// Amounts such as "a=36;b=-4", the name of a reward in the model's files, or a table
    #[arg(long, value_name = "SPEC")]
    pub reward: Option<PathBuf>,
    /// Divide the term of step t by (1+R)^t; as 0.03 or 3%
    #[arg(long, value_name = "R")]
    pub discount_rate: Option<Number>,
    /// Which steps pay: start (0 to K-1, the default), end (1 to K) or half (the mean of the two)
    #[arg(long, value_name = "WHEN", value_parser = Keywords::<Timing>::of(&["start", "end", "half"]), hide_possible_values = true)]
    pub timing: Option<Timing>,
    /// The weight of each term, as w0,w1,...,wK
    #[arg(long, value_name = "LIST", value_parser = units::weights)]
    pub weights: Option<Box<[Number]>>,
}

#[derive(Args)]
pub(crate) struct ModelArgs {
    /// Rows, columns and further axes, as 8, 8x5 or 4x4x4; an axis may be inf (0, 1, 2, ...) or Z
    #[arg(long, value_name = "SHAPE", help_heading = MODEL)]
    pub board: Option<Board>,
    /// A board of one axis
    #[arg(long, value_name = "LENGTH", help_heading = MODEL)]
    pub line: Option<Axis>,
    /// A drawn board: . open, # blocked, X lost, and other letters as labels
    #[arg(long, value_name = "FILE", help_heading = MODEL)]
    pub map: Option<PathBuf>,
    /// A landscape, as an ESRI ASCII grid or a GeoTIFF; needs --piece wazir or king
    #[arg(long, value_name = "RASTER", help_heading = MODEL)]
    pub resistance: Option<PathBuf>,
    /// A matrix or edge table (CSV, TSV, xlsx), or a Matrix Market, PRISM, Storm or DRN file; - is standard input
    #[arg(long, value_name = "FILE", help_heading = MODEL)]
    pub chain: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Boards and landscapes")]
    pub on_board: BoardArgs,
    #[command(flatten, next_help_heading = "Chains")]
    pub on_chain: ChainArgs,
}

const MODEL: &str = "Model (give one)";
const PIECES: &[&str] = &["knight", "king", "wazir", "rook", "bishop", "queen"];

#[derive(Args)]
pub(crate) struct BoardArgs {
    /// knight, king, wazir, leaper:A,B, rook, bishop or queen [default: knight; on a line, wazir]
    #[arg(long, value_name = "NAME", value_parser = Keywords::<Piece>::of(PIECES), hide_possible_values = true)]
    pub piece: Option<Piece>,
    /// Any displacements, as "0,1;1,0", or weighted, as "0,1:0.7;0,-1:0.3"
    #[arg(long, value_name = "LIST", value_parser = Piece::parse_moves)]
    pub moves: Option<Piece>,
    /// A move off the board or onto a blocked cell: lose (the default), stay, or legal (it is never chosen)
    #[arg(long, value_name = "RULE", value_parser = Keywords::<Edge>::of(&["lose", "stay", "legal"]), hide_possible_values = true)]
    pub edge: Option<Edge>,
    /// Finite axes wrap round
    #[arg(long)]
    pub wrap: bool,
    /// Cells that are not part of the board
    #[arg(long, value_name = "SET")]
    pub blocked: Vec<Set>,
    /// Count cells from 1, in input and output
    #[arg(long)]
    pub one_based: bool,
    /// A landscape's chance of being lost in each cell: a number or a raster [default: 0]
    #[arg(long, value_name = "P|RASTER")]
    pub absorption: Option<PathBuf>,
    /// A landscape's chance of staying in each cell: a number or a raster [default: 0]
    #[arg(long, value_name = "P|RASTER")]
    pub fidelity: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct ChainArgs {
    /// Rows that do not sum to 1: scale (counts or weights), leak (the rest is lost) or stay (the rest stays put)
    #[arg(long, value_name = "RULE", value_parser = Keywords::<Rows>::of(&["scale", "leak", "stay"]), hide_possible_values = true)]
    pub rows: Option<Rows>,
    /// The columns are the states left, and the rows the states entered
    #[arg(long)]
    pub transpose: bool,
    /// matrix or edges, for a table that could be either
    #[arg(long, value_name = "LAYOUT", value_parser = Keywords::<Layout>::of(&["matrix", "edges"]), hide_possible_values = true)]
    pub layout: Option<Layout>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
}

#[derive(Args)]
pub(crate) struct NumberArgs {
    /// A fraction in lowest terms
    #[arg(long)]
    pub exact: bool,
    /// A residue, for any M from 2 to 2^63, such as 1e9+7
    #[arg(long = "mod", value_name = "M", value_parser = units::modulus)]
    pub modulus: Option<u64>,
    /// A count in floating point, when only its size matters
    #[arg(long)]
    pub float: bool,
    /// The relative error that a floating answer must meet [default: 1e-9]
    #[arg(long, value_name = "E")]
    pub tol: Option<Number>,
}

#[derive(Args)]
pub(crate) struct OutputArgs {
    /// text, csv, json or bfile [default: text or a grid on a terminal, csv in a pipe]
    #[arg(long, value_name = "FORMAT", value_parser = Keywords::<Format>::of(&["text", "csv", "json", "bfile"]), hide_possible_values = true)]
    pub format: Option<Format>,
    /// Write to FILE, whole or not at all; its extension picks the format
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// No notes and no progress bar
    #[arg(long)]
    pub quiet: bool,
}

const METHODS: &[&str] = &["auto", "sweep", "square", "recurrence", "krylov"];

#[derive(Args)]
pub(crate) struct EffortArgs {
    /// auto, sweep, square, recurrence or krylov [default: auto]
    #[arg(long, value_name = "METHOD", value_parser = Keywords::<Method>::of(METHODS), hide_possible_values = true)]
    pub method: Option<Method>,
    /// Never fold or lump states
    #[arg(long)]
    pub no_lump: bool,
    /// As 90s, 10m or 2h [default: 1h]
    #[arg(long, value_name = "TIME", value_parser = units::duration)]
    pub max_time: Option<Duration>,
    #[command(flatten)]
    pub machine: MachineArgs,
}

#[derive(Args)]
pub(crate) struct MachineArgs {
    /// As 500M or 4G [default: 3/4 of what the process may use]
    #[arg(long, value_name = "SIZE", value_parser = units::bytes)]
    pub max_memory: Option<u64>,
    /// The most threads to use [default: every core]
    #[arg(long, value_name = "N", value_parser = units::threads)]
    pub threads: Option<usize>,
}

const PERIODS: &[&str] = &["day", "week", "month", "quarter", "year"];

#[derive(Args)]
pub(crate) struct FitArgs {
    /// A table of who, when and state, in any row order; - is standard input
    #[arg(value_name = "LOG")]
    pub log: PathBuf,
    /// The column that says who [default: guessed from the headers]
    #[arg(long, value_name = "COLUMN")]
    pub id: Option<String>,
    /// The column that says when, in whole numbers or dates [default: guessed]
    #[arg(long, value_name = "COLUMN")]
    pub time: Option<String>,
    /// The column of states [default: guessed]
    #[arg(long, value_name = "COLUMN")]
    pub state: Option<String>,
    /// One step, where times are dates: day, week, month, quarter or year
    #[arg(long, value_name = "PERIOD", value_parser = Keywords::<Period>::of(PERIODS), hide_possible_values = true)]
    pub period: Option<Period>,
    /// The sheet that holds the log, in a workbook
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    #[command(flatten, next_help_heading = "Output")]
    pub output: OutputArgs,
    #[command(flatten, next_help_heading = "Effort")]
    pub machine: MachineArgs,
}
