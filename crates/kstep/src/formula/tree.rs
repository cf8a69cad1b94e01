//! The tree of a formula, and its value.

use std::ops::RangeInclusive;

use super::{Fault, LookupColumn, Op, Quantity, USUAL_BITS, Variable, Variables};

pub(super) struct Node {
    /// Where it starts in the text.
    pub at: usize,
    pub kind: Kind,
}

pub(super) enum Kind {
    Number(Quantity),
    Truth(bool),
    Variable(Variable),
    /// Operations applied in turn from the left, so that a long sum makes no deep tree.
    Operations(Box<Node>, Vec<Operation>),
    /// `c ? a : b`.
    Choice(Box<[Node; 3]>),
    /// An operation on one argument, or on each of several in turn.
    Call(Op, Vec<Node>),
    /// The key, and the column.
    Lookup(Box<Node>, LookupColumn),
}

pub(super) struct Operation {
    pub operator: Operator,
    pub at: usize,
    pub operand: Node,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Or,
    And,
    Apply(Op),
}

pub(super) struct Function {
    pub name: &'static str,
    pub usage: &'static str,
    pub arguments: RangeInclusive<usize>,
    pub op: Op,
}

const fn unary(name: &'static str, op: Op) -> Function {
    Function { name, usage: "x", arguments: 1..=1, op }
}

pub(super) static FUNCTIONS: [Function; 13] = [
    Function { name: "min", usage: "a, b, ...", arguments: 2..=usize::MAX, op: Op::Min },
    Function { name: "max", usage: "a, b, ...", arguments: 2..=usize::MAX, op: Op::Max },
    Function { name: "mod", usage: "a, b", arguments: 2..=2, op: Op::Mod },
    Function { name: "pow", usage: "a, b", arguments: 2..=2, op: Op::Power },
    Function { name: "log", usage: "x) or log(x, base", arguments: 1..=2, op: Op::Log },
    unary("abs", Op::Abs),
    unary("floor", Op::Floor),
    unary("ceil", Op::Ceil),
    unary("round", Op::Round),
    unary("sqrt", Op::Sqrt),
    unary("exp", Op::Exp),
    unary("prob", Op::Prob),
    unary("rate", Op::Rate),
];

impl Node {
    fn is_truth(&self) -> bool {
        match &self.kind {
            Kind::Truth(_) | Kind::Call(Op::Not, _) => true,
            Kind::Variable(variable) => matches!(variable, Variable::Truth(_) | Variable::Parameter(_)),
            Kind::Operations(_, operations) => operations.last().is_some_and(|last| {
                matches!(last.operator, Operator::Or | Operator::And | Operator::Apply(Op::Compare(_)))
            }),
            Kind::Choice(parts) => parts[1].is_truth() && parts[2].is_truth(),
            Kind::Number(_) | Kind::Call(..) | Kind::Lookup(..) => false,
        }
    }

    pub(super) fn check_is_truth(&self) -> Result<(), Fault> {
        match self.is_truth() {
            true => Ok(()),
            false => Err(Fault::new(
                self.at,
                "this is a number, where a condition is needed; compare it, as in x > 0",
            )),
        }
    }

    /// This, then an operator that stands at a place, then an operand.
    pub(super) fn joined(self, operator: Operator, at: usize, operand: Self) -> Result<Self, Fault> {
        if matches!(operator, Operator::Or | Operator::And) {
            self.check_is_truth()?;
            operand.check_is_truth()?;
        }
        // `state = 'paying'` says no more than `paying`.
        let names_state = matches!(
            (&self.kind, &operand.kind),
            (Kind::Variable(Variable::State(_)), Kind::Variable(Variable::Truth(_)))
        );
        let kind = match (self.kind, operator) {
            (_, Operator::Apply(Op::Compare([false, true, false]))) if names_state => operand.kind,
            (_, Operator::Apply(Op::Compare([true, false, true]))) if names_state => {
                Kind::Call(Op::Not, vec![operand])
            }
            (Kind::Operations(first, mut operations), _) => {
                operations.push(Operation { operator, at, operand });
                Kind::Operations(first, operations)
            }
            (kind, _) => {
                Kind::Operations(Box::new(Self { kind, ..self }), vec![Operation { operator, at, operand }])
            }
        };
        Ok(Self { at: self.at, kind })
    }

    pub(super) fn evaluate(&self, variables: Variables) -> Result<Quantity, Fault> {
        let outcome = match &self.kind {
            Kind::Number(number) => Ok(number.clone()),
            &Kind::Truth(truth) => Ok(truth.into()),
            Kind::Variable(variable) => variables(variable.number()),
            Kind::Operations(first, operations) => {
                let first = first.evaluate(variables)?;
                return operations.iter().try_fold(first, |left, operation| operation.apply(left, variables));
            }
            Kind::Choice(parts) => {
                return parts[if parts[0].evaluate(variables)?.is_true() { 1 } else { 2 }]
                    .evaluate(variables);
            }
            Kind::Call(op, arguments) => {
                let first = arguments[0].evaluate(variables)?;
                let mut result = match arguments.get(1) {
                    Some(second) => op.apply(&first, &second.evaluate(variables)?, USUAL_BITS),
                    None => op.apply(&first, &first, USUAL_BITS),
                };
                for further in arguments.iter().skip(2) {
                    let further = further.evaluate(variables)?;
                    result = result.and_then(|result| op.apply(&result, &further, USUAL_BITS));
                }
                result
            }
            Kind::Lookup(key, column) => column.at(&key.evaluate(variables)?),
        };
        outcome.map_err(|why| Fault::new(self.at, why))
    }
}

impl Operation {
    fn apply(&self, left: Quantity, variables: Variables) -> Result<Quantity, Fault> {
        let right = || self.operand.evaluate(variables);
        match self.operator {
            Operator::Or => Ok((left.is_true() || right()?.is_true()).into()),
            Operator::And => Ok((left.is_true() && right()?.is_true()).into()),
            Operator::Apply(op) => {
                op.apply(&left, &right()?, USUAL_BITS).map_err(|why| Fault::new(self.at, why))
            }
        }
    }
}
