//! Errors inside a file, before the file's name is attached.

use std::io;

use bugsift_core::{Error, terminal_text};

/// How deep JSON values and XML elements may nest.
pub(crate) const MAX_DEPTH: usize = 128;

pub(crate) type Parsed<T> = Result<T, Fault>;

#[derive(Debug)]
pub(crate) enum Fault {
    Io(io::Error),
    /// A line and what is wrong there.
    At(u64, String),
    /// The file as a whole is not of a kind that can be read.
    Unsupported(String),
}

impl Fault {
    pub(crate) fn at(line: u64, message: impl Into<String>) -> Self {
        Self::At(line, message.into())
    }

    pub(crate) fn not_utf8(line: u64) -> Self {
        Self::at(
            line,
            "the text is not UTF-8; name its encoding with --encoding LABEL, such as windows-1252",
        )
    }

    pub(crate) fn too_deep(line: u64) -> Self {
        Self::at(line, format!("nesting is deeper than the limit of {MAX_DEPTH} levels"))
    }

    pub(crate) fn in_file(self, name: &str) -> Error {
        let message = match self {
            Self::Io(cause) => return Error::Io { path: name.into(), cause },
            Self::At(line, message) => format!("{name}, line {line}: {message}"),
            Self::Unsupported(message) => format!("{name}: {message}"),
        };
        Error::input(terminal_text(&message))
    }
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause)
    }
}

/// The start of a user's `text`, in quotes, for a message.
pub(crate) fn quoted(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(60)];
    let more = if start.len() < text.len() { "…" } else { "" };
    format!("\"{}{more}\"", terminal_text(start))
}
