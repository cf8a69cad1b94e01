//! The derivatives by every entry of a large table at once, from one solve forward and one backward.
//!
//! A reading is `u f(d P) b` with `b_i = r_i + sum_j P_ij (m_ij + a_j)`, for amounts r on standing, m on moving and a on
//! arriving. With the distributions x and the values y of what is still to come,
//!
//! ```text
//! over all time   dV/dP_ij = x_i (m_ij + a_j + d y_j),               x = u N,  y = N b
//! over K steps    the sum of that over x_t and y_(K-1-t)
//! in the long run dV/dP_ij = pi_i h_j,                               h = the bias (Schweitzer, 1968)
//! ```
//!
//! With rates, P is the uniformised chain. Gains and losses are solved for apart, so no vector is negative.

use rustc_hash::FxHashMap;

use super::FINEST_IN_DOUBLES;
use super::chain_rule::Evaluation;
use super::goal::Derivatives;
use super::gradient::Gradient;
use super::products::{NOT_PLAIN, Products};
use crate::budget::Budget;
use crate::formula::Wire;
use crate::matrix::{Block, OUT, Sparse, Vectors, members};
use crate::number::{NumberSystem, Ratio};
use crate::plan::Planner;
use crate::question::discounted;
use crate::ring::Attempt;
use crate::study::trace::{Group, Payment, Reading, Walks};
use crate::{Query, Question, Result};

/// A chain that never changes, and the question about it.
pub(super) struct Adjoint<'a> {
    pub query: &'a Query,
    pub walks: &'a Walks,
    /// The probabilities, or the rates.
    pub matrix: &'a Sparse,
    /// For each group and reading.
    pub payments: &'a [Vec<Vec<Payment>>],
    /// The values of their wires.
    pub amounts: &'a Evaluation<'a>,
    pub budget: &'a Budget,
}

/// One reading in exact numbers.
#[derive(Default)]
struct Linear {
    standing: Vec<(u32, Ratio)>,
    arriving: FxHashMap<u32, Ratio>,
    /// A move to [`OUT`] stands for any.
    moving: FxHashMap<[u32; 2], Ratio>,
    at_end: Vec<(u32, Ratio)>,
}

impl Adjoint<'_> {
    /// Its rows are the cells of the question, and its parameters the entries at some `positions` of the matrix.
    pub(super) fn derivatives(
        &self,
        positions: &[usize],
        wanted: &[usize],
        system: NumberSystem,
    ) -> Attempt<Derivatives> {
        let query = self.query;
        let is_plain =
            query.time.is_none() && query.given.is_none() && !query.variant.first && query.stat.is_none();
        if !is_plain
            || query.question == Question::Fate && query.steps.is_none() && self.has_closed_classes()?
        {
            return Err(NOT_PLAIN);
        }
        let steps =
            query.steps.as_ref().map_or(vec![None], |steps| steps.sorted().into_iter().map(Some).collect());
        let readings =
            Vec::from_iter(self.walks.groups.iter().zip(self.payments).flat_map(|(group, payments)| {
                group
                    .readings
                    .iter()
                    .zip(payments)
                    .map(move |((reading, _), payments)| (group, reading, payments))
            }));
        let mut planner = Planner::new(&Query::new(query.question), system, self.budget);
        let heads = system.scalar(&if query.question.spec().adds_up {
            self.walks.resolved.heads.clone()
        } else {
            Ratio::ONE
        })?;
        let may_use_doubles =
            matches!(system, NumberSystem::Float(tolerance) if tolerance > FINEST_IN_DOUBLES);
        let mut derivatives = Vec::new();
        for &cell in wanted {
            self.budget.tick(derivatives.len() as f64 / wanted.len() as f64)?;
            let (group, reading, payments) = readings[cell % readings.len()];
            let start =
                Block::Listed(self.walks.resolved.starts.clone()).pick(cell / readings.len() / steps.len());
            let gradient = self.gradient(
                &mut planner,
                group,
                reading,
                payments,
                &start,
                steps[cell / readings.len() % steps.len()],
            )?;
            derivatives.push(gradient.by_moves(positions, &heads, may_use_doubles)?);
        }
        Ok(derivatives)
    }

    fn has_closed_classes(&self) -> Result<bool> {
        Ok(!self.walks.resolved.alive.closed_classes(self.budget)?.is_empty())
    }

    fn linear(&self, reading: &Reading, payments: &[Payment]) -> Attempt<Linear> {
        let ratio = |wire: Wire| {
            self.amounts.value(wire).as_ref().ok().and_then(|value| value.ratio()).ok_or(NOT_PLAIN)
        };
        let mut linear = Linear::default();
        if let Reading::Standing(entries) = reading {
            linear.at_end =
                entries.iter().map(|&(state, value)| Ok((state, ratio(value)?))).collect::<Attempt<_>>()?;
        }
        for Payment { weight, amounts, is_on_arrival } in payments {
            let weight = ratio(*weight)?;
            for &(state, amount) in &amounts.standing {
                let amount = ratio(amount)? * &weight;
                match is_on_arrival {
                    true => {
                        *linear
                            .arriving
                            .entry(if state as usize == self.matrix.size() { OUT } else { state })
                            .or_default() += amount
                    }
                    false => linear.standing.push((state, amount)),
                }
            }
            for &(from, to, amount) in &amounts.moving {
                *linear.moving.entry([from, to.unwrap_or(OUT)]).or_default() += ratio(amount)? * &weight;
            }
        }
        Ok(linear)
    }

    /// Each entry that pays, by its position and row, with `m_ij + a_j`.
    fn paying_entries(&self, linear: &Linear, live: &[bool]) -> Vec<(usize, u32, Ratio)> {
        let mut paying = Vec::new();
        for from in members(live).take_while(|_| !linear.arriving.is_empty() || !linear.moving.is_empty()) {
            for (position, &to) in self.matrix.span(from).zip(self.matrix.targets(from)) {
                let any = linear.moving.get(&[from as u32, OUT]).filter(|_| to != OUT);
                let amounts = [linear.arriving.get(&to), linear.moving.get(&[from as u32, to]), any]
                    .into_iter()
                    .flatten();
                paying.extend(
                    amounts
                        .cloned()
                        .reduce(|sum, amount| sum + amount)
                        .map(|amount| (position, from as u32, amount)),
                );
            }
        }
        paying
    }

    fn gradient<'a>(
        &'a self,
        planner: &mut Planner,
        group: &'a Group,
        reading: &Reading,
        payments: &[Payment],
        start: &Block,
        steps: Option<u128>,
    ) -> Attempt<Gradient<'a>> {
        let system = planner.system;
        let size = self.matrix.size();
        let alive = self.walks.resolved.alive.restricted(group.is_moving[..size].to_vec());
        let rate = if let &Reading::Reward(kind) = reading {
            self.walks.resolved.kinds[kind].discount_rate.ratio()
        } else {
            Ratio::ZERO
        };
        let operator = &discounted(&alive, rate, system)?;
        let linear = self.linear(reading, payments)?;
        let paying = self.paying_entries(&linear, &operator.live);
        let of_entries = paying.iter().map(|(position, from, amount)| {
            (*from, self.matrix.values.ratio(self.matrix.ids[*position]) * amount)
        });
        let paid = by_sign(linear.standing.iter().cloned().chain(of_entries), &operator.live);
        let at_end = by_sign(linear.at_end.iter().cloned(), &operator.live);
        let products = match steps {
            Some(steps) => Products::over_steps(planner, operator, start, [&paid, &at_end], steps)?,
            None if self.query.question == Question::Longrun => {
                Products::in_the_long_run(planner, operator, at_end)?
            }
            None => Products::over_all_time(planner, operator, start, &paid)?,
        };

        // With rates, each of x and y counts moves, and a reward's y must be over a time too.
        let time = operator.move_time(system)?;
        let one = system.scalar(&Ratio::ONE)?;
        let (of_visits, of_products) = match time {
            Some(time) if self.query.question == Question::Longrun => (one, time),
            Some(time) => (time.clone(), time.times(&time)),
            None => (one, system.scalar(&operator.factor)?),
        };
        Ok(Gradient {
            matrix: self.matrix,
            is_continuous: operator.clock.is_some(),
            live: &group.is_moving[..size],
            products,
            paying,
            of_products,
            of_visits,
            system,
            budget: self.budget,
        })
    }
}

/// Two vectors: the gains at the live states, and the magnitudes of the losses.
fn by_sign(amounts: impl Iterator<Item = (u32, Ratio)> + Clone, live: &[bool]) -> Block {
    let mut vectors = Vectors::new();
    for is_loss in [false, true] {
        let first = vectors.entries.len();
        let own = amounts
            .clone()
            .filter(|(state, amount)| live[*state as usize] && (*amount < Ratio::ZERO) == is_loss);
        own.for_each(|(state, amount)| vectors.push(state as usize, dashu_base::Abs::abs(amount)));
        vectors.merge_from(first);
        vectors.end();
    }
    vectors.into()
}
