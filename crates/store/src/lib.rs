//! Reports and their index, durable on disk.
//!
//! A [`Store`] has one writer and any number of readers. A write is appended to a log and synced
//! before it returns; from time to time the log becomes an immutable file that is read by memory
//! map. Readers work on a [`View`], which later writes never change, so they never wait for one.
//!
//! ```
//! use bugsift_store::{Report, Settings, Store};
//!
//! # let folder = tempfile::tempdir()?;
//! let store = Store::open_for_writing(&folder, Settings::default())?;
//! store.put(&Report::new("1", "Crash on start", "The heap is full."))?;
//!
//! let view = Store::open(&folder, Settings::default())?.view();
//! assert_eq!(view.get("1")?.unwrap().title, "Crash on start");
//! assert!(view.snapshot()?.term_id("heap")?.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod disk;
mod folder;
mod log;
mod order;
mod part;
mod settings;
mod store;
mod view;

pub use bugsift_core::{Error, Progress, Report, Result};
pub use bugsift_index::{DocId, Snapshot};
pub use settings::{Settings, Sketcher};
pub use store::{Imported, Store, Written};
pub use view::View;
