//! Every query's candidates and scores, extracted once and kept on disk.

use std::time::Instant;

use anyhow::Result;
use bugsift_core::stored::{Format, Reader, Writer};
use bugsift_eval::{Case, Task};
use bugsift_locate::{Family, Ranker, Scene};
use bugsift_rank::learn::{Example, TermMatches};
use rayon::prelude::*;

use crate::sets::{Places, Set};

const FORMAT: Format = Format { name: "list of examples", tag: *b"EXMP", version: 1 };
const CASES_AT_ONCE: usize = 16;

/// A query without the scores of [`Family::Terms`], and what those are made from.
pub(crate) type Unweighed = (Example, TermMatches);

/// One set's examples.
pub(crate) struct Examples {
    pub(crate) set: Set,
    pub(crate) examples: Vec<Unweighed>,
}

impl Examples {
    /// What an earlier run extracted, or else what this one does.
    pub(crate) fn of(places: &Places, set: Set) -> Result<Self> {
        let path = places.file(set.name, "examples");
        if !path.exists() {
            let examples = extract(places, &set)?;
            let mut writer = Writer::create(&path, FORMAT)?;
            writer.value("examples", &examples)?;
            writer.commit()?;
        }
        Ok(Self { set, examples: Reader::open(path, FORMAT)?.value("examples")? })
    }
}

fn extract(places: &Places, set: &Set) -> Result<Vec<Unweighed>> {
    let (start, benchmark) = (Instant::now(), places.benchmark(set)?);
    let ranker = Ranker::default().without(Family::Terms).training_in_time_order(true);
    let example = |case: &Case| {
        let (table, matches) =
            ranker.table_and_matches(&Scene::of(&case.snapshot)?, &case.query)?;
        Ok((Example::new(table, &case.answers), matches))
    };
    let (mut cases, mut examples) = (benchmark.cases().peekable(), Vec::new());
    while cases.peek().is_some() {
        let batch: Vec<Case> = cases.by_ref().take(CASES_AT_ONCE).collect::<Result<_, _>>()?;
        examples.extend(batch.par_iter().map(example).collect::<Result<Vec<_>>>()?);
    }
    eprintln!("{}: {} examples in {:.0?}", set.name, examples.len(), start.elapsed());
    Ok(examples)
}
