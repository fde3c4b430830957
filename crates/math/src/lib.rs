//! Numeric building blocks shared by the trainers and the retrievers.
//!
//! The kernels choose their instruction set when the program runs, so a default build is as fast
//! as one for the machine at hand. No result depends on the number of threads.
//!
//! ```
//! use bugsift_math::{Rows, nearest_rows};
//!
//! let rows = Rows::new(&[1.0, 0.0, 0.0, 2.0, 3.0, 3.0], 2);
//! let queries = Rows::new(&[0.0, 5.0], 2);
//! assert_eq!(nearest_rows(rows, &rows.inverse_norms(), queries, 1), [[(1, 1.0)]]);
//! ```

mod cluster;
mod dense;
mod nearest;
mod pmi;
mod sparse;
#[cfg(feature = "svd")]
mod svd;
mod top;

pub use cluster::{Clustering, KMeans};
pub use dense::{Rows, add_scaled, cosine, dot, inverse_norm, normalize};
pub use nearest::nearest_rows;
pub use pmi::Cooccurrence;
pub use sparse::{SparseRow, SparseRows};
#[cfg(feature = "svd")]
pub use svd::{RandomizedSvd, Svd};
pub use top::{TopK, top_k};
