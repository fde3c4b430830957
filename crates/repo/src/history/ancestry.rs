use bugsift_core::{Error, Result, Timestamp};

use super::{ChangeRow, CommitRow, History, NO_PATH, whole};
use crate::Id;

/// The ancestors of one commit, newest first, with the files that each changed under the names
/// that they have at that commit.
///
/// A file that was deleted keeps its last name, so look each path up in the tree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ancestry {
    /// Oldest first: a commit's number and the range of its files.
    commits: Vec<(u32, [u32; 2])>,
    files: Vec<u32>,
}

impl Ancestry {
    /// Each commit's number with the numbers of its files' paths, children before parents.
    pub fn iter(
        &self,
    ) -> impl DoubleEndedIterator<Item = (u32, &[u32])> + ExactSizeIterator + Clone {
        let commits = self.commits.iter().rev();
        commits.map(|&(number, [start, end])| (number, &self.files[start as usize..end as usize]))
    }

    /// How many commits it holds.
    pub fn len(&self) -> usize {
        self.commits.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.commits.is_empty()
    }
}

impl History {
    /// `tip` and its ancestors, without those committed at or after `before`.
    ///
    /// Nothing of those is used, so a file that one of them renamed keeps its earlier name.
    pub fn ancestry(&self, tip: Id, before: Option<Timestamp>) -> Result<Ancestry> {
        let tip = self
            .find(tip)
            .ok_or_else(|| Error::input(format!("the history lacks commit {tip}")))?;
        let reached = self.reachable_from(tip.number());
        let (rows, changes) = (whole(&self.commits), whole(&self.changes));
        let is_early = |row: &CommitRow| {
            before.is_none_or(|t| (row.committed, 0) < (t.as_second(), t.subsec_nanosecond()))
        };
        let mut names = Names::new(self.path_count());
        let mut ancestry = Ancestry::default();
        for &number in whole(&self.by_sequence).iter().filter(|&&number| reached[number as usize]) {
            let row = &rows[number as usize];
            if is_early(row) {
                let start = ancestry.files.len();
                let changes = &changes[row.changes[0] as usize..row.changes[1] as usize];
                ancestry.files.extend(changes.iter().map(|&change| names.follow(change)));
                ancestry.commits.push((number, [start as u32, ancestry.files.len() as u32]));
            }
        }
        for file in &mut ancestry.files {
            *file = names.latest[*file as usize];
        }
        Ok(ancestry)
    }

    /// For each commit, whether it is `tip` or one of its ancestors.
    fn reachable_from(&self, tip: u32) -> Vec<bool> {
        let (rows, parents) = (whole(&self.commits), whole(&self.parents));
        let mut reached = vec![false; rows.len()];
        reached[tip as usize] = true;
        for number in (0..=tip as usize).rev() {
            if reached[number] {
                let [start, end] = rows[number].parents;
                for &parent in &parents[start as usize..end as usize] {
                    reached[parent as usize] = true;
                }
            }
        }
        reached
    }
}

/// Tells files apart from their paths while a history is replayed from its start.
struct Names {
    /// By path, the file that was there last. A renamed file stays at its old path too, because
    /// another branch may still edit it there.
    file_at: Vec<u32>,
    /// By file, its latest path.
    latest: Vec<u32>,
}

impl Names {
    fn new(paths: usize) -> Self {
        Self { file_at: (0..paths as u32).collect(), latest: (0..paths as u32).collect() }
    }

    /// The file that `change` is about.
    fn follow(&mut self, ChangeRow { old, new }: ChangeRow) -> u32 {
        if old == NO_PATH {
            let has_moved_away = self.latest[self.file_at[new as usize] as usize] != new;
            if has_moved_away {
                self.file_at[new as usize] = self.latest.len() as u32;
                self.latest.push(new);
            }
            return self.file_at[new as usize];
        }
        let file = self.file_at[old as usize];
        if new != old && new != NO_PATH {
            self.file_at[new as usize] = file;
            self.latest[file as usize] = new;
        }
        file
    }
}
