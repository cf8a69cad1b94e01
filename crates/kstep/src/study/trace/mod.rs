//! A question about a small chain as one long circuit, its tape, from some inputs to every value of the answer.
//!
//! Draws then run side by side through the tape, and the chain rule gives its derivatives. The steps are written out
//! for as long as anything changes; after that come squarings, a series, or an elimination.

mod elimination;
mod leaps;
mod of_model;
mod of_table;
mod payments;
mod readings;
mod source;
mod tail;
mod tape;
mod tracer;
mod walkers;

pub(super) use of_model::ModelSource;
pub(super) use of_table::{Change, TableSource, matrices};
use payments::Payer;
use readings::Reader;
pub(super) use readings::{Group, NOT_A_SUM, Reading};
use source::Source;
use tape::Entries;
pub(super) use tape::Tape;
use tracer::Tracer;
pub(super) use walkers::Payment;
use walkers::States;

use super::cells::Cells;
use crate::budget::Budget;
use crate::formula::Wire;
use crate::question::{Resolved, resolve};
use crate::ring::{Attempt, Failure};
use crate::{Query, Question};

/// What a tape is written for.
#[derive(Clone, Copy)]
pub(super) struct Purpose {
    /// Rates and times may be this many times their usual values.
    pub headroom: f64,
    /// What a series leaves out is below 2 to minus this.
    pub bits: usize,
    /// The input that holds the growth. The outputs are then the last pivots of the classes.
    pub root: Option<Wire>,
}

pub(super) struct Traced {
    /// The wire of each cell, for each column of values in turn. A quantile has none.
    pub outputs: Vec<Option<Wire>>,
    /// About how many steps or eliminations a rounding passes through.
    pub depth: f64,
    /// Whether a series was cut short.
    pub is_truncated: bool,
}

/// A question as the linear readings of some walks.
pub(super) struct Walks {
    pub resolved: Resolved,
    states: States,
    /// The weights of each start, which sum to 1.
    starts: Vec<Entries>,
    heads: Wire,
    pub groups: Vec<Group>,
}

impl Walks {
    pub(super) fn new(
        source: &mut dyn Source,
        query: &Query,
        cells: &Cells,
        tape: &mut Tape,
        budget: &Budget,
    ) -> Attempt<Self> {
        let outline = source.outline().clone();
        let resolved = resolve(query, &outline, budget)?;
        let listed = &resolved.starts;
        let of_start = |start: usize| {
            Vec::from_iter(
                listed.get(start).iter().map(|&(state, id)| (state, tape.exact(listed.values.ratio(id)))),
            )
        };
        let mut starts = Vec::from_iter((0..listed.len()).map(of_start));
        let mut heads = tape.exact(resolved.heads.clone());
        if let Some(own) = source.start(tape) {
            let total = tape.sum(own.iter().map(|&(_, weight)| weight));
            starts = vec![own.into_iter().map(|(state, weight)| (state, tape.over(weight, total))).collect()];
            heads = total;
        }
        if !query.variant.cohort || !query.question.spec().adds_up {
            heads = Wire::ONE;
        }

        let live = &resolved.alive.live;
        let is_passage = query.question == Question::Passage;
        let is_in_target = |state: usize| {
            resolved
                .target
                .as_ref()
                .map_or(is_passage || query.question == Question::Reach, |target| target[state])
        };
        let ends_walk = |&state: &u32| {
            (is_passage || query.variant.returning) && (!live[state as usize] || is_in_target(state as usize))
        };
        let mut copied = Vec::from_iter(starts.iter().flatten().map(|&(state, _)| state).filter(ends_walk));
        copied.sort_unstable();
        copied.dedup();
        let states = States { own: live.len(), copied, is_continuous: outline.is_continuous() };
        let reader = Reader {
            query,
            resolved: &resolved,
            states: &states,
            outline: &outline,
            tunnels: outline.tunnels(),
            levels: cells.last_levels(),
        };
        if query.question.spec().ends_at_target && cells.last_levels().is_some() {
            tape.reserve(states.len() as f64 * cells.len() as f64, budget)?;
        }
        let groups = reader.groups(source, tape)?;
        Ok(Self { resolved, states, starts, heads, groups })
    }

    /// What each reading of each group is paid by every step, unless that changes or a start has a copy.
    pub(super) fn steady_payments(
        &self,
        source: &mut dyn Source,
        query: &Query,
        tape: &mut Tape,
    ) -> Option<Vec<Vec<Vec<Payment>>>> {
        let mut payer = Payer::new(query, &self.resolved, &self.states, source, tape);
        let is_steady = self.states.copied.is_empty()
            && source.last_change(u64::MAX) == 0
            && payer.last_change(u64::MAX, source) == 0;
        is_steady.then(|| self.groups.iter().map(|group| payer.at(0, group, source, tape)).collect())
    }
}

/// Writes the whole question on the tape.
pub(super) fn trace(
    source: &mut dyn Source,
    query: &Query,
    cells: &Cells,
    purpose: Purpose,
    tape: &mut Tape,
    budget: &Budget,
) -> Attempt<Traced> {
    let walks = &Walks::new(source, query, cells, tape, budget)?;
    if walks.states.is_continuous && source.last_change(u64::MAX) > 0 {
        return Err(Failure::Declined("the rates change in time"));
    }
    match purpose.root {
        Some(root) => Tracer::new(walks, source, query, tape, budget)?.last_pivots(root),
        None if query.question == Question::Growth => Err(Failure::Declined(NOT_A_SUM)),
        None => Tracer::new(walks, source, query, tape, budget)?.run(purpose),
    }
}
