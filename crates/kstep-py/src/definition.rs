//! Models with parameters as plain data, which is how a dict comes in and how a pickle holds one.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use kstep::internal::{Content, Definition, Document, Lookup, Lookups, Scenario};
use kstep::{Error, Number, Result};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::chain::{Chain, read_options};
use crate::convert::parse;
use crate::guard::{abandonable, guarded};

/// The headings, and the text of each cell that is a number.
type PlainLookup = (Vec<String>, Vec<Vec<Option<String>>>);

/// The tables that were given, and then any files.
struct Tables(HashMap<String, Arc<Lookup>>);

impl Lookups for Tables {
    fn lookup(&self, name: &str) -> Result<Arc<Lookup>> {
        match self.0.get(name) {
            Some(table) => Ok(table.clone()),
            None => kstep_io::internal::read_lookup(name.as_ref(), &read_options(None)).map(Arc::new),
        }
    }
}

/// Reads a line or `None`, a kind, and a value of that kind.
fn document(plain: &Bound<'_, PyAny>) -> PyResult<Document> {
    let (line, kind, value): (Option<usize>, String, Bound<'_, PyAny>) = plain.extract()?;
    let content = match kind.as_str() {
        "number" => Content::Number(parse(value.extract()?, "the model")?),
        "truth" => Content::Truth(value.extract()?),
        "list" => Content::List(value.try_iter()?.map(|member| document(&member?)).collect::<PyResult<_>>()?),
        "table" => {
            let pairs: Vec<(String, Bound<'_, PyAny>)> = value.extract()?;
            Content::Table(
                pairs
                    .into_iter()
                    .map(|(key, value)| Ok((key, document(&value)?)))
                    .collect::<PyResult<_>>()?,
            )
        }
        _ => Content::Text(value.extract()?),
    };
    Ok(Document { line, content })
}

fn plain<'py>(py: Python<'py>, Document { line, content }: &Document) -> PyResult<Bound<'py, PyAny>> {
    match content {
        Content::Number(number) => (line, "number", number.to_string()).into_bound_py_any(py),
        Content::Truth(truth) => (line, "truth", truth).into_bound_py_any(py),
        Content::Text(text) => (line, "text", text).into_bound_py_any(py),
        Content::List(members) => {
            (line, "list", members.iter().map(|member| plain(py, member)).collect::<PyResult<Vec<_>>>()?)
                .into_bound_py_any(py)
        }
        Content::Table(pairs) => {
            let pairs = pairs.iter().map(|(key, value)| Ok((key, plain(py, value)?)));
            (line, "table", pairs.collect::<PyResult<Vec<_>>>()?).into_bound_py_any(py)
        }
    }
}

fn lookup((headings, lines): PlainLookup) -> Result<Lookup> {
    let number = |cell: Option<String>| cell.map(|text| text.parse::<Number>()).transpose();
    let mut lines = lines
        .into_iter()
        .map(|line| line.into_iter().map(number).collect())
        .collect::<Result<Vec<Vec<_>>>>()?;
    if lines.is_empty() || lines.iter().any(|line| !matches!(line[..], [Some(_), _, ..])) {
        return Err(Error::input(
            "every row needs a number for its key, in the first column, and a value beside it",
        ));
    }
    lines.sort_by(|one, other| one[0].cmp(&other[0]));
    match lines.windows(2).find_map(|pair| pair[0][0].as_ref().filter(|_| pair[0][0] == pair[1][0])) {
        Some(key) => Err(Error::input(format!("two rows have the key {key}; keep one of them"))),
        None => Ok(Lookup::new(headings, lines)),
    }
}

/// The chain of a model. `source` names the file that it came from, if it did.
#[pyfunction]
pub(crate) fn chain_of_model(
    model: &Bound<'_, PyAny>,
    source: Option<String>,
    tables: HashMap<String, PlainLookup>,
) -> PyResult<Chain> {
    let document = document(model)?;
    abandonable(model.py(), move || {
        let read = |(name, table): (String, _)| {
            let table = lookup(table).map_err(|error| error.within(format!("the table '{name}'")))?;
            Ok((name, Arc::new(table)))
        };
        let tables = Tables(tables.into_iter().map(read).collect::<Result<_>>()?);
        kstep::Chain::of_model(Definition::read(document, source.as_deref(), &tables)?).map(Chain)
    })
}

/// The arguments of [`chain_of_model`] that make a chain, and its scenario; `None` unless it is of a model.
#[pyfunction]
pub(crate) fn model_of_chain<'py>(py: Python<'py>, chain: &Chain) -> PyResult<Option<Bound<'py, PyAny>>> {
    let Some((model, scenario)) = chain.0.definition() else { return Ok(None) };
    let texts = |line: Vec<Option<Number>>| {
        line.into_iter().map(|cell| cell.map(|number| number.to_string())).collect()
    };
    let table =
        |table: &Lookup| -> PlainLookup { (table.headings().to_vec(), table.lines().map(texts).collect()) };
    let tables = guarded(|| {
        Ok(std::collections::BTreeMap::from_iter(
            model.lookups().iter().map(|(name, own)| (name, table(own))),
        ))
    })?;
    (plain(py, model.document())?, model.source(), tables, scenario).into_bound_py_any(py).map(Some)
}

/// The scenarios in a file.
#[pyfunction]
pub(crate) fn read_scenarios(py: Python<'_>, path: PathBuf) -> PyResult<Vec<Scenario>> {
    abandonable(py, move || kstep_io::read_scenarios(&path, &read_options(None)))
}
