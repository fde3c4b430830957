use std::path::Path;
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use gix::index::fs::Metadata;
use serde::{Deserialize, Serialize};

use crate::Id;

/// The coarsest tick of a file system's clock. A second edit within it would go unseen.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// What earlier listings learned about a working tree, so that the next need not read it again.
///
/// It holds the keys of files that git's index does not vouch for, and the names in each folder.
/// An entry is used only while the times, size and inode on disk are those that it was made with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StatCache {
    keys: HashMap<String, (Stamp, Id)>,
    listings: HashMap<String, (Stamp, String)>,
    #[serde(skip)]
    changed: bool,
}

/// What one walk has to add to the cache.
#[derive(Default)]
pub(super) struct Learned {
    pub(super) keys: Vec<(String, (Stamp, Id))>,
    pub(super) listings: Vec<(String, (Stamp, String))>,
    pub(super) names_seen: usize,
}

impl StatCache {
    /// Whether the last listing added to it, so that it is worth storing again.
    pub fn has_changed(&self) -> bool {
        self.changed
    }

    pub(super) fn key(&self, path: &str, now: Stamp) -> Option<Id> {
        self.keys.get(path).filter(|(then, _)| *then == now).map(|&(_, key)| key)
    }

    pub(super) fn listing(&self, path: &str, now: Stamp) -> Option<&str> {
        self.listings.get(path).filter(|(then, _)| *then == now).map(|(_, names)| names.as_str())
    }

    pub(super) fn absorb(&mut self, learned: Learned, root: &Path) {
        self.changed = !(learned.keys.is_empty() && learned.listings.is_empty());
        self.keys.extend(learned.keys);
        self.listings.extend(learned.listings);
        if self.changed && self.keys.len() + self.listings.len() > 2 * learned.names_seen {
            self.keys.retain(|path, _| root.join(path).exists());
            self.listings.retain(|path, _| root.join(path).exists());
        }
    }
}

/// A digest of what changes whenever a file or a folder does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp(u64);

impl Stamp {
    /// Matches nothing on disk: for a file so fresh that its stamp proves nothing.
    pub(super) const UNSETTLED: Self = Self(0);

    pub(crate) fn of(metadata: &Metadata) -> Self {
        let [modified, changed] = times(metadata).map(|time| {
            let since = time.duration_since(SystemTime::UNIX_EPOCH);
            since.unwrap_or_else(|before| before.duration()).as_nanos() as u64
        });
        let facts = [modified, changed, metadata.len(), metadata.ino()];
        Self(xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&facts)) | 1)
    }
}

/// Whether any edit after `now` is bound to change the stamp.
pub(super) fn is_settled(metadata: &Metadata, now: SystemTime) -> bool {
    times(metadata).iter().all(|&time| now.duration_since(time).is_ok_and(|age| age > CLOCK_TICK))
}

/// On Unix, gix's `created` is the inode's change time, which no program can set back.
fn times(metadata: &Metadata) -> [SystemTime; 2] {
    [metadata.modified(), metadata.created()].map(|time| time.unwrap_or(SystemTime::UNIX_EPOCH))
}
