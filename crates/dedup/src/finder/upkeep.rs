//! Keeps what was learned in step with a store that changes.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use bugsift_core::stored::{Format, Reader, Writer};
use bugsift_core::{Error, Progress, Result};
use bugsift_store::{Store, View};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::corpus::Corpus;
use crate::learned::{Model, Ranker};
use crate::{Learned, Weights};

const FORMAT: Format = Format { name: "duplicate model", tag: *b"DUPM", version: 1 };
const FILE: &str = "duplicates.bugsift";
/// Up to this many reports, learning is so quick that the next search does it and nothing is saved.
const SMALL: usize = 200;
/// Learning is due again once the reports have changed by one part in this many.
const STALE_AFTER: usize = 8;

/// The state of the store that a model was learned from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stamp {
    epoch: u64,
    /// Additions and deletions so far.
    changes: usize,
    reports: usize,
}

impl Stamp {
    fn of(view: &View) -> Self {
        let changes = 2 * view.index().documents_added() - view.len();
        Self { epoch: view.epoch(), changes, reports: view.len() }
    }

    /// Whether the model's term numbers hold in `now`.
    fn fits(self, now: Self) -> bool {
        self.epoch == now.epoch && self.changes <= now.changes
    }

    fn is_fresh(self, now: Self) -> bool {
        // Readers of a small store learn afresh, and its writer must answer as they do.
        let tolerated = if now.reports <= SMALL { 0 } else { self.reports / STALE_AFTER };
        self.fits(now) && now.changes - self.changes <= tolerated
    }

    /// Whether a search may use the model. A large one serves on while the next is learned.
    fn serves(self, now: Self) -> bool {
        if now.reports <= SMALL { self.is_fresh(now) } else { self.fits(now) }
    }
}

pub(super) struct Upkeep {
    shared: Arc<Shared>,
    learner: Mutex<Option<JoinHandle<()>>>,
}

struct Shared {
    store: Arc<Store>,
    method: Learned,
    model: Mutex<Option<(Stamp, Model)>>,
    /// The last ranker, which serves until the store or the model changes.
    ranker: Mutex<Option<(Stamp, Arc<Ranker>)>>,
    is_closing: AtomicBool,
}

impl Upkeep {
    pub(super) fn new(store: Arc<Store>, method: Learned) -> Result<Self> {
        let model = match read_model(&store, &method) {
            // It can be learned again from the reports.
            Err(Error::Corrupt { .. } | Error::WrongFormat { .. }) => None,
            outcome => outcome?,
        };
        let shared = Shared {
            store,
            method,
            model: model.into(),
            ranker: Mutex::default(),
            is_closing: false.into(),
        };
        Ok(Self { shared: Arc::new(shared), learner: Mutex::default() })
    }

    /// A ranker over the store as it is now.
    pub(super) fn ranker(&self) -> Result<Arc<Ranker>> {
        // In this order, the model cannot be newer than the view.
        let model = self.shared.model.lock().clone();
        let view = self.shared.store.view();
        let (stamp, model) = match model {
            Some((stamp, model)) if stamp.serves(Stamp::of(&view)) => (stamp, model),
            _ => self.shared.learn(view.clone(), &Progress::default())?,
        };
        let mut last = self.shared.ranker.lock();
        match &*last {
            Some((used, ranker)) if *used == stamp && Arc::ptr_eq(&ranker.corpus.view, &view) => {
                Ok(ranker.clone())
            }
            _ => {
                let ranker = Arc::new(Ranker::new(Corpus::live(view)?, &model)?);
                let old = last.replace((stamp, ranker.clone()));
                // Other searches need not wait while the old one is freed.
                drop((last, old));
                Ok(ranker)
            }
        }
    }

    /// Whether [`ranker`](Self::ranker) would return at once.
    pub(super) fn is_ready(&self) -> bool {
        let stamp = self.shared.model.lock().as_ref().map(|(stamp, _)| *stamp);
        let view = self.shared.store.view();
        self.shared.ranker.try_lock().is_some_and(|last| {
            last.as_ref().is_some_and(|(used, ranker)| {
                Some(*used) == stamp && Arc::ptr_eq(&ranker.corpus.view, &view)
            })
        })
    }

    pub(super) fn prepare(&self, progress: &Progress) -> Result<()> {
        self.shared.renew(progress)
    }

    pub(super) fn prepare_with_cache(&self, path: &Path, progress: &Progress) -> Result<()> {
        let (shared, view) = (&self.shared, self.shared.store.view());
        let now = Stamp::of(&view);
        if shared.is_fresh(now) || now.reports <= SMALL || !shared.method.is_default() {
            return self.prepare(progress);
        }
        let source = (view.fingerprint()?, view.snapshot()?.term_id_limit(), Weights::edition());
        let is_same = |reader: &Reader| reader.value("source").is_ok_and(|it| source == it);
        let reader = Reader::open(path, FORMAT).ok().filter(is_same);
        match reader.and_then(|reader| read_from(&reader, &view).ok()?) {
            Some(cached) => *shared.model.lock() = Some(cached),
            None => {
                let (stamp, model) = shared.learn(view, progress)?;
                // A cache that cannot be written costs only time.
                let _ = start_file(path, stamp, &model).and_then(|mut writer| {
                    writer.value("source", &source)?;
                    writer.commit()
                });
            }
        }
        Ok(())
    }

    /// Starts learning in the background if it is due.
    pub(super) fn notice_write(&self) {
        let now = Stamp::of(&self.shared.store.view());
        let mut learner = self.learner.lock();
        let is_running = learner.as_ref().is_some_and(|thread| !thread.is_finished());
        if is_running || now.reports <= SMALL || self.shared.is_fresh(now) {
            return;
        }
        let shared = self.shared.clone();
        // If the thread cannot start or fails, the old model serves on and a later write tries again.
        *learner = std::thread::Builder::new().spawn(move || drop(renew_gently(shared))).ok();
    }
}

impl Drop for Upkeep {
    fn drop(&mut self) {
        self.shared.is_closing.store(true, Ordering::Relaxed);
        // The thread holds the store, and with it the writer's lock.
        if let Some(thread) = self.learner.lock().take() {
            let _ = thread.join();
        }
    }
}

/// Learns on one thread, which leaves the others to searches.
fn renew_gently(shared: Arc<Shared>) -> Result<()> {
    let watcher = Arc::downgrade(&shared);
    let progress = Progress::new(move |_| match watcher.upgrade() {
        Some(shared) if !shared.is_closing.load(Ordering::Relaxed) => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(Error::other)?;
    pool.install(|| shared.renew(&progress))
}

impl Shared {
    fn is_fresh(&self, now: Stamp) -> bool {
        self.model.lock().as_ref().is_some_and(|(stamp, _)| stamp.is_fresh(now))
    }

    /// Learns and saves a model, unless the present one is fresh.
    fn renew(&self, progress: &Progress) -> Result<()> {
        let view = self.store.view();
        if self.is_fresh(Stamp::of(&view)) {
            return Ok(());
        }
        self.learn(view, progress).map(drop)
    }

    /// No lock is held meanwhile: a thread of the pool could otherwise wait for itself.
    fn learn(&self, view: Arc<View>, progress: &Progress) -> Result<(Stamp, Model)> {
        let stamp = Stamp::of(&view);
        let model = self.method.fit(&Corpus::live(view)?, progress)?;
        let mut current = self.model.lock();
        if current
            .as_ref()
            .is_some_and(|(it, _)| (it.epoch, it.changes) >= (stamp.epoch, stamp.changes))
        {
            return Ok((stamp, model));
        }
        *current = Some((stamp, model.clone()));
        drop(current);
        // The file only saves the next process from learning again, so a full disk fails no search.
        let _ = self.save(stamp, &model);
        Ok((stamp, model))
    }

    fn save(&self, stamp: Stamp, model: &Model) -> Result<()> {
        let is_saved = self.store.is_writable() && self.method.is_default();
        let Some(folder) = self.store.folder().filter(|_| is_saved) else {
            return Ok(());
        };
        let path = folder.join(FILE);
        if stamp.reports <= SMALL {
            return std::fs::remove_file(&path).map_err(Error::io(&path));
        }
        start_file(&path, stamp, model)?.commit()
    }
}

fn start_file(path: &Path, stamp: Stamp, model: &Model) -> Result<Writer> {
    let mut writer = Writer::create(path, FORMAT)?;
    writer.value("stamp", &stamp)?;
    model.write(&mut writer).map(|()| writer)
}

fn read_model(store: &Store, method: &Learned) -> Result<Option<(Stamp, Model)>> {
    let path = store.folder().map(|folder| folder.join(FILE)).filter(|path| path.exists());
    let Some(path) = path.filter(|_| method.is_default()) else { return Ok(None) };
    read_from(&Reader::open(path, FORMAT)?, &store.view())
}

/// The model in a file, if it fits `view`.
fn read_from(reader: &Reader, view: &View) -> Result<Option<(Stamp, Model)>> {
    reader.verify()?;
    let stamp: Stamp = reader.value("stamp")?;
    let model = || Ok((stamp, Model::read(reader, view.index().documents_added())?));
    stamp.fits(Stamp::of(view)).then(model).transpose()
}
