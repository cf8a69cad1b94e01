//! The derivatives by each move of a chain to another state.

use rustc_hash::FxHashMap;

use super::adjoint::Adjoint;
use super::chain_rule::Evaluation;
use super::goal::{Derivatives, Goal};
use super::{Asked, Found, taped};
use crate::formula::{Quantity, Wire};
use crate::matrix::{OUT, Sparse};
use crate::number::{Float128, NumberSystem, Real, Scalar};
use crate::question::FINEST_TOLERANCE;
use crate::ring::{Attempt, Failure};
use crate::study::trace::{Change, Reading, TableSource, Tape, Walks, matrices};
use crate::{Chain, Numbers, Result, limit_error};

/// With up to so many entries in all its rows, an adjoint is found in 128 bits at once.
const FEW_ENTRIES: usize = 5000;
/// A derivative has the errors of several solves.
const SHARE_OF_A_SOLVE: f64 = 0.25;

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

pub(super) fn find(chain: &Chain, asked: Asked) -> Result<Found> {
    let matrices = matrices(chain)?;
    let moves = moves(chain, &matrices);
    asked.reserve(moves.len())?;
    let is_plain_float = asked.query.numbers != Numbers::Exact && asked.query.digits.is_none();
    let entry = |one: &Move| {
        let Sparse { values, ids, .. } = matrices[one.phase];
        let id = ids[one.position];
        one.is_steady.then(|| {
            if is_plain_float {
                Scalar::Real(Real::new(values.float128(id), Float128::ROUNDING))
            } else {
                values.ratio(id).into()
            }
        })
    };
    let values = Vec::from_iter(moves.iter().map(entry));
    let goal = asked.goal(&values);
    let (mut derivatives, method, is_estimated) = match by_adjoints(chain, &matrices, &moves, &goal, asked) {
        Ok(derivatives) => (derivatives, "adjoint", false),
        Err(Failure::Fatal(error)) => return Err(error),
        Err(Failure::Declined(_)) => {
            let (derivatives, is_estimated) = taped::derivatives(
                asked,
                &goal,
                &vec![Quantity::ZERO; moves.len()],
                |tape, wires, purpose| {
                    let shifts =
                        FxHashMap::from_iter(moves.iter().map(|one| one.ends).zip(wires.iter().copied()));
                    let mut source = TableSource::new(chain, Change::Shifted(shifts))?;
                    Walks::new(&mut source, asked.query, asked.cells, tape, asked.budget)?.trace(
                        &mut source,
                        asked.query,
                        purpose,
                        tape,
                        asked.budget,
                    )
                },
            )?;
            (derivatives, "chain rule", is_estimated)
        }
    };
    for row in &mut derivatives {
        row.iter_mut()
            .zip(&moves)
            .filter(|(_, one)| one.is_alone)
            .for_each(|(derivative, _)| *derivative = None);
    }
    let name = |one: &Move| {
        one.ends.map(|state| chain.0.names.state(state as usize)).map(|state| state.to_string()).join(" -> ")
    };
    Ok(Found {
        names: moves.iter().map(name).collect(),
        values,
        derivatives,
        ends: Vec::new(),
        method,
        is_estimated,
    })
}

fn by_adjoints(
    chain: &Chain,
    matrices: &[&Sparse],
    moves: &[Move],
    goal: &Goal,
    asked: Asked,
) -> Attempt<Derivatives> {
    const CHANGES: Failure = Failure::Declined("the chain or what it pays changes");
    let Asked { query, budget, .. } = asked;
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
    let floats = goal
        .tolerance()
        .map(|tolerance| [(tolerance * SHARE_OF_A_SOLVE).max(FINEST_TOLERANCE), FINEST_TOLERANCE]);
    let is_cheap = matrix.ids.len().saturating_mul(cells.len()) <= FEW_ENTRIES;
    let systems = floats.into_iter().flatten().map(NumberSystem::Float).chain([NumberSystem::Exact]);
    // A small chain loses no time by starting with all the digits.
    for system in systems.skip(usize::from(is_cheap && floats.is_some())) {
        let mut derivatives = vec![vec![None; moves.len()]; asked.rows.len()];
        finite
            .iter()
            .zip(adjoint.derivatives(&positions, &cells, system)?)
            .for_each(|(&row, own)| derivatives[row] = own);
        if goal.is_met(&derivatives)[1] {
            return Ok(derivatives);
        }
    }
    Err(limit_error!("the derivatives cancel too far to meet `tol`; loosen it").into())
}
