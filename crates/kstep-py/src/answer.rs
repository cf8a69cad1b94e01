//! An answer's parts as Python data, and its files and pictures.

use std::path::PathBuf;
use std::sync::Arc;

use kstep::internal::{Column, KeyColumn, KeyRole, Level};
use kstep::{Query, Result, Value};
use kstep_io::internal::Landscape;
use kstep_plot::{Format, Style};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict, PyList};

use crate::board::Board;
use crate::convert;
use crate::files::{File, draw, save, sketch_fields};
use crate::guard::{abandonable, guarded, interruptible, pulse, stoppable};
use crate::options::{STYLE_KEYWORDS, apply_all};
use crate::spelling::{spell, spell_all};
use crate::table::{self, Extent, Factor};

// The most that a row takes, in nanoseconds.
const PLACING_A_ROW: usize = 20;
const CONVERTING_A_ROW: usize = 1000;

#[pyclass(frozen, module = "kstep._native")]
pub(crate) struct Answer {
    pub answer: kstep::Answer,
    pub query: Arc<Query>,
    pub board: Option<Box<Board>>,
}

/// The step, the positions of the two states, and the entry.
type Move = (u64, usize, Option<usize>, String);

type Object<'py> = Bound<'py, PyAny>;
type Packed<'py> = Bound<'py, PyByteArray>;
/// The example, the size, the role, and each move's class, probability or rate, and count.
type Class<'py> = (Object<'py>, Object<'py>, String, Vec<(Option<Object<'py>>, String, Option<String>)>);

impl Answer {
    fn key(&self, position: usize) -> PyResult<&KeyColumn> {
        self.answer.table().keys().get(position).map_or_else(|| convert::refuse("there is no such key"), Ok)
    }

    fn position_of(&self, header: &str) -> PyResult<usize> {
        let position = self.answer.table().values().iter().position(|values| values.header() == header);
        position.map_or_else(|| convert::refuse("there is no such column of values"), Ok)
    }

    fn column(&self, position: usize) -> &Column {
        self.answer.table().values()[position].column()
    }

    fn board(&self) -> Option<&kstep::Board> {
        self.board.as_ref().map(|model| &model.board)
    }

    fn picture(&self, style: &Style, format: Format) -> Result<Vec<u8>> {
        style.render(&self.answer, &self.query, self.board(), format)
    }

    fn model(&self) -> PyResult<&kstep::Description> {
        self.answer.description().map_or_else(|| convert::refuse("there is no description"), Ok)
    }

    fn landscape(&self) -> Option<Landscape<'_>> {
        let Board { board, ground } = self.board.as_deref()?;
        Some(Landscape { board, ground: ground.as_deref()? })
    }
}

fn read_style(options: &Bound<'_, PyDict>) -> PyResult<Style> {
    apply_all(&STYLE_KEYWORDS, Style::new(), options)
}

fn list<'py>(py: Python<'py>, values: &[Value]) -> PyResult<Vec<Object<'py>>> {
    values.iter().map(|value| convert::value(py, value)).collect()
}

fn role_name(role: KeyRole) -> &'static str {
    match role {
        KeyRole::Case => "case",
        KeyRole::Start => "start",
        KeyRole::Step => "step",
        KeyRole::State => "state",
        KeyRole::Fate => "fate",
        KeyRole::Quantity => "quantity",
    }
}

fn level<'py>(py: Python<'py>, level: Level) -> PyResult<Object<'py>> {
    match level {
        Level::State(state) => convert::state(py, state),
        Level::Integer(integer) => integer.into_bound_py_any(py),
        Level::Time(time) => time.to_f64().into_bound_py_any(py),
        Level::Label(label) => label.into_bound_py_any(py),
    }
}

/// Items of 64 bits, written straight into memory that an array can take as its own.
fn pack(py: Python<'_>, items: impl ExactSizeIterator<Item = [u8; 8]>) -> PyResult<Packed<'_>> {
    PyByteArray::new_with(py, 8 * items.len(), |bytes| {
        for (slot, item) in bytes.as_chunks_mut().0.iter_mut().zip(items) {
            *slot = item;
        }
        Ok(())
    })
}

/// A pass over a table that takes at most so many nanoseconds a row.
fn over_rows<T: Send + 'static>(
    answer: &Bound<'_, Answer>,
    nanoseconds: usize,
    pass: impl FnOnce(&Answer) -> T + Send + 'static,
) -> PyResult<T> {
    let shared = answer.clone().unbind();
    interruptible(answer.py(), nanoseconds * answer.get().__len__(), move || Ok(pass(shared.get())))
}

#[pymethods]
impl Answer {
    fn value<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        self.answer.value().map(|value| convert::value(py, value)).transpose()
    }

    fn accuracy(&self) -> String {
        self.answer.accuracy().to_string()
    }

    fn relative_error(this: &Bound<'_, Self>) -> PyResult<f64> {
        over_rows(this, CONVERTING_A_ROW, |this| this.answer.relative_error())
    }

    /// The method, the states, the reduced states, and the whole as text.
    fn plan(&self) -> PyResult<(&str, String, String, String)> {
        let plan = self.answer.plan();
        guarded(|| Ok((plan.method(), plan.states(), plan.reduced_states(), spell(&plan.message()))))
    }

    fn is_of_landscape(&self) -> bool {
        self.landscape().is_some()
    }

    fn has_notes(&self) -> bool {
        !self.answer.note_messages().is_empty()
    }

    fn notes(&self) -> Vec<String> {
        spell_all(self.answer.note_messages())
    }

    /// Each key's header, its role, and the columns that it is written in.
    fn keys(&self) -> Vec<(&str, &str, Vec<String>)> {
        let keys = self.answer.table().keys().iter();
        keys.map(|key| (key.header(), role_name(key.role()), key.field_headers())).collect()
    }

    fn value_headers(&self) -> Vec<&str> {
        self.answer.table().values().iter().map(|values| values.header()).collect()
    }

    fn __len__(&self) -> usize {
        self.answer.table().row_count()
    }

    fn level_count(&self, key: usize) -> PyResult<usize> {
        Ok(self.key(key)?.levels().iter().len())
    }

    /// All the levels of a key, even those that have no row.
    fn levels<'py>(&self, py: Python<'py>, key: usize) -> PyResult<Vec<Object<'py>>> {
        let levels = self.key(key)?.levels().iter().enumerate();
        levels.map(|(position, one)| pulse(py, position).and_then(|()| level(py, one))).collect()
    }

    /// Each level's whole number, the number of its state, or its cell's coordinate on `axis`, packed; `None`
    /// for any other key.
    fn level_integers<'py>(&self, py: Python<'py>, key: usize, axis: usize) -> PyResult<Option<Packed<'py>>> {
        let integers = table::level_integers(self.key(key)?, axis);
        integers.map(|integers| pack(py, integers.into_iter().map(i64::to_le_bytes))).transpose()
    }

    /// The same for each row.
    fn integers<'py>(&self, py: Python<'py>, key: usize, axis: usize) -> PyResult<Option<Packed<'py>>> {
        let key = self.key(key)?;
        let Some(of_level) = table::level_integers(key, axis) else { return Ok(None) };
        pack(py, key.codes().iter().map(|&code| of_level[code as usize].to_le_bytes())).map(Some)
    }

    /// The levels that the rows have, the positions of those that are labels and not states, and the packed
    /// position of each row's level.
    fn factor<'py>(
        &self,
        py: Python<'py>,
        key: usize,
    ) -> PyResult<(Vec<Object<'py>>, Vec<usize>, Packed<'py>)> {
        let key = self.key(key)?;
        let Factor { used, position_of } = Factor::of(key);
        let mut levels = Vec::with_capacity(used.len());
        let mut labels = Vec::new();
        for (position, one) in used.into_iter().map(|code| key.levels().get(code)).enumerate() {
            pulse(py, position)?;
            levels.push(level(py, one)?);
            labels.extend(one.label().map(|_| position));
        }
        let positions = key.codes().iter().map(|&code| (position_of[code as usize] as u64).to_le_bytes());
        Ok((levels, labels, pack(py, positions)?))
    }

    /// The shape of the table as an array, and each row's packed place in it; `None` if those are 0, 1, 2
    /// and so on. `shape` is that of the model's states, and `base` a board's first coordinate.
    fn layout<'py>(
        this: &Bound<'py, Self>,
        shape: Vec<usize>,
        base: i64,
    ) -> PyResult<(Vec<usize>, Option<Packed<'py>>)> {
        let lay_out = move |this: &Self| table::layout(this.answer.table(), Extent { shape: &shape, base });
        let (shape, places) = over_rows(this, PLACING_A_ROW, lay_out)?;
        let packed = |places: Vec<usize>| pack(this.py(), places.iter().map(|&at| (at as u64).to_le_bytes()));
        Ok((shape, places.map(packed).transpose()?))
    }

    /// The values of the rows from `first`, at most `count` of them.
    fn values<'py>(
        &self,
        py: Python<'py>,
        header: &str,
        first: usize,
        count: usize,
    ) -> PyResult<Bound<'py, PyList>> {
        let column = self.column(self.position_of(header)?);
        let values = PyList::empty(py);
        for row in (first..column.len()).take(count) {
            pulse(py, row)?;
            values.append(column.value(row).map(|value| convert::value(py, &value)).transpose()?)?;
        }
        Ok(values)
    }

    /// The values as packed integers of 64 bits, if they all are such.
    fn whole_values<'py>(this: &Bound<'py, Self>, header: &str) -> PyResult<Option<Packed<'py>>> {
        let column = this.get().position_of(header)?;
        let integers =
            over_rows(this, PLACING_A_ROW, move |this| table::value_integers(this.column(column)))?;
        integers.map(|integers| pack(this.py(), integers.into_iter().map(i64::to_le_bytes))).transpose()
    }

    fn has_exact_values(&self, header: &str) -> PyResult<bool> {
        let column = self.column(self.position_of(header)?);
        Ok(column.as_doubles().is_none() && column.iter().flatten().any(|value| table::is_exact(&value)))
    }

    /// The values as packed doubles, and how many did not fit.
    fn doubles<'py>(this: &Bound<'py, Self>, header: &str) -> PyResult<(Packed<'py>, usize)> {
        let packed = |doubles: &[f64]| pack(this.py(), doubles.iter().map(|double| double.to_le_bytes()));
        let column = this.get().position_of(header)?;
        if let Some(doubles) = this.get().column(column).as_doubles() {
            return Ok((packed(doubles)?, 0));
        }
        let convert = move |this: &Self| table::value_doubles(this.column(column));
        let (doubles, unfit) = over_rows(this, CONVERTING_A_ROW, convert)?;
        Ok((packed(&doubles)?, unfit))
    }

    /// The coefficients, first terms, numerator and denominator, and the whole as text.
    fn recurrence<'py>(&self, py: Python<'py>) -> PyResult<(Vec<Vec<Object<'py>>>, String)> {
        let Some(found) = self.answer.recurrence() else { return convert::refuse("there is no recurrence") };
        let lists = [found.coefficients(), found.first_terms(), found.numerator(), found.denominator()];
        Ok((
            lists.into_iter().map(|values| list(py, values)).collect::<PyResult<_>>()?,
            guarded(|| Ok(found.to_string()))?,
        ))
    }

    /// The first terms and then each polynomial, and the whole as text; `None` unless the answer is a guess.
    fn guess<'py>(&self, py: Python<'py>) -> PyResult<Option<(Vec<Vec<Object<'py>>>, String)>> {
        let Some(guess) = self.answer.guess() else { return Ok(None) };
        let lists = std::iter::once(guess.first_terms()).chain(guess.polynomials().iter().map(Vec::as_slice));
        Ok(Some((lists.map(|values| list(py, values)).collect::<PyResult<_>>()?, guess.to_string())))
    }

    /// The attributes of a `kstep.Description`.
    fn description<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let model = self.model()?;
        let absorbing =
            model.absorbing().map(|state| convert::state(py, state)).collect::<PyResult<Vec<_>>>()?;
        let parts = PyDict::new(py);
        parts.set_item("states", model.states().len())?;
        parts.set_item("transitions", model.transition_count())?;
        parts.set_item("continuous", self.answer.is_continuous())?;
        parts.set_item("closed_classes", model.closed_classes())?;
        parts.set_item("absorbing", absorbing)?;
        parts.set_item("labels", model.labels())?;
        parts.set_item("rewards", model.rewards())?;
        parts.set_item("parameters", model.parameters())?;
        parts.set_item("summary", model.to_string())?;
        Ok(parts)
    }

    /// A described model's entries, their columns, and where each row starts; `None` if they change in time.
    fn compressed_rows<'py>(&self, py: Python<'py>) -> PyResult<Option<[Packed<'py>; 3]>> {
        let model = self.model()?;
        guarded(|| model.check_is_whole())?;
        if model.varies_in_time() {
            return Ok(None);
        }
        let (starts, columns, entries) = model.compressed_rows();
        Ok(Some([
            pack(py, entries.into_iter().map(f64::to_le_bytes))?,
            pack(py, columns.into_iter().map(|column| u64::from(column).to_le_bytes()))?,
            pack(py, starts.into_iter().map(u64::to_le_bytes))?,
        ]))
    }

    /// A described model's moves.
    fn moves(&self) -> PyResult<Vec<Move>> {
        let model = self.model()?;
        guarded(|| model.check_is_whole())?;
        Ok(model.transitions().map(|(step, from, to, entry)| (step, from, to, entry.to_string())).collect())
    }

    fn class_count(&self) -> usize {
        self.answer.lumping().map_or(0, |lumping| lumping.classes().len())
    }

    /// The classes from `first`, at most `count` of them.
    fn classes<'py>(&self, py: Python<'py>, first: usize, count: usize) -> PyResult<Vec<Class<'py>>> {
        let classes = self.answer.lumping().into_iter().flat_map(kstep::Lumping::classes);
        let name = |class: kstep::Class| convert::state(py, class.example());
        let step = |step: kstep::ClassMove| {
            let entered = step.to().map(name).transpose()?;
            let amount = step.rate().unwrap_or_else(|| step.probability());
            Ok((entered, amount.to_string(), step.count().map(|count| count.to_string())))
        };
        let class = |class: kstep::Class| {
            let mut moves = class.moves().map(step).collect::<PyResult<Vec<_>>>()?;
            if self.answer.is_continuous() {
                moves.push((Some(name(class)?), class.diagonal().to_string(), None));
            }
            Ok((name(class)?, convert::value(py, &class.size())?, class.role().to_string(), moves))
        };
        let chosen = classes.enumerate().skip(first).take(count);
        chosen.map(|(position, one)| pulse(py, position).and_then(|()| class(one))).collect()
    }

    fn svg(this: Py<Self>, style: &Bound<'_, PyDict>) -> PyResult<Vec<u8>> {
        let chosen = read_style(style)?;
        abandonable(style.py(), move || this.get().picture(&chosen, Format::Svg))
    }

    fn png(this: Py<Self>, style: &Bound<'_, PyDict>) -> PyResult<Vec<u8>> {
        let chosen = read_style(style)?;
        abandonable(style.py(), move || this.get().picture(&chosen, Format::Png))
    }

    /// The fields of the picture's sketch, if it has one.
    fn sketch<'py>(this: Py<Self>, style: &Bound<'py, PyDict>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let chosen = read_style(style)?;
        let sketch = move || chosen.sketch(&this.get().answer, &this.get().query, this.get().board());
        abandonable(style.py(), sketch)?.map(|sketch| sketch_fields(style.py(), sketch)).transpose()
    }

    fn plot(this: Py<Self>, path: PathBuf, style: &Bound<'_, PyDict>) -> PyResult<()> {
        let chosen = read_style(style)?;
        stoppable(style.py(), move |stop| {
            draw(&path, |format| this.get().picture(&chosen, format), stop, || Ok(()))
        })
    }

    fn export(this: Py<Self>, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        stoppable(py, move |_| {
            this.get().answer.description().map_or(Ok(()), |model| kstep_io::export_chain(&path, model))
        })
    }

    /// Writes the answer, and its picture if `plot` names a file. If one fails, neither is replaced.
    /// Gives a note on the file, if it needs one.
    fn write(
        this: Py<Self>,
        file: File,
        plot: Option<PathBuf>,
        style: &Bound<'_, PyDict>,
    ) -> PyResult<Option<&'static str>> {
        let chosen = read_style(style)?;
        let form = file.form()?;
        let note = form.note_on(&this.get().answer);
        stoppable(style.py(), move |stop| {
            let this = this.get();
            let wide = file.is_wide.then(|| this.answer.wide()).transpose()?;
            let deliver =
                || save(&file.path, form, wide.as_ref().unwrap_or(&this.answer), this.landscape(), stop);
            plot.map_or_else(deliver, |plot| {
                draw(&plot, |format| this.picture(&chosen, format), stop, deliver)
            })
        })?;
        Ok(note)
    }
}
