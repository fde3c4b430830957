use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bugsift_core::{Analyzer, Buckets, Error, Judged, Query, Ranking, Report, Result};
use bugsift_eval::{Case, Task};
use bugsift_index::{DocId, Index};
use bugsift_text::Pipeline;
use foldhash::HashSet;

use crate::corpus::Tracker;

/// The protocol for duplicates: a tracker is replayed in time order.
///
/// Each report in the newer half that duplicates an earlier one is a query, as its author filed it.
/// All earlier reports are its candidates. Results collapse by bucket, and the query's own bucket
/// is the one right answer, so `Metric::Top(k)` is Recall@k.
///
/// ```
/// use bugsift_dedup::{DuplicateTask, Experiment, Report, method};
///
/// let again = Report { duplicate_of: Some("1".into()), ..Report::new("3", "No heap left", "") };
/// let reports = vec![Report::new("1", "Heap is full", ""), Report::new("2", "Typo", ""), again];
/// let task = DuplicateTask::new(reports)?;
/// let outcome = Experiment::new(&task).boxed_system("bm25f", method("bm25f", &[])?).run()?;
/// assert_eq!(outcome.summaries()[0].means["top1"], 1.0);
/// # Ok::<(), bugsift_dedup::Error>(())
/// ```
pub struct DuplicateTask {
    reports: Arc<[Report]>,
    index: Index,
    tracker: Arc<Tracker>,
    buckets: Buckets,
    queries: Vec<usize>,
    index_time: Duration,
}

impl DuplicateTask {
    /// The task on `reports`. If all have dates they are sorted by them; ties keep their order.
    pub fn new(reports: Vec<Report>) -> Result<Self> {
        Self::with_analyzer(reports, Pipeline::default())
    }

    /// The same with another analyzer than the default text pipeline.
    pub fn with_analyzer(
        mut reports: Vec<Report>,
        analyzer: impl Analyzer + 'static,
    ) -> Result<Self> {
        let mut ids = HashSet::default();
        if let Some(report) = reports.iter().find(|report| !ids.insert(&report.id)) {
            return Err(Error::input(format!("two reports have the id {:?}", report.id)));
        }
        if reports.iter().all(|report| report.created.is_some()) {
            reports.sort_by_key(|report| report.created);
        }
        let buckets = Buckets::of(&reports);
        let newer_half = reports.len() / 2..reports.len();
        let queries: Vec<_> = newer_half.filter(|&it| buckets.root(it) < it).collect();
        if queries.is_empty() {
            return Err(Error::input(
                "no report in the newer half is marked a duplicate of an earlier one",
            ));
        }
        let start = Instant::now();
        let index = Index::of_reports(&reports, analyzer)?;
        let index_time = start.elapsed();
        let reports: Arc<[Report]> = reports.into();
        let tracker = Arc::new(Tracker::replay(index.clone(), reports.clone()));
        Ok(Self { reports, index, tracker, buckets, queries, index_time })
    }

    fn case(&self, position: usize) -> Result<Case> {
        let mut earlier: Vec<_> =
            self.buckets.members(position).filter(|&it| it < position).collect();
        earlier.sort_unstable();
        let snapshot = self.index.snapshot_before(position as DocId)?;
        Ok(Case {
            query: Query::new(self.reports[position].as_filed()),
            snapshot: snapshot.with_context(self.tracker.clone()),
            answers: earlier.into_iter().map(|member| self.reports[member].id.clone()).collect(),
            series: String::new(),
        })
    }
}

impl Task for DuplicateTask {
    fn case_count(&self) -> usize {
        self.queries.len()
    }

    fn cases(&self) -> Box<dyn Iterator<Item = Result<Case>> + '_> {
        Box::new(self.queries.iter().map(|&position| self.case(position)))
    }

    fn judge(&self, case: &Case, ranking: &Ranking) -> Judged {
        let (right, mut seen) = (self.buckets.root_id(case.id()), HashSet::default());
        let buckets = ranking.ids().map(|id| self.buckets.root_id(id).unwrap_or(id));
        let place = buckets.filter(|&root| seen.insert(root)).position(|root| Some(root) == right);
        Judged::new(place.map(|place| place + 1).into_iter().collect(), 1)
    }

    fn depth(&self) -> usize {
        100
    }

    fn index_time(&self) -> Duration {
        self.index_time
    }
}

impl fmt::Debug for DuplicateTask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DuplicateTask")
            .field("queries", &self.queries.len())
            .finish_non_exhaustive()
    }
}
