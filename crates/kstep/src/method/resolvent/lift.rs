//! A system that is lifted to its period, and the estimates that are made on it.

use super::contour::Contour;
use super::projection::Projection;
use super::search::{MARGIN, Search};
use super::system::{PhasedProbe, Probe};
use super::table::Table;
use crate::budget::Budget;
use crate::method::TOO_COARSE;
use crate::ring::{Attempt, Failure};

const MOST_ITERATIONS: usize = 110;
/// An iteration is tried on the steps down to this fraction of the last, and goes on for those down to that.
const TRIED_FRACTION: u128 = 32;
const WANTED_FRACTION: u128 = 4;
/// The orders of a contour: for a narrow duration, and for one that is made so by its weights.
const LOW_ORDER: usize = 1;
const HIGH_ORDER: usize = 15;
/// A contour takes an elimination for each node, so it is for factors with at most so many products a state.
const MOST_PRODUCTS_A_STATE: f64 = 1000.0;

pub(super) struct Lift {
    pub period: usize,
    pub copies: Vec<u32>,
    states_in_phase_zero: usize,
    search: Search,
    /// Whether the plain system is, if that has been looked at.
    pub is_reversible: bool,
    /// In ascending order, with their entries.
    pub keys: Vec<PhasedProbe>,
    pub probes: Vec<Probe>,
    /// The last of each that served those probes.
    pub projection: Option<Projection>,
    pub contour: Option<Contour>,
}

impl Lift {
    pub(super) fn new(period: usize, copies: Vec<u32>, states_in_phase_zero: usize, search: Search) -> Self {
        Self {
            period,
            copies,
            states_in_phase_zero,
            search,
            is_reversible: false,
            keys: Vec::new(),
            probes: Vec::new(),
            projection: None,
            contour: None,
        }
    }

    /// The position of a probe among those of this system, at a step.
    fn position(&self, probe: usize, step: u128) -> Option<usize> {
        self.keys.binary_search(&(probe as u32, (step % self.period as u128) as usize)).ok()
    }

    pub(super) fn fill_from(
        &self,
        projection: &Projection,
        table: &mut Table,
        budget: &Budget,
    ) -> Attempt<usize> {
        let tolerance = table.tolerance;
        let at = |step| {
            let of_probe = projection.at(step, tolerance);
            move |probe| of_probe(self.position(probe, step)?)
        };
        table.fill(projection.horizon / TRIED_FRACTION..=projection.horizon, at, budget)
    }

    /// Aims at a step: for all the probes together, and failing that for one.
    pub(super) fn answer_some(
        &mut self,
        table: &mut Table,
        step: u128,
        in_every_phase: bool,
        budget: &Budget,
    ) -> Attempt<()> {
        let open = table.open().count();
        let is_near = |&(own, _): &(usize, usize)| table.steps[own] >= step / WANTED_FRACTION;
        let position = |(own, probe)| self.position(probe, table.steps[own]);
        let mut all = Vec::from_iter(table.open().take_while(is_near).filter_map(position));
        let one = all[..1].to_vec();
        if in_every_phase {
            all.extend((0..self.keys.len()).filter(|&position| !self.probes[position].is_empty()));
        }
        all.sort_unstable();
        all.dedup();
        for aimed in [all.clone()].into_iter().chain((all != one).then_some(one)) {
            match self.aim(table, step, &aimed, budget) {
                Err(Failure::Declined(_)) if aimed.len() > 1 => {}
                done => done?,
            }
            if table.open().count() < open {
                break;
            }
        }
        Ok(())
    }

    fn aim(&mut self, table: &mut Table, step: u128, aimed: &[usize], budget: &Budget) -> Attempt<()> {
        let steps = step as f64;
        let probes = Vec::from_iter(aimed.iter().map(|&position| &self.probes[position]));
        let saddle = self.search.seek_saddle(&probes, steps, MARGIN - 1.0, budget)?;
        let system = &self.search.resolvent.of;
        let is_thin = system.products() <= MOST_PRODUCTS_A_STATE * system.system.size() as f64;
        if is_thin && saddle.duration.is_narrow() {
            let open = table.open().count();
            match self.integrate(table, step, aimed, LOW_ORDER, budget) {
                Err(Failure::Declined(_)) => {}
                done => done?,
            }
            if table.open().count() < open {
                return Ok(());
            }
            return self.integrate(table, step, aimed, HIGH_ORDER, budget);
        }

        let Self { search, probes, period, states_in_phase_zero, .. } = self;
        let mut projection =
            Projection::new(search, saddle, probes, *period, *states_in_phase_zero, 2 * step, budget)?;
        if projection.error_of_steps(step) > table.tolerance {
            return Err(Failure::Declined(TOO_COARSE));
        }
        let mut has_filled = false;
        while table.wants(step / WANTED_FRACTION..=step) && projection.iterations() < MOST_ITERATIONS {
            let is_first = projection.iterations() == 0;
            projection.extend(&self.search.resolvent, budget)?;
            if is_first && !self.is_reversible && !projection.is_complete() {
                projection.rule_out_waves(&self.search.resolvent, step / WANTED_FRACTION, budget)?;
            }
            let fills = self.fill_from(&projection, table, budget)? > 0;
            if projection.is_complete() || has_filled && !fills {
                break;
            }
            has_filled |= fills;
        }
        self.projection = Some(projection).filter(|_| has_filled);
        if is_thin && !has_filled && table.wants(step..=step) {
            self.integrate(table, step, aimed, HIGH_ORDER, budget)?;
        }
        Ok(())
    }

    fn integrate(
        &mut self,
        table: &mut Table,
        step: u128,
        aimed: &[usize],
        order: usize,
        budget: &Budget,
    ) -> Attempt<()> {
        let probes = Vec::from_iter(aimed.iter().map(|&position| &self.probes[position]));
        let saddle = self.search.seek_saddle(&probes, step as f64, order as f64, budget)?;
        self.contour =
            Some(Contour::new(&mut self.search, saddle, &self.probes, order, self.period, budget)?);
        self.fill_from_contour(table, budget)
    }

    pub(super) fn fill_from_contour(&self, table: &mut Table, budget: &Budget) -> Attempt<()> {
        let Some(contour) = &self.contour else { return Ok(()) };
        let at = |step| {
            let of_probe = contour.at(step);
            move |probe| of_probe(self.position(probe, step)?)
        };
        table.fill(contour.steps(), at, budget).map(drop)
    }
}
