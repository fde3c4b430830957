use serde::Serialize;

/// Where one query's right answers stand in a ranking. The metrics follow `trec_eval`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Judged {
    ranks: Vec<usize>,
    answers: usize,
}

impl Judged {
    /// `ranks` are the positions, from 1, of the answers found; `answers` is how many exist.
    pub fn new(mut ranks: Vec<usize>, answers: usize) -> Self {
        ranks.sort_unstable();
        Self { answers: answers.max(ranks.len()), ranks }
    }

    /// The positions of the answers found, rising.
    pub fn ranks(&self) -> &[usize] {
        &self.ranks
    }

    /// How many answers exist.
    pub fn answers(&self) -> usize {
        self.answers
    }

    /// Whether an answer is among the first `k`.
    pub fn is_hit_at(&self, k: usize) -> bool {
        !self.within(k).is_empty()
    }

    /// The share of the first `k` places that hold an answer.
    pub fn precision_at(&self, k: usize) -> f64 {
        ratio(self.within(k).len() as f64, k as f64)
    }

    /// The share of the answers that are among the first `k`.
    pub fn recall_at(&self, k: usize) -> f64 {
        ratio(self.within(k).len() as f64, self.answers as f64)
    }

    /// One over the position of the first answer, or 0.
    pub fn reciprocal_rank(&self) -> f64 {
        self.ranks.first().map_or(0.0, |&rank| ratio(1.0, rank as f64))
    }

    /// The mean of the precision at each answer; an answer that was not found counts 0.
    pub fn average_precision(&self) -> f64 {
        let precisions =
            self.ranks.iter().zip(1..).map(|(&rank, found)| ratio(f64::from(found), rank as f64));
        ratio(precisions.sum(), self.answers as f64)
    }

    /// Normalised discounted cumulative gain of the first `k`, with a gain of 1 for each answer.
    pub fn ndcg_at(&self, k: usize) -> f64 {
        let discount = |rank: usize| ratio(1.0, (rank as f64 + 1.0).log2());
        let ideal = (1..=self.answers.min(k)).map(discount).sum();
        ratio(self.within(k).iter().copied().map(discount).sum(), ideal)
    }

    fn within(&self, k: usize) -> &[usize] {
        &self.ranks[..self.ranks.partition_point(|&rank| rank <= k)]
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if part > 0.0 && whole > 0.0 { part / whole } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn metrics_match_a_worked_example() {
        let judged = Judged::new(vec![7, 3], 3);
        assert!(judged.is_hit_at(3) && !judged.is_hit_at(2));
        assert_relative_eq!(judged.precision_at(10), 0.2);
        assert_relative_eq!(judged.recall_at(5), 1.0 / 3.0);
        assert_relative_eq!(judged.reciprocal_rank(), 1.0 / 3.0);
        assert_relative_eq!(judged.average_precision(), (1.0 / 3.0 + 2.0 / 7.0) / 3.0);
        assert_relative_eq!(judged.ndcg_at(10), (0.5 + 1.0 / 3.0) / (1.5 + 1.0 / 3f64.log2()));
    }

    #[test]
    fn a_query_without_answers_scores_zero() {
        let judged = Judged::new(Vec::new(), 0);
        assert_eq!([judged.recall_at(1), judged.average_precision(), judged.ndcg_at(5)], [0.0; 3]);
    }
}
