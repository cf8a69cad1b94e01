//! A tar archive around one file, as Storm writes for `.drn.gz` and `.drn.xz`.

use std::io::{self, Read};
use std::ops::Range;

use kstep::Error;

pub(super) const BLOCK: usize = 512;
const NAME: Range<usize> = 0..100;
const SIZE: Range<usize> = 124..136;
const CHECKSUM: Range<usize> = 148..156;
const KIND: usize = 156;
const MAGIC: Range<usize> = 257..262;

/// The checksum keeps text that merely has "ustar" in the right place from passing.
pub(super) fn is_header(block: &[u8]) -> bool {
    let counted = |(at, &byte): (usize, &u8)| u64::from(if CHECKSUM.contains(&at) { b' ' } else { byte });
    block.len() == BLOCK
        && &block[MAGIC] == b"ustar"
        && number(&block[CHECKSUM]) == Some(block.iter().enumerate().map(counted).sum())
}

/// Octal text, or base 256 after a marker byte for 8 GiB and more.
fn number(field: &[u8]) -> Option<u64> {
    match field {
        [0x80, bytes @ ..] => {
            bytes.iter().try_fold(0u64, |sum, &byte| Some(sum.checked_mul(256)? + u64::from(byte)))
        }
        _ => u64::from_str_radix(str::from_utf8(field).ok()?.trim_matches([' ', '\0']), 8).ok(),
    }
}

fn refusal(message: &str) -> io::Error {
    io::Error::other(Error::input(message))
}

fn damaged() -> io::Error {
    refusal("the tar archive is damaged or cut short; copy or download it again")
}

/// The content of an archive's only file. A second file is an error at the end of the first.
pub(super) struct Member<R> {
    archive: R,
    left: u64,
    /// The bytes between the content and the next header; `None` once the end has been checked.
    padding: Option<u64>,
}

impl<R: Read> Member<R> {
    pub(super) fn only(archive: R) -> io::Result<Self> {
        let mut member = Self { archive, left: 0, padding: None };
        member.left =
            member.next_file()?.ok_or_else(|| refusal("the tar archive holds no file; pack one"))?;
        member.padding = Some(padding(member.left));
        Ok(member)
    }

    fn skip(&mut self, bytes: u64) -> io::Result<u64> {
        io::copy(&mut self.archive.by_ref().take(bytes), &mut io::sink())
    }

    /// Moves to the content of the next file, past folders and metadata, and gives its size.
    fn next_file(&mut self) -> io::Result<Option<u64>> {
        let mut header = Vec::with_capacity(BLOCK);
        loop {
            header.clear();
            self.archive.by_ref().take(BLOCK as u64).read_to_end(&mut header)?;
            if header.iter().all(|&byte| byte == 0) {
                return Ok(None);
            }
            let size = is_header(&header).then(|| number(&header[SIZE])).flatten().ok_or_else(damaged)?;
            let path = String::from_utf8_lossy(&header[NAME]);
            let name = path.split('\0').next().and_then(|path| path.rsplit('/').next()).unwrap_or("");
            let umb_array = name.ends_with(".bin")
                && ["state-", "choice-", "branch-", "values"].iter().any(|start| name.starts_with(start));
            if name == "index.json" || umb_array {
                return Err(refusal(
                    "this is a UMB model, which is not read; export it as DRN (storm --exportbuild model.drn) or as \
                     PRISM explicit files (prism -exportmodel model.all)",
                ));
            }
            // macOS packs a file's attributes as a second file, named with "._" in front.
            if matches!(header[KIND], b'0' | b'7' | 0) && !name.starts_with("._") {
                return Ok(Some(size));
            }
            self.skip(size.saturating_add(padding(size)))?;
        }
    }
}

fn padding(size: u64) -> u64 {
    size.wrapping_neg() % BLOCK as u64
}

impl<R: Read> Read for Member<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.left > 0 {
            let count = self.archive.by_ref().take(self.left).read(into)?;
            self.left -= count as u64;
            return if count == 0 && !into.is_empty() { Err(damaged()) } else { Ok(count) };
        }
        if let Some(padding) = self.padding.take() {
            self.skip(padding)?;
            if self.next_file()?.is_some() {
                return Err(refusal("the tar archive holds several files; unpack it and name one of them"));
            }
            // The checksum of the packing around the archive comes last.
            self.skip(u64::MAX)?;
        }
        Ok(0)
    }
}
