//! Each method and solver, on a problem that it must be the one to answer. One that broke would
//! decline, and the next would give the right number, so these tests read the plan too.

use kstep::{
    Accuracy, Answer, Axis, Board, Chain, Edge, Method, Numbers, Piece, Query, Question, Statistic, Steps,
};

use crate::asking::{assert_near, chain, printed};

/// `method` is the plan's text for it, such as `sweep in doubles`, and `remark` a part of what it said.
#[track_caller]
fn assert_ran(answer: &Answer, method: &str, remark: &str) {
    let plan = answer.plan().to_string();
    let mut stages = plan.lines().filter_map(|line| line.strip_prefix("method:  "));
    assert!(stages.all(|stage| stage.starts_with(method)) && plan.contains(remark), "{plan}");
    assert_eq!(method.split(' ').next(), Some(answer.plan().method()), "{plan}");
}

/// A walk on a cylinder that is lost off either end. Along the axis it is a gambler's ruin that
/// rests half the time, so its mean lifetime and its fate are known.
struct Cylinder {
    length: usize,
    girth: usize,
    is_reversible: bool,
}

impl Cylinder {
    /// The walk starts on this ring, counted from 1.
    const START: usize = 3;

    fn chain(&self) -> Chain {
        let Self { length, girth, is_reversible } = *self;
        let states = length * girth;
        chain((0..states).flat_map(|from| {
            let ring = from / girth;
            let down = if ring > 0 { from - girth } else { states };
            let up = if ring + 1 < length { from + girth } else { states + 1 };
            let turned = |by: usize| ring * girth + (from + by) % girth;
            [down, up, turned(1), turned(if is_reversible { girth - 1 } else { 2 })]
                .map(|to| (0, from, to, "0.25"))
        }))
    }

    fn ask(&self, query: Query) -> Answer {
        let start = ((Self::START - 1) * self.girth).to_string();
        self.chain().ask(&query.start(start.as_str()).no_lump(true)).unwrap()
    }

    /// One solve, with the answer checked.
    fn lifetime(&self, options: impl Fn(Query) -> Query) -> Answer {
        let answer = self.ask(options(Query::new(Question::Lifetime)));
        assert_near(&answer, &[(2 * Self::START * (self.length + 1 - Self::START)) as f64]);
        answer
    }

    /// One transposed solve, with the answer checked.
    fn fate(&self, options: impl Fn(Query) -> Query) -> Answer {
        let answer = self.ask(options(Query::new(Question::Fate)));
        let far_end = Self::START as f64 / (self.length + 1) as f64;
        assert_near(&answer, &[1.0 - far_end, far_end, 0.0]);
        answer
    }

    #[track_caller]
    fn assert_solved_by(&self, options: impl Fn(Query) -> Query, solver: &str, remark: &str) {
        assert_ran(&self.lifetime(&options), solver, remark);
        assert_ran(&self.fate(&options), solver, remark);
    }
}

const SMALL: Cylinder = Cylinder { length: 7, girth: 5, is_reversible: false };

#[test]
fn multigrid_solves_a_large_component_whether_reversible_or_not() {
    for is_reversible in [true, false] {
        let large = Cylinder { length: 60, girth: 50, is_reversible };
        large.assert_solved_by(
            |query| query,
            "multigrid in doubles",
            "iterations, certified by the residual",
        );
    }
}

#[test]
fn the_series_solves_a_component_that_mixes_fast_and_is_rarely_left() {
    const STATES: usize = 3000;
    let chain = chain((0..STATES).flat_map(|from| {
        let far = |factor: usize| (from * from / 7 + from * factor) % STATES;
        let targets = [(from + 1) % STATES, far(7919), far(104_729), STATES, STATES + 1];
        let chances = ["0.4999999999999996", "0.3", "0.2", "1e-16", "3e-16"];
        targets.into_iter().zip(chances).map(move |(to, chance)| (0, from, to, chance))
    }));
    for (question, expected) in [(Question::Lifetime, &[2.5e15][..]), (Question::Fate, &[0.25, 0.75, 0.0])] {
        let answer = chain.ask(&Query::new(question).start("1").no_lump(true)).unwrap();
        assert_near(&answer, expected);
        assert_ran(&answer, "series in 128-bit floats", "with no subtraction");
    }
}

#[test]
fn elimination_in_doubles_solves_a_small_component() {
    SMALL.assert_solved_by(|query| query, "elimination in doubles", "with no subtraction");
}

#[test]
fn elimination_in_doubles_is_certified_where_its_own_bound_is_too_weak() {
    let medium = Cylinder { length: 40, girth: 30, is_reversible: false };
    let remark = "certified by its residual";
    assert_ran(&medium.lifetime(|query| query.tol(1e-11)), "elimination in doubles", remark);
    assert_ran(&medium.fate(|query| query.tol(3e-10)), "elimination in doubles", remark);
}

#[test]
fn elimination_in_128_bits_meets_a_fine_tolerance() {
    SMALL.assert_solved_by(|query| query.tol(1e-14), "elimination in 128-bit floats", "with no subtraction");
}

#[test]
fn lifting_gives_exact_answers() {
    let exactly = |query: Query| query.numbers(Numbers::Exact);
    SMALL.assert_solved_by(exactly, "lifting in exact integers", "checked in the equations");
    assert_eq!(printed(Ok(SMALL.fate(exactly))), ["5/8", "3/8", "0"]);
}

/// Asks with no method named, and compares with the answer of another method.
#[track_caller]
fn ask_against(board: &Board, query: Query, other: Method) -> Answer {
    let answer = board.ask(&query).unwrap();
    let expected = board.ask(&query.clone().method(other)).unwrap();
    assert_eq!(expected.plan().method(), other.to_string());
    match query.get_numbers() {
        Numbers::Auto => assert_near(&answer, &[expected.value().unwrap().to_f64()]),
        _ => assert_eq!(printed(Ok(answer.clone())), printed(Ok(expected))),
    }
    answer
}

fn survive(steps: u64) -> Query {
    Query::new(Question::Survive).start([1, 2]).steps(steps)
}

#[test]
fn the_sweep_takes_a_few_steps_in_every_arithmetic() {
    for (query, method) in [
        (survive(30), "sweep in doubles"),
        (survive(30).tol(1e-14).method(Method::Sweep), "sweep in 128-bit floats"),
        (survive(30).numbers(Numbers::Exact), "sweep in exact integers"),
        (survive(30).numbers(Numbers::Mod(1_000_000_007)), "sweep in residues"),
    ] {
        let answer = ask_against(&Board::square(12), query, Method::Square);
        assert_ran(&answer, method, "");
        assert!(!answer.plan().to_string().contains("stopped"));
    }
}

#[test]
fn the_sweep_stops_early_once_the_walk_has_mixed() {
    let remark = "with every later step bracketed";
    let board = Board::square(8);
    let power = survive(2000).method(Method::Sweep);
    assert_ran(&ask_against(&board, power, Method::Square), "sweep in doubles", remark);
    let sum = Query::new(Question::Reach).start([1, 2]).to([5, 5]).steps(100_000).method(Method::Sweep);
    assert_ran(&ask_against(&board, sum, Method::Square), "sweep in doubles", remark);
    let far = board.ask(&survive(10u64.pow(18)).method(Method::Sweep)).unwrap();
    assert_ran(&far, "sweep in 128-bit floats", remark);
    let squared = board.ask(&survive(10u64.pow(18)).method(Method::Square)).unwrap();
    let [far, squared] = [far, squared].map(|answer| answer.value().unwrap().to_real().unwrap());
    assert!(((far / squared).to_f64() - 1.0).abs() < 1e-9);
}

#[test]
fn squaring_takes_very_many_steps_of_a_small_chain() {
    let chain = chain([(0, 0, 0, "0.999999999999"), (0, 0, 1, "1e-12")]);
    let answer = chain.ask(&Query::new(Question::Survive).start("0").steps(10u64.pow(12))).unwrap();
    assert_near(&answer, &[(-1f64).exp()]);
    assert_ran(&answer, "square in doubles", "with every later step bracketed");
    let slow = self::chain([
        (0, 0, 0, "0.999999999999"),
        (0, 0, 1, "1e-12"),
        (0, 1, 0, "1e-12"),
        (0, 1, 1, "0.999999999999"),
    ]);
    let answer = slow.ask(&Query::new(Question::At).start("0").to("0").steps(10u64.pow(12))).unwrap();
    assert_near(&answer, &[(1.0 + (-2f64).exp()) / 2.0]);
    assert_ran(&answer, "square in 128-bit floats", "the cheapest that serves");
}

#[test]
fn a_recurrence_takes_very_many_steps_in_residues() {
    let query = survive(10u64.pow(18)).numbers(Numbers::Mod(998_244_353));
    let answer = ask_against(&Board::square(20), query, Method::Square);
    assert_ran(&answer, "recurrence in residues", "a proved recurrence of order");
}

#[test]
fn krylov_takes_many_steps_of_a_large_reversible_walk() {
    let board = Board::square(100).piece(Piece::WAZIR).blocked([0, 0]);
    let answer = ask_against(&board, survive(30_000).start([50, 50]), Method::Sweep);
    assert_ran(&answer, "krylov in doubles", "iterations, checked by");
}

#[test]
fn krylov_takes_the_long_sums_of_a_slider() {
    let query = survive(1_000_000_000_000).start([0, 0]).lost([7, 9]);
    let answer = Board::new([171, 210].map(Axis::Finite)).piece(Piece::QUEEN).ask(&query).unwrap();
    assert_ran(&answer, "krylov in doubles", "iterations, checked by");
}

#[test]
fn the_resolvent_proves_one_mode_and_estimates_several() {
    let queue =
        Board::new([Axis::Finite(3000)]).edge(Edge::Stay).piece(Piece::parse_moves("1:0.4;-1:0.6").unwrap());
    let answer = queue.ask(&Query::new(Question::At).start([0]).to([3]).steps(1_000_000_000_000)).unwrap();
    assert_ran(&answer, "resolvent in doubles", "one mode is left");
    assert_near(&answer, &[8.0 / 81.0]);
    assert_eq!(answer.accuracy(), Accuracy::Bound);

    let line = Board::new([Axis::Finite(10_000)]).edge(Edge::Stay).piece(Piece::WAZIR);
    let answer = line.ask(&survive(100_000_000).start([4000]).lost([0])).unwrap();
    assert_ran(&answer, "resolvent in doubles", "several modes");
    // A wall that holds the walker is the middle of a line that is twice as long.
    let doubled = Board::new([Axis::Finite(19_998)])
        .piece(Piece::WAZIR)
        .ask(&survive(100_000_000).start([3999]))
        .unwrap();
    assert_ran(&doubled, "lattice in wide floats", "");
    assert_near(&answer, &[doubled.value().unwrap().to_f64()]);
    assert_eq!([answer.accuracy(), doubled.accuracy()], [Accuracy::Estimate, Accuracy::Bound]);
}

#[test]
fn a_long_horizon_is_as_good_as_for_ever() {
    let line =
        Board::new([Axis::Finite(3001)]).edge(Edge::Stay).piece(Piece::parse_moves("1;-1;2;-2").unwrap());
    let query = Query::new(Question::Reach).start([1500]).to("2999..3000").lost("0..1").steps(1_000_000_000);
    let answer = line.ask(&query).unwrap();
    assert!(answer.plan().to_string().contains("as good as for ever"), "{}", answer.plan());
    assert_near(&answer, &[0.5]);
}

#[test]
fn a_colour_out_of_reach_keeps_no_bracket_open() {
    let query = survive(1_000_000_000).start([0, 0]).lost([7, 7]).proved(true);
    let answer =
        ask_against(&Board::square(16).piece(Piece::BISHOP), query.method(Method::Sweep), Method::Square);
    assert_eq!(answer.plan().method(), "sweep");
}

#[test]
fn four_axes_are_counted_apart() {
    let query = Query::new(Question::Count).start([0; 4]).to([0; 4]).steps(Steps::range(0..=60, 2));
    let answer = Board::new([Axis::Integers; 4]).piece(Piece::WAZIR).ask(&query).unwrap();
    assert_ran(&answer, "axes in exact integers", "");
    assert_eq!(printed(Ok(answer))[..5], ["1", "8", "168", "5120", "190120"]);
}

#[test]
fn a_sum_over_all_time_is_found_in_residues() {
    let modular = |query: Query| query.numbers(Numbers::Mod(1_000_003));
    assert_ran(&SMALL.ask(modular(Query::new(Question::Fate))), "elimination in residues", "");
    // They are 5/8 and 3/8.
    assert_eq!(printed(Ok(SMALL.ask(modular(Query::new(Question::Fate))))), ["125001", "875003", "0"]);
}

#[test]
fn one_sweep_finds_the_quantile_from_every_start() {
    // Cells on the edge tie with a half at the first step, and the walls leave some that are never lost.
    let open = Board::square(14);
    let walled = Board::square(14).piece(Piece::WAZIR).edge(Edge::Stay).blocked("10,0..13");
    for (board, lost, given) in [(&open, "", None), (&walled, "0,0", None), (&open, "3,3;9,9", Some("3,3"))] {
        let levels = ["median", "q0.001", "q0.95"].map(|level| level.parse::<Statistic>().unwrap());
        let query = Query::new(Question::Lifetime).stat(levels).lost(lost);
        let query = given.into_iter().fold(query, |query, given| query.given(given));
        let together = board.ask(&query.clone().each(true)).unwrap();
        let plan = together.plan().to_string();
        assert!(plan.contains("one sweep finds") && !plan.contains("in turn"), "{plan}");
        for rows in Vec::from_iter(together.table().rows()).chunks(3).step_by(5) {
            let alone = board.ask(&query.clone().start(rows[0].start().unwrap().to_string().as_str()));
            assert_eq!(printed(alone), Vec::from_iter(rows.iter().map(|row| row.value().to_string())));
        }
    }
}

#[test]
fn starts_of_one_colour_are_watched_at_every_step() {
    let median = Query::new(Question::Lifetime).each(true).stat([Statistic::Median]);
    let line = Board::new([kstep::Axis::Finite(21)]);
    assert_eq!(printed(line.ask(&median.clone().start("4;6;8;10"))), ["51", "75", "87", "91"]);
    assert_eq!(printed(Board::square(21).ask(&median.start("2,2;4,4"))), ["4", "10"]);
}
