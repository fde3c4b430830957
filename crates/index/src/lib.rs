//! Fielded postings and term vectors, and snapshots of them.
//!
//! Every job asks about *some* of the documents: one revision's files, the reports filed before
//! this one, the reports not deleted. So an [`Index`] holds raw counts only, in immutable segments,
//! and a [`Snapshot`] is a set of documents with statistics over those alone. Whatever is computed
//! from a snapshot equals what a fresh index of its documents would give.
//!
//! ```
//! use bugsift_index::{Document, Index, Postings, Whitespace};
//!
//! let mut index = Index::new(["title", "body"], Whitespace)?;
//! index.add(Document::new("1").field("title", "heap full").field("body", "heap dump"))?;
//! index.add(Document::new("2").field("title", "disk full"))?;
//! let before = index.snapshot()?;
//! index.delete("1")?;
//!
//! let full = before.term_id("full")?.expect("it occurs");
//! assert_eq!(before.document_frequency(full)?, 2);
//! assert_eq!(index.snapshot()?.document_frequency(full)?, 1);
//!
//! let mut postings = Postings::default();
//! before.read_postings(full, &mut postings)?;
//! assert_eq!((postings.positions(), postings.counts(0)), (&[0, 1][..], &[1, 1][..]));
//! # Ok::<(), bugsift_index::Error>(())
//! ```

mod counter;
mod index;
mod members;
mod method;
mod persist;
mod postings;
mod query;
mod ranking;
mod schema;
mod segment;
mod snapshot;
mod statistics;
mod table;
mod tombstones;

pub use bugsift_core::{Document, Error, Result, Whitespace};
pub use index::Index;
pub use method::{Method, Parameters};
pub use postings::Postings;
pub use query::QueryTerm;
pub use schema::Schema;
pub use segment::Segment;
pub use snapshot::Snapshot;
pub use statistics::TermStatistics;
pub use table::TermVector;

/// A term's number in one index. It says nothing about the term, and scores must not depend on it.
pub type TermId = u32;

/// A document's number in one index: 0, 1, 2… in the order added. Only [`Index::compact`] changes it.
pub type DocId = u32;
