//! A worker's share of one round, as a small problem of its own.

use rand::Rng;

use super::claims::WordSet;
use super::memory::prefetch;
use super::pool::Piece;
use crate::corpus::Word;

const NOISE_POWER: f64 = 0.75;
/// The output vector of a word that is kept this often in an epoch moves at the rate itself.
const PLAIN_PACE_COUNT: f64 = 500.0;
const HIGHEST_PACE: f64 = 4.0;

/// How one word is sampled, and how fast it learns.
#[derive(Clone, Copy)]
pub(super) struct Odds {
    /// An occurrence is kept if a random number is at most this.
    keep: u32,
    /// The weight as noise that each kept occurrence brings.
    pub(super) noise: f32,
    /// What the rate of its output vector is multiplied by. As in AdaGrad it falls with the root of
    /// the number of updates, so that common words jitter less and rare ones get further.
    pub(super) pace: f32,
}

impl Odds {
    pub(super) fn of_each(words: &[Word], sample: f64) -> Vec<Self> {
        let threshold = sample * words.iter().map(|word| word.occurrences).sum::<u64>() as f64;
        let odds = |word: &Word| {
            let count = word.occurrences.max(1) as f64;
            let ratio = threshold / count;
            let keep = if sample > 0.0 { (ratio.sqrt() + ratio).clamp(1e-9, 1.0) } else { 1.0 };
            let noise = count.powf(NOISE_POWER) / (count * keep);
            let pace =
                (PLAIN_PACE_COUNT / (word.count.max(1) as f64 * keep)).sqrt().min(HIGHEST_PACE);
            Self {
                keep: (keep * f64::from(u32::MAX)) as u32,
                noise: noise as f32,
                pace: pace as f32,
            }
        };
        words.iter().map(odds).collect()
    }
}

/// The text of a shard, renumbered to slots: positions in the list of its own words. It
/// is aligned to share no cache line with the next shard.
#[repr(align(128))]
pub(super) struct Shard {
    /// The word in each slot, rising.
    pub(super) words: Vec<u32>,
    /// The same words.
    pub(super) set: WordSet,
    /// How often each slot occurs in each of the [`halves`](Self::halves).
    pub(super) occurrences: [Vec<u32>; 2],
    pub(super) text: Vec<u32>,
    /// Ranges of `text`.
    pub(super) pieces: Vec<Piece>,
    slot_of_word: Vec<u32>,
}

impl Shard {
    pub(super) fn new(vocabulary: usize) -> Self {
        Self {
            words: Vec::new(),
            set: WordSet::new(vocabulary),
            occurrences: Default::default(),
            text: Vec::new(),
            pieces: Vec::new(),
            slot_of_word: vec![0; vocabulary],
        }
    }

    /// Takes on `pieces` of `pool`.
    pub(super) fn prepare(
        &mut self,
        pool: &[u32],
        pieces: &[Piece],
        odds: &[Odds],
        random: &mut impl Rng,
    ) {
        self.text.resize(pieces.iter().map(|piece| piece.reach.len()).sum(), 0);
        self.pieces.clear();
        let (text, mut end) = (self.text.as_mut_slice(), 0);
        // No branch: the processor could not predict it.
        let mut subsample = |words: &[u32]| {
            for &word in words {
                text[end] = word;
                end += usize::from(random.next_u32() <= odds[word as usize].keep);
            }
            end
        };
        let mut start = 0;
        for (index, Piece { centres, reach }) in pieces.iter().enumerate() {
            if let Some(coming) = pieces.get(index + 2) {
                prefetch(&pool[coming.reach.clone()]);
            }
            let first = subsample(&pool[reach.start..centres.start]);
            let last = subsample(&pool[centres.clone()]);
            let end = subsample(&pool[centres.end..reach.end]);
            if end - start > 1 {
                self.pieces.push(Piece { centres: first..last, reach: start..end });
            }
            start = end;
        }
        self.text.truncate(start);
        self.renumber();
    }

    /// Its pieces, in two lists of about equal length.
    pub(super) fn halves(&self) -> [&[Piece]; 2] {
        self.pieces.split_at(self.pieces.len() / 2).into()
    }

    fn renumber(&mut self) {
        self.set.assign(&self.text);
        self.words.clear();
        self.set.for_each(|word| {
            self.slot_of_word[word as usize] = self.words.len() as u32;
            self.words.push(word);
        });
        let middle = self.halves()[1].first().map_or(0, |piece| piece.reach.start);
        let halves: [_; 2] = self.text.split_at_mut(middle).into();
        for (text, occurrences) in halves.into_iter().zip(&mut self.occurrences) {
            occurrences.clear();
            occurrences.resize(self.words.len(), 0);
            for word in text {
                *word = self.slot_of_word[*word as usize];
                occurrences[*word as usize] += 1;
            }
        }
    }
}
