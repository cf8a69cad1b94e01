//! From an answer to a chart: which kind suits it, and what goes where.

mod along_line;
mod as_bars;
mod as_graph;
mod as_matrix;
mod as_paths;
mod as_tornado;
mod decimal;
mod entry;
mod moments;
mod name;
mod over_board;
mod over_steps;
mod study;
mod words;

use std::collections::HashSet;

use kstep::internal::{Gives, KeyColumn, KeyRole, Message};
use kstep::{
    Answer, Board, Error, ErrorKind, Numbers, Query, Question, Result, Table, Times, input_error, message,
};

use self::moments::Moments;
use crate::axis::Decimal;
use crate::chart::legend::PENS;
use crate::chart::{Chart, bars};
use crate::style::{Scale, Style};
use decimal::decimal;
use entry::entries;

/// The most panels of a heat map.
const MOST_PANELS: usize = 12;

/// Cells that are this share of their board are drawn on it, however few they are.
const FILLING_SHARE: f64 = 0.25;

/// A distribution is cropped to the cells that are within so many decades of its peak.
const VISIBLE_DECADES: f64 = 4.0;
const CROPPED: &str = "Tails below 1/10,000 of the peak are left out.";

/// An answer, and what is known of how it came about.
struct Subject<'a> {
    answer: &'a Answer,
    query: &'a Query,
    board: Option<&'a Board>,
    style: &'a Style,
    /// The places of the steps or times that have rows, in ascending order; empty if the table has no such column.
    steps: Vec<i128>,
    moments: Moments,
    study: study::Study<'a>,
}

/// A key whose cells are drawn where they lie on the board.
struct Places<'a> {
    cells: &'a KeyColumn,
    axes: usize,
}

pub(crate) fn chart(answer: &Answer, query: &Query, board: Option<&Board>, style: &Style) -> Result<Chart> {
    if let Some(reason) = why_not_drawable(answer, query) {
        return Err(Error::new(ErrorKind::Input, reason));
    }
    let whole = answer;
    let (simplified, study) = study::simplified(whole, query);
    let answer = simplified.as_ref().unwrap_or(whole);
    let key = answer.table().key(KeyRole::Step);
    let end = query.get_time().and_then(Times::single).filter(|_| !study.is_over_parameter);
    let moments = key.map(|key| Moments::of(key, end)).unwrap_or_default();
    let places =
        |key| codes_with_rows(key).into_iter().map(move |code| moments.place(key.levels().get(code)));
    let steps = key.into_iter().flat_map(places).collect();
    let subject = Subject { answer, query, board, style, steps, moments, study };
    let mut chart = match whole.baseline().filter(|_| subject.steps.len() < 2) {
        Some(baseline) => Chart::Tornado(subject.as_tornado(whole, baseline)),
        None => subject.chart()?,
    };
    check_scales(&chart, answer, style)?;
    for (title, own) in chart.axis_titles().into_iter().flatten().zip([&style.x_label, &style.y_label]) {
        own.iter().for_each(|own| title.clone_from(own));
    }
    Ok(chart)
}

fn check_scales(chart: &Chart, answer: &Answer, style: &Style) -> Result<()> {
    if style.scale == Some(Scale::Log)
        && entries(answer.table()).any(|entry| decimal(&entry.value).is_negative())
    {
        return Err(input_error!(
            "some values are negative, and have no place on a log scale; leave out `scale`"
        ));
    }
    let has_logarithms = |curves: &crate::chart::curves::Curves| {
        curves.panels.iter().flat_map(|panel| &panel.curves).flatten().all(|point| point.at >= 0)
    };
    if style.x_scale == Some(Scale::Log) && !matches!(chart, Chart::Curves(curves) if has_logarithms(curves))
    {
        return Err(input_error!(
            "`x-scale log` is for curves over steps, or over cells from 0 up; leave it out"
        ));
    }
    Ok(())
}

fn why_not_drawable(answer: &Answer, query: &Query) -> Option<Message> {
    let spec = answer.question().spec();
    let takes = |option| spec.takes.contains(&option);
    Some(match spec.gives {
        // These backticks quote a question, and are shown.
        Gives::Recurrence => {
            message!("a recurrence has no picture; plot {} with a range such as `steps` 0..20", "`count`")
        }
        Gives::Walks if answer.table().key(KeyRole::Case).is_some_and(|case| case.header() != "walk") => {
            message!("the walks of several scenarios would look alike; choose one with `scenario`")
        }
        Gives::Classes => message!("classes of states have no picture; leave the option out"),
        _ if matches!(query.get_numbers(), Numbers::Mod(_)) => {
            message!("residues say nothing of size, so they have no picture; leave out `mod`")
        }
        _ if answer.value().is_none() => return None,
        _ if takes("time") && answer.is_continuous() => message!(
            "the answer is a single number; give a range such as `time` 0..10:0.1, or add `each` for every start"
        ),
        _ if takes("steps") => message!(
            "the answer is a single number; give a range such as `steps` 0..20, or add `each` for every start"
        ),
        _ if takes("stat") => {
            message!("the answer is a single number; add `each` for every start, or `stat` mean,median,q0.95")
        }
        Gives::Distribution => {
            message!("the answer is a single number; add `each` for every start, or leave out `to`")
        }
        _ if takes("shape") => message!("the answer is a single number; add `shape` for the distribution"),
        _ => message!("the answer is a single number"),
    })
}

/// In ascending order.
fn codes_with_rows(key: &KeyColumn) -> Vec<u32> {
    let mut has_row = vec![false; key.levels().iter().len()];
    for &code in key.codes() {
        has_row[code as usize] = true;
    }
    (0..).zip(has_row).filter_map(|(code, has_row)| has_row.then_some(code)).collect()
}

/// The distinct cells of a key's rows, up to `most` of them.
fn first_cells(key: &KeyColumn, most: usize) -> HashSet<&[i64]> {
    let mut cells = HashSet::new();
    for cell in (0..key.codes().len()).filter_map(|row| key.level(row).cell()) {
        if cells.insert(cell) && cells.len() == most {
            break;
        }
    }
    cells
}

impl<'a> Subject<'a> {
    fn table(&self) -> &'a Table {
        self.answer.table()
    }

    fn chart(&self) -> Result<Chart> {
        let table = self.table();
        if let Some(model) = self.answer.description() {
            return self.as_graph(model).map(Chart::Graph);
        }
        if let (Gives::Walks, [walks, when, states]) = (self.answer.question().spec().gives, table.keys()) {
            return self.as_paths(walks, when, states).map(Chart::Paths);
        }
        if let Some(matrix) = self.as_matrix().filter(|_| self.study.intervals.is_empty()) {
            return Ok(Chart::HeatMap(matrix));
        }
        Ok(match (self.places(), table.key(KeyRole::Step)) {
            (Some(Places { cells, axes: 2 }), _) => Chart::HeatMap(self.over_board(cells)?),
            (Some(Places { cells, axes: 1 }), _) => Chart::Curves(self.along_line(cells)),
            (_, Some(steps)) if self.steps.len() > 1 => Chart::Curves(self.over_steps(steps)),
            _ => Chart::Bars(self.as_bars()),
        })
    }

    /// The lower and the upper end of a number's draws.
    fn interval(&self, entry::Address { row, column }: entry::Address) -> Option<[Decimal; 2]> {
        let [lower, upper] = self.study.intervals.get(column)?.map(|ends| ends.value(row));
        Some([decimal(lower.as_deref()?), decimal(upper.as_deref()?)])
    }

    /// Whether the values are shares of one mass, so that the small ones matter little.
    fn is_of_mass(&self) -> bool {
        self.query.answer_shape().is_distribution
            && match self.answer.question() {
                Question::At | Question::Longrun | Question::Growth => true,
                Question::Count => self.steps.len() < 2,
                _ => false,
            }
    }

    fn value_scale(&self) -> Option<Scale> {
        self.style.scale.or(self.is_of_mass().then_some(Scale::Linear))
    }

    fn is_cropped(&self) -> bool {
        self.is_of_mass() && self.value_scale() == Some(Scale::Linear)
    }

    /// Whether a value is worth a place in the picture, beside this peak of its curve or map.
    fn is_visible(&self, peak: Decimal) -> impl Fn(Decimal) -> bool + use<> {
        let is_cropped = self.is_cropped();
        move |value| !is_cropped || (!value.is_zero() && peak.decades_over(value) <= VISIBLE_DECADES)
    }

    fn has_starts(&self) -> bool {
        self.table().key(KeyRole::Start).is_some() && self.table().row_count() > 0
    }

    /// The key to draw on the board, if any.
    fn places(&self) -> Option<Places<'a>> {
        let table = self.table();
        // Curves over the steps give each column of values a panel of its own.
        if table.values().len() > 1 && self.steps.len() > 1 {
            return None;
        }
        let starts = table.key(KeyRole::Start);
        let order = match table.key(KeyRole::Fate) {
            // A few fates make a panel each, over the starts.
            Some(fates) if first_cells(fates, MOST_PANELS).len() < MOST_PANELS => [starts, Some(fates)],
            fates => [fates.or(table.key(KeyRole::State)), starts],
        };
        order.into_iter().flatten().find_map(|key| self.as_places(key))
    }

    /// `None` if the key has no cells, or they would read better as bars or as curves over the steps.
    fn as_places(&self, key: &'a KeyColumn) -> Option<Places<'a>> {
        let cells = first_cells(key, PENS + 1);
        let axes = cells.iter().next()?.len();
        let fills_board = self.cells_on_board().is_some_and(|all| cells.len() as f64 >= FILLING_SHARE * all);
        let has_a_shape = fills_board || cells.len() > bars::MOST_SHOWN || key.role() == KeyRole::State;
        let is_better_over_steps = self.steps.len() > MOST_PANELS && cells.len() <= PENS;
        (has_a_shape && !is_better_over_steps).then_some(Places { cells: key, axes })
    }

    /// `None` for a chain or an endless board.
    fn cells_on_board(&self) -> Option<f64> {
        let axes = self.board?.bounds().into_iter();
        axes.map(|axis| axis.map(|cells| (cells.end() - cells.start()) as f64 + 1.0)).product()
    }
}
