//! What a model's reward pays at each step, in numbers.

use super::Binder;
use crate::model::chain::{Amounts, OwnReward};
use crate::ring::Attempt;
use crate::study::stage::Stage;

impl Binder<'_> {
    pub(super) fn reward(&mut self, position: usize) -> Attempt<OwnReward> {
        let Self { linked, frame, .. } = *self;
        let rule = &linked.model.rewards[position];
        let wires = &linked.rewards[position];
        let mut stage =
            Stage::known(linked, wires.amounts.iter().copied().chain(wires.discount_rate), self.inputs);
        let discount_rate = wires.discount_rate.map(|rate| self.rounder.number(&stage, rate)).transpose()?;
        if let Some((wire, rate)) =
            wires.discount_rate.zip(discount_rate.as_ref()).filter(|(_, rate)| **rate <= (-1).into())
        {
            return Err(linked
                .fault(wire, &format!("the discount rate is {rate}, and must be above -1"))
                .into());
        }
        let mut schedule: Vec<Amounts> = Vec::new();
        for step in frame.steps_of_rewards() {
            self.budget.pulse_row(step as usize, 1 << 14)?;
            stage.go_to_step(step, &mut self.tape);
            let mut amounts = Amounts { step, ..Amounts::default() };
            for dwell in frame.dwells_of_rewards(step) {
                stage.go_to_dwell(dwell, &mut self.tape);
                for (amount, &wire) in rule.amounts.iter().zip(&wires.amounts) {
                    let mut paid_for = amount.parts_at(&frame.tunnels, dwell).peekable();
                    let Some(number) =
                        paid_for.peek().map(|_| self.rounder.number(&stage, wire)).transpose()?
                    else {
                        continue;
                    };
                    for (from, to) in paid_for.filter(|_| !number.is_zero()) {
                        match to {
                            Some(to) => amounts.transitions.push((from, to, number.clone())),
                            None => amounts.states.push((from, number.clone())),
                        }
                    }
                }
            }
            if schedule
                .last()
                .is_none_or(|last| last.states != amounts.states || last.transitions != amounts.transitions)
            {
                self.budget.grow(&mut schedule, 1, "the rewards of each step")?;
                schedule.push(amounts);
            }
        }
        Ok(OwnReward { name: rule.name.clone(), discount_rate, schedule })
    }
}
