//! One JSON object. Results, steps and coordinates are strings, because readers would round them.

use std::fmt::Display;
use std::io::{self, Write};

use kstep::{Accuracy, Answer};

use super::Out;
use super::listing::{Kind, Listing};

pub(super) fn answer(out: &mut Out, answer: &Answer) -> io::Result<()> {
    write!(out, "{{\"question\": \"{}\", ", answer.question())?;
    if let Some(value) = answer.value() {
        write!(out, "\"value\": \"{value}\"")?;
    } else if let Some(recurrence) = answer.recurrence() {
        write!(out, "\"order\": \"{}\"", recurrence.order())?;
        for (key, values) in [
            ("coefficients", recurrence.coefficients()),
            ("first_terms", recurrence.first_terms()),
            ("numerator", recurrence.numerator()),
            ("denominator", recurrence.denominator()),
        ] {
            write!(out, ",\n \"{key}\": ")?;
            strings(out, values)?;
        }
    } else if let Some(lumping) = answer.lumping() {
        table(out, &Listing::classes(lumping))?;
        write!(out, ",\n \"chain\": {{")?;
        table(out, &Listing::class_moves(lumping))?;
        write!(out, "}}")?;
    } else {
        table(out, &Listing::table(answer.table()))?;
    }
    accuracy(out, answer.accuracy(), answer.relative_error())?;
    let plan = answer.plan();
    write!(
        out,
        "\n \"plan\": {{\"method\": \"{}\", \"states\": \"{}\", \"reduced_states\": \"{}\"}},",
        plan.method(),
        plan.states(),
        plan.reduced_states()
    )?;
    close(out, answer.notes())
}

pub(super) fn fit(out: &mut Out, listing: &Listing, notes: &[String]) -> io::Result<()> {
    write!(out, "{{\"question\": \"fit\", ")?;
    table(out, listing)?;
    accuracy(out, Accuracy::Exact, 0.0)?;
    close(out, notes)
}

fn accuracy(out: &mut Out, accuracy: Accuracy, error: f64) -> io::Result<()> {
    write!(out, ", \"accuracy\": \"{accuracy}\", \"relative_error\": ")?;
    match error {
        0.0 => write!(out, "0,"),
        _ if error.is_finite() => write!(out, "{error:e},"),
        _ => write!(out, "null,"),
    }
}

fn close(out: &mut Out, notes: &[String]) -> io::Result<()> {
    write!(out, " \"notes\": ")?;
    strings(out, notes)?;
    writeln!(out, "}}")
}

fn table(out: &mut Out, listing: &Listing) -> io::Result<()> {
    write!(out, "\"columns\": ")?;
    strings(out, &listing.columns)?;
    write!(out, ", \"rows\": [")?;
    let mut before: &[u8] = b"\n  ";
    listing.for_each(|record| {
        out.write_all(std::mem::replace(&mut before, b",\n  "))?;
        array(out, record.fields(), |out, (text, kind)| match kind {
            Kind::Empty => out.write_all(b"null"),
            Kind::Name | Kind::Number => string(out, text),
        })
    })?;
    write!(out, "\n ]")
}

fn array<T>(
    out: &mut Out,
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut Out, T) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.write_all(b", ")?;
        }
        write(out, item)?;
    }
    out.write_all(b"]")
}

fn strings(out: &mut Out, items: &[impl Display]) -> io::Result<()> {
    array(out, items, |out, item| string(out, &item.to_string()))
}

/// Escapes every control character, and not only those that JSON demands, so it is safe on a terminal.
fn string(out: &mut impl Write, text: &str) -> io::Result<()> {
    out.write_all(b"\"")?;
    let mut done = 0;
    for (at, letter) in text.char_indices() {
        if matches!(letter, '"' | '\\') || letter.is_control() {
            out.write_all(&text.as_bytes()[done..at])?;
            match letter {
                '"' | '\\' => write!(out, "\\{letter}")?,
                _ => write!(out, "\\u{:04x}", u32::from(letter))?,
            }
            done = at + letter.len_utf8();
        }
    }
    out.write_all(&text.as_bytes()[done..])?;
    out.write_all(b"\"")
}

#[cfg(test)]
mod tests {
    #[test]
    fn strings_are_escaped() {
        let mut out = Vec::new();
        super::string(&mut out, "é\"\\\n\u{1b}\u{9b}z").unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), r#""é\"\\\u000a\u001b\u009bz""#);
    }
}
