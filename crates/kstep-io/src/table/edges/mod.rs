//! Edge tables: a line for each transition. They stream, however long they are.

mod doubts;
mod groups;
mod joins;
mod strays;

use kstep::{ChainBuilder, Error, Number, Result, Rows, Weight, input_error};

use super::amount::{Amount, OFF_DIAGONAL, Reading, Spelling, is_residue};
use super::layout::EdgePlan;
use super::names::Names;
use super::origin::Origin;
use super::pending::{LOSS, Label, PendingChain, Twins, add_move, rows_sum_to_one};
use super::reader::{Footer, Table};
use super::row::Row;
use super::scenarios;
use super::setup::{Meter, new_builder, read_step, read_time};
use super::stray::Form;
use super::text;
use crate::ReadOptions;
use crate::cache::Cache;
use groups::Groups;
use joins::{Joined, Uses};

/// Zeros fill no memory, so nothing else would stop an endless file of them.
const MOST_ZEROS_RUNNING: u32 = 10_000_000;
/// What the chain of one step takes, however small it is.
const BYTES_A_STEP: usize = 1000;
const BYTES_A_STATE: usize = 60;
const BYTES_A_WAITING_LINE: usize = 100;

#[derive(Clone, Copy)]
enum Entry {
    Sure(Weight),
    /// The position of an amount that is ambiguous or negative.
    Waiting(usize),
}

/// A line that waits for the end of the table, which tells what its amount means.
struct Waiting {
    scenario: Option<usize>,
    phase: Phase,
    from: usize,
    to: usize,
    amount: usize,
}

/// From when a line holds.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Phase {
    Step(u64),
    Time(Number),
}

impl Phase {
    fn open(&self, builder: &mut ChainBuilder) -> Result<()> {
        match self {
            Self::Step(step) => builder.step(*step),
            Self::Time(time) => builder.time(time),
        }
    }

    fn is_first(&self) -> bool {
        matches!(self, Self::Step(0)) || matches!(self, Self::Time(time) if time.is_zero())
    }
}

struct Edges<'a> {
    plan: EdgePlan,
    origin: Origin,
    builder: ChainBuilder,
    names: Names,
    uses: Vec<Uses>,
    is_undirected: bool,
    scenario_column: Option<usize>,
    scenarios: Names,
    groups: Groups,
    lines: u64,
    /// In a frame, the cell in which each state was first met.
    labels: Vec<Label>,
    spelling: Spelling,
    entries: Cache<Entry>,
    phases: Cache<Phase>,
    zero: Weight,
    one: Weight,
    zeros_running: u32,

    amounts: Vec<Amount>,
    waiting: Vec<Waiting>,
    last_from: usize,
    /// The lines on which the last two states were first met.
    newest_lines: [u64; 2],
    /// The row just above the data.
    header: Row,
    meter: Meter<'a>,
}

pub(super) fn read(mut table: Table, mut plan: EdgePlan, options: &ReadOptions) -> Result<PendingChain> {
    let least = plan.weight.unwrap_or(0).max(plan.from).max(plan.to) + 1;
    table.skip(plan.skip, Form { least, most: plan.width, numbers: plan.weight.into_iter().collect() });
    if options.transpose {
        std::mem::swap(&mut plan.from, &mut plan.to);
    }
    plan.has_rates |= options.continuous;
    let rule = options.rows.unwrap_or(if plan.weight.is_some() || plan.has_rates {
        Rows::Check
    } else {
        Rows::Scale
    });
    let mut edges = Edges::new(&table, plan, rule, options)?;
    let mut row = Row::default();
    let mut footer = Footer::default();
    while table.next(&mut row)? {
        let from = edges.names.find_near(row.get(edges.plan.from), edges.last_from);
        if from.is_none() && edges.is_units(&row) {
            table.pass_label(&row)?;
            continue;
        } else if from.is_none() && edges.could_be_footer(&row) && footer.hold(&row) {
            continue;
        } else if !footer.is_empty() {
            footer.release().iter().try_for_each(|row| edges.add(row, None))?;
        }
        edges.add(&row, from)?;
        if let EdgePlan { from, to, weight: Some(weight), step: None, time: None, width: 3, .. } = edges.plan
            && from.max(to).max(weight) < 3
            && !edges.is_undirected
        {
            table.offer_triples(|cells, line| {
                edges.add_familiar([cells[from], cells[to], cells[weight]], line)
            })?;
        }
    }
    let notes = table.finish(&footer, |name| edges.names.find(name).is_some())?;
    for note in notes.into_iter().chain(edges.note_on_last(table.last_line(), rule)) {
        edges.builder.note(note);
    }
    edges.finish(rule)
}

impl<'a> Edges<'a> {
    fn new(table: &Table, plan: EdgePlan, rule: Rows, options: &'a ReadOptions) -> Result<Self> {
        let mut builder = new_builder(ChainBuilder::numbered(0), table, &plan.notes, options);
        builder.rows(rule);
        if plan.has_rates {
            builder.continuous();
        }
        Ok(Self {
            groups: Groups::new(plan.groups.clone()),
            plan,
            origin: table.origin.clone(),
            zero: builder.weight(&Number::ZERO)?,
            one: builder.weight(&Number::ONE)?,
            builder,
            names: Names::default(),
            uses: Vec::new(),
            is_undirected: options.undirected,
            scenario_column: table.scenario_column,
            scenarios: Names::default(),
            lines: 0,
            labels: Vec::new(),
            spelling: Spelling::new(table.origin.separator),
            entries: Cache::new(),
            phases: Cache::new(),
            zeros_running: 0,
            amounts: Vec::new(),
            waiting: Vec::new(),
            last_from: usize::MAX,
            newest_lines: [0; 2],
            header: table.titles().last().cloned().unwrap_or_default(),
            meter: Meter::new(&table.origin.name, options),
        })
    }

    /// Adds an edge if its states and its entry have all been met before, and the entry is above zero.
    #[inline(always)]
    fn add_familiar(&mut self, [from, to, entry]: [&[u8]; 3], line: u64) -> Result<bool> {
        let (Some(from), Some(to), Some(&Entry::Sure(weight))) =
            (self.names.find_near(from, self.last_from), self.names.find(to), self.entries.known(entry))
        else {
            return Ok(false);
        };
        if weight == self.zero {
            return Ok(false);
        } else if from != self.last_from {
            self.builder.source_line(from, line)?;
            self.uses[from].is_left = true;
        }
        self.uses[to].is_entered = true;
        self.lines += 1;
        self.last_from = from;
        self.zeros_running = 0;
        self.builder.add(from, to, weight).map(|()| true).map_err(|error| error.within(&self.origin.name))
    }

    #[inline]
    fn add(&mut self, row: &Row, known_from: Option<usize>) -> Result<()> {
        if self.is_ragged(row) {
            return Err(self.origin.ragged(row, self.plan.width));
        }
        let from = known_from.map_or_else(|| self.new_state(row, self.plan.from), Ok)?;
        let to = match self.names.find(row.get(self.plan.to)) {
            Some(to) => to,
            None if self.origin.is_loss(row.get(self.plan.to)) => LOSS,
            None => self.new_state(row, self.plan.to)?,
        };
        let scenario = self.scenario_column.map(|column| self.open_scenario(row, column)).transpose()?;
        let own_phase = self.open_phase(row)?;
        let is_new_row = from != self.last_from || own_phase.is_some() || scenario.is_some();
        let phase = own_phase.unwrap_or(Phase::Step(0));
        if phase.is_first() && is_new_row {
            self.builder.source_line(from, row.line)?;
        }
        self.last_from = from;
        self.lines += 1;
        let entry = match self.plan.weight {
            Some(column) => {
                self.groups.add((scenario, &phase, from), to, row, column);
                self.entry(row, column, from == to)?
            }
            None => Entry::Sure(self.one),
        };
        let way_back = (self.is_undirected && to != from && to != LOSS).then_some((to, from));
        for (from, to) in [(from, to)].into_iter().chain(way_back) {
            self.uses[from].is_left = true;
            if let Some(uses) = self.uses.get_mut(to) {
                uses.is_entered = true;
            }
            if let Some(column) = self.plan.count.filter(|&column| !row.get(column).is_empty()) {
                self.builder.count(from, (to != LOSS).then_some(to), self.count(row.get(column)))?;
            }
            match entry {
                Entry::Sure(weight) => add_move(&mut self.builder, from, to, weight)
                    .map_err(|error| error.within(&self.origin.name))?,
                Entry::Waiting(amount) => {
                    self.waiting.push(Waiting { scenario, phase: phase.clone(), from, to, amount });
                    self.meter.add(BYTES_A_WAITING_LINE)?;
                }
            }
        }
        Ok(())
    }

    /// Only draws need a count, so one that cannot be read for sure is NaN, and is left for them to refuse.
    fn count(&self, cell: &[u8]) -> f64 {
        match Spelling::new(self.origin.separator).read(cell, String::new) {
            Ok(Amount::Sure(count)) => count.to_f64(),
            _ => f64::NAN,
        }
    }

    /// Tells the builder a row's step or time, if the table has such a column.
    #[inline]
    fn open_phase(&mut self, row: &Row) -> Result<Option<Phase>> {
        let Self { plan, origin, meter, .. } = self;
        let Some(column) = plan.step.or(plan.time.filter(|_| plan.has_rates)) else { return Ok(None) };
        let read = || {
            meter.add(BYTES_A_STEP)?;
            match plan.step {
                Some(_) => read_step(row, column, origin).map(Phase::Step),
                None => read_time(row, column, origin).map(Phase::Time),
            }
        };
        let phase = self.phases.get(row.get(column), read)?;
        phase.open(&mut self.builder).map(|()| Some(phase.clone()))
    }

    /// Tells the builder a row's scenario, and gives its number.
    fn open_scenario(&mut self, row: &Row, column: usize) -> Result<usize> {
        let scenario = match self.scenarios.find(row.aside()) {
            Some(known) => known,
            None => self.scenarios.add(&scenarios::name_in(row, column, &self.origin)?)?,
        };
        self.builder.scenario(&self.scenarios.get(scenario)).map(|()| scenario)
    }

    #[inline]
    fn entry(&mut self, row: &Row, column: usize, is_loop: bool) -> Result<Entry> {
        let Self { origin, builder, spelling, amounts, .. } = self;
        // No row sum would show that it is missing.
        if self.plan.has_rates && !is_loop && row.get(column).is_empty() {
            return Err(Error::input("the rate is empty; fill it in, if only with 0")
                .within(origin.cell(row.line, column)));
        }
        let read = || match spelling.read(row.get(column), || origin.cell(row.line, column))? {
            Amount::Sure(number) if !number.is_negative() => builder.weight(&number).map(Entry::Sure),
            amount => {
                amounts.push(amount);
                Ok(Entry::Waiting(amounts.len() - 1))
            }
        };
        let mut entry = *self.entries.get(row.get(column), read)?;
        if let Entry::Waiting(amount) = entry
            && let Some(negative) = self.amounts[amount].negative()
        {
            let place = || self.origin.cell(row.line, column);
            if !is_loop || !self.plan.has_rates && is_residue(negative) {
                self.spelling.forgive(negative, OFF_DIAGONAL).map_err(|error| error.within(place()))?;
                entry = Entry::Sure(self.zero);
            } else if !self.plan.has_rates && self.plan.time.is_some() {
                return Err(input_error!(
                    "a negative entry suggests rates that change in time; use `continuous`"
                )
                .within(place()));
            } else {
                self.plan.has_rates = true;
            }
        }
        let is_zero = matches!(entry, Entry::Sure(weight) if weight == self.zero);
        self.zeros_running = if is_zero { self.zeros_running + 1 } else { 0 };
        if self.zeros_running > MOST_ZEROS_RUNNING {
            let fault = "10 million entries in a row are zero; leave out the lines of zeros";
            return Err(Error::limit(fault).within(self.origin.line(row.line)));
        }
        Ok(entry)
    }

    fn new_state(&mut self, row: &Row, column: usize) -> Result<usize> {
        let name = text::name(row.get(column));
        // With a column of entries, the header gives itself away by having no number.
        let is_heading = |at| row.text(at).eq_ignore_ascii_case(&self.header.text(at));
        if self.plan.weight.is_none()
            && self.plan.announced.is_none()
            && !name.is_empty()
            && is_heading(self.plan.from)
            && is_heading(self.plan.to)
        {
            return Err(
                Error::input("the header comes again; remove this line").within(self.origin.line(row.line))
            );
        }
        self.newest_lines = [self.newest_lines[1], row.line];
        self.origin.check_name(&name, row.line, column)?;
        let state = self.names.add(&name)?;
        self.uses.resize(self.names.len(), Uses::default());
        if let Some(view) = self.origin.view()
            && state == self.labels.len()
        {
            self.labels.push(Label::Cell { row: row.line as usize, column: view.frame_column(column) });
        }
        self.meter.add(2 * name.len() + BYTES_A_STATE)?;
        Ok(state)
    }

    /// The builder with the waiting lines added.
    fn completed(&self, mut builder: ChainBuilder, reading: Reading) -> Result<ChainBuilder> {
        for &Waiting { scenario, ref phase, from, to, amount } in &self.waiting {
            scenario.map(|scenario| builder.scenario(&self.scenarios.get(scenario))).transpose()?;
            phase.open(&mut builder)?;
            let entry = self.amounts[amount].value(reading);
            if entry.is_negative() {
                builder.add_diagonal(from, &entry)?;
            } else {
                let weight = builder.weight(&entry)?;
                add_move(&mut builder, from, to, weight)?;
            }
        }
        Ok(builder)
    }

    fn finish(mut self, rule: Rows) -> Result<PendingChain> {
        if self.names.len() == 0 {
            return Err(Error::input("there are no transitions below the header; add a line for each")
                .within(&self.origin.name));
        }
        if let Some(announced) = self.plan.announced.filter(|&announced| announced != self.lines) {
            let fault = format!(
                "the first line seems to announce {announced} edges, and {} follow; mend it, or if it is an edge, put the header from,to above it",
                self.lines
            );
            return Err(Error::input(fault).within(&self.origin.name));
        }
        let builder = std::mem::replace(&mut self.builder, ChainBuilder::named());
        let (reading, note) = self.spelling.settle(|| {
            let trial = self.completed(builder.clone(), Reading::Decimals).and_then(ChainBuilder::build);
            trial.is_ok_and(|chain| rows_sum_to_one(&chain, &|state| state)).then_some(Reading::Decimals)
        })?;
        let mut builder = self.completed(builder, reading)?;
        self.join_spellings(&mut builder, rule)?;
        builder.name_states((0..self.names.len()).map(|state| self.names.get(state)))?;
        if self.plan.weight.is_some() && !self.plan.has_rates {
            doubts::refuse_margin(&builder, &self.names, &self.uses, self.lines)
                .map_err(|error| error.within(&self.origin.name))?;
        }
        let twins = self.names.twins();
        let on_odd_name = doubts::note_on_odd_name(&self.names, &self.uses);
        let notes = [note, self.spelling.note_on_residue.take(), self.names.note_on(&twins), on_odd_name];
        for note in notes.into_iter().flatten() {
            builder.note(note);
        }
        let groups = if self.plan.has_rates { self.groups.find_among_rates() } else { self.groups.find() };
        doubts::question_sums(&mut builder, groups, &self.plan, rule);
        let twins = if rule == Rows::Check && !self.plan.has_rates { self.suspect(&twins) } else { None };
        Ok(PendingChain { builder, labels: self.labels, twins, choice: None })
    }

    fn join_spellings(&mut self, builder: &mut ChainBuilder, rule: Rows) -> Result<()> {
        let Some(Joined { names, uses, state_of, note }) = joins::find(&self.names, &self.uses, rule)? else {
            return Ok(());
        };
        builder.merge_states(&state_of);
        builder.note(note);
        if self.origin.is_frame() {
            let label = |state: usize| match self.names.find(names.get(state).as_bytes()) {
                Some(spelt_so) => self.labels[spelt_so].clone(),
                None => Label::Text(names.get(state).into()),
            };
            self.labels = (0..names.len()).map(label).collect();
        }
        self.names = names;
        self.uses = uses;
        Ok(())
    }

    fn suspect(&self, twins: &[(usize, usize)]) -> Option<Twins> {
        let slip = self.names.describe_twins(*twins.first()?);
        let fault = format!("{slip}, and the rows sum to 1 only if they are one state; spell them alike");
        Some(Twins {
            earlier: twins.iter().map(|&(first, second)| (second, first)).collect(),
            refusal: Error::input(fault).within(&self.origin.name),
        })
    }
}
