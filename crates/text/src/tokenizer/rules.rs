//! The tokenizer's rules in full, a character at a time.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

/// Anything else before `++` is a variable being incremented.
const PLUS_PLUS_NAMES: [&str; 7] = ["c", "g", "vc", "clang", "libc", "libstdc", "notepad"];
const SHARP_NAMES: [&str; 4] = ["c", "f", "j", "q"];
/// Anything else before `.net` is a package or a host.
const DOT_NET_NAMES: [&str; 3] = ["asp", "ado", "vb"];
const CLITICS: [&str; 6] = ["s", "d", "m", "re", "ve", "ll"];

/// Whether an ASCII run of word bytes is surely a token as it stands.
#[inline]
pub(super) fn is_plain(bytes: &[u8], run: &Range<usize>) -> bool {
    let next = bytes.get(run.end).copied().unwrap_or(b' ');
    let may_go_on = (next == b'\'') | (next == b'+') | (next == b'#');
    let may_be_version = (next == b'.') & bytes[run.end - 1].is_ascii_digit();
    let may_be_dot_net = (run.len() == 3) & (bytes[run.start] | 0x20 == b'n');
    !(may_go_on | may_be_version | may_be_dot_net)
}

/// Emits the tokens that start in `range`, and returns where the last of them ends.
#[inline(never)]
pub(super) fn split(text: &str, range: Range<usize>, emit: &mut dyn FnMut(&str)) -> usize {
    let mut at = range.start;
    while at < range.end {
        let Some(first) = text[at..].chars().next() else { break };
        at = if is_unspaced(first) {
            split_unspaced(text, at, emit)
        } else if is_word_start(first) {
            split_word(text, at, emit)
        } else {
            at + first.len_utf8()
        };
    }
    at
}

fn split_word(text: &str, start: usize, emit: &mut dyn FnMut(&str)) -> usize {
    let mut end = word_end(text, start);
    while let [before, b'.', after, ..] = text.as_bytes()[end - 1..]
        && before.is_ascii_digit()
        && after.is_ascii_digit()
    {
        end = word_end(text, end + 1);
    }

    let (word, rest) = (&text[start..end], &text[end..]);
    if rest.starts_with("++") && is_among(word, &PLUS_PLUS_NAMES) {
        end += 2;
    } else if let Some(after) = rest.strip_prefix('#')
        && is_among(word, &SHARP_NAMES)
        && !after.starts_with(|c: char| c.is_ascii_alphabetic())
    {
        end += 1;
    } else if let Some(after) = rest.strip_prefix(['\'', '’']) {
        let suffix = &after[..word_end(after, 0)];
        let suffix_end = text.len() - after.len() + suffix.len();
        if is_among(suffix, &CLITICS) {
            emit(word);
            return suffix_end;
        }
        if word.ends_with(['n', 'N']) && suffix.eq_ignore_ascii_case("t") {
            end = suffix_end;
        }
    }
    emit(&text[start - usize::from(is_dot_net(&text[..start], &text[start..end]))..end]);
    end
}

fn is_dot_net(before: &str, word: &str) -> bool {
    let Some(before) = before.strip_suffix('.').filter(|_| word.eq_ignore_ascii_case("net")) else {
        return false;
    };
    let owner = &before[before.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len()..];
    word == "NET" || owner.is_empty() || is_among(owner, &DOT_NET_NAMES)
}

fn split_unspaced(text: &str, start: usize, emit: &mut dyn FnMut(&str)) -> usize {
    let (mut previous, mut at) = (None, start);
    while let Some(character) = text[at..].chars().next().filter(|&c| is_unspaced(c)) {
        let after = text[at + character.len_utf8()..].trim_start_matches(is_mark);
        let end = text.len() - after.len();
        if let Some(previous) = previous {
            emit(&text[previous..end]);
        }
        if is_han(character) || (previous.is_none() && !after.starts_with(is_unspaced)) {
            emit(&text[at..end]);
        }
        (previous, at) = (Some(at), end);
    }
    at
}

fn word_end(text: &str, from: usize) -> usize {
    let goes_on = |c| is_word_start(c) || is_mark(c);
    text.len() - text[from..].trim_start_matches(goes_on).len()
}

fn is_among(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| word.eq_ignore_ascii_case(name))
}

fn is_word_start(c: char) -> bool {
    c == '_' || (c.is_alphanumeric() && !is_unspaced(c))
}

/// Accents, and the voicing marks of half-width katakana.
fn is_mark(c: char) -> bool {
    !c.is_ascii() && (is_combining_mark(c) || matches!(c, '\u{ff9e}' | '\u{ff9f}'))
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// Letters of Thai, Lao, Burmese, Khmer, Japanese, Korean and Chinese.
fn is_unspaced(c: char) -> bool {
    let in_block = || {
        matches!(c,
            '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
            | '\u{3005}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' | '\u{ac00}'..='\u{d7a3}')
    };
    !c.is_ascii() && (is_han(c) || in_block()) && c.is_alphabetic()
}
