//! The classic retrieval models, all over one index, for source files and reports alike.
//!
//! Each has a struct of settings, such as [`Bm25`]. Its `fit` checks them and gives a model of one
//! [`Snapshot`], which is a [`Retriever`] and a [`Scorer`]. The settings are also a [`Method`], to
//! enter in an experiment, and [`method`] makes one from its name.
//!
//! ```
//! use bugsift_retrieve::{Bm25, Document, Index, Pipeline, Retriever};
//!
//! let mut index = Index::new(["name", "text"], Pipeline::default())?;
//! index.add(Document::new("a").field("name", "Parser").field("text", "Reads the tokens"))?;
//! index.add(Document::new("b").field("name", "Lexer").field("text", "Feeds the parser"))?;
//!
//! let model = Bm25::fielded().weight("name", 3.0).fit(&index.snapshot()?)?;
//! let ranking = model.retrieve(&"parsers crash".into(), 10)?;
//! assert_eq!(ranking.ids().collect::<Vec<_>>(), ["a", "b"]);
//! # Ok::<(), bugsift_retrieve::Error>(())
//! ```

mod association;
mod bm25;
mod by_term;
mod jsm;
mod latent;
mod lda;
#[cfg(feature = "lsi")]
mod lsi;
mod occurrences;
mod registry;
mod scorer;
mod settings;
mod vsm;
mod weighting;

pub use association::{Association, AssociationModel, Measure};
pub use bm25::{Bm25, Bm25Model, Lengths};
pub use bugsift_core::{Document, Error, Progress, Query, Result, Retriever, WordSimilarity};
pub use bugsift_index::{Index, Method, QueryTerm, Snapshot};
pub use bugsift_text::Pipeline;
pub use jsm::{Jsm, JsmModel};
pub use lda::{Lda, LdaModel};
#[cfg(feature = "lsi")]
pub use lsi::{Lsi, LsiModel};
pub use occurrences::{Occurrences, OccurrencesModel, Tally};
pub use registry::{method, method_names};
pub use scorer::Scorer;
pub use settings::{parameters_of, with_overrides};
pub use vsm::{Vsm, VsmModel};
pub use weighting::{Idf, Tf};
