//! One JSON object. Results, steps and coordinates are strings, because readers would round them.

use std::fmt::Display;
use std::io;

use kstep::{Accuracy, Answer, Description, Guess, Recurrence, Value};
use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use super::Out;
use super::json_style::{LineBreaks, Style};
use super::listing::{Kind, Listing, Record};

pub(super) fn answer(out: &mut Out, answer: &Answer) -> io::Result<()> {
    let breaks = LineBreaks::default();
    let mut serializer = serde_json::Serializer::with_formatter(out, Style::new(&breaks));
    let mut object = serializer.serialize_map(None)?;
    object.serialize_entry("question", &AsString(answer.question()))?;
    if let Some(value) = answer.value() {
        object.serialize_entry("value", &AsString(value))?;
    } else if let Some(recurrence) = answer.recurrence() {
        add_recurrence(&mut object, recurrence, &breaks)?;
    } else if let Some(guess) = answer.guess() {
        add_guess(&mut object, guess, &breaks)?;
    } else if let Some(description) = answer.description() {
        add_description(&mut object, description, &breaks)?;
        add_table(&mut object, &Listing::table(answer.table()), &breaks)?;
    } else if let Some(lumping) = answer.lumping() {
        add_table(&mut object, &Listing::classes(lumping), &breaks)?;
        breaks.before_next(ENTRY_INDENT);
        object
            .serialize_entry("chain", &Table { listing: &Listing::class_moves(lumping), breaks: &breaks })?;
    } else {
        add_table(&mut object, &Listing::table(answer.table()), &breaks)?;
    }
    add_accuracy(&mut object, answer.accuracy(), answer.relative_error())?;
    breaks.before_next(ENTRY_INDENT);
    object.serialize_entry("plan", &Plan(answer.plan()))?;
    object.serialize_entry("notes", answer.notes())?;
    Ok(SerializeMap::end(object)?)
}

pub(super) fn fit(out: &mut Out, listing: &Listing, is_rounded: bool, notes: &[String]) -> io::Result<()> {
    let breaks = LineBreaks::default();
    let mut serializer = serde_json::Serializer::with_formatter(out, Style::new(&breaks));
    let mut object = serializer.serialize_map(None)?;
    object.serialize_entry("question", "fit")?;
    add_table(&mut object, listing, &breaks)?;
    match is_rounded {
        true => add_accuracy(&mut object, Accuracy::Bound, ERROR_OF_15_DIGITS)?,
        false => add_accuracy(&mut object, Accuracy::Exact, 0.0)?,
    }
    object.serialize_entry("notes", notes)?;
    Ok(SerializeMap::end(object)?)
}

/// One unit in the last digit.
const ERROR_OF_15_DIGITS: f64 = 1e-14;
const ENTRY_INDENT: usize = 1;
const ROW_INDENT: usize = 2;

fn add_accuracy<M: SerializeMap>(object: &mut M, accuracy: Accuracy, error: f64) -> Result<(), M::Error> {
    object.serialize_entry("accuracy", &AsString(accuracy))?;
    object.serialize_entry("relative_error", &error)
}

fn add_recurrence<M: SerializeMap>(
    object: &mut M,
    recurrence: &Recurrence,
    breaks: &LineBreaks,
) -> Result<(), M::Error> {
    object.serialize_entry("order", &AsString(recurrence.order()))?;
    for (key, values) in [
        ("coefficients", recurrence.coefficients()),
        ("first_terms", recurrence.first_terms()),
        ("numerator", recurrence.numerator()),
        ("denominator", recurrence.denominator()),
    ] {
        breaks.before_next(ENTRY_INDENT);
        object.serialize_entry(key, &strings(values))?;
    }
    Ok(())
}

fn add_guess<M: SerializeMap>(object: &mut M, guess: &Guess, breaks: &LineBreaks) -> Result<(), M::Error> {
    object.serialize_entry("guess", &true)?;
    object.serialize_entry("order", &AsString(guess.order()))?;
    object.serialize_entry("degree", &AsString(guess.degree()))?;
    breaks.before_next(ENTRY_INDENT);
    object.serialize_entry(
        "polynomials",
        &Vec::from_iter(guess.polynomials().iter().map(|terms| strings(terms))),
    )?;
    breaks.before_next(ENTRY_INDENT);
    object.serialize_entry("first_terms", &strings(guess.first_terms()))
}

fn add_description<M: SerializeMap>(
    object: &mut M,
    model: &Description,
    breaks: &LineBreaks,
) -> Result<(), M::Error> {
    object.serialize_entry("states", &AsString(model.states().len()))?;
    object.serialize_entry("transitions", &AsString(model.transition_count()))?;
    object.serialize_entry("continuous", &model.times().is_some())?;
    object.serialize_entry("closed_classes", &AsString(model.closed_classes()))?;
    breaks.before_next(ENTRY_INDENT);
    object.serialize_entry("absorbing", &Vec::from_iter(model.absorbing().map(AsString)))?;
    object.serialize_entry("labels", model.labels())?;
    object.serialize_entry("rewards", model.rewards())?;
    object.serialize_entry("parameters", model.parameters())?;
    breaks.before_next(ENTRY_INDENT);
    Ok(())
}

fn strings(values: &[Value]) -> Vec<AsString<&Value>> {
    values.iter().map(AsString).collect()
}

fn add_table<M: SerializeMap>(
    object: &mut M,
    listing: &Listing,
    breaks: &LineBreaks,
) -> Result<(), M::Error> {
    object.serialize_entry("columns", &listing.columns)?;
    object.serialize_entry("rows", &Rows { listing, breaks })
}

/// Anything, as the string that it prints as.
struct AsString<T>(T);

impl<T: Display> Serialize for AsString<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

struct Plan<'a>(&'a kstep::Plan);

impl Serialize for Plan<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(plan) = self;
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("method", plan.method())?;
        object.serialize_entry("states", &plan.states())?;
        object.serialize_entry("reduced_states", &plan.reduced_states())?;
        object.end()
    }
}

/// A table as an object of its own.
struct Table<'a, 'data> {
    listing: &'a Listing<'data>,
    breaks: &'a LineBreaks,
}

impl Serialize for Table<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        add_table(&mut object, self.listing, self.breaks)?;
        object.end()
    }
}

/// An array of records, each on a line of its own.
struct Rows<'a, 'data> {
    listing: &'a Listing<'data>,
    breaks: &'a LineBreaks,
}

impl Serialize for Rows<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut rows = serializer.serialize_seq(None)?;
        self.listing.try_for_each(|record| {
            self.breaks.before_next(ROW_INDENT);
            rows.serialize_element(record)
        })?;
        self.breaks.before_next(ENTRY_INDENT);
        rows.end()
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.fields().map(|(text, kind)| (kind != Kind::Empty).then_some(text)))
    }
}
