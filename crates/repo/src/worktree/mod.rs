//! Listing the files on disk.
//!
//! One parallel walk serves working trees and plain folders. When little has changed it costs one
//! `lstat` for each file and folder: keys come from git's index or the [`StatCache`], and so do the
//! names in unchanged folders.

mod checkout;
mod ignore;
mod stat_cache;

use std::borrow::Cow;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use bugsift_core::{Error, Result};
use gix::glob::pattern::Case;
use gix::index::Entry;
use gix::index::fs::Metadata;
use parking_lot::Mutex;
use rayon::prelude::*;

use self::checkout::Checkout;
use self::ignore::IgnoreRules;
pub(crate) use self::stat_cache::Stamp;
pub use self::stat_cache::StatCache;
use self::stat_cache::{Learned, is_settled};
use crate::reader::read_from_disk;
use crate::repository::open_at;
use crate::tree::MAX_FOLDER_DEPTH;
use crate::{File, Filter, Id, Repository, Skip, Tree};

/// A folder's listing is its entries joined by `/`, each a name after one of these marks.
const FOLDER: char = 'd';
const FILE: char = 'f';
const NAMELESS: char = '?';

const VERSION_CONTROL: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

struct Walk<'a> {
    repository: &'a Repository,
    filter: &'a Filter,
    cache: &'a StatCache,
    started: SystemTime,
    found: Mutex<(Tree, Learned)>,
}

/// A folder to visit.
#[derive(Clone)]
struct Folder<'a> {
    /// From the root, and from the top of its repository: each empty or ending with a slash.
    path: String,
    git_path: String,
    depth: usize,
    included: bool,
    checkout: Option<&'a Checkout>,
    tracked: &'a [Entry],
    rules: IgnoreRules,
    /// It is ignored, and visited only for its tracked files.
    ignored: bool,
}

pub(crate) fn list(
    repository: &Repository,
    filter: &Filter,
    cache: &mut StatCache,
) -> Result<Tree> {
    let walk =
        Walk { repository, filter, cache, started: SystemTime::now(), found: Mutex::default() };
    let root = Folder {
        path: String::new(),
        git_path: String::new(),
        depth: 0,
        included: filter.at_root(),
        checkout: None,
        tracked: &[],
        rules: IgnoreRules::default(),
        ignored: false,
    };
    match repository.git() {
        Ok(git) => walk.visit_checkout(root, &git.store, &git.prefix)?,
        Err(_) => walk.visit(root)?,
    }
    let (mut tree, learned) = walk.found.into_inner();
    tree.files.par_sort_by(|a, b| a.path.cmp(&b.path));
    cache.absorb(learned, repository.root());
    Ok(tree)
}

impl Walk<'_> {
    /// Visits `folder`, which is at `prefix` in the working tree of `store`.
    fn visit_checkout(
        &self,
        folder: Folder<'_>,
        store: &gix::ThreadSafeRepository,
        prefix: &str,
    ) -> Result<()> {
        let Some(top) = store.work_dir() else { return Ok(()) };
        let git = store.to_thread_local();
        let checkout = Checkout::open(&git, top)?;
        let tracked = checkout.below(checkout.entries(), prefix);
        let mut rules = IgnoreRules::of_repository(&git);
        let (mut base, mut ignored) = (0, false);
        for (end, _) in prefix.match_indices('/') {
            rules = rules.with(top.join(&prefix[..base]).join(".gitignore"), base);
            ignored |= rules.ignores(&prefix[..end], true, checkout.case);
            base = end + 1;
        }
        // The user asked for a folder that the repository around it disowns.
        if ignored && tracked.is_empty() {
            return self.visit(folder);
        }
        let (checkout, git_path) = (Some(&checkout), prefix.to_owned());
        self.visit(Folder { git_path, checkout, tracked, rules, ignored, ..folder })
    }

    fn visit(&self, mut folder: Folder<'_>) -> Result<()> {
        let on_disk = self.repository.root().join(&folder.path);
        let (mut tree, mut learned) = (Tree::default(), Learned::default());
        let listing = match self.listing(&on_disk, &folder.path, &mut learned) {
            Ok(listing) => listing,
            Err(error) if folder.depth == 0 => return Err(Error::io(&on_disk)(error)),
            Err(_) => Cow::Owned(NAMELESS.to_string()),
        };
        let entries = || listing.split_terminator('/').filter_map(|e| e.split_at_checked(1));
        let has = |wanted: &str| entries().any(|(_, name)| name == wanted);
        if folder.depth > 0
            && !folder.git_path.is_empty()
            && folder.tracked.is_empty()
            && has(".git")
        {
            return self.visit_nested_repository(folder, &on_disk);
        }
        if has(".gitignore") {
            folder.rules = folder.rules.with(on_disk.join(".gitignore"), folder.git_path.len());
        }
        let mut children = Vec::new();
        for (mark, name) in entries().filter(|(_, name)| !VERSION_CONTROL.contains(name)) {
            learned.names_seen += 1;
            if mark.starts_with(NAMELESS) {
                tree.skipped.count(Skip::Unreadable);
            } else if mark.starts_with(FILE) {
                match self.file(&folder, name, &mut learned) {
                    Ok(file) => tree.files.extend(file),
                    Err(skip) => tree.skipped.count(skip),
                }
            } else if folder.depth == MAX_FOLDER_DEPTH {
                tree.skipped.count(Skip::Oversized);
            } else {
                children.extend(self.child(&folder, name));
            }
        }
        self.record(tree, learned);
        children.into_par_iter().try_for_each(|child| self.visit(child))
    }

    /// Submodules, and the clones in a plain folder, are listed by their own index and rules.
    /// Any other clone inside a working tree is no part of it.
    fn visit_nested_repository(&self, folder: Folder<'_>, on_disk: &Path) -> Result<()> {
        let path = folder.git_path.trim_end_matches('/');
        if folder.checkout.is_some_and(|outer| outer.find(outer.entries(), path).is_none()) {
            return Ok(());
        }
        let (git_path, rules) = (String::new(), IgnoreRules::default());
        let plain = Folder { git_path, checkout: None, rules, ignored: false, ..folder };
        match open_at(on_disk) {
            Some(store) => self.visit_checkout(plain, &store, ""),
            None => self.visit(plain),
        }
    }

    fn child<'a>(&self, parent: &Folder<'a>, name: &str) -> Option<Folder<'a>> {
        let path = [&parent.path, name, "/"].concat();
        let included = self.filter.enter(&path[..path.len() - 1], parent.included)?;
        let git_path = [&parent.git_path, name, "/"].concat();
        let as_entry = &git_path[..git_path.len() - 1];
        let tracked = parent.checkout.map_or(&[][..], |c| c.below(parent.tracked, &git_path));
        let ignored = parent.ignores(as_entry, true);
        if ignored && tracked.is_empty() && parent.entry(as_entry).is_none() {
            return None;
        }
        let (depth, rules) = (parent.depth + 1, parent.rules.clone());
        let checkout = parent.checkout;
        Some(Folder { path, git_path, depth, included, checkout, tracked, rules, ignored })
    }

    fn file(
        &self,
        at: &Folder<'_>,
        name: &str,
        learned: &mut Learned,
    ) -> Result<Option<File>, Skip> {
        let path = [&at.path, name].concat();
        if !self.filter.admits_in(&path, at.included) {
            return Ok(None);
        }
        let git_path = [&at.git_path, name].concat();
        let entry = at.entry(&git_path);
        if entry.is_none() && at.ignores(&git_path, false) {
            return Ok(None);
        }
        let on_disk = self.repository.root().join(&path);
        let metadata = match Metadata::from_path_no_follow(&on_disk) {
            Ok(metadata) if metadata.is_symlink() => return Err(Skip::Link),
            Ok(metadata) if metadata.is_file() => metadata,
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(Skip::Unreadable),
            _ => return Ok(None),
        };
        if metadata.len() > self.repository.max_file_bytes() {
            return Err(Skip::Oversized);
        }
        let mut stamp = Stamp::of(&metadata);
        let vouched = at.checkout.zip(entry).and_then(|(git, entry)| git.vouch(entry, &metadata));
        let key = match vouched.or_else(|| self.cache.key(&path, stamp)) {
            Some(key) => key,
            None => {
                let read = read_from_disk(&on_disk, self.repository.max_file_bytes());
                let (bytes, after) = read.map_err(|_| Skip::Unreadable)?;
                let hash = at.checkout.map_or(gix::hash::Kind::Sha1, Checkout::hash);
                let key = Id::of_blob(hash, &bytes);
                if after == stamp && is_settled(&metadata, self.started) {
                    learned.keys.push((path.clone(), (stamp, key)));
                } else {
                    stamp = Stamp::UNSETTLED;
                }
                key
            }
        };
        Ok(Some(File { path: path.into(), key, stamp: Some(stamp) }))
    }

    fn listing(
        &self,
        on_disk: &Path,
        path: &str,
        learned: &mut Learned,
    ) -> io::Result<Cow<'_, str>> {
        let metadata = Metadata::from_path_no_follow(on_disk)?;
        let stamp = Stamp::of(&metadata);
        if let Some(listing) = self.cache.listing(path, stamp) {
            return Ok(listing.into());
        }
        let mut listing = String::new();
        for entry in on_disk.read_dir()? {
            let entry = entry?;
            let mark = if entry.file_type()?.is_dir() { FOLDER } else { FILE };
            let name = entry.file_name();
            listing.push(name.to_str().map_or(NAMELESS, |_| mark));
            listing.extend([name.to_str().unwrap_or_default(), "/"]);
        }
        // Only POSIX promises that a folder's times change with its entries.
        if cfg!(unix) && is_settled(&metadata, self.started) {
            learned.listings.push((path.to_owned(), (stamp, listing.clone())));
        }
        Ok(listing.into())
    }

    fn record(&self, tree: Tree, learned: Learned) {
        let (all, all_learned) = &mut *self.found.lock();
        all.files.extend(tree.files);
        all.skipped += tree.skipped;
        all_learned.keys.extend(learned.keys);
        all_learned.listings.extend(learned.listings);
        all_learned.names_seen += learned.names_seen;
    }
}

impl<'a> Folder<'a> {
    fn entry(&self, git_path: &str) -> Option<&'a Entry> {
        self.checkout?.find(self.tracked, git_path)
    }

    fn ignores(&self, git_path: &str, is_folder: bool) -> bool {
        let case = self.checkout.map_or(Case::Sensitive, |checkout| checkout.case);
        self.ignored || self.rules.ignores(git_path, is_folder, case)
    }
}
