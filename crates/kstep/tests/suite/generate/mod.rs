//! Random models and questions, symmetric or nearly so far more often than by chance.

pub(crate) mod board;
pub(crate) mod chain;
mod question;
pub(crate) mod walled;

pub(crate) use question::{any_numbers, few_steps, huge_steps, modulus};

use crate::case::{Cell, Item, Model, Q, Ranges};
use crate::harness::Random;

/// Axis `i` of the image is axis `from[i]`, mirrored if `flip[i]`.
#[derive(Clone, Debug)]
struct Symmetry {
    from: Vec<usize>,
    flip: Vec<bool>,
}

/// A model, with what is needed to draw sets on it.
pub(crate) struct Scene {
    pub model: Model,
    symmetries: Vec<Symmetry>,
    /// On a board too large to list, the cells near which everything happens.
    anchors: Vec<Cell>,
    /// States that are meant to be interchangeable, so they tend to be named together.
    twins: Vec<Vec<usize>>,
}

/// Adds images until nothing is new.
fn closure<T: PartialEq>(
    mut members: Vec<T>,
    symmetries: &[Symmetry],
    image: impl Fn(&Symmetry, &T) -> T,
) -> Vec<T> {
    let mut next = 0;
    while next < members.len() {
        for symmetry in symmetries {
            let image = image(symmetry, &members[next]);
            if !members.contains(&image) {
                members.push(image);
            }
        }
        next += 1;
    }
    members
}

impl Scene {
    pub(crate) fn of(model: Model) -> Self {
        Self { model, symmetries: Vec::new(), anchors: Vec::new(), twins: Vec::new() }
    }

    /// A box and its images.
    fn orbit(&self, ranges: Ranges) -> Vec<Item> {
        let Model::Board(board) = &self.model else { unreachable!() };
        let image = |symmetry: &Symmetry, ranges: &Ranges| {
            let range = |axis: usize| {
                let (first, last) = ranges[symmetry.from[axis]];
                let sum = board.length(axis).map_or(0, |length| length - 1 + 2 * board.base());
                if symmetry.flip[axis] { (sum - last, sum - first) } else { (first, last) }
            };
            (0..ranges.len()).map(range).collect()
        };
        closure(vec![ranges], &self.symmetries, image).into_iter().map(Item::Cells).collect()
    }

    /// One open cell, or a small box round it.
    fn ranges(&self, random: &mut Random, boxes: bool) -> Option<Ranges> {
        let Model::Board(board) = &self.model else { unreachable!() };
        let anchor = (!self.anchors.is_empty()).then(|| random.one_of(&self.anchors));
        let central = random.percent(20);
        let mut draw = || {
            let coordinate = |axis: usize| {
                let (first, last) = board.ends(axis);
                match &anchor {
                    Some(anchor) => {
                        (anchor[axis] + random.within(-3..=3) * i64::from(!central)).clamp(first, last)
                    }
                    None if central && random.percent(90) => (first + last) / 2,
                    None if random.percent(15) => random.one_of(&[first, last]),
                    None => random.within(first..=last),
                }
            };
            Cell::from_iter((0..board.axes.len()).map(coordinate))
        };
        let cell = (0..200).map(|_| draw()).find(|cell| board.is_open(cell))?;
        let wide = boxes && random.percent(30);
        let range = |axis: usize| {
            let (first, last) = board.ends(axis);
            match random.below(if wide { 2 + cell.len() } else { 1 }) {
                1 if board.is_listed() => (first, last),
                2 => (
                    (cell[axis] - random.within(0..=1)).max(first),
                    (cell[axis] + random.within(0..=2)).min(last),
                ),
                _ => (cell[axis], cell[axis]),
            }
        };
        Some((0..cell.len()).map(range).collect())
    }

    /// A few items, usually with all their images.
    fn set(&self, random: &mut Random, most: usize, boxes: bool) -> Vec<Item> {
        let symmetric = random.percent(80);
        let mut items = Vec::new();
        for _ in 0..=random.below(most) {
            match &self.model {
                Model::Chain(chain) => {
                    let state = random.below(chain.states);
                    let twins = self.twins.iter().find(|twins| symmetric && twins.contains(&state));
                    items.extend(twins.unwrap_or(&vec![state]).iter().map(|&state| Item::state(state)));
                }
                Model::Board(board) if board.drawing.is_some() && random.percent(30) => {
                    let letter = random.one_of(&['a', 'b']);
                    let cells = Vec::from_iter(
                        board.open_cells().unwrap().into_iter().filter(|cell| board.letter(cell) == letter),
                    );
                    items.extend((!cells.is_empty()).then(|| Item::Name(letter.into(), cells)));
                }
                Model::Board(board) => {
                    let Some(ranges) = self.ranges(random, boxes) else { continue };
                    let orbit = self.orbit(ranges).into_iter().take(if symmetric { 48 } else { 1 });
                    items.extend(orbit.filter(|item| item.cells().iter().any(|cell| board.is_open(cell))));
                }
            }
        }
        items.sort();
        items.dedup();
        items
    }
}

/// A positive weight: a small fraction, or with `extreme`, as little as 1e-20.
pub(crate) fn weight(random: &mut Random, extreme: bool) -> Q {
    if extreme && random.percent(50) {
        return crate::case::q(&format!("{}e-{}", random.within(1..=9), random.within(1..=20)));
    }
    Q::from(random.within(1..=6)) / Q::from(random.one_of(&[1, 1, 1, 2, 3, 10]))
}
