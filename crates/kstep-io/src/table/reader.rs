//! A table as a stream of rows, whose first few can be looked at beforehand.

use std::collections::VecDeque;
use std::io::BufRead;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use kstep::internal::Message;
use kstep::{Error, Result, input_error};

use super::frame::{HEADER, View};
use super::origin::{Medium, Origin};
use super::row::{Row, SPACES, plain_triple};
use super::stray::Form;
use super::text::quoted;
use super::{separator, workbook};
use crate::ReadOptions;
use crate::source::Source;

const LONGEST_LINE: usize = 16 << 20;
/// A spreadsheet may save all of its 2^20 rows, however few are used.
const MOST_EMPTY_LINES: u64 = 1 << 21;
const MOST_LABELS: usize = 10_000;
/// The layout is decided from no more rows than this.
#[doc(hidden)]
pub const HEAD_ROWS: usize = 1000;
const HEAD_BYTES: usize = 1 << 20;
/// A frame has a known header, and past its head its numbers need not pass through text.
const FRAME_HEAD_BYTES: usize = HEAD_BYTES / 8;
/// However wide the rows, the head has enough of them for titles, a header and some data.
const FEWEST_HEAD_ROWS: usize = 8;

enum Input {
    Text(Source),
    Frame(View),
}

/// The rows of a text table, a sheet or a frame, without those that hold nothing.
pub(crate) struct Table {
    pub origin: Origin,
    /// What has been noticed; on opening, only that the workbook has other sheets.
    pub notes: Vec<Message>,
    /// The column that tells scenarios apart. In every row it has been set aside.
    pub(super) scenario_column: Option<usize>,
    head: VecDeque<Row>,
    input: Input,
    next_line: u64,
    /// The last line that holds anything, once the end has been reached.
    last_line: Option<u64>,
    labels: usize,
    form: Form,
    /// The rows above the data, the header among them.
    titles: Vec<Row>,
    /// Owns up to the first label that might have been meant as data.
    label_note: Option<String>,
}

impl Table {
    pub(crate) fn open(source: Source, options: &ReadOptions) -> Result<Self> {
        Self::open_with(source, options, separator::guess)
    }

    /// For a table that has no option to choose its sheet.
    pub(crate) fn open_alone(path: &Path, options: &ReadOptions) -> Result<Self> {
        let table = Self::open(Source::open(path, options)?, options)?;
        if !table.notes.is_empty() {
            return Err(Error::input("the workbook has several sheets; save the table in a file of its own")
                .within(&table.origin.name));
        }
        Ok(table)
    }

    pub(crate) fn open_log(source: Source, options: &ReadOptions) -> Result<Self> {
        Self::open_with(source, options, separator::guess_for_log)
    }

    fn open_with(
        mut source: Source,
        options: &ReadOptions,
        guess_separator: fn(&[u8]) -> u8,
    ) -> Result<Self> {
        let mut origin = Origin { name: source.name().into(), separator: b',', medium: Medium::Text };
        let mut notes = Vec::new();
        let mut next_line = 1;
        if workbook::is_workbook(source.peek(8)?) {
            let sheet = workbook::read_sheet(source, options)?;
            origin.name = format!("{}, sheet {}", origin.name, quoted(&sheet.name));
            origin.medium = Medium::Sheet;
            notes.extend(sheet.note);
            source = Source::from_reader(std::io::Cursor::new(sheet.csv), &origin.name, options)?;
        } else {
            source = without_byte_order_mark(source, options)?;
            let start = source.peek(HEAD_BYTES / 4)?;
            if let Some(separator) = separator::declared(start) {
                origin.separator = separator;
                let taken = Row::default().split(start, true, separator)?;
                source.consume(taken.map_or(0, |taken| taken.bytes));
                next_line += 1;
            } else {
                origin.separator = guess_separator(&start[..start.len().min(HEAD_BYTES / 4)]);
            }
        }
        let table = Self::with_head(origin, Input::Text(source), next_line, HEAD_BYTES)?;
        Ok(Self { notes, ..table })
    }

    pub(super) fn of_frame(view: &View) -> Result<Self> {
        let origin =
            Origin { name: "the frame".into(), separator: b',', medium: Medium::Frame(view.clone()) };
        Self::with_head(origin, Input::Frame(view.clone()), *view.lines().start(), FRAME_HEAD_BYTES)
    }

    fn with_head(origin: Origin, input: Input, next_line: u64, head_bytes: usize) -> Result<Self> {
        let mut table = Self {
            origin,
            notes: Vec::new(),
            scenario_column: None,
            head: VecDeque::new(),
            input,
            next_line,
            last_line: None,
            labels: 0,
            form: Form::default(),
            titles: Vec::new(),
            label_note: None,
        };
        table.read_head(head_bytes)?;
        Ok(table)
    }

    fn read_head(&mut self, most_bytes: usize) -> Result<()> {
        let mut row = Row::default();
        let mut size = 0;
        while self.head.len() < HEAD_ROWS
            && (size < most_bytes || self.head.len() < FEWEST_HEAD_ROWS)
            && self.read(&mut row)?
        {
            size += row.size();
            self.head.push_back(row.clone());
        }
        if self.head.is_empty() {
            return Err(Error::input("it is empty; check the export that made it").within(&self.origin.name));
        }
        Ok(())
    }

    /// The first rows, of which there is at least one.
    pub(crate) fn head(&self) -> &[Row] {
        // Rows were only ever added at the back, so they are in one piece.
        self.head.as_slices().0
    }

    /// Sets a column aside from a header on, so that the rest is read as the table of one chain would be.
    pub(super) fn set_scenarios_aside(&mut self, header: usize, column: usize) {
        self.scenario_column = Some(column);
        self.head.range_mut(header..).for_each(|row| row.set_aside(column));
        self.head.retain(|row| row.filled().next().is_some());
    }

    /// Whether the head is the whole table.
    pub(crate) fn is_small(&self) -> bool {
        self.last_line.is_some()
    }

    /// The last line that holds anything, once all rows have been read.
    pub(crate) fn last_line(&self) -> u64 {
        self.last_line.unwrap_or(0)
    }

    /// Which columns of its frame these columns of the table are.
    pub(super) fn frame_columns(&self, columns: impl IntoIterator<Item = usize>) -> Vec<usize> {
        columns.into_iter().filter_map(|column| Some(self.origin.view()?.frame_column(column))).collect()
    }

    /// Adds to a complaint about the table's form that it may be on another sheet.
    pub(crate) fn or_other_sheet(&self, error: Error) -> Error {
        match self.notes.first() {
            Some(other_sheets) => input_error!("{} ({})", error.message(), other_sheets),
            None => error,
        }
    }

    /// Passes over the first rows of the head, after which come lines of data of this form.
    pub(crate) fn skip(&mut self, rows: usize, form: Form) {
        self.titles = self.head.drain(..rows).collect();
        self.form = form;
    }

    /// The rows that [`Table::skip`] passed over.
    pub(crate) fn titles(&self) -> &[Row] {
        &self.titles
    }

    /// Refuses to skip rows of which one is data in another spelling, and gives a note if one may be.
    /// `knows` tells whether the table has a name.
    pub(crate) fn check_skipped<'a>(
        &self,
        rows: impl IntoIterator<Item = &'a Row>,
        knows: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<String>> {
        let mut first_note = None;
        // The lines of a file count from 1, so only a frame's header is left out.
        for row in rows.into_iter().filter(|row| row.line != HEADER as u64) {
            first_note = first_note.or(self.form.check(row, &self.origin, &knows)?);
        }
        Ok(first_note)
    }

    /// Checks the titles and the footer once all has been read, and gives the notes on what was skipped.
    pub(crate) fn finish(&self, footer: &Footer, knows: impl Fn(&[u8]) -> bool) -> Result<Vec<String>> {
        let above = self.check_skipped(&self.titles, &knows)?;
        let below = self.check_skipped(footer.rows(), &knows)?.or_else(|| footer.note(&self.origin));
        Ok([above, self.label_note.clone(), below].into_iter().flatten().collect())
    }

    /// Counts a row that is only a label or units, since an endless file of them would fill no memory.
    pub(crate) fn pass_label(&mut self, row: &Row) -> Result<()> {
        let note = self.check_skipped([row], |_| false)?;
        self.label_note = self.label_note.take().or(note);
        self.labels += 1;
        if self.labels > MOST_LABELS {
            let fault = "more than 10,000 lines hold no entry; check that the file is a table";
            return Err(Error::limit(fault).within(self.origin.line(row.line)));
        }
        Ok(())
    }

    /// Reads the next row into `row`, and tells whether there was one.
    #[inline]
    pub(crate) fn next(&mut self, row: &mut Row) -> Result<bool> {
        match self.head.pop_front() {
            Some(first) => *row = first,
            None if self.scenario_column.is_some() => return self.read_without_scenario(row),
            None => return self.read(row),
        }
        Ok(true)
    }

    fn read_without_scenario(&mut self, row: &mut Row) -> Result<bool> {
        while self.read(row)? {
            self.scenario_column.into_iter().for_each(|column| row.set_aside(column));
            if row.filled().next().is_some() {
                return Ok(true);
            }
            self.pass_label(row)?;
        }
        Ok(false)
    }

    /// Offers the next lines to `take`, with their numbers, while they are plain triples and it
    /// takes them. Large edge tables hold little else, and such a line needs no [`Row`].
    #[inline]
    pub(super) fn offer_triples(
        &mut self,
        mut take: impl FnMut([&[u8]; 3], u64) -> Result<bool>,
    ) -> Result<()> {
        let Input::Text(source) = &mut self.input else { return Ok(()) };
        if !self.head.is_empty() || self.origin.separator == SPACES || self.scenario_column.is_some() {
            return Ok(());
        }
        let text = source.peek(0)?;
        let mut taken = 0;
        while let Some((cells, length)) = plain_triple(&text[taken..], self.origin.separator)
            && take(cells, self.next_line)?
        {
            taken += length;
            self.next_line += 1;
        }
        source.consume(taken);
        Ok(())
    }

    /// Offers the next lines of a frame to `take`, by their numbers, while it takes them.
    pub(super) fn offer_frame_lines(
        &mut self,
        mut take: impl FnMut(&View, u64) -> Result<bool>,
    ) -> Result<()> {
        let (Input::Frame(view), None) = (&self.input, self.scenario_column) else { return Ok(()) };
        while self.head.is_empty() && view.lines().contains(&self.next_line) && take(view, self.next_line)? {
            self.next_line += 1;
        }
        Ok(())
    }

    #[inline]
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        let first_line = self.next_line;
        let source = match &mut self.input {
            Input::Text(source) => source,
            Input::Frame(view) => {
                let found = (first_line..=*view.lines().end()).find(|&line| view.read(line, row));
                match found {
                    Some(line) => self.next_line = line + 1,
                    None => self.last_line = Some(first_line - 1),
                }
                return Ok(found.is_some());
            }
        };
        let mut wanted = 1;
        loop {
            let text = source.peek(wanted)?;
            let place = || self.origin.line(self.next_line);
            if text.is_empty() {
                self.last_line.get_or_insert(first_line - 1);
                return Ok(false);
            }
            let split = row.split(text, text.len() < wanted, self.origin.separator);
            let Some(taken) = split.map_err(|error| error.within(place()))? else {
                if text.len() > LONGEST_LINE {
                    let fault = "the line is longer than 16 MiB; check that the file is a table, and that its quotes are closed";
                    return Err(Error::limit(fault).within(place()));
                }
                wanted = (2 * text.len()).min(LONGEST_LINE + 1);
                continue;
            };
            source.consume(taken.bytes);
            row.line = self.next_line;
            wanted = 1;
            if !row.is_filler(self.origin.separator) {
                self.next_line += taken.lines;
                return Ok(true);
            } else if self.next_line - first_line > MOST_EMPTY_LINES {
                let fault = "more than 2 million empty lines follow; check that the file is a table";
                return Err(Error::limit(fault).within(self.origin.line(first_line)));
            }
            self.next_line += taken.lines;
        }
    }
}

/// The text without its byte-order mark, and as UTF-8 if it was UTF-16.
fn without_byte_order_mark(mut source: Source, options: &ReadOptions) -> Result<Source> {
    let name = source.name().to_owned();
    let not_text = || {
        Error::input("it is not text that kstep can read; save it as CSV in UTF-8, or as xlsx").within(&name)
    };
    match *source.peek(4096)? {
        [0xef, 0xbb, 0xbf, ..] => source.consume(3),
        [0xff, 0xfe, 0, 0, ..] => return Err(not_text()),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            return Source::from_reader(DecodeReaderBytes::new(source), &name, options);
        }
        [0, _, 0, _, ..] | [_, 0, _, 0, ..] => return Err(not_text()),
        ref start if start.iter().take(4096).filter(|byte| (1..8).contains(*byte)).count() > 4 => {
            return Err(not_text());
        }
        _ => {}
    }
    Ok(source)
}

/// Rows that are not data. They are a footer if the table ends with them, and a fault otherwise.
#[derive(Default)]
pub(crate) struct Footer {
    rows: Vec<Row>,
    size: usize,
}

impl Footer {
    /// Keeps a row, unless the footer has grown too long to be one.
    pub(crate) fn hold(&mut self, row: &Row) -> bool {
        const BYTES_A_ROW: usize = 100;
        self.size += row.size() + BYTES_A_ROW;
        let fits = self.size < HEAD_BYTES;
        if fits {
            self.rows.push(row.clone());
        }
        fits
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The rows kept so far, which must be read as data after all.
    pub(crate) fn release(&mut self) -> Vec<Row> {
        std::mem::take(self).rows
    }

    /// Owns up to a skipped row that had several cells, and so might have been meant as data.
    fn note(&self, origin: &Origin) -> Option<String> {
        let row = self.rows.iter().find(|row| row.filled().nth(1).is_some())?;
        let opening = quoted(&row.text(row.filled().next()?));
        Some(format!("{}, which starts with {opening}, was skipped as a footer", origin.line_name(row.line)))
    }
}
