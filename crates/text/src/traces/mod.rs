//! Finds stack traces in text and parses them into frames.
//!
//! Frames are recognised by their own shape, not by where lines start, so traces are also found
//! behind log prefixes and when a tracker has lost the line breaks.
//!
//! ```
//! let report = "It fails: java.io.EOFException at org.acme.Reader.next(Reader.java:31) \
//!               at org.acme.Main.run(Main.java:8) every time.";
//! let traces = bugsift_text::traces::parse(report);
//! assert_eq!(traces[0].exception, Some("java.io.EOFException"));
//!
//! let innermost = &traces[0].frames[0];
//! assert_eq!(innermost.function, Some("org.acme.Reader.next"));
//! assert_eq!((innermost.file, innermost.line), (Some("Reader.java"), Some(31)));
//! assert_eq!(innermost.path().unwrap(), "org/acme/Reader.java");
//! ```

mod formats;
mod headline;

use std::ops::Range;

use serde::Serialize;

use formats::Found;

/// The runtime or tool that printed a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Runtime {
    /// The JVM and Eclipse's debugger; also Kotlin, Scala, Groovy and Clojure.
    Java,
    /// CPython, IPython and pytest.
    Python,
    /// Rust panics and backtraces.
    Rust,
    /// Go.
    Go,
    /// V8, Firefox and Safari.
    JavaScript,
    /// .NET and Mono.
    DotNet,
    /// gdb and the sanitizers.
    Gdb,
}

/// One stack trace. Each cause in a chain, and each thread in a dump, is a trace of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Trace<'a> {
    /// What printed it.
    pub runtime: Runtime,
    /// The exception's type as written, `panic`, or a signal such as `SIGSEGV`.
    pub exception: Option<&'a str>,
    /// The first line of the exception's message.
    pub message: Option<&'a str>,
    /// At least one frame, innermost first whatever the printed order.
    pub frames: Vec<Frame<'a>>,
    /// The bytes of the text that hold the exception and the frames.
    pub span: Range<usize>,
}

/// One call in a trace. It has a function, a file or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Frame<'a> {
    /// The function, qualified as it was printed, without arguments or Rust's symbol hash.
    pub function: Option<&'a str>,
    /// The source file as it was printed.
    pub file: Option<&'a str>,
    /// The line in that file.
    pub line: Option<u32>,
}

impl<'a> Frame<'a> {
    /// The function without its package, module or class.
    pub fn name(&self) -> Option<&'a str> {
        self.function?.trim_end_matches("[...]").rsplit(['.', ':']).next()
    }

    /// The file with forward slashes. A JVM frame names no folder, so its package gives them.
    pub fn path(&self) -> Option<String> {
        let file = self.file?;
        let is_jvm = !file.contains(['/', '\\'])
            && file.rsplit_once('.').is_some_and(|(_, extension)| {
                formats::JVM_EXTENSIONS.split('|').any(|known| known == extension)
            });
        match self.function.and_then(|function| function.rsplitn(3, '.').nth(2)) {
            Some(package) if is_jvm => Some(format!("{}/{file}", package.replace('.', "/"))),
            _ => Some(file.replace('\\', "/")),
        }
    }
}

/// The stack traces of `text`, in order. Their spans do not overlap.
///
/// It reads plain text, Markdown and Jira markup as they are. For HTML, or text with colour codes,
/// use [`Sections`](crate::Sections).
pub fn parse(text: &str) -> Vec<Trace<'_>> {
    let found = formats::find(text);
    let mut groups = found.chunk_by(|last, next| continues(text, last, next)).peekable();
    let mut traces: Vec<Trace> = Vec::new();
    while let Some(group) = groups.next() {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let mut trace = Trace {
            runtime: first.runtime,
            exception: None,
            message: None,
            frames: group.iter().map(|found| found.frame).collect(),
            span: first.span.start..last.span.end,
        };
        if first.is_outermost_first {
            trace.frames.reverse();
        }
        let free_from = traces.last().map_or(0, |previous| previous.span.end);
        let free_until = groups.peek().map_or(text.len(), |next| next[0].span.start);
        headline::attach(&mut trace, text, free_from..free_until);
        // One call with no line and no exception is as likely a mention in prose.
        if group.len() > 1 || first.frame.line.is_some() || trace.exception.is_some() {
            traces.push(trace);
        }
    }
    traces
}

/// Whether two neighbouring frames belong to one trace.
fn continues(text: &str, last: &Found, next: &Found) -> bool {
    let gap = &text[last.span.end..next.span.start];
    let printed = text[next.span.clone()].trim_start();
    // Python prints source lines between frames, and gdb local variables.
    let longest_gap = match next.runtime {
        Runtime::Python => 2000,
        Runtime::Gdb | Runtime::Rust => 600,
        _ => 250,
    };
    let has_any = |marks: &[&str]| marks.iter().any(|mark| gap.contains(mark));
    let starts_anew = || match next.runtime {
        _ if gap.trim_ascii().is_empty() => false,
        _ if has_any(&headline::FENCES) => true,
        Runtime::Python => has_any(&["Traceback", "most recent call"]),
        Runtime::Rust => last.frame.function.is_some() && has_any(&["backtrace:"]),
        Runtime::Go => has_any(&["goroutine "]),
        Runtime::Gdb => false,
        Runtime::Java | Runtime::JavaScript | Runtime::DotNet => {
            has_any(&["Caused by", "prio=", "Thread [", "Thread.State"])
                || headline::names_exception(gap)
        }
    };
    let is_first_frame = match next.runtime {
        Runtime::Gdb => printed.starts_with("#0"),
        Runtime::Rust => next.frame.function.is_none(),
        _ => false,
    };
    (last.runtime, last.is_outermost_first) == (next.runtime, next.is_outermost_first)
        && gap.len() <= longest_gap
        && !is_first_frame
        && !starts_anew()
}
