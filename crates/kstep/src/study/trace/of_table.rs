//! A chain of numbers as the source of a trace, with its entries drawn or shifted.

use rustc_hash::FxHashMap;

use super::source::{Rows, Source};
use super::tape::{Entries, Tape};
use crate::formula::Wire;
use crate::matrix::{OUT, Sparse};
use crate::model::chain::Tunnels;
use crate::{Chain, Result};

/// How the inputs of a tape change a chain.
pub(in crate::study) enum Change {
    /// For each phase and each of its entries, the input that takes its place. Rows of probabilities are then scaled.
    Drawn(Vec<Vec<Option<Wire>>>),
    /// For each move between two of the user's states, an input that is 0 and is added to it.
    Shifted(FxHashMap<[u32; 2], Wire>),
}

pub(in crate::study) struct TableSource<'a> {
    chain: &'a Chain,
    outline: Chain,
    tunnels: Tunnels,
    change: Change,
}

/// The probabilities of each phase, or its rates.
pub(in crate::study) fn matrices(chain: &Chain) -> Result<Vec<&Sparse>> {
    match chain.is_continuous() {
        true => Ok(chain.0.phases.iter().map(|phase| &phase.matrix).collect()),
        false => Ok(chain.probabilities()?.matrices.iter().collect()),
    }
}

impl<'a> TableSource<'a> {
    pub(in crate::study) fn new(chain: &'a Chain, change: Change) -> Result<Self> {
        matrices(chain)?;
        Ok(Self { chain, outline: chain.with_every_move(), tunnels: chain.tunnels(), change })
    }

    fn phase(&self, step: u64) -> usize {
        self.chain.0.phases.partition_point(|phase| phase.step <= step) - 1
    }

    /// A row's loop gives way, or else its other entries do, in proportion. For rates, nothing does.
    fn shift(&self, from: usize, entries: &mut Entries, shifts: &FxHashMap<[u32; 2], Wire>, tape: &mut Tape) {
        let owner = |state: u32| if state == OUT { OUT } else { self.tunnels.owner(state as usize) as u32 };
        let from = owner(from as u32);
        let own = Vec::from_iter(
            entries.iter().map(|&(to, _)| shifts.get(&[from, owner(to)]).copied().unwrap_or(Wire::ZERO)),
        );
        let mut taken = vec![Wire::ZERO; entries.len()];
        match entries.iter().position(|&(to, _)| owner(to) == from) {
            _ if self.chain.is_continuous() => {}
            Some(staying) => taken[staying] = tape.sum(own.iter().copied()),
            None if entries.len() == 1 => return,
            None => {
                let mut shares = Vec::new();
                for (&(_, entry), &shift) in entries.iter().zip(&own) {
                    let others = tape.minus(Wire::ONE, entry);
                    shares.push(tape.over(shift, others));
                }
                let total = tape.sum(shares.iter().copied());
                for (position, &(_, entry)) in entries.iter().enumerate() {
                    let by_others = tape.minus(total, shares[position]);
                    taken[position] = tape.times(entry, by_others);
                }
            }
        }
        for (position, (_, entry)) in entries.iter_mut().enumerate() {
            let raised = tape.plus(*entry, own[position]);
            *entry = tape.minus(raised, taken[position]);
        }
    }
}

impl Source for TableSource<'_> {
    fn outline(&self) -> &Chain {
        &self.outline
    }

    fn last_change(&self, step: u64) -> u64 {
        self.chain.0.phases[self.phase(step)].step
    }

    fn moves(&mut self, step: u64, tape: &mut Tape) -> Rows {
        let phase = self.phase(step);
        let given = &self.chain.0.phases[phase].matrix;
        let matrix = matrices(self.chain).expect("they were made with the source")[phase];
        let mut rows = Vec::with_capacity(matrix.size());
        for from in 0..matrix.size() {
            let drawn = match &self.change {
                Change::Drawn(inputs) => {
                    inputs[phase][given.span(from)].iter().copied().collect::<Option<Vec<Wire>>>()
                }
                Change::Shifted(_) => None,
            };
            let mut entries = match drawn.filter(|drawn| !drawn.is_empty()) {
                Some(drawn) => {
                    let total =
                        if self.chain.is_continuous() { Wire::ONE } else { tape.sum(drawn.iter().copied()) };
                    given
                        .targets(from)
                        .iter()
                        .zip(drawn)
                        .map(|(&to, input)| (to, tape.over(input, total)))
                        .collect()
                }
                None => {
                    Vec::from_iter(matrix.row(from).map(|(to, id)| (to, tape.exact(matrix.values.ratio(id)))))
                }
            };
            if let Change::Shifted(shifts) = &self.change {
                self.shift(from, &mut entries, shifts, tape);
            }
            entries.iter_mut().for_each(|(to, _)| *to = (*to).min(matrix.size() as u32));
            rows.push(entries);
        }
        rows
    }
}
