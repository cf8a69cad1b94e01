//! Refusals: work past a limit, cancellation, and questions that make no sense.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kstep::{Board, ErrorKind, Method, Numbers, Piece, Query, Question, Rows, Steps};

use crate::case::{BoardSpec, Case, Model, Mover, q};
use crate::generate;
use crate::harness::{METHODS, Random, Seed, trial};

fn board(shape: &str) -> Board {
    shape.parse().unwrap()
}

fn survive(steps: u64) -> Query {
    Query::new(Question::Survive).start([1, 2]).steps(steps)
}

#[track_caller]
fn assert_refused(board: Board, query: Query, kind: ErrorKind, mentions: &str) {
    // Work that should have been refused beforehand is cut short, and then has the wrong kind.
    let query = query.progress(|done| {
        if done > 1e-3 && done < 0.5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    match board.ask(&query) {
        Ok(answer) => panic!("{board}, {query:?} was answered: {}", answer.plan()),
        Err(error) => assert!(
            error.kind() == kind && error.to_string().contains(mentions),
            "{board}, {query:?}: {error:?}"
        ),
    }
}

#[test]
fn work_past_a_limit_is_refused_beforehand() {
    let huge = 10u64.pow(18);
    let limit = |board, query, mentions| assert_refused(board, query, ErrorKind::Limit, mentions);
    limit(board("5000"), survive(5000).max_memory(1 << 20), "--max-memory");
    limit(
        board("2000"),
        survive(1_000_000).method(Method::Sweep).max_time(Duration::from_secs(5)),
        "--max-time",
    );
    limit(board("8"), survive(huge).method(Method::Sweep).numbers(Numbers::Mod(101)), "--max-time");
    limit(board("8"), survive(huge).numbers(Numbers::Exact), "--max-");
    limit(board("8"), Query::new(Question::Count).start([0, 0]).steps(huge), "--mod");
    limit(board("8"), survive(0).steps(Steps::range(0..=huge, 1)), "--max-memory");
    limit(board("1e18"), survive(huge), "--max-");
    limit(board("1e9"), Query::new(Question::Survive).each(true).steps(1), "--max-memory");
    limit(board("1e9").piece(Piece::QUEEN), Query::new(Question::Count).start([0, 0]).steps(3), "--max-");
    limit(board("1e9").piece(Piece::ROOK), Query::new(Question::At).start([0, 0]).steps(3), "--max-memory");
    limit(board("1e6"), Query::new(Question::Lifetime).start([0, 0]), "--max-");
    let whole_life = Query::new(Question::Lifetime).start([0, 0]).max_memory(1 << 40);
    limit(board("15000"), whole_life.clone().max_time(Duration::from_secs(1)), "within reach would take");
    limit(board("3000"), whole_life.max_memory(100 << 20), "within reach needs");
    let broad = survive(1).start("0..1999,0..2499").no_lump(true).max_memory(100 << 20);
    limit(board("3000"), broad, "a start in so many cells");
    limit(board("8"), survive(100).tol(1e-17), "--tol");
    let curve = survive(0).steps(0..=100_000).max_memory(20 << 20);
    limit(board("8"), curve.clone().hazard(true), "--max-memory");
    assert!(board("8").ask(&curve).is_ok());
}

#[test]
fn very_many_closed_classes_are_refused() {
    let mut builder = kstep::ChainBuilder::numbered(0);
    builder.include(100_000).unwrap();
    let query = Query::new(Question::Longrun).start("all").max_memory(20 << 20);
    assert_eq!(builder.build().unwrap().ask(&query).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn exact_answers_that_stay_short_are_not_refused() {
    let at_once = |board: Board, question, start: &str| {
        let query = Query::new(question).start(start).steps(10u64.pow(18)).numbers(Numbers::Exact);
        board.ask(&query).unwrap().value().unwrap().to_string()
    };
    assert_eq!(at_once(board("2"), Question::Count, "0,0"), "0");
    assert_eq!(at_once(board("1"), Question::Survive, "0,0"), "0");
    assert_eq!(at_once(board("2x1").piece(Piece::WAZIR), Question::Count, "0,0"), "1");
}

#[test]
fn a_fair_game_is_solved_though_the_bound_on_its_fractions_is_past_the_limit() {
    let query =
        Query::new(Question::Lifetime).start([4]).numbers(Numbers::Exact).max_time(Duration::from_secs(100));
    // A condition keeps the line from being taken as a renewal process.
    let line = Board::new([kstep::Axis::Finite(99_999)]).blocked("{x < 0}");
    assert_eq!(line.ask(&query).unwrap().value().unwrap().to_string(), (5 * 99_995).to_string());
    let biased = line.piece(Piece::parse_moves("1:41;-1:59").unwrap());
    assert_eq!(biased.ask(&query).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn an_exact_table_is_charged_for_its_digits() {
    let query = Query::new(Question::Lifetime).each(true).numbers(Numbers::Exact).max_memory(5 << 20);
    let error = board("100").piece(Piece::WAZIR).ask(&query).unwrap_err();
    assert!(error.to_string().contains("the table of exact fractions"), "{error}");
}

#[test]
fn lumping_can_be_stopped() {
    let query = Query::new(Question::Lump).to([1, 5]).max_time(Duration::from_nanos(1));
    assert_eq!(board("150").piece(Piece::WAZIR).ask(&query).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn senseless_questions_are_refused_by_name() {
    let input = |board, query, mentions| assert_refused(board, query, ErrorKind::Input, mentions);
    input(board("8"), survive(1).start([8, 0]), "--from");
    input(board("8"), survive(1).start([0, 0, 0]), "--from");
    input(board("8"), survive(1).start("0,0=0.5;1,1=0.4"), "--from");
    input(board("8"), survive(1).start("0,0=1.5;1,1=-0.5"), "--from");
    input(board("8"), survive(1).start("none"), "--from");
    input(board("8"), Query::new(Question::Survive).steps(1), "--from");
    input(board("8").blocked([1, 2]), survive(1), "--from");
    input(board("Z"), survive(1).start("all"), "--from");
    input(board("8"), Query::new(Question::Count).start("0,0=0.5;1,1=0.5").steps(1), "--from");
    input(board("8"), Query::new(Question::Reach).start([0, 0]).to("3,0..7").lost("0..7,3"), "--lost");
    input(board("8"), survive(1).numbers(Numbers::Mod(10)), "--mod");
    input(board("8"), survive(10u64.pow(18) + 1), "--steps");
    input(board("inf"), Query::new(Question::Lifetime).start([0, 0]), "endless");
    input(board("Z"), Query::new(Question::Recurrence).start([0, 0]), "endless");
}

#[test]
fn the_progress_callback_can_stop_the_work() {
    for threads in [1, 2] {
        let reports = Arc::new(Mutex::new(Vec::new()));
        let log = reports.clone();
        let query = survive(100_000).method(Method::Sweep).threads(threads).progress(move |done| {
            log.lock().unwrap().push(done);
            ControlFlow::Break(())
        });
        assert_eq!(board("700x701").ask(&query).unwrap_err().kind(), ErrorKind::Cancelled);
        let reports = reports.lock().unwrap();
        assert!(reports.len() == 1 && reports.iter().all(|done| (0.0..=1.0).contains(done)), "{reports:?}");
    }
}

/// No twin can follow these, but each must end in an answer or a refusal.
#[test]
fn extreme_questions_never_panic() {
    trial(Seed(23), 300, |random, trial| {
        let Some(case) = extreme(random) else { return };
        trial.judge(&case, |outcome| match outcome {
            Ok(answer) if answer.relative_error() <= case.tol => Ok(()),
            Ok(answer) => Err(format!("the stated error is {:e}", answer.relative_error())),
            Err(error) if error.to_string().contains("--") => Ok(()),
            Err(error) => Err(format!("the refusal names no option: {error}")),
        });
    });
}

fn extreme(random: &mut Random) -> Option<Case> {
    const FAR: i64 = 1_000_000_000_000_000_000;
    let scene = match random.below(4) {
        0 => generate::board::vast(random),
        1 => generate::chain::chain(random, 6, true, &[1, FAR as u64]),
        2 => generate::chain::chain(random, 6, true, &[]),
        _ => generate::board::any(random, 30, 20),
    };
    let question =
        random.one_of(&[Question::Lifetime, Question::Longrun, Question::Recurrence, Question::Lump]);
    let mut case = match random.below(10) {
        0..=2 => scene.case(random, question)?,
        3 | 4 => scene.reward(random, FAR)?,
        _ => scene.walk(random)?,
    };
    if case.question != question && random.percent(85) {
        case.steps =
            if random.percent(50) { generate::huge_steps(random) } else { generate::few_steps(random, 12) };
        case.method = random.one_of(&METHODS);
    }
    let magnitude =
        |random: &mut Random| q(random.one_of(&["1", "1", "0", "1e-320", "1e-2000", "1e308", "1e2000"]));
    match &mut case.model {
        Model::Board(BoardSpec { mover: Mover::Moves(moves), .. }) => {
            for (by, weight) in moves {
                by[0] = by[0].signum() * random.one_of(&[1, 1, 2, 1000, 1 << 31, 1 << 32, FAR]);
                *weight = magnitude(random);
            }
        }
        Model::Board(BoardSpec { mover: Mover::Leaper(_, leg), .. }) => {
            *leg = random.one_of(&[100, 1 << 32, FAR])
        }
        Model::Chain(chain) => {
            chain.rows = Rows::Scale;
            chain
                .phases
                .iter_mut()
                .flat_map(|(_, entries)| entries)
                .for_each(|entry| entry.2 *= magnitude(random));
        }
        Model::Board(_) => {}
    }
    case.numbers = generate::any_numbers(random);
    case.no_lump = random.percent(30);
    Some(Case { tol: random.one_of(&[1e-9, 1e-9, 0.9, 1e-15]), seconds: 0.05, ..case })
}
