//! The answer to `describe`.

use std::fmt;

use super::StateList;
use crate::matrix::{OUT, Sparse};
use crate::number::{Ratio, Scalar};
use crate::{Number, Real, State, Value};

/// A model as it was read: its states, its transitions and its communicating classes. It prints as a summary.
///
/// ```
/// # use kstep::*;
/// let answer = Board::from_map("S.X")?.piece(Piece::WAZIR).edge(Edge::Legal).ask(&Query::new(Question::Describe))?;
/// let model = answer.description().unwrap();
/// assert!(model.to_string().starts_with("states:       3\ntransitions:  4"));
/// # Ok::<(), kstep::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Description {
    pub(crate) states: StateList,
    /// The step at which each matrix begins. A lost state only leads to itself.
    pub(crate) phases: Vec<(u64, Sparse)>,
    /// For rates, the time at which each matrix begins; otherwise empty.
    pub(crate) times: Vec<Number>,
    pub(crate) class_of: Vec<u32>,
    pub(crate) classes: Vec<ClassKind>,
    pub(crate) labels: Vec<String>,
    pub(crate) rewards: Vec<String>,
    pub(crate) parameters: Vec<String>,
    /// Whether the entries only sum up those of a model, which depend on the time in a state or have no last step.
    pub(crate) is_outline: bool,
    /// Whether the entries are probabilities.
    pub(crate) is_stochastic: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ClassKind {
    pub size: usize,
    pub is_closed: bool,
    pub period: u64,
}

impl Description {
    /// The states, in the model's own order.
    ///
    /// ```
    /// # use kstep::*;
    /// # let answer = Board::from_map("S.X")?.piece(Piece::WAZIR).edge(Edge::Legal).ask(&Query::new(Question::Describe))?;
    /// let model = answer.description().unwrap();
    /// assert_eq!(model.states().last(), Some(State::Cell(&[0, 2])));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn states(&self) -> impl ExactSizeIterator<Item = State<'_>> {
        self.states.iter()
    }

    /// Each move: the step from which it applies, the positions of its states, and its entry. One that leaves
    /// the model enters no state. For rates, the step is a position among the times at which they change.
    ///
    /// ```
    /// # use kstep::*;
    /// # let answer = Board::from_map("S.X")?.piece(Piece::WAZIR).edge(Edge::Legal).ask(&Query::new(Question::Describe))?;
    /// let model = answer.description().unwrap();
    /// let (step, from, to, chance) = model.transitions().nth(1).unwrap();
    /// assert_eq!((step, from, to, chance.to_f64()), (0, 1, Some(0), 0.5));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn transitions(&self) -> impl Iterator<Item = (u64, usize, Option<usize>, Value)> {
        self.phases.iter().flat_map(|(step, matrix)| {
            let values = &matrix.values;
            let value = move |id: u32| match values.error {
                0.0 => Value(values.ratio(id).into()),
                error => Value(Scalar::Real(Real::new(values.float128(id), error))),
            };
            let row = move |from| {
                matrix
                    .row(from)
                    .map(move |(to, id)| (*step, from, (to != OUT).then_some(to as usize), value(id)))
            };
            (0..matrix.size()).flat_map(row)
        })
    }

    /// The same as a file should hold them. Rates get the diagonal of their generator, in place of any rate from a state to
    /// itself, so that they read back as rates.
    #[doc(hidden)]
    pub fn entries(&self) -> Box<dyn Iterator<Item = (u64, usize, Option<usize>, Value)> + '_> {
        if self.times.is_empty() {
            return Box::new(self.transitions());
        }
        Box::new(self.phases.iter().flat_map(|(step, matrix)| {
            (0..matrix.size()).flat_map(move |from| {
                let rates = generator_row(matrix, from).into_iter();
                rates.map(move |(to, rate)| {
                    (*step, from, (to != OUT).then_some(to as usize), Value(rate.into()))
                })
            })
        }))
    }

    /// The moves between states at step 0, by compressed rows: where each row starts, the states entered, and
    /// the entries as doubles. For rates, it is their generator.
    #[doc(hidden)]
    pub fn compressed_rows(&self) -> (Vec<u64>, Vec<u32>, Vec<f64>) {
        let (_, matrix) = &self.phases[0];
        let doubles =
            Vec::from_iter((0..matrix.values.len() as u32).map(|id| matrix.values.float128(id).to_f64()));
        let mut rows = (vec![0], Vec::new(), Vec::new());
        for from in 0..matrix.size() {
            let mut entries = Vec::from_iter(matrix.row(from).map(|(to, id)| (to, doubles[id as usize])));
            if !self.times.is_empty() {
                entries.retain(|&(to, _)| to as usize != from);
                let exit: f64 = entries.iter().map(|(_, rate)| rate).sum();
                entries.extend((exit > 0.0).then_some((from as u32, -exit)));
                entries.sort_by_key(|&(to, _)| to);
            }
            for (to, entry) in entries.into_iter().filter(|&(to, _)| to != OUT) {
                rows.1.push(to);
                rows.2.push(entry);
            }
            rows.0.push(rows.1.len() as u64);
        }
        rows
    }

    /// The number of moves between states, at whatever step.
    #[doc(hidden)]
    pub fn transition_count(&self) -> usize {
        self.phases.iter().map(|(_, matrix)| matrix.columns.iter().filter(|&&to| to != OUT).count()).sum()
    }

    /// If the entries are rates, the time from which each of their matrices holds.
    #[doc(hidden)]
    pub fn times(&self) -> Option<&[Number]> {
        (!self.times.is_empty()).then_some(&self.times)
    }

    /// Whether the moves change at some step.
    #[doc(hidden)]
    pub fn varies_in_time(&self) -> bool {
        self.phases.len() > 1
    }

    /// Whether the entries are probabilities, and not just as they were given.
    #[doc(hidden)]
    pub fn is_stochastic(&self) -> bool {
        self.is_stochastic
    }

    /// For each state, the number of its class and whether that is closed.
    #[doc(hidden)]
    pub fn classes_of_states(&self) -> impl Iterator<Item = (usize, bool)> {
        self.class_of.iter().map(|&class| (class as usize, self.classes[class as usize].is_closed))
    }

    /// How many of the communicating classes are never left.
    ///
    /// ```
    /// # use kstep::*;
    /// # let answer = Board::from_map("S.X")?.piece(Piece::WAZIR).edge(Edge::Legal).ask(&Query::new(Question::Describe))?;
    /// let model = answer.description().unwrap();
    /// assert_eq!(model.closed_classes(), 1);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn closed_classes(&self) -> usize {
        self.classes.iter().filter(|class| class.is_closed).count()
    }

    /// The states that are never left.
    ///
    /// ```
    /// # use kstep::*;
    /// # let answer = Board::from_map("S.X")?.piece(Piece::WAZIR).edge(Edge::Legal).ask(&Query::new(Question::Describe))?;
    /// let model = answer.description().unwrap();
    /// assert!(model.absorbing().eq([State::Cell(&[0, 2])]));
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn absorbing(&self) -> impl Iterator<Item = State<'_>> {
        let is_absorbing = |class: &ClassKind| class.is_closed && class.size == 1;
        let states = self.states().zip(&self.class_of);
        states.filter(move |(_, class)| is_absorbing(&self.classes[**class as usize])).map(|(state, _)| state)
    }

    /// The names of the labels.
    ///
    /// ```
    /// # use kstep::*;
    /// # let answer = Board::from_map("S.X")?.piece(Piece::WAZIR).edge(Edge::Legal).ask(&Query::new(Question::Describe))?;
    /// let model = answer.description().unwrap();
    /// assert_eq!(model.labels(), ["X", "S"]);
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// The names of the model's own rewards.
    ///
    /// ```
    /// # use kstep::*;
    /// # let answer = Board::from_map("S.X")?.piece(Piece::WAZIR).edge(Edge::Legal).ask(&Query::new(Question::Describe))?;
    /// let model = answer.description().unwrap();
    /// assert!(model.rewards().is_empty());
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn rewards(&self) -> &[String] {
        &self.rewards
    }

    /// The names of a model file's parameters.
    ///
    /// ```
    /// let answer = kstep::Board::square(3).ask(&kstep::Query::new(kstep::Question::Describe))?;
    /// assert!(answer.description().unwrap().parameters().is_empty());
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn parameters(&self) -> &[String] {
        &self.parameters
    }

    /// Refuses a model that its entries do not give in full.
    #[doc(hidden)]
    pub fn check_is_whole(&self) -> crate::Result<()> {
        match self.is_outline {
            true => Err(crate::input_error!(
                "the model uses dwell, or step with no hold, so no table of its states holds all its moves"
            )),
            false => Ok(()),
        }
    }

    fn summary_of_class(&self, class: usize) -> String {
        let ClassKind { size, is_closed, period } = self.classes[class];
        let members = self.states().zip(&self.class_of).filter(|(_, own)| **own as usize == class);
        let kind = if is_closed { "closed" } else { "transient" };
        let period = match period {
            0 => "no way back".into(),
            1 if !self.times.is_empty() => "no period".into(),
            1 => "aperiodic".into(),
            _ => format!("period {period}"),
        };
        format!("{class}: {kind}, {period}: {}", first_few(members.map(|(state, _)| state), size))
    }
}

/// A row of the generator of some rates, in the order of its columns.
fn generator_row(rates: &Sparse, from: usize) -> Vec<(u32, Ratio)> {
    let others = rates.row(from).filter(|&(to, _)| to as usize != from);
    let mut row = Vec::from_iter(others.map(|(to, id)| (to, rates.values.ratio(id))));
    row.push((from as u32, row.iter().fold(Ratio::ZERO, |sum, (_, rate)| sum - rate)));
    row.sort_by_key(|&(to, _)| to);
    row
}

/// How many names, or classes, a summary shows.
const SHOWN: usize = 8;

fn first_few(names: impl Iterator<Item = impl fmt::Display>, count: usize) -> String {
    let shown = Vec::from_iter(names.take(SHOWN).map(|name| name.to_string())).join("; ");
    match count {
        0 => "none".into(),
        1..=SHOWN => shown,
        _ => format!("{shown} and {} more", count - SHOWN),
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let leaving = |(_, matrix): &(u64, Sparse)| matrix.columns.iter().filter(|&&to| to == OUT).count();
        writeln!(f, "states:       {}", self.states().len())?;
        match self.phases.iter().map(leaving).sum() {
            0usize => writeln!(f, "transitions:  {}", self.transition_count())?,
            leaving => {
                writeln!(f, "transitions:  {}, and {leaving} out of the model", self.transition_count())?
            }
        }
        if !self.times.is_empty() {
            writeln!(f, "time:         continuous, so the entries are rates")?;
        }
        if let [_, later @ ..] = &self.phases[..]
            && !later.is_empty()
        {
            let when = |(step, _): &(u64, _)| {
                self.times.get(*step as usize).map_or(step.to_string(), Number::to_string)
            };
            writeln!(f, "changes at:   {}", first_few(later.iter().map(when), later.len()))?;
        }
        writeln!(f, "absorbing:    {}", first_few(self.absorbing(), self.absorbing().count()))?;
        for (heading, names) in [
            ("labels:       ", &self.labels),
            ("rewards:      ", &self.rewards),
            ("parameters:   ", &self.parameters),
        ] {
            if !names.is_empty() {
                writeln!(f, "{heading}{}", first_few(names.iter(), names.len()))?;
            }
        }
        write!(f, "classes:      {}, of which {} closed", self.classes.len(), self.closed_classes())?;
        for class in 0..self.classes.len().min(SHOWN) {
            write!(f, "\n  {}", self.summary_of_class(class))?;
        }
        if self.classes.len() > SHOWN {
            write!(f, "\n  and {} more", self.classes.len() - SHOWN)
        } else {
            Ok(())
        }
    }
}
