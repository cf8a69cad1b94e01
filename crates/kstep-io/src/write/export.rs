//! A described model as a file of its moves, for kstep or another program to read.

use std::io::{self, Write};
use std::path::Path;

use kstep::{Description, Result, Value, input_error};

use super::listing::{Listing, exit_name};
use super::{Out, buffered, csv, write_file};

/// Writes the chain of a described model: an edge table (`.csv`), Matrix Market (`.mtx`) or Graphviz (`.dot`).
///
/// Moves that lose the walker go to one more state, `off-board` or `leak`, which has no moves of its own.
/// Matrix Market numbers the states from 1, in their order. Rates are written as a generator, with its diagonal.
///
/// ```
/// use kstep::{Board, Query, Question};
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("knight.mtx");
/// let answer = Board::square(3).ask(&Query::new(Question::Describe))?;
/// kstep_io::export_chain(&path, answer.description().unwrap())?;
/// assert_eq!(kstep_io::read_chain(&path, &kstep_io::ReadOptions::new())?.states().len(), 10);
/// # Ok::<(), kstep::Error>(())
/// ```
pub fn export_chain(path: &Path, model: &Description) -> Result<()> {
    let form = ChainForm::from_path(path)?;
    model.check_is_whole().map_err(|error| error.at(kstep::internal::Mention("export")))?;
    if form != ChainForm::Edges && model.varies_in_time() {
        return Err(input_error!(
            "`export`: the chain varies in time, which only an edge table can hold; write .csv"
        ));
    }
    write_file(path, |out| match form {
        ChainForm::Edges => buffered(out, |out| csv::table(out, &edges(model))),
        ChainForm::MatrixMarket => buffered(out, |out| matrix_market(out, model)),
        ChainForm::Dot => buffered(out, |out| dot(out, model)),
    })
}

/// The kinds of file that a chain is exported as.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChainForm {
    /// CSV.
    Edges,
    /// Its coordinate form.
    MatrixMarket,
    /// Graphviz.
    Dot,
}

impl ChainForm {
    /// The form that a file's extension names.
    #[doc(hidden)]
    pub fn from_path(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Self::Edges),
            Some("mtx") => Ok(Self::MatrixMarket),
            Some("dot") => Ok(Self::Dot),
            _ => Err(input_error!("`export`: the name '{}' must end in .csv, .mtx or .dot", path.display())),
        }
    }
}

/// The names of the states, and then that of the exit if any move takes it.
fn names(model: &Description) -> Vec<String> {
    let exit = has_exit(model).then(|| exit_name(|| model.states()));
    model.states().map(|state| state.to_string()).chain(exit).collect()
}

fn has_exit(model: &Description) -> bool {
    model.transitions().any(|(_, _, to, _)| to.is_none())
}

fn edges(model: &Description) -> Listing<'_> {
    let names: std::rc::Rc<[String]> = names(model).into();
    let has_steps = model.varies_in_time();
    let [when, entry] = match model.times() {
        Some(_) => ["time", "rate"],
        None => ["step", if model.is_stochastic() { "probability" } else { "weight" }],
    };
    let columns = Vec::from_iter(has_steps.then_some(when).into_iter().chain(["from", "to", entry]));
    Listing::new(
        &columns,
        || model.entries(),
        move |record, (step, from, to, entry)| {
            match model.times().filter(|_| has_steps) {
                Some(times) => record.number(&times[step as usize]),
                None if has_steps => record.number(step),
                None => record,
            };
            record.name(&names[from]).name(&names[to.unwrap_or(names.len() - 1)]);
            match model.times().and_then(|_| entry.to_number()) {
                Some(rate) => record.number(rate),
                None => record.number(entry),
            };
        },
    )
}

fn matrix_market(out: &mut Out, model: &Description) -> io::Result<()> {
    let size = model.states().len() + usize::from(has_exit(model));
    writeln!(
        out,
        "%%MatrixMarket matrix coordinate real general\n{size} {size} {}",
        model.entries().count()
    )?;
    for (_, from, to, entry) in model.entries() {
        writeln!(out, "{} {} {}", from + 1, to.map_or(size, |to| to + 1), decimal(&entry))?;
    }
    Ok(())
}

/// The nearest double in full, since other programs read no fractions.
fn decimal(entry: &Value) -> String {
    match entry.to_real() {
        Some(real) if !real.to_f64().is_normal() => real.to_string(),
        _ => ryu::Buffer::new().format(entry.to_f64()).into(),
    }
}

fn dot(out: &mut Out, model: &Description) -> io::Result<()> {
    let names = names(model);
    writeln!(out, "digraph chain {{")?;
    for (state, name) in names.iter().enumerate() {
        // Graphviz reads entities and backslashes in a label.
        let label = name.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        writeln!(out, "  {state} [label=\"{}\"];", label.replace(char::is_control, " "))?;
    }
    for (_, from, to, entry) in model.transitions() {
        writeln!(out, "  {from} -> {} [label=\"{}\"];", to.unwrap_or(names.len() - 1), decimal(&entry))?;
    }
    writeln!(out, "}}")
}
