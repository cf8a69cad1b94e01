//! Sets of cells, in the board's own coordinates counted from 0.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::pattern::Patterns;
use crate::budget::Budget;
use crate::message::Message;
use crate::model::Files;
use crate::model::Item;
use crate::model::board::map::{BLOCKED, LOST, Map};
use crate::model::board::piece::{LONGEST_AXIS, MOST_AXES, Point, coordinate};
use crate::operator::Shape;
use crate::problem::BYTES_A_ROW;
use crate::walk::Origin;
use crate::words::{nearest, quoted};
use crate::{Axis, Board, Error, Number, Result, Set, State, input_error};

/// Stands for the end of an endless axis, beyond any cell that a walk can get to.
pub(super) const FAR: i64 = 4 * LONGEST_AXIS;
/// The least that a condition takes at one cell.
pub(super) const TEST_SECONDS: f64 = 20e-9;

/// A box of cells, or those of them that pass a filter.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Region {
    pub first: Point,
    pub last: Point,
    pub filter: Option<Filter>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Filter {
    /// The code of a map's label.
    Label(u8),
    /// The number of a condition or a raster.
    Pattern(usize),
}

impl Region {
    pub(super) fn is_endless(&self) -> bool {
        self.last.contains(&FAR) || self.first.contains(&-FAR)
    }

    fn has_pattern(&self) -> bool {
        matches!(self.filter, Some(Filter::Pattern(_)))
    }

    pub(super) fn ends(&self) -> Point {
        self.last.map(|last| last + 1)
    }

    pub(super) fn volume(&self) -> f64 {
        (0..MOST_AXES).map(|axis| (self.last[axis] - self.first[axis] + 1) as f64).product()
    }
}

pub(super) struct Atlas {
    pub board: Board,
    pub axes: usize,
    /// The number that the user gives the first cell of an axis.
    pub base: i64,
    pub whole: Region,
    pub blocked: Vec<Region>,
    /// A landscape's no-data cells count as a map's blocked ones.
    map: Option<Arc<Map>>,
    pub files: Option<Arc<dyn Files>>,
    pub patterns: Patterns,
}

impl Atlas {
    pub(super) fn new(board: &Board, files: Option<&Arc<dyn Files>>, budget: &Budget) -> Result<Self> {
        board.check()?;
        let base = i64::from(board.one_based);
        let mut whole = Region { first: [0; MOST_AXES], last: [0; MOST_AXES], filter: None };
        for (axis, kind) in board.axes.iter().enumerate() {
            (whole.first[axis], whole.last[axis]) = match *kind {
                Axis::Finite(length) => (0, length as i64 - 1),
                Axis::HalfLine => (0, FAR),
                Axis::Integers => (-FAR, FAR),
            };
        }
        let map = match &board.landscape {
            Some(landscape) => Some(landscape.map(base, budget)?.into()),
            None => board.map.clone(),
        };
        let mut atlas = Self {
            board: board.clone(),
            axes: board.axes.len(),
            base,
            whole,
            blocked: Vec::new(),
            map,
            files: files.cloned(),
            patterns: Patterns::default(),
        };
        if let Some(blocked) = &board.blocked {
            atlas.blocked = atlas.regions(blocked, Origin("`blocked`"))?;
        }
        Ok(atlas)
    }

    pub(super) fn has_map(&self) -> bool {
        self.map.is_some()
    }

    pub(super) fn has_blocked(&self) -> bool {
        !self.blocked.is_empty() || self.map.as_ref().is_some_and(|map| map.cells.contains(&BLOCKED))
    }

    /// The codes of the map from a cell on.
    pub(super) fn codes(&self, from: &Point) -> Option<&[u8]> {
        Some(&self.map.as_ref()?.cells[self.position(from)..])
    }

    /// The place of a cell in row-major order, on a board that is drawn or has rasters.
    pub(super) fn position(&self, point: &Point) -> usize {
        (0..self.axes).fold(0, |index, axis| index * (self.whole.last[axis] + 1) + point[axis]) as usize
    }

    pub(super) fn label(&self, name: &str) -> Option<u8> {
        self.board.map.as_ref()?.label(name)
    }

    pub(super) fn label_names(&self) -> Vec<String> {
        self.board.map.iter().flat_map(|map| map.labels()).map(|label| label.1.to_string()).collect()
    }

    /// The cells that carry a label, if the map has any.
    pub(super) fn labelled(&self, name: &str) -> Option<Set> {
        let code = self.label(name)?;
        let map = self.map.as_ref()?;
        (code != LOST || map.cells.contains(&code)).then(|| Set::name(name))
    }

    pub(super) fn split(&self, set: &Set) -> Result<Vec<(Item, Option<Number>)>> {
        set.items(|name| self.label(name).is_some())
    }

    pub(super) fn holds(&self, region: &Region, point: &Point) -> bool {
        (0..self.axes).all(|axis| (region.first[axis]..=region.last[axis]).contains(&point[axis]))
            && region.filter.is_none_or(|filter| match filter {
                Filter::Label(label) => self.codes(point).is_some_and(|codes| codes[0] == label),
                Filter::Pattern(pattern) => self.matches(pattern, point),
            })
    }

    pub(super) fn any_holds(&self, regions: &[Region], point: &Point) -> bool {
        regions.iter().any(|region| self.holds(region, point))
    }

    pub(super) fn is_open(&self, point: &Point) -> bool {
        self.holds(&self.whole, point)
            && self.codes(point).is_none_or(|codes| codes[0] != BLOCKED)
            && !self.any_holds(&self.blocked, point)
    }

    /// The open cell that a leap lands on.
    pub(super) fn land(&self, from: &Point, displacement: &Point) -> Option<Point> {
        let coordinate = |axis: usize| {
            let moved = from[axis] + displacement[axis];
            let last = self.whole.last[axis];
            if self.board.wrap && last < FAR { moved.rem_euclid(last + 1) } else { moved }
        };
        Some(std::array::from_fn(coordinate)).filter(|point| self.is_open(point))
    }

    /// A cell as the user counts it.
    pub(super) fn key(&self, point: Point) -> impl Iterator<Item = i64> + use<> {
        let base = self.base;
        point.into_iter().take(self.axes).map(move |at| at + base)
    }

    pub(super) fn point(&self, key: &[i64]) -> Point {
        std::array::from_fn(|axis| key.get(axis).map_or(0, |at| at.saturating_sub(self.base)))
    }

    pub(super) fn name(&self, point: Point) -> String {
        State::Cell(&self.key(point).collect::<Vec<_>>()).to_string()
    }

    /// The regions of a set that takes no weights.
    pub(super) fn regions(&self, set: &Set, origin: Origin) -> Result<Vec<Region>> {
        let region = |(item, weight): (Item, Option<Number>)| match weight {
            Some(_) => Err(crate::walk::unweighted(&item)),
            None => self.region(&item, origin),
        };
        self.split(set)
            .and_then(|items| items.into_iter().map(region).collect())
            .map_err(|error| error.at(origin))
    }

    pub(super) fn region(&self, item: &Item, origin: Origin) -> Result<Region> {
        let region = match item {
            Item::All => self.whole.clone(),
            Item::Cells(ranges) => self.cells(item, ranges)?,
            Item::States(_) => unreachable!("only a chain lists its states by position"),
            Item::Text(name) | Item::Name(name) => match (self.label(name), self.pattern(item)?) {
                (Some(code), _) => self.around(code),
                (None, Some(pattern)) => {
                    Region { filter: Some(Filter::Pattern(pattern)), ..self.whole.clone() }
                }
                (None, None) => self.cells(item, &self.ranges(name)?)?,
            },
        };
        if region.first == region.last
            && [Origin::START, Origin::TARGET].contains(&origin)
            && *item != Item::All
            && !self.is_open(&region.first)
        {
            return Err(Error::input(format!(
                "cell {} is blocked; choose an open cell",
                self.name(region.first)
            )));
        }
        Ok(region)
    }

    /// The least box that holds a label's cells.
    fn around(&self, code: u8) -> Region {
        let cells = self.map.as_ref().map_or(&[][..], |map| &map.cells);
        let width = self.whole.last[self.axes - 1] as usize + 1;
        let mut rows = cells.chunks(width).enumerate().filter(|(_, row)| row.contains(&code)).peekable();
        let mut region = Region { filter: Some(Filter::Label(code)), ..self.whole.clone() };
        if let Some(&(first, _)) = rows.peek().filter(|_| self.axes == 2 && code != LOST) {
            region.first[0] = first as i64;
            region.first[1] = width as i64;
            region.last[1] = 0;
            for (index, row) in rows {
                region.last[0] = index as i64;
                region.first[1] =
                    region.first[1].min(row.iter().position(|&cell| cell == code).unwrap_or(0) as i64);
                region.last[1] =
                    region.last[1].max(row.iter().rposition(|&cell| cell == code).unwrap_or(0) as i64);
            }
        }
        region
    }

    fn ranges(&self, text: &str) -> Result<Vec<RangeInclusive<i64>>> {
        let inner = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let inner = inner.or_else(|| text.strip_prefix('[')?.strip_suffix(']')).unwrap_or(text).trim();
        if !inner.starts_with(|first: char| first.is_ascii_digit() || "+-*".contains(first)) {
            let labels = self.label_names();
            let example = self.name([0; MOST_AXES]);
            let labels = if labels.len() > 1 {
                format!(", or a label (the nearest are {})", nearest(text, labels.iter()))
            } else {
                String::new()
            };
            return Err(Error::input(format!(
                "{} is not a cell; give one such as {example}, a box with ranges such as 1..4, a condition in braces, all{labels}",
                quoted(text)
            )));
        }
        let range = |part: &str| {
            let end = |text: &str, open: [&str; 2], far: i64| {
                if open.contains(&text.trim()) { Ok(far) } else { coordinate(text) }
            };
            match part.split_once("..") {
                Some((first, last)) => {
                    Ok(end(first, ["-inf"; 2], i64::MIN)?..=end(last, ["inf", "+inf"], i64::MAX)?)
                }
                None if part.trim() == "*" => Ok(i64::MIN..=i64::MAX),
                None => coordinate(part).map(|at| at..=at),
            }
        };
        inner.split(',').map(range).collect()
    }

    fn cells(&self, item: &Item, ranges: &[RangeInclusive<i64>]) -> Result<Region> {
        if ranges.len() != self.axes {
            return Err(Error::input(format!(
                "{item} needs one coordinate for each axis, and the board has {}",
                self.axes
            )));
        }
        let mut region = self.whole.clone();
        for (axis, range) in ranges.iter().enumerate() {
            let least = (self.whole.first[axis] + self.base).max(-LONGEST_AXIS);
            let most = (self.whole.last[axis] + self.base).min(LONGEST_AXIS);
            let ends = [*range.start(), *range.end()].into_iter().zip([i64::MIN, i64::MAX]);
            if range.is_empty() {
                return Err(Error::input(format!("{item} has an empty range; put the smaller end first")));
            } else if ends.into_iter().any(|(end, open)| end != open && !(least..=most).contains(&end)) {
                let name = if self.axes == 2 {
                    ["rows", "columns"][axis].into()
                } else {
                    format!("the coordinates of axis {axis}")
                };
                let hint = if self.base == 0 && *range.end() == most + 1 {
                    " (`one-based` counts from 1)"
                } else {
                    ""
                };
                return Err(input_error!(
                    "{} is off the board: {} run from {} to {}{}",
                    item,
                    name,
                    least,
                    most,
                    Message::template(hint)
                ));
            }
            region.first[axis] = range.start().saturating_sub(self.base).max(region.first[axis]);
            region.last[axis] = range.end().saturating_sub(self.base).min(region.last[axis]);
        }
        Ok(region)
    }

    /// The keys of the open cells of some regions, in order.
    pub(super) fn keys(&self, regions: &[Region], budget: &Budget) -> Result<Vec<i64>> {
        let volume: f64 =
            regions.iter().map(|region| if region.filter.is_some() { 0.0 } else { region.volume() }).sum();
        if regions.iter().any(Region::is_endless) {
            return Err(Error::input(
                "a table cannot have a row for each cell of an endless board; name a box of cells",
            ));
        }
        budget.limits().reserve(
            volume * BYTES_A_ROW,
            &format!("a table with a row for each of {volume:.3e} cells"),
            "name fewer cells",
        )?;
        let tested: f64 = regions.iter().filter(|region| region.has_pattern()).map(Region::volume).sum();
        budget.reserve_seconds(
            tested * TEST_SECONDS,
            "testing a condition at every cell",
            "name a box of cells",
        )?;
        let mut keys = Vec::new();
        let mut points = Vec::new();
        for region in regions {
            for (index, point) in Shape::points(self.axes, region.first, region.ends()).enumerate() {
                budget.pulse(index)?;
                if !self.holds(region, &point) || !self.is_open(&point) {
                    continue;
                } else if regions.len() == 1 {
                    budget.grow(&mut keys, self.axes, "the list of cells")?;
                    keys.extend(self.key(point));
                } else {
                    budget.grow(&mut points, 1, "the list of cells")?;
                    points.push(point);
                }
            }
        }
        // Each region is in order, and this sort merges such runs.
        points.sort();
        points.dedup();
        keys.extend(points.into_iter().flat_map(|point| self.key(point)));
        self.check_patterns().map(|()| keys)
    }

    /// The number of a map's cells that are open.
    pub(super) fn count_open(&self, budget: &Budget) -> Result<usize> {
        if let Some(map) = self.map.as_ref().filter(|_| self.blocked.is_empty()) {
            return Ok(map.cells.iter().filter(|&&code| code != BLOCKED).count());
        }
        let mut open = 0;
        for (index, point) in Shape::points(self.axes, self.whole.first, self.whole.ends()).enumerate() {
            budget.pulse(index)?;
            open += usize::from(self.is_open(&point));
        }
        Ok(open)
    }

    /// A cell that is in both regions.
    pub(super) fn common(&self, a: &Region, b: &Region) -> Option<Point> {
        let first: Point = std::array::from_fn(|axis| a.first[axis].max(b.first[axis]));
        let ends = std::array::from_fn(|axis| a.last[axis].min(b.last[axis]) + 1);
        // A condition need have no value far from where the walker goes.
        if [a, b].iter().any(|region| region.has_pattern()) && a.volume().min(b.volume()) > 1.0 {
            return None;
        }
        /// Without a map, the search for an open cell gives up after this many.
        const MOST_SEARCHED: usize = 1 << 16;
        let most = self.map.as_ref().map_or(MOST_SEARCHED, |map| map.cells.len());
        Shape::points(self.axes, first, ends)
            .take(most)
            .find(|point| self.holds(a, point) && self.holds(b, point) && self.is_open(point))
    }
}
