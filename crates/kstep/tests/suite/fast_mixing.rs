//! Large chains that mix fast and are rarely left, which neither multigrid nor elimination suits.

use std::time::Duration;

use kstep::{Chain, Query, Question, Statistic};

use crate::asking::{assert_near, chain};

const STATES: usize = 20_000;

/// Each state moves to three scattered ones, of the other parity if `periodic`, with these chances
/// in even and in odd states. A fourth and fifth chance lead to two absorbing states.
fn scattered(periodic: bool, chances: [&[&'static str]; 2]) -> Chain {
    chain((0..STATES).flat_map(|from| {
        let far = |factor: usize| {
            let to = (from * from / 7 + from * factor) % STATES;
            if periodic { to & !1 | !from & 1 } else { to }
        };
        let targets = [(from + 1) % STATES, far(7919), far(104_729), STATES, STATES + 1];
        targets.into_iter().zip(chances[from % 2]).map(move |(to, chance)| (0, from, to, *chance))
    }))
}

fn ask(question: Question) -> Query {
    Query::new(question).start("1").max_time(Duration::from_secs(20))
}

#[test]
fn long_run_shares_are_the_limit_of_the_steps() {
    for periodic in [false, true] {
        let chain = scattered(periodic, [&["0.5", "0.3", "0.2"]; 2]);
        let far = chain.ask(&ask(Question::At).to("5").steps(1000..=1001)).unwrap();
        let limit = far.table().rows().map(|row| row.value().to_f64()).sum::<f64>() / 2.0;
        assert_near(&chain.ask(&ask(Question::Longrun).to("5")).unwrap(), &[limit]);
    }
}

#[test]
fn rare_losses() {
    // Only every second step can lose the walker, with chance 4e-16.
    let chain =
        scattered(true, [&["0.4999999999999996", "0.3", "0.2", "1e-16", "3e-16"], &["0.5", "0.3", "0.2"]]);
    let moments = chain.ask(&ask(Question::Lifetime).stat([Statistic::Mean, Statistic::Sd])).unwrap();
    assert_near(&moments, &[5e15, 5e15]);
    assert_near(&chain.ask(&ask(Question::Fate)).unwrap(), &[0.25, 0.75, 0.0]);
    assert_near(&chain.ask(&ask(Question::Reach).to("20000")).unwrap(), &[0.25]);
}
