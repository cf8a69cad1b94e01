//! The period that a walk may keep for a long time, though its graph has none.
//!
//! A line whose ends hold the walker has an eigenvalue near -1, which a shift near 1 cannot see. Such a mode dies
//! where the walker can soon be in one state after either of two numbers of steps. So each state has a *local
//! period*: the greatest common divisor of such differences, among those that are likely enough. Modes that last
//! are near the roots of unity of the least common multiple.

use super::system::System;
use crate::Result;
use crate::budget::Budget;
use crate::number::{Ranged, gcd};

const LONGEST_PERIOD: u64 = 60;
/// The search from one state follows so many moves, and so many more for each move of its longest row.
const MOST_MOVES: usize = 1500;
const MOST_MOVES_AN_ENTRY: usize = 100;
/// A difference counts if the walk has so many chances of it within its steps.
const FEWEST_CHANCES: f64 = 2000.0;
/// On a long cycle a rarer one would leave a slow wave that is too fast for the iteration to see.
const LEAST_CHANCE_A_STATE: f64 = 1e-6;
const SURELY_ENOUGH: f64 = 0.2;

/// What the search from one state knows of another.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// The number of that search, from 1.
    search: u32,
    /// The earlier step at which the state was likeliest, and its chance then.
    best_step: u32,
    best: f32,
    /// Its chance at the step that is being taken.
    now: f32,
}

struct Explorer<'a> {
    system: &'a System,
    /// For each entry, the chance of that move in the tilted chain.
    chances: Vec<f32>,
    least_chance: f32,
    most_moves: usize,
    visits: Vec<Visit>,
    frontier: Vec<(u32, f32)>,
    next: Vec<u32>,
    /// For each difference, the chance that the step being taken shares with that much earlier.
    overlaps: Vec<f32>,
}

/// `None` if it is too long, or some state has none within sight. `scaling` is near the Perron vector.
pub(super) fn lasting_period(
    system: &System,
    scaling: &[Ranged],
    steps: f64,
    budget: &Budget,
) -> Result<Option<usize>> {
    let pattern = &system.pattern;
    let mut chances = Vec::with_capacity(pattern.columns.len());
    for row in 0..system.size() {
        let weights = pattern
            .row(row)
            .map(|(column, id)| Ranged::from(system.weights[id as usize]) * scaling[column as usize]);
        let total: Ranged = weights.clone().sum();
        chances.extend(weights.map(|weight| (weight / total).to_f64() as f32));
    }
    let least_chance = (FEWEST_CHANCES / steps).max(LEAST_CHANCE_A_STATE * system.size() as f64);
    let mut explorer = Explorer {
        system,
        chances,
        least_chance: least_chance.min(SURELY_ENOUGH) as f32,
        most_moves: MOST_MOVES + MOST_MOVES_AN_ENTRY * pattern.columns.len() / system.size(),
        visits: vec![Visit::default(); system.size()],
        frontier: Vec::new(),
        next: Vec::new(),
        overlaps: Vec::new(),
    };
    let components = system.components();
    let mut period = 1;
    for state in 0..system.size() {
        budget.pulse(state)?;
        if components.has_cycle(pattern, components.of_state[state] as usize) {
            let local = explorer.local_period(state, period);
            period = period / gcd(period, local) * local;
            if !(1..=LONGEST_PERIOD).contains(&period) {
                return Ok(None);
            }
        }
    }
    Ok(Some(period as usize))
}

impl Explorer<'_> {
    /// It stops at the first that divides a `known` period, and gives 0 if it finds none.
    fn local_period(&mut self, start: usize, known: u64) -> u64 {
        let pattern = &self.system.pattern;
        let search = start as u32 + 1;
        self.visits[start] = Visit { search, best_step: 0, best: 1.0, now: 0.0 };
        self.frontier.clear();
        self.frontier.push((start as u32, 1.0));
        let mut period = 0;
        let mut moves = 0;
        let mut step = 0;
        while moves < self.most_moves && step < LONGEST_PERIOD as u32 {
            step += 1;
            self.next.clear();
            self.overlaps.clear();
            self.overlaps.resize(step as usize + 1, 0.0);
            for &(state, chance) in &self.frontier {
                let span = pattern.span(state as usize);
                moves += span.len();
                for (&target, &onward) in pattern.columns[span.clone()].iter().zip(&self.chances[span]) {
                    let visit = &mut self.visits[target as usize];
                    if visit.search != search {
                        *visit = Visit { search, ..Visit::default() };
                    }
                    let before = visit.now;
                    visit.now += chance * onward;
                    if before == 0.0 && visit.now > 0.0 {
                        self.next.push(target);
                    }
                    let difference = step - visit.best_step;
                    let overlap = &mut self.overlaps[difference as usize];
                    let was_enough = *overlap >= self.least_chance;
                    *overlap += visit.now.min(visit.best) - before.min(visit.best);
                    if *overlap >= self.least_chance && !was_enough {
                        period = gcd(period, difference.into());
                        if known.is_multiple_of(period) {
                            return period;
                        }
                    }
                }
            }
            self.frontier.clear();
            for &state in &self.next {
                let visit = &mut self.visits[state as usize];
                let now = std::mem::take(&mut visit.now);
                self.frontier.push((state, now));
                if now > visit.best {
                    visit.best = now;
                    visit.best_step = step;
                }
            }
        }
        period
    }
}
