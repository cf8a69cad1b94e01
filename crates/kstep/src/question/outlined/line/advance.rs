//! A walker whose moves only advance.
//!
//! The line is cut wherever its cells change in kind. Let `p_j` be the chance of first landing j cells past a cut, and u
//! the renewal sequence of the moves. Up to the next cut, the walker lands c cells on with the chance
//!
//! ```text
//! sum over j of p_j u_(c-j),
//! ```
//!
//! and the last few of those give the next p. Nothing is subtracted.

use super::Life;
use crate::lattice::line::Renewal;
use crate::lattice::{Cuboid, Span};
use crate::matrix::{Block, Vectors};
use crate::number::{Ratio, Scalar};
use crate::operator::Operator;
use crate::plan::Planner;
use crate::problem::{Function, Problem};
use crate::question::context::evaluate;
use crate::question::outlined::room::obstacles;
use crate::ring::{Attempt, Failure};
use crate::walk::outline::Outline;

struct Advance {
    /// f, from the shortest move on.
    moves: Vec<Scalar>,
    countdown: Operator,
}

impl Advance {
    /// `u_n`, or the sum of those before it, for the n that end at one. Below 0 it is zero.
    fn sequence(
        &self,
        last: i128,
        count: usize,
        is_summed: bool,
        planner: &mut Planner,
    ) -> Attempt<Vec<Scalar>> {
        let steps =
            Vec::from_iter((last + 1 - count as i128..=last).filter_map(|step| u128::try_from(step).ok()));
        let function = if is_summed { Function::Sum(&steps) } else { Function::Power(&steps) };
        let first = &Block::from(Vectors::units([0].into_iter()));
        let found =
            evaluate(planner, Problem { operator: &self.countdown, left: first, right: first, function })?;
        Ok(std::iter::repeat_n(planner.system.zero(), count - steps.len()).chain(found.values()).collect())
    }

    /// The landings within so many cells.
    fn landings(&self, pending: &[Scalar], cells: i128, planner: &mut Planner) -> Attempt<Scalar> {
        let sums = self.sequence(cells, pending.len(), true, planner)?;
        Ok(dot(pending.iter(), sums.iter().rev(), planner))
    }

    /// The next p, after so many open cells.
    fn across(&self, pending: &[Scalar], cells: i128, planner: &mut Planner) -> Attempt<Vec<Scalar>> {
        let longest = pending.len();
        let mut falling = self.sequence(cells - 1, 2 * longest, false, planner)?;
        falling.reverse();
        let last_cells =
            Vec::from_iter((0..longest).map(|back| dot(pending.iter(), falling[back..].iter(), planner)));
        let landing = |past: usize| {
            let jumped = usize::try_from(cells + past as i128).ok().and_then(|index| pending.get(index));
            dot(last_cells.iter(), self.moves[past..].iter(), planner)
                .plus(jumped.unwrap_or(&planner.system.zero()))
        };
        Ok((0..longest).map(landing).collect())
    }
}

fn dot<'a>(
    a: impl Iterator<Item = &'a Scalar>,
    b: impl Iterator<Item = &'a Scalar>,
    planner: &Planner,
) -> Scalar {
    a.zip(b)
        .filter(|(a, b)| !a.is_zero() && !b.is_zero())
        .fold(planner.system.zero(), |sum, (a, b)| sum.plus(&a.times(b)))
}

/// The stretches from the start on whose cells are alike. The last has no end.
fn stretches(outline: &Outline) -> Vec<Span> {
    let spans = obstacles(outline, true).chain([&outline.whole]).map(|cuboid| cuboid[0]);
    let cuts = spans
        .flat_map(|span| [span.first, span.last + 1])
        .filter(|&cut| cut > 0 && Span::point(cut).has_last());
    let mut cuts = Vec::from_iter(cuts.chain([0, Span::ENDLESS + 1]));
    cuts.sort_unstable();
    cuts.dedup();
    cuts.windows(2).map(|ends| Span { first: ends[0], last: ends[1] - 1 }).collect()
}

pub(super) fn life(
    outline: &Outline,
    ends_at_target: bool,
    wants_visits: bool,
    planner: &mut Planner,
) -> Attempt<Life> {
    let lattice = &outline.lattice;
    let stays = lattice.weight_of(|step| step == 0);
    let can_fail = outline.whole[0].has_last() || !outline.blocked.is_empty();
    if lattice.reach(0).first < 0 || stays >= Ratio::ONE {
        return Err(Failure::Declined("the moves must only advance"));
    } else if can_fail && (outline.wraps || !outline.failure_ends()) {
        return Err(Failure::Declined("a move that fails does not end the walk"));
    }
    let visits_a_landing = Ratio::ONE / (Ratio::ONE - stays);
    let renewal = Renewal::of_landings(lattice, &visits_a_landing);
    let system = planner.system;
    let moves =
        renewal.weights().iter().map(|weight| system.scalar(weight)).collect::<Result<Vec<_>, _>>()?;
    let advance = Advance { countdown: renewal.countdown(), moves };
    let stretches = stretches(outline);

    let mut life = Life { ends: Vec::new(), escapes: system.zero(), visits: None };
    let mut landings = system.zero();
    let mut pending = vec![system.zero(); advance.moves.len()];
    pending[0] = system.scalar(&Ratio::ONE)?;
    planner.in_system(system.finer(1.0 / stretches.len() as f64), |planner| {
        for (index, &stretch) in stretches.iter().enumerate() {
            let cuboid = Cuboid::from_iter([stretch]);
            let fails =
                !outline.whole[0].holds(Span::point(stretch.first)) || cuboid.meets_any(&outline.blocked);
            let is_visited =
                |stretch: &Span| ends_at_target || Cuboid::from_iter([*stretch]).meets_any(&outline.target);
            if outline.is_counted && !stretches[index..].iter().any(is_visited) {
                break;
            } else if fails
                || obstacles(outline, ends_at_target).any(|obstacle| !obstacle.meet(&cuboid).is_empty())
            {
                let longest = pending.len();
                let stopped = pending.drain(..stretch.len().min(longest as i128) as usize);
                life.ends.extend((stretch.first..).map(Span::point).zip(stopped));
                pending.resize(longest, system.zero());
            } else if stretch.has_last() {
                if wants_visits && is_visited(&stretch) {
                    landings = landings.plus(&advance.landings(&pending, stretch.len(), planner)?);
                }
                pending = advance.across(&pending, stretch.len(), planner)?;
            } else {
                life.escapes = pending.iter().fold(system.zero(), |sum, chance| sum.plus(chance));
                if is_visited(&stretch) && !life.escapes.is_zero() {
                    landings = Scalar::INFINITY;
                }
            }
        }
        Attempt::Ok(())
    })?;
    Ok(Life { visits: Some(landings.times(&system.scalar(&visits_a_landing)?)), ..life })
}
