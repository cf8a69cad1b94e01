//! A table of derivatives as a tornado chart, with a panel for each answer.

use kstep::internal::Column;
use kstep::{Answer, Table};

use super::decimal::decimal;
use super::entry::{Address, Grouping, Groups};
use super::{MOST_PANELS, Subject};
use crate::axis::{Decimal, whole_label};
use crate::chart::tornado::{Funnel, Tornado};

/// A lone panel has at most so many rows, and one of several half as many.
const MOST_ROWS: usize = 24;

struct Bar {
    /// How far its ends and the usual answer are apart.
    length: f64,
    row: usize,
    ends: [Option<Decimal>; 2],
}

impl Subject<'_> {
    /// The bars go to the answers at the ends of each parameter's range; or if none has one, from 0 to the elasticity.
    pub(super) fn as_tornado(&self, whole: &Answer, baseline: &Column) -> Tornado {
        let (names, others) = whole.table().keys().split_last().expect("derivatives have parameters");
        let ends = [2, 3].map(|column| whole.table().values()[column].column());
        let has_ends = ends.iter().any(|column| column.iter().any(|value| value.is_some()));
        let answers = Table::new(others.to_vec(), Vec::new());
        let mut groups = Groups::new(Grouping::across(&answers, None));
        let mut panels: Vec<(Decimal, Vec<Bar>)> = Vec::new();
        for row in 0..whole.table().row_count() {
            let usual = baseline.value(row).filter(|_| has_ends);
            let own = self.table().values()[0].column().value(row);
            let is_negative = own.as_ref().is_some_and(|own| own.to_f64() < 0.0);
            let values = if has_ends {
                ends.map(|column| column.value(row))
            } else if is_negative {
                [own, None]
            } else {
                [None, own]
            };
            let places = || {
                values
                    .iter()
                    .flatten()
                    .map(|value| value.to_f64())
                    .chain([usual.as_ref().map_or(0.0, |usual| usual.to_f64())])
            };
            let length = places().fold(f64::MIN, f64::max) - places().fold(f64::MAX, f64::min);
            let panel = groups.number(Address { row, column: 0 });
            panels
                .resize_with(groups.len(), || (usual.as_deref().map_or(Decimal::ZERO, decimal), Vec::new()));
            if values.iter().any(Option::is_some) {
                panels[panel].1.push(Bar {
                    length,
                    row,
                    ends: values.map(|value| value.as_deref().map(decimal)),
                });
            }
        }

        let mut heading = self.heading();
        let most_rows = if panels.len() > 1 { MOST_ROWS / 2 } else { MOST_ROWS };
        if panels.len() > MOST_PANELS {
            heading
                .details
                .push(format!("The first {MOST_PANELS} of {} answers.", whole_label(panels.len() as i128)));
        }
        if panels.iter().any(|(_, rows)| rows.len() > most_rows) {
            heading.details.push(format!("The {most_rows} that matter most."));
        }
        if has_ends && panels.iter().map(|(_, rows)| rows.len()).sum::<usize>() < whole.table().row_count() {
            heading.details.push("Parameters with no low or high are left out.".into());
        }
        let funnel = |(panel, (usual, mut rows)): (usize, (Decimal, Vec<Bar>))| {
            rows.sort_by(|one, other| other.length.total_cmp(&one.length));
            let rows =
                rows.into_iter().take(most_rows).map(|bar| (names.level(bar.row).to_string(), bar.ends));
            Funnel { caption: groups.name(panel).caption(), usual, rows: rows.collect() }
        };
        let is_of_moves = names.levels().iter().all(|name| name.to_string().contains(" -> "));
        Tornado {
            heading,
            quantity: if has_ends { self.own_quantity() } else { self.quantity() },
            names_title: if is_of_moves { "Move" } else { "Parameter" }.into(),
            scale: self.style.scale,
            has_ends,
            panels: panels.into_iter().take(MOST_PANELS).enumerate().map(funnel).collect(),
        }
    }
}
