//! Numeric building blocks shared by the trainers and the retrievers.

mod pmi;
mod sparse;
#[cfg(feature = "svd")]
mod svd;

pub use pmi::Cooccurrence;
pub use sparse::{SparseRow, SparseRows};
#[cfg(feature = "svd")]
pub use svd::{RandomizedSvd, Svd};
