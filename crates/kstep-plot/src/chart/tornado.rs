//! Tornado charts: for each parameter, bars from the usual answer to those at its two ends, the longest on top.

use super::bars::{LONGEST_NAME, NEGATIVE, PADDING, PLOT_WIDTH, POSITIVE, roomy_ticks};
use super::frame::{self, BELOW_TITLE, Heading, LABEL_SIZE, MARGIN, TICK_SIZE};
use super::legend::Legend;
use crate::axis::{Decimal, Purpose, ValueScale};
use crate::draw::{Anchor, Color, Pen, Rect, Scene, Text, font, point};
use crate::style::Scale;

const PITCH: f64 = 22.0;
const THICKNESS: f64 = 15.0;
const COLORS: [Color; 2] = [NEGATIVE, POSITIVE];

pub(crate) struct Tornado {
    pub heading: Heading,
    pub quantity: String,
    pub names_title: String,
    pub scale: Option<Scale>,
    /// Whether the two bars of a row are those of a low and a high value.
    pub has_ends: bool,
    pub panels: Vec<Funnel>,
}

/// The rows of one answer.
pub(crate) struct Funnel {
    pub caption: String,
    pub usual: Decimal,
    pub rows: Vec<(String, [Option<Decimal>; 2])>,
}

impl Tornado {
    pub(crate) fn lay_out(self) -> Scene {
        let shorten = |name: &String| font::shorten(name, TICK_SIZE, LONGEST_NAME);
        let names =
            Vec::from_iter(self.panels.iter().flat_map(|panel| &panel.rows).map(|(name, _)| shorten(name)));
        let scales = Vec::from_iter(self.panels.iter().map(|panel| self.scale_of(panel)));
        let overhangs =
            Vec::from_iter(scales.iter().map(|scale| frame::overhang(&roomy_ticks(scale), PLOT_WIDTH)));
        let names_width = font::widest(names.iter().chain([&self.names_title]), TICK_SIZE) + 2.0 * PADDING;
        let left =
            (MARGIN + overhangs.iter().map(|overhang| overhang.left).fold(names_width, f64::max)).ceil();
        let ends = ["at its low", "at its high"].into_iter().zip(COLORS).filter(|_| self.has_ends);
        let legend = Legend::new("", ends.map(|(name, color)| (name.into(), Pen::solid(color, 8.0))));
        let right = overhangs.iter().map(|overhang| overhang.right).fold(legend.width(), f64::max);
        let mut scene = self.heading.begin(left + PLOT_WIDTH + right + MARGIN);
        let top = scene.height;
        legend.draw(&mut scene, left + PLOT_WIDTH, top);
        for (panel, scale) in self.panels.iter().zip(&scales) {
            let area =
                Rect::new(left, scene.height + 14.0, PLOT_WIDTH, PITCH * panel.rows.len() as f64 + PADDING);
            let names_end = left - 2.0 * PADDING;
            scene.text(
                Text::new(&self.names_title, point(names_end, area.top - 10.0), TICK_SIZE, Anchor::End)
                    .colored(Color::MUTED),
            );
            let caption = font::shorten(&panel.caption, LABEL_SIZE, PLOT_WIDTH);
            scene.text(Text::new(caption, point(left, area.top - 10.0), LABEL_SIZE, Anchor::Start));
            for (row, (name, _)) in panel.rows.iter().enumerate() {
                scene.text(Text::new(
                    shorten(name),
                    point(names_end, area.top + (row as f64 + 0.5) * PITCH),
                    TICK_SIZE,
                    Anchor::End,
                ));
            }
            panel.draw(&mut scene, area, scale);
            frame::bottom_title(&mut scene, area, &scale.title(&self.quantity));
            scene.height = area.bottom() + BELOW_TITLE + MARGIN;
        }
        scene
    }

    fn scale_of(&self, panel: &Funnel) -> ValueScale {
        let values =
            panel.rows.iter().flat_map(|(_, ends)| ends.iter().flatten().copied()).chain([panel.usual]);
        ValueScale::fit(values, Purpose::Curve, self.scale.or(Some(Scale::Linear)))
    }
}

impl Funnel {
    fn draw(&self, scene: &mut Scene, area: Rect, scale: &ValueScale) {
        let ticks = roomy_ticks(scale);
        scene.lines(
            ticks.iter().map(|tick| area.vertical_line(area.x_at(tick.position))).collect(),
            Pen::GRID,
        );
        let middle = area.x_at(scale.position(self.usual));
        for (row, (_, ends)) in self.rows.iter().enumerate() {
            let bars = ends
                .iter()
                .zip(COLORS)
                .filter_map(|(end, color)| Some((area.x_at(scale.position((*end)?)), color)));
            let mut bars = Vec::from_iter(bars);
            // Where both go one way, the shorter must be on top.
            bars.sort_by(|(one, _), (other, _)| (other - middle).abs().total_cmp(&(one - middle).abs()));
            for (end, color) in bars {
                let top = area.top + (row as f64 + 0.5) * PITCH - THICKNESS / 2.0;
                scene.fill(Rect::new(end.min(middle), top, (end - middle).abs(), THICKNESS), color);
            }
        }
        scene.lines(vec![area.vertical_line(middle), area.horizontal_line(area.bottom())], Pen::AXIS);
        for position in scale.breaks() {
            frame::axis_break(scene, point(area.x_at(position), area.bottom()), false);
        }
        frame::bottom_ticks(scene, area, &ticks);
    }
}
