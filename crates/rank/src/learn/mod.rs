//! Learning to rank.
//!
//! [`Readings`] asks [`Signal`](bugsift_core::Signal)s about a query, pools the candidates that
//! they propose, and scores them into a [`Table`]. Tables with their answers are [`Example`]s, from
//! which [`PairwiseLogistic`] or [`LambdaMart`] fits a [`Model`]. A model finds its [`Input`]s by
//! name, so it still ranks when a signal is absent, and ignores signals that it never saw.
//!
//! Fitting gives the same model on any number of threads.

mod bins;
mod boost;
mod grow;
mod input;
mod linear;
mod model;
mod objective;
mod readings;
mod table;
mod tree;

pub use boost::LambdaMart;
pub use input::{Input, Transform, Trend};
pub use linear::PairwiseLogistic;
pub use model::Model;
pub use objective::Objective;
pub use readings::Readings;
pub use table::{Example, Table};
