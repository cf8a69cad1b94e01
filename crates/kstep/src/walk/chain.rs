//! Walks on chains.
//!
//! A chain that varies in time has several copies of each state, and one that counts the time in a state splits it
//! into parts. They all stand for it.

use std::ops::Range;
use std::sync::Arc;

use dashu_int::UBig;

use super::chain_formula::ChainFormula;
use super::timetable::{self, PhaseMatrix};
use super::{Leak, Needs, Payments, Space, StateFormula, Walk, rates};
use crate::budget::Budget;
use crate::formula::Formula;
use crate::matrix::{OUT, Sparse, Values, members};
use crate::message::Notes;
use crate::model::Files;
use crate::model::Item;
use crate::model::Naming;
use crate::model::chain::{Amounts, OwnReward, Tunnels};
use crate::number::Ratio;
use crate::operator::{Clock, Moves, Operator, Timetable};
use crate::walk::Origin;
use crate::words::{nearest, quoted};
use crate::{Chain, Error, Number, Result, Set, input_error, message};

struct ChainSpace {
    chain: Chain,
    tunnels: Tunnels,
    /// The number of states in a copy.
    states: usize,
    copies: usize,
    timetable: Arc<Timetable>,
    files: Option<Arc<dyn Files>>,
}

impl Walk {
    pub(crate) fn on_chain(chain: &Chain, needs: &Needs, budget: &Budget) -> Result<Self> {
        let data = &chain.0;
        let mut notes = data.extras.notes.clone();
        let mut is_stochastic = !needs.counting;
        let matrices = match is_stochastic.then(|| chain.probabilities()) {
            None => counts(chain, &mut notes),
            Some(Ok(probabilities)) => {
                notes.extend(probabilities.notes.iter().cloned());
                probabilities.matrices.clone()
            }
            Some(Err(error)) if needs.takes_any_entries => {
                notes.push(message!(
                    "the entries are shown as they were given, since they are no probabilities: {}",
                    error.message()
                ));
                is_stochastic = false;
                data.phases.iter().map(|phase| phase.matrix.clone()).collect()
            }
            Some(Err(error)) => return Err(error),
        };
        let leaks = matrices
            .iter()
            .any(|matrix| (0..matrix.size()).any(|row| matrix.targets(row).last() == Some(&OUT)));
        let tunnels = chain.tunnels();
        let states = tunnels.len();
        // A change at or after the last step plays no part.
        let matters = |step: u64| step == 0 || needs.horizon.is_none_or(|horizon| u128::from(step) < horizon);
        let phases = data.phases.iter().map(|phase| phase.step).zip(&matrices);
        let mut phases: Vec<PhaseMatrix> = phases.filter(|&(step, _)| matters(step)).collect();
        let rate = if is_stochastic { chain.probabilities()?.rate.clone() } else { None };
        let timetable = Arc::new(match rate {
            Some(_) => rates::timetable(phases.len(), states, needs),
            None => timetable::timetable(&phases, states, needs),
        });
        let copies = timetable.final_copy() + 1;
        let mut given_rates = None;
        let matrix = if rate.is_some() {
            phases = data.phases.iter().map(|phase| (phase.step, &phase.matrix)).collect();
            let given = Vec::from_iter(phases.iter().map(|&(_, matrix)| matrix));
            given_rates = Some(rates::matrix(&given, &timetable, false, budget)?);
            rates::matrix(&Vec::from_iter(&matrices), &timetable, true, budget)?
        } else {
            timetable::matrix(&phases, &timetable, budget)?
        };
        let open = vec![true; matrix.size()];
        let mut operator = Operator::new(Moves::Sparse(matrix), open, is_stochastic);
        operator.clock = rate.map(|rate| Clock::new(rate, chain.times().map(Number::ratio).collect()));
        let mut reductions = Vec::new();
        if states > tunnels.named {
            reductions.push(("split the states by the time spent in them", states));
        }
        if copies > 1 {
            operator.timetable = Some(timetable.clone());
            reductions.push(("copied the states for the changes in time", copies * states));
        }
        Ok(Self {
            operator,
            space: Box::new(ChainSpace {
                chain: chain.clone(),
                tunnels,
                states,
                copies,
                timetable,
                files: needs.files.cloned(),
            }),
            has_start_copies: false,
            rates: given_rates,
            phases: phases
                .iter()
                .filter(|_| copies > 1)
                .map(|&(step, matrix)| (step, matrix.clone()))
                .collect(),
            leak: if leaks { Leak::Named("leak") } else { Leak::Never },
            naming: Naming::States(data.names.clone()),
            states: Some(data.names.len().into()),
            reductions,
            notes,
        })
    }
}

/// Whole entries are multiplicities. In any other table, each entry is one edge.
fn counts(chain: &Chain, notes: &mut Notes) -> Vec<Sparse> {
    let phases = &chain.0.phases;
    let mut tables: Vec<&Arc<Values>> = phases.iter().map(|phase| &phase.matrix.values).collect();
    tables.dedup_by(|one, other| Arc::ptr_eq(one, other));
    let whole = tables.iter().all(|values| (0..values.len() as u32).all(|id| values.ratio(id).is_int()));
    if !whole && phases.iter().any(|phase| phase.had_repeats) {
        notes.push(
            "lines that repeat a move count as one edge, since the entries are not whole numbers; \
             to count each line, leave the entries out",
        );
    }
    let ones = Arc::new(Values::listed(vec![Ratio::ONE]));
    let plain = |matrix: &Sparse| Sparse {
        ids: Arc::new(vec![0; matrix.ids.len()]),
        values: ones.clone(),
        ..matrix.clone()
    };
    phases.iter().map(|phase| if whole { phase.matrix.clone() } else { plain(&phase.matrix) }).collect()
}

impl ChainSpace {
    fn label(&self, name: &str) -> Option<&[u32]> {
        self.chain.0.extras.labels.iter().find(|label| label.0 == name).map(|label| &label.1[..])
    }

    fn split(&self, set: &Set) -> Result<Vec<(Item, Option<Number>)>> {
        set.items(|name| self.chain.0.names.find(name).is_some() || self.label(name).is_some())
    }

    /// Adds the states of one item. Numbered states may be given as a range.
    fn resolve(&self, item: &Item, states: &mut Vec<u32>) -> Result<()> {
        let names = &self.chain.0.names;
        let name = item.to_string();
        let numbered = matches!(names.state(0), crate::State::Number(_));
        let number =
            |text: &str| names.find(&crate::parse_integer(text).ok()?.to_string()).filter(|_| numbered);
        let range = || {
            let (first, last) = name.split_once("..").unwrap_or((&name, &name));
            let end = |text: &str, open: &str, far: usize| {
                if numbered && text == open && first != last { Some(far) } else { number(text) }
            };
            Some(end(first, "-inf", 0)? as u32..=end(last, "inf", names.len() - 1)? as u32)
                .filter(|range| !range.is_empty())
        };
        if let Some(text) = item.condition() {
            let condition = ChainFormula::new(Formula::condition, text, &self.chain, self.files.as_deref())?;
            for state in 0..names.len() {
                states.extend(condition.at(state)?.is_true().then_some(state as u32));
            }
            return Ok(());
        }
        match item {
            Item::All => states.extend(0..names.len() as u32),
            Item::States(listed) => states.extend_from_slice(listed),
            _ => match (names.find(&name), self.label(&name)) {
                (Some(state), _) => states.push(state as u32),
                (_, Some(members)) => states.extend_from_slice(members),
                _ => states.extend(range().ok_or_else(|| self.unknown(&name, numbered))?),
            },
        }
        Ok(())
    }

    fn unknown(&self, name: &str, numbered: bool) -> Error {
        let names = &self.chain.0.names;
        let labels = self.chain.0.extras.labels.iter().map(|label| label.0.clone());
        let help = match (numbered, labels.len()) {
            (true, 0) => format!("the states are {} to {}", names.state(0), names.state(names.len() - 1)),
            (true, _) => format!(
                "the states are {} to {}, and the nearest labels are {}",
                names.state(0),
                names.state(names.len() - 1),
                nearest(name, labels)
            ),
            _ => format!(
                "the nearest are {}",
                nearest(name, labels.chain(self.chain.states().map(|state| state.to_string())))
            ),
        };
        Error::input(format!("{} is not a state or a label of the chain; {help}", quoted(name)))
    }

    /// The user's states in a set, in ascending order.
    fn members(&self, set: &Set, origin: Origin, with_all: bool) -> Result<Vec<u32>> {
        let mut states = Vec::new();
        let resolve = |(item, weight): (Item, Option<Number>)| match weight {
            Some(_) => Err(super::unweighted(&item)),
            None if item == Item::All && !with_all => Ok(()),
            None => self.resolve(&item, &mut states),
        };
        self.split(set)
            .and_then(|items| items.into_iter().try_for_each(resolve))
            .map_err(|error| error.at(origin))?;
        states.sort_unstable();
        states.dedup();
        Ok(states)
    }

    /// The parts of some of the user's states, in ascending order.
    fn parts_of(&self, mut states: Vec<u32>) -> Vec<u32> {
        if self.splits_states() {
            states = states.into_iter().flat_map(|state| self.tunnels.parts(state)).collect();
            states.sort_unstable();
        }
        states
    }

    fn in_every_copy(&self, parts: &[u32]) -> Vec<u32> {
        (0..self.copies)
            .flat_map(|copy| parts.iter().map(move |part| (copy * self.states) as u32 + part))
            .collect()
    }

    fn absorbing_states(&self) -> Option<Vec<u32>> {
        if let Some(bound) = &self.chain.0.extras.bound {
            return Some(bound.absorbing.clone());
        }
        let matrices = &self.chain.probabilities().ok()?.matrices;
        let stays = |&state: &u32| matrices.iter().all(|matrix| matrix.targets(state as usize) == [state]);
        Some((0..self.states as u32).filter(stays).collect())
    }
}

impl Space for ChainSpace {
    fn indices(&self, set: &Set, origin: Origin) -> Result<Vec<u32>> {
        Ok(self.in_every_copy(&self.parts_of(self.members(set, origin, true)?)))
    }

    fn splits_states(&self) -> bool {
        self.states > self.tunnels.named
    }

    fn keys(&self, set: &Set, origin: Origin, _: &Budget) -> Result<Vec<i64>> {
        Ok(self.members(set, origin, true)?.into_iter().map(i64::from).collect())
    }

    fn keys_of(&self, live: &[bool], _: &Budget) -> Result<Vec<i64>> {
        let mut seen = vec![false; self.tunnels.named];
        members(live).for_each(|index| seen[self.tunnels.owner(index % self.states)] = true);
        Ok(members(&seen).map(|state| state as i64).collect())
    }

    fn index(&self, key: &[i64]) -> Option<usize> {
        Some(key[0] as usize)
    }

    fn observe(&self, key: &[i64]) -> Vec<(usize, Ratio)> {
        let indices = self.in_every_copy(&self.parts_of(vec![key[0] as u32]));
        indices.into_iter().map(|index| (index as usize, Ratio::ONE)).collect()
    }

    fn spread(&self, set: &Set, origin: Origin) -> Result<Vec<(u32, UBig)>> {
        Ok(self.members(set, origin, true)?.into_iter().map(|state| (state, UBig::ONE)).collect())
    }

    fn push_key(&self, index: usize, keys: &mut Vec<i64>) {
        keys.push(self.tunnels.owner(index % self.states) as i64);
    }

    fn items(&self, set: &Set) -> Result<Vec<(Set, Option<Number>)>> {
        Ok(self.split(set)?.into_iter().map(|(item, weight)| (Set(vec![(item, None)]), weight)).collect())
    }

    fn is_everything(&self, set: &Set) -> bool {
        self.copies == 1
            && !self.splits_states()
            && self.split(set).is_ok_and(|items| items == [(Item::All, None)])
    }

    fn shared(&self, [first, second]: [(&Set, Origin); 2]) -> Result<Option<String>> {
        let named = self.members(first.0, first.1, false)?;
        let others = self.members(second.0, second.1, true)?;
        let both = named.into_iter().find(|state| others.binary_search(state).is_ok());
        Ok(both.map(|state| self.chain.0.names.state(state as usize).to_string()))
    }

    fn default_start(&self) -> Result<Set> {
        let example = quoted(&self.chain.0.names.state(0).to_string());
        match &self.chain.0.extras.initial[..] {
            [] => Err(input_error!(
                "`from` is needed: name the state to start in, such as {}, or use `each`",
                example
            )),
            [only] => Ok(Set(vec![(Item::States(vec![*only]), None)])),
            several => Err(input_error!(
                "`from` is needed: the chain has {} initial states; name one, or start uniformly over them with `from` init",
                several.len()
            )),
        }
    }

    fn lost_anyway(&self, absorbing: bool, notes: &mut Notes) -> Option<Set> {
        const NAMED: usize = 6;
        let states = absorbing.then(|| self.absorbing_states())??;
        if states.len() > 1 {
            let names = states
                .iter()
                .take(NAMED)
                .map(|&state| quoted(&self.chain.0.names.state(state as usize).to_string()));
            let more = if states.len() > NAMED {
                format!(" and {} more", states.len() - NAMED)
            } else {
                String::new()
            };
            notes.push(message!(
                "the absorbing states {}{} count as lost; `lost` chooses others",
                names.collect::<Vec<_>>().join(", "),
                more
            ));
        }
        Some(Set(vec![(Item::States(states), None)]))
    }

    fn label_names(&self) -> Vec<String> {
        self.chain.0.extras.labels.iter().map(|(name, _)| name.clone()).collect()
    }

    fn formula(&self, text: &str) -> Result<StateFormula<'_>> {
        let formula = ChainFormula::new(Formula::number, text, &self.chain, self.files.as_deref())?;
        Ok(Box::new(move |key| formula.at(key[0] as usize)))
    }

    fn reward_names(&self) -> Vec<String> {
        self.chain.reward_names().map(String::from).collect()
    }

    fn own_reward(&self, name: &str) -> Option<&OwnReward> {
        self.chain.own_reward(name)
    }

    fn payments(&self, amounts: &Amounts, steps: Range<u128>) -> Payments {
        let mut payments = Payments::default();
        for [copy, next] in timetable::copies_near(&self.timetable, steps) {
            let in_copy = |copy: usize, state: u32| state.saturating_add((copy * self.states) as u32);
            let standing =
                amounts.states.iter().map(|(state, amount)| (in_copy(copy, *state), amount.clone()));
            payments.states.extend(standing);
            let moving = amounts.transitions.iter();
            payments.moves.extend(
                moving.map(|(from, to, amount)| (in_copy(copy, *from), in_copy(next, *to), amount.clone())),
            );
        }
        payments
    }
}
