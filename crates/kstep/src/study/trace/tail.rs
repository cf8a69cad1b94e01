//! What a walker still earns once nothing changes any more.

use super::elimination::{Factors, Visits};
use super::payments::binomial;
use super::readings::Reading;
use super::tape::Tape;
use super::walkers::{Step, Walker};
use crate::formula::Wire;

/// All the time from a step on, under one discount.
pub(super) struct Tail<'a> {
    pub step: Step<'a>,
    pub factors: Factors,
    pub rate: Wire,
    pub begun: u64,
}

impl Tail<'_> {
    /// With the fundamental matrix N, the visits of order m are `w_m = (w_(m-1) + C(begun + m - 2, m - 1) x) N`.
    pub(super) fn add_to(
        &self,
        walker: &mut Walker,
        readings: &[(Reading, usize)],
        rates: &[Wire],
        tape: &mut Tape,
    ) {
        let size = walker.chances.len();
        let mut sums = vec![Wire::ZERO; size];
        for order in 1..=readings.iter().map(|&(_, order)| order).max().unwrap_or(0) {
            let weight =
                self.begun.checked_sub(1).map_or(u128::from(order == 1), |before| binomial(before, order));
            let weight = tape.whole(weight);
            tape.add_scaled(&mut sums, weight, &walker.chances);
            let Visits { visits, absorption } = self.factors.solve(&sums, tape);
            let (_, paid) = self.step.take(&visits, tape);
            let mut limit = None;
            for position in (0..readings.len())
                .filter(|&position| readings[position].1 == order && rates[position] == self.rate)
            {
                walker.totals[position] = match &readings[position].0 {
                    Reading::Standing(entries) => {
                        let limit = limit.get_or_insert_with(|| self.limit(&absorption, tape));
                        tape.dot(limit, entries)
                    }
                    _ => {
                        // The factors are those of `(1 + R) I - P`, which is `I - d P` over d.
                        let growth = if self.step.states.is_continuous {
                            Wire::ONE
                        } else {
                            tape.plus(Wire::ONE, self.rate)
                        };
                        let factor = tape.times(walker.factors[position], growth);
                        tape.mul_add(factor, paid[position], walker.totals[position])
                    }
                };
            }
            sums = visits;
        }
    }

    /// The long-run distribution.
    fn limit(&self, absorption: &[Wire], tape: &mut Tape) -> Vec<Wire> {
        let stationary = self.factors.stationary(absorption.len(), tape);
        stationary.into_iter().map(|(home, share)| tape.times(absorption[home], share)).collect()
    }
}
