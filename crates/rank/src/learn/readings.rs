use bugsift_core::{Contribution, Error, Evidence, Explanation, Query, Result, Signal};
use foldhash::HashSet;

use super::Table;

/// What several signals found for one query.
#[derive(Default)]
pub struct Readings<'a> {
    readings: Vec<(Vec<String>, Box<dyn Evidence + 'a>)>,
}

impl<'a> Readings<'a> {
    /// Has each signal read `query`.
    pub fn new(
        signals: impl IntoIterator<Item = &'a dyn Signal>,
        query: &'a Query,
    ) -> Result<Self> {
        let mut readings = Self::default();
        for signal in signals {
            readings.push(signal.names(), signal.read(query)?);
        }
        Ok(readings)
    }

    /// Adds evidence that was gathered elsewhere, with the names of its scores.
    pub fn push(&mut self, names: Vec<String>, evidence: Box<dyn Evidence + 'a>) {
        self.readings.push((names, evidence));
    }

    /// The union of each signal's `top` proposals, in the order first proposed.
    pub fn pool(&self, top: usize) -> Result<Vec<String>> {
        let (mut pool, mut seen) = (Vec::new(), HashSet::default());
        for (_, evidence) in &self.readings {
            pool.extend(evidence.propose(top)?.into_iter().filter(|id| seen.insert(id.clone())));
        }
        Ok(pool)
    }

    /// Every signal's scores for `candidates`.
    pub fn table(&self, candidates: Vec<String>) -> Result<Table> {
        let mut table = Table::new(candidates);
        self.extend(&mut table)?;
        Ok(table)
    }

    /// Adds every signal's scores to `table`.
    pub fn extend(&self, table: &mut Table) -> Result<()> {
        let candidates = table.candidates().to_vec();
        let candidates: Vec<&str> = candidates.iter().map(String::as_str).collect();
        for (names, evidence) in &self.readings {
            let columns = evidence.score(&candidates)?;
            if columns.len() != names.len() {
                let reason = format!("it gave {} columns for the names {names:?}", columns.len());
                return Err(Error::parameter("signal", reason));
            }
            for (name, column) in names.iter().zip(columns) {
                table.insert(name, column)?;
            }
        }
        Ok(())
    }

    /// What each signal says about `candidate`, with the sum of its scores' `contributions`
    /// (see [`Model::contributions`](super::Model::contributions)). Silent signals are left out.
    pub fn describe(&self, candidate: &str, contributions: &Explanation) -> Result<Explanation> {
        let mut reasons = Vec::new();
        for (names, evidence) in &self.readings {
            if let Some(reason) = evidence.describe(candidate)? {
                let own = contributions
                    .contributions()
                    .iter()
                    .filter(|part| names.contains(&part.reason));
                reasons.push(Contribution::new(reason, own.map(|part| part.score).sum()));
            }
        }
        Ok(Explanation::new(reasons))
    }
}

impl std::fmt::Debug for Readings<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.readings.iter().map(|(names, _)| names)).finish()
    }
}
