//! A tracker's past, replayed as examples to learn from.

use std::sync::Arc;

use bugsift_core::{Progress, Report, Result};
use bugsift_rank::learn::Example;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::habits::Habits;
use super::pool::Wanted;
use super::{Model, Ranker, Weights};
use crate::Finder;
use crate::corpus::Corpus;

/// With fewer duplicates than this, the shipped weights stay as they are.
const FEWEST_DUPLICATES: usize = 10;
/// Adapting replays this many of the newest duplicates, and half as many other reports.
const ADAPTING_DUPLICATES: usize = 800;
const QUERIES_BETWEEN_STEPS: usize = 128;

/// What one tracker's duplicates teach: see [`Weights::learn`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lessons {
    /// The duplicates, each with the buckets that it was compared with when it was filed.
    pub(super) duplicates: Vec<Lesson>,
    /// A sample of the other reports of the same period, each weighted for all that it stands for.
    pub(super) others: Vec<Lesson>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Lesson {
    pub(super) example: Example,
    /// For each bucket.
    pub(super) is_plausible: Vec<bool>,
}

impl Lessons {
    /// Replays every duplicate among `reports` against the reports before it.
    pub fn of(reports: impl IntoIterator<Item = Report>, progress: &Progress) -> Result<Self> {
        let corpus = Corpus::live(Finder::unprepared(reports, progress)?.store().view())?;
        let habits = Arc::new(Habits::learn(&corpus, progress)?);
        let model = Model { habits, weights: Arc::new(Weights::default()), has_links: true };
        let duplicates = corpus.newest_duplicates(usize::MAX)?;
        Self::replay(&Ranker::new(corpus, &model)?, &duplicates, progress)
    }

    /// The lessons of the newest duplicates, if there are enough.
    pub(super) fn to_adapt(ranker: &Ranker, progress: &Progress) -> Result<Option<Self>> {
        let duplicates = ranker.corpus.newest_duplicates(ADAPTING_DUPLICATES)?;
        if duplicates.len() < FEWEST_DUPLICATES {
            return Ok(None);
        }
        let lessons = Self::replay(ranker, &duplicates, progress)?;
        let teaches = |Lesson { example, .. }: &&Lesson| {
            !example.answers.is_empty() && example.table.len() > 1
        };
        Ok((lessons.duplicates.iter().filter(teaches).count() >= FEWEST_DUPLICATES)
            .then_some(lessons))
    }

    fn replay(ranker: &Ranker, duplicates: &[usize], progress: &Progress) -> Result<Self> {
        let period = duplicates.first().map_or(0..0, |&first| first..ranker.corpus.len());
        let others: Vec<_> = period.filter(|it| duplicates.binary_search(it).is_err()).collect();
        let stride = others.len().div_ceil((duplicates.len() / 2).max(200)).max(1);
        let queries =
            Vec::from_iter(duplicates.iter().chain(others.iter().step_by(stride)).copied());

        let mut lessons = Vec::with_capacity(queries.len());
        for chunk in queries.chunks(QUERIES_BETWEEN_STEPS) {
            progress.report(
                "replaying duplicates",
                lessons.len() as u64,
                Some(queries.len() as u64),
            )?;
            let replayed = chunk.par_iter().map(|&position| Lesson::of(ranker, position));
            lessons.extend(replayed.collect::<Result<Vec<_>>>()?);
        }
        let mut others = lessons.split_off(duplicates.len());
        others.iter_mut().for_each(|lesson| lesson.example.weight = stride as f32);
        Ok(Self { duplicates: lessons, others })
    }

    /// The number of duplicates.
    pub fn len(&self) -> usize {
        self.duplicates.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.duplicates.is_empty()
    }
}

impl Lesson {
    fn of(ranker: &Ranker, position: usize) -> Result<Self> {
        let (query, horizon) = ranker.corpus.replay(position)?;
        let compared = ranker.compare(&query, horizon, Wanted::best(0))?;
        let right = ranker.corpus.answers(position)?;
        let rows = compared.buckets.iter().zip(compared.table.candidates());
        let answers = rows.filter(|(bucket, _)| right.contains(&bucket.members[0]));
        let answers: Vec<String> = answers.map(|(_, id)| id.clone()).collect();
        let is_plausible = compared.buckets.iter().map(|bucket| bucket.is_plausible).collect();
        Ok(Self { example: Example::new(compared.table, &answers), is_plausible })
    }
}
