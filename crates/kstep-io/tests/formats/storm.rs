use kstep_io::ReadOptions;

use crate::{entries, initial, labels, read, read_text, rewards, try_read};

const MODEL: &str = "dtmc\n0 2 0.75\n0 1 0.25\n1 0 0\n1 1 1\n";

#[test]
fn any_white_space_separates_and_a_zero_is_no_edge() {
    for text in [MODEL, "\n DtMc 0 1\t0.25 0\r\n2 0.75\n\n1 1 1"] {
        let chain = read_text(text);
        assert_eq!((chain.states().len(), entries(&chain).as_str()), (3, "0>1:0.25 0>2:0.75 1>1:1"));
        assert_eq!(chain.notes(), ["state 2 has no transitions, so it is absorbing"]);
    }
}

#[test]
fn labels_mark_the_initial_states() {
    let chain =
        read(&[("m.tra", MODEL), ("m.lab", "#DECLARATION\ngoal init\nnever\n#END\n1 init\n2 goal init\n")]);
    assert_eq!((labels(&chain).as_str(), initial(&chain)), ("goal[2] init[1, 2] never[]", vec![1, 2]));
}

#[test]
fn rewards_are_named_by_their_files() {
    let chain = read(&[
        ("m.tra", MODEL),
        ("m.state.rew", "0 1.5\n2 0\n"),
        ("m.trans.rew", "dtmc\n0 1 2\n1 0 0\n"),
        ("m.fuel_used.trans.rew", "0 2 3\n"),
        ("m.v2.tra", MODEL),
        ("m.v2.state.rew", "0 9\n"),
        ("m.v2.time.state.rew", "0 9\n"),
        ("mm.state.rew", "0 9\n"),
    ]);
    assert_eq!(rewards(&chain), "fuel_used(0>2:3) unnamed(0:1.5 0>1:2)");
}

#[test]
fn it_can_be_transposed() {
    let chain = try_read(&[("m", "dtmc\n0 1 1\n1 1 0.5\n")], &ReadOptions::new().transpose(true)).unwrap();
    assert_eq!(entries(&chain), "1>0:1 1>1:0.5");
}
