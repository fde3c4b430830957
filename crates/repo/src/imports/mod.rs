//! Finds imports without a parser.
//!
//! It searches for each language's keywords and reads only the statements around them, so it is
//! cheap enough to run on every file of a tree.

mod statements;
mod tokens;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use self::statements::Scanner;
use self::tokens::Tokens;
pub(crate) use self::tokens::is_word_byte;
use crate::Language;

/// An import, include, `use` or re-export. A [`Resolver`](crate::Resolver) finds its files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Import {
    /// The module as written: `..models`, `java.util`, `crate::text`, `./api`, `fmt/core.h`.
    /// Rust's `mod name;` is an import of `self::name`.
    pub module: String,
    /// The name that the module as a whole is given here.
    pub alias: Option<String>,
    /// The names taken from it. JavaScript's default export is named `default`.
    pub names: Vec<ImportedName>,
    /// Whether all of its names are taken.
    pub wildcard: bool,
    /// Whether other files can import these names from this one.
    pub reexport: bool,
    /// The line that the statement starts on, from 1.
    pub line: u32,
    /// The byte that it starts at.
    pub offset: u32,
}

/// One name that an [`Import`] takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportedName {
    /// Its name in the module.
    pub name: String,
    /// Its name here, if that differs.
    pub alias: Option<String>,
}

/// The imports in a file's text, in order; none if `path` is in no known language.
///
/// A line of a block comment or a string that reads as an import is taken for one.
/// [`Structure`](crate::Structure) leaves those out.
///
/// ```
/// let imports = bugsift_repo::scan_imports("app/views.py", "from .models import User as Member\n");
/// assert_eq!((&*imports[0].module, &*imports[0].names[0].name), (".models", "User"));
/// ```
pub fn scan_imports(path: &str, text: &str) -> Vec<Import> {
    Language::of_path(path).map_or_else(Vec::new, |language| scan(language, text))
}

pub(crate) fn scan(language: Language, text: &str) -> Vec<Import> {
    use Language::*;
    let keywords: &[&str] = match language {
        Python | Java | Go => &["import"],
        C | Cpp => &["include"],
        CSharp => &["using"],
        Rust => &["use", "mod", "crate"],
        JavaScript | TypeScript | Tsx => &["import", "export", "require"],
    };
    let bytes = text.as_bytes();
    let is_boundary = |at: usize| !bytes.get(at).is_some_and(|&byte| is_word_byte(byte));
    let whole_words = keywords.iter().flat_map(|word| {
        let found = memmem::find_iter(bytes, word);
        found.filter(move |&at| is_boundary(at.wrapping_sub(1)) && is_boundary(at + word.len()))
    });
    let mut hits: Vec<usize> = whole_words.collect();
    hits.sort_unstable();

    let mut scanner = Scanner::new(language, text);
    let (mut line, mut line_start, mut counted, mut read_to) = (1, 0, 0, 0);
    for hit in hits {
        let passed = &bytes[counted..hit];
        if let Some(last) = memchr::memrchr(b'\n', passed) {
            line += memchr::memchr_iter(b'\n', passed).count();
            line_start = counted + last + 1;
        }
        counted = hit;
        // Only JavaScript imports in the middle of a line.
        let start =
            if matches!(language, JavaScript | TypeScript | Tsx) { hit } else { line_start };
        if start < read_to {
            continue;
        }
        let mut tokens = Tokens::new(text, start, language == Python);
        let first = scanner.imports.len();
        scanner.statement(&mut tokens, &text[line_start..hit]);
        for import in &mut scanner.imports[first..] {
            (import.line, import.offset) = (line as u32, start as u32);
        }
        // Looking ahead may have passed the start of the next statement's line, but not its words.
        read_to = text[..tokens.position].trim_ascii_end().len().max(start + 1);
    }
    scanner.imports
}
