use std::sync::{Arc, OnceLock};

use bugsift_core::{Analyzer, Error, Report, Result};
use bugsift_index::{DocId, Index, Schema, Snapshot};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::part::{Part, Row, UNDATED, link_key};
use crate::{Sketcher, order};

/// A store's reports at one moment. Later writes do not change it.
///
/// Reports are addressed by the index's [`DocId`]s; a replaced report gets a new one.
#[derive(Debug)]
pub struct View {
    pub(crate) index: Index,
    /// One for each of the index's segments.
    pub(crate) parts: Vec<Arc<Part>>,
    pub(crate) epoch: u64,
    snapshot: OnceLock<Snapshot>,
}

impl View {
    /// A view of `reports`, given an `index` of exactly those, in their order.
    pub fn of(index: Index, reports: &[Report], sketcher: Option<&dyn Sketcher>) -> Result<Self> {
        if index.documents_added() != reports.len() {
            return Err(Error::parameter("index", "it is not of these reports"));
        }
        let rows = rows_of(&reports.iter().collect::<Vec<_>>(), sketcher)?;
        let parts = index.segments().iter().map(|segment| {
            let documents = segment.documents();
            Part::new(documents.start, &rows[documents.start as usize..documents.end as usize])
        });
        let parts = parts.map(Arc::new).collect();
        Ok(Self::new(index, parts, 0))
    }

    pub(crate) fn new(index: Index, parts: Vec<Arc<Part>>, epoch: u64) -> Self {
        Self { index, parts, epoch, snapshot: OnceLock::new() }
    }

    pub(crate) fn schema(analyzer: Arc<dyn Analyzer>) -> Result<Schema> {
        Schema::new([Report::TITLE, Report::BODY], analyzer)
    }

    /// The number of reports.
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    /// The index of the titles and bodies.
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// How often the store was compacted. Document and term numbers hold within one epoch.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// All reports, oldest first. One without a date stands after all that were added before it.
    pub fn snapshot(&self) -> Result<&Snapshot> {
        if let Some(snapshot) = self.snapshot.get() {
            return Ok(snapshot);
        }
        let snapshot = order::oldest_first(self)?;
        Ok(self.snapshot.get_or_init(|| snapshot))
    }

    /// The report with this id.
    pub fn get(&self, id: &str) -> Result<Option<Report>> {
        self.index.find(id)?.map(|document| self.report(document)).transpose()
    }

    /// Every report, oldest first.
    pub fn reports(&self) -> Result<impl ExactSizeIterator<Item = Result<Report>> + '_> {
        let snapshot = self.snapshot()?;
        Ok((0..snapshot.len()).map(|position| self.report(snapshot.document(position)?)))
    }

    /// A whole report.
    pub fn report(&self, document: DocId) -> Result<Report> {
        self.read(document, Part::report)
    }

    /// A report without its body and comments.
    pub fn head(&self, document: DocId) -> Result<Report> {
        self.read(document, Part::head)
    }

    /// A report's title.
    pub fn title(&self, document: DocId) -> Result<&str> {
        self.read(document, Part::title)
    }

    /// A report's body.
    pub fn body(&self, document: DocId) -> Result<&str> {
        self.read(document, Part::body)
    }

    /// When a report was filed, in seconds since 1970.
    pub fn created(&self, document: DocId) -> Result<Option<i64>> {
        let time = self.read(document, |part, row| part.times.get(row))?;
        Ok((time != UNDATED).then_some(time))
    }

    /// What the store's [`Sketcher`] made of a report.
    pub fn sketch(&self, document: DocId) -> Result<&[u32]> {
        self.read(document, Part::sketch)
    }

    /// The reports that this one is marked a duplicate of, as far as the store has them.
    pub fn duplicate_of(&self, document: DocId) -> Result<Vec<DocId>> {
        let ids = self.read(document, Part::targets)?;
        ids.filter_map(|id| self.index.find(id).transpose()).collect()
    }

    /// The reports that are marked duplicates of this one.
    pub fn duplicates(&self, document: DocId) -> Result<Vec<DocId>> {
        let id = self.index.id(document)?;
        let (key, mut duplicates) = (link_key(id), Vec::new());
        for part in &self.parts {
            let links = part.links()?;
            let from = links.partition_point(|link| link[0] < key);
            for link in links[from..].iter().take_while(|link| link[0] == key) {
                let other = link[1] as DocId;
                if self.index.is_live(other) && self.read(other, Part::targets)?.any(|it| it == id)
                {
                    duplicates.push(other);
                }
            }
        }
        Ok(duplicates)
    }

    /// The reports that are marked duplicates of any other, rising.
    pub fn marked(&self) -> Result<Vec<DocId>> {
        let mut marked = Vec::new();
        for part in &self.parts {
            marked.extend(part.links()?.iter().map(|link| link[1] as DocId));
        }
        marked.retain(|&document| self.index.is_live(document));
        marked.sort_unstable();
        marked.dedup();
        Ok(marked)
    }

    /// A hash of all that was written, in its order. Views that agree in it number their documents
    /// alike, and under one analyzer their terms.
    pub fn fingerprint(&self) -> Result<u64> {
        let mut hasher = Xxh3::new();
        for document in 0..self.index.documents_added() as DocId {
            hasher.update(&self.read(document, Part::digest)?.to_le_bytes());
            hasher.update(&[self.index.is_live(document).into()]);
        }
        Ok(hasher.digest())
    }

    /// The digest of the report with this id.
    pub(crate) fn digest(&self, id: &str) -> Result<Option<u64>> {
        self.index.find(id)?.map(|document| self.read(document, Part::digest)).transpose()
    }

    /// This view with `reports` added, each replacing any with the same id.
    pub(crate) fn with(
        &self,
        reports: &[&Report],
        sketcher: Option<&dyn Sketcher>,
    ) -> Result<Self> {
        let mut index = self.index.clone();
        match reports {
            [] => return Ok(Self::new(index, self.parts.clone(), self.epoch)),
            // A single write stays off the thread pool, where it could wait behind long work.
            [report] => index.add(*report).map(drop)?,
            _ => index.extend(reports.iter().copied())?,
        }
        self.realigned(index, rows_of(reports, sketcher)?)
    }

    /// This view without the report `id`, if it has one.
    pub(crate) fn without(&self, id: &str) -> Result<Option<Self>> {
        let mut index = self.index.clone();
        Ok(index.delete(id)?.then(|| Self::new(index, self.parts.clone(), self.epoch)))
    }

    /// This view with the parts from number `first` on merged into one.
    pub(crate) fn merged(&self, first: usize) -> Result<Self> {
        let mut index = self.index.clone();
        if first + 1 >= self.parts.len() {
            return Ok(Self::new(index, self.parts.clone(), self.epoch));
        }
        index.merge_segments(first)?;
        self.realigned(index, Vec::new())
    }

    /// A view of `index`, whose last segment holds some of this view's last parts and then `added`.
    fn realigned(&self, index: Index, added: Vec<Row<'_>>) -> Result<Self> {
        let last = index.segments().len() - 1;
        let mut rows = Vec::new();
        for part in &self.parts[last..] {
            for row in 0..part.documents.len() {
                rows.push(part.row(row)?);
            }
        }
        rows.extend(added);
        let mut parts = self.parts[..last].to_vec();
        parts.push(Arc::new(Part::new(index.segments()[last].documents().start, &rows)));
        Ok(Self::new(index, parts, self.epoch))
    }

    #[inline]
    fn read<'a, T>(
        &'a self,
        document: DocId,
        column: impl FnOnce(&'a Part, usize) -> Result<T>,
    ) -> Result<T> {
        match self.parts.iter().find(|part| document < part.documents.end) {
            Some(part) => column(part, (document - part.documents.start) as usize),
            None => Err(Error::input(format!("the store has no report number {document}"))),
        }
    }
}

fn rows_of<'a>(reports: &[&'a Report], sketcher: Option<&dyn Sketcher>) -> Result<Vec<Row<'a>>> {
    let row = |report: &&'a Report| {
        let mut row = Row::new(report)?;
        row.sketch(report, sketcher);
        Ok(row)
    };
    match reports {
        [report] => Ok(vec![row(report)?]),
        _ => reports.par_iter().map(row).collect(),
    }
}
