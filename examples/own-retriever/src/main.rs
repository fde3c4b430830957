//! From a retriever of your own to a table with significance tests.
//!
//! `cargo run --release -p example-own-retriever -- $BUGSIFT_DATA/duplicates/hadoop.jsonl.gz`

use bugsift_core::{Error, Query, Ranking, Result, Retriever};
use bugsift_dedup::{DuplicateTask, Experiment, method};
use bugsift_index::{Postings, Snapshot};

/// Counts the query's terms that a document has.
struct Overlap(Snapshot);

impl Retriever for Overlap {
    fn retrieve(&self, query: &Query, top: usize) -> Result<Ranking> {
        let (mut scores, mut postings) = (vec![0.0; self.0.len()], Postings::default());
        for known in self.0.query_terms(query)? {
            self.0.read_postings(known.term, &mut postings)?;
            postings.positions().iter().for_each(|&position| scores[position as usize] += 1.0);
        }
        self.0.ranking(&scores, top)
    }
}

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).ok_or_else(|| Error::input("name a file of reports"))?;
    let task = DuplicateTask::new(bugsift_reports::read(path)?)?;
    let outcome = Experiment::new(&task)
        .boxed_system("bm25", method("bm25", &[])?)
        .system("overlap", |snapshot: &Snapshot| Ok(Overlap(snapshot.clone())))
        .run()?;
    println!("{}\n{}", outcome.table(), outcome.estimates_table());
    Ok(())
}
