//! Learning to rank.
//!
//! [`Readings`] asks [`Signal`](bugsift_core::Signal)s about a query, pools the candidates that
//! they propose, and scores them into a [`Table`]. Tables with their answers are [`Example`]s, from
//! which [`PairwiseLogistic`], [`LambdaMart`] or [`NeuralNet`] fits a [`Model`]. A model finds its
//! [`Input`]s by name, so it still ranks when a signal is absent, and ignores those that it never saw.
//!
//! [`TermNet`] learns signals for such a model: sums over a query's terms, with learned weights.
//!
//! Fitting gives the same model on any number of threads.

/// The `fit` of a learner that has `adapt`. Callers need no trait in scope for either.
macro_rules! fit_from_nothing {
    () => {
        /// Learns a model from nothing.
        pub fn fit(
            &self,
            inputs: &[Input],
            examples: &[Example],
            progress: &Progress,
        ) -> Result<Model> {
            self.adapt(&Model::default(), inputs, examples, progress)
        }
    };
}

mod adam;
mod bins;
mod boost;
mod grow;
mod input;
mod layers;
mod linear;
mod model;
mod network;
mod neural;
mod objective;
mod readings;
mod table;
mod terms;
mod tree;

pub use boost::LambdaMart;
pub use input::{Input, Transform, Trend};
pub use linear::PairwiseLogistic;
pub use model::Model;
pub use neural::NeuralNet;
pub use objective::Objective;
pub use readings::Readings;
pub use table::{Example, Table};
pub use terms::{TermExample, TermMatches, TermNet, TermWeights};

/// Refuses the first setting that does not hold, given each one's name and what it must be.
fn check_settings<const N: usize>(
    checks: [(&'static str, bool, &'static str); N],
) -> bugsift_core::Result<()> {
    let broken = checks.into_iter().find(|(_, holds, _)| !holds);
    broken.map_or(Ok(()), |(name, _, reason)| Err(bugsift_core::Error::parameter(name, reason)))
}

/// The check of a descent's step and of its weight decay.
fn rate_and_decay(rate: f32, decay: f32) -> (&'static str, bool, &'static str) {
    let holds = rate > 0.0 && rate < 1.0 && (0.0..1.0).contains(&(rate * decay));
    ("rate or decay", holds, "rate must be between 0 and 1, and decay from 0 to below 1 / rate")
}
