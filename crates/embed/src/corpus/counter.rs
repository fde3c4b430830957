use std::cmp::Reverse;

use bugsift_core::Interner;

/// Longer terms are skipped: they are data and not words, and would unbound the counter's memory.
const LONGEST_TERM: usize = 1024;

/// A term as it was spelled in one place.
#[derive(Clone, Copy)]
pub(super) struct Form<'a> {
    pub(super) term: &'a str,
    pub(super) spelling: &'a str,
}

impl<'a> Form<'a> {
    /// Both parts in one string: the term's length as a character, the term, and the spelling if
    /// it differs. `None` if either is empty or too long.
    pub(super) fn key(self) -> Option<String> {
        let fits = |part: &str| (1..=LONGEST_TERM).contains(&part.len());
        if !fits(self.term) || !fits(self.spelling) {
            return None;
        }
        let mut key = String::with_capacity(2 + self.term.len() + self.spelling.len());
        key.push(char::from_u32(self.term.len() as u32)?);
        key.push_str(self.term);
        if self.spelling != self.term {
            key.push_str(self.spelling);
        }
        Some(key)
    }

    fn from_key(key: &'a str) -> Self {
        let mut rest = key.chars();
        let length = rest.next().map_or(0, |length| length as usize);
        let (term, spelling) = rest.as_str().split_at(length);
        Self { term, spelling: if spelling.is_empty() { term } else { spelling } }
    }
}

/// Counts forms in bounded memory.
///
/// The id of a forgotten form goes to a later one. The stream still holds it in its old meaning,
/// so each id knows the position from which it has had its present one.
#[derive(Default)]
pub(super) struct Counter {
    keys: Interner,
    /// The id of each of `keys`.
    ids: Vec<u32>,
    counts: Vec<u64>,
    current_from: Vec<u64>,
    free_ids: Vec<u32>,
    forgotten_tokens: u64,
}

impl Counter {
    /// The id of a form that occurs at or after `position` in the stream.
    pub(super) fn id(&mut self, key: &str, position: u64) -> u32 {
        let entry = self.keys.intern(key) as usize;
        if entry == self.ids.len() {
            let id = self.free_ids.pop().unwrap_or_else(|| {
                self.counts.push(0);
                self.current_from.push(0);
                self.counts.len() as u32 - 1
            });
            self.current_from[id as usize] = position;
            self.ids.push(id);
        }
        self.ids[entry]
    }

    #[inline]
    pub(super) fn add(&mut self, id: u32) {
        self.counts[id as usize] += 1;
    }

    /// Forgets all but the `kept` commonest forms.
    pub(super) fn keep_commonest(&mut self, kept: usize) {
        let mut entries: Vec<_> = (0..).zip(self.ids.iter().copied()).collect();
        entries.sort_unstable_by_key(|&(entry, id)| (Reverse(self.counts[id as usize]), entry));
        for (_, id) in entries.drain(kept..) {
            self.forgotten_tokens += std::mem::take(&mut self.counts[id as usize]);
            self.free_ids.push(id);
        }
        self.keys = entries.iter().map(|&(entry, _)| self.keys.resolve(entry)).collect();
        self.ids = entries.iter().map(|&(_, id)| id).collect();
    }

    /// Whether `id` meant at `position` in the stream what it means now.
    #[inline]
    pub(super) fn is_current(&self, id: u32, position: u64) -> bool {
        self.forgotten_tokens == 0 || position >= self.current_from[id as usize]
    }

    /// Each form with its id and count.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Form<'_>, u32, u64)> {
        let entries = self.keys.iter().zip(&self.ids);
        entries.map(|(key, &id)| (Form::from_key(key), id, self.counts[id as usize]))
    }

    pub(super) fn forms(&self) -> usize {
        self.ids.len()
    }

    /// One more than the highest id ever given.
    pub(super) fn id_bound(&self) -> usize {
        self.counts.len()
    }

    pub(super) fn tokens(&self) -> u64 {
        self.forgotten_tokens + self.counts.iter().sum::<u64>()
    }
}
