//! The lines that PRISM's files are made of.

use kstep::{Error, Result};

use crate::model::rewards::Paid;
use crate::source::Lines;
use crate::words::{Words, leading_integer, unexpected};

/// A comment that starts a file, or a section of a combined one.
pub(super) enum Header<'a> {
    /// With the model type.
    Transitions(&'a [u8]),
    States,
    Observations,
    Labels,
    /// With the name, which may be empty.
    Structure(&'a [u8]),
    Rewards(Paid),
}

impl<'a> Header<'a> {
    pub(super) fn of(line: &'a [u8]) -> Option<Self> {
        Some(match line.strip_prefix(b"#")?.trim_ascii_start() {
            b"States" => Self::States,
            b"Observations" => Self::Observations,
            b"Labels" => Self::Labels,
            b"State rewards" => Self::Rewards(Paid::States),
            b"Transition rewards" => Self::Rewards(Paid::Transitions),
            title => match title.strip_prefix(b"Reward structure") {
                Some(rest) => match rest.strip_prefix(b":").unwrap_or(rest).trim_ascii_start() {
                    [b'"', name @ .., b'"'] | name @ [] => Self::Structure(name),
                    _ => return None,
                },
                None => Self::Transitions(title.strip_prefix(b"Transitions (")?.strip_suffix(b")")?),
            },
        })
    }
}

/// Moves to the next line of data, unless the section or the file ends first.
#[inline]
pub(super) fn advance_in_section(lines: &mut Lines) -> Result<bool> {
    while lines.advance()? {
        match lines.raw().trim_ascii_start() {
            [b'#', ..] if Header::of(lines.text()).is_some() => {
                lines.put_back();
                break;
            }
            [] | [b'#', ..] => {}
            _ => return Ok(true),
        }
    }
    Ok(false)
}

pub(super) fn no_size_line() -> Error {
    Error::input("the line with the numbers of states and entries is missing; export the file again")
}

/// Hands over the source, target and value of each entry of a line, in the plain form or the row
/// form, and counts them.
#[inline]
pub(super) fn entries(line: &[u8], mut take: impl FnMut(usize, usize, &[u8]) -> Result<()>) -> Result<usize> {
    const PLAIN: &str = "'source target value', with at most an action's name after it";
    const ROW: &str = "'source value:target value:target'";
    let mut words = Words(line);
    let from = words.integer("the source")?;
    let plain = leading_integer(words.0.trim_ascii_start())
        .filter(|(_, rest)| rest.first().is_some_and(u8::is_ascii_whitespace));
    if let Some((to, rest)) = plain {
        words = Words(rest);
        take(from, to, words.word("the value")?)?;
        return match words.next() {
            Some(word) if !is_action(word) => Err(unexpected(word, PLAIN)),
            _ => words.end(PLAIN).map(|()| 1),
        };
    } else if !words.0.is_empty() && !words.0.contains(&b':') {
        words.integer("the target")?;
        words.word("the value")?;
    }
    let mut count = 0;
    while let Some(word) = words.next() {
        let mut parts = word.splitn(3, |&byte| byte == b':');
        match (parts.next(), parts.next(), parts.next()) {
            (Some(value), Some(to), action) if action.is_none_or(is_action) => {
                take(from, Words(to).integer("the target")?, value)?
            }
            _ if is_action(word) && words.0.is_empty() => break,
            _ => return Err(unexpected(word, ROW)),
        }
        count += 1;
    }
    Ok(count)
}

fn is_action(word: &[u8]) -> bool {
    word.first().is_some_and(|byte| !byte.is_ascii_digit())
        && word.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
