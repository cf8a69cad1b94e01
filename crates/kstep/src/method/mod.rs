//! Ways to compute powers of an operator, one to a module. Each sees only the run.

pub(crate) mod krylov;
pub(crate) mod recurrence;
pub(crate) mod square;
pub(crate) mod sweep;

use dashu_int::UBig;

use crate::problem::Reading;
use crate::ring::{Attempt, Exact};
use crate::{Result, budget::Budget};

/// What a method found.
#[derive(Default)]
pub(crate) struct Outcome {
    /// In the order of their steps.
    pub readings: Vec<Reading>,
    /// Whether the errors are estimated, not proved.
    pub estimated: bool,
    pub remark: Option<String>,
}

/// About what a reading costs by the time it is a row of an answer.
pub(crate) const BYTES_A_ROW: f64 = 160.0;

/// Makes room for more rows. A table of unforeseen size is refused as it grows, and grows in steps
/// small enough to stay near that estimate.
pub(crate) fn make_room<T>(rows: &mut Vec<T>, more: usize, budget: &Budget) -> Result<()> {
    if rows.len() + more > rows.capacity().max(1 << 12) {
        let bytes = (rows.len() + more) as f64 * BYTES_A_ROW;
        budget.limits().reserve(bytes, "the table", "ask for fewer steps or states")?;
        rows.reserve_exact(more.max(rows.len() / 8));
    }
    Ok(())
}

impl Outcome {
    /// Adds a result, unless it is zero.
    #[inline]
    pub(crate) fn push(&mut self, reading: Reading, budget: &Budget) -> Result<()> {
        if !reading.value.is_zero() {
            make_room(&mut self.readings, 1, budget)?;
            budget.pulse(self.readings.len())?;
            self.readings.push(reading);
        }
        Ok(())
    }
}

/// The denominators of exact results: `sides * step^k` after k steps.
pub(crate) struct Denominators {
    step: UBig,
    /// Has every prime of every denominator.
    primes: UBig,
    /// The last one that was asked for, and its number of steps.
    last: (UBig, u128),
}

impl Denominators {
    pub(crate) fn new(step: UBig, sides: UBig) -> Self {
        Self { primes: &step * &sides, step, last: (sides, 0) }
    }

    /// Adds the numerator of a result after `steps` steps, which may not be fewer than the last time.
    pub(crate) fn push<R: Exact>(
        &mut self,
        ring: R,
        outcome: &mut Outcome,
        (step, probe, steps): (usize, usize, u128),
        item: R::Item,
        budget: &Budget,
    ) -> Attempt<()> {
        if item == ring.zero() {
            return Ok(());
        } else if steps > self.last.1 && !self.step.is_one() {
            self.last = (&self.last.0 * self.step.pow((steps - self.last.1) as usize), steps);
        }
        let value = ring.export(item, &self.last.0, &self.primes);
        Ok(outcome.push(Reading { step: step as u32, probe: probe as u32, value }, budget)?)
    }
}
