//! The matrices in training, and the rounds that make up an epoch.

use std::ops::RangeInclusive;

use bugsift_core::Progress;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::generator;
use super::memory::release_freed;
use super::pool::Pool;
use super::table::Table;
use super::team::{Round, Team};
use super::window::Loss;
use crate::corpus::{BLOCK, Corpus};
use crate::{Error, Model, Result, Settings, Training};

/// The words of all shards of a round. Longer shards give more varied noise and fewer waits, but
/// have more words in common.
const ROUND_WORDS: u64 = 40_000;
/// Many workers lengthen the round rather than go below this.
const LEAST_SHARD_WORDS: u64 = 12_000;
/// A lone worker copies nothing, and gains from having fewer rows in use.
const LONE_SHARD_WORDS: u64 = 96_000;
/// The head is one word in this many, so a worker's copies take that share of the model's memory.
const WORDS_A_HEAD_WORD: usize = 12;
/// Fewer would save little memory. Beyond the most, two shards of any text seldom share a word.
const HEAD_WORDS: RangeInclusive<usize> = 1 << 11..=1 << 14;
/// The words of all workers between two merges of the head, for the square root of the words that
/// each has trained before. Rows change fastest at first, so that is when workers most need each
/// other's work.
const PERIOD_WORDS_A_ROOT: f64 = 230.0;
const MOST_PERIOD_WORDS: f64 = 2e6;
/// An epoch has at least this many rounds and merges of the head, if the corpus fills them.
const LEAST_ROUNDS: u64 = 8;
const LEAST_POOL_WORDS: usize = 1 << 21;
/// Input vectors start about a third of a unit long. From word2vec's far shorter ones the first steps
/// move the output vectors very little.
const STARTING_SPREAD: f32 = 0.6;
/// No useful vector holds a larger number.
const LARGEST_VALUE: f32 = 1e6;

/// How many of `wanted` workers a corpus can keep busy.
pub(super) fn useful_workers(wanted: usize, corpus: &Corpus) -> usize {
    let most = corpus.stream.len() / (LEAST_ROUNDS * LEAST_SHARD_WORDS);
    most.clamp(1, wanted as u64) as usize
}

/// The words of all shards of a round.
fn round_words(workers: usize, corpus: &Corpus) -> usize {
    let most = if workers == 1 { LONE_SHARD_WORDS } else { ROUND_WORDS };
    most.min(corpus.stream.len() / LEAST_ROUNDS).max(workers as u64 * LEAST_SHARD_WORDS) as usize
}

/// How many of the commonest words each worker keeps copies of.
fn head_words(workers: usize, vocabulary: usize) -> u32 {
    let head = (vocabulary / WORDS_A_HEAD_WORD).clamp(*HEAD_WORDS.start(), *HEAD_WORDS.end());
    if workers == 1 { 0 } else { head.min(vocabulary) as u32 }
}

/// The share of an epoch between two merges of the head, after so many `epochs`.
fn head_period(workers: usize, corpus: &Corpus, epochs: f64) -> f64 {
    let words = corpus.stream.len() as f64;
    let period = PERIOD_WORDS_A_ROOT * (epochs * words / workers as f64).sqrt();
    (period.min(MOST_PERIOD_WORDS) / words).min(1.0 / LEAST_ROUNDS as f64)
}

pub(super) struct Run {
    pub(super) corpus: Corpus,
    pub(super) training: Training,
    /// The input vectors and the output vectors.
    pub(super) matrices: [Table; 2],
    team: Team,
    /// Kept between epochs for its memory.
    pool: Pool,
}

impl Run {
    /// Starts with the rows of `earlier` for its words, and small random inputs for new ones.
    pub(super) fn new(corpus: Corpus, training: Training, earlier: Option<&Model>) -> Result<Self> {
        let Settings { dimension, seed, .. } = training.settings;
        if corpus.stream.len() > LEAST_POOL_WORDS as u64 {
            release_freed();
        }
        let words = corpus.words.len();
        let table = || Table::new(words, dimension).map_err(|_| too_large(words, dimension));
        let (inputs, outputs) = rayon::join(table, table);
        let (mut inputs, mut outputs) = (inputs?, outputs?);
        let mut random = generator(&[seed]);
        let spread = STARTING_SPREAD / (dimension as f32).sqrt();
        for (row, word) in corpus.words.iter().enumerate() {
            if let Some((model, earlier_row)) = earlier.zip(word.earlier_row) {
                inputs.numbers_mut(row).copy_from_slice(model.inputs.row(earlier_row)?);
                if let Some(matrix) = &model.outputs {
                    outputs.numbers_mut(row).copy_from_slice(matrix.row(earlier_row)?);
                }
            } else {
                inputs.numbers_mut(row).fill_with(|| spread * (2.0 * random.random::<f32>() - 1.0));
            }
        }
        let head = head_words(training.workers, words);
        let team = Team::new(training.workers, head, &corpus.words, &training.settings);
        Ok(Self { corpus, training, matrices: [inputs, outputs], team, pool: Pool::default() })
    }

    pub(super) fn is_finished(&self) -> bool {
        self.training.losses.len() >= self.training.epochs
    }

    /// Trains the next epoch. Its random choices follow from the seed and its number alone, so a
    /// resumed run makes the same ones.
    pub(super) fn epoch(&mut self, progress: &Progress) -> Result<()> {
        let Training { workers, words, epochs, tokens, ref settings, .. } = self.training;
        let epoch = self.training.losses.len();
        let mut random = generator(&[settings.seed, epoch as u64]);
        let mut blocks: Vec<usize> = (0..self.corpus.stream.blocks()).collect();
        blocks.shuffle(&mut random);
        let round_words = round_words(workers, &self.corpus);
        let pools = blocks.len().div_ceil(LEAST_POOL_WORDS.max(4 * round_words) / BLOCK);

        let (mut pool, mut loss) = (std::mem::take(&mut self.pool), Loss::default());
        // Both are in epochs.
        let (mut done, mut head_due) = (epoch as f64, 0.0);
        for pooled in blocks.chunks(blocks.len().div_ceil(pools)) {
            pool.fill(&self.corpus.stream, pooled, 2 * settings.window, &mut random)?;
            let rounds = pool.words.len().div_ceil(round_words);
            let span = pooled.len() as f64 / (blocks.len() * rounds) as f64;
            for shards in pool.deal(rounds * workers).chunks(workers) {
                let total = tokens * epochs as u64;
                progress.report("training", (done * tokens as f64) as u64, Some(total))?;
                let rate = settings.rate * (1.0 - (done + span / 2.0) / epochs as f64) as f32;
                let round = Round { words: &pool.words, shards, rate, seed: random.random() };
                let trained = self.team.train(&mut self.matrices, round);
                loss += trained.map_err(|_| too_large(words, settings.dimension))?;
                done += span;
                if done + span / 2.0 >= head_due {
                    self.team.merge_head(&mut self.matrices);
                    head_due = done + head_period(workers, &self.corpus, done);
                }
            }
            // An epoch of a large corpus is too long to wait for the error.
            if self.mean_loss(loss).is_none() {
                break;
            }
        }
        self.pool = pool;
        self.team.merge_head(&mut self.matrices);
        self.record(loss)
    }

    /// The loss for each pair, unless it shows that training has gone wrong.
    fn mean_loss(&self, loss: Loss) -> Option<f64> {
        let negative = self.training.settings.negative as f64;
        let guessing = self.training.settings.guessing_loss();
        // Twice the loss of even odds, which is far above that of vectors from any other text.
        let diverged = 2.0 * (negative + 1.0) * std::f64::consts::LN_2;
        let mean = if loss.pairs == 0.0 { guessing } else { loss.sum / loss.pairs };
        (mean < diverged).then_some(mean)
    }

    /// Notes the loss of an epoch, unless training has diverged.
    fn record(&mut self, loss: Loss) -> Result<()> {
        let is_sound = |values: &[f32]| {
            values.iter().fold(true, |sound, value| sound & (value.abs() < LARGEST_VALUE))
        };
        let are_sound =
            |matrix: &Table| matrix.lines().as_flattened().par_chunks(1 << 16).all(is_sound);
        let mean = self.mean_loss(loss).filter(|_| self.matrices.iter().all(are_sound));
        let Training { settings, losses, .. } = &mut self.training;
        losses.push(mean.ok_or(Error::Diverged { epoch: losses.len() + 1, rate: settings.rate })?);
        Ok(())
    }
}

fn too_large(words: usize, dimension: usize) -> Error {
    Error::parameter("dimension", format!("{words} vectors of {dimension} do not fit in memory"))
}
