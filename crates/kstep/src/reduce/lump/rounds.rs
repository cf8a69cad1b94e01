//! Refining every class at once, in rounds. A round is one pass over the rows and needs no
//! transpose. It pays where rows are long, since such chains mostly settle within a few.

use rustc_hash::FxHashMap;

use super::signature::{Comparer, Weighted, key};
use crate::Result;
use crate::budget::Budget;
use crate::matrix::OUT;

/// With fewer entries a state, a chain is likely to be too deep for rounds.
const LEAST_ROW: usize = 6;
/// About as many rounds as cost one refinement by splitters.
const MOST_ROUNDS: usize = 16;

/// Splits `classes` as far as some rounds can, and tells whether that finished them. States are
/// parted only if their hashes differ, which proves that they are not interchangeable.
pub(super) fn refine(graph: Weighted, classes: &mut [u32], budget: &Budget) -> Result<bool> {
    let present: Vec<u32> =
        (0..classes.len() as u32).filter(|&state| classes[state as usize] != OUT).collect();
    let entries: usize = present.iter().map(|&state| graph.matrix.span(state as usize).len()).sum();
    if entries < LEAST_ROW * present.len() {
        return Ok(false);
    }
    let (mut keys, mut firsts, mut count) = (vec![0; classes.len()], Vec::new(), 0);
    let mut known = FxHashMap::default();
    for round in 0..MOST_ROUNDS {
        budget.tick(round as f64 / MOST_ROUNDS as f64)?;
        keys.iter_mut().zip(&*classes).for_each(|(own, &class)| *own = key(class));
        firsts.clear();
        known.clear();
        for state in present.iter().map(|&state| state as usize) {
            let signature = (classes[state], graph.hash(state, |target| keys[target]));
            classes[state] = *known.entry(signature).or_insert_with(|| {
                firsts.push(state);
                firsts.len() as u32 - 1
            });
        }
        if firsts.len() == present.len() {
            return Ok(true);
        } else if std::mem::replace(&mut count, firsts.len()) == firsts.len() {
            let mut comparer = Comparer::new(graph);
            let first_of = |state: u32| firsts[classes[state as usize] as usize];
            return Ok(present.iter().all(|&state| comparer.agree(state as usize, first_of(state), classes)));
        }
    }
    Ok(false)
}
