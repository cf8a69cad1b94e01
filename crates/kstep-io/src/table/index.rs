//! Numbering distinct cells, so that each is decoded or parsed only once.

use std::hash::Hasher;

use hashbrown::HashTable;
use kstep::Result;
use rustc_hash::FxHasher;

/// Distinct byte strings, numbered from 0 in the order that they were added.
#[derive(Default)]
pub(crate) struct Index {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    table: HashTable<u32>,
}

#[inline]
fn hash(key: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(key);
    hasher.finish()
}

#[inline]
fn stored<'a>(bytes: &'a [u8], ends: &[usize], id: usize) -> &'a [u8] {
    &bytes[id.checked_sub(1).map_or(0, |before| ends[before])..ends[id]]
}

impl Index {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// About how much memory it takes.
    pub(crate) fn size(&self) -> usize {
        self.bytes.len() + 20 * self.len()
    }

    #[inline]
    pub(crate) fn get(&self, id: usize) -> &[u8] {
        stored(&self.bytes, &self.ends, id)
    }

    #[inline]
    pub(crate) fn find(&self, key: &[u8]) -> Option<usize> {
        self.table.find(hash(key), |&id| self.get(id as usize) == key).map(|&id| id as usize)
    }

    /// Adds a key that is not yet known.
    pub(crate) fn push(&mut self, key: &[u8]) -> usize {
        let Self { bytes, ends, table } = self;
        bytes.extend_from_slice(key);
        ends.push(bytes.len());
        table.insert_unique(hash(key), ends.len() as u32 - 1, |&id| hash(stored(bytes, ends, id as usize)));
        ends.len() - 1
    }
}

/// What the first few thousand distinct cells were read as. Large tables have few distinct entries.
pub(crate) struct Cache<T> {
    cells: Index,
    values: Vec<T>,
}

impl<T: Copy> Cache<T> {
    const MOST_CELLS: usize = 4096;
    const LONGEST_CELL: usize = 256;

    pub(crate) fn new() -> Self {
        Self { cells: Index::default(), values: Vec::new() }
    }

    #[inline]
    pub(crate) fn get_or_read(&mut self, cell: &[u8], read: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(id) = self.cells.find(cell) {
            return Ok(self.values[id]);
        }
        let value = read()?;
        if self.values.len() < Self::MOST_CELLS && cell.len() <= Self::LONGEST_CELL {
            self.cells.push(cell);
            self.values.push(value);
        }
        Ok(value)
    }
}
