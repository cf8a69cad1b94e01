//! A question and its options, before they meet a model.

mod check;
mod options;
mod reward;
mod set;
mod steps;

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

pub use options::{Method, Numbers, Question, Statistic, Timing};
pub use reward::Reward;
pub(crate) use set::Item;
pub use set::Set;
pub use steps::Steps;

use crate::Number;
use crate::budget::Limits;

/// A question with its options, to put to a [`Board`](crate::Board) or a [`Chain`](crate::Chain).
///
/// Each setter is the command-line option of the same name, with `start` for `--from`. Options are
/// checked when the question is asked; one that does not apply to the question is an error.
///
/// ```
/// use kstep::{Board, Query, Question};
/// let query = Query::new(Question::Survive).start([0, 0]).steps(2);
/// assert_eq!(Board::square(3).ask(&query)?.value().unwrap().to_string(), "0.0625");
/// # Ok::<(), kstep::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Query {
    pub(crate) question: Question,
    pub(crate) start: Option<Set>,
    pub(crate) to: Option<Set>,
    pub(crate) lost: Option<Set>,
    pub(crate) given: Option<Set>,
    pub(crate) steps: Option<Steps>,
    pub(crate) each: bool,
    pub(crate) hazard: bool,
    pub(crate) stat: Option<Vec<Statistic>>,
    pub(crate) reward: Option<Reward>,
    pub(crate) discount_rate: Option<Number>,
    pub(crate) timing: Option<Timing>,
    pub(crate) weights: Option<Vec<Number>>,
    pub(crate) numbers: Numbers,
    pub(crate) tol: f64,
    pub(crate) method: Method,
    pub(crate) lump: bool,
    pub(crate) limits: Limits,
}

impl Query {
    /// The question, with every option at its default.
    pub fn new(question: Question) -> Self {
        Self {
            question,
            start: None,
            to: None,
            lost: None,
            given: None,
            steps: None,
            each: false,
            hazard: false,
            stat: None,
            reward: None,
            discount_rate: None,
            timing: None,
            weights: None,
            numbers: Numbers::Auto,
            tol: 1e-9,
            method: Method::Auto,
            lump: true,
            limits: Limits::default(),
        }
    }

    /// Where the walker starts: uniformly in the set, or by its weights. The default is a chain's
    /// one initial state, or a map's `S`.
    pub fn start(self, start: impl Into<Set>) -> Self {
        Self { start: Some(start.into()), ..self }
    }

    /// The target.
    pub fn to(self, target: impl Into<Set>) -> Self {
        Self { to: Some(target.into()), ..self }
    }

    /// The states that lose the walker. For `survive`, `fate` and `lifetime` on a chain, the default
    /// is its absorbing states. A map's `X` cells are always lost, unless this is [`Set::none`].
    pub fn lost(self, lost: impl Into<Set>) -> Self {
        Self { lost: Some(lost.into()), ..self }
    }

    /// Conditions a lifetime on being lost in this set.
    pub fn given(self, given: impl Into<Set>) -> Self {
        Self { given: Some(given.into()), ..self }
    }

    /// The number of steps, or several.
    pub fn steps(self, steps: impl Into<Steps>) -> Self {
        Self { steps: Some(steps.into()), ..self }
    }

    /// Gives one answer for each state of the start, which then defaults to all states.
    pub fn each(self, each: bool) -> Self {
        Self { each, ..self }
    }

    /// Adds to `survive` the chance of being lost at each step, given alive before it.
    pub fn hazard(self, hazard: bool) -> Self {
        Self { hazard, ..self }
    }

    /// Asks for a table of these statistics of the lifetime, in place of its bare mean.
    pub fn stat(self, statistics: impl IntoIterator<Item = Statistic>) -> Self {
        Self { stat: Some(statistics.into_iter().collect()), ..self }
    }

    /// What the walker earns.
    pub fn reward(self, reward: impl Into<Reward>) -> Self {
        Self { reward: Some(reward.into()), ..self }
    }

    /// Divides the reward of step t by `(1 + rate)^t`.
    pub fn discount_rate(self, rate: Number) -> Self {
        Self { discount_rate: Some(rate), ..self }
    }

    /// Which steps earn a reward.
    pub fn timing(self, timing: Timing) -> Self {
        Self { timing: Some(timing), ..self }
    }

    /// The weight of each step's reward, from step 0 to the last.
    pub fn weights(self, weights: impl IntoIterator<Item = Number>) -> Self {
        Self { weights: Some(weights.into_iter().collect()), ..self }
    }

    /// The number system of the answer.
    pub fn numbers(self, numbers: Numbers) -> Self {
        Self { numbers, ..self }
    }

    /// The relative error that a floating answer must meet as printed; 1e-9 by default.
    pub fn tol(self, tol: f64) -> Self {
        Self { tol, ..self }
    }

    /// Overrides the planner's choice of method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Forbids the planner to fold or lump states.
    pub fn no_lump(self, no_lump: bool) -> Self {
        Self { lump: !no_lump, ..self }
    }

    /// The number of threads; every core by default. Results do not depend on it.
    pub fn threads(mut self, threads: usize) -> Self {
        self.limits.threads = Some(threads);
        self
    }

    /// The most bytes to use; by default, three quarters of what the process may use.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.limits.memory = Some(bytes);
        self
    }

    /// The longest time to take; an hour by default.
    pub fn max_time(mut self, time: Duration) -> Self {
        self.limits.time = Some(time);
        self
    }

    /// During long work, calls `report` on the asking thread about 25 times a second, with the
    /// finished share of the current stage. If it breaks, the question ends with
    /// [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
    pub fn progress(mut self, report: impl Fn(f64) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        self.limits.progress = Some(Arc::new(report));
        self
    }

    /// The number system that was asked for.
    pub fn get_numbers(&self) -> Numbers {
        self.numbers
    }

    /// The start, if one was given.
    pub fn get_start(&self) -> Option<&Set> {
        self.start.as_ref()
    }

    /// The target, if one was given.
    pub fn get_to(&self) -> Option<&Set> {
        self.to.as_ref()
    }

    /// The steps, if they were given.
    pub fn get_steps(&self) -> Option<&Steps> {
        self.steps.as_ref()
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Query");
        shown.field("question", &self.question).field("start", &self.start).field("to", &self.to);
        shown.field("lost", &self.lost).field("steps", &self.steps).field("each", &self.each);
        shown.field("numbers", &self.numbers).field("method", &self.method).finish_non_exhaustive()
    }
}
