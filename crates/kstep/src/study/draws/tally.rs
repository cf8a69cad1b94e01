//! The mean, the spread and two quantiles of some draws, without keeping them.
//!
//! The moments of blocks are merged (Chan, Golub and LeVeque, 1979). A quantile keeps only the draws in a window round
//! it, and counts those below (Munro and Paterson, 1980). Of n independent draws, the number below the true quantile q
//! has the variance `n q (1 - q)`. So a window of about `sqrt(n)` draws holds the quantile of any number of later ones,
//! which is then exact.

/// A window reaches so many standard deviations, and so many more ranks, to either side. The chance that its quantile
/// ever leaves it is then below 1e-14, by Bernstein's inequality.
const DEVIATIONS: f64 = 8.5;
const SPARE_RANKS: f64 = 25.0;

#[derive(Clone)]
struct Window {
    low: f64,
    high: f64,
    /// How many draws are below it, at its low end and at its high end. Ties take no room.
    below: u64,
    at_low: u64,
    at_high: u64,
    inside: Vec<f64>,
}

#[derive(Clone)]
pub(super) struct Tally {
    /// The moments are of the draws over this, so that their squares are in range.
    unit: f64,
    count: u64,
    mean: f64,
    squares: f64,
    /// The sum of the draws that are infinite or NaN.
    unbounded: f64,
    windows: [Window; 2],
}

impl Window {
    fn between(low: f64, high: f64) -> Self {
        Self { low, high, below: 0, at_low: 0, at_high: 0, inside: Vec::new() }
    }

    #[inline]
    fn add(&mut self, value: f64, times: u64) {
        if value < self.low {
            self.below += times;
        } else if value == self.low {
            self.at_low += times;
        } else if value < self.high {
            self.inside.extend(std::iter::repeat_n(value, times as usize));
        } else if value == self.high {
            self.at_high += times;
        }
    }

    /// The draw of this rank from 0, or the nearer end. The inside must be sorted.
    fn at(&self, rank: u64) -> f64 {
        match rank.checked_sub(self.below + self.at_low) {
            Some(rank) => self.inside.get(rank as usize).copied().unwrap_or(self.high),
            None => self.low,
        }
    }

    fn narrow(&mut self, count: u64, share: f64) {
        self.inside.sort_unstable_by(f64::total_cmp);
        let rank = count as f64 * share;
        let reach = DEVIATIONS * (rank * (1.0 - share)).sqrt() + SPARE_RANKS;
        let low = if rank > reach { self.at((rank - reach) as u64) } else { self.low };
        let mut narrower = Self { below: self.below, ..Self::between(low, self.at((rank + reach) as u64)) };
        narrower.add(self.low, self.at_low);
        narrower.add(self.high, self.at_high);
        self.inside.iter().for_each(|&value| narrower.add(value, 1));
        *self = narrower;
    }

    /// Between the two nearest draws, as NumPy and R do by default.
    fn quantile(&mut self, count: u64, share: f64) -> f64 {
        self.inside.sort_unstable_by(f64::total_cmp);
        let rank = (count - 1) as f64 * share;
        let [before, after] = [rank.floor(), rank.ceil()].map(|rank| self.at(rank as u64));
        if before == after || before.is_infinite() {
            before
        } else {
            before + (after - before) * rank.fract()
        }
    }
}

impl Tally {
    /// For draws of about this size.
    pub(super) fn new(usual: f64) -> Self {
        let unit = if usual.is_normal() { usual.abs().log2().floor().exp2() } else { 1.0 };
        let window = Window::between(f64::NEG_INFINITY, f64::INFINITY);
        Self { unit, count: 0, mean: 0.0, squares: 0.0, unbounded: 0.0, windows: [window.clone(), window] }
    }

    /// A tally of no draws, which can be merged into this one.
    pub(super) fn blank(&self) -> Self {
        let windows = self.windows.each_ref().map(|window| Window::between(window.low, window.high));
        Self { unit: self.unit, windows, ..Self::new(1.0) }
    }

    pub(super) fn add(&mut self, draws: &[f64]) {
        // Sums are taken from the first draw, so that equal draws have no spread at all.
        let scale = 1.0 / self.unit;
        let first = draws[0] * scale;
        let offset = draws.iter().map(|draw| draw * scale - first).sum::<f64>() / draws.len() as f64;
        let squares = draws.iter().map(|draw| (draw * scale - first - offset).powi(2)).sum();
        self.add_moments(draws.len() as u64, first + offset, squares);
        self.unbounded += draws.iter().filter(|draw| !draw.is_finite()).sum::<f64>();
        for window in &mut self.windows {
            draws.iter().for_each(|&draw| window.add(draw, 1));
        }
    }

    fn add_moments(&mut self, count: u64, mean: f64, squares: f64) {
        let share = count as f64 / (self.count + count) as f64;
        let shift = mean - self.mean;
        self.squares += squares + shift * shift * share * self.count as f64;
        self.mean += shift * share;
        self.count += count;
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.add_moments(other.count, other.mean, other.squares);
        self.unbounded += other.unbounded;
        for (window, other) in self.windows.iter_mut().zip(other.windows) {
            window.below += other.below;
            window.at_low += other.at_low;
            window.at_high += other.at_high;
            window.inside.extend(other.inside);
        }
    }

    /// Forgets the draws that can no longer be near the quantiles at these two `shares`.
    pub(super) fn narrow(&mut self, shares: [f64; 2]) {
        self.windows.iter_mut().zip(shares).for_each(|(window, share)| window.narrow(self.count, share));
    }

    /// The mean, the standard deviation and the two quantiles, with NaN for what has no value.
    pub(super) fn summary(&mut self, shares: [f64; 2]) -> [f64; 4] {
        let [lower, upper] = [0, 1].map(|end| self.windows[end].quantile(self.count, shares[end]));
        match self.unbounded {
            0.0 => [
                self.mean * self.unit,
                (self.squares / (self.count - 1) as f64).sqrt() * self.unit,
                lower,
                upper,
            ],
            unbounded if unbounded.is_nan() => [f64::NAN; 4],
            unbounded => [unbounded, f64::NAN, lower, upper],
        }
    }

    /// About the most bytes that it holds on the way to so many draws, when each round has `growth` times as many.
    pub(super) fn bytes(draws: usize, first_round: usize, growth: usize, shares: [f64; 2]) -> f64 {
        let earlier = draws as f64 / growth as f64;
        let window =
            2.0 * (DEVIATIONS * (earlier * shares[0] * shares[1]).sqrt() + SPARE_RANKS) * growth as f64;
        2.0 * size_of::<f64>() as f64 * window.max(first_round as f64).min(draws as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::super::laws::{LANES, Law};
    use super::*;
    use crate::model::definition::Family;

    #[test]
    fn a_summary_is_that_of_all_the_draws_sorted() {
        const BLOCKS: usize = 1024;
        let law = Law::new(1, Family::Lognormal, &[0.0, 1.0]).unwrap();
        let shapes: [fn(f64) -> f64; 3] = [|draw| draw, f64::floor, |draw| 1e9 - draw];
        for (shape, shares) in shapes.into_iter().zip([[0.025, 0.975], [0.25, 0.75], [0.0005, 0.9995]]) {
            let mut tally = Tally::new(shape(1.0));
            let mut all = Vec::new();
            for block in 0..BLOCKS {
                let mut draws = [0.0; LANES];
                law.fill(7, block, &mut draws);
                let mut part = tally.blank();
                part.add(&draws.map(shape));
                tally.merge(part);
                all.extend(draws.map(shape));
                if (block + 1).is_power_of_two() {
                    tally.narrow(shares);
                }
            }
            assert!(tally.windows.iter().all(|window| window.inside.len() < all.len() / 10));

            all.sort_by(f64::total_cmp);
            let count = all.len() as f64;
            let mean = all[0] + all.iter().map(|draw| draw - all[0]).sum::<f64>() / count;
            let sd = (all.iter().map(|draw| (draw - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
            let quantiles = shares.map(|share| {
                let rank = (count - 1.0) * share;
                let before = all[rank as usize];
                before + (all[rank as usize + 1] - before) * rank.fract()
            });
            let [found_mean, found_sd, lower, upper] = tally.summary(shares);
            assert_eq!([lower, upper], quantiles);
            assert!((found_mean / mean - 1.0).abs() < 1e-12 && (found_sd / sd - 1.0).abs() < 1e-6);
        }
    }
}
