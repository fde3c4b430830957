use std::borrow::Cow;

/// What terminals, `gh` and web forms leave where the escape character of a colour code was.
const STAND_INS: [&str; 3] = ["^[[", "\u{241b}[", "\u{fffd}["];

/// `text` without the colour, cursor and link codes that come along when a log is pasted.
pub fn strip_terminal_codes(text: &str) -> Cow<'_, str> {
    let mut out = String::new();
    let (mut copied, mut searched) = (0, 0);
    while let Some(start) = find_code_start(text, searched) {
        let length = match &text.as_bytes()[start..] {
            [0x1b, code @ ..] => Some(1 + escape_length(code)),
            _ => stand_in_length(&text[start..]),
        };
        searched = start + length.unwrap_or(1);
        if length.is_some() {
            out.push_str(&text[copied..start]);
            copied = searched;
        }
    }
    if copied == 0 { text.into() } else { (out + &text[copied..]).into() }
}

/// The next escape character or first byte of a stand-in.
fn find_code_start(text: &str, from: usize) -> Option<usize> {
    const BLOCK: usize = 32;
    let may_start = |byte: u8| matches!(byte, 0x1b | b'^' | 0xe2 | 0xef);
    // A fold over a block has no early exit, so it is vectorised.
    let mut blocks = text.as_bytes()[from..].chunks(BLOCK).enumerate();
    let (index, block) =
        blocks.find(|(_, block)| block.iter().fold(false, |any, &byte| any | may_start(byte)))?;
    Some(from + index * BLOCK + block.iter().position(|&byte| may_start(byte))?)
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
            Some(end) if rest[end] == 0x07 => end + 2,
            Some(end) if rest[end] == 0x1b => end + 1,
            _ => 0,
        },
        [b'(' | b')', b'0'..=b'~', ..] => 2,
        [b'\\' | b'=' | b'>', ..] => 1,
        _ => 0,
    }
}

/// The length of a colour code that starts with a stand-in. `^[[:alpha:]]` is not one.
fn stand_in_length(text: &str) -> Option<usize> {
    let code = STAND_INS.iter().find_map(|stand_in| text.strip_prefix(stand_in))?;
    let end = code.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
    end.strip_prefix(['m', 'K']).map(|rest| text.len() - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_go_and_text_stays() {
        for (pasted, expected) in [
            ("\x1b[1;31merror\x1b[0m\x1b(B: x", "error: x"),
            ("^[[31mred^[[0m \u{241b}[1mbold\u{fffd}[m", "red bold"),
            ("\x1b]8;;https://example.org\x1b\\link\x1b]8;;\x07", "link"),
            ("^[[:alpha:]] a^b — \x1b[ é", "^[[:alpha:]] a^b — [ é"),
        ] {
            assert_eq!(strip_terminal_codes(pasted), expected);
        }
    }
}
