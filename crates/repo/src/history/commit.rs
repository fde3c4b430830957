use std::fmt;

use bugsift_core::{Result, Timestamp};
use serde::Serialize;

use super::{BOUNDARY, ChangeRow, CommitRow, History, INCOMPLETE, NO_PATH, part};
use crate::{FileReader, Hunk, Id, Skip};

/// One commit of a [`History`].
#[derive(Clone, Copy)]
pub struct Commit<'a> {
    history: &'a History,
    number: u32,
    row: &'a CommitRow,
}

impl<'a> Commit<'a> {
    pub(super) fn new(history: &'a History, number: u32) -> Self {
        Self { history, number, row: &part(&history.commits, [number, number + 1])[0] }
    }

    /// Its number in the history.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Its id.
    pub fn id(&self) -> Id {
        self.row.id
    }

    /// When it was committed. A rebase renews this, so it is the one to compare with a report's date.
    pub fn time(&self) -> Timestamp {
        timestamp(self.row.committed)
    }

    /// When its change was first written.
    pub fn authored(&self) -> Timestamp {
        timestamp(self.row.authored)
    }

    /// Its whole message. This fails only if a stored history is damaged.
    pub fn message(&self) -> Result<&'a str> {
        self.history.messages.get(self.number as usize)
    }

    /// The numbers of its parents, in git's order.
    pub fn parents(&self) -> &'a [u32] {
        part(&self.history.parents, self.row.parents)
    }

    /// Whether it has more than one parent.
    pub fn is_merge(&self) -> bool {
        self.parents().len() > 1
    }

    /// Whether the clone lacks its parents, as at the edge of a shallow clone.
    pub fn is_boundary(&self) -> bool {
        self.row.flags & BOUNDARY != 0
    }

    /// Whether a partial clone lacks the trees that would tell what it changed.
    pub fn is_incomplete(&self) -> bool {
        self.row.flags & INCOMPLETE != 0
    }

    /// The files that it changed. A merge, a boundary and an incomplete commit have none.
    pub fn changes(&self) -> impl ExactSizeIterator<Item = Change<'a>> + Clone + use<'a> {
        let (history, [start, end]) = (self.history, self.row.changes);
        let rows = part(&history.changes, self.row.changes).iter().zip(start..end);
        rows.map(move |(&row, position)| Change { history, position, row })
    }
}

impl fmt::Debug for Commit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Commit").field(&self.id()).finish()
    }
}

fn timestamp(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or(if seconds < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}

/// What a commit did to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It is new.
    Added,
    /// Its content changed.
    Modified,
    /// It was removed.
    Deleted,
    /// It has a new path, and perhaps new content.
    Renamed,
}

/// One file that a [`Commit`] changed.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    history: &'a History,
    position: u32,
    row: ChangeRow,
}

impl<'a> Change<'a> {
    /// What happened to it.
    pub fn status(&self) -> Status {
        match self.row {
            ChangeRow { old: NO_PATH, .. } => Status::Added,
            ChangeRow { new: NO_PATH, .. } => Status::Deleted,
            ChangeRow { old, new } if old == new => Status::Modified,
            _ => Status::Renamed,
        }
    }

    /// Its path after the commit; for a deletion, before.
    pub fn path(&self) -> &'a str {
        self.history.path(self.path_number())
    }

    /// The number of [`path`](Self::path) in the history.
    pub fn path_number(&self) -> u32 {
        if self.row.new == NO_PATH { self.row.old } else { self.row.new }
    }

    /// Its path before the commit, unless it is new.
    pub fn old_path(&self) -> Option<&'a str> {
        (self.row.old != NO_PATH).then(|| self.history.path(self.row.old))
    }

    /// The keys of its content before and after. This fails only if a stored history is damaged.
    pub fn blobs(&self) -> Result<(Option<Id>, Option<Id>)> {
        let width = self.history.origin.id_bytes;
        let start = 2 * width * self.position as usize;
        let (old, new) = self.history.blobs.slice(start..start + 2 * width)?.split_at(width);
        let blob = |path: u32, bytes| (path != NO_PATH).then(|| Id::from_bytes(bytes));
        Ok((blob(self.row.old, old), blob(self.row.new, new)))
    }

    /// Its text before and after; empty on the side where it did not exist.
    pub fn texts(&self, reader: &mut FileReader) -> Result<Result<(String, String), Skip>> {
        let (old, new) = self.blobs()?;
        let mut read = |key: Option<Id>| key.map_or(Ok(Ok(String::new())), |k| reader.read_blob(k));
        let (new, old) = (read(new)?, read(old)?);
        Ok(old.and_then(|old| Ok((old, new?))))
    }

    /// The lines that changed, worked out now from the two blobs.
    pub fn lines(&self, reader: &mut FileReader) -> Result<Result<Vec<Hunk>, Skip>> {
        Ok(self.texts(reader)?.map(|(old, new)| Hunk::between(&old, &new)))
    }
}

impl fmt::Debug for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}", self.status(), self.path())
    }
}
