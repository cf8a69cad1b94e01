//! A scene as PNG.

use tiny_skia::{FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use super::font::Glyph;
use super::scene::TINT_OPACITY;
use super::{Color, Image, PIXELS_PER_UNIT, Pen, Point, Rect, Scene, Shape, Text, font};

pub(crate) fn encode(scene: &Scene) -> Vec<u8> {
    let [width, height] = [scene.width, scene.height].map(|length| pixel(length.ceil()));
    let mut pixmap = Pixmap::new(width as u32, height as u32).expect("every chart has a bounded size");
    pixmap.fill(tiny_skia::Color::WHITE);
    for shape in &scene.shapes {
        match shape {
            Shape::Fill(area, color) => {
                paint_image(&mut pixmap, &Image { area: *area, columns: 1, cells: vec![*color] });
            }
            Shape::Tint(outline, color) => paint_tint(&mut pixmap, outline, *color),
            Shape::Lines(lines, pen) => paint_lines(&mut pixmap, lines, pen),
            Shape::Dot(Point { x, y }, radius, color) => {
                let mut path = PathBuilder::new();
                path.push_circle(*x as f32, *y as f32, *radius as f32);
                fill_path(&mut pixmap, path, *color, to_pixels());
            }
            Shape::Text(text) => paint_text(&mut pixmap, text),
            Shape::Image(image) => paint_image(&mut pixmap, image),
        }
    }
    let pixels: Vec<_> = pixmap.pixels().iter().map(|p| Color([p.red(), p.green(), p.blue()])).collect();
    file(width, height, &pixels)
}

/// The PNG file of these pixels, row after row.
pub(super) fn file(width: usize, height: usize, pixels: &[Color]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    // Plots repeat a few exact colours, which pack best as they are.
    encoder.set_filter(png::Filter::NoFilter);
    let per_meter = (PIXELS_PER_UNIT * 96.0 / 0.0254).round() as u32;
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: per_meter,
        yppu: per_meter,
        unit: png::Unit::Meter,
    }));
    let bytes: Vec<u8> = pixels.iter().flat_map(|color| color.0).collect();
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&bytes).and_then(|()| writer.finish()))
        .expect("the pixels fill the image, and writing to memory cannot fail");
    file
}

fn pixel(length: f64) -> usize {
    (length * PIXELS_PER_UNIT).round() as usize
}

fn to_pixels() -> Transform {
    Transform::from_scale(PIXELS_PER_UNIT as f32, PIXELS_PER_UNIT as f32)
}

fn paint(Color([red, green, blue]): Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

fn fill_path(pixmap: &mut Pixmap, path: PathBuilder, color: Color, transform: Transform) {
    if let Some(path) = path.finish() {
        pixmap.fill_path(&path, &paint(color), FillRule::Winding, transform, None);
    }
}

fn paint_tint(pixmap: &mut Pixmap, outline: &[Point], Color([red, green, blue]): Color) {
    let mut path = PathBuilder::new();
    path.move_to(outline[0].x as f32, outline[0].y as f32);
    outline[1..].iter().for_each(|corner| path.line_to(corner.x as f32, corner.y as f32));
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, (255.0 * TINT_OPACITY).round() as u8);
    if let Some(path) = path.finish() {
        pixmap.fill_path(&path, &paint, FillRule::Winding, to_pixels(), None);
    }
}

fn paint_lines(pixmap: &mut Pixmap, lines: &[Vec<Point>], pen: &Pen) {
    let mut path = PathBuilder::new();
    for line in lines {
        // A horizontal or vertical rule is sharp only if it lies on the pixel grid.
        let is_rule = line.windows(2).all(|ends| ends[0].x == ends[1].x || ends[0].y == ends[1].y);
        let place =
            |length: f64| if is_rule { pixel(length) as f64 / PIXELS_PER_UNIT } else { length } as f32;
        for (i, &Point { x, y }) in line.iter().enumerate() {
            if i == 0 { path.move_to(place(x), place(y)) } else { path.line_to(place(x), place(y)) }
        }
    }
    let stroke = Stroke {
        width: pen.width as f32,
        line_cap: if pen.dashes.is_empty() { LineCap::Round } else { LineCap::Butt },
        line_join: LineJoin::Round,
        dash: StrokeDash::new(pen.dashes.to_vec(), 0.0),
        ..Stroke::default()
    };
    if let Some(path) = path.finish() {
        pixmap.stroke_path(&path, &paint(pen.color), &stroke, to_pixels(), None);
    }
}

fn paint_image(pixmap: &mut Pixmap, image: &Image) {
    let area: Rect = image.area;
    let [left, top, right, bottom] = [area.left, area.top, area.right(), area.bottom()].map(pixel);
    let stride = pixmap.width() as usize;
    let lines = pixmap.height() as usize;
    let places = (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y)));
    let bytes = pixmap.data_mut();
    for ((x, y), color) in places.zip(image.resampled(right - left, bottom - top)) {
        if x < stride && y < lines {
            bytes[4 * (y * stride + x)..][..3].copy_from_slice(&color.0);
        }
    }
}

fn paint_text(pixmap: &mut Pixmap, text: &Text) {
    let mut outline = Outline { path: PathBuilder::new(), left: 0.0, baseline: 0.0, scale: 0.0 };
    let mut x = -text.lead();
    for (letter, raised) in font::letters(&text.content) {
        let size = if raised { text.size * font::RAISED_SIZE } else { text.size };
        let rise = if raised { text.size * font::RAISED_BY } else { 0.0 };
        let Glyph { id, advance } = font::glyph(letter);
        outline.left = x as f32;
        outline.baseline = (text.baseline_drop() - rise) as f32;
        outline.scale = size as f32 / f32::from(font::FACE.units_per_em());
        font::FACE.outline_glyph(id, &mut outline);
        x += advance * size;
    }
    let placed = to_pixels().pre_translate(text.at.x as f32, text.at.y as f32);
    fill_path(pixmap, outline.path, text.color, if text.turned { placed.pre_rotate(-90.0) } else { placed });
}

/// Collects glyphs into one path, moving each to its place in the line.
struct Outline {
    path: PathBuilder,
    left: f32,
    baseline: f32,
    scale: f32,
}

impl Outline {
    fn place(&self, x: f32, y: f32) -> (f32, f32) {
        (self.left + x * self.scale, self.baseline - y * self.scale)
    }
}

impl ttf_parser::OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let (x1, y1) = self.place(x1, y1);
        let (x, y) = self.place(x, y);
        self.path.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let (x1, y1) = self.place(x1, y1);
        let (x2, y2) = self.place(x2, y2);
        let (x, y) = self.place(x, y);
        self.path.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
