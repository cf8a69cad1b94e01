//! Evaluating a model's circuit step by step and dwell by dwell. A gate is evaluated again only when a clock that it
//! uses has changed.
//!
//! What is known is worked out. What depends on an input of a tape becomes a gate of that tape.

use super::link::{DWELL, Linked, STEP};
use crate::Error;
use crate::formula::{Circuit, Gate, Op, Outcome, Quantity, USUAL_BITS, Wire};

const NO_HORIZON: &str = "steps has no value without a horizon; give the model or the question one";

#[derive(Clone)]
pub(super) enum Term {
    Known(Outcome),
    Traced(Wire),
}

/// What a circuit is evaluated with.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    /// Terms that take the place of some gates.
    pub replaced: &'a [(Wire, Term)],
    pub steps: Option<u64>,
    pub bits: usize,
}

pub(super) struct Stage<'a> {
    pub linked: &'a Linked<'a>,
    inputs: Inputs<'a>,
    terms: Vec<Term>,
    /// The gates that are needed, by the set of the step and the dwell that they use.
    by_clocks: [Vec<Wire>; 4],
    /// For each dwell so far, the terms of the gates that use it alone.
    of_dwell: Vec<Vec<Term>>,
    pub step: u64,
    pub dwell: usize,
}

impl Inputs<'_> {
    pub(super) const USUAL: Self = Self { replaced: &[], steps: None, bits: USUAL_BITS };
}

impl Term {
    /// The term as a wire of a tape.
    pub(super) fn on(&self, tape: &mut Circuit) -> Wire {
        match self {
            Self::Traced(wire) => *wire,
            Self::Known(Ok(Quantity::Integer(0))) => Wire::ZERO,
            Self::Known(Ok(Quantity::Integer(1))) => Wire::ONE,
            Self::Known(value) => tape.constant(value.clone()),
        }
    }
}

impl<'a> Stage<'a> {
    /// Evaluates what some `outputs` need, as far as it uses no clock.
    pub(super) fn new(
        linked: &'a Linked<'a>,
        outputs: impl IntoIterator<Item = Wire>,
        inputs: Inputs<'a>,
        tape: &mut Circuit,
    ) -> Self {
        let mut is_needed = linked.circuit.needed_for(outputs);
        let mut terms = vec![Term::Known(Ok(Quantity::ZERO)); is_needed.len()];
        for (wire, term) in inputs.replaced {
            terms[wire.index()] = term.clone();
            is_needed[wire.index()] = false;
        }
        let mut by_clocks = [const { Vec::new() }; 4];
        for wire in crate::matrix::members(&is_needed).map(Wire::at) {
            by_clocks[usize::from(linked.uses([wire]) & (STEP | DWELL))].push(wire);
        }
        let mut stage = Self { linked, inputs, terms, by_clocks, of_dwell: Vec::new(), step: 0, dwell: 0 };
        stage.evaluate(0, tape);
        stage
    }

    /// The same where nothing is traced.
    pub(super) fn known(
        linked: &'a Linked<'a>,
        outputs: impl IntoIterator<Item = Wire>,
        inputs: Inputs<'a>,
    ) -> Self {
        Self::new(linked, outputs, inputs, &mut Circuit::new())
    }

    pub(super) fn go_to_step(&mut self, step: u64, tape: &mut Circuit) {
        self.step = step;
        self.evaluate(STEP, tape);
    }

    /// It must follow the step, and no dwell may be passed over the first time.
    pub(super) fn go_to_dwell(&mut self, dwell: usize, tape: &mut Circuit) {
        self.dwell = dwell;
        if dwell == self.of_dwell.len() {
            self.evaluate(DWELL, tape);
            self.of_dwell.push(
                self.by_clocks[usize::from(DWELL)].iter().map(|&wire| self.term(wire).clone()).collect(),
            );
        }
        for (wire, term) in self.by_clocks[usize::from(DWELL)].iter().zip(&self.of_dwell[dwell]) {
            self.terms[wire.index()].clone_from(term);
        }
        self.evaluate(STEP | DWELL, tape);
    }

    pub(super) fn term(&self, wire: Wire) -> &Term {
        &self.terms[wire.index()]
    }

    pub(super) fn value(&self, wire: Wire) -> &Outcome {
        static TRACED: Outcome = Err("it depends on a draw");
        if let Term::Known(value) = self.term(wire) { value } else { &TRACED }
    }

    /// The error of a wire that has no value, at the gate where that began.
    pub(super) fn failure(&self, wire: Wire) -> Error {
        let origin = self.origin(wire, Result::is_err);
        let why = self.value(wire).as_ref().err().unwrap_or(&"");
        let key = match self.linked.circuit.gates[origin.index()] {
            Gate::Lookup(key, _) => {
                self.value(key).as_ref().map(|key| format!(" (the key is {})", key.real())).ok()
            }
            _ => None,
        };
        self.linked.fault(origin, &format!("{why}{}{}", self.when(origin), key.unwrap_or_default()))
    }

    /// The first gate on the way to a wire whose value is of some kind.
    pub(super) fn origin(&self, mut wire: Wire, is_of_kind: impl Fn(&Outcome) -> bool) -> Wire {
        let gates = &self.linked.circuit.gates;
        loop {
            let used = match gates[wire.index()] {
                Gate::Choice([condition, if_so, otherwise]) => match self.value(condition) {
                    Ok(truth) => vec![if truth.is_true() { if_so } else { otherwise }],
                    Err(_) => vec![condition],
                },
                gate => gate.operands().to_vec(),
            };
            let leads_on =
                |used: &Wire| is_of_kind(self.value(*used)) && !matches!(gates[used.index()], Gate::Input(_));
            match used.into_iter().find(leads_on) {
                Some(earlier) => wire = earlier,
                None => return wire,
            }
        }
    }

    /// The clocks that a wire uses, for the end of a message.
    pub(super) fn when(&self, wire: Wire) -> String {
        match self.linked.uses([wire]) & (STEP | DWELL) {
            0 => String::new(),
            STEP => format!(" at step {}", self.step),
            DWELL => format!(" at dwell {}, so from step {} on", self.dwell, self.dwell),
            _ => format!(" at step {} and dwell {}", self.step, self.dwell),
        }
    }

    fn evaluate(&mut self, clocks: u8, tape: &mut Circuit) {
        for position in 0..self.by_clocks[usize::from(clocks)].len() {
            let index = self.by_clocks[usize::from(clocks)][position].index();
            self.terms[index] = self.term_of(self.linked.circuit.gates[index], tape);
        }
    }

    fn term_of(&self, gate: Gate, tape: &mut Circuit) -> Term {
        let is_traced = |wire: &Wire| matches!(self.term(*wire), Term::Traced(_));
        let is =
            |wire: Wire, whole: i64| matches!(self.value(wire), Ok(Quantity::Integer(own)) if *own == whole);
        match gate {
            Gate::Input(clock) => {
                let clocks = [Some(self.step), Some(self.dwell as u64), self.inputs.steps];
                Term::Known(
                    clocks[clock as usize].map(|count| Quantity::Integer(count as i64)).ok_or(NO_HORIZON),
                )
            }
            _ if !gate.operands().iter().any(is_traced) => {
                Term::Known(self.linked.circuit.evaluate(gate, |wire| self.value(wire), self.inputs.bits))
            }
            Gate::Choice([condition, if_so, otherwise]) if !is_traced(&condition) => {
                match self.value(condition) {
                    Ok(truth) => self.term(if truth.is_true() { if_so } else { otherwise }).clone(),
                    Err(why) => Term::Known(Err(why)),
                }
            }
            Gate::Apply(Op::Same, [only, _]) => self.term(only).clone(),
            Gate::Apply(Op::Times, [a, b]) if is(a, 0) || is(b, 1) => self.term(a).clone(),
            Gate::Apply(Op::Times, [a, b]) if is(b, 0) || is(a, 1) => self.term(b).clone(),
            Gate::Apply(Op::Over, [zero, _]) if is(zero, 0) => self.term(zero).clone(),
            Gate::Lookup(key, column) => {
                let key = self.term(key).on(tape);
                Term::Traced(tape.lookup(key, &self.linked.circuit.columns[column as usize]))
            }
            _ => {
                let gate = gate.map(|wire| self.term(wire).on(tape));
                Term::Traced(tape.push(gate))
            }
        }
    }
}
