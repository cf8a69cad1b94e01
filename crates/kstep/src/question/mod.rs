//! Questions, each lowered to problems that the methods can solve.

use std::ops::RangeInclusive;

use crate::{Answer, Board, Chain, Error, Mark, Query, Result};

impl Board {
    /// Answers a question about this board.
    pub fn ask(&self, query: &Query) -> Result<Answer> {
        query.check()?;
        self.check()?;
        Err(Error::limit("no method can answer this question"))
    }

    /// What each cell of a box is to a question, in row-major order. The box has one range for each
    /// axis, counted as the user counts; cells off the board are blocked.
    pub fn marks(
        &self,
        query: &Query,
        cells: impl IntoIterator<Item = RangeInclusive<i64>>,
    ) -> Result<Vec<Mark>> {
        let _ = (query, cells);
        Err(Error::limit("no method can answer this question"))
    }
}

impl Chain {
    /// Answers a question about this chain.
    pub fn ask(&self, query: &Query) -> Result<Answer> {
        query.check()?;
        self.probabilities()?;
        Err(Error::limit("no method can answer this question"))
    }
}
