//! Sums over all time on a tape, by elimination without subtraction (Grassmann, Taksar and Heyman, 1985).
//!
//! With the entries a between the states that a walk goes on from, the visits z from a start x solve
//!
//! ```text
//! (exit_k + sum_j a_kj) z_k = x_k + sum_i z_i a_ik,    i, j != k
//! ```
//!
//! The last state of a closed class to be eliminated has no pivot, and is called its home. What flows into it is the
//! chance of ending in that class, and the visits between two to it are its stationary measure.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use super::tape::{Entries, Tape};
use super::walkers::{Step, Walker};
use crate::budget::Budget;
use crate::formula::Wire;
use crate::matrix::{SparseBuilder, StrongComponents, Values, members};
use crate::ring::Attempt;

/// A state, as it was when it was eliminated.
struct Pivot {
    state: usize,
    /// Zero for a home.
    total: Wire,
    /// The share of each later state in what leaves it, and the entries from those into it.
    onward: Entries,
    inward: Entries,
}

pub(super) struct Factors(Vec<Pivot>);

/// The visits to each state, and the chance of ending in the class of each home.
pub(super) struct Visits {
    pub visits: Vec<Wire>,
    pub absorption: Vec<Wire>,
}

impl Factors {
    /// For the states that are `reached`. A `discount` is one more way to leave each.
    /// Some states, in ascending order, may be kept for `last`.
    pub(super) fn new(
        last: &[usize],
        step: Step,
        reached: &[bool],
        discount: Wire,
        tape: &mut Tape,
        budget: &Budget,
    ) -> Attempt<Self> {
        let size = reached.len();
        let mut exits = vec![discount; size];
        let mut rows = vec![BTreeMap::new(); size];
        let mut sources = vec![BTreeSet::new(); size];
        for from in members(reached) {
            for (to, entry) in step.row(from).filter(|&(to, _)| to != from) {
                if reached[to] {
                    rows[from].insert(to, entry);
                    sources[to].insert(from);
                } else {
                    exits[from] = tape.plus(exits[from], entry);
                }
            }
        }
        // Markowitz's rule takes the state that makes the fewest gates. A cost that has risen is queued again.
        let mut queue = BinaryHeap::from_iter(members(reached).map(|state| Reverse((0, state))));
        let mut pivots = Vec::new();
        while let Some(Reverse((queued, state))) = queue.pop() {
            let cost = rows[state].len() * sources[state].len();
            let rank = if last.binary_search(&state).is_ok() { usize::MAX } else { cost };
            if rank > queued {
                queue.push(Reverse((rank, state)));
                continue;
            }
            tape.reserve(cost as f64, budget)?;
            let row = std::mem::take(&mut rows[state]);
            let total = tape.sum(row.values().copied().chain([exits[state]]));
            let onward =
                Vec::from_iter(row.into_iter().map(|(to, entry)| (to as u32, tape.over(entry, total))));
            let leaving = if total == Wire::ZERO { Wire::ONE } else { tape.over(exits[state], total) };
            let mut inward = Vec::new();
            for from in std::mem::take(&mut sources[state]) {
                let entry = rows[from].remove(&state).expect("a source has an entry");
                inward.push((from as u32, entry));
                exits[from] = tape.mul_add(entry, leaving, exits[from]);
                for &(to, share) in onward.iter().filter(|&&(to, _)| to as usize != from) {
                    let sum = rows[from].entry(to as usize).or_insert(Wire::ZERO);
                    *sum = tape.mul_add(entry, share, *sum);
                    sources[to as usize].insert(from);
                }
            }
            for &(to, _) in &onward {
                sources[to as usize].remove(&state);
            }
            pivots.push(Pivot { state, total, onward, inward });
        }
        Ok(Self(pivots))
    }

    /// The visits to a closed class that the start can get to have no value.
    pub(super) fn solve(&self, start: &[Wire], tape: &mut Tape) -> Visits {
        let mut visits = start.to_vec();
        for Pivot { state, onward, .. } in &self.0 {
            for &(to, share) in onward {
                visits[to as usize] = tape.mul_add(visits[*state], share, visits[to as usize]);
            }
        }
        let mut absorption = vec![Wire::ZERO; start.len()];
        for Pivot { state, total, inward, .. } in self.0.iter().rev() {
            let from_others = tape.dot(&visits, inward);
            let inflow = tape.plus(visits[*state], from_others);
            visits[*state] = tape.over(inflow, *total);
            if *total == Wire::ZERO {
                absorption[*state] = inflow;
            }
        }
        Visits { visits, absorption }
    }

    /// For each state of a closed class, its home and its stationary chance.
    pub(super) fn stationary(&self, size: usize, tape: &mut Tape) -> Vec<(usize, Wire)> {
        let mut measure = vec![Wire::ZERO; size];
        let mut home_of = Vec::from_iter(0..size);
        let mut sums = vec![Wire::ZERO; size];
        for Pivot { state, total, inward, .. } in self.0.iter().rev() {
            let inflow = tape.dot(&measure, inward);
            measure[*state] = if *total == Wire::ZERO { Wire::ONE } else { tape.over(inflow, *total) };
            if let Some(&(from, _)) = inward.iter().find(|(from, _)| measure[*from as usize] != Wire::ZERO) {
                home_of[*state] = home_of[from as usize];
            }
            sums[home_of[*state]] = tape.plus(sums[home_of[*state]], measure[*state]);
        }
        home_of.into_iter().zip(measure).map(|(home, own)| (home, tape.over(own, sums[home]))).collect()
    }
}

/// Eliminates each class of the `reached` states by itself, and gives its last pivot.
pub(super) fn last_pivots(
    step: Step,
    reached: &[bool],
    shift: Wire,
    tape: &mut Tape,
    budget: &Budget,
) -> Attempt<Vec<Wire>> {
    /// A pivot this much smaller than the shift is mostly rounding.
    const VANISHING: f64 = 1e-6;
    let mut values = Values::default();
    let mut pattern = SparseBuilder::new();
    for (from, &is_reached) in reached.iter().enumerate() {
        if is_reached {
            step.row(from).for_each(|(to, _)| pattern.push(to as u32, 0));
        }
        pattern.end_row(&mut values);
    }
    let classes = StrongComponents::of(&pattern.finish(values.into()), reached);
    let outside = step.states.own as u32;
    let mut rows = vec![Vec::new(); step.rows.len()];
    for class in (0..classes.len()).map(|class| classes.get(class)) {
        let within = |to: usize| class.binary_search(&(to as u32)).map_or(outside, |_| to as u32);
        for &from in class {
            rows[from as usize].extend(step.row(from as usize).map(|(to, entry)| (within(to), entry)));
        }
    }
    let step = Step { rows: &rows, ..step };
    let Factors(mut pivots) = Factors::new(&[], step, reached, shift, tape, budget)?;

    // Where a move of about 0 joins two parts of a class, the pivot of the part that leads must come last.
    let doubles = tape.doubles();
    let vanishes =
        |pivot: &&Pivot| doubles[pivot.total.index()].abs() <= VANISHING * doubles[shift.index()].abs();
    let early = pivots.iter().filter(|pivot| !pivot.onward.is_empty()).filter(vanishes);
    let last = Vec::from_iter(BTreeSet::from_iter(early.map(|pivot| pivot.state)));
    if !last.is_empty() {
        Factors(pivots) = Factors::new(&last, step, reached, shift, tape, budget)?;
    }
    Ok(pivots.iter().filter(|pivot| pivot.onward.is_empty()).map(|pivot| pivot.total).collect())
}

/// The states that a walk goes on from, and that some walkers can get to.
pub(super) fn reached(step: Step, walkers: &[Walker]) -> Vec<bool> {
    let sources = walkers
        .iter()
        .flat_map(|walker| (0..walker.chances.len()).filter(|&state| walker.chances[state] != Wire::ZERO));
    let mut is_reached = vec![false; step.is_moving.len()];
    let mut pending = Vec::from_iter(sources);
    while let Some(state) = pending.pop() {
        if step.is_moving[state] && !std::mem::replace(&mut is_reached[state], true) {
            pending.extend(step.row(state).map(|(to, _)| to));
        }
    }
    is_reached
}
