//! Rows that do not sum to 1.

use kstep::{Answer, ErrorKind, Numbers, Question, Result, Rows};

use crate::case::{Case, ChainSpec, Item, Model, q};

/// Asks about one step from the first of three states, given the entries of the first rows.
fn ask(question: Question, rows: Rows, table: &[&[&str]]) -> Result<Answer> {
    let entries =
        (0..).zip(table).flat_map(|(from, row)| (0..).zip(*row).map(move |(to, entry)| (from, to, q(entry))));
    let chain = ChainSpec { states: 3, phases: vec![(0, entries.collect())], rows };
    let case = Case::new(Model::Chain(chain), question, vec![Item::state(0)]);
    Case { steps: vec![1], numbers: Numbers::Exact, ..case }.ask()
}

fn values(answer: &Answer) -> Vec<String> {
    answer.table().rows().map(|row| row.value().to_string()).collect()
}

fn next(rows: Rows, table: &[&[&str]]) -> Vec<String> {
    values(&ask(Question::At, rows, table).unwrap())
}

fn refusal(rows: Rows, table: &[&[&str]]) -> String {
    let error = ask(Question::At, rows, table).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input, "{error}");
    error.to_string()
}

#[test]
fn a_row_within_a_thousandth_is_scaled_with_one_note() {
    let answer = ask(Question::At, Rows::Check, &[&["0.333", "0.333", "0.333"], &["0.5", "0.5001"]]).unwrap();
    assert_eq!(values(&answer), ["1/3"; 3]);
    assert!(
        matches!(answer.notes(), [note] if note.contains("s0") && note.contains("scaled")),
        "{:?}",
        answer.notes()
    );
    assert_eq!(next(Rows::Check, &[&["0.5", "0.501"]]), ["500/1001", "501/1001"]);
}

#[test]
fn a_row_within_a_billionth_is_scaled_in_silence() {
    let answer = ask(Question::At, Rows::Check, &[&["0.333333333"; 3]]).unwrap();
    assert_eq!(values(&answer), ["1/3"; 3]);
    assert!(answer.notes().is_empty(), "{:?}", answer.notes());
}

#[test]
fn a_row_further_off_is_refused_with_the_choices() {
    let message = refusal(Rows::Check, &[&["0.5", "0.5"], &["0.5", "0.4989"], &["0.1", "0.1"]]);
    for part in ["s1", "0.9989", "--rows scale", "--rows leak", "--rows stay"] {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn the_repair_never_makes_a_state_absorbing() {
    assert!(refusal(Rows::Check, &[&["0.9999"]]).contains("s0"));
}

#[test]
fn a_table_is_in_percent_only_if_every_row_is() {
    assert_eq!(next(Rows::Check, &[&["25", "75"], &["50", "49.9"]]), ["1/4", "3/4"]);
    refusal(Rows::Check, &[&["25", "75"], &["0.5", "0.5"]]);
    refusal(Rows::Leak, &[&["25", "75"]]);
}

#[test]
fn short_rows_leak_stay_or_are_scaled() {
    let table: &[&[&str]] = &[&["0.5", "0.4995"]];
    assert_eq!(next(Rows::Leak, table), ["1/2", "999/2000"]);
    assert_eq!(next(Rows::Stay, table), ["1001/2000", "999/2000"]);
    assert_eq!(next(Rows::Scale, table), ["1000/1999", "999/1999"]);
    refusal(Rows::Leak, &[&["0.6", "0.6"]]);
    refusal(Rows::Stay, &[&["0.6", "0.6"]]);
}

#[test]
fn a_row_of_zeros_is_not_a_missing_row() {
    assert_eq!(next(Rows::Leak, &[&["0"], &["1"]]), [""; 0]);
    assert_eq!(next(Rows::Leak, &[&[], &["1"]]), ["1"]);
    refusal(Rows::Check, &[&["0"], &["1"]]);
}

#[test]
fn count_takes_any_table() {
    let count = |table| values(&ask(Question::Count, Rows::Check, table).unwrap());
    assert_eq!(count(&[&["2", "0", "5"]]), ["7"]);
    assert_eq!(count(&[&["2", "0", "5"], &["0.5"]]), ["2"]);
    assert_eq!(count(&[&[], &["1"]]), ["0"]);
}
