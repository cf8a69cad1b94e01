//! A board and a question's sets as plain boxes, for the methods that lay out no cell.

use std::collections::BTreeMap;
use std::rc::Rc;

use dashu_base::{Gcd, UnsignedAbs};
use dashu_int::UBig;

use super::atlas::{Atlas, FAR, Region};
use super::survey::regions;
use crate::budget::Budget;
use crate::lattice::{Cuboid, LONGEST_MOVE, Lattice, MOST_MOVES, Span};
use crate::number::lcm;
use crate::walk::{Needs, Origin};
use crate::{Board, Edge, Piece, Result};

/// More boxes than this are not compared in pairs.
const MOST_BOXES: usize = 200;

#[derive(Clone)]
pub(crate) struct Outline {
    /// A rook's directions stand for its moves.
    pub lattice: Rc<Lattice>,
    pub is_rook: bool,
    pub edge: Edge,
    pub wraps: bool,
    pub is_counted: bool,
    /// As the user counts the cells, unless it is [`Outline::seen_from`] one.
    pub whole: Cuboid,
    pub starts: Vec<Cuboid>,
    pub blocked: Vec<Cuboid>,
    pub lost: Vec<Cuboid>,
    /// The whole board, if none is named.
    pub target: Vec<Cuboid>,
    /// Whether leaving the board is part of the target.
    pub target_has_leak: bool,
}

impl Outline {
    /// `None` unless every set is boxes, and the piece leaps or is a rook.
    pub(crate) fn of(board: &Board, needs: &Needs, budget: &Budget) -> Result<Option<Self>> {
        let is_rook = *board.mover() == Piece::ROOK;
        if board.map.is_some() || board.landscape.is_some() || board.mover().slides() && !is_rook {
            return Ok(None);
        }
        let atlas = &Atlas::new(board, needs.files, budget)?;
        let Some(lattice) = lattice(atlas, needs.counting)? else { return Ok(None) };
        let starts = regions(atlas, &*needs.start_or(|| atlas.default_start())?, Origin::START)?;
        let mut outline = Self {
            lattice: lattice.into(),
            is_rook,
            edge: if is_rook { Edge::Legal } else { board.edge.unwrap_or(Edge::Lose) },
            wraps: board.wrap,
            whole: cuboid(atlas, &atlas.whole),
            is_counted: needs.counting,
            starts: starts.iter().map(|region| cuboid(atlas, region)).collect(),
            blocked: atlas.blocked.iter().map(|region| cuboid(atlas, region)).collect(),
            lost: Vec::new(),
            target: vec![cuboid(atlas, &atlas.whole)],
            target_has_leak: false,
        };
        for (origin, set) in needs.sets {
            let cuboids = regions(atlas, set, *origin)?.iter().map(|region| cuboid(atlas, region)).collect();
            if *origin == Origin::LOST {
                outline.lost = cuboids;
            } else if *origin == Origin::TARGET {
                outline.target = cuboids;
                outline.target_has_leak = atlas.split(set)?.iter().any(|(item, _)| item.is_leak());
            } else {
                return Ok(None);
            }
        }
        let boxes = outline.blocked.len() + outline.lost.len() + outline.target.len();
        Ok((atlas.is_of_boxes() && boxes <= MOST_BOXES).then_some(outline))
    }

    /// No less than the number of cells that the start has.
    pub(crate) fn start_cells(&self) -> f64 {
        self.starts.iter().map(|start| start.iter().map(|span| span.len() as f64).product::<f64>()).sum()
    }

    /// The same with a cell as the origin and the only start.
    pub(crate) fn seen_from(&self, cell: &[i64]) -> Self {
        let moved = |cuboids: &[Cuboid]| cuboids.iter().map(|cuboid| cuboid.seen_from(cell)).collect();
        Self {
            lattice: self.lattice.clone(),
            whole: self.whole.seen_from(cell),
            starts: vec![cell.iter().map(|_| Span::point(0)).collect()],
            blocked: moved(&self.blocked),
            lost: moved(&self.lost),
            target: moved(&self.target),
            ..*self
        }
    }

    /// A line, turned round about its origin.
    pub(crate) fn mirrored(&self) -> Self {
        let turn = |cuboid: &Cuboid| cuboid.iter().map(|span| span.mirrored()).collect();
        let turned = |cuboids: &[Cuboid]| cuboids.iter().map(turn).collect();
        Self {
            lattice: self.lattice.mirrored().into(),
            whole: turn(&self.whole),
            starts: turned(&self.starts),
            blocked: turned(&self.blocked),
            lost: turned(&self.lost),
            target: turned(&self.target),
            ..*self
        }
    }

    /// Whether a move off the board, or onto a blocked cell, is the end of that walk.
    pub(crate) fn failure_ends(&self) -> bool {
        self.edge == Edge::Lose || self.edge == Edge::Legal && self.is_counted
    }
}

fn cuboid(atlas: &Atlas, region: &Region) -> Cuboid {
    let end = |at: i64| {
        if at.abs() == FAR { i128::from(at.signum()) * Span::ENDLESS } else { (at + atlas.base).into() }
    };
    (0..atlas.axes)
        .map(|axis| Span { first: end(region.first[axis]), last: end(region.last[axis]) })
        .collect()
}

/// `None` if the moves are too many or too long.
fn lattice(atlas: &Atlas, counting: bool) -> Result<Option<Lattice>> {
    let steps = atlas.board.mover().steps(atlas.axes)?;
    if steps.len() > MOST_MOVES
        || steps.iter().flat_map(|(step, _)| step).any(|part| part.abs() > LONGEST_MOVE)
    {
        return Ok(None);
    }
    let common = steps.iter().fold(UBig::ONE, |common, (_, weight)| lcm(common, weight.denominator()));
    let mut moves = BTreeMap::<_, UBig>::new();
    for (step, weight) in steps.into_iter().filter(|(_, weight)| counting || !weight.is_zero()) {
        *moves.entry(step).or_default() +=
            if counting { UBig::ONE } else { (weight * &common).numerator().unsigned_abs() };
    }
    let factor = if counting {
        UBig::ONE
    } else {
        moves.values().fold(UBig::ZERO, |factor, weight| factor.gcd(weight))
    };
    let moves = Vec::from_iter(moves.into_iter().map(|(step, weight)| (step, weight / &factor)));
    let divisor = if counting { UBig::ONE } else { moves.iter().map(|(_, weight)| weight).sum() };
    Ok(Some(Lattice { axes: atlas.axes, moves, divisor }))
}
