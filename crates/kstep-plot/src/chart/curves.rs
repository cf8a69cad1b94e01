//! Curves over steps, or over the cells of a line.

use super::frame::{self, BELOW_TITLE, BESIDE_TITLE, Heading, MARGIN, TICK_SIZE};
use super::legend::{self, Legend, PENS, SOLID_PENS};
use super::trace::{is_periodic, trace};
use crate::axis::{Purpose, Scale, Tick, Value, WholeAxis, whole_label};
use crate::draw::{Color, Pen, Rect, Scene};

const PLOT_WIDTH: f64 = 560.0;

/// The gap between the axes and the outermost points.
const PADDING: f64 = 10.0;
const PANEL_GAP: f64 = 22.0;

/// Curves that have no pen of their own are drawn behind the rest, up to this many.
const MOST_IN_BACKGROUND: usize = 300;
const BACKGROUND: Pen = Pen::solid(Color::hex(0xc3c8ce), 0.8);

/// Panels, one above the other, that share the level axis and the legend.
pub(crate) struct Curves {
    pub heading: Heading,
    pub along: String,
    pub legend_title: String,
    /// The name of each curve. A lone curve without a name needs no legend.
    pub names: Vec<String>,
    pub panels: Vec<Panel>,
}

pub(crate) struct Panel {
    pub quantity: String,
    /// For each name, its points from left to right.
    pub curves: Vec<Vec<(i128, Value)>>,
}

impl Curves {
    pub(crate) fn lay_out(mut self) -> Scene {
        let (pens, legend) = self.choose_pens();
        let is_comb = |&(curve, _): &(usize, Pen)| self.panels.iter().any(|p| is_periodic(&p.curves[curve]));
        if pens.iter().any(is_comb) {
            self.heading.details.push("Lines pass over the values that are exactly 0.".to_owned());
        }
        let axis = self.level_axis();
        let level_ticks = axis.level_ticks(PLOT_WIDTH - 2.0 * PADDING, TICK_SIZE);
        let (overhang_left, overhang_right) = frame::overhang(&level_ticks, PLOT_WIDTH - 2.0 * PADDING);
        let scales: Vec<_> = (self.panels.iter())
            .map(|panel| Scale::fit(panel.curves.iter().flatten().map(|point| point.1), Purpose::Curve))
            .collect();
        let (parts, least_height) = if self.panels.len() > 1 { (6, 230.0) } else { (7, 320.0) };
        let beside = scales.iter().map(|scale| frame::beside_ticks(&scale.ticks(parts))).fold(0.0, f64::max);
        let left = (MARGIN + f64::max(BESIDE_TITLE + beside, overhang_left)).ceil();
        let mut scene = self.heading.begin(left + PLOT_WIDTH + legend.width().max(overhang_right) + MARGIN);

        let height = f64::max(least_height, (legend.height() / self.panels.len() as f64).ceil());
        let mut area = Rect::new(left, scene.height, PLOT_WIDTH, height);
        legend.draw(&mut scene, area.right(), area.top);
        for (i, (panel, scale)) in self.panels.iter().zip(&scales).enumerate() {
            area.top += if i > 0 { height + PANEL_GAP } else { 0.0 };
            draw_axes(&mut scene, area, scale, &scale.ticks(parts), &level_ticks);
            frame::side_title(&mut scene, MARGIN, area, &scale.title(&panel.quantity));
            draw_curves(&mut scene, padded(area), panel, &pens, &axis, scale);
        }
        frame::bottom_ticks(&mut scene, Rect { top: area.top, height, ..padded(area) }, &level_ticks);
        frame::bottom_title(&mut scene, area, &axis.title(&self.along));
        scene.height = area.bottom() + BELOW_TITLE + MARGIN;
        scene
    }

    fn level_axis(&self) -> WholeAxis {
        let points = self.panels.iter().flat_map(|panel| &panel.curves).flatten();
        let mut places: Vec<_> = points.map(|point| point.0).collect();
        places.sort();
        places.dedup();
        WholeAxis::through(&places)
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
fn standing(curve: &[(i128, Value)]) -> Value {
    curve.iter().rev().take(2).map(|point| point.1.abs()).max_by(Value::compare).unwrap_or(Value::ZERO)
}

fn padded(area: Rect) -> Rect {
    Rect::new(
        area.left + PADDING,
        area.top + PADDING,
        area.width - 2.0 * PADDING,
        area.height - 2.0 * PADDING,
    )
}

fn draw_axes(scene: &mut Scene, area: Rect, scale: &Scale, ticks: &[Tick], level_ticks: &[Tick]) {
    let inner = padded(area);
    let level = ticks.iter().map(|tick| inner.y_at(tick.position));
    scene.lines(level.map(|y| vec![(area.left, y), (area.right(), y)]).collect(), Pen::GRID);
    let upright = level_ticks.iter().map(|tick| inner.x_at(tick.position));
    scene.lines(upright.map(|x| vec![(x, area.top), (x, area.bottom())]).collect(), Pen::GRID);
    let spines = vec![(area.left, area.top), (area.left, area.bottom()), (area.right(), area.bottom())];
    scene.lines(vec![spines], Pen::AXIS);
    frame::left_ticks(scene, Rect { left: area.left, ..inner }, ticks);
    for position in scale.breaks() {
        frame::axis_break(scene, (area.left, inner.y_at(position)), true);
    }
}

fn draw_curves(
    scene: &mut Scene,
    area: Rect,
    panel: &Panel,
    pens: &[(usize, Pen)],
    axis: &WholeAxis,
    scale: &Scale,
) {
    let place = |step, value| (area.x_at(axis.position(step)), area.y_at(scale.position(value)));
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
