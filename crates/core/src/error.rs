use std::path::{Path, PathBuf};

/// The result of a fallible bugsift call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong in any bugsift crate. Each message names the cause and the place.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused a read or a write.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A stored file is truncated or fails its checksums.
    #[error("{} is damaged: {reason}", path.display())]
    Corrupt {
        /// The file.
        path: PathBuf,
        /// What was wrong with it.
        reason: String,
    },
    /// A file is not of the kind that was asked for.
    #[error("{} is not a bugsift {expected}", path.display())]
    WrongFormat {
        /// The file.
        path: PathBuf,
        /// The kind asked for.
        expected: &'static str,
    },
    /// A newer bugsift wrote the file.
    #[error(
        "{} was written by a newer bugsift (format {found}; this one reads up to {supported})",
        path.display()
    )]
    NewerVersion {
        /// The file.
        path: PathBuf,
        /// Its format version.
        found: u32,
        /// The newest version that this build reads.
        supported: u32,
    },
    /// A setting is out of range.
    #[error("invalid {name}: {reason}")]
    Parameter {
        /// The setting.
        name: String,
        /// What it must be.
        reason: String,
    },
    /// The data given cannot be used.
    #[error("{0}")]
    Input(String),
    /// A [`Progress`](crate::Progress) callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// The error of another crate or of a user's own stage; downcast it to match on it.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// An adapter for `map_err` that attaches `path` to an I/O error.
    pub fn io(path: &Path) -> impl Fn(std::io::Error) -> Self + '_ {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    /// An [`Error::Corrupt`].
    pub fn corrupt(path: &Path, reason: impl Into<String>) -> Self {
        Self::Corrupt { path: path.to_owned(), reason: reason.into() }
    }

    /// An [`Error::Parameter`].
    pub fn parameter(name: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::Parameter { name: name.into(), reason: reason.into() }
    }

    /// An [`Error::Input`].
    pub fn input(message: impl Into<String>) -> Self {
        Self::Input(message.into())
    }

    /// An [`Error::Other`].
    pub fn other(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Other(Box::new(error))
    }
}
