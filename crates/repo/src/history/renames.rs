//! Pairs the files that a commit removed with those that it added.
//!
//! Comparing every pair, as git does, would take longer than all the rest of reading a history. So
//! the cheap evidence goes first, and contents are read only for the few files that are left.

use std::cmp::Reverse;
use std::hash::Hash;

use bugsift_core::Result;
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::diff::Difference;
use crate::objects::Objects;
use crate::tree::split;
use crate::{Id, Skip};

/// Files that make the same move together are taken as renamed without being read.
const FILES_IN_A_FOLDER_MOVE: usize = 3;
/// With more leftover files than this, those whose names differ are not compared.
const MAX_FILES_COMPARED: usize = 64;
/// With more pairs than this in a group of equal names or contents, the paths' order pairs them.
const MAX_PAIRS_RANKED: usize = 1 << 16;
const MAX_COMPARED_BYTES: u64 = 1 << 20;
/// Git's default.
const MIN_SHARED_PERCENT: usize = 50;

/// The positions of a removed and an added file.
type Pair = (usize, usize);

/// Merges each removal and addition that make a rename into one difference.
pub(crate) fn find_renames(objects: &mut Objects, changes: &mut Vec<Difference>) -> Result<()> {
    if changes.iter().all(|c| c.old.is_some()) || changes.iter().all(|c| c.new.is_some()) {
        return Ok(());
    }
    let mut finder = Finder { changes, taken: vec![false; changes.len()], pairs: Vec::new() };
    finder.pair_equal_contents();
    finder.pair_equal_names(objects)?;
    finder.pair_similar_contents(objects)?;
    for (removed, added) in finder.pairs {
        changes[added].old = changes[removed].old.take();
        changes[added].renamed_from = Some(std::mem::take(&mut changes[removed].path));
    }
    changes.retain(|change| change.old.is_some() || change.new.is_some());
    Ok(())
}

struct Finder<'a> {
    changes: &'a [Difference],
    taken: Vec<bool>,
    pairs: Vec<Pair>,
}

impl<'a> Finder<'a> {
    fn pair_equal_contents(&mut self) {
        // Empty files are all equal, which says nothing.
        let content = |c: &Difference| c.old.or(c.new).filter(|id| !id.to_git().is_empty_blob());
        for pair in self.likeliest_pairs(content) {
            self.accept(pair);
        }
    }

    fn pair_equal_names(&mut self, objects: &mut Objects) -> Result<()> {
        let candidates = self.likeliest_pairs(|change| Some(split(&change.path).1));
        let mut moves: HashMap<(&str, &str), usize> = HashMap::default();
        for &pair in self.pairs.iter().chain(&candidates) {
            *moves.entry(self.move_of(pair)).or_default() += 1;
        }
        for (removed, added) in candidates {
            let is_rename = moves[&self.move_of((removed, added))] >= FILES_IN_A_FOLDER_MOVE
                || match (self.lines(objects, added)?, self.lines(objects, removed)?) {
                    (Ok(new), Ok(old)) => shared_percent(&old, &new) >= MIN_SHARED_PERCENT,
                    // The name is all that there is to go by.
                    _ => true,
                };
            if is_rename {
                self.accept((removed, added));
            }
        }
        Ok(())
    }

    fn pair_similar_contents(&mut self, objects: &mut Objects) -> Result<()> {
        let groups = self.groups(|change| {
            Some(split(&change.path).1.rsplit_once('.').map_or("", |(_, extension)| extension))
        });
        let mut scored = Vec::new();
        for [removed, added] in groups {
            if removed.len() + added.len() > MAX_FILES_COMPARED {
                continue;
            }
            let mut read = |positions: Vec<usize>| -> Result<Vec<(usize, Lines)>> {
                let each = |at| Ok((at, self.lines(objects, at)?.unwrap_or_default()));
                positions.into_iter().map(each).collect()
            };
            let (added, removed) = (read(added)?, read(removed)?);
            for (from, old) in &removed {
                let scores = added.iter().map(|(to, new)| (shared_percent(old, new), (*from, *to)));
                scored.extend(scores.filter(|&(shared, _)| shared >= MIN_SHARED_PERCENT));
            }
        }
        for pair in best_first(scored) {
            self.accept(pair);
        }
        Ok(())
    }

    /// Within each group of equal keys, pairs the files whose paths are most alike.
    fn likeliest_pairs<K: Hash + Eq>(
        &self,
        key: impl Fn(&'a Difference) -> Option<K>,
    ) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for [removed, added] in self.groups(key) {
            if removed.len() * added.len() > MAX_PAIRS_RANKED {
                pairs.extend(removed.into_iter().zip(added));
                continue;
            }
            let all = removed.iter().flat_map(|&from| added.iter().map(move |&to| (from, to)));
            let likeness = |(from, to): Pair| {
                let (from, to) = (self.changes[from].path.bytes(), self.changes[to].path.bytes());
                let start = from.clone().zip(to.clone()).take_while(|(a, b)| a == b).count();
                (from.rev().zip(to.rev()).take_while(|(a, b)| a == b).count(), start)
            };
            pairs.extend(best_first(all.map(|pair| (likeness(pair), pair)).collect()));
        }
        pairs
    }

    /// The unpaired removals and additions that share a key, where there are both.
    fn groups<K: Hash + Eq>(
        &self,
        key: impl Fn(&'a Difference) -> Option<K>,
    ) -> Vec<[Vec<usize>; 2]> {
        let mut groups: HashMap<K, [Vec<usize>; 2]> = HashMap::default();
        for (position, change) in self.changes.iter().enumerate() {
            if !self.taken[position]
                && change.old.is_some() != change.new.is_some()
                && let Some(key) = key(change)
            {
                groups.entry(key).or_default()[usize::from(change.new.is_some())].push(position);
            }
        }
        groups.into_values().filter(|sides| sides.iter().all(|side| !side.is_empty())).collect()
    }

    /// What is left of the two paths without the trailing folders and name that they share.
    fn move_of(&self, (removed, added): Pair) -> (&'a str, &'a str) {
        let (mut from, mut to) = (&*self.changes[removed].path, &*self.changes[added].path);
        while !from.is_empty() && split(from).1 == split(to).1 {
            (from, to) = (split(from).0, split(to).0);
        }
        (from, to)
    }

    fn lines(&self, objects: &mut Objects, position: usize) -> Result<Result<Lines, Skip>> {
        let change = &self.changes[position];
        let blob: Id = change.old.or(change.new).unwrap_or_default();
        Ok(objects.blob(blob, MAX_COMPARED_BYTES)?.map(Lines::of))
    }

    fn accept(&mut self, (removed, added): Pair) {
        (self.taken[removed], self.taken[added]) = (true, true);
        self.pairs.push((removed, added));
    }
}

/// Takes pairs from the best score down, each file at most once.
fn best_first<S: Ord + Copy>(mut scored: Vec<(S, Pair)>) -> Vec<Pair> {
    scored.sort_unstable_by_key(|&(score, pair)| (Reverse(score), pair));
    let mut used = foldhash::HashSet::default();
    let is_free = |&(from, to): &Pair| {
        !used.contains(&from) && !used.contains(&to) && used.insert(from) && used.insert(to)
    };
    scored.into_iter().map(|(_, pair)| pair).filter(is_free).collect()
}

/// The hash and length of each of a file's lines, without indentation, sorted.
#[derive(Default)]
struct Lines {
    sorted: Vec<(u64, usize)>,
    bytes: usize,
}

impl Lines {
    fn of(content: &[u8]) -> Self {
        use gix::bstr::ByteSlice;
        let lines = content.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
        let mut sorted: Vec<_> = lines.map(|line| (xxh3_64(line), line.len())).collect();
        sorted.sort_unstable();
        Self { bytes: sorted.iter().map(|(_, length)| length).sum(), sorted }
    }
}

/// The share of the larger file that is in lines which both have.
fn shared_percent(old: &Lines, new: &Lines) -> usize {
    let mut theirs = new.sorted.iter().peekable();
    let shared = old.sorted.iter().filter(|line| {
        while theirs.next_if(|other| other < line).is_some() {}
        theirs.next_if_eq(line).is_some()
    });
    100 * shared.map(|(_, length)| length).sum::<usize>() / old.bytes.max(new.bytes).max(1)
}
