//! A repository's commits and the files that they changed, in a compact form.

mod ancestry;
mod commit;
mod diff;
mod renames;
mod store;
mod update;

use bugsift_core::stored::{Array, StringTable, Strings};
use bugsift_core::{Progress, Result};
use bytemuck::{Pod, Zeroable};

pub use self::ancestry::Ancestry;
pub use self::commit::{Change, Commit, Status};
pub(crate) use self::diff::diff_trees;
pub(crate) use self::renames::find_renames;
pub use self::update::Update;
use crate::{Id, Repository};

/// Commits with their parents, times, messages and changed files. Cloning is cheap.
///
/// Commits are numbered from 0, parents before children, and so are paths. Both keep their numbers
/// when the history is [updated](Self::update). A history may hold many branches:
/// [`ancestry`](Self::ancestry) picks out one, and gives the same whatever else is held.
#[derive(Clone, Debug)]
pub struct History {
    origin: Origin,
    commits: Array<CommitRow>,
    parents: Array<u32>,
    changes: Array<ChangeRow>,
    /// The old and new blob of each change, at `origin.id_bytes` each; zeros where there is none.
    blobs: Array<u8>,
    messages: Strings,
    paths: StringTable,
    /// The commits' numbers, sorted by id.
    by_id: Array<u32>,
    /// The commits' numbers, sorted by `CommitRow::sequence` and then id.
    by_sequence: Array<u32>,
}

/// What the rows depend on besides the commits themselves.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
struct Origin {
    prefix: String,
    id_bytes: usize,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct CommitRow {
    id: Id,
    committed: i64,
    authored: i64,
    /// The commit time, raised where needed to be after its parents'.
    sequence: i64,
    /// Ranges in `parents` and `changes`.
    parents: [u32; 2],
    changes: [u32; 2],
    flags: u64,
}

/// The clone lacks the commit's parents.
const BOUNDARY: u64 = 1;
/// The clone lacks trees that are needed to tell what it changed.
const INCOMPLETE: u64 = 2;

/// A path that is `NO_PATH` makes the change an addition or a deletion.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct ChangeRow {
    old: u32,
    new: u32,
}

const NO_PATH: u32 = u32::MAX;

impl History {
    /// Reads the ancestors of `tips`, themselves included, on the current rayon pool.
    pub fn read(repository: &Repository, tips: &[Id], progress: &Progress) -> Result<Self> {
        let mut history = Self::default();
        history.update(repository, tips, progress)?;
        Ok(history)
    }

    /// How many commits it holds.
    pub fn len(&self) -> usize {
        self.commits.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.commits.is_empty()
    }

    /// The commit with this number.
    ///
    /// # Panics
    /// If there is none.
    pub fn commit(&self, number: u32) -> Commit<'_> {
        Commit::new(self, number)
    }

    /// The commits by number.
    pub fn commits(&self) -> impl DoubleEndedIterator<Item = Commit<'_>> + ExactSizeIterator {
        (0..self.len() as u32).map(|number| self.commit(number))
    }

    /// The commit with this id.
    pub fn find(&self, id: Id) -> Option<Commit<'_>> {
        let (rows, by_id) = (whole(&self.commits), whole(&self.by_id));
        let found = by_id.binary_search_by(|&number| rows[number as usize].id.cmp(&id));
        found.ok().map(|position| self.commit(by_id[position]))
    }

    /// How many distinct paths its commits changed.
    pub fn path_count(&self) -> usize {
        self.paths.strings().len()
    }

    /// The path with this number.
    ///
    /// # Panics
    /// If there is none.
    pub fn path(&self, number: u32) -> &str {
        self.paths.strings().get(number as usize).expect("a path's number is below path_count")
    }

    /// The number of `path`, if any commit changed it.
    pub fn path_number(&self, path: &str) -> Option<u32> {
        self.paths.find(path).ok().flatten()
    }
}

impl Default for History {
    fn default() -> Self {
        let none = || std::iter::empty::<&str>().collect::<Strings>();
        Self {
            origin: Origin::default(),
            commits: Array::default(),
            parents: Array::default(),
            changes: Array::default(),
            blobs: Array::default(),
            messages: none(),
            paths: StringTable::new(none()).expect("an empty table has nothing to misread"),
            by_id: Array::default(),
            by_sequence: Array::default(),
        }
    }
}

/// All of an array that was built here or checked on opening.
fn whole<T: Pod>(array: &Array<T>) -> &[T] {
    part(array, [0, array.len() as u32])
}

fn part<T: Pod>(array: &Array<T>, [start, end]: [u32; 2]) -> &[T] {
    array.slice(start as usize..end as usize).expect("the position is in range")
}
