//! Draws the noise words of a shard from the shard itself, so that it needs no other rows.
//!
//! Each occurrence is weighted by its word's chance as noise over its chance as text, which gives
//! word2vec's noise distribution in expectation. Each half of the shard draws from the other half:
//! noise from a word's own sentence would teach it to forget its subject.

use rand::{Rng, RngExt};

use super::pool::Piece;
use super::shard::{Odds, Shard};

/// Steps of the golden ratio around a circle cover it evenly, at less cost than a shuffle.
const GOLDEN_TURN: u32 = 0x9e37_79b9;

/// Each slot of a shard as many times as it is due to be drawn, commonest word first. So the few
/// draws of one step fall evenly on common and rare words.
#[derive(Default)]
pub(super) struct Urn {
    slots: Vec<u32>,
    weights: Vec<f32>,
}

impl Urn {
    /// Fills it from the centres of `pieces`. Returns false if they have none.
    pub(super) fn fill(
        &mut self,
        shard: &Shard,
        pieces: &[Piece],
        odds: &[Odds],
        random: &mut impl Rng,
    ) -> bool {
        /// Enough that even a word with little weight is seldom rounded to nothing.
        const ENTRIES_A_CENTRE: usize = 4;
        self.weights.clear();
        self.weights.resize(shard.words.len(), 0.0);
        let mut size = 0;
        for piece in pieces {
            size += ENTRIES_A_CENTRE * piece.centres.len();
            for &slot in &shard.text[piece.centres.clone()] {
                self.weights[slot as usize] += 1.0;
            }
        }
        let mut total = 0.0;
        for (weight, &word) in self.weights.iter_mut().zip(&shard.words) {
            *weight *= odds[word as usize].noise;
            total += f64::from(*weight);
        }

        // Marking where each slot starts and then carrying the marks on takes no branches.
        self.slots.clear();
        self.slots.resize(size + 1, 0);
        let (mut start, entries_a_weight) = (random.random::<f64>(), size as f64 / total);
        for (slot, &weight) in (0..).zip(&self.weights) {
            self.slots[size.min(start as u32 as usize)] = slot;
            start += f64::from(weight) * entries_a_weight;
        }
        self.slots.truncate(size);
        let mut current = 0;
        for slot in &mut self.slots {
            current = current.max(*slot);
            *slot = current;
        }
        size > 0
    }

    /// Replaces `noise` by `count` draws.
    pub(super) fn draw(&self, count: usize, noise: &mut Vec<u32>, random: &mut impl Rng) {
        let mut turn = random.next_u32();
        noise.clear();
        noise.extend((0..count).map(|_| {
            turn = turn.wrapping_add(GOLDEN_TURN);
            self.slots[((u64::from(turn) * self.slots.len() as u64) >> 32) as usize]
        }));
    }
}
