//! The kinds of a question's rewards, each with what pays it and how it is discounted.

use crate::model::chain::OwnReward;
use crate::question::context::Context;
use crate::words::{nearest, quoted};
use crate::{Number, Result, Reward, input_error};

pub(in crate::question) struct Kind<'a> {
    pub name: &'a str,
    /// As the question gives it.
    pub discount_rate: Option<&'a Number>,
    pub terms: Vec<Term<'a>>,
}

/// One column of one of the rewards that are added up.
pub(in crate::question) struct Term<'a> {
    pub reward: &'a Reward,
    pub column: usize,
    /// The model's reward that its text names.
    pub own: Option<&'a OwnReward>,
}

impl Kind<'_> {
    /// The question's rate, or else the model's.
    pub(in crate::question) fn rate(&self) -> Number {
        let own = || self.terms.iter().find_map(|term| term.own?.discount_rate.as_ref());
        self.discount_rate.or_else(own).cloned().unwrap_or(Number::ZERO)
    }
}

/// In the order in which they are first met.
pub(in crate::question) fn kinds<'a>(context: &Context<'a>) -> Result<Vec<Kind<'a>>> {
    let query = context.query;
    let mut kinds: Vec<Kind> = Vec::new();
    for reward in query.reward.iter().flat_map(|reward| reward.terms()) {
        if reward.kinds.is_empty() {
            return Err(input_error!("`reward`: the table has no column of amounts"));
        }
        let own = reward.text.as_ref().and_then(|text| context.walk.space.own_reward(text.trim()));
        // Two columns of one table stay apart, whatever their headings.
        let earlier = kinds.len();
        for (column, name) in reward.kinds.iter().enumerate() {
            let name = own.map_or(name, |own| &own.name);
            let term = Term { reward, column, own };
            match kinds[..earlier].iter_mut().find(|kind| kind.name == name) {
                Some(kind) => kind.terms.push(term),
                None => {
                    kinds.push(Kind { name, discount_rate: query.discount_rate.as_ref(), terms: vec![term] })
                }
            }
        }
    }
    for (name, rate) in &query.study().discount_rates {
        match kinds.iter_mut().find(|kind| kind.name == name) {
            Some(kind) => kind.discount_rate = Some(rate),
            None if context.walk.space.own_reward(name).is_some() => {}
            None => {
                let known = nearest(name, kinds.iter().map(|kind| kind.name));
                return Err(input_error!(
                    "`discount-rate`: {} is not a kind of reward here; the nearest are {}",
                    quoted(name),
                    known
                ));
            }
        }
    }
    Ok(kinds)
}
