//! A model as a tree of plain values, whether it came from TOML or from a dict.
#![doc(hidden)]

use std::sync::Arc;

use crate::words::{nearest, quoted};
use crate::{Error, Number, Result};

/// A value, and the line that it is on if it came from a file.
#[derive(Clone, Debug)]
pub struct Document {
    /// From 1.
    pub line: Option<usize>,
    /// The value.
    pub content: Content,
}

/// What a [`Document`] holds.
#[derive(Clone, Debug)]
pub enum Content {
    /// A number.
    Number(Number),
    /// `true` or `false`.
    Truth(bool),
    /// A name or a formula.
    Text(String),
    /// A list.
    List(Vec<Document>),
    /// Keys with their values, in order.
    Table(Vec<(String, Document)>),
}

/// A value, with what an error says of its place.
#[derive(Clone)]
pub(super) struct Item<'a> {
    pub document: &'a Document,
    source: Option<&'a str>,
    /// The keys that lead to it, joined by points.
    path: String,
}

impl<'a> Item<'a> {
    pub(super) fn root(document: &'a Document, source: Option<&'a str>) -> Self {
        Self { document, source, path: String::new() }
    }

    pub(super) fn place(&self) -> Arc<str> {
        const LONGEST_PATH: usize = 200;
        let line = self.document.line.map(|line| format!("line {line}"));
        let path =
            String::from_iter(self.path.chars().take(LONGEST_PATH).filter(|letter| !letter.is_control()));
        let parts = [self.source.map(String::from), line, Some(path).filter(|path| !path.is_empty())];
        let place = Vec::from_iter(parts.into_iter().flatten()).join(", ");
        if place.is_empty() { "the model".into() } else { place.into() }
    }

    pub(super) fn fault(&self, why: impl Into<String>) -> Error {
        Error::input(why).within(self.place())
    }

    /// The keys of a table with their values. `example` shows one, for a value that is none.
    pub(super) fn pairs(&self, example: &str) -> Result<Vec<(&'a str, Self)>> {
        let Content::Table(pairs) = &self.document.content else {
            return Err(self.fault(format!("a table is needed here, such as {example}")));
        };
        let pair = |(key, document): &'a (String, Document)| {
            let path = if self.path.is_empty() { key.clone() } else { format!("{}.{key}", self.path) };
            (key.as_str(), Self { document, path, ..*self })
        };
        Ok(pairs.iter().map(pair).collect())
    }

    /// The value of each of some keys, in a table that may have no others.
    pub(super) fn fields<const N: usize>(&self, keys: [&str; N], example: &str) -> Result<[Option<Self>; N]> {
        let mut fields = [const { None }; N];
        for (key, item) in self.pairs(example)? {
            let Some(position) = keys.iter().position(|known| *known == key) else {
                let nearest = nearest(key, keys.iter());
                return Err(
                    item.fault(format!("{} is not a key here; the nearest are {nearest}", quoted(key)))
                );
            };
            fields[position] = Some(item);
        }
        Ok(fields)
    }

    pub(super) fn is_table(&self) -> bool {
        matches!(self.document.content, Content::Table(_))
    }

    pub(super) fn as_list(&self) -> Option<Vec<Self>> {
        let Content::List(members) = &self.document.content else { return None };
        Some(members.iter().map(|document| Self { document, ..self.clone() }).collect())
    }

    /// The members of a list, or else the value itself.
    pub(super) fn members(&self) -> Vec<Self> {
        self.as_list().unwrap_or_else(|| vec![self.clone()])
    }

    pub(super) fn as_text(&self) -> Option<&'a str> {
        if let Content::Text(text) = &self.document.content { Some(text) } else { None }
    }

    /// Text, for which a number or a truth may stand.
    pub(super) fn word(&self) -> Result<String> {
        match &self.document.content {
            Content::Text(text) => Ok(text.clone()),
            Content::Number(number) => Ok(number.to_string()),
            Content::Truth(truth) => Ok(truth.to_string()),
            Content::List(_) | Content::Table(_) => {
                Err(self.fault("one value is needed here, and this is several"))
            }
        }
    }
}
