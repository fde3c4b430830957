//! One system's way through an experiment.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bugsift_core::{Error, Ranking, Result, Retriever};
use bugsift_index::{Method, Parameters, Snapshot};
use rayon::prelude::*;

use crate::{Case, QueryOutcome, Run, SystemOutcome, Task};

pub(crate) enum Entry<'a> {
    Method(Box<dyn Method + 'a>),
    Run(Run),
}

pub(crate) struct Contestant<'a> {
    name: &'a str,
    entry: &'a Entry<'a>,
    keep_rankings: bool,
    prepared: Option<Box<dyn Method>>,
    /// The last retriever, which serves on while the snapshot stays the same.
    fitted: Option<Fitted>,
    prepare_time: Duration,
    fit_times: Vec<Duration>,
    queries: Vec<QueryOutcome>,
}

#[derive(Clone)]
struct Fitted {
    snapshot: Snapshot,
    retriever: Arc<dyn Retriever>,
}

impl<'a> Contestant<'a> {
    pub(crate) fn new(name: &'a str, entry: &'a Entry<'a>, keep_rankings: bool) -> Self {
        let (prepare_time, fit_times, queries) = Default::default();
        Self {
            name,
            entry,
            keep_rankings,
            prepared: None,
            fitted: None,
            prepare_time,
            fit_times,
            queries,
        }
    }

    pub(crate) fn prepare(&mut self, snapshot: &Snapshot) -> Result<()> {
        if let Entry::Method(method) = self.entry {
            let (prepared, time) = timed(|| method.prepare(snapshot))?;
            (self.prepared, self.fitted) = (prepared, None);
            self.prepare_time += time;
        }
        Ok(())
    }

    pub(crate) fn answer(&mut self, task: &dyn Task, cases: &[Case]) -> Result<()> {
        match self.entry {
            Entry::Method(method) => self.retrieve(&**method, task, cases),
            Entry::Run(run) => cases.iter().try_for_each(|case| self.look_up(run, task, case)),
        }
    }

    fn retrieve(&mut self, method: &dyn Method, task: &dyn Task, cases: &[Case]) -> Result<()> {
        let method = self.prepared.as_deref().unwrap_or(method);
        let answer_group = |group: &[Case]| {
            let snapshot = &group[0].snapshot;
            let (fitted, fit_time) = match self
                .fitted
                .clone()
                .filter(|last| last.snapshot.is_same(snapshot))
            {
                Some(fitted) => (fitted, None),
                None => {
                    let (retriever, time) = timed(|| method.retriever(snapshot))?;
                    (Fitted { snapshot: snapshot.clone(), retriever: retriever.into() }, Some(time))
                }
            };
            let outcomes = group.par_iter().map(|case| {
                let (ranking, time) =
                    timed(|| fitted.retriever.retrieve(&case.query, task.depth()))?;
                Ok(self.judge(task, case, ranking, Some(time)))
            });
            let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
            let is_last = cases.last().is_some_and(|last| last.snapshot.is_same(snapshot));
            Ok((outcomes, fit_time, is_last.then_some(fitted)))
        };
        let groups = cases.par_chunk_by(|a, b| a.snapshot.is_same(&b.snapshot));
        for (outcomes, fit_time, fitted) in groups.map(answer_group).collect::<Result<Vec<_>>>()? {
            self.queries.extend(outcomes);
            self.fit_times.extend(fit_time);
            self.fitted = fitted;
        }
        Ok(())
    }

    fn look_up(&mut self, run: &Run, task: &dyn Task, case: &Case) -> Result<()> {
        let ranking = run.ranking(case.id()).cloned().unwrap_or_default();
        for id in ranking.ids().filter(|_| !task.allows_other_ids()) {
            if case.snapshot.position(id)?.is_none() {
                return Err(Error::input(format!(
                    "the run `{}` answers the query `{}` with `{id}`, which is not among its candidates",
                    self.name,
                    case.id()
                )));
            }
        }
        self.queries.push(self.judge(task, case, ranking, None));
        Ok(())
    }

    fn judge(
        &self,
        task: &dyn Task,
        case: &Case,
        ranking: Ranking,
        time: Option<Duration>,
    ) -> QueryOutcome {
        let ranking = ranking.top(task.depth());
        let judged = task.judge(case, &ranking);
        QueryOutcome {
            id: case.id().to_owned(),
            judged,
            time,
            ranking: self.keep_rankings.then_some(ranking),
        }
    }

    pub(crate) fn finish(self, task: &dyn Task) -> Result<SystemOutcome> {
        let (parameters, index_time) = match self.entry {
            Entry::Method(method) => {
                (method.parameters(), Some(task.index_time() + self.prepare_time))
            }
            Entry::Run(run)
                if self.queries.iter().all(|query| run.ranking(&query.id).is_none()) =>
            {
                return Err(Error::input(format!(
                    "the run `{}` answers none of the task's queries",
                    self.name
                )));
            }
            Entry::Run(_) => (Parameters::new(), None),
        };
        let Self { name, fit_times, queries, .. } = self;
        Ok(SystemOutcome { name: name.to_owned(), parameters, index_time, fit_times, queries })
    }
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}
