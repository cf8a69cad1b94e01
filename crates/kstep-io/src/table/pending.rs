//! A chain that has been read, and whose states can still be given other names.
#![doc(hidden)]

use kstep::{Chain, ChainBuilder, Error, Result, Weight};
use rustc_hash::FxHashMap;

use super::sums::all_near_a_unit;
use crate::ReadOptions;

/// In place of a state entered: the walker is lost.
pub(super) const LOSS: usize = usize::MAX;

/// All that a table says of its chain.
pub struct PendingChain {
    pub(super) builder: ChainBuilder,
    /// Empty for a file.
    pub(super) labels: Vec<Label>,
    pub(super) twins: Option<Twins>,
    /// For a frame, the options that may choose among its scenarios.
    pub(super) choice: Option<ReadOptions>,
}

/// What a state of a frame is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Label {
    /// The value in a cell.
    Cell {
        /// 0 for the header.
        row: usize,
        /// 0 for the index.
        column: usize,
    },
    /// A name that no cell holds, such as `A` from `From A`.
    Text(String),
}

/// States whose names are so alike that they may be one.
pub(super) struct Twins {
    /// For the later of each two, the earlier.
    pub earlier: FxHashMap<usize, usize>,
    /// What to say if the rows sum to 1 only when they are one.
    pub refusal: Error,
}

impl PendingChain {
    /// What each state of a frame is, in order.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// Gives the states other names, in order.
    pub fn name_states(&mut self, names: &[String]) -> Result<()> {
        self.builder.name_states(names)
    }

    /// Finishes the chain.
    pub fn build(self) -> Result<Chain> {
        let chain = self.builder.build()?;
        if let Some(Twins { earlier, refusal }) = self.twins
            && !rows_sum_to_one(&chain, &|state| state)
            && rows_sum_to_one(&chain, &|state| earlier.get(&state).copied().unwrap_or(state))
        {
            return Err(refusal);
        }
        self.choice.map_or_else(|| Ok(chain.clone()), |options| chosen_scenario(chain.clone(), &options))
    }
}

/// The scenario that the options name. A lone one that they did not ask for is the chain itself.
pub(crate) fn chosen_scenario(chain: Chain, options: &ReadOptions) -> Result<Chain> {
    let lone = chain
        .scenarios()
        .next()
        .filter(|_| chain.scenarios().len() == 1 && options.by.is_none() && chain.definition().is_none());
    match options.scenario.as_deref().or(lone) {
        Some(name) => chain.scenario(name),
        None => Ok(chain.clone()),
    }
}

/// Adds a move to a state, or to [`LOSS`].
#[inline(always)]
pub(super) fn add_move(builder: &mut ChainBuilder, from: usize, to: usize, weight: Weight) -> Result<()> {
    if to == LOSS { builder.add_loss(from, weight) } else { builder.add(from, to, weight) }
}

/// Whether every row sums to about 1 or 100, once states are merged as `merged` says.
pub(super) fn rows_sum_to_one(chain: &Chain, merged: &dyn Fn(usize) -> usize) -> bool {
    if chain.scenarios().len() > 0 {
        let of_one = |name| chain.scenario(name).is_ok_and(|chain| rows_sum_to_one(&chain, merged));
        return chain.scenarios().all(of_one);
    }
    let mut sums: FxHashMap<(u64, usize), f64> = FxHashMap::default();
    for (step, from, _, weight) in chain.transitions() {
        *sums.entry((step, merged(from))).or_default() += weight.to_f64();
    }
    all_near_a_unit(sums.into_values())
}
