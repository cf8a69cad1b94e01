//! A table as curves along a board of one axis.

use super::entry::{Groups, Place};
use super::{Subject, decimal};
use crate::axis::whole_label;
use crate::chart::curves::{Curves, Panel};
use crate::chart::legend::SOLID_PENS;

impl Subject<'_> {
    pub(super) fn along_line(&self, place: Place) -> Curves {
        let mut groups = Groups::default();
        let mut curves = Vec::new();
        for entry in self.entries() {
            if let (Some(&[cell]), rest) = entry.key.split(place) {
                let curve = groups.number(rest);
                curves.resize_with(groups.keys.len(), Vec::new);
                curves[curve].push((cell.into(), decimal(entry.value)));
            }
        }
        let (names, curves): (Vec<_>, Vec<_>) =
            (groups.keys.iter().zip(curves).zip(groups.sample(SOLID_PENS)))
                .filter_map(|((key, curve), chosen)| chosen.map(|_| (key.caption(), curve)))
                .unzip();
        let mut heading = self.heading();
        if names.len() < groups.keys.len() {
            heading.details.push(format!(
                "{} of {} curves.",
                names.len(),
                whole_label(groups.keys.len() as i128)
            ));
        }
        if place == Place::State
            && curves.iter().any(|curve| curve.windows(2).any(|two| two[1].0 - two[0].0 > 1))
        {
            heading.details.push("Lines pass over cells of probability 0.".to_owned());
        }
        Curves {
            heading,
            along: if place == Place::Start { "Start cell" } else { "Cell" }.to_owned(),
            legend_title: String::new(),
            names,
            panels: vec![Panel { quantity: self.quantity(), curves }],
        }
    }
}
