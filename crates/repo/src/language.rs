use serde::{Deserialize, Serialize};

use crate::tree::split;

/// A language whose structure and imports are understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Language {
    /// `.c`
    C,
    /// `.cc`, `.cpp`, `.hpp` and the like, and `.h`, since C++'s grammar reads C headers too.
    Cpp,
    /// `.cs`
    CSharp,
    /// `.go`
    Go,
    /// `.java`
    Java,
    /// `.js`, `.jsx`, `.mjs`, `.cjs`
    JavaScript,
    /// `.py`, `.pyi`, `.pyw`
    Python,
    /// `.rs`
    Rust,
    /// `.ts`, `.mts`, `.cts`
    TypeScript,
    /// `.tsx`, which has a grammar of its own.
    Tsx,
}

impl Language {
    /// The language that the extension of `path` stands for.
    pub fn of_path(path: &str) -> Option<Self> {
        Some(match split(path).1.rsplit_once('.')?.1 {
            "c" => Self::C,
            "h" | "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "h++" | "inl" | "ipp"
            | "tpp" => Self::Cpp,
            "cs" => Self::CSharp,
            "go" => Self::Go,
            "java" => Self::Java,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "py" | "pyi" | "pyw" => Self::Python,
            "rs" => Self::Rust,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            _ => return None,
        })
    }
}
