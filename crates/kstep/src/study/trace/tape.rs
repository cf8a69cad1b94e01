//! A circuit that is being written, with the arithmetic of vectors on it. Zeros and ones make no gates.

use crate::budget::Budget;
use crate::formula::{Circuit, Gate, Op, Quantity, Wire};
use crate::number::Ratio;
use crate::ring::{Attempt, Failure};

pub(super) const TOO_LONG: Failure = Failure::Declined(
    "the model is too large, or its horizon too long, to be followed operation by operation",
);

/// States, each with a value.
pub(in crate::study) type Entries = Vec<(u32, Wire)>;

pub(in crate::study) struct Tape {
    pub circuit: Circuit,
    /// The outputs mean nothing for inputs that make one of these negative.
    pub checks: Vec<Wire>,
    /// The inputs at which it is written, where its length depends on them.
    pub inputs: Vec<f64>,
    pub most_gates: usize,
}

impl Tape {
    pub(in crate::study) fn new(most_gates: usize) -> Self {
        Self { circuit: Circuit::new(), checks: Vec::new(), inputs: Vec::new(), most_gates }
    }

    pub(in crate::study) fn input(&mut self, usual_value: f64) -> Wire {
        self.inputs.push(usual_value);
        self.circuit.push(Gate::Input(self.inputs.len() as u32 - 1))
    }

    /// Declines to go on if about so many more gates would not fit.
    pub(super) fn reserve(&self, gates: f64, budget: &Budget) -> Attempt<()> {
        budget.check()?;
        if self.circuit.gates.len() as f64 + gates > self.most_gates as f64 { Err(TOO_LONG) } else { Ok(()) }
    }

    pub(super) fn exact(&mut self, value: Ratio) -> Wire {
        match Quantity::exact(value) {
            Quantity::Integer(0) => Wire::ZERO,
            Quantity::Integer(1) => Wire::ONE,
            other => self.circuit.constant(Ok(other)),
        }
    }

    pub(super) fn whole(&mut self, value: u128) -> Wire {
        self.exact(value.into())
    }

    pub(super) fn apply(&mut self, op: Op, a: Wire) -> Wire {
        self.circuit.apply(op, a, a)
    }

    pub(super) fn plus(&mut self, a: Wire, b: Wire) -> Wire {
        match (a, b) {
            (Wire::ZERO, only) | (only, Wire::ZERO) => only,
            _ => self.circuit.apply(Op::Plus, a, b),
        }
    }

    pub(super) fn minus(&mut self, a: Wire, b: Wire) -> Wire {
        if b == Wire::ZERO { a } else { self.circuit.apply(Op::Minus, a, b) }
    }

    pub(super) fn times(&mut self, a: Wire, b: Wire) -> Wire {
        self.mul_add(a, b, Wire::ZERO)
    }

    pub(super) fn over(&mut self, a: Wire, b: Wire) -> Wire {
        if a == Wire::ZERO || b == Wire::ONE { a } else { self.circuit.apply(Op::Over, a, b) }
    }

    /// `a * b + c`.
    pub(super) fn mul_add(&mut self, a: Wire, b: Wire, c: Wire) -> Wire {
        match (a, b, c) {
            (Wire::ZERO, ..) | (_, Wire::ZERO, _) => c,
            (Wire::ONE, other, _) | (other, Wire::ONE, _) => self.plus(other, c),
            (.., Wire::ZERO) => self.circuit.apply(Op::Times, a, b),
            _ => self.circuit.push(Gate::MulAdd([a, b, c])),
        }
    }

    pub(super) fn sum(&mut self, terms: impl IntoIterator<Item = Wire>) -> Wire {
        terms.into_iter().fold(Wire::ZERO, |sum, term| self.plus(sum, term))
    }

    pub(super) fn dot(&mut self, vector: &[Wire], entries: &[(u32, Wire)]) -> Wire {
        entries
            .iter()
            .fold(Wire::ZERO, |sum, &(state, value)| self.mul_add(vector[state as usize], value, sum))
    }

    /// `sum += factor * vector`.
    pub(super) fn add_scaled(&mut self, sum: &mut [Wire], factor: Wire, vector: &[Wire]) {
        sum.iter_mut().zip(vector).for_each(|(sum, &entry)| *sum = self.mul_add(factor, entry, *sum));
    }

    /// The value of every gate in doubles, at the usual inputs.
    pub(super) fn doubles(&self) -> Vec<f64> {
        let values = self.circuit.in_doubles(|input| Some(self.inputs[input]));
        values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect()
    }
}
