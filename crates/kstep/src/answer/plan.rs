//! How an answer was found.

use std::fmt;

use dashu_int::UBig;

use crate::words;

/// How an answer was found. It prints as the few lines of `--explain`.
///
/// ```
/// use kstep::{Board, Piece, Query, Question};
/// let board = Board::square(1_000_000_000).piece(Piece::ROOK);
/// let answer = board.ask(&Query::new(Question::At).start([0, 0]).to([5, 5]).steps(9))?;
/// assert_eq!(answer.plan().states(), "1000000000000000000");
/// assert_eq!(answer.plan().reduced_states(), "4");
/// # Ok::<(), kstep::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// `None` for an endless board.
    pub(crate) states: Option<UBig>,
    /// What the model was cut down to before any problem was set.
    pub(crate) reductions: Vec<Reduction>,
    pub(crate) stages: Vec<Stage>,
}

/// What was done, and how many states it left.
pub(crate) type Reduction = (&'static str, usize);

/// One problem that was solved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stage {
    pub reductions: Vec<Reduction>,
    pub method: &'static str,
    pub arithmetic: &'static str,
    pub why: &'static str,
    pub seconds: f64,
    /// What the method has to say about its run.
    pub remark: Option<String>,
    /// Other methods, with their estimated seconds or the reason that they could not serve.
    pub others: Vec<(&'static str, Result<f64, &'static str>)>,
}

impl Plan {
    /// The longest stage speaks for the whole.
    fn main_stage(&self) -> Option<&Stage> {
        self.stages.iter().max_by(|a, b| a.seconds.total_cmp(&b.seconds))
    }

    /// The method that did most of the work, such as `sweep`, `square` or `elimination`.
    ///
    /// ```
    /// # use kstep::*;
    /// let query = Query::new(Question::Survive).start([0, 0]).steps(100).method(Method::Square);
    /// assert_eq!(Board::square(8).ask(&query)?.plan().method(), "square");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn method(&self) -> &str {
        self.main_stage().map_or("graph", |stage| stage.method)
    }

    /// The number of the model's states in decimal, or `inf`. It can pass 128 bits.
    ///
    /// ```
    /// # use kstep::*;
    /// let query = Query::new(Question::Count).start([0, 0]).steps(2);
    /// assert_eq!(Board::square(8).ask(&query)?.plan().states(), "64");
    /// assert_eq!("ZxZ".parse::<Board>()?.ask(&query)?.plan().states(), "inf");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn states(&self) -> String {
        self.states.as_ref().map_or("inf".into(), UBig::to_string)
    }

    /// The number of states that the method worked on, in decimal.
    ///
    /// ```
    /// # use kstep::*;
    /// let query = Query::new(Question::Count).start([0, 0]).to([5, 5]).steps(9);
    /// let answer = Board::square(1_000_000).piece(Piece::ROOK).ask(&query)?;
    /// assert_eq!(answer.plan().reduced_states(), "4");
    /// # Ok::<(), kstep::Error>(())
    /// ```
    pub fn reduced_states(&self) -> String {
        let last = self.main_stage().and_then(|stage| stage.reductions.last()).or(self.reductions.last());
        last.map_or_else(|| self.states(), |(_, states)| states.to_string())
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 4;
        let reduce = |f: &mut fmt::Formatter<'_>, reductions: &[Reduction]| {
            reductions.iter().try_for_each(|(what, states)| write!(f, "\nreduce:  {what}: {states} states"))
        };
        write!(f, "model:   {} states", self.states())?;
        reduce(f, &self.reductions)?;
        for stage in self.stages.iter().take(SHOWN) {
            reduce(f, &stage.reductions)?;
            let Stage { method, arithmetic, why, .. } = stage;
            write!(f, "\nmethod:  {method} in {arithmetic}, {} ({why})", words::seconds(stage.seconds))?;
            stage.remark.iter().try_for_each(|remark| write!(f, "\n         {remark}"))?;
            for (other, verdict) in &stage.others {
                match verdict {
                    Ok(seconds) => write!(f, "\n         not {other}: about {}", words::seconds(*seconds))?,
                    Err(reason) => write!(f, "\n         not {other}: {reason}")?,
                }
            }
        }
        if let Some(rest) = self.stages.get(SHOWN..).filter(|rest| !rest.is_empty()) {
            let seconds = words::seconds(rest.iter().map(|stage| stage.seconds).sum());
            write!(f, "\nmethod:  {} more problems, {seconds}", rest.len())?;
        }
        Ok(())
    }
}
