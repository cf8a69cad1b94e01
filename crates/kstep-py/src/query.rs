//! A query from the plain options that `kstep._options` prepares.

use std::path::PathBuf;

use kstep::internal::Mention;
use kstep::{Number, Query, Reward};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::chain::read_options;
use crate::convert::parse;
use crate::guard::{abandonable, pulse};
use crate::options::{QUERY_KEYWORDS, apply, parse_each, read_set};

const REWARD: Mention = Mention("reward");

/// Reads the kinds of a reward and its lines: the step, a set, maybe a set entered, and the amounts.
fn reward_table(table: &Bound<'_, PyAny>) -> PyResult<Reward> {
    type Line<'py> = (u64, Bound<'py, PyAny>, Option<Bound<'py, PyAny>>, Bound<'py, PyAny>);
    let (kinds, lines): (Vec<String>, Vec<Line<'_>>) = table.extract()?;
    let mut reward = Reward::with_kinds(kinds);
    for (position, (step, from, to, amounts)) in lines.into_iter().enumerate() {
        pulse(table.py(), position)?;
        let from = read_set(&from, REWARD)?;
        let amounts = parse_each::<Number>(&amounts, REWARD)?;
        match to {
            Some(to) => reward.add_transition(step, from, read_set(&to, REWARD)?, amounts),
            None => reward.add_state(step, from, amounts),
        }
    }
    Ok(reward)
}

/// Reads the reward in a file, which comes with its sheet or `None`.
fn reward_file(place: &Bound<'_, PyAny>) -> PyResult<Reward> {
    let (file, sheet): (PathBuf, Option<String>) = place.extract()?;
    let reading = sheet.iter().fold(read_options(None), |reading, sheet| reading.sheet(sheet));
    abandonable(place.py(), move || kstep_io::read_reward(&file, &reading))
}

/// Reads a reward in one of its forms, each of which has a key of its own.
fn reward(key: &str, value: &Bound<'_, PyAny>) -> PyResult<Reward> {
    match key {
        "reward_table" => reward_table(value),
        "reward_file" => reward_file(value),
        "rewards" => {
            let terms: Vec<(String, Bound<'_, PyAny>)> = value.extract()?;
            let terms = terms.iter().map(|(key, value)| reward(key, value)).collect::<PyResult<Vec<_>>>()?;
            Ok(terms.into_iter().reduce(Reward::plus).unwrap_or_else(|| Reward::with_kinds([""; 0])))
        }
        _ => Ok(Reward::from(value.extract::<&str>()?)),
    }
}

/// The keys of `options` are keywords, but a reward that is not text has a key for each of its forms.
pub(crate) fn query(question: &str, options: &Bound<'_, PyDict>) -> PyResult<Query> {
    let mut query = Query::new(parse(question, "the question")?);
    for (key, value) in options {
        query = match key.extract()? {
            key @ ("reward_table" | "reward_file" | "rewards") => query.reward(reward(key, &value)?),
            keyword => apply(&QUERY_KEYWORDS, query, keyword, &value)?,
        };
    }
    Ok(query)
}
