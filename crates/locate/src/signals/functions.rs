//! The report's words against single functions.

use bugsift_core::Result;
use bugsift_retrieve::Bm25;

use super::{Family, Findings, Inquiry, Score};
use crate::Function;
use crate::catalog::{Code, NAME, TEXT};
use crate::clues::Usage;
use crate::revision::once;

pub(super) const SCORES: &[Score] = &[
    Score::leading("best"),
    Score::leading("several"),
    Score::leading("title"),
    Score::matching("name"),
    Score::matching("error"),
    Score::leading("logic"),
    Score::matching("title_logic"),
    Score::matching("code"),
    Score::fact("branches"),
];

/// When passages are pooled, one that scores a tenth less than the best counts `e^-0.6` as much.
const SHARPNESS: f32 = 6.0;
/// What a function gains over its words' score by being in a trace, or named outside one.
const FRAME_BONUS: f32 = 0.6;
const NAME_BONUS: f32 = 0.25;

pub(super) fn matcher() -> Bm25 {
    Bm25 { b: 0.5, ..Bm25::default() }.weight(NAME, 2.0)
}

/// The whole report's score for each passage.
pub(super) fn passage_scores(inquiry: &Inquiry) -> Result<&[f32]> {
    let score = || {
        let passages = &inquiry.revision().code()?.passages;
        matcher().fit(passages)?.score_terms(&inquiry.clues.terms_in(passages)?.by(Usage::weight))
    };
    once(&inquiry.passages, score).map(Vec::as_slice)
}

/// For each file, the score of its best passage.
pub(super) fn best_of_each(inquiry: &Inquiry, code: &Code, scores: &[f32]) -> Vec<f32> {
    let best = |file| scores[code.passages_of(file)].iter().copied().fold(0.0, f32::max);
    (0..inquiry.revision().len()).map(best).collect()
}

pub(super) fn read(inquiry: &Inquiry) -> Result<Findings> {
    let code = inquiry.revision().code()?;
    let terms = inquiry.clues.terms_in(&code.passages)?;
    let (whole, title) = (passage_scores(inquiry)?, terms.by(|usage| usage.title.min(1.0)));
    let bodies = matcher().fit(&code.passages)?;
    let names = Bm25::default().only([(NAME, 1.0)]).fit(&code.passages)?;
    let by_file = |scores: &[f32]| best_of_each(inquiry, code, scores);
    let best = by_file(whole);
    // The best few passages of each file together, each counting by `worth`.
    let pooled = |scores: &[f32], worth: &dyn Fn(usize) -> f32| -> Vec<f32> {
        let top = inquiry.best_code(&by_file(scores)).max(f32::MIN_POSITIVE);
        let part = |at: usize| worth(at) * (SHARPNESS * (scores[at] / top).min(1.5)).exp();
        let close = |file| code.passages_of(file).filter(|&at| scores[at] > 0.2 * top);
        (0..best.len()).map(|file| close(file).map(part).sum::<f32>().ln_1p()).collect()
    };
    // Bugs are in code that decides something, not in declarations and wrappers.
    let logic = |scores: &[f32]| pooled(scores, &|at| 0.2 + f32::from(code.branches[at]));
    let only_code = matcher().only([(NAME, 2.0), (TEXT, 1.0)]).fit(&code.passages)?;
    let in_code = only_code.score_terms(&terms.by(Usage::weight))?;
    let branches = (0..best.len()).map(|file| {
        code.passages_of(file)
            .find(|&at| whole[at] == best[file])
            .map_or(0.0, |at| f32::from(code.branches[at]).ln_1p())
    });
    let findings = Findings::default()
        .with("logic", logic(&in_code))
        .with("title_logic", logic(&only_code.score_terms(&title)?))
        .with("code", by_file(&in_code))
        .with("branches", branches.collect())
        .with("several", pooled(whole, &|_| 1.0))
        .with("best", best)
        .with("title", by_file(&bodies.score_terms(&title)?))
        .with("name", by_file(&names.score_terms(&terms.by(Usage::weight))?))
        .with("error", by_file(&bodies.score_terms(&terms.damped(|usage| usage.error))?));
    Ok(findings.described(|inquiry, file| {
        let best = likeliest_functions(inquiry, file, 1)?.pop();
        Ok(best.map(|it| {
            format!("`{}` (lines {}-{}) matches the report", it.name, it.line, it.end_line)
        }))
    }))
}

/// Up to `count` of a file's functions, by their words, and by whether the report names them.
pub(crate) fn likeliest_functions(
    inquiry: &Inquiry,
    file: usize,
    count: usize,
) -> Result<Vec<Function>> {
    let code = inquiry.revision().code()?;
    let scores = &passage_scores(inquiry)?[code.passages_of(file)];
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let is_in_trace =
        inquiry.findings(Family::Traces)?.get("count").get(file).is_some_and(|&count| count > 0.0);
    let frames = if is_in_trace { super::traces::frames_in(inquiry, file) } else { Vec::new() };
    let mut functions = Vec::new();
    for (place, score) in
        code.places(file)?.into_iter().zip(scores).filter(|(place, _)| place.is_function)
    {
        let name = place.name.rsplit('.').next().unwrap_or(place.name);
        let holds = |line: u32| (place.first_line..=place.last_line).contains(&line);
        // Lines shift between versions, so a name decides where the frame has one.
        let depth = frames.iter().position(|(function, line)| {
            function.map_or(line.is_some_and(holds), |function| function == name)
        });
        let mention = inquiry.clues.mention_of(name).filter(|mention| mention.is_identifier);
        let score = score / best
            + depth.map_or(0.0, |depth| FRAME_BONUS / (1.0 + depth as f32).sqrt())
            + mention.map_or(0.0, |mention| NAME_BONUS * (1.0 + f32::from(mention.in_title)));
        functions.push(Function {
            name: place.name.to_owned(),
            line: place.first_line,
            end_line: place.last_line,
            score,
        });
    }
    functions.sort_by(|a, b| b.score.total_cmp(&a.score));
    // A long function has several passages.
    let mut seen = foldhash::HashSet::default();
    Ok(functions
        .into_iter()
        .filter(|it| it.score > 0.0 && seen.insert(it.line))
        .take(count)
        .collect())
}
