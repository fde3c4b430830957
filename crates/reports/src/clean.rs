//! Removes what pasting and saving add to a report's text.

use std::borrow::Cow;

use bugsift_core::{Report, strip_terminal_codes};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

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

/// Drops terminal codes and control characters, ends lines with `\n`, makes no-break spaces plain
/// and composes accents.
pub(crate) fn clean(text: &mut String) {
    // A fold without an early exit is vectorised, and most text needs nothing more.
    let is_plain = |b: u8| matches!(b, b' '..=b'~' | b'\n' | b'\t') & (b != b'^');
    if text.bytes().fold(true, |plain, b| plain & is_plain(b)) {
        return;
    }
    if let Cow::Owned(stripped) = strip_terminal_codes(text) {
        *text = stripped;
    }
    if text.bytes().fold(false, |found, b| found | is_control(b)) {
        *text = without_controls(text);
    }
    if !text.is_ascii() {
        if text.contains('\u{a0}') {
            *text = text.replace('\u{a0}', " ");
        }
        if is_nfc_quick(text.chars()) != IsNormalized::Yes {
            *text = text.nfc().collect();
        }
    }
}

fn is_control(byte: u8) -> bool {
    byte.is_ascii_control() & (byte != b'\n') & (byte != b'\t')
}

fn without_controls(mut rest: &str) -> String {
    let mut out = String::with_capacity(rest.len());
    while let Some(start) = rest.bytes().position(is_control) {
        out.push_str(&rest[..start]);
        match rest.as_bytes()[start..] {
            [b'\r', b'\n', ..] => {}
            [b'\r' | 0x0b | 0x0c, ..] => out.push('\n'),
            _ => {}
        }
        rest = &rest[start + 1..];
    }
    out + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_text_stays() {
        let mut text = "\x1b[31ma\x1b[0m\r\nb\rc\0\u{a0}e\u{301}\t^".to_owned();
        clean(&mut text);
        assert_eq!(text, "a\nb\nc é\t^");
    }
}
