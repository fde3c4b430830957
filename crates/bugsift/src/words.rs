use std::path::Path;
use std::sync::Arc;

use crate::{Error, Neighbour, Result, WordSimilarity, embed, wordsim};

/// Either kind of word model, for programs that take whichever file they are given.
#[derive(Debug)]
pub enum WordModel {
    /// Skip-gram vectors.
    Embeddings(Box<embed::Model>),
    /// A word-similarity database.
    Database(Arc<wordsim::Model>),
}

/// A way in which words can be close.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relation {
    /// They are used alike: `memory` and `storage`.
    #[default]
    Similar,
    /// They occur together: `memory` and `overflow`. Only embeddings know this.
    Related,
    /// They mean the same: `db` and `database`. Only a database knows this.
    Synonyms,
}

impl WordModel {
    /// Opens an embedding model or a word-similarity database, whichever `path` holds.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if wordsim::Model::is_database(path) {
            return Ok(Self::Database(Arc::new(wordsim::Model::open(path)?)));
        }
        match embed::Model::open(path).map_err(Error::from) {
            Err(Error::WrongFormat { path, .. }) => {
                Err(Error::WrongFormat { path, expected: "embedding model or word database" })
            }
            opened => opened.map(|model| Self::Embeddings(Box::new(model))),
        }
    }

    /// The model's measure of `relation`, or an error that says which kind of model has it.
    pub fn view(&self, relation: Relation) -> Result<Arc<dyn WordSimilarity>> {
        match (self, relation) {
            (Self::Embeddings(model), Relation::Similar) => Ok(Arc::new(model.similar())),
            (Self::Embeddings(model), Relation::Related) => Ok(Arc::new(model.related()?)),
            (Self::Embeddings(_), Relation::Synonyms) => Err(Error::input(
                "synonyms come from a word database, and this is an embedding model",
            )),
            (Self::Database(model), Relation::Similar) => Ok(model.clone()),
            (Self::Database(model), Relation::Synonyms) => Ok(Arc::new(SynonymView(model.clone()))),
            (Self::Database(_), Relation::Related) => Err(Error::input(
                "related words come from an embedding model, and this is a word database",
            )),
        }
    }
}

/// A database whose neighbours are its synonym candidates.
struct SynonymView(Arc<wordsim::Model>);

impl WordSimilarity for SynonymView {
    fn similarity(&self, a: &str, b: &str) -> Result<Option<f32>> {
        let (Some(candidates), Some(other)) = (self.0.synonyms(a, usize::MAX)?, self.0.word(b))
        else {
            return Ok(None);
        };
        let listed = candidates.into_iter().find(|candidate| candidate.word == other.word);
        listed.map_or_else(|| self.0.similarity(a, b), |candidate| Ok(Some(candidate.score)))
    }

    fn neighbours(&self, word: &str, top: usize) -> Result<Vec<Neighbour>> {
        Ok(self.0.synonyms(word, top)?.unwrap_or_default())
    }
}
