//! Distributions on a tape, and one step of them: `x' = x P`, with what is paid on the way.

use super::source::{Amounts, Rows};
use super::tape::{Entries, Tape};
use crate::formula::Wire;

/// The states of a trace: those of its source, one that stands for leaving the model, and then copies to start in.
pub(in crate::study) struct States {
    pub own: usize,
    /// The state of each copy, in ascending order. Nothing enters a copy, and it is in no set that ends a walk.
    pub copied: Vec<u32>,
    pub is_continuous: bool,
}

/// One term of what a step pays.
#[derive(Clone)]
pub(in crate::study) struct Payment {
    pub weight: Wire,
    /// For the distribution before the step, and for the moves.
    pub amounts: std::rc::Rc<Amounts>,
    /// Whether standing is paid on the distribution after the step instead.
    pub is_on_arrival: bool,
}

/// A distribution, with what it has earned of each reading so far.
#[derive(Clone)]
pub(super) struct Walker {
    pub chances: Vec<Wire>,
    pub totals: Vec<Wire>,
    /// The discount so far.
    pub factors: Vec<Wire>,
}

/// The moves of one step, from the states that a walk goes on from.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub states: &'a States,
    pub rows: &'a Rows,
    pub is_moving: &'a [bool],
    /// For each reading.
    pub payments: &'a [Vec<Payment>],
}

impl States {
    pub(in crate::study) fn len(&self) -> usize {
        self.own + 1 + self.copied.len()
    }

    pub(super) fn copy_of(&self, state: u32) -> Option<u32> {
        self.copied.binary_search(&state).ok().map(|copy| (self.own + 1 + copy) as u32)
    }

    /// The state that a copy is of; any other is its own.
    pub(super) fn original(&self, state: usize) -> usize {
        state.checked_sub(self.own + 1).map_or(state, |copy| self.copied[copy] as usize)
    }

    /// The same amounts, for the copies too.
    pub(super) fn with_copies(&self, mut entries: Entries) -> Entries {
        let copies =
            Vec::from_iter(entries.iter().filter_map(|&(state, value)| Some((self.copy_of(state)?, value))));
        entries.extend(copies);
        entries
    }
}

impl Step<'_> {
    /// The moves of a state. With rates, staying put is no move, so it keeps a walker in its copy.
    pub(super) fn row(&self, from: usize) -> impl Iterator<Item = (usize, Wire)> {
        let original = self.states.original(from);
        let waits = self.states.is_continuous;
        self.rows[original].iter().map(move |&(to, entry)| {
            (if waits && to as usize == original { from } else { to as usize }, entry)
        })
    }

    pub(super) fn entries(&self) -> f64 {
        let moving = crate::matrix::members(self.is_moving)
            .map(|state| self.rows[self.states.original(state)].len() + 1);
        let paid = self
            .payments
            .iter()
            .flatten()
            .map(|payment| payment.amounts.standing.len() + 2 * payment.amounts.moving.len() + 1);
        moving.chain(paid).sum::<usize>() as f64
    }

    /// The distribution after the step, and what each reading is paid. With rates, both are for a unit of time.
    pub(super) fn take(&self, chances: &[Wire], tape: &mut Tape) -> (Vec<Wire>, Vec<Wire>) {
        let mut next = vec![Wire::ZERO; chances.len()];
        for (from, &chance) in chances.iter().enumerate().filter(|&(_, &chance)| chance != Wire::ZERO) {
            self.row(from).for_each(|(to, entry)| next[to] = tape.mul_add(chance, entry, next[to]));
        }
        let paid = |payments: &Vec<Payment>| {
            payments.iter().fold(Wire::ZERO, |sum, payment| {
                let standing =
                    tape.dot(if payment.is_on_arrival { &next } else { chances }, &payment.amounts.standing);
                let amount = self.add_moves(standing, chances, &payment.amounts, tape);
                tape.mul_add(payment.weight, amount, sum)
            })
        };
        let paid = self.payments.iter().map(paid).collect();
        next.iter_mut()
            .zip(self.is_moving)
            .filter(|(_, is_moving)| !**is_moving)
            .for_each(|(chance, _)| *chance = Wire::ZERO);
        (next, paid)
    }

    fn add_moves(&self, mut sum: Wire, chances: &[Wire], amounts: &Amounts, tape: &mut Tape) -> Wire {
        for &(from, to, amount) in
            amounts.moving.iter().filter(|&&(from, ..)| chances[from as usize] != Wire::ZERO)
        {
            let row = &self.rows[self.states.original(from as usize)];
            let entry = match to {
                Some(to) => row
                    .binary_search_by_key(&to, |&(own, _)| own)
                    .map_or(Wire::ZERO, |position| row[position].1),
                None => tape.sum(row.iter().map(|&(_, entry)| entry)),
            };
            let flow = tape.times(chances[from as usize], entry);
            sum = tape.mul_add(flow, amount, sum);
        }
        sum
    }
}

impl Walker {
    pub(super) fn at(chances: Vec<Wire>, readings: usize) -> Self {
        Self { chances, totals: vec![Wire::ZERO; readings], factors: vec![Wire::ONE; readings] }
    }

    /// Goes on by a stretch that ends in some distribution, pays some amounts and discounts by some factors.
    pub(super) fn go_on(&mut self, chances: Vec<Wire>, paid: &[Wire], factors: &[Wire], tape: &mut Tape) {
        for reading in 0..paid.len() {
            self.totals[reading] = tape.mul_add(self.factors[reading], paid[reading], self.totals[reading]);
            self.factors[reading] = tape.times(self.factors[reading], factors[reading]);
        }
        self.chances = chances;
    }
}
