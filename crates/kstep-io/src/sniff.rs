//! Telling the formats apart by their first bytes.

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    MatrixMarket,
    Drn,
    Table,
}

pub(crate) fn content(head: &[u8]) -> Content {
    match head.trim_ascii_start() {
        [b'%', b'%', ..] => Content::MatrixMarket,
        [b'/', b'/', ..] | [b'@', b't', b'y', b'p', b'e', b':', ..] => Content::Drn,
        _ => Content::Table,
    }
}
