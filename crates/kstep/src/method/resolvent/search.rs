//! Finding a shift: just above the Perron root, or at the saddle point of a result.
//!
//! Give the terms `a_t = u P^t v` of the tilted chain the weights `C(t + j, j)`, and call that law the duration
//! of order j. Its total is `g_j = u R^(j+1) v`, so its moments cost a solve each:
//!
//! ```text
//! q_j = (j + 1) g_(j+1) / g_j  is the mean of  t + j + 1.
//! ```
//!
//! At the saddle point the mean is k. Then `a_k` is among the largest terms, and needs only a small absolute
//! error, however small the result. Near a singularity at a distance D, the mean goes as `D^-a`, with a = 1 for
//! an eigenvalue and 1/2 for the edge of a band. Three moments give D and a, and so the next shift.

use std::rc::Rc;

use super::system::{Probe, System};
use super::tilt::{Analysed, Resolvent, Side, Tilt};
use crate::budget::Budget;
use crate::number::{Float128, Ranged};
use crate::ring::{Attempt, Failure};

/// The shift ends so far above the Perron root, times 1/k. Rational functions match `x^k` best near there.
pub(super) const MARGIN: f64 = 14.0;
const SOLVES_A_ROUND: usize = 4;
const MOST_ROUNDS: usize = 80;
/// So many more solves may be needed, where the first steps outweigh the last by hundreds of powers of ten.
const MOST_SMOOTHING: usize = 100;
/// A step goes this share of the way to a singularity that is only guessed at.
const BOLDNESS: f64 = 0.9;
/// One eigenvalue dominates if its proved distance is this share of the guessed one.
const DOMINANCE: f64 = 0.9;
/// Where a step has not halved the distance, the next is so many times as long.
const GALLOP: f64 = 3.0;
/// A proved step is cut by this share, for its rounding.
const ROUNDING_SHARE: f64 = 1e-11;
/// Where row sums are not small, a shift within this of the root would be lost in their rounding.
const LEAST_UNTILTED_MARGIN: f64 = 1e-9;
/// A step across more of a bracket might only swing to and fro, and goes to its middle instead.
const MOST_OF_BRACKET: f64 = 0.8;
/// A mean is near enough to k within this share of it, and within so many standard deviations.
const NEAR_SHARE: f64 = 0.3;
const NEAR_DEVIATIONS: f64 = 1.0;
const NOT_FOUND: Failure = Failure::Declined("no shift was found that suits so many steps");

/// What is known of a duration from four terms `g_j`.
#[derive(Clone, Copy)]
pub(super) struct Duration {
    /// The j of the first of them.
    order: usize,
    mean: f64,
    variance: f64,
    /// D, as a share of z.
    distance: f64,
}

impl Duration {
    fn new(order: usize, g: [Ranged; SOLVES_A_ROUND]) -> Self {
        let [mean, second, third] =
            [0, 1, 2].map(|at| (order + at + 1) as f64 * (g[at + 1] / g[at]).to_f64());
        let variance = (mean * (second - mean)).max(mean);
        let third_cumulant = mean * (second * third - 3.0 * mean * second + 2.0 * mean * mean);
        let inverse_for_a_pole = variance / mean;
        let inverse = third_cumulant / variance - inverse_for_a_pole;
        let distance = inverse.max(inverse_for_a_pole).min(2.0 * inverse_for_a_pole).recip();
        Self { order, mean, variance, distance }
    }

    /// Each order adds about as much to the mean as the last.
    pub(super) fn mean_at(&self, order: f64) -> f64 {
        self.mean + (order - self.order as f64).max(0.0) * self.variance / self.mean - (order + 1.0)
    }

    pub(super) fn deviation_at(&self, order: f64) -> f64 {
        (self.variance / self.mean * (self.mean_at(order) + order + 1.0)).sqrt()
    }

    pub(super) fn is_narrow(&self) -> bool {
        const DEVIATIONS_A_MEAN: f64 = 8.0;
        self.order == 0 && self.mean > DEVIATIONS_A_MEAN * self.variance.sqrt()
    }

    /// The share by which z should grow, for the mean to change by a factor.
    fn step_for(&self, factor: f64) -> f64 {
        let exponent = self.distance * self.variance / self.mean;
        self.distance * (factor.powf(-exponent.recip()) - 1.0)
    }
}

/// `R^(j+1) v` and the next three.
struct Iterates {
    order: usize,
    vectors: Vec<Vec<Ranged>>,
}

impl Iterates {
    fn new(resolvent: &mut Resolvent, source: &[Ranged], budget: &Budget) -> Attempt<Option<Self>> {
        let mut vectors: Vec<Vec<Ranged>> = Vec::new();
        for _ in 0..SOLVES_A_ROUND {
            let last = vectors.last().map_or(source, Vec::as_slice);
            let Some(next) = resolvent.apply_closely(last, Side::Right, budget)? else { return Ok(None) };
            vectors.push(next);
        }
        Ok(Some(Self { order: 0, vectors }))
    }

    fn last(&self) -> &[Ranged] {
        &self.vectors[SOLVES_A_ROUND - 1]
    }

    fn advance(&mut self, resolvent: &mut Resolvent, budget: &Budget) -> Attempt<()> {
        self.vectors.push(resolvent.apply_closely(self.last(), Side::Right, budget)?.ok_or(NOT_FOUND)?);
        self.vectors.remove(0);
        self.order += 1;
        Ok(())
    }

    fn duration(&self, read: impl Fn(&[Ranged]) -> Ranged) -> Duration {
        Duration::new(self.order, std::array::from_fn(|at| read(&self.vectors[at])))
    }

    /// The Perron root as the slowest state sees it.
    fn root(&self) -> Root {
        let before = &self.vectors[SOLVES_A_ROUND - 2];
        let ratios = self.last().iter().zip(before).map(|(&last, &before)| last / before).enumerate();
        let (slowest, ratio) = ratios.max_by(|(_, a), (_, b)| a.by_size(b)).unwrap_or((0, Ranged::ONE));
        let proved = ratio.to_f64().recip();
        Root { proved, guessed: self.duration(|vector| vector[slowest]).distance.max(proved) }
    }
}

/// How far the Perron root is below z, as a share of z.
struct Root {
    /// It is at least so far (Collatz, 1942).
    proved: f64,
    guessed: f64,
}

impl Root {
    fn dominates(&self) -> bool {
        self.proved >= DOMINANCE * self.guessed
    }

    /// The share by which z may surely grow, to come down to a margin above it.
    fn safe_step(&self, margin: f64) -> f64 {
        let share = (self.proved * (1.0 - ROUNDING_SHARE)).min(BOLDNESS);
        margin * (1.0 - share) - share
    }

    /// The share by which it probably may.
    fn step(&self, margin: f64) -> f64 {
        let bold = margin - BOLDNESS * self.guessed.min(1.0);
        if self.dominates() { self.safe_step(margin) } else { self.safe_step(margin).min(bold) }
    }
}

fn grown(shift: Float128, share: f64) -> Float128 {
    let change = shift * Float128::from_f64(share);
    if share < 0.0 { shift.distance(change) } else { shift + change }
}

/// A shift above the Perron root, and a scaling to start from.
pub(super) fn first_tilt(system: &System, steps: f64) -> Tilt {
    let mut scaling = vec![Float128::ONE; system.size()];
    if system.is_sum {
        // What the last state pays then adds under 1/k to any row.
        let last = system.size() - 1;
        let paid =
            (0..last).filter_map(|row| system.pattern.row(row).find(|&(column, _)| column as usize == last));
        let most = paid.map(|(_, id)| system.weights[id as usize]).max().unwrap_or(Float128::ONE);
        scaling[last] = Float128::ONE / (most * Float128::from_f64(steps));
    }
    let ratio = |row: usize| match system.product(&system.pattern, row, &scaling) {
        sum if scaling[row] == Float128::ONE => sum,
        sum => sum / scaling[row],
    };
    let by_rows = grown((0..system.size()).map(ratio).max().unwrap_or(Float128::ONE), MARGIN / steps);
    let by_kind = system.ceiling.map(|ceiling| grown(ceiling, (MARGIN / steps).max(LEAST_UNTILTED_MARGIN)));
    Tilt { shift: by_kind.map_or(by_rows, |by_kind| by_kind.min(by_rows)), scaling }
}

/// A resolvent, on its way to a better shift.
pub(super) struct Search {
    pub resolvent: Resolvent,
    /// The highest shift that was found to be too low.
    floor: Float128,
}

/// What the resolvent at a saddle point says of a result.
pub(super) struct Saddle {
    pub duration: Duration,
    /// The solves after which the first steps no longer outweigh the last.
    pub smoothing: usize,
    /// R to that power, times the input.
    pub smoothed: Vec<Ranged>,
    /// The sum of the probes, each scaled to read about 1 from that.
    pub probe: Vec<Ranged>,
}

impl Search {
    pub(super) fn new(of: Rc<Analysed>, tilt: Tilt, budget: &Budget) -> Attempt<Self> {
        Ok(Self { resolvent: Resolvent::new(of, tilt, budget)?.ok_or(NOT_FOUND)?, floor: Float128::ZERO })
    }

    /// Moves to the tilt along a vector, at the same shift.
    pub(super) fn rescale(&mut self, vector: &[Ranged], budget: &Budget) -> Attempt<()> {
        let Resolvent { of, tilt, .. } = &self.resolvent;
        self.resolvent =
            Resolvent::new(of.clone(), tilt.along(vector, tilt.shift), budget)?.ok_or(NOT_FOUND)?;
        Ok(())
    }

    /// Moves the shift by a share of itself, or halfway to the floor if that is in the way. `source` gives the
    /// vector to iterate in the new tilt. `None` if the shift was too low, and then nothing changes but the floor.
    fn try_step(
        &mut self,
        share: f64,
        from: &Iterates,
        source: impl Fn(&Tilt) -> Vec<Ranged>,
        budget: &Budget,
    ) -> Attempt<Option<Iterates>> {
        let Resolvent { of, tilt, .. } = &self.resolvent;
        let wanted = grown(tilt.shift, share);
        let safe = grown(tilt.shift, from.root().safe_step(0.0));
        // A long step may fail by rounding alone, in a tilt that does not suit it.
        if safe < self.floor {
            self.floor = Float128::ZERO;
        }
        let shift = if wanted > self.floor { wanted } else { (safe + self.floor).scaled(-1) };
        let shift = if shift > self.floor { shift } else { (tilt.shift + self.floor).scaled(-1) };
        let tilt = tilt.along(from.last(), shift);
        let source = source(&tilt);
        if let Some(mut resolvent) = Resolvent::new(of.clone(), tilt, budget)?
            && let Some(iterates) = Iterates::new(&mut resolvent, &source, budget)?
        {
            self.resolvent = resolvent;
            return Ok(Some(iterates));
        }
        self.floor = shift;
        Ok(None)
    }

    /// Brings the shift down until, over so many steps, it cannot be told from the Perron root. It gives a
    /// vector that is near the Perron vector where that is large.
    pub(super) fn descend(&mut self, steps: f64, budget: &Budget) -> Attempt<Vec<Ranged>> {
        let margin = MARGIN / steps;
        let first_scaling = self.resolvent.tilt.scaling.clone();
        let ones = vec![Ranged::ONE; first_scaling.len()];
        let mut iterates = Iterates::new(&mut self.resolvent, &ones, budget)?.ok_or(NOT_FOUND)?;
        let mut last_step = 0.0;
        for _ in 0..MOST_ROUNDS {
            let root = iterates.root();
            if root.guessed <= 2.0 * margin {
                return Ok(iterates.vectors.swap_remove(SOLVES_A_ROUND - 1));
            }
            // A source that the tilt has made narrow gives sharper moments than the last iterate.
            let source =
                |tilt: &Tilt| if root.dominates() { ones.clone() } else { tilt.tilted(&first_scaling) };
            let step = match root.step(margin) {
                step if 2.0 * step < last_step && self.floor.is_zero() => {
                    step.min(GALLOP * last_step).max(-BOLDNESS)
                }
                step => step,
            };
            last_step = step;
            iterates = self.try_step(step, &iterates, source, budget)?.unwrap_or(iterates);
        }
        Err(NOT_FOUND)
    }

    /// Moves the shift until the duration of an order, from some probes to the input, has a mean near k.
    pub(super) fn seek_saddle(
        &mut self,
        probes: &[&Probe],
        steps: f64,
        order: f64,
        budget: &Budget,
    ) -> Attempt<Saddle> {
        let of = self.resolvent.of.clone();
        let source = |tilt: &Tilt| tilt.tilted(&of.system.input);
        let input = source(&self.resolvent.tilt);
        let mut iterates = Iterates::new(&mut self.resolvent, &input, budget)?.ok_or(NOT_FOUND)?;
        let margin = MARGIN / steps;
        // The last shifts whose means were too long, and too short.
        let mut bracket = [None; 2];
        for _ in 0..MOST_ROUNDS {
            let saddle = self.saddle(probes, &iterates);
            let duration = saddle.duration;
            let mean = duration.mean_at(order);
            let root = iterates.root();
            if (mean - steps).abs()
                <= (NEAR_SHARE * steps).min(NEAR_DEVIATIONS * duration.deviation_at(order))
            {
                return Ok(saddle);
            }
            let wanted = duration.step_for(steps / mean.max(1.0)).min(1.0);
            let share = if mean > steps || root.guessed > margin {
                wanted.max(root.step(margin / 2.0))
            } else if grown(self.resolvent.tilt.shift, -3.0 * margin) > self.floor {
                // States from which the input is over k steps away look like an eigenvalue, and can be passed.
                -2.0 * margin
            } else {
                return self.smooth(probes, iterates, steps, budget);
            };
            let shift = self.resolvent.tilt.shift;
            bracket[usize::from(mean < steps)] = Some(shift);
            let to_other_end = bracket[usize::from(mean >= steps)]
                .map(|other| Ranged::difference(other, shift).to_f64() / shift.to_f64());
            let share =
                to_other_end.filter(|end| share / end > MOST_OF_BRACKET).map_or(share, |end| end / 2.0);
            iterates = self.try_step(share, &iterates, source, budget)?.unwrap_or(iterates);
        }
        Err(NOT_FOUND)
    }

    /// Where the shift can go no lower, a higher order must make the long walks outweigh the short ones.
    fn smooth(
        &mut self,
        probes: &[&Probe],
        mut iterates: Iterates,
        steps: f64,
        budget: &Budget,
    ) -> Attempt<Saddle> {
        const LEAST_SHARE_OF_STEPS: f64 = 0.6;
        while iterates.order < MOST_SMOOTHING {
            let saddle = self.saddle(probes, &iterates);
            if saddle.duration.mean_at(MARGIN) >= LEAST_SHARE_OF_STEPS * steps {
                return Ok(saddle);
            }
            iterates.advance(&mut self.resolvent, budget)?;
        }
        Err(NOT_FOUND)
    }

    fn saddle(&self, probes: &[&Probe], iterates: &Iterates) -> Saddle {
        let scaling = &self.resolvent.tilt.scaling;
        let smoothed = &iterates.vectors[0];
        let mut combined = vec![Ranged::ZERO; scaling.len()];
        for probe in probes {
            let entries = probe
                .iter()
                .map(|&(state, value)| (state as usize, Ranged::from(value * scaling[state as usize])));
            let total: Ranged = entries.clone().map(|(state, value)| value * smoothed[state]).sum();
            entries.for_each(|(state, value)| combined[state] = combined[state] + value / total);
        }
        let read =
            |vector: &[Ranged]| vector.iter().zip(&combined).map(|(&entry, &weight)| entry * weight).sum();
        Saddle {
            duration: iterates.duration(read),
            smoothing: iterates.order + 1,
            smoothed: smoothed.clone(),
            probe: combined,
        }
    }
}
