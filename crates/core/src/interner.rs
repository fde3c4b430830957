use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Gives distinct strings the numbers 0, 1, 2… in the order first seen.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    text: String,
    ends: Vec<usize>,
    table: HashTable<u32>,
    hasher: RandomState,
}

impl Interner {
    /// The number of `string`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, string: &str) -> u32 {
        self.get(string).unwrap_or_else(|| self.push(string))
    }

    /// The number of `string`, if it was added.
    #[inline]
    pub fn get(&self, string: &str) -> Option<u32> {
        let is_match = |&id: &u32| bytes(&self.text, &self.ends, id) == string.as_bytes();
        self.table.find(self.hasher.hash_one(string.as_bytes()), is_match).copied()
    }

    /// The string numbered `id`.
    ///
    /// # Panics
    /// If no string has that number.
    #[inline]
    pub fn resolve(&self, id: u32) -> &str {
        &self.text[span(&self.ends, id)]
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.ends.len() as u32).map(|id| self.resolve(id))
    }

    /// How many strings it holds.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    fn push(&mut self, string: &str) -> u32 {
        let id = self.ends.len() as u32;
        self.text.push_str(string);
        self.ends.push(self.text.len());
        let hash = |&id: &u32| self.hasher.hash_one(bytes(&self.text, &self.ends, id));
        self.table.insert_unique(hash(&id), id, hash);
        id
    }
}

#[inline]
fn span(ends: &[usize], id: u32) -> std::ops::Range<usize> {
    let id = id as usize;
    id.checked_sub(1).map_or(0, |previous| ends[previous])..ends[id]
}

#[inline]
fn bytes<'a>(text: &'a str, ends: &[usize], id: u32) -> &'a [u8] {
    &text.as_bytes()[span(ends, id)]
}

impl<S: AsRef<str>> FromIterator<S> for Interner {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut interner = Self::default();
        for string in strings {
            interner.intern(string.as_ref());
        }
        interner
    }
}
