//! Questions about a board that are answered from its [`Outline`], with no vector over its cells.
//!
//! [`walled`] serves an open board or one with straight walls, [`apart`] one whose moves each change one axis, and
//! [`line`] a long line over all time. They are tried in the order of their costs, while those are below that of
//! laying the board out.

mod apart;
mod line;
mod rival;
mod room;
mod terms;
mod walled;

pub(super) use apart::AskAxis;

use super::context::Context;
use crate::answer::Body;
use crate::lattice::Cuboid;
use crate::number::{NumberSystem, Ratio};
use crate::plan::Planner;
use crate::problem::Arithmetic;
use crate::ring::{Attempt, Failure};
use crate::walk::outline::Outline;
use crate::words::Keywords;
use crate::{Axis, Board, Edge, Method, Query, Question};

/// So many cells times steps are swept in less time than it takes to look for another way.
const TRIFLING_WORK: f64 = 1e6;
const MOST_STARTS: f64 = 1e5;
/// The least that one result takes.
const RESULT_SECONDS: f64 = 10e-6;

pub(super) const NO_OUTLINE: Failure =
    Failure::Declined("it needs a board with no map, whose sets are boxes and whose piece leaps");
pub(super) const SLOWER: &str = "another method is quicker";
const TOO_SLOW: Failure = Failure::Declined("it would pass `max-time`");
const OTHER_QUESTION: Failure =
    Failure::Declined("it does not answer this question, or not with these options");

/// Whether the outline is worth making.
pub(super) fn is_promising(board: &Board, query: &Query, steps: Option<&[u128]>) -> bool {
    let length = |axis: &Axis| if let Axis::Finite(length) = *axis { length as f64 } else { f64::INFINITY };
    let cells: f64 = board.axes.iter().map(length).product();
    let is_large = match steps {
        Some(steps) => cells * steps.last().map_or(0.0, |&last| last as f64) > TRIFLING_WORK,
        None => {
            (board.axes.len() == 1 || query.question == Question::Count)
                && cells > line::SHORTEST_IN_FRACTIONS
        }
    };
    query.method == Method::Auto && is_large && is_understood(query, steps)
}

fn is_understood(query: &Query, steps: Option<&[u128]>) -> bool {
    let variant = &query.variant;
    let is_plain = (!variant.returning || steps.is_none())
        && variant.mean.is_none()
        && !query.answer_shape().is_distribution;
    is_plain
        && match steps {
            Some(_) => {
                matches!(query.question, Question::Survive | Question::At | Question::Count | Question::Reach)
                    && !variant.within
            }
            None => line::understands(query),
        }
}

/// A question that may be answered from an outline.
pub(super) struct Outlined<'a> {
    outline: &'a Outline,
    ask_axis: AskAxis<'a>,
    /// That of all the walks, where a count is of every length and the moves leave only one.
    length: Option<[u128; 1]>,
    /// About how long the board would take if it were laid out.
    rival_seconds: f64,
}

/// One cell of a start.
struct Start {
    /// Which of the question's starts it is part of.
    index: usize,
    weight: Ratio,
    cell: Vec<i64>,
}

type Work<'a> = Box<dyn FnOnce(&mut Planner) -> Attempt<Body> + 'a>;

/// What one method would take, and how it is run.
struct Way<'a> {
    method: Method,
    seconds: f64,
    why: &'static str,
    run: Work<'a>,
}

impl<'a> Outlined<'a> {
    /// With `has_rival`, it declines where laying the board out looks quicker.
    pub(super) fn new(
        outline: &'a Outline,
        query: &Query,
        steps: Option<&[u128]>,
        system: NumberSystem,
        has_rival: bool,
        ask_axis: AskAxis<'a>,
    ) -> Attempt<Self> {
        let length = steps.is_none().then(|| only_length(outline, query)).flatten().map(|length| [length]);
        let rival_seconds = match steps.or(length.as_ref().map(|length| &length[..])) {
            _ if !has_rival => f64::INFINITY,
            Some(steps) => rival::seconds(outline, query, steps, system),
            None if line::is_long(outline, query, system) => f64::INFINITY,
            None => 0.0,
        };
        if !is_understood(query, steps) {
            Err(OTHER_QUESTION)
        } else if outline.start_cells() > MOST_STARTS {
            Err(Failure::Declined("the start has too many cells"))
        } else if outline.target_has_leak && (outline.wraps || outline.edge != Edge::Lose) {
            Err(OTHER_QUESTION)
        } else if rival_seconds < rival::QUICK_SECONDS
            || rival_seconds < RESULT_SECONDS * outline.start_cells()
        {
            Err(Failure::Declined(SLOWER))
        } else {
            Ok(Self { outline, ask_axis, length, rival_seconds })
        }
    }

    /// The context's walk need hold only the start.
    pub(super) fn answer(&self, context: &Context, planner: &mut Planner) -> Attempt<Body> {
        let starts = &starts(context);
        let asked = context.query.method;
        let system = planner.system;
        let steps = context.steps.or(self.length.as_ref().map(|length| &length[..]));
        let is_late = context.steps.is_some() && context.query.question == Question::Reach;
        let ways_to_try = [
            (asked != Method::Axes && (steps.is_none() || is_late))
                .then(|| line::way(context, self.outline, starts, system)),
            steps
                .filter(|_| asked != Method::Axes)
                .map(|steps| walled::way(context, self.outline, starts, steps, system)),
            (asked != Method::Lattice)
                .then(|| apart::way(context, self.outline, starts, system, self.ask_axis)),
        ];
        let mut refusal = None;
        let mut ways = Vec::new();
        for way in ways_to_try.into_iter().flatten() {
            match way {
                Ok(way) if way.seconds > self.rival_seconds => refusal = Some(Failure::Declined(SLOWER)),
                Ok(way) if way.seconds > context.budget.seconds_left() => {
                    refusal = refusal.or(Some(TOO_SLOW))
                }
                Ok(way) => ways.push(way),
                Err(Failure::Declined(line::TOO_EARLY)) => {}
                Err(failure) => refusal = refusal.or(Some(failure)),
            }
        }
        ways.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        for Way { method, why, run, .. } in ways {
            let began = context.budget.elapsed();
            match run(planner) {
                Ok(body) => {
                    planner.stages.clear();
                    planner.add_own_stage(method.word(), arithmetic(method, system), why, began);
                    return Ok(body);
                }
                Err(Failure::Declined(reason)) if !matches!(refusal, Some(Failure::Declined(SLOWER))) => {
                    refusal = Some(Failure::Declined(reason));
                }
                Err(Failure::Declined(_)) => {}
                Err(fatal) => return Err(fatal),
            }
        }
        Err(refusal.unwrap_or(OTHER_QUESTION))
    }
}

/// For a count from one cell to another, on several axes and with no move that stays in place.
fn only_length(outline: &Outline, query: &Query) -> Option<u128> {
    let ([start], [target]) = (&outline.starts[..], &outline.target[..]) else { return None };
    let is_plain = query.question == Question::Count
        && outline.lattice.axes > 1
        && !query.variant.returning
        && !outline.target_has_leak;
    let are_cells = start.iter().chain(target.iter()).all(|span| span.is_point());
    let offset =
        Vec::from_iter(start.iter().zip(target.iter()).map(|(start, target)| target.first - start.first));
    let moves_are_fixed = outline.failure_ends() && !outline.wraps && !outline.is_rook;
    (is_plain && are_cells && moves_are_fixed)
        .then(|| outline.lattice.only_length(&offset))?
        .filter(|&length| length <= room::ALL_TIME)
}

fn arithmetic(method: Method, system: NumberSystem) -> &'static str {
    match system {
        NumberSystem::Float(_) if method == Method::Axes => Arithmetic::Extended.name(),
        NumberSystem::Float(_) => Arithmetic::Wide(0).name(),
        _ => Arithmetic::fastest(system).name(),
    }
}

fn starts(context: &Context) -> Vec<Start> {
    let walk = context.walk;
    let vectors = context.start.listed(walk.open());
    let mut starts = Vec::new();
    for index in 0..vectors.len() {
        for &(state, weight) in vectors.get(index).iter().filter(|&&(state, _)| walk.open()[state as usize]) {
            let mut cell = Vec::new();
            walk.space.push_key(state as usize, &mut cell);
            starts.push(Start { index, weight: vectors.values.ratio(weight), cell });
        }
    }
    starts
}

fn holds_start(cuboids: &[Cuboid]) -> bool {
    cuboids.iter().any(Cuboid::holds_origin)
}

/// Whether a walk is over once it enters the target.
fn ends_at_target(query: &Query) -> bool {
    matches!(query.question, Question::Reach | Question::Passage) || query.variant.first
}
