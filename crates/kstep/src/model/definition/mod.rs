//! Models with parameters, as a model file defines them. Names are resolved and formulas parsed here, once.
#![doc(hidden)]

mod document;
mod expression;
mod parameters;
mod rewards;
mod states;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use document::Item;
pub use document::{Content, Document};
use expression::Parser;
pub(crate) use expression::{CLOCKS, Expression, Form, ParameterNames};
pub(crate) use parameters::{Family, Parameter, Settings};
use rewards::RewardReader;
pub(crate) use rewards::RewardRule;
pub(crate) use states::Row;
use states::{Allowance, ROWS, States};

use super::Names;
use crate::formula::{Lookup, Lookups};
use crate::{Error, Result};

const KEYS: [&str; 14] = [
    "states",
    "start",
    "steps",
    "time",
    "timing",
    "weights",
    "lost",
    "hold",
    "parameters",
    "transitions",
    "rates",
    "labels",
    "rewards",
    "scenarios",
];

/// A model, before its parameters have values.
#[doc(hidden)]
pub struct Definition {
    pub(crate) names: Arc<Names>,
    pub(crate) is_continuous: bool,
    pub(crate) rows: Vec<Option<Row>>,
    pub(crate) labels: Vec<(String, Vec<u32>)>,
    pub(crate) parameter_names: ParameterNames,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) rewards: Vec<RewardRule>,
    pub(crate) scenarios: Vec<(String, Settings)>,
    pub(crate) defaults: Defaults,
    pub(crate) notes: Vec<String>,
    document: Document,
    source: Option<String>,
    lookups: Vec<(String, Arc<Lookup>)>,
}

/// What a model says of the options of its questions.
pub(crate) struct Defaults {
    /// Sets of states, which all have a weight or all have none.
    pub start: Vec<(Vec<u32>, Option<Expression>)>,
    /// `steps`, or for rates `time`.
    pub horizon: Option<Horizon>,
    pub timing: Option<Written>,
    /// One formula of the step, or a weight for each step.
    pub weights: Vec<Expression>,
    pub lost: Option<Vec<u32>>,
    pub hold: Option<Expression>,
}

pub(crate) enum Horizon {
    One(Expression),
    /// A range, a list or `inf`.
    Written(Written),
}

/// An option's value, as the command line takes it.
pub(crate) struct Written {
    pub text: String,
    pub place: Arc<str>,
}

impl Written {
    fn of(item: &Item) -> Result<Self> {
        let words = item.members().iter().map(Item::word).collect::<Result<Vec<_>>>()?;
        Ok(Self { text: words.join(","), place: item.place() })
    }

    pub(crate) fn parse<T: std::str::FromStr<Err = Error>>(&self) -> Result<T> {
        self.text.parse().map_err(|error: Error| error.within(&self.place))
    }
}

/// Keeps the tables that formulas look up, so that a model needs no file once it is read.
struct Keeper<'a> {
    reader: &'a dyn Lookups,
    kept: Mutex<Vec<(String, Arc<Lookup>)>>,
}

impl Lookups for Keeper<'_> {
    fn lookup(&self, name: &str) -> Result<Arc<Lookup>> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, table)) = kept.iter().find(|(known, _)| known == name) {
            return Ok(table.clone());
        }
        let table = self.reader.lookup(name)?;
        kept.push((name.into(), table.clone()));
        Ok(table)
    }
}

impl Definition {
    /// `source` names the file in messages.
    pub fn read(document: Document, source: Option<&str>, reader: &dyn Lookups) -> Result<Self> {
        let root = Item::root(&document, source);
        let [
            listed,
            start,
            steps,
            time,
            timing,
            weights,
            lost,
            hold,
            parameters,
            transitions,
            rates,
            labels,
            rewards,
            scenarios,
        ] = root.fields(KEYS, "one with the key transitions")?;

        let keeper = Keeper { reader, kept: Mutex::default() };
        let declared = section(parameters, "churn = 0.1")?;
        let parameter_names = parameters::names(&declared)?;
        let parser = Parser { names: &parameter_names, lookups: &keeper };
        let parameters = parameters::read(&declared, parser)?;

        let is_continuous = rates.is_some();
        let moves = match (transitions, rates) {
            (Some(moves), None) | (None, Some(moves)) => moves,
            (Some(_), Some(rates)) => {
                return Err(rates.fault("a model has transitions or rates, and not both"));
            }
            (None, None) => {
                return Err(root.fault(format!(
                    "there are no moves; add [transitions] or [rates], with rows such as {ROWS}"
                )));
            }
        };
        let mut states = States::new(listed.as_ref())?;
        let rows = states.read_rows(&moves, is_continuous, parser)?;
        if rows.is_empty() {
            return Err(moves.fault(format!("there are no states; add rows such as {ROWS}")));
        }
        let mut allowance = Allowance::WHOLE;
        for (name, item) in section(labels, "alive = [\"well\", \"sick\"]")? {
            states.add_label(name, &item, &mut allowance)?;
        }

        let stray = match is_continuous {
            true => [&steps, &timing, &weights, &hold]
                .into_iter()
                .flatten()
                .next()
                .map(|item| (item, "steps, and this one has rates; its horizon is time")),
            false => {
                time.as_ref().map(|item| (item, "rates, and this one moves in steps; its horizon is steps"))
            }
        };
        if let Some((item, why)) = stray {
            return Err(item.fault(format!("this is for a model of {why}")));
        } else if let (Some(_), Some(weights)) = (&timing, &weights) {
            return Err(weights.fault("weights and timing both say which steps count; give one of them"));
        }
        let defaults = Defaults {
            start: start.map_or(Ok(Vec::new()), |item| read_start(&item, &states, parser, &mut allowance))?,
            horizon: steps.or(time).map(|item| read_horizon(&item, parser)).transpose()?,
            timing: timing.as_ref().map(Written::of).transpose()?,
            weights: weights
                .iter()
                .flat_map(Item::members)
                .map(|item| parser.read(&item))
                .collect::<Result<_>>()?,
            lost: lost.map(|item| states.set(&item, &mut allowance)).transpose()?,
            hold: parser.read_optional(hold.as_ref())?,
        };

        let mut reader = RewardReader { states: &states, rows: &rows, parser, allowance: &mut allowance };
        let rewards = section(rewards, "[rewards.cost]")?;
        let rewards = rewards.iter().map(|(name, item)| reader.read(name, item)).collect::<Result<_>>()?;
        let scenario =
            |(name, item): (&str, Item)| Ok((name.to_owned(), parameters::read_scenario(&item, parser)?));
        let scenarios = section(scenarios, "usual = {}")?.into_iter().map(scenario).collect::<Result<_>>()?;

        Ok(Self {
            notes: Vec::from_iter(states.note_on_slip(&rows)),
            names: Arc::new(states.names),
            is_continuous,
            rows,
            labels: states.labels,
            parameters,
            rewards,
            scenarios,
            defaults,
            parameter_names,
            source: source.map(String::from),
            lookups: keeper.kept.into_inner().unwrap_or_else(PoisonError::into_inner),
            document,
        })
    }

    /// What it was read from.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The name of its file, if it had one.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// The tables that its formulas look up, by their names.
    pub fn lookups(&self) -> &[(String, Arc<Lookup>)] {
        &self.lookups
    }

    /// Whether a state is never left, whatever the parameters are.
    pub(crate) fn is_absorbing(&self, state: u32) -> bool {
        self.rows[state as usize].iter().flat_map(Row::targets).all(|to| to == state)
    }
}

fn section<'a>(item: Option<Item<'a>>, example: &str) -> Result<Vec<(&'a str, Item<'a>)>> {
    item.map_or(Ok(Vec::new()), |item| item.pairs(example))
}

fn read_start(
    item: &Item,
    states: &States,
    parser: Parser,
    allowance: &mut Allowance,
) -> Result<Vec<(Vec<u32>, Option<Expression>)>> {
    let mut start = Vec::new();
    if !item.is_table() {
        start.push((states.set(item, allowance)?, None));
    } else {
        for (name, weight) in item.pairs("")? {
            let named = states.named(name, &weight)?;
            allowance.take(named.len(), &weight)?;
            start.push((named, Some(parser.read(&weight)?)));
        }
    }
    match start.is_empty() || start.iter().any(|(states, _)| states.is_empty()) {
        true => Err(item.fault("this names no state to start in")),
        false => Ok(start),
    }
}

fn read_horizon(item: &Item, parser: Parser) -> Result<Horizon> {
    let is_written = |text: &str| {
        text.trim() == "inf"
            || text.contains("..")
            || crate::formula::split_outside_brackets(text, ',').len() > 1
    };
    match item.as_list().is_some() || item.as_text().is_some_and(is_written) {
        true => Written::of(item).map(Horizon::Written),
        false => parser.read(item).map(Horizon::One),
    }
}

impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Definition").field("parameters", &self.parameter_names.names).finish_non_exhaustive()
    }
}
