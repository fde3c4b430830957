use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::{Error, Result};

/// How far a piece of long work has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step<'a> {
    /// What is being done, such as `indexing files`.
    pub stage: &'a str,
    /// The units done in this stage.
    pub done: u64,
    /// The units in this stage, if known.
    pub total: Option<u64>,
}

type Callback = dyn Fn(Step<'_>) -> ControlFlow<()> + Send + Sync;

/// A callback that follows long work and can cancel it. The default does neither.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Callback>>);

impl Progress {
    /// Calls `callback` from any thread as work goes on. Breaking ends it with [`Error::Cancelled`].
    pub fn new(callback: impl Fn(Step<'_>) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(callback)))
    }

    /// Tells the callback of a step, and fails if it asks to stop.
    pub fn report(&self, stage: &str, done: u64, total: Option<u64>) -> Result<()> {
        match &self.0 {
            Some(callback) if callback(Step { stage, done, total }).is_break() => {
                Err(Error::Cancelled)
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
