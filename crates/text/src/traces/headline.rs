//! Finds the exception and message that belong to a run of frames.

use std::ops::Range;

use super::{Runtime, Trace};
use crate::pattern::Pattern;

/// Markup that ends a code block. A trace never runs across it.
pub(super) const FENCES: [&str; 3] = ["```", "{code", "{noformat"];
/// How far from the frames an exception may stand.
const REACH: usize = 1000;
/// Where line breaks are lost, nothing else ends a message.
const LONGEST_MESSAGE: usize = 300;

static THROWN: Pattern = Pattern::new(
    r"(?:[\w$]+\.)+ (?:[A-Z][\w$]*)? (?:Exception|Error|Throwable|Failure|Fault)
      | \b[A-Z][\w$]* (?:Exception|Error) | \bError:",
);
static RAISED: Pattern = Pattern::new(
    r"(?mR) ^(?:E\x20+)? (?<listed> (?:\w+\.)+[A-Z]\w* | [A-Z][a-z]+[A-Z\d]\w* ) :\x20
      | (?<source>except\x20|raise\x20)?
        \b(?<suffixed> (?:\w+\.)* \w*(?:Error|Exception|Warning|Interrupt|Exit|DoesNotExist) ) (?::|$)",
);
static GO_PANIC: Pattern = Pattern::new(r"panic: | fatal\x20error:");
static SIGNAL: Pattern = Pattern::new(r"\bSIG[A-Z]{3,4}\b | [A-Z][a-z]+Sanitizer:");

pub(super) fn names_exception(text: &str) -> bool {
    THROWN.is_match(text.as_bytes())
}

/// Sets the exception and message of `trace`, and widens its span to them, but not beyond `free`.
pub(super) fn attach<'a>(trace: &mut Trace<'a>, text: &'a str, free: Range<usize>) {
    let start = text.ceil_char_boundary(trace.span.start.saturating_sub(REACH)).max(free.start);
    let end = text.floor_char_boundary(trace.span.end + REACH).min(free.end);
    let before = &text[start..trace.span.start];
    let before =
        FENCES.iter().fold(before, |rest, fence| rest.rsplit(fence).next().unwrap_or(rest));
    let after = until_fence(&text[trace.span.end..end]);

    let name = match trace.runtime {
        Runtime::Rust => return attach_panic(trace, text, end),
        Runtime::Python => return attach_raised(trace, before, after),
        Runtime::Go => GO_PANIC.find(before.as_bytes()).map(|name| name.range()),
        Runtime::Gdb => SIGNAL.find_iter(before.as_bytes()).last().map(|name| name.range()),
        Runtime::Java | Runtime::JavaScript | Runtime::DotNet => thrown(before),
    };
    if let Some(name) = name {
        let exception = before[name.clone()].trim_end_matches(':');
        trace.exception = Some(exception);
        trace.message = message_after_colon(&before[name.start + exception.len()..]).map(str::trim);
        trace.span.start -= before.len() - name.start;
    }
}

/// The last exception named, where a qualified name beats a mention in a message and
/// `Wrapper: Cause: message` is the wrapper's.
fn thrown(before: &str) -> Option<Range<usize>> {
    let is_qualified = |name: &Range<usize>| before[name.clone()].contains('.');
    let (mut best, mut chain_end) = (None, 0);
    for name in THROWN.find_iter(before.as_bytes()).map(|name| name.range()) {
        let since = &before[chain_end..name.start];
        let is_part_of_best = best.as_ref().is_some_and(|best| {
            since.trim_matches([':', ' ']).is_empty() && since.contains(':')
                || (is_qualified(best) && !is_qualified(&name) && !since.contains('\n'))
        });
        chain_end = name.end;
        if !is_part_of_best {
            best = Some(name);
        }
    }
    // Messages run over a few lines; a name further up is in the prose.
    best.filter(|name| {
        let lines = before[name.end..].matches('\n').count();
        lines <= if is_qualified(name) { 8 } else { 3 }
    })
}

/// Python names the exception after the frames.
fn attach_raised<'a>(trace: &mut Trace<'a>, before: &str, after: &'a str) {
    if let Some(at) = before.rfind("Traceback").filter(|&at| before.len() - at < 200) {
        trace.span.start -= before.len() - at;
    }
    let mut names = RAISED.captures_iter(after.as_bytes()).filter(|it| it.name("source").is_none());
    let Some(name) = names.next().and_then(|it| it.name("listed").or(it.name("suffixed"))) else {
        return;
    };
    let message = message_after_colon(&after[name.end()..]);
    let message = message.and_then(|message| message.split("Traceback (").next());
    trace.exception = Some(&after[name.range()]);
    trace.message = message.map(str::trim);
    trace.span.end += name.end() + message.map_or(0, |message| ":".len() + message.len());
}

/// The first frame of a panic is its location, with the message before or after it.
fn attach_panic<'a>(trace: &mut Trace<'a>, text: &'a str, end: usize) {
    if trace.frames[0].function.is_some() {
        return;
    }
    trace.exception = Some("panic");
    let printed = &text[trace.span.start..end];
    let quoted =
        printed.split_once(char::is_whitespace).and_then(|(_, rest)| rest.strip_prefix("at '"));
    if let Some(quoted) = quoted {
        trace.message = first_line(quoted).split("', ").next();
    } else if let Some((_, rest)) =
        printed.split_once(":\n").or(printed.split_once(":\r\n")).or(printed.split_once(": "))
    {
        let line = first_line(rest);
        let message = ["stack backtrace:", "note: "]
            .iter()
            .fold(line, |line, mark| line.split(mark).next().unwrap_or(line));
        trace.message = Some(message.trim()).filter(|message| !message.is_empty());
        trace.span.end = trace.span.end.max(end - rest.len() + message.len());
    }
}

fn message_after_colon(text: &str) -> Option<&str> {
    text.strip_prefix(':').map(first_line).filter(|message| !message.trim().is_empty())
}

fn first_line(text: &str) -> &str {
    let text = until_fence(&text[..text.floor_char_boundary(LONGEST_MESSAGE)]);
    text.split(['\r', '\n']).next().unwrap_or(text)
}

fn until_fence(text: &str) -> &str {
    FENCES.iter().fold(text, |rest, fence| rest.split(fence).next().unwrap_or(rest))
}
