//! The options that name a model or concern the output. The engine and `kstep_io` declare the rest.

use std::path::PathBuf;

use kstep::internal::{BOARD_OPTIONS, OptionGroup, OptionSpec, Setter, Spelling, Syntax, query_options};
use kstep::{Axis, Board, Error, Result, parse_integer};
use kstep_io::Format;
use kstep_io::internal::{CHAIN_OPTIONS, FIT_OPTIONS, LOG_OPTIONS, REWARD_OPTIONS};
use kstep_plot::internal::STYLE_OPTIONS;

/// Where the model comes from.
#[derive(Default)]
pub(crate) struct ModelArgs {
    pub board: Option<Board>,
    pub map: Option<PathBuf>,
    pub resistance: Option<PathBuf>,
    pub chain: Option<PathBuf>,
    pub absorption: Option<PathBuf>,
    pub fidelity: Option<PathBuf>,
}

/// Where the result goes, and what is told beside it.
#[derive(Default)]
pub(crate) struct OutputArgs {
    pub format: Option<Format>,
    pub output: Option<PathBuf>,
    pub quiet: bool,
    pub plot: Option<PathBuf>,
    pub explain: bool,
    pub wide: bool,
    pub offset: Option<i64>,
    pub export: Option<PathBuf>,
    /// A fit's probabilities are written as decimals.
    pub float: bool,
}

/// How every option is spelled, wherever it is declared.
#[doc(hidden)]
pub fn spellings() -> impl Iterator<Item = Spelling> {
    let is_shared = |name| {
        let of_chains = CHAIN_OPTIONS.options.iter().map(|option| option.name);
        of_chains.chain(query_options().map(|option| option.name)).any(|known| known == name)
    };
    let of_logs =
        FIT_OPTIONS.iter().map(OptionSpec::spelling).chain(LOG_OPTIONS.iter().map(OptionSpec::spelling));
    query_options()
        .map(OptionSpec::spelling)
        .chain(MODEL_OPTIONS.spellings())
        .chain(BOARD_OPTIONS.spellings())
        .chain(LANDSCAPE_OPTIONS.spellings())
        .chain(CHAIN_OPTIONS.spellings())
        .chain(OUTPUT_OPTIONS.spellings())
        .chain(ANSWER_OPTIONS.spellings())
        .chain(STYLE_OPTIONS.spellings())
        .chain(REWARD_OPTIONS.iter().map(OptionSpec::spelling))
        .chain(of_logs.filter(move |option| !is_shared(option.name)))
}

const MODEL: &str = "the model";

/// The kinds of model.
pub(crate) const MODEL_OPTIONS: OptionGroup<ModelArgs> = OptionGroup {
    heading: "Model (give one)",
    options: &[
        OptionSpec {
            name: "board",
            value_name: "SHAPE",
            help: "Rows, columns and further axes, as 8, 8x5 or 4x4x4; an axis may be inf (0, 1, 2, ...) or Z",
            chooses: Some(MODEL),
            set: Setter::Parsed(Syntax::of::<Board>(&[]), |args, shape| {
                Ok(ModelArgs { board: Some(shape.parse()?), ..args })
            }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "line",
            value_name: "LENGTH",
            help: "A board of one axis",
            chooses: Some(MODEL),
            set: Setter::Parsed(Syntax::of::<Axis>(&[]), |args, length| {
                Ok(ModelArgs { board: Some(Board::new([length.parse()?])), ..args })
            }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "map",
            value_name: "FILE",
            help: "A drawn board: . open, # blocked, X lost, and other letters as labels",
            chooses: Some(MODEL),
            set: Setter::Path(|args, path| ModelArgs { map: Some(path), ..args }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "resistance",
            value_name: "RASTER",
            help: "A landscape, as an ESRI ASCII grid or a GeoTIFF; needs `piece rook` (4 neighbours) or queen (8)",
            chooses: Some(MODEL),
            set: Setter::Path(|args, path| ModelArgs { resistance: Some(path), ..args }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "chain",
            value_name: "FILE",
            help: "A matrix or edge table (CSV, TSV, xlsx), a model in TOML, or a Matrix Market, PRISM, Storm or DRN file; - is standard input",
            chooses: Some(MODEL),
            set: Setter::Path(|args, path| ModelArgs { chain: Some(path), ..args }),
            ..OptionSpec::USUAL
        },
    ],
};

/// The layers of a landscape, beside its resistance.
pub(crate) const LANDSCAPE_OPTIONS: OptionGroup<ModelArgs> = OptionGroup {
    heading: BOARD_OPTIONS.heading,
    options: &[
        OptionSpec {
            name: "absorption",
            value_name: "P|RASTER",
            help: "A landscape's chance of being lost in each cell: a number or a raster [default: 0]",
            set: Setter::Path(|args, path| ModelArgs { absorption: Some(path), ..args }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "fidelity",
            value_name: "P|RASTER",
            help: "A landscape's chance of staying in each cell: a number or a raster [default: 0]",
            set: Setter::Path(|args, path| ModelArgs { fidelity: Some(path), ..args }),
            ..OptionSpec::USUAL
        },
    ],
};

/// The output of every subcommand.
pub(crate) const OUTPUT_OPTIONS: OptionGroup<OutputArgs> = OptionGroup {
    heading: "Output",
    options: &[
        OptionSpec {
            name: "format",
            value_name: "FORMAT",
            help: "{} [default: text or a grid on a terminal, csv in a pipe]",
            set: Setter::Parsed(Syntax::of::<Format>(&["text", "csv", "json", "bfile"]), |args, word| {
                Ok(OutputArgs { format: Some(word.parse()?), ..args })
            }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "output",
            value_name: "FILE",
            help: "Write to FILE, whole or not at all; its extension picks the format",
            set: Setter::Path(|args, path| OutputArgs { output: Some(path), ..args }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "quiet",
            help: "No notes and no progress bar",
            set: Setter::Switch(|args| OutputArgs { quiet: true, ..args }),
            ..OptionSpec::USUAL
        },
    ],
};

/// The output that only a fit has.
pub(crate) const FIT_OUTPUT_OPTIONS: OptionGroup<OutputArgs> = OptionGroup {
    heading: OUTPUT_OPTIONS.heading,
    options: &[OptionSpec {
        name: "float",
        help: "Write the probabilities as decimals, since a spreadsheet may take 5/6 for a date",
        set: Setter::Switch(|args| OutputArgs { float: true, ..args }),
        ..OptionSpec::USUAL
    }],
};

fn offset(text: &str) -> Result<i64> {
    i64::try_from(parse_integer(text)?).map_err(|_| Error::input("an offset is at most 2^63 - 1 in size"))
}

/// The output that only a question has.
pub(crate) const ANSWER_OPTIONS: OptionGroup<OutputArgs> = OptionGroup {
    heading: OUTPUT_OPTIONS.heading,
    options: &[
        OptionSpec {
            name: "plot",
            value_name: "FILE",
            help: "Draw the answer as curves, a heat map, bars, a graph or paths; FILE ends in .svg or .png",
            set: Setter::Path(|args, path| OutputArgs { plot: Some(path), ..args }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "wide",
            help: "A column for each state, fate, statistic or kind",
            set: Setter::Switch(|args| OutputArgs { wide: true, ..args }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "offset",
            value_name: "N",
            help: "Number the lines of a b-file from N, whatever the steps",
            set: Setter::Parsed(
                Syntax { choices: &[], check: |text| offset(text).map(drop) },
                |args, text| Ok(OutputArgs { offset: Some(offset(text)?), ..args }),
            ),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "export",
            value_name: "FILE",
            help: "Write the chain to a FILE that ends in .csv, .mtx or .dot",
            set: Setter::Path(|args, path| OutputArgs { export: Some(path), ..args }),
            ..OptionSpec::USUAL
        },
        OptionSpec {
            name: "explain",
            help: "Tell on standard error how the answer was found, and its error",
            set: Setter::Switch(|args| OutputArgs { explain: true, ..args }),
            ..OptionSpec::USUAL
        },
    ],
};
