//! Rewards as a question gives them.

use crate::{Number, Set};

/// What the walker earns: in states, on transitions, or both, in one kind or several.
///
/// Text is either amounts, as in `a=36;b=-4`, or the name of a reward that came with the model.
/// Amounts for one state or transition add up. Amounts given for a step are all that is in force
/// from that step until the next one given; the first is step 0. What the text pays is in force at
/// every step, and lines that are added pay on top of it.
///
/// ```
/// use kstep::{Number, Reward, Set};
/// let short = Reward::from("paying=36;lapsed=-4");
/// let mut table = Reward::with_kinds(["cost", "calls"]);
/// table.add_state(0, Set::name("lapsed"), [Number::from(4), Number::ZERO]);
/// table.add_transition(0, Set::name("lapsed"), Set::name("paying"), [Number::ZERO, Number::ONE]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reward {
    pub(crate) text: Option<String>,
    pub(crate) kinds: Vec<String>,
    pub(crate) lines: Vec<RewardLine>,
    /// Rewards that are paid as well. They have no others of their own.
    others: Vec<Self>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RewardLine {
    pub step: u64,
    pub from: Set,
    pub to: Option<Set>,
    pub amounts: Vec<Number>,
}

impl Reward {
    /// An empty table with these kinds of reward. The answer has a row for each, if there are several.
    ///
    /// ```
    /// # use kstep::*;
    /// let mut reward = Reward::with_kinds(["cost", "calls"]);
    /// reward.add_state(0, Set::all(), [Number::from(4), Number::ONE]);
    /// let answer = Board::square(8).ask(&Query::new(Question::Reward).start([0, 0]).reward(reward))?;
    /// assert_eq!(answer.table().rows().filter_map(Row::label).collect::<Vec<_>>(), ["cost", "calls"]);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn with_kinds<S: Into<String>>(kinds: impl IntoIterator<Item = S>) -> Self {
        Self {
            text: None,
            kinds: kinds.into_iter().map(Into::into).collect(),
            lines: Vec::new(),
            others: Vec::new(),
        }
    }

    /// Pays one amount of each kind for standing in a state of the set, from `step` on.
    ///
    /// ```
    /// # use kstep::*;
    /// let mut rent = Reward::with_kinds(["rent"]);
    /// rent.add_state(0, Set::all(), [Number::from(10)]);
    /// rent.add_state(2, Set::all(), [Number::from(11)]);
    /// let query = Query::new(Question::Reward).start([0, 0]).steps(3).reward(rent);
    /// assert_eq!(Board::square(8).wrap(true).ask(&query)?.value().unwrap().to_string(), "31");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn add_state(&mut self, step: u64, state: Set, amounts: impl IntoIterator<Item = Number>) {
        self.lines.push(RewardLine { step, from: state, to: None, amounts: amounts.into_iter().collect() });
    }

    /// Pays one amount of each kind for a move from one set to the other, from `step` on.
    ///
    /// ```
    /// # use kstep::*;
    /// let mut toll = Reward::with_kinds(["toll"]);
    /// toll.add_transition(0, Set::from([0, 0]), Set::from([1, 2]), [Number::from(40)]);
    /// let query = Query::new(Question::Reward).start([0, 0]).steps(1).reward(toll);
    /// assert_eq!(Board::square(8).ask(&query)?.value().unwrap().to_string(), "5"); // One move in eight.
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn add_transition(
        &mut self,
        step: u64,
        from: Set,
        to: Set,
        amounts: impl IntoIterator<Item = Number>,
    ) {
        self.lines.push(RewardLine { step, from, to: Some(to), amounts: amounts.into_iter().collect() });
    }

    /// Both rewards. Amounts of one kind add, and a reward of the model's own is of the kind that its name says.
    ///
    /// ```
    /// use kstep::{Axis, Board, Query, Question, Reward};
    ///
    /// let reward = Reward::from("all=2").plus("1=3".into());
    /// let query = Query::new(Question::Reward).start([1]).steps(1).reward(reward);
    /// assert_eq!(Board::new([Axis::Finite(3)]).ask(&query)?.value().unwrap().to_string(), "5");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    #[must_use]
    pub fn plus(mut self, mut other: Self) -> Self {
        let further = std::mem::take(&mut other.others);
        self.others.push(other);
        self.others.extend(further);
        self
    }

    /// This and each reward that was added, of which only the text, the kinds and the lines count.
    pub(crate) fn terms(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.others)
    }
}

impl From<&str> for Reward {
    fn from(text: &str) -> Self {
        Self { text: Some(text.into()), ..Self::with_kinds(["reward"]) }
    }
}
