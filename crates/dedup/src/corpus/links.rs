//! The links between a corpus's reports, and the buckets that they form.

use std::sync::Arc;

use bugsift_core::Result;
use foldhash::HashSet;

use super::Corpus;
use crate::shelf::Shelved;

/// Up to this many reports, noting all links takes about as long as one query.
const MOST_NOTED: usize = 50_000;

impl Corpus {
    /// Notes which reports have links, which spares each query hundreds of look-ups. It is done
    /// again after every write, so a large tracker goes without.
    pub(crate) fn note_links(mut self) -> Result<Self> {
        if self.has_links && self.len() <= MOST_NOTED {
            let mut is_linked = vec![false; self.len()];
            for document in self.view.marked()? {
                let Some(position) = self.snapshot.position_of(document) else { continue };
                for target in self.targets(position)? {
                    (is_linked[position], is_linked[target]) = (true, true);
                }
            }
            self.is_linked = Some(is_linked.into());
        }
        Ok(self)
    }

    /// The positions of the reports that this one is marked a duplicate of.
    pub(crate) fn targets(&self, position: usize) -> Result<Vec<usize>> {
        let targets = self.view.duplicate_of(self.snapshot.document(position)?)?;
        let targets = targets.into_iter().filter_map(|target| self.snapshot.position_of(target));
        Ok(targets.filter(|_| self.has_links).collect())
    }

    /// The reports that are marked duplicates of another one, rising.
    pub(crate) fn marked(&self) -> Result<Vec<usize>> {
        let mut marked = Vec::new();
        for document in self.view.marked()? {
            let Some(position) = self.snapshot.position_of(document) else { continue };
            marked.extend(self.targets(position)?.first().map(|_| position));
        }
        marked.sort_unstable();
        Ok(marked)
    }

    /// The bucket of the report at `position`, by the links among reports before `end`.
    ///
    /// Its master comes first: the oldest that is not marked a duplicate. The rest are oldest first.
    pub(crate) fn bucket(&self, position: usize, end: usize) -> Result<Vec<usize>> {
        Ok(self.linked_bucket(position, end)?.map_or_else(|| vec![position], |it| it.to_vec()))
    }

    /// As [`bucket`](Self::bucket), but `None` for a report that is alone in it.
    #[inline]
    pub(crate) fn linked_bucket(
        &self,
        position: usize,
        end: usize,
    ) -> Result<Option<Shelved<'_, Arc<[usize]>>>> {
        if !self.has_links || self.is_linked.as_ref().is_some_and(|is_linked| !is_linked[position])
        {
            return Ok(None);
        }
        let bucket = match end < self.len() {
            true => Shelved::Made(self.follow_links(position, end)?.into()),
            false => self.whole_bucket(position)?,
        };
        Ok(Some(bucket).filter(|bucket| bucket.len() > 1))
    }

    /// It is found once, and shared by all its members.
    fn whole_bucket(&self, position: usize) -> Result<Shelved<'_, Arc<[usize]>>> {
        self.buckets.get(position, || {
            let bucket = self.follow_links(position, self.len())?;
            for &member in bucket.iter() {
                self.buckets.get(member, || Ok(bucket.clone()))?;
            }
            Ok(bucket)
        })
    }

    fn follow_links(&self, position: usize, end: usize) -> Result<Arc<[usize]>> {
        let (mut members, mut master) = (vec![position], None);
        let (mut seen, mut next) = (HashSet::default(), 0);
        while let Some(&member) = members.get(next) {
            let mut targets = self.targets(member)?;
            targets.retain(|&target| target < end);
            if targets.is_empty() && master.is_none_or(|master| member < master) {
                master = Some(member);
            }
            let duplicates = self.view.duplicates(self.snapshot.document(member)?)?;
            let duplicates = duplicates.iter().filter_map(|&it| self.snapshot.position_of(it));
            let linked =
                duplicates.chain(targets).filter(|&other| other < end && other != position);
            members.extend(linked.filter(|&other| seen.insert(other)));
            next += 1;
        }
        members.sort_unstable_by_key(|&member| (Some(member) != master, member));
        Ok(members.into())
    }

    /// The reports before `position` that share its bucket: the right answers when it was filed.
    pub(crate) fn answers(&self, position: usize) -> Result<Vec<usize>> {
        let mut members = self.bucket(position, position + 1)?;
        members.retain(|&member| member != position);
        Ok(members)
    }

    /// The newest `most` reports that duplicate an earlier one, oldest first.
    ///
    /// A report that an older one was closed in favour of counts too.
    pub(crate) fn newest_duplicates(&self, most: usize) -> Result<Vec<usize>> {
        let mut later = Vec::new();
        for position in self.marked()? {
            let targets = self.targets(position)?.into_iter().filter(|&target| target != position);
            later.extend(targets.map(|target| target.max(position)));
        }
        later.sort_unstable();
        later.dedup();
        Ok(later.split_off(later.len().saturating_sub(most)))
    }
}
