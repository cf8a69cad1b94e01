//! Cutting text into rows of cells.
//!
//! The `csv` crate is not used because it knows neither runs of spaces nor blanks before a quote,
//! reads an unclosed quote to the end of the file without complaint, and has no limit on a line.

use std::borrow::Cow;
use std::ops::Range;

use kstep::{Error, Result};

use super::text;

const MOST_CELLS: usize = 100_000;

/// The separator that stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

/// One line of a table, or several where a quoted cell holds line ends.
#[derive(Clone, Default)]
pub(crate) struct Row {
    bytes: Vec<u8>,
    /// Where each cell starts and ends in `bytes`, without the blanks around it.
    spans: Vec<(u32, u32)>,
    /// The line on which it starts, from 1.
    pub line: u64,
    /// The cell that [`Row::set_aside`] took out.
    aside: (u32, u32),
}

/// How much of the text a row took.
pub(super) struct Taken {
    pub bytes: usize,
    pub lines: u64,
}

impl Row {
    /// The number of cells, empty ones included.
    pub(crate) fn len(&self) -> usize {
        self.spans.len()
    }

    /// About how much memory it takes.
    pub(super) fn size(&self) -> usize {
        self.bytes.len() + 8 * self.len()
    }

    /// A cell's bytes; empty past the end of the row.
    #[inline]
    pub(crate) fn get(&self, column: usize) -> &[u8] {
        self.spans.get(column).map_or(&[], |&(start, end)| &self.bytes[start as usize..end as usize])
    }

    pub(crate) fn text(&self, column: usize) -> Cow<'_, str> {
        text::decode(self.get(column))
    }

    /// Empties a cell, and keeps what it held as [`Row::aside`].
    pub(super) fn set_aside(&mut self, column: usize) {
        self.aside = self.spans.get_mut(column).map(std::mem::take).unwrap_or_default();
    }

    pub(super) fn aside(&self) -> &[u8] {
        &self.bytes[self.aside.0 as usize..self.aside.1 as usize]
    }

    pub(crate) fn texts(&self) -> Vec<Cow<'_, str>> {
        (0..self.len()).map(|column| self.text(column)).collect()
    }

    /// The line much as it was written, without quotes or the empty cells that end it.
    pub(super) fn joined(&self, separator: u8) -> String {
        let end = self.filled().next_back().map_or(0, |last| last + 1);
        self.texts()[..end].join(char::from(separator).encode_utf8(&mut [0; 4]))
    }

    /// Lends the cells as text.
    pub(crate) fn with_texts<T>(&self, act: impl FnOnce(&[&str]) -> T) -> T {
        act(&self.texts().iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }

    /// The columns that are not empty.
    pub(crate) fn filled(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.len()).filter(|&column| !self.get(column).is_empty())
    }

    /// Whether it is a comment that its commas have split.
    pub(super) fn is_comment(&self) -> bool {
        self.get(0).starts_with(b"# ")
    }

    /// Whether it holds nothing, or only a comment, a rule or a code fence.
    #[inline]
    pub(super) fn is_filler(&self, separator: u8) -> bool {
        let Some(first) = self.filled().next().map(|column| self.get(column)) else { return true };
        let is_rule = |column| self.get(column).iter().all(|byte| b"-=:+".contains(byte));
        match first[0] {
            b'#' => self.len() == 1 || (separator == SPACES && first.iter().all(|&byte| byte == b'#')),
            b'`' => first.starts_with(b"```"),
            b'-' | b'=' | b':' | b'+' => first.len() >= 3 && self.filled().all(is_rule),
            _ => false,
        }
    }

    /// Becomes a row of `width` cells, each of which `write` appends.
    pub(crate) fn fill(&mut self, line: u64, width: usize, write: impl Fn(usize, &mut Vec<u8>)) {
        self.bytes.clear();
        self.spans.clear();
        self.line = line;
        for column in 0..width {
            let start = self.bytes.len();
            write(column, &mut self.bytes);
            let kept = unpadded(&self.bytes[start..]);
            self.spans.push(((start + kept.start) as u32, (start + kept.end) as u32));
        }
    }

    /// Becomes the first row of `text`. `None` asks for more text, which `is_all` rules out.
    #[inline]
    pub(super) fn split(&mut self, text: &[u8], is_all: bool, separator: u8) -> Result<Option<Taken>> {
        self.bytes.clear();
        self.spans.clear();
        let mut start = 0;
        // Nearly every line of a large file has no quotes or padding, and needs only this loop.
        'plain: for (chunk, word) in text.as_chunks::<8>().0.iter().enumerate() {
            let mut marks = marks(*word, separator);
            while marks != 0 {
                let at = 8 * chunk + marks.trailing_zeros() as usize / 8;
                let byte = text[at];
                marks &= marks - 1;
                let padded =
                    || at == start || text.get(at + 1).is_none_or(|&next| next <= b' ' || next == separator);
                if byte == separator {
                    if self.len() == MOST_CELLS || (separator == SPACES && padded()) {
                        break 'plain;
                    }
                    self.spans.push((start as u32, at as u32));
                    start = at + 1;
                } else if byte == b'\n' || (byte == b'\r' && text.get(at + 1) == Some(&b'\n')) {
                    self.spans.push((start as u32, at as u32));
                    self.bytes.extend_from_slice(&text[..at]);
                    return Ok(Some(Taken { bytes: at + 1 + usize::from(byte == b'\r'), lines: 1 }));
                } else if byte != b' ' || padded() {
                    break 'plain;
                }
            }
        }
        self.split_with_care(text, is_all, separator)
    }

    fn split_with_care(&mut self, text: &[u8], is_all: bool, separator: u8) -> Result<Option<Taken>> {
        self.spans.clear();
        let spaced = separator == SPACES;
        let ends_cell =
            |byte: u8| matches!(byte, b'\n' | b'\r') || byte == separator || (spaced && byte == b'\t');
        let skip_blanks = |from: usize| {
            let is_blank = |&&byte: &&u8| matches!(byte, b' ' | b'\t') && (spaced || byte != separator);
            from + text[from..].iter().take_while(is_blank).count()
        };
        let mut at = 0;
        let mut lines = 1;
        loop {
            if self.len() == MOST_CELLS {
                return Err(Error::limit(
                    "the line has more than 100,000 cells; save so large a chain as a table of from,to,probability",
                ));
            }
            at = skip_blanks(at);
            let mut close = None;
            if text.get(at) == Some(&b'"') {
                close = closing_quote(text, at + 1);
                if close.is_none() && is_all {
                    return Err(Error::input("a quote opens here and never closes; remove it, or close it"));
                } else if close.is_none() {
                    return Ok(None);
                }
            }
            // A quote that more text follows, as in `"big" spender`, is part of the cell.
            let ends_at = |at: usize| text.get(at).is_none_or(|&byte| ends_cell(byte));
            if let Some(close) = close.filter(|&close| ends_at(close + 1) || ends_at(skip_blanks(close + 1)))
            {
                let inside = &text[at + 1..close];
                lines += memchr::memchr_iter(b'\n', inside).count() as u64;
                self.push(inside, true);
                at = close + 1;
            } else {
                let length = text[at..].iter().take_while(|&&byte| !ends_cell(byte)).count();
                self.push(&text[at..at + length], false);
                at += length;
            }
            at = skip_blanks(at);
            match text[at..] {
                [] | [b'\r'] if !is_all => return Ok(None),
                [] => return Ok(Some(Taken { bytes: at, lines })),
                [b'\r', b'\n', ..] => return Ok(Some(Taken { bytes: at + 2, lines })),
                [b'\r' | b'\n', ..] => return Ok(Some(Taken { bytes: at + 1, lines })),
                _ => at += usize::from(!spaced),
            }
        }
    }

    fn push(&mut self, cell: &[u8], was_quoted: bool) {
        let start = self.bytes.len();
        let mut rest = &cell[unpadded(cell)];
        while was_quoted && let Some(quote) = memchr::memchr(b'"', rest) {
            self.bytes.extend_from_slice(&rest[..=quote]);
            rest = rest.get(quote + 2..).unwrap_or_default();
        }
        self.bytes.extend_from_slice(rest);
        self.spans.push((start as u32, self.bytes.len() as u32));
    }
}

/// Where a cell is without its padding. Fixed-width exports pad with NUL, and DOS ends a file with control-Z.
#[inline]
fn unpadded(cell: &[u8]) -> Range<usize> {
    let is_kept = |byte: &u8| !matches!(byte, 0 | b'\t'..=b'\r' | 0x1a | b' ');
    let first = cell.iter().position(is_kept).unwrap_or(0);
    let end = cell.iter().rposition(is_kept).map_or(0, |last| last + 1);
    first..end
}

/// The cells of the first line and its length, if it is three with no quote or blank, and no filler.
#[inline(always)]
pub(super) fn plain_triple(text: &[u8], separator: u8) -> Option<([&[u8]; 3], usize)> {
    let mut marked = 0u64;
    for (chunk, word) in text.first_chunk::<64>()?.as_chunks::<8>().0.iter().enumerate() {
        // The product gathers the top bits of the bytes.
        marked |= (marks(*word, separator).wrapping_mul(0x0002_0408_1020_4081) >> 56) << (8 * chunk);
        if chunk >= 2 && without_lowest(without_lowest(marked)) != 0 {
            break;
        }
    }
    let [first, second, end] = [marked, without_lowest(marked), without_lowest(without_lowest(marked))]
        .map(|bits| bits.trailing_zeros() as usize);
    let length = match text.get(end..).filter(|_| end < 64)? {
        [b'\n', ..] => end + 1,
        [b'\r', b'\n', ..] => end + 2,
        _ => return None,
    };
    (text[first] == separator && text[second] == separator && text[0].is_ascii_alphanumeric())
        .then(|| ([&text[..first], &text[first + 1..second], &text[second + 1..end]], length))
}

#[inline]
fn without_lowest(bits: u64) -> u64 {
    bits & bits.wrapping_sub(1)
}

/// The top bit of each of eight bytes that is the separator, a quote, a blank or a control character.
#[inline]
fn marks(bytes: [u8; 8], separator: u8) -> u64 {
    let word = u64::from_le_bytes(bytes);
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    let below = |word: u64, limit: u8| !(((word & each(0x7f)) + each(0x80 - limit)) | word) & each(0x80);
    below(word, b'"' + 1) | below(word ^ each(separator), 1)
}

/// The first quote from `at` on that is not doubled.
fn closing_quote(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr(b'"', &text[at..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: [(&str, u8, &[&str]); 7] = [
        ("a b,,c\n", b',', &["a b", "", "c"]),
        (" a , \"b,\"\"c\"\"\" ,\r\n", b',', &["a", "b,\"c\"", ""]),
        ("\"big\" spender;5\" disk\n", b';', &["\"big\" spender", "5\" disk"]),
        ("\"two\nlines\"\t\tb\r\n", b'\t', &["two\nlines", "", "b"]),
        ("  a \t\"b c\"  1 \n", SPACES, &["a", "b c", "1"]),
        ("a b 1\n", SPACES, &["a", "b", "1"]),
        ("\n", b',', &[""]),
    ];

    #[test]
    fn lines_are_cut_into_trimmed_cells() {
        for (line, separator, cells) in LINES {
            let mut row = Row::default();
            let taken =
                row.split(format!("{line}and the next").as_bytes(), false, separator).unwrap().unwrap();
            assert_eq!(row.texts(), cells);
            assert_eq!(taken.bytes, line.len());
        }
    }

    #[test]
    fn the_short_cut_for_triples_agrees_with_the_long_way() {
        let pieces = ["a", "0.123456789012345678", "é", ",", ",", ";", " ", "\"", "\r", "\n"];
        let mut taken = 0;
        for choice in 0..1_000_000usize {
            let line: String = (0..6).map(|place| pieces[choice / 10usize.pow(place) % 10]).collect();
            let text = format!("{line}\n{:64}", "");
            if let Some((cells, length)) = plain_triple(text.as_bytes(), b',') {
                let mut row = Row::default();
                assert_eq!(row.split_with_care(text.as_bytes(), true, b',').unwrap().unwrap().bytes, length);
                assert!(row.len() == 3 && cells == [0, 1, 2].map(|at| row.get(at)) && !row.is_filler(b','));
                taken += 1;
            }
        }
        assert!(taken > 1000);
    }

    #[test]
    fn part_of_a_line_asks_for_more() {
        for (line, separator, _) in LINES {
            for end in 0..line.len() {
                let taken = Row::default().split(&line.as_bytes()[..end], false, separator).unwrap();
                assert!(taken.is_none(), "{:?}", &line[..end]);
            }
        }
    }
}
