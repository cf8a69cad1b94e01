//! Chains from Python's lists and arrays.

use kstep::internal::Mention;
use kstep::{ChainBuilder, Error, ErrorKind, Number, Result};
use kstep_io::internal::convert_ahead;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::chain::{Chain, LOST};
use crate::convert::{number, parse, unpack};
use crate::guard::{guarded, interruptible, released};
use crate::matrix::{self, Pattern};
use crate::objects::unless_unusual;

/// A prime, so that aligned addresses spread over the slots.
const RECENT_SLOTS: usize = 61;
const BYTES_A_STATE: usize = size_of::<u32>();
/// Ctrl-C is looked for after so many bytes of packed states.
const BYTES_A_BLOCK: usize = BYTES_A_STATE << 16;
/// The most nanoseconds that an entry adds to the finishing of a chain.
const FINISHING_AN_ENTRY: usize = 200;

/// The numbers that were last read, by a key. Most models repeat a few.
struct Recent([Option<(u64, Number)>; RECENT_SLOTS]);

impl Recent {
    fn new() -> Self {
        Self(std::array::from_fn(|_| None))
    }

    fn get(&mut self, key: u64, read: impl FnOnce() -> Result<Number>) -> Result<Number> {
        match &mut self.0[(key % RECENT_SLOTS as u64) as usize] {
            Some((known, number)) if *known == key => Ok(number.clone()),
            slot => read().inspect(|number| *slot = Some((key, number.clone()))),
        }
    }
}

/// Takes a chain in parts, so that Python can handle signals between them. States are positions.
#[pyclass(module = "kstep._native")]
pub(crate) struct Builder {
    builder: ChainBuilder,
    /// For messages; empty if the states are numbered.
    names: Vec<String>,
    max_memory: Option<u64>,
    entries: usize,
}

impl Builder {
    fn add_all(
        &mut self,
        sources: &[u8],
        targets: &[u8],
        entries: impl Iterator<Item = Result<Number>>,
    ) -> Result<()> {
        let moves = unpack(sources, u32::from_le_bytes).zip(unpack(targets, u32::from_le_bytes));
        moves.zip(entries).try_for_each(|((from, to), entry)| {
            self.entries += 1;
            let added = entry.and_then(|entry| self.add_one(from, to, &entry));
            added.map_err(|error| self.place(error, from as usize, to))
        })
    }

    #[inline]
    fn add_one(&mut self, from: u32, to: u32, entry: &Number) -> Result<()> {
        if from == to && entry.is_negative() {
            return self.builder.add_diagonal(from as usize, entry);
        }
        let weight = self.builder.weight(entry)?;
        match to {
            LOST => self.builder.add_loss(from as usize, weight),
            _ => self.builder.add(from as usize, to as usize, weight),
        }
    }

    /// The engine's builder. This one is of no further use.
    fn take(&mut self) -> ChainBuilder {
        std::mem::replace(&mut self.builder, ChainBuilder::named())
    }

    #[cold]
    fn place(&self, error: Error, from: usize, to: u32) -> Error {
        if error.kind() != ErrorKind::Input {
            return error;
        }
        let name = |state: usize| self.names.get(state).map_or(state.to_string(), |name| format!("'{name}'"));
        let to = if to == LOST { "LOST".into() } else { name(to as usize) };
        error.within(format!("the entry from {} to {to}", name(from)))
    }
}

#[pymethods]
impl Builder {
    /// `states` is a list of distinct names, or the first number and the count.
    #[new]
    fn new(states: &Bound<'_, PyAny>, rows: &str, max_memory: Option<u64>) -> PyResult<Self> {
        let numbered: Option<(u32, usize)> = states.extract().ok();
        let names: Vec<String> = if numbered.is_some() { Vec::new() } else { states.extract()? };
        let mut builder =
            numbered.map_or_else(ChainBuilder::named, |(first, _)| ChainBuilder::numbered(first));
        builder.rows(parse(rows, Mention("rows"))?);
        if let Some(bytes) = max_memory {
            builder.max_memory(bytes);
        }
        guarded(|| match numbered {
            Some((_, count @ 1..)) => builder.include(count - 1),
            _ => names.iter().try_for_each(|name| builder.state(name).map(drop)),
        })?;
        Ok(Self { builder, names, max_memory, entries: 0 })
    }

    fn step(&mut self, step: u64) -> PyResult<()> {
        guarded(|| self.builder.step(step))
    }

    fn continuous(&mut self) {
        self.builder.continuous();
    }

    fn time(&mut self, time: &str) -> PyResult<()> {
        guarded(|| self.builder.time(&time.parse()?))
    }

    fn scenario(&mut self, name: &str) -> PyResult<()> {
        guarded(|| self.builder.scenario(name))
    }

    /// Adds entries of any type. The states are packed in 32 bits.
    fn add(&mut self, sources: &[u8], targets: &[u8], entries: &Bound<'_, PyList>) -> PyResult<()> {
        // The list keeps each entry alive, so its address identifies it.
        let mut recent = Recent::new();
        let read = |entry: Bound<'_, PyAny>| recent.get(entry.as_ptr().addr() as u64, || number(&entry));
        guarded(|| self.add_all(sources, targets, entries.iter().map(read)))
    }

    /// Adds entries that are packed doubles, or 64-bit integers if `whole`.
    fn add_packed(
        &mut self,
        py: Python<'_>,
        sources: &[u8],
        targets: &[u8],
        entries: &[u8],
        whole: bool,
    ) -> PyResult<()> {
        let convert = |batch: &[[u8; 8]]| -> Vec<Result<Number>> {
            let mut recent = Recent::new();
            let read = |bits: u64| match whole {
                true => Ok(Number::from(bits as i64)),
                false => recent.get(bits, || Number::from_f64(f64::from_bits(bits))),
            };
            batch.iter().copied().map(u64::from_le_bytes).map(read).collect()
        };
        let store = |first: usize, numbers: Vec<Result<Number>>| {
            let start = BYTES_A_STATE * first;
            self.add_all(&sources[start..], &targets[start..], numbers.into_iter())
        };
        released(py, || convert_ahead(entries.as_chunks().0, convert, store))
    }

    /// Adds entries that are joined by spaces.
    fn add_text(&mut self, py: Python<'_>, sources: &[u8], targets: &[u8], entries: &str) -> PyResult<()> {
        let mut entries = entries.split_ascii_whitespace().map(|entry| Number::from_ascii(entry.as_bytes()));
        for (sources, targets) in sources.chunks(BYTES_A_BLOCK).zip(targets.chunks(BYTES_A_BLOCK)) {
            py.check_signals()?;
            released(py, || self.add_all(sources, targets, &mut entries))?;
        }
        Ok(())
    }

    fn label(&mut self, name: &str, states: Vec<usize>) -> PyResult<()> {
        guarded(|| self.builder.label(name, states))
    }

    /// How often moves of the open step were seen.
    fn counts(&mut self, counts: Vec<(usize, Option<usize>, f64)>) -> PyResult<()> {
        guarded(|| counts.into_iter().try_for_each(|(from, to, times)| self.builder.count(from, to, times)))
    }

    fn initial_state(&mut self, state: usize) -> PyResult<()> {
        guarded(|| self.builder.initial_state(state))
    }

    fn reward(
        &mut self,
        name: &str,
        states: Vec<(usize, String)>,
        transitions: Vec<(usize, Option<usize>, String)>,
    ) -> PyResult<()> {
        let builder = &mut self.builder;
        guarded(|| {
            builder.reward(name);
            for (state, amount) in states {
                builder.state_reward(name, state, &amount.parse()?)?;
            }
            let mut paid = transitions.into_iter();
            paid.try_for_each(|(from, to, amount)| {
                builder.transition_reward(name, from, to, &amount.parse()?)
            })
        })
    }

    fn note(&mut self, note: &str) {
        self.builder.note(note);
    }

    fn build(&mut self, py: Python<'_>) -> PyResult<Chain> {
        let builder = self.take();
        interruptible(py, self.entries * FINISHING_AN_ENTRY, || builder.build()).map(Chain)
    }

    /// Finishes with a whole matrix, as blocks of rows of packed doubles; `None` if that is declined.
    fn build_dense(&mut self, size: usize, rows: &Bound<'_, PyAny>) -> PyResult<Option<Chain>> {
        unless_unusual(matrix::dense(self.take(), size, rows, self.max_memory))
    }

    /// The same for a sparse matrix.
    fn build_sparse(
        &mut self,
        size: usize,
        pattern: Pattern,
        entries: &Bound<'_, PyAny>,
    ) -> PyResult<Option<Chain>> {
        unless_unusual(matrix::sparse(self.take(), size, &pattern, entries))
    }
}
