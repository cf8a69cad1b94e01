//! Files of answers and pictures, which are left as they were after Ctrl-C.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use kstep::internal::Mention;
use kstep::{Answer, Result};
use kstep_io::internal::{FileForm, Landscape, cannot_write, save_picture};
use kstep_plot::internal::Sketch;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::parse;
use crate::guard::{Stop, guarded};

/// The file that `output` names, and the options that shape it.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct File {
    pub path: PathBuf,
    pub is_wide: bool,
    format: Option<String>,
    offset: Option<i64>,
}

impl File {
    pub(crate) fn form(&self) -> PyResult<FileForm> {
        let format = self.format.as_deref().map(|format| parse(format, Mention("format"))).transpose()?;
        let form = guarded(|| FileForm::choose(&self.path, format))?;
        guarded(|| self.offset.map_or(Ok(form), |offset| FileForm::with_offset(Some(form), offset)))
    }
}

/// A writer that fails once it is told to stop.
struct UntilStopped<'a> {
    out: &'a mut dyn Write,
    stop: &'a Stop,
}

impl Write for UntilStopped<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stop.check()?;
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Writes the answer's file, unless it is told to stop.
pub(crate) fn save(
    path: &Path,
    form: FileForm,
    answer: &Answer,
    landscape: Option<Landscape>,
    stop: &Stop,
) -> Result<()> {
    kstep_io::write_file(path, |out| form.write(&mut UntilStopped { out, stop }, answer, landscape))
}

/// Draws a picture, which replaces its file only once `deliver` has succeeded too.
pub(crate) fn draw(
    path: &Path,
    picture: impl FnOnce(kstep_plot::Format) -> Result<Vec<u8>>,
    stop: &Stop,
    deliver: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let format = kstep_plot::Format::from_path(path).map_err(|error| error.at(Mention("plot")))?;
    save_picture(path, &picture(format)?, || stop.check().map_err(cannot_write).and_then(|()| deliver()))
}

pub(crate) fn sketch_fields(py: Python<'_>, sketch: Sketch) -> PyResult<Bound<'_, PyDict>> {
    let fields = PyDict::new(py);
    fields.set_item("kind", sketch.kind)?;
    fields.set_item("title", sketch.title)?;
    fields.set_item("labels", sketch.labels)?;
    fields.set_item("quantity", sketch.quantity)?;
    fields.set_item("names", sketch.names)?;
    fields.set_item("is_log", sketch.is_log)?;
    fields.set_item("lines", sketch.lines)?;
    fields.set_item("intervals", sketch.intervals)?;
    fields.set_item("values", sketch.values)?;
    fields.set_item("edges", sketch.edges)?;
    Ok(fields)
}
