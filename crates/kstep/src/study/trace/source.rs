//! Where the numbers of a trace come from.

use super::tape::{Entries, Tape};
use crate::Chain;
use crate::formula::Wire;

/// For each state, the states entered in ascending order with their entries. One past the last state stands for
/// leaving the model.
pub(in crate::study) type Rows = Vec<Entries>;

/// Amounts for standing in states, and for moves. A move to no state stands for any.
#[derive(Clone, Default)]
pub(in crate::study) struct Amounts {
    pub standing: Entries,
    pub moving: Vec<(u32, Option<u32>, Wire)>,
}

/// Steps are asked for in ascending order. What has a default here is what only a model has.
pub(in crate::study) trait Source {
    /// A chain with the same states, labels and moves, which never changes.
    fn outline(&self) -> &Chain;

    /// The last step up to this one at which the moves may have changed.
    fn last_change(&self, step: u64) -> u64;

    fn moves(&mut self, step: u64, tape: &mut Tape) -> Rows;

    /// The same as [`Source::last_change`], for its rewards.
    fn last_change_of_amounts(&self, _step: u64) -> u64 {
        0
    }

    /// Whether it gives each step's term a weight of its own.
    fn has_weights(&self) -> bool {
        false
    }

    /// What one of its rewards pays, if the outline does not say.
    fn amounts(&mut self, _reward: &str, _step: u64, _tape: &mut Tape) -> Amounts {
        Amounts::default()
    }

    fn discount_rate(&mut self, _reward: &str, _tape: &mut Tape) -> Option<Wire> {
        None
    }

    /// The weights of its own start, if that is used.
    fn start(&mut self, _tape: &mut Tape) -> Option<Entries> {
        None
    }

    /// Its own weight of a step's term, if that is used.
    fn weight(&mut self, _step: u64, _tape: &mut Tape) -> Option<Wire> {
        None
    }

    /// Its own horizon in continuous time, if that is used.
    fn time(&mut self, _tape: &mut Tape) -> Option<Wire> {
        None
    }

    fn parameter(&mut self, _position: usize, _tape: &mut Tape) -> Wire {
        Wire::ZERO
    }
}
