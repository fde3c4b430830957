//! The types and traits that the bugsift crates exchange.
//!
//! This crate is small so that an extension can implement [`Analyzer`], [`WordSimilarity`],
//! [`Retriever`] or [`Signal`] without compiling an engine.
//!
//! ```
//! use bugsift_core::{Hit, Ranking};
//!
//! let ranking = Ranking::new([Hit::new("lexer.rs", 0.4), Hit::new("parser.rs", 0.9)]);
//! assert_eq!(ranking.judge(&["lexer.rs"]).reciprocal_rank(), 0.5);
//! ```

mod analyzer;
mod buckets;
mod document;
mod error;
mod interner;
mod memo;
mod metrics;
mod output;
mod progress;
mod query;
mod ranking;
mod report;
mod retriever;
mod signal;
mod similarity;
mod spelling;
mod status;
pub mod stored;
mod terminal_codes;
mod time;
mod vocabulary;

pub use analyzer::{Analyzer, AnalyzerSettings, Whitespace};
pub use buckets::Buckets;
pub use document::Document;
pub use error::{Error, Result};
pub use interner::Interner;
pub use jiff::Timestamp;
pub use memo::TokenMemo;
pub use metrics::Judged;
pub use output::{markdown_text, spreadsheet_text, terminal_text};
pub use progress::{Progress, Step};
pub use query::{Clause, Group, Query};
pub use ranking::{Hit, Ranking};
pub use report::{Comment, Report};
pub use retriever::{Contribution, Explanation, Retriever};
pub use signal::{Evidence, Signal};
pub use similarity::{Neighbour, WordSimilarity};
pub use spelling::commonest_spellings;
pub use terminal_codes::strip_terminal_codes;
pub use time::parse_time;
pub use vocabulary::{Pruning, Vocabulary};
