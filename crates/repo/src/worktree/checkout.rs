use std::path::Path;

use bugsift_core::Result;
use gix::glob::pattern::Case;
use gix::index::entry::{Stage, Stat, stat};
use gix::index::fs::Metadata;
use gix::index::{Entry, File as Index};

use super::ignore::read_rules;
use crate::Id;
use crate::repository::git_error;

/// What git knows of a working tree: its index and the settings that bear on listing it.
pub(super) struct Checkout {
    index: Index,
    pub(super) case: Case,
    /// Whether a file that git found clean has its blob's text.
    files_are_blobs: bool,
}

impl Checkout {
    pub(super) fn open(git: &gix::Repository, top: &Path) -> Result<Self> {
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        // Like git, skip the checksum: it would cost more than all the rest.
        let index = Index::at_or_default(git.index_path(), git.object_hash(), true, options);
        let index = index.map_err(git_error(top))?;
        let ignores_case = git.config_snapshot().boolean("core.ignoreCase") == Some(true);
        let tracked = index.entries().iter().filter_map(|entry| {
            let path = entry.path(&index);
            path.ends_with(b".gitattributes").then(|| top.join(path.to_string()))
        });
        let mut attributes = tracked.chain([git.common_dir().join("info").join("attributes")]);
        let files_are_blobs = !attributes.any(|path| rewrites_content(&read_rules(&path)));
        let case = if ignores_case { Case::Fold } else { Case::Sensitive };
        Ok(Self { index, case, files_are_blobs })
    }

    pub(super) fn hash(&self) -> gix::hash::Kind {
        self.index.object_hash()
    }

    pub(super) fn entries(&self) -> &[Entry] {
        self.index.entries()
    }

    /// The entry among `entries` at `path`; of a file in conflict, any one.
    pub(super) fn find<'a>(&self, entries: &'a [Entry], path: &str) -> Option<&'a Entry> {
        let found = entries.binary_search_by(|entry| self.path(entry).cmp(path.as_bytes()));
        found.ok().map(|position| &entries[position])
    }

    /// Those of `entries` that are below `folder`, which is empty or ends with a slash.
    pub(super) fn below<'a>(&self, entries: &'a [Entry], folder: &str) -> &'a [Entry] {
        let rest = &entries[entries.partition_point(|e| self.path(e) < folder.as_bytes())..];
        &rest[..rest.partition_point(|e| self.path(e).starts_with(folder.as_bytes()))]
    }

    /// The entry's blob id, if the file on disk is surely as git last hashed it.
    pub(super) fn vouch(&self, entry: &Entry, on_disk: &Metadata) -> Option<Id> {
        let strict = stat::Options { use_nsec: true, ..Default::default() };
        // Git zeroes the size of an entry that it found to be racily clean.
        let is_smudged = entry.stat.size == 0 && !entry.id.is_empty_blob();
        let is_clean = self.files_are_blobs
            && entry.stage() == Stage::Unconflicted
            && !is_smudged
            && !entry.stat.is_racy(self.index.timestamp(), strict)
            && Stat::from_fs(on_disk).is_ok_and(|now| entry.stat.matches(&now, strict));
        is_clean.then(|| entry.id.into())
    }

    fn path(&self, entry: &Entry) -> &[u8] {
        entry.path(&self.index)
    }
}

/// Whether these attributes make some file differ from its blob by more than line ends.
fn rewrites_content(attributes: &[u8]) -> bool {
    attributes.split(u8::is_ascii_whitespace).any(|word| {
        word == b"ident"
            || word.starts_with(b"filter=")
            || word.starts_with(b"working-tree-encoding=")
    })
}
