//! Draws: the question for many random values of the parameters, and the summary of its answers.
//!
//! The draws are cut into blocks, and those into rounds of tasks. How they are cut depends on the question alone, and
//! the tasks' results are merged in order, so the number of threads changes no bit.

mod inputs;
mod lanes;
mod laws;
mod runner;
mod tables;
mod tally;

use std::ops::Range;

use laws::{LANES, Lanes, Law};
use runner::Runner;
use rustc_hash::FxHashMap;
use tally::Tally;

use super::cases::Cases;
use super::gather;
use crate::budget::Budget;
use crate::problem::BYTES_A_ROW;
use crate::{Answer, Result};

/// The first round keeps all its draws, and each later one ends with so many times as many as the one before.
const FIRST_BLOCKS: usize = 4;
const GROWTH: usize = 4;
/// A round has between so many tasks, and about so many tallies in all of them.
const TASKS: [usize; 2] = [4, 64];
const MOST_TALLIES: usize = 1 << 18;
const WHAT: &str = "drawing so many values";
const REMEDY: &str = "ask for fewer `draws`, or for fewer steps or states";

/// Some instances that are drawn together, so that a law which they share is sampled once.
struct Batch<'a> {
    cases: &'a Cases<'a>,
    /// Each with its case.
    runners: Vec<(usize, Runner<'a>)>,
    laws: Vec<Law>,
    /// For each runner, the position among those of each of its own.
    positions: Vec<Vec<usize>>,
    draws: usize,
    seed: u64,
}

/// The answer of each of some cases.
pub(super) fn ask(cases: &Cases, chosen: Range<usize>, budget: &Budget) -> Result<Vec<Answer>> {
    let seed = cases.query.variant.seed.unwrap_or(0);
    let prepare = |position: usize, budget: &Budget| {
        let case = chosen.start + position;
        let runner = |instance| {
            Runner::new(instance, seed, budget)
                .map(|runner| (case, runner))
                .map_err(|error| cases.within(case, error))
        };
        cases.instances(case, budget)?.into_iter().map(runner).collect::<Result<Vec<_>>>()
    };
    let batch = Batch::new(cases, budget.map(chosen.len(), prepare)?.into_iter().flatten().collect(), seed);
    let began = budget.elapsed();
    let mut answers = match cases.query.interval_level() {
        Some(level) => batch.summaries(level.to_f64(), budget)?,
        None => batch.each_draw(budget)?,
    };
    let seconds = (budget.elapsed() - began) / answers.len() as f64;
    answers
        .iter_mut()
        .zip(&batch.runners)
        .for_each(|(answer, (_, runner))| answer.plan.stages.push(tables::stage(runner, seconds)));

    let mut answers = answers.into_iter();
    let of_case = |runners: &[(usize, Runner)]| {
        let horizons = runners.iter().filter_map(|(_, runner)| runner.instance.one_of_several);
        gather::over_horizons(horizons.collect(), answers.by_ref().take(runners.len()).collect())
    };
    Ok(batch.runners.chunk_by(|one, other| one.0 == other.0).map(of_case).collect())
}

impl<'a> Batch<'a> {
    fn new(cases: &'a Cases<'a>, runners: Vec<(usize, Runner<'a>)>, seed: u64) -> Self {
        let mut laws: Vec<Law> = Vec::new();
        let mut latest_of_stream: FxHashMap<u64, usize> = FxHashMap::default();
        let mut position = |law: &Law| {
            latest_of_stream.get(&law.stream()).copied().filter(|&known| laws[known] == *law).unwrap_or_else(
                || {
                    latest_of_stream.insert(law.stream(), laws.len());
                    laws.push(law.clone());
                    laws.len() - 1
                },
            )
        };
        let positions =
            runners.iter().map(|(_, runner)| runner.laws.iter().map(&mut position).collect()).collect();
        Self { cases, runners, laws, positions, draws: cases.query.study().draws.unwrap_or(0), seed }
    }

    fn outputs(&self) -> usize {
        self.runners.iter().map(|(_, runner)| runner.outputs()).fold(0, usize::saturating_add)
    }

    /// Refuses work that holds so many bytes for each output, beside the blocks that are being run.
    fn reserve(&self, bytes_an_output: f64, budget: &Budget) -> Result<()> {
        let blocks = (self.laws.len() as f64 + self.outputs() as f64)
            * size_of::<Lanes>() as f64
            * budget.threads() as f64;
        budget.limits().reserve(blocks + self.outputs() as f64 * bytes_an_output, WHAT, REMEDY)
    }

    /// Gives `take` the draws of each output of all the runners, block by block, and finds each runner's worst error.
    fn run(
        &self,
        blocks: Range<usize>,
        budget: &Budget,
        mut take: impl FnMut(usize, &[f64]),
    ) -> Result<Vec<f64>> {
        let mut inputs = vec![[0.0; LANES]; self.laws.len()];
        let mut values =
            vec![[0.0; LANES]; self.runners.iter().map(|(_, runner)| runner.outputs()).max().unwrap_or(0)];
        let mut registers = Vec::new();
        let mut errors = Vec::from_iter(self.runners.iter().map(|(_, runner)| runner.error));
        for block in blocks {
            budget.check()?;
            let draws = block * LANES..self.draws.min((block + 1) * LANES);
            self.laws
                .iter()
                .zip(&mut inputs)
                .for_each(|(law, lanes)| law.fill(self.seed, block, &mut lanes[..draws.len()]));
            let mut output = 0;
            for (((case, runner), positions), worst) in
                self.runners.iter().zip(&self.positions).zip(&mut errors)
            {
                let values = &mut values[..runner.outputs()];
                let error = runner.run(
                    draws.clone(),
                    |input| &inputs[positions[input]],
                    &mut registers,
                    values,
                    budget,
                );
                *worst = worst.max(error.map_err(|error| self.cases.within(*case, error))?);
                for lanes in values {
                    take(output, &lanes[..draws.len()]);
                    output += 1;
                }
            }
        }
        Ok(errors)
    }

    /// Cuts some blocks into tasks, and gives each task's result and each runner's worst error.
    fn round<T: Send>(
        &self,
        blocks: Range<usize>,
        errors: &mut [f64],
        budget: &Budget,
        blank: impl Fn() -> Vec<T> + Sync,
        take: impl Fn(&mut T, &[f64]) + Sync,
    ) -> Result<Vec<Vec<T>>> {
        let tasks = (MOST_TALLIES / self.outputs().max(1)).clamp(TASKS[0], TASKS[1]).min(blocks.len());
        let first_block = |task: usize| blocks.start + blocks.len() * task / tasks;
        let results = budget.map(tasks, |task, budget| {
            let mut results = blank();
            let errors = self.run(first_block(task)..first_block(task + 1), budget, |output, draws| {
                take(&mut results[output], draws)
            })?;
            Ok((results, errors))
        })?;
        for (_, own) in &results {
            errors.iter_mut().zip(own).for_each(|(worst, &error)| *worst = worst.max(error));
        }
        Ok(results.into_iter().map(|(results, _)| results).collect())
    }

    fn summaries(&self, level: f64, budget: &Budget) -> Result<Vec<Answer>> {
        let shares = [(1.0 - level) / 2.0, (1.0 + level) / 2.0];
        // A round's windows are held twice, by its tasks and once they are merged.
        let windows = 2.0 * Tally::bytes(self.draws, FIRST_BLOCKS * LANES, GROWTH, shares);
        self.reserve(windows + ((TASKS[0] + 1) * size_of::<Tally>()) as f64, budget)?;
        let mut tallies = Vec::new();
        for (_, runner) in &self.runners {
            tallies.extend(runner.cells.doubles(runner.base.table())?.into_iter().map(Tally::new));
        }
        let mut errors = vec![0.0; self.runners.len()];
        let all = self.draws.div_ceil(LANES);
        let mut blocks = 0..all.min(FIRST_BLOCKS);
        while !blocks.is_empty() {
            let began = budget.elapsed();
            let blank = || tallies.iter().map(Tally::blank).collect();
            for own in self.round(blocks.clone(), &mut errors, budget, blank, Tally::add)? {
                tallies.iter_mut().zip(own).for_each(|(tally, own)| tally.merge(own));
            }
            tallies.iter_mut().for_each(|tally| tally.narrow(shares));
            refuse_if_late(budget.elapsed() - began, blocks.len(), all - blocks.end, budget)?;
            blocks = blocks.end..all.min(blocks.end * GROWTH);
        }
        let mut summaries = tallies.iter_mut().map(|tally| tally.summary(shares));
        let summarise = |((_, runner), error): (&(usize, Runner), f64)| {
            tables::of_summaries(runner, &Vec::from_iter(summaries.by_ref().take(runner.outputs())), error)
        };
        self.runners.iter().zip(errors).map(summarise).collect()
    }

    fn each_draw(&self, budget: &Budget) -> Result<Vec<Answer>> {
        self.reserve(self.draws as f64 * BYTES_A_ROW, budget)?;
        let mut errors = vec![0.0; self.runners.len()];
        let blank = || vec![Vec::new(); self.outputs()];
        let mut draws: Vec<Vec<f64>> = blank();
        for own in
            self.round(0..self.draws.div_ceil(LANES), &mut errors, budget, blank, Vec::extend_from_slice)?
        {
            draws.iter_mut().zip(own).for_each(|(all, own)| all.extend(own));
        }
        let mut draws = draws.into_iter();
        let list = |((_, runner), error): (&(usize, Runner), f64)| {
            tables::of_draws(
                runner,
                &Vec::from_iter(draws.by_ref().take(runner.outputs())),
                self.draws,
                error,
            )
        };
        Ok(self.runners.iter().zip(errors).map(list).collect())
    }
}

/// Refuses at once the blocks that are `left`, if those that took so many seconds show that they would not finish.
fn refuse_if_late(seconds: f64, timed: usize, left: usize, budget: &Budget) -> Result<()> {
    /// A shorter time says too little.
    const TELLING_SECONDS: f64 = 0.2;
    match seconds >= TELLING_SECONDS && timed >= budget.threads() {
        true => budget.reserve_seconds(
            seconds / timed as f64 * left as f64 / 2.0,
            "so many draws",
            "ask for fewer `draws`",
        ),
        false => Ok(()),
    }
}
