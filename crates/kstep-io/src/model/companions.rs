//! Finding the label and reward files beside a transition file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use kstep::Result;

use crate::ReadOptions;
use crate::source::{Lines, Source};

const PACKINGS: [&str; 3] = ["", ".gz", ".xz"];

/// The files that share a transition file's stem.
pub(super) struct Companions<'a> {
    stem: PathBuf,
    /// The transition file's own, which wins when a companion exists in several.
    packing: &'static str,
    options: &'a ReadOptions,
}

impl<'a> Companions<'a> {
    /// Standard input has none, and a `.pexp` file holds everything itself.
    pub(super) fn of(source: &Source, options: &'a ReadOptions) -> Option<Self> {
        let (stem, _) = source.stem_and_extension().filter(|(_, extension)| extension != "pexp")?;
        let packing = PACKINGS.into_iter().rfind(|packing| source.name().ends_with(packing))?;
        Some(Self { stem, packing, options })
    }

    fn find(&self, suffix: &str) -> Option<PathBuf> {
        let path = |packing: &str| {
            let mut path = self.stem.clone().into_os_string();
            path.push(format!("{suffix}{packing}"));
            PathBuf::from(path)
        };
        [self.packing].into_iter().chain(PACKINGS).map(path).find(|path| path.is_file())
    }

    /// Whether the stem with this suffix names a file, plain or packed.
    pub(super) fn has(&self, suffix: &str) -> bool {
        self.find(suffix).is_some()
    }

    /// Runs `reader` on the file with this suffix, if there is one.
    pub(super) fn read<T>(
        &self,
        suffix: &str,
        reader: impl FnOnce(&mut Lines) -> Result<T>,
    ) -> Result<Option<T>> {
        self.find(suffix).map(|path| Lines::read(Source::open(&path, self.options)?, reader)).transpose()
    }

    /// Each `.NAME` for which there is a file `STEM.NAME` with one of these endings, unless it
    /// belongs to a transition file with a longer stem.
    pub(super) fn infixes(&self, endings: [&str; 2]) -> BTreeSet<String> {
        let folder =
            self.stem.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let stem = self.stem.file_name().unwrap_or_default().to_string_lossy();
        let infix = |file: &str| {
            let rest = file.strip_prefix(stem.as_ref())?;
            let rest = PACKINGS.iter().rev().find_map(|packing| rest.strip_suffix(packing))?;
            let infix = endings.iter().find_map(|ending| rest.strip_suffix(ending))?;
            let mut stem_ends = infix.match_indices('.').map(|(at, _)| at).skip(1).chain([infix.len()]);
            let is_ours =
                infix.starts_with('.') && !stem_ends.any(|end| self.has(&format!("{}.tra", &infix[..end])));
            is_ours.then(|| infix.to_owned())
        };
        // A folder that cannot be listed only hides rewards, and asking for one of them is an error.
        let files = folder.read_dir().into_iter().flatten().flatten();
        files.filter_map(|file| infix(file.file_name().to_str()?)).collect()
    }
}
