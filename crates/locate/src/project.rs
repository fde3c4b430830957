//! One repository with its caches and its past reports.

use std::path::PathBuf;
use std::sync::Arc;

use bugsift_core::stored::{Format, Reader, Writer};
use bugsift_core::{Error, Report, Result};
use bugsift_repo::{History, Id, Repository, RevisionLister, StatCache, Tree};
use parking_lot::Mutex;

use crate::cache;
use crate::catalog::{Catalog, apart};
use crate::revision::Revision;
use crate::sources::Sources;

const STAT_CACHE: Format = Format { name: "list of files", tag: *b"LOCF", version: 1 };
const STAT_CACHE_FILE: &str = "working-tree";
const HISTORY_FILE: &str = "history";

/// Whether a cache may be trusted until a read of it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trust {
    /// Open it quickly. The caller starts again with [`Trust::Nothing`] if it proves damaged.
    UntilRead,
    /// Check all of it now, drop what is damaged, and save it at the end: for an evaluation.
    AfterChecking,
    /// Ignore it and write over it.
    Nothing,
}

impl Trust {
    /// What was read from the cache, or nothing if it must be worked out again. Where the caller
    /// can start again and say why, a file from a newer version is an error.
    pub(crate) fn admit<T>(self, read: Result<T>) -> Result<Option<T>> {
        match read {
            Err(error @ Error::NewerVersion { .. }) if self == Self::UntilRead => Err(error),
            read => Ok(read.ok()),
        }
    }
}

pub(crate) struct Project {
    pub(crate) repository: Repository,
    pub(crate) sources: Sources,
    pub(crate) catalog: Catalog,
    /// Past reports, in the order in which their fixes became known.
    pub(crate) reports: Vec<Report>,
    /// This repository's own cache.
    pub(crate) folder: Option<PathBuf>,
    trust: Trust,
    history: Mutex<Stored<History>>,
    stat_cache: Mutex<Stored<StatCache>>,
    lister: Mutex<Option<RevisionLister>>,
}

#[derive(Default)]
struct Stored<T> {
    value: T,
    has_changed: bool,
}

impl<T: Default> Stored<T> {
    fn new(value: Option<T>) -> Mutex<Self> {
        Mutex::new(Self { value: value.unwrap_or_default(), has_changed: false })
    }
}

impl Project {
    pub(crate) fn open(repository: Repository, sources: Sources, trust: Trust) -> Result<Self> {
        let folder = sources.cache.as_ref().map(|all| cache::folder_of(all, repository.root()));
        let trusted = folder.as_deref().filter(|_| trust != Trust::Nothing);
        let is_whole = |history: &History| {
            trust == Trust::UntilRead || history.commits().all(|commit| commit.message().is_ok())
        };
        let file =
            |name| trusted.map(|folder| folder.join(name)).inspect(|path| cache::touch(path));
        let history = || {
            let path = file(HISTORY_FILE).filter(|_| sources.has_history);
            path.map_or(Ok(None), |path| trust.admit(History::open(path)))
        };
        let stats = |path| Reader::open(path, STAT_CACHE)?.value("files");
        let rest = || {
            let stats = file(STAT_CACHE_FILE).map_or(Ok(None), |path| trust.admit(stats(path)));
            (stats, Catalog::open(Arc::clone(&sources.analyzer), trusted, trust))
        };
        let (history, (stat_cache, catalog)) = rayon::join(history, rest);
        Ok(Self {
            catalog: catalog?,
            history: Stored::new(history?.filter(is_whole)),
            stat_cache: Stored::new(stat_cache?),
            lister: Mutex::default(),
            reports: Vec::new(),
            repository,
            sources,
            folder,
            trust,
        })
    }

    /// Sets the past reports. Those without a date of fixing come last.
    pub(crate) fn with_reports(mut self, mut reports: Vec<Report>) -> Self {
        reports.sort_by_key(|report| {
            crate::scene::known_from(report).unwrap_or(bugsift_core::Timestamp::MAX)
        });
        self.reports = reports;
        self
    }

    /// Writes whatever was added to the caches.
    pub(crate) fn save(&self) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        cache::create_private_folder(folder)?;
        if self.catalog.save(folder)? {
            cache::sweep(folder, self.sources.cache_limit);
        }
        let history = &mut *self.history.lock();
        if std::mem::take(&mut history.has_changed) {
            history.value.save(folder.join(HISTORY_FILE))?;
        }
        let stat_cache = &mut *self.stat_cache.lock();
        if std::mem::take(&mut stat_cache.has_changed) {
            let mut writer = Writer::create(folder.join(STAT_CACHE_FILE), STAT_CACHE)?;
            writer.value("files", &stat_cache.value)?;
            writer.commit()?;
        }
        Ok(())
    }

    /// A history that holds `tips` and their ancestors.
    pub(crate) fn history(&self, tips: &[Id]) -> Result<History> {
        let history = &mut *self.history.lock();
        let update =
            apart(|| history.value.update(&self.repository, tips, &self.sources.progress))?;
        history.has_changed |= update.added > 0 || update.rebuilt;
        Ok(history.value.clone())
    }

    /// The files on disk now.
    pub(crate) fn working_tree(&self) -> Result<Tree> {
        // Listing is parallel, so it must not run under the lock.
        let mut stats = std::mem::take(&mut *self.stat_cache.lock());
        let tree = self.repository.working_tree(&self.sources.filter, &mut stats.value);
        stats.has_changed |= stats.value.has_changed();
        *self.stat_cache.lock() = stats;
        tree
    }

    pub(crate) fn tree_at(&self, commit: Id) -> Result<Tree> {
        let lister = self.lister.lock().take();
        let mut lister = lister.map_or_else(|| self.repository.lister(&self.sources.filter), Ok)?;
        let tree = lister.list(commit);
        *self.lister.lock() = Some(lister);
        tree
    }

    /// The revisions of `commits`. Their new files are analysed together, which is quicker.
    pub(crate) fn revisions(self: &Arc<Self>, commits: &[Id]) -> Result<Vec<Arc<Revision>>> {
        let trees = commits.iter().map(|&commit| Ok((self.tree_at(commit)?, Some(commit))));
        Revision::of_each(self, trees.collect::<Result<_>>()?)
    }
}

impl Drop for Project {
    /// An evaluation's scenes outlive its list of cases, and add to the caches to the last.
    fn drop(&mut self) {
        if self.trust == Trust::AfterChecking && !std::thread::panicking() {
            let _ = self.save();
        }
    }
}
