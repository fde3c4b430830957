//! Word vectors from several kinds of text, none of which is later than the query that uses it.

use std::collections::HashMap;
use std::hash::Hash;

use anyhow::{Context, Result};
use bugsift_core::{Progress, Report, Timestamp};
use bugsift_embed::{Model, Pipeline, Settings, Trainer};
use bugsift_eval::Case;
use bugsift_locate::{Embedding, Filter, Scene};
use bugsift_repo::Repository;
use jiff::tz::TimeZone;

/// What the vectors are trained on.
pub(crate) enum Text {
    /// The project's earlier reports, and perhaps its earlier commit messages.
    Past(Embedding),
    /// Those of these reports that were filed before the year of the query.
    EarlierYears(Vec<Report>),
    /// The files that are being searched.
    Source(Repository, Filter),
}

impl Text {
    pub(crate) fn past(commits: bool) -> Self {
        let mut embedding = Embedding::default();
        embedding.commits = commits;
        Self::Past(embedding)
    }

    /// The vectors that each case may use; `None` where there is no text yet.
    pub(crate) fn models(&self, cases: &[Case]) -> Result<Vec<Option<Model>>> {
        let scenes = cases.iter().map(|case| Scene::of(&case.snapshot));
        match self {
            Self::Past(embedding) => scenes.map(|scene| Ok(embedding.model(&scene?)?)).collect(),
            Self::EarlierYears(reports) => {
                let years = cases.iter().map(|case| case.query.time.map(year).context("no date"));
                train_for_each(years, |before| {
                    let is_earlier =
                        |report: &&Report| report.created.is_some_and(|at| year(at) < before);
                    Ok(reports.iter().filter(is_earlier).map(Report::text).collect())
                })
            }
            Self::Source(repository, filter) => {
                train_for_each(scenes.map(|scene| scene?.commit().context("no commit")), |commit| {
                    let files = repository.tree_at(commit, filter)?.files;
                    let texts = repository
                        .read_each(&files, &Progress::default(), |_, text| text.to_owned())?;
                    Ok(texts.into_iter().flatten().collect())
                })
            }
        }
    }
}

fn year(time: Timestamp) -> i16 {
    TimeZone::UTC.to_datetime(time).year()
}

/// A model for each key. Equal keys share one, trained on what `texts` gives for them.
fn train_for_each<K: Copy + Eq + Hash>(
    keys: impl Iterator<Item = Result<K>>,
    texts: impl Fn(K) -> Result<Vec<String>>,
) -> Result<Vec<Option<Model>>> {
    let Embedding { dimension, window, epochs, min_count, seed, .. } = Embedding::default();
    let (epochs, workers) = (Some(epochs), Some(1));
    let settings =
        Settings { dimension, window, epochs, min_count, seed, workers, ..Settings::default() };
    let trainer = Trainer::new(settings).analyzer(Pipeline::lemmas());
    let mut trained = HashMap::<K, Option<Model>>::new();
    let model = |key: Result<K>| {
        let key = key?;
        if let Some(model) = trained.get(&key) {
            return Ok(model.clone());
        }
        let texts = texts(key)?;
        let model = (!texts.is_empty()).then(|| trainer.train(&texts)).transpose()?;
        trained.insert(key, model.clone());
        Ok(model)
    };
    keys.map(model).collect()
}
