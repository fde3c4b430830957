use std::fmt;
use std::sync::Arc;

use bugsift_core::{Error, Result};
use foldhash::HashMap;

use crate::objects::{Entries, EntryKind, Objects};
use crate::tree::{MAX_FOLDER_DEPTH, MAX_TREE_ENTRIES, join};
use crate::{File, Filter, Id, Repository, Skip, Skipped, Tree};

/// Lists the files of one revision after another.
///
/// It remembers each folder as it last saw it, so revisions that are close in history cost little
/// more than copying the list.
pub struct RevisionLister {
    objects: Objects,
    walk: Walk,
}

struct Walk {
    repository: Repository,
    filter: Filter,
    last_seen: HashMap<String, (Id, Arc<Folder>)>,
    /// The entries that the current listing has decoded.
    entries: usize,
}

#[derive(Default)]
struct Folder {
    items: Vec<Item>,
    /// These two cover all that is below it.
    files: usize,
    skipped: Skipped,
}

enum Item {
    File(File),
    Folder(Arc<Folder>),
}

/// Where a folder is, and what the filter said of it.
#[derive(Clone, Copy)]
struct Place<'a> {
    path: &'a str,
    depth: usize,
    included: bool,
}

impl RevisionLister {
    pub(crate) fn new(repository: &Repository, filter: &Filter) -> Result<Self> {
        let objects = Objects::new(&repository.git()?.store);
        let (repository, filter) = (repository.clone(), filter.clone());
        let walk = Walk { repository, filter, last_seen: HashMap::default(), entries: 0 };
        Ok(Self { objects, walk })
    }

    /// The files of `commit`, with those of the submodules that this clone has fetched.
    pub fn list(&mut self, commit: Id) -> Result<Tree> {
        let top = self.objects.named_commit(commit)?.tree;
        let root = self.objects.descend(top, &self.walk.repository.git()?.prefix)?;
        let place = Place { path: "", depth: 0, included: self.walk.filter.at_root() };
        self.walk.entries = 0;
        let folder = self.walk.folder(&mut self.objects, root, place)?;
        let mut files = Vec::with_capacity(folder.files);
        folder.flatten(&mut files);
        // Git's order is that of whole paths, except around a submodule.
        if !files.is_sorted_by(|a, b| a.path <= b.path) {
            files.sort_by(|a, b| a.path.cmp(&b.path));
        }
        Ok(Tree { files, skipped: folder.skipped })
    }
}

impl fmt::Debug for RevisionLister {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RevisionLister").field("filter", &self.walk.filter).finish_non_exhaustive()
    }
}

impl Walk {
    fn folder(&mut self, objects: &mut Objects, id: Option<Id>, at: Place) -> Result<Arc<Folder>> {
        let Some(id) = id else { return Ok(Folder::skipped(Skip::Missing)) };
        if let Some((_, folder)) = self.last_seen.get(at.path).filter(|(seen, _)| *seen == id) {
            return Ok(Arc::clone(folder));
        }
        if at.depth > MAX_FOLDER_DEPTH {
            return Ok(Folder::skipped(Skip::Oversized));
        }
        let Some(bytes) = objects.tree(id)? else { return Ok(Folder::skipped(Skip::Missing)) };
        let mut folder = Folder::default();
        for entry in Entries::new(&bytes, objects.id_bytes()) {
            self.count_entry()?;
            let Some(name) = str::from_utf8(entry.name).ok().filter(|name| is_plain(name)) else {
                folder.skipped.count(Skip::Unreadable);
                continue;
            };
            let path = join(at.path, name);
            match entry.kind {
                EntryKind::File | EntryKind::Link if !self.filter.admits_in(&path, at.included) => {
                }
                EntryKind::Link => folder.skipped.count(Skip::Link),
                EntryKind::File => {
                    folder.files += 1;
                    let file = File { path: path.into(), key: entry.id(), stamp: None };
                    folder.items.push(Item::File(file));
                }
                EntryKind::Folder | EntryKind::Submodule => {
                    let Some(included) = self.filter.enter(&path, at.included) else { continue };
                    let below = Place { path: &path, depth: at.depth + 1, included };
                    let child = match entry.kind {
                        EntryKind::Folder => self.folder(objects, Some(entry.id()), below)?,
                        _ => self.submodule(entry.id(), below)?,
                    };
                    folder.files += child.files;
                    folder.skipped += child.skipped;
                    folder.items.push(Item::Folder(child));
                }
            }
        }
        let folder = Arc::new(folder);
        // What is missing now may be fetched later.
        if folder.skipped.missing == 0 {
            self.last_seen.insert(at.path.to_owned(), (id, Arc::clone(&folder)));
        }
        Ok(folder)
    }

    fn submodule(&mut self, commit: Id, at: Place) -> Result<Arc<Folder>> {
        let Some(store) = self.repository.git()?.submodule(at.path) else {
            return Ok(Folder::skipped(Skip::Missing));
        };
        let mut objects = Objects::new(&store);
        let tree = objects.commit(commit)?.map(|commit| commit.tree);
        self.folder(&mut objects, tree, at)
    }

    fn count_entry(&mut self) -> Result<()> {
        self.entries += 1;
        if self.entries > MAX_TREE_ENTRIES {
            let root = self.repository.root().display();
            return Err(Error::input(format!(
                "a revision of {root} has more than {MAX_TREE_ENTRIES} files and folders"
            )));
        }
        Ok(())
    }
}

/// Git refuses to check out other names, since they lead out of the folder.
fn is_plain(name: &str) -> bool {
    let marks: &[char] = if cfg!(windows) { &['/', '\\', ':'] } else { &['/'] };
    !matches!(name, "" | "." | "..") && !name.contains(marks)
}

impl Folder {
    fn skipped(skip: Skip) -> Arc<Self> {
        let mut folder = Self::default();
        folder.skipped.count(skip);
        Arc::new(folder)
    }

    fn flatten(&self, files: &mut Vec<File>) {
        for item in &self.items {
            match item {
                Item::File(file) => files.push(file.clone()),
                Item::Folder(folder) => folder.flatten(files),
            }
        }
    }
}
