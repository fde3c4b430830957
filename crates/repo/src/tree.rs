use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Id;
use crate::worktree::Stamp;

/// The files of a working tree or of a revision, sorted by path.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// The files. Whether one is text is known only once it is read.
    pub files: Vec<File>,
    /// What the listing left out.
    pub skipped: Skipped,
}

impl Tree {
    /// The position in `files` of the file at `path`.
    pub fn position(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| (*file.path).cmp(path)).ok()
    }

    /// The file at `path`.
    pub fn get(&self, path: &str) -> Option<&File> {
        self.position(path).map(|position| &self.files[position])
    }

    /// The paths, in order.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.files.iter().map(|file| &*file.path)
    }
}

/// One file of a [`Tree`].
#[derive(Clone, Debug)]
pub struct File {
    /// Its path from the root, with `/` between folders.
    pub path: Arc<str>,
    /// Its git blob id. Files with equal keys read as equal text, on disk or in any revision.
    pub key: Id,
    /// How it looked on disk when it was listed; `None` for a file of a revision.
    pub(crate) stamp: Option<Stamp>,
}

/// Why a file has no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    /// It has a NUL among its first 8,000 bytes, which is git's own test.
    Binary,
    /// It is above the size limit, or more than 256 folders deep.
    Oversized,
    /// Its content is not in this clone, as in a partial clone or a submodule never fetched.
    Missing,
    /// It is a symbolic link. Links are never followed.
    Link,
    /// The system refused to read it, or its name is not UTF-8.
    Unreadable,
    /// It was edited or removed after it was listed, so its key no longer describes it.
    Changed,
}

impl Skip {
    /// Whether the same key will always be skipped under the same limit, so that this may be cached.
    pub fn is_lasting(self) -> bool {
        matches!(self, Self::Binary | Self::Oversized)
    }
}

/// How many files were skipped, for each [`Skip`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields repeat the variants of `Skip`")]
pub struct Skipped {
    pub binary: usize,
    pub oversized: usize,
    pub missing: usize,
    pub links: usize,
    pub unreadable: usize,
    pub changed: usize,
}

impl Skipped {
    /// Counts one file.
    pub fn count(&mut self, skip: Skip) {
        *match skip {
            Skip::Binary => &mut self.binary,
            Skip::Oversized => &mut self.oversized,
            Skip::Missing => &mut self.missing,
            Skip::Link => &mut self.links,
            Skip::Unreadable => &mut self.unreadable,
            Skip::Changed => &mut self.changed,
        } += 1;
    }

    /// The sum of the counts.
    pub fn total(&self) -> usize {
        self.binary + self.oversized + self.missing + self.links + self.unreadable + self.changed
    }
}

impl AddAssign for Skipped {
    fn add_assign(&mut self, other: Self) {
        self.binary += other.binary;
        self.oversized += other.oversized;
        self.missing += other.missing;
        self.links += other.links;
        self.unreadable += other.unreadable;
        self.changed += other.changed;
    }
}

/// Folders below this depth are skipped, which bounds the stack of every walk.
pub(crate) const MAX_FOLDER_DEPTH: usize = 256;

/// A few git trees that repeat each other can describe billions of files.
pub(crate) const MAX_TREE_ENTRIES: usize = 4_000_000;

/// `folder/name`, or `name` at the root.
pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
}

/// The folder and the name of `path`; the folder is empty at the root.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Whether `path` is `suffix`, or ends with a slash and `suffix`.
pub(crate) fn has_suffix(path: &str, suffix: &str) -> bool {
    path.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}
