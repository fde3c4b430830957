use foldhash::HashSet;
use serde::Serialize;

use crate::Judged;

/// One result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    /// A path, or a report's id.
    pub id: String,
    /// Higher is better.
    pub score: f32,
}

impl Hit {
    /// A result.
    pub fn new(id: impl Into<String>, score: f32) -> Self {
        Self { id: id.into(), score }
    }
}

/// Results, best first. Scores are finite, and equal scores are ordered by the bytes of their ids.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Ranking(Vec<Hit>);

impl Ranking {
    /// Sorts `hits`, leaving out any whose score is not finite.
    pub fn new(hits: impl IntoIterator<Item = Hit>) -> Self {
        let mut hits: Vec<_> = hits.into_iter().filter(|hit| hit.score.is_finite()).collect();
        // Adding zero turns -0 into 0, so that the two tie.
        hits.sort_by(|a, b| {
            (b.score + 0.0).total_cmp(&(a.score + 0.0)).then_with(|| a.id.cmp(&b.id))
        });
        Self(hits)
    }

    /// The first `count` results.
    #[must_use]
    pub fn top(mut self, count: usize) -> Self {
        self.0.truncate(count);
        self
    }

    /// The ids, best first.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|hit| hit.id.as_str())
    }

    /// Finds where the right `answers` stand.
    pub fn judge(&self, answers: &[impl AsRef<str>]) -> Judged {
        let mut unseen: HashSet<&str> = answers.iter().map(AsRef::as_ref).collect();
        let total = unseen.len();
        let ranks = (1..).zip(self.ids()).filter(|(_, id)| unseen.remove(id));
        Judged::new(ranks.map(|(rank, _)| rank).collect(), total)
    }
}

impl std::ops::Deref for Ranking {
    type Target = [Hit];

    fn deref(&self) -> &[Hit] {
        &self.0
    }
}

impl FromIterator<Hit> for Ranking {
    fn from_iter<I: IntoIterator<Item = Hit>>(hits: I) -> Self {
        Self::new(hits)
    }
}

impl IntoIterator for Ranking {
    type Item = Hit;
    type IntoIter = std::vec::IntoIter<Hit>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Ranking {
    type Item = &'a Hit;
    type IntoIter = std::slice::Iter<'a, Hit>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_break_by_id_and_non_finite_scores_are_dropped() {
        let scores = [("d", 0.0), ("c", -0.0), ("b", 1.0), ("a", 1.0), ("x", f32::NAN)];
        let ranking: Ranking = scores.into_iter().map(|(id, score)| Hit::new(id, score)).collect();
        assert_eq!(ranking.ids().collect::<Vec<_>>(), ["a", "b", "c", "d"]);
    }

    #[test]
    fn an_answer_counts_once() {
        let ranking = Ranking::new([Hit::new("a", 2.0), Hit::new("a", 1.0)]);
        assert_eq!(ranking.judge(&["a", "a"]), Judged::new(vec![1], 1));
    }
}
