//! The files of one commit or of the working tree.

use std::sync::{Arc, OnceLock};

use bugsift_core::Result;
use bugsift_index::Snapshot;
use bugsift_repo::{File, Id, Resolver, Tree};
use parking_lot::Mutex;

use crate::catalog::Code;
use crate::project::Project;
use crate::role::{Role, Roles, folder_and_name};

/// Files are addressed by their position, which is the same in the tree and in the snapshot.
pub(crate) struct Revision {
    pub(crate) project: Arc<Project>,
    /// The commit whose ancestors are its history.
    pub(crate) commit: Option<Id>,
    pub(crate) tree: Tree,
    pub(crate) files: Snapshot,
    pub(crate) roles: Vec<Role>,
    /// The fingerprint of the tree as it was listed, with the files that have no text.
    listing: u64,
    /// The files of the revisions that were listed with this one, until they have been parsed.
    unparsed: Arc<Mutex<Vec<(File, Role)>>>,
    code: OnceLock<Code>,
    resolver: OnceLock<Resolver>,
    folders: OnceLock<Vec<u32>>,
}

impl Revision {
    pub(crate) fn of_each(
        project: &Arc<Project>,
        trees: Vec<(Tree, Option<Id>)>,
    ) -> Result<Vec<Arc<Self>>> {
        let (trees, commits): (Vec<_>, Vec<_>) = trees.into_iter().unzip();
        let listings: Vec<u64> = trees.iter().map(listing).collect();
        let views = project.catalog.files(&project.repository, trees, &project.sources.progress)?;
        let unparsed = Arc::new(Mutex::new(Vec::new()));
        let mut revisions: Vec<Arc<Self>> = Vec::new();
        for (((tree, files), commit), listing) in views.into_iter().zip(commits).zip(listings) {
            // Neighbouring revisions share most files, and both lists are sorted.
            let previous = revisions
                .last()
                .into_iter()
                .flat_map(|last| last.tree.files.iter().zip(&last.roles));
            let (mut previous, mut new) = (previous.peekable(), unparsed.lock());
            let mut known = Roles::default();
            let role_of = |at: usize| {
                let file = &tree.files[at];
                while previous.next_if(|(old, _)| old.path < file.path).is_some() {}
                let same =
                    previous.next_if(|(old, _)| old.path == file.path && old.key == file.key);
                same.map(|(_, role)| *role).unwrap_or_else(|| {
                    let role = known.of(&file.path);
                    new.push((file.clone(), role));
                    role
                })
            };
            let roles = (0..tree.files.len()).map(role_of).collect();
            let (project, unparsed, (code, resolver, folders)) =
                (Arc::clone(project), Arc::clone(&unparsed), Default::default());
            revisions.push(Arc::new(Self {
                project,
                commit,
                tree,
                files,
                roles,
                listing,
                unparsed,
                code,
                resolver,
                folders,
            }));
        }
        Ok(revisions)
    }

    /// Whether it can stand for `tree`. A file that could not be read may be readable now.
    pub(crate) fn was_listed_as(&self, tree: &Tree) -> bool {
        let unread =
            |tree: &Tree| (tree.skipped.missing, tree.skipped.unreadable, tree.skipped.changed);
        self.listing == listing(tree) && unread(&self.tree) == unread(tree)
    }

    pub(crate) fn len(&self) -> usize {
        self.tree.files.len()
    }

    pub(crate) fn path(&self, file: usize) -> &str {
        &self.tree.files[file].path
    }

    pub(crate) fn is_code(&self, file: usize) -> bool {
        self.roles[file] == Role::Code
    }

    /// How many files are the product's own code.
    pub(crate) fn code_files(&self) -> usize {
        self.roles.iter().filter(|&&role| role == Role::Code).count()
    }

    /// Its structure. Methods that never ask for it spare the parsing.
    pub(crate) fn code(&self) -> Result<&Code> {
        once(&self.code, || {
            let Project { catalog, repository, sources, .. } = &*self.project;
            let mut unparsed = self.unparsed.lock();
            catalog.learn_code(
                repository,
                unparsed.iter().map(|(file, role)| (file, *role)),
                &sources.progress,
            )?;
            *unparsed = Vec::new();
            drop(unparsed);
            catalog.code(self.tree.files.iter().zip(self.roles.iter().copied()))
        })
    }

    /// By file, the position of the first file of its folder.
    pub(crate) fn folders(&self) -> &[u32] {
        self.folders.get_or_init(|| {
            let mut firsts = foldhash::HashMap::default();
            let first = |(file, path)| *firsts.entry(folder_and_name(path).0).or_insert(file);
            (0..).zip(self.tree.paths()).map(first).collect()
        })
    }

    pub(crate) fn resolver(&self) -> &Resolver {
        self.resolver.get_or_init(|| Resolver::new(self.tree.paths()))
    }
}

fn listing(tree: &Tree) -> u64 {
    let files: Vec<_> = tree.files.iter().map(|file| (&file.path, file.key)).collect();
    crate::checkpoints::fingerprint((files, tree.skipped.total()))
}

/// The value of `cell`, made on first use. It never blocks, so `make` may use rayon.
pub(crate) fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
