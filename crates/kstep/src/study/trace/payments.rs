//! What each reading is paid by a step.

use std::rc::Rc;

use super::readings::{Group, Reading};
use super::source::{Amounts, Source};
use super::tape::Tape;
use super::walkers::{Payment, States};
use crate::formula::{Op, Wire};
use crate::matrix::OUT;
use crate::number::Ratio;
use crate::question::{Resolved, ResolvedKind};
use crate::{Query, Timing};

pub(super) struct Payer<'a> {
    query: &'a Query,
    resolved: &'a Resolved,
    states: &'a States,
    /// For each kind, the rate R; or in continuous time `log(1 + R)`.
    rates: Vec<Wire>,
    /// `1 / (1 + R)`.
    factors: Vec<Wire>,
    /// For each kind, the last change that its amounts were made for, and those.
    known: Vec<Option<(u64, Rc<Amounts>)>>,
}

impl<'a> Payer<'a> {
    pub(super) fn new(
        query: &'a Query,
        resolved: &'a Resolved,
        states: &'a States,
        source: &mut dyn Source,
        tape: &mut Tape,
    ) -> Self {
        let mut rates = Vec::new();
        let mut factors = Vec::new();
        for kind in &resolved.kinds {
            let own = kind
                .own
                .iter()
                .filter(|_| !kind.has_given_rate)
                .find_map(|name| source.discount_rate(name, tape));
            let rate = own.unwrap_or_else(|| tape.exact(kind.discount_rate.ratio()));
            let growth = tape.plus(Wire::ONE, rate);
            factors.push(tape.over(Wire::ONE, growth));
            rates.push(if states.is_continuous && rate != Wire::ZERO { ln_1p(rate, tape) } else { rate });
        }
        Self { query, resolved, states, rates, factors, known: vec![None; resolved.kinds.len()] }
    }

    /// For each reading, its discount as a rate and as the factor of one step.
    pub(super) fn discounts(&self, group: &Group) -> (Vec<Wire>, Vec<Wire>) {
        let of_reading = |(reading, _): &(Reading, usize)| match reading {
            &Reading::Reward(kind) => (self.rates[kind], self.factors[kind]),
            _ => (Wire::ZERO, Wire::ONE),
        };
        group.readings.iter().map(of_reading).unzip()
    }

    /// The last step up to this one at which what is paid may have changed.
    pub(super) fn last_change(&self, step: u64, source: &dyn Source) -> u64 {
        let of_kind = |kind: &ResolvedKind| in_force(kind, step).0.start as u64;
        match self.query.weights.is_some() || source.has_weights() {
            true => step,
            false => {
                self.resolved.kinds.iter().map(of_kind).fold(source.last_change_of_amounts(step), u64::max)
            }
        }
    }

    /// What is paid for the start itself.
    pub(super) fn at_start(
        &mut self,
        reading: &(Reading, usize),
        source: &mut dyn Source,
        tape: &mut Tape,
    ) -> Option<(Wire, Rc<Amounts>)> {
        match reading {
            (Reading::Entering(places), 1) => Some((Wire::ONE, places.clone())),
            &(Reading::Reward(kind), _) => {
                Some((self.weight(0, source, tape)?, self.amounts(kind, 0, source, tape)))
            }
            _ => None,
        }
    }

    /// For each reading of a group. Of its order, only the weight of this step is counted.
    pub(super) fn at(
        &mut self,
        step: u64,
        group: &Group,
        source: &mut dyn Source,
        tape: &mut Tape,
    ) -> Vec<Vec<Payment>> {
        let of_reading = |(reading, order): &(Reading, usize)| {
            let weight = tape.whole(binomial(step, *order));
            match reading {
                Reading::Standing(_) => Vec::new(),
                Reading::Entering(places) => {
                    vec![Payment { weight, amounts: places.clone(), is_on_arrival: true }]
                }
                Reading::Visits(places) => {
                    vec![Payment { weight, amounts: places.clone(), is_on_arrival: false }]
                }
                &Reading::Reward(kind) => self.of_reward(kind, step, source, tape),
            }
        };
        group.readings.iter().map(of_reading).collect()
    }

    fn of_reward(
        &mut self,
        kind: usize,
        step: u64,
        source: &mut dyn Source,
        tape: &mut Tape,
    ) -> Vec<Payment> {
        let discount = self.factors[kind];
        // The weight of each term, whether it is for arriving, and the step of its amounts.
        let terms = match (self.weight(step + 1, source, tape), self.query.timing.unwrap_or_default()) {
            (Some(weight), _) => vec![(tape.times(weight, discount), true, step + 1)],
            (None, Timing::Start) => vec![(Wire::ONE, false, step)],
            (None, Timing::End) => vec![(discount, true, step + 1)],
            (None, timing @ (Timing::Half | Timing::LifeTable)) => {
                let half = tape.exact(Ratio::from_parts(1.into(), 2u8.into()));
                let second = if timing == Timing::Half {
                    (tape.times(half, discount), true, step + 1)
                } else {
                    (half, true, step)
                };
                vec![(half, false, step), second]
            }
        };
        let payment = |(weight, is_on_arrival, step)| Payment {
            weight,
            is_on_arrival,
            amounts: self.amounts(kind, step, source, tape),
        };
        terms.into_iter().map(payment).collect()
    }

    fn weight(&self, step: u64, source: &mut dyn Source, tape: &mut Tape) -> Option<Wire> {
        match &self.query.weights {
            Some(weights) => {
                Some(weights.get(step as usize).map_or(Wire::ZERO, |weight| tape.exact(weight.ratio())))
            }
            None => source.weight(step, tape),
        }
    }

    /// A lost state's own reward is never paid.
    fn amounts(
        &mut self,
        position: usize,
        step: u64,
        source: &mut dyn Source,
        tape: &mut Tape,
    ) -> Rc<Amounts> {
        let kind = &self.resolved.kinds[position];
        let (steps, payments) = in_force(kind, step);
        let change = source.last_change_of_amounts(step).max(steps.start as u64);
        if let Some((_, known)) = self.known[position].as_ref().filter(|(known, _)| *known == change) {
            return known.clone();
        }
        let mut amounts = Amounts {
            standing: payments
                .states
                .iter()
                .map(|(state, amount)| (*state, tape.exact(amount.ratio())))
                .collect(),
            moving: payments
                .moves
                .iter()
                .map(|(from, to, amount)| (*from, (*to != OUT).then_some(*to), tape.exact(amount.ratio())))
                .collect(),
        };
        for own in kind.own.iter().map(|name| source.amounts(name, step, tape)) {
            amounts.standing.extend(own.standing);
            amounts.moving.extend(own.moving);
        }
        // One amount for each state makes fewer gates at every step.
        amounts.standing.sort_by_key(|&(state, _)| state);
        let same_state = amounts.standing.chunk_by(|one, other| one.0 == other.0);
        let standing = same_state.map(|same| (same[0].0, tape.sum(same.iter().map(|&(_, amount)| amount))));
        amounts.standing = self.states.with_copies(standing.collect());
        amounts.standing.retain(|&(state, _)| self.resolved.alive.live.get(state as usize) != Some(&false));
        let of_copies = amounts
            .moving
            .iter()
            .filter_map(|&(from, to, amount)| Some((self.states.copy_of(from)?, to, amount)));
        amounts.moving.extend(Vec::from_iter(of_copies));
        self.known[position].insert((change, Rc::new(amounts))).1.clone()
    }
}

fn in_force(kind: &ResolvedKind, step: u64) -> &(std::ops::Range<u128>, crate::walk::Payments) {
    &kind.schedule[kind.schedule.partition_point(|(steps, _)| steps.start <= step.into()) - 1]
}

/// `C(step + order - 1, order - 1)`.
pub(super) fn binomial(step: u64, order: usize) -> u128 {
    (1..order as u128).fold(1, |product, factor| product * (u128::from(step) + factor) / factor)
}

fn ln_1p(x: Wire, tape: &mut Tape) -> Wire {
    let negated = tape.apply(Op::Negative, x);
    let rate = tape.apply(Op::Rate, negated);
    tape.apply(Op::Negative, rate)
}
