use std::cmp::Ordering;

use crate::Id;

/// What an entry of a git tree stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    Folder,
    Link,
    Submodule,
}

/// One entry of a git tree, borrowed from its raw bytes: `mode name\0id`.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) kind: EntryKind,
    pub(crate) name: &'a [u8],
    id: &'a [u8],
}

impl Entry<'_> {
    pub(crate) fn id(&self) -> Id {
        Id::from_bytes(self.id)
    }

    /// Git's order, in which a folder's name ends with a slash.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        let common = self.name.len().min(other.name.len());
        let next = |entry: &Self| {
            entry.name.get(common).copied().or((entry.kind == EntryKind::Folder).then_some(b'/'))
        };
        self.name[..common].cmp(&other.name[..common]).then_with(|| next(self).cmp(&next(other)))
    }
}

/// The entries of a raw git tree. A malformed one ends it.
#[derive(Clone, Copy)]
pub(crate) struct Entries<'a> {
    rest: &'a [u8],
    id_bytes: usize,
}

impl<'a> Entries<'a> {
    pub(crate) fn new(tree: &'a [u8], id_bytes: usize) -> Self {
        Self { rest: tree, id_bytes }
    }

    /// Moves both past the leading entries that they share, without decoding those.
    pub(crate) fn skip_shared(&mut self, other: &mut Self) {
        if self.rest == other.rest {
            (self.rest, other.rest) = (&[], &[]);
        }
        let shared = &self.rest[..shared_prefix(self.rest, other.rest)];
        let mut start = 0;
        while let Some(end) = self.entry_end(&shared[start..]) {
            start += end;
        }
        (self.rest, other.rest) = (&self.rest[start..], &other.rest[start..]);
    }

    fn entry_end(&self, bytes: &[u8]) -> Option<usize> {
        Some(memchr::memchr(0, bytes)? + 1 + self.id_bytes).filter(|&end| end <= bytes.len())
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = Entry<'a>;

    fn next(&mut self) -> Option<Entry<'a>> {
        let (entry, rest) = self.rest.split_at(self.entry_end(self.rest)?);
        let (label, id) = entry.split_at(entry.len() - self.id_bytes);
        let space = label.iter().position(|&byte| byte == b' ')?;
        let kind = match &label[..space] {
            b"40000" | b"040000" => EntryKind::Folder,
            b"120000" => EntryKind::Link,
            b"160000" => EntryKind::Submodule,
            _ => EntryKind::File,
        };
        self.rest = rest;
        Some(Entry { kind, name: &label[space + 1..label.len() - 1], id })
    }
}

fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    const STRIDE: usize = 32;
    let strides = a.as_chunks::<STRIDE>().0.iter().zip(b.as_chunks::<STRIDE>().0);
    let start = STRIDE * strides.take_while(|(a, b)| a == b).count();
    start + a[start..].iter().zip(&b[start..]).take_while(|(a, b)| a == b).count()
}
