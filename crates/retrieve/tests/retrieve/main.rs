//! The retrievers against worked examples, and the promises that all of them make.

mod latent;
mod promises;
mod registry;
mod worked;

use bugsift_index::Whitespace;
use bugsift_retrieve::{Document, Index, Snapshot};

/// An index whose documents are numbered from 0. A `|` parts a text's title from its body.
fn index_of(texts: &[impl AsRef<str>]) -> Index {
    let mut index = Index::new(["title", "body"], Whitespace).unwrap();
    let documents = texts.iter().enumerate().map(|(number, text)| {
        let (title, body) = text.as_ref().split_once('|').unwrap_or(("", text.as_ref()));
        Document::new(number.to_string()).field("title", title).field("body", body)
    });
    index.extend(documents).unwrap();
    index
}

fn snapshot_of(texts: &[impl AsRef<str>]) -> Snapshot {
    index_of(texts).snapshot().unwrap()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32]) {
    let is_close = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-4 * b.abs().max(1.0);
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_close),
        "found {found:?}, expected {expected:?}"
    );
}
