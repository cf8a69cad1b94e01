//! Cramér's tilt, under which the walks most likely end in a box, in coordinates that suit it.
//!
//! For any real t, the chances `p_m = |w_m| e^(t m) / phi(e^t)` make a walk whose law q gives
//!
//! ```text
//! the weight of the box = phi(e^t)^k e^(-t a) * sum over the box of q(y) e^(-t (y - a)),
//! ```
//!
//! where a is the corner that makes every `t (y - a) >= 0`. The first factor bounds the result. It is least where the
//! mean of q is at that corner, and then the sum is of moderate size however far out the box is. Newton's method finds
//! that t in doubles. Only the speed depends on how well it does.

use dashu_int::IBig;

use crate::algebra::Sublattice;
use crate::lattice::Span;
use crate::number::gcd;
use crate::ring::{Attempt, Failure};

const MOST_ITERATIONS: usize = 300;
/// Newton's method ends once the mean is so near the corner, in variances.
const NEAR: f64 = 0.02;
/// It is added to the variance of the whole walk, which may vanish on a face of the moves' hull.
const LEAST_VARIANCE: f64 = 0.1;
/// One axis is sheared along another while their covariance is over this share of the other's variance.
const SHEAR_THRESHOLD: f64 = 0.55;
/// It keeps the phases of the moves exact enough.
const LONGEST_MOVE: i128 = 1 << 24;
/// A separating direction is sought with whole entries up to this.
const STEEPEST_FACE: i32 = 12;
const TOO_LONG: Failure = Failure::Declined("the moves are too long");

/// Moves and a box in coordinates of their own, with a tilt.
pub(super) struct Saddle {
    pub steps: u128,
    /// For each axis, the coordinate of every move.
    pub coordinates: Vec<Vec<i128>>,
    pub target: Vec<Span>,
    /// t, which is never negative.
    pub tilt: Vec<f64>,
    log_weights: Vec<f64>,
    periods: Vec<Option<i128>>,
}

impl Saddle {
    /// `None` where no walk ends in the box. The moves keep their order.
    pub(super) fn find(
        coordinates: Vec<Vec<i128>>,
        log_weights: Vec<f64>,
        steps: u128,
        target: Vec<Span>,
    ) -> Attempt<Option<Self>> {
        let mut saddle = Self {
            steps,
            coordinates,
            tilt: vec![0.0; target.len()],
            target,
            log_weights,
            periods: Vec::new(),
        };
        if !saddle.drop_idle_axes() || !saddle.span_the_lattice()? || !saddle.solve()? {
            return Ok(None);
        }
        for axis in (0..saddle.axes()).filter(|&axis| saddle.tilt[axis] < 0.0).collect::<Vec<_>>() {
            saddle.coordinates[axis].iter_mut().for_each(|part| *part = -*part);
            saddle.target[axis] = saddle.target[axis].mirrored();
            saddle.tilt[axis] = -saddle.tilt[axis];
        }
        Ok(Some(saddle))
    }

    /// Where some axes wrap, the coordinates stay as they are, and nothing is tilted.
    pub(super) fn on_torus(
        coordinates: Vec<Vec<i128>>,
        steps: u128,
        target: Vec<Span>,
        periods: &[Option<i128>],
    ) -> Self {
        let mut saddle = Self {
            steps,
            coordinates,
            tilt: vec![0.0; target.len()],
            target,
            log_weights: Vec::new(),
            periods: periods.to_vec(),
        };
        for axis in (0..periods.len()).filter(|&axis| periods[axis].is_none()) {
            saddle.target[axis] = saddle.target[axis].meet(saddle.support(axis));
        }
        saddle
    }

    pub(super) fn period(&self, axis: usize) -> Option<i128> {
        self.periods.get(axis).copied().flatten()
    }

    pub(super) fn axes(&self) -> usize {
        self.target.len()
    }

    /// The coordinates that a walk can end in.
    pub(super) fn support(&self, axis: usize) -> Span {
        Span::around(self.coordinates[axis].iter().copied()).times(self.steps)
    }

    /// Takes one move from all, and so from each step.
    fn centre_on(&mut self, origin: usize) {
        for (parts, span) in self.coordinates.iter_mut().zip(&mut self.target) {
            let own = parts[origin];
            parts.iter_mut().for_each(|part| *part -= own);
            *span = span.from(own * self.steps as i128);
        }
    }

    /// Takes out each axis's common factor, and the axes on which every walk ends in the box. Tells whether any can.
    fn drop_idle_axes(&mut self) -> bool {
        self.centre_on(0);
        for axis in (0..self.axes()).rev() {
            let span = self.target[axis].meet(self.support(axis));
            let factor = self.coordinates[axis]
                .iter()
                .fold(0, |factor, &part| gcd(factor, part.unsigned_abs() as u64));
            let factor = i128::from(factor.max(1));
            self.coordinates[axis].iter_mut().for_each(|part| *part /= factor);
            self.target[axis] = span.over(factor);
            if self.target[axis].is_empty() {
                return false;
            } else if self.target[axis] == self.support(axis) {
                self.coordinates.remove(axis);
                self.target.remove(axis);
                self.tilt.pop();
            }
        }
        true
    }

    fn point_axes(&self) -> Vec<usize> {
        (0..self.axes()).filter(|&axis| self.target[axis].is_point()).collect()
    }

    /// On the axes where the box is a point, takes a basis of what the moves span. Tells whether that holds the point.
    fn span_the_lattice(&mut self) -> Attempt<bool> {
        let axes = self.point_axes();
        if axes.len() < 2 {
            return Ok(true);
        }
        let vector =
            |index: usize| Vec::from_iter(axes.iter().map(|&axis| IBig::from(self.coordinates[axis][index])));
        let moves = Vec::from_iter((0..self.log_weights.len()).map(vector));
        let lattice = Sublattice::spanned_by(axes.len(), moves.iter().cloned());
        let Some(point) =
            lattice.coordinates(axes.iter().map(|&axis| self.target[axis].first.into()).collect())
        else {
            return Ok(false);
        };
        let moves = Vec::from_iter(moves.into_iter().filter_map(|vector| lattice.coordinates(vector)));
        let short = |part: &IBig, most: i128| {
            i128::try_from(part).ok().filter(|part| part.abs() <= most).ok_or(TOO_LONG)
        };
        for (position, &axis) in axes.iter().enumerate().rev() {
            if position < lattice.rank() {
                let parts = moves.iter().map(|vector| short(&vector[position], LONGEST_MOVE * LONGEST_MOVE));
                self.coordinates[axis] = parts.collect::<Attempt<_>>()?;
                self.target[axis] = Span::point(short(&point[position], Span::ENDLESS / 4)?);
            } else {
                self.coordinates.remove(axis);
                self.target.remove(axis);
                self.tilt.pop();
            }
        }
        Ok(true)
    }

    /// The sum over the axes of a factor times each move's coordinate.
    fn along(&self, direction: &[f64]) -> Vec<f64> {
        let of_move = |index: usize| {
            self.coordinates.iter().zip(direction).map(|(parts, factor)| parts[index] as f64 * factor).sum()
        };
        (0..self.log_weights.len()).map(of_move).collect()
    }

    /// p.
    fn chances(&self) -> Vec<f64> {
        let logs = Vec::from_iter(
            self.along(&self.tilt).iter().zip(&self.log_weights).map(|(gain, log)| gain + log),
        );
        let greatest = logs.iter().copied().fold(f64::MIN, f64::max);
        let total: f64 = logs.iter().map(|log| (log - greatest).exp()).sum();
        logs.iter().map(|log| (log - greatest).exp() / total).collect()
    }

    /// The mean of one step, and its covariance matrix.
    fn moments(&self, chances: &[f64]) -> (Vec<f64>, Vec<Vec<f64>>) {
        let expected = |value: &dyn Fn(usize) -> f64| {
            chances.iter().enumerate().map(|(index, chance)| chance * value(index)).sum()
        };
        let part = |axis: usize, index: usize| self.coordinates[axis][index] as f64;
        let means: Vec<f64> = (0..self.axes()).map(|axis| expected(&|index| part(axis, index))).collect();
        let covariance = |a: usize, b: usize| {
            let floor = if a == b { LEAST_VARIANCE / self.steps as f64 } else { 0.0 };
            floor + expected(&|index| (part(a, index) - means[a]) * (part(b, index) - means[b]))
        };
        let covariances =
            (0..self.axes()).map(|a| (0..self.axes()).map(|b| covariance(a, b)).collect()).collect();
        (means, covariances)
    }

    /// Shears the axes on which the box is a point, until the law is about as narrow along them as it can be.
    fn shear(&mut self, chances: &[f64]) {
        let axes = self.point_axes();
        for _ in 0..MOST_ITERATIONS * usize::from(axes.len() > 1) {
            let (_, covariances) = self.moments(chances);
            let pairs = axes.iter().flat_map(|&a| axes.iter().map(move |&b| (a, b)));
            let slopes =
                pairs.filter(|(a, b)| a != b).map(|(a, b)| (a, b, covariances[a][b] / covariances[b][b]));
            let Some((a, b, slope)) = slopes.into_iter().find(|(.., slope)| slope.abs() > SHEAR_THRESHOLD)
            else {
                break;
            };
            let multiple = slope.round() as i128;
            self.coordinates[a] = self.coordinates[a]
                .iter()
                .zip(&self.coordinates[b])
                .map(|(own, other)| own - multiple * other)
                .collect();
            self.target[a] = Span::point(
                self.target[a].first.saturating_sub(multiple.saturating_mul(self.target[b].first)),
            );
            self.tilt[b] += slope.round() * self.tilt[a];
            if self.is_out_of_reach() {
                break;
            }
        }
    }

    fn is_out_of_reach(&self) -> bool {
        (0..self.axes()).any(|axis| self.target[axis].meet(self.support(axis)).is_empty())
    }

    /// Tells whether some walk may end in the box.
    fn solve(&mut self) -> Attempt<bool> {
        for _ in 0..MOST_ITERATIONS {
            if self.is_out_of_reach() || self.is_separated() {
                return Ok(false);
            }
            let chances = self.chances();
            self.shear(&chances);
            if self.is_out_of_reach() {
                return Ok(false);
            } else if self.coordinates.iter().flatten().any(|part| part.abs() > LONGEST_MOVE) {
                return Err(TOO_LONG);
            }
            // Doubles then keep the few moves that leave a face of the hull.
            self.centre_on(
                (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(0),
            );
            if !self.newton_step(&chances) {
                break;
            }
        }
        Ok(true)
    }

    /// Whether a direction near the tilt's shows the box to be beyond every walk.
    fn is_separated(&self) -> bool {
        let largest = self.tilt.iter().fold(0.0f64, |largest, part| largest.max(part.abs()));
        let separates = |scale: i32| {
            let direction =
                Vec::from_iter(self.tilt.iter().map(|part| (part / largest * f64::from(scale)).round()));
            let farthest = self.along(&direction).into_iter().fold(f64::MIN, f64::max) as i128;
            let nearest =
                |(span, &part): (&Span, &f64)| part as i128 * if part > 0.0 { span.first } else { span.last };
            farthest * (self.steps as i128) < self.target.iter().zip(&direction).map(nearest).sum()
        };
        self.axes() > 1 && largest > 1.0 && (1..=STEEPEST_FACE).any(separates)
    }

    /// A damped step, which leaves t at 0 on the axes where the mean is within the box. Tells whether to go on.
    fn newton_step(&mut self, chances: &[f64]) -> bool {
        let (means, covariances) = self.moments(chances);
        let steps = self.steps as f64;
        let gap = |axis: usize| {
            let [first, last] =
                [self.target[axis].first, self.target[axis].last].map(|end| end as f64 / steps);
            let corner = match self.tilt[axis] {
                0.0 => means[axis].clamp(first, last),
                tilt => {
                    if tilt > 0.0 {
                        first
                    } else {
                        last
                    }
                }
            };
            corner - means[axis]
        };
        let gaps = Vec::from_iter((0..self.axes()).map(gap));
        let is_free = |axis: usize| self.target[axis].is_point() || self.tilt[axis] != 0.0;
        let mut active = Vec::from_iter((0..self.axes()).map(|axis| is_free(axis) || gaps[axis] != 0.0));
        let change = loop {
            let change = solve_on(&active, &covariances, &gaps);
            match (0..self.axes()).find(|&axis| !is_free(axis) && change[axis] * gaps[axis] < 0.0) {
                Some(wrong_way) => active[wrong_way] = false,
                None => break change,
            }
        };
        let dot = |vector: &[f64]| change.iter().zip(vector).map(|(a, b)| a * b).sum::<f64>();
        if steps * dot(&gaps) < NEAR || !dot(&gaps).is_finite() {
            return false;
        }
        let greatest_gain = self.along(&change).into_iter().fold(f64::MIN, f64::max) - dot(&means);
        let damping = if greatest_gain > 0.0 { greatest_gain.ln_1p() / greatest_gain } else { 1.0 };
        let until_zero = Vec::from_iter((0..self.axes()).map(|axis| match -self.tilt[axis] / change[axis] {
            share if share > 0.0 && !self.target[axis].is_point() => share,
            _ => f64::INFINITY,
        }));
        let share = until_zero.iter().copied().fold(damping, f64::min);
        for ((tilt, change), until_zero) in self.tilt.iter_mut().zip(change).zip(until_zero) {
            *tilt = if share == until_zero { 0.0 } else { *tilt + share * change };
        }
        true
    }
}

/// Solves a positive definite system on some of its unknowns, with 0 for the others.
fn solve_on(active: &[bool], matrix: &[Vec<f64>], right: &[f64]) -> Vec<f64> {
    let mut rows = Vec::from_iter(matrix.iter().zip(right).map(|(row, &value)| [row, &[value][..]].concat()));
    for pivot in (0..active.len()).filter(|&pivot| active[pivot]) {
        let pivot_row = Vec::from_iter(rows[pivot].iter().map(|entry| entry / rows[pivot][pivot]));
        for row in &mut rows {
            let factor = row[pivot];
            row.iter_mut().zip(&pivot_row).for_each(|(entry, other)| *entry -= factor * other);
        }
        rows[pivot] = pivot_row;
    }
    rows.iter().zip(active).map(|(row, &is_active)| if is_active { row[active.len()] } else { 0.0 }).collect()
}
