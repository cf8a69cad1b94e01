//! Arithmetic circuits: formulas as one list of gates, each of which uses only earlier ones.
//!
//! Every gate is evaluated, and a failure is a value like any other. A choice passes on only the side that it takes,
//! so logic still short-circuits, and nothing recurses however long a chain of formulas is.

use super::tree::{Kind, Node, Operator};
use super::{Formula, LookupColumn, Op, Outcome, Quantity};

/// The output of a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Wire(u32);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Gate {
    /// A position among the constants.
    Constant(u32),
    /// A value that whoever evaluates the circuit supplies, by its number.
    Input(u32),
    /// An operation with a single operand has it twice.
    Apply(Op, [Wire; 2]),
    /// `a * b + c`.
    MulAdd([Wire; 3]),
    /// `a ? b : c`.
    Choice([Wire; 3]),
    /// The key, and a position among the columns.
    Lookup(Wire, u32),
}

#[derive(Clone)]
pub(crate) struct Circuit {
    pub gates: Vec<Gate>,
    pub constants: Vec<Outcome>,
    pub columns: Vec<LookupColumn>,
}

impl Wire {
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const ONE: Self = Self(1);

    pub(crate) fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Gate {
    pub(crate) fn operands(&self) -> &[Wire] {
        match self {
            Self::Constant(_) | Self::Input(_) => &[],
            Self::Apply(_, operands) => operands,
            Self::MulAdd(operands) | Self::Choice(operands) => operands,
            Self::Lookup(key, _) => std::slice::from_ref(key),
        }
    }

    /// The same gate on other wires.
    pub(crate) fn map(self, mut other: impl FnMut(Wire) -> Wire) -> Self {
        match self {
            Self::Constant(_) | Self::Input(_) => self,
            Self::Apply(op, operands) => Self::Apply(op, operands.map(other)),
            Self::MulAdd(operands) => Self::MulAdd(operands.map(other)),
            Self::Choice(operands) => Self::Choice(operands.map(other)),
            Self::Lookup(key, column) => Self::Lookup(other(key), column),
        }
    }
}

impl Circuit {
    pub(crate) fn new() -> Self {
        Self {
            gates: vec![Gate::Constant(0), Gate::Constant(1)],
            constants: vec![Ok(Quantity::ZERO), Ok(Quantity::ONE)],
            columns: Vec::new(),
        }
    }

    pub(crate) fn push(&mut self, gate: Gate) -> Wire {
        self.gates.push(gate);
        Wire::at(self.gates.len() - 1)
    }

    /// Always a gate of its own.
    pub(crate) fn constant(&mut self, value: Outcome) -> Wire {
        self.constants.push(value);
        self.push(Gate::Constant(self.constants.len() as u32 - 1))
    }

    pub(crate) fn apply(&mut self, op: Op, a: Wire, b: Wire) -> Wire {
        self.push(Gate::Apply(op, [a, b]))
    }

    pub(crate) fn lookup(&mut self, key: Wire, column: &LookupColumn) -> Wire {
        let is_same = |known: &LookupColumn| {
            std::sync::Arc::ptr_eq(&known.table, &column.table) && known.column == column.column
        };
        let position = self.columns.iter().rposition(is_same).unwrap_or_else(|| {
            self.columns.push(column.clone());
            self.columns.len() - 1
        });
        self.push(Gate::Lookup(key, position as u32))
    }

    /// The value of a gate that is no input, from those of its operands.
    #[inline]
    pub(crate) fn evaluate<'a>(
        &self,
        gate: Gate,
        value: impl Fn(Wire) -> &'a Outcome,
        bits: usize,
    ) -> Outcome {
        let operand = |wire: Wire| value(wire).as_ref().map_err(|why| *why);
        match gate {
            Gate::Constant(position) => self.constants[position as usize].clone(),
            Gate::Input(_) => Err("it has no value here"),
            Gate::Apply(op, [a, b]) => op.apply(operand(a)?, operand(b)?, bits),
            Gate::MulAdd([a, b, c]) => operand(a)?.times(operand(b)?)?.plus(operand(c)?),
            Gate::Choice([a, b, c]) => value(if operand(a)?.is_true() { b } else { c }).clone(),
            Gate::Lookup(key, column) => self.columns[column as usize].at(operand(key)?),
        }
    }

    /// The value in doubles of each gate that depends only on inputs that have one.
    pub(crate) fn in_doubles(&self, input: impl Fn(usize) -> Option<f64>) -> Vec<Option<f64>> {
        let columns = Vec::from_iter(self.columns.iter().map(LookupColumn::in_doubles));
        let mut values: Vec<Option<f64>> = Vec::with_capacity(self.gates.len());
        for &gate in &self.gates {
            let of = |wire: Wire| values[wire.index()];
            let value = || match gate {
                Gate::Constant(position) => {
                    Some(self.constants[position as usize].as_ref().map_or(f64::NAN, Quantity::to_f64))
                }
                Gate::Input(number) => input(number as usize),
                Gate::Apply(op, [a, b]) => Some(op.in_doubles(of(a)?, of(b)?)),
                Gate::MulAdd([a, b, c]) => Some(of(a)? * of(b)? + of(c)?),
                Gate::Choice([a, b, c]) => Some(choose(of(a)?, of(b)?, of(c)?)),
                Gate::Lookup(key, column) => Some(look_up(&columns[column as usize], of(key)?)),
            };
            values.push(value());
        }
        values
    }

    /// For each gate, whether any of the `outputs` depends on it.
    pub(crate) fn needed_for(&self, outputs: impl IntoIterator<Item = Wire>) -> Vec<bool> {
        let mut is_needed = vec![false; self.gates.len()];
        outputs.into_iter().for_each(|output| is_needed[output.index()] = true);
        for (index, gate) in self.gates.iter().enumerate().rev() {
            if is_needed[index] {
                gate.operands().iter().for_each(|operand| is_needed[operand.index()] = true);
            }
        }
        is_needed
    }
}

/// A choice in doubles, where NaN stands for no value.
#[inline(always)]
pub(crate) fn choose(condition: f64, if_so: f64, otherwise: f64) -> f64 {
    if condition.is_nan() {
        condition
    } else if condition == 0.0 {
        otherwise
    } else {
        if_so
    }
}

/// The same for a look-up among keys and their values.
pub(crate) fn look_up(lines: &[[f64; 2]], key: f64) -> f64 {
    lines[..lines.partition_point(|&[own, _]| own <= key)].last().map_or(f64::NAN, |&[_, value]| value)
}

impl Formula {
    /// Adds the formula's gates. It gives its output, and the place in the text of each new gate.
    pub(crate) fn add_to(
        &self,
        circuit: &mut Circuit,
        variable: &dyn Fn(usize) -> Wire,
    ) -> (Wire, Vec<usize>) {
        let mut compiler =
            Compiler { first_gate: circuit.gates.len(), circuit, variable, places: Vec::new() };
        (compiler.add(&self.root), compiler.places)
    }
}

struct Compiler<'a> {
    circuit: &'a mut Circuit,
    variable: &'a dyn Fn(usize) -> Wire,
    first_gate: usize,
    places: Vec<usize>,
}

impl Compiler<'_> {
    /// The gates that have no place yet are at this one.
    fn placed(&mut self, wire: Wire, at: usize) -> Wire {
        self.places.resize(self.circuit.gates.len() - self.first_gate, at);
        wire
    }

    fn add(&mut self, node: &Node) -> Wire {
        let wire = match &node.kind {
            Kind::Number(number) => self.circuit.constant(Ok(number.clone())),
            Kind::Truth(truth) => Wire((*truth).into()),
            Kind::Variable(variable) => (self.variable)(variable.number()),
            Kind::Operations(first, operations) => {
                let first = self.add(first);
                operations.iter().fold(first, |left, operation| {
                    let right = self.add(&operation.operand);
                    let wire = self.join(left, operation.operator, right);
                    self.placed(wire, operation.at)
                })
            }
            Kind::Choice(parts) => {
                let parts = parts.each_ref().map(|part| self.add(part));
                self.circuit.push(Gate::Choice(parts))
            }
            Kind::Call(op, arguments) => {
                let arguments = Vec::from_iter(arguments.iter().map(|argument| self.add(argument)));
                let others = &arguments[usize::from(arguments.len() > 1)..];
                others.iter().fold(arguments[0], |a, &b| self.circuit.apply(*op, a, b))
            }
            Kind::Lookup(key, column) => {
                let key = self.add(key);
                self.circuit.lookup(key, column)
            }
        };
        self.placed(wire, node.at)
    }

    fn join(&mut self, left: Wire, operator: Operator, right: Wire) -> Wire {
        let mut truth = |wire: Wire| self.circuit.push(Gate::Choice([wire, Wire::ONE, Wire::ZERO]));
        let gate = match operator {
            Operator::Or => Gate::Choice([left, Wire::ONE, truth(right)]),
            Operator::And => Gate::Choice([left, truth(right), Wire::ZERO]),
            Operator::Apply(op) => Gate::Apply(op, [left, right]),
        };
        self.circuit.push(gate)
    }
}
