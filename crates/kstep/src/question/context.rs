//! What all questions share: the start, the lost states, the steps, and the shape of the table.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::array::ResultArray;
use super::sets::{Ending, Sets};
use crate::answer::{Body, KeyColumn, StateList};
use crate::budget::Budget;
use crate::matrix::{Block, OUT, Vectors, members, without};
use crate::message::{Message, Notes};
use crate::number::{Float128, NumberSystem, Ratio, Scalar};
use crate::operator::Operator;
use crate::plan::Planner;
use crate::problem::{Entry, Function, Problem, Results};
use crate::walk::{Needs, Origin, Walk};
use crate::{Board, Chain, Error, Number, Query, Result, Set, Table, input_error};

/// The vector that is 1 at every state.
pub(super) static ONES: Block = Block::Everywhere(Ratio::ONE);

#[derive(Clone, Copy)]
pub(super) enum Model<'a> {
    Board(&'a Board),
    Chain(&'a Chain),
}

impl Model<'_> {
    pub(super) fn walk(self, needs: &Needs, budget: &Budget) -> Result<Walk> {
        match self {
            Self::Board(board) => Walk::on_board(board, needs, budget),
            Self::Chain(chain) => Walk::on_chain(chain, needs, budget),
        }
    }
}

pub(super) struct Context<'a> {
    pub query: &'a Query,
    pub walk: &'a Walk,
    pub budget: &'a Budget,
    /// In ascending order; `None` for all time.
    pub steps: Option<&'a [u128]>,
    /// For rates, the time that each of those steps stands for.
    pub times: Option<&'a [Number]>,
    /// One vector, or one for each start.
    pub start: Block,
    start_keys: Option<Vec<i64>>,
    /// The number of walkers in a cohort, and otherwise 1.
    pub heads: Ratio,
    to: Option<Ending>,
    pub lost_set: Set,
    /// Q.
    pub alive: Operator,
    model: Model<'a>,
    needs: &'a Needs<'a>,
    notes: RefCell<Notes>,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        query: &'a Query,
        model: Model<'a>,
        needs: &'a Needs<'a>,
        walk: &'a Walk,
        mut sets: Sets,
        steps: Option<&'a [u128]>,
        budget: &'a Budget,
    ) -> Result<Self> {
        let start_set = &*needs.start_or(|| walk.space.default_start())?;
        let start_keys = query.each.then(|| walk.space.keys(start_set, Origin::START, budget)).transpose()?;
        let (start, heads) = match &start_keys {
            Some(keys) => (each_start(walk, keys)?, Ratio::ONE),
            None => walk.start(start_set, query.variant.cohort)?,
        };
        sets.suggest_returning(query, start_set, walk)?;

        let Sets { to, lost: lost_set, notes } = sets;
        let mut live = walk.open().to_vec();
        if lost_set != Set::none() {
            for state in walk.space.indices(&lost_set, Origin::LOST)? {
                live[state as usize] = false;
            }
        }
        let alive = walk.operator.restricted(live);
        Ok(Self {
            query,
            walk,
            budget,
            steps,
            times: None,
            start,
            start_keys,
            heads,
            to,
            lost_set,
            alive,
            model,
            needs,
            notes: notes.into(),
        })
    }

    pub(super) fn note(&self, note: impl Into<Message>) {
        self.notes.borrow_mut().push(note);
    }

    /// The share by which the rounding of a model's irrational numbers may change a sum of non-negative terms.
    pub(super) fn model_error(&self) -> Option<Float128> {
        let Model::Chain(chain) = self.model else { return None };
        Some(chain.0.extras.bound.as_ref()?.error).filter(|error| !error.is_zero())
    }

    /// Such a sum with that error, which must be counted before it is subtracted.
    pub(super) fn widened(&self, sum: Scalar) -> Scalar {
        self.model_error().into_iter().fold(sum, Scalar::widened)
    }

    pub(super) fn into_notes(self) -> Notes {
        self.notes.into_inner()
    }

    /// The same walk, with its moves counted.
    pub(super) fn counting_walk(&self) -> Result<Walk> {
        self.model.walk(&Needs { counting: true, ..*self.needs }, self.budget)
    }

    /// Whether every start is a whole distribution on the open states. One of several may be a blocked cell.
    pub(super) fn starts_inside(&self) -> bool {
        let Block::Listed(starts) = &self.start else { return true };
        let is_open = |&(state, _): &(u32, u32)| self.walk.open()[state as usize];
        starts.starts.is_sorted_by(|first, next| first < next) && starts.entries.iter().all(is_open)
    }

    pub(super) fn lost(&self) -> Vec<bool> {
        without(self.walk.open(), &self.alive.live)
    }

    /// The target's states that are not lost.
    pub(super) fn target(&self) -> Result<Option<Vec<bool>>> {
        self.to.as_ref().map(|to| self.alive_in(&to.states)).transpose()
    }

    /// The same, where no target means every state.
    pub(super) fn target_or_all(&self) -> Result<Vec<bool>> {
        self.target()?.map_or_else(|| self.alive_in(&Set::all()), Ok)
    }

    fn alive_in(&self, target: &Set) -> Result<Vec<bool>> {
        let mut target = self.walk.mask(target, Origin::TARGET)?;
        for (member, live) in target.iter_mut().zip(self.alive.live.iter()) {
            *member &= live;
        }
        Ok(target)
    }

    /// Whether leaving the model is part of the target.
    pub(super) fn target_has_leak(&self) -> bool {
        self.to.as_ref().is_some_and(|to| to.has_leak)
    }

    /// For each live state, the chance of being lost at the next step.
    pub(super) fn loss(&self) -> Result<Vectors> {
        self.alive.flow(&self.alive.live, &self.lost(), true, self.budget)
    }

    /// If the walker starts everywhere only because nothing says where, the error that says so.
    pub(super) fn lacks_start(&self) -> Option<Error> {
        self.needs.start.is_none().then(|| self.walk.space.default_start().err()).flatten()
    }

    /// Turns a table of numbers of moves into times, if the chain has rates.
    pub(super) fn in_time(&self, mut body: Body, system: NumberSystem) -> Result<Body> {
        self.alive.move_time(system)?.map(|time| body.table.scale(&time)).transpose()?;
        Ok(body)
    }

    /// Q without some more states.
    pub(super) fn alive_outside(&self, states: &[bool]) -> Operator {
        self.alive.restricted(without(&self.alive.live, states))
    }

    /// The sum over the steps before each one that is asked for, or over all time.
    pub(super) fn over_time(&self) -> Function<'a> {
        self.steps.map_or(Function::Fundamental(1), Function::Sum)
    }

    /// `u f(Q) v` for each start u, and each v of a block.
    pub(super) fn problem<'b>(&'b self, function: Function<'b>, right: &'b Block) -> Problem<'b> {
        Problem { operator: &self.alive, left: &self.start, right, function }
    }

    /// The product of each start with each of some exact vectors, by their positions, where it is not zero.
    pub(super) fn at_start(&self, vectors: &Vectors) -> BTreeMap<[usize; 2], Ratio> {
        let mut by_state = Vec::with_capacity(vectors.entries.len());
        for key in 0..vectors.len() {
            by_state.extend(vectors.get(key).iter().map(|&(state, value)| (state, key, value)));
        }
        by_state.sort_unstable();
        // Equal terms are counted first, since fractions are slow to add.
        let starts = self.start.listed(self.walk.open());
        let mut terms = BTreeMap::new();
        for start in 0..starts.len() {
            for &(state, weight) in starts.get(start) {
                let first = by_state.partition_point(|&(other, ..)| other < state);
                for &(_, key, value) in by_state[first..].iter().take_while(|&&(other, ..)| other == state) {
                    *terms.entry(([start, key], weight, value)).or_insert(0usize) += 1;
                }
            }
        }
        let mut products = BTreeMap::new();
        for ((position, weight, value), times) in terms {
            let term = starts.values.ratio(weight) * vectors.values.ratio(value) * Ratio::from(times);
            *products.entry(position).or_insert(Ratio::ZERO) += term;
        }
        products
    }

    /// The chance of starting in each of some places, or of entering it from the live states of an
    /// operator. `flows` has the chance of that at the next step, and the function is a sum.
    pub(super) fn arrivals(
        &self,
        planner: &mut Planner,
        operator: &Operator,
        places: &Vectors,
        flows: Vectors,
        function: Function,
    ) -> Result<ResultArray> {
        let mut chances = evaluate(planner, Problem { operator, ..self.problem(function, &flows.into()) })?;
        for ([start, place], chance) in self.at_start(places) {
            let chance = planner.system.scalar(&chance)?;
            for step in 0..function.len() {
                chances.add([start, step, place], &chance);
            }
        }
        Ok(chances)
    }

    /// A table with the key columns that the query asks for, and perhaps one of the question's own.
    pub(super) fn table(&self, key: Option<KeyColumn>, results: ResultArray) -> Table {
        results.into_table(self.key_columns(key))
    }

    /// The same with only some of the rows.
    pub(super) fn table_of_entries(&self, key: Option<KeyColumn>, entries: Vec<Entry>) -> Table {
        Table::of_entries(self.key_columns(key), entries)
    }

    /// The same for the results of one problem, of which those that are zero have no row.
    pub(super) fn table_of_results(&self, key: KeyColumn, results: Results) -> Result<Table> {
        Table::of_results(self.key_columns(Some(key)), results, self.budget)
    }

    /// The rows of an array that are not zero, with a key of states.
    pub(super) fn table_without_zeros(&self, keys: Vec<i64>, results: &ResultArray) -> Table {
        let entry = |position: [usize; 3]| {
            let [left, step, right] = position.map(|part| part as u32);
            Some(Entry { left, step, right, value: results.get(position) })
                .filter(|entry| !entry.value.is_zero())
        };
        self.table_of_entries(
            Some(KeyColumn::state(self.states(keys))),
            results.positions().filter_map(entry).collect(),
        )
    }

    pub(super) fn key_columns(&self, key: Option<KeyColumn>) -> [Option<KeyColumn>; 3] {
        let starts = self.start_keys.clone().map(|keys| KeyColumn::start(self.states(keys)));
        let steps = self.steps.filter(|_| self.query.answer_shape().by_step);
        let column = |steps: &[u128]| match self.times {
            Some(times) => KeyColumn::time(times.to_vec()),
            None => KeyColumn::step(steps.iter().map(|&step| step as u64).collect()),
        };
        [starts, steps.map(column), key]
    }

    pub(super) fn states(&self, keys: Vec<i64>) -> StateList {
        StateList::new(self.walk.naming.clone(), keys)
    }
}

/// All the results of a problem, zeros included.
pub(crate) fn evaluate(planner: &mut Planner, problem: Problem) -> Result<ResultArray> {
    let shape = [problem.left.len(), problem.function.len(), problem.right.len()];
    ResultArray::reserve(shape, 1.0, planner.budget)?;
    Ok(ResultArray::of_results(shape, planner.results(problem)?, planner.system))
}

/// The vector that is 1 on a set.
pub(super) fn indicator(set: &[bool]) -> Vectors {
    Vectors::uniform(members(set), Ratio::ONE)
}

/// A unit vector for each of the user's states.
fn each_start(walk: &Walk, keys: &[i64]) -> Result<Block> {
    if keys.is_empty() {
        return Err(input_error!("`from`: the set holds no state that a walker can start in"));
    }
    let states =
        keys.chunks(walk.naming.width()).map(|key| walk.space.index(key).map_or(OUT, |state| state as u32));
    Ok(Vectors::units(states).into())
}
