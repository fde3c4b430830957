//! Learns how much each term of a query counts.
//!
//! BM25 weighs a term by its rarity alone. Here a small network reads any facts about the term, such
//! as its place in the query, and gives it one weight for each way in which a candidate can match it.

mod matches;
mod net;
mod weights;

pub use matches::TermMatches;
pub use net::{TermExample, TermNet};
pub use weights::TermWeights;
