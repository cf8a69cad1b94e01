//! All the formulas of a model as one circuit, for one choice of what gives each parameter its value.

use crate::formula::{Circuit, Gate, Op, Wire};
use crate::model::definition::{CLOCKS, Definition, Expression, Form, Horizon, Row};
use crate::words::quoted;
use crate::{Error, Result};

/// Sets of the [`CLOCKS`], which are the circuit's inputs.
pub(super) const STEP: u8 = 1;
pub(super) const DWELL: u8 = 2;
pub(super) const STEPS: u8 = 4;

/// The wires of a model's expressions, laid out as the model has those.
pub(super) struct Linked<'a> {
    pub model: &'a Definition,
    pub circuit: Circuit,
    /// For each gate, the clocks that it depends on.
    uses: Vec<u8>,
    /// For each gate, its expression and its place in that.
    places: Vec<Option<(&'a Expression, usize)>>,
    clocks: [Wire; 3],
    pub parameters: Vec<LinkedParameter<'a>>,
    pub rows: Vec<LinkedRow>,
    pub rewards: Vec<LinkedReward>,
    pub start: Vec<Option<Wire>>,
    pub horizon: Option<Wire>,
    pub hold: Option<Wire>,
    pub weights: Vec<Wire>,
}

#[derive(Clone)]
pub(super) struct LinkedParameter<'a> {
    /// What a scenario or the question sets it to.
    pub set_to: Option<&'a Expression>,
    /// A gate that is its own, so another value can take its place.
    pub value: Wire,
    /// The same for its count, if it is a share.
    pub count: Wire,
    pub ends: [Option<Wire>; 2],
    pub arguments: Vec<Wire>,
}

#[derive(Default)]
pub(super) struct LinkedRow {
    pub entries: Vec<Wire>,
    /// For probabilities with no rest: their sum, by which the entries have been divided.
    pub total: Option<Wire>,
}

pub(super) struct LinkedReward {
    pub discount_rate: Option<Wire>,
    pub amounts: Vec<Wire>,
}

/// What is linked in one go.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Parameter(usize),
    /// The counts of a group, by its first member.
    Counts(usize),
}

impl<'a> Linked<'a> {
    /// Of several values for one parameter, the last counts.
    pub(super) fn new(
        model: &'a Definition,
        overrides: impl IntoIterator<Item = (usize, &'a Expression)>,
    ) -> Result<Self> {
        let unlinked = LinkedParameter {
            set_to: None,
            value: Wire::ZERO,
            count: Wire::ZERO,
            ends: [None; 2],
            arguments: Vec::new(),
        };
        let mut parameters = vec![unlinked; model.parameters.len()];
        overrides.into_iter().for_each(|(parameter, value)| parameters[parameter].set_to = Some(value));
        let mut circuit = Circuit::new();
        let clocks = [0, 1, 2].map(|clock| circuit.push(Gate::Input(clock)));
        let mut linked = Self {
            model,
            circuit,
            uses: Vec::new(),
            places: Vec::new(),
            clocks,
            parameters,
            rows: Vec::new(),
            rewards: Vec::new(),
            start: Vec::new(),
            horizon: None,
            hold: None,
            weights: Vec::new(),
        };
        linked.link_parameters()?;
        linked.rows = model
            .rows
            .iter()
            .map(|row| row.as_ref().map(|row| linked.link_row(row)).unwrap_or_default())
            .collect();
        linked.link_rewards()?;
        linked.link_defaults()?;
        let rates = linked.rows.iter().flat_map(|row| &row.entries);
        let paid = linked.rewards.iter().flat_map(|reward| &reward.amounts);
        for &wire in rates.chain(paid).filter(|_| model.is_continuous) {
            linked.forbid(
                wire,
                STEP | DWELL | STEPS,
                "a model of rates has no steps, and no memory of the time in a state",
            )?;
        }
        Ok(linked)
    }

    /// The clocks that some wires depend on.
    pub(super) fn uses(&self, wires: impl IntoIterator<Item = Wire>) -> u8 {
        wires.into_iter().fold(0, |uses, wire| uses | self.uses[wire.index()])
    }

    /// An error at the place of a gate.
    pub(super) fn fault(&self, wire: Wire, why: &str) -> Error {
        match self.places.get(wire.index()).copied().flatten() {
            Some((Expression { place, form: Form::Formula(formula, _) }, at)) => {
                formula.fault(at, why).within(place)
            }
            Some((expression, _)) => expression.fault(why),
            None => Error::input(why),
        }
    }

    /// An error at the gate where one of some clocks comes into a wire, if any does.
    pub(super) fn forbid(&self, mut wire: Wire, clocks: u8, why: &str) -> Result<()> {
        let used = self.uses([wire]) & clocks;
        let Some(name) = CLOCKS.get(used.trailing_zeros() as usize) else { return Ok(()) };
        let clock = 1 << used.trailing_zeros();
        let leads_on =
            |operand: &&Wire| self.uses([**operand]) & clock != 0 && !self.clocks.contains(operand);
        while let Some(&operand) = self.circuit.gates[wire.index()].operands().iter().find(leads_on) {
            wire = operand;
        }
        Err(self.fault(wire, &format!("this uses {name}, and {why}")))
    }

    /// Gives the newest gates their places, and finds what they use.
    fn register(&mut self, wire: Wire, mut places: impl Iterator<Item = (&'a Expression, usize)>) -> Wire {
        for gate in &self.circuit.gates[self.uses.len()..] {
            let own = if let Gate::Input(clock) = gate { 1 << clock } else { 0 };
            self.uses.push(own | self.uses(gate.operands().iter().copied()));
            self.places.push(places.next());
        }
        wire
    }

    /// A gate of the model's own making, whose failure is put down to an expression.
    fn join(&mut self, op: Op, [a, b]: [Wire; 2], expression: Option<&'a Expression>) -> Wire {
        let wire = self.circuit.apply(op, a, b);
        self.register(wire, expression.map(|expression| (expression, 0)).into_iter())
    }

    /// The output is always a gate of its own.
    fn link(&mut self, expression: &'a Expression) -> Wire {
        self.register(Wire::ZERO, std::iter::empty());
        let value = match &expression.form {
            Form::Number(number) => number.clone(),
            &Form::Truth(truth) => truth.into(),
            Form::Formula(formula, _) => {
                let variable = |number: usize| {
                    self.clocks
                        .get(number)
                        .copied()
                        .unwrap_or_else(|| self.parameters[number - CLOCKS.len()].value)
                };
                let (output, places) = formula.add_to(&mut self.circuit, &variable);
                let is_own = !places.is_empty() && output.index() + 1 == self.circuit.gates.len();
                self.register(output, places.into_iter().map(|at| (expression, at)));
                return if is_own { output } else { self.join(Op::Same, [output; 2], Some(expression)) };
            }
        };
        let wire = self.circuit.constant(Ok(value));
        self.register(wire, std::iter::once((expression, 0)))
    }

    /// The same for what has one value for the whole walk.
    fn link_constant(&mut self, expression: &'a Expression, what: &str) -> Result<Wire> {
        let wire = self.link(expression);
        self.forbid(wire, STEP | DWELL, &format!("{what} is one number for the whole walk")).map(|()| wire)
    }

    fn link_optional(&mut self, expression: Option<&'a Expression>, what: &str) -> Result<Option<Wire>> {
        expression.map(|expression| self.link_constant(expression, what)).transpose()
    }

    fn needs(&self, unit: Unit) -> Vec<Unit> {
        let declared = &self.model.parameters;
        let used =
            |expression: &'a Expression| expression.parameters().iter().map(|&other| Unit::Parameter(other));
        match unit {
            Unit::Counts(first) => declared[first]
                .group
                .clone()
                .into_iter()
                .flatten()
                .flat_map(|member| used(&declared[member].value))
                .collect(),
            Unit::Parameter(parameter) => {
                match (self.parameters[parameter].set_to, &declared[parameter].group) {
                    (None, Some(group)) => vec![Unit::Counts(group.start)],
                    (set_to, _) => used(set_to.unwrap_or(&declared[parameter].value)).collect(),
                }
            }
        }
    }

    /// By a depth-first search, so that each comes after those that it uses.
    fn link_parameters(&mut self) -> Result<()> {
        let count = self.parameters.len();
        let slot = |unit: Unit| match unit {
            Unit::Parameter(parameter) => parameter,
            Unit::Counts(first) => count + first,
        };
        let mut is_begun = vec![false; 2 * count];
        let mut is_done = vec![false; 2 * count];
        let mut totals = vec![Wire::ZERO; count];
        let mut path: Vec<(Unit, Vec<Unit>)> = Vec::new();
        let mut roots = (0..count).map(Unit::Parameter);
        while let Some(next) =
            path.last_mut().map_or_else(|| roots.next().map(Some), |(_, needs)| Some(needs.pop()))
        {
            match next {
                Some(unit) if is_done[slot(unit)] => {}
                Some(unit) if is_begun[slot(unit)] => {
                    return Err(self.cycle(path.iter().map(|&(own, _)| own).skip_while(|&own| own != unit)));
                }
                Some(unit) => {
                    is_begun[slot(unit)] = true;
                    path.push((unit, self.needs(unit)));
                }
                None => {
                    let (unit, _) = path.pop().expect("only a unit on the path runs out of needs");
                    self.link_unit(unit, &mut totals)?;
                    is_done[slot(unit)] = true;
                }
            }
        }
        for (position, declared) in self.model.parameters.iter().enumerate() {
            for (end, expression) in declared.ends.iter().enumerate() {
                self.parameters[position].ends[end] =
                    self.link_optional(expression.as_ref(), "an end of a range")?;
            }
            for argument in declared.draw.iter().flat_map(|draw| &draw.arguments) {
                let wire = self.link_constant(argument, "a draw")?;
                self.parameters[position].arguments.push(wire);
            }
        }
        Ok(())
    }

    fn link_unit(&mut self, unit: Unit, totals: &mut [Wire]) -> Result<()> {
        let declared = &self.model.parameters;
        match unit {
            Unit::Counts(first) => {
                for member in declared[first].group.clone().into_iter().flatten() {
                    self.parameters[member].count = self.link_constant(&declared[member].value, "a count")?;
                    totals[first] = self.join(Op::Plus, [totals[first], self.parameters[member].count], None);
                }
            }
            Unit::Parameter(position) => {
                let LinkedParameter { set_to, count, .. } = self.parameters[position];
                let own = &declared[position];
                self.parameters[position].value = match (set_to, &own.group) {
                    (None, Some(group)) => {
                        self.join(Op::Over, [count, totals[group.start]], Some(&own.value))
                    }
                    (None, None) if own.draw.is_some() => {
                        self.link_constant(&own.value, "a parameter that is drawn")?
                    }
                    (set_to, _) => self.link(set_to.unwrap_or(&own.value)),
                };
            }
        }
        Ok(())
    }

    fn cycle(&self, units: impl Iterator<Item = Unit>) -> Error {
        const SHOWN: usize = 12;
        let members =
            Vec::from_iter(units.map(|(Unit::Parameter(parameter) | Unit::Counts(parameter))| parameter));
        let names = members
            .iter()
            .take(SHOWN)
            .chain(&members[..1])
            .map(|&member| quoted(&self.model.parameter_names.names[member]));
        let culprit = members.iter().find_map(|&member| self.parameters[member].set_to);
        culprit.unwrap_or(&self.model.parameters[members[0]].value).fault(format!(
            "the parameters use one another in a cycle, {}; give one of them a value of its own",
            Vec::from_iter(names).join(" -> ")
        ))
    }

    fn link_row(&mut self, row: &'a Row) -> LinkedRow {
        let given =
            Vec::from_iter(row.entries.iter().map(|(_, entry)| entry.as_ref().map(|entry| self.link(entry))));
        if self.model.is_continuous {
            return LinkedRow { entries: given.into_iter().flatten().collect(), total: None };
        }
        let sum =
            given.iter().flatten().copied().reduce(|sum, entry| self.join(Op::Plus, [sum, entry], None));
        let sum = sum.unwrap_or(Wire::ZERO);
        if given.contains(&None) {
            let rest = self.join(Op::Minus, [Wire::ONE, sum], None);
            return LinkedRow {
                entries: given.into_iter().map(|entry| entry.unwrap_or(rest)).collect(),
                total: None,
            };
        }
        let entries = given.into_iter().flatten().map(|entry| self.join(Op::Over, [entry, sum], None));
        LinkedRow { entries: entries.collect(), total: Some(sum) }
    }

    fn link_rewards(&mut self) -> Result<()> {
        for rule in &self.model.rewards {
            let discount_rate = self.link_optional(rule.discount_rate.as_ref(), "a discount rate")?;
            let amounts = rule.amounts.iter().map(|amount| self.link(&amount.value)).collect();
            self.rewards.push(LinkedReward { discount_rate, amounts });
        }
        Ok(())
    }

    fn link_defaults(&mut self) -> Result<()> {
        let defaults = &self.model.defaults;
        self.start = defaults
            .start
            .iter()
            .map(|(_, weight)| self.link_optional(weight.as_ref(), "a weight of the start"))
            .collect::<Result<_>>()?;
        let horizon = if let Some(Horizon::One(horizon)) = &defaults.horizon { Some(horizon) } else { None };
        self.horizon = self.link_optional(horizon, "the horizon")?;
        self.hold = self.link_optional(defaults.hold.as_ref(), "hold")?;
        for wire in self.horizon.into_iter().chain(self.hold) {
            self.forbid(wire, STEPS, "that is not known before this is")?;
        }
        self.weights = defaults.weights.iter().map(|weight| self.link(weight)).collect();
        self.weights
            .iter()
            .try_for_each(|&weight| self.forbid(weight, DWELL, "a weight is one number for a whole step"))
    }
}
