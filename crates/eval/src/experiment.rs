use std::collections::HashSet;
use std::num::NonZeroUsize;

use bugsift_core::{Error, Progress, Result};
use bugsift_index::Method;

use crate::contestant::{Contestant, Entry};
use crate::{Case, Metric, Outcome, Run, Task};

/// Cases are made on one thread and answered on all, this many for each thread at a time.
const CASES_PER_THREAD: usize = 8;

/// Runs named systems on one [`Task`]. The first system is the baseline of the significance tests.
pub struct Experiment<'a> {
    task: &'a dyn Task,
    systems: Vec<(String, Entry<'a>)>,
    metrics: Vec<Metric>,
    refit_every: usize,
    seed: u64,
    keep_rankings: bool,
    progress: Progress,
}

impl<'a> Experiment<'a> {
    /// An experiment with no systems yet.
    pub fn new(task: &'a dyn Task) -> Self {
        Self {
            task,
            systems: Vec::new(),
            metrics: Metric::USUAL.into(),
            refit_every: 100,
            seed: 0,
            keep_rankings: false,
            progress: Progress::default(),
        }
    }

    /// Enters a method.
    #[must_use]
    pub fn system(self, name: impl Into<String>, method: impl Method + 'a) -> Self {
        self.boxed_system(name, Box::new(method))
    }

    /// Enters a method that was chosen at run time.
    #[must_use]
    pub fn boxed_system(mut self, name: impl Into<String>, method: Box<dyn Method + 'a>) -> Self {
        self.systems.push((name.into(), Entry::Method(method)));
        self
    }

    /// Enters the results of an outside system. A query that it leaves out counts as a miss.
    #[must_use]
    pub fn outside_run(mut self, name: impl Into<String>, run: Run) -> Self {
        self.systems.push((name.into(), Entry::Run(run)));
        self
    }

    /// The metrics of the tables and summaries. The default is [`Metric::USUAL`].
    #[must_use]
    pub fn metrics(self, metrics: impl IntoIterator<Item = Metric>) -> Self {
        Self { metrics: metrics.into_iter().collect(), ..self }
    }

    /// How many queries share one costly model (see [`Method::prepare`]). The default is 100.
    #[must_use]
    pub fn refit_every(self, queries: NonZeroUsize) -> Self {
        Self { refit_every: queries.get(), ..self }
    }

    /// The seed of the intervals and the tests. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Whether to keep every ranking, which writing TREC runs needs. The default is not to.
    #[must_use]
    pub fn keep_rankings(self, keep_rankings: bool) -> Self {
        Self { keep_rankings, ..self }
    }

    /// Follows the queries as they are answered.
    #[must_use]
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// Answers every query with every system, on rayon's threads.
    pub fn run(&self) -> Result<Outcome> {
        let mut contestants = self.contestants()?;
        let (mut ids, mut batch) = (HashSet::new(), Vec::new());
        let mut block: Option<Block> = None;
        let (mut answers, mut unreachable_answers) = (0, 0);
        for case in self.task.cases() {
            let case = case?;
            if !ids.insert(case.id().to_owned()) {
                return Err(Error::input(format!("two queries have the id `{}`", case.id())));
            }
            for answer in &case.answers {
                answers += 1;
                unreachable_answers += usize::from(case.snapshot.position(answer)?.is_none());
            }
            let starts_block =
                !block.as_mut().is_some_and(|block| block.admit(&case, self.refit_every));
            if starts_block || batch.len() == CASES_PER_THREAD * rayon::current_num_threads() {
                self.answer(&mut contestants, &mut batch, ids.len() - 1)?;
            }
            if starts_block {
                contestants
                    .iter_mut()
                    .try_for_each(|contestant| contestant.prepare(&case.snapshot))?;
                block = Some(Block { first: case.clone(), cases: 1 });
            }
            batch.push(case);
        }
        if ids.is_empty() {
            return Err(Error::input("the task has no queries"));
        }
        if answers == unreachable_answers {
            return Err(Error::input(
                "no right answer is among its query's candidates; check the ids, and any globs",
            ));
        }
        self.answer(&mut contestants, &mut batch, ids.len())?;
        let systems = contestants
            .into_iter()
            .map(|contestant| contestant.finish(self.task))
            .collect::<Result<_>>()?;
        Ok(Outcome {
            systems,
            unreachable_answers,
            metrics: self.metrics.clone(),
            seed: self.seed,
            refit_every: self.refit_every,
        })
    }

    fn contestants(&self) -> Result<Vec<Contestant<'_>>> {
        let mut names = HashSet::new();
        if let Some((name, _)) = self.systems.iter().find(|(name, _)| !names.insert(name)) {
            return Err(Error::parameter("systems", format!("two are named `{name}`")));
        }
        if self.systems.is_empty() {
            return Err(Error::parameter("systems", "an experiment needs at least one"));
        }
        Ok(self
            .systems
            .iter()
            .map(|(name, entry)| Contestant::new(name, entry, self.keep_rankings))
            .collect())
    }

    fn answer(
        &self,
        contestants: &mut [Contestant<'_>],
        batch: &mut Vec<Case>,
        done: usize,
    ) -> Result<()> {
        contestants.iter_mut().try_for_each(|contestant| contestant.answer(self.task, batch))?;
        batch.clear();
        self.progress.report("answering queries", done as u64, Some(self.task.case_count() as u64))
    }
}

/// Consecutive cases that share the models fitted to the first.
struct Block {
    first: Case,
    cases: usize,
}

impl Block {
    fn admit(&mut self, case: &Case, most_cases: usize) -> bool {
        self.cases += 1;
        case.snapshot.is_same(&self.first.snapshot)
            || (case.series == self.first.series && self.cases <= most_cases)
    }
}
