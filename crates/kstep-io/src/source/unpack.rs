//! Removing gzip and xz from around the content.

use std::io::{self, Cursor, Read};

use crate::ReadOptions;

pub(super) fn unpacked(mut reader: Box<dyn Read>, _options: &ReadOptions) -> io::Result<Box<dyn Read>> {
    let mut head = Vec::new();
    reader.by_ref().take(512).read_to_end(&mut head)?;
    let whole = Cursor::new(head.clone()).chain(reader);
    Ok(match head[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(whole)),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Box::new(lzma_rust2::XzReader::new(whole, true)),
        _ => Box::new(whole),
    })
}
