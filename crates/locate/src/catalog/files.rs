//! The terms of whole files.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bugsift_core::{Analyzer, Document, Progress, Result};
use bugsift_index::{DocId, Schema, Snapshot};
use bugsift_repo::{File, Repository, Skip, Tree};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::shelf::{Layout, Shelf};
use super::{Catalog, KEYS_IN_A_TASK, Key, PerThread, apart, find_each, missing};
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
        let keys_of = |tree: &Tree| -> Vec<Key> {
            tree.files.par_iter().with_min_len(KEYS_IN_A_TASK).map(key).collect()
        };
        let keys: Vec<Vec<Key>> = trees.iter().map(keys_of).collect();
        let find_all = |shelf: &Shelf| -> Result<Vec<_>> {
            keys.iter().map(|keys| find_each(&shelf.indexes[0], keys)).collect()
        };
        let largest = keys.iter().map(Vec::len).max().unwrap_or(0);
        let mut shelf = self.files.lock().needing(largest).clone();
        let (mut found, mut passing_skips) = (find_all(&shelf)?, foldhash::HashMap::default());
        if found.iter().any(|documents| documents.contains(&None)) {
            {
                let shared = &mut *self.files.lock();
                let files =
                    keys.iter().flatten().copied().zip(trees.iter().flat_map(|tree| &tree.files));
                let unknown = files.zip(found.iter().flatten()).filter(|(_, it)| it.is_none());
                let new = missing(&shared.indexes[0], unknown.map(|(file, _)| file))?;
                passing_skips.extend(apart(|| add(shared, repository, &new, progress))?);
                shelf = shared.clone();
            }
            found = find_all(&shelf)?;
        }
        let view = |(tree, found): (Tree, Vec<Option<DocId>>)| {
            let (mut kept, mut documents) =
                (Tree { files: Vec::new(), skipped: tree.skipped }, Vec::new());
            for (file, document) in tree.files.into_iter().zip(found) {
                let Some(document) = document else {
                    let skip = passing_skips.get(&key(&file));
                    kept.skipped.count(skip.copied().unwrap_or(Skip::Unreadable));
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
        trees.into_iter().zip(found).map(view).collect()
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
    let readers = PerThread::new(|| repository.reader());
    let (skips, done) = (Mutex::new(foldhash::HashMap::default()), AtomicU64::new(0));
    let added = shelf.indexes[0].extend_with(files, |(key, file)| {
        progress.report(
            "indexing files",
            done.fetch_add(1, Ordering::Relaxed),
            Some(files.len() as u64),
        )?;
        let content = readers.own().read(file)?;
        let document = Document::new(key.as_str());
        Ok(match content {
            Ok(mut text) => {
                if !role::is_source(&file.path) {
                    text.truncate(text.floor_char_boundary(BYTES_OF_OTHER_TEXT));
                }
                Some(document.field(PATH, &*file.path).field(TEXT, text))
            }
            Err(skip) => {
                skips.lock().insert(*key, skip);
                skip.is_lasting().then_some(document)
            }
        })
    })?;
    let skips = std::mem::take(&mut *skips.lock());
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
