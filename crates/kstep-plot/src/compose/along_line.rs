//! A table as curves along a board of one axis.

use kstep::internal::{KeyColumn, KeyRole};

use super::entry::{Grouping, Groups, entries, sample};
use super::{CROPPED, Subject, decimal};
use crate::axis::{Decimal, whole_label};
use crate::chart::curves::{Curves, DataPoint, Panel};
use crate::chart::legend::SOLID_PENS;

/// Curves of up to this many points are always shown whole.
const ALWAYS_WHOLE: usize = 40;

impl Subject<'_> {
    pub(super) fn along_line(&self, cells: &KeyColumn) -> Curves {
        let mut groups = Groups::new(Grouping::across(self.table(), Some(cells.role())));
        let mut all_curves = Vec::new();
        for entry in entries(self.table()) {
            if let Some(&[cell]) = cells.level(entry.address.row).cell() {
                let curve = groups.number(entry.address);
                all_curves.resize_with(groups.len(), Vec::new);
                all_curves[curve].push(DataPoint { at: cell.into(), value: decimal(&entry.value) });
            }
        }
        let chosen = sample(groups.len(), SOLID_PENS);
        let mut names = Vec::new();
        let mut curves = Vec::new();
        for (group, curve) in all_curves.into_iter().enumerate() {
            if chosen[group].is_some() {
                names.push(groups.name(group).caption());
                curves.push(curve);
            }
        }

        let mut heading = self.heading();
        if names.len() < groups.len() {
            heading.details.push(format!("{} of {} curves.", names.len(), whole_label(groups.len() as i128)));
        }
        if self.crop(&mut curves) {
            heading.details.push(CROPPED.to_owned());
        }
        let is_of_starts = cells.role() == KeyRole::Start;
        let has_gap = |curve: &Vec<DataPoint>| curve.windows(2).any(|pair| pair[1].at - pair[0].at > 1);
        if !is_of_starts && curves.iter().any(has_gap) {
            heading.details.push("Lines pass over cells whose value is 0.".to_owned());
        }
        Curves {
            heading,
            along: if is_of_starts { "Start cell" } else { "Cell" }.to_owned(),
            scale: self.value_scale(),
            x_scale: self.style.x_scale,
            decimals: 0,
            legend_title: String::new(),
            names,
            panels: vec![Panel { quantity: self.quantity(), curves, bands: Vec::new() }],
        }
    }

    /// Cuts the curves to the stretch where any of them is visible, and tells whether that left anything out.
    fn crop(&self, curves: &mut [Vec<DataPoint>]) -> bool {
        let visible = curves.iter().flat_map(|curve| {
            let peak = curve.iter().map(|point| point.value).max_by(Decimal::compare);
            let is_visible = self.is_visible(peak.unwrap_or(Decimal::ZERO));
            curve.iter().filter(move |point| is_visible(point.value)).map(|point| point.at)
        });
        let (first, last) =
            visible.fold((i128::MAX, i128::MIN), |(first, last), at| (first.min(at), last.max(at)));
        let points = |curves: &[Vec<DataPoint>]| curves.iter().map(Vec::len).sum::<usize>();
        let before = points(curves);
        if curves.iter().any(|curve| curve.len() > ALWAYS_WHOLE) {
            curves.iter_mut().for_each(|curve| curve.retain(|point| (first..=last).contains(&point.at)));
        }
        points(curves) < before
    }
}
