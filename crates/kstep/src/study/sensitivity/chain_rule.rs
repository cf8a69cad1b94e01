//! The derivatives of a tape's outputs by its inputs, by the chain rule.
//!
//! A tangent goes forward from each input, or an adjoint backward from each output, whichever are fewer. The arithmetic
//! is that of formulas, so each derivative is exact or carries its error.

use crate::Result;
use crate::budget::Budget;
use crate::formula::{Circuit, Gate, Outcome, Quantity, USUAL_BITS, Wire};

/// What a gate takes, with its value and its derivative.
pub(super) const BYTES_A_GATE: f64 = (2 * size_of::<Outcome>() + size_of::<Gate>() + 16) as f64;

pub(super) struct Evaluation<'a> {
    circuit: &'a Circuit,
    /// Those that no output needs have none.
    values: Vec<Outcome>,
    /// Whether each gate is needed, and depends on an input.
    is_active: Vec<bool>,
    /// Longer fractions are rounded to so many; `None` keeps them exact.
    bits: Option<usize>,
}

const ZERO: Outcome = Ok(Quantity::ZERO);

fn is_zero(value: &Outcome) -> bool {
    matches!(value, Ok(Quantity::Integer(0)))
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(
        circuit: &'a Circuit,
        inputs: &[Quantity],
        outputs: &[Wire],
        bits: Option<usize>,
        budget: &Budget,
    ) -> Result<Self> {
        let mut this = Self {
            circuit,
            values: Vec::with_capacity(circuit.gates.len()),
            is_active: circuit.needed_for(outputs.iter().copied()),
            bits,
        };
        for (index, &gate) in circuit.gates.iter().enumerate() {
            budget.pulse(index)?;
            let value = match gate {
                _ if !this.is_active[index] => ZERO,
                Gate::Input(input) => Ok(inputs[input as usize].clone()),
                _ => this.shortened(circuit.evaluate(
                    gate,
                    |wire| &this.values[wire.index()],
                    this.working_bits(),
                )),
            };
            this.values.push(value);
            this.is_active[index] &= matches!(gate, Gate::Input(_))
                || gate.operands().iter().any(|operand| this.is_active[operand.index()]);
        }
        Ok(this)
    }

    pub(super) fn value(&self, wire: Wire) -> &Outcome {
        &self.values[wire.index()]
    }

    fn working_bits(&self) -> usize {
        self.bits.unwrap_or(USUAL_BITS)
    }

    fn shortened(&self, value: Outcome) -> Outcome {
        value.map(|value| self.bits.into_iter().fold(value, Quantity::shortened))
    }

    /// The operands that a gate's value changes with, by their positions.
    fn active_operands(&self, index: usize) -> impl Iterator<Item = (usize, Wire)> {
        let gate = &self.circuit.gates[index];
        let counts = move |position: usize| match *gate {
            Gate::Choice([condition, ..]) => position == if is_zero(self.value(condition)) { 2 } else { 1 },
            Gate::Lookup(..) => false,
            _ => true,
        };
        gate.operands()
            .iter()
            .copied()
            .enumerate()
            .filter(move |&(position, wire)| self.is_active[wire.index()] && counts(position))
    }

    /// `sum + factor * (the partial derivative of a gate by one of its operands)`.
    fn add_term(&self, sum: &Outcome, factor: &Outcome, index: usize, position: usize) -> Outcome {
        let value = |wire: Wire| self.value(wire).as_ref().map_err(|why| *why);
        let result = value(Wire::at(index))?;
        let partial = match self.circuit.gates[index] {
            Gate::Apply(op, [a, b]) => {
                &op.partial(position == 0, [value(a)?, value(b)?, result], self.working_bits())?
            }
            Gate::MulAdd(operands) if position < 2 => value(operands[1 - position])?,
            _ => &Quantity::ONE,
        };
        let term = match partial {
            Quantity::Integer(0) => return sum.clone(),
            Quantity::Integer(1) => factor.clone()?,
            _ => partial.times(factor.as_ref().map_err(|why| *why)?)?,
        };
        self.shortened(if is_zero(sum) { Ok(term) } else { sum.as_ref().map_err(|why| *why)?.plus(&term) })
    }

    /// For each output, its derivative by each of some input wires.
    pub(super) fn derivatives(
        &self,
        inputs: &[Wire],
        outputs: &[Wire],
        budget: &Budget,
    ) -> Result<Vec<Vec<Outcome>>> {
        let mut derivatives = vec![Vec::with_capacity(inputs.len()); outputs.len()];
        let mut seeds = vec![ZERO; self.values.len()];
        let passes = inputs.len().min(outputs.len());
        let began = budget.elapsed();
        for pass in 0..passes {
            budget.tick(pass as f64 / passes as f64)?;
            seeds.fill(ZERO);
            if inputs.len() <= outputs.len() {
                seeds[inputs[pass].index()] = Ok(Quantity::ONE);
                self.forward(&mut seeds, budget)?;
                derivatives
                    .iter_mut()
                    .zip(outputs)
                    .for_each(|(own, output)| own.push(seeds[output.index()].clone()));
            } else {
                seeds[outputs[pass].index()] = Ok(Quantity::ONE);
                self.backward(&mut seeds[..=outputs[pass].index()], budget)?;
                derivatives[pass] = inputs.iter().map(|input| seeds[input.index()].clone()).collect();
            }
            let left = (budget.elapsed() - began) / (pass + 1) as f64 * (passes - pass - 1) as f64;
            budget.reserve_seconds(left / 2.0, "so many derivatives", "ask for fewer steps or states")?;
        }
        Ok(derivatives)
    }

    fn forward(&self, tangents: &mut [Outcome], budget: &Budget) -> Result<()> {
        for index in crate::matrix::members(&self.is_active) {
            budget.pulse(index)?;
            for (position, operand) in self.active_operands(index) {
                if !is_zero(&tangents[operand.index()]) {
                    tangents[index] =
                        self.add_term(&tangents[index], &tangents[operand.index()], index, position);
                }
            }
        }
        Ok(())
    }

    fn backward(&self, adjoints: &mut [Outcome], budget: &Budget) -> Result<()> {
        for index in (0..adjoints.len()).rev() {
            budget.pulse(index)?;
            if !is_zero(&adjoints[index]) {
                for (position, operand) in self.active_operands(index) {
                    adjoints[operand.index()] =
                        self.add_term(&adjoints[operand.index()], &adjoints[index], index, position);
                }
            }
        }
        Ok(())
    }
}
