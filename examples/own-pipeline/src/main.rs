//! A fault localizer put together from the library crates, with a stage of its own in place of the
//! stemmer.
//!
//! `cargo run --release -p example-own-pipeline -- . "Tokenizing loses version numbers"`

use std::sync::Arc;

use bugsift_core::{Document, Error, Progress, Result, Retriever};
use bugsift_embed::{Settings, Trainer};
use bugsift_index::Index;
use bugsift_rank::{Compose, Expansion};
use bugsift_repo::{History, Repository, StatCache};
use bugsift_retrieve::Bm25;
use bugsift_text::{Filter, PipelineBuilder};

/// A stemmer for any language: it keeps a word's first six letters.
struct Truncate;

impl Filter for Truncate {
    fn apply(&self, word: &str, emit: &mut dyn FnMut(&str)) {
        emit(word.char_indices().nth(6).map_or(word, |(end, _)| &word[..end]));
    }

    fn is_readable(&self) -> bool {
        false
    }
}

fn main() -> Result<()> {
    let [folder, report] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err(Error::input("give a repository and a report's text"));
    };
    let analyzer = PipelineBuilder::words().filter(Truncate).build();
    let (repository, progress) = (Repository::open(folder)?, Progress::default());

    let tree = repository.working_tree(&Default::default(), &mut StatCache::default())?;
    let files = repository.read_each(&tree.files, &progress, |file, text| {
        Document::new(file.path.to_string()).field("code", text.to_owned())
    })?;
    let mut index = Index::new(["code"], analyzer.clone())?;
    index.extend(files.into_iter().flatten())?;

    let history = History::read(&repository, repository.head()?.as_slice(), &progress)?;
    let trainer =
        Trainer::new(Settings { min_count: 2, ..Settings::default() }).analyzer(analyzer.clone());
    let vectors = trainer.try_train(history.commits().map(|commit| commit.message()))?;

    let expansion = Expansion::new(Arc::new(vectors.similar()), Arc::new(analyzer)).per_word(3);
    let retriever = Bm25::default().fit(&index.snapshot()?)?.expand(expansion);
    for hit in retriever.retrieve(&report.as_str().into(), 5)? {
        println!("{:7.3}  {}", hit.score, hit.id);
    }
    Ok(())
}
