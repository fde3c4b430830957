//! Reading commits, trees and blobs out of git's object store.

mod cache;
mod entries;

use std::path::PathBuf;
use std::sync::Arc;

use bugsift_core::{Error, Result};
use gix::objs::{CommitRef, Find, FindHeader, Kind};

use self::cache::Generations;
pub(crate) use self::entries::{Entries, Entry, EntryKind};
use crate::repository::git_error;
use crate::{Id, Skip};

const DELTA_CACHE_BYTES: usize = 24 << 20;
const TREE_CACHE_BYTES: usize = 4 << 20;

/// One thread's access to an object store.
pub(crate) struct Objects {
    handle: gix::odb::Handle,
    place: PathBuf,
    hash: gix::hash::Kind,
    buffer: Vec<u8>,
    trees: Generations<Id, Arc<[u8]>>,
}

/// The parts of a commit that bugsift uses.
pub(crate) struct RawCommit {
    pub(crate) tree: Id,
    pub(crate) parents: Vec<Id>,
    pub(crate) committed: i64,
    pub(crate) authored: i64,
    pub(crate) message: String,
}

impl Objects {
    pub(crate) fn new(store: &gix::ThreadSafeRepository) -> Self {
        let mut handle = store.objects.to_cache();
        // With replacements, an id would no longer determine its content, and caches rely on that.
        handle.ignore_replacements = true;
        handle.set_pack_cache(|| Box::new(DeltaCache(Generations::new(DELTA_CACHE_BYTES))));
        Self {
            handle,
            place: store.git_dir().to_owned(),
            hash: store.objects.object_hash(),
            buffer: Vec::new(),
            trees: Generations::new(TREE_CACHE_BYTES),
        }
    }

    /// The length of this store's ids.
    pub(crate) fn id_bytes(&self) -> usize {
        self.hash.len_in_bytes()
    }

    pub(crate) fn commit(&mut self, id: Id) -> Result<Option<RawCommit>> {
        if !self.load(id, Kind::Commit)? {
            return Ok(None);
        }
        let commit = CommitRef::from_bytes(&self.buffer, self.hash);
        let commit = commit.map_err(git_error(&self.place))?;
        Ok(Some(RawCommit {
            tree: commit.tree().into(),
            parents: commit.parents().map(Id::from).collect(),
            committed: commit.committer().map_or(0, |signature| signature.seconds()),
            authored: commit.author().map_or(0, |signature| signature.seconds()),
            message: String::from_utf8_lossy(commit.message.trim_ascii()).into_owned(),
        }))
    }

    /// Like [`commit`](Self::commit), for one that the caller named and so must exist.
    pub(crate) fn named_commit(&mut self, id: Id) -> Result<RawCommit> {
        let commit = self.commit(id)?;
        commit.ok_or_else(|| Error::input(format!("{} has no commit {id}", self.place.display())))
    }

    /// The raw bytes of a tree, or `None` if the clone lacks it.
    pub(crate) fn tree(&mut self, id: Id) -> Result<Option<Arc<[u8]>>> {
        if let Some(tree) = self.trees.get(id) {
            return Ok(Some(tree));
        }
        // Git knows the empty tree without storing it.
        if id.to_git().is_empty_tree() {
            return Ok(Some(Arc::default()));
        }
        Ok(self.load(id, Kind::Tree)?.then(|| {
            let tree: Arc<[u8]> = self.buffer.as_slice().into();
            self.trees.put(id, Arc::clone(&tree), tree.len());
            tree
        }))
    }

    /// The tree of the folder `prefix` inside `tree`: the empty tree if there is no such folder,
    /// and `None` if the clone lacks a tree on the way.
    pub(crate) fn descend(&mut self, mut tree: Id, prefix: &str) -> Result<Option<Id>> {
        for name in prefix.split_terminator('/') {
            let Some(bytes) = self.tree(tree)? else { return Ok(None) };
            let folder = Entries::new(&bytes, self.id_bytes())
                .find(|entry| entry.kind == EntryKind::Folder && entry.name == name.as_bytes());
            tree = folder.map_or(self.empty_tree(), |entry| entry.id());
        }
        Ok(Some(tree))
    }

    pub(crate) fn empty_tree(&self) -> Id {
        gix::ObjectId::empty_tree(self.hash).into()
    }

    /// The bytes of a blob. One above `max_bytes` is not even unpacked.
    pub(crate) fn blob(&mut self, id: Id, max_bytes: u64) -> Result<Result<&[u8], Skip>> {
        if id.as_bytes().len() != self.id_bytes() {
            return Ok(Err(Skip::Missing));
        }
        let header = self.handle.try_header(&id.to_git()).map_err(git_error(&self.place))?;
        Ok(match header {
            Some(header) if header.size > max_bytes => Err(Skip::Oversized),
            Some(_) if self.load(id, Kind::Blob)? => Ok(&self.buffer),
            _ => Err(Skip::Missing),
        })
    }

    /// Puts an object in the buffer, if there is one of this id and kind.
    fn load(&mut self, id: Id, kind: Kind) -> Result<bool> {
        if id.as_bytes().len() != self.id_bytes() {
            return Ok(false);
        }
        let found = self.handle.try_find(&id.to_git(), &mut self.buffer);
        let found = found.map_err(git_error(&self.place))?;
        let Some(length) = found.filter(|found| found.kind == kind).map(|found| found.data.len())
        else {
            return Ok(false);
        };
        self.buffer.truncate(length);
        Ok(true)
    }
}

/// Unpacked objects by their place in a pack, so that a chain of deltas is not replayed from its start.
struct DeltaCache(Generations<(u32, u64), Unpacked>);

/// An object's bytes, its kind, and its size in the pack.
type Unpacked = (Arc<[u8]>, Kind, usize);

impl gix::odb::pack::cache::DecodeEntry for DeltaCache {
    fn put(&mut self, pack: u32, offset: u64, data: &[u8], kind: Kind, packed_bytes: usize) {
        self.0.put((pack, offset), (data.into(), kind, packed_bytes), data.len());
    }

    fn get(&mut self, pack: u32, offset: u64, out: &mut Vec<u8>) -> Option<(Kind, usize)> {
        let (data, kind, packed_bytes) = self.0.get((pack, offset))?;
        out.clear();
        out.extend_from_slice(&data);
        Some((kind, packed_bytes))
    }
}
