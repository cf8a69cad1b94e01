//! From the points of one curve to the few lines and dots that show them.

use super::curves::DataPoint;
use crate::axis::ValueScale;
use crate::draw::{PIXELS_PER_UNIT, Point};

/// Up to this many points, each gets a dot.
const MOST_DOTTED: usize = 41;

/// The least distance between dots; closer ones would only merge into a band.
const DOT_SPACING: f64 = 7.0;

#[derive(Debug, Default)]
pub(super) struct Trace {
    pub lines: Vec<Vec<Point>>,
    pub dots: Vec<Point>,
}

/// Whether a curve keeps falling to zero and rising again, as on a periodic walk. A line through
/// all of its points would be a comb that hides the trend.
pub(super) fn is_periodic(points: &[DataPoint]) -> bool {
    let rises = points.windows(2).filter(|pair| pair[0].value.is_zero() && !pair[1].value.is_zero());
    rises.count() > 2
}

pub(super) fn trace(points: &[DataPoint], scale: &ValueScale, place: impl Fn(DataPoint) -> Point) -> Trace {
    let periodic = is_periodic(points);
    let mut trace = Trace::default();
    let mut line = Vec::new();
    let mut last_lone_x = f64::NEG_INFINITY;
    for &datum in points {
        let point = place(datum);
        let is_skipped = periodic && datum.value.is_zero();
        if is_skipped || scale.sets_apart(datum.value) {
            if point.x - last_lone_x >= DOT_SPACING {
                trace.dots.push(point);
                last_lone_x = point.x;
            }
            if !is_skipped {
                trace.finish(std::mem::take(&mut line), points.len());
            }
        } else {
            line.push(point);
        }
    }
    trace.finish(line, points.len());
    trace
}

impl Trace {
    fn finish(&mut self, line: Vec<Point>, points_in_curve: usize) {
        let is_speck = matches!(line[..], [first, .., last] if last.x - first.x < 2.0);
        if points_in_curve <= MOST_DOTTED || line.len() == 1 {
            self.dots.extend(&line);
        } else if is_speck {
            self.dots.push(line[0]);
        }
        if line.len() > 1 {
            self.lines.push(thinned(&line));
        }
    }
}

/// The ends of a line, and its highest and lowest point in each column of pixels, so that no spike is lost.
pub(super) fn thinned(line: &[Point]) -> Vec<Point> {
    let column = |point: &Point| (point.x * PIXELS_PER_UNIT).floor();
    let mut kept = vec![line[0]];
    for run in line.chunk_by(|a, b| column(a) == column(b)) {
        let by_height = |&a: &usize, &b: &usize| run[a].y.total_cmp(&run[b].y);
        let top = (0..run.len()).min_by(by_height);
        let bottom = (0..run.len()).max_by(by_height);
        let first = run[top.min(bottom).unwrap_or(0)];
        let second = run[top.max(bottom).unwrap_or(0)];
        kept.push(first);
        if (second.y - first.y).abs() * PIXELS_PER_UNIT >= 1.0 {
            kept.push(second);
        }
    }
    kept.extend(line.last());
    kept.dedup();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::axis::{Decimal, Purpose};
    use crate::draw::point;

    fn trace_of(values: impl Iterator<Item = f64>, units_per_step: f64) -> Trace {
        let points: Vec<_> =
            (0..).zip(values).map(|(at, value)| DataPoint { at, value: Decimal::new(value, 0) }).collect();
        let scale = ValueScale::fit(points.iter().map(|point| point.value), Purpose::Curve, None);
        trace(&points, &scale, |DataPoint { at, value }| {
            point(at as f64 * units_per_step, 300.0 * scale.position(value))
        })
    }

    #[test]
    fn a_million_points_are_thinned_and_keep_their_spike() {
        let trace = trace_of((0..1_000_000).map(|step| if step == 654_321 { 2.0 } else { 1.0 }), 5e-4);
        assert!(trace.lines[0].len() <= 2000);
        assert_eq!(trace.lines[0].iter().filter(|point| point.y == 300.0).count(), 1);
    }

    #[test]
    fn the_line_of_a_periodic_curve_passes_over_its_zeros() {
        let trace = trace_of((0..100).map(|step| f64::from(step % 2)), 5.0);
        assert_eq!(trace.lines.len(), 1);
        assert!(trace.lines[0].iter().all(|point| point.y == 300.0));
        assert_eq!(trace.dots.iter().filter(|point| point.y == 0.0).count(), 50);
    }

    #[test]
    fn no_line_crosses_the_break_in_a_logarithmic_axis() {
        let trace = trace_of([1.0, 1e-10, 1e-20, 0.0].into_iter(), 50.0);
        assert_eq!((trace.lines[0].len(), trace.dots.len()), (3, 4));
    }
}
