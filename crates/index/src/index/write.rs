//! Adding, deleting, merging and compacting.

use std::sync::Arc;

use bugsift_core::{Document, Error, Result};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::Index;
use crate::counter::{Counted, Counter};
use crate::segment::SegmentBuilder;
use crate::{DocId, Segment, TermId, TermVector};

/// The most postings that a write merges unasked, which keeps its delay to some milliseconds.
const MOST_MERGED_UNASKED: usize = 1 << 19;
const UNNUMBERED: TermId = TermId::MAX;

impl Index {
    /// Adds a document, replacing any with the same id. For many, [`extend`](Self::extend) is faster.
    pub fn add<'a>(&mut self, document: impl Into<Document<'a>>) -> Result<DocId> {
        let mut counter = Counter::default();
        let counted = counter.count(0, &self.schema, &document.into())?;
        self.append(&[counter], vec![counted])?;
        Ok(self.documents_added() as DocId - 1)
    }

    /// Adds documents in order, each replacing any with the same id. On an error it adds none.
    pub fn extend<'a>(
        &mut self,
        documents: impl IntoIterator<Item = impl Into<Document<'a>>>,
    ) -> Result<()> {
        let documents: Vec<Document<'a>> = documents.into_iter().map(Into::into).collect();
        self.extend_with(&documents, |document| Ok(Some(document.clone()))).map(drop)
    }

    /// Adds the document that `load` makes of each item, if it makes one, and returns its number.
    ///
    /// Loading and analysis run on rayon's threads, and only the counts stay in memory. The result
    /// does not depend on the number of threads.
    pub fn extend_with<'a, 'd, T: Sync>(
        &mut self,
        items: &'a [T],
        load: impl Fn(&'a T) -> Result<Option<Document<'d>>> + Sync,
    ) -> Result<Vec<Option<DocId>>> {
        let counters: Vec<Mutex<Counter>> =
            (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        let count = |document: Document<'d>| {
            let number = rayon::current_thread_index().unwrap_or(0);
            counters[number].lock().count(number, &self.schema, &document)
        };
        let counted: Vec<Option<Counted>> = items
            .par_iter()
            .with_max_len(64)
            .map(|item| load(item)?.map(count).transpose())
            .collect::<Result<_>>()?;

        let mut numbers = self.documents_added() as DocId..;
        let added =
            counted.iter().map(|document| document.as_ref().and_then(|_| numbers.next())).collect();
        let counters: Vec<_> = counters.into_iter().map(Mutex::into_inner).collect();
        self.append(&counters, counted.into_iter().flatten().collect())?;
        Ok(added)
    }

    /// Deletes the document with this id, and says whether there was one.
    pub fn delete(&mut self, id: &str) -> Result<bool> {
        Ok(self.find(id)?.inspect(|&document| self.deleted.insert(document)).is_some())
    }

    /// Merges the segments from number `first` on into one. Documents and terms keep their numbers.
    pub fn merge_segments(&mut self, first: usize) -> Result<()> {
        if first.saturating_add(1) < self.segments.len() {
            let merged = Segment::merge(&self.segments[first..])?;
            self.segments.splice(first.., [Arc::new(merged)]);
        }
        Ok(())
    }

    /// Drops deleted documents and the terms that only they used, and numbers the rest anew.
    pub fn compact(&mut self) -> Result<()> {
        let mut builder = SegmentBuilder::new(self.schema.fields().len(), 0, 0);
        let mut new_ids = vec![UNNUMBERED; self.term_count()];
        for document in
            (0..self.documents_added() as DocId).filter(|&document| self.is_live(document))
        {
            let (segment, row) = self.locate(document)?;
            let vector = segment.vectors.row(row)?;
            let mut ids = vector.ids.to_vec();
            renumber(&mut ids, &mut new_ids, |old| {
                self.term_and_example(old).map(|(term, example)| builder.add_term(term, example))
            })?;
            builder.add_document(
                self.id(document)?,
                TermVector { ids: &ids, ..vector },
                &segment.lengths_of(row)?,
            );
        }
        *self = Self::from_segments(self.schema.clone(), vec![Arc::new(builder.finish()?)], [])?;
        Ok(())
    }

    fn append(&mut self, counters: &[Counter], documents: Vec<Counted>) -> Result<()> {
        if documents.is_empty() {
            return Ok(());
        }
        let most_terms =
            self.term_count() + counters.iter().map(Counter::term_count).sum::<usize>();
        if most_terms.max(self.documents_added() + documents.len()) >= u32::MAX as usize {
            return Err(Error::input(
                "an index holds at most 4,294,967,294 documents and as many terms",
            ));
        }
        let segment = self.build_segment(counters, documents)?;

        let mut changed = self.clone();
        for ((row, document), id) in
            (0..).zip(segment.documents()).zip(segment.ids.strings().iter())
        {
            let id = id?;
            changed.delete(id)?;
            if segment.ids.find(id)? != Some(row) {
                changed.deleted.insert(document);
            }
        }
        changed.segments.push(Arc::new(segment));
        changed.merge_segments(changed.first_to_merge())?;
        *self = changed;
        Ok(())
    }

    fn build_segment(&self, counters: &[Counter], mut documents: Vec<Counted>) -> Result<Segment> {
        let ids: Vec<String> =
            documents.iter_mut().map(|document| std::mem::take(&mut document.id)).collect();
        let (first_document, first_term) =
            (self.documents_added() as DocId, self.term_count() as TermId);
        let mut builder =
            SegmentBuilder::new(self.schema.fields().len(), first_document, first_term);
        let mut index_ids: Vec<_> =
            counters.iter().map(|counter| vec![UNNUMBERED; counter.term_count()]).collect();
        let mut new_terms = foldhash::HashMap::<&str, TermId>::default();
        for (mut document, id) in documents.into_iter().zip(&ids) {
            renumber(&mut document.terms, &mut index_ids[document.counter], |local| {
                let (term, example) = counters[document.counter].term(local);
                Ok(match self.term_id(term)? {
                    Some(known) => known,
                    None if counters.len() == 1 => builder.add_term(term, example),
                    None => {
                        *new_terms.entry(term).or_insert_with(|| builder.add_term(term, example))
                    }
                })
            })?;
            builder.add_document(
                id,
                TermVector { ids: &document.terms, counts: &document.counts },
                &document.lengths,
            );
        }
        builder.finish()
    }

    /// Keeps each segment over twice the size of those after it, so that there are few, and a
    /// posting is merged a logarithmic number of times.
    fn first_to_merge(&self) -> usize {
        let size = |segment: &Segment| segment.posting_count() + segment.documents().len();
        let mut first = self.segments.len() - 1;
        let mut total = size(&self.segments[first]);
        for earlier in self.segments[..first].iter().rev() {
            if earlier.is_stored()
                || size(earlier) > 2 * total
                || size(earlier) + total > MOST_MERGED_UNASKED
            {
                break;
            }
            (first, total) = (first - 1, total + size(earlier));
        }
        first
    }
}

/// Replaces each of `ids` through `new_ids`, which `assign` fills on first need.
fn renumber(
    ids: &mut [u32],
    new_ids: &mut [TermId],
    mut assign: impl FnMut(u32) -> Result<TermId>,
) -> Result<()> {
    for id in ids {
        let new_id = new_ids
            .get_mut(*id as usize)
            .ok_or_else(|| Error::input("a document uses an unknown term"))?;
        if *new_id == UNNUMBERED {
            *new_id = assign(*id)?;
        }
        *id = *new_id;
    }
    Ok(())
}
