//! The evaluation protocol for locating files.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bugsift_core::{Error, Query, Report, Result};
use bugsift_eval::{Case, Task};
use bugsift_repo::{Id, Repository};
use parking_lot::Mutex;

use crate::Scene;
use crate::project::{Project, Trust};
use crate::scene::Horizon;
use crate::sources::{Sources, source_setters};
use crate::training::REVISIONS_IN_A_BATCH;

/// Reports with known fixes, as a [`Task`].
///
/// Each report is ranked against the files of its `base_commit`. A method may also use that
/// commit's ancestors that are older than the report, and the reports that were filed, or for their
/// files fixed, before it. An undated report sees all ancestors and no other report. The queries
/// are the reports that have a `base_commit` and `fixed_files`.
///
/// ```no_run
/// use bugsift_eval::Experiment;
/// use bugsift_locate::{Benchmark, Filter, method};
///
/// # let reports = Vec::new();
/// let task = Benchmark::in_clones(reports, "clones").filter(Filter::including(["*.java"])?);
/// let outcome = Experiment::new(&task)
///     .boxed_system("bm25", method("bm25", &[])?)
///     .boxed_system("default", method("default", &[])?)
///     .run()?;
/// # Ok::<(), bugsift_locate::Error>(())
/// ```
pub struct Benchmark {
    reports: Vec<Report>,
    clones: Clones,
    sources: Sources,
    last: usize,
    index_time: Mutex<Duration>,
}

#[derive(Debug)]
enum Clones {
    One(PathBuf),
    ByName(PathBuf),
}

/// A query with its base commit and its series.
type Planned<'a> = (&'a Report, Id, String);
type Cases<'a> = Box<dyn Iterator<Item = Result<Case>> + 'a>;

/// Reports with their base commits.
type Queries<'a> = Vec<(&'a Report, Id)>;

impl Benchmark {
    /// Reports, oldest first, that are all about the clone in `folder`.
    pub fn in_repository(reports: Vec<Report>, folder: impl Into<PathBuf>) -> Self {
        Self::new(reports, Clones::One(folder.into()))
    }

    /// Reports, oldest first, whose `repo` is `owner/name` for a clone in `folder/owner/name`.
    pub fn in_clones(reports: Vec<Report>, folder: impl Into<PathBuf>) -> Self {
        Self::new(reports, Clones::ByName(folder.into()))
    }

    fn new(reports: Vec<Report>, clones: Clones) -> Self {
        Self {
            reports,
            clones,
            sources: Sources::default(),
            last: usize::MAX,
            index_time: Mutex::default(),
        }
    }

    source_setters!();

    /// Asks only the newest `count` queries. Older reports remain as history.
    #[must_use]
    pub fn last(self, count: usize) -> Self {
        Self { last: count, ..self }
    }

    /// Drops every report's body.
    #[must_use]
    pub fn title_only(mut self) -> Self {
        self.reports.iter_mut().for_each(|report| report.body.clear());
        self
    }

    /// How many reports are no query because they lack a `base_commit` or `fixed_files`.
    pub fn unlabelled(&self) -> usize {
        self.reports.iter().filter(|report| !is_labelled(report)).count()
    }

    fn queries(&self) -> impl Iterator<Item = &Report> {
        self.reports
            .iter()
            .filter(|report| is_labelled(report))
            .skip(self.reports.len() - self.unlabelled() - self.case_count())
    }

    fn clone_of(&self, report: &Report) -> Result<PathBuf> {
        let is_plain =
            |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['/', '\\', ':']);
        match (&self.clones, report.repo.as_deref().and_then(|repo| repo.split_once('/'))) {
            (Clones::One(folder), _) => Ok(folder.clone()),
            (Clones::ByName(folder), Some((owner, name))) if is_plain(owner) && is_plain(name) => {
                Ok(folder.join(owner).join(name))
            }
            _ => Err(Error::input(format!(
                "report {} needs a `repo` of the form owner/name",
                report.id
            ))),
        }
    }

    /// The queries by clone, with their base commits. Mistakes show here, before any long work.
    fn by_clone(&self) -> Result<BTreeMap<PathBuf, (Repository, Queries<'_>)>> {
        let mut clones = BTreeMap::new();
        for report in self.queries() {
            let folder = self.clone_of(report)?;
            let (repository, queries) = match clones.entry(folder) {
                std::collections::btree_map::Entry::Occupied(known) => known.into_mut(),
                std::collections::btree_map::Entry::Vacant(new) => {
                    let repository = Repository::open(new.key())?;
                    new.insert((repository, Vec::new()))
                }
            };
            let base = repository.resolve(report.base_commit.as_deref().unwrap_or_default());
            queries.push((
                report,
                base.map_err(|error| Error::input(format!("report {}: {error}", report.id)))?,
            ));
        }
        Ok(clones)
    }

    fn cases_of<'a>(
        &'a self,
        folder: PathBuf,
        repository: Repository,
        queries: Vec<(&'a Report, Id)>,
    ) -> Result<Cases<'a>> {
        let is_own = |report: &&Report| self.clone_of(report).is_ok_and(|own| own == folder);
        let project = Project::open(repository, self.sources.clone(), Trust::AfterChecking)?;
        let project =
            Arc::new(project.with_reports(self.reports.iter().filter(is_own).cloned().collect()));
        let planned = plan(&project, queries)?;
        let batches: Vec<Vec<Planned<'a>>> =
            planned.chunks(REVISIONS_IN_A_BATCH).map(<[_]>::to_vec).collect();
        Ok(Box::new(
            batches
                .into_iter()
                .flat_map(move |batch| flatten(self.timed(|| cases(&project, batch)))),
        ))
    }

    fn timed<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = work();
        *self.index_time.lock() += start.elapsed();
        outcome
    }
}

fn is_labelled(report: &Report) -> bool {
    report.base_commit.is_some() && !report.fixed_files.is_empty()
}

/// Orders the queries by their base commits. A series lasts while each base descends from the last.
fn plan<'a>(project: &Project, mut queries: Vec<(&'a Report, Id)>) -> Result<Vec<Planned<'a>>> {
    let history = project.history(&queries.iter().map(|&(_, base)| base).collect::<Vec<_>>())?;
    queries.sort_by_key(|&(_, base)| history.find(base).map(|commit| commit.time()));
    let (mut planned, mut series, mut previous) = (Vec::new(), 0, None);
    for (report, base) in queries {
        if previous != Some(base) {
            let earlier =
                previous.and_then(|previous| history.find(previous)).map(|commit| commit.number());
            series += usize::from(
                !history.ancestry(base, None)?.iter().any(|(number, _)| Some(number) == earlier),
            );
        }
        previous = Some(base);
        planned.push((report, base, format!("{} {series}", project.repository.root().display())));
    }
    Ok(planned)
}

fn cases<'a>(project: &Arc<Project>, batch: Vec<Planned<'a>>) -> Result<Cases<'a>> {
    let mut bases: Vec<Id> = batch.iter().map(|&(_, base, _)| base).collect();
    bases.dedup();
    let mut revisions = project.revisions(&bases)?.into_iter().peekable();
    Ok(Box::new(batch.into_iter().filter_map(move |(report, base, series)| {
        revisions.next_if(|revision| revision.commit != Some(base));
        let snapshot =
            Scene::new(Arc::clone(revisions.peek()?), Horizon::strict(report)).snapshot();
        Some(Ok(Case {
            query: Query::new(report.as_filed()),
            snapshot,
            answers: report.fixed_files.clone(),
            series,
        }))
    })))
}

fn flatten(cases: Result<Cases<'_>>) -> Cases<'_> {
    cases.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
}

impl Task for Benchmark {
    fn case_count(&self) -> usize {
        (self.reports.len() - self.unlabelled()).min(self.last)
    }

    fn cases(&self) -> Cases<'_> {
        let of_clone = |(folder, (repository, queries))| {
            flatten(self.timed(|| self.cases_of(folder, repository, queries)))
        };
        flatten(
            self.by_clone()
                .map(|clones| Box::new(clones.into_iter().flat_map(of_clone)) as Cases<'_>),
        )
    }

    fn allows_other_ids(&self) -> bool {
        true
    }

    fn index_time(&self) -> Duration {
        *self.index_time.lock()
    }
}

impl fmt::Debug for Benchmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Benchmark")
            .field("clones", &self.clones)
            .field("cases", &self.case_count())
            .finish_non_exhaustive()
    }
}
