//! Helpers for options that may or may not have been given.

use kstep::{Error, Result, Set};

/// Lets a builder's setter be called only if its option was given.
pub(crate) trait Maybe: Sized {
    fn maybe<V>(self, set: impl FnMut(Self, V) -> Self, value: Option<V>) -> Self {
        value.into_iter().fold(self, set)
    }
}

impl<T> Maybe for T {}

/// The union of a repeated option's sets.
pub(crate) fn union(sets: &[Set]) -> Option<Set> {
    sets.iter().cloned().reduce(Set::union)
}

/// The names of those options that were given.
pub(crate) fn given(options: &[(&'static str, bool)]) -> Vec<&'static str> {
    options.iter().filter(|(_, given)| *given).map(|(name, _)| *name).collect()
}

pub(crate) fn at_most_one(options: &[(&'static str, bool)]) -> Result<()> {
    match given(options)[..] {
        [first, second, ..] => {
            Err(Error::input(format!("{first} and {second} do not go together; give one of them")))
        }
        _ => Ok(()),
    }
}
