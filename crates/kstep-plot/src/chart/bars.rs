//! Horizontal bars, one for each name, with the values printed beside them.

use super::frame::{self, BELOW_TITLE, Heading, MARGIN, TICK_SIZE};
use crate::axis::{Decimal, Purpose, Tick, ValueScale, whole_label};
use crate::draw::{Anchor, Color, Pen, Rect, Scene, Text, font, point};
use crate::style::Scale;

/// Up to this many bars keep their order; more are sorted.
const MOST_IN_ORDER: usize = 12;
pub(crate) const MOST_SHOWN: usize = 40;

pub(super) const PLOT_WIDTH: f64 = 420.0;
pub(super) const PADDING: f64 = 6.0;
const WHISKER: f64 = 4.0;
pub(super) const LONGEST_NAME: f64 = 280.0;
pub(super) const POSITIVE: Color = Color::hex(0x0072b2);
pub(super) const NEGATIVE: Color = Color::hex(0xd55e00);

pub(crate) struct Bars {
    pub heading: Heading,
    pub quantity: String,
    pub scale: Option<Scale>,
    /// What the names are names of.
    pub names_title: String,
    pub bars: Vec<Bar>,
}

pub(crate) struct Bar {
    pub name: String,
    pub value: Decimal,
    /// Its lower and its upper end, if it has been drawn many times.
    pub interval: Option<[Decimal; 2]>,
}

/// Which of these values get a bar, from top to bottom. The heading is told if some do not.
pub(crate) fn choose(values: &[Decimal], heading: &mut Heading) -> Vec<usize> {
    let mut chosen: Vec<_> = (0..values.len()).collect();
    if values.len() > MOST_SHOWN {
        let by_magnitude = |a: &usize, b: &usize| values[*b].abs().compare(&values[*a].abs()).then(a.cmp(b));
        chosen.select_nth_unstable_by(MOST_SHOWN, by_magnitude);
        chosen.truncate(MOST_SHOWN);
        heading.details.push(format!("The {MOST_SHOWN} largest of {}.", whole_label(values.len() as i128)));
    }
    if values.len() > MOST_IN_ORDER {
        chosen.sort_by(|a, b| values[*b].compare(&values[*a]).then(a.cmp(b)));
    }
    chosen
}

impl Bars {
    pub(super) fn value_scale(&self) -> ValueScale {
        let values = self.bars.iter().flat_map(|bar| bar.interval.into_iter().flatten().chain([bar.value]));
        ValueScale::fit(values, Purpose::Bar, self.scale)
    }

    pub(crate) fn lay_out(self) -> Scene {
        let scale = self.value_scale();
        let ticks = roomy_ticks(&scale);
        let overhang = frame::overhang(&ticks, PLOT_WIDTH);
        let names: Vec<_> =
            self.bars.iter().map(|bar| font::shorten(&bar.name, TICK_SIZE, LONGEST_NAME)).collect();
        let labels: Vec<_> = self.bars.iter().map(|bar| bar.value.label(0)).collect();
        let names_width = font::widest(names.iter().chain([&self.names_title]), TICK_SIZE);
        let left = (MARGIN + f64::max(names_width + 2.0 * PADDING, overhang.left)).ceil();
        let right = f64::max(font::widest(&labels, TICK_SIZE) + 2.0 * PADDING, overhang.right);
        let mut scene = self.heading.begin(left + PLOT_WIDTH + right + MARGIN);

        let pitch = if self.bars.len() > MOST_IN_ORDER { 18.0 } else { 28.0 };
        let area = Rect::new(left, scene.height + 12.0, PLOT_WIDTH, pitch * self.bars.len() as f64 + PADDING);
        let names_end = left - 2.0 * PADDING;
        scene.text(
            Text::new(&self.names_title, point(names_end, area.top - 10.0), TICK_SIZE, Anchor::End)
                .colored(Color::MUTED),
        );
        let places = ticks.iter().map(|tick| area.x_at(tick.position));
        scene.lines(places.map(|x| area.vertical_line(x)).collect(), Pen::GRID);
        for (i, (name, label)) in names.into_iter().zip(labels).enumerate() {
            let lane = Rect { top: area.top + i as f64 * pitch, height: pitch, ..area };
            let y = lane.center().y;
            scene.text(Text::new(name, point(names_end, y), TICK_SIZE, Anchor::End));
            draw_bar(&mut scene, lane, self.bars[i].value, &scale);
            if let Some(ends) = self.bars[i].interval {
                let [lower, upper] = ends.map(|end| lane.x_at(scale.position(end)));
                let cap = |x: f64| vec![point(x, y - WHISKER), point(x, y + WHISKER)];
                scene.lines(
                    vec![vec![point(lower, y), point(upper, y)], cap(lower), cap(upper)],
                    Pen::solid(Color::INK, 1.5),
                );
            }
            scene.text(Text::new(label, point(area.right() + 2.0 * PADDING, y), TICK_SIZE, Anchor::Start));
        }
        scene.lines(vec![area.horizontal_line(area.bottom())], Pen::AXIS);
        for position in scale.breaks() {
            frame::axis_break(&mut scene, point(area.x_at(position), area.bottom()), false);
        }
        frame::bottom_ticks(&mut scene, area, &ticks);
        frame::bottom_title(&mut scene, area, &scale.title(&self.quantity));
        scene.height = area.bottom() + BELOW_TITLE + MARGIN;
        scene
    }
}

/// As many ticks as their labels leave room for.
pub(super) fn roomy_ticks(scale: &ValueScale) -> Vec<Tick> {
    let has_room = |pair: &[Tick]| {
        let halves = (font::width(&pair[0].label, TICK_SIZE) + font::width(&pair[1].label, TICK_SIZE)) / 2.0;
        (pair[1].position - pair[0].position) * PLOT_WIDTH >= halves + 8.0
    };
    let mut ticks = scale.ticks(7);
    for parts in (2..7).rev() {
        if ticks.windows(2).all(has_room) {
            break;
        }
        ticks = scale.ticks(parts);
    }
    ticks.dedup_by(|next, kept| !has_room(&[kept.clone(), next.clone()]));
    ticks
}

fn draw_bar(scene: &mut Scene, lane: Rect, value: Decimal, scale: &ValueScale) {
    let color = if value.is_negative() { NEGATIVE } else { POSITIVE };
    let x = lane.x_at(scale.position(value));
    let y = lane.center().y;
    if scale.is_logarithmic() {
        // A length means nothing on an axis without a zero, so a dot takes the place of the bar.
        scene.lines(vec![lane.horizontal_line(y)], Pen::GRID);
        scene.dot(point(x, y), 4.5, color);
        return;
    }
    let zero = lane.x_at(scale.position(Decimal::ZERO));
    let thickness = (0.7 * lane.height).round();
    scene.fill(Rect::new(x.min(zero), y - thickness / 2.0, (x - zero).abs(), thickness), color);
    if value.is_infinite() {
        for gap in
            scale.breaks().map(|position| lane.x_at(position)).filter(|gap| (gap - zero) * (gap - x) < 0.0)
        {
            let slant = [point(gap - 3.0, y + thickness / 2.0), point(gap + 3.0, y - thickness / 2.0)];
            scene.line(slant[0], slant[1], Pen::solid(Color::PAPER, 4.0));
        }
    }
    scene.lines(vec![lane.vertical_line(zero)], Pen::AXIS);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(values: impl Iterator<Item = i32>) -> (Vec<usize>, Vec<String>) {
        let values: Vec<_> = values.map(|value| Decimal::new(value.into(), 0)).collect();
        let mut heading = Heading { title: String::new(), details: Vec::new() };
        (choose(&values, &mut heading), heading.details)
    }

    #[test]
    fn a_few_bars_keep_their_order() {
        assert_eq!(chosen(1..4), (vec![0, 1, 2], vec![]));
    }

    #[test]
    fn of_many_bars_the_largest_come_first_and_a_large_loss_is_kept() {
        let (order, details) = chosen((0..999).chain([-5000]));
        assert_eq!((order.len(), order[0], order[1], order[39]), (40, 998, 997, 999));
        assert_eq!(details, ["The 40 largest of 1000."]);
    }
}
