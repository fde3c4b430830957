use bugsift_core::{Result, Retriever};

use crate::Snapshot;

/// A method's settings by name, as recorded with an experiment's results.
pub type Parameters = serde_json::Map<String, serde_json::Value>;

/// Makes a [`Retriever`] of a snapshot. Experiments compare methods; a closure is one.
pub trait Method: Send + Sync {
    /// A retriever over the documents of `snapshot`, which uses nothing else.
    fn retriever(&self, snapshot: &Snapshot) -> Result<Box<dyn Retriever>>;

    /// Its settings and seeds.
    fn parameters(&self) -> Parameters {
        Parameters::new()
    }

    /// For a method that is costly to fit: learns from `snapshot` once, and returns a method that
    /// only folds in the documents of later snapshots. The default has nothing to learn.
    ///
    /// An experiment calls this with the earliest snapshot of each block of queries.
    fn prepare(&self, _snapshot: &Snapshot) -> Result<Option<Box<dyn Method>>> {
        Ok(None)
    }
}

impl<F, R> Method for F
where
    F: Fn(&Snapshot) -> Result<R> + Send + Sync,
    R: Retriever + 'static,
{
    fn retriever(&self, snapshot: &Snapshot) -> Result<Box<dyn Retriever>> {
        Ok(Box::new(self(snapshot)?))
    }
}
