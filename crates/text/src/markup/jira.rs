//! Reads the text of Jira's wiki markup.

use super::{Kind, Pieces};
use crate::pattern::{Pattern, group};

/// No alternative runs past the character that starts another of its kind, so scanning is linear.
static MARK: Pattern = Pattern::new(
    r"(?m) \{ (?<block>code|noformat) (?::[^{}\n]*)? \}
      | \{\{ (?<monospace> (?:[^{}\n]|\{[^{}\n]*\})+ ) \}\}
      | \{ (?:quote|panel|color|anchor) (?::[^{}\n]*)? \}
      | ^\x20* (?:h[1-6]|bq)\.\x20
      | \[ (?<label>[^\[\]|\n]+) \| (?:https?:|mailto:|[\#^]) [^\[\]\n]* \]
      | \[~ [^\[\]\s]+ \]
      | ! [^!\s|]+\.(?:png|jpe?g|gif) (?:\|[^!\n]*)? !",
);

pub(super) fn is_used_in(text: &str) -> bool {
    let has_any = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    has_any(&["{code}", "{code:", "{noformat", "{quote}", "{panel", "{color:"])
        || (!text.contains('`') && has_any(&["{{", "|http", "h1. ", "h2. ", "h3. ", "h4. "]))
}

pub(super) fn read(text: &str, pieces: &mut Pieces) {
    let mut at = 0;
    while let Some(mark) = MARK.captures_at(text.as_bytes(), at) {
        let span = mark.get_match().range();
        pieces.push_decoded(Kind::Prose, &text[at..span.start]);
        at = span.end;
        if let Some(block) = group(text, &mark, "block") {
            let closer = if block == "code" { "{code}" } else { "{noformat}" };
            let (code, after) = text[at..].split_once(closer).unwrap_or((&text[at..], ""));
            pieces.push(Kind::Code, code);
            at = text.len() - after.len();
        } else if let Some(code) = group(text, &mark, "monospace") {
            pieces.push_decoded(Kind::Code, code);
        } else if let Some(label) = group(text, &mark, "label") {
            pieces.push_decoded(Kind::Prose, label);
            continue;
        }
        pieces.break_line();
    }
    pieces.push_decoded(Kind::Prose, &text[at..]);
}
