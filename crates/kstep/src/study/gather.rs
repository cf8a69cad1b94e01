//! Several answers to one question, as one.

use crate::answer::{Body, KeyColumn, KeyRole, Table};
use crate::message::{Message, Notes};
use crate::{Accuracy, Answer, Plan, message};

/// Of the notes that only some answers have, so many are given.
const MOST_OWN_NOTES: usize = 10;

/// The answers in turn, after some new keys that have a row for each. With no keys there must be just one.
pub(super) fn stacked(
    keys: &[KeyColumn],
    mut answers: Vec<Answer>,
    place: impl Fn(usize) -> String,
) -> Answer {
    if keys.is_empty() {
        return answers.swap_remove(0);
    }
    let notes = gathered_notes(&answers, place);
    let accuracy = answers.iter().map(Answer::accuracy).max().unwrap_or(Accuracy::Exact);
    let has_own_measure = answers.iter().any(|answer| answer.body.error.is_some());
    let error = has_own_measure.then(|| answers.iter().map(Answer::relative_error).fold(0.0, f64::max));
    let stages = answers.iter_mut().flat_map(|answer| std::mem::take(&mut answer.plan.stages)).collect();
    let mut own_horizons =
        Vec::from_iter(answers.iter().flat_map(|answer| &answer.plan.own_horizons).cloned());
    own_horizons.dedup();
    own_horizons.truncate(2);
    let plan = Plan { stages, own_horizons, ..answers[0].plan.clone() };
    let Answer { question, is_continuous, .. } = answers[0];
    let keys = with_distinct_headers(keys, answers[0].table());
    let tables = answers.into_iter().map(|answer| answer.body.table).collect();
    let body = Body { error, ..Table::stacked(&keys, tables).into() };
    Answer { question, body, accuracy, plan, notes, is_continuous }
}

/// The answers of one case: one for each of some horizons that were asked apart, or else just one.
pub(super) fn over_horizons(horizons: Vec<u64>, answers: Vec<Answer>) -> Answer {
    if horizons.is_empty() {
        return stacked(&[], answers, |_| String::new());
    }
    let key = KeyColumn::step(horizons.clone()).with_codes((0..horizons.len() as u32).collect());
    let mut answer = stacked(&[key], answers, |position| format!("{} steps", horizons[position]));
    let (mut keys, values) = answer.body.table.into_columns();
    let earlier =
        keys[1..].iter().take_while(|key| key.role() == KeyRole::Start || key.header() == "draw").count();
    keys[..=earlier].rotate_left(1);
    answer.body.table = Table::new(keys, values).sorted_by_keys(earlier);
    answer
}

/// A parameter may be named like another column.
fn with_distinct_headers(keys: &[KeyColumn], table: &Table) -> Vec<KeyColumn> {
    let mut taken = table.columns();
    let rename = |key: &KeyColumn| {
        let mut header = key.header().to_owned();
        while taken.contains(&header) {
            header.push('_');
        }
        taken.push(header.clone());
        KeyColumn::new(header, key.role(), key.levels().clone()).with_codes(key.codes().to_vec())
    };
    keys.iter().map(rename).collect()
}

/// A note that every answer has is given once, and any other with its place.
fn gathered_notes(answers: &[Answer], place: impl Fn(usize) -> String) -> Notes {
    let is_common = |note: &&Message| answers.iter().all(|answer| answer.note_messages().contains(note));
    let mut notes = Notes::default();
    let common: Vec<Message> = answers[0].note_messages().iter().filter(is_common).cloned().collect();
    notes.extend(common.iter().cloned());
    let mut own = answers.iter().enumerate().flat_map(|(position, answer)| {
        answer.note_messages().iter().filter(|note| !common.contains(note)).map(move |note| (position, note))
    });
    notes.extend(
        own.by_ref().take(MOST_OWN_NOTES).map(|(position, note)| message!("{}: {}", place(position), note)),
    );
    if own.next().is_some() {
        notes.push(message!("other scenarios have notes too; `scenario` asks about one"));
    }
    notes
}
