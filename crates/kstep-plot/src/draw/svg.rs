//! A scene as SVG. Text stays text, so that it can be searched and edited.

use std::fmt::{self, Display, Formatter};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::scene::TINT_OPACITY;
use super::{Anchor, Color, Image, PIXELS_PER_UNIT, Pen, Point, Rect, Scene, Shape, Text, font, png};

/// The layout is measured in DejaVu Sans. The fallbacks are about as wide, or narrower.
const FONTS: &str = "'DejaVu Sans', Verdana, Helvetica, Arial, sans-serif";

/// Up to this many cells an image is drawn as rectangles, which no viewer blurs.
const MOST_RECTANGLES: usize = 1024;

pub(crate) fn encode(scene: &Scene) -> Vec<u8> {
    Document(scene).to_string().into_bytes()
}

struct Document<'a>(&'a Scene);

impl Display for Document<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Scene { title, width, height, shapes } = self.0;
        let width = width.ceil();
        let height = height.ceil();
        writeln!(
            out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
             width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" font-family=\"{FONTS}\" \
             stroke-linejoin=\"round\" role=\"img\">"
        )?;
        out.write_str("<title>")?;
        title.chars().try_for_each(|letter| write_escaped(out, letter))?;
        out.write_str("</title>\n")?;
        write_fill(out, Rect::new(0.0, 0.0, width, height), Color::PAPER)?;
        for shape in shapes {
            match shape {
                Shape::Fill(area, color) => write_fill(out, *area, *color),
                Shape::Tint(outline, color) => {
                    let corners = Vec::from_iter(
                        outline.iter().map(|at| format!("{},{}", rounded(at.x), rounded(at.y))),
                    );
                    writeln!(
                        out,
                        r#"<polygon points="{}" fill="{color}" fill-opacity="{TINT_OPACITY}"/>"#,
                        corners.join(" ")
                    )
                }
                Shape::Lines(lines, pen) => write_lines(out, lines, pen),
                Shape::Dot(Point { x, y }, radius, color) => {
                    let [x, y, radius] = [*x, *y, *radius].map(rounded);
                    writeln!(out, r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{color}"/>"#)
                }
                Shape::Text(text) => write_text(out, text),
                Shape::Image(image) if image.cells.len() <= MOST_RECTANGLES => write_cells(out, image),
                Shape::Image(image) => write_bitmap(out, image),
            }?;
        }
        out.write_str("</svg>\n")
    }
}

impl Display for Color {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(out, "#{red:02x}{green:02x}{blue:02x}")
    }
}

fn rounded(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}

fn placement(area: Rect) -> String {
    // Rounding the edges, not the sizes, leaves no seam between neighbours.
    let [left, top, right, bottom] = [area.left, area.top, area.right(), area.bottom()].map(rounded);
    format!(r#"x="{left}" y="{top}" width="{}" height="{}""#, rounded(right - left), rounded(bottom - top))
}

fn write_fill(out: &mut Formatter, area: Rect, color: Color) -> fmt::Result {
    writeln!(out, r#"<rect {} fill="{color}"/>"#, placement(area))
}

fn write_lines(out: &mut Formatter, lines: &[Vec<Point>], pen: &Pen) -> fmt::Result {
    out.write_str("<path d=\"")?;
    for line in lines {
        for (i, &Point { x, y }) in line.iter().enumerate() {
            write!(out, "{}{} {}", if i == 0 { 'M' } else { 'L' }, rounded(x), rounded(y))?;
        }
    }
    write!(out, r#"" fill="none" stroke="{}" stroke-width="{}""#, pen.color, rounded(pen.width))?;
    if pen.dashes.is_empty() {
        out.write_str(" stroke-linecap=\"round\"/>\n")
    } else {
        let dashes: Vec<_> = pen.dashes.iter().map(f32::to_string).collect();
        writeln!(out, r#" stroke-dasharray="{}"/>"#, dashes.join(" "))
    }
}

fn write_text(out: &mut Formatter, text: &Text) -> fmt::Result {
    let [x, y, baseline, size] =
        [text.at.x, text.at.y, text.at.y + text.baseline_drop(), text.size].map(rounded);
    write!(out, r#"<text x="{x}" y="{baseline}" font-size="{size}" fill="{}""#, text.color)?;
    match text.anchor {
        Anchor::Start => {}
        Anchor::Middle => out.write_str(r#" text-anchor="middle""#)?,
        Anchor::End => out.write_str(r#" text-anchor="end""#)?,
    }
    if text.turned {
        write!(out, r#" transform="rotate(-90 {x} {y})""#)?;
    }
    out.write_str(">")?;
    write_runs(out, &text.content, size)?;
    out.write_str("</text>\n")
}

/// Firefox ignores `baseline-shift`, so each run of raised or ordinary letters moves the baseline itself.
fn write_runs(out: &mut Formatter, content: &str, size: f64) -> fmt::Result {
    let rise = rounded(size * font::RAISED_BY);
    let small = rounded(size * font::RAISED_SIZE);
    let mut in_span = false;
    let mut was_raised = false;
    for (letter, raised) in font::letters(content) {
        if raised != was_raised {
            if in_span {
                out.write_str("</tspan>")?;
            }
            if raised {
                write!(out, r#"<tspan dy="-{rise}" font-size="{small}">"#)?;
            } else {
                write!(out, r#"<tspan dy="{rise}">"#)?;
            }
            in_span = true;
            was_raised = raised;
        }
        write_escaped(out, letter)?;
    }
    out.write_str(if in_span { "</tspan>" } else { "" })
}

fn write_escaped(out: &mut Formatter, letter: char) -> fmt::Result {
    match letter {
        '&' => out.write_str("&amp;"),
        '<' => out.write_str("&lt;"),
        '>' => out.write_str("&gt;"),
        _ if font::is_unprintable(letter) => out.write_str(" "),
        _ => write!(out, "{letter}"),
    }
}

fn write_cells(out: &mut Formatter, image: &Image) -> fmt::Result {
    let area = image.area;
    let width = area.width / image.columns as f64;
    let height = area.height / image.rows() as f64;
    out.write_str("<g shape-rendering=\"crispEdges\">\n")?;
    for (i, &color) in image.cells.iter().enumerate() {
        let row = (i / image.columns) as f64;
        let column = (i % image.columns) as f64;
        write_fill(
            out,
            Rect::new(area.left + column * width, area.top + row * height, width, height),
            color,
        )?;
    }
    out.write_str("</g>\n")
}

fn write_bitmap(out: &mut Formatter, image: &Image) -> fmt::Result {
    // Some viewers smooth whatever is asked of them, so each cell is repeated up to its size on paper.
    let pixels = |cells: usize, length: f64| cells * ((length * PIXELS_PER_UNIT) as usize / cells).max(1);
    let width = pixels(image.columns, image.area.width);
    let height = pixels(image.rows(), image.area.height);
    let file = png::file(width, height, &image.resampled(width, height).collect::<Vec<_>>());
    writeln!(
        out,
        "<image {} preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" \
         style=\"image-rendering:pixelated\" xlink:href=\"data:image/png;base64,{}\"/>",
        placement(image.area),
        BASE64_STANDARD.encode(file)
    )
}
