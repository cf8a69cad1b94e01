//! Which options go with which question.

use super::Question::{self, *};
use super::{Method, Numbers, Query, Statistic};
use crate::{Error, Number, Result};

const WALKS: &[Question] = &[Survive, At, Count, Reach, Fate, Lifetime, Reward, Longrun];

impl Query {
    /// Refuses options that are missing, out of range or do not apply, whatever the model.
    pub(crate) fn check(&self) -> Result<()> {
        let question = self.question;
        let applies: [(&str, bool, &[Question]); 10] = [
            ("--to", self.to.is_some(), &[At, Count, Reach, Longrun, Recurrence, Lump]),
            ("--steps", self.steps.is_some(), &[Survive, At, Count, Reach, Fate, Reward, Lump]),
            ("--each", self.each, WALKS),
            ("--hazard", self.hazard, &[Survive]),
            ("--stat", self.stat.is_some(), &[Lifetime]),
            ("--given", self.given.is_some(), &[Lifetime]),
            ("--reward", self.reward.is_some(), &[Reward]),
            ("--discount-rate", self.discount_rate.is_some(), &[Reward]),
            ("--timing", self.timing.is_some(), &[Reward]),
            ("--weights", self.weights.is_some(), &[Reward]),
        ];
        for (option, given, questions) in applies {
            if given && !questions.contains(&question) {
                let names: Vec<String> = questions.iter().map(Question::to_string).collect();
                let names = names.join(", ");
                return Err(Error::input(format!(
                    "{option} does not apply to {question}; it goes with {names}"
                )));
            }
        }
        let quantiles = self.stat.iter().flatten().filter_map(|statistic| match statistic {
            Statistic::Quantile(level) => Some(level),
            _ => None,
        });
        let faults = [
            (
                self.steps.is_none() && matches!(question, Survive | At | Count),
                "--steps is needed: give a number such as 100, or a range such as 0..100",
            ),
            (self.to.is_none() && question == Reach, "--to is needed: name the states to reach"),
            (
                self.reward.is_none() && question == Reward,
                "--reward is needed: give amounts such as \"a=36;b=-4\", a table, or the name of the model's reward",
            ),
            (
                matches!(self.numbers, Numbers::Mod(modulus) if !(2..=1 << 63).contains(&modulus)),
                "--mod must be from 2 to 2^63",
            ),
            (!(self.tol > 0.0 && self.tol < 1.0), "--tol must be above 0 and below 1, such as 1e-9"),
            (self.limits.threads == Some(0), "--threads must be at least 1"),
            (
                self.stat.as_ref().is_some_and(Vec::is_empty),
                "--stat is empty: name a statistic, such as mean",
            ),
            (
                quantiles.into_iter().any(|level| level.is_negative() || *level > Number::ONE),
                "--stat: a quantile must be from 0 to 1, such as q0.95",
            ),
            (
                self.discount_rate.as_ref().is_some_and(|rate| *rate <= Number::from(-1)),
                "--discount-rate must be above -1, such as 0.03 or 3%",
            ),
            (
                self.weights.is_some() && self.timing.is_some(),
                "--weights and --timing both say which steps count; give one of them",
            ),
            (
                self.numbers == Numbers::Float && question == Recurrence,
                "--float does not apply to recurrence, which is exact; leave it out, or use --mod",
            ),
            (
                matches!(self.numbers, Numbers::Mod(_)) && question == Lump,
                "--mod does not apply to lump, whose probabilities are exact fractions; leave it out",
            ),
            (
                self.method != Method::Auto
                    && self.steps.is_none()
                    && self.weights.is_none()
                    && !matches!(question, Lifetime | Recurrence),
                "--method chooses how to take --steps, and this question takes none; leave it out",
            ),
        ];
        match faults.into_iter().find(|(fault, _)| *fault) {
            Some((_, message)) => Err(Error::input(message)),
            None => Ok(()),
        }
    }
}
