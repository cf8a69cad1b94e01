//! A model's states, its labels, and the moves between the states.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::document::Item;
use super::expression::{Expression, Form, Parser};
use crate::model::Names;
use crate::words::{nearest, quoted};
use crate::{Error, Result};

const MOST_STATES: usize = 100_000;
const ROW: &str = "{ sick = 0.1, well = \"rest\" }";
pub(super) const ROWS: &str = "well = { sick = 0.1, well = \"rest\" }";

/// The moves out of one state.
pub(crate) struct Row {
    pub place: Arc<str>,
    /// Each state entered, with its entry, or `None` for the rest.
    pub entries: Vec<(u32, Option<Expression>)>,
}

pub(super) struct States {
    pub names: Names,
    pub labels: Vec<(String, Vec<u32>)>,
    label_of: FxHashMap<String, usize>,
    /// Whether the model lists them, so that no other may be named.
    is_fixed: bool,
}

impl States {
    pub(super) fn new(listed: Option<&Item>) -> Result<Self> {
        let mut states = Self {
            names: Names::empty(),
            labels: Vec::new(),
            label_of: FxHashMap::default(),
            is_fixed: false,
        };
        for item in listed.iter().flat_map(|listed| listed.members()) {
            let name = item.word()?;
            if states.names.find(&name).is_some() {
                return Err(item.fault(format!("{} is listed twice; keep one", quoted(&name))));
            }
            states.include(&name, &item)?;
        }
        Ok(Self { is_fixed: listed.is_some(), ..states })
    }

    /// The position of a state, which is added if it is new and may be.
    fn include(&mut self, name: &str, item: &Item) -> Result<u32> {
        if let Some(state) = self.names.find(name) {
            return Ok(state as u32);
        } else if self.is_fixed {
            return Err(self.unknown(name, "among the model's states", item));
        } else if name.trim().is_empty() {
            return Err(item.fault("a state needs a name"));
        } else if self.names.len() == MOST_STATES {
            return Err(
                Error::limit("a model has at most 100,000 states; use a table for more").within(item.place())
            );
        }
        Ok(self.names.push(name).expect("the states have names") as u32)
    }

    fn unknown(&self, name: &str, what: &str, item: &Item) -> Error {
        let states = (0..self.names.len()).map(|state| self.names.state(state).to_string());
        let known = states.chain(self.labels.iter().map(|(label, _)| label.clone()));
        item.fault(format!("{} is not {what}; the nearest are {}", quoted(name), nearest(name, known)))
    }

    /// A state, a label or all, in ascending order.
    pub(super) fn named(&self, name: &str, item: &Item) -> Result<Vec<u32>> {
        match (self.names.find(name), self.label_of.get(name), name) {
            (Some(state), ..) => Ok(vec![state as u32]),
            (_, Some(&label), _) => Ok(self.labels[label].1.clone()),
            (.., "all" | "*") => Ok((0..self.names.len() as u32).collect()),
            (.., "none") => Ok(Vec::new()),
            _ => Err(self.unknown(name, "a state or a label", item)),
        }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.find(name).is_some() || self.label_of.contains_key(name)
    }

    /// The states of a name, or of a list of them, in ascending order. `allowance` is how many may still be named.
    pub(super) fn set(&self, item: &Item, allowance: &mut Allowance) -> Result<Vec<u32>> {
        let mut states = Vec::new();
        for member in item.members() {
            let named = self.named(&member.word()?, &member)?;
            allowance.take(named.len(), &member)?;
            states.extend(named);
        }
        states.sort_unstable();
        states.dedup();
        Ok(states)
    }

    pub(super) fn add_label(&mut self, name: &str, item: &Item, allowance: &mut Allowance) -> Result<()> {
        if self.names.find(name).is_some() {
            return Err(
                item.fault(format!("{} is a state already; give the label another name", quoted(name)))
            );
        }
        let members = self.set(item, allowance)?;
        self.label_of.insert(name.into(), self.labels.len());
        self.labels.push((name.into(), members));
        Ok(())
    }

    /// The row of each state, or `None` if it has none.
    pub(super) fn read_rows(
        &mut self,
        table: &Item,
        are_rates: bool,
        parser: Parser,
    ) -> Result<Vec<Option<Row>>> {
        let mut rows = Vec::new();
        for (name, row) in table.pairs(ROWS)? {
            let from = self.include(name, &row)? as usize;
            let mut entries = Vec::new();
            let mut has_rest = false;
            for (name, entry) in row.pairs(ROW)? {
                let is_rest = entry.as_text().is_some_and(|text| text.trim() == "rest");
                if is_rest && are_rates {
                    return Err(
                        entry.fault("rates need not sum to 1, so there is no rest; leave this entry out")
                    );
                } else if is_rest && std::mem::replace(&mut has_rest, true) {
                    return Err(entry.fault("a row has only one rest; give this entry a value"));
                }
                entries
                    .push((self.include(name, &entry)?, parser.read_optional((!is_rest).then_some(&entry))?));
            }
            rows.resize_with(self.names.len(), || None);
            rows[from] = (!entries.is_empty()).then(|| Row { place: row.place(), entries });
        }
        rows.resize_with(self.names.len(), || None);
        Ok(rows)
    }

    /// A slip in a name makes a new state, which has no row and so is absorbing.
    pub(super) fn note_on_slip(&self, rows: &[Option<Row>]) -> Option<String> {
        const SHORTEST: usize = 4;
        const MOST_COMPARED: usize = 300;
        let name = |state: usize| self.names.state(state).to_string();
        let with_row = |has_row: bool| (0..rows.len()).filter(move |&state| rows[state].is_some() == has_row);
        let are_alike = |one: &str, other: &str| {
            let digits = |name: &str| String::from_iter(name.chars().filter(char::is_ascii_digit));
            let last = |name: &str| name.chars().last().map(|letter| letter.to_ascii_lowercase());
            (SHORTEST..MOST_COMPARED).contains(&one.len())
                && digits(one) == digits(other)
                && (one.len() != other.len() || last(one) == last(other) || one.len() == SHORTEST)
                && strsim::osa_distance(&one.to_lowercase(), &other.to_lowercase()) <= 1
        };
        with_row(false).take(if self.is_fixed { 0 } else { MOST_COMPARED }).map(name).find_map(|odd| {
            let usual = with_row(true).take(MOST_COMPARED).map(name).find(|usual| are_alike(&odd, usual))?;
            Some(format!(
                "{} has no row, so it is absorbing; if it is a slip for {}, mend it, and otherwise list the states",
                quoted(&odd),
                quoted(&usual)
            ))
        })
    }
}

/// Labels let a short text name very many states, so all that it names is counted.
pub(super) struct Allowance(usize);

impl Allowance {
    pub(super) const WHOLE: Self = Self(10_000_000);

    pub(super) fn take(&mut self, count: usize, item: &Item) -> Result<()> {
        let refusal = || {
            Error::limit(
                "the labels and rewards of a model name at most 10 million states and moves; use fewer",
            )
        };
        self.0 = self.0.checked_sub(count).ok_or_else(|| refusal().within(item.place()))?;
        Ok(())
    }
}

impl Row {
    /// The states that it may lead to, whatever the parameters are.
    pub(crate) fn targets(&self) -> impl Iterator<Item = u32> {
        let is_zero = |entry: &Expression| matches!(&entry.form, Form::Number(number) if !number.is_true());
        self.entries.iter().filter(move |(_, entry)| !entry.as_ref().is_some_and(is_zero)).map(|&(to, _)| to)
    }
}
