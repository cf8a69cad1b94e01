//! Several chains on the same states, collected side by side.

use crate::model::chain::Count;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ChainBuilder;
use super::entries::Entries;
use crate::Result;
use crate::matrix::SparseBuilder;
use crate::model::Names;
use crate::model::chain::{Chain, Extras};

/// The scenarios in the order in which they were first named. The builder itself holds the open one's entries.
#[derive(Clone, Default)]
pub(super) struct Scenarios {
    parked: Vec<Parked>,
    position_of: FxHashMap<String, usize>,
    open: usize,
    /// How many steps the other scenarios have between them.
    pub parked_phases: usize,
}

#[derive(Clone, Default)]
struct Parked {
    name: String,
    steps: BTreeMap<u64, Entries>,
    lines: Vec<u32>,
    counts: Vec<Count>,
}

impl Scenarios {
    pub(super) fn is_empty(&self) -> bool {
        self.parked.is_empty()
    }
}

impl ChainBuilder {
    /// Puts the transitions that follow in a scenario. Any that came before the first call are in the first.
    /// States, labels and rewards belong to all the scenarios.
    ///
    /// ```
    /// # use kstep::*;
    /// let mut builder = ChainBuilder::numbered(0);
    /// let one = builder.weight(&Number::ONE)?;
    /// for (scenario, to) in [("calm", 0), ("storm", 1)] {
    ///     builder.scenario(scenario)?;
    ///     builder.add(0, to, one)?;
    /// }
    /// assert!(builder.build()?.scenarios().eq(["calm", "storm"]));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn scenario(&mut self, name: &str) -> Result<()> {
        let scenarios = &mut self.scenarios;
        let known = scenarios.position_of.get(name).copied();
        let position = known.unwrap_or(scenarios.parked.len());
        if known.is_none() {
            scenarios.position_of.insert(name.into(), position);
            scenarios.parked.push(Parked { name: name.into(), ..Parked::default() });
        }
        if position != scenarios.open {
            self.park();
            self.unpark(position);
        }
        if known.is_none() { self.check_size(self.names.len()) } else { Ok(()) }
    }

    fn park(&mut self) {
        let steps = self.take_steps();
        self.scenarios.parked_phases += steps.len();
        let parked = &mut self.scenarios.parked[self.scenarios.open];
        parked.steps = steps;
        parked.lines = std::mem::take(&mut self.extras.lines);
        parked.counts = std::mem::take(&mut self.extras.counts);
    }

    fn unpark(&mut self, position: usize) {
        let parked = &mut self.scenarios.parked[position];
        self.other_steps = std::mem::take(&mut parked.steps);
        self.extras.lines = std::mem::take(&mut parked.lines);
        self.extras.counts = std::mem::take(&mut parked.counts);
        self.scenarios.parked_phases -= self.other_steps.len();
        self.scenarios.open = position;
        if let Some(entries) = self.other_steps.remove(&self.step) {
            self.open = entries;
        }
    }

    /// Gives each of the numbered states the number that `state_of` has for it. Those that get one number
    /// become one state. There must be no labels or rewards yet.
    #[doc(hidden)]
    pub fn merge_states(&mut self, state_of: &[usize]) {
        let count = state_of.iter().max().map_or(0, |last| last + 1);
        let values = &mut self.values;
        let mut renumber = |entries: &mut Entries| {
            *entries = std::mem::replace(entries, Entries::new()).renumbered(state_of, values);
        };
        renumber(&mut self.open);
        let parked = self.scenarios.parked.iter_mut().map(|parked| (&mut parked.steps, &mut parked.lines));
        for (steps, lines) in parked.chain([(&mut self.other_steps, &mut self.extras.lines)]) {
            steps.values_mut().for_each(&mut renumber);
            let old_lines = std::mem::replace(lines, vec![0; count]);
            for (&state, line) in state_of.iter().zip(old_lines).filter(|&(_, line)| line > 0) {
                lines[state] = line;
            }
        }
        let parked = self.scenarios.parked.iter_mut().flat_map(|parked| &mut parked.counts);
        for end in parked.chain(&mut self.extras.counts).flat_map(|seen| [&mut seen.from, &mut seen.to]) {
            *end = state_of.get(*end as usize).map_or(*end, |&state| state as u32);
        }
        self.names = Names::Numbered { first: 0, count };
    }

    pub(super) fn build_scenarios(mut self) -> Result<Chain> {
        self.park();
        self.extras.sort_sets();
        let parked = std::mem::take(&mut self.scenarios.parked);
        let finish = |Parked { name, steps, lines, counts }| (name, self.finish_steps(steps), lines, counts);
        let finished: Vec<_> = parked.into_iter().map(finish).collect();

        let names = Arc::new(self.names.clone());
        let values = Arc::new(std::mem::take(&mut self.values));
        let same_states: Vec<u32> = (0..names.len() as u32).collect();
        // A method converts every value of its matrix, so none of another scenario's may be among them.
        let with_own_values =
            |matrix: SparseBuilder| matrix.finish(values.clone()).mapped(0..names.len(), &same_states);
        let mut scenarios = Vec::new();
        for (name, steps, lines, counts) in finished {
            let (phases, notes) = self.phases(steps, &lines, Some(&name), with_own_values)?;
            let mut extras = Extras { lines, counts, ..self.extras.clone() };
            extras.notes.extend(notes);
            scenarios.push((name, Chain::of(names.clone(), phases, extras, Vec::new())));
        }
        Ok(Chain::of(names, Vec::new(), self.extras, scenarios))
    }
}
