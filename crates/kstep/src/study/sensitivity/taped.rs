//! Derivatives from the tape of a question, in as many bits as they need.

use super::Asked;
use super::chain_rule::{BYTES_A_GATE, Evaluation};
use super::goal::{Derivatives, Goal};
use crate::formula::{Quantity, Wire};
use crate::message::Message;
use crate::number::Scalar;
use crate::ring::{Attempt, Failure};
use crate::study::trace::{NOT_A_SUM, Purpose, Tape, Traced};
use crate::{Result, limit_error};

const MOST_GATES: usize = 1 << 25;
/// A tape is evaluated again for a derivative that is small beside the others, if it takes at most so many gates in all.
const FEW_GATES: usize = 1 << 17;
/// The bits of each try, beyond those of the first.
const MORE_BITS: [usize; 3] = [0, 256, 1024];
/// A series may have a little more than the fastest rate, so that its last digit does not matter.
const HEADROOM: f64 = 1.0625;

/// The derivatives of the rows by some inputs, and whether a series was cut short for them. `write` is given a tape,
/// the wires of those inputs and the bits that its formulas are to have.
pub(super) fn derivatives(
    asked: Asked,
    goal: &Goal,
    inputs: &[Quantity],
    write: impl Fn(&mut Tape, &[Wire], Purpose) -> Attempt<Traced>,
) -> Result<(Derivatives, bool)> {
    let budget = asked.budget;
    let most_gates = (0..)
        .map(|halvings| MOST_GATES >> halvings)
        .find(|&gates| budget.limits().fits(gates as f64 * BYTES_A_GATE) || gates == 0);
    for (attempt, more_bits) in MORE_BITS.into_iter().enumerate() {
        let bits = goal.bits().map(|bits| bits + more_bits);
        let mut tape = Tape::new(most_gates.unwrap_or(0));
        let wires = Vec::from_iter(inputs.iter().map(|input| tape.input(input.to_f64())));
        let purpose = Purpose { headroom: HEADROOM, bits: bits.unwrap_or(crate::formula::USUAL_BITS) };
        let traced = match write(&mut tape, &wires, purpose) {
            Err(Failure::Declined(NOT_A_SUM)) => {
                return Ok((vec![vec![None; inputs.len()]; asked.rows.len()], false));
            }
            Err(Failure::Declined(reason)) => {
                return Err(limit_error!("`sensitivity` cannot be had: {}", Message::template(reason)));
            }
            traced => traced.map_err(Failure::into_error)?,
        };
        let has_output =
            |&row: &usize| traced.outputs[asked.rows[row]].is_some() && !asked.values[row].is_infinite();
        let rows = Vec::from_iter((0..asked.rows.len()).filter(has_output));
        let outputs = Vec::from_iter(rows.iter().filter_map(|&row| traced.outputs[asked.rows[row]]));
        let evaluation = Evaluation::new(&tape.circuit, inputs, &outputs, bits, budget)?;
        let mut derivatives = vec![vec![None; inputs.len()]; asked.rows.len()];
        let mut is_undecided = false;
        for ((&row, &output), own) in
            rows.iter().zip(&outputs).zip(evaluation.derivatives(&wires, &outputs, budget)?)
        {
            is_undecided |= own
                .iter()
                .chain([evaluation.value(output)])
                .any(|one| matches!(one, Err(crate::formula::UNDECIDED)));
            if evaluation.value(output).is_ok() {
                derivatives[row] =
                    own.into_iter().map(|derivative| derivative.ok().map(Scalar::from)).collect();
            }
        }
        let [is_each_precise, is_precise] = goal.is_met(&derivatives);
        let is_cheap =
            attempt == 0 && tape.circuit.gates.len() * (1 + inputs.len().min(outputs.len())) <= FEW_GATES;
        if bits.is_none() && !is_precise {
            return Err(crate::input_error!(
                "a derivative is not a fraction, or is one of more than 65,536 bits; leave out `exact` and `mod`"
            ));
        } else if bits.is_none() || is_precise && (is_each_precise && !is_undecided || !is_cheap) {
            return Ok((derivatives, traced.is_truncated));
        }
    }
    Err(limit_error!("the derivatives cancel too far to meet `tol`; loosen it"))
}
