//! Answers reports about one repository as it is now.

mod builder;
mod trained;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use bugsift_core::{Error, Explanation, Query, Ranking, Report, Result, Timestamp};
use bugsift_index::Method;

use bugsift_repo::{Id, Repository, Tree};
use parking_lot::Mutex;

pub use self::builder::LocatorBuilder;
use self::trained::Trained;
use crate::project::{Project, Trust};
use crate::revision::Revision;
use crate::scene::Horizon;
use crate::signals::{Inquiry, likeliest_functions};
use crate::{Located, Ranker, Scene, Suspect, Training, Warning, clues};

const FUNCTIONS_OF_A_FILE: usize = 3;

/// Finds the files and functions that a report is about.
///
/// Every query first looks at what has changed and indexes only that, so a locator is never stale
/// and can be kept for the life of a service. Threads may share one, and processes its cache.
pub struct Locator {
    settings: LocatorBuilder,
    repository: Repository,
    choice: Choice,
    session: Mutex<Option<Session>>,
    /// Stands in for the file when there is no cache.
    trained: Mutex<Option<Trained>>,
}

enum Choice {
    Default { ranker: Ranker, uses_training: bool },
    Other(Arc<dyn Method>),
}

#[derive(Clone)]
struct Session {
    project: Arc<Project>,
    /// The commit up to which past reports were linked to their fixes, if any needed that.
    linked_at: Option<Option<Id>>,
    /// The last query's, which serves again while nothing changes.
    scene: Option<Scene>,
}

impl Locator {
    /// The settings for a git working tree, a folder inside one, a bare clone or a plain folder.
    pub fn builder(folder: impl Into<PathBuf>) -> LocatorBuilder {
        LocatorBuilder::new(folder.into())
    }

    /// The `top` likeliest files for `report`, each with its likeliest functions.
    ///
    /// A report with a `created` date sees only the commits and reports before it.
    pub fn locate(&self, report: &Report, top: usize) -> Result<Located> {
        self.answer(report, top, false)
    }

    /// As [`locate`](Self::locate), with each file's reasons in words.
    pub fn explain(&self, report: &Report, top: usize) -> Result<Located> {
        self.answer(report, top, true)
    }

    /// Brings the index up to date now, so that the next query need not.
    pub fn refresh(&self) -> Result<Vec<Warning>> {
        let prepare = |scene: &Scene, warnings: &mut Vec<Warning>| {
            self.trained(scene, warnings)?.unwrap_or_default().prepare(scene)
        };
        Ok(self.in_scene(&Report::default(), prepare)?.1)
    }

    /// Adapts the default method to this repository, from its past reports or else from its commits.
    ///
    /// The adaptation is kept only if it wins on the latest fixes. Later queries use it, here and
    /// in any locator with the same folder and cache.
    pub fn train(&self) -> Result<Training> {
        let Choice::Default { ranker, .. } = &self.choice else {
            return Err(Error::parameter("method", "only `default` can be trained"));
        };
        let train = |scene: &Scene, _: &mut Vec<Warning>| {
            let (training, taught) = ranker.train(scene)?;
            if training.held_out == 0 {
                return Ok(training);
            }
            let (model, lexicon) = taught
                .map_or((None, None), |taught| (Some(Arc::clone(taught.model())), taught.lexicon));
            let trained =
                Trained { commit: scene.commit(), latest_fix: training.latest_fix, model, lexicon };
            trained.save(&scene.revision().project, ranker)?;
            *self.trained.lock() = Some(trained);
            Ok(training)
        };
        let training = self.in_scene(&Report::default(), train)?.0;
        // The replayed revisions may have swollen the index, and the next query should not pay.
        self.refresh()?;
        Ok(training)
    }

    fn answer(&self, report: &Report, top: usize, explains: bool) -> Result<Located> {
        if report.is_blank() {
            return Err(Error::input("the report is empty: it needs a title or a body"));
        }
        let query = Query::new(report.as_filed());
        let (located, warnings) = self.in_scene(report, |scene, warnings| {
            let results = self.suspects(scene, &query, top, explains, warnings)?;
            if report.title.len().max(report.body.len()) > clues::MOST_BYTES {
                warnings.push(Warning::ReportCut(clues::MOST_BYTES));
            }
            let tree = &scene.revision().tree;
            if results.is_empty() && top > 0 {
                warnings.push(if tree.files.is_empty() {
                    Warning::NoFiles
                } else {
                    Warning::NothingMatches
                });
            }
            Ok(Located {
                results,
                files: tree.files.len(),
                skipped: tree.skipped,
                warnings: Vec::new(),
            })
        })?;
        Ok(Located { warnings, ..located })
    }

    fn suspects(
        &self,
        scene: &Scene,
        query: &Query,
        top: usize,
        explains: bool,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<Suspect>> {
        let describe = |ranking: Ranking,
                        inquiry: &Inquiry,
                        reasons: &dyn Fn(&str) -> Result<Explanation>| {
            let suspect = |hit: bugsift_core::Hit| {
                let file = scene.revision().tree.position(&hit.id);
                let functions = file.map_or(Ok(Vec::new()), |file| {
                    likeliest_functions(inquiry, file, FUNCTIONS_OF_A_FILE)
                })?;
                let reasons =
                    if explains { reasons(&hit.id)?.contributions().to_vec() } else { Vec::new() };
                Ok(Suspect { path: hit.id, score: hit.score, functions, reasons })
            };
            ranking.into_iter().map(suspect).collect()
        };
        match &self.choice {
            Choice::Default { ranker, .. } => {
                // `trained` walks the history too, but with nothing beside it.
                scene.prepare()?;
                let trained = self.trained(scene, warnings)?;
                let ranker = trained.as_ref().unwrap_or(ranker);
                let model = ranker.base_model();
                let assessment = ranker.read(scene, query)?;
                describe(assessment.ranking(&model, top)?, &assessment.inquiry, &|path| {
                    assessment.reasons(&model, path)
                })
            }
            Choice::Other(method) => {
                let retriever = method.retriever(&scene.snapshot())?;
                describe(
                    retriever.retrieve(query, top)?,
                    &Inquiry::new(scene, query, Ranker::default(), None),
                    &|path| retriever.explain(query, path),
                )
            }
        }
    }

    /// The default method with what training learned, if that may be used in `scene`.
    fn trained(&self, scene: &Scene, warnings: &mut Vec<Warning>) -> Result<Option<Ranker>> {
        let has_history = scene.revision().project.sources.has_history;
        let (Choice::Default { ranker, uses_training: true }, true) = (&self.choice, has_history)
        else {
            return Ok(None);
        };
        let trained = Trained::open(&scene.revision().project, ranker).unwrap_or_else(|error| {
            warnings.push(Warning::TrainingIgnored(format!("{error}; train again")));
            None
        });
        let Some(Trained { commit, latest_fix, model: Some(model), lexicon }) =
            trained.or_else(|| self.trained.lock().clone())
        else {
            return Ok(None);
        };
        // Whoever names a revision or a date is asking about the past, which must not see later commits.
        let (history, ancestry) = scene.ancestry()?;
        let learned_from =
            commit.and_then(|commit| history.find(commit)).map(|commit| commit.number());
        let is_later_commit = (self.settings.revision.is_some()
            || scene.horizon().commits.is_some())
            && !ancestry.iter().any(|(number, _)| Some(number) == learned_from);
        let is_later_fix = scene
            .horizon()
            .commits
            .is_some_and(|filed| latest_fix.is_none_or(|fixed| fixed >= filed));
        if is_later_commit || is_later_fix {
            warnings.push(Warning::TrainingIgnored("they learned from later commits".to_owned()));
            return Ok(None);
        }
        Ok(Some(ranker.taught(model, lexicon)))
    }

    /// Runs `work` on the present scene and saves the cache. If that proves damaged, starts afresh.
    fn in_scene<T>(
        &self,
        report: &Report,
        work: impl Fn(&Scene, &mut Vec<Warning>) -> Result<T>,
    ) -> Result<(T, Vec<Warning>)> {
        let attempt = |session: Session, mut warnings: Vec<Warning>| {
            let scene = self.scene(&session, report)?;
            *self.session.lock() = Some(Session { scene: Some(scene.clone()), ..session.clone() });
            let outcome = work(&scene, &mut warnings)?;
            warnings.extend(self.history_warning(&scene)?);
            match session.project.save() {
                Err(error @ Error::Corrupt { .. }) => return Err(error),
                saved => warnings
                    .extend(saved.err().map(|error| Warning::CacheNotWritten(error.to_string()))),
            }
            Ok((outcome, warnings))
        };
        // New commits may have fixed some of the past reports.
        let tip = commit_of(&self.repository, self.settings.revision.as_deref())?;
        let session = self
            .session
            .lock()
            .clone()
            .filter(|session| session.linked_at.is_none_or(|linked| linked == tip))
            .filter(|session| !session.project.catalog.is_overgrown());
        let session =
            session.map_or_else(|| self.settings.start(&self.repository, Trust::UntilRead), Ok);
        match session.and_then(|session| attempt(session, Vec::new())) {
            Err(damage @ (Error::Corrupt { .. } | Error::NewerVersion { .. })) => attempt(
                self.settings.start(&self.repository, Trust::Nothing)?,
                vec![Warning::CacheRebuilt(damage.to_string())],
            ),
            outcome => outcome,
        }
    }

    fn scene(
        &self,
        Session { project, scene: last, .. }: &Session,
        report: &Report,
    ) -> Result<Scene> {
        let commit = commit_of(&self.repository, self.settings.revision.as_deref())?;
        let named = commit.filter(|_| self.settings.revision.is_some());
        let list =
            || named.map_or_else(|| project.working_tree(), |commit| project.tree_at(commit));
        let revision = || -> Result<Arc<Revision>> {
            let tree = list()?;
            Ok(match last.as_ref().map(Scene::revision) {
                Some(last) if last.commit == commit && last.was_listed_as(&tree) => {
                    Arc::clone(last)
                }
                _ => match index(project, tree, commit)? {
                    // An editor saved a file between the listing and the reading.
                    revision if revision.tree.skipped.changed > 0 => {
                        index(project, list()?, commit)?
                    }
                    revision => revision,
                },
            })
        };
        // Walking the commits and parsing the weights are serial work, so they run beside the files.
        let wants_history =
            project.sources.has_history && matches!(self.choice, Choice::Default { .. });
        let history =
            || commit.filter(|_| wants_history).map(|tip| project.history(&[tip])).transpose();
        let weights = || match &self.choice {
            Choice::Default { ranker, .. } => ranker.load_weights(),
            Choice::Other(_) => {}
        };
        let (revision, (history, ())) = rayon::join(revision, || (history(), weights()));
        let revision = history.and(revision)?;
        // A named revision's reports end with it, unless the query has a date of its own.
        let end_of = |commit: Id| {
            Ok::<_, Error>(
                project
                    .history(&[commit])?
                    .find(commit)
                    .map_or(Timestamp::MIN, |commit| commit.time()),
            )
        };
        let reports = match (report.created, named) {
            (None, Some(commit)) if !project.reports.is_empty() => Some(end_of(commit)?),
            (created, _) => created,
        };
        let is_known = project.reports.iter().any(|known| known.id == report.id);
        let horizon = Horizon {
            commits: report.created,
            reports,
            own_id: if is_known { report.id.clone() } else { String::new() },
        };
        // Fetching deepens a shallow clone's history without moving its head.
        let is_same = |last: &&Scene| {
            Arc::ptr_eq(last.revision(), &revision)
                && *last.horizon() == horizon
                && !last.reaches_a_boundary()
        };
        Ok(last
            .as_ref()
            .filter(is_same)
            .cloned()
            .unwrap_or_else(|| Scene::new(revision.clone(), horizon.clone())))
    }

    fn history_warning(&self, scene: &Scene) -> Result<Option<Warning>> {
        Ok(match scene.commit() {
            _ if !scene.revision().project.sources.has_history => None,
            None => Some(Warning::NoHistory),
            Some(_) if self.repository.is_shallow() => {
                Some(Warning::ShallowClone(scene.ancestry()?.1.len()))
            }
            Some(_) => None,
        })
    }
}

fn commit_of(repository: &Repository, revision: Option<&str>) -> Result<Option<Id>> {
    revision.map_or_else(|| repository.head(), |revision| repository.resolve(revision).map(Some))
}

fn index(project: &Arc<Project>, tree: Tree, commit: Option<Id>) -> Result<Arc<Revision>> {
    Ok(Revision::of_each(project, vec![(tree, commit)])?.remove(0))
}

impl fmt::Debug for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Locator").field(&self.settings).finish()
    }
}
