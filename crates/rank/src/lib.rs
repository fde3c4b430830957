//! Makes better rankings out of simpler ones.
//!
//! [`Compose`] expands, filters and reranks any retriever, and [`Fusion`] adds several up.
//! [`learn`] fits a model to the named scores of any number of signals:
//!
//! ```
//! use bugsift_rank::Progress;
//! use bugsift_rank::learn::{Example, Input, PairwiseLogistic, Table};
//!
//! let mut table = Table::new(vec!["lexer.rs".into(), "parser.rs".into()]);
//! table.insert("words", [Some(1.0), Some(4.0)])?;
//! let examples = [Example::new(table.clone(), &["parser.rs"])];
//! let model = PairwiseLogistic::default().fit(&[Input::raw("words")], &examples, &Progress::default())?;
//! assert_eq!(model.rank(&table)[0].id, "parser.rs");
//! # Ok::<(), bugsift_rank::Error>(())
//! ```

mod compose;
mod expansion;
mod fusion;
pub mod learn;

pub use bugsift_core::{Error, Progress, Result};
pub use compose::{Compose, Filtered, Reranked, RetrieverSignal};
pub use expansion::{Expanded, Expansion};
pub use fusion::Fusion;
