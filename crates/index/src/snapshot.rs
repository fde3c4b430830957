use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};

use bugsift_core::{Analyzer, Error, Result};

use crate::members::Members;
use crate::{DocId, Index, Schema, TermId, TermStatistics, TermVector};

/// Some of an index's documents, with statistics over those alone. Cloning is cheap.
///
/// Its documents stand at *positions* 0 to `len() - 1`, and postings, lengths and scores are all
/// addressed by position.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) view: Arc<View>,
    context: Option<Arc<dyn Any + Send + Sync>>,
}

pub(crate) struct View {
    pub(crate) index: Index,
    pub(crate) members: Members,
    names: Option<Names>,
    /// By field, then by position.
    lengths: Vec<Vec<u32>>,
    total_lengths: Vec<u64>,
    pub(crate) statistics: OnceLock<TermStatistics>,
}

/// Ids that stand in for the index's own, as paths do for blobs.
struct Names {
    by_position: Vec<Arc<str>>,
    positions: OnceLock<foldhash::HashMap<Arc<str>, usize>>,
}

impl Index {
    /// All live documents, in the order added.
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.snapshot_before(DocId::MAX)
    }

    /// The live documents that were added before `document`.
    pub fn snapshot_before(&self, document: DocId) -> Result<Snapshot> {
        let end = document.min(self.documents_added() as DocId);
        let members = match self.deleted().next() {
            Some(first) if first < end => {
                Members::of((0..end).filter(|&document| self.is_live(document)).collect())
            }
            _ => Members::First(end as usize),
        };
        Snapshot::new(self, members, None)
    }

    /// These live documents, in this order.
    pub fn snapshot_of(&self, documents: impl IntoIterator<Item = DocId>) -> Result<Snapshot> {
        Snapshot::new(self, self.members(documents.into_iter().collect())?, None)
    }

    /// These live documents under new, distinct ids. One document may stand under several, as one
    /// blob does under several paths of a revision; it then counts that often.
    pub fn snapshot_named(
        &self,
        documents: impl IntoIterator<Item = (impl Into<Arc<str>>, DocId)>,
    ) -> Result<Snapshot> {
        let (by_position, documents) =
            documents.into_iter().map(|(id, document)| (id.into(), document)).unzip();
        Snapshot::new(
            self,
            self.members(documents)?,
            Some(Names { by_position, positions: OnceLock::new() }),
        )
    }

    fn members(&self, documents: Vec<DocId>) -> Result<Members> {
        match documents.iter().find(|&&document| !self.is_live(document)) {
            Some(document) => {
                Err(Error::input(format!("the index has no live document number {document}")))
            }
            None => Ok(Members::of(documents)),
        }
    }
}

impl Snapshot {
    fn new(index: &Index, members: Members, names: Option<Names>) -> Result<Self> {
        let lengths: Vec<Vec<u32>> = (0..index.schema().fields().len())
            .map(|field| field_lengths(index, &members, field))
            .collect::<Result<_>>()?;
        let total_lengths = lengths
            .iter()
            .map(|field| field.iter().map(|&length| u64::from(length)).sum())
            .collect();
        let view = View {
            index: index.clone(),
            members,
            names,
            lengths,
            total_lengths,
            statistics: OnceLock::new(),
        };
        Ok(Self { view: Arc::new(view), context: None })
    }

    /// The number of documents.
    #[inline]
    pub fn len(&self) -> usize {
        self.view.members.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The fields and the analyzer.
    pub fn schema(&self) -> &Schema {
        self.view.index.schema()
    }

    /// The analyzer.
    pub fn analyzer(&self) -> &dyn Analyzer {
        &**self.schema().analyzer()
    }

    /// The id of the document at `position`.
    pub fn id(&self, position: usize) -> Result<&str> {
        let document = self.document(position)?;
        match &self.view.names {
            Some(names) => Ok(&names.by_position[position]),
            None => self.view.index.id(document),
        }
    }

    /// The ids, by position.
    pub fn ids(&self) -> Result<Vec<&str>> {
        (0..self.len()).map(|position| self.id(position)).collect()
    }

    /// The position of the document with this id.
    pub fn position(&self, id: &str) -> Result<Option<usize>> {
        let Some(names) = &self.view.names else {
            return Ok(self.view.index.find(id)?.and_then(|document| self.position_of(document)));
        };
        let positions =
            names.positions.get_or_init(|| names.by_position.iter().cloned().zip(0..).collect());
        Ok(positions.get(id).copied())
    }

    /// The index's number for the document at `position`.
    #[inline]
    pub fn document(&self, position: usize) -> Result<DocId> {
        self.view
            .members
            .document(position)
            .ok_or_else(|| Error::input(format!("the snapshot has no position {position}")))
    }

    /// The first position of one of the index's documents.
    #[inline]
    pub fn position_of(&self, document: DocId) -> Option<usize> {
        self.view.members.position(document)
    }

    /// The terms of the document at `position` and their counts.
    #[inline]
    pub fn term_vector(&self, position: usize) -> Result<TermVector<'_>> {
        self.view.index.term_vector(self.document(position)?)
    }

    /// How many terms each document has in the field numbered `field`.
    #[inline]
    pub fn lengths(&self, field: usize) -> &[u32] {
        &self.view.lengths[field]
    }

    /// The sum of [`lengths`](Self::lengths).
    pub fn total_length(&self, field: usize) -> u64 {
        self.view.total_lengths[field]
    }

    /// The number of an analysed term, if one of these documents uses it.
    pub fn term_id(&self, term: &str) -> Result<Option<TermId>> {
        match self.view.index.term_id(term)? {
            Some(term) if self.uses(term)? => Ok(Some(term)),
            _ => Ok(None),
        }
    }

    /// The text of a term.
    pub fn term(&self, term: TermId) -> Result<&str> {
        self.view.index.term(term)
    }

    /// A readable word that gives `term`.
    pub fn spelling(&self, term: TermId) -> Result<String> {
        self.view.index.spelling(term)
    }

    /// One more than the highest [`TermId`]: the size of an array that is addressed by term. It is
    /// not a statistic of these documents; see [`term_statistics`](Self::term_statistics).
    pub fn term_id_limit(&self) -> usize {
        self.view.index.term_count()
    }

    /// Attaches what else a task lets a method see, such as the history before a revision.
    #[must_use]
    pub fn with_context<T: Any + Send + Sync>(self, context: Arc<T>) -> Self {
        Self { context: Some(context), ..self }
    }

    /// What [`with_context`](Self::with_context) attached, if it is a `T`.
    pub fn context<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.context.clone()?.downcast().ok()
    }

    /// Whether `other` is a clone of this one, so that what was fitted to one serves for both.
    pub fn is_same(&self, other: &Self) -> bool {
        let address =
            |snapshot: &Self| snapshot.context.as_ref().map(|context| Arc::as_ptr(context).addr());
        Arc::ptr_eq(&self.view, &other.view) && address(self) == address(other)
    }
}

fn field_lengths(index: &Index, members: &Members, field: usize) -> Result<Vec<u32>> {
    let mut all = Vec::with_capacity(index.documents_added());
    for segment in index.segments() {
        all.extend_from_slice(segment.lengths[field].slice(0..segment.documents().len())?);
    }
    match members {
        Members::First(count) => all.truncate(*count),
        Members::Chosen(chosen) => {
            all = chosen.documents.iter().map(|&document| all[document as usize]).collect()
        }
    }
    Ok(all)
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("documents", &self.len()).finish_non_exhaustive()
    }
}
