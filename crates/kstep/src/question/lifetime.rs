//! `lifetime`: the time to absorption T, the number of steps until the walker is lost.
//!
//! With b the chance of an ending that counts at the next step, and E that event (Kemeny and Snell, 1960),
//!
//! ```text
//! P(E) = u N b,    mean(T; E) = u N^2 b,    mean(T (T + 1) / 2; E) = u N^3 b
//! ```
//!
//! Without a condition, `N b = 1` need not be solved for. Only the variance subtracts. With rates, T is a time,
//! N is divided by the rate of the moves, and the last of these is `mean(T^2 / 2; E)`.

use dashu_base::{SquareRoot, UnsignedAbs};

use super::array::{Position, ResultArray};
use super::context::{Context, ONES, evaluate, indicator};
use super::quantile::QuantileSearch;
use super::sets::{Ending, names_all};
use crate::answer::{Body, KeyColumn};
use crate::matrix::{Block, OUT, Vectors, members};
use crate::number::{Ratio, Scalar};
use crate::plan::Planner;
use crate::problem::{Entry, Function};
use crate::walk::{Leak, Origin};
use crate::words::quoted;
use crate::{Numbers, Result, Set, Statistic, input_error, message};

pub(super) fn answer(context: &Context, planner: &mut Planner) -> Result<Body> {
    let query = context.query;
    let statistics = query.stat.as_deref().unwrap_or(&[Statistic::Mean]);
    let has_residue = |statistic: &Statistic| matches!(statistic, Statistic::Mean | Statistic::Variance);
    if matches!(query.numbers, Numbers::Mod(_)) && !statistics.iter().all(has_residue) {
        return Err(input_error!(
            "`mod`: only the mean and the variance are fractions with a residue; leave it out for the other statistics"
        ));
    }
    let has_quantile =
        statistics.iter().any(|statistic| matches!(statistic, Statistic::Median | Statistic::Quantile(_)));
    let endings =
        if has_quantile || query.given.is_some() { Endings::of(context)? } else { Endings::unused() };
    let has_spread =
        statistics.iter().any(|statistic| matches!(statistic, Statistic::Sd | Statistic::Variance));
    let moments = Moments::find(context, planner, &endings, has_spread)?;

    let key = query
        .stat
        .as_ref()
        .map(|stat| KeyColumn::quantity("statistic", stat.iter().map(Statistic::to_string).collect()));
    if statistics == [Statistic::Mean] && !moments.is_conditional {
        return context.in_time(context.table(key, moments.powers).into(), planner.system);
    }
    // A start from which the condition has no chance has no mean, and no row.
    let mut starts = Vec::new();
    let mut means = Vec::new();
    for start in 0..context.start.len() {
        if let Some(mean) = moments.binomial(start, 1)? {
            starts.push(start);
            means.push(mean);
        }
    }
    tell_of_impossible_starts(context, starts.len())?;

    let shape = [context.start.len(), 1, statistics.len()];
    let mut results = ResultArray::zeros(shape, planner.system, context.budget)?;
    let variances = || starts.iter().zip(&means).map(|(&start, mean)| moments.variance(start, mean));
    let mut quantiles = |level: &Ratio| {
        let at_once = endings.at_once.clone();
        let level = &level_for_ties(context, level);
        let search = QuantileSearch {
            context,
            alive: &context.alive,
            start: context.start.clone(),
            flow: &endings.flow,
            at_once,
            level,
        };
        search.from(&starts).run(planner, &means)
    };
    for (key, statistic) in statistics.iter().enumerate() {
        let column = match statistic {
            Statistic::Mean => means.clone(),
            Statistic::Variance => variances().collect::<Result<_>>()?,
            Statistic::Sd => {
                variances().map(|variance| Ok(square_root(&variance?))).collect::<Result<_>>()?
            }
            Statistic::Median => quantiles(&Ratio::from_parts(1.into(), 2u8.into()))?,
            Statistic::Quantile(level) => quantiles(&level.ratio())?,
        };
        for (&start, value) in starts.iter().zip(column) {
            results.set([start, 0, key], value);
        }
    }

    if query.numbers == Numbers::Exact && results.values().any(|value| matches!(value, Scalar::Real(_))) {
        context.note("a standard deviation that is irrational, or a quantile too large to pin down, is given in floating point");
    }
    if starts.len() == context.start.len() {
        return Ok(context.table(key, results).into());
    }
    let positions =
        starts.into_iter().flat_map(|start| (0..statistics.len()).map(move |key| [start, 0, key]));
    let entry = |position @ [start, _, key]: Position| Entry {
        left: start as u32,
        step: 0,
        right: key as u32,
        value: results.get(position),
    };
    Ok(context.table_of_entries(key, positions.map(entry).collect()).into())
}

/// A chance that equals the level reaches it, and must still do so once a model's entries are rounded.
fn level_for_ties(context: &Context, level: &Ratio) -> Ratio {
    let nearer_tail = || level.clone().min(Ratio::ONE - level);
    level - context.model_error().map_or(Ratio::ZERO, |error| error.ratio() * nearer_tail())
}

fn tell_of_impossible_starts(context: &Context, possible: usize) -> Result<()> {
    let impossible = context.start.len() - possible;
    if possible == 0 {
        return Err(input_error!(
            "`given`: the walker cannot be lost there from this start, so the condition has no chance; see what fate says"
        ));
    } else if impossible > 0 {
        context.note(message!(
            "{} starts have no row, since the walker cannot be lost in `given` from them",
            impossible
        ));
    }
    Ok(())
}

/// The ways of being lost that count.
struct Endings {
    /// b.
    flow: Block,
    /// For each start, the chance of starting in one.
    at_once: Vec<Ratio>,
}

impl Endings {
    /// For statistics that need none.
    fn unused() -> Self {
        Self { flow: Vectors::new().into(), at_once: Vec::new() }
    }

    fn of(context: &Context) -> Result<Self> {
        let lost = context.lost();
        let (states, flow) = match &context.query.given {
            Some(given) => conditioned(context, given, &lost)?,
            None => (lost, context.loss()?),
        };
        let mut at_once = vec![Ratio::ZERO; context.start.len()];
        for ([start, _], chance) in context.at_start(&indicator(&states)) {
            at_once[start] = chance;
        }
        Ok(Self { flow: flow.into(), at_once })
    }
}

/// The lost states that a condition names, and b.
fn conditioned(context: &Context, given: &Set, lost: &[bool]) -> Result<(Vec<bool>, Vectors)> {
    let Context { walk, alive, .. } = context;
    let Ending { states, has_leak } = Ending::of(given, Origin::GIVEN, walk)?;
    let named = walk.mask(&states, Origin::GIVEN)?;
    let has_leak = has_leak || names_all(walk, given);
    let counted: Vec<bool> = named.iter().zip(lost).map(|(named, lost)| named & lost).collect();
    let mut flow = alive.flow(&alive.live, &counted, has_leak, context.budget)?;
    if has_leak {
        return Ok((counted, flow));
    }
    if walk.leak == Leak::InPlace {
        // A live cell of a landscape counts by absorbing the walker.
        let absorption = alive.flow(&alive.live, &vec![false; lost.len()], true, context.budget)?;
        flow.append(&absorption.mapped(|cell| if named[cell as usize] { cell } else { OUT }), 0..1);
        flow.merge_from(0);
        flow.starts = vec![0, flow.entries.len() as u32];
    } else if let Some(state) = members(&named).next().filter(|_| !counted.contains(&true)) {
        return Err(input_error!(
            "`given`: {} does not lose the walker; name lost states, or add it to `lost`",
            quoted(&walk.name(state))
        ));
    }
    Ok((counted, flow))
}

/// For each start, the powers of N that the statistics need.
struct Moments {
    powers: ResultArray,
    is_conditional: bool,
    /// With rates, the mean time that a move takes.
    move_time: Option<Scalar>,
}

impl Moments {
    fn find(context: &Context, planner: &mut Planner, endings: &Endings, has_spread: bool) -> Result<Self> {
        let is_conditional = context.query.given.is_some();
        let function = Function::Fundamental(1 + usize::from(is_conditional) + usize::from(has_spread));
        let right = if is_conditional { &endings.flow } else { &ONES };
        let mut powers = evaluate(planner, context.problem(function, right))?;
        if is_conditional {
            for (start, chance) in endings.at_once.iter().enumerate().filter(|(_, chance)| !chance.is_zero())
            {
                powers.add([start, 0, 0], &planner.system.scalar(chance)?);
            }
        }
        for position in powers.positions().filter(|_| has_spread && context.model_error().is_some()) {
            powers.set(position, context.widened(powers.get(position)));
        }
        for start in (0..context.start.len()).filter(|_| is_conditional) {
            planner.system.check_divisor(&powers.get([start, 0, 0]))?;
        }
        Ok(Self { powers, is_conditional, move_time: context.alive.move_time(planner.system)? })
    }

    /// The mean of `C(T + order - 1, order)` given the condition, or with rates of `T^order / order!`; `None` if the
    /// condition has no chance.
    fn binomial(&self, start: usize, order: usize) -> Result<Option<Scalar>> {
        let in_moves = match self.is_conditional {
            true => self.powers.get([start, order, 0]).over(&self.powers.get([start, 0, 0]))?,
            false => Some(self.powers.get([start, order - 1, 0])),
        };
        let times = self.move_time.iter().cycle().take(order);
        Ok(in_moves.map(|in_moves| times.fold(in_moves, |moment, time| moment.times(time))))
    }

    /// `2 mean(T (T + 1) / 2) - mean - mean^2`, or with rates `2 mean(T^2 / 2) - mean^2`.
    fn variance(&self, start: usize, mean: &Scalar) -> Result<Scalar> {
        if mean.is_infinite() {
            return Ok(Scalar::INFINITY);
        }
        let square = mean.times(mean);
        let known = if self.move_time.is_some() { square } else { mean.plus(&square) };
        let variance = |pairs: Scalar| pairs.plus(&pairs).minus(&known);
        Ok(self.binomial(start, 2)?.map_or(Scalar::INFINITY, variance))
    }
}

/// Exact where it is a fraction, and otherwise floating.
fn square_root(variance: &Scalar) -> Scalar {
    if let Scalar::Wide(ball) = variance {
        return ball.sqrt().into();
    } else if let Some(square) = variance.ratio() {
        let root =
            Ratio::from_parts(square.numerator().unsigned_abs().sqrt().into(), square.denominator().sqrt());
        if &root * &root == square {
            return root.into();
        }
    }
    variance.real().map_or(Scalar::INFINITY, |real| Scalar::Real(real.sqrt()))
}
