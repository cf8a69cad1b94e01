//! The values in a model file.

use kstep::{Error, Number, Result};

use super::kind;
use crate::words::quoted;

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
