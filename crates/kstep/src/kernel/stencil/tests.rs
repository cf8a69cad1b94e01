//! The steppers for small boards and for long integers, against the one for all boards.

use crate::number::{Modulus, NumberSystem, Scalar};
use crate::ring::simd::testing::assert_at_every_level;
use crate::{Axis, Board, Edge, Method, Numbers, Piece, Query, Question, Set, Steps};

fn cells(cells: &[[i64; 2]]) -> Set {
    cells.iter().copied().map(Set::from).fold(Set::none(), Set::union)
}

/// Doubles, at every SIMD level, against exact fractions, which never go by columns.
fn check(board: &Board, query: Query, case: &str) {
    let query = query.method(Method::Sweep).threads(1);
    let in_doubles = || board.ask(&query).unwrap().value().unwrap().to_real().unwrap();
    let value = in_doubles();
    let exact = board.ask(&query.clone().numbers(Numbers::Exact)).unwrap().value().unwrap().to_f64();
    let allowed = (value.relative_error() + f64::EPSILON) * exact;
    assert!((value.to_f64() - exact).abs() <= allowed, "{case}: {value} against {exact}");
    assert_at_every_level(&value.to_parts(), case, || in_doubles().to_parts());
}

#[test]
fn small_boards_are_right_for_every_fold_colour_and_padding() {
    for piece in [Piece::WAZIR, Piece::KING, Piece::KNIGHT] {
        for rows in [3, 4, 7] {
            for columns in (3..=10).chain([15, 16, 17, 18, 31, 32, 33, 35]) {
                let open = Board::new([rows, columns].map(Axis::Finite)).piece(piece.clone());
                let bottom = rows as i64 - 1;
                let right = columns as i64 - 1;
                let holes = [[0, 1], [bottom, 1], [0, right - 1], [bottom, right - 1]];
                let holed = open.clone().blocked(cells(&holes));
                let both_colours = cells(&[[0, 0], [1, 0]]);
                for (board, name) in [(open, "open"), (holed, "holed")] {
                    // Enough steps to cross the board, and both parities of them.
                    for steps in [2 * columns, 2 * columns + 1] {
                        let case = format!("{piece:?}, {name} {rows}x{columns}, {steps} steps");
                        let ask = |question| Query::new(question).steps(steps);
                        check(&board, ask(Question::Survive).start([bottom, 0]), &case);
                        check(&board, ask(Question::Survive).start(Set::all()), &case);
                        check(&board, ask(Question::At).start([1, 0]).to([0, right]), &case);
                        check(
                            &board,
                            ask(Question::At).start(both_colours.clone()).to(both_colours.clone()),
                            &case,
                        );
                        check(&board, ask(Question::At).start([0, 0]).to([bottom / 2, right / 2]), &case);
                    }
                }
            }
        }
    }
}

/// The planes, at every SIMD level, against residues, which carry nothing.
#[test]
fn long_integers_are_right_for_every_rule_and_cone() {
    const MODULUS: u64 = (1 << 61) - 1;
    let pieces = ["1,0;-1,0;1,1;-1,-1", "0,1:5;0,-1:2;2,1:1;-1,0:900", "1,0;-1,0;0,1;0,-1"]
        .map(|moves| Piece::parse_moves(moves).unwrap());
    for piece in pieces.into_iter().chain([Piece::KNIGHT]) {
        let plain = |axes: [Axis; 2]| Board::new(axes).piece(piece.clone());
        let square = plain([Axis::Finite(13); 2]);
        let boards = [
            plain([Axis::HalfLine; 2]),
            plain([Axis::Finite(3), Axis::Integers]).edge(Edge::Stay),
            square.clone().edge(Edge::Legal).blocked([4, 5]),
            square.clone().wrap(true).blocked([4, 5]),
            square,
        ];
        for (board, question) in
            boards.iter().flat_map(|board| [Question::Count, Question::At].map(|question| (board, question)))
        {
            let query =
                Query::new(question).start([1, 1]).to("0..2,0..1").steps(Steps::list([3, 50, 51, 120]));
            let ask = |numbers| {
                let answer =
                    board.ask(&query.clone().numbers(numbers).method(Method::Sweep).threads(1)).unwrap();
                let residue = |value: Scalar| {
                    NumberSystem::Mod(Modulus::new(MODULUS)).scalar(&value.ratio().unwrap()).unwrap()
                };
                Vec::from_iter(answer.body.table.scalars().map(residue))
            };
            assert_at_every_level(&ask(Numbers::Mod(MODULUS)), format!("{board} {question}"), || {
                ask(Numbers::Exact)
            });
        }
    }
}
