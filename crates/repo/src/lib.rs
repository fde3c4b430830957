//! The files, commits and code structure of a folder or a git revision.
//!
//! Files are keyed by their git blob id, on disk as in any revision, so whatever is worked out from
//! a file's text can be cached once. No `git` program is needed, and nothing is written.
//!
//! ```
//! use bugsift_repo::{Filter, Progress, Repository, StatCache};
//!
//! let repository = Repository::open(".")?;
//! let tree = repository.working_tree(&Filter::including(["*.rs"])?, &mut StatCache::default())?;
//! let lines = repository.read_each(&tree.files, &Progress::default(), |_, text| text.lines().count())?;
//! assert!(lines.into_iter().flatten().sum::<usize>() > 0);
//! # Ok::<(), bugsift_repo::Error>(())
//! ```

mod filter;
mod history;
mod id;
mod imports;
mod language;
mod link;
mod objects;
mod reader;
mod repository;
mod resolve;
mod revision;
mod structure;
mod tree;
mod worktree;

pub use bugsift_core::{Error, Progress, Report, Result, Timestamp};
pub use filter::Filter;
pub use history::{Ancestry, Change, Commit, History, Status, Update};
pub use id::Id;
pub use imports::{Import, ImportedName, scan_imports};
pub use language::Language;
pub use link::{LinkOptions, LinkSummary, link_fixes, link_fixes_in};
pub use reader::{Content, FileReader, Hunk};
pub use repository::{DEFAULT_MAX_FILE_BYTES, Repository};
pub use resolve::Resolver;
pub use revision::RevisionLister;
pub use structure::{Definition, DefinitionKind, Structure};
pub use tree::{File, Skip, Skipped, Tree};
pub use worktree::StatCache;
