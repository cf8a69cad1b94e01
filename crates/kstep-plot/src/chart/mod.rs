//! The kinds of chart, each laid out from plain data as a scene.

pub(crate) mod bars;
pub(crate) mod curves;
mod frame;
pub(crate) mod graph;
pub(crate) mod heat;
pub(crate) mod legend;
pub(crate) mod paths;
pub(crate) mod sketch;
pub(crate) mod tornado;
mod trace;

pub(crate) use frame::Heading;

use crate::draw::Scene;

pub(crate) enum Chart {
    Curves(curves::Curves),
    HeatMap(heat::HeatMap),
    Bars(bars::Bars),
    Graph(graph::Graph),
    Paths(paths::Paths),
    Tornado(tornado::Tornado),
}

impl Chart {
    /// The names of the horizontal and of the vertical axis, if there are axes.
    pub(crate) fn axis_titles(&mut self) -> Option<[&mut String; 2]> {
        match self {
            Self::Curves(curves) => Some([&mut curves.along, &mut curves.panels.first_mut()?.quantity]),
            Self::HeatMap(heat::HeatMap { axis_titles: [rows, columns], .. }) => Some([columns, rows]),
            Self::Bars(bars) => Some([&mut bars.quantity, &mut bars.names_title]),
            Self::Paths(paths) => Some(paths.axis_titles.each_mut()),
            Self::Tornado(tornado) => Some([&mut tornado.quantity, &mut tornado.names_title]),
            Self::Graph(_) => None,
        }
    }

    pub(crate) fn lay_out(self) -> Scene {
        match self {
            Self::Curves(curves) => curves.lay_out(),
            Self::HeatMap(map) => map.lay_out(),
            Self::Bars(bars) => bars.lay_out(),
            Self::Graph(graph) => graph.lay_out(),
            Self::Paths(paths) => paths.lay_out(),
            Self::Tornado(tornado) => tornado.lay_out(),
        }
    }
}
