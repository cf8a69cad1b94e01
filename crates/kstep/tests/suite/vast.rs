//! Huge and endless boards on which nothing can be lost, or little can be reached.

use kstep::{Axis, Board, Edge, Numbers, Piece, Query, Question};

use crate::asking::printed;

const HUGE: u64 = 10u64.pow(18);

#[test]
fn cells_that_are_all_alike() {
    let plane = Board::new([Axis::Integers; 2]);
    let square = Board::square(1_000_000_000);
    let ask = |question| Query::new(question).start([0, 0]);
    for board in [&plane, &square.clone().wrap(true), &square.clone().edge(Edge::Legal).blocked([1, 2])] {
        assert_eq!(printed(board.ask(&ask(Question::Survive).steps(HUGE))), ["1"]);
    }
    assert_eq!(printed(square.clone().edge(Edge::Legal).ask(&ask(Question::Lifetime))), ["inf"]);
    // Six starts, and 8 has order 4 modulo 13.
    let count = ask(Question::Count).start("-1..1,0..1").steps(HUGE - 3).numbers(Numbers::Mod(13));
    assert_eq!(printed(plane.ask(&count)), [(6 * 8 % 13).to_string()]);
    assert_eq!(printed(square.piece(Piece::QUEEN).ask(&ask(Question::Count).steps(0))), ["1"]);
}

#[test]
fn walls_bound_the_window() {
    let line = |axis| Board::new([axis]).piece(Piece::WAZIR);
    let ask = |question| Query::new(question).start([5]);
    assert_eq!(printed(line(Axis::Finite(HUGE)).ask(&ask(Question::Lifetime).lost([10]))), ["30"]);
    assert_eq!(printed(line(Axis::Finite(HUGE)).blocked([10]).ask(&ask(Question::Lifetime))), ["30"]);
    assert_eq!(printed(line(Axis::Finite(HUGE)).ask(&ask(Question::Reach).to([11]))), ["0.5"]);
    let far = ask(Question::Survive).steps(1_000_000_000);
    let first_digits = |answer| printed(answer)[0][..12].to_string();
    let bounded = first_digits(line(Axis::Finite(10)).ask(&far));
    assert_eq!(first_digits(line(Axis::HalfLine).ask(&far.clone().lost([10]))), bounded);
    assert_eq!(first_digits(line(Axis::Integers).ask(&far.lost("-1;10"))), bounded);
    // A knight jumps a wall of one row, and not one of two.
    for wall in ["6,0..3", "6..7,0..3"] {
        let walled = Board::new([Axis::Finite(30), Axis::Finite(4)]).blocked(wall);
        let ever = printed(walled.ask(&Query::new(Question::Reach).start([2, 1]).to([20, 1])));
        assert_eq!(ever == ["0"], wall.starts_with("6.."));
    }
}

#[test]
fn an_endless_line_is_refused_by_its_name() {
    let line = Board::new([Axis::HalfLine]).piece(Piece::parse_moves("2;-2;1").unwrap());
    let refusal = line.ask(&Query::new(Question::Lifetime).start([5])).unwrap_err().to_string();
    assert!(refusal.starts_with("--line") && refusal.contains("a cell at a time"), "{refusal}");
}
