//! Removes what pasting and saving add to a report's text.

use bugsift_core::Report;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// What terminals, `gh` and web forms leave where the escape character of a colour code was.
const ESCAPE_STAND_INS: [&str; 3] = ["^[[", "\u{241b}[", "\u{fffd}["];

pub(crate) fn clean_report(report: &mut Report) {
    clean_line(&mut report.title);
    clean_block(&mut report.body);
    report.comments.iter_mut().for_each(|comment| clean_block(&mut comment.body));
    let labels = report.tags.iter_mut().chain(report.fields.values_mut());
    labels.chain(&mut report.status).for_each(clean_line);
}

fn clean_line(text: &mut String) {
    clean(text);
    if memchr::memchr2(b'\n', b'\t', text.as_bytes()).is_some() {
        *text = text.replace(['\n', '\t'], " ");
    }
    if text.trim().len() < text.len() {
        *text = text.trim().to_owned();
    }
}

/// Keeps the first line's indentation, which marks code in Markdown.
fn clean_block(text: &mut String) {
    clean(text);
    text.truncate(text.trim_end().len());
    let blank = &text[..text.len() - text.trim_start().len()];
    if let Some(last_break) = blank.rfind('\n') {
        text.drain(..=last_break);
    }
}

/// Drops terminal codes and control characters, ends lines with `\n` and composes accents.
pub(crate) fn clean(text: &mut String) {
    // A fold without an early exit is vectorised, and most text needs nothing more.
    let is_plain = |b: u8| matches!(b, b' '..=b'~' | b'\n' | b'\t') & (b != b'^');
    if text.bytes().fold(true, |plain, b| plain & is_plain(b)) {
        return;
    }
    let has_control = text.bytes().fold(false, |found, b| found | is_control(b));
    if has_control || ESCAPE_STAND_INS.iter().any(|stand_in| text.contains(stand_in)) {
        *text = without_codes(text);
    }
    if !text.is_ascii() && is_nfc_quick(text.chars()) != IsNormalized::Yes {
        *text = text.nfc().collect();
    }
}

fn is_control(byte: u8) -> bool {
    byte.is_ascii_control() & (byte != b'\n') & (byte != b'\t')
}

fn without_codes(mut rest: &str) -> String {
    let mut out = String::with_capacity(rest.len());
    // 0xe2 and 0xef begin the stand-ins that are not ASCII.
    let may_start_code = |b: u8| is_control(b) || matches!(b, b'^' | 0xe2 | 0xef);
    while let Some(start) = rest.bytes().position(may_start_code) {
        out.push_str(&rest[..start]);
        rest = &rest[start..];
        let first = &rest[..rest.ceil_char_boundary(1)];
        let (length, replacement) = match rest.as_bytes() {
            [b'\r', b'\n', ..] => (2, "\n"),
            [b'\r' | 0x0b | 0x0c, ..] => (1, "\n"),
            [0x1b, code @ ..] => (1 + escape_length(code), ""),
            [byte, ..] if is_control(*byte) => (1, ""),
            _ => stand_in_length(rest).map_or((first.len(), first), |length| (length, "")),
        };
        out.push_str(replacement);
        rest = &rest[length..];
    }
    out + rest
}

/// The length of the ECMA-48 sequence that follows an escape character, or 0 if it is not whole.
fn escape_length(code: &[u8]) -> usize {
    match code {
        [b'[', rest @ ..] => match rest.iter().position(|b| !matches!(b, b'0'..=b'?')) {
            Some(end) if matches!(rest[end], b'@'..=b'~') => end + 2,
            _ => 0,
        },
        // Window titles and hyperlinks run to a bell or to the escape of a terminator.
        [b']', rest @ ..] => match rest.iter().position(u8::is_ascii_control) {
            Some(end) if matches!(rest[end], 0x07 | 0x1b) => end + 1,
            _ => 0,
        },
        [b'(' | b')', b'0'..=b'~', ..] => 2,
        [b'\\' | b'=' | b'>', ..] => 1,
        _ => 0,
    }
}

/// The length of a colour code that starts with a stand-in. `^[[:alpha:]]` is not one.
fn stand_in_length(text: &str) -> Option<usize> {
    let code = ESCAPE_STAND_INS.iter().find_map(|stand_in| text.strip_prefix(stand_in))?;
    let end = code.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
    end.strip_prefix(['m', 'K']).map(|rest| text.len() - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_go_and_text_stays() {
        for (dirty, expected) in [
            ("\x1b[1;31merror\x1b[0m\x1b(B: x\0", "error: x"),
            ("^[[31mred^[[0m \u{241b}[1mbold\u{fffd}[m", "red bold"),
            ("\x1b]8;;https://example.org\x1b\\link\x1b]8;;\x07", "link"),
            ("a\r\nb\rc", "a\nb\nc"),
            ("^[[:alpha:]] a^b — \x1b[ é", "^[[:alpha:]] a^b — [ é"),
            ("e\u{301}", "é"),
        ] {
            let mut text = dirty.to_owned();
            clean(&mut text);
            assert_eq!(text, expected);
        }
    }
}
