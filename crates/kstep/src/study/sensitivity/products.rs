//! The forward and the backward vectors of an adjoint, and their products between two states.

use super::carried::Carried;
use crate::Result;
use crate::matrix::{Block, Vectors};
use crate::number::{Float128, ROUNDING, Ratio, Real, Scalar, compound};
use crate::operator::Operator;
use crate::plan::Planner;
use crate::problem::{Function, Problem};
use crate::question::{ResultArray, evaluate};
use crate::ring::{Attempt, Failure};

pub(super) const NOT_PLAIN: Failure = Failure::Declined("the question is no plain sum");
/// Products of doubles above this cannot underflow.
const LEAST_DOUBLE: f64 = 1e-140;

/// Sequences x and y for each state, of which only the sums `sum_t x_t(i) y_t(j)` are wanted.
pub(super) struct Products {
    length: usize,
    /// Those of each state lie together.
    forward: Sequences,
    /// Each with whether it counts as a loss.
    backward: Vec<(Sequences, bool)>,
    /// `sum_t x_t`.
    pub visits: Vec<Scalar>,
    zero: Scalar,
}

enum Sequences {
    /// With the worst relative error.
    Doubles(Vec<f64>, f64),
    Scalars(Vec<Scalar>),
}

impl Sequences {
    /// `position` gives the place in the array of a state's term.
    fn of(
        array: &ResultArray,
        [states, length]: [usize; 2],
        position: impl Fn(usize, usize) -> [usize; 3],
    ) -> Self {
        let positions = (0..states)
            .flat_map(|state| (0..length).map(move |term| [state, term]))
            .map(|[state, term]| position(state, term));
        let is_in_range = |value: &f64| *value == 0.0 || (LEAST_DOUBLE..1.0 / LEAST_DOUBLE).contains(value);
        match array.column().as_doubles().filter(|doubles| length > 1 && doubles.iter().all(is_in_range)) {
            Some(doubles) => Self::Doubles(
                positions.map(|position| doubles[array.offset(position)]).collect(),
                array.column().worst_error(),
            ),
            None => Self::Scalars(positions.map(|position| array.get(position)).collect()),
        }
    }

    fn get<T: Carried>(&self, position: usize) -> T {
        match self {
            Self::Doubles(values, error) => {
                T::of(&Scalar::Real(Real::new(Float128::from_f64(values[position]), *error)))
            }
            Self::Scalars(values) => T::of(&values[position]),
        }
    }
}

impl Products {
    fn new(
        planner: &Planner,
        length: usize,
        forward: Sequences,
        backward: Vec<(Sequences, bool)>,
        states: usize,
    ) -> Self {
        let zero = planner.system.zero();
        let visits = |state: usize| {
            (0..length).fold(zero.clone(), |sum, term| sum.plus(&forward.get(state * length + term)))
        };
        Self { visits: (0..states).map(visits).collect(), length, forward, backward, zero }
    }

    /// The backward sequences of those of two vectors that are not zero.
    fn backward(planner: &mut Planner, problem: Problem, length: usize) -> Result<Vec<(Sequences, bool)>> {
        let mut sequences = Vec::new();
        for side in
            (0..2).filter(|&side| problem.right.pick(side).support(&problem.operator.live).next().is_some())
        {
            let values = evaluate(planner, Problem { right: &problem.right.pick(side), ..problem })?;
            sequences.push((
                Sequences::of(&values, [problem.left.len(), length], |state, term| {
                    [state, length - 1 - term, 0]
                }),
                side == 1,
            ));
        }
        Ok(sequences)
    }

    pub(super) fn over_all_time(
        planner: &mut Planner,
        operator: &Operator,
        start: &Block,
        paid: &Block,
    ) -> Result<Self> {
        let states = operator.live.len();
        let units = &units(states);
        let function = Function::Fundamental(1);
        let backward = Self::backward(planner, Problem { operator, left: units, right: paid, function }, 1)?;
        // Endless visits to a state that nothing more is paid from change nothing.
        let mut visits = Vec::from_iter(
            evaluate(planner, Problem { operator, left: start, right: units, function })?.values(),
        );
        visits
            .iter_mut()
            .filter(|visits| visits.is_infinite())
            .for_each(|visits| *visits = planner.system.zero());
        Ok(Self::new(planner, 1, Sequences::Scalars(visits), backward, states))
    }

    pub(super) fn over_steps(
        planner: &mut Planner,
        operator: &Operator,
        start: &Block,
        [paid, at_end]: [&Block; 2],
        steps: u128,
    ) -> Attempt<Self> {
        /// What a state takes at each step, in the results and in the sequences.
        const BYTES_A_TERM: f64 = 120.0;
        let states = operator.live.len();
        // A small chain goes farther by squaring.
        if steps as f64 > (states as f64).powi(2).max(1e3)
            || !planner.budget.limits().fits(steps as f64 * states as f64 * BYTES_A_TERM)
        {
            return Err(NOT_PLAIN);
        }
        let length = steps as usize;
        let units = &units(states);
        let earlier = &Vec::from_iter(0..steps);
        let of = |right, function| Problem { operator, left: units, right, function };
        let mut backward = Self::backward(planner, of(paid, Function::Sum(earlier)), length)?;
        backward.extend(Self::backward(planner, of(at_end, Function::Power(earlier)), length)?);
        let chances = evaluate(planner, Problem { left: start, ..of(units, Function::Power(earlier)) })?;
        Ok(Self::new(
            planner,
            length,
            Sequences::of(&chances, [states, length], |state, term| [0, term, state]),
            backward,
            states,
        ))
    }

    /// With N that of the states but one, the bias of a target T whose share is g is `N 1_T - g N 1`.
    pub(super) fn in_the_long_run(planner: &mut Planner, alive: &Operator, target: Block) -> Attempt<Self> {
        let states = alive.live.len();
        let classes = alive.closed_classes(planner.budget)?;
        if classes.len() != 1 || alive.states != states || !alive.keeps_everyone(planner.budget)? {
            return Err(NOT_PLAIN);
        }
        let home = alive.often_visited(&classes)[0] as usize;
        let operator = &alive.restricted((0..states).map(|state| state != home).collect());
        let rows = alive.rows(&alive.live, planner.budget)?;
        let mut leaving = Vectors::new();
        rows.row(home).for_each(|(to, id)| leaving.push(to as usize, rows.values.ratio(id)));
        leaving.end();
        let units = &units(states);
        let function = Function::Fundamental(1);
        let mut measure = Vec::from_iter(
            evaluate(planner, Problem { operator, left: &leaving.into(), right: units, function })?.values(),
        );
        measure[home] = planner.system.scalar(&Ratio::ONE)?;
        let total = measure.iter().fold(planner.system.zero(), |sum, visits| sum.plus(visits));
        let stationary = measure
            .iter()
            .map(|visits| Ok(visits.over(&total)?.unwrap_or(planner.system.zero())))
            .collect::<Result<Vec<_>>>()?;

        // `(1 - g) N 1_T - g N 1_rest` cancels less where g is near 1.
        let mut is_inside = vec![false; states];
        target.support(&alive.live).for_each(|state| is_inside[state] = true);
        let mut backward = Vec::new();
        for is_loss in [false, true] {
            let own = Vectors::uniform((0..states).filter(|&state| is_inside[state] != is_loss), Ratio::ONE);
            let others = (0..states)
                .filter(|&state| is_inside[state] == is_loss)
                .fold(planner.system.zero(), |sum, state| sum.plus(&stationary[state]));
            let times = evaluate(planner, Problem { operator, left: units, right: &own.into(), function })?;
            backward.push((
                Sequences::Scalars(times.values().map(|time| time.times(&others)).collect()),
                is_loss,
            ));
        }
        Ok(Self::new(planner, 1, Sequences::Scalars(stationary), backward, states))
    }

    pub(super) fn between<T: Carried>(&self, from: usize, to: usize) -> T {
        let length = self.length;
        let zero = T::of(&self.zero);
        self.backward.iter().fold(zero.clone(), |total, (backward, is_loss)| {
            let sum = match (&self.forward, backward) {
                (Sequences::Doubles(x, x_error), Sequences::Doubles(y, y_error)) => {
                    let sum: f64 =
                        x[from * length..][..length].iter().zip(&y[to * length..]).map(|(x, y)| x * y).sum();
                    let error = compound(x_error + y_error + (length + 1) as f64 * ROUNDING);
                    T::of(&Scalar::Real(Real::new(Float128::from_f64(sum), error)))
                }
                _ => (0..length).fold(zero.clone(), |sum, term| {
                    sum.plus(
                        &self.forward.get::<T>(from * length + term).times(&backward.get(to * length + term)),
                    )
                }),
            };
            if *is_loss { total.minus(&sum) } else { total.plus(&sum) }
        })
    }
}

fn units(states: usize) -> Block {
    Vectors::units(0..states as u32).into()
}
