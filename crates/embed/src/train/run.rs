//! The matrices in training, and the rounds that make up an epoch.

use std::ops::RangeInclusive;

use bugsift_core::Progress;
use bugsift_math::Rows;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::memory::prefer_huge_pages;
use super::merge::merge;
use super::pool::{Piece, Pool};
use super::shard::Odds;
use super::window::{Loss, Slider};
use super::worker::Worker;
use crate::corpus::{BLOCK, Corpus};
use crate::{Error, Model, Result, Training};

/// The words that a worker trains on between merges. Longer shards copy fewer rows for each word,
/// until their rows outgrow the cache; shorter ones see each other's work sooner.
const SHARD_WORDS: RangeInclusive<u64> = 12_000..=48_000;
/// The words of all shards together, where the bounds on one shard allow.
const ROUND_WORDS: u64 = 192_000;
/// A lone worker's copies are cheap, so its shard is sized for the cache: words times dimension.
const LONE_SHARD_NUMBERS: u64 = 4_800_000;
/// Shards shrink, and then workers are left out, until an epoch has this many rounds.
const LEAST_ROUNDS: u64 = 8;
const LEAST_POOL_WORDS: usize = 1 << 21;
/// Input vectors start nearly a unit long. From word2vec's far shorter ones all rare words end
/// up alike, since little but the direction that they share is ever added to them.
const STARTING_SPREAD: f32 = 1.6;
/// No useful vector holds a larger number.
const LARGEST_VALUE: f32 = 1e6;

/// How many of `wanted` workers a corpus can keep busy.
pub(super) fn useful_workers(wanted: usize, corpus: &Corpus) -> usize {
    let most = corpus.stream.len() / (LEAST_ROUNDS * SHARD_WORDS.start());
    most.clamp(1, wanted as u64) as usize
}

fn shard_words(workers: usize, dimension: usize, corpus: &Corpus) -> usize {
    let wanted = if workers == 1 { LONE_SHARD_NUMBERS / dimension as u64 } else { ROUND_WORDS };
    let round_words = wanted.min(corpus.stream.len() / LEAST_ROUNDS);
    (round_words / workers as u64).clamp(*SHARD_WORDS.start(), *SHARD_WORDS.end()) as usize
}

pub(super) struct Run {
    pub(super) corpus: Corpus,
    pub(super) training: Training,
    pub(super) inputs: Vec<f32>,
    pub(super) outputs: Vec<f32>,
    odds: Vec<Odds>,
}

impl Run {
    /// Starts with the rows of `earlier` for its words, and small random inputs for new ones.
    pub(super) fn new(corpus: Corpus, training: Training, earlier: Option<&Model>) -> Result<Self> {
        let dimension = training.settings.dimension;
        let mut inputs = allocate(corpus.words.len(), dimension)?;
        let mut outputs = allocate(corpus.words.len(), dimension)?;
        let mut random = generator(&[training.settings.seed]);
        let spread = STARTING_SPREAD / (dimension as f32).sqrt();
        for word in &corpus.words {
            if let Some((model, row)) = earlier.zip(word.earlier_row) {
                inputs.extend(model.inputs.row(row)?);
                if let Some(matrix) = &model.outputs {
                    outputs.extend(matrix.row(row)?);
                }
            } else {
                let value = |_| spread * (2.0 * random.random::<f32>() - 1.0);
                inputs.extend((0..dimension).map(value));
            }
            outputs.resize(inputs.len(), 0.0);
        }
        let odds = Odds::of_each(&corpus.words, training.settings.sample);
        Ok(Self { corpus, training, inputs, outputs, odds })
    }

    pub(super) fn is_finished(&self) -> bool {
        self.training.losses.len() >= self.training.epochs
    }

    /// Trains the next epoch. Its random choices follow from the seed and its number alone, so a
    /// resumed run makes the same ones.
    pub(super) fn epoch(&mut self, progress: &Progress) -> Result<()> {
        let Training { workers: team, epochs, tokens, .. } = self.training;
        let settings = self.training.settings.clone();
        let epoch = self.training.losses.len();
        let mut random = generator(&[settings.seed, epoch as u64]);
        let mut blocks: Vec<usize> = (0..self.corpus.stream.blocks()).collect();
        blocks.shuffle(&mut random);
        let shard_words = shard_words(team, settings.dimension, &self.corpus);
        let blocks_a_pool = LEAST_POOL_WORDS.max(8 * team * shard_words) / BLOCK;
        let blocks_a_pool = blocks.len().div_ceil(blocks.len().div_ceil(blocks_a_pool));

        let new_worker = |_| Worker::new(self.corpus.words.len(), settings.dimension);
        let mut workers: Vec<_> = (0..team).map(new_worker).collect();
        let (mut pool, mut loss, mut done) = (Pool::default(), Loss::default(), epoch as f64);
        for pooled in blocks.chunks(blocks_a_pool) {
            pool.fill(&mut self.corpus.stream, pooled, 2 * settings.window, &mut random)?;
            let rounds = pool.words.len().div_ceil(team * shard_words);
            let span = pooled.len() as f64 / (blocks.len() * rounds) as f64;
            for shards in pool.deal(rounds * team).chunks(team) {
                let total = tokens * epochs as u64;
                progress.report("training", (done * tokens as f64) as u64, Some(total))?;
                let rate = settings.rate * (1.0 - (done + span / 2.0) / epochs as f64) as f32;
                loss += self.round(&mut workers, &pool, shards, rate, random.random());
                done += span;
            }
        }
        self.record(loss)
    }

    fn round(
        &mut self,
        workers: &mut [Worker],
        pool: &Pool,
        shards: &[&[Piece]],
        rate: f32,
        seed: u64,
    ) -> Loss {
        let settings = &self.training.settings;
        let dimension = settings.dimension;
        let matrices = [Rows::new(&self.inputs, dimension), Rows::new(&self.outputs, dimension)];
        let slider = Slider { window: settings.window, negative: settings.negative, rate };
        let train = |(index, (worker, &pieces)): (usize, (&mut Worker, &&[Piece]))| {
            let mut random = generator(&[seed, index as u64]);
            worker.shard.prepare(&pool.words, pieces, &self.odds, &mut random);
            worker.train(matrices, slider, &self.odds, &mut random)
        };
        let losses: Vec<Loss> = workers.par_iter_mut().zip(shards).enumerate().map(train).collect();

        let pull = rate * (settings.window + 1) as f32;
        merge([&mut self.inputs, &mut self.outputs], dimension, workers, pull);
        let mut total = Loss::default();
        losses.into_iter().for_each(|loss| total += loss);
        total
    }

    /// Notes the loss of an epoch, unless it shows that training has gone wrong.
    fn record(&mut self, loss: Loss) -> Result<()> {
        let Training { settings, losses, .. } = &mut self.training;
        let guessing = (settings.negative + 1) as f64 * std::f64::consts::LN_2;
        let mean = if loss.pairs == 0.0 { guessing } else { loss.sum / loss.pairs };
        let is_sound = |values: &[f32]| {
            values.iter().fold(true, |sound, value| sound & (value.abs() < LARGEST_VALUE))
        };
        let are_sound = |matrix: &[f32]| matrix.par_chunks(1 << 16).all(is_sound);
        if !(mean < 2.0 * guessing && are_sound(&self.inputs) && are_sound(&self.outputs)) {
            return Err(Error::Diverged { epoch: losses.len() + 1, rate: settings.rate });
        }
        losses.push(mean);
        Ok(())
    }
}

/// A generator whose sequence is fixed by its specification, and so by `keys` alone.
fn generator(keys: &[u64]) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(xxh3_64(bytemuck::cast_slice(keys)))
}

fn allocate(words: usize, dimension: usize) -> Result<Vec<f32>> {
    let mut matrix = Vec::new();
    matrix.try_reserve_exact(words.saturating_mul(dimension)).map_err(|_| {
        Error::parameter(
            "dimension",
            format!("{words} vectors of {dimension} do not fit in memory"),
        )
    })?;
    prefer_huge_pages(matrix.spare_capacity_mut());
    Ok(matrix)
}
