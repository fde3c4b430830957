//! Finds the files that hold a reported bug, the earlier reports of it, and the words that mean the
//! same in software: offline, on a CPU.
//!
//! This crate gathers the `bugsift-*` crates as modules, each behind a default feature of its name.
//! To compile less, choose features or depend on one of those crates alone.
//!
//! ```
//! # #[cfg(all(feature = "dedup", feature = "locate"))] {
//! use bugsift::dedup::{Finder, Search};
//! use bugsift::locate::Locator;
//! use bugsift::{Progress, Report};
//!
//! let report = Report::from_text("A word database opens as an embedding model");
//!
//! let files = Locator::builder(".").open()?.locate(&report, 3)?;
//! assert!(files.results.iter().any(|file| file.path == "src/words.rs"));
//!
//! let earlier = [Report::new("7", "Word database is taken for a model", ""), Report::new("8", "Typo", "")];
//! let nearest = Finder::new(earlier, &Progress::default())?.search(&report, &Search::top(1))?;
//! assert_eq!(nearest.results[0].id, "7");
//! # }
//! # Ok::<(), bugsift::Error>(())
//! ```

#[cfg(all(feature = "embed", feature = "wordsim"))]
mod words;

pub use bugsift_core::*;
#[cfg(feature = "dedup")]
pub use bugsift_dedup as dedup;
#[cfg(feature = "embed")]
pub use bugsift_embed as embed;
#[cfg(feature = "eval")]
pub use bugsift_eval as eval;
#[cfg(feature = "index")]
pub use bugsift_index as index;
#[cfg(feature = "locate")]
pub use bugsift_locate as locate;
#[cfg(feature = "rank")]
pub use bugsift_rank as rank;
#[cfg(feature = "repo")]
pub use bugsift_repo as repo;
#[cfg(feature = "reports")]
pub use bugsift_reports as reports;
#[cfg(feature = "retrieve")]
pub use bugsift_retrieve as retrieve;
#[cfg(feature = "store")]
pub use bugsift_store as store;
#[cfg(feature = "text")]
pub use bugsift_text as text;
#[cfg(feature = "wordsim")]
pub use bugsift_wordsim as wordsim;
#[cfg(all(feature = "embed", feature = "wordsim"))]
pub use words::{Relation, WordModel};
