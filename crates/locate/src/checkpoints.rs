//! Shares costly models between queries without letting one see another's future.
//!
//! A model is fitted to the oldest part of a query's own past, cut at one of a few fixed lengths.
//! Queries that are close in time then ask for the same model, and which one a query gets never
//! depends on the queries before it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bugsift_core::Result;
use parking_lot::Mutex;
use xxhash_rust::xxh3::Xxh3;

use crate::catalog::apart;

/// The oldest of `items`: all of a few, and otherwise at least five in six.
pub(crate) fn settled<T>(items: &[T]) -> &[T] {
    let lengths = std::iter::successors(Some(0), |length| Some(length + (length / 5usize).max(1)));
    &items[..lengths.take_while(|&length| length <= items.len()).last().unwrap_or(0)]
}

/// Identifies what a model was fitted to.
pub(crate) fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The models that were used last. Clones share them.
pub(crate) struct Checkpoints<T>(Arc<Mutex<Vec<Fingerprinted<T>>>>);

type Fingerprinted<T> = (u64, Arc<T>);

impl<T: Send + Sync> Checkpoints<T> {
    const KEPT: usize = 12;

    /// The model of `key`. While `fit` makes it, other threads wait instead of making it too.
    pub(crate) fn get(&self, key: u64, fit: impl FnOnce() -> Result<T> + Send) -> Result<Arc<T>> {
        let mut models = self.0.lock();
        let model = match models.iter().position(|(known, _)| *known == key) {
            Some(at) => models.remove(at).1,
            None => Arc::new(apart(fit)?),
        };
        models.insert(0, (key, Arc::clone(&model)));
        models.truncate(Self::KEPT);
        Ok(model)
    }
}

impl<T> Default for Checkpoints<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Checkpoints<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> std::fmt::Debug for Checkpoints<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Checkpoints")
    }
}
