//! Long stretches over which nothing changes, by squaring; and stretches of continuous time.
//!
//! With `A = Q + u I`, which is not negative, and a reward b that is discounted at the rate d,
//!
//! ```text
//! x exp(Q h) = exp(-u h) sum_m p_m,                    p_m = x (A h)^m / m!
//! the reward until h = exp(-(u + d) h) sum_m z_m,      z_(m+1) = h (p_m b + (u + d) z_m) / (m + 1)
//! ```

use super::tape::{TOO_LONG, Tape};
use super::walkers::{Step, Walker};
use crate::budget::Budget;
use crate::formula::{Op, Wire};
use crate::matrix::members;
use crate::number::Ratio;
use crate::ring::Attempt;

/// The terms of one series stay within the range of a double if it has a mean of at most so many moves.
const LONGEST_PIECE: f64 = 256.0;
/// About the terms of a series that has a mean of one move.
const FEWEST_TERMS: f64 = 30.0;

/// What a stretch does to a walker in each state that one moves from.
pub(super) struct Leap(Vec<(usize, Walker)>);

impl Leap {
    fn of(
        step: Step,
        tape: &mut Tape,
        mut go: impl FnMut(&mut Walker, &mut Tape) -> Attempt<()>,
    ) -> Attempt<Self> {
        let from_state = |state: usize| {
            let mut walker = Walker::at(vec![Wire::ZERO; step.is_moving.len()], step.payments.len());
            walker.chances[state] = Wire::ONE;
            go(&mut walker, tape).map(|()| (state, walker))
        };
        members(step.is_moving).map(from_state).collect::<Attempt<_>>().map(Self)
    }

    fn take(&self, walker: &mut Walker, tape: &mut Tape) {
        let Some((_, any)) = self.0.first() else { return };
        let mut chances = vec![Wire::ZERO; walker.chances.len()];
        let mut paid = vec![Wire::ZERO; walker.totals.len()];
        for (state, own) in self.0.iter().filter(|(state, _)| walker.chances[*state] != Wire::ZERO) {
            tape.add_scaled(&mut chances, walker.chances[*state], &own.chances);
            tape.add_scaled(&mut paid, walker.chances[*state], &own.totals);
        }
        walker.go_on(chances, &paid, &any.factors, tape);
    }

    fn squared(&self, tape: &mut Tape, budget: &Budget) -> Attempt<Self> {
        let mut twice = self.0.clone();
        for (_, walker) in &mut twice {
            tape.reserve(0.0, budget)?;
            self.take(walker, tape);
        }
        Ok(Self(twice))
    }
}

/// The gates of so many squarings.
fn gates_of_squaring(step: Step, squarings: f64) -> f64 {
    let states = crate::matrix::count(step.is_moving) as f64;
    squarings * states * states * (states + step.payments.len() as f64)
}

/// The powers of a step that never changes, for exponents 1, 2, 4 and so on, as far as they have been needed.
#[derive(Default)]
pub(super) struct Squares(Vec<Leap>);

impl Squares {
    /// Takes so many steps. `factors` are the discounts of one.
    pub(super) fn go(
        &mut self,
        step: Step,
        factors: &[Wire],
        count: u64,
        walkers: &mut [Walker],
        tape: &mut Tape,
        budget: &Budget,
    ) -> Attempt<()> {
        let once = |walker: &mut Walker, tape: &mut Tape| {
            let (next, paid) = step.take(&walker.chances, tape);
            walker.go_on(next, &paid, factors, tape);
            tape.reserve(0.0, budget)
        };
        let bits = (u64::BITS - count.leading_zeros()) as usize;
        let by_steps = count as f64 * step.entries() * walkers.len() as f64;
        let by_squares = gates_of_squaring(step, bits.saturating_sub(self.0.len()) as f64 + 1.0);
        tape.reserve(by_steps.min(by_squares) / 2.0, budget)?;
        if by_steps <= by_squares {
            return (0..count).try_for_each(|_| walkers.iter_mut().try_for_each(|walker| once(walker, tape)));
        }
        while self.0.len() < bits {
            let next = match self.0.last() {
                Some(last) => last.squared(tape, budget)?,
                None => Leap::of(step, tape, once)?,
            };
            self.0.push(next);
        }
        for (_, leap) in self.0.iter().enumerate().filter(|(bit, _)| count >> bit & 1 == 1) {
            walkers.iter_mut().for_each(|walker| leap.take(walker, tape));
        }
        Ok(())
    }
}

/// A chain of rates, uniformised.
pub(super) struct Flow<'a> {
    step: Step<'a>,
    /// u, and what it exceeds each state's rates by.
    rate: Wire,
    stays: Vec<Wire>,
    /// `u + d` for each reading, and d.
    shifted: Vec<Wire>,
    discounts: &'a [Wire],
    /// Bounds `|u + d|`.
    pub fastest: f64,
    /// A series is cut where its terms fall below 2 to minus this.
    bits: f64,
    /// The last length of time that was squared for, and its leap.
    known: Option<(Wire, Leap)>,
}

impl<'a> Flow<'a> {
    /// The rates may grow to `headroom` times their usual values.
    pub(super) fn new(
        step: Step<'a>,
        discounts: &'a [Wire],
        headroom: f64,
        bits: usize,
        tape: &mut Tape,
    ) -> Attempt<Self> {
        let total = |state: usize| {
            if step.is_moving[state] { tape.sum(step.row(state).map(|(_, rate)| rate)) } else { Wire::ZERO }
        };
        let totals = Vec::from_iter((0..step.is_moving.len()).map(total));
        let doubles = tape.doubles();
        let greatest =
            |wires: &[Wire]| wires.iter().map(|wire| doubles[wire.index()].abs()).fold(0.0, f64::max);
        let uniform = headroom * greatest(&totals).max(greatest(discounts));
        let rate = tape.exact(Ratio::try_from(uniform).map_err(|_| TOO_LONG)?);
        let stays = Vec::from_iter(totals.iter().map(|&total| tape.minus(rate, total)));
        let rooms = Vec::from_iter(discounts.iter().map(|&discount| tape.minus(rate, discount)));
        tape.checks.extend(stays.iter().chain(&rooms));
        let shifted = discounts.iter().map(|&discount| tape.plus(rate, discount)).collect();
        let fastest =
            if discounts.iter().all(|&discount| discount == Wire::ZERO) { uniform } else { 2.0 * uniform };
        Ok(Self { step, rate, stays, shifted, discounts, fastest, bits: bits as f64, known: None })
    }

    /// Lets a `time` pass, which is at most `longest`.
    pub(super) fn go(
        &mut self,
        time: Wire,
        longest: f64,
        walkers: &mut [Walker],
        tape: &mut Tape,
        budget: &Budget,
    ) -> Attempt<()> {
        let moves = self.fastest * longest;
        let squarings = moves.max(1.0).log2().ceil();
        let series = FEWEST_TERMS * self.step.entries();
        let directly = (2.0 * moves * self.step.entries() + series) * walkers.len() as f64;
        let by_squares = series * crate::matrix::count(self.step.is_moving) as f64
            + gates_of_squaring(self.step, squarings);
        if self.known.as_ref().is_none_or(|(known, _)| *known != time) {
            tape.reserve(directly.min(by_squares) / 2.0, budget)?;
            if directly <= by_squares {
                let pieces = (moves / LONGEST_PIECE).ceil().max(1.0);
                let count = tape.whole(pieces as u128);
                let piece = tape.over(time, count);
                let mut go = |walker: &mut Walker| {
                    self.by_series(piece, moves / pieces, pieces.log2(), walker, tape, budget)
                };
                return (0..pieces as u64).try_for_each(|_| walkers.iter_mut().try_for_each(&mut go));
            }
            let count = tape.exact(Ratio::from(dashu_int::UBig::ONE << squarings as usize));
            let piece = tape.over(time, count);
            let first = Leap::of(self.step, tape, |walker, tape| {
                self.by_series(piece, 1.0, squarings, walker, tape, budget)
            })?;
            let leap = (0..squarings as u64).try_fold(first, |leap, _| leap.squared(tape, budget))?;
            self.known = Some((time, leap));
        }
        let (_, leap) = self.known.as_ref().expect("it has just been made");
        walkers.iter_mut().for_each(|walker| leap.take(walker, tape));
        tape.reserve(0.0, budget)
    }

    /// The series has a mean of so many `moves`, and what it leaves out will grow by so many bits.
    fn by_series(
        &self,
        time: Wire,
        moves: f64,
        lost_bits: f64,
        walker: &mut Walker,
        tape: &mut Tape,
        budget: &Budget,
    ) -> Attempt<()> {
        let mut power = walker.chances.clone();
        let mut chances = power.clone();
        let mut earned = vec![Wire::ZERO; self.shifted.len()];
        let mut paid = earned.clone();
        // A state that takes several moves to get to has its own first term, from which the others are counted.
        let mut terms_since_new_state = 0.0;
        let mut log2_term = 0.0;
        for order in 1.. {
            tape.reserve(0.0, budget)?;
            let divisor = tape.whole(order);
            let factor = tape.over(time, divisor);
            let (mut next, rates) = self.step.take(&power, tape);
            for reading in 0..earned.len() {
                let sum = tape.mul_add(self.shifted[reading], earned[reading], rates[reading]);
                earned[reading] = tape.times(factor, sum);
                paid[reading] = tape.plus(paid[reading], earned[reading]);
            }
            for state in 0..next.len() {
                let sum = tape.mul_add(power[state], self.stays[state], next[state]);
                next[state] = tape.times(factor, sum);
                if chances[state] == Wire::ZERO && next[state] != Wire::ZERO {
                    terms_since_new_state = 0.0;
                    log2_term = 0.0;
                }
                chances[state] = tape.plus(chances[state], next[state]);
            }
            power = next;
            if terms_since_new_state > 2.0 * moves && log2_term < -(self.bits + lost_bits) {
                break;
            }
            terms_since_new_state += 1.0;
            log2_term += (moves / terms_since_new_state).log2();
        }
        let scale = decay(self.rate, time, tape);
        chances.iter_mut().for_each(|chance| *chance = tape.times(scale, *chance));
        let factors = Vec::from_iter(self.discounts.iter().map(|&discount| decay(discount, time, tape)));
        for (paid, &factor) in paid.iter_mut().zip(&factors) {
            let scale = tape.times(scale, factor);
            *paid = tape.times(scale, *paid);
        }
        walker.go_on(chances, &paid, &factors, tape);
        Ok(())
    }
}

/// `exp(-rate time)`.
fn decay(rate: Wire, time: Wire, tape: &mut Tape) -> Wire {
    match tape.times(rate, time) {
        Wire::ZERO => Wire::ONE,
        product => {
            let exponent = tape.apply(Op::Negative, product);
            tape.apply(Op::Exp, exponent)
        }
    }
}
