//! The database file. It is never changed in place: a new one is renamed over it.

mod blobs;
mod file;
mod original;
mod query;
mod resume;
mod write;

use std::path::Path;
use std::sync::Arc;

use bugsift_core::{Analyzer, AnalyzerSettings, Error, Result};
use serde::{Deserialize, Serialize};

use self::file::File;
pub(crate) use self::file::Origin;
use crate::{Builder, Model, Training};

/// `BSWS`, for bugsift word similarity.
const APPLICATION_ID: i32 = 0x4253_5753;
const VERSION: u32 = 1;

/// The tables beside `Word_Similarity`, with their columns.
const TABLES: [(&str, &str); 8] = [
    ("Header", "json TEXT NOT NULL"),
    (
        "Words",
        "id INTEGER PRIMARY KEY, term TEXT NOT NULL, word TEXT NOT NULL, count INTEGER NOT NULL, \
         term_id INTEGER NOT NULL, meetings INTEGER NOT NULL, kind INTEGER NOT NULL",
    ),
    ("Vectors", "id INTEGER PRIMARY KEY, vector BLOB NOT NULL"),
    (
        "Terms",
        "id INTEGER PRIMARY KEY, term TEXT NOT NULL, count INTEGER NOT NULL, meetings BLOB NOT NULL",
    ),
    (
        "Spellings",
        "id INTEGER PRIMARY KEY, word TEXT NOT NULL, term_id INTEGER NOT NULL, count INTEGER NOT NULL",
    ),
    ("Phrases", "term_id INTEGER NOT NULL, parts BLOB NOT NULL"),
    ("Tag_Pairs", "tag_1 INTEGER NOT NULL, tag_2 INTEGER NOT NULL, documents INTEGER NOT NULL"),
    ("Reports", "fingerprint INTEGER PRIMARY KEY"),
];

/// The one row of `Header`.
#[derive(Debug, Serialize, Deserialize)]
struct Header {
    training: Training,
    analyzer: AnalyzerSettings,
    terms: usize,
    words: usize,
    pairs: u64,
}

impl Model {
    /// Opens a database, read-only.
    ///
    /// It may be of SEWordSim's original schema: `Word_Similarity` alone, with Porter stems. That
    /// table is read into memory, words come back as stems, and a pair that it lacks scores 0.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        open(path.as_ref(), None)
    }

    /// Opens a database that was built with an analyzer of your own, which must be the same.
    pub fn open_with(path: impl AsRef<Path>, analyzer: Arc<dyn Analyzer>) -> Result<Self> {
        open(path.as_ref(), Some(analyzer))
    }

    /// Whether the file starts as an SQLite database does, which tells it from an embedding model.
    pub fn is_database(path: impl AsRef<Path>) -> bool {
        file::is_sqlite(path.as_ref()).unwrap_or(false)
    }
}

impl Builder {
    /// Takes up the counts, settings and analyzer of a database, so that documents can be added.
    pub fn resume(path: impl AsRef<Path>) -> Result<Self> {
        resume::builder(path.as_ref(), None)
    }

    /// Resumes a database that was built with an analyzer of your own, which must be the same.
    pub fn resume_with(path: impl AsRef<Path>, analyzer: Arc<dyn Analyzer>) -> Result<Self> {
        resume::builder(path.as_ref(), Some(analyzer))
    }

    /// [Fits](Self::fit) a model and writes its database. A failure or a kill leaves the file that
    /// was at `path` before.
    ///
    /// # Errors
    /// Also if no word is common enough to be known, or if this builder resumed that database and
    /// someone else has replaced it since.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<Model> {
        let draft = file::Draft::beside(path.as_ref())?;
        let model = self.fit()?;
        if model.words.len() == 0 {
            return Err(Error::input(format!(
                "no word occurs {} times (min_count) in the {} documents",
                self.settings.min_count.max(1),
                self.counts.documents
            )));
        }
        write::database(&draft, self, &model)?;
        draft.commit(self.origin.as_mut())?;
        Ok(model)
    }
}

fn open(path: &Path, analyzer: Option<Arc<dyn Analyzer>>) -> Result<Model> {
    let file = File::open(path)?;
    match file.header()? {
        Some(header) => {
            query::model(file, bugsift_text::restore(&header.analyzer, analyzer)?, header)
        }
        None => original::model(&file, analyzer),
    }
}
