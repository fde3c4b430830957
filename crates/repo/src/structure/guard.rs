//! Keeps the parser's work in proportion to the file, without consulting a clock.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::Language;

pub(super) const MAX_BYTES: usize = 1 << 20;
pub(super) const MAX_DEPTH: usize = 1000;
/// The Python grammar keeps its stack of indents in a buffer of 1,024 bytes.
const MAX_PYTHON_INDENTS: usize = 256;

/// The parser reports progress once in 100 steps. Ordinary code takes under one step a byte.
const BYTES_PER_REPORT: usize = 16;
/// An unclosed comment or string can make the lexer run to the end again from every token.
const MAX_READS_OF_EACH_BYTE: usize = 64;
const CHUNK_BYTES: usize = 4096;

pub(super) fn parse(
    language: Language,
    syntax: &tree_sitter::Language,
    text: &str,
) -> Option<Tree> {
    let bytes = text.as_bytes();
    let has_generics =
        !matches!(language, Language::C | Language::Go | Language::JavaScript | Language::Python);
    if nests_too_deep(bytes)
        || has_generics && opens_too_many_angles(bytes)
        || language == Language::Python && has_too_many_indents(text)
    {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(syntax).ok()?;
    let is_spent = Cell::new(false);
    let spend = |budget: &mut usize| {
        *budget = budget.saturating_sub(1);
        is_spent.set(is_spent.get() || *budget == 0);
        is_spent.get()
    };
    let mut reads = MAX_READS_OF_EACH_BYTE * (bytes.len() / CHUNK_BYTES + 16);
    let mut read = |offset: usize, _| {
        let rest = bytes.get(offset..).filter(|_| !spend(&mut reads)).unwrap_or_default();
        &rest[..rest.len().min(CHUNK_BYTES)]
    };
    let mut reports = bytes.len() / BYTES_PER_REPORT + 100;
    let mut on_progress = |_: &ParseState| {
        if spend(&mut reports) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    parser.parse_with_options(&mut read, None, Some(options)).filter(|_| !is_spent.get())
}

/// A quick refusal before parsing. The walk over the syntax tree checks the true depth.
fn nests_too_deep(bytes: &[u8]) -> bool {
    let mut depth = 0usize;
    bytes.iter().any(|byte| {
        depth += usize::from(matches!(byte, b'(' | b'[' | b'{'));
        depth = depth.saturating_sub(usize::from(matches!(byte, b')' | b']' | b'}')));
        depth > MAX_DEPTH
    })
}

/// Each `<` may compare or open type arguments. Recovering from a long run of them takes the
/// parser quadratic memory within a single step, where it cannot be stopped.
fn opens_too_many_angles(bytes: &[u8]) -> bool {
    let mut open = 0usize;
    bytes.windows(3).any(|window| {
        open = match window {
            [b'<', b'<', _] | [_, b'<', b'<' | b'='] => open,
            [_, b'<', _] => open + 1,
            [_, b'>', _] => open.saturating_sub(1),
            [_, b';', _] => 0,
            _ => open,
        };
        open > MAX_DEPTH
    })
}

fn has_too_many_indents(text: &str) -> bool {
    let columns = |byte| match byte {
        b' ' => Some(1usize),
        b'\t' => Some(8),
        _ => None,
    };
    let lines = text.split(['\n', '\r', '\x0c']);
    let widths: foldhash::HashSet<usize> =
        lines.map(|line| line.bytes().map_while(columns).sum()).collect();
    widths.len() > MAX_PYTHON_INDENTS
}
