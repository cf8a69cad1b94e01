//! `lump`: the coarsest strong lumping that keeps the target, the lost states and the rest apart.
//!
//! States are in one class if they have the same chance of entering each class (Kemeny and Snell, 1960).
//! A board is first folded to its orbits, which such classes are made of.

use dashu_int::UBig;

use super::context::Context;
use crate::answer::{Body, Lumping, Object, Role, Stage};
use crate::matrix::{OUT, Sparse, Vectors, members};
use crate::model::Naming;
use crate::number::Ratio;
use crate::plan::Planner;
use crate::reduce::{LUMPED, Orbits, coarsest_classes, first_members};
use crate::walk::Leak;
use crate::{Result, input_error};

pub(super) fn answer(context: &Context, planner: &mut Planner) -> Result<Body> {
    let Context { walk, budget, .. } = context;
    let began = budget.elapsed();
    let target = context.target()?;
    if walk.operator.varies_in_time() || walk.space.splits_states() {
        return Err(input_error!(
            "`chain`: the chain varies in time, or with the time in a state, so its states have no classes that hold at every step; lump one step's table"
        ));
    }
    let role = |state: usize| match &target {
        _ if !context.alive.live[state] => Role::Lost,
        Some(target) if target[state] => Role::Target,
        _ => Role::Other,
    };
    let orbits = Orbits::of(&walk.operator, || as_vector(walk.open(), role).into(), budget)?;
    let matrix = orbits.quotient(&walk.operator, budget)?;
    let state_of_orbit = Vec::from_iter(first_members(&orbits.of_state));
    let moving: Vec<bool> = state_of_orbit.iter().map(|&state| context.alive.live[state]).collect();
    let roles: Vec<u32> = state_of_orbit
        .iter()
        .map(|&state| if walk.open()[state] { role(state) as u32 } else { OUT })
        .collect();
    let class_of_orbit = coarsest_classes(&matrix, &moving, &roles, budget)?;
    let classes =
        Classes { first_orbits: first_members(&class_of_orbit).collect(), of_orbit: class_of_orbit, orbits };

    let first_states = classes.first_orbits.iter().map(|&orbit| state_of_orbit[orbit]);
    let mut examples = Vec::with_capacity(classes.len() * walk.naming.width());
    first_states.clone().for_each(|state| walk.space.push_key(state, &mut examples));
    let between = classes.between(matrix);
    let lumping = Lumping {
        rate: walk.operator.rate().cloned(),
        naming: walk.naming.clone(),
        examples,
        roles: first_states.map(role).collect(),
        probabilities: if walk.rates.is_some() { between.jumps(&vec![true; classes.len()]) } else { between },
        counts: classes.counts(context, &moving)?,
        sizes: classes.sizes(context),
    };
    planner.stages.push(Stage {
        reductions: vec![(LUMPED, classes.len())],
        method: "refinement",
        arithmetic: "exact weights",
        why: "it finds the coarsest classes",
        seconds: budget.elapsed() - began,
        ..Stage::default()
    });
    Ok(Body::with_object(context.table_of_entries(None, Vec::new()), Object::Lumping(lumping)))
}

/// A vector with one value for each role.
fn as_vector(states: &[bool], role: impl Fn(usize) -> Role) -> Vectors {
    let mut vector = Vectors::new();
    for state in members(states).filter(|&state| role(state) != Role::Other) {
        vector.push(state, Ratio::from(1 + role(state) as u8));
    }
    vector.end();
    vector
}

struct Classes {
    orbits: Orbits,
    of_orbit: Vec<u32>,
    first_orbits: Vec<usize>,
}

impl Classes {
    fn len(&self) -> usize {
        self.first_orbits.len()
    }

    /// The matrix between the classes, from that between the orbits.
    fn between(&self, matrix: Sparse) -> Sparse {
        if self.len() == matrix.size() {
            matrix
        } else {
            matrix.mapped(self.first_orbits.iter().copied(), &self.of_orbit)
        }
    }

    /// How many of the user's states each one has.
    fn sizes(&self, context: &Context) -> Vec<UBig> {
        let mut sizes = vec![UBig::ZERO; self.len()];
        for state in members(context.walk.open()) {
            sizes[self.of_orbit[self.orbits.of_state[state] as usize] as usize] +=
                context.walk.space.size(state);
        }
        sizes
    }

    /// For a piece, the numbers of moves between the classes, if they are the same from every member.
    fn counts(&self, context: &Context, moving: &[bool]) -> Result<Option<Sparse>> {
        if matches!(context.walk.naming, Naming::States(_)) || context.walk.leak == Leak::InPlace {
            return Ok(None);
        }
        let counting = context.counting_walk()?.operator;
        if counting.has_unequal_moves() {
            return Ok(None);
        }
        let into_classes =
            self.orbits.quotient(&counting, context.budget)?.mapped(0..self.of_orbit.len(), &self.of_orbit);
        let values = into_classes.values.ratios();
        let row = |orbit: usize| into_classes.row(orbit).map(|(class, id)| (class, &values[id as usize]));
        let agrees = |orbit: usize| row(orbit).eq(row(self.first_orbits[self.of_orbit[orbit] as usize]));
        let same_columns = Vec::from_iter(0..self.len() as u32);
        Ok(members(moving)
            .all(agrees)
            .then(|| into_classes.mapped(self.first_orbits.iter().copied(), &same_columns)))
    }
}
