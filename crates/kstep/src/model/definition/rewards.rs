//! A model's own rewards.

use super::document::Item;
use super::expression::{Expression, Parser};
use super::states::{Allowance, Row, States};
use crate::Result;
use crate::model::chain::Tunnels;
use crate::words::quoted;

const EXAMPLE: &str = "{ in = { sick = 4000 }, on = { \"well -> sick\" = 1000 } }";

pub(crate) struct RewardRule {
    pub name: String,
    pub discount_rate: Option<Expression>,
    pub amounts: Vec<Amount>,
}

/// An amount, and what it is paid for.
pub(crate) struct Amount {
    pub value: Expression,
    /// The state that the walker stands in; or the one that it leaves, with the one that it enters.
    pub paid_for: Vec<(u32, Option<u32>)>,
}

pub(super) struct RewardReader<'a> {
    pub states: &'a States,
    pub rows: &'a [Option<Row>],
    pub parser: Parser<'a>,
    pub allowance: &'a mut Allowance,
}

impl RewardReader<'_> {
    pub(super) fn read(&mut self, name: &str, item: &Item) -> Result<RewardRule> {
        let [rate, standing, moving] = item.fields(["discount_rate", "in", "on"], EXAMPLE)?;
        let mut amounts = Vec::new();
        for (key, item) in
            standing.map(|table| table.pairs("{ sick = 4000 }")).transpose()?.unwrap_or_default()
        {
            let states = self.states.named(key, &item)?;
            self.allowance.take(states.len(), &item)?;
            let paid_for = states.into_iter().map(|state| (state, None)).collect();
            amounts.push(Amount { value: self.parser.read(&item)?, paid_for });
        }
        for (key, item) in
            moving.map(|table| table.pairs("{ \"well -> sick\" = 1000 }")).transpose()?.unwrap_or_default()
        {
            amounts.push(Amount { paid_for: self.moves(key, &item)?, value: self.parser.read(&item)? });
        }
        Ok(RewardRule {
            name: name.into(),
            discount_rate: self.parser.read_optional(rate.as_ref())?,
            amounts,
        })
    }

    /// The moves of a key such as `well -> sick`.
    fn moves(&mut self, key: &str, item: &Item) -> Result<Vec<(u32, Option<u32>)>> {
        // A state's own name may hold an arrow.
        let splits =
            || key.match_indices("->").map(|(at, arrow)| [key[..at].trim(), key[at + arrow.len()..].trim()]);
        let is_known = |ends: &[&str; 2]| ends.iter().all(|end| *end == "*" || self.states.has(end));
        let Some(ends) = splits().find(is_known).or_else(|| splits().next()) else {
            return Err(item.fault(format!("{} is not a move; write it like \"well -> sick\"", quoted(key))));
        };
        let sources = self.states.named(ends[0], item)?;
        let targets = self.states.named(ends[1], item)?;
        self.allowance.take(targets.len(), item)?;
        let may_stay = !ends.iter().any(|end| *end == "*" && !self.states.has(end));
        let mut moves = Vec::new();
        for from in sources {
            let entered = match &self.rows[from as usize] {
                Some(row) => Vec::from_iter(row.entries.iter().map(|&(to, _)| to)),
                None => vec![from],
            };
            self.allowance.take(entered.len(), item)?;
            let paid = entered
                .into_iter()
                .filter(|&to| targets.binary_search(&to).is_ok() && (may_stay || to != from));
            moves.extend(paid.map(|to| (from, Some(to))));
        }
        if moves.is_empty() {
            return Err(item.fault(format!(
                "the model has no move {}, so this is never paid; mend it, or leave it out",
                quoted(key)
            )));
        }
        Ok(moves)
    }
}

impl Amount {
    /// What it is paid for, among the parts of the states that have this dwell.
    pub(crate) fn parts_at(
        &self,
        tunnels: &Tunnels,
        dwell: usize,
    ) -> impl Iterator<Item = (u32, Option<u32>)> {
        let in_tunnel =
            self.paid_for.iter().filter(move |&&(from, _)| dwell == 0 || tunnels.part(from, dwell) != from);
        in_tunnel.map(move |&(from, to)| {
            (tunnels.part(from, dwell), to.map(|to| tunnels.entered(from, dwell, to)))
        })
    }
}
