use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU64, Ordering};

use bugsift_core::stored::StringTable;
use bugsift_core::{Interner, Progress, Result};
use foldhash::HashMap;
use rayon::prelude::*;

use super::diff::{Difference, diff_trees};
use super::renames::find_renames;
use super::{BOUNDARY, ChangeRow, CommitRow, History, INCOMPLETE, NO_PATH, Origin};
use crate::objects::{Objects, RawCommit};
use crate::{Id, Repository};

/// A thread takes long runs of commits, since neighbours share most of their trees and deltas.
const MIN_COMMITS_IN_A_RUN: usize = 512;
/// Several, because late commits have larger trees than early ones and take longer.
const RUNS_PER_THREAD: usize = 8;

/// What [`History::update`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Update {
    /// How many commits it read. They have the highest numbers.
    pub added: usize,
    /// Whether it started afresh, so that earlier numbers of commits and paths mean nothing now.
    /// That happens when a shallow clone's depth has changed, or for another subfolder.
    pub rebuilt: bool,
}

struct NewCommit {
    id: Id,
    raw: RawCommit,
    is_boundary: bool,
}

impl History {
    /// Adds the ancestors of `tips` that it lacks. After an error it is as it was.
    pub fn update(
        &mut self,
        repository: &Repository,
        tips: &[Id],
        progress: &Progress,
    ) -> Result<Update> {
        if tips.is_empty() && !repository.is_git() {
            return Ok(Update::default());
        }
        let git = repository.git()?;
        let mut objects = Objects::new(&git.store);
        let origin = Origin { prefix: git.prefix.clone(), id_bytes: objects.id_bytes() };
        let shallow = repository.shallow_boundary()?;
        let rebuilt =
            !self.is_empty() && (self.origin != origin || !self.ends_at(&shallow, &mut objects)?);
        let fresh = Self::default();
        let known = if rebuilt { &fresh } else { &*self };

        let commits = known.read_new(&mut objects, tips, &shallow, progress)?;
        if commits.is_empty() && !rebuilt {
            return Ok(Update::default());
        }
        drop(objects);
        let differences = diff_all(repository, &commits, progress)?;
        *self = known.extended(origin, &commits, differences)?;
        Ok(Update { added: commits.len(), rebuilt })
    }

    /// Whether the clone is still cut off exactly where it was when these commits were read.
    fn ends_at(&self, shallow: &[Id], objects: &mut Objects) -> Result<bool> {
        let rows = self.commits.all()?.iter();
        for row in rows.filter(|row| row.flags & BOUNDARY != 0) {
            if shallow.binary_search(&row.id).is_err() {
                let parents = objects.commit(row.id)?.map(|raw| raw.parents).unwrap_or_default();
                if has_all(objects, &parents)? {
                    return Ok(false);
                }
            }
        }
        Ok(shallow.iter().all(|&id| self.find(id).is_none_or(|commit| commit.is_boundary())))
    }

    /// The commits that lead to `tips` and are not held yet, parents first.
    fn read_new(
        &self,
        objects: &mut Objects,
        tips: &[Id],
        shallow: &[Id],
        progress: &Progress,
    ) -> Result<Vec<NewCommit>> {
        let mut found: HashMap<Id, RawCommit> = HashMap::default();
        // Newest first, which is the order that they are packed in.
        let mut queue = BinaryHeap::new();
        for &tip in tips.iter().filter(|&&tip| self.find(tip).is_none()) {
            let raw = objects.named_commit(tip)?;
            queue.push((raw.committed, tip));
            found.insert(tip, raw);
        }
        let mut boundary = foldhash::HashSet::default();
        while let Some((_, id)) = queue.pop() {
            progress.report("reading commits", found.len() as u64, None)?;
            if shallow.binary_search(&id).is_ok() {
                boundary.insert(id);
                continue;
            }
            for parent in found[&id].parents.clone() {
                if found.contains_key(&parent) || self.find(parent).is_some() {
                    continue;
                }
                match objects.commit(parent)? {
                    Some(raw) => {
                        queue.push((raw.committed, parent));
                        found.insert(parent, raw);
                    }
                    None => _ = boundary.insert(id),
                }
            }
        }
        Ok(parents_first(found, |id| boundary.contains(&id)))
    }

    fn extended(
        &self,
        origin: Origin,
        new: &[NewCommit],
        differences: Vec<Option<Vec<Difference>>>,
    ) -> Result<Self> {
        let mut commits = self.commits.all()?.to_vec();
        let mut parents = self.parents.all()?.to_vec();
        let mut changes = self.changes.all()?.to_vec();
        let mut blobs = self.blobs.all()?.to_vec();
        let mut paths: Interner = self.paths.strings().iter().collect::<Result<_>>()?;
        let numbers: HashMap<Id, u32> = new.iter().map(|c| c.id).zip(self.len() as u32..).collect();
        let number_of =
            |id: &Id| numbers.get(id).copied().or_else(|| Some(self.find(*id)?.number()));

        for (NewCommit { id, raw, is_boundary }, differences) in new.iter().zip(differences) {
            let (first_parent, first_change) = (parents.len(), changes.len());
            parents.extend(raw.parents.iter().filter_map(number_of));
            for Difference { path, renamed_from, old, new } in differences.iter().flatten() {
                let earlier = renamed_from.as_ref().unwrap_or(path);
                changes.push(ChangeRow {
                    old: old.map_or(NO_PATH, |_| paths.intern(earlier)),
                    new: new.map_or(NO_PATH, |_| paths.intern(path)),
                });
                for blob in [old, new] {
                    blobs.extend_from_slice(&blob.unwrap_or_default().padded()[..origin.id_bytes]);
                }
            }
            let after_parents = parents[first_parent..].iter();
            let after_parents =
                after_parents.map(|&p| commits[p as usize].sequence.saturating_add(1));
            commits.push(CommitRow {
                id: *id,
                committed: raw.committed,
                authored: raw.authored,
                sequence: after_parents.fold(raw.committed, i64::max),
                parents: [first_parent as u32, parents.len() as u32],
                changes: [first_change as u32, changes.len() as u32],
                flags: (u64::from(*is_boundary) * BOUNDARY)
                    | (u64::from(differences.is_none()) * INCOMPLETE),
            });
        }

        let mut by_id: Vec<u32> = (0..commits.len() as u32).collect();
        let mut by_sequence = by_id.clone();
        by_id.sort_unstable_by_key(|&number| &commits[number as usize].id);
        by_sequence.sort_by_key(|&n| (commits[n as usize].sequence, &commits[n as usize].id));
        let messages = self.messages.iter().chain(new.iter().map(|c| Ok(c.raw.message.as_str())));
        Ok(Self {
            origin,
            commits: commits.into(),
            parents: parents.into(),
            changes: changes.into(),
            blobs: blobs.into(),
            messages: messages.collect::<Result<_>>()?,
            paths: StringTable::new(paths.iter().collect())?,
            by_id: by_id.into(),
            by_sequence: by_sequence.into(),
        })
    }
}

fn has_all(objects: &mut Objects, commits: &[Id]) -> Result<bool> {
    commits.iter().try_fold(true, |all, &id| Ok(all && objects.commit(id)?.is_some()))
}

/// Orders commits by time, except that each follows its parents.
fn parents_first(
    mut found: HashMap<Id, RawCommit>,
    is_boundary: impl Fn(Id) -> bool,
) -> Vec<NewCommit> {
    let mut by_time: Vec<(i64, Id)> = found.iter().map(|(&id, raw)| (raw.committed, id)).collect();
    by_time.sort_unstable();
    let mut ordered = Vec::with_capacity(found.len());
    let mut waiting: Vec<NewCommit> = Vec::new();
    let take = |found: &mut HashMap<Id, RawCommit>, id: Id| {
        let (mut raw, is_boundary) = (found.remove(&id)?, is_boundary(id));
        if is_boundary {
            raw.parents.clear();
        }
        Some(NewCommit { id, raw, is_boundary })
    };
    for (_, id) in by_time {
        waiting.extend(take(&mut found, id));
        while let Some(commit) = waiting.last() {
            match commit.raw.parents.iter().find_map(|&parent| take(&mut found, parent)) {
                Some(parent) => waiting.push(parent),
                None => ordered.extend(waiting.pop()),
            }
        }
    }
    ordered
}

/// What each commit changed; `None` where the clone lacks the trees to tell.
fn diff_all(
    repository: &Repository,
    commits: &[NewCommit],
    progress: &Progress,
) -> Result<Vec<Option<Vec<Difference>>>> {
    let git = repository.git()?;
    let trees: HashMap<Id, Id> =
        commits.iter().map(|commit| (commit.id, commit.raw.tree)).collect();
    let done = AtomicU64::new(0);
    let diff = |objects: &mut Objects, commit: &NewCommit| {
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        progress.report("comparing commits", done, Some(commits.len() as u64))?;
        let old = match commit.raw.parents[..] {
            [] if !commit.is_boundary => objects.empty_tree(),
            [parent] => match trees.get(&parent) {
                Some(&tree) => tree,
                None => objects.named_commit(parent)?.tree,
            },
            _ => return Ok(Some(Vec::new())),
        };
        let mut differences = diff_trees(objects, old, commit.raw.tree, &git.prefix)?;
        if let Some(differences) = &mut differences {
            find_renames(objects, differences)?;
        }
        Ok(differences)
    };
    let run = commits
        .len()
        .div_ceil(RUNS_PER_THREAD * rayon::current_num_threads())
        .max(MIN_COMMITS_IN_A_RUN);
    let runs = commits.par_chunks(run).with_max_len(1).map(|commits| {
        let mut objects = Objects::new(&git.store);
        // Newest first, because packs store old trees as deltas against new ones.
        let newest_first = commits.iter().rev().map(|commit| diff(&mut objects, commit));
        newest_first.collect::<Result<Vec<_>>>()
    });
    Ok(runs
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flat_map(|run| run.into_iter().rev())
        .collect())
}
