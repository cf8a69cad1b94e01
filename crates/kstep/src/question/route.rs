//! One question in one number system: from a board's outline where that is quicker, and otherwise on the model's states.

use std::borrow::Cow;

use super::context::{Context, Model};
use super::outlined::{self, Outlined};
use super::sets::{Sets, named_sets};
use crate::answer::Body;
use crate::budget::Budget;
use crate::message::Message;
use crate::number::{NumberSystem, printing_factor};
use crate::plan::Planner;
use crate::query::Gives;
use crate::ring::{Attempt, Failure};
use crate::walk::outline::Outline;
use crate::walk::{Needs, Origin, Walk};
use crate::{
    Accuracy, Answer, Board, Error, ErrorKind, Number, Plan, Query, Question, Result, Set, input_error,
    limit_error,
};

const ERROR_OF_15_DIGITS: f64 = 1e-15;

#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    pub query: &'a Query,
    pub model: Model<'a>,
    pub steps: Option<&'a [u128]>,
    /// In place of the steps, for a chain of rates.
    pub times: Option<&'a [Number]>,
    pub system: NumberSystem,
    pub budget: &'a Budget,
}

impl Route<'_> {
    /// Its accuracy only tells whether some error is estimated. A residue may be left as a fraction.
    pub(super) fn answer(&self) -> Result<Answer> {
        let query = self.query;
        let everywhere = Set::all();
        let sets = named_sets(query);
        let needs = &self.needs(&everywhere, &sets);
        if query.method.needs_no_states() {
            return self.on_outline(needs, false).map_err(|failure| match failure {
                Failure::Declined(reason) => input_error!(
                    "`method` cannot serve ({}: {}); leave it out",
                    query.method,
                    Message::template(reason)
                ),
                Failure::Fatal(error) => error,
            });
        }
        match self.model {
            Model::Board(board) if outlined::is_promising(board, query, self.steps) => self.either_way(needs),
            Model::Board(_) | Model::Chain(_) => self.on_states(needs),
        }
    }

    /// Each way is the other's fallback. If both fail, the error is that of the first.
    fn either_way(&self, needs: &Needs) -> Result<Answer> {
        let unless_cancelled =
            |first: Error, second: Error| if second.kind() == ErrorKind::Cancelled { second } else { first };
        match self.on_outline(needs, true) {
            Ok(answer) => Ok(answer),
            Err(Failure::Declined(outlined::SLOWER)) => {
                self.on_states(needs).or_else(|error| match error.kind() {
                    ErrorKind::Limit => self
                        .on_outline(needs, false)
                        .map_err(|second| unless_cancelled(error, second.into_error())),
                    _ => Err(error),
                })
            }
            Err(Failure::Declined(reason)) => self.on_states(needs).map_err(|error| match error.kind() {
                ErrorKind::Limit => limit_error!(
                    "{}. The lattice method does not serve: {}",
                    error.message(),
                    Message::template(reason)
                ),
                _ => error,
            }),
            Err(Failure::Fatal(error)) if error.kind() == ErrorKind::Cancelled => Err(error),
            Err(Failure::Fatal(error)) => {
                self.on_states(needs).map_err(|second| unless_cancelled(error, second))
            }
        }
    }

    fn on_outline(&self, needs: &Needs, has_rival: bool) -> Attempt<Answer> {
        let Self { query, steps, system, budget, .. } = *self;
        let Model::Board(board) = self.model else { return Err(outlined::NO_OUTLINE) };
        let outline = Outline::of(board, needs, budget)?.ok_or(outlined::NO_OUTLINE)?;
        let ask_axis = |line: &Board, query: &Query, steps: &[u128], system| {
            Route { query, model: Model::Board(line), steps: Some(steps), times: None, system, budget }
                .answer()
        };
        let outlined = Outlined::new(&outline, query, steps, system, has_rival, &ask_axis)?;
        let needs = &Needs { horizon: Some(0), may_lump: false, ..*needs };
        let walk = Walk { reductions: Vec::new(), ..self.model.walk(needs, budget)? };
        let sets = Sets::new(query, &walk)?;
        self.on_walk(needs, walk, sets, |context, planner| outlined.answer(context, planner))
    }

    fn on_states(&self, needs: &Needs) -> Result<Answer> {
        let Self { query, budget, .. } = *self;
        let mut walk = self.model.walk(needs, budget)?;
        // A distribution whose residue is zero would be taken for nobody, who cannot go on for ever.
        if matches!(self.system, NumberSystem::Mod(_))
            && self.steps.is_none()
            && walk.operator.varies_in_time()
            && !needs.counting
            && walk.rates.is_none()
        {
            return Self { system: NumberSystem::Exact, ..*self }.answer();
        }
        let sets = Sets::new(query, &walk)?;
        // Where rates change, the first jump cannot be taken by hand.
        let waits_in_copies =
            query.question == Question::Passage && walk.rates.is_some() && walk.operator.varies_in_time();
        if query.variant.returning || waits_in_copies {
            let copied =
                sets.ending_starts(query, &*needs.start_or(|| walk.space.default_start())?, &walk)?;
            walk = walk.with_start_copies(&copied, budget)?;
        }
        let Some(times) = self.times else { return self.on_walk(needs, walk, sets, super::answer) };
        let (operator, steps) = walk.operator.observed_at(&Vec::from_iter(times.iter().map(Number::ratio)));
        Route { steps: Some(&steps), ..*self }.on_walk(needs, Walk { operator, ..walk }, sets, super::answer)
    }

    fn on_walk<E: From<Error>>(
        &self,
        needs: &Needs,
        walk: Walk,
        sets: Sets,
        find: impl FnOnce(&Context, &mut Planner) -> Result<Body, E>,
    ) -> Result<Answer, E> {
        let Self { query, model, steps, times, system, budget } = *self;
        let mut planner = Planner::new(query, system, budget);
        let mut context = Context::new(query, model, needs, &walk, sets, steps, budget)?;
        context.times = times;
        let mut body = find(&context, &mut planner)?;
        if let Some(error) = context.model_error() {
            // A quotient has the errors of both its parts.
            body.table.try_map(|value| Ok(value.widened(error.scaled(1))))?;
            body.error = body.error.map(|own| own + printing_factor(0.0) * error.scaled(1).to_f64());
        }
        if query.question.spec().adds_up && !context.heads.is_one() {
            body.table.scale(&system.scalar(&context.heads)?)?;
            // Other digits are now printed.
            body.error = body.error.map(|error| printing_factor(0.0) * (error + ERROR_OF_15_DIGITS));
        }
        if query.variant.cohort && !query.question.spec().adds_up {
            context.note("this is no sum over the walkers, so it is that of one of them");
        }
        query.files.iter().flat_map(|files| files.notes()).for_each(|note| context.note(note));
        let notes = context.into_notes();
        let accuracy = if planner.estimated { Accuracy::Estimate } else { Accuracy::Exact };
        let is_continuous = walk.rates.is_some();
        let plan = Plan {
            states: walk.states,
            reductions: walk.reductions,
            stages: planner.stages,
            ..Plan::default()
        };
        Ok(Answer { question: query.question, body, accuracy, plan, notes, is_continuous })
    }

    pub(super) fn needs<'a>(&'a self, everywhere: &'a Set, sets: &'a [(Origin, Cow<Set>)]) -> Needs<'a> {
        let query = self.query;
        let spec = query.question.spec();
        let start = match spec.ignores_start_and_steps {
            true => Some(everywhere),
            false => query.start.as_ref().or(query.each.then_some(everywhere)),
        };
        let variant = &query.variant;
        let shape = query.answer_shape();
        let is_drawn = spec.gives == Gives::Walks;
        let is_growth = query.question == Question::Growth;
        let is_passage = query.question == Question::Passage;
        // These read the states of the walk as the user's own.
        let needs_each_state = is_drawn
            || matches!(spec.gives, Gives::Description | Gives::Rates)
            || variant.mean.is_some()
            || variant.each_target
            || variant.shape
            || is_passage && shape.by_state;
        let horizon = self.steps.and_then(|steps| steps.last().copied());
        Needs {
            counting: query.counts(),
            exact: self.system.tolerance().is_none(),
            may_lump: (query.lump || spec.gives == Gives::Classes) && !needs_each_state,
            horizon,
            start: start.or(is_growth.then_some(everywhere)),
            each: query.each,
            by_state: shape.by_state,
            ends_at_target: spec.ends_at_target && !variant.each_target || variant.first,
            sets,
            may_start_anywhere: query.question == Question::Longrun,
            whole_matrix: query.counts() && horizon.is_none()
                || variant.returning
                || is_drawn
                || is_growth
                || is_passage,
            takes_any_entries: spec.gives == Gives::Description,
            may_roam: is_drawn && query.to.is_none() && !variant.alive,
            finds_closed_classes: self.times.is_none()
                && (matches!(query.question, Question::Fate | Question::Longrun | Question::Reward)
                    || variant.shape),
            files: query.files.as_ref(),
        }
    }
}
