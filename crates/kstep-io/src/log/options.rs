//! How to read an event log.

use super::period::Period;

/// Settings for [`fit`](crate::fit). A column that is not named is guessed from the usual headings.
///
/// ```
/// use kstep_io::{FitOptions, Period};
/// let options = FitOptions::new().id("loan").time("reported").state("bucket").period(Period::Quarter);
/// ```
#[derive(Clone, Debug, Default)]
pub struct FitOptions {
    id: Option<String>,
    time: Option<String>,
    state: Option<String>,
    pub(super) period: Option<Period>,
}

impl FitOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the column that tells who is observed.
    #[must_use]
    pub fn id(self, heading: &str) -> Self {
        Self { id: Some(heading.into()), ..self }
    }

    /// Names the column that tells when.
    #[must_use]
    pub fn time(self, heading: &str) -> Self {
        Self { time: Some(heading.into()), ..self }
    }

    /// Names the column of states.
    #[must_use]
    pub fn state(self, heading: &str) -> Self {
        Self { state: Some(heading.into()), ..self }
    }

    /// Sets the length of a step, which dates need.
    #[must_use]
    pub fn period(self, period: Period) -> Self {
        Self { period: Some(period), ..self }
    }

    pub(super) fn columns(&self) -> [Option<&str>; 3] {
        [self.id.as_deref(), self.time.as_deref(), self.state.as_deref()]
    }
}
