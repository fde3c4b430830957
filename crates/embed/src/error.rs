use std::path::PathBuf;

/// The result of a fallible call of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why vectors could not be trained, read or searched. It converts into [`bugsift_core::Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The analyzer found no term in the text.
    #[error("the training text holds no terms")]
    EmptyCorpus,
    /// There is nothing to tell a word apart from.
    #[error(
        "training needs 2 different words that occur {min_count} or more times, and the text has \
         {found}; add text or lower the minimum count"
    )]
    TooFewWords {
        /// The words that occur often enough.
        found: usize,
        /// How often that is.
        min_count: u64,
    },
    /// No word has a neighbour to learn from.
    #[error("no sentence of the training text holds two words of the vocabulary")]
    NoContexts,
    /// The steps were so long that the vectors grew worse without end.
    #[error("training diverged in epoch {epoch}; use a learning rate below {rate}")]
    Diverged {
        /// The epoch, counted from 1.
        epoch: usize,
        /// The starting rate.
        rate: f32,
    },
    /// The related view was asked of imported vectors.
    #[error(
        "related words need the output vectors of training, which word2vec and GloVe files do not \
         hold; ask for similar words, or train a model"
    )]
    NoOutputVectors,
    /// A text file or a file of vectors breaks the rules of its format.
    #[error("{}: {place}: {reason}", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// Where in it, such as `line 3`.
        place: String,
        /// What is wrong there.
        reason: String,
    },
    /// A bad setting, a failed read or write, a damaged model, or cancellation.
    #[error(transparent)]
    Core(#[from] bugsift_core::Error),
}

impl Error {
    pub(crate) fn parameter(name: &str, reason: impl Into<String>) -> Self {
        bugsift_core::Error::parameter(name, reason).into()
    }
}

impl From<Error> for bugsift_core::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Core(error) => error,
            other => Self::other(other),
        }
    }
}
