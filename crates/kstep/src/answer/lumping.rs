//! The answer to `lump`.

use crate::model::Naming;
use crate::words::keywords;
use crate::{Number, State, Value};

keywords! {
    /// What the states of a [`Class`] are to the question.
    ///
    /// ```
    /// assert_eq!(kstep::Role::Target.to_string(), "target");
    /// ```
    Role {
        /// They are in the target.
        Target = "target",
        /// They lose the walker, so the class has no moves.
        Lost = "lost",
        /// They are neither.
        Other = "other",
    }
}

/// The coarsest classes of interchangeable states, and the chain between them.
///
/// ```
/// use kstep::{Board, Query, Question};
/// let answer = Board::square(25).ask(&Query::new(Question::Lump))?;
/// assert_eq!(answer.lumping().unwrap().classes().len(), 91);
/// # Ok::<(), kstep::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lumping {
    pub(crate) classes: Vec<Class>,
}

/// States that all have the same chance of entering each class.
///
/// ```
/// use kstep::{Board, Query, Question};
/// let answer = Board::square(3).ask(&Query::new(Question::Lump))?;
/// let rim = &answer.lumping().unwrap().classes()[0];
/// assert_eq!((rim.example().to_string(), rim.size().to_string()), ("0,0".into(), "8".into()));
/// # Ok::<(), kstep::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Class {
    pub(crate) naming: Naming,
    pub(crate) example: Vec<i64>,
    pub(crate) size: Value,
    pub(crate) role: Role,
    pub(crate) moves: Vec<ClassMove>,
}

/// The moves from any one member of a class into another class.
///
/// ```
/// use kstep::{Board, Query, Question};
/// let answer = Board::square(3).ask(&Query::new(Question::Lump))?;
/// let stays = &answer.lumping().unwrap().classes()[0].moves()[0];
/// assert_eq!((stays.to(), stays.probability().to_string()), (Some(0), "0.25".into()));
/// # Ok::<(), kstep::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ClassMove {
    pub(crate) to: Option<usize>,
    pub(crate) probability: Number,
    pub(crate) count: Option<Number>,
}

impl Lumping {
    /// The classes, in the order of their first members.
    pub fn classes(&self) -> &[Class] {
        &self.classes
    }
}

impl Class {
    /// The first member, which also serves as the name of the class.
    pub fn example(&self) -> State<'_> {
        self.naming.state(&self.example, 0)
    }

    /// The number of members.
    pub fn size(&self) -> &Value {
        &self.size
    }

    /// Whether the members are targets, lost, or neither.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Where a member goes. Unless the class is lost, the probabilities sum to 1.
    pub fn moves(&self) -> &[ClassMove] {
        &self.moves
    }
}

impl ClassMove {
    /// The position of the class entered; `None` for leaving the board, or a chain's leak.
    pub fn to(&self) -> Option<usize> {
        self.to
    }

    /// The chance of these moves together.
    pub fn probability(&self) -> &Number {
        &self.probability
    }

    /// On a board, how many moves there are, if every member of every class agrees.
    pub fn count(&self) -> Option<&Number> {
        self.count.as_ref()
    }
}
