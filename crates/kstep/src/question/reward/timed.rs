//! Rewards over a range of steps `a..b`, as `S(b) - S(a)` with `S(k) = u (I + ... + (d Q)^(k-1)) r`.
//!
//! All the sums are asked for at once, so that they share their work. Where a reward begins late and the
//! difference would cancel, it is summed from the distribution at its first step.

use std::ops::Range;

use super::Totals;
use super::schedule::{Paid, Part};
use crate::matrix::{Block, Vectors};
use crate::number::{Ratio, Scalar};
use crate::operator::Operator;
use crate::plan::Planner;
use crate::problem::{Function, Problem};
use crate::question::array::ResultArray;
use crate::question::context::{Context, evaluate};
use crate::{ErrorKind, Result, Timing};

/// The end of a range of steps that has none.
const FOR_EVER: u128 = u128::MAX;
/// A difference with this much error, beside its total, may not be mended by a few more digits.
const CANCELLED: f64 = 1e-6;

/// One vector r, whose products with the discounted distributions over some steps add to a total.
struct Payment<'a> {
    part: &'a Part,
    steps: Range<u128>,
    factor: Ratio,
    /// Whether it needs the sum over all time.
    is_endless: bool,
    /// Its position in the block of such terms, or in that of the others.
    vector: usize,
}

/// The terms, and the sums S of their vectors.
struct Sums<'a> {
    context: &'a Context<'a>,
    operator: &'a Operator,
    terms: Vec<Payment<'a>>,
    /// The vectors of the terms that end, and of the endless ones.
    blocks: [Block; 2],
    /// The steps at which some term begins or ends, and S there for each block.
    ends: Vec<u128>,
    partial: [ResultArray; 2],
    /// S over all time, for the endless terms.
    whole: ResultArray,
    zero: Scalar,
}

pub(super) fn add_up(
    context: &Context,
    planner: &mut Planner,
    operator: &Operator,
    parts: &[Part],
    totals: &mut Totals,
) -> Result<()> {
    let sums = Sums::find(context, planner, operator, parts)?;
    let may_cancel =
        planner.system.tolerance().is_some() && sums.terms.iter().any(|term| term.steps.start > 0);
    let magnitudes = may_cancel.then(|| sums.magnitudes(planner, totals)).transpose()?;
    for term in &sums.terms {
        let factor = (!term.factor.is_one()).then(|| planner.system.scalar(&term.factor)).transpose()?;
        let cancels = magnitudes.as_ref().is_some_and(|magnitudes| sums.cancels(term, magnitudes));
        let direct = if cancels { sums.sum_from_first_step(planner, term)? } else { None };
        for [start, step] in sums.rows() {
            let sum = match &direct {
                Some(direct) => direct.get([start, step, 0]),
                None => sums.difference(term, start, step),
            };
            if !sum.is_zero() {
                let amount = factor.as_ref().map_or_else(|| sum.clone(), |factor| sum.times(factor));
                totals.add(term.part.is_loss, [start, step, term.part.kind], &amount);
            }
        }
    }
    Ok(())
}

/// The steps that totals are asked for.
fn horizons<'a>(context: &Context<'a>) -> &'a [u128] {
    context.steps.unwrap_or(&[FOR_EVER])
}

/// Each part's terms under the query's timing, and their vectors.
fn terms<'a>(
    context: &Context,
    discount: &Ratio,
    parts: &'a [Part],
) -> Result<(Vec<Payment<'a>>, [Block; 2])> {
    // With each, whether it counts as a term of the next step.
    let payments: &[(Paid, bool)] = match context.query.timing.unwrap_or_default() {
        Timing::Start => &[(Paid::Now, false)],
        Timing::End => &[(Paid::Next, true)],
        Timing::Half => &[(Paid::Now, false), (Paid::Next, true)],
        Timing::LifeTable => &[(Paid::Now, false), (Paid::Next, false)],
    };
    let share = Ratio::ONE / Ratio::from(payments.len());
    let mut terms = Vec::new();
    let mut blocks = [Vectors::new(), Vectors::new()];
    for part in parts {
        for &(paid, is_later) in payments {
            let (steps, factor) = match is_later {
                false => (part.steps.clone(), share.clone()),
                true => (a_step_earlier(&part.steps), &share * discount),
            };
            let is_endless = context.steps.is_none() && steps.end == FOR_EVER;
            let block = &mut blocks[usize::from(is_endless)];
            terms.push(Payment { part, steps, factor, is_endless, vector: block.len() });
            part.append_to(block, paid, context)?;
        }
    }
    Ok((terms, blocks.map(Block::from)))
}

fn a_step_earlier(steps: &Range<u128>) -> Range<u128> {
    steps.start.saturating_sub(1)..if steps.end == FOR_EVER { FOR_EVER } else { steps.end - 1 }
}

impl<'a> Sums<'a> {
    fn find(
        context: &'a Context<'a>,
        planner: &mut Planner,
        operator: &'a Operator,
        parts: &'a [Part],
    ) -> Result<Self> {
        let (terms, blocks) = terms(context, &operator.factor, parts)?;
        let horizons = horizons(context);
        let last = horizons[horizons.len() - 1];
        let changes =
            terms.iter().flat_map(|term| [term.steps.start, term.steps.end]).filter(|&step| step < last);
        let mut ends: Vec<u128> =
            changes.chain(horizons.iter().copied()).filter(|&step| step > 0 && step < FOR_EVER).collect();
        ends.sort_unstable();
        ends.dedup();

        let [ending, endless] = &blocks;
        let mut sum =
            |function, right| evaluate(planner, Problem { operator, ..context.problem(function, right) });
        let partial = [sum(Function::Sum(&ends), ending)?, sum(Function::Sum(&ends), endless)?];
        let whole = sum(Function::Fundamental(1), endless)?;
        Ok(Self { context, operator, terms, blocks, ends, partial, whole, zero: planner.system.zero() })
    }

    /// The positions of each start and horizon.
    fn rows(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let horizons = horizons(self.context).len();
        (0..self.context.start.len()).flat_map(move |start| (0..horizons).map(move |step| [start, step]))
    }

    /// What a term pays until the horizon at position `step`.
    fn difference(&self, term: &Payment, start: usize, step: usize) -> Scalar {
        let until = |end: u128| match self.ends.binary_search(&end) {
            Ok(position) => self.partial[usize::from(term.is_endless)].get([start, position, term.vector]),
            Err(_) if end == 0 => self.zero.clone(),
            Err(_) => self.whole.get([start, 0, term.vector]),
        };
        let end = term.steps.end.min(horizons(self.context)[step]);
        if term.steps.start < end { until(end).minus(&until(term.steps.start)) } else { self.zero.clone() }
    }

    /// What each total is measured against: the sum of all its terms, whatever their signs.
    fn magnitudes(&self, planner: &Planner, totals: &Totals) -> Result<ResultArray> {
        let mut magnitudes = ResultArray::zeros(totals.gains.shape, planner.system, self.context.budget)?;
        for term in &self.terms {
            for [start, step] in self.rows() {
                magnitudes.add([start, step, term.part.kind], &self.difference(term, start, step));
            }
        }
        Ok(magnitudes)
    }

    fn cancels(&self, term: &Payment, magnitudes: &ResultArray) -> bool {
        let error = |[start, step]: [usize; 2]| {
            let total = magnitudes.get([start, step, term.part.kind]).real()?;
            Some(self.difference(term, start, step).real()?.absolute_error().over(total.magnitude()))
        };
        term.steps.start > 0 && self.rows().filter_map(error).any(|error| error > CANCELLED)
    }

    /// What a term pays until each horizon, with no subtraction; `None` if that is past a limit.
    fn sum_from_first_step(&self, planner: &mut Planner, term: &Payment) -> Result<Option<ResultArray>> {
        let Self { context, operator, .. } = *self;
        let horizons = horizons(context);
        let mut ends = Vec::from_iter(horizons.iter().map(|&step| step.min(term.steps.end)));
        ends.dedup();
        let function = if ends == [FOR_EVER] { Function::Fundamental(1) } else { Function::Sum(&ends) };
        let right = self.blocks[usize::from(term.is_endless)].pick(term.vector);
        let entries = match planner
            .evaluate_since(Problem { operator, ..context.problem(function, &right) }, term.steps.start)
        {
            Err(error) if error.kind() == ErrorKind::Limit => return Ok(None),
            found => found?,
        };
        let mut sums =
            ResultArray::zeros([context.start.len(), horizons.len(), 1], planner.system, context.budget)?;
        for entry in entries {
            // The last end stands for every later horizon too.
            let first = entry.step as usize;
            let beyond = if first + 1 == ends.len() { horizons.len() } else { first + 1 };
            for step in first..beyond {
                sums.add([entry.left as usize, step, 0], &entry.value);
            }
        }
        Ok(Some(sums))
    }
}
