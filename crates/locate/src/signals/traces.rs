//! Places in stack traces.

use bugsift_core::Result;

use super::findings::{Reasons, raise};
use super::{Findings, Inquiry, Score};
use crate::clues::Frame;
use crate::revision::Revision;
use crate::role::folder_and_name;

pub(super) const SCORES: &[Score] = &[
    Score::leading("inner"),
    Score::strength("closeness"),
    Score::strength("innermost"),
    Score::strength("outer"),
    Score::strength("count"),
    Score::strength("first_trace"),
    Score::strength("last_trace"),
    Score::strength("confirmed"),
    Score::strength("discussed"),
    Score::fact("absent"),
];

const MOST_FILES_OF_A_FRAME: usize = 8;

/// The files that a frame may be in.
fn files_of(revision: &Revision, frame: &Frame) -> Vec<usize> {
    let mut files = match (&frame.path, &frame.function) {
        (Some(path), _) => {
            let mut files = revision.resolver().path_suffix(path);
            // Another library's `utils.py` is not ours: where both have a folder, it must agree.
            let folder = |path| folder_and_name(folder_and_name(path).0).1;
            let is_top =
                |file: usize| matches!(folder_and_name(revision.path(file)).0, "" | "src" | "lib");
            files.retain(|&file| {
                matches!(folder(path), "" | ".")
                    || folder(path) == folder(revision.path(file))
                    || is_top(file)
            });
            files
        }
        (None, Some(function)) => revision.resolver().qualified_name(function),
        (None, None) => Vec::new(),
    };
    if files.len() > MOST_FILES_OF_A_FRAME {
        files.clear();
    }
    files
}

fn short_name(frame: &Frame) -> Option<&str> {
    frame.function.as_deref()?.rsplit(['.', ':']).next()
}

/// The functions and lines of the frames in `file`, innermost first.
pub(super) fn frames_in(inquiry: &Inquiry, file: usize) -> Vec<(Option<&str>, Option<u32>)> {
    let frames = inquiry
        .clues
        .frames
        .iter()
        .filter(|frame| files_of(inquiry.revision(), frame).contains(&file));
    frames.map(|frame| (short_name(frame), frame.line)).collect()
}

pub(super) fn read(inquiry: &Inquiry) -> Result<Findings> {
    let (revision, code) = (inquiry.revision(), inquiry.revision().code()?);
    let frames = inquiry.clues.frames.iter().map(|frame| (frame, files_of(revision, frame)));
    let frames: Vec<_> = frames.filter(|(_, files)| !files.is_empty()).collect();
    let [mut inner, mut innermost, mut outer, mut count] = std::array::from_fn(|_| inquiry.zeros());
    let [mut closeness, mut first_trace, mut last_trace, mut confirmed] =
        std::array::from_fn(|_| inquiry.zeros());
    let (mut discussed, mut reasons) = (inquiry.zeros(), Reasons::default());
    let traces: Vec<_> = frames.chunk_by(|a, b| a.0.trace == b.0.trace).collect();
    for (number, trace) in traces.iter().enumerate() {
        // Depth counts the distinct files of the product, so recursion and tests do not add to it.
        let mut passed: Vec<&[usize]> = Vec::new();
        for (position, (frame, files)) in trace.iter().enumerate() {
            let depth = passed.iter().position(|other| other == files).unwrap_or(passed.len());
            if depth == passed.len() && files.iter().any(|&file| revision.is_code(file)) {
                passed.push(files);
            }
            let definers = short_name(frame).map_or(Ok(Vec::new()), |name| code.definers(name))?;
            // The author points at a frame by using its function's words outside the trace.
            let words = revision.files.analyzer().terms(short_name(frame).unwrap_or_default());
            let emphasis = |word: &String| {
                inquiry
                    .clues
                    .usage(word)
                    .map_or(0.0, |it| it.title.min(1.0) + 0.5 * it.prose.min(1.0))
            };
            let emphasis = words.iter().map(emphasis).sum::<f32>() / words.len().max(1) as f32;
            let share = 1.0 / (files.len() as f32).sqrt();
            for &file in files {
                let score = share / (1.0 + depth as f32);
                raise(&mut inner[file], score);
                raise(&mut closeness[file], share / (1.0 + position as f32).sqrt());
                raise(&mut innermost[file], share * f32::from(depth == 0));
                raise(&mut outer[file], share / (trace.len() - position) as f32);
                raise(&mut first_trace[file], score * f32::from(number == 0));
                raise(&mut last_trace[file], score * f32::from(number + 1 == traces.len()));
                raise(
                    &mut confirmed[file],
                    f32::from(definers.iter().any(|(definer, _)| *definer == file)),
                );
                raise(&mut discussed[file], emphasis);
                count[file] += share;
                reasons.offer(file, score, || describe(frame, position));
            }
        }
    }
    let has_code_frames =
        (0..revision.len()).any(|file| inner[file] > 0.0 && revision.is_code(file));
    let absent = inner.iter().map(|&score| f32::from(has_code_frames && score == 0.0)).collect();
    let findings = Findings::default()
        .with("inner", inner)
        .with("closeness", closeness)
        .with("innermost", innermost)
        .with("outer", outer)
        .with("count", count.into_iter().map(f32::ln_1p).collect())
        .with("first_trace", first_trace)
        .with("last_trace", last_trace)
        .with("confirmed", confirmed)
        .with("discussed", discussed)
        .with("absent", absent);
    Ok(reasons.describing(findings))
}

fn describe(frame: &Frame, position: usize) -> String {
    let function = short_name(frame).map(|name| format!(", in `{name}`")).unwrap_or_default();
    let line = frame.line.map(|line| format!(" at line {line}")).unwrap_or_default();
    format!(
        "the stack trace passes through it{function}{line} (frame {} from the innermost of this project's)",
        position + 1
    )
}
