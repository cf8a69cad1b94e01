//! Derivatives from the tape of a question, in as many bits as they need.

use super::chain_rule::{BYTES_A_GATE, Evaluation};
use super::goal::{Derivatives, Goal, Reached};
use super::{Asked, root};
use crate::formula::{Outcome, Quantity, Wire};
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

/// The derivatives of the rows by some inputs. `write` is given a tape, the wires of those inputs and the bits that its
/// formulas are to have.
pub(super) fn derivatives(
    asked: Asked,
    goal: &Goal,
    inputs: &[Quantity],
    write: impl Fn(&mut Tape, &[Wire], Purpose) -> Attempt<Traced>,
) -> Result<Reached> {
    let budget = asked.budget;
    let most_gates = (0..)
        .map(|halvings| MOST_GATES >> halvings)
        .find(|&gates| budget.limits().fits(gates as f64 * BYTES_A_GATE) || gates == 0);
    for (attempt, more_bits) in MORE_BITS.into_iter().enumerate() {
        let bits = goal.bits().map(|bits| bits + more_bits);
        let mut tape = Tape::new(most_gates.unwrap_or(0));
        let values = Vec::from_iter(inputs.iter().chain(asked.root).cloned());
        let wires = Vec::from_iter(values.iter().map(|value| tape.input(value.to_f64())));
        let purpose = Purpose {
            headroom: HEADROOM,
            bits: bits.unwrap_or(crate::formula::USUAL_BITS),
            root: wires.get(inputs.len()).copied(),
        };
        let traced = match write(&mut tape, &wires[..inputs.len()], purpose) {
            Err(Failure::Declined(NOT_A_SUM)) => {
                let derivatives = vec![vec![None; inputs.len()]; asked.rows.len()];
                return Ok(Reached { derivatives, log10_error: f64::NEG_INFINITY, is_estimated: false });
            }
            Err(Failure::Declined(reason)) => {
                return Err(limit_error!("`sensitivity` cannot be had: {}", Message::template(reason)));
            }
            traced => traced.map_err(Failure::into_error)?,
        };
        let outcomes = of_rows(asked, &tape, &traced, &values, &wires, bits)?;
        let is_undecided = outcomes.iter().flatten().any(|one| matches!(one, Err(crate::formula::UNDECIDED)));
        let passes = inputs.len().min(outcomes.len());
        let derivatives = Derivatives::from_iter(
            outcomes.into_iter().map(|own| own.into_iter().map(|one| one.ok().map(Scalar::from)).collect()),
        );
        let errors = goal.worst(&derivatives);
        let [is_each_precise, is_precise] = errors.map(|error| goal.allows(error));
        let is_cheap = attempt == 0 && tape.circuit.gates.len() * (1 + passes) <= FEW_GATES;
        if bits.is_none() && !is_precise {
            return Err(crate::input_error!(
                "a derivative is not a fraction, or is one of more than 65,536 bits; leave out `exact` and `mod`"
            ));
        } else if bits.is_none() || is_precise && (is_each_precise && !is_undecided || !is_cheap) {
            return Ok(Reached { derivatives, log10_error: errors[1], is_estimated: traced.is_truncated });
        }
    }
    Err(limit_error!("the derivatives cancel too far to meet `tol`; loosen it"))
}

/// For each row of the answer, its derivative by each of some `wires`, which have these `values`.
fn of_rows(
    asked: Asked,
    tape: &Tape,
    traced: &Traced,
    values: &[Quantity],
    wires: &[Wire],
    bits: Option<usize>,
) -> Result<Vec<Vec<Outcome>>> {
    let budget = asked.budget;
    if asked.root.is_some() {
        let pivots = Vec::from_iter(traced.outputs.iter().flatten().copied());
        let evaluation = Evaluation::new(&tape.circuit, values, &pivots, bits, budget)?;
        return Ok(vec![root::derivatives(&evaluation, wires, &pivots, budget)?]);
    }
    let finite = (0..asked.rows.len()).filter(|&row| !asked.values[row].is_infinite());
    let (rows, outputs): (Vec<usize>, Vec<Wire>) =
        finite.filter_map(|row| Some((row, traced.outputs[asked.rows[row]]?))).unzip();
    let evaluation = Evaluation::new(&tape.circuit, values, &outputs, bits, budget)?;
    let mut outcomes = vec![vec![Err(NOT_A_SUM); wires.len()]; asked.rows.len()];
    for ((&row, &output), own) in
        rows.iter().zip(&outputs).zip(evaluation.derivatives(wires, &outputs, budget)?)
    {
        outcomes[row] = match evaluation.value(output) {
            Ok(value) if is_far_from(value, &asked.values[row]) => vec![Err("the answer jumps"); wires.len()],
            Ok(_) => own,
            Err(why) => vec![Err(*why); wires.len()],
        };
    }
    Ok(outcomes)
}

/// A tape has every move that any parameters could give. Where one of them is 0 and the classes differ for that, its
/// value is the limit of the answers nearby, and not the answer.
fn is_far_from(on_tape: &Quantity, answer: &Scalar) -> bool {
    /// The gap must be known to so small a part of itself.
    const SURE: f64 = 1e-4;
    answer
        .real()
        .map(|answer| answer - on_tape.real())
        .is_some_and(|gap| !gap.is_zero() && gap.relative_error() < SURE)
}
