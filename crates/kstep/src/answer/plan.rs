//! How an answer was found.

use std::fmt;

use dashu_int::UBig;

use crate::Number;
use crate::message::Message;
use crate::problem::Reduction;
use crate::{message, words};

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
    /// The last steps or times that a model gave the question, where that had none: one, or two that differ.
    pub(crate) own_horizons: Vec<Number>,
}

/// One problem that was solved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stage {
    pub reductions: Vec<Reduction>,
    pub method: &'static str,
    pub arithmetic: &'static str,
    /// A template.
    pub why: &'static str,
    pub seconds: f64,
    /// For how many more vectors the same method ran. The rest of the stage speaks of the first.
    pub repeats: usize,
    /// What the method has to say about its run.
    pub remark: Option<String>,
    pub alternatives: Vec<Alternative>,
}

/// A method that did not answer.
#[derive(Clone, Debug)]
pub(crate) struct Alternative {
    pub method: &'static str,
    /// Its estimated time, or the template of the reason that it could not serve.
    pub seconds: Result<f64, &'static str>,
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

    /// Empty unless a model gave the question its horizon. There are two if its scenarios gave it several.
    #[doc(hidden)]
    pub fn own_horizons(&self) -> &[Number] {
        &self.own_horizons
    }

    /// The lines that it prints as, in parts.
    #[doc(hidden)]
    pub fn message(&self) -> Message {
        const SHOWN: usize = 4;
        let mut lines = vec![message!("model:   {} states", self.states())];
        lines.extend(self.reductions.iter().map(reduction_line));
        let (shown, rest) = self.stages.split_at(self.stages.len().min(SHOWN));
        lines.extend(shown.iter().flat_map(Stage::lines));
        if !rest.is_empty() {
            let seconds = words::seconds(rest.iter().map(|stage| stage.seconds).sum());
            lines.push(message!("method:  {} more problems, {}", rest.len(), seconds));
        }
        Message::join(lines, "\n")
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message().with_flags())
    }
}

impl Stage {
    fn lines(&self) -> Vec<Message> {
        let mut lines = Vec::from_iter(self.reductions.iter().map(reduction_line));
        let seconds = words::seconds(self.seconds);
        let why = Message::template(self.why);
        lines.push(message!("method:  {} in {}, {} ({})", self.method, self.arithmetic, seconds, why));
        lines.extend(self.remark.iter().map(|remark| message!("         {}", remark)));
        if self.repeats > 0 {
            lines.push(message!("         for {} starts or targets in turn", self.repeats + 1));
        }
        for Alternative { method, seconds } in &self.alternatives {
            let verdict = seconds
                .map_or_else(Message::template, |seconds| message!("about {}", words::seconds(seconds)));
            lines.push(message!("         not {}: {}", method, verdict));
        }
        lines
    }
}

fn reduction_line((what, states): &Reduction) -> Message {
    message!("reduce:  {}: {} states", what, states)
}
