use std::path::Path;
use std::sync::Arc;

use bugsift_core::stored::{Format, Reader, Writer};
use bugsift_core::{Analyzer, AnalyzerSettings, Result};
use serde::{Deserialize, Serialize};

use crate::{DocId, Index, Schema, Segment};

const FORMAT: Format = Format { name: "index", tag: *b"INDX", version: 1 };

#[derive(Serialize, Deserialize)]
struct Manifest {
    fields: Vec<String>,
    analyzer: AnalyzerSettings,
    segments: usize,
    deleted: Vec<DocId>,
}

impl Index {
    /// Saves the live documents as one file, which replaces `path` only once it is whole.
    ///
    /// Nothing of a deleted document is written, so [`DocId`]s may differ on opening.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut live = self.clone();
        if self.len() < self.documents_added() {
            live.compact()?;
        }
        let mut writer = Writer::create(path, FORMAT)?;
        live.write(&mut writer, "index")?;
        writer.commit()
    }

    /// Opens a saved index by memory map, with the built-in analyzer that it records.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(&Reader::open(path, FORMAT)?, "index", None)
    }

    /// Opens a saved index with your own analyzer, which must be the one that built it.
    pub fn open_with(path: impl AsRef<Path>, analyzer: impl Analyzer + 'static) -> Result<Self> {
        Self::read(&Reader::open(path, FORMAT)?, "index", Some(Arc::new(analyzer)))
    }

    /// Adds it as it is to a stored file, as sections whose names start with `name`.
    pub fn write(&self, writer: &mut Writer, name: &str) -> Result<()> {
        let manifest = Manifest {
            fields: self.schema().fields().to_vec(),
            analyzer: self.schema().analyzer().settings(),
            segments: self.segments().len(),
            deleted: self.deleted().collect(),
        };
        writer.value(name, &manifest)?;
        (0..)
            .zip(self.segments())
            .try_for_each(|(number, segment)| segment.write(writer, &format!("{name}.{number}")))
    }

    /// Opens what [`write`](Self::write) stored, with `analyzer` or else the one that it records.
    pub fn read(reader: &Reader, name: &str, analyzer: Option<Arc<dyn Analyzer>>) -> Result<Self> {
        let manifest: Manifest = reader.value(name)?;
        let analyzer = bugsift_text::restore(&manifest.analyzer, analyzer)?;
        let segments = (0..manifest.segments)
            .map(|number| Segment::read(reader, &format!("{name}.{number}")).map(Arc::new))
            .collect::<Result<_>>()?;
        Self::from_segments(Schema::new(manifest.fields, analyzer)?, segments, manifest.deleted)
    }
}
