//! Every way in which a file can match each of the report's words, under learned weights.
//!
//! The other families weigh a word by fixed rules. This one describes the word, and a small network
//! says what it is worth as a path, as a definition, in a commit message, and so on.

mod places;
mod subjects;
mod survey;

use std::sync::Arc;

use bugsift_core::{Evidence, Result};
use bugsift_rank::learn::{TermMatches, TermWeights};
use rayon::prelude::*;

use self::subjects::Subject;
use self::survey::{FACTS, Survey, WAYS};
use super::{Family, Inquiry, Score, best};

/// In the order of [`Survey::describe`]'s strengths.
pub(super) const SCORES: &[Score; WAYS] = &[
    Score::matching("present"),
    Score::matching("frequent"),
    Score::matching("owned"),
    Score::matching("path"),
    Score::matching("file_name"),
    Score::matching("spread"),
    Score::matching("function_names"),
    Score::matching("comments"),
    Score::matching("best_function"),
    Score::matching("good_function"),
    Score::matching("good_name"),
    Score::matching("named_logic"),
    Score::matching("logic"),
    Score::matching("like_type"),
    Score::matching("like_function"),
    Score::matching("like_value"),
    Score::matching("type"),
    Score::matching("function"),
    Score::matching("value"),
    Score::matching("votes").from(Family::Commits),
    Score::matching("topic").from(Family::Commits),
    Score::matching("seen").from(Family::Commits),
    Score::matching("lately").from(Family::Commits),
    Score::matching("votes").from(Family::Fixes),
    Score::matching("topic").from(Family::Fixes),
    Score::matching("seen").from(Family::Fixes),
    Score::matching("lately").from(Family::Fixes),
    Score::matching("changed").from(Family::Edits),
    Score::matching("beside").from(Family::Edits),
];

const WORDS_SHOWN: usize = 4;

/// How each of `files` matches the report's weightiest words. `None` matches nothing.
pub(crate) fn matches(inquiry: &Inquiry, files: &[Option<usize>]) -> Result<TermMatches> {
    matches_of(inquiry, &Subject::choose(inquiry)?, files)
}

fn matches_of(
    inquiry: &Inquiry,
    subjects: &[Subject<'_>],
    files: &[Option<usize>],
) -> Result<TermMatches> {
    let survey = Survey::new(inquiry, subjects, files)?;
    let terms: Vec<([f32; FACTS], _)> =
        subjects.par_iter().map(|subject| survey.describe(subject)).collect::<Result<_>>()?;
    TermMatches::new(files.len(), terms)
}

/// The family's columns. Those that need a kind of history are missing where there is none.
pub(crate) fn columns(
    weights: &TermWeights,
    matches: &TermMatches,
) -> Result<Vec<Vec<Option<f32>>>> {
    let column = |(score, column): (&Score, Vec<f32>)| {
        let is_known = score.source.is_none() || column.iter().any(|&value| value > 0.0);
        column.into_iter().map(|value| is_known.then_some(value)).collect()
    };
    Ok(SCORES.iter().zip(weights.scores(matches)?).map(column).collect())
}

/// It scores only the files that it is asked about, and so proposes none.
pub(super) struct TermEvidence(pub(super) Arc<Inquiry>);

impl Evidence for TermEvidence {
    fn propose(&self, _: usize) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn score(&self, candidates: &[&str]) -> Result<Vec<Vec<Option<f32>>>> {
        let matches = matches(&self.0, &self.0.positions(candidates))?;
        columns(self.0.ranker.term_weights(), &matches)
    }

    fn describe(&self, candidate: &str) -> Result<Option<String>> {
        let subjects = Subject::choose(&self.0)?;
        let matches = matches_of(&self.0, &subjects, &self.0.positions(&[candidate]))?;
        let worth = self.0.ranker.term_weights().by_term(&matches)?;
        let written = best(&worth, WORDS_SHOWN, |at| !subjects[at].spellings.is_empty());
        let words: Vec<_> = written.into_iter().map(|at| subjects[at].spellings[0]).collect();
        Ok((!words.is_empty()).then(|| format!("is tied to the key words {}", words.join(", "))))
    }
}
