use std::collections::TryReserveError;
use std::iter::zip;

use fearless_simd::{Level, dispatch};
use rand::{Rng, RngExt};

use super::claims::Lease;
use super::copies::Copies;
use super::noise::Urn;
use super::shard::{Odds, Shard};
use super::window::{Loss, Pass, Slider, Slot};

/// Trains on one shard at a time. It is aligned to share no cache line with the next worker.
#[repr(align(128))]
pub(super) struct Worker {
    /// Copies of the commonest words, each in the place of its number. They last for many rounds.
    pub(super) head: Copies,
    /// Copies of the other words that it shares in this round.
    pub(super) tail: Copies,
    urn: Urn,
    noise: Vec<u32>,
}

impl Worker {
    pub(super) fn new(head: u32, dimension: usize) -> Self {
        Self {
            head: Copies::new(0..head, dimension),
            tail: Copies::new(0..0, dimension),
            urn: Urn::default(),
            noise: Vec::new(),
        }
    }

    /// Trains the rows of `shard`: its own in place, and copies of the shared ones.
    pub(super) fn train(
        &mut self,
        shard: &Shard,
        lease: &Lease<'_>,
        (slider, rate): (&Slider, f32),
        odds: &[Odds],
        random: &mut impl Rng,
    ) -> Result<Loss, TryReserveError> {
        self.copy_shared(shard, lease)?;
        let (head_words, mut tail_place) = (self.head.words().len(), 0);
        let (head, tail) = (self.head.cells(), self.tail.cells());
        let slot = |&word: &u32| {
            let [input, output] = if (word as usize) < head_words {
                head(word as usize)
            } else if lease.is_shared(word) {
                tail_place += 1;
                tail(tail_place - 1)
            } else {
                lease.own_rows(word)
            };
            Slot { input, output, pace: odds[word as usize].pace }
        };
        let slots: Vec<_> = shard.words.iter().map(slot).collect();

        let mut loss = Loss::default();
        for (half, pieces) in shard.halves().into_iter().enumerate() {
            let mut fill = |half| self.urn.fill(shard, half, odds, random);
            if fill(1 - half) || fill(half) {
                self.urn.draw(slider.noise_needed(pieces), &mut self.noise, random);
                let (text, noise) = (shard.text.as_slice(), self.noise.as_slice());
                let turn = usize::from(random.random::<u8>());
                let pass = Pass { slots: &slots, text, pieces, noise, turn, rate };
                loss += dispatch!(Level::new(), simd => slider.slide(simd, pass));
            }
        }
        Ok(loss)
    }

    fn copy_shared(&mut self, shard: &Shard, lease: &Lease<'_>) -> Result<(), TryReserveError> {
        let (mut head, mut tail) = (Vec::new(), Vec::new());
        self.tail.clear();
        let [one, other] = &shard.occurrences;
        for (&word, (one, other)) in zip(&shard.words, zip(one, other)) {
            if (word as usize) < self.head.words().len() {
                if self.head.count(word as usize, one + other) {
                    head.push((word as usize, lease.shared_rows(word)));
                }
            } else if lease.is_shared(word) {
                let place = self.tail.push(word);
                self.tail.count(place, one + other);
                tail.push((place, lease.shared_rows(word)));
            }
        }
        self.head.fill(&head)?;
        self.tail.fill(&tail)
    }
}
