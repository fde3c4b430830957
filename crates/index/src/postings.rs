use bugsift_core::Result;

use crate::members::{ABSENT, Chosen, Members};
use crate::{DocId, Snapshot, TermId, TermVector};

/// The documents of a snapshot that hold one term. Reuse one for all the terms of a query.
#[derive(Clone, Debug, Default)]
pub struct Postings {
    positions: Vec<u32>,
    counts: Vec<Vec<u16>>,
    /// Which entries of a segment's list were kept.
    kept: Vec<u32>,
}

impl Postings {
    /// The documents' positions, in no stated order.
    #[inline]
    pub fn positions(&self) -> &[u32] {
        &self.positions
    }

    /// The term's count in the field numbered `field` of each document, up to 65,535.
    #[inline]
    pub fn counts(&self, field: usize) -> &[u16] {
        &self.counts[field]
    }

    /// The term's document frequency.
    #[inline]
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Whether no document holds the term.
    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    fn copy_first(&mut self, list: TermVector<'_>, count: usize) {
        let end = below(list.ids, count);
        self.positions.extend_from_slice(&list.ids[..end]);
        for (field, counts) in self.counts.iter_mut().enumerate() {
            counts.extend_from_slice(&list.counts(field)[..end]);
        }
    }

    fn copy_chosen(&mut self, list: TermVector<'_>, chosen: &Chosen) {
        // Membership is unpredictable, so this writes every entry and advances past the members.
        self.kept.resize(list.ids.len(), 0);
        let mut members = 0;
        for (entry, &document) in (0..).zip(list.ids) {
            self.kept[members] = entry;
            members += usize::from(chosen.first_position(document) != ABSENT);
        }
        self.kept.truncate(members);
        let start = self.positions.len();
        self.positions
            .extend(self.kept.iter().map(|&entry| chosen.first_position(list.ids[entry as usize])));
        if chosen.has_repeats() {
            for member in 0..members {
                let entry = self.kept[member];
                for position in chosen.repeats_of(self.positions[start + member]) {
                    self.positions.push(position);
                    self.kept.push(entry);
                }
            }
        }
        for (field, counts) in self.counts.iter_mut().enumerate() {
            let all = list.counts(field);
            // Most often every document is a member.
            let whole = if members == all.len() { all } else { &[] };
            counts.extend_from_slice(whole);
            counts.extend(self.kept[whole.len()..].iter().map(|&entry| all[entry as usize]));
        }
    }
}

impl Snapshot {
    /// Fills `postings` with the documents that hold `term` in any field.
    pub fn read_postings(&self, term: TermId, postings: &mut Postings) -> Result<()> {
        postings.positions.clear();
        postings.counts.resize(self.schema().fields().len(), Vec::new());
        postings.counts.iter_mut().for_each(Vec::clear);
        for list in self.lists(term) {
            match &self.view.members {
                Members::First(count) => postings.copy_first(list?, *count),
                Members::Chosen(chosen) => postings.copy_chosen(list?, chosen),
            }
        }
        Ok(())
    }

    /// How many documents hold `term` in any field.
    pub fn document_frequency(&self, term: TermId) -> Result<usize> {
        let count = |documents: &[DocId]| match &self.view.members {
            Members::First(count) => below(documents, *count),
            Members::Chosen(chosen) if chosen.has_repeats() => {
                documents.iter().map(|&document| chosen.positions(document).count()).sum()
            }
            Members::Chosen(chosen) => documents
                .iter()
                .filter(|&&document| chosen.first_position(document) != ABSENT)
                .count(),
        };
        self.lists(term).map(|list| Ok(count(list?.ids))).sum()
    }

    pub(crate) fn uses(&self, term: TermId) -> Result<bool> {
        for list in self.lists(term) {
            if list?.ids.iter().any(|&document| self.position_of(document).is_some()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn lists(&self, term: TermId) -> impl Iterator<Item = Result<TermVector<'_>>> {
        self.view
            .index
            .segments()
            .iter()
            .filter_map(move |segment| segment.postings(term).transpose())
    }
}

/// How many of the rising `documents` are below `limit`.
#[inline]
fn below(documents: &[DocId], limit: usize) -> usize {
    match documents.last() {
        Some(&last) if last as usize >= limit => {
            documents.partition_point(|&document| (document as usize) < limit)
        }
        _ => documents.len(),
    }
}
