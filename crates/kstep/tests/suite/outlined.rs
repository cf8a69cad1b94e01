//! The methods that work from a board's outline: open lattices, straight walls, axes apart and long lines.

use kstep::{Axis, Board, ErrorKind, Method, Numbers, Piece, Query, Question, number_of_ways};

use crate::asking::{assert_near, printed};
use crate::case::{Case, Mover, Q};
use crate::generate::walled::{self, Moves};
use crate::generate::{any_numbers, few_steps, huge_steps, modulus};
use crate::harness::{Seed, trial};

const MODULUS: u64 = 1_000_000_007;

fn line(axis: Axis, moves: &str) -> Board {
    Board::new([axis]).piece(Piece::parse_moves(moves).unwrap())
}

#[test]
fn short_walks_agree_with_the_twin() {
    let trial = trial(Seed(150), 700, |random, trial| {
        let axes = random.one_of(&[1, 1, 2, 2, 2, 3]);
        let kind = random.one_of(&[Moves::Any, Moves::Mirrored, Moves::Mirrored, Moves::AlongAxes]);
        let board = walled::board(random, axes, kind, 8, if kind == Moves::Any { 85 } else { 35 });
        let Some(case) = walled::walk(random, board, 8) else { return };
        let steps = few_steps(random, [24, 7, 3][axes - 1]);
        let case = Case { steps, numbers: any_numbers(random), ..case };
        trial.check_all(&[Method::Lattice, Method::Axes].map(|method| Case { method, ..case.clone() }));
    });
    trial.assert_serves(Method::Lattice, 50);
    trial.assert_serves(Method::Axes, 8);
}

#[test]
fn long_walks_agree_with_the_sweep() {
    let trial = trial(Seed(151), 260, |random, trial| {
        let axes = random.one_of(&[1, 1, 2]);
        let kind = random.one_of(&[Moves::Any, Moves::Mirrored]);
        let steps = random.one_of(&[[60, 20], [400, 40], [1500, 60]])[axes - 1];
        let board = walled::board(random, axes, kind, steps / 4, if kind == Moves::Any { 95 } else { 40 });
        let cells = random.one_of(&[steps / 4, steps, 3 * steps]);
        let Some(case) = walled::walk(random, board, cells) else { return };
        let residues = Numbers::Mod(modulus(random));
        let numbers = random.one_of(&[Numbers::Float, Numbers::Float, residues]);
        let case = Case { steps: few_steps(random, steps), numbers, ..case };
        trial.check_methods(&case, Method::Lattice, Method::Sweep);
    });
    trial.assert_serves(Method::Lattice, 55);
}

#[test]
fn boxes_agree_with_squaring_at_any_step() {
    let trial = trial(Seed(152), 200, |random, trial| {
        let axes = random.one_of(&[1, 1, 2, 2, 3]);
        let board = walled::board(random, axes, Moves::Mirrored, [40, 7, 4][axes - 1], 0);
        let Some(case) = walled::walk(random, board, 40) else { return };
        let case = Case { steps: huge_steps(random), numbers: Numbers::Float, ..case };
        trial.check_methods(&case, Method::Lattice, Method::Square);
    });
    trial.assert_serves(Method::Lattice, 60);
}

#[test]
fn axes_apart_agree_with_the_sweep() {
    let trial = trial(Seed(153), 200, |random, trial| {
        let axes = random.one_of(&[2, 2, 3, 4]);
        let board = walled::board(random, axes, Moves::AlongAxes, 7, if axes == 2 { 25 } else { 0 });
        let Some(case) = walled::walk(random, board, 8) else { return };
        let case = Case { steps: few_steps(random, 60), numbers: any_numbers(random), ..case };
        trial.check_methods(&case, Method::Axes, Method::Sweep);
    });
    trial.assert_serves(Method::Axes, 30);
}

#[test]
fn the_rook_by_axes_is_the_rook_by_lumping() {
    const SIDE: u64 = 1_000_000_000;
    for (steps, target) in [(1, [0, 7]), (2, [5, 7]), (777, [0, 0]), (100_000, [999_999_999, 0])] {
        let query =
            Query::new(Question::Count).start([0, 0]).to(target).steps(steps).numbers(Numbers::Mod(MODULUS));
        let board = Board::new([Axis::Finite(SIDE), Axis::Finite(SIDE - 3)]).piece(Piece::ROOK);
        let by_axes = board.ask(&query.clone().method(Method::Axes)).unwrap();
        let by_lumping = board.ask(&query).unwrap();
        assert_eq!([by_axes.plan().method() == "axes", by_lumping.plan().method() == "axes"], [true, false]);
        let classic = number_of_ways(SIDE, SIDE - 3, steps, [1, 1], target.map(|at| at + 1)).unwrap();
        for answer in [by_axes, by_lumping] {
            assert_eq!(printed(Ok(answer)), [classic.to_string()]);
        }
    }
}

#[test]
fn lines_over_all_time_agree_with_the_twin() {
    use Question::{Count, Fate, Lifetime, Passage, Reach, Visits};
    let trial = trial(Seed(154), 600, |random, trial| {
        let board = walled::board(random, 1, Moves::Renewal, 24, 0);
        let question = random.one_of(&[Reach, Reach, Fate, Lifetime, Passage, Visits, Count]);
        let Some(mut case) = walled::case(random, board, question, 24) else { return };
        case.form.returning = question == Reach && random.percent(30);
        trial.check_all(&[Case { method: Method::Lattice, numbers: any_numbers(random), ..case }]);
    });
    trial.assert_serves(Method::Lattice, 45);
}

#[test]
fn far_walks_on_open_boards() {
    let plain = |axis| line(axis, "1;-1");
    let ask = |question, steps: u64| Query::new(question).start([0]).steps(steps);
    let central = 7.978845608026659e-7;
    assert_near(
        &plain(Axis::Integers).ask(&ask(Question::At, 1_000_000_000_000).to([0])).unwrap(),
        &[central],
    );
    assert_near(&plain(Axis::HalfLine).ask(&ask(Question::Survive, 1_000_000_000_000)).unwrap(), &[central]);
    assert_near(
        &plain(Axis::Integers).ask(&ask(Question::Reach, 1_000_000_000_000).to([1])).unwrap(),
        &[1.0 - central],
    );
    let tail = printed(plain(Axis::Integers).ask(&ask(Question::At, 1_000_000_000).to([500_000_000])));
    assert!(tail[0].starts_with("1.2264329129639") && tail[0].ends_with("e-56810950"), "{tail:?}");
    let catalan = ask(Question::Count, 1_000_000).to([0]).numbers(Numbers::Mod(MODULUS));
    assert_eq!(printed(plain(Axis::HalfLine).ask(&catalan)), ["213941567"]);
    // The local limit theorem is right to twelve digits here.
    let knight = Query::new(Question::At).start([0, 0]).to([1_000_000, 2_000_000]).steps(1_000_000_000_000);
    let density = 2.0 * (-1f64).exp() / (std::f64::consts::TAU * 2.5e12);
    assert_near(&Board::new([Axis::Integers; 2]).ask(&knight).unwrap(), &[density]);
}

#[test]
fn all_time_on_endless_lines() {
    let from = |question, cell: i64| Query::new(question).start([cell]).numbers(Numbers::Exact);
    let rising = line(Axis::HalfLine, "1:0.6;-1:0.4");
    assert_eq!(printed(rising.ask(&from(Question::Reach, 5).to([0]))), ["32/243"]);
    assert_eq!(printed(rising.ask(&from(Question::Fate, 1))), ["4/9", "5/9"]);
    assert_eq!(printed(line(Axis::HalfLine, "1;-1").ask(&from(Question::Lifetime, 5))), ["inf"]);
    assert_eq!(
        printed(line(Axis::Integers, "1:0.7;-3:0.1;0:0.2").ask(&from(Question::Passage, 0).to([100]))),
        ["250"]
    );
    let vast = line(Axis::Finite(1_000_000_001), "1;-1");
    assert_eq!(printed(vast.ask(&from(Question::Lifetime, 3))), ["3999999992"]);

    // The chance of falling a cell solves r = 1/2 + r^3 / 2.
    let golden = line(Axis::HalfLine, "2;-1");
    let ruin = from(Question::Reach, 10).to([0]);
    assert_near(
        &golden.ask(&ruin.clone().numbers(Numbers::Float)).unwrap(),
        &[((5f64.sqrt() - 1.0) / 2.0).powi(10)],
    );
    let refusal = golden.ask(&ruin).unwrap_err();
    assert!(refusal.kind() == ErrorKind::Input && refusal.to_string().contains("irrational"), "{refusal}");
    // A sum of dice lands on a far number with one over the mean throw.
    let far = Query::new(Question::Reach).start([0]).to([1_000_000_000_000_000]);
    assert_near(&line(Axis::HalfLine, "1..6").ask(&far).unwrap(), &[2.0 / 7.0]);
}

#[test]
fn tori_agree_with_the_sweep() {
    let trial = trial(Seed(158), 120, |random, trial| {
        let axes = random.one_of(&[1, 1, 2]);
        let mut board = walled::board(random, axes, Moves::Any, [200, 30][axes - 1], 0);
        board.wrap = true;
        let question = random.one_of(&[Question::At, Question::At, Question::Count]);
        let Some(case) = walled::case(random, board, question, 200) else { return };
        let numbers = if axes == 1 { any_numbers(random) } else { Numbers::Float };
        let most = if numbers == Numbers::Float && question == Question::At {
            [3000, 40][axes - 1]
        } else {
            [100, 10][axes - 1]
        };
        let case = Case { steps: vec![random.within(0..=most) as u64], numbers, lost: None, ..case };
        trial.check_methods(&case, Method::Lattice, Method::Sweep);
    });
    trial.assert_serves(Method::Lattice, 60);
}

#[test]
fn reaching_on_a_line_agrees_with_squaring_at_any_step() {
    let trial = trial(Seed(159), 80, |random, trial| {
        let kind = random.one_of(&[Moves::Mirrored, Moves::Renewal]);
        let board = walled::board(random, 1, kind, 40, 0);
        let Some(case) = walled::case(random, board, Question::Reach, 40) else { return };
        let steps = if random.percent(60) { few_steps(random, 300) } else { huge_steps(random) };
        trial.check_methods(&Case { steps, ..case }, Method::Lattice, Method::Square);
    });
    trial.assert_serves(Method::Lattice, 60);
}

#[test]
fn counts_of_every_length_agree_with_the_twin() {
    let trial = trial(Seed(160), 300, |random, trial| {
        let mut board = walled::board(random, 2, Moves::Any, 9, 0);
        let moves = random.one_of(&[
            &[[0, 1], [1, 0]][..],
            &[[1, 2], [2, 1]],
            &[[1, -1], [1, 0], [1, 1]],
            &[[2, 0], [1, 1], [0, 2]],
        ]);
        board.mover = Mover::Moves(moves.iter().map(|by| (by.to_vec(), Q::ONE)).collect());
        let Some(case) = walled::case(random, board, Question::Count, 9) else { return };
        trial.check_all(&[Case { method: Method::Lattice, numbers: any_numbers(random), ..case }]);
    });
    trial.assert_serves(Method::Lattice, 10);
    let paths = Board::square(500_001).piece(Piece::parse_moves("0,1;1,0").unwrap());
    let query =
        Query::new(Question::Count).start([0, 0]).to([500_000, 500_000]).numbers(Numbers::Mod(MODULUS));
    assert_eq!(printed(paths.ask(&query)), ["996692777"]);
}
