//! Cutting a formula into tokens.

use super::Fault;
use crate::Number;

#[derive(Clone, PartialEq)]
pub(super) enum Token<'a> {
    Number(Number),
    Name(&'a str),
    /// Without its quotes.
    Text(&'a str),
    /// In its one spelling, so that `and` and `&&` are both `&`.
    Sign(&'static str),
    End,
}

/// Each spelling and its meaning. One that begins another comes after it.
const SIGNS: [(&str, &str); 23] = [
    ("<=", "<="),
    (">=", ">="),
    ("==", "="),
    ("!=", "!="),
    ("&&", "&"),
    ("||", "|"),
    ("**", "^"),
    ("<", "<"),
    (">", ">"),
    ("=", "="),
    ("!", "!"),
    ("&", "&"),
    ("|", "|"),
    ("^", "^"),
    ("*", "*"),
    ("/", "/"),
    ("+", "+"),
    ("-", "-"),
    ("?", "?"),
    (":", ":"),
    ("(", "("),
    (")", ")"),
    (",", ","),
];

/// Each token with its place. The last is [`Token::End`].
pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, usize)>, Fault> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let at = text.len() - rest.len();
        let (token, length) = first_token(rest).map_err(|why| Fault::new(at, why))?;
        tokens.push((token, at));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()));
    Ok(tokens)
}

/// The token that some text starts with, and its length.
fn first_token(text: &str) -> Result<(Token<'_>, usize), String> {
    if text.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        let length = length_of_number(text);
        let number = text[..length].replace('_', "").parse::<Number>().map_err(|error| error.to_string())?;
        Ok((Token::Number(number), length))
    } else if text.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        let length = run(text, |letter| letter.is_alphanumeric() || letter == '_' || letter == '.');
        let token = match &text[..length] {
            "not" => Token::Sign("!"),
            "and" => Token::Sign("&"),
            "or" => Token::Sign("|"),
            name => Token::Name(name),
        };
        Ok((token, length))
    } else if text.starts_with(['"', '\'']) {
        let (quote, rest) = text.split_at(1);
        let (inside, _) = rest.split_once(quote).ok_or("this quote is never closed")?;
        Ok((Token::Text(inside), inside.len() + 2))
    } else {
        let found = SIGNS.iter().find(|(spelling, _)| text.starts_with(spelling));
        let hint = if text.starts_with('%') {
            "write a remainder as mod(a, b)"
        } else {
            "put a name that has it in quotes"
        };
        let &(spelling, sign) = found.ok_or_else(|| format!("this sign has no meaning; {hint}"))?;
        Ok((Token::Sign(sign), spelling.len()))
    }
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.len() - text.trim_start_matches(belongs).len()
}

/// Digits, then perhaps an exponent and a sign of per cent.
fn length_of_number(text: &str) -> usize {
    let mut length = run(text, |letter| letter.is_ascii_digit() || letter == '.' || letter == '_');
    if let Some(exponent) = text[length..].strip_prefix(['e', 'E']) {
        let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        match run(digits, |letter| letter.is_ascii_digit()) {
            0 => {}
            count => length = text.len() - digits.len() + count,
        }
    }
    length + usize::from(text[length..].starts_with('%'))
}

/// The parts of some text between those separators that are in no brackets and no quotes.
pub(crate) fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0usize;
    let mut quote = None;
    let separates = |letter: char| {
        match (quote, letter) {
            (Some(open), _) => quote = (letter != open).then_some(open),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.saturating_sub(1),
            (None, _) => return depth == 0 && letter == separator,
        }
        false
    };
    text.split(separates).map(str::trim).collect()
}
