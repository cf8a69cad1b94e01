//! Which cells of a board a walker can get to, without the board's matrix.

use super::{Grid, Rule, Shape};
use crate::model::board::piece::Point;

/// The cells from which no single move crosses an edge, so that each adds a fixed amount to a cell's number.
pub(crate) struct Interior<'a> {
    shape: &'a Shape,
    margins: Point,
    offsets: Vec<isize>,
}

impl Interior<'_> {
    /// Where the moves from a cell land, blocked or not, if it is one of them.
    #[inline]
    pub(crate) fn landings(&self, cell: usize) -> Option<impl Iterator<Item = usize>> {
        let point = self.shape.point(cell);
        let is_inside = |axis: usize| {
            (self.margins[axis]..self.shape.lengths[axis] - self.margins[axis]).contains(&point[axis])
        };
        (0..self.shape.axes)
            .all(is_inside)
            .then(|| self.offsets.iter().map(move |&offset| cell.wrapping_add_signed(offset)))
    }
}

impl Grid {
    pub(crate) fn interior(&self) -> Interior<'_> {
        let margins =
            std::array::from_fn(|axis| self.displacements().map(|step| step[axis].abs()).max().unwrap_or(0));
        let has_any = (0..self.shape.axes).all(|axis| margins[axis] < self.shape.lengths[axis]);
        let offsets = self.displacements().filter(|_| has_any).map(|step| self.shape.index(step) as isize);
        Interior { shape: &self.shape, margins, offsets: offsets.collect() }
    }

    /// The live cells that can be reached from some live `sources`. A slider goes along each ray only once.
    pub(crate) fn reached(&self, live: &[bool], sources: impl Iterator<Item = usize>) -> Vec<bool> {
        let slides = matches!(self.rule, Rule::Slides);
        let mut seen = vec![false; live.len()];
        let mut stack = Vec::from_iter(sources.filter(|&cell| !std::mem::replace(&mut seen[cell], true)));
        let mut passed =
            Vec::from_iter(self.displacements().map(|_| vec![false; if slides { live.len() } else { 0 }]));
        while let Some(cell) = stack.pop() {
            let from = self.shape.point(cell);
            for (displacement, passed) in self.displacements().zip(&mut passed) {
                let mut point = from;
                while let Some(landed) = self.shape.moved(&point, displacement) {
                    let target = self.shape.index(&landed);
                    if live[target] && !std::mem::replace(&mut seen[target], true) {
                        stack.push(target);
                    }
                    if !slides || !self.open[target] || std::mem::replace(&mut passed[target], true) {
                        break;
                    }
                    point = landed;
                }
            }
        }
        seen
    }
}
