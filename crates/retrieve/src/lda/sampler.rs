//! Collapsed Gibbs sampling of topics, eight topics to a vector.
//!
//! One draw is a long chain of dependent steps, so a sampler that takes tokens one by one leaves
//! most of the processor idle. This one cuts the corpus into a few far-apart streams and redraws
//! one token of each together. Those few tokens do not see each other's topics, which is the only
//! departure from the textbook sampler; a small corpus has one stream and so none.

use bugsift_math::SparseRows;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const LANES: usize = 8;
const MOST_STREAMS: usize = 16;
const SHORTEST_STREAM: usize = 2048;

#[derive(Clone, Copy)]
struct Token {
    document: u32,
    term: u32,
    topic: u32,
}

/// The topics assigned to a corpus's tokens, and their counts.
pub(super) struct Sampler {
    /// The first token of each stream, then the second of each, and so on.
    tokens: Vec<Token>,
    streams: usize,
    counts: Counts,
    alpha: f32,
    beta: f32,
    random: Xoshiro256PlusPlus,
}

/// Rows are padded with zeros to `stride`, a whole number of vectors.
struct Counts {
    topics: usize,
    stride: usize,
    by_document: Vec<i32>,
    by_term: Vec<i32>,
    by_topic: Vec<i32>,
}

impl Counts {
    #[inline(always)]
    fn add(&mut self, token: Token, change: i32) {
        let topic = token.topic as usize;
        self.by_document[token.document as usize * self.stride + topic] += change;
        self.by_term[token.term as usize * self.stride + topic] += change;
        self.by_topic[topic] += change;
    }

    fn terms(&self) -> usize {
        self.by_term.len() / self.stride
    }
}

impl Sampler {
    /// Gives each token of `corpus`, a row of term counts for each document, a random topic.
    pub(super) fn new(corpus: &SparseRows<u32>, settings: &super::Lda) -> Self {
        let (topics, stride) = (settings.topics, settings.topics.next_multiple_of(LANES));
        let mut random = Xoshiro256PlusPlus::seed_from_u64(settings.seed);
        let mut counts = Counts {
            topics,
            stride,
            by_document: vec![0; corpus.height() * stride],
            by_term: vec![0; corpus.width() * stride],
            by_topic: vec![0; stride],
        };
        let mut in_order = Vec::new();
        for (document, row) in (0..).zip(corpus.rows()) {
            for (term, count) in row.iter() {
                for _ in 0..count {
                    let topic = random.random_range(0..topics as u32);
                    let token = Token { document, term, topic };
                    counts.add(token, 1);
                    in_order.push(token);
                }
            }
        }
        let streams = (in_order.len() / SHORTEST_STREAM).clamp(1, MOST_STREAMS);
        let length = in_order.len().div_ceil(streams);
        let tokens =
            (0..length).flat_map(|step| in_order[step..].iter().step_by(length)).copied().collect();
        Self { tokens, streams, counts, alpha: settings.alpha, beta: settings.beta, random }
    }

    /// Redraws the topic of every token.
    pub(super) fn sweep(&mut self) {
        dispatch!(Level::new(), simd => self.sweep_with(simd));
    }

    #[inline(always)]
    fn sweep_with<S: Simd>(&mut self, simd: S) {
        let Self { tokens, streams, counts, alpha, beta, random } = self;
        let (alpha, beta) = (*alpha, *beta);
        let smoothing = beta * counts.terms() as f32;
        // The padding stays zero, and so is never drawn.
        let mut inverse_totals = vec![0.0; counts.stride];
        let blocks = counts.stride / LANES;
        let mut running = vec![[0.0; LANES]; *streams * blocks];
        // Rounding can carry a draw into the padding, or just past the end.
        let topic_at =
            |place: usize| (place % blocks * LANES + place / blocks).min(counts.topics - 1) as u32;
        let topics_by_place: Vec<u32> = (0..=counts.stride).map(topic_at).collect();
        for batch in tokens.chunks_mut(*streams) {
            for &token in &*batch {
                counts.add(token, -1);
            }
            let totals = &counts.by_topic[..counts.topics];
            for (inverse, &total) in inverse_totals.iter_mut().zip(totals) {
                *inverse = 1.0 / (total as f32 + smoothing);
            }
            for (token, running) in batch.iter().zip(running.chunks_exact_mut(blocks)) {
                let in_document = row(&counts.by_document, token.document, counts.stride);
                let of_term = row(&counts.by_term, token.term, counts.stride);
                let inverses = inverse_totals.as_chunks::<LANES>().0;
                let mut sum = f32x8::splat(simd, 0.0);
                for (((in_document, of_term), inverse), running) in
                    in_document.iter().zip(of_term).zip(inverses).zip(running)
                {
                    let likelihood =
                        (floats(simd, of_term) + beta) * f32x8::from_slice(simd, inverse);
                    sum = (floats(simd, in_document) + alpha).mul_add(likelihood, sum);
                    sum.store_slice(running);
                }
            }
            let mut targets = [[0.0; LANES]; MOST_STREAMS];
            for (target, running) in targets.iter_mut().zip(running.chunks_exact(blocks)) {
                aim(simd, &running[blocks - 1], random.random()).store_slice(target);
            }
            for ((token, running), target) in
                batch.iter_mut().zip(running.chunks_exact(blocks)).zip(&targets)
            {
                token.topic = topics_by_place[count_passed(simd, running, target)];
            }
            for &token in &*batch {
                counts.add(token, 1);
            }
        }
    }

    /// `P(term | topic)`, with a row of topics for each term.
    pub(super) fn term_probabilities(&self) -> Vec<f32> {
        let Counts { topics, stride, by_term, by_topic, .. } = &self.counts;
        let smoothing = self.beta * self.counts.terms() as f32;
        let cells = by_term.chunks(*stride).flat_map(|row| row[..*topics].iter().zip(by_topic));
        cells
            .map(|(&count, &total)| (count as f32 + self.beta) / (total as f32 + smoothing))
            .collect()
    }

    /// `ln P(terms, topics)` divided by the number of tokens.
    pub(super) fn log_likelihood_per_token(&self) -> f64 {
        let Counts { topics, stride, by_document, by_term, by_topic } = &self.counts;
        let (alpha, beta) = (f64::from(self.alpha), f64::from(self.beta));
        let lengths = by_document.chunks(*stride).map(|row| row.iter().sum());
        let total = ln_rising(alpha, by_document.iter().copied())
            - ln_rising(alpha * *topics as f64, lengths)
            + ln_rising(beta, by_term.iter().copied())
            - ln_rising(beta * self.counts.terms() as f64, by_topic.iter().copied());
        total / self.tokens.len().max(1) as f64
    }
}

#[inline(always)]
fn row(counts: &[i32], index: u32, stride: usize) -> &[[i32; LANES]] {
    counts[index as usize * stride..][..stride].as_chunks().0
}

#[inline(always)]
fn floats<S: Simd>(simd: S, counts: &[i32; LANES]) -> f32x8<S> {
    i32x8::from_slice(simd, counts).to_float()
}

/// Topics are laid end to end lane by lane, each as long as its weight. This picks a point on that
/// line, and gives its distance from the start of each lane. `totals` are the lanes' lengths.
#[inline(always)]
fn aim<S: Simd>(simd: S, totals: &[f32; LANES], uniform: f32) -> f32x8<S> {
    let (zero, totals) = (f32x8::splat(simd, 0.0), f32x8::from_slice(simd, totals));
    let mut ends = totals + zero.slide::<7>(totals);
    ends += zero.slide::<6>(ends);
    ends += zero.slide::<4>(ends);
    f32x8::splat(simd, ends[LANES - 1] * uniform) - zero.slide::<7>(ends)
}

/// How many topics end before the point that [`aim`] picked, given the sums down each lane.
#[inline(always)]
fn count_passed<S: Simd>(simd: S, running: &[[f32; LANES]], target: &[f32; LANES]) -> usize {
    let target = f32x8::from_slice(simd, target);
    let mut passed = 0;
    for sums in running {
        passed += f32x8::from_slice(simd, sums).simd_le(target).to_bitmask().count_ones();
    }
    passed as usize
}

/// The sum of `ln Γ(base + count) − ln Γ(base)` over `counts`.
fn ln_rising(base: f64, counts: impl Iterator<Item = i32>) -> f64 {
    let mut table = vec![0.0];
    let look_up = |count: i32| {
        for done in table.len() - 1..count as usize {
            table.push(table[done] + (base + done as f64).ln());
        }
        table[count as usize]
    };
    counts.map(look_up).sum()
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::Lda;

    /// Two tokens of different terms in one document share a topic with a probability that can be
    /// worked out by hand, and each topic is as likely as any other.
    #[test]
    fn draws_follow_the_exact_posterior() {
        let mut corpus = SparseRows::new(2);
        corpus.push_row([(0, 1), (1, 1)]);
        let (topics, sweeps) = (11, 20_000);
        let settings = Lda { topics, alpha: 0.1, beta: 0.5, ..Lda::default() };
        let mut sampler = Sampler::new(&corpus, &settings);
        let (mut together, mut drawn) = (0.0, vec![0.0; topics]);
        for _ in 0..sweeps {
            sampler.sweep();
            let [first, second] = [0, 1].map(|index| sampler.tokens[index].topic);
            together += f64::from(first == second) / f64::from(sweeps);
            drawn[first as usize] += 1.0 / f64::from(sweeps);
        }
        let (same, other) = (1.1 * 0.5 / 2.0, 0.1 * 0.5 / 1.0);
        assert_abs_diff_eq!(together, same / (same + 10.0 * other), epsilon = 0.015);
        for share in drawn {
            assert_abs_diff_eq!(share, 1.0 / 11.0, epsilon = 0.015);
        }
    }

    #[test]
    fn the_likelihood_of_one_topic_is_that_of_an_urn() {
        let mut corpus = SparseRows::new(2);
        corpus.push_row([(0, 2), (1, 1)]);
        let sampler = Sampler::new(&corpus, &Lda { topics: 1, beta: 1.0, ..Lda::default() });
        let expected = (1.0 / 2.0 * 2.0 / 3.0 * 1.0 / 4.0_f64).ln() / 3.0;
        assert_abs_diff_eq!(sampler.log_likelihood_per_token(), expected, epsilon = 1e-9);
    }
}
