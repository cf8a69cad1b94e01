//! A chart of one panel as plain numbers, for another library to draw.
#![doc(hidden)]

use super::bars::Bar;
use super::curves::DataPoint;
use super::{Chart, bars::Bars, curves::Curves, heat::HeatMap, legend::PENS, paths::Paths};
use crate::axis::{Decimal, Purpose, ValueScale};

/// The pairs are of the horizontal axis, and then of the vertical one.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    /// "curves", "paths", "map" or "bars".
    pub kind: &'static str,
    /// The title.
    pub title: String,
    /// The names of the axes.
    pub labels: [String; 2],
    /// What a map's colours measure.
    pub quantity: String,
    /// The names of the places 0, 1, 2 and so on, if they have any.
    pub names: [Vec<String>; 2],
    /// Whether the axis of steps, and that of values, is logarithmic.
    pub is_log: [bool; 2],
    /// The name and the points of each curve or path.
    pub lines: Vec<(String, Vec<[f64; 2]>)>,
    /// For each curve or bar, if there were draws: its places, each with its lower and its upper end.
    pub intervals: Vec<Vec<[f64; 3]>>,
    /// The rows of a map, or one row of the lengths of bars.
    pub values: Vec<Vec<f64>>,
    /// The outer edges of a map.
    pub edges: [[f64; 2]; 2],
}

/// A place that counts units of ten to minus `decimals`.
fn place(units: i128, decimals: i128) -> f64 {
    format!("{units}e{}", -decimals).parse().unwrap_or(f64::NAN)
}

impl Chart {
    /// `None` for several panels, a graph, a tornado, or values that no double holds.
    pub(crate) fn sketch(self) -> Option<Sketch> {
        match self {
            Self::Curves(curves) => curves.sketch(),
            Self::HeatMap(map) => map.sketch(),
            Self::Bars(bars) => bars.sketch(),
            Self::Paths(paths) => Some(paths.sketch()),
            Self::Graph(_) | Self::Tornado(_) => None,
        }
    }
}

impl Curves {
    fn sketch(self) -> Option<Sketch> {
        let [panel] = &self.panels[..] else { return None };
        let mut lines = Vec::new();
        for (name, curve) in self.names.iter().zip(&panel.curves) {
            let points =
                curve.iter().map(|point| Some([place(point.at, self.decimals), point.value.to_double()?]));
            lines.push((
                if self.names.len() > PENS { String::new() } else { name.clone() },
                points.collect::<Option<_>>()?,
            ));
        }
        let band = |[lower, upper]: &[Vec<DataPoint>; 2]| {
            let ends = lower.iter().zip(upper);
            ends.map(|(lower, upper)| {
                Some([place(lower.at, self.decimals), lower.value.to_double()?, upper.value.to_double()?])
            })
            .collect()
        };
        Some(Sketch {
            kind: "curves",
            intervals: panel.bands.iter().map(band).collect::<Option<_>>()?,
            is_log: [self.horizontal_axis().is_logarithmic(), self.scale_of(panel).is_logarithmic()],
            labels: [self.along, panel.quantity.clone()],
            title: self.heading.title,
            lines,
            ..Sketch::default()
        })
    }
}

impl HeatMap {
    fn sketch(self) -> Option<Sketch> {
        let [panel] = &self.panels[..] else { return None };
        let double = |value: &Option<Decimal>| value.map_or(Some(f64::NAN), Decimal::to_double);
        let mut doubles = panel.values.iter().map(double).collect::<Option<Vec<_>>>()?;
        for (value, _) in doubles.iter_mut().zip(&self.marks).filter(|(_, marks)| marks.blocked >= 1.0) {
            *value = f64::NAN;
        }
        let scale = ValueScale::fit(panel.values.iter().flatten().copied(), Purpose::Color, self.scale);
        let [row_title, column_title] = self.axis_titles;
        Some(Sketch {
            kind: "map",
            title: self.heading.title,
            labels: [column_title, row_title],
            quantity: self.quantity,
            is_log: [false, scale.is_logarithmic()],
            values: doubles.chunks(self.grid.columns.tiles()).map(<[f64]>::to_vec).collect(),
            edges: [self.grid.columns.edges(), self.grid.rows.edges()],
            names: [self.grid.columns.names, self.grid.rows.names],
            ..Sketch::default()
        })
    }
}

impl Bars {
    fn sketch(self) -> Option<Sketch> {
        let interval = |(place, bar): (u32, &Bar)| {
            let [lower, upper] = bar.interval?;
            Some(vec![[place.into(), lower.to_double()?, upper.to_double()?]])
        };
        Some(Sketch {
            kind: "bars",
            intervals: (0..).zip(&self.bars).filter_map(interval).collect(),
            is_log: [false, self.value_scale().is_logarithmic()],
            values: vec![self.bars.iter().map(|bar| bar.value.to_double()).collect::<Option<_>>()?],
            names: [Vec::new(), self.bars.into_iter().map(|bar| bar.name).collect()],
            title: self.heading.title,
            labels: [self.quantity, self.names_title],
            ..Sketch::default()
        })
    }
}

impl Paths {
    fn sketch(self) -> Sketch {
        let line = |path: &Vec<[i128; 2]>| {
            (
                String::new(),
                path.iter().map(|&[across, up]| [place(across, self.decimals), up as f64]).collect(),
            )
        };
        Sketch {
            kind: if self.is_plane { "paths" } else { "curves" },
            title: self.heading.title,
            labels: self.axis_titles,
            names: [Vec::new(), self.names],
            lines: self.paths.iter().map(line).collect(),
            ..Sketch::default()
        }
    }
}
