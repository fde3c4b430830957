//! Compares fault-localization pipelines that use a tokenizer, a word similarity and a signal
//! written here.
//!
//! `cargo run --release -p example-own-stages -- $BUGSIFT_DATA/locate/jira-commons-io.jsonl.gz $REPOS`

use std::sync::Arc;

use bugsift_core::{Error, Evidence, Neighbour, Query, Result, Signal, WordSimilarity};
use bugsift_eval::Experiment;
use bugsift_index::Snapshot;
use bugsift_locate::{Benchmark, Ranker};
use bugsift_rank::{Compose, Expansion};
use bugsift_retrieve::Bm25;
use bugsift_text::{Pipeline, PipelineBuilder, Tokenizer};

/// Keeps runs of letters and nothing else.
struct Letters;

impl Tokenizer for Letters {
    fn split(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).for_each(emit);
    }
}

/// Takes a long word's first three or four letters for its abbreviations: `directory` gives `dir`.
struct Abbreviations;

impl WordSimilarity for Abbreviations {
    fn similarity(&self, a: &str, b: &str) -> Result<Option<f32>> {
        let is_short_for = |short, long| {
            self.neighbours(long, 2).map(|all| all.iter().any(|near| near.word == short))
        };
        Ok(Some(if is_short_for(a, b)? || is_short_for(b, a)? { 1.0 } else { 0.0 }))
    }

    fn neighbours(&self, word: &str, top: usize) -> Result<Vec<Neighbour>> {
        let prefixes =
            [3, 4].into_iter().filter(|_| word.len() > 6).filter_map(|end| word.get(..end));
        Ok(prefixes.take(top).map(|prefix| Neighbour::new(prefix, 1.0)).collect())
    }
}

/// Favours files whose name, without its extension, stands in the title.
struct NamedInTitle;

struct Title<'a>(&'a str);

impl Signal for NamedInTitle {
    fn names(&self) -> Vec<String> {
        vec!["named_in_title".into()]
    }

    fn read<'a>(&'a self, query: &'a Query) -> Result<Box<dyn Evidence + 'a>> {
        Ok(Box::new(Title(&query.report.title)))
    }
}

impl Evidence for Title<'_> {
    fn score(&self, paths: &[&str]) -> Result<Vec<Vec<Option<f32>>>> {
        let is_named = |path: &&str| {
            let name = std::path::Path::new(path).file_stem()?.to_str()?;
            Some(if self.0.contains(name) { 1.0 } else { 0.0 })
        };
        Ok(vec![paths.iter().map(is_named).collect()])
    }
}

fn main() -> Result<()> {
    let [set, clones] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..] else {
        return Err(Error::input("give a labelled set and the folder of its clones"));
    };
    let reports = bugsift_reports::read(set)?;
    let expanded = |snapshot: &Snapshot| {
        let expansion =
            Expansion::new(Arc::new(Abbreviations), snapshot.schema().analyzer().clone());
        Ok(Bm25::default().fit(snapshot)?.expand(expansion))
    };
    let letters = PipelineBuilder::words().tokenizer(Letters).build();
    for (name, analyzer) in
        [("the default analyzer", Pipeline::default()), ("letters only", letters)]
    {
        let task = Benchmark::in_clones(reports.clone(), clones).analyzer(analyzer);
        let outcome = Experiment::new(&task)
            .system("bm25", Bm25::default())
            .system("bm25 with abbreviations", expanded)
            .system("learned", Ranker::default())
            .system("learned with own signal", Ranker::default().with_signal(NamedInTitle, 1.0))
            .run()?;
        println!("With {name}:\n{}", outcome.table());
    }
    Ok(())
}
