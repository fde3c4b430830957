use std::fmt;
use std::sync::Arc;

use bugsift_core::{Analyzer, Report};

/// Boils a report down to numbers that the store keeps beside it.
///
/// A ranker that compares hundreds of candidates a query reads these in place of their text.
pub trait Sketcher: Send + Sync {
    /// What the store records. It must change whenever the sketches do.
    fn name(&self) -> &str;

    /// The numbers for `report`. They must depend on the report alone.
    fn sketch(&self, report: &Report) -> Vec<u32>;
}

/// How a store reads its reports. They are fixed when it is made and checked when it is opened.
#[derive(Clone, Default)]
pub struct Settings {
    /// By default the one that the store records, or for a new store the default text pipeline.
    pub analyzer: Option<Arc<dyn Analyzer>>,
    /// By default none. A reader may leave it out if it does not use sketches.
    pub sketcher: Option<Arc<dyn Sketcher>>,
}

impl Settings {
    pub(crate) fn analyzer_or_default(&self) -> Arc<dyn Analyzer> {
        self.analyzer.clone().unwrap_or_else(|| Arc::new(bugsift_text::Pipeline::default()))
    }

    pub(crate) fn sketcher_name(&self) -> &str {
        self.sketcher.as_ref().map_or("none", |sketcher| sketcher.name())
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").field("sketcher", &self.sketcher_name()).finish_non_exhaustive()
    }
}
