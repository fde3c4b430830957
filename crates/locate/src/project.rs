//! One repository with its caches and its past reports.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bugsift_core::stored::{Format, Reader, Writer};
use bugsift_core::{Analyzer, Error, Progress, Report, Result};
use bugsift_repo::{Filter, History, Id, Repository, RevisionLister, StatCache, Tree};
use xxhash_rust::xxh3::xxh3_128;

use crate::catalog::{Catalog, apart, lock};
use crate::revision::Revision;

const STAT_CACHE: Format = Format { name: "list of files", tag: *b"LOCF", version: 1 };
const STAT_CACHE_FILE: &str = "working-tree";
const HISTORY_FILE: &str = "history";

/// What a [`Locator`](crate::Locator) and a [`Benchmark`](crate::Benchmark) are both given.
#[derive(Clone)]
pub(crate) struct Sources {
    pub(crate) filter: Filter,
    pub(crate) analyzer: Arc<dyn Analyzer>,
    /// The folder that holds the caches of all repositories.
    pub(crate) cache: Option<PathBuf>,
    pub(crate) has_history: bool,
    pub(crate) progress: Progress,
}

impl Default for Sources {
    fn default() -> Self {
        Self {
            filter: Filter::default(),
            analyzer: Arc::new(bugsift_text::Pipeline::default()),
            cache: None,
            has_history: true,
            progress: Progress::default(),
        }
    }
}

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
        let root = repository.root().as_os_str().as_encoded_bytes();
        let folder = sources
            .cache
            .as_ref()
            .map(|cache| cache.join("locate").join(format!("{:032x}", xxh3_128(root))));
        let trusted = folder.as_deref().filter(|_| trust != Trust::Nothing);
        let is_whole = |history: &History| {
            trust == Trust::UntilRead || history.commits().all(|commit| commit.message().is_ok())
        };
        let history = trusted
            .filter(|_| sources.has_history)
            .and_then(|folder| History::open(folder.join(HISTORY_FILE)).ok());
        let stat_cache = trusted.and_then(|folder| {
            Reader::open(folder.join(STAT_CACHE_FILE), STAT_CACHE).ok()?.value("files").ok()
        });
        Ok(Self {
            catalog: Catalog::open(
                Arc::clone(&sources.analyzer),
                trusted,
                trust == Trust::AfterChecking,
            )?,
            history: Stored::new(history.filter(is_whole)),
            stat_cache: Stored::new(stat_cache),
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
        create_private_folder(folder)?;
        self.catalog.save(folder)?;
        let history = &mut *lock(&self.history);
        if std::mem::take(&mut history.has_changed) {
            history.value.save(folder.join(HISTORY_FILE))?;
        }
        let stat_cache = &mut *lock(&self.stat_cache);
        if std::mem::take(&mut stat_cache.has_changed) {
            let mut writer = Writer::create(folder.join(STAT_CACHE_FILE), STAT_CACHE)?;
            writer.value("files", &stat_cache.value)?;
            writer.commit()?;
        }
        Ok(())
    }

    /// A history that holds `tips` and their ancestors.
    pub(crate) fn history(&self, tips: &[Id]) -> Result<History> {
        let history = &mut *lock(&self.history);
        let update =
            apart(|| history.value.update(&self.repository, tips, &self.sources.progress))?;
        history.has_changed |= update.added > 0 || update.rebuilt;
        Ok(history.value.clone())
    }

    /// The files on disk now.
    pub(crate) fn working_tree(&self) -> Result<Tree> {
        // Listing is parallel, so it must not run under the lock.
        let mut stats = std::mem::take(&mut *lock(&self.stat_cache));
        let tree = self.repository.working_tree(&self.sources.filter, &mut stats.value);
        stats.has_changed |= stats.value.has_changed();
        *lock(&self.stat_cache) = stats;
        tree
    }

    pub(crate) fn tree_at(&self, commit: Id) -> Result<Tree> {
        let lister = lock(&self.lister).take();
        let mut lister = lister.map_or_else(|| self.repository.lister(&self.sources.filter), Ok)?;
        let tree = lister.list(commit);
        *lock(&self.lister) = Some(lister);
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

/// The cache holds the words of private code and reports, so only its owner may read it.
pub(crate) fn create_private_folder(folder: &Path) -> Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(Error::io(folder))
}

/// The folder named by `BUGSIFT_CACHE`, or else `bugsift` in the user's cache folder.
pub fn user_cache_folder() -> Option<PathBuf> {
    use etcetera::BaseStrategy;
    let chosen =
        std::env::var_os("BUGSIFT_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("bugsift")))
}
