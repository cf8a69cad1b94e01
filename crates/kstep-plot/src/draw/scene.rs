//! What a picture is made of. The origin is the top left corner, and y grows downwards.

use super::font;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

pub(crate) fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Color(pub [u8; 3]);

impl Color {
    pub(crate) const PAPER: Self = Self::hex(0xffffff);
    pub(crate) const INK: Self = Self::hex(0x1f2328);
    pub(crate) const MUTED: Self = Self::hex(0x59636e);
    pub(crate) const GRID: Self = Self::hex(0xe4e7eb);

    pub(crate) const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }

    /// This colour with a `share` of it replaced by `other`.
    pub(crate) fn mixed(self, other: Self, share: f64) -> Self {
        let channel = |i: usize| f64::from(self.0[i]) * (1.0 - share) + f64::from(other.0[i]) * share;
        Self([0, 1, 2].map(|i| channel(i).round() as u8))
    }

    /// The colour in which text can be read on top of this one.
    pub(crate) fn contrasting(self) -> Self {
        let [red, green, blue] = self.0.map(f64::from);
        let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
        if luma > 125.0 { Self::INK } else { Self::PAPER }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub(crate) fn new(left: f64, top: f64, width: f64, height: f64) -> Self {
        Self { left, top, width, height }
    }

    pub(crate) fn around(Point { x, y }: Point, side: f64) -> Self {
        Self::new(x - side / 2.0, y - side / 2.0, side, side)
    }

    pub(crate) fn right(self) -> f64 {
        self.left + self.width
    }

    pub(crate) fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub(crate) fn center(self) -> Point {
        point(self.x_at(0.5), self.y_at(0.5))
    }

    /// The x that lies a `share` of the way from left to right.
    pub(crate) fn x_at(self, share: f64) -> f64 {
        self.left + share * self.width
    }

    /// The y that lies a `share` of the way from bottom to top.
    pub(crate) fn y_at(self, share: f64) -> f64 {
        self.bottom() - share * self.height
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.left < other.right()
            && other.left < self.right()
            && self.top < other.bottom()
            && other.top < self.bottom()
    }

    pub(crate) fn outline(self) -> Vec<Point> {
        let Self { left, top, .. } = self;
        let right = self.right();
        let bottom = self.bottom();
        vec![point(left, top), point(right, top), point(right, bottom), point(left, bottom), point(left, top)]
    }

    /// The line from the left side to the right, at this height.
    pub(crate) fn horizontal_line(self, y: f64) -> Vec<Point> {
        vec![point(self.left, y), point(self.right(), y)]
    }

    /// The line from the top to the bottom, at this x.
    pub(crate) fn vertical_line(self, x: f64) -> Vec<Point> {
        vec![point(x, self.top), point(x, self.bottom())]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pen {
    pub color: Color,
    pub width: f64,
    /// Lengths of dashes and gaps in turn; empty for a solid line.
    pub dashes: &'static [f32],
}

impl Pen {
    pub(crate) const AXIS: Self = Self::solid(Color::MUTED, 1.0);
    pub(crate) const GRID: Self = Self::solid(Color::GRID, 1.0);

    pub(crate) const fn solid(color: Color, width: f64) -> Self {
        Self { color, width, dashes: &[] }
    }
}

/// Which part of a text lies at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

/// One line of text, centred on `at` across the direction of writing.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub content: String,
    pub at: Point,
    pub size: f64,
    pub anchor: Anchor,
    pub color: Color,
    /// Whether it reads from bottom to top.
    pub turned: bool,
}

impl Text {
    pub(crate) fn new(content: impl Into<String>, at: Point, size: f64, anchor: Anchor) -> Self {
        Self { content: content.into(), at, size, anchor, color: Color::INK, turned: false }
    }

    pub(crate) fn colored(self, color: Color) -> Self {
        Self { color, ..self }
    }

    pub(crate) fn turned(self) -> Self {
        Self { turned: true, ..self }
    }

    /// How far the baseline lies below `at`: half the height of a digit.
    pub(crate) fn baseline_drop(&self) -> f64 {
        0.36 * self.size
    }

    /// How far the first letter lies before `at`.
    pub(crate) fn lead(&self) -> f64 {
        let share = match self.anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => 0.5,
            Anchor::End => 1.0,
        };
        share * font::width(&self.content, self.size)
    }
}

/// Coloured cells, row after row, stretched over a rectangle without smoothing.
#[derive(Clone, Debug)]
pub(crate) struct Image {
    pub area: Rect,
    pub columns: usize,
    pub cells: Vec<Color>,
}

impl Image {
    pub(crate) fn rows(&self) -> usize {
        self.cells.len() / self.columns
    }

    /// The colours of a `width` by `height` grid of pixels laid over the cells.
    pub(crate) fn resampled(&self, width: usize, height: usize) -> impl Iterator<Item = Color> {
        let nearest = |pixel: usize, pixels: usize, cells: usize| (2 * pixel + 1) * cells / (2 * pixels);
        (0..height).flat_map(move |y| {
            let row = &self.cells[nearest(y, height, self.rows()) * self.columns..];
            (0..width).map(move |x| row[nearest(x, width, self.columns)])
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Fill(Rect, Color),
    /// The inside of a closed line, in a colour that lets what is behind it show.
    Tint(Vec<Point>, Color),
    /// Several lines, each through its points, drawn with one pen.
    Lines(Vec<Vec<Point>>, Pen),
    Dot(Point, f64, Color),
    Text(Text),
    Image(Image),
}

/// How much of what is behind it a tint hides.
pub(crate) const TINT_OPACITY: f64 = 0.18;

/// Shapes on white paper, in the order in which they are painted.
#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub title: String,
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
}

impl Scene {
    pub(crate) fn fill(&mut self, area: Rect, color: Color) {
        self.shapes.push(Shape::Fill(area, color));
    }

    pub(crate) fn tint(&mut self, outline: Vec<Point>, color: Color) {
        if outline.len() > 2 {
            self.shapes.push(Shape::Tint(outline, color));
        }
    }

    pub(crate) fn line(&mut self, from: Point, to: Point, pen: Pen) {
        self.lines(vec![vec![from, to]], pen);
    }

    pub(crate) fn lines(&mut self, mut lines: Vec<Vec<Point>>, pen: Pen) {
        lines.retain(|line| line.len() > 1);
        if !lines.is_empty() {
            self.shapes.push(Shape::Lines(lines, pen));
        }
    }

    pub(crate) fn dot(&mut self, center: Point, radius: f64, color: Color) {
        self.shapes.push(Shape::Dot(center, radius, color));
    }

    pub(crate) fn text(&mut self, text: Text) {
        if !text.content.is_empty() {
            self.shapes.push(Shape::Text(text));
        }
    }

    pub(crate) fn image(&mut self, image: Image) {
        self.shapes.push(Shape::Image(image));
    }
}
