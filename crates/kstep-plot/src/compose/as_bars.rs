//! A table as a bar for each of its numbers.

use std::collections::HashMap;

use super::entry::{Grouping, entries};
use super::{Subject, decimal};
use crate::chart::bars::{self, Bar, Bars};

impl Subject<'_> {
    pub(super) fn as_bars(&self) -> Bars {
        let mut heading = self.heading();
        let values = Vec::from_iter(entries(self.table()).map(|entry| decimal(&entry.value)));
        if values.is_empty() {
            heading.details.push("Every walker is lost.".to_owned());
        }
        let chosen = bars::choose(&values, &mut heading);
        let addresses = entries(self.table()).map(|entry| entry.address).enumerate();
        let addresses: HashMap<_, _> = addresses.filter(|(entry, _)| chosen.contains(entry)).collect();
        let grouping = Grouping::across(self.table(), None);
        let bar = |entry: &usize| {
            // The one step is in the title.
            let name = grouping.name(addresses[entry]).without_step().in_list();
            Bar { name, value: values[*entry], interval: self.interval(addresses[entry]) }
        };
        let bars = chosen.iter().map(bar).collect();
        Bars {
            heading,
            quantity: self.quantity(),
            scale: self.value_scale(),
            names_title: self.names_title(),
            bars,
        }
    }
}
