//! Running a tape in doubles, for a block of draws at once. Each value is a row of lanes, and its place is used again
//! once nothing needs it, so the work stays in the cache.

use super::laws::{LANES, Lanes};
use crate::formula::{Gate, LookupColumn, Op, Wire, choose, look_up};
use crate::ring::simd::vectorize;
use crate::study::trace::Tape;

/// A check may fail by so much through rounding alone.
const SLACK: f64 = 1e-14;
/// So many lanes are loaded before any is stored, which lets a result take the place of its operand.
const WIDTH: usize = 8;

/// The wires here are registers.
enum Instruction {
    Fill(Wire, f64),
    Compute(Wire, Gate),
    Check(Wire),
    /// To the output at this position.
    Store(Wire, u32),
}

pub(super) struct Program {
    instructions: Vec<Instruction>,
    registers: usize,
    columns: Vec<Vec<[f64; 2]>>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Register([[f64; WIDTH]; LANES / WIDTH]);

/// Gives each wire a register for as long as it is needed.
struct Allocator {
    register_of: Vec<Option<Wire>>,
    free: Vec<Wire>,
    count: usize,
}

impl Allocator {
    fn take(&mut self, wire: Wire) -> Wire {
        let register = self.free.pop().unwrap_or_else(|| {
            self.count += 1;
            Wire::at(self.count - 1)
        });
        *self.register_of[wire.index()].insert(register)
    }

    fn release(&mut self, wire: Wire) {
        self.free.extend(self.register_of[wire.index()].take());
    }
}

impl Program {
    pub(super) fn new(tape: &Tape, outputs: &[Wire]) -> Self {
        let gates = &tape.circuit.gates;
        let known = tape.circuit.in_doubles(|_| None);
        // What is done with a wire as soon as it has its value: an output's position, or `None` for a check.
        let checks =
            tape.checks.iter().filter(|check| known[check.index()].is_none()).map(|&check| (check, None));
        let mut uses = Vec::from_iter(
            checks.chain(outputs.iter().zip(0..).map(|(&output, position)| (output, Some(position)))),
        );
        uses.sort_unstable();
        uses.dedup();

        let mut last_use: Vec<Option<usize>> = vec![None; gates.len()];
        uses.iter().for_each(|(wire, _)| last_use[wire.index()] = Some(wire.index()));
        for (index, gate) in gates.iter().enumerate().rev().filter(|(index, _)| known[*index].is_none()) {
            for operand in if last_use[index].is_some() { gate.operands() } else { &[] } {
                last_use[operand.index()] = last_use[operand.index()].max(Some(index));
            }
        }

        let mut registers = Allocator { register_of: vec![None; gates.len()], free: Vec::new(), count: 0 };
        let mut instructions = Vec::new();
        let mut uses = uses.into_iter().peekable();
        for (index, gate) in gates.iter().enumerate().filter(|(index, _)| last_use[*index].is_some()) {
            let wire = Wire::at(index);
            // A constant is filled in where it is first needed.
            let mut register = |wire: Wire, registers: &mut Allocator| {
                registers.register_of[wire.index()].unwrap_or_else(|| {
                    let register = registers.take(wire);
                    instructions.push(Instruction::Fill(register, known[wire.index()].unwrap_or(f64::NAN)));
                    register
                })
            };
            if known[index].is_none() {
                let on_registers = gate.map(|operand| register(operand, &mut registers));
                gate.operands()
                    .iter()
                    .filter(|operand| last_use[operand.index()] == Some(index))
                    .for_each(|&operand| registers.release(operand));
                instructions.push(Instruction::Compute(registers.take(wire), on_registers));
            } else if uses.peek().is_some_and(|(used, _)| *used == wire) {
                register(wire, &mut registers);
            }
            while let Some(((_, output), own)) =
                uses.next_if(|(used, _)| *used == wire).zip(registers.register_of[index])
            {
                instructions.push(
                    output.map_or(Instruction::Check(own), |position| Instruction::Store(own, position)),
                );
            }
            if last_use[index] == Some(index) {
                registers.release(wire);
            }
        }
        Self {
            instructions,
            registers: registers.count,
            columns: tape.circuit.columns.iter().map(LookupColumn::in_doubles).collect(),
        }
    }

    /// Fills in the outputs, and tells for each lane whether it passed every check. `input` gives the lanes of an input.
    pub(super) fn run<'a>(
        &self,
        input: impl Fn(usize) -> &'a Lanes,
        registers: &mut Vec<Register>,
        outputs: &mut [Lanes],
    ) -> [bool; LANES] {
        registers.resize(self.registers.max(registers.len()), Register([[0.0; WIDTH]; LANES / WIDTH]));
        // Failures are counted, since a flag would compile to a masked store, which is slow on some processors.
        let mut failures = [0.0; LANES];
        vectorize(
            #[inline(always)]
            || {
                for instruction in &self.instructions {
                    match *instruction {
                        Instruction::Fill(to, value) => {
                            registers[to.index()].0.as_flattened_mut().fill(value)
                        }
                        Instruction::Compute(to, Gate::Input(number)) => {
                            registers[to.index()].0.as_flattened_mut().copy_from_slice(input(number as usize))
                        }
                        Instruction::Compute(to, gate) => self.compute(registers, to, gate),
                        Instruction::Store(from, position) => outputs[position as usize]
                            .copy_from_slice(registers[from.index()].0.as_flattened()),
                        Instruction::Check(from) => {
                            for (failure, &value) in
                                failures.iter_mut().zip(registers[from.index()].0.as_flattened())
                            {
                                *failure += if value >= -SLACK { 0.0 } else { 1.0 };
                            }
                        }
                    }
                }
            },
        );
        failures.map(|failure| failure == 0.0)
    }

    #[inline(always)]
    fn compute(&self, registers: &mut [Register], to: Wire, gate: Gate) {
        macro_rules! each {
            ($operands:expr, $pattern:pat => $value:expr) => {
                each(
                    registers,
                    to,
                    $operands,
                    #[inline(always)]
                    |$pattern| $value,
                )
            };
        }
        match gate {
            Gate::MulAdd(operands) => each!(operands, [a, b, c] => a * b + c),
            Gate::Apply(Op::Plus, operands) => each!(operands, [a, b] => a + b),
            Gate::Apply(Op::Minus, operands) => each!(operands, [a, b] => a - b),
            Gate::Apply(Op::Times, operands) => each!(operands, [a, b] => a * b),
            Gate::Apply(Op::Over, operands) => {
                each!(operands, [a, b] => if b == 0.0 { f64::NAN } else { a / b })
            }
            Gate::Apply(Op::Negative, [a, _]) => each!([a], [a] => -a),
            Gate::Apply(Op::Exp, [a, _]) => each!([a], [a] => exp(a)),
            Gate::Apply(Op::Prob, [a, _]) => each!([a], [a] => -exp_m1(-a)),
            Gate::Apply(op, operands) => each!(operands, [a, b] => op.in_doubles(a, b)),
            Gate::Choice(operands) => each!(operands, [a, b, c] => choose(a, b, c)),
            Gate::Lookup(key, column) => each!([key], [key] => look_up(&self.columns[column as usize], key)),
            Gate::Constant(_) | Gate::Input(_) => unreachable!("these are filled in"),
        }
    }
}

#[inline(always)]
fn each<const N: usize>(
    registers: &mut [Register],
    to: Wire,
    operands: [Wire; N],
    value: impl Fn([f64; N]) -> f64,
) {
    assert!(to.index() < registers.len() && operands.iter().all(|operand| operand.index() < registers.len()));
    for part in 0..LANES / WIDTH {
        let mut loaded = [[0.0; WIDTH]; N];
        for operand in 0..N {
            loaded[operand] = registers[operands[operand].index()].0[part];
        }
        let mut result = [0.0; WIDTH];
        for lane in 0..WIDTH {
            let mut arguments = [0.0; N];
            for operand in 0..N {
                arguments[operand] = loaded[operand][lane];
            }
            result[lane] = value(arguments);
        }
        registers[to.index()].0[part] = result;
    }
}

/// `exp(x) = s (1 + p)`, with s a power of two and p small, within two roundings. It has no branch and calls no
/// library, so it runs in SIMD. Where it would overflow it is NaN.
#[inline(always)]
fn split_exp(x: f64) -> [f64; 2] {
    /// Adding this rounds to a whole number, which is then in the low bits.
    const SHIFT: f64 = (3u64 << 51) as f64;
    /// The logarithm of 2 in two parts, of which the first is exact when multiplied by an exponent (Cody and Waite).
    const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
    const RANGE: f64 = 708.0;
    const BIAS: u64 = 1023;
    /// `1/2!` to `1/13!`. For `|r| <= log(2)/2` the next term is below 2^-56 of r.
    const TAYLOR: [f64; 12] = {
        let mut coefficients = [0.5; 12];
        let mut at = 1;
        while at < coefficients.len() {
            coefficients[at] = coefficients[at - 1] / (at + 2) as f64;
            at += 1;
        }
        coefficients
    };
    let clamped = if x < -RANGE { -RANGE } else { x };
    let shifted = clamped * std::f64::consts::LOG2_E + SHIFT;
    let exponent = shifted - SHIFT;
    let r = clamped - exponent * LN_2[0] - exponent * LN_2[1];
    // Estrin's scheme, whose products do not wait for one another.
    let square = r * r;
    let fourth = square * square;
    let four = |at: usize| (TAYLOR[at] + TAYLOR[at + 1] * r) + (TAYLOR[at + 2] + TAYLOR[at + 3] * r) * square;
    let small = r + square * (four(0) + (four(4) + four(8) * fourth) * fourth);
    let scale = f64::from_bits(shifted.to_bits().wrapping_add(BIAS) << (f64::MANTISSA_DIGITS - 1));
    let scale = if x < -RANGE { 0.0 } else { scale };
    [if x > RANGE { f64::NAN } else { scale }, small]
}

#[inline(always)]
fn exp(x: f64) -> f64 {
    let [scale, small] = split_exp(x);
    scale + scale * small
}

#[inline(always)]
fn exp_m1(x: f64) -> f64 {
    let [scale, small] = split_exp(x);
    (scale - 1.0) + scale * small
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponentials_agree_with_the_library() {
        let sizes = (-3000..=284).map(|power| 10f64.powf(f64::from(power) / 100.0));
        for x in sizes.flat_map(|size| [size, -size]) {
            assert!((exp(x) / x.exp() - 1.0).abs() <= 2.0 * f64::EPSILON, "exp({x})");
            assert!((exp_m1(x) / x.exp_m1() - 1.0).abs() <= 4.0 * f64::EPSILON, "exp_m1({x})");
        }
        assert_eq!([exp(-800.0), exp_m1(-800.0), exp(0.0)], [0.0, -1.0, 1.0]);
        assert!(exp(800.0).is_nan() && exp(f64::NAN).is_nan());
    }
}
