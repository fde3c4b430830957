use std::cmp::Ordering;

use bugsift_core::{Error, Result};

use crate::Id;
use crate::objects::{Entries, Entry, EntryKind, Objects};
use crate::tree::{MAX_FOLDER_DEPTH, MAX_TREE_ENTRIES};

/// A file that differs between two trees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Difference {
    pub(crate) path: String,
    /// Its earlier path, once it is found to be a rename.
    pub(crate) renamed_from: Option<String>,
    pub(crate) old: Option<Id>,
    pub(crate) new: Option<Id>,
}

/// The files that differ below `prefix`, by path; `None` if the clone lacks a tree that is needed.
///
/// Links, submodules and changes of mode alone are left out.
pub(crate) fn diff_trees(
    objects: &mut Objects,
    old: Id,
    new: Id,
    prefix: &str,
) -> Result<Option<Vec<Difference>>> {
    let (Some(old), Some(new)) = (objects.descend(old, prefix)?, objects.descend(new, prefix)?)
    else {
        return Ok(None);
    };
    let mut diff =
        Diff { objects, path: Vec::new(), found: Vec::new(), entries: 0, complete: true };
    diff.folders(old, new, 0)?;
    Ok(diff.complete.then_some(diff.found))
}

struct Diff<'a> {
    objects: &'a mut Objects,
    path: Vec<u8>,
    found: Vec<Difference>,
    entries: usize,
    complete: bool,
}

impl Diff<'_> {
    fn folders(&mut self, old: Id, new: Id, depth: usize) -> Result<()> {
        if old == new || depth > MAX_FOLDER_DEPTH {
            return Ok(());
        }
        // The newer first: packs store old trees as deltas against new ones.
        let (Some(new), Some(old)) = (self.objects.tree(new)?, self.objects.tree(old)?) else {
            self.complete = false;
            return Ok(());
        };
        let id_bytes = self.objects.id_bytes();
        let (mut old, mut new) = (Entries::new(&old, id_bytes), Entries::new(&new, id_bytes));
        loop {
            old.skip_shared(&mut new);
            let order = match ({ old }.next(), { new }.next()) {
                (Some(old), Some(new)) => old.order(&new),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => return Ok(()),
            };
            let before = if order.is_le() { old.next() } else { None };
            let after = if order.is_ge() { new.next() } else { None };
            self.entries(before, after, depth)?;
        }
    }

    /// Compares the entries of one name. If there are two, both or neither are folders.
    fn entries(&mut self, old: Option<Entry>, new: Option<Entry>, depth: usize) -> Result<()> {
        let Some(either) = old.or(new) else { return Ok(()) };
        self.entries += 1;
        if self.entries > MAX_TREE_ENTRIES {
            let message =
                format!("a commit changes more than {MAX_TREE_ENTRIES} files and folders");
            return Err(Error::input(message));
        }
        let folder_end = self.path.len();
        self.path.extend_from_slice(either.name);
        if either.kind == EntryKind::Folder {
            self.path.push(b'/');
            let [old, new] =
                [old, new].map(|e| e.map_or_else(|| self.objects.empty_tree(), |e| e.id()));
            self.folders(old, new, depth + 1)?;
        } else {
            let [old, new] =
                [old, new].map(|e| e.filter(|e| e.kind == EntryKind::File).map(|e| e.id()));
            if old != new
                && let Ok(path) = str::from_utf8(&self.path)
            {
                self.found.push(Difference { path: path.to_owned(), renamed_from: None, old, new });
            }
        }
        self.path.truncate(folder_end);
        Ok(())
    }
}
