//! Tells a file's syntax from its first bytes.

use std::path::Path;

use crate::fault::{Fault, Parsed};
use crate::input::{Input, ZIP_MAGIC};
use crate::reports::Purpose;
use crate::{Format, ReadOptions, table, xml};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Syntax {
    Json,
    Xml,
    Delimited,
    Workbook,
    Text,
}

/// The content decides. The extension only keeps a damaged export from passing as plain text,
/// and a Markdown report from passing as what it quotes.
pub(crate) fn syntax(
    name: &str,
    input: &Input<'_>,
    options: &ReadOptions,
    purpose: Purpose,
) -> Parsed<Syntax> {
    let head = input.window();
    if head.starts_with(ZIP_MAGIC) {
        return Ok(Syntax::Workbook);
    }
    if is_binary(head) {
        let message = "it is not text, gzip or xlsx; unpack an archive, save a sheet as xlsx or \
            CSV, and for UTF-16 without a byte-order mark pass --encoding utf-16le";
        return Err(Fault::Unsupported(message.to_owned()));
    }
    let start = head.trim_ascii_start();
    if start.is_empty() && input.at_end() {
        return Ok(Syntax::Text);
    }
    let (_, extension) = stem_and_extension(name);
    Ok(match (options.format, extension.as_str()) {
        (Some(Format::Text), _) | (None, "md" | "markdown") => Syntax::Text,
        (Some(Format::Native | Format::GitHub), _) => Syntax::Json,
        (Some(Format::StackExchange | Format::BugLocator), _) => Syntax::Xml,
        (Some(Format::Csv | Format::Tsv), _) => Syntax::Delimited,
        (Some(Format::Xlsx), _) => Syntax::Workbook,
        _ if is_json(start) => Syntax::Json,
        _ if xml::is_export(start) => Syntax::Xml,
        (Some(_), _) if start.starts_with(b"<") => Syntax::Xml,
        (Some(_), _) | (_, "csv" | "tsv") => Syntax::Delimited,
        _ if purpose != Purpose::Single && table::has_header(input, options) => Syntax::Delimited,
        (_, "json" | "jsonl" | "ndjson") => Syntax::Json,
        (_, "xml") => Syntax::Xml,
        (_, "txt") => Syntax::Text,
        _ if matches!(purpose, Purpose::Single | Purpose::Corpus) => Syntax::Text,
        _ if start.starts_with(b"<?xml") => Syntax::Xml,
        _ if table::is_regular(input) => Syntax::Delimited,
        _ => Syntax::Text,
    })
}

/// A file's stem and its extension in lower case, without `.gz`.
pub(crate) fn stem_and_extension(name: &str) -> (&str, String) {
    let file = Path::new(name).file_name().and_then(|file| file.to_str()).unwrap_or(name);
    let file = file.strip_suffix(".gz").or(file.strip_suffix(".GZ")).unwrap_or(file);
    let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    (stem, extension.to_ascii_lowercase())
}

/// A stray NUL, as fixed-width exports leave, does not make a file binary.
fn is_binary(head: &[u8]) -> bool {
    head.iter().take(64).filter(|&&byte| byte == 0).count() > 3
}

/// Whether `start` begins an object or lists of objects, unlike `[Bug] Crash` or `{code}`.
fn is_json(start: &[u8]) -> bool {
    let mut marks = start.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).peekable();
    let in_list = marks.peek() == Some(&b'[');
    match marks.find(|byte| !(in_list && b"[],".contains(byte))) {
        Some(b'{') => matches!(marks.next(), Some(b'"' | b'}') | None),
        next => in_list && next.is_none(),
    }
}
