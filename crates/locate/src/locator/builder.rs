use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use bugsift_core::{Report, Result};
use bugsift_index::Method;
use bugsift_repo::{Id, LinkOptions, Repository, link_fixes_in};
use parking_lot::Mutex;

use super::{Choice, Locator, Session};
use crate::methods::{self, DEFAULT};
use crate::project::{Project, Trust};
use crate::sources::{Sources, source_setters};
use crate::{Ranker, Role};

/// The settings of a [`Locator`].
#[derive(Clone)]
pub struct LocatorBuilder {
    folder: PathBuf,
    pub(super) revision: Option<String>,
    reports: Vec<Report>,
    sources: Sources,
    ranker: Ranker,
    named: (String, Vec<String>),
    custom: Option<Arc<dyn Method>>,
}

impl LocatorBuilder {
    pub(super) fn new(folder: PathBuf) -> Self {
        let (reports, sources, ranker) = Default::default();
        Self {
            folder,
            revision: None,
            reports,
            sources,
            ranker,
            named: (DEFAULT.to_owned(), Vec::new()),
            custom: None,
        }
    }

    /// Searches a branch, a tag or a commit. The default is the files on disk, or `HEAD` in a bare clone.
    #[must_use]
    pub fn revision(self, revision: impl Into<String>) -> Self {
        Self { revision: Some(revision.into()), ..self }
    }

    /// Adds past reports. The fixes of those that list no files are looked for in the history.
    #[must_use]
    pub fn reports(mut self, reports: impl IntoIterator<Item = Report>) -> Self {
        self.reports.extend(reports);
        self
    }

    source_setters!();

    /// Chooses a method and its `key=value` settings, as [`method`](crate::method) does.
    #[must_use]
    pub fn method(
        self,
        name: impl Into<String>,
        overrides: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            named: (name.into(), overrides.into_iter().map(Into::into).collect()),
            custom: None,
            ..self
        }
    }

    /// Ranks with a method of your own. It can reach the history through [`Scene::of`](crate::Scene::of).
    #[must_use]
    pub fn custom_method(self, method: impl Method + 'static) -> Self {
        Self { custom: Some(Arc::new(method)), ..self }
    }

    /// Replaces the ranker of the method `default`, to add signals or remove them.
    #[must_use]
    pub fn ranker(self, ranker: Ranker) -> Self {
        Self { ranker, ..self }
    }

    /// Checks the settings and opens the repository. Files are first read by the first query.
    pub fn open(self) -> Result<Locator> {
        let overrides: Vec<&str> = self.named.1.iter().map(String::as_str).collect();
        let choice = match (&self.custom, self.named.0.as_str()) {
            (Some(method), _) => Choice::Other(Arc::clone(method)),
            (None, DEFAULT) => {
                let (ranker, uses_training) = methods::configure(self.ranker.clone(), &overrides)?;
                Choice::Default { ranker, uses_training }
            }
            (None, name) => Choice::Other(methods::method(name, &overrides)?.into()),
        };
        let repository = Repository::open(&self.folder)?;
        self.revision.as_ref().map(|revision| repository.resolve(revision)).transpose()?;
        Ok(Locator {
            settings: self,
            repository,
            choice,
            session: Mutex::default(),
            trained: Mutex::default(),
        })
    }

    pub(super) fn start(&self, repository: &Repository, trust: Trust) -> Result<Session> {
        let project = Project::open(repository.clone(), self.sources.clone(), trust)?;
        let tip = super::commit_of(repository, self.revision.as_deref())?;
        let linked_at = (!self.reports.iter().all(is_complete)).then_some(tip);
        let reports = self.linked_reports(&project, tip)?;
        Ok(Session { project: Arc::new(project.with_reports(reports)), linked_at, scene: None })
    }

    fn linked_reports(&self, project: &Project, tip: Option<Id>) -> Result<Vec<Report>> {
        let (mut reports, mut unlinked): (Vec<_>, Vec<_>) =
            self.reports.iter().cloned().partition(is_complete);

        if let Some(tip) = tip.filter(|_| self.sources.has_history && !unlinked.is_empty()) {
            let had_files: Vec<bool> =
                unlinked.iter().map(|report| !report.fixed_files.is_empty()).collect();
            let options = LinkOptions { revision: tip.to_string(), ..LinkOptions::default() };
            let history = project.history(&[tip])?;
            link_fixes_in(
                &project.repository,
                history,
                &mut unlinked,
                &options,
                &self.sources.progress,
            )?;
            // A fix also changes tests and release notes, which never held the bug.
            for (report, _) in
                unlinked.iter_mut().zip(had_files).filter(|(_, had_files)| !had_files)
            {
                report
                    .fixed_files
                    .retain(|path| matches!(Role::of(path), Role::Code | Role::Other));
            }
        }
        reports.extend(unlinked);
        Ok(reports)
    }
}

fn is_complete(report: &Report) -> bool {
    !report.fixed_files.is_empty() && report.base_commit.is_some()
}

impl fmt::Debug for LocatorBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LocatorBuilder")
            .field("folder", &self.folder)
            .field("revision", &self.revision)
            .field("method", &self.named)
            .finish_non_exhaustive()
    }
}
