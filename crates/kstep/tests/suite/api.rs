//! What only the library can ask.

use kstep::{Board, Mark, Number, Query, Question, Reward, Set};

use crate::asking::printed;

#[test]
fn lines_pay_on_top_of_a_reward_in_text() {
    let mut reward = Reward::from("all=1");
    reward.add_state(1, Set::all(), [Number::from(10)]);
    reward.add_transition(2, Set::all(), Set::all(), [Number::from(100)]);
    let query = Query::new(Question::Reward).start([0, 0]).steps(1..=3).reward(reward);
    assert_eq!(printed(Board::square(8).wrap(true).ask(&query)), ["1", "12", "113"]);
}

#[test]
fn only_none_unmarks_the_lost_cells_of_a_map() {
    let map = Board::from_map(".X\n").unwrap();
    let marks = |lost| map.marks(&Query::new(Question::Survive).lost(lost), [0..=0, 0..=1]).unwrap();
    assert_eq!(marks("all"), [Mark::Open, Mark::Lost]);
    assert_eq!(marks("none"), [Mark::Open, Mark::Open]);
}
