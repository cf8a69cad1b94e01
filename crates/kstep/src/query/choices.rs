//! The choices that a question can make.

use std::fmt;
use std::str::FromStr;

use crate::words::{keywords, quoted};
use crate::{Error, Number, Result};

keywords! {
    /// Which steps of a walk of K steps earn a reward.
    ///
    /// ```
    /// assert_eq!("half".parse(), Ok(kstep::Timing::Half));
    /// ```
    #[derive(Default)]
    Timing {
        /// Steps 0 to K-1.
        #[default]
        Start = "start",
        /// Steps 1 to K.
        End = "end",
        /// The mean of the other two answers: the half-cycle correction.
        Half = "half",
        /// Steps 0 to K-1, each on the mean of its own distribution and the next.
        LifeTable = "life-table",
    }
}

/// The number system of the answer.
///
/// ```
/// use kstep::{Board, Numbers, Query, Question};
/// let query = Query::new(Question::Count).start([0, 0]).steps(1000).numbers(Numbers::Mod(1000));
/// assert!(Board::square(8).ask(&query)?.value().unwrap().to_f64() < 1000.0);
/// # Ok::<(), kstep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Numbers {
    /// Exact counts, and everything else in floating point.
    #[default]
    Auto,
    /// Floating point, for counts too.
    Float,
    /// Fractions in lowest terms.
    Exact,
    /// Residues, for any modulus from 2 to 2^63.
    Mod(u64),
}

/// A statistic of the lifetime.
///
/// ```
/// use kstep::Statistic;
/// assert_eq!("q0.95".parse(), Ok(Statistic::Quantile("0.95".parse()?)));
/// # Ok::<(), kstep::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Statistic {
    /// The mean.
    Mean,
    /// The standard deviation.
    Sd,
    /// The variance.
    Variance,
    /// The quantile 1/2.
    Median,
    /// The least k by which the walker is lost with at least this probability.
    Quantile(Number),
}

impl FromStr for Statistic {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "mean" => Ok(Self::Mean),
            "sd" => Ok(Self::Sd),
            "variance" => Ok(Self::Variance),
            "median" => Ok(Self::Median),
            other => match other.strip_prefix('q').map(str::parse) {
                Some(Ok(level)) => Ok(Self::Quantile(level)),
                _ => Err(Error::input(format!(
                    "{} is not a statistic; choose from mean, sd, variance, median, or a quantile such as q0.95",
                    quoted(text)
                ))),
            },
        }
    }
}

impl fmt::Display for Statistic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mean => f.pad("mean"),
            Self::Sd => f.pad("sd"),
            Self::Variance => f.pad("variance"),
            Self::Median => f.pad("median"),
            Self::Quantile(level) => f.pad(&format!("q{level}")),
        }
    }
}
