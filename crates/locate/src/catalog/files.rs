//! The terms of whole files.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use bugsift_core::{Analyzer, Document, Progress, Result};
use bugsift_index::{Schema, Snapshot};
use bugsift_repo::{File, Repository, Skip, Tree};

use super::shelf::{Layout, Shelf};
use super::{Catalog, Key, apart, lock, missing};
use crate::role;

/// The field of a file's path.
pub(crate) const PATH: &str = "path";
/// The field of a file's content.
pub(crate) const TEXT: &str = "text";

/// Data and translations can dwarf the code. This much of them says what they are about.
const BYTES_OF_OTHER_TEXT: usize = 1 << 14;
/// A file's row is empty if it has text, and otherwise its place in this list.
const LASTING_SKIPS: [Skip; 2] = [Skip::Binary, Skip::Oversized];

pub(super) fn layout(analyzer: &Arc<dyn Analyzer>) -> Result<Layout> {
    Ok(Layout {
        name: "files".into(),
        schemas: vec![Schema::new([PATH, TEXT], Arc::clone(analyzer))?],
        row_lists: 1,
    })
}

impl Catalog {
    /// Each tree without the files that have no text, and the snapshot of its files by path.
    pub(crate) fn files(
        &self,
        repository: &Repository,
        trees: Vec<Tree>,
        progress: &Progress,
    ) -> Result<Vec<(Tree, Snapshot)>> {
        let keys: Vec<Vec<Key>> =
            trees.iter().map(|tree| tree.files.iter().map(key).collect()).collect();
        let (shelf, passing_skips) = {
            let mut shelf = lock(&self.files);
            let files =
                keys.iter().flatten().copied().zip(trees.iter().flat_map(|tree| &tree.files));
            let new = missing(&shelf.indexes[0], files)?;
            let mut skips = Vec::new();
            if !new.is_empty() {
                let shelf = &mut *shelf;
                skips = apart(|| add(shelf, repository, &new, progress))?;
            }
            (shelf.clone(), foldhash::HashMap::from_iter(skips))
        };
        let view = |(tree, keys): (Tree, Vec<Key>)| {
            let (mut kept, mut documents) =
                (Tree { files: Vec::new(), skipped: tree.skipped }, Vec::new());
            for (file, key) in tree.files.into_iter().zip(keys) {
                let Some(document) = shelf.indexes[0].find(key.as_str())? else {
                    kept.skipped
                        .count(passing_skips.get(&key).copied().unwrap_or(Skip::Unreadable));
                    continue;
                };
                if let Some(&skip) = shelf.rows[0].get(document)?.first() {
                    kept.skipped.count(LASTING_SKIPS[skip as usize % LASTING_SKIPS.len()]);
                } else {
                    documents.push((Arc::clone(&file.path), document));
                    kept.files.push(file);
                }
            }
            Ok((kept, shelf.indexes[0].snapshot_named(documents)?))
        };
        trees.into_iter().zip(keys).map(view).collect()
    }
}

fn key(file: &File) -> Key {
    Key::of([file.key.as_bytes(), file.path.as_bytes()])
}

/// Indexes `files`, and returns those that could not be read this time.
fn add(
    shelf: &mut Shelf,
    repository: &Repository,
    files: &[(Key, &File)],
    progress: &Progress,
) -> Result<Vec<(Key, Skip)>> {
    let readers: Vec<_> =
        (0..rayon::current_num_threads()).map(|_| Mutex::new(repository.reader())).collect();
    let (skips, done) = (Mutex::new(foldhash::HashMap::default()), AtomicU64::new(0));
    let added = shelf.indexes[0].extend_with(files, |(key, file)| {
        progress.report(
            "indexing files",
            done.fetch_add(1, Ordering::Relaxed),
            Some(files.len() as u64),
        )?;
        let content = lock(&readers[rayon::current_thread_index().unwrap_or(0)]).read(file)?;
        let document = Document::new(key.as_str());
        Ok(match content {
            Ok(mut text) => {
                if !role::is_source(&file.path) {
                    text.truncate(text.floor_char_boundary(BYTES_OF_OTHER_TEXT));
                }
                Some(document.field(PATH, &*file.path).field(TEXT, text))
            }
            Err(skip) => {
                lock(&skips).insert(*key, skip);
                skip.is_lasting().then_some(document)
            }
        })
    })?;
    let skips = std::mem::take(&mut *lock(&skips));
    let row = |key| {
        Vec::from_iter(
            (0..)
                .zip(LASTING_SKIPS)
                .find(|(_, skip)| skips.get(key) == Some(skip))
                .map(|found| found.0),
        )
    };
    shelf.rows[0].extend(
        files.iter().zip(added).filter(|(_, added)| added.is_some()).map(|((key, _), _)| row(key)),
    );
    shelf.tidy()?;
    Ok(skips.into_iter().collect())
}
