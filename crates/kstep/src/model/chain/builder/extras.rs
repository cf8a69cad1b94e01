//! What a chain is given beside its entries: labels, rewards, the rule for its rows, and its source.

use super::ChainBuilder;
use crate::matrix::OUT;
use crate::message::Message;
use crate::model::chain::{Amounts, Count};
use crate::model::chain::{OwnReward, Rows};
use crate::{Number, Result};

/// How many entries take as much memory as one amount of a reward. A zero is not stored.
fn size_in_items(amount: &Number) -> usize {
    if amount.is_zero() { 0 } else { 3 + amount.heap_bytes() / 16 }
}

impl ChainBuilder {
    /// Gives states a label, which may hold in none. It adds to an earlier label of the same name.
    ///
    /// ```
    /// # use kstep::*;
    /// # let mut builder = ChainBuilder::numbered(0);
    /// builder.label("goal", [2])?;
    /// builder.label("goal", [0])?;
    /// assert!(builder.build()?.labels().eq([("goal", vec![0, 2])]));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn label(&mut self, name: &str, states: impl IntoIterator<Item = usize>) -> Result<()> {
        let label = match self.label_index.get(name) {
            Some(&label) => label,
            None => {
                self.grow(8 + name.len() / 8)?;
                self.label_index.insert(name.into(), self.extras.labels.len());
                self.extras.labels.push((name.into(), Vec::new()));
                self.extras.labels.len() - 1
            }
        };
        for state in states {
            self.include(state)?;
            let (_, members) = &mut self.extras.labels[label];
            members.push(state as u32);
            self.grow(1)?;
        }
        Ok(())
    }

    /// Marks an initial state. If there is exactly one, it is the default start.
    ///
    /// ```
    /// # use kstep::*;
    /// # let mut builder = ChainBuilder::numbered(0);
    /// builder.initial_state(3)?;
    /// let answer = builder.build()?.ask(&Query::new(Question::At).to("3").steps(0))?;
    /// assert_eq!(answer.value().unwrap().to_string(), "1");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn initial_state(&mut self, state: usize) -> Result<()> {
        self.include(state)?;
        self.extras.initial.push(state as u32);
        self.grow(1)
    }

    fn own_reward(&mut self, name: &str) -> &mut Amounts {
        let rewards = &mut self.extras.rewards;
        let known = rewards.iter().position(|reward| reward.name == name).unwrap_or_else(|| {
            rewards.push(OwnReward {
                name: name.into(),
                discount_rate: None,
                schedule: vec![Amounts::default()],
            });
            rewards.len() - 1
        });
        &mut rewards[known].schedule[0]
    }

    /// Declares a reward of the model's own, even if it pays nothing.
    ///
    /// ```
    /// # use kstep::*;
    /// # let mut builder = ChainBuilder::numbered(0);
    /// # builder.include(0)?;
    /// builder.reward("cost");
    /// assert!(builder.build()?.reward_names().eq(["cost"]));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn reward(&mut self, name: &str) {
        self.own_reward(name);
    }

    /// Adds to a named reward an amount for standing in a state.
    ///
    /// ```
    /// # use kstep::*;
    /// # let mut builder = ChainBuilder::numbered(0);
    /// builder.state_reward("rent", 0, &Number::from(5))?;
    /// let query = Query::new(Question::Reward).start("0").steps(3).reward("rent");
    /// assert_eq!(builder.build()?.ask(&query)?.value().unwrap().to_string(), "15");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn state_reward(&mut self, name: &str, state: usize, amount: &Number) -> Result<()> {
        self.include(state)?;
        let reward = self.own_reward(name);
        if !amount.is_zero() {
            reward.states.push((state as u32, amount.clone()));
        }
        self.grow(size_in_items(amount))
    }

    /// Adds to a named reward an amount for a move; with no `to`, for any move from the state.
    ///
    /// ```
    /// # use kstep::*;
    /// # let mut builder = ChainBuilder::numbered(0);
    /// # let one = builder.weight(&Number::ONE)?;
    /// builder.add(0, 1, one)?;
    /// builder.transition_reward("toll", 0, None, &Number::from(5))?;
    /// let query = Query::new(Question::Reward).start("0").reward("toll");
    /// assert_eq!(builder.build()?.ask(&query)?.value().unwrap().to_string(), "5");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn transition_reward(
        &mut self,
        name: &str,
        from: usize,
        to: Option<usize>,
        amount: &Number,
    ) -> Result<()> {
        self.include(from.max(to.unwrap_or(0)))?;
        let reward = self.own_reward(name);
        if !amount.is_zero() {
            reward.transitions.push((from as u32, to.map_or(OUT, |to| to as u32), amount.clone()));
        }
        self.grow(size_in_items(amount))
    }

    /// Says how often a move was seen, which [`Query::draws`](crate::Query::draws) needs. With no `to`, the move loses
    /// the walker. The counts of one move add up.
    ///
    /// ```
    /// let mut builder = kstep::ChainBuilder::numbered(0);
    /// let half = builder.weight(&"1/2".parse()?)?;
    /// for to in [0, 1] {
    ///     builder.add(0, to, half)?;
    ///     builder.count(0, Some(to), 40.0)?;
    /// }
    /// let query = kstep::Query::new(kstep::Question::Lifetime).start("0").draws(100);
    /// assert_eq!(builder.build()?.ask(&query)?.table().columns(), ["value", "mean", "sd", "lower", "upper"]);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn count(&mut self, from: usize, to: Option<usize>, times: f64) -> Result<()> {
        self.include(from.max(to.unwrap_or(0)))?;
        let to = to.map_or(OUT, |to| to as u32);
        self.extras.counts.push(Count { step: self.step, from: from as u32, to, times });
        self.grow(1)
    }

    /// Sets the rule for rows that do not sum to 1.
    ///
    /// ```
    /// # use kstep::*;
    /// # let mut builder = ChainBuilder::numbered(0);
    /// # let one = builder.weight(&Number::ONE)?;
    /// (0..4).try_for_each(|to| builder.add(0, to, one))?;
    /// builder.rows(Rows::Scale);
    /// let answer = builder.build()?.ask(&Query::new(Question::At).start("0").to("3").steps(1))?;
    /// assert_eq!(answer.value().unwrap().to_string(), "0.25");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn rows(&mut self, rows: Rows) {
        self.extras.rows = rows;
    }

    /// Names the file that the chain came from, for messages about its rows.
    ///
    /// ```
    /// # use kstep::*;
    /// # let mut builder = ChainBuilder::numbered(0);
    /// builder.source("churn.csv");
    /// assert!(builder.build().unwrap_err().to_string().starts_with("churn.csv: the chain has no states"));
    /// ```
    pub fn source(&mut self, name: impl Into<String>) {
        self.extras.source = Some(name.into());
    }

    /// Records the line of the source on which a state's row starts. The first call for a state counts.
    ///
    /// ```
    /// # use kstep::*;
    /// # let mut builder = ChainBuilder::numbered(0);
    /// # let one = builder.weight(&Number::ONE)?;
    /// # (0..2).try_for_each(|to| builder.add(0, to, one))?;
    /// builder.source("churn.csv");
    /// builder.source_line(0, 7)?;
    /// let error = builder.build()?.ask(&Query::new(Question::Lifetime).start("0")).unwrap_err();
    /// assert!(error.to_string().starts_with("churn.csv, line 7: row '0' sums to 2"));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn source_line(&mut self, state: usize, line: u64) -> Result<()> {
        self.include(state)?;
        let lines = &mut self.extras.lines;
        lines.resize(lines.len().max(state + 1), 0);
        if lines[state] == 0 {
            lines[state] = u32::try_from(line).unwrap_or(0);
        }
        Ok(())
    }

    /// Adds a note that every answer about the chain will carry.
    ///
    /// ```
    /// # use kstep::*;
    /// # let mut builder = ChainBuilder::numbered(0);
    /// # builder.include(0)?;
    /// builder.note("the last row was dropped");
    /// let answer = builder.build()?.ask(&Query::new(Question::At).start("0").steps(1))?;
    /// assert_eq!(answer.notes(), ["the last row was dropped"]);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn note(&mut self, note: impl Into<String>) {
        self.note_message(note.into().into());
    }

    /// Adds a note that may name options.
    #[doc(hidden)]
    pub fn note_message(&mut self, note: Message) {
        self.extras.notes.push(note);
    }

    /// Says why rows may not sum to 1. An error about a row then gives this in place of the rules for rows.
    #[doc(hidden)]
    pub fn explain_row_sums(&mut self, cause: Message) {
        self.extras.cause_of_sums = Some(cause);
    }
}
