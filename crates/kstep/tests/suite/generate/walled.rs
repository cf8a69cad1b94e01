//! Boards whose obstacles are straight walls, with moves that suit images or axes apart.

use kstep::{Axis, Edge, Question};

use super::weight;
use crate::case::{BoardSpec, Case, Cell, Item, Model, Mover, Q, Ranges, product};
use crate::harness::Random;

/// How the moves of a board are drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Moves {
    Any,
    /// Single cells, in mirror pairs with one bias on each axis.
    Mirrored,
    AlongAxes,
    /// On a line, they all go one way, or go one of the ways a cell at a time.
    Renewal,
}

fn mover(random: &mut Random, axes: usize, kind: Moves) -> Mover {
    let extreme = random.percent(8);
    let is_even = random.percent(35);
    let draw = |random: &mut Random| if is_even { Q::ONE } else { weight(random, extreme) };
    let count = random.within(1..=axes as i64 + 4);
    let reach = random.one_of(&[1, 2, 2, 3, 6]);
    let moves = match kind {
        Moves::Any if axes > 1 && random.percent(20) => return Mover::Knight,
        Moves::Any => Vec::from_iter(
            (0..count).map(|_| ((0..axes).map(|_| random.within(-reach..=reach)).collect(), draw(random))),
        ),
        Moves::AlongAxes => Vec::from_iter((0..count + 1).map(|_| {
            let mut by = vec![0; axes];
            by[random.below(axes)] = random.within(-reach..=reach);
            (by, draw(random))
        })),
        Moves::Renewal => {
            let side = random.one_of(&[-1, 1]);
            let back = random.percent(55).then_some(-1);
            let lengths = Vec::from_iter((0..count.min(3)).map(|_| random.within(0..=reach)).chain(back));
            lengths.into_iter().map(|length| (vec![side * length], draw(random))).collect()
        }
        Moves::Mirrored => {
            let biases = Vec::from_iter((0..axes).map(|_| draw(random)));
            let mut moves = Vec::new();
            for _ in 0..count.min(3) {
                let sides =
                    Vec::from_iter((0..axes).map(|_| if random.percent(60) { vec![-1, 1] } else { vec![0] }));
                let base = draw(random);
                let biased = |by: &Cell| {
                    by.iter()
                        .zip(&biases)
                        .filter(|(part, _)| **part > 0)
                        .fold(base.clone(), |all, (_, bias)| all * bias)
                };
                moves.extend(product(&sides).into_iter().map(|by| (by.clone(), biased(&by))));
            }
            moves
        }
    };
    Mover::Moves(moves)
}

/// A board whose finite axes have up to so many cells. So many in a hundred are endless.
pub(crate) fn board(
    random: &mut Random,
    axes: usize,
    kind: Moves,
    longest: i64,
    endless: usize,
) -> BoardSpec {
    let axis = |random: &mut Random| match random.percent(endless) {
        true => random.one_of(&[Axis::Integers, Axis::HalfLine]),
        false => Axis::Finite(random.within(1..=longest) as u64),
    };
    let lengths = Vec::from_iter((0..axes).map(|_| axis(random)));
    let mut board = BoardSpec::new(lengths, mover(random, axes, kind));
    let others = if kind == Moves::AlongAxes { 50 } else { 12 };
    board.edge = random.percent(others).then(|| random.one_of(&[Edge::Stay, Edge::Stay, Edge::Legal]));
    board.wrap =
        random.percent(others / 2 + 8) && board.axes.iter().any(|axis| matches!(axis, Axis::Finite(_)));
    board.one_based = random.percent(15);
    board
}

/// The cells that sets are drawn from, which are so many at the most on each axis.
fn field(board: &BoardSpec, cells: i64) -> Ranges {
    let along = |axis| {
        let (first, last) = board.ends(axis);
        (first.max(-cells / 2), last.min(first.max(-cells / 2) + cells - 1))
    };
    (0..board.axes.len()).map(along).collect()
}

fn range(random: &mut Random, (first, last): (i64, i64), is_single: bool) -> (i64, i64) {
    let start = random.within(first..=last);
    (start, if is_single { start } else { random.within(start..=last) })
}

/// A question about a board, without its steps. An endless axis has a wall only where it is alone.
pub(crate) fn case(
    random: &mut Random,
    mut board: BoardSpec,
    question: Question,
    cells: i64,
) -> Option<Case> {
    let field = field(&board, cells);
    let cuboid = |random: &mut Random, singles: usize| {
        let mut along = |&ends| {
            let is_single = random.percent(singles);
            range(random, ends, is_single)
        };
        Item::Cells(field.iter().map(&mut along).collect())
    };
    let walls = |random: &mut Random, most: i64| {
        let mut walls = Vec::new();
        for _ in 0..random.within(1..=most) {
            let axis = random.below(field.len());
            let mut wall = Vec::from_iter((0..field.len()).map(|other| board.ends(other)));
            let is_single = random.percent(60);
            wall[axis] = range(random, field[axis], is_single);
            if (0..field.len()).all(|other| other == axis || board.length(other).is_some()) {
                walls.push(Item::Cells(wall));
            }
        }
        walls
    };
    let first = question == Question::Count && random.percent(25);
    let ends_at_target = first || matches!(question, Question::Reach | Question::Passage);
    let mut to = if ends_at_target {
        walls(random, 3)
    } else {
        (0..random.within(1..=2)).map(|_| cuboid(random, 65)).collect()
    };
    let lost = if random.percent(40) { walls(random, 2) } else { Vec::new() };
    let blocked = if random.percent(15) { walls(random, 1) } else { Vec::new() };
    let mut start = Vec::from_iter(
        (0..random.one_of(&[1, 1, 1, 2])).map(|_| cuboid(random, if cells > 20 { 100 } else { 90 })),
    );
    start.retain(|item| !blocked.iter().any(|wall| wall.meets(item)));
    to.retain(|item| !lost.iter().chain(&blocked).any(|wall| wall.meets(item)));
    board.blocked = blocked;

    let takes_target = !matches!(question, Question::Survive | Question::Lifetime | Question::Fate);
    let mut case = Case::new(Model::Board(board), question, start);
    case.to = takes_target.then_some(to);
    case.lost = Some(lost).filter(|lost| !lost.is_empty());
    case.each = random.percent(15);
    case.hazard = question == Question::Survive && random.percent(30);
    case.form.first = first;
    case.tol = random.one_of(&[1e-9, 1e-9, 1e-9, 1e-4, 1e-13]);
    (!case.start.is_empty() && !case.to.as_ref().is_some_and(Vec::is_empty)).then_some(case)
}

/// One of the questions about a number of steps.
pub(crate) fn walk(random: &mut Random, board: BoardSpec, cells: i64) -> Option<Case> {
    use Question::{At, Count, Reach, Survive};
    let question = random.one_of(&[Survive, At, At, Count, Count, Reach]);
    case(random, board, question, cells)
}
