use std::path::Path;

use bugsift_core::Result;
use bugsift_core::stored::{Format, Reader, StringTable, Strings, Writer};

use super::{History, NO_PATH};

const FORMAT: Format = Format { name: "commit history", tag: *b"HIST", version: 1 };

impl History {
    /// Writes it to `path`, which is replaced only once the whole file is written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut writer = Writer::create(path, FORMAT)?;
        writer.value("origin", &self.origin)?;
        writer.array("commits", self.commits.all()?)?;
        writer.array("parents", self.parents.all()?)?;
        writer.array("changes", self.changes.all()?)?;
        writer.array("by_id", self.by_id.all()?)?;
        writer.array("by_sequence", self.by_sequence.all()?)?;
        self.paths.write(&mut writer, "paths")?;
        self.messages.write(&mut writer, "messages")?;
        writer.array("blobs", self.blobs.all()?)?;
        writer.commit()
    }

    /// Opens what [`save`](Self::save) wrote.
    ///
    /// The graph and the paths are checked now; messages and blob ids when they are first read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let reader = Reader::open(path, FORMAT)?;
        let history = Self {
            origin: reader.value("origin")?,
            commits: reader.array("commits")?,
            parents: reader.array("parents")?,
            changes: reader.array("changes")?,
            by_id: reader.array("by_id")?,
            by_sequence: reader.array("by_sequence")?,
            paths: StringTable::read(&reader, "paths")?,
            messages: Strings::read(&reader, "messages")?,
            blobs: reader.array("blobs")?,
        };
        reader.array::<u32>("paths.buckets")?.all()?;
        if history.is_consistent()? {
            Ok(history)
        } else {
            Err(reader.damage("its tables disagree"))
        }
    }

    /// Checks all that the infallible accessors rely on.
    fn is_consistent(&self) -> Result<bool> {
        self.paths.strings().iter().try_for_each(|path| path.map(drop))?;
        let (parents, changes) = (self.parents.all()?, self.changes.all()?);
        let range = |[start, end]: [u32; 2]| start as usize..end as usize;
        let commits_fit = self.commits.all()?.iter().zip(0..).all(|(row, number)| {
            changes.get(range(row.changes)).is_some()
                && parents.get(range(row.parents)).is_some_and(|p| p.iter().all(|&p| p < number))
        });
        let paths = self.path_count() as u32;
        let is_path = |path: u32| path < paths || path == NO_PATH;
        let changes_fit =
            changes.iter().all(|c| is_path(c.old) && is_path(c.new) && c.old.min(c.new) != NO_PATH);
        let is_order = |numbers: &[u32]| {
            numbers.len() == self.len() && numbers.iter().all(|&n| (n as usize) < self.len())
        };
        Ok(commits_fit
            && changes_fit
            && is_order(self.by_id.all()?)
            && is_order(self.by_sequence.all()?)
            && self.origin.id_bytes <= 32
            && self.blobs.len() == 2 * self.origin.id_bytes * changes.len()
            && self.messages.len() == self.len())
    }
}
