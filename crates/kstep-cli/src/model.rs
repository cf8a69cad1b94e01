//! The model that the options describe.

use std::path::Path;

use kstep::{Answer, Board, Chain, Error, Layer, Number, Query, Result, Reward};
use kstep_io::{GeoRaster, ReadOptions};

use crate::args::{BoardArgs, ChainArgs, Maybe, ModelArgs, at_most_one, given, union};

pub(crate) enum Model {
    Board(Board),
    /// With the resistance, which knows where on the Earth it lies.
    Landscape(Board, GeoRaster),
    Chain(Chain),
}

impl Model {
    /// Reads the model's files. What was noticed in rasters is added to `notes`.
    pub(crate) fn load(args: &ModelArgs, reading: &ReadOptions, notes: &mut Vec<String>) -> Result<Self> {
        check(args)?;
        let on_board = &args.on_board;
        if let Some(path) = &args.chain {
            return kstep_io::read_chain(path, &chain_options(&args.on_chain, reading.clone()))
                .map(Self::Chain);
        } else if let Some(path) = &args.resistance {
            let mut raster = |path: &Path| {
                kstep_io::read_raster(path, reading).inspect(|raster| notes.extend_from_slice(raster.notes()))
            };
            let resistance = raster(path)?;
            let mut layer = |option: &str, value: Option<&Path>| -> Result<Layer> {
                let Some(path) = value else { return Ok(Number::ZERO.into()) };
                match constant(path) {
                    Some(number) => number.map(Layer::from),
                    None => raster(path).map(|layer| layer.raster().clone().into()),
                }
                .map_err(|error| error.within(option))
            };
            let absorption = layer("--absorption", on_board.absorption.as_deref())?;
            let fidelity = layer("--fidelity", on_board.fidelity.as_deref())?;
            let board = Board::landscape(resistance.raster().clone(), absorption, fidelity);
            return Ok(Self::Landscape(with_rules(board, on_board), resistance));
        }
        let board = match (&args.map, &args.board) {
            (Some(path), _) => kstep_io::read_map(path, reading)?,
            (_, Some(board)) => board.clone(),
            _ => Board::new(args.line),
        };
        Ok(Self::Board(with_rules(board, on_board)))
    }

    pub(crate) fn board(&self) -> Option<&Board> {
        match self {
            Self::Board(board) | Self::Landscape(board, _) => Some(board),
            Self::Chain(_) => None,
        }
    }

    pub(crate) fn ask(&self, query: &Query) -> Result<Answer> {
        match self {
            Self::Board(board) | Self::Landscape(board, _) => board.ask(query),
            Self::Chain(chain) => chain.ask(query),
        }
    }

    /// Reads `--reward`: the name of one of the model's own rewards, else a file, else amounts.
    pub(crate) fn reward(&self, spec: &Path, reading: &ReadOptions) -> Result<Reward> {
        let is_own =
            |name: &str| matches!(self, Self::Chain(chain) if chain.reward_names().any(|own| own == name));
        let means_file = |text: &str| text == "-" || !text.contains('=') && text.contains(['.', '/', '\\']);
        match spec.to_str() {
            Some(text) if is_own(text) || !(spec.is_file() || means_file(text)) => Ok(text.into()),
            _ => kstep_io::read_reward(spec, reading),
        }
    }
}

/// Refuses anything but one model, with options of its own kind.
fn check(args: &ModelArgs) -> Result<()> {
    let ModelArgs { on_board: board, on_chain: chain, .. } = args;
    let models = [
        ("--board", args.board.is_some()),
        ("--line", args.line.is_some()),
        ("--map", args.map.is_some()),
        ("--resistance", args.resistance.is_some()),
        ("--chain", args.chain.is_some()),
    ];
    at_most_one(&models)?;
    let Some(&model) = given(&models).first() else {
        return Err(Error::input(
            "a model is needed: give --board 8, --line 100, --map FILE, --resistance RASTER or --chain FILE",
        ));
    };
    let for_boards = given(&[
        ("--piece", board.piece.is_some()),
        ("--moves", board.moves.is_some()),
        ("--edge", board.edge.is_some()),
        ("--wrap", board.wrap),
        ("--blocked", !board.blocked.is_empty()),
        ("--one-based", board.one_based),
    ]);
    let for_landscapes =
        given(&[("--absorption", board.absorption.is_some()), ("--fidelity", board.fidelity.is_some())]);
    let for_chains = given(&[
        ("--rows", chain.rows.is_some()),
        ("--transpose", chain.transpose),
        ("--layout", chain.layout.is_some()),
        ("--sheet", chain.sheet.is_some()),
    ]);
    for (options, apply, owner) in [
        (for_boards, args.chain.is_none(), "a board"),
        (for_landscapes, args.resistance.is_some(), "--resistance"),
        (for_chains, args.chain.is_some(), "--chain"),
    ] {
        if let Some(option) = options.first().filter(|_| !apply) {
            return Err(Error::input(format!("{option} goes with {owner}, not with {model}; leave it out")));
        }
    }
    at_most_one(&[("--piece", board.piece.is_some()), ("--moves", board.moves.is_some())])
}

/// The value as a number, unless it is meant as a file.
fn constant(value: &Path) -> Option<Result<Number>> {
    let text = value.to_str().filter(|text| *text != "-")?;
    let numeric = || text.chars().all(|letter| !letter.is_alphabetic() || letter == 'e') && !value.exists();
    Some(text.parse()).filter(|number| number.is_ok() || numeric())
}

fn with_rules(board: Board, args: &BoardArgs) -> Board {
    board
        .maybe(Board::piece, args.piece.clone().or(args.moves.clone()))
        .maybe(Board::edge, args.edge)
        .maybe(Board::blocked, union(&args.blocked))
        .wrap(args.wrap)
        .one_based(args.one_based)
}

fn chain_options(args: &ChainArgs, options: ReadOptions) -> ReadOptions {
    options
        .maybe(ReadOptions::rows, args.rows)
        .maybe(ReadOptions::layout, args.layout)
        .maybe(ReadOptions::sheet, args.sheet.as_deref())
        .transpose(args.transpose)
}
