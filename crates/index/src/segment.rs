use std::ops::Range;
use std::sync::Arc;

use bugsift_core::Result;
use bugsift_core::stored::{Array, Reader, StringTable, Strings, Writer};

use crate::table::{Table, TableBuilder};
use crate::{DocId, TermId, TermVector};

/// An immutable run of an index's documents, with the terms that they were the first to use.
///
/// A store that grows on disk writes each segment once, and gives them all to
/// [`Index::from_segments`](crate::Index::from_segments).
#[derive(Debug)]
pub struct Segment {
    first_document: DocId,
    first_term: TermId,
    is_stored: bool,
    pub(crate) ids: StringTable,
    pub(crate) new_terms: StringTable,
    /// For each new term, a token that gives it; empty if that is the term itself.
    pub(crate) examples: Strings,
    /// By field, then by document.
    pub(crate) lengths: Vec<Array<u32>>,
    pub(crate) vectors: Table,
    /// The terms of the rows of `postings`, rising. It ends with all the new terms.
    posted_terms: Array<TermId>,
    postings: Table,
}

impl Segment {
    /// The numbers of its documents, deleted ones included.
    pub fn documents(&self) -> Range<DocId> {
        self.first_document..self.first_document + self.vectors.rows() as u32
    }

    /// Whether it was read from a file. An index never merges such a segment by itself.
    pub fn is_stored(&self) -> bool {
        self.is_stored
    }

    /// The number of its (document, term) pairs, which its size on disk follows.
    pub fn posting_count(&self) -> usize {
        self.vectors.entries()
    }

    pub(crate) fn terms(&self) -> Range<TermId> {
        self.first_term..self.first_term + self.new_terms.strings().len() as u32
    }

    /// The documents that hold `term`, rising, and its counts in them.
    #[inline]
    pub(crate) fn postings(&self, term: TermId) -> Result<Option<TermVector<'_>>> {
        let new_terms = self.terms();
        let older = self.posted_terms.len().saturating_sub(new_terms.len());
        let row = if term >= new_terms.start {
            (term < new_terms.end).then(|| older + (term - new_terms.start) as usize)
        } else {
            self.posted_terms.slice(0..older)?.binary_search(&term).ok()
        };
        row.map(|row| self.postings.row(row)).transpose()
    }

    /// Each term that its documents use, and how many of them do.
    pub(crate) fn posting_lengths(&self) -> Result<impl Iterator<Item = (TermId, u32)>> {
        Ok(self.posted_terms.all()?.iter().copied().zip(self.postings.row_lengths()?))
    }

    /// One segment with the documents of consecutive `segments`, under the same numbers.
    pub(crate) fn merge(segments: &[Arc<Self>]) -> Result<Self> {
        let first = &segments[0];
        let mut builder =
            SegmentBuilder::new(first.lengths.len(), first.first_document, first.first_term);
        for segment in segments {
            for (term, example) in segment.new_terms.strings().iter().zip(segment.examples.iter()) {
                builder.add_term(term?, example?);
            }
            for (row, id) in segment.ids.strings().iter().enumerate() {
                builder.add_document(id?, segment.vectors.row(row)?, &segment.lengths_of(row)?);
            }
        }
        builder.finish()
    }

    pub(crate) fn lengths_of(&self, row: usize) -> Result<Vec<u32>> {
        self.lengths.iter().map(|lengths| lengths.get(row)).collect()
    }

    /// Adds it to a stored file, as sections whose names start with `name`.
    pub fn write(&self, writer: &mut Writer, name: &str) -> Result<()> {
        writer.value(name, &(self.first_document, self.first_term, self.lengths.len()))?;
        self.ids.write(writer, &format!("{name}.ids"))?;
        self.new_terms.write(writer, &format!("{name}.terms"))?;
        self.examples.write(writer, &format!("{name}.examples"))?;
        for (field, lengths) in self.lengths.iter().enumerate() {
            writer.array(&format!("{name}.lengths.{field}"), lengths.all()?)?;
        }
        self.vectors.write(writer, &format!("{name}.vectors"))?;
        writer.array(&format!("{name}.posted"), self.posted_terms.all()?)?;
        self.postings.write(writer, &format!("{name}.postings"))
    }

    /// Opens what [`write`](Self::write) stored, without reading its arrays.
    pub fn read(reader: &Reader, name: &str) -> Result<Self> {
        let (first_document, first_term, fields): (DocId, TermId, usize) = reader.value(name)?;
        Ok(Self {
            first_document,
            first_term,
            is_stored: true,
            ids: StringTable::read(reader, &format!("{name}.ids"))?,
            new_terms: StringTable::read(reader, &format!("{name}.terms"))?,
            examples: Strings::read(reader, &format!("{name}.examples"))?,
            lengths: (0..fields)
                .map(|field| reader.array(&format!("{name}.lengths.{field}")))
                .collect::<Result<_>>()?,
            vectors: Table::read(reader, &format!("{name}.vectors"), fields)?,
            posted_terms: reader.array(&format!("{name}.posted"))?,
            postings: Table::read(reader, &format!("{name}.postings"), fields)?,
        })
    }
}

/// Collects a segment. Every term that is added must be used by one of its documents.
pub(crate) struct SegmentBuilder<'a> {
    first_document: DocId,
    first_term: TermId,
    ids: Vec<&'a str>,
    terms: Vec<(&'a str, &'a str)>,
    lengths: Vec<Vec<u32>>,
    vectors: TableBuilder,
}

impl<'a> SegmentBuilder<'a> {
    pub(crate) fn new(fields: usize, first_document: DocId, first_term: TermId) -> Self {
        let (lengths, vectors) = (vec![Vec::new(); fields], TableBuilder::new(fields));
        Self { first_document, first_term, ids: Vec::new(), terms: Vec::new(), lengths, vectors }
    }

    pub(crate) fn add_term(&mut self, term: &'a str, example: &'a str) -> TermId {
        self.terms.push((term, example));
        self.first_term + self.terms.len() as u32 - 1
    }

    pub(crate) fn add_document(&mut self, id: &'a str, vector: TermVector<'_>, lengths: &[u32]) {
        self.ids.push(id);
        self.vectors.push(vector);
        self.lengths.iter_mut().zip(lengths).for_each(|(column, &length)| column.push(length));
    }

    pub(crate) fn finish(self) -> Result<Segment> {
        let vectors = self.vectors.finish();
        let (posted_terms, postings) = vectors.transpose(self.first_document)?;
        Ok(Segment {
            first_document: self.first_document,
            first_term: self.first_term,
            is_stored: false,
            ids: StringTable::new(self.ids.into_iter().collect())?,
            new_terms: StringTable::new(self.terms.iter().map(|(term, _)| term).collect())?,
            examples: self.terms.iter().map(|(_, example)| example).collect(),
            lengths: self.lengths.into_iter().map(Array::from).collect(),
            vectors,
            posted_terms: posted_terms.into(),
            postings,
        })
    }
}
