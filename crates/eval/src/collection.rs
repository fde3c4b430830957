use std::collections::HashSet;
use std::time::{Duration, Instant};

use bugsift_core::{Analyzer, Query, Report, Result};
use bugsift_index::{Index, Snapshot};

use crate::{Case, Qrels, Task};

/// The task of a classic test collection: every query sees the same documents.
///
/// It is for documents that do not change with time. For reports and repositories, the tasks of
/// `bugsift-dedup` and `bugsift-locate` hide the future from each query.
#[derive(Clone, Debug)]
pub struct Collection {
    documents: Snapshot,
    cases: Vec<Case>,
    index_time: Duration,
}

impl Collection {
    /// A task with no queries yet.
    pub fn new(documents: Snapshot) -> Self {
        Self { documents, cases: Vec::new(), index_time: Duration::ZERO }
    }

    /// A task over the titles and bodies of `documents`, which also times their indexing.
    pub fn index(documents: &[Report], analyzer: impl Analyzer + 'static) -> Result<Self> {
        let start = Instant::now();
        let snapshot = Index::of_reports(documents, analyzer)?.snapshot()?;
        Ok(Self { index_time: start.elapsed(), ..Self::new(snapshot) })
    }

    /// Adds a query and the ids of its right answers.
    #[must_use]
    pub fn query(
        mut self,
        report: Report,
        answers: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.cases.push(Case {
            query: Query::new(report.as_filed()),
            snapshot: self.documents.clone(),
            answers: answers.into_iter().map(Into::into).collect(),
            series: String::new(),
        });
        self
    }

    /// Adds each report that `qrels` judges. As in `trec_eval`, one without a right answer scores 0.
    #[must_use]
    pub fn queries(self, reports: &[Report], qrels: &Qrels) -> Self {
        let ids: HashSet<&str> = qrels.queries().collect();
        let judged = reports.iter().filter(|report| ids.contains(report.id.as_str()));
        judged.fold(self, |task, report| task.query(report.clone(), qrels.answers(&report.id)))
    }
}

impl Task for Collection {
    fn case_count(&self) -> usize {
        self.cases.len()
    }

    fn cases(&self) -> Box<dyn Iterator<Item = Result<Case>> + '_> {
        Box::new(self.cases.iter().cloned().map(Ok))
    }

    fn index_time(&self) -> Duration {
        self.index_time
    }
}
