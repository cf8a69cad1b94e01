//! From an answer to a chart: which kind suits it, and what goes where.

mod along_line;
mod decimal;
mod entry;
mod over_board;
mod over_steps;
mod words;

use std::collections::{HashMap, HashSet};

use kstep::{Answer, Board, Error, Numbers, Query, Question, Result};

use crate::chart::bars::{self, Bars};
use crate::chart::legend::PENS;
use crate::draw::Scene;
use decimal::decimal;
use entry::{Entry, Key, Place};

/// The most panels of a heat map.
const MOST_PANELS: usize = 12;

/// An answer, and what is known of how it came about.
struct Subject<'a> {
    answer: &'a Answer,
    query: &'a Query,
    board: Option<&'a Board>,
    /// The steps that have rows, in ascending order; empty if the table has no such column.
    steps: Vec<u64>,
}

pub(crate) fn scene(answer: &Answer, query: &Query, board: Option<&Board>) -> Result<Scene> {
    if let Some(reason) = why_not_drawable(answer, query) {
        return Err(Error::input(reason));
    }
    let subject = Subject { answer, query, board, steps: distinct_steps(answer) };
    Ok(match subject.place() {
        Some((place, 2)) => subject.over_board(place)?.lay_out(),
        Some((place, 1)) => subject.along_line(place).lay_out(),
        _ if subject.steps.len() > 1 => subject.over_steps().lay_out(),
        _ => subject.bars().lay_out(),
    })
}

fn why_not_drawable(answer: &Answer, query: &Query) -> Option<&'static str> {
    Some(match answer.question() {
        Question::Recurrence => {
            "a recurrence has no picture; plot `count` with a range such as --steps 0..20"
        }
        Question::Lump => "classes of states have no picture; leave the option out",
        _ if matches!(query.get_numbers(), Numbers::Mod(_)) => {
            "residues say nothing of size, so they have no picture; leave out --mod"
        }
        _ if answer.value().is_none() => return None,
        Question::Lifetime => {
            "the answer is a single number; add --each for every start, or --stat mean,median,q0.95"
        }
        Question::Longrun => "the answer is a single number; add --each for every start, or leave out --to",
        _ => {
            "the answer is a single number; give a range such as --steps 0..20, or add --each for every start"
        }
    })
}

fn distinct_steps(answer: &Answer) -> Vec<u64> {
    let mut steps = Vec::new();
    for step in answer.table().rows().map_while(|row| row.step()) {
        if steps.last() != Some(&step) {
            steps.push(step);
        }
    }
    steps.sort_unstable();
    steps.dedup();
    steps
}

impl<'a> Subject<'a> {
    fn entries(&self) -> impl Iterator<Item = Entry<'a>> + Clone + use<'a> {
        entry::entries(self.answer.table())
    }

    fn has_starts(&self) -> bool {
        self.answer.table().rows().next().is_some_and(|row| row.start().is_some())
    }

    fn has_hazard(&self) -> bool {
        entry::has_hazard(self.answer.table())
    }

    /// Whether the table lists states, and leaves out those of probability zero.
    fn is_distribution(&self) -> bool {
        matches!(self.answer.question(), Question::At | Question::Longrun) && self.query.get_to().is_none()
    }

    /// Which cells to draw where they lie, if any, and how many axes they have.
    fn place(&self) -> Option<(Place, usize)> {
        if self.has_hazard() && self.steps.len() > 1 {
            return None;
        }
        let board_cells = self.board.and_then(|board| {
            let lengths = board
                .bounds()
                .into_iter()
                .map(|axis| axis.map(|cells| (cells.end() - cells.start()) as f64 + 1.0));
            lengths.product::<Option<f64>>()
        });
        let suits = |place: Place| {
            let cells = self.first_cells(place, PENS + 1);
            let fills_board = board_cells.is_some_and(|all| 4.0 * cells.len() as f64 >= all);
            let has_a_shape = fills_board
                || cells.len() > bars::MOST_SHOWN
                || (place == Place::State && self.is_distribution());
            let is_better_over_steps = self.steps.len() > MOST_PANELS && cells.len() <= PENS;
            let axes = cells.iter().next()?.len();
            (has_a_shape && !is_better_over_steps).then_some((place, axes))
        };
        // A few fates make a panel each, over the starts.
        let has_few_fates =
            !self.is_distribution() && self.first_cells(Place::State, MOST_PANELS).len() < MOST_PANELS;
        let order = if has_few_fates { [Place::Start, Place::State] } else { [Place::State, Place::Start] };
        order.into_iter().find_map(suits)
    }

    /// The distinct cells of the table, up to `most` of them.
    fn first_cells(&self, place: Place, most: usize) -> HashSet<&'a [i64]> {
        let mut cells = HashSet::new();
        let cells_of = |entry: Entry<'a>| entry.key.split(place).0;
        let has_column =
            if place == Place::Start { self.has_starts() } else { self.last_key_header().is_some() };
        for cell in self.entries().take_while(|_| has_column).filter_map(cells_of) {
            if cells.insert(cell) && cells.len() == most {
                break;
            }
        }
        cells
    }

    fn bars(&self) -> Bars {
        let mut heading = self.heading();
        let values: Vec<_> = self.entries().map(|entry| decimal(entry.value)).collect();
        if values.is_empty() {
            heading.details.push("Every walker is lost.".to_owned());
        }
        let chosen = bars::choose(&values, &mut heading);
        let keys: HashMap<_, _> =
            self.entries().map(|entry| entry.key).enumerate().filter(|(i, _)| chosen.contains(i)).collect();
        let name = |key: Key| {
            // The one step is in the title, and is repeated only if the bar has no other name.
            let without_step = Key { step: None, ..key };
            if without_step == Key::default() { key.name() } else { without_step.name() }
        };
        let bars = chosen.iter().map(|i| (name(keys[i]), values[*i])).collect();
        Bars { heading, quantity: self.quantity(), names_title: self.names_title(), bars }
    }
}
