use std::fmt;
use std::sync::Arc;

use bugsift_core::Analyzer;
use bugsift_core::stored::{Array, StringTable, Strings};
use bugsift_math::{Rows, add_scaled, normalize};
use ndarray::{Array2, ArrayView1, ArrayView2};
use rayon::prelude::*;

use crate::{Error, Result, Training, View};

/// In a text vector, a word with this share of the corpus counts half as much as a rare one.
const HALF_WEIGHT_SHARE: f32 = 1e-3;

/// Words and their vectors, in memory or mapped from a file. Cloning is cheap.
///
/// Rows are ordered commonest word first. Reading can fail, because a file's checksums are verified
/// on first use.
#[derive(Clone)]
pub struct Model {
    pub(crate) terms: StringTable,
    pub(crate) spellings: StringTable,
    /// All zero for imported vectors.
    pub(crate) counts: Array<u64>,
    pub(crate) total_count: u64,
    pub(crate) inputs: Matrix,
    pub(crate) outputs: Option<Matrix>,
    /// The direction that all texts share: the weighted mean of the unit input vectors.
    pub(crate) centre: Array<f32>,
    pub(crate) analyzer: Arc<dyn Analyzer>,
    pub(crate) training: Option<Arc<Training>>,
}

/// What a [`Model`] is made from.
pub(crate) struct Parts {
    pub(crate) terms: Strings,
    pub(crate) spellings: Strings,
    pub(crate) counts: Vec<u64>,
    pub(crate) dimension: usize,
    pub(crate) inputs: Vec<f32>,
    pub(crate) outputs: Option<Vec<f32>>,
    pub(crate) analyzer: Arc<dyn Analyzer>,
    pub(crate) training: Option<Training>,
}

/// A vector for each word, with what cosines need of it.
#[derive(Clone)]
pub(crate) struct Matrix {
    pub(crate) dimension: usize,
    pub(crate) values: Array<f32>,
    pub(crate) inverse_norms: Array<f32>,
}

impl Matrix {
    fn new(values: Vec<f32>, dimension: usize) -> Self {
        let inverse_norms = Rows::new(&values, dimension).inverse_norms().into();
        Self { dimension, values: values.into(), inverse_norms }
    }

    pub(crate) fn row(&self, row: usize) -> Result<&[f32]> {
        Ok(self.values.slice(row * self.dimension..(row + 1) * self.dimension)?)
    }

    pub(crate) fn rows(&self) -> Result<Rows<'_>> {
        Ok(Rows::new(self.values.all()?, self.dimension))
    }

    /// Adds `weight` times the row at unit length to `sum`.
    pub(crate) fn add_unit_row(&self, sum: &mut [f32], weight: f32, row: usize) -> Result<()> {
        add_scaled(sum, weight * self.inverse_norms.get(row)?, self.row(row)?);
        Ok(())
    }

    fn view(&self) -> Result<ArrayView2<'_, f32>> {
        let shape = (self.inverse_norms.len(), self.dimension);
        Ok(ArrayView2::from_shape(shape, self.values.all()?).map_err(bugsift_core::Error::other)?)
    }
}

impl Model {
    pub(crate) fn new(parts: Parts) -> Result<Self> {
        let mut model = Self {
            terms: StringTable::new(parts.terms)?,
            spellings: StringTable::new(parts.spellings)?,
            total_count: parts.counts.iter().sum(),
            counts: parts.counts.into(),
            inputs: Matrix::new(parts.inputs, parts.dimension),
            outputs: parts.outputs.map(|values| Matrix::new(values, parts.dimension)),
            centre: Array::default(),
            analyzer: parts.analyzer,
            training: parts.training.map(Arc::new),
        };
        let (mut centre, mut total) = (vec![0.0; parts.dimension], 0.0);
        for row in 0..model.len() {
            let weight = model.counts.get(row)?.max(1) as f32 * model.weight(row)?;
            model.inputs.add_unit_row(&mut centre, weight, row)?;
            total += f64::from(weight);
        }
        centre.iter_mut().for_each(|value| *value /= total as f32);
        model.centre = centre.into();
        Ok(model)
    }

    /// How many words have a vector.
    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// Whether none has. Training and importing never give such a model.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length of a vector.
    pub fn dimension(&self) -> usize {
        self.inputs.dimension
    }

    /// The analyzer that its text went through.
    pub fn analyzer(&self) -> &Arc<dyn Analyzer> {
        &self.analyzer
    }

    /// How it was last trained; `None` for imported vectors.
    pub fn training(&self) -> Option<&Training> {
        self.training.as_deref()
    }

    /// The word of each row, in its commonest spelling.
    pub fn words(&self) -> impl ExactSizeIterator<Item = Result<&str>> {
        (0..self.len()).map(|row| self.word(row))
    }

    /// The word of one row.
    pub fn word(&self, row: usize) -> Result<&str> {
        Ok(self.spellings.strings().get(row)?)
    }

    /// The row of `word`, in any spelling that the analyzer gives the same term.
    pub fn row(&self, word: &str) -> Result<Option<usize>> {
        if let Some(row) = self.spellings.find(word)? {
            return Ok(Some(row as usize));
        }
        let mut tokens = 0;
        self.analyzer.tokenize(word, &mut |_| tokens += 1);
        // A token's first term stands for all of it; any others are its parts.
        match self.analyzer.terms(word).first() {
            Some(term) if tokens == 1 => Ok(self.terms.find(term)?.map(|row| row as usize)),
            _ => Ok(None),
        }
    }

    /// How often `word` occurred in training; zero if it is unknown or imported.
    pub fn count(&self, word: &str) -> Result<u64> {
        Ok(self.row(word)?.map_or(Ok(0), |row| self.counts.get(row))?)
    }

    /// The input vector of `word`: the one that other tools call its embedding.
    pub fn vector(&self, word: &str) -> Result<Option<ArrayView1<'_, f32>>> {
        self.row(word)?.map(|row| self.inputs.row(row).map(ArrayView1::from)).transpose()
    }

    /// The input vectors, a row for each of [`words`](Self::words).
    pub fn input_vectors(&self) -> Result<ArrayView2<'_, f32>> {
        self.inputs.view()
    }

    /// The output vectors, which imported vectors lack.
    pub fn output_vectors(&self) -> Result<ArrayView2<'_, f32>> {
        self.outputs.as_ref().ok_or(Error::NoOutputVectors)?.view()
    }

    /// Words that could stand in each other's place (memory: storage), by the cosine of their input
    /// vectors.
    pub fn similar(&self) -> View {
        View::new(self.clone(), self.inputs.clone())
    }

    /// Words that occur near each other (memory: overflow), by the cosine of the first word's input
    /// vector with the second's output vector. Imported vectors lack this view.
    pub fn related(&self) -> Result<View> {
        Ok(View::new(self.clone(), self.outputs.clone().ok_or(Error::NoOutputVectors)?))
    }

    /// A unit vector for `text`, or `None` if it has no known word.
    ///
    /// It is the mean direction of the words, with common words weighted down and the direction
    /// that all texts share taken out. The dot product of two is their cosine.
    pub fn text_vector(&self, text: &str) -> Result<Option<Vec<f32>>> {
        let mut found = Vec::new();
        self.analyzer.analyze(text, &mut |term| found.extend(self.terms.find(term).transpose()));
        if found.is_empty() {
            return Ok(None);
        }
        let (mut vector, mut total) = (vec![0.0; self.dimension()], 0.0);
        for row in found {
            let row = row? as usize;
            let weight = self.weight(row)?;
            self.inputs.add_unit_row(&mut vector, weight, row)?;
            total += weight;
        }
        add_scaled(&mut vector, -total, self.centre.all()?);
        normalize(&mut vector);
        Ok(Some(vector))
    }

    /// The [`text_vector`](Self::text_vector) of each text, in parallel. A text with no known word
    /// gets a row of zeros.
    pub fn text_vectors(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Array2<f32>> {
        let mut values = vec![0.0; texts.len() * self.dimension()];
        values.par_chunks_mut(self.dimension()).zip(texts).try_for_each(|(row, text)| {
            let vector = self.text_vector(text.as_ref())?;
            vector.inspect(|vector| row.copy_from_slice(vector));
            Ok::<_, Error>(())
        })?;
        let shape = (texts.len(), self.dimension());
        Ok(Array2::from_shape_vec(shape, values).map_err(bugsift_core::Error::other)?)
    }

    fn weight(&self, row: usize) -> Result<f32> {
        let share = self.counts.get(row)? as f32 / self.total_count.max(1) as f32;
        Ok(HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + share))
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("words", &self.len())
            .field("dimension", &self.dimension())
            .finish_non_exhaustive()
    }
}
