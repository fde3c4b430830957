use std::collections::BinaryHeap;

/// Keeps the best `k` of a stream of scored ids.
///
/// Among equal scores the lower id wins, so the order of arrival does not matter. Scores that are
/// not finite are ignored.
///
/// ```
/// let mut best = bugsift_math::TopK::new(2);
/// best.extend([(7, 0.5), (3, 0.9), (1, 0.5)]);
/// assert_eq!(best.into_sorted(), [(3, 0.9), (1, 0.5)]);
/// ```
#[derive(Clone, Debug)]
pub struct TopK {
    k: usize,
    worst_first: BinaryHeap<Entry>,
    threshold: f32,
}

impl TopK {
    /// An empty selection. `k` may be `usize::MAX`: memory follows what is pushed.
    pub fn new(k: usize) -> Self {
        let threshold = if k == 0 { f32::INFINITY } else { f32::NEG_INFINITY };
        Self { k, worst_first: BinaryHeap::with_capacity(k.min(1024)), threshold }
    }

    /// Offers a candidate.
    #[inline]
    pub fn push(&mut self, id: u32, score: f32) {
        if score >= self.threshold && score.is_finite() {
            self.admit(Entry::new(id, score));
        }
    }

    /// The score below which nothing can enter any more; minus infinity until it holds `k`.
    #[inline]
    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    /// The ids and their scores, best first.
    pub fn into_sorted(self) -> Vec<(u32, f32)> {
        let mut entries = self.worst_first.into_vec();
        entries.sort_unstable();
        entries.into_iter().map(|entry| (entry.id(), entry.score())).collect()
    }

    fn admit(&mut self, entry: Entry) {
        if self.worst_first.len() < self.k {
            self.worst_first.push(entry);
        } else if let Some(mut worst) = self.worst_first.peek_mut() {
            *worst = entry.min(*worst);
        }
        if self.worst_first.len() == self.k
            && let Some(worst) = self.worst_first.peek()
        {
            self.threshold = worst.score();
        }
    }
}

impl Extend<(u32, f32)> for TopK {
    fn extend<I: IntoIterator<Item = (u32, f32)>>(&mut self, candidates: I) {
        candidates.into_iter().for_each(|(id, score)| self.push(id, score));
    }
}

/// The positions and values of the `k` highest `scores`, by the rules of [`TopK`].
pub fn top_k(scores: &[f32], k: usize) -> Vec<(u32, f32)> {
    const STRIDE: usize = 32;
    let mut best = TopK::new(k);
    for (start, chunk) in (0..).step_by(STRIDE).zip(scores.chunks(STRIDE)) {
        // Without an early exit this test is vectorised, and most chunks fail it.
        if chunk.iter().fold(false, |any, &score| any | (score > best.threshold)) {
            best.extend((start..).zip(chunk.iter().copied()));
        }
    }
    best.into_sorted()
}

/// A score and an id in one integer that is lower for the better candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u64);

impl Entry {
    fn new(id: u32, score: f32) -> Self {
        // Adding zero turns -0 into 0, so that the two tie.
        Self(u64::from(reverse_order((score + 0.0).to_bits())) << 32 | u64::from(id))
    }

    fn id(self) -> u32 {
        self.0 as u32
    }

    fn score(self) -> f32 {
        f32::from_bits(reverse_order((self.0 >> 32) as u32))
    }
}

/// Maps a float's bits to an integer that falls as the float rises. It is its own inverse.
fn reverse_order(bits: u32) -> u32 {
    if bits >> 31 == 0 { bits ^ (u32::MAX >> 1) } else { bits }
}
