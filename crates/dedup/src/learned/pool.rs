//! The first stage: BM25F over the query's most telling terms proposes a few hundred buckets.

use std::ops::Range;

use bugsift_core::Result;
use bugsift_index::QueryTerm;
use bugsift_retrieve::Bm25Model;
use foldhash::HashSet;

use super::asked::Word;
use crate::corpus::{Corpus, Horizon};

/// The search reads the postings of at most this many terms. It passes over those that would take it
/// past so many postings, or in a large tracker so many for each report.
const MOST_TERMS: usize = 40;
const POSTINGS: f32 = 7_000.0;
const POSTINGS_A_REPORT: f32 = 0.4;
/// What a report loses of a search score whose best is 1, each time that its age doubles.
const FADING: f32 = 0.04;
/// How many reports of a bucket are compared, besides the one nearest in time.
const COMPARED_MEMBERS: usize = 4;
/// This many neighbouring reports are passed over together if none of them scores well.
const BLOCK: usize = 16;

/// Says whether the report at a position may be a result.
pub(crate) type Admits<'a> = &'a (dyn Fn(usize) -> Result<bool> + Sync);

/// Which results a caller wants.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub(crate) top: usize,
    /// By default, all.
    pub(crate) admits: Option<Admits<'a>>,
}

impl Wanted<'_> {
    pub(crate) fn best(top: usize) -> Self {
        Self { top, admits: None }
    }
}

/// The buckets that one query considers.
pub(super) struct Pool {
    pub(super) candidates: Vec<Candidate>,
    /// So many of the first candidates were asked for by name, and are compared whatever they score.
    pub(super) named: usize,
    /// So many of the first are there however few results are wanted.
    pub(super) usual: usize,
    /// What the candidates' ranges refer to.
    positions: Vec<usize>,
    /// The BM25F score of each report that the query may see, and one over the best.
    scores: Vec<f32>,
    scale: f32,
}

pub(super) struct Candidate {
    members: Range<usize>,
    compared: Range<usize>,
}

impl Pool {
    /// The buckets of the reports at `named` and of about `matches` best matches, and then of as
    /// many more as are wanted.
    pub(super) fn gather(
        corpus: &Corpus,
        scores: Vec<f32>,
        named: &[usize],
        matches: usize,
        horizon: Horizon,
        wanted: Wanted<'_>,
    ) -> Result<Self> {
        let maxima = block_maxima(&scores);
        let best = maxima.iter().copied().fold(0.0, f32::max);
        let scale = if best > 0.0 { best.recip() } else { 1.0 };
        let (candidates, positions) =
            (Vec::with_capacity(matches), Vec::with_capacity(2 * matches));
        let mut pool = Self { candidates, named: 0, usual: 0, positions, scores, scale };

        let mut masters = HashSet::default();
        let mut add = |pool: &mut Self, position: usize| -> Result<()> {
            let is_visible = position < horizon.end && Some(position) != horizon.own;
            if is_visible && wanted.admits.map_or(Ok(true), |admits| admits(position))? {
                pool.add(corpus, position, horizon, &mut masters)?;
            }
            Ok(())
        };
        named.iter().try_for_each(|&position| add(&mut pool, position))?;
        pool.named = pool.candidates.len();

        // Buckets and filters thin the matches, so go deeper until there are enough.
        let (mut done, mut depth) = (0, matches);
        let mut fill = |pool: &mut Self, enough: usize, room: usize| -> Result<()> {
            while pool.candidates.len() < enough && done < horizon.end {
                for position in pool.strongest(&maxima, done..depth, horizon) {
                    if pool.candidates.len() >= room {
                        break;
                    }
                    if !named.contains(&position) {
                        add(pool, position)?;
                    }
                    done += 1;
                }
                depth = depth.saturating_mul(4);
            }
            Ok(())
        };
        let room = pool.named + matches;
        fill(&mut pool, matches / 2, room)?;
        pool.usual = pool.candidates.len();
        fill(&mut pool, wanted.top, wanted.top)?;
        Ok(pool)
    }

    /// A candidate's reports, the master first. The query's own report is not among them.
    pub(super) fn members(&self, candidate: &Candidate) -> &[usize] {
        &self.positions[candidate.members.clone()]
    }

    /// Those of its reports that are worth comparing.
    pub(super) fn compared(&self, candidate: &Candidate) -> &[usize] {
        &self.positions[candidate.compared.clone()]
    }

    /// A report's search score, over the best.
    pub(super) fn score(&self, position: usize) -> f32 {
        self.scores[position] * self.scale
    }

    fn add(
        &mut self,
        corpus: &Corpus,
        position: usize,
        horizon: Horizon,
        masters: &mut HashSet<usize>,
    ) -> Result<()> {
        let start = self.positions.len();
        match corpus.linked_bucket(position, horizon.end)? {
            None => self.positions.push(position),
            Some(bucket) if masters.insert(bucket[0]) => {
                self.positions.extend(bucket.iter().filter(|&&it| Some(it) != horizon.own));
            }
            Some(_) => return Ok(()),
        }
        let members = start..self.positions.len();
        let mut compared = members.clone();
        if members.len() > COMPARED_MEMBERS + 1 {
            // The master has the votes, and the nearest in time has the recency.
            self.positions.extend_from_within(members.clone());
            let others = &mut self.positions[members.end + 1..];
            let by_score =
                |&a: &usize, &b: &usize| self.scores[b].total_cmp(&self.scores[a]).then(b.cmp(&a));
            others.select_nth_unstable_by(COMPARED_MEMBERS - 1, by_score);
            let rest = self.positions.drain(members.end + COMPARED_MEMBERS..);
            let nearest = rest.min_by_key(|&it| (it.abs_diff(horizon.place), it));
            self.positions.extend(nearest);
            compared = members.end..self.positions.len();
        }
        self.candidates.push(Candidate { members, compared });
        Ok(())
    }

    /// The reports at these `ranks` by the sum of score and recency; of equals the newest is first.
    /// The first ranks are all wanted, and come in no stated order.
    fn strongest(
        &self,
        maxima: &[f32],
        ranks: Range<usize>,
        horizon: Horizon,
    ) -> impl Iterator<Item = usize> + use<> {
        let count = ranks.end;
        let (own_block, scale) = (horizon.place / BLOCK, self.scale);
        // A float's bits are nearly its logarithm. The sum stays positive, so its bits sort as it does.
        let lift = |block: usize| {
            let distance = (block.abs_diff(own_block) as i32).max(1) as f32;
            FADING * (160.0 - distance.to_bits() as i32 as f32 / (1 << 23) as f32)
        };
        let bound = |(block, &most): (usize, &f32)| (most * scale + lift(block)).to_bits();
        let bounds: Vec<u32> = maxima.iter().enumerate().map(bound).collect();
        let floor = match bounds.len().checked_sub(count) {
            Some(nth) => *bounds.clone().select_nth_unstable(nth).1,
            None => 0,
        };

        let mut keys: Vec<u64> = Vec::with_capacity(4 * count.min(bounds.len()) + BLOCK);
        for (block, scores) in self.scores.chunks(BLOCK).enumerate() {
            if bounds[block] < floor {
                continue;
            }
            // Which pass is unpredictable, so this writes every key and advances past those that do.
            let (lift, mut passed, mut length) = (lift(block), [0; BLOCK], 0);
            for (position, score) in (block * BLOCK..).zip(scores) {
                let bits = (score * scale + lift).to_bits();
                passed[length % BLOCK] = !(u64::from(bits) << 32 | position as u64);
                length += usize::from(bits >= floor);
            }
            let start = keys.len();
            keys.extend(passed);
            keys.truncate(start + length);
        }
        if count < keys.len() {
            keys.select_nth_unstable(count);
            keys.truncate(count);
        }
        if ranks.start > 0 {
            keys.sort_unstable();
        }
        keys.into_iter().skip(ranks.start).map(|key| !key as u32 as usize)
    }
}

/// The BM25F score of each report that the query may see. `words` are weightiest first.
pub(super) fn search(
    bm25: &Bm25Model,
    words: &[Word],
    reports: usize,
    horizon: Horizon,
) -> Result<Vec<f32>> {
    let budget = POSTINGS.max(POSTINGS_A_REPORT * reports as f32);
    let (mut terms, mut postings) = (Vec::with_capacity(MOST_TERMS), 0.0);
    for (word, term) in words.iter().filter_map(|word| Some((word, word.term?))) {
        let expected = reports as f32 * (-word.used.rarity).exp();
        if terms.is_empty() || (terms.len() < MOST_TERMS && postings + expected <= budget) {
            postings += expected;
            terms.push(QueryTerm { term, weight: word.used.frequency() });
        }
    }
    let mut scores = bm25.score_terms(&terms)?;
    scores.truncate(horizon.end);
    if let Some(own) = horizon.own {
        scores[own] = 0.0;
    }
    Ok(scores)
}

fn block_maxima(scores: &[f32]) -> Vec<f32> {
    // Unlike `f32::max`, this is one instruction.
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let (blocks, rest) = scores.as_chunks::<BLOCK>();
    let of_block = |block: &[f32; BLOCK]| {
        let quarters = block.as_chunks::<4>().0.iter();
        let [a, b, c, d] = quarters
            .fold([0.0; 4], |most, next| std::array::from_fn(|it| larger(most[it], next[it])));
        larger(larger(a, c), larger(b, d))
    };
    blocks.iter().map(of_block).chain(rest.iter().copied().reduce(larger)).collect()
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn passing_over_blocks_loses_no_strong_report() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for end in [0, 1, 16, 17, 500, 2_000] {
            let score = |_| f32::from(random.random_range(0..40u8).saturating_sub(25)) / 14.0;
            let scores: Vec<f32> = (0..end).map(score).collect();
            let maxima = block_maxima(&scores);
            let (candidates, positions) = (vec![], vec![]);
            let pool = Pool { candidates, named: 0, usual: 0, positions, scores, scale: 1.0 };
            let horizon = Horizon { end, place: end / 3, own: None, time: 0 };
            let ranked = |ranks| Vec::from_iter(pool.strongest(&maxima, ranks, horizon));
            let all = [ranked(0..1), ranked(1..usize::MAX)].concat();
            assert_eq!(all.len(), end);
            for count in [1, 7, 31, 100] {
                let best = HashSet::from_iter(ranked(0..count));
                assert_eq!(best, all.iter().copied().take(count).collect());
            }
        }
    }
}
