//! The model's own file format.

use std::path::Path;
use std::sync::Arc;

use bugsift_core::stored::{Format, Reader, StringTable, Writer};
use bugsift_core::{Analyzer, AnalyzerSettings};
use serde::{Deserialize, Serialize};

use crate::model::Matrix;
use crate::settings::{DIMENSIONS, WORKERS};
use crate::{Model, Result, Training};

const FORMAT: Format = Format { name: "word vector model", tag: *b"WVEC", version: 1 };

#[derive(Serialize, Deserialize)]
struct Header {
    dimension: usize,
    total_count: u64,
    analyzer: AnalyzerSettings,
    /// Present exactly when there are output vectors.
    training: Option<Training>,
}

impl Model {
    /// Writes it to `path`. A failed or killed write leaves the file that was there.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut writer = Writer::create(path, FORMAT)?;
        let header = Header {
            dimension: self.dimension(),
            total_count: self.total_count,
            analyzer: self.analyzer.settings(),
            training: self.training().cloned(),
        };
        writer.value("header", &header)?;
        self.terms.write(&mut writer, "terms")?;
        self.spellings.write(&mut writer, "spellings")?;
        writer.array("counts", self.counts.all()?)?;
        writer.array("centre", self.centre.all()?)?;
        self.inputs.write(&mut writer, "inputs")?;
        if let Some(outputs) = &self.outputs {
            outputs.write(&mut writer, "outputs")?;
        }
        Ok(writer.commit()?)
    }

    /// Maps a saved model into memory and rebuilds its analyzer. No vector is read yet.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), None)
    }

    /// Opens a model that was trained with an analyzer of your own, which `analyzer` must equal.
    pub fn open_with(path: impl AsRef<Path>, analyzer: impl Analyzer + 'static) -> Result<Self> {
        Self::read(path.as_ref(), Some(Arc::new(analyzer)))
    }

    fn read(path: &Path, analyzer: Option<Arc<dyn Analyzer>>) -> Result<Self> {
        let reader = Reader::open(path, FORMAT)?;
        let header: Header = reader.value("header")?;
        let matrix = |name| Matrix::read(&reader, name, header.dimension);
        let model = Self {
            terms: StringTable::read(&reader, "terms")?,
            spellings: StringTable::read(&reader, "spellings")?,
            counts: reader.array("counts")?,
            total_count: header.total_count,
            inputs: matrix("inputs")?,
            outputs: header.training.is_some().then(|| matrix("outputs")).transpose()?,
            centre: reader.array("centre")?,
            analyzer: bugsift_text::restore(&header.analyzer, analyzer)?,
            training: header.training.map(Arc::new),
        };
        if !model.is_consistent() {
            return Err(reader.damage("its sections disagree about its size").into());
        }
        Ok(model)
    }

    fn is_consistent(&self) -> bool {
        let (words, dimension) = (self.len(), self.dimension());
        let fits = |matrix: &Matrix| {
            matrix.inverse_norms.len() == words
                && Some(matrix.values.len()) == words.checked_mul(dimension)
        };
        DIMENSIONS.contains(&dimension)
            && self.centre.len() == dimension
            && self.terms.strings().len() == words
            && self.spellings.strings().len() == words
            && self.outputs.iter().chain([&self.inputs]).all(fits)
            && self.training().is_none_or(|training| WORKERS.contains(&training.workers))
    }
}

impl Matrix {
    fn write(&self, writer: &mut Writer, name: &str) -> Result<()> {
        writer.array(name, self.values.all()?)?;
        Ok(writer.array(&format!("{name}.inverse_norms"), self.inverse_norms.all()?)?)
    }

    fn read(reader: &Reader, name: &str, dimension: usize) -> Result<Self> {
        let inverse_norms = reader.array(&format!("{name}.inverse_norms"))?;
        Ok(Self { dimension, values: reader.array(name)?, inverse_norms })
    }
}
