use std::fmt;
use std::str::FromStr;

use bugsift_core::Error;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const SHA1_BYTES: usize = 20;

/// A git object id, SHA-1 or SHA-256: the name of a commit, or the key of a file's content.
///
/// It prints and parses as hexadecimal digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Id([u8; 32]);

impl Id {
    /// The id that git gives a file of these bytes in a SHA-1 repository.
    pub fn of_content(bytes: &[u8]) -> Self {
        Self::of_blob(gix::hash::Kind::Sha1, bytes)
    }

    /// Its 20 or 32 bytes.
    pub fn as_bytes(&self) -> &[u8] {
        // SHA-1 ids are padded with zeros; one SHA-256 id in 2^96 ends that way.
        if self.0[SHA1_BYTES..] == [0; 12] { &self.0[..SHA1_BYTES] } else { &self.0 }
    }

    pub(crate) fn of_blob(hash: gix::hash::Kind, bytes: &[u8]) -> Self {
        match gix::objs::compute_hash(hash, gix::objs::Kind::Blob, bytes) {
            Ok(id) => id.into(),
            // Git refuses files crafted to collide under SHA-1. They still need distinct keys.
            Err(_) => Self::from_bytes(&xxhash_rust::xxh3::xxh3_128(bytes).to_le_bytes()),
        }
    }

    /// `bytes` must be at most 32 long.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        let mut id = Self::default();
        id.0[..bytes.len()].copy_from_slice(bytes);
        id
    }

    pub(crate) fn padded(&self) -> &[u8; 32] {
        &self.0
    }

    pub(crate) fn to_git(self) -> gix::ObjectId {
        gix::ObjectId::from_bytes_or_panic(self.as_bytes())
    }
}

impl From<gix::ObjectId> for Id {
    fn from(id: gix::ObjectId) -> Self {
        Self::from_bytes(id.as_slice())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_git().to_string())
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(hex: &str) -> Result<Self, Error> {
        let id = gix::ObjectId::from_hex(hex.as_bytes());
        id.map(Self::from).map_err(|_| Error::input(format!("`{hex}` is not a full git object id")))
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
        } else {
            Deserialize::deserialize(deserializer).map(Self)
        }
    }
}
