//! Model files in TOML. This only turns the text into a tree, and the engine says what that means.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kstep::internal::{Content, Definition, Document, Lookup, Lookups};
use kstep::{Chain, Error, Number, Result};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::ReadOptions;
use crate::source::Source;
use crate::table::lookup::read_lookup;

const MOST_BYTES: usize = 16 << 20;
/// What a byte of the text takes once it is a tree of formulas.
const BYTES_A_BYTE: f64 = 200.0;

/// The tables beside a model file.
struct Beside<'a> {
    folder: PathBuf,
    options: &'a ReadOptions,
}

impl Lookups for Beside<'_> {
    fn lookup(&self, name: &str) -> Result<Arc<Lookup>> {
        let path = self.folder.join(name);
        // A pipe or a device might never end.
        if path == Path::new("-") || path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Error::input("this is not a plain file; name a table").within(path.display()));
        }
        read_lookup(&path, self.options).map(Arc::new)
    }
}

pub(crate) fn read(mut source: Source, options: &ReadOptions) -> Result<Chain> {
    source.skip_byte_order_mark()?;
    let name = source.name().to_owned();
    let folder = source.path().and_then(Path::parent).unwrap_or(Path::new("")).into();
    let bytes = source.peek(MOST_BYTES + 1)?;
    if bytes.len() > MOST_BYTES {
        return Err(
            Error::limit("a model file has at most 16 MiB; use a table for a large chain").within(&name)
        );
    }
    options.reserve(bytes.len() as f64 * BYTES_A_BYTE, "the model").map_err(|error| error.within(&name))?;
    let text = crate::words::decode(bytes);
    let lines = Lines { name: &name, ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect() };
    let table = DeTable::parse(&text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let column = text
            .get(..at)
            .and_then(|before| before.rsplit('\n').next())
            .map_or(0, |line| line.chars().count())
            + 1;
        let why = format!(
            "this is not valid TOML: {}; a formula, a fraction or a name with spaces goes in quotes",
            error.message()
        );
        Error::input(why).within(format!("{name}, line {}, column {column}", lines.at(at)))
    })?;
    let document = Document { line: None, content: lines.table(table.get_ref())? };
    Chain::of_model(Definition::read(document, Some(&name), &Beside { folder, options })?)
}

struct Lines<'a> {
    name: &'a str,
    ends: Vec<usize>,
}

impl Lines<'_> {
    fn at(&self, byte: usize) -> usize {
        self.ends.partition_point(|&end| end < byte) + 1
    }

    fn table(&self, table: &DeTable) -> Result<Content> {
        let pairs = table.iter().map(|(key, value)| Ok((key.get_ref().to_string(), self.document(value)?)));
        pairs.collect::<Result<_>>().map(Content::Table)
    }

    fn document(&self, value: &Spanned<DeValue>) -> Result<Document> {
        let line = self.at(value.span().start);
        let at_line = |error: Error| error.within(format!("{}, line {line}", self.name));
        let content = match value.get_ref() {
            DeValue::String(text) => Content::Text(text.to_string()),
            &DeValue::Boolean(truth) => Content::Truth(truth),
            DeValue::Integer(integer) => {
                let in_decimal =
                    i128::from_str_radix(integer.as_str(), integer.radix()).map(|whole| whole.to_string());
                Content::Number(in_decimal.as_deref().unwrap_or("too long").parse().map_err(at_line)?)
            }
            DeValue::Float(float) => match float.as_str().parse::<f64>() {
                Ok(f64::INFINITY) if float.as_str().ends_with("inf") => Content::Text("inf".into()),
                Ok(double) if double.is_normal() => {
                    Content::Number(Number::from_f64(double).map_err(at_line)?)
                }
                // Beyond the range of a double, it means what it says.
                _ => Content::Number(float.as_str().parse().map_err(at_line)?),
            },
            DeValue::Datetime(_) => {
                return Err(at_line(Error::input("this reads as a date or a time; put a formula in quotes")));
            }
            DeValue::Array(members) => {
                Content::List(members.iter().map(|member| self.document(member)).collect::<Result<_>>()?)
            }
            DeValue::Table(table) => self.table(table)?,
        };
        Ok(Document { line: Some(line), content })
    }
}
