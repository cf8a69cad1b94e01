//! Following every walker of a question to its horizons, and putting what is read there in the order of the cells.

use super::elimination::{Factors, last_pivots, reached};
use super::leaps::{Flow, Squares};
use super::payments::Payer;
use super::readings::{Reading, statistics};
use super::source::{Rows, Source};
use super::tail::Tail;
use super::tape::Tape;
use super::walkers::{Step, Walker};
use super::{Purpose, Traced, Walks};
use crate::budget::Budget;
use crate::formula::{Op, Wire};
use crate::number::Ratio;
use crate::ring::Attempt;
use crate::{Number, Query, Question};

/// The readings of every group in turn, for each start.
type Snapshot = Vec<Vec<Wire>>;

/// What is read at one horizon.
struct Observation {
    values: Snapshot,
    /// What the last step paid; or with rates, what is paid in a unit of time.
    latest: Snapshot,
    /// The values before that step.
    earlier: Snapshot,
}

pub(super) struct Tracer<'a> {
    walks: &'a Walks,
    source: &'a mut dyn Source,
    query: &'a Query,
    payer: Payer<'a>,
    tape: &'a mut Tape,
    budget: &'a Budget,
    /// For each group and start.
    walkers: Vec<Vec<Walker>>,
    step: u64,
    /// The moves, with the step at which they last changed.
    rows: Option<(u64, Rows)>,
    squares: Vec<Squares>,
    latest: Snapshot,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(
        walks: &'a Walks,
        source: &'a mut dyn Source,
        query: &'a Query,
        tape: &'a mut Tape,
        budget: &'a Budget,
    ) -> Attempt<Self> {
        let Walks { states, groups, starts, .. } = walks;
        tape.reserve(groups.len() as f64 * starts.len() as f64 * states.len() as f64, budget)?;
        let mut payer = Payer::new(query, &walks.resolved, states, source, tape);
        let mut walkers = Vec::new();
        let mut latest = vec![Vec::new(); starts.len()];
        for group in groups {
            let at_start =
                Vec::from_iter(group.readings.iter().map(|reading| payer.at_start(reading, source, tape)));
            let mut own = Vec::new();
            for (start, latest) in starts.iter().zip(&mut latest) {
                let mut walker = Walker::at(vec![Wire::ZERO; states.len()], at_start.len());
                for &(state, weight) in start {
                    let chance = &mut walker.chances[states.copy_of(state).unwrap_or(state) as usize];
                    *chance = tape.plus(*chance, weight);
                }
                for (total, (weight, amounts)) in walker
                    .totals
                    .iter_mut()
                    .zip(&at_start)
                    .filter_map(|(total, paid)| Some((total, paid.as_ref()?)))
                {
                    let amount = tape.dot(&walker.chances, &amounts.standing);
                    *total = tape.times(*weight, amount);
                }
                walker
                    .chances
                    .iter_mut()
                    .zip(&group.is_moving)
                    .filter(|(_, is_moving)| !**is_moving)
                    .for_each(|(chance, _)| *chance = Wire::ZERO);
                latest.extend(&walker.totals);
                own.push(walker);
            }
            walkers.push(own);
        }
        let squares = groups.iter().map(|_| Squares::default()).collect();
        Ok(Self { walks, source, query, payer, tape, budget, walkers, step: 0, rows: None, squares, latest })
    }

    pub(super) fn run(mut self, purpose: Purpose) -> Attempt<Traced> {
        let of_weights =
            self.query.weights.as_ref().map(|weights| vec![weights.len().saturating_sub(1) as u128]);
        let steps = self.query.steps.as_ref().map(crate::Steps::sorted).or(of_weights);
        let (observations, depth) = match (steps, &self.query.time) {
            (Some(steps), _) => {
                let observations =
                    steps.iter().map(|&step| self.at_step(step as u64)).collect::<Attempt<_>>()?;
                (observations, self.step as f64)
            }
            (None, Some(times)) => self.at_times(&times.sorted(), purpose)?,
            (None, None) => (vec![self.for_ever()?], self.step as f64 + self.walks.states.len() as f64),
        };
        let is_truncated = self.query.time.is_some();
        Ok(Traced { outputs: self.outputs(&observations), depth, is_truncated })
    }

    /// The last pivot of `g I - P` in each class that a walker can get to. With rates it is `log(g) I - Q`.
    pub(super) fn last_pivots(mut self, growth: Wire) -> Attempt<Traced> {
        self.go_to(self.steady_from())?;
        let shift = match self.walks.states.is_continuous {
            true => self.tape.apply(Op::Log, growth),
            false => self.tape.minus(growth, Wire::ONE),
        };
        let budget = self.budget;
        let mut outputs = Vec::new();
        let work = |_, step: Step, _: (&[Wire], &[Wire]), walkers: &mut [Walker], tape: &mut Tape| {
            outputs.extend(
                last_pivots(step, &reached(step, walkers), shift, tape, budget)?.into_iter().map(Some),
            );
            Ok(())
        };
        self.for_each_group(work, 0)?;
        Ok(Traced { outputs, depth: self.walks.states.len() as f64, is_truncated: false })
    }

    /// The step from which nothing changes.
    fn steady_from(&self) -> u64 {
        self.source.last_change(u64::MAX).max(self.payer.last_change(u64::MAX, self.source))
    }

    fn load_rows(&mut self) {
        let change = self.source.last_change(self.step);
        if self.rows.as_ref().is_none_or(|(known, _)| *known != change) {
            self.rows = Some((change, self.source.moves(change, self.tape)));
        }
    }

    /// Calls `work` for each group with its position, the step that comes next, its discounts and its walkers.
    fn for_each_group(
        &mut self,
        mut work: impl FnMut(usize, Step, (&[Wire], &[Wire]), &mut [Walker], &mut Tape) -> Attempt<()>,
        payments_at: u64,
    ) -> Attempt<()> {
        self.load_rows();
        let (_, rows) = self.rows.as_ref().expect("they have been loaded");
        for (position, (group, walkers)) in self.walks.groups.iter().zip(&mut self.walkers).enumerate() {
            let payments = &self.payer.at(payments_at, group, self.source, self.tape);
            let step = Step { states: &self.walks.states, rows, is_moving: &group.is_moving, payments };
            let (rates, factors) = self.payer.discounts(group);
            work(position, step, (&rates, &factors), walkers, self.tape)?;
            self.tape.reserve(0.0, self.budget)?;
        }
        Ok(())
    }

    fn take_step(&mut self) -> Attempt<()> {
        let mut latest = vec![Vec::new(); self.walks.starts.len()];
        let work =
            |_, step: Step, (_, factors): (&[Wire], &[Wire]), walkers: &mut [Walker], tape: &mut Tape| {
                for (walker, latest) in walkers.iter_mut().zip(&mut latest) {
                    let (next, paid) = step.take(&walker.chances, tape);
                    walker.go_on(next, &paid, factors, tape);
                    latest.extend(paid);
                }
                Ok(())
            };
        self.for_each_group(work, self.step)?;
        self.latest = latest;
        self.step += 1;
        Ok(())
    }

    fn go_to(&mut self, end: u64) -> Attempt<()> {
        let changing = self.steady_from().min(end);
        self.tape.reserve(changing.saturating_sub(self.step) as f64, self.budget)?;
        while self.step < changing {
            self.take_step()?;
        }
        if let Some(count @ 1..) = end.checked_sub(self.step) {
            let budget = self.budget;
            let mut squares = std::mem::take(&mut self.squares);
            let work = |group: usize,
                        step: Step,
                        (_, factors): (&[Wire], &[Wire]),
                        walkers: &mut [Walker],
                        tape: &mut Tape| {
                squares[group].go(step, factors, count, walkers, tape, budget)
            };
            self.for_each_group(work, self.step)?;
            self.squares = squares;
            self.step = end;
        }
        Ok(())
    }

    fn snapshot(&mut self) -> Snapshot {
        let mut snapshot = vec![Vec::new(); self.walks.starts.len()];
        for (group, walkers) in self.walks.groups.iter().zip(&self.walkers) {
            for (walker, values) in walkers.iter().zip(&mut snapshot) {
                values.extend(group.readings.iter().zip(&walker.totals).map(|((reading, _), &total)| {
                    match reading {
                        Reading::Standing(entries) => self.tape.dot(&walker.chances, entries),
                        _ => total,
                    }
                }));
            }
        }
        snapshot
    }

    fn at_step(&mut self, step: u64) -> Attempt<Observation> {
        let mut earlier = Vec::new();
        if step > 0 && (self.query.hazard || self.query.variant.first) {
            self.go_to(step - 1)?;
            earlier = self.snapshot();
            self.take_step()?;
        }
        self.go_to(step)?;
        Ok(Observation { values: self.snapshot(), latest: self.latest.clone(), earlier })
    }

    /// With the mean number of moves until the last.
    fn at_times(
        &mut self,
        times: &[Number],
        Purpose { headroom, bits, .. }: Purpose,
    ) -> Attempt<(Vec<Observation>, f64)> {
        // Each stretch of time, and the most that it may be. Equal ones have one wire, and so share their work.
        let mut stretches: Vec<(Wire, f64)> = Vec::new();
        if let Some(time) = self.source.time(self.tape) {
            let longest = headroom * self.tape.doubles()[time.index()];
            let limit = self.tape.exact(Ratio::try_from(longest).unwrap_or_default());
            let room = self.tape.minus(limit, time);
            self.tape.checks.push(room);
            stretches.push((time, longest));
        } else {
            let earlier = std::iter::once(&Number::ZERO).chain(times);
            let gaps = Vec::from_iter(times.iter().zip(earlier).map(|(time, earlier)| time - earlier));
            for same in gaps.chunk_by(Number::eq) {
                stretches.extend(std::iter::repeat_n(
                    (self.tape.exact(same[0].ratio()), same[0].to_f64()),
                    same.len(),
                ));
            }
        }
        // For each group and time, the walkers then and what they are paid in a unit of time.
        let mut history = Vec::new();
        let mut fastest = 0.0f64;
        let budget = self.budget;
        let has_hazard = self.query.hazard;
        let work = |_,
                    step: Step,
                    (rates, _): (&[Wire], &[Wire]),
                    walkers: &mut [Walker],
                    tape: &mut Tape| {
            let mut flow = Flow::new(step, rates, headroom, bits, tape)?;
            fastest = fastest.max(flow.fastest);
            let mut own = Vec::new();
            for &(stretch, longest) in &stretches {
                flow.go(stretch, longest, walkers, tape, budget)?;
                let paying = Vec::from_iter(
                    walkers.iter().filter(|_| has_hazard).map(|walker| step.take(&walker.chances, tape).1),
                );
                own.push((walkers.to_vec(), paying));
            }
            history.push(own.into_iter());
            Ok(())
        };
        self.for_each_group(work, 0)?;
        let mut observations = Vec::new();
        for _ in &stretches {
            let (walkers, mut paying): (_, Vec<_>) = history.iter_mut().filter_map(Iterator::next).unzip();
            self.walkers = walkers;
            let values = self.snapshot();
            observations.push(Observation {
                earlier: values.clone(),
                values,
                latest: paying.pop().unwrap_or_default(),
            });
        }
        Ok((observations, fastest * stretches.iter().map(|(_, longest)| longest).sum::<f64>()))
    }

    fn for_ever(&mut self) -> Attempt<Observation> {
        self.go_to(self.steady_from())?;
        let Self { walks, budget, step: begun, .. } = *self;
        let mut values = vec![Vec::new(); walks.starts.len()];
        let work = |position: usize,
                    step: Step,
                    (rates, _): (&[Wire], &[Wire]),
                    walkers: &mut [Walker],
                    tape: &mut Tape| {
            let readings = &walks.groups[position].readings;
            let is_reached = reached(step, walkers);
            // The readings that have one discount share their visits.
            for rate in (0..rates.len())
                .filter(|&reading| !rates[..reading].contains(&rates[reading]))
                .map(|reading| rates[reading])
            {
                let factors = Factors::new(&[], step, &is_reached, rate, tape, budget)?;
                let tail = Tail { step, factors, rate, begun };
                for walker in walkers.iter_mut() {
                    tail.add_to(walker, readings, rates, tape);
                    tape.reserve(0.0, budget)?;
                }
            }
            walkers.iter().zip(&mut values).for_each(|(walker, values)| values.extend(&walker.totals));
            Ok(())
        };
        // Only a reward depends on the step. The orders of the other readings are counted by solving again.
        self.for_each_group(work, if self.query.question == Question::Reward { begun } else { 0 })?;
        Ok(Observation { values, latest: Vec::new(), earlier: Vec::new() })
    }

    fn outputs(&mut self, observations: &[Observation]) -> Vec<Option<Wire>> {
        let Self { query, walks, .. } = *self;
        let mut values = Vec::new();
        let mut hazards = Vec::new();
        for start in 0..walks.starts.len() {
            for Observation { values: read, latest, earlier } in observations {
                match query.question {
                    Question::Lifetime => {
                        values.extend(statistics(query, &read[start], walks.states.is_continuous, self.tape))
                    }
                    Question::At if query.variant.first => values.push(Some(latest[start][0])),
                    Question::Survive => values.push(Some(read[start][0])),
                    _ => values.extend(read[start].iter().copied().map(Some)),
                }
                if query.hazard {
                    let at_risk = earlier.get(start).map_or(Wire::ONE, |earlier| earlier[0]);
                    hazards.push(Some(self.tape.circuit.apply(Op::Over, latest[start][1], at_risk)));
                }
            }
        }
        values.iter_mut().flatten().for_each(|value| *value = self.tape.times(walks.heads, *value));
        values.extend(hazards);
        values
    }
}
