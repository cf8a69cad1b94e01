//! The values in a model file, each distinct one parsed once.

use kstep::{Error, Number, Result};
use rustc_hash::FxHashMap;

use super::kind;
use crate::words::quoted;

/// Large models have few distinct values. A file with more than this gains little from a cache.
const MOST_REMEMBERED: usize = 1 << 14;
const LONGEST_REMEMBERED: usize = 1000;

/// Reads a decimal or a fraction exactly.
pub(super) fn number(word: &[u8]) -> Result<Number> {
    let parsed = Number::from_ascii(word);
    if parsed.is_ok() && !word.ends_with(b"%") {
        return parsed;
    }
    let value = format!("the value {}", quoted(word));
    let name = String::from_utf8_lossy(word).trim_start_matches(['+', '-']).to_lowercase();
    let is_formula = name.contains(|letter: char| letter.is_alphabetic() && letter != 'e')
        && name.chars().all(|letter| letter.is_alphanumeric() || "_+-*/^(). ".contains(letter))
        && !matches!(name.as_str(), "nan" | "inf" | "infinity");
    if word.starts_with(b"[") {
        Err(kind::interval(&format!("{value} starts an interval")))
    } else if is_formula {
        Err(kind::parametric(&format!("{value} is not a number")))
    } else if name.contains('%') || !name.chars().all(|letter| "0123456789+-./e".contains(letter)) {
        Err(Error::input(format!(
            "{value} is not a number; write a decimal or a fraction, such as 0.25 or 1/4"
        )))
    } else {
        parsed
    }
}

/// What words were found to mean.
pub(super) struct Cache<T> {
    /// Positions in `meanings`. Words of up to 7 bytes are packed with their length, which spares comparing bytes.
    short: FxHashMap<u64, usize>,
    long: FxHashMap<Box<[u8]>, usize>,
    /// The last one may be of a word that is not remembered.
    meanings: Vec<T>,
}

impl<T> Cache<T> {
    pub(super) fn new() -> Self {
        Self { short: FxHashMap::default(), long: FxHashMap::default(), meanings: Vec::new() }
    }

    #[inline]
    pub(super) fn get(&mut self, word: &[u8], parse: impl FnOnce() -> Result<T>) -> Result<&T> {
        let packed = (word.len() < 8)
            .then(|| word.iter().fold(word.len() as u64, |key, &byte| key << 8 | u64::from(byte)));
        let position = match packed.map_or_else(|| self.long.get(word), |key| self.short.get(&key)) {
            Some(&position) => position,
            None => self.insert(word, packed, parse()?),
        };
        Ok(&self.meanings[position])
    }

    fn insert(&mut self, word: &[u8], packed: Option<u64>, meaning: T) -> usize {
        let position = self.short.len() + self.long.len();
        self.meanings.truncate(position);
        self.meanings.push(meaning);
        if position < MOST_REMEMBERED && word.len() <= LONGEST_REMEMBERED {
            match packed {
                Some(key) => self.short.insert(key, position),
                None => self.long.insert(word.into(), position),
            };
        }
        position
    }
}
