use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use bugsift_core::{Error, Progress, Report, Result};
use bugsift_index::Index;
use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use serde::Serialize;

use crate::disk::Disk;
use crate::folder::Folder;
use crate::log::Change;
use crate::part::Row;
use crate::{Settings, View};

/// An import holds about this much text, or this many reports, in memory at once.
const BATCH_BYTES: usize = 1 << 27;
const BATCH_REPORTS: usize = 1 << 17;
const REPORTS_BETWEEN_STEPS: u64 = 1024;

/// Reports and their index, in a folder or in memory. All methods take `&self`: share it freely.
#[derive(Debug)]
pub struct Store {
    view: RwLock<Arc<View>>,
    /// Held for the whole of a write. `None` in memory, and for a reader.
    disk: Mutex<Option<Disk>>,
    folder: Option<Folder>,
    is_writable: bool,
    /// For a reader, that of its folder just before it was read.
    fingerprint: Option<u64>,
    settings: Settings,
}

/// What writing one report did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Written {
    /// Its id was new.
    Added,
    /// It took the place of another with its id.
    Replaced,
    /// The store already had exactly this report.
    Unchanged,
}

/// How many reports of an import had each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Imported {
    /// Those with a new id.
    pub added: usize,
    /// Those that took the place of another.
    pub replaced: usize,
    /// Those that the store already had.
    pub unchanged: usize,
}

impl Store {
    /// An empty store that lives only in memory.
    pub fn in_memory(settings: Settings) -> Result<Self> {
        let index = Index::with_schema(View::schema(settings.analyzer_or_default())?);
        Ok(Self::new(View::new(index, Vec::new(), 0), None, None, settings))
    }

    /// Opens the store in `folder` as it is now, for reading. A writer may have it open.
    pub fn open(folder: impl AsRef<Path>, settings: Settings) -> Result<Self> {
        let folder = Folder(folder.as_ref().to_owned());
        let fingerprint = folder.fingerprint().ok();
        let view = folder.load(&settings)?.view;
        Ok(Self { fingerprint, ..Self::new(view, Some(folder), None, settings) })
    }

    /// Opens the store in `folder` as its only writer, making it if there is none.
    ///
    /// # Errors
    /// [`Error::Io`] of kind `ResourceBusy` if another writer has it open.
    pub fn open_for_writing(folder: impl AsRef<Path>, settings: Settings) -> Result<Self> {
        let folder = Folder(folder.as_ref().to_owned());
        let (disk, view) = Disk::open(folder.clone(), &settings)?;
        Ok(Self::new(view, Some(folder), Some(disk), settings))
    }

    fn new(view: View, folder: Option<Folder>, disk: Option<Disk>, settings: Settings) -> Self {
        let is_writable = folder.is_none() || disk.is_some();
        let (view, disk) = (Arc::new(view).into(), disk.into());
        Self { view, disk, folder, is_writable, fingerprint: None, settings }
    }

    /// Its folder, unless it is in memory.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(|folder| &*folder.0)
    }

    /// Whether it takes writes.
    pub fn is_writable(&self) -> bool {
        self.is_writable
    }

    /// Whether opening it again would give nothing new. Only a reader can fall behind.
    ///
    /// It reads the log and a few bytes of each other file.
    pub fn is_current(&self) -> bool {
        let is_unchanged =
            |folder: &Folder| folder.fingerprint().is_ok_and(|now| Some(now) == self.fingerprint);
        self.is_writable || self.folder.as_ref().is_some_and(is_unchanged)
    }

    /// Its contents, with every write that has returned.
    pub fn view(&self) -> Arc<View> {
        self.view.read().clone()
    }

    /// Adds a report or replaces the one with its id. On success it is on disk and searchable.
    pub fn put(&self, report: &Report) -> Result<Written> {
        require_id(report)?;
        let digest = Row::new(report)?.digest;
        self.write(|mut disk| {
            let view = self.make_room(disk.as_deref_mut())?;
            let written = outcome(view.digest(&report.id)?, digest);
            if written != Written::Unchanged {
                let changed = view.with(&[report], self.settings.sketcher.as_deref())?;
                self.commit(disk, &Change::Put(Box::new(Cow::Borrowed(report))), changed)?;
            }
            Ok(written)
        })
    }

    /// Deletes the report with this id, and says whether there was one.
    ///
    /// Its text stays in the files, unread, until [`compact`](Self::compact).
    pub fn delete(&self, id: &str) -> Result<bool> {
        self.write(|mut disk| match self.make_room(disk.as_deref_mut())?.without(id)? {
            Some(changed) => self.commit(disk, &Change::Delete(id.into()), changed).map(|()| true),
            None => Ok(false),
        })
    }

    /// Adds or replaces many reports, in bounded memory: all of them, or on an error none.
    pub fn import(
        &self,
        reports: impl IntoIterator<Item = Result<Report>>,
        progress: &Progress,
    ) -> Result<Imported> {
        self.write(|disk| self.fill(disk, self.view(), reports, "importing reports", progress))
    }

    /// Writes the store anew without what was deleted or replaced, and starts a new epoch.
    pub fn compact(&self, progress: &Progress) -> Result<()> {
        self.write(|disk| {
            let old = self.view();
            let index = Index::with_schema(old.index.schema().clone());
            let empty = Arc::new(View::new(index, Vec::new(), old.epoch + 1));
            self.fill(disk, empty, old.reports()?, "compacting the store", progress).map(drop)
        })
    }

    fn write<T>(&self, work: impl FnOnce(Option<&mut Disk>) -> Result<T>) -> Result<T> {
        if let (false, Some(folder)) = (self.is_writable, self.folder()) {
            return Err(Error::input(format!("{} is open only for reading", folder.display())));
        }
        let mut disk = self.disk.lock();
        let Some(disk) = disk.as_mut() else { return work(None) };
        if let Some(view) = disk.recover(&self.settings)? {
            self.publish(view);
        }
        work(Some(disk)).inspect_err(|_| disk.abandon())
    }

    /// Empties a full log before a write and not after it, so that a failure refuses the write.
    fn make_room(&self, disk: Option<&mut Disk>) -> Result<Arc<View>> {
        if let Some(disk) = disk.filter(|disk| disk.needs_checkpoint()) {
            self.publish(disk.checkpoint(&self.view())?);
        }
        Ok(self.view())
    }

    fn commit(&self, disk: Option<&mut Disk>, change: &Change<'_>, view: View) -> Result<()> {
        disk.map(|disk| disk.append(change)).transpose()?;
        self.publish(view);
        Ok(())
    }

    fn publish(&self, view: impl Into<Arc<View>>) {
        let old = std::mem::replace(&mut *self.view.write(), view.into());
        // Freeing the old view may unmap files, so it comes after the lock that readers wait for.
        drop(old);
    }

    /// Adds `reports` to `view` a batch at a time, and makes the result the store's contents.
    fn fill(
        &self,
        mut disk: Option<&mut Disk>,
        mut view: Arc<View>,
        reports: impl IntoIterator<Item = Result<Report>>,
        stage: &str,
        progress: &Progress,
    ) -> Result<Imported> {
        let mut reports = reports.into_iter().fuse().peekable();
        let total = reports.size_hint().1.map(|total| total as u64);
        let (mut imported, mut done) = (Imported::default(), 0);
        loop {
            let batch =
                next_batch(&mut reports, |read| progress.report(stage, done + read, total))?;
            if batch.is_empty() {
                break;
            }
            done += batch.len() as u64;
            let sketcher = self.settings.sketcher.as_deref();
            let mut add = || view.with(&imported.sift(&view, &batch)?, sketcher);
            view = Arc::new(if reports.peek().is_some() {
                // The current pool's threads may all be waiting to hand over the next report.
                let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
                pool.build().map_err(Error::other)?.install(add)
            } else {
                add()
            }?);
            drop(batch);
            if let Some(disk) = &mut disk {
                view = Arc::new(disk.spill(&view)?);
            }
        }
        progress.report(stage, done, Some(done))?;
        match disk {
            Some(disk) => self.publish(disk.checkpoint(&view)?),
            None => self.publish(view),
        }
        Ok(imported)
    }
}

impl Imported {
    /// Counts the outcome of each of `batch`, and gives those that change `view`.
    fn sift<'a>(&mut self, view: &View, batch: &'a [Report]) -> Result<Vec<&'a Report>> {
        let digests = |report: &Report| Ok((view.digest(&report.id)?, Row::new(report)?.digest));
        let digests: Vec<_> = batch.par_iter().map(digests).collect::<Result<_>>()?;
        let (mut in_batch, mut changed) = (HashMap::default(), Vec::new());
        for (report, (stored, digest)) in batch.iter().zip(digests) {
            match outcome(in_batch.insert(&report.id, digest).or(stored), digest) {
                Written::Added => self.added += 1,
                Written::Replaced => self.replaced += 1,
                Written::Unchanged => {
                    self.unchanged += 1;
                    continue;
                }
            }
            changed.push(report);
        }
        Ok(changed)
    }
}

fn next_batch(
    reports: impl Iterator<Item = Result<Report>>,
    step: impl Fn(u64) -> Result<()>,
) -> Result<Vec<Report>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for (read, report) in (0..).zip(reports) {
        if read % REPORTS_BETWEEN_STEPS == 0 {
            step(read)?;
        }
        let report = report?;
        require_id(&report)?;
        bytes += report.title.len() + report.body.len();
        bytes += report.comments.iter().map(|comment| comment.body.len()).sum::<usize>();
        batch.push(report);
        if bytes >= BATCH_BYTES || batch.len() >= BATCH_REPORTS {
            break;
        }
    }
    Ok(batch)
}

fn outcome(stored: Option<u64>, digest: u64) -> Written {
    match stored {
        None => Written::Added,
        Some(stored) if stored == digest => Written::Unchanged,
        Some(_) => Written::Replaced,
    }
}

fn require_id(report: &Report) -> Result<()> {
    if report.id.is_empty() {
        let title: String = report.title.chars().take(60).collect();
        return Err(Error::input(format!("the report {title:?} has no id")));
    }
    Ok(())
}
