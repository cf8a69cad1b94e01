//! Long tables of results.

use std::borrow::Cow;

use super::{KeyColumn, KeyRole, Level, Levels, ValueColumn};
use crate::number::Scalar;
use crate::{Number, Real, Result, State, Value};

/// Results in long form: the key columns (scenario, varied parameters, draw, start, step, then state, fate,
/// statistic or kind), then the values.
///
/// ```
/// use kstep::{Board, Query, Question};
/// let answer = Board::square(3).ask(&Query::new(Question::At).start([0, 0]).steps(0..=1))?;
/// let table = answer.table();
/// assert_eq!(table.columns(), ["step", "row", "column", "value"]);
/// assert_eq!(table.rows().map(|row| row.value().to_f64()).collect::<Vec<_>>(), [1.0, 0.125, 0.125]);
/// # Ok::<(), kstep::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    keys: Vec<KeyColumn>,
    values: Vec<ValueColumn>,
}

/// One row of a [`Table`].
///
/// ```
/// use kstep::{Board, Query, Question, State};
/// let answer = Board::square(3).ask(&Query::new(Question::Survive).each(true).steps(2))?;
/// let centre = answer.table().rows().find(|row| row.start() == Some(State::Cell(&[1, 1])));
/// assert_eq!(centre.unwrap().value().to_f64(), 0.0);
/// # Ok::<(), kstep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    table: &'a Table,
    index: usize,
}

/// What one column of a row holds.
///
/// ```
/// use kstep::{Board, Field, Query, Question};
/// let answer = Board::square(3).ask(&Query::new(Question::Survive).start([0, 0]).steps(5..=5))?;
/// assert_eq!(answer.table().rows().next().unwrap().fields()[0], Field::Integer(5));
/// # Ok::<(), kstep::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Field<'a> {
    /// A name or a label, which may be the user's own text.
    Text(Cow<'a, str>),
    /// A step, a coordinate or the number of a state.
    Integer(i64),
    /// A time.
    Time(&'a Number),
    /// The value of a parameter that is varied.
    Number(&'a Number),
    /// A result.
    Value(&'a Value),
    /// No result, such as a hazard where nobody is alive.
    Empty,
}

/// The table by columns, which is how the project's own code reads it.
impl Table {
    /// A table of these columns, which must all have the same number of rows.
    #[doc(hidden)]
    pub fn new(keys: Vec<KeyColumn>, values: Vec<ValueColumn>) -> Self {
        let table = Self { keys, values };
        assert!(table.lengths().all(|length| length == table.row_count()), "the columns differ in length");
        table
    }

    /// The same table, with one more column of values at its right.
    pub(crate) fn with_values(mut self, values: ValueColumn) -> Self {
        self.values.push(values);
        Self::new(self.keys, self.values)
    }

    pub(crate) fn into_columns(self) -> (Vec<KeyColumn>, Vec<ValueColumn>) {
        (self.keys, self.values)
    }

    /// The key columns, from the left.
    #[doc(hidden)]
    pub fn keys(&self) -> &[KeyColumn] {
        &self.keys
    }

    /// The value columns, from the left.
    #[doc(hidden)]
    pub fn values(&self) -> &[ValueColumn] {
        &self.values
    }

    /// The first key that has this role.
    #[doc(hidden)]
    pub fn key(&self, role: KeyRole) -> Option<&KeyColumn> {
        self.keys.iter().find(|key| key.role() == role)
    }

    /// The value column that has this header.
    #[doc(hidden)]
    pub fn values_headed(&self, header: &str) -> Option<&ValueColumn> {
        self.values.iter().find(|values| values.header() == header)
    }

    /// The number of rows.
    #[doc(hidden)]
    pub fn row_count(&self) -> usize {
        self.lengths().next().unwrap_or(0)
    }

    fn lengths(&self) -> impl Iterator<Item = usize> {
        let of_keys = self.keys.iter().map(|key| key.codes().len());
        of_keys.chain(self.values.iter().map(|values| values.column().len()))
    }

    /// The results that were asked for.
    pub(crate) fn scalars(&self) -> impl Iterator<Item = Scalar> {
        let columns = self.values.iter().take(1).map(ValueColumn::column);
        columns.flat_map(|column| (0..column.len()).map(|row| column.get(row)))
    }

    /// The floating values of every column.
    pub(crate) fn reals(&self) -> impl Iterator<Item = Real> {
        self.values.iter().flat_map(|values| values.column().reals())
    }

    /// The greatest relative error of a floating value, before it is printed.
    pub(crate) fn worst_error(&self) -> f64 {
        self.values.iter().map(|values| values.column().worst_error()).fold(0.0, f64::max)
    }

    /// Multiplies the results that were asked for, and not those beside them.
    pub(crate) fn scale(&mut self, factor: &Scalar) -> Result<()> {
        let first = self.values.first_mut();
        first
            .map_or(Ok(()), |values| values.column_mut().try_map(|value| Ok(value.times(factor).shortened())))
    }

    /// Replaces each value of every column.
    pub(crate) fn try_map(&mut self, mut map: impl FnMut(Scalar) -> Result<Scalar>) -> Result<()> {
        self.values.iter_mut().try_for_each(|values| values.column_mut().try_map(&mut map))
    }
}

impl Table {
    /// The headers.
    ///
    /// ```
    /// # use kstep::*;
    /// let answer = Board::square(3).ask(&Query::new(Question::Survive).each(true).steps(0..=2))?;
    /// assert_eq!(answer.table().columns(), ["start_row", "start_column", "step", "value"]);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn columns(&self) -> Vec<String> {
        let of_keys = self.keys.iter().flat_map(KeyColumn::field_headers);
        of_keys.chain(self.values.iter().map(|values| values.header().into())).collect()
    }

    /// The starts, if the question was asked for each. A distribution may have no row for some.
    ///
    /// ```
    /// # use kstep::*;
    /// let answer = Board::square(3).ask(&Query::new(Question::At).each(true).steps(1))?;
    /// assert_eq!(answer.table().starts().unwrap().nth(4), Some(State::Cell(&[1, 1])));
    /// assert!(answer.table().rows().all(|row| row.start() != Some(State::Cell(&[1, 1]))));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn starts(&self) -> Option<impl ExactSizeIterator<Item = State<'_>>> {
        let Levels::States(starts) = self.key(KeyRole::Start)?.levels() else { return None };
        Some(starts.iter())
    }

    /// The steps, if a range or a list was asked for. A distribution may have no row for some.
    ///
    /// ```
    /// # use kstep::*;
    /// let query = Query::new(Question::Survive).start([0, 0]).steps(Steps::list([5, 1, 5]));
    /// assert_eq!(Board::square(3).ask(&query)?.table().steps(), Some(&[1, 5][..]));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn steps(&self) -> Option<&[u64]> {
        let Levels::Integers(steps) = self.key(KeyRole::Step)?.levels() else { return None };
        Some(steps)
    }

    /// The times that were asked for, if a range or a list of them was, in ascending order.
    ///
    /// ```
    /// # use kstep::*;
    /// # let mut builder = ChainBuilder::numbered(0);
    /// # builder.include(0)?;
    /// # builder.continuous();
    /// let query = Query::new(Question::At).start("0").time("0..1:0.5".parse::<Times>()?);
    /// assert_eq!(builder.build()?.ask(&query)?.table().times().unwrap()[1].to_string(), "0.5");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn times(&self) -> Option<&[Number]> {
        let Levels::Times(times) = self.key(KeyRole::Step)?.levels() else { return None };
        Some(times)
    }

    /// The rows, ordered by their keys, with states in the model's own order.
    ///
    /// ```
    /// # use kstep::*;
    /// let answer = Board::square(3).ask(&Query::new(Question::Count).start([0, 0]).steps(0..=3))?;
    /// let counts: Vec<_> = answer.table().rows().map(|row| row.value().to_string()).collect();
    /// assert_eq!(counts, ["1", "2", "4", "8"]);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + DoubleEndedIterator + Clone {
        (0..self.row_count()).map(|index| Row { table: self, index })
    }
}

impl<'a> Row<'a> {
    /// The level of the first key that has one of these roles.
    fn level(self, roles: &[KeyRole]) -> Option<Level<'a>> {
        let key = self.table.keys.iter().find(|key| roles.contains(&key.role()))?;
        Some(key.level(self.index))
    }

    /// The start, if the question was asked for each.
    ///
    /// ```
    /// # use kstep::*;
    /// let answer = Board::square(3).ask(&Query::new(Question::Survive).each(true).steps(2))?;
    /// assert_eq!(answer.table().rows().last().unwrap().start(), Some(State::Cell(&[2, 2])));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn start(self) -> Option<State<'a>> {
        self.level(&[KeyRole::Start])?.state()
    }

    /// The step, if a range or a list was asked for.
    ///
    /// ```
    /// # use kstep::*;
    /// let answer = Board::square(3).ask(&Query::new(Question::Survive).start([0, 0]).steps(0..=9))?;
    /// let rare = answer.table().rows().find(|row| row.value().to_f64() < 0.01);
    /// assert_eq!(rare.unwrap().step(), Some(4));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn step(self) -> Option<u64> {
        self.level(&[KeyRole::Step])?.integer()
    }

    /// The time, if the table has a column of them.
    ///
    /// ```
    /// # use kstep::*;
    /// # let mut builder = ChainBuilder::numbered(0);
    /// # builder.include(0)?;
    /// # builder.continuous();
    /// let answer = builder.build()?.ask(&Query::new(Question::At).start("0").time(Times::list([24.into()])))?;
    /// assert_eq!(answer.table().rows().next().unwrap().time(), Some(&Number::from(24)));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn time(self) -> Option<&'a Number> {
        self.level(&[KeyRole::Step])?.time()
    }

    /// The state of a distribution, or the lost state of a fate.
    ///
    /// ```
    /// # use kstep::*;
    /// let answer = Board::square(3).ask(&Query::new(Question::At).start([0, 0]).steps(1))?;
    /// let states: Vec<_> = answer.table().rows().filter_map(Row::state).collect();
    /// assert_eq!(states, [State::Cell(&[1, 2]), State::Cell(&[2, 1])]);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn state(self) -> Option<State<'a>> {
        self.level(&[KeyRole::State, KeyRole::Fate])?.state()
    }

    /// A statistic, a kind of reward, or a fate that is not a state: `off-board`, `leak` or `alive`.
    ///
    /// ```
    /// # use kstep::*;
    /// let answer = Board::square(3).ask(&Query::new(Question::Fate).start([0, 0]).steps(1))?;
    /// let labels: Vec<_> = answer.table().rows().filter_map(Row::label).collect();
    /// assert_eq!(labels, ["off-board", "alive"]);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn label(self) -> Option<&'a str> {
        self.level(&[KeyRole::Fate, KeyRole::Quantity])?.label()
    }

    /// The result. The rows of `sample` and `describe` have none, and count 1 each. For a
    /// [`sensitivity`](crate::Query::sensitivity) it is the derivative, which prints as `nan` where there is none.
    ///
    /// ```
    /// # use kstep::*;
    /// let answer = Board::square(3).ask(&Query::new(Question::Survive).start([0, 0]).steps(0..=2))?;
    /// assert_eq!(answer.table().rows().last().unwrap().value().to_string(), "0.0625");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn value(self) -> &'a Value {
        static ONE: Value = Value(Scalar::Integer(dashu_int::IBig::ONE));
        static NO_NUMBER: Value = Value(Scalar::Real(Real::NAN));
        let Some(values) = self.table.values.first() else { return &ONE };
        values.lend(self.index).unwrap_or(&NO_NUMBER)
    }

    /// The hazard, if it was asked for and somebody was alive before the step.
    ///
    /// ```
    /// # use kstep::*;
    /// let query = Query::new(Question::Survive).start([1, 1]).steps(1..=2).hazard(true);
    /// let answer = Board::square(3).ask(&query)?;
    /// let hazards: Vec<_> = answer.table().rows().map(|row| row.hazard().map(Value::to_f64)).collect();
    /// assert_eq!(hazards, [Some(1.0), None]);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn hazard(self) -> Option<&'a Value> {
        self.table.values_headed(ValueColumn::HAZARD)?.lend(self.index)
    }

    /// One field for each of [`Table::columns`].
    ///
    /// ```
    /// # use kstep::*;
    /// let answer = Board::square(3).ask(&Query::new(Question::At).start([0, 0]).steps(1))?;
    /// let row = answer.table().rows().next().unwrap();
    /// assert_eq!(row.fields(), [Field::Integer(1), Field::Integer(2), Field::Value(row.value())]);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn fields(self) -> Vec<Field<'a>> {
        let of_keys = self.table.keys.iter().flat_map(|key| key.fields(self.index));
        let values = self.table.values.iter().map(|values| values.lend(self.index));
        of_keys.chain(values.map(|value| value.map_or(Field::Empty, Field::Value))).collect()
    }
}
