//! The workers, and one round of their work.
//!
//! Copying a row and merging it costs as much as training several words, so few rows may be copied
//! in a round. Nearly every shard holds the commonest words, the *head*: their copies last for many
//! rounds. Rounds are short, so that two shards seldom hold the same rarer word.

use std::collections::TryReserveError;

use rayon::prelude::*;

use super::abreast::abreast;
use super::claims::{WordSet, lend};
use super::copies::Copies;
use super::generator;
use super::merge::merge;
use super::pool::Piece;
use super::shard::{Odds, Shard};
use super::table::Table;
use super::window::{Loss, Slider};
use super::worker::Worker;
use crate::Settings;
use crate::corpus::Word;

/// How far one pair pulls a row towards its optimum, for each unit of the rate.
const PULL: f32 = 0.3;

/// The text of a round, and how to train on it.
pub(super) struct Round<'a> {
    pub(super) words: &'a [u32],
    /// For each worker, ranges of `words`.
    pub(super) shards: &'a [&'a [Piece]],
    pub(super) rate: f32,
    pub(super) seed: u64,
}

pub(super) struct Team {
    workers: Vec<Worker>,
    shards: Vec<Shard>,
    /// How many words the head has.
    head: u32,
    overlap: WordSet,
    odds: Vec<Odds>,
    slider: Slider,
    window: usize,
    /// The rate of the last round.
    rate: f32,
}

impl Team {
    pub(super) fn new(workers: usize, head: u32, words: &[Word], settings: &Settings) -> Self {
        let &Settings { dimension, window, negative, sample, .. } = settings;
        Self {
            workers: (0..workers).map(|_| Worker::new(head, dimension)).collect(),
            shards: (0..workers).map(|_| Shard::new(words.len())).collect(),
            head,
            overlap: WordSet::new(words.len()),
            odds: Odds::of_each(words, sample),
            slider: Slider::new(window, negative),
            window,
            rate: settings.rate,
        }
    }

    /// Trains a round. Its work on the head stays with the workers until [`Self::merge_head`].
    pub(super) fn train(
        &mut self,
        matrices: &mut [Table; 2],
        Round { words, shards, rate, seed }: Round<'_>,
    ) -> Result<Loss, TryReserveError> {
        let prepare = |(index, (shard, pieces)): (usize, (&mut Shard, &&[Piece]))| {
            let mut random = generator(&[seed, index as u64]);
            shard.prepare(words, pieces, &self.odds, &mut random);
            random
        };
        let randoms = abreast(self.shards.par_iter_mut().zip(shards).enumerate(), prepare);

        let sets: Vec<_> = self.shards.iter().map(|shard| &shard.set).collect();
        let leases = lend(matrices, &sets, self.head, &mut self.overlap);
        let work = (&mut self.workers, &self.shards, leases, randoms);
        let losses = abreast(work, |(worker, shard, lease, mut random)| {
            worker.train(shard, &lease, (&self.slider, rate), &self.odds, &mut random)
        });
        let mut total = Loss::default();
        for loss in losses {
            total += loss?;
        }
        self.rate = rate;
        self.merge(matrices, |worker| &worker.tail);
        Ok(total)
    }

    /// Leaves all the work so far in `matrices`.
    pub(super) fn merge_head(&mut self, matrices: &mut [Table; 2]) {
        self.merge(matrices, |worker| &worker.head);
        self.workers.iter_mut().for_each(|worker| worker.head.vacate());
    }

    fn merge(&self, matrices: &mut [Table; 2], copies: fn(&Worker) -> &Copies) {
        let pull = PULL * self.rate * (self.window + 1) as f32;
        let pulls = |word: u32| [pull, pull * self.odds[word as usize].pace];
        merge(matrices, &self.workers.iter().map(copies).collect::<Vec<_>>(), pulls);
    }
}

#[cfg(test)]
mod tests;
