//! Keeps users' text plain text in the places where it is shown.

use std::borrow::Cow;

/// `text` on one line, without the characters that a terminal obeys or that reorder a line.
pub fn terminal_text(text: &str) -> Cow<'_, str> {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.contains(is_active) { text.replace(is_active, " ").into() } else { text.into() }
}

/// `text` as a CSV cell that a spreadsheet does not run as a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// `text` as a Markdown code span, where markup, links and mentions have no effect.
pub fn markdown_text(text: &str) -> String {
    let text = terminal_text(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(terminal_text("a\u{1b}[2J\nb\u{202e}"), "a [2J b ");
        assert_eq!(spreadsheet_text("=1+1"), "'=1+1");
        assert_eq!(spreadsheet_text("a=b"), "a=b");
        assert_eq!(markdown_text("@team <b>"), "`@team <b>`");
        assert_eq!(markdown_text("a`` @team"), "``` a`` @team ```");
    }
}
