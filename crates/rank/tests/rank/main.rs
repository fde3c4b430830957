//! The crate's integration tests, in one binary.

mod compose;
mod learn;
mod terms;
