//! Curves over steps, or over the cells of a line.

use super::frame::{self, BELOW_TITLE, BESIDE_TITLE, Heading, MARGIN, TICK_SIZE};
use super::legend::{self, Legend, PENS, SOLID_PENS};
use super::trace::{is_periodic, thinned, trace};
use crate::axis::{Decimal, Purpose, Tick, ValueScale, WholeAxis, whole_label};
use crate::draw::{Color, Pen, Rect, Scene, point};
use crate::style::Scale;

const PLOT_WIDTH: f64 = 560.0;

/// The gap between the axes and the outermost points.
const PADDING: f64 = 10.0;
const PANEL_GAP: f64 = 22.0;

/// Curves that have no pen of their own are drawn behind the rest, up to this many.
const MOST_IN_BACKGROUND: usize = 300;
const BACKGROUND: Pen = Pen::solid(Color::hex(0xc3c8ce), 0.8);

/// Panels, one above the other, that share the horizontal axis and the legend.
pub(crate) struct Curves {
    pub heading: Heading,
    pub along: String,
    /// The points are placed in units of ten to minus this.
    pub decimals: i128,
    /// Of the values, and of the horizontal axis; `None` leaves it to the data.
    pub scale: Option<Scale>,
    pub x_scale: Option<Scale>,
    pub legend_title: String,
    /// The name of each curve. A lone curve without a name needs no legend.
    pub names: Vec<String>,
    pub panels: Vec<Panel>,
}

pub(crate) struct Panel {
    pub quantity: String,
    /// For each name, its points from left to right.
    pub curves: Vec<Vec<DataPoint>>,
    /// For each name, the lower and the upper edge of its band; or empty.
    pub bands: Vec<[Vec<DataPoint>; 2]>,
}

/// A value, at a step or a cell.
#[derive(Clone, Copy)]
pub(crate) struct DataPoint {
    pub at: i128,
    pub value: Decimal,
}

impl Curves {
    pub(crate) fn lay_out(mut self) -> Scene {
        let (pens, legend) = self.choose_pens();
        let is_comb = |&(curve, _): &(usize, Pen)| self.panels.iter().any(|p| is_periodic(&p.curves[curve]));
        if pens.iter().any(is_comb) {
            self.heading.details.push("Lines pass over the values that are exactly 0.".to_owned());
        }
        let axis = self.horizontal_axis();
        let horizontal_ticks = axis.horizontal_ticks(PLOT_WIDTH - 2.0 * PADDING, TICK_SIZE);
        let overhang = frame::overhang(&horizontal_ticks, PLOT_WIDTH - 2.0 * PADDING);
        let scales = Vec::from_iter(self.panels.iter().map(|panel| self.scale_of(panel)));
        let is_stacked = self.panels.len() > 1;
        let parts = if is_stacked { 6 } else { 7 };
        let least_height = if is_stacked { 230.0 } else { 320.0 };
        let beside = scales.iter().map(|scale| frame::beside_ticks(&scale.ticks(parts))).fold(0.0, f64::max);
        let left = (MARGIN + f64::max(BESIDE_TITLE + beside, overhang.left)).ceil();
        let mut scene = self.heading.begin(left + PLOT_WIDTH + legend.width().max(overhang.right) + MARGIN);

        let height = f64::max(least_height, (legend.height() / self.panels.len() as f64).ceil());
        let mut area = Rect::new(left, scene.height, PLOT_WIDTH, height);
        legend.draw(&mut scene, area.right(), area.top);
        for (i, (panel, scale)) in self.panels.iter().zip(&scales).enumerate() {
            area.top += if i > 0 { height + PANEL_GAP } else { 0.0 };
            draw_axes(&mut scene, area, scale, &scale.ticks(parts), &horizontal_ticks);
            frame::side_title(&mut scene, MARGIN, area, &scale.title(&panel.quantity));
            draw_curves(&mut scene, padded(area), panel, &pens, &axis, scale);
        }
        frame::bottom_ticks(&mut scene, Rect { top: area.top, height, ..padded(area) }, &horizontal_ticks);
        frame::bottom_title(&mut scene, area, &axis.title(&self.along));
        scene.height = area.bottom() + BELOW_TITLE + MARGIN;
        scene
    }

    pub(super) fn scale_of(&self, panel: &Panel) -> ValueScale {
        let lines = panel.curves.iter().chain(panel.bands.iter().flatten());
        ValueScale::fit(lines.flatten().map(|point| point.value), Purpose::Curve, self.scale)
    }

    pub(super) fn horizontal_axis(&self) -> WholeAxis {
        let points = self.panels.iter().flat_map(|panel| &panel.curves).flatten();
        let mut places: Vec<_> = points.map(|point| point.at).collect();
        places.sort();
        places.dedup();
        WholeAxis::through(&places, self.x_scale).with_decimals(self.decimals)
    }

    /// The curves to draw, from back to front, each with its pen.
    fn choose_pens(&mut self) -> (Vec<(usize, Pen)>, Legend) {
        let count = self.names.len();
        let mut named: Vec<_> = (0..count).collect();
        let mut others = Vec::new();
        if count > PENS {
            let standing: Vec<_> = self.panels[0].curves.iter().map(|curve| standing(curve)).collect();
            named.sort_by(|&a, &b| standing[b].compare(&standing[a]));
            others = named.split_off(SOLID_PENS);
            self.heading.details.push(format!("The {SOLID_PENS} curves that end farthest from 0 are named."));
        }
        let named: Vec<_> = named.into_iter().enumerate().map(|(i, curve)| (curve, legend::pen(i))).collect();
        let mut entries: Vec<_> =
            named.iter().map(|&(curve, pen)| (self.names[curve].clone(), pen)).collect();
        entries.retain(|(name, _)| count > 1 || !name.is_empty());
        let drawn = others.iter().step_by(others.len().div_ceil(MOST_IN_BACKGROUND).max(1));
        if !others.is_empty() {
            let all = format!("{} others", whole_label(others.len() as i128));
            let name = if drawn.len() < others.len() { format!("{} of {all}", drawn.len()) } else { all };
            entries.push((name, BACKGROUND));
        }
        let pens = drawn.map(|&curve| (curve, BACKGROUND)).chain(named).collect();
        (pens, Legend::new(&self.legend_title, entries))
    }
}

/// The larger of the last two magnitudes, since a periodic curve may end on a zero.
fn standing(curve: &[DataPoint]) -> Decimal {
    curve
        .iter()
        .rev()
        .take(2)
        .map(|point| point.value.abs())
        .max_by(Decimal::compare)
        .unwrap_or(Decimal::ZERO)
}

fn padded(area: Rect) -> Rect {
    Rect::new(
        area.left + PADDING,
        area.top + PADDING,
        area.width - 2.0 * PADDING,
        area.height - 2.0 * PADDING,
    )
}

fn draw_axes(scene: &mut Scene, area: Rect, scale: &ValueScale, ticks: &[Tick], horizontal_ticks: &[Tick]) {
    let inner = padded(area);
    let heights = ticks.iter().map(|tick| inner.y_at(tick.position));
    scene.lines(heights.map(|y| area.horizontal_line(y)).collect(), Pen::GRID);
    let places = horizontal_ticks.iter().map(|tick| inner.x_at(tick.position));
    scene.lines(places.map(|x| area.vertical_line(x)).collect(), Pen::GRID);
    let spines =
        vec![point(area.left, area.top), point(area.left, area.bottom()), point(area.right(), area.bottom())];
    scene.lines(vec![spines], Pen::AXIS);
    frame::left_ticks(scene, Rect { left: area.left, ..inner }, ticks);
    for position in scale.breaks() {
        frame::axis_break(scene, point(area.left, inner.y_at(position)), true);
    }
}

fn draw_curves(
    scene: &mut Scene,
    area: Rect,
    panel: &Panel,
    pens: &[(usize, Pen)],
    axis: &WholeAxis,
    scale: &ValueScale,
) {
    let place =
        |DataPoint { at, value }| point(area.x_at(axis.position(at)), area.y_at(scale.position(value)));
    for (pen, [lower, upper]) in pens.iter().filter_map(|&(curve, pen)| Some((pen, panel.bands.get(curve)?)))
    {
        let edge = |points: &[DataPoint]| thinned(&Vec::from_iter(points.iter().copied().map(place)));
        if !lower.is_empty() {
            scene.tint(edge(lower).into_iter().chain(edge(upper).into_iter().rev()).collect(), pen.color);
        }
    }
    for &(curve, pen) in pens {
        let trace = trace(&panel.curves[curve], scale, place);
        // Among many curves, dots on the lines would hide the dashes that tell them apart.
        let on_line = |dot: &_| trace.lines.iter().any(|line| line.contains(dot));
        let is_crowded = pens.len() > SOLID_PENS;
        let dots: Vec<_> = trace.dots.iter().copied().filter(|dot| !(is_crowded && on_line(dot))).collect();
        scene.lines(trace.lines, pen);
        for dot in dots {
            scene.dot(dot, 1.4 * pen.width, pen.color);
        }
    }
}
