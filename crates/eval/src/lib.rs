//! Compares retrieval systems on a task, with intervals and significance tests.
//!
//! A [`Task`] decides what each query may see, and a system gets nothing else. So a protocol is
//! written once, and a system under test cannot read the future by accident.
//!
//! ```
//! use bugsift_core::{Hit, Query, Ranking, Report, Result, Retriever, Whitespace};
//! use bugsift_eval::{Collection, Experiment, Metric};
//! use bugsift_index::{Index, Snapshot};
//!
//! /// Ranks the newest documents first, whatever the query.
//! struct Newest(Snapshot);
//!
//! impl Retriever for Newest {
//!     fn retrieve(&self, _: &Query, top: usize) -> Result<Ranking> {
//!         let scores: Vec<f32> = (1..=self.0.len()).map(|position| position as f32).collect();
//!         self.0.ranking(&scores, top)
//!     }
//! }
//!
//! let reports = [Report::new("1", "heap full", ""), Report::new("2", "disk full", "")];
//! let documents = Index::of_reports(&reports, Whitespace)?.snapshot()?;
//! let task = Collection::new(documents).query(Report::new("q", "no heap", ""), ["1"]);
//!
//! let outcome = Experiment::new(&task)
//!     .system("newest", |snapshot: &Snapshot| Ok(Newest(snapshot.clone())))
//!     .run()?;
//! assert_eq!(outcome.systems()[0].mean(Metric::Mrr), 0.5);
//! println!("{}", outcome.table().to_markdown());
//! # Ok::<(), bugsift_core::Error>(())
//! ```

mod collection;
mod contestant;
mod experiment;
mod export;
mod metric;
mod outcome;
mod plot;
mod statistics;
mod table;
mod task;
mod trec;

pub use collection::Collection;
pub use experiment::Experiment;
pub use export::{write_candidates, write_qrels};
pub use metric::Metric;
pub use outcome::{Estimate, Outcome, QueryOutcome, Summary, SystemOutcome};
pub use plot::Plot;
pub use table::Table;
pub use task::{Case, Task};
pub use trec::{Qrels, Run};
