//! Sets of cells that are no boxes: those where a condition holds, and those that a raster marks.

use std::cell::RefCell;
use std::sync::Arc;

use super::atlas::Atlas;
use crate::formula::{Formula, Quantity, Scope, Variable};
use crate::model::Files;
use crate::model::Item;
use crate::model::board::piece::{MOST_AXES, Point};
use crate::words::quoted;
use crate::{Error, Raster, Result};

enum Pattern {
    Condition(Formula),
    Raster(Arc<Raster>),
}

/// The patterns that a question has named so far. Each is compiled or read once.
#[derive(Default)]
pub(super) struct Patterns {
    known: RefCell<Vec<(Item, Pattern)>>,
    /// Why a condition first had no value. Regions are tested in too many places for each to fail.
    fault: RefCell<Option<Error>>,
}

/// The variables of a cell are its coordinates, and after those the codes of its map's labels.
struct CellNames<'a>(&'a Atlas);

impl CellNames<'_> {
    fn coordinates(&self) -> Vec<(String, usize)> {
        let words: &[&str] = match self.0.axes {
            1 => &["x"],
            2 => &["row", "column"],
            _ => &[],
        };
        let numbered = (0..self.0.axes).map(|axis| (format!("x{axis}"), axis));
        words.iter().map(|&word| word.into()).zip(0..).chain(numbered).collect()
    }
}

impl Scope for CellNames<'_> {
    fn find(&mut self, name: &str) -> Option<Variable> {
        let coordinate = || {
            self.coordinates()
                .into_iter()
                .find(|(own, _)| own == name)
                .map(|(_, axis)| Variable::Number(axis))
        };
        self.0.label(name).map(|code| Variable::Truth(MOST_AXES + usize::from(code))).or_else(coordinate)
    }

    fn names(&self) -> Vec<String> {
        self.coordinates().into_iter().map(|(name, _)| name).chain(self.0.label_names()).collect()
    }
}

impl Atlas {
    /// A formula whose value is a number.
    pub(super) fn formula(&self, text: &str) -> Result<Formula> {
        Formula::number(text, &mut CellNames(self), <dyn Files>::lookups(self.files.as_deref()))
    }

    pub(super) fn evaluate(&self, formula: &Formula, point: &Point) -> Result<Quantity> {
        let variable = |number: usize| {
            Ok(match number.checked_sub(MOST_AXES) {
                None => Quantity::Integer(point[number] + self.base),
                Some(label) => self.codes(point).is_some_and(|codes| usize::from(codes[0]) == label).into(),
            })
        };
        formula
            .evaluate(&variable)
            .map_err(|error| error.within(format!("at the cell {}", self.name(*point))))
    }

    /// The raster that an item names, if it names one.
    pub(super) fn raster(&self, item: &Item) -> Result<Option<Arc<Raster>>> {
        let Some(name) = item.raster() else { return Ok(None) };
        let raster = <dyn Files>::or_refuse(self.files.as_deref())?.raster(name)?;
        let [rows, columns] = raster.shape();
        let lengths = Vec::from_iter((0..self.axes).map(|axis| (self.whole.last[axis] + 1) as usize));
        if lengths != [rows, columns] && (rows != 1 || lengths != [columns]) {
            return Err(Error::input(format!(
                "{} has {rows} rows and {columns} columns, and must have the shape of the board; resample it",
                quoted(name)
            )));
        }
        Ok(Some(raster))
    }

    /// The number of an item's pattern, if it is one.
    pub(super) fn pattern(&self, item: &Item) -> Result<Option<usize>> {
        let mut known = self.patterns.known.borrow_mut();
        if let Some(number) = known.iter().position(|(own, _)| own == item) {
            return Ok(Some(number));
        }
        let pattern = match (item.condition(), self.raster(item)?) {
            (Some(text), _) => Pattern::Condition(Formula::condition(
                text,
                &mut CellNames(self),
                <dyn Files>::lookups(self.files.as_deref()),
            )?),
            (None, Some(raster)) => Pattern::Raster(raster),
            (None, None) => return Ok(None),
        };
        known.push((item.clone(), pattern));
        Ok(Some(known.len() - 1))
    }

    /// Whether the board, and all that has been named on it, is made of boxes.
    pub(super) fn is_of_boxes(&self) -> bool {
        !self.has_map() && self.patterns.known.borrow().is_empty()
    }

    /// Whether a pattern holds at a cell of the board. Call [`Atlas::check_patterns`] before that is relied on.
    pub(super) fn matches(&self, pattern: usize, point: &Point) -> bool {
        match &self.patterns.known.borrow()[pattern].1 {
            Pattern::Raster(raster) => raster.values()[self.position(point)].abs() > 0.0,
            Pattern::Condition(_) if self.patterns.fault.borrow().is_some() => false,
            Pattern::Condition(condition) => {
                let value =
                    self.evaluate(condition, point).map_err(|error| self.patterns.fault.replace(Some(error)));
                value.is_ok_and(|value| value.is_true())
            }
        }
    }

    pub(super) fn check_patterns(&self) -> Result<()> {
        self.patterns.fault.borrow().clone().map_or(Ok(()), Err)
    }
}
