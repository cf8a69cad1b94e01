//! `survive`, `at`, `count` and `reach` after some steps, on an open board or between straight walls: the sum of the
//! [`terms`](super::terms) over the cells of each start.

use super::terms::{Reading, Walled};
use super::{Start, Way};
use crate::answer::{Body, Column, ValueColumn};
use crate::lattice::Evaluator;
use crate::number::NumberSystem;
use crate::plan::Planner;
use crate::question::array::ResultArray;
use crate::question::context::Context;
use crate::ring::{Attempt, Failure};
use crate::walk::outline::Outline;
use crate::{Method, Question};

/// The cost is judged by so many of the starts, and of the steps.
const SAMPLES: usize = 4;
/// A hazard is a quotient, and a wall that is left out has its own share.
const TERM_SHARE: f64 = 0.4;

struct Walker<'a> {
    context: &'a Context<'a>,
    outline: &'a Outline,
    starts: &'a [Start],
    horizon: u128,
}

pub(super) fn way<'a>(
    context: &'a Context,
    outline: &'a Outline,
    starts: &'a [Start],
    steps: &'a [u128],
    system: NumberSystem,
) -> Attempt<Way<'a>> {
    if outline.is_rook {
        return Err(super::NO_OUTLINE);
    }
    let walker = Walker { context, outline, starts, horizon: steps.last().copied().unwrap_or(0) };
    let reading = if context.query.question == Question::Reach { Reading::Reached } else { Reading::Target };
    let mut evaluator = Evaluator::new(system.finer(TERM_SHARE));
    let mut seconds = walker.seconds(reading, steps, &evaluator)?;
    if context.query.hazard {
        seconds = 2.0 * seconds + walker.seconds(Reading::LostAtLast, steps, &evaluator)?;
    }
    let run = move |_: &mut Planner| {
        let table = context.table(None, walker.results(reading, steps, &mut evaluator)?);
        Ok(Body::from(match context.query.hazard {
            true => table
                .with_values(ValueColumn::new(ValueColumn::HAZARD, walker.hazards(steps, &mut evaluator)?)),
            false => table,
        }))
    };
    Ok(Way {
        method: Method::Lattice,
        seconds,
        why: "the moves are the same from every cell",
        run: Box::new(run),
    })
}

/// Some evenly spread items with the last among them, and how many each stands for.
fn sample<T>(items: &[T]) -> (impl Iterator<Item = &T> + Clone, f64) {
    let stride = items.len().div_ceil(SAMPLES).max(1);
    (items.iter().rev().step_by(stride), stride as f64)
}

impl Walker<'_> {
    fn walled(&self, start: &Start, reading: Reading, system: NumberSystem) -> Attempt<Walled> {
        Walled::new(&self.outline.seen_from(&start.cell), self.context.query, reading, self.horizon, system)
    }

    fn seconds(&self, reading: Reading, steps: &[u128], evaluator: &Evaluator) -> Attempt<f64> {
        let (starts, starts_each) = sample(self.starts);
        let (steps, steps_each) = sample(steps);
        let mut shared = 0.0f64;
        let mut sum = 0.0;
        for start in starts {
            let walled = self.walled(start, reading, evaluator.numbers)?;
            for &step in steps.clone() {
                let [once, each] = walled.seconds(step, evaluator)?;
                shared = shared.max(once);
                sum += each;
            }
        }
        Ok(shared + sum * starts_each * steps_each)
    }

    fn results(&self, reading: Reading, steps: &[u128], evaluator: &mut Evaluator) -> Attempt<ResultArray> {
        let Context { budget, start: vectors, .. } = self.context;
        let system = evaluator.numbers;
        let mut results = ResultArray::zeros([vectors.len(), steps.len(), 1], system, budget)?;
        for (done, start) in self.starts.iter().enumerate() {
            let walled = self.walled(start, reading, system)?;
            let weight = system.scalar(&start.weight)?;
            for (position, &step) in steps.iter().enumerate() {
                budget
                    .tick((done as f64 + position as f64 / steps.len() as f64) / self.starts.len() as f64)?;
                let result = walled.result(step, evaluator, budget)?;
                results.add(
                    [start.index, position, 0],
                    &if start.weight.is_one() { result } else { result.times(&weight) },
                );
            }
        }
        Ok(results)
    }

    fn hazards(&self, steps: &[u128], evaluator: &mut Evaluator) -> Attempt<Column> {
        let steps_before = Vec::from_iter(steps.iter().map(|step| step.saturating_sub(1)));
        let at_risk = self.results(Reading::Target, &steps_before, evaluator)?;
        let losses = self.results(Reading::LostAtLast, steps, evaluator)?;
        let mut hazards = Column::with_capacity(self.context.start.len() * steps.len());
        for position @ [_, step, _] in losses.positions() {
            if steps[step] == 0 {
                hazards.push(losses.get(position));
            } else if evaluator.numbers.check_divisor(&at_risk.get(position)).is_ok() {
                hazards.push_optional(losses.get(position).over(&at_risk.get(position))?);
            } else {
                return Err(Failure::Declined("a residue of zero does not say that nobody is alive"));
            }
        }
        Ok(hazards)
    }
}
