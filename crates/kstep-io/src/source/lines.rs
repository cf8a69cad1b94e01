//! Reading an input line by line, straight from its buffer.

use std::ops::Range;

use kstep::{Error, Result};

use super::{Source, failure};

/// Room for a row of a million entries.
pub(crate) const LONGEST_LINE: usize = 64 << 20;

/// The lines of a [`Source`].
pub(crate) struct Lines {
    source: Source,
    /// Where the current line is in the source's buffer.
    line: Range<usize>,
    number: u64,
    ended: bool,
}

impl Lines {
    /// Runs `reader` over the lines. Its errors get the name of the file, and the current line
    /// unless all have been read.
    pub(crate) fn read<T>(mut source: Source, reader: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        source.skip_byte_order_mark()?;
        let mut lines = Self { source, line: 0..0, number: 0, ended: false };
        reader(&mut lines).map_err(|error| match lines.ended {
            true => error.within(lines.source.name()),
            false => error.within(format_args!("{}, line {}", lines.source.name(), lines.number)),
        })
    }

    /// Moves to the next line, and tells whether there is one.
    #[inline]
    pub(crate) fn advance(&mut self) -> Result<bool> {
        self.number += 1;
        let Source { buffer, start, end, .. } = &mut self.source;
        let Some(length) = line_length(&buffer[*start..*end]) else { return self.advance_past_buffer() };
        self.line = *start..*start + length;
        *start += length + 1;
        Ok(true)
    }

    #[cold]
    fn advance_past_buffer(&mut self) -> Result<bool> {
        let source = &mut self.source;
        let (length, line_end) = loop {
            let searched = source.end - source.start;
            if searched >= LONGEST_LINE {
                return Err(Error::limit(
                    "the line is longer than the limit of 64 MiB; check that this is the right file",
                ));
            }
            // An archive fails a whole buffer ahead, so no line is to blame.
            if !source.read_more().map_err(failure).inspect_err(|_| self.ended = true)? {
                break (searched, 0);
            }
            if let Some(more) = memchr::memchr(b'\n', &source.buffer[source.start + searched..source.end]) {
                break (searched + more, 1);
            }
        };
        self.line = source.start..source.start + length;
        source.start += length + line_end;
        self.ended = length + line_end == 0;
        Ok(!self.ended)
    }

    /// Moves to the next line that is not blank, and tells whether there is one.
    #[inline]
    pub(crate) fn advance_to_text(&mut self) -> Result<bool> {
        while self.advance()? {
            if !self.raw().trim_ascii_start().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes the next move arrive at the current line again.
    pub(crate) fn put_back(&mut self) {
        self.source.start = self.line.start;
        self.number -= 1;
    }

    /// The current line, without its line feed.
    #[inline]
    pub(crate) fn raw(&self) -> &[u8] {
        &self.source.buffer[self.line.clone()]
    }

    /// The current line, without blanks at either end.
    #[inline]
    pub(crate) fn text(&self) -> &[u8] {
        self.raw().trim_ascii()
    }

    /// The number of the current line, from 1.
    #[inline]
    pub(crate) fn number(&self) -> u64 {
        self.number
    }
}

/// Most lines are too short to repay a call of `memchr`, so their first words are searched in place.
#[inline]
fn line_length(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let words = bytes.first_chunk::<32>().map_or(&[][..], |first| first.as_chunks::<8>().0);
    for (index, word) in words.iter().enumerate() {
        let unlike = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'\n'));
        let found = unlike.wrapping_sub(ONES) & !unlike & (ONES << 7);
        if found != 0 {
            return Some(8 * index + found.trailing_zeros() as usize / 8);
        }
    }
    memchr::memchr(b'\n', bytes)
}
