//! A run as plain powers `u A^k v` of a sparse matrix in 128 bits.
//!
//! A partial sum becomes a power by one more state, which pays v and is never left:
//!
//! ```text
//! u (I + A + ... + A^(k-1)) v = (u, 0) [A v; 0 1]^k (0, 1)'
//! ```

use std::rc::Rc;
use std::sync::Arc;

use crate::budget::Budget;
use crate::matrix::{OUT, Sparse, SparseBuilder, StrongComponents, Vectors, members, reached, renumber};
use crate::number::Float128;
use crate::operator::Precision;
use crate::reduce::{Reduced, compact, prune};
use crate::ring::Attempt;

/// The roundings of a weight: its own, the factor's, and their product's.
const WEIGHT_ROUNDINGS: f64 = 3.0;

/// The state and the value of each entry.
pub(super) type Probe = Vec<(u32, Float128)>;

/// A matrix with no move out of it, in which every state lies on a path from a probe to the input.
#[derive(Clone)]
pub(super) struct System {
    /// Its entries are numbers of `weights`, and it has no values of its own.
    pub pattern: Sparse,
    pub weights: Rc<[Float128]>,
    pub input: Vec<Float128>,
    pub probes: Vec<Probe>,
    /// The relative errors of a weight, and of the input and a probe together.
    pub weight_error: f64,
    pub vector_error: f64,
    /// A number that the Perron root does not pass, where the moves are probabilities.
    pub ceiling: Option<Float128>,
    /// Whether the last state is the one that makes a sum a power.
    pub is_sum: bool,
}

/// A system whose states also count the steps that are left, modulo a period. Phase 0 comes first.
pub(super) struct Lifted {
    pub system: System,
    pub period: usize,
    /// For each state, its phase times the size of the plain system, plus the state that it is a copy of.
    pub copies: Vec<u32>,
    pub states_in_phase_zero: usize,
}

/// A probe, and the phase of the steps at which it is read.
pub(super) type PhasedProbe = (u32, usize);

fn in_128_bits(vectors: &Vectors) -> Vec<Probe> {
    let values = Vec::from_iter((0..vectors.values.len() as u32).map(|id| vectors.values.float128(id)));
    let entries =
        |vector| vectors.get(vector).iter().map(|&(state, id)| (state, values[id as usize])).collect();
    (0..vectors.len()).map(entries).collect()
}

impl System {
    pub(super) fn new(reduced: &Reduced, budget: &Budget) -> Attempt<Self> {
        let mut run = prune(&reduced.expanded(Precision::Extended, budget)?.run);
        if run.operator.states < run.operator.live.len() {
            run = compact(&run);
        }
        let operator = &run.operator;
        let matrix = operator.matrix().expect("a grid has been expanded");
        let matrix = &if operator.transposed { matrix.transposed(&operator.live) } else { matrix.clone() };
        let factor = Float128::from_ratio(&operator.factor);
        let weight = |id: u32| match operator.factor.is_one() {
            true => matrix.values.float128(id),
            false => factor * matrix.values.float128(id),
        };
        let mut weights = Vec::from_iter((0..matrix.values.len() as u32).map(weight));

        let [inputs, probes] = [&run.input, &run.probes].map(|block| block.listed(&operator.live));
        let mut input = vec![Float128::ZERO; matrix.size()];
        in_128_bits(&inputs).concat().into_iter().for_each(|(state, value)| input[state as usize] = value);
        let is_sum = run.function.is_sum();
        let mut built = SparseBuilder::new();
        let mut pay = |built: &mut SparseBuilder, amount: Float128| {
            built.push(matrix.size() as u32, weights.len() as u32);
            weights.push(amount);
        };
        for (row, &value) in input.iter().enumerate() {
            matrix
                .row(row)
                .filter(|&(column, _)| column != OUT)
                .for_each(|(column, id)| built.push(column, id));
            if is_sum && !value.is_zero() {
                pay(&mut built, value);
            }
            built.starts.push(built.columns.len() as u32);
        }
        if is_sum {
            pay(&mut built, Float128::ONE);
            built.starts.push(built.columns.len() as u32);
            input.fill(Float128::ZERO);
            input.push(Float128::ONE);
        }
        let ceiling = if is_sum { factor.max(Float128::ONE) } else { factor };
        Ok(Self {
            pattern: built.finish(Arc::default()),
            weights: weights.into(),
            input,
            probes: in_128_bits(&probes),
            weight_error: matrix.values.error + WEIGHT_ROUNDINGS * Float128::ROUNDING,
            vector_error: inputs.values.error + probes.values.error + 2.0 * Float128::ROUNDING,
            ceiling: reduced.run.operator.stochastic.then_some(ceiling),
            is_sum,
        })
    }

    pub(super) fn size(&self) -> usize {
        self.input.len()
    }

    pub(super) fn components(&self) -> StrongComponents {
        StrongComponents::of(&self.pattern, &vec![true; self.size()])
    }

    /// Whether some walk can go on for ever.
    pub(super) fn has_cycle(&self) -> bool {
        let components = self.components();
        (0..components.len()).any(|component| components.has_cycle(&self.pattern, component))
    }

    pub(super) fn transposed_pattern(&self) -> Sparse {
        self.pattern.transposed(&vec![true; self.size()])
    }

    /// One entry of the product of a vector with these weights, in this pattern or its transpose.
    #[inline]
    pub(super) fn product(&self, pattern: &Sparse, row: usize, vector: &[Float128]) -> Float128 {
        Float128::dot(
            pattern.row(row).map(|(column, id)| (&self.weights[id as usize], &vector[column as usize])),
        )
    }

    /// The lifted system for some of the probes, which become its own. Every move lowers the phase by one.
    pub(super) fn lifted(&self, period: usize, probes: &[PhasedProbe]) -> Lifted {
        let size = self.size();
        let copy = |state: u32, phase: usize| (phase % period * size) as u32 + state;
        let mut built = SparseBuilder::new();
        for phase in 0..period {
            for row in 0..size {
                self.pattern
                    .row(row)
                    .for_each(|(column, id)| built.push(copy(column, phase + period - 1), id));
                built.starts.push(built.columns.len() as u32);
            }
        }
        let whole = built.finish(Arc::default());
        let entries = |&(probe, phase): &PhasedProbe| {
            self.probes[probe as usize].iter().map(move |&(state, value)| (copy(state, phase), value))
        };
        let sources = probes.iter().flat_map(entries).map(|(state, _)| state as usize);
        let reachable = reached(&whole, &vec![true; whole.size()], sources, u128::MAX);
        let targets = (0..size).filter(|&state| reachable[state] && !self.input[state].is_zero());
        let kept = reached(&whole.transposed(&reachable), &reachable, targets, u128::MAX);

        let numbers = renumber(&kept);
        let renumbered = |state: u32| Some(numbers[state as usize]).filter(|&number| number != OUT);
        let mut built = SparseBuilder::new();
        for row in members(&kept) {
            let moves = whole.row(row).filter_map(|(column, id)| Some((renumbered(column)?, id)));
            moves.for_each(|(column, id)| built.push(column, id));
            built.starts.push(built.columns.len() as u32);
        }
        let probe =
            |probe| entries(probe).filter_map(|(state, value)| Some((renumbered(state)?, value))).collect();
        let system = Self {
            pattern: built.finish(Arc::default()),
            weights: self.weights.clone(),
            input: members(&kept)
                .map(|state| self.input.get(state).copied().unwrap_or(Float128::ZERO))
                .collect(),
            probes: probes.iter().map(probe).collect(),
            ..*self
        };
        Lifted {
            system,
            period,
            copies: members(&kept).map(|state| state as u32).collect(),
            states_in_phase_zero: members(&kept[..size]).count(),
        }
    }
}
