//! Earlier commits whose lines resemble the report, and the code words that its words led to.

use std::collections::BTreeMap;

use bugsift_core::{Report, Result, terminal_text};
use bugsift_retrieve::{Bm25, Idf, Lengths};

use super::precedents::resemblance;
use super::{Findings, Inquiry, Score, best, known_to, text};
use crate::catalog::{BESIDE, CHANGED, Message};
use crate::clues::Usage;
use crate::scene::Precedents;

pub(super) const SCORES: &[Score] = &[
    Score::leading("similar"),
    Score::matching("nearest"),
    Score::matching("title"),
    Score::matching("code"),
    Score::matching("nearest_code"),
    Score::leading("beside"),
    Score::matching("nearest_beside"),
    Score::matching("sample"),
    Score::matching("translated"),
];

const COMMITS_TRANSLATED: usize = 12;
const WORDS_ADDED: usize = 30;

pub(super) fn read(inquiry: &Inquiry) -> Result<Findings> {
    if !inquiry.ranker.is_trained() || inquiry.scene.edits()?.entries.is_empty() {
        return Ok(Findings::default());
    }
    let (revision, edits) = (inquiry.revision(), inquiry.scene.edits()?);
    let terms = inquiry.clues.terms_in(&edits.texts)?;
    let (whole, title) = (terms.by(Usage::weight), terms.by(|usage| usage.title.min(1.0)));
    let matcher = |fields: &[(&str, f32)]| {
        let by_field = Bm25 { lengths: Lengths::ByField, ..Bm25::default() };
        by_field.only(fields.iter().copied()).fit(&edits.texts)
    };
    let everywhere = matcher(&[(Report::TITLE, 2.0), (CHANGED, 1.0), (BESIDE, 1.0)])?;
    let in_tests = matcher(&[(BESIDE, 1.0)])?;
    let resembling = |scores: Vec<f32>| resemblance(inquiry, edits, &scores);
    let all = resembling(everywhere.score_terms(&whole)?);
    let code = resembling(matcher(&[(CHANGED, 1.0)])?.score_terms(&whole)?);
    let beside = resembling(in_tests.score_terms(&whole)?);
    let sample = resembling(in_tests.score_terms(&terms.damped(|usage| usage.code + usage.name))?);

    let described = matcher(&[(Report::TITLE, 2.0), (BESIDE, 0.5)])?.score_terms(&whole)?;
    let words = translation(edits, &described)?;
    let files = &revision.files;
    let findings = Findings::default()
        .with("similar", all.sum)
        .with("nearest", all.nearest)
        .with("title", resembling(everywhere.score_terms(&title)?).sum)
        .with("code", code.sum)
        .with("nearest_code", code.nearest)
        .with("beside", beside.sum)
        .with("nearest_beside", beside.nearest)
        .with("sample", sample.sum)
        .with("translated", text::lenient().fit(files)?.score_terms(&known_to(files, &words)?)?);
    Ok(findings.described(move |inquiry, file| {
        let Some(entry) = all.witnesses[file] else { return Ok(None) };
        let commit = inquiry.scene.commit_of(&inquiry.scene.edits()?.entries[entry])?;
        let subject = terminal_text(Message::of_commit(commit.message()?).title);
        Ok(Some(format!(
            "changed by commit {:.10}, \"{subject:.100}\", whose lines resemble the report",
            commit.id()
        )))
    }))
}

/// The terms that stand out in the lines changed by the commits of the highest `scores`.
fn translation<'a>(edits: &'a Precedents, scores: &[f32]) -> Result<Vec<(&'a str, f32)>> {
    let (texts, nearest) = (&edits.texts, best(scores, COMMITS_TRANSLATED, |_| true));
    let (field, mut shares) = (texts.schema().field(CHANGED)?, BTreeMap::new());
    for &entry in &nearest {
        let vector = texts.term_vector(entry)?;
        let changed = vector.terms().iter().zip(vector.counts(field)).filter(|it| *it.1 > 0);
        let weight = (scores[entry] / scores[nearest[0]]).powi(3)
            / (10.0 + changed.clone().count() as f32).sqrt();
        for (&term, _) in changed {
            shares.entry(texts.term(term)?).or_insert((term, 0.0)).1 += weight;
        }
    }
    let mut words = Vec::new();
    for (word, (term, share)) in shares {
        words.push((word, share * Idf::Log.weight(texts.document_frequency(term)?, texts.len())));
    }
    words.sort_by(|a, b| b.1.total_cmp(&a.1));
    words.truncate(WORDS_ADDED);
    Ok(words)
}
