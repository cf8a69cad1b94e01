//! The derivatives by each move of a chain to another state.

use rustc_hash::FxHashMap;

use super::adjoint::Adjoint;
use super::carried::{Carried, Enclosure};
use super::chain_rule::Evaluation;
use super::goal::{Goal, Reached};
use super::{Asked, FEW_ENTRIES, FINEST_IN_DOUBLES, Found, taped};
use crate::formula::{Quantity, Wire};
use crate::matrix::{OUT, Sparse};
use crate::number::{Float128, NumberSystem, Real, Scalar};
use crate::question::FINEST_TOLERANCE;
use crate::ring::{Attempt, Failure};
use crate::study::trace::{Change, NOT_A_SUM, Reading, TableSource, Tape, Walks, matrices, trace};
use crate::{Chain, Result};

/// A derivative has the errors of several solves.
const SHARE_OF_A_SOLVE: f64 = 0.25;
/// Unless a tolerance was given, a large table is not solved again for derivatives that cancel to within this.
const TOLERABLE: f64 = 1e-7;

/// A move between two of the user's states.
struct Move {
    ends: [u32; 2],
    /// Where it first is: its phase, and its position there.
    phase: usize,
    position: usize,
    /// Whether it always has that entry.
    is_steady: bool,
    /// Whether it is never in a row where something could give way.
    is_alone: bool,
}

fn moves(chain: &Chain, matrices: &[&Sparse]) -> Vec<Move> {
    let tunnels = chain.tunnels();
    let mut moves = Vec::new();
    for (phase, matrix) in matrices.iter().enumerate() {
        for from in 0..matrix.size() {
            let is_alone = matrix.span(from).len() == 1 && !chain.is_continuous();
            for (position, &to) in matrix.span(from).zip(matrix.targets(from)).filter(|&(_, &to)| to != OUT) {
                let ends = [from, to as usize].map(|state| tunnels.owner(state) as u32);
                moves.extend((ends[0] != ends[1]).then_some(Move {
                    ends,
                    phase,
                    position,
                    is_steady: true,
                    is_alone,
                }));
            }
        }
    }
    let entry = |one: &Move| matrices[one.phase].values.ratio(matrices[one.phase].ids[one.position]);
    moves.sort_by_key(|one| one.ends);
    moves.dedup_by(|later, first| {
        if later.ends == first.ends {
            first.is_steady &= entry(later) == entry(first);
            first.is_alone &= later.is_alone;
        }
        later.ends == first.ends
    });
    moves
}

/// The entry of each move, if it has just one.
fn entries(matrices: &[&Sparse], moves: &[Move], asked: Asked) -> Vec<Option<Scalar>> {
    let in_doubles = |matrix: &&Sparse| {
        let doubles = asked.may_use_doubles(moves.len()).then(|| matrix.values.doubles());
        doubles.filter(|doubles| doubles.error < FINEST_IN_DOUBLES / 2.0)
    };
    let doubles = Vec::from_iter(matrices.iter().map(in_doubles));
    let entry = |one: &Move| {
        let Sparse { values, ids, .. } = matrices[one.phase];
        let id = ids[one.position];
        let double = doubles[one.phase]
            .as_ref()
            .and_then(|own| Enclosure::new(own.items[id as usize], own.error).scalar());
        double.unwrap_or_else(|| match asked.is_plain_float() {
            true => Scalar::Real(Real::new(values.float128(id), Float128::ROUNDING)),
            false => values.ratio(id).into(),
        })
    };
    moves.iter().map(|one| one.is_steady.then(|| entry(one))).collect()
}

pub(super) fn find(chain: &Chain, asked: Asked) -> Result<Found> {
    let matrices = matrices(chain)?;
    let moves = moves(chain, &matrices);
    asked.reserve(moves.len())?;
    let values = entries(&matrices, &moves, asked);
    let goal = asked.goal(&values);
    let (mut reached, method) = match by_adjoints(chain, &matrices, &moves, &goal, asked) {
        Ok(reached) => (reached, "adjoint"),
        Err(Failure::Fatal(error)) => return Err(error),
        Err(Failure::Declined(_)) => {
            let reached = taped::derivatives(
                asked,
                &goal,
                &vec![Quantity::ZERO; moves.len()],
                |tape, wires, purpose| {
                    let shifts =
                        FxHashMap::from_iter(moves.iter().map(|one| one.ends).zip(wires.iter().copied()));
                    let mut source = TableSource::new(chain, Change::Shifted(shifts))?;
                    trace(&mut source, asked.query, asked.cells, purpose, tape, asked.budget)
                },
            )?;
            (reached, "chain rule")
        }
    };
    for row in &mut reached.derivatives {
        row.iter_mut()
            .zip(&moves)
            .filter(|(_, one)| one.is_alone)
            .for_each(|(derivative, _)| *derivative = None);
    }
    let states = Vec::from_iter(chain.states().map(|state| state.to_string()));
    let name = |&Move { ends: [from, to], .. }: &Move| {
        [&states[from as usize], " -> ", &states[to as usize]].concat()
    };
    Ok(Found { names: moves.iter().map(name).collect(), values, reached, ends: Vec::new(), method })
}

fn by_adjoints(
    chain: &Chain,
    matrices: &[&Sparse],
    moves: &[Move],
    goal: &Goal,
    asked: Asked,
) -> Attempt<Reached> {
    const CHANGES: Failure = Failure::Declined("the chain or what it pays changes");
    let Asked { query, budget, root: None, .. } = asked else { return Err(Failure::Declined(NOT_A_SUM)) };
    let (&[matrix], 0, true) = (
        matrices,
        chain.tunnels().depth,
        goal.tolerance().is_none_or(|tolerance| tolerance > FINEST_TOLERANCE * 1e3),
    ) else {
        return Err(CHANGES);
    };
    let mut tape = Tape::new(usize::MAX);
    let mut source = TableSource::new(chain, Change::Shifted(FxHashMap::default()))?;
    let walks = &Walks::new(&mut source, query, asked.cells, &mut tape, budget)?;
    let payments = &walks.steady_payments(&mut source, query, &mut tape).ok_or(CHANGES)?;
    let at_end =
        walks.groups.iter().flat_map(|group| &group.readings).flat_map(|(reading, _)| {
            if let Reading::Standing(entries) = reading { &entries[..] } else { &[] }
        });
    let mut wires: Vec<Wire> = at_end.map(|&(_, value)| value).collect();
    for payment in payments.iter().flatten().flatten() {
        wires.extend(payment.amounts.standing.iter().map(|&(_, amount)| amount).chain([payment.weight]));
        wires.extend(payment.amounts.moving.iter().map(|&(.., amount)| amount));
    }
    let amounts = &Evaluation::new(&tape.circuit, &[], &wires, None, budget)?;
    let adjoint = Adjoint { query, walks, matrix, payments, amounts, budget };

    let positions = Vec::from_iter(moves.iter().map(|one| one.position));
    let finite = Vec::from_iter((0..asked.rows.len()).filter(|&row| !asked.values[row].is_infinite()));
    let cells = Vec::from_iter(finite.iter().map(|&row| asked.rows[row]));
    let is_cheap = matrix.ids.len().saturating_mul(cells.len()) <= FEW_ENTRIES;
    // A small chain loses no time by starting with all the digits.
    let mut tolerance =
        goal.tolerance().map(|allowed| if is_cheap { FINEST_TOLERANCE } else { allowed * SHARE_OF_A_SOLVE });
    loop {
        let system = tolerance.map_or(NumberSystem::Exact, NumberSystem::Float);
        let mut found = adjoint.derivatives(&positions, &cells, system)?.into_iter();
        let of_row =
            |value: &Scalar| if value.is_infinite() { Some(vec![None; moves.len()]) } else { found.next() };
        let derivatives = asked.values.iter().filter_map(of_row).collect();
        let [_, log10_error] = goal.worst(&derivatives);
        let error = 10f64.powf(log10_error);
        let will_do = goal.allows(log10_error)
            || !is_cheap && query.tol.is_none() && query.digits.is_none() && error <= TOLERABLE;
        let Some((last, allowed)) = tolerance.zip(goal.tolerance()).filter(|_| !will_do) else {
            return Ok(Reached { derivatives, log10_error, is_estimated: false });
        };
        tolerance = (last > FINEST_TOLERANCE)
            .then(|| (last * SHARE_OF_A_SOLVE * allowed / error).max(FINEST_TOLERANCE));
    }
}
