//! The vector files of other tools.

mod export;
mod import;

use std::fmt;
use std::str::FromStr;

pub use self::export::Exported;
use crate::Error;

/// A file format that holds a word and its input vector in each entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorFormat {
    /// `word2vec`: a line with the number of words and the dimension, then each word, a space and
    /// its vector as little-endian 32-bit floats.
    Word2vec,
    /// `text`: that first line, then a line for each word with its numbers in decimal. fastText's
    /// `.vec` files are in this format.
    Text,
    /// `glove`: the same without the first line.
    Glove,
}

impl VectorFormat {
    /// Every format.
    pub const ALL: [Self; 3] = [Self::Word2vec, Self::Text, Self::Glove];

    /// The name that it is parsed from.
    pub fn name(self) -> &'static str {
        match self {
            Self::Word2vec => "word2vec",
            Self::Text => "text",
            Self::Glove => "glove",
        }
    }
}

impl fmt::Display for VectorFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for VectorFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|format| format.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            Error::parameter("format", format!("{name:?} is none of {known}"))
        })
    }
}
