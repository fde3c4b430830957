//! The files of a store, and reading them.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bugsift_core::stored::{self, Format, Reader, Writer};
use bugsift_core::{AnalyzerSettings, Error, Report, Result};
use bugsift_index::{DocId, Index, Segment};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::log::{Change, Contents};
use crate::part::Part;
use crate::{Settings, View};

const MANIFEST: Format = Format { name: "report store", tag: *b"STOR", version: 1 };
const PART: Format = Format { name: "part of a report store", tag: *b"PART", version: 1 };
/// On every file, so that clearing away old ones cannot touch anything else in the folder.
const EXTENSION: &str = ".bugsift";
/// How often a reader starts again because the writer changed the files under it.
const MOST_ATTEMPTS: usize = 20;

/// Names the files that make up the store. Replacing it is what commits a checkpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) analyzer: AnalyzerSettings,
    pub(crate) sketcher: String,
    pub(crate) epoch: u64,
    pub(crate) parts: Vec<u64>,
    pub(crate) deleted: Vec<DocId>,
    /// Above the number of every part.
    pub(crate) log: u64,
}

/// A store as it was read.
pub(crate) struct Loaded {
    pub(crate) manifest: Manifest,
    pub(crate) log: Contents,
    pub(crate) view: View,
}

#[derive(Clone, Debug)]
pub(crate) struct Folder(pub(crate) PathBuf);

/// The writer's hold on a store.
#[derive(Debug)]
pub(crate) struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing alone would leave it locked while a process that is being started shares the file.
        let _ = self.0.unlock();
    }
}

impl Folder {
    pub(crate) fn log_path(&self, number: u64) -> PathBuf {
        self.0.join(format!("log-{number}{EXTENSION}"))
    }

    fn part_path(&self, number: u64) -> PathBuf {
        self.0.join(format!("part-{number}{EXTENSION}"))
    }

    fn manifest_path(&self) -> PathBuf {
        self.0.join(format!("manifest{EXTENSION}"))
    }

    fn lock_path(&self) -> PathBuf {
        self.0.join(format!("lock{EXTENSION}"))
    }

    /// Makes the folder and takes the writer's lock, which the system frees if the process dies.
    pub(crate) fn lock(&self) -> Result<Lock> {
        fs::create_dir_all(&self.0).map_err(Error::io(&self.0))?;
        let path = self.lock_path();
        let file = File::options().append(true).read(true).create(true).open(&path);
        let file = file.map_err(Error::io(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(Lock(file)),
            Err(TryLockError::Error(error)) => Err(Error::io(&path)(error)),
            Err(TryLockError::WouldBlock) => Err(Error::io(&self.0)(io::Error::new(
                io::ErrorKind::ResourceBusy,
                "another writer has this store open (a server or an import); it can still be read",
            ))),
        }
    }

    /// Whether no store was ever made here. One that lost its manifest must not be started anew.
    pub(crate) fn is_unused(&self) -> Result<bool> {
        let first_log = self.log_path(0);
        let is_empty = || Contents::read(&first_log).is_ok_and(|log| log.changes.is_empty());
        let holds_data = |(name, path): &(String, PathBuf)| {
            !name.starts_with('.') && (*path != first_log || !is_empty())
        };
        Ok(!self.files()?.iter().any(holds_data))
    }

    /// A hash of what the store's files hold, with those that a ranker keeps beside them.
    ///
    /// Names, lengths and times would not do: a store that is made anew can repeat them.
    pub(crate) fn fingerprint(&self) -> io::Result<u64> {
        let mut sum = 0;
        for entry in fs::read_dir(&self.0)? {
            let path = entry?.path();
            let name = file_name(&path);
            if name.ends_with(EXTENSION) && path != self.lock_path() {
                let content = match name.starts_with("log-") {
                    true => xxh3_64(&fs::read(&path)?),
                    false => stored::checksum(&path)?.into(),
                };
                sum ^= xxh3_64_with_seed(name.as_bytes(), content);
            }
        }
        Ok(sum)
    }

    pub(crate) fn load(&self, settings: &Settings) -> Result<Loaded> {
        let mut outcome = self.load_once(settings);
        for _ in 1..MOST_ATTEMPTS {
            // A file may have been merged away, or the log's header read while it was written.
            if !matches!(outcome, Err(Error::Io { .. } | Error::Corrupt { .. })) {
                break;
            }
            outcome = self.load_once(settings);
        }
        outcome
    }

    fn load_once(&self, settings: &Settings) -> Result<Loaded> {
        let manifest = self.read_manifest()?;
        let log = Contents::read(&self.log_path(manifest.log))?;
        let (segments, parts) =
            manifest.parts.iter().map(|&number| self.read_part(number)).collect::<Result<_>>()?;
        let analyzer = bugsift_text::restore(&manifest.analyzer, settings.analyzer.clone())?;
        if settings.sketcher.is_some() {
            manifest.require_sketcher(settings)?;
        }
        let deleted = manifest.deleted.iter().copied();
        let index = Index::from_segments(View::schema(analyzer)?, segments, deleted)
            .map_err(|error| Error::corrupt(&self.manifest_path(), error.to_string()))?;
        let view = replay(View::new(index, parts, manifest.epoch), &log.changes, settings)?;
        Ok(Loaded { manifest, log, view })
    }

    fn read_manifest(&self) -> Result<Manifest> {
        if !self.manifest_path().exists() && self.is_unused()? {
            return Err(Error::WrongFormat { path: self.0.clone(), expected: MANIFEST.name });
        }
        Reader::open(self.manifest_path(), MANIFEST)?.value("manifest")
    }

    pub(crate) fn write_manifest(&self, manifest: &Manifest) -> Result<()> {
        let mut writer = Writer::create(self.manifest_path(), MANIFEST)?;
        writer.value("manifest", manifest)?;
        writer.commit()
    }

    pub(crate) fn read_part(&self, number: u64) -> Result<(Arc<Segment>, Arc<Part>)> {
        let reader = Reader::open(self.part_path(number), PART)?;
        let segment = Segment::read(&reader, "index")?;
        let part = Part::read(&reader, number, segment.documents())?;
        Ok((Arc::new(segment), Arc::new(part)))
    }

    pub(crate) fn write_part(&self, number: u64, segment: &Segment, part: &Part) -> Result<()> {
        let mut writer = Writer::create(self.part_path(number), PART)?;
        segment.write(&mut writer, "index")?;
        part.write(&mut writer)?;
        writer.commit()
    }

    /// Removes the files that the manifest on disk does not name. Only the writer may call it.
    ///
    /// Nothing depends on its success: what is left is tried again at the next checkpoint.
    pub(crate) fn sweep(&self) {
        let (Ok(manifest), Ok(files)) = (self.read_manifest(), self.files()) else { return };
        let parts = manifest.parts.iter().map(|&number| self.part_path(number));
        let kept: Vec<_> =
            parts.chain([self.log_path(manifest.log), self.manifest_path()]).collect();
        for (_, path) in files.iter().filter(|(_, path)| !kept.contains(path)) {
            let _ = fs::remove_file(path);
        }
    }

    /// The names and paths of the manifest, parts and logs, and of unfinished ones.
    fn files(&self) -> Result<Vec<(String, PathBuf)>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.0).map_err(Error::io(&self.0))? {
            let path = entry.map_err(Error::io(&self.0))?.path();
            let name = file_name(&path);
            let finished = name.strip_prefix('.').unwrap_or(name);
            let is_ours = finished.split_once(EXTENSION).is_some_and(|(stem, suffix)| {
                let kind = stem.trim_end_matches(|c: char| c.is_ascii_digit());
                ["manifest", "part-", "log-"].contains(&kind)
                    && suffix.is_empty() == (finished == name)
            });
            if is_ours {
                files.push((name.to_owned(), path));
            }
        }
        Ok(files)
    }
}

impl Manifest {
    pub(crate) fn require_sketcher(&self, settings: &Settings) -> Result<()> {
        let (stored, given) = (&self.sketcher, settings.sketcher_name());
        if stored == given {
            return Ok(());
        }
        let reason = format!("the store was made with `{stored}`, not `{given}`");
        Err(Error::parameter("sketcher", reason))
    }
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn replay(mut view: View, changes: &[Change<'_>], settings: &Settings) -> Result<View> {
    let sketcher = settings.sketcher.as_deref();
    let mut added: Vec<&Report> = Vec::new();
    for change in changes {
        match change {
            Change::Put(report) => added.push(report),
            Change::Delete(id) => {
                view = view.with(&std::mem::take(&mut added), sketcher)?;
                view = view.without(id)?.unwrap_or(view);
            }
        }
    }
    view.with(&added, sketcher)
}
