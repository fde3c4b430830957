//! The report's words against whole files.

use bugsift_core::Result;
use bugsift_retrieve::{Bm25, Scorer};

use super::{Findings, Inquiry, Score};
use crate::clues::Usage;

pub(super) const SCORES: &[Score] = &[
    Score::leading("all"),
    Score::leading("plain"),
    Score::leading("title"),
    Score::matching("prose"),
    Score::matching("code"),
    Score::matching("trace"),
    Score::leading("names"),
    Score::strength("title_share"),
    Score::strength("share"),
    Score::fact("length"),
    Score::fact("in_code"),
];

const WORDS_SHOWN: usize = 5;

/// Large files hold more bugs, so length counts against them only a little.
pub(super) fn lenient() -> Bm25 {
    Bm25 { k1: 2.0, b: 0.3, ..Bm25::default() }
}

pub(super) fn read(inquiry: &Inquiry) -> Result<Findings> {
    let files = &inquiry.revision().files;
    let terms = inquiry.clues.terms_in(files)?;
    let (whole, title) = (terms.by(Usage::weight), terms.by(|usage| usage.title.min(1.0)));
    let lenient = lenient().fit(files)?;
    let presence = Bm25 { k1: 0.0, ..Bm25::default() }.fit(files)?;
    let share = |terms| -> Result<Vec<f32>> {
        let ceiling = presence.ceiling(terms)?.max(f32::MIN_POSITIVE);
        Ok(presence.score_terms(terms)?.into_iter().map(|score| score / ceiling).collect())
    };
    let every_use = terms.by(|usage| usage.title + usage.prose + usage.code + usage.trace);
    let in_code = terms.by(|usage| usage.code).len() as f32 / (1.0 + whole.len() as f32);
    let findings = Findings::default()
        .with("all", lenient.score_terms(&whole)?)
        .with("plain", Bm25::default().fit(files)?.score_terms(&every_use)?)
        .with("title", lenient.score_terms(&title)?)
        .with("prose", lenient.score_terms(&terms.damped(|usage| usage.prose))?)
        .with("code", lenient.score_terms(&terms.damped(|usage| usage.code))?)
        .with("trace", lenient.score_terms(&terms.damped(|usage| usage.trace))?)
        .with("names", lenient.score_terms(&terms.damped(|usage| usage.name))?)
        .with("length", vec![(whole.len() as f32).ln_1p(); files.len()])
        .with("in_code", vec![in_code; files.len()])
        .with("title_share", share(&title)?)
        .with("share", share(&whole)?);
    Ok(findings.described(move |inquiry, file| {
        let explanation = lenient.explain_at(&inquiry.report.as_ref().into(), file)?;
        let analyzer = inquiry.revision().files.analyzer();
        let best = explanation.contributions().iter().take(WORDS_SHOWN);
        let terms: Vec<_> =
            best.filter_map(|it| analyzer.terms(&it.reason).into_iter().next()).collect();
        let words: Vec<_> = terms.iter().map(|term| inquiry.as_written(term)).collect();
        Ok((!words.is_empty()).then(|| format!("shares the words {}", words.join(", "))))
    }))
}
