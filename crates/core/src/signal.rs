use crate::{Query, Result};

/// A source of named scores that a learned ranker combines.
///
/// Reading a query is a step of its own, so that proposing, scoring and explaining share its work.
pub trait Signal: Send + Sync {
    /// The names of its scores. Learned weights are keyed by them.
    fn names(&self) -> Vec<String>;

    /// Gathers what this signal knows about `query`.
    fn read<'a>(&'a self, query: &'a Query) -> Result<Box<dyn Evidence + 'a>>;
}

/// What one [`Signal`] found for one query.
pub trait Evidence: Send {
    /// The ids of up to `top` candidates that it favours, best first. The default proposes none.
    fn propose(&self, _top: usize) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// One column for each of the signal's names, with one score for each candidate.
    ///
    /// `None` means that the signal cannot say, which a learner tells apart from zero.
    fn score(&self, candidates: &[&str]) -> Result<Vec<Vec<Option<f32>>>>;

    /// Says in words what it found for `candidate`, if anything.
    fn describe(&self, _candidate: &str) -> Result<Option<String>> {
        Ok(None)
    }
}
