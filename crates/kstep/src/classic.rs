//! The two classic problems, as thin calls of the engine.

use crate::{Answer, Axis, Board, Error, Numbers, Piece, Query, Question, Real, Result};

fn only_value(answer: &Answer) -> Real {
    answer
        .value()
        .and_then(crate::Value::to_real)
        .expect("one start and one step count give one finite number")
}

/// The chance that a knight is still on an `n` by `n` board after `k` random moves from
/// (`row`, `column`), counted from 0.
///
/// ```
/// assert_eq!(kstep::knight_probability(3, 2, 0, 0)?.to_f64(), 0.0625);
/// # Ok::<(), kstep::Error>(())
/// ```
pub fn knight_probability(n: u64, k: u64, row: i64, column: i64) -> Result<Real> {
    if n > 0 && [row, column].iter().any(|&at| at < 0 || at as u64 >= n) {
        let last = n - 1;
        return Err(Error::input(format!(
            "the cell {row},{column} is off the board; rows and columns go from 0 to {last}"
        )));
    }
    Ok(only_value(&Board::square(n).ask(&Query::new(Question::Survive).start([row, column]).steps(k))?))
}

/// The number of ways for a rook to go from `source` to `dest` in exactly `k` moves on a board of
/// `n` rows and `m` columns, counted from 1, modulo 10^9 + 7.
///
/// ```
/// assert_eq!(kstep::number_of_ways(3, 4, 3, [1, 2], [2, 3])?, 9);
/// # Ok::<(), kstep::Error>(())
/// ```
pub fn number_of_ways(n: u64, m: u64, k: u64, source: [i64; 2], dest: [i64; 2]) -> Result<u64> {
    let board = Board::new([Axis::Finite(n), Axis::Finite(m)]).piece(Piece::ROOK).one_based(true);
    let query =
        Query::new(Question::Count).start(source).to(dest).steps(k).numbers(Numbers::Mod(1_000_000_007));
    Ok(only_value(&board.ask(&query)?).to_f64() as u64)
}
