//! The reports behind a snapshot, as far as one query may see them.

mod links;

use std::sync::{Arc, OnceLock};

use bugsift_core::{Error, Query, Report, Result, Timestamp};
use bugsift_index::{Index, Snapshot};
use bugsift_store::View;

use crate::Member;
use crate::shelf::Shelf;
use crate::sketch::{Sketch, Sketcher};

const DATES_OF_THE_PRESENT: usize = 5;
/// What is worked out for a report is kept for this many of the newest.
pub(crate) const MOST_KEPT: usize = 200_000;

/// The context of the snapshots of a task or a finder. It is private, since it holds later reports.
pub(crate) struct Tracker {
    source: Source,
    /// Only REP needs it.
    pub(crate) bigrams: OnceLock<Index>,
}

enum Source {
    Live(Arc<View>),
    /// Sketches are made on first use, so that methods that read only the index never wait for them.
    Replay {
        index: Index,
        reports: Arc<[Report]>,
        view: OnceLock<Arc<View>>,
    },
}

impl Tracker {
    pub(crate) fn replay(index: Index, reports: Arc<[Report]>) -> Self {
        let source = Source::Replay { index, reports, view: OnceLock::new() };
        Self { source, bigrams: OnceLock::new() }
    }

    fn view(&self) -> Result<Arc<View>> {
        match &self.source {
            Source::Live(view) => Ok(view.clone()),
            Source::Replay { index, reports, view } => {
                if let Some(view) = view.get() {
                    return Ok(view.clone());
                }
                // Not inside `get_or_init`, where work stolen by this thread could wait for itself.
                let sketcher = Sketcher::new(index.schema().analyzer().clone());
                let made = View::of(index.clone(), reports, Some(&sketcher))?;
                Ok(view.get_or_init(|| made.into()).clone())
            }
        }
    }
}

/// A snapshot of reports, oldest first, with what the store knows about each.
#[derive(Clone)]
pub(crate) struct Corpus {
    pub(crate) snapshot: Snapshot,
    pub(crate) view: Arc<View>,
    pub(crate) tracker: Arc<Tracker>,
    /// If not, every report is a bucket of its own.
    pub(crate) has_links: bool,
    /// By position, whether a link starts or ends there, if [`note_links`](Self::note_links) found out.
    is_linked: Option<Arc<[bool]>>,
    /// By position, its whole bucket.
    buckets: Arc<Shelf<Arc<[usize]>>>,
    /// By position. Those of the newest reports are kept.
    members: Arc<Shelf<Member>>,
}

/// Which reports one query may see.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Horizon {
    /// The reports from this position on do not exist yet.
    pub(crate) end: usize,
    /// Where the query stands in time.
    pub(crate) place: usize,
    /// The query's own position, if it is stored.
    pub(crate) own: Option<usize>,
    /// Comments from this second on do not exist yet.
    pub(crate) time: i64,
}

impl Corpus {
    pub(crate) fn of(snapshot: &Snapshot) -> Result<Self> {
        let tracker = snapshot.context::<Tracker>().ok_or_else(|| {
            Error::parameter("method", "it needs the reports of a `DuplicateTask` or a `Finder`")
        })?;
        Ok(Self {
            snapshot: snapshot.clone(),
            view: tracker.view()?,
            tracker,
            has_links: true,
            is_linked: None,
            buckets: Arc::new(Shelf::new(0..snapshot.len())),
            members: Arc::new(Shelf::new(snapshot.len().saturating_sub(MOST_KEPT)..snapshot.len())),
        })
    }

    pub(crate) fn live(view: Arc<View>) -> Result<Self> {
        let tracker = Tracker { source: Source::Live(view.clone()), bigrams: OnceLock::new() };
        Self::of(&view.snapshot()?.clone().with_context(Arc::new(tracker)))
    }

    pub(crate) fn with_links(&self, has_links: bool) -> Self {
        Self { has_links, ..self.clone() }
    }

    pub(crate) fn len(&self) -> usize {
        self.snapshot.len()
    }

    pub(crate) fn sketch(&self, position: usize) -> Result<Sketch<'_>> {
        Sketch::read(self.unread_sketch(position)?)
    }

    #[inline]
    pub(crate) fn unread_sketch(&self, position: usize) -> Result<&[u32]> {
        self.view.sketch(self.snapshot.document(position)?)
    }

    pub(crate) fn created(&self, position: usize) -> Result<Option<i64>> {
        self.view.created(self.snapshot.document(position)?)
    }

    /// A report without its body and comments.
    pub(crate) fn head(&self, position: usize) -> Result<Report> {
        self.view.head(self.snapshot.document(position)?)
    }

    /// A report as results show it.
    pub(crate) fn member(&self, position: usize) -> Result<Member> {
        Ok(self.members.get(position, || self.head(position).map(Member::from))?.clone())
    }

    pub(crate) fn body(&self, position: usize) -> Result<&str> {
        self.view.body(self.snapshot.document(position)?)
    }

    /// A stored report as the query that it once was, and what it could see then.
    pub(crate) fn replay(&self, position: usize) -> Result<(Query, Horizon)> {
        let report =
            Report { body: self.body(position)?.into(), ..self.head(position)?.as_filed() };
        let time = self.created(position)?.unwrap_or(i64::MIN);
        Ok((Query::new(report), Horizon { end: position, place: position, own: None, time }))
    }

    /// What a query from outside may see: every report but itself.
    pub(crate) fn horizon(&self, query: &Query) -> Result<Horizon> {
        let (end, own) = (self.len(), self.snapshot.position(&query.report.id)?);
        let time = query.time.map(Timestamp::as_second);
        let place = match time {
            Some(time) => self.count_until(time)?,
            None => own.unwrap_or(end),
        };
        // In a replay an undated query is not the present, so any comment may be from its future.
        let is_live = matches!(self.tracker.source, Source::Live(_));
        let time = time.unwrap_or(if is_live { i64::MAX } else { i64::MIN });
        Ok(Horizon { end, place, own, time })
    }

    /// The time of an undated query: the middle date of the reports just before it, so that results
    /// depend neither on a clock nor on one wrong date.
    pub(crate) fn present(&self, horizon: Horizon) -> Result<Option<i64>> {
        let mut dates = Vec::with_capacity(DATES_OF_THE_PRESENT);
        for position in horizon.place.saturating_sub(DATES_OF_THE_PRESENT)..horizon.place {
            dates.extend(self.created(position)?);
        }
        Ok(dates.get(dates.len().saturating_sub(1) / 2).copied())
    }

    fn count_until(&self, time: i64) -> Result<usize> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.created(middle)? {
                Some(created) if created > time => high = middle,
                _ => low = middle + 1,
            }
        }
        Ok(low)
    }
}

/// The candidate at `position` of a [`DuplicateTask`](crate::DuplicateTask)'s snapshot, as `query`
/// may see it: for methods of your own that need more than its terms.
///
/// It has no status and no fix, no comment that is undated or not older than the query, and no link
/// to a report outside the snapshot.
pub fn visible_report(snapshot: &Snapshot, position: usize, query: &Query) -> Result<Report> {
    let corpus = Corpus::of(snapshot)?;
    let mut whole = corpus.view.report(snapshot.document(position)?)?;
    whole.comments.retain(|comment| comment.created.zip(query.time).is_some_and(|(a, b)| a < b));
    let targets =
        corpus.targets(position)?.into_iter().map(|it| snapshot.id(it).map(str::to_owned));
    let mut targets = targets.collect::<Result<Vec<_>>>()?.into_iter();
    let (filed, duplicate_of) = (whole.as_filed(), targets.next());
    let also_duplicate_of = targets.collect();
    Ok(Report {
        comments: whole.comments,
        score: whole.score,
        duplicate_of,
        also_duplicate_of,
        ..filed
    })
}
