//! A board, and the regions that one question names on it.

use dashu_int::UBig;

use super::Cut;
use super::atlas::{Atlas, FAR, Region};
use super::space::Cells;
use super::walls::Walls;
use crate::budget::Budget;
use crate::matrix::count;
use crate::message::Message;
use crate::model::board::piece::{MOST_AXES, Point};
use crate::number::Ratio;
use crate::walk::{Leak, Needs, Origin};
use crate::{Board, Edge, Error, Result, Set, input_error};

pub(super) struct Survey<'a> {
    pub atlas: Atlas,
    pub needs: &'a Needs<'a>,
    pub starts: Vec<Region>,
    /// The regions of the other sets.
    pub others: Vec<Region>,
    /// Where a walk is over, or can no longer matter.
    pub ends: Vec<Region>,
    pub walls: Walls,
    /// Each displacement, with its weight.
    pub moves: Vec<(Point, Ratio)>,
    pub edge: Edge,
}

impl<'a> Survey<'a> {
    pub(super) fn new(board: &Board, needs: &'a Needs<'a>, budget: &Budget) -> Result<Self> {
        let atlas = Atlas::new(board, needs.files, budget)?;
        let moves = local_moves(&atlas)?;
        let starts = regions(&atlas, &*needs.start_or(|| atlas.default_start())?, Origin::START)?;
        let mut others = Vec::new();
        let mut ends = Vec::new();
        for (origin, set) in needs.sets {
            let own = regions(&atlas, set, *origin)?;
            if *origin == Origin::LOST || *origin == Origin::TARGET && needs.ends_at_target {
                ends.extend_from_slice(&own);
            }
            let has_leak =
                || atlas.split(set).is_ok_and(|items| items.iter().any(|(item, _)| item.is_leak()));
            if *origin == Origin::TARGET && needs.horizon.is_none() && atlas.whole.is_endless() && !has_leak()
            {
                ends.extend(past_the_target(&atlas, &moves, &own));
            }
            others.extend(own);
        }

        let slides = board.mover().slides();
        let edge =
            if slides || board.landscape.is_some() { Edge::Legal } else { board.edge.unwrap_or(Edge::Lose) };
        let impassable = ends.iter().chain(&atlas.blocked);
        // A passage time has a row for the cells behind a wall too.
        let lists_every_cell = needs.by_state && needs.ends_at_target && !atlas.whole.is_endless();
        let walls = if slides || lists_every_cell {
            Walls::default()
        } else {
            Walls::new(&atlas, &moves, impassable)
        };
        let survey = Self { atlas, needs, starts, others, ends, walls, moves, edge };
        survey.check_starts().map(|()| survey)
    }

    /// Refuses a walk that starts in endlessly many cells, or in none.
    fn check_starts(&self) -> Result<()> {
        if self.starts.is_empty() {
            Err(input_error!("`from`: the set is empty; name a cell to start in"))
        } else if !self.starts.iter().any(Region::is_endless) {
            Ok(())
        } else if self.needs.horizon.is_none() {
            Err(self.endless())
        } else {
            Err(input_error!(
                "`from`: a walker cannot start in every cell of an endless board; name a box of cells"
            ))
        }
    }

    /// The error of a question about all time, where the walker could be in endlessly many cells.
    pub(super) fn endless(&self) -> Error {
        const REMEDY: &str = "give `steps` where the question takes them, or a length in place of inf or Z";
        match self.atlas.axes {
            1 => input_error!(
                "`line`: this question is about the whole future, which on an endless line has no end to work from. Only reach, fate, passage and a mean lifetime are known there, if the moves near the end of the walk a cell at a time; and visits and count too, if they all go one way; {}",
                Message::template(REMEDY)
            ),
            _ => input_error!(
                "`board`: this question is about the whole future, which on an endless board has no end to work from; {}",
                Message::template(REMEDY)
            ),
        }
    }

    /// The number of cells that are not blocked, unless the board is endless.
    pub(super) fn states(&self, cut: &Cut, budget: &Budget) -> Result<Option<UBig>> {
        let atlas = &self.atlas;
        let lengths = atlas.whole.last.iter().map(|&last| (last < FAR).then(|| UBig::from(last as u64 + 1)));
        let Some(all) = lengths.product::<Option<UBig>>() else { return Ok(None) };
        let is_whole_board =
            matches!(&cut.cells, Cells::Window(window) if window.volume() == atlas.whole.volume());
        Ok(Some(if atlas.blocked.is_empty() && !atlas.has_map() {
            all
        } else if is_whole_board {
            count(&cut.open).into()
        } else if atlas.has_map() {
            atlas.count_open(budget)?.into()
        } else {
            // A condition is never tested beyond the walker's reach.
            all - union_volume(
                atlas.blocked.iter().filter(|region| region.filter.is_none()).collect(),
                0,
                budget,
            )?
        }))
    }

    /// Whether some move of a leaper leads off the board or onto a blocked cell.
    pub(super) fn can_fail(&self) -> bool {
        let atlas = &self.atlas;
        let falls_off = |(step, weight): &(Point, Ratio), axis: usize| {
            let bounded_below = atlas.whole.first[axis] == 0;
            let finite = atlas.whole.last[axis] < FAR;
            !(weight.is_zero() && !self.needs.counting || atlas.board.wrap && finite)
                && (step[axis] < 0 && bounded_below || step[axis] > 0 && finite)
        };
        self.moves.iter().any(|step| (0..atlas.axes).any(|axis| falls_off(step, axis))) || atlas.has_blocked()
    }

    pub(super) fn leak(&self) -> Leak {
        if self.atlas.board.landscape.is_some() {
            Leak::InPlace
        } else if self.edge == Edge::Lose && self.can_fail() {
            Leak::Named("off-board")
        } else {
            Leak::Never
        }
    }
}

/// The piece's moves. One that wraps is taken the short way round, so that it stays local.
fn local_moves(atlas: &Atlas) -> Result<Vec<(Point, Ratio)>> {
    let mut moves = atlas.board.mover().steps(atlas.axes)?;
    for axis in (0..atlas.axes).filter(|&axis| atlas.board.wrap && atlas.whole.last[axis] < FAR) {
        let length = atlas.whole.last[axis] + 1;
        for (step, _) in &mut moves {
            step[axis] %= length;
            if 2 * step[axis].abs() > length {
                step[axis] -= length * step[axis].signum();
            }
        }
    }
    Ok(moves)
}

/// The half-spaces beyond a target from which no move leads back.
fn past_the_target(atlas: &Atlas, moves: &[(Point, Ratio)], target: &[Region]) -> Vec<Region> {
    let mut halves = Vec::new();
    for axis in (0..atlas.axes).filter(|&axis| atlas.whole.last[axis] == FAR) {
        let last = target.iter().map(|region| region.last[axis]).max().filter(|&last| last < FAR);
        if let Some(last) = last.filter(|_| moves.iter().all(|(step, _)| step[axis] >= 0)) {
            let mut above = atlas.whole.clone();
            above.first[axis] = last + 1;
            halves.push(above);
        }
        let first = target
            .iter()
            .map(|region| region.first[axis])
            .min()
            .filter(|&first| first > atlas.whole.first[axis]);
        if let Some(first) = first.filter(|_| moves.iter().all(|(step, _)| step[axis] <= 0)) {
            let mut below = atlas.whole.clone();
            below.last[axis] = first - 1;
            halves.push(below);
        }
    }
    halves
}

/// The regions of a set, whatever its weights.
pub(super) fn regions(atlas: &Atlas, set: &Set, origin: Origin) -> Result<Vec<Region>> {
    let regions = atlas.split(set).and_then(|items| {
        items
            .iter()
            .filter(|(item, _)| !(item.is_leak() && origin != Origin::START))
            .map(|(item, _)| atlas.region(item, origin))
            .collect()
    });
    regions.map_err(|error| error.at(origin))
}

/// The number of cells in a union of boxes, counting from an axis on.
fn union_volume(boxes: Vec<&Region>, axis: usize, budget: &Budget) -> Result<UBig> {
    if boxes.is_empty() || axis == MOST_AXES {
        return Ok(u8::from(!boxes.is_empty()).into());
    }
    let mut edges: Vec<i64> =
        boxes.iter().flat_map(|region| [region.first[axis], region.last[axis] + 1]).collect();
    edges.sort_unstable();
    edges.dedup();
    let slice = |at: i64| {
        boxes
            .iter()
            .copied()
            .filter(|region| (region.first[axis]..=region.last[axis]).contains(&at))
            .collect()
    };
    let mut volume = UBig::ZERO;
    for (index, ends) in edges.windows(2).enumerate() {
        budget.pulse_row(index, boxes.len())?;
        volume += union_volume(slice(ends[0]), axis + 1, budget)? * (ends[1] - ends[0]) as u64;
    }
    if boxes.len() > 1 {
        budget.check()?;
    }
    Ok(volume)
}
