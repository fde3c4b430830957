//! What was worked out from each distinct file and message, keyed by content.
//!
//! Nothing here depends on a revision or a date. A [`Scene`](crate::Scene) picks out what one query
//! may see, so a warm cache ranks exactly as a cold one.

mod code;
mod edits;
mod files;
mod messages;
mod passages;
mod rows;
mod shelf;
mod sketch;

use std::path::Path;
use std::sync::Arc;

use bugsift_core::{Analyzer, Error, Result};
use bugsift_index::{DocId, Index, Snapshot};
use bugsift_text::{Compounds, Identifiers, Lowercase, Pipeline, Stemmer, StopWords};
use parking_lot::{Mutex, MutexGuard};
use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

pub(crate) use self::code::{Code, SymbolKind, loose_key};
pub(crate) use self::edits::{BESIDE, CHANGED};
pub(crate) use self::files::{PATH, TEXT};
pub(crate) use self::messages::Message;
pub(crate) use self::passages::{COMMENTS, IN_LITERAL, NAME, term_hash};
use self::shelf::{Layout, Shelf};
use crate::project::Trust;

/// Raise this when a change to this module alters what it stores for the same input.
const EDITION: u32 = 1;
/// Fewer keys are not worth waking another thread for.
const KEYS_IN_A_TASK: usize = 256;

pub(crate) struct Catalog {
    pub(crate) analyzer: Arc<dyn Analyzer>,
    /// Gives the parts of identifiers but not the whole, so that `model backend` reads as `ModelBackend`.
    pub(crate) phrase_analyzer: Pipeline,
    /// Changes with anything that decides what is stored.
    pub(crate) recipe: u64,
    files: Mutex<Shelf>,
    code: Mutex<Shelf>,
    messages: Mutex<Shelf>,
    edits: Mutex<Shelf>,
}

impl Catalog {
    pub(crate) fn open(
        analyzer: Arc<dyn Analyzer>,
        folder: Option<&Path>,
        trust: Trust,
    ) -> Result<Self> {
        let recipe = format!("{EDITION} {} {:?}", env!("CARGO_PKG_VERSION"), analyzer.settings());
        let recipe = xxh3_64(recipe.as_bytes());
        let open = |layout: Layout| {
            let name = format!("{}-{recipe:016x}", layout.name);
            Shelf::open(Layout { name, ..layout }, folder, trust).map(Mutex::new)
        };
        let parts = Pipeline::builder()
            .filter(Identifiers::parts_only().compounds(Compounds::default()))
            .filter(Lowercase);
        Ok(Self {
            phrase_analyzer: parts.filter(StopWords::default()).filter(Stemmer::software()).build(),
            files: open(files::layout(&analyzer)?)?,
            code: open(code::layout(&analyzer)?)?,
            messages: open(messages::layout(&analyzer)?)?,
            edits: open(edits::layout(&analyzer)?)?,
            analyzer,
            recipe,
        })
    }

    /// Writes what is new, and says whether there was any.
    pub(crate) fn save(&self, folder: &Path) -> Result<bool> {
        self.shelves().try_fold(false, |grew, shelf| Ok(shelf.lock().save(folder)? || grew))
    }

    /// Whether it holds so much of other revisions that it is time to start afresh.
    pub(crate) fn is_overgrown(&self) -> bool {
        self.shelves().any(|shelf| shelf.lock().is_overgrown())
    }

    fn shelves(&self) -> impl Iterator<Item = &Mutex<Shelf>> {
        [&self.files, &self.code, &self.messages, &self.edits].into_iter()
    }
}

/// Runs parallel `work` while a lock is held.
///
/// On the caller's pool that could deadlock: a waiting worker takes up another query, which wants
/// the same lock. So it runs on as many threads of its own, while the caller's thread just waits.
pub(crate) fn apart<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    let pool = pool.build().map_err(Error::other)?;
    let outcome = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// A value for each thread of the current pool, such as a reader with its caches.
struct PerThread<T>(Vec<Mutex<T>>);

impl<T> PerThread<T> {
    fn new(make: impl Fn() -> T) -> Self {
        Self((0..rayon::current_num_threads()).map(|_| Mutex::new(make())).collect())
    }

    fn own(&self) -> MutexGuard<'_, T> {
        self.0[rayon::current_thread_index().unwrap_or(0)].lock()
    }
}

/// A document's id: 128 bits of the hash of its content, as letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Key([u8; 32]);

impl Key {
    fn of<const N: usize>(parts: [&[u8]; N]) -> Self {
        let mut hasher = Xxh3::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        let hash = hasher.digest128();
        Self(std::array::from_fn(|digit| b'a' + (hash >> (4 * digit)) as u8 % 16))
    }

    fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("letters are UTF-8")
    }
}

/// The `items` whose keys `index` lacks, each key once.
fn missing<T>(index: &Index, items: impl IntoIterator<Item = (Key, T)>) -> Result<Vec<(Key, T)>> {
    let (mut seen, mut missing) = (foldhash::HashSet::default(), Vec::new());
    for (key, item) in items {
        if index.find(key.as_str())?.is_none() && seen.insert(key) {
            missing.push((key, item));
        }
    }
    Ok(missing)
}

/// The document of each of `keys`. This is parallel, so no lock may be held.
fn find_each(index: &Index, keys: &[Key]) -> Result<Vec<Option<DocId>>> {
    keys.par_iter().with_min_len(KEYS_IN_A_TASK).map(|key| index.find(key.as_str())).collect()
}

/// The snapshot of `items`, in their order, from a shelf of one index. `add` indexes the new ones.
/// Those that it leaves out are `None` in the list of documents, and are tried again next time.
fn snapshot_of<T: Sync>(
    shelf: &Mutex<Shelf>,
    items: &[T],
    key: impl Fn(&T) -> Key + Send + Sync,
    add: impl FnOnce(&mut Index, &[(Key, &T)]) -> Result<()> + Send,
) -> Result<(Snapshot, Vec<Option<DocId>>)> {
    let keys: Vec<Key> = items.par_iter().with_min_len(KEYS_IN_A_TASK).map(key).collect();
    let mut index = shelf.lock().needing(keys.len()).indexes[0].clone();
    let mut documents = find_each(&index, &keys)?;
    if documents.contains(&None) {
        {
            let shelf = &mut *shelf.lock();
            let new = missing(&shelf.indexes[0], keys.iter().copied().zip(items))?;
            apart(|| add(&mut shelf.indexes[0], &new))?;
            shelf.tidy()?;
            index = shelf.indexes[0].clone();
        }
        documents = find_each(&index, &keys)?;
    }
    Ok((index.snapshot_of(documents.iter().flatten().copied())?, documents))
}
