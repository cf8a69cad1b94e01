//! The connected parts of a reversible model, and its two colours if it is bipartite.
//!
//! A reversible operator is block diagonal over its parts. One that holds no probe, or none of the
//! input, adds nothing to any result, and would only bring eigenvalues of its own.

use std::collections::VecDeque;

use crate::matrix::within;
use crate::operator::{Moves, Operator, Rule};
use crate::problem::Run;
use crate::reduce::prune;

pub(super) struct Connected<'a> {
    /// The run on the parts that hold a probe and some of the input.
    pub run: Run<'a>,
    /// A colour for each state, if every move changes it.
    pub colours: Option<Vec<bool>>,
}

impl<'a> Connected<'a> {
    pub(super) fn unexamined(run: &Run<'a>) -> Self {
        Self { run: run.clone(), colours: None }
    }

    pub(super) fn parts_of(run: &Run<'a>) -> Self {
        let operator = &run.operator;
        // The search below would take every one of a slider's moves, which its kernel never does.
        if matches!(&operator.moves, Moves::Grid(grid) if matches!(grid.rule, Rule::Slides)) {
            return Self { run: prune(run), colours: None };
        }
        let search = Colouring::from_seeds(operator, run.probes.support(&operator.live));
        let Moves::Grid(grid) = &operator.moves else {
            // A matrix is pruned already, and not yet known to be reversible.
            return Self { run: run.clone(), colours: search.is_bipartite.then_some(search.colours) };
        };
        let mut has_input = vec![false; search.parts as usize + 1];
        for state in run.input.support(&operator.live) {
            has_input[search.part_of[state] as usize] = search.part_of[state] != UNSEEN;
        }
        let kept = search.part_of.iter().map(|&part| has_input[part as usize]).collect();
        let is_bipartite = search.is_bipartite && !grid.may_stay();
        Self {
            run: Run { operator: operator.restricted(kept), ..run.clone() },
            colours: is_bipartite.then_some(search.colours),
        }
    }
}

const UNSEEN: u32 = 0;

/// A breadth-first search that gives each state it finds the other colour than the one it came from.
struct Colouring {
    parts: u32,
    /// Numbered from 1.
    part_of: Vec<u32>,
    colours: Vec<bool>,
    is_bipartite: bool,
}

impl Colouring {
    fn from_seeds(operator: &Operator, seeds: impl Iterator<Item = usize>) -> Self {
        let live = &operator.live;
        let mut search = Self {
            parts: 0,
            part_of: vec![UNSEEN; live.len()],
            colours: vec![false; live.len()],
            is_bipartite: true,
        };
        let interior = if let Moves::Grid(grid) = &operator.moves { Some(grid.interior()) } else { None };
        let mut queue = VecDeque::new();
        for seed in seeds {
            if search.part_of[seed] != UNSEEN {
                continue;
            }
            search.parts += 1;
            search.part_of[seed] = search.parts;
            queue.push_back(seed);
            while let Some(state) = queue.pop_front() {
                let mut visit = |next: usize| {
                    if within(live, next as u32) && search.follow(state, next) {
                        queue.push_back(next);
                    }
                };
                match (&operator.moves, interior.as_ref().and_then(|interior| interior.landings(state))) {
                    (_, Some(landings)) => landings.for_each(visit),
                    (Moves::Grid(grid), None) => grid.landings(state, |next, _| next.map_or((), &mut visit)),
                    (Moves::Sparse(matrix), None) => {
                        matrix.targets(state).iter().for_each(|&next| visit(next as usize))
                    }
                }
            }
        }
        search
    }

    /// Tells whether a move has found a new state.
    fn follow(&mut self, state: usize, next: usize) -> bool {
        let is_new = self.part_of[next] == UNSEEN;
        if is_new {
            self.part_of[next] = self.parts;
            self.colours[next] = !self.colours[state];
        }
        self.is_bipartite &= self.colours[next] != self.colours[state];
        is_new
    }
}
