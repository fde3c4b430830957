//! Learns which words mean the same in software, from posts and bug reports.
//!
//! The method is SEWordSim (Tian, Lo and Lawall, ICSE 2014): count the words around each word,
//! weight the counts by positive pointwise mutual information (PPMI), give tags weights of their
//! own, and compare words by the cosine of their rows. A [`Builder`] holds the raw counts, so new
//! documents add to them; a [`Model`] answers questions, from memory or from one SQLite file.
//!
//! ```
//! use bugsift_wordsim::{Builder, Settings};
//!
//! let mut builder = Builder::new(Settings { min_count: 1, ..Settings::default() })?;
//! builder.add_text("Delete the empty folder\nDelete empty directories\nThe socket timed out")?;
//! let model = builder.fit()?;
//!
//! assert_eq!(model.most_similar("folders")?.unwrap().word, "directories");
//! assert_eq!(model.similarity("folder", "socket")?, Some(0.0));
//! assert_eq!(model.similarity("folder", "unicorn")?, None);
//! # Ok::<(), bugsift_wordsim::Error>(())
//! ```
//!
//! The default features are `sqlite`, for databases, and `svd`, for [`Settings::svd_rank`].

mod analysis;
mod builder;
mod clusters;
mod counts;
mod export;
mod model;
mod nearest;
mod rows;
mod settings;
mod source;
#[cfg(feature = "sqlite")]
mod sqlite;
mod stats;
mod synonyms;
mod tuning;
mod weighting;
mod words;

pub use bugsift_core::{Analyzer, Error, Neighbour, Progress, Report, Result, WordSimilarity};
pub use bugsift_text::Synonyms;
pub use builder::Builder;
pub use model::Model;
pub use settings::{Settings, TagWeights};
pub use stats::{BestScores, Stats, Training};
pub use synonyms::{Evidence, MinedSynonyms, SynonymPair};
pub use tuning::{Fitness, KnownPairs};
pub use words::Word;
