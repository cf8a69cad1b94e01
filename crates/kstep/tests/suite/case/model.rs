//! Models as plain data.

use kstep::{Axis, Board, Chain, ChainBuilder, Edge, Layer, Number, Piece, Raster, Result, Rows};

use super::{Cell, Item, Q, holds, joined, number, product, spell, spell_set};

/// The twins list every cell of a board up to this size.
const MOST_LISTED: f64 = 4e5;

#[derive(Clone, Debug)]
pub(crate) enum Model {
    Board(BoardSpec),
    Chain(ChainSpec),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mover {
    Knight,
    King,
    Wazir,
    Leaper(i64, i64),
    Rook,
    Bishop,
    Queen,
    Moves(Vec<(Cell, Q)>),
}

/// Each layer holds one value for each cell, or one for all. NaN is no data.
#[derive(Clone, Debug)]
pub(crate) struct Land {
    pub resistance: Vec<f64>,
    pub absorption: Vec<f64>,
    pub fidelity: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct BoardSpec {
    pub axes: Vec<Axis>,
    pub mover: Mover,
    pub edge: Option<Edge>,
    pub wrap: bool,
    pub one_based: bool,
    pub blocked: Vec<Item>,
    /// A map's letters, row by row.
    pub drawing: Option<Vec<char>>,
    pub land: Option<Land>,
}

/// From, to and the entry as written.
pub(crate) type Entries = Vec<(usize, usize, Q)>;

#[derive(Clone, Debug)]
pub(crate) struct ChainSpec {
    pub states: usize,
    pub phases: Vec<(u64, Entries)>,
    pub rows: Rows,
}

impl Mover {
    pub(crate) fn slides(&self) -> bool {
        matches!(self, Self::Rook | Self::Bishop | Self::Queen)
    }

    fn text(&self) -> String {
        match self {
            Self::Leaper(a, b) => format!("leaper:{a},{b}"),
            Self::Moves(moves) => {
                joined(moves.iter().map(|(by, weight)| format!("{}:{weight}", spell(by))), ";")
            }
            named => format!("{named:?}").to_lowercase(),
        }
    }
}

impl BoardSpec {
    pub(crate) fn new(axes: impl IntoIterator<Item = Axis>, mover: Mover) -> Self {
        let axes = axes.into_iter().collect();
        Self {
            axes,
            mover,
            edge: None,
            wrap: false,
            one_based: false,
            blocked: Vec::new(),
            drawing: None,
            land: None,
        }
    }

    pub(crate) fn base(&self) -> i64 {
        self.one_based.into()
    }

    pub(crate) fn length(&self, axis: usize) -> Option<i64> {
        if let Axis::Finite(length) = self.axes[axis] { Some(length as i64) } else { None }
    }

    /// The first and last coordinates. An endless axis gets ends that no walk comes near.
    pub(crate) fn ends(&self, axis: usize) -> (i64, i64) {
        let first = if self.axes[axis] == Axis::Integers { i64::MIN / 2 } else { self.base() };
        (first, self.length(axis).map_or(i64::MAX / 2, |length| first + length - 1))
    }

    /// The position of a cell in a map or a raster.
    pub(crate) fn index(&self, cell: &[i64]) -> usize {
        ((cell[0] - self.base()) * self.length(1).unwrap() + cell[1] - self.base()) as usize
    }

    pub(crate) fn letter(&self, cell: &[i64]) -> char {
        self.drawing.as_ref().map_or('.', |drawing| drawing[self.index(cell)])
    }

    pub(crate) fn is_open(&self, cell: &[i64]) -> bool {
        (0..cell.len()).all(|axis| (self.ends(axis).0..=self.ends(axis).1).contains(&cell[axis]))
            && !holds(&self.blocked, cell)
            && self.letter(cell) != '#'
            && self.land.as_ref().is_none_or(|land| !land.resistance[self.index(cell)].is_nan())
    }

    pub(crate) fn size(&self) -> f64 {
        (0..self.axes.len())
            .map(|axis| self.length(axis).map_or(f64::INFINITY, |length| length as f64))
            .product()
    }

    pub(crate) fn is_listed(&self) -> bool {
        self.size() <= MOST_LISTED
    }

    /// `None` if there are too many.
    pub(crate) fn open_cells(&self) -> Option<Vec<Cell>> {
        let axes = (0..self.axes.len()).map(|axis| (self.ends(axis).0..=self.ends(axis).1).collect());
        self.is_listed()
            .then(|| product(&Vec::from_iter(axes)).into_iter().filter(|cell| self.is_open(cell)).collect())
    }

    fn rows_of<T: ToString>(&self, values: &[T], between_cells: &str, between_rows: &str) -> String {
        let rows = values.chunks(self.length(1).unwrap() as usize);
        joined(rows.map(|row| joined(row.iter().map(T::to_string), between_cells)), between_rows)
    }

    pub(crate) fn build(&self) -> Result<Board> {
        let raster = |values: &[f64]| {
            Raster::new(self.length(0).unwrap() as usize, self.length(1).unwrap() as usize, values.to_vec())
        };
        let layer = |values: &[f64]| match values {
            [constant] => Number::from_f64(*constant).map(Layer::from),
            _ => raster(values).map(Layer::from),
        };
        let board = match (&self.drawing, &self.land) {
            (Some(drawing), _) => Board::from_map(&self.rows_of(drawing, "", "\n"))?,
            (_, Some(land)) => {
                Board::landscape(raster(&land.resistance)?, layer(&land.absorption)?, layer(&land.fidelity)?)
            }
            _ => Board::new(self.axes.clone()),
        };
        let piece = match self.mover {
            Mover::Moves(_) => Piece::parse_moves(&self.mover.text())?,
            _ => self.mover.text().parse()?,
        };
        let board = board.piece(piece).wrap(self.wrap).one_based(self.one_based);
        let board = self.edge.into_iter().fold(board, Board::edge);
        Ok(if self.blocked.is_empty() { board } else { board.blocked(spell_set(&self.blocked).as_str()) })
    }

    /// The options that give this board in bash.
    pub(super) fn options(&self) -> Vec<String> {
        let layer = |option: &str, values: &[f64]| {
            if values.len() == 1 && option != "resistance" {
                return format!("--{option} {:e}", values[0]);
            }
            let cells = Vec::from_iter(
                values.iter().map(|value| format!("{:e}", if value.is_nan() { -9.0 } else { *value })),
            );
            let header = format!(
                "ncols {}\\nnrows {}\\nxllcorner 0\\nyllcorner 0\\ncellsize 1",
                self.axes[1], self.axes[0]
            );
            format!(
                "--{option} <(printf '{header}\\nNODATA_value -9\\n{}\\n')",
                self.rows_of(&cells, " ", "\\n")
            )
        };
        let mut options = match (&self.drawing, &self.land) {
            (Some(drawing), _) => vec![format!("--map <(printf '{}\\n')", self.rows_of(drawing, "", "\\n"))],
            (_, Some(Land { resistance, absorption, fidelity })) => {
                vec![
                    layer("resistance", resistance),
                    layer("absorption", absorption),
                    layer("fidelity", fidelity),
                ]
            }
            _ => vec![format!(
                "--{} {}",
                if self.axes.len() == 1 { "line" } else { "board" },
                joined(&self.axes, "x")
            )],
        };
        let option = if matches!(self.mover, Mover::Moves(_)) { "moves" } else { "piece" };
        options.push(format!("--{option} '{}'", self.mover.text()));
        options.extend(self.edge.map(|edge| format!("--edge {edge}")));
        options.extend(self.wrap.then(|| "--wrap".into()));
        options.extend(self.one_based.then(|| "--one-based".into()));
        options
            .extend((!self.blocked.is_empty()).then(|| format!("--blocked '{}'", spell_set(&self.blocked))));
        options
    }
}

impl ChainSpec {
    pub(crate) fn build(&self) -> Result<Chain> {
        let mut builder = ChainBuilder::named();
        builder.rows(self.rows);
        (0..self.states).try_for_each(|state| builder.state(&format!("s{state}")).map(drop))?;
        for (step, entries) in &self.phases {
            builder.step(*step)?;
            for (from, to, entry) in entries {
                let weight = builder.weight(&number(entry))?;
                builder.add(*from, *to, weight)?;
            }
        }
        builder.build()
    }

    pub(super) fn options(&self) -> Vec<String> {
        let varies = self.phases.len() > 1;
        let mut table = format!("{}from,to,probability\\n", if varies { "step," } else { "" });
        for (step, entries) in &self.phases {
            let step = if varies { format!("{step},") } else { String::new() };
            table.extend(entries.iter().map(|(from, to, entry)| format!("{step}s{from},s{to},{entry}\\n")));
        }
        let rows = (self.rows != Rows::Check).then(|| format!("--rows {}", self.rows));
        [format!("--chain <(printf '{table}')")].into_iter().chain(rows).collect()
    }
}
