//! The results of one run at any late steps. What was prepared for some steps is kept for the next.

use std::rc::Rc;

use super::lift::Lift;
use super::one_mode::OneMode;
use super::period::lasting_period;
use super::search::{Search, first_tilt};
use super::system::{Lifted, PhasedProbe, System};
use super::table::Table;
use super::tilt::{Analysed, Tilt};
use super::waves::is_reversible;
use crate::budget::Budget;
use crate::matrix::distances;
use crate::method::Job;
use crate::number::Real;
use crate::problem::BYTES_A_ROW;
use crate::ring::{Attempt, Failure};

const FINEST_ESTIMATE: f64 = 1e-13;
const MOST_SHIFTS: usize = 300;
const UNSETTLED: Failure = Failure::Declined("its estimates did not settle");

pub(crate) struct FarPowers {
    system: Rc<Analysed>,
    /// The tilt along the Perron vector.
    tilt: Tilt,
    one_mode: Option<OneMode>,
    /// The period, with the earliest step that it holds for.
    period: Option<(usize, u128)>,
    is_reversible: Option<bool>,
    lift: Lift,
    may_estimate: bool,
    tolerance: f64,
    pub is_estimate: bool,
    /// Whether steps of every phase are to come, near those that are asked for.
    pub serves_a_search: bool,
    shifts: usize,
}

impl FarPowers {
    /// It is made ready for the job's last step, and serves earlier and later ones too.
    pub(crate) fn new(job: &Job, budget: &Budget) -> Attempt<Self> {
        let steps = job.run().function.horizon() as f64;
        let system = System::new(&job.reduced, budget)?;
        if !system.has_cycle() {
            return Err(Failure::Declined("the walk has no cycle"));
        }
        let size = system.size();
        let tilt = first_tilt(&system, steps);
        let system = Analysed::new(system, budget)?;
        let mut search = Search::new(system.clone(), tilt, budget)?;
        let rough = search.descend(steps, budget)?;
        let one_mode = OneMode::find(&mut search.resolvent, &rough, steps, job.tolerance(), budget)?;
        Ok(Self {
            system,
            tilt: search.resolvent.tilt.along(&rough, search.resolvent.tilt.shift),
            one_mode,
            period: None,
            is_reversible: None,
            lift: Lift::new(1, (0..size as u32).collect(), size, search),
            may_estimate: job.may_estimate,
            tolerance: job.tolerance(),
            is_estimate: false,
            serves_a_search: false,
            shifts: 0,
        })
    }

    pub(crate) fn remark(&self) -> String {
        match self.shifts {
            0 => "one mode is left".into(),
            1 => "several modes, from one shift".into(),
            shifts => format!("several modes, from {shifts} shifts"),
        }
    }

    /// For each of some ascending steps, the result of each probe. They meet the job's tolerance, and a finer
    /// goal where that comes easily.
    pub(crate) fn at(&mut self, steps: &[u128], goal: f64, budget: &Budget) -> Attempt<Vec<Vec<Real>>> {
        let probes = self.system.system.probes.len();
        budget.limits().reserve(
            (steps.len() * probes) as f64 * BYTES_A_ROW,
            "the table",
            "ask for fewer steps or states",
        )?;
        let results = vec![vec![None; probes]; steps.len()];
        let mut table = Table { steps, results, tolerance: self.tolerance, goal };
        if let Some(mode) = &self.one_mode {
            let at = |step| {
                let of_probe = mode.at(step);
                move |probe| Some(of_probe(probe))
            };
            table.fill(0..=u128::MAX, at, budget)?;
        }
        if table.open().next().is_some() {
            self.estimate(&mut table, budget)?;
        }
        Ok(table.results.into_iter().map(|results| results.into_iter().flatten().collect()).collect())
    }

    fn estimate(&mut self, table: &mut Table, budget: &Budget) -> Attempt<()> {
        if !self.may_estimate || self.tolerance < FINEST_ESTIMATE {
            return Err(Failure::Declined("several modes are left, and then it only estimates in doubles"));
        }
        self.is_estimate = true;
        if let Some(projection) = &self.lift.projection {
            self.lift.fill_from(projection, table, budget)?;
        }
        self.lift.fill_from_contour(table, budget)?;
        if table.open().next().is_some() {
            self.fill_too_early(table);
        }
        for _ in 0..MOST_SHIFTS {
            let open = Vec::from_iter(table.open());
            let (Some(&(last, _)), Some(&(first, _))) = (open.first(), open.last()) else { return Ok(()) };
            let period = self.period(table.steps[first], budget)?;
            let key = |&(step, probe): &(usize, usize)| {
                (probe as u32, (table.steps[step] % period as u128) as usize)
            };
            let mut keys = Vec::from_iter(open.iter().map(key));
            if self.serves_a_search {
                keys = keys
                    .iter()
                    .flat_map(|&(probe, _)| (0..period).map(move |phase| (probe, phase)))
                    .collect();
            }
            keys.sort_unstable();
            keys.dedup();
            let lifted = self.system.system.lifted(period, &keys);
            // A probe with no path in its phase, or with none that lasts, reads zero.
            let ends = lifted.system.size() as u128 <= table.steps[first] && !lifted.system.has_cycle();
            let is_zero = |pair: &&(usize, usize)| {
                ends || keys
                    .binary_search(&key(pair))
                    .is_ok_and(|position| lifted.system.probes[position].is_empty())
            };
            let zeros = Vec::from_iter(open.iter().filter(is_zero));
            if zeros.is_empty() {
                if !self.take_up(lifted, keys, table.steps[first], budget)? {
                    continue;
                }
                self.shifts += 1;
                self.lift.answer_some(table, table.steps[last], self.serves_a_search, budget)?;
                if table.open().count() == open.len() {
                    break;
                }
            }
            zeros.into_iter().for_each(|&(step, probe)| table.results[step][probe] = Some(Real::ZERO));
        }
        Err(UNSETTLED)
    }

    /// Fills in the zeros from before the shortest path.
    fn fill_too_early(&self, table: &mut Table) {
        let system = &self.system.system;
        if table.steps[0] >= system.size() as u128 {
            return;
        }
        let targets = (0..system.size()).filter(|&state| !system.input[state].is_zero());
        let moves = distances(&system.transposed_pattern(), &vec![true; system.size()], targets);
        for (probe, entries) in system.probes.iter().enumerate() {
            let fewest =
                entries.iter().map(|&(state, _)| u128::from(moves[state as usize])).min().unwrap_or(0);
            let too_early = table.steps.partition_point(|&step| step < fewest);
            table.results[..too_early].iter_mut().for_each(|results| results[probe] = Some(Real::ZERO));
        }
    }

    fn period(&mut self, first_step: u128, budget: &Budget) -> Attempt<usize> {
        if let Some((period, _)) = self.period.filter(|&(_, since)| since <= first_step) {
            return Ok(period);
        }
        let period = period_along(&self.system.system, &self.tilt, first_step, budget)?;
        self.period = Some((period, first_step));
        Ok(period)
    }

    /// Tells whether the period holds for it. Otherwise a longer one has been found.
    fn take_up(
        &mut self,
        lifted: Lifted,
        keys: Vec<PhasedProbe>,
        first_step: u128,
        budget: &Budget,
    ) -> Attempt<bool> {
        let Lifted { mut system, period, copies, states_in_phase_zero } = lifted;
        let probes = std::mem::take(&mut system.probes);
        if period != self.lift.period || copies != self.lift.copies {
            let original = |&copy: &u32| self.tilt.scaling[copy as usize % self.tilt.scaling.len()];
            let tilt = Tilt { shift: self.tilt.shift, scaling: copies.iter().map(original).collect() };
            let mut search = Search::new(Analysed::new(system, budget)?, tilt, budget)?;
            // Without the slowest class, the walk lingers elsewhere, and may keep another period there.
            if self.lacks_a_class(&copies) {
                let rough = search.descend(first_step as f64, budget)?;
                let resolvent = &search.resolvent;
                let own = period_along(
                    &resolvent.of.system,
                    &resolvent.tilt.along(&rough, resolvent.tilt.shift),
                    first_step,
                    budget,
                )?;
                if own > period {
                    self.period = Some((own, first_step));
                    return Ok(false);
                }
            }
            self.lift = Lift::new(period, copies, states_in_phase_zero, search);
        }
        self.lift.is_reversible =
            *self.is_reversible.get_or_insert_with(|| is_reversible(&self.system.system));
        self.lift.keys = keys;
        self.lift.probes = probes;
        self.lift.projection = None;
        self.lift.contour = None;
        Ok(true)
    }

    /// Whether some state on a cycle has no copy.
    fn lacks_a_class(&self, copies: &[u32]) -> bool {
        let system = &self.system.system;
        let components = system.components();
        let mut is_copied = vec![false; components.len()];
        copies
            .iter()
            .for_each(|&copy| is_copied[components.of_state[copy as usize % system.size()] as usize] = true);
        (0..components.len())
            .any(|component| !is_copied[component] && components.has_cycle(&system.pattern, component))
    }
}

fn period_along(system: &System, tilt: &Tilt, first_step: u128, budget: &Budget) -> Attempt<usize> {
    lasting_period(system, &tilt.rounded_scaling(), first_step as f64, budget)?
        .ok_or(Failure::Declined("the walk goes round cycles that are too long or too regular"))
}
