//! Tests of the public interface.

#[cfg(feature = "sqlite")]
mod database;
mod dense;
mod queries;

use bugsift_wordsim::{Builder, Model, Report, Settings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() }
}

fn post(id: usize, body: &str, tags: &[&str]) -> Report {
    let tags = tags.iter().map(|&tag| tag.to_owned()).collect();
    Report { tags, ..Report::new(id.to_string(), "", body) }
}

/// Posts in which `directory`, `dir` and `folder` are used alike, as are `database` and `db`.
fn posts() -> Vec<Report> {
    let files = ["Delete the empty _ recursively", "List hidden files in a _", "Rename a nested _"];
    let tables =
        ["Query the _ table schema", "Migrate _ rows, then backup", "_ transaction rollback"];
    let topics = [
        (
            files,
            &["directory", "directory", "directories", "dir", "folder"][..],
            ["shell", "file-system"],
        ),
        (tables, &["database", "database", "databases", "db", "databse"], ["sql", "sql-server"]),
    ];
    let mut posts = Vec::new();
    for (sentences, words, tags) in topics {
        for (sentence, word) in
            sentences.iter().flat_map(|it| words.iter().map(move |word| (it, word)))
        {
            posts.push(post(posts.len(), &sentence.replace('_', word), &tags));
        }
    }
    posts
}

fn builder(settings: Settings, posts: &[Report]) -> Builder {
    let mut builder = Builder::new(settings).unwrap();
    builder.add_reports(posts).unwrap();
    builder
}

fn every_word() -> Settings {
    Settings { min_count: 1, ..Settings::default() }
}

fn model() -> Model {
    builder(every_word(), &posts()).fit().unwrap()
}
