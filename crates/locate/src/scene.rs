//! All that one query may see. Every method reads the past through this, and nothing else decides
//! what is too late.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bugsift_core::{Error, Report, Result, Timestamp};
use bugsift_index::Snapshot;
use bugsift_repo::{Ancestry, History, Id};

use crate::catalog::Message;
use crate::checkpoints::settled;
use crate::project::Project;
use crate::revision::{Revision, once};
use crate::role::folder_and_name;

/// Older commits say little about today's code.
const MOST_COMMITS: usize = 12_000;
/// A commit or a fix that changes more files is a sweep, and says nothing of any one.
const MOST_FILES_CHANGED: usize = 30;
/// The lines of this many commits are read, among those that change a few files of the product's code.
const MOST_EDITS: usize = 3000;
const MOST_FILES_EDITED: usize = 4;

/// One revision's files, with the commits and reports that came before a query. Cloning is cheap.
///
/// The snapshots of a [`Locator`](crate::Locator) and a [`Benchmark`](crate::Benchmark) carry one;
/// a method of your own gets it with [`Scene::of`].
#[derive(Clone)]
pub struct Scene(Arc<Inner>);

struct Inner {
    revision: Arc<Revision>,
    horizon: Horizon,
    ancestry: OnceLock<(History, Ancestry)>,
    commits: OnceLock<Precedents>,
    edits: OnceLock<Precedents>,
    fixes: OnceLock<Precedents>,
}

/// Where a query's past ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Horizon {
    /// `None` admits every ancestor.
    pub(crate) commits: Option<Timestamp>,
    /// `None` admits every report, dated or not.
    pub(crate) reports: Option<Timestamp>,
    /// The report asked about, which is never its own precedent.
    pub(crate) own_id: String,
}

impl Horizon {
    /// The past of a report under evaluation. Without a date, it sees no other report.
    pub(crate) fn strict(report: &Report) -> Self {
        let reports = Some(report.created.unwrap_or(Timestamp::MIN));
        Self { commits: report.created, reports, own_id: report.id.clone() }
    }
}

/// Earlier changes with a description, newest first: commits, or reports with their fixes.
pub(crate) struct Precedents {
    pub(crate) texts: Snapshot,
    pub(crate) entries: Vec<Precedent>,
    files: Arc<[u32]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Precedent {
    /// The commit's number in the history, or the report's position in the project.
    pub(crate) source: usize,
    /// How many files it changed, present or not.
    pub(crate) size: usize,
    /// When it was made, in seconds.
    pub(crate) time: i64,
    files: [u32; 2],
}

impl Precedents {
    /// The positions of the files that one of the entries changed and that the revision has.
    pub(crate) fn files(&self, entry: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        let [start, end] = self.entries[entry].files;
        self.files[start as usize..end as usize].iter().map(|&file| file as usize)
    }

    fn new<'a, F: ExactSizeIterator<Item = Option<u32>>>(
        revision: &Revision,
        changes: impl Iterator<Item = (usize, F)>,
        describe: impl Fn(usize) -> Result<(Message<'a>, Timestamp)>,
    ) -> Result<Self> {
        let (mut entries, mut files, mut messages) = (Vec::new(), Vec::new(), Vec::new());
        for (source, changed) in changes.filter(|(_, changed)| changed.len() <= MOST_FILES_CHANGED)
        {
            let (start, size) = (files.len(), changed.len());
            files.extend(changed.flatten());
            if files.len() > start {
                let ((message, time), files) =
                    (describe(source)?, [start as u32, files.len() as u32]);
                entries.push(Precedent { source, size, time: time.as_second(), files });
                messages.push(message);
            }
        }
        Ok(Self {
            texts: revision.project.catalog.messages(&messages)?,
            entries,
            files: files.into(),
        })
    }
}

/// For each path that `ancestry` changed, by number, the file that has it now.
fn positions_of_paths(
    revision: &Revision,
    history: &History,
    ancestry: &Ancestry,
) -> Vec<Option<u32>> {
    let mut is_changed = vec![false; history.path_count()];
    ancestry.iter().flat_map(|(_, paths)| paths).for_each(|&path| is_changed[path as usize] = true);
    let (mut positions, mut newcomers) =
        (vec![None; history.path_count()], foldhash::HashMap::default());
    for (position, path) in (0..).zip(revision.tree.paths()) {
        match history.path_number(path).filter(|&number| is_changed[number as usize]) {
            Some(number) => positions[number as usize] = Some(position),
            None => drop(
                newcomers
                    .entry(folder_and_name(path).1)
                    .and_modify(|only| *only = None)
                    .or_insert(Some(position)),
            ),
        }
    }
    // A move that is uncommitted, or later than the report, shows as a new file with an old name.
    for (number, position) in (0..).zip(&mut positions).filter(|_| !newcomers.is_empty()) {
        if position.is_none() && is_changed[number as usize] {
            *position = newcomers.get(folder_and_name(history.path(number)).1).copied().flatten();
        }
    }
    positions
}

/// When both a report and its fix were known.
pub(crate) fn known_from(report: &Report) -> Option<Timestamp> {
    report.fixed.map(|fixed| report.created.map_or(fixed, |created| created.max(fixed)))
}

impl Scene {
    pub(crate) fn new(revision: Arc<Revision>, horizon: Horizon) -> Self {
        let (ancestry, commits, edits, fixes) = Default::default();
        Self(Arc::new(Inner { revision, horizon, ancestry, commits, edits, fixes }))
    }

    /// The scene that `snapshot` carries.
    pub fn of(snapshot: &Snapshot) -> Result<Self> {
        let scene = snapshot.context::<Self>().map(|scene| Self::clone(&scene));
        scene.ok_or_else(|| {
            Error::input("this method ranks only the files of a `Locator` or a `Benchmark`")
        })
    }

    /// Its files by path, with the fields `path` and `text`. The snapshot carries this scene.
    pub fn snapshot(&self) -> Snapshot {
        self.revision().files.clone().with_context(Arc::new(self.clone()))
    }

    /// The commit that it shows; for a working tree, the one that is checked out.
    pub fn commit(&self) -> Option<Id> {
        self.revision().commit
    }

    /// The reports filed earlier, as they were filed, oldest first.
    pub fn earlier_reports(&self) -> Vec<Report> {
        let earlier =
            self.reports_where(|report| report.created).map(|(_, report)| report.as_filed());
        let mut earlier: Vec<Report> = earlier.collect();
        // The project's order follows the dates of fixes, which may lie ahead.
        earlier.sort_by(|a, b| (a.created, &a.id).cmp(&(b.created, &b.id)));
        earlier
    }

    /// The reports whose fixes were known earlier, oldest first.
    pub fn earlier_fixes(&self) -> impl DoubleEndedIterator<Item = &Report> {
        self.numbered_fixes().map(|(_, report)| report)
    }

    /// The messages of the earlier commits, oldest first.
    pub fn commit_messages(&self) -> Result<Vec<&str>> {
        let (history, ancestry) = self.ancestry()?;
        ancestry.iter().rev().map(|(number, _)| history.commit(number).message()).collect()
    }

    pub(crate) fn revision(&self) -> &Arc<Revision> {
        &self.0.revision
    }

    pub(crate) fn horizon(&self) -> &Horizon {
        &self.0.horizon
    }

    /// The earlier commits. The history may hold others too, so read only those of the ancestry.
    pub(crate) fn ancestry(&self) -> Result<&(History, Ancestry)> {
        once(&self.0.ancestry, || {
            let project = &self.revision().project;
            let Some(tip) = self.commit().filter(|_| project.sources.has_history) else {
                return Ok(Default::default());
            };
            let history = project.history(&[tip])?;
            let ancestry = history.ancestry(tip, self.horizon().commits)?;
            Ok((history, ancestry))
        })
    }

    /// The numbers of the older part of the earlier commits, oldest first, which nearby queries share.
    ///
    /// The cut is made on the line of first parents. A cut by count would move whenever a merge
    /// brought in old commits.
    pub(crate) fn settled_commits(&self) -> Result<Vec<u32>> {
        let (history, ancestry) = self.ancestry()?;
        let newest = ancestry.iter().next().and(self.commit()).and_then(|tip| history.find(tip));
        let line = std::iter::successors(newest, |commit| {
            commit.parents().first().map(|&parent| history.commit(parent))
        });
        let before = self.horizon().commits;
        let mut line: Vec<Id> = line
            .filter(|commit| before.is_none_or(|before| commit.time() < before))
            .map(|commit| commit.id())
            .collect();
        line.reverse();
        let Some(&anchor) = settled(&line).last() else { return Ok(Vec::new()) };
        Ok(history.ancestry(anchor, before)?.iter().rev().map(|(number, _)| number).collect())
    }

    /// Indexes all that the built-in signals read.
    pub(crate) fn prepare(&self) -> Result<()> {
        let revision = self.revision();
        let (past, code) = rayon::join(
            || self.commits().and_then(|_| self.fixes()),
            || (revision.code(), revision.resolver(), revision.folders()).0,
        );
        code.and(past).map(drop)
    }

    /// Whether the commits that it has read end where a shallow clone does.
    pub(crate) fn reaches_a_boundary(&self) -> bool {
        self.0.ancestry.get().is_some_and(|(history, ancestry)| {
            ancestry.iter().any(|(number, _)| history.commit(number).is_boundary())
        })
    }

    pub(crate) fn commits(&self) -> Result<&Precedents> {
        once(&self.0.commits, || {
            let ((history, ancestry), revision) = (self.ancestry()?, self.revision());
            let positions = positions_of_paths(revision, history, ancestry);
            // The first commit brings in whatever there was, whatever its message says.
            let is_change = |&(number, paths): &(u32, &[u32])| {
                !paths.is_empty() && !history.commit(number).parents().is_empty()
            };
            let changes = ancestry.iter().filter(is_change).take(MOST_COMMITS);
            let changes = changes.map(|(number, paths)| {
                (number as usize, paths.iter().map(|&path| positions[path as usize]))
            });
            Precedents::new(revision, changes, |number| {
                let commit = history.commit(number as u32);
                Ok((Message::of_commit(commit.message()?), commit.time()))
            })
        })
    }

    /// The latest of [`commits`](Self::commits) that are pointed changes, described by their lines.
    pub(crate) fn edits(&self) -> Result<&Precedents> {
        once(&self.0.edits, || {
            let (all, revision, history) = (self.commits()?, self.revision(), &self.ancestry()?.0);
            let is_pointed = |&entry: &usize| {
                let code_files = all.files(entry).filter(|&file| revision.is_code(file));
                (1..=MOST_FILES_EDITED).contains(&code_files.count())
            };
            let pointed = (0..all.entries.len()).filter(is_pointed).take(MOST_EDITS);
            let entries: Vec<_> = pointed.map(|entry| all.entries[entry]).collect();
            let commits: Vec<_> =
                entries.iter().map(|it| history.commit(it.source as u32)).collect();
            let Project { catalog, repository, sources, .. } = &*revision.project;
            let (texts, documents) = catalog.edits(repository, &commits, &sources.progress)?;
            let entries = entries
                .into_iter()
                .zip(documents)
                .filter_map(|(entry, found)| found.map(|_| entry))
                .collect();
            Ok(Precedents { texts, entries, files: Arc::clone(&all.files) })
        })
    }

    pub(crate) fn fixes(&self) -> Result<&Precedents> {
        once(&self.0.fixes, || {
            let revision = self.revision();
            // A file that has moved since is known by its name, if that leaves no doubt.
            let moved = |path: &str| {
                <[usize; 1]>::try_from(revision.resolver().path_suffix(path))
                    .ok()
                    .map(|[file]| file)
            };
            let position = |path: &String| {
                revision.tree.position(path).or_else(|| moved(path)).map(|file| file as u32)
            };
            let changes = self
                .numbered_fixes()
                .rev()
                .map(|(at, report)| (at, report.fixed_files.iter().map(position)));
            let reports = &revision.project.reports;
            Precedents::new(revision, changes, |at| {
                let known = known_from(&reports[at]).unwrap_or(Timestamp::MIN);
                Ok((Message::new(&reports[at].title, &reports[at].body), known))
            })
        })
    }

    /// The commit of one of [`commits`](Self::commits) or [`edits`](Self::edits).
    pub(crate) fn commit_of(&self, precedent: &Precedent) -> Result<bugsift_repo::Commit<'_>> {
        Ok(self.ancestry()?.0.commit(precedent.source as u32))
    }

    /// How many days before the query a precedent was made. An undated query follows the newest commit.
    pub(crate) fn days_since(&self, precedent: &Precedent) -> f32 {
        let newest = || self.commits().ok()?.entries.first().map(|newest| newest.time);
        let now = self.horizon().commits.map(Timestamp::as_second).or_else(newest);
        now.map_or(0, |now| (now - precedent.time).max(0)) as f32 / 86_400.0
    }

    /// The report of one of [`fixes`](Self::fixes).
    pub(crate) fn fix_at(&self, entry: usize) -> Result<&Report> {
        Ok(&self.revision().project.reports[self.fixes()?.entries[entry].source])
    }

    fn numbered_fixes(&self) -> impl DoubleEndedIterator<Item = (usize, &Report)> {
        self.reports_where(known_from).filter(|(_, report)| !report.fixed_files.is_empty())
    }

    fn reports_where(
        &self,
        date: fn(&Report) -> Option<Timestamp>,
    ) -> impl DoubleEndedIterator<Item = (usize, &Report)> {
        let (project, Horizon { reports: before, own_id, .. }) =
            (&self.revision().project, self.horizon());
        project.reports.iter().enumerate().filter(move |(_, report)| {
            let is_earlier =
                before.is_none_or(|before| date(report).is_some_and(|date| date < before));
            is_earlier && project.sources.has_history && (own_id.is_empty() || report.id != *own_id)
        })
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("commit", &self.commit())
            .field("before", &self.horizon().commits)
            .finish_non_exhaustive()
    }
}
