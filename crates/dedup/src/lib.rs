//! Finds the earlier reports that describe the same problem as a new one.
//!
//! A [`Finder`] holds a tracker's reports, in memory or in a store on disk. Its default method
//! ranks *buckets*, the groups that duplicate links form, and gives each a probability. It ships
//! with weights for a tracker that has no links, and adapts them by itself to one that has.
//!
//! ```
//! use bugsift_dedup::{Finder, Progress, Report, Search};
//!
//! let reports = [
//!     Report::new("1", "Editor crashes when saving a large file", "It runs out of memory."),
//!     Report::new("2", "Toolbar icons are blurry", "On a high-resolution screen."),
//! ];
//! let finder = Finder::new(reports, &Progress::default())?;
//!
//! let new = Report::from_text("Crash on saving large files\nThe editor is out of memory.");
//! let found = finder.search(&new, &Search::default())?;
//! assert_eq!(found.results[0].id, "1");
//! println!("{}", found.to_markdown());
//! # Ok::<(), bugsift_dedup::Error>(())
//! ```
//!
//! To compare methods, enter any [`method`] or your own in an [`Experiment`] on a
//! [`DuplicateTask`].

mod codes;
mod corpus;
mod finder;
mod learned;
mod methods;
mod rep;
mod shelf;
mod sketch;
mod task;
mod tiers;

pub use bugsift_core::{Error, Evidence, Progress, Query, Report, Result, Signal, Timestamp};
pub use bugsift_eval::Experiment;
pub use bugsift_store::{Imported, Store, Written};
pub use corpus::visible_report;
pub use finder::{Duplicate, Filter, Finder, Found, Group, Member, Scan, Search, Suspect};
pub use learned::{AddedSignal, Learned, Lessons, THRESHOLD, Weights};
pub use methods::{method, method_names};
pub use rep::Rep;
pub use task::DuplicateTask;
