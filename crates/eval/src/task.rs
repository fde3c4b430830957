use std::time::Duration;

use bugsift_core::{Judged, Query, Ranking, Result};
use bugsift_index::Snapshot;

/// One query, all that a system may see when answering it, and the right answers.
#[derive(Clone, Debug)]
pub struct Case {
    /// The query. Its report's id names the case, and its report holds no labels.
    pub query: Query,
    /// The candidates, and through [`Snapshot::context`] whatever else the protocol allows.
    pub snapshot: Snapshot,
    /// The ids of the right answers.
    pub answers: Vec<String>,
    /// Consecutive cases of one series, such as one repository, may share a costly model, which
    /// is fitted to the first one's snapshot. So within a series no snapshot may hold anything
    /// that a later case must not see.
    pub series: String,
}

impl Case {
    /// The id of the query's report.
    pub fn id(&self) -> &str {
        &self.query.report.id
    }
}

/// An evaluation protocol over some data.
pub trait Task: Send + Sync {
    /// How many cases it has.
    fn case_count(&self) -> usize;

    /// The cases, in time order within each series. They may be made as they are asked for.
    fn cases(&self) -> Box<dyn Iterator<Item = Result<Case>> + '_>;

    /// Finds where the right answers stand in `ranking`.
    fn judge(&self, case: &Case, ranking: &Ranking) -> Judged {
        ranking.judge(&case.answers)
    }

    /// How many results a system gives for each query.
    fn depth(&self) -> usize {
        1000
    }

    /// Whether an outside run may rank ids that are not candidates, which then count as misses.
    /// By default that is an error, since such an id may come from the future.
    fn allows_other_ids(&self) -> bool {
        false
    }

    /// The time spent so far on turning raw text into the snapshots' index.
    fn index_time(&self) -> Duration {
        Duration::ZERO
    }
}
