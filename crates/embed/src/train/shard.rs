//! A worker's share of one round, as a small problem of its own.

use rand::Rng;

use super::memory::prefetch;
use super::pool::Piece;
use crate::corpus::Word;

const NOISE_POWER: f64 = 0.75;

/// How one word is sampled.
#[derive(Clone, Copy)]
pub(super) struct Odds {
    /// An occurrence is kept if a random number is at most this.
    keep: u32,
    /// The weight as noise that each kept occurrence brings.
    pub(super) noise: f32,
}

impl Odds {
    pub(super) fn of_each(words: &[Word], sample: f64) -> Vec<Self> {
        let threshold = sample * words.iter().map(|word| word.occurrences).sum::<u64>() as f64;
        let odds = |word: &Word| {
            let count = word.occurrences.max(1) as f64;
            let ratio = threshold / count;
            let keep = if sample > 0.0 { (ratio.sqrt() + ratio).clamp(1e-9, 1.0) } else { 1.0 };
            let noise = count.powf(NOISE_POWER) / (count * keep);
            Self { keep: (keep * f64::from(u32::MAX)) as u32, noise: noise as f32 }
        };
        words.iter().map(odds).collect()
    }
}

/// The text of a shard, renumbered to slots: positions in the list of its own words.
pub(super) struct Shard {
    /// The word in each slot, rising.
    pub(super) words: Vec<u32>,
    /// How often each slot is a centre.
    pub(super) occurrences: Vec<u32>,
    pub(super) text: Vec<u32>,
    /// Ranges of `text`.
    pub(super) pieces: Vec<Piece>,
    /// One bit for each word of the vocabulary, all clear between uses.
    seen: Vec<u64>,
    slot_of_word: Vec<u32>,
}

impl Shard {
    pub(super) fn new(vocabulary: usize) -> Self {
        Self {
            words: Vec::new(),
            occurrences: Vec::new(),
            text: Vec::new(),
            pieces: Vec::new(),
            seen: vec![0; vocabulary.div_ceil(64)],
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
        self.text.clear();
        self.pieces.clear();
        for (index, Piece { centres, reach }) in pieces.iter().enumerate() {
            if let Some(coming) = pieces.get(index + 1) {
                prefetch(&pool[coming.reach.clone()]);
            }
            let start = self.text.len();
            let first = self.subsample(&pool[reach.start..centres.start], odds, random);
            let last = self.subsample(&pool[centres.clone()], odds, random);
            let end = self.subsample(&pool[centres.end..reach.end], odds, random);
            self.pieces.push(Piece { centres: first..last, reach: start..end });
        }
        self.renumber();
    }

    /// Appends the `words` that survive to the text, and returns its new length.
    fn subsample(&mut self, words: &[u32], odds: &[Odds], random: &mut impl Rng) -> usize {
        let mut end = self.text.len();
        self.text.resize(end + words.len(), 0);
        // No branch: the processor could not predict it.
        let text = self.text.as_mut_slice();
        for &word in words {
            text[end] = word;
            end += usize::from(random.next_u32() <= odds[word as usize].keep);
        }
        self.text.truncate(end);
        end
    }

    fn renumber(&mut self) {
        for &word in &self.text {
            self.seen[word as usize / 64] |= 1 << (word % 64);
        }
        self.words.clear();
        for (first, bits) in (0..).step_by(64).zip(&mut self.seen) {
            while *bits != 0 {
                let word = first + bits.trailing_zeros();
                self.slot_of_word[word as usize] = self.words.len() as u32;
                self.words.push(word);
                *bits &= *bits - 1;
            }
        }
        for word in &mut self.text {
            *word = self.slot_of_word[*word as usize];
        }
        self.occurrences.clear();
        self.occurrences.resize(self.words.len(), 0);
        for piece in &self.pieces {
            for &slot in &self.text[piece.centres.clone()] {
                self.occurrences[slot as usize] += 1;
            }
        }
    }
}
