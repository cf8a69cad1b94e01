//! Walks on which standing in the target or a lost state at step 0 does not count.
//!
//! Such a start gets a copy, which has its moves and is in neither set. Nothing enters the copy, so every
//! question is then asked as usual.

use std::ops::Range;
use std::sync::Arc;

use dashu_int::UBig;

use super::{Origin, Payments, Space, StateFormula, Walk};
use crate::budget::Budget;
use crate::matrix::{OUT, Sparse, SparseBuilder, members};
use crate::message::Notes;
use crate::model::chain::{Amounts, OwnReward};
use crate::number::Ratio;
use crate::operator::{Moves, Operator, Timetable};
use crate::{Number, Result, Set};

struct WithCopies {
    inner: Box<dyn Space>,
    layout: Layout,
}

/// The states come in blocks, each followed by the copies of its own. There is one block for each phase of a chain
/// whose rates change, and otherwise just one.
struct Layout {
    /// The number of states in a block, without the copies.
    block: u32,
    blocks: u32,
    /// The state of each copy within its block, in ascending order.
    originals: Vec<u32>,
}

impl Walk {
    /// The walk in which these states have copies to start in.
    pub(crate) fn with_start_copies(mut self, copied: &[bool], budget: &Budget) -> Result<Self> {
        let originals = Vec::from_iter(members(copied).map(|state| state as u32));
        if originals.is_empty() {
            return Ok(self);
        }
        let has_rates = self.rates.is_some();
        let timetable = self.operator.timetable.as_ref().filter(|_| has_rates);
        let block = timetable.map_or(copied.len(), |timetable| timetable.states);
        let layout = Layout { block: block as u32, blocks: (copied.len() / block) as u32, originals };
        let timetable = timetable.map(|timetable| Timetable {
            states: layout.stride() as usize,
            legs: timetable.legs.clone(),
            ..**timetable
        });
        let matrix = layout.matrix(&self.operator.rows(self.open(), budget)?, has_rates);
        let open =
            self.open().chunks(block).flat_map(|open| [open, &vec![true; layout.originals.len()]].concat());
        self.operator = Operator { moves: Moves::Sparse(matrix), ..self.operator.restricted(open.collect()) };
        self.operator.timetable = timetable.map(Arc::new).or(self.operator.timetable);
        self.rates = self.rates.map(|rates| layout.matrix(&rates, false));
        self.space = Box::new(WithCopies { inner: self.space, layout });
        Ok(Self { has_start_copies: true, ..self })
    }
}

impl Layout {
    fn stride(&self) -> u32 {
        self.block + self.originals.len() as u32
    }

    /// The new number of a state that was there before.
    fn moved(&self, state: u32) -> u32 {
        if state == OUT { OUT } else { state / self.block * self.stride() + state % self.block }
    }

    fn copy_of(&self, state: u32) -> Option<u32> {
        let copy = self.originals.binary_search(&(state % self.block)).ok()?;
        Some(state / self.block * self.stride() + self.block + copy as u32)
    }

    /// Where a walker that starts in a state is.
    fn start_in(&self, state: u32) -> u32 {
        self.copy_of(state).unwrap_or(self.moved(state))
    }

    /// The earlier number of a state, or of what it is a copy of.
    fn original(&self, state: usize) -> usize {
        let own = state as u32 % self.stride();
        let own = own.checked_sub(self.block).map_or(own, |copy| self.originals[copy as usize]);
        (state as u32 / self.stride() * self.block + own) as usize
    }

    /// With rates, staying put is no move, so a walker that `waits` stays in its copy.
    fn matrix(&self, matrix: &Sparse, waits: bool) -> Sparse {
        let mut built = SparseBuilder::new();
        for row in 0..self.blocks * self.stride() {
            let original = self.original(row as usize);
            let may_wait = waits && row % self.stride() >= self.block;
            for (column, id) in matrix.row(original) {
                let stays = may_wait && column != OUT && column % self.block == original as u32 % self.block;
                built.push(if stays { self.start_in(column) } else { self.moved(column) }, id);
            }
            built.starts.push(built.columns.len() as u32);
        }
        if waits {
            built.sort_rows();
        }
        built.finish(matrix.values.clone())
    }

    /// Renumbers the states of some items, and adds those of the copies.
    fn with_copies<T: Clone>(&self, mut items: Vec<T>, state: impl Fn(&mut T) -> &mut u32) -> Vec<T> {
        let copied = |mut item: T| {
            *state(&mut item) = self.copy_of(*state(&mut item))?;
            Some(item)
        };
        let copies = Vec::from_iter(items.iter().cloned().filter_map(copied));
        items.iter_mut().for_each(|item| *state(item) = self.moved(*state(item)));
        items.extend(copies);
        items
    }
}

impl Space for WithCopies {
    fn indices(&self, set: &Set, origin: Origin) -> Result<Vec<u32>> {
        let states = self.inner.indices(set, origin)?;
        let ends_walks = [Origin::TARGET, Origin::LOST, Origin::GIVEN].contains(&origin);
        let mut states = match ends_walks {
            true => states.into_iter().map(|state| self.layout.moved(state)).collect(),
            false => self.layout.with_copies(states, |state| state),
        };
        states.sort();
        Ok(states)
    }

    fn keys(&self, set: &Set, origin: Origin, budget: &Budget) -> Result<Vec<i64>> {
        self.inner.keys(set, origin, budget)
    }

    fn keys_of(&self, live: &[bool], budget: &Budget) -> Result<Vec<i64>> {
        let mut originals = vec![false; (self.layout.block * self.layout.blocks) as usize];
        members(live).for_each(|state| originals[self.layout.original(state)] = true);
        self.inner.keys_of(&originals, budget)
    }

    fn index(&self, key: &[i64]) -> Option<usize> {
        self.inner.index(key).map(|state| self.layout.start_in(state as u32) as usize)
    }

    fn observe(&self, key: &[i64]) -> Vec<(usize, Ratio)> {
        let states = self.inner.observe(key).into_iter().map(|(state, weight)| (state as u32, weight));
        let states = self.layout.with_copies(states.collect(), |(state, _)| state);
        states.into_iter().map(|(state, weight)| (state as usize, weight)).collect()
    }

    fn spread(&self, set: &Set, origin: Origin) -> Result<Vec<(u32, UBig)>> {
        let spread = self.inner.spread(set, origin)?.into_iter();
        Ok(spread.map(|(state, walkers)| (self.layout.start_in(state), walkers)).collect())
    }

    fn push_key(&self, index: usize, keys: &mut Vec<i64>) {
        self.inner.push_key(self.layout.original(index), keys);
    }

    fn size(&self, index: usize) -> UBig {
        self.inner.size(self.layout.original(index))
    }

    fn items(&self, set: &Set) -> Result<Vec<(Set, Option<Number>)>> {
        self.inner.items(set)
    }

    fn is_everything(&self, _: &Set) -> bool {
        false
    }

    fn shared(&self, sets: [(&Set, Origin); 2]) -> Result<Option<String>> {
        self.inner.shared(sets)
    }

    fn default_start(&self) -> Result<Set> {
        self.inner.default_start()
    }

    fn lost_anyway(&self, absorbing: bool, notes: &mut Notes) -> Option<Set> {
        self.inner.lost_anyway(absorbing, notes)
    }

    fn own_reward(&self, name: &str) -> Option<&OwnReward> {
        self.inner.own_reward(name)
    }

    fn payments(&self, amounts: &Amounts, steps: Range<u128>) -> Payments {
        let Payments { states, mut moves } = self.inner.payments(amounts, steps);
        moves.iter_mut().for_each(|(_, to, _)| *to = self.layout.moved(*to));
        Payments {
            states: self.layout.with_copies(states, |(state, _)| state),
            moves: self.layout.with_copies(moves, |(from, ..)| from),
        }
    }

    fn splits_states(&self) -> bool {
        self.inner.splits_states()
    }

    fn reward_names(&self) -> Vec<String> {
        self.inner.reward_names()
    }

    fn label_names(&self) -> Vec<String> {
        self.inner.label_names()
    }

    fn formula(&self, text: &str) -> Result<StateFormula<'_>> {
        self.inner.formula(text)
    }

    fn raster_values(&self, set: &Set, origin: Origin) -> Result<Option<Vec<(u32, Number)>>> {
        let start_in_copy = |(state, value)| (self.layout.start_in(state), value);
        Ok(self.inner.raster_values(set, origin)?.map(|values| match origin == Origin::START {
            true => values.into_iter().map(start_in_copy).collect(),
            false => self.layout.with_copies(values, |(state, _)| state),
        }))
    }
}
