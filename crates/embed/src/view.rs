//! Searches among a model's words.

use std::fmt;

use bugsift_core::{Neighbour, WordSimilarity};
use bugsift_math::{KMeans, Rows, cosine, nearest_rows};

use crate::model::Matrix;
use crate::{Error, Model, Result};

/// One way to compare a model's words: [`Model::similar`] or [`Model::related`].
///
/// Searches are exact, and scores are cosines, from -1 to 1. Among equal scores the commoner word
/// comes first. Cloning is cheap.
#[derive(Clone)]
pub struct View {
    model: Model,
    /// What a word's input vector is compared with.
    candidates: Matrix,
}

impl View {
    pub(crate) fn new(model: Model, candidates: Matrix) -> Self {
        Self { model, candidates }
    }

    /// The `top` words nearest to the sum of the directions of `plus` less those of `minus`, without
    /// those words. There are none if any is unknown.
    pub fn combine(
        &self,
        plus: &[impl AsRef<str>],
        minus: &[impl AsRef<str>],
        top: usize,
    ) -> Result<Vec<Neighbour>> {
        let added = plus.iter().map(|word| (word.as_ref(), 1.0));
        let (mut sum, mut given) = (vec![0.0; self.model.dimension()], Vec::new());
        for (word, sign) in added.chain(minus.iter().map(|word| (word.as_ref(), -1.0))) {
            let Some(row) = self.model.row(word)? else { return Ok(Vec::new()) };
            self.model.inputs.add_unit_row(&mut sum, sign, row)?;
            given.push(row);
        }
        self.search_one(&sum, &given, top)
    }

    /// The `top` words that are to `c` as `b` is to `a`.
    pub fn analogy(&self, a: &str, b: &str, c: &str, top: usize) -> Result<Vec<Neighbour>> {
        self.combine(&[b, c], &[a], top)
    }

    /// The `top` words nearest to any vector, such as a [`Model::text_vector`].
    pub fn nearest(&self, vector: &[f32], top: usize) -> Result<Vec<Neighbour>> {
        let dimension = self.model.dimension();
        if vector.len() != dimension || !vector.iter().all(|value| value.is_finite()) {
            return Err(Error::parameter(
                "vector",
                format!("it must be {dimension} finite numbers"),
            ));
        }
        self.search_one(vector, &[], top)
    }

    fn search_one(&self, vector: &[f32], given: &[usize], top: usize) -> Result<Vec<Neighbour>> {
        if vector.iter().all(|&value| value == 0.0) {
            return Ok(Vec::new());
        }
        let found = self.search(vector, top.saturating_add(given.len()))?;
        self.model.name(&found[0], given, top)
    }

    fn search(&self, queries: &[f32], top: usize) -> Result<Vec<Vec<(u32, f32)>>> {
        let queries = Rows::new(queries, self.model.dimension());
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        Ok(nearest_rows(
            self.candidates.rows()?,
            self.candidates.inverse_norms.all()?,
            queries,
            top,
        ))
    }
}

impl WordSimilarity for View {
    fn similarity(&self, a: &str, b: &str) -> bugsift_core::Result<Option<f32>> {
        let Some((a, b)) = self.model.row(a)?.zip(self.model.row(b)?) else { return Ok(None) };
        Ok(Some(cosine(self.model.inputs.row(a)?, self.candidates.row(b)?)))
    }

    fn neighbours(&self, word: &str, top: usize) -> bugsift_core::Result<Vec<Neighbour>> {
        Ok(self.neighbours_of_each(&[word], top)?.remove(0))
    }

    fn neighbours_of_each(
        &self,
        words: &[&str],
        top: usize,
    ) -> bugsift_core::Result<Vec<Vec<Neighbour>>> {
        let rows = words.iter().map(|word| self.model.row(word)).collect::<Result<Vec<_>>>()?;
        let mut queries = Vec::new();
        for &row in rows.iter().flatten() {
            queries.extend(self.model.inputs.row(row)?);
        }
        let mut found = self.search(&queries, top.saturating_add(1))?.into_iter();
        let name = |row: Option<usize>| match row {
            Some(row) => self.model.name(&found.next().unwrap_or_default(), &[row], top),
            None => Ok(Vec::new()),
        };
        Ok(rows.into_iter().map(name).collect::<Result<_>>()?)
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("model", &self.model).finish_non_exhaustive()
    }
}

impl Model {
    /// Groups the `words` commonest words by the directions of their input vectors.
    ///
    /// Each group lists its words with their cosines to its centre, most central first.
    pub fn clusters(&self, method: &KMeans, words: usize) -> Result<Vec<Vec<Neighbour>>> {
        let values = self.inputs.values.slice(0..words.min(self.len()) * self.dimension())?;
        let clustering = method.fit(Rows::new(values, self.dimension()))?;
        clustering.members().iter().map(|members| self.name(members, &[], usize::MAX)).collect()
    }

    /// The words of the first `top` scored rows that are not among those `given`.
    fn name(&self, scored: &[(u32, f32)], given: &[usize], top: usize) -> Result<Vec<Neighbour>> {
        let rows = scored.iter().map(|&(row, score)| (row as usize, score));
        let others = rows.filter(|(row, _)| !given.contains(row)).take(top);
        others.map(|(row, score)| Ok(Neighbour::new(self.word(row)?, score))).collect()
    }
}
