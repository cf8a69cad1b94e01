//! The way between the user's states and those of a walk.

use std::ops::Range;

use dashu_int::UBig;

use super::Roamer;
use crate::budget::Budget;
use crate::formula::Quantity;
use crate::message::{Message, Notes, ToMessage};
use crate::model::chain::{Amounts, OwnReward};
use crate::number::Ratio;
use crate::{Number, Result, Set};

/// Where a set was named: the template that is put before an error about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Origin(pub &'static str);

impl Origin {
    pub(crate) const START: Self = Self("`from`");
    pub(crate) const TARGET: Self = Self("`to`");
    pub(crate) const LOST: Self = Self("`lost`");
    pub(crate) const GIVEN: Self = Self("`given`");
}

impl ToMessage for Origin {
    fn to_message(&self) -> Message {
        Message::template(self.0)
    }
}

/// Ties the user's states, each known by a key of integers, to the states of a walk.
///
/// Methods that take a set also take where it was named, for their errors.
pub(crate) trait Space {
    /// The open states of the walk that stand for members of a set, in ascending order.
    fn indices(&self, set: &Set, origin: Origin) -> Result<Vec<u32>>;

    /// The keys of a set's members, in the model's own order.
    fn keys(&self, set: &Set, origin: Origin, budget: &Budget) -> Result<Vec<i64>>;

    /// The keys of the user's states that the live states stand for.
    fn keys_of(&self, live: &[bool], budget: &Budget) -> Result<Vec<i64>>;

    /// Where a walker that starts in a user's state is.
    fn index(&self, key: &[i64]) -> Option<usize>;

    /// The states of the walk, with weights, whose sum is the chance of being in a user's state.
    fn observe(&self, key: &[i64]) -> Vec<(usize, Ratio)> {
        Vec::from_iter(self.index(key).map(|index| (index, Ratio::ONE)))
    }

    /// Where walkers that start in a set are, and how many of them in each place.
    fn spread(&self, set: &Set, origin: Origin) -> Result<Vec<(u32, UBig)>>;

    /// Adds the key of the first of the user's states that a state stands for.
    fn push_key(&self, index: usize, keys: &mut Vec<i64>);

    /// How many of the user's states a state stands for.
    fn size(&self, _index: usize) -> UBig {
        UBig::ONE
    }

    /// A set's items, each with its weight.
    fn items(&self, set: &Set) -> Result<Vec<(Set, Option<Number>)>>;

    /// Whether a set is every state, and the walk has just one state for each.
    fn is_everything(&self, set: &Set) -> bool;

    /// A state that both sets name, unless the first takes it in only as part of `all`.
    fn shared(&self, sets: [(&Set, Origin); 2]) -> Result<Option<String>>;

    /// The start when none is given.
    fn default_start(&self) -> Result<Set>;

    /// The states that are lost without being named; `absorbing` includes a chain's absorbing states.
    fn lost_anyway(&self, absorbing: bool, notes: &mut Notes) -> Option<Set>;

    /// The reward of the model's own that has this name.
    fn own_reward(&self, _name: &str) -> Option<&OwnReward> {
        None
    }

    /// Some amounts of such a reward, wherever they can be paid in the `steps` for which they are in force.
    fn payments(&self, _amounts: &Amounts, _steps: Range<u128>) -> Payments {
        Payments::default()
    }

    /// Whether a state of the user's has several parts at once, by the time spent in it.
    fn splits_states(&self) -> bool {
        false
    }

    fn reward_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn label_names(&self) -> Vec<String>;

    /// Compiles a formula of the state.
    fn formula(&self, text: &str) -> Result<StateFormula<'_>>;

    /// If a set is just one raster, its states with their values.
    fn raster_values(&self, _set: &Set, _origin: Origin) -> Result<Option<Vec<(u32, Number)>>> {
        Ok(None)
    }

    /// What moves a walker, if the walk holds only its start.
    fn roamer(&self, _lost: &Set) -> Result<Option<Roamer<'_>>> {
        Ok(None)
    }
}

/// The value of a formula at a key.
pub(crate) type StateFormula<'a> = Box<dyn Fn(&[i64]) -> Result<Quantity> + 'a>;

/// Amounts for standing in states, and for moves. A move to [`OUT`](crate::matrix::OUT) stands for any move.
#[derive(Default)]
pub(crate) struct Payments {
    pub states: Vec<(u32, Number)>,
    pub moves: Vec<(u32, u32, Number)>,
}

impl Payments {
    pub(crate) fn add(&mut self, other: Self) {
        self.states.extend(other.states);
        self.moves.extend(other.moves);
    }
}
