//! A table as curves over its steps.

use kstep::internal::{KeyColumn, KeyRole};

use super::entry::{Grouping, Groups, entries};
use super::words::capitalized;
use super::{Subject, decimal};
use crate::axis::Decimal;
use crate::chart::curves::{Curves, DataPoint, Panel};

/// A distribution gets all of its zeros back if it then has at most this many points.
const MOST_RESTORED: usize = 1_000_000;

impl Subject<'_> {
    /// A panel for each column of values, with a curve for each level of the other keys.
    pub(super) fn over_steps(&self, steps: &KeyColumn) -> Curves {
        let table = self.table();
        let mut groups = Groups::new(Grouping::across(table, Some(KeyRole::Step)).of_whole_rows());
        let mut panels = Vec::from_iter((0..table.values().len()).map(|column| self.empty_panel(column)));
        let places = Vec::from_iter(steps.levels().iter().map(|level| self.moments.place(level)));
        for entry in entries(table) {
            let curve = groups.number(entry.address);
            for panel in &mut panels {
                panel.curves.resize_with(groups.len(), Vec::new);
            }
            let at = places[steps.codes()[entry.address.row] as usize];
            panels[entry.address.column].curves[curve].push(DataPoint { at, value: decimal(&entry.value) });
            if let Some(interval) = self.interval(entry.address) {
                let bands = &mut panels[entry.address.column].bands;
                bands.resize_with(groups.len().max(bands.len()), Default::default);
                bands[curve]
                    .iter_mut()
                    .zip(interval)
                    .for_each(|(edge, value)| edge.push(DataPoint { at, value }));
            }
        }
        // The values of a parameter come in the order in which they were given.
        for panel in &mut panels {
            panel
                .curves
                .iter_mut()
                .chain(panel.bands.iter_mut().flatten())
                .for_each(|line| line.sort_by_key(|point| point.at));
        }
        self.restore_zeros(&mut panels, groups.len());
        Curves {
            heading: self.heading(),
            along: if self.study.is_over_parameter {
                steps.header().into()
            } else {
                capitalized(steps.header())
            },
            decimals: self.moments.decimals,
            scale: self.value_scale(),
            x_scale: self.style.x_scale,
            legend_title: self.names_title(),
            names: (0..groups.len()).map(|group| groups.name(group).in_list()).collect(),
            panels,
        }
    }

    fn empty_panel(&self, column: usize) -> Panel {
        let header = self.table().values()[column].header();
        Panel {
            quantity: if column == 0 { self.quantity() } else { capitalized(header) },
            curves: Vec::new(),
            bands: Vec::new(),
        }
    }

    /// Puts back the rows that a distribution leaves out. A gap in a later column alone stays a gap.
    fn restore_zeros(&self, panels: &mut [Panel], curves: usize) {
        let everywhere = curves.saturating_mul(self.steps.len()) <= MOST_RESTORED;
        for curve in 0..curves {
            let lacks_rows = panels[0].curves[curve].len() < self.steps.len();
            if lacks_rows {
                for panel in panels.iter_mut() {
                    for line in
                        panel.bands.get_mut(curve).into_iter().flatten().chain([&mut panel.curves[curve]])
                    {
                        *line = with_zeros(line, &self.steps, everywhere);
                    }
                }
            }
        }
    }
}

/// The curve with a zero at each step that it lacks, or only at both ends of each run of them.
fn with_zeros(curve: &[DataPoint], steps: &[i128], everywhere: bool) -> Vec<DataPoint> {
    let mut filled = Vec::new();
    let mut rest = steps;
    for next in curve.iter().map(Some).chain([None]) {
        let is_before_next = |&step: &i128| next.is_none_or(|next| step < next.at);
        let (gap, after) = rest.split_at(rest.partition_point(is_before_next));
        let stride = if everywhere { 1 } else { gap.len().saturating_sub(1).max(1) };
        filled.extend(gap.iter().step_by(stride).map(|&step| DataPoint { at: step, value: Decimal::ZERO }));
        filled.extend(next);
        rest = after.get(1..).unwrap_or_default();
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_come_back_at_every_missing_step_or_at_the_ends_of_each_gap() {
        let curve = [4, 5].map(|at| DataPoint { at, value: Decimal::new(1.0, 0) });
        let steps = [0, 1, 2, 3, 4, 5, 9];
        let zeros = |everywhere| -> Vec<_> {
            let filled = with_zeros(&curve, &steps, everywhere);
            filled.into_iter().filter(|point| point.value.is_zero()).map(|point| point.at).collect()
        };
        assert_eq!(zeros(true), [0, 1, 2, 3, 9]);
        assert_eq!(zeros(false), [0, 3, 9]);
    }
}
