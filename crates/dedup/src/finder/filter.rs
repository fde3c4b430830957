//! Which reports a search or a scan may list.

use bugsift_core::{Error, Result, Timestamp};
use foldhash::HashMap;
use parking_lot::RwLock;

use super::Duplicate;
use crate::corpus::Corpus;
use crate::learned::Admits;
use crate::sketch::label_hash;

const LISTED_MEMBERS: usize = 20;

/// Which reports may be listed. The default admits all.
///
/// A bucket is listed if any of its reports passes, under its master if that does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// If there are any, a report must have one of these statuses. Case is ignored.
    ///
    /// A status also matches by its first words, so that its resolution can be left out: `closed`
    /// matches `closed completed`.
    pub statuses: Vec<String>,
    /// A report must have all of these tags. Case is ignored.
    pub tags: Vec<String>,
    /// A report must have been filed at this time or later.
    pub since: Option<Timestamp>,
    /// A report must have been filed before this time.
    pub until: Option<Timestamp>,
}

/// A [`Filter`] over one corpus.
pub(super) struct Sieve<'a> {
    corpus: &'a Corpus,
    filter: &'a Filter,
    /// Whether each status met so far passes, by its hash.
    statuses: RwLock<HashMap<u32, bool>>,
    tags: Vec<u32>,
}

impl<'a> Sieve<'a> {
    pub(super) fn new(corpus: &'a Corpus, filter: &'a Filter) -> Result<Self> {
        if let Some((since, until)) = filter.since.zip(filter.until).filter(|(a, b)| a >= b) {
            return Err(Error::input(format!("`since` ({since}) is not before `until` ({until})")));
        }
        let tags = filter.tags.iter().map(|tag| label_hash(tag)).collect();
        Ok(Self { corpus, filter, statuses: RwLock::default(), tags })
    }

    pub(super) fn passes(&self, position: usize) -> Result<bool> {
        let Filter { statuses, since, until, .. } = self.filter;
        if since.is_some() || until.is_some() {
            let [since, until] = [since, until].map(|time| time.map(Timestamp::as_second));
            let period = since.unwrap_or(i64::MIN)..until.unwrap_or(i64::MAX);
            if !self.corpus.created(position)?.is_some_and(|created| period.contains(&created)) {
                return Ok(false);
            }
        }
        if statuses.is_empty() && self.tags.is_empty() {
            return Ok(true);
        }
        let sketch = self.corpus.sketch(position)?;
        Ok(self.tags.iter().all(|tag| sketch.tags.contains(tag))
            && (statuses.is_empty() || self.status_passes(position, sketch.status)?))
    }

    /// Only the first report with each status is read.
    fn status_passes(&self, position: usize, hash: u32) -> Result<bool> {
        if let Some(&passes) = self.statuses.read().get(&hash) {
            return Ok(passes);
        }
        let status = self.corpus.member(position)?.status.unwrap_or_default();
        let passes = self.filter.statuses.iter().any(|wanted| starts_with_words(&status, wanted));
        self.statuses.write().insert(hash, passes);
        Ok(passes)
    }

    /// Whether a report of its bucket passes.
    pub(super) fn admits(&self, position: usize) -> Result<bool> {
        match self.corpus.linked_bucket(position, self.corpus.len())? {
            Some(bucket) => Ok(self.listed(&bucket)?.is_some()),
            None => self.passes(position),
        }
    }

    /// `admits`, unless every report would pass.
    pub(super) fn unless_open<'b>(&self, admits: Admits<'b>) -> Option<Admits<'b>> {
        (*self.filter != Filter::default()).then_some(admits)
    }

    /// The first of a bucket's `members` that passes.
    pub(super) fn listed(&self, members: &[usize]) -> Result<Option<usize>> {
        for &member in members {
            if self.passes(member)? {
                return Ok(Some(member));
            }
        }
        Ok(None)
    }

    /// A result for the bucket of `members`, with no words or reasons yet.
    pub(super) fn result(&self, members: &[usize], score: f32) -> Result<Option<Duplicate>> {
        let Some(listed) = self.listed(members)? else { return Ok(None) };
        let others = members.iter().filter(|&&member| member != listed).take(LISTED_MEMBERS);
        let others = others.map(|&member| self.corpus.member(member));
        Ok(Some(Duplicate {
            report: self.corpus.member(listed)?,
            score,
            probability: None,
            likely: false,
            similar_text: false,
            words: Vec::new(),
            size: members.len(),
            members: others.collect::<Result<_>>()?,
            reasons: Vec::new(),
        }))
    }
}

fn starts_with_words(text: &str, words: &str) -> bool {
    let [text, words] = [text, words].map(|it| it.trim().to_lowercase());
    !words.is_empty()
        && text.strip_prefix(&words).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}
