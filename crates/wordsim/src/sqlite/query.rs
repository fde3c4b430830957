//! Answers from a database, reading only what each question needs.

use std::sync::{Arc, OnceLock};

use bugsift_core::{Analyzer, Result};
use bugsift_math::{SparseRow, SparseRows};
use parking_lot::Mutex;
use rusqlite::Row;

use super::file::{Fault, File, blob, count, require, text};
use super::{Header, blobs};
use crate::Model;
use crate::rows::cosine;
use crate::source::Source;
use crate::weighting::Weighting;
use crate::words::{Facts, Kind, Words};

struct Database {
    file: Mutex<File>,
    header: Header,
    words: Arc<Words>,
    weighting: OnceLock<Weighting>,
    /// Read when a list is first asked for that is longer than those stored.
    vectors: OnceLock<SparseRows>,
}

pub(super) fn model(file: File, analyzer: Arc<dyn Analyzer>, header: Header) -> Result<Model> {
    let words = Arc::new(read_words(&file, &header)?);
    let training = Some(header.training.clone());
    let source = Box::new(Database {
        file: Mutex::new(file),
        header,
        words: Arc::clone(&words),
        weighting: OnceLock::new(),
        vectors: OnceLock::new(),
    });
    Ok(Model { analyzer, words, source, training })
}

fn read_words(file: &File, header: &Header) -> Result<Words> {
    let mut words = Words::default();
    let sql = "SELECT term, word, count, term_id, meetings, kind FROM Words ORDER BY id";
    file.each(sql, [], |row| {
        let kind = [Kind::PopularTag, Kind::Tag, Kind::Plain].get(row.get::<_, u8>(5)? as usize);
        let kind = *kind.ok_or(Fault::Invalid("Words"))?;
        let facts =
            Facts { term_id: row.get(3)?, count: count(row, 2)?, meetings: count(row, 4)?, kind };
        let is_counted = (facts.term_id as usize) < header.terms;
        require(is_counted && words.push(text(row, 0)?, text(row, 1)?, facts), "Words")
    })?;
    if words.len() == header.words { Ok(words) } else { Err(file.invalid("Words")) }
}

impl Database {
    /// The vectors of these words, as the builder had them.
    fn read_vectors(&self, ids: impl IntoIterator<Item = u32>) -> Result<SparseRows> {
        let training = &self.header.training;
        let rank = training.settings.svd_rank;
        let mut vectors = SparseRows::new(rank.unwrap_or(self.words.len()));
        let file = self.file.lock();
        for (done, id) in ids.into_iter().enumerate() {
            let word = self.words.facts[id as usize];
            if let Some(rank) = rank {
                file.each("SELECT vector FROM Vectors WHERE id = ?", [id], |row| {
                    let values = blobs::decode_vector(blob(row, 0)?, rank);
                    vectors.push_row((0..).zip(values.ok_or(Fault::Invalid("Vectors"))?));
                    Ok(())
                })?;
            } else {
                let weighting = self.weighting.get_or_init(|| {
                    Weighting::new(&self.words, &training.settings, training.weights)
                });
                file.each("SELECT meetings FROM Terms WHERE id = ?", [word.term_id], |row| {
                    let counts = blobs::decode_counts(blob(row, 0)?, self.header.terms);
                    let (columns, values) = &counts.ok_or(Fault::Invalid("Terms"))?;
                    vectors
                        .push_row(weighting.vector(word.meetings, SparseRow { columns, values }));
                    Ok(())
                })?;
            }
            if vectors.height() != done + 1 {
                return Err(file.invalid(if rank.is_some() { "Vectors" } else { "Terms" }));
            }
        }
        if rank.is_none() {
            vectors.normalize_rows();
        }
        Ok(vectors)
    }
}

impl Source for Database {
    fn similarity(&self, a: u32, b: u32) -> Result<f32> {
        let mut stored = None;
        let sql = "SELECT similarity FROM Word_Similarity WHERE term_1 = ? AND term_2 = ?";
        self.file.lock().each(sql, [a, b].map(|id| self.words.terms.resolve(id)), |row| {
            stored = Some(score(row, 0)?);
            Ok(())
        })?;
        match stored {
            Some(score) => Ok(score),
            None => self.read_vectors([a, b]).map(|both| cosine(both.row(0), both.row(1))),
        }
    }

    fn stored(&self, id: u32, top: usize) -> Result<Vec<(u32, f32)>> {
        // The cast keeps SQLite from planning the query anew for each limit.
        let sql = "SELECT term_1, similarity FROM Word_Similarity WHERE term_2 = ? \
                   ORDER BY similarity DESC, term_1 LIMIT CAST(? AS INTEGER)";
        let mut list = Vec::new();
        let top = i64::try_from(top).unwrap_or(i64::MAX);
        self.file.lock().each(sql, (self.words.terms.resolve(id), top), |row| {
            let other = self.words.terms.get(text(row, 0)?);
            list.push((other.ok_or(Fault::Invalid("Word_Similarity"))?, score(row, 1)?));
            Ok(())
        })?;
        Ok(list)
    }

    fn vectors(&self) -> Result<Option<&SparseRows>> {
        if self.vectors.get().is_none() {
            let vectors = self.read_vectors(self.words.ids())?;
            self.vectors.get_or_init(|| vectors);
        }
        Ok(self.vectors.get())
    }

    fn pair_count(&self) -> u64 {
        self.header.pairs
    }
}

fn score(row: &Row<'_>, column: usize) -> Result<f32, Fault> {
    let score = row.get(column)?;
    require((0.0..=1.0).contains(&score), "Word_Similarity").map(|()| score)
}
