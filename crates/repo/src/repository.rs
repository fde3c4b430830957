use std::path::{Path, PathBuf};
use std::sync::Arc;

use bugsift_core::{Error, Result};
use parking_lot::Mutex;

use crate::{FileReader, Filter, Id, RevisionLister, StatCache, Tree, worktree};

/// The size above which a file is skipped, unless [`Repository::with_max_file_bytes`] says otherwise.
pub const DEFAULT_MAX_FILE_BYTES: u64 = 4 << 20;

/// A folder of code: a git working tree, a folder inside one, a bare clone, or a plain folder.
///
/// All paths are relative to that folder and use `/`. Nothing is ever written to it, and none of
/// its hooks or filters is run. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Repository {
    root: PathBuf,
    git: Option<Arc<Git>>,
    max_file_bytes: u64,
}

#[derive(Debug)]
pub(crate) struct Git {
    pub(crate) store: gix::ThreadSafeRepository,
    /// The way from the top of the repository to the root: empty, or ending in `/`.
    pub(crate) prefix: String,
    /// The submodules met while listing revisions, which hold those files' blobs.
    submodules: Mutex<Vec<(String, gix::ThreadSafeRepository)>>,
}

impl Repository {
    /// Opens `folder`, with the git repository that it is in, if any.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let root = folder.canonicalize().map_err(Error::io(folder))?;
        if !root.is_dir() {
            return Err(Error::input(format!("{} is not a folder", folder.display())));
        }
        let found = gix::ThreadSafeRepository::discover_opts(&root, Default::default(), |o, _| {
            without_git_binary(o)
        });
        let git = match found {
            Ok(store) => Some(Arc::new(Git::new(store, &root)?)),
            Err(error) if error.downcast_any_ref::<gix::discover::upwards::Error>().is_some() => {
                None
            }
            Err(error) => return Err(git_error(folder)(error)),
        };
        Ok(Self { root, git, max_file_bytes: DEFAULT_MAX_FILE_BYTES })
    }

    /// Sets the size above which a file is skipped. The default is 4 MiB.
    #[must_use]
    pub fn with_max_file_bytes(self, max_file_bytes: u64) -> Self {
        Self { max_file_bytes, ..self }
    }

    /// The size above which a file is skipped.
    pub(crate) fn max_file_bytes(&self) -> u64 {
        self.max_file_bytes
    }

    /// The folder that was opened, as a canonical path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether it is in a git repository, and so has revisions.
    pub(crate) fn is_git(&self) -> bool {
        self.git.is_some()
    }

    /// Whether it is a git repository without a working tree.
    pub fn is_bare(&self) -> bool {
        self.git.as_ref().is_some_and(|git| git.store.work_dir().is_none())
    }

    /// Whether it is a shallow clone, whose older commits are absent.
    pub fn is_shallow(&self) -> bool {
        self.shallow_boundary().is_ok_and(|commits| !commits.is_empty())
    }

    /// The commit that is checked out; `None` in a plain folder or before the first commit.
    pub fn head(&self) -> Result<Option<Id>> {
        let Some(git) = &self.git else { return Ok(None) };
        let local = git.store.to_thread_local();
        let head = local.head().map_err(git_error(&self.root))?;
        Ok(head.id().map(|id| id.detach().into()))
    }

    /// The commit that a branch, a tag, an id or an expression such as `HEAD~3` names.
    pub fn resolve(&self, revision: &str) -> Result<Id> {
        let local = self.git()?.store.to_thread_local();
        let commit = local.rev_parse_single(revision).and_then(|id| id.object()?.peel_to_commit());
        commit.map(|commit| commit.id.into()).map_err(|error| {
            let cause = match self.head() {
                Ok(None) if revision.starts_with("HEAD") => "it has no commits yet".to_owned(),
                _ if self.is_shallow() => "this shallow clone may not reach back to it".to_owned(),
                _ => error.probable_cause().to_string(),
            };
            let root = self.root.display();
            Error::input(format!("{root} has no revision `{revision}`: {cause}"))
        })
    }

    /// The files on disk now, with uncommitted edits; for a bare clone, those of `HEAD`.
    ///
    /// Ignore rules are obeyed, but a tracked file always counts. Pass the same `cache` again to
    /// spare reading what has not changed; any cache gives the same result.
    pub fn working_tree(&self, filter: &Filter, cache: &mut StatCache) -> Result<Tree> {
        if !self.is_bare() {
            return worktree::list(self, filter, cache);
        }
        self.head()?.map_or(Ok(Tree::default()), |head| self.tree_at(head, filter))
    }

    /// The files of a commit. For many commits, a [`lister`](Self::lister) is quicker.
    pub fn tree_at(&self, commit: Id, filter: &Filter) -> Result<Tree> {
        self.lister(filter)?.list(commit)
    }

    /// Lists revision after revision, reusing the folders that did not change.
    pub fn lister(&self, filter: &Filter) -> Result<RevisionLister> {
        RevisionLister::new(self, filter)
    }

    /// Reads the files of any of this repository's trees. Make one for each thread.
    pub fn reader(&self) -> FileReader {
        FileReader::new(self)
    }

    pub(crate) fn git(&self) -> Result<&Git> {
        self.git.as_deref().ok_or_else(|| {
            let root = self.root.display();
            Error::input(format!("{root} is not in a git repository, so it has no revisions"))
        })
    }

    /// The commits whose parents a shallow clone left out, sorted.
    pub(crate) fn shallow_boundary(&self) -> Result<Vec<Id>> {
        let commits = self.git()?.store.to_thread_local().shallow_commits();
        let commits = commits.map_err(git_error(&self.root))?;
        let mut ids: Vec<Id> = commits.iter().flat_map(|c| c.iter()).map(|&id| id.into()).collect();
        ids.sort_unstable();
        Ok(ids)
    }
}

impl Git {
    fn new(store: gix::ThreadSafeRepository, root: &Path) -> Result<Self> {
        let mut prefix = String::new();
        if let Some(top) = store.work_dir() {
            let top = top.canonicalize().map_err(Error::io(top))?;
            // The git directory is no part of the tree: opening it means the whole repository.
            let in_git_dir = store.git_dir().canonicalize().is_ok_and(|dir| root.starts_with(dir));
            if in_git_dir {
                let mut bare = store.to_thread_local();
                bare.set_workdir(None).map_err(git_error(root))?;
                return Self::new(bare.into_sync(), root);
            }
            for part in root.strip_prefix(top).into_iter().flatten() {
                prefix.extend([&part.to_string_lossy(), "/"]);
            }
        }
        Ok(Self { store, prefix, submodules: Mutex::default() })
    }

    /// The repository of the submodule at `path` below the root, if it was ever fetched.
    pub(crate) fn submodule(&self, path: &str) -> Option<gix::ThreadSafeRepository> {
        let mut known = self.submodules.lock();
        if let Some((_, store)) = known.iter().find(|(known, _)| known == path) {
            return Some(store.clone());
        }
        let from_top = format!("{}{path}", self.prefix);
        let checked_out = self.store.work_dir().map(|top| top.join(&from_top));
        let put_away = self.store.to_thread_local().common_dir().join("modules").join(&from_top);
        let store = checked_out.into_iter().chain([put_away]).find_map(|at| open_at(&at))?;
        known.push((path.to_owned(), store.clone()));
        Some(store)
    }

    pub(crate) fn submodules(&self) -> Vec<gix::ThreadSafeRepository> {
        self.submodules.lock().iter().map(|(_, store)| store.clone()).collect()
    }
}

/// The repository whose top is exactly `folder`.
pub(crate) fn open_at(folder: &Path) -> Option<gix::ThreadSafeRepository> {
    gix::open_opts(folder, without_git_binary(Default::default())).ok().map(|r| r.into_sync())
}

/// Finding the installation's own settings can mean running `git`, and none of them matters here.
fn without_git_binary(mut options: gix::open::Options) -> gix::open::Options {
    options.permissions.config.git_binary = false;
    options.permissions.config.system = false;
    options
}

/// An adapter for `map_err` that names the repository.
pub(crate) fn git_error(place: &Path) -> impl Fn(gix::Error) -> Error + '_ {
    move |error| {
        let causes: Vec<String> = error.iter_errors().map(ToString::to_string).collect();
        Error::input(format!(
            "cannot read the repository {}: {}",
            place.display(),
            causes.join(": ")
        ))
    }
}
