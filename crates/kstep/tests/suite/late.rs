//! Changes, rewards and quantiles that come only after very many steps.

use std::f64::consts::LN_2;
use std::time::Duration;

use kstep::{Axis, Board, Edge, Number, Piece, Query, Question, Raster, Reward, Set, Statistic};

use crate::asking::{assert_near, chain, printed};

const BILLION: u64 = 1_000_000_000;

fn ask(question: Question) -> Query {
    Query::new(question).start("0").max_time(Duration::from_secs(20))
}

fn quantile(level: &str) -> Statistic {
    Statistic::Quantile(level.parse().unwrap())
}

#[test]
fn a_chain_that_changes_after_a_billion_steps() {
    use Statistic::{Mean, Median, Variance};
    let late = chain([(0, 0, 0, "1"), (BILLION, 0, 0, "0.5"), (BILLION, 0, 1, "0.5")]);
    let stats = ask(Question::Lifetime).stat([Mean, Variance, quantile("0.8"), quantile("1")]);
    assert_eq!(printed(late.ask(&stats)), ["1000000002", "2", "1000000003", "inf"]);
    let steps = ask(Question::Survive).steps(BILLION - 1..=BILLION + 2);
    assert_eq!(printed(late.ask(&steps)), ["1", "1", "0.5", "0.25"]);
    assert_eq!(printed(late.ask(&ask(Question::Longrun).to("0"))), ["0"]);
    // The lifetime is nearly exponential, and cut off at its mean.
    let cut = chain([(0, 0, 0, "0.999999999"), (0, 0, 1, "1e-9"), (BILLION, 0, 1, "1")]);
    let rest = (1e9 * (-1e-9f64).ln_1p()).exp();
    let stats = cut.ask(&ask(Question::Lifetime).stat([Mean, Median, quantile("1")])).unwrap();
    assert_near(&stats, &[1e9 * (1.0 - rest) + rest, 693_147_181.0, 1e9 + 1.0]);
}

#[test]
fn a_reward_that_begins_when_next_to_nothing_is_left() {
    let mut reward = Reward::with_kinds(["pay"]);
    reward.add_state(0, Set::from("0"), [Number::ZERO]);
    reward.add_state(100_000_000, Set::from("0"), [Number::from(99)]);
    let flip = chain([(0, 0, 1, "1"), (0, 1, 0, "1")]);
    let query = ask(Question::Reward).reward(reward).discount_rate(Number::from(9));
    assert_eq!(printed(flip.ask(&query)), ["1e-99999998"]);
    let some = query.steps(100_000_000..=100_000_003);
    assert_eq!(printed(flip.ask(&some)), ["0", "9.9e-99999999", "9.9e-99999999", "9.999e-99999999"]);
}

#[test]
fn quantiles_far_beyond_the_mixing_time() {
    let median =
        |start: Set, lost: Set| ask(Question::Lifetime).start(start).lost(lost).stat([Statistic::Median]);
    let rook = Board::square(10u64.pow(18)).piece(Piece::ROOK);
    assert_near(&rook.ask(&median([0, 0].into(), [5, 5].into())).unwrap(), &[1e36 * LN_2]);
    // Some walkers are lost at once, and the rest wait for an exponential time.
    let drift =
        Board::new([Axis::Finite(300)]).piece(Piece::parse_moves("1:0.6;-1:0.4").unwrap()).edge(Edge::Stay);
    let query = median([5].into(), [0].into());
    let mean = drift
        .ask(&query.clone().stat([Statistic::Mean]))
        .unwrap()
        .table()
        .rows()
        .next()
        .unwrap()
        .value()
        .to_f64();
    let escape = 1.0 - (2.0f64 / 3.0).powi(5);
    assert_near(&drift.ask(&query).unwrap(), &[mean / escape * (2.0 * escape).ln()]);
}

#[test]
fn fates_once_hardly_a_walker_is_alive() {
    let resistance =
        Raster::new(20, 20, (0..400).map(|cell| f64::from(1 + cell * cell % 17)).collect()).unwrap();
    let absorption =
        Raster::new(20, 20, (0..400).map(|cell| f64::from(1 + cell % 7) * 1e-3).collect()).unwrap();
    let fidelity = Raster::new(20, 20, vec![0.0; 400]).unwrap();
    let land = Board::landscape(resistance, absorption, fidelity).piece(Piece::KING);
    let query = ask(Question::Fate).start([5, 5]).steps(kstep::Steps::range(100..=20_100, 10_000));
    let swept = land.ask(&query.clone().method(kstep::Method::Sweep)).unwrap();
    let answer = land.ask(&query).unwrap();
    assert_near(&answer, &Vec::from_iter(swept.table().rows().map(|row| row.value().to_f64())));
    assert!(answer.plan().to_string().contains("elimination"), "{}", answer.plan());
}

#[test]
fn a_recurrence_that_begins_after_a_change() {
    let before = [(0, 0), (0, 1), (1, 0), (1, 2), (2, 0)].map(|(from, to)| (0, from, to, "1"));
    let graph = chain(before.into_iter().chain([(20, 0, 1, "1"), (20, 1, 2, "2"), (20, 2, 0, "3")]));
    let answer = graph.ask(&ask(Question::Recurrence)).unwrap();
    let found = answer.recurrence().unwrap();
    assert_eq!((found.order(), found.coefficients()[2].to_f64()), (23, 6.0));
}

#[test]
fn a_low_quantile_of_a_very_long_life() {
    let lasting = chain([(0, 0, 0, format!("0.{}", "9".repeat(40))), (0, 0, 1, "1e-40".into())]);
    let answer = lasting.ask(&ask(Question::Lifetime).stat([quantile("1e-6")])).unwrap();
    assert_near(&answer, &[-1e40 * (-1e-6f64).ln_1p()]);
}
