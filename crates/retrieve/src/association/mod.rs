//! Retrieval by word association: PMI and NGD, after Khatiwada, Tushev and Mahmoud.

mod panel;
mod words;

use bugsift_core::{Contribution, Explanation, Query, Result};
use bugsift_index::{QueryTerm, Snapshot, TermId};
use bugsift_math::Cooccurrence;
use serde::{Deserialize, Serialize};

use self::panel::{LANES, Panel};
use crate::scorer::retrieve_by_scores;
use crate::settings::method_by_fit;
use crate::{Idf, Scorer, by_term};

/// The settings of retrieval by word association. Every combination of them is valid.
///
/// Words are alike if they occur in the same documents. A document scores the mean of two
/// idf-weighted averages: of each query word's best match in the document, and of each of the
/// document's words' best match in the query. A match below 0 counts as 0, and a word that is in
/// every document is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Association {
    /// How alike two words are. Default [`Measure::Pmi`].
    pub measure: Measure,
    /// The weights of the averages. Default [`Idf::Log`].
    pub idf: Idf,
}

/// How alike two words are, given the documents that hold each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// Normalised pointwise mutual information, from −1 to 1.
    Pmi,
    /// `exp(−2·NGD)` of the normalised Google distance, from 0 to 1.
    Ngd,
}

impl Default for Association {
    fn default() -> Self {
        Self::pmi()
    }
}

impl Association {
    /// By [`Measure::Pmi`].
    pub fn pmi() -> Self {
        Self { measure: Measure::Pmi, idf: Idf::Log }
    }

    /// By [`Measure::Ngd`].
    pub fn ngd() -> Self {
        Self { measure: Measure::Ngd, idf: Idf::Log }
    }

    /// The model of `snapshot`. It holds no pairs of words: each query counts those that it needs.
    pub fn fit(&self, snapshot: &Snapshot) -> Result<AssociationModel> {
        snapshot.term_statistics()?;
        let count = snapshot.len();
        let idf =
            |frequency| if frequency < count { self.idf.weight(frequency, count) } else { 0.0 };
        Ok(AssociationModel {
            measure: self.measure,
            snapshot: snapshot.clone(),
            logs: (0..=count).map(|number| (number as f64).ln()).collect(),
            idfs: (0..=count).map(idf).collect(),
        })
    }
}

method_by_fit!(Association);

/// [`Association`] fitted to a snapshot. It is also a [`WordSimilarity`](crate::WordSimilarity).
#[derive(Clone, Debug)]
pub struct AssociationModel {
    measure: Measure,
    snapshot: Snapshot,
    /// `ln n` of every possible count of documents.
    logs: Vec<f64>,
    /// By document frequency.
    idfs: Vec<f32>,
}

/// A word of the query.
struct Sought {
    term: TermId,
    /// 1, or less for an alternative.
    strength: f32,
    /// Its weight in the average over the query's words.
    share: f32,
}

impl AssociationModel {
    /// The similarity of words that are in `first` and `second` documents, and together in `both`.
    #[inline]
    fn measure(&self, both: u32, first: u32, second: u32) -> f32 {
        let [both, first, second] = [both, first, second].map(|count| self.logs[count as usize]);
        let pair = Cooccurrence::from_logs(both, first, second, self.logs[self.snapshot.len()]);
        match self.measure {
            Measure::Pmi => pair.normalized_pmi() as f32,
            Measure::Ngd => pair.ngd_similarity() as f32,
        }
    }

    fn frequencies(&self) -> Result<&[u32]> {
        Ok(self.snapshot.term_statistics()?.document_frequencies())
    }

    fn sought(&self, query: &Query) -> Result<Vec<Sought>> {
        let frequencies = self.frequencies()?;
        let weigh = |QueryTerm { term, weight }| {
            let strength = weight.min(1.0);
            Sought {
                term,
                strength,
                share: strength * self.idfs[frequencies[term as usize] as usize],
            }
        };
        let mut words: Vec<_> =
            by_term::terms_of(&self.snapshot, query)?.into_iter().map(weigh).collect();
        words.retain(|word| word.share > 0.0);
        let total: f32 = words.iter().map(|word| word.share).sum();
        words.iter_mut().for_each(|word| word.share /= total);
        Ok(words)
    }
}

impl Scorer for AssociationModel {
    fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    fn scores(&self, query: &Query) -> Result<Vec<f32>> {
        let (snapshot, frequencies) = (&self.snapshot, self.frequencies()?);
        let mut scores = vec![0.0; snapshot.len()];
        let mut best_in_query = vec![0.0f32; snapshot.term_id_limit()];
        let mut panel = Panel::new(self);
        for words in self.sought(query)?.chunks(LANES) {
            panel.measure(words.iter().map(|word| word.term), |lane, term, similarity| {
                let best = &mut best_in_query[term as usize];
                *best = best.max(similarity * words[lane].strength);
            })?;
            panel.add_best_matches(words.iter().map(|word| word.share), &mut scores)?;
        }
        for (position, score) in scores.iter_mut().enumerate() {
            let (mut matched, mut total) = (0.0, 0.0);
            for &term in snapshot.term_vector(position)?.terms() {
                let idf = self.idfs[frequencies[term as usize] as usize];
                matched += idf * best_in_query[term as usize];
                total += idf;
            }
            *score = if total > 0.0 { (*score + matched / total) / 2.0 } else { 0.0 };
        }
        Ok(scores)
    }

    /// Each query word is credited with its own best match, which the reason names, and with those
    /// of the document's words whose best match it is.
    fn explain_at(&self, query: &Query, position: usize) -> Result<Explanation> {
        let (snapshot, frequencies) = (&self.snapshot, self.frequencies()?);
        let (held, sought) = (snapshot.term_vector(position)?.terms(), self.sought(query)?);
        let mut best_in_query = vec![(0.0, 0); held.len()];
        let mut contributions = Vec::new();
        let mut panel = Panel::new(self);
        for words in sought.chunks(LANES) {
            panel.measure(words.iter().map(|word| word.term), |_, _, _| ())?;
            for (lane, word) in words.iter().enumerate() {
                let mut best = (0.0, word.term);
                for (&term, in_query) in held.iter().zip(&mut best_in_query) {
                    let similarity = panel.similarity(lane, term);
                    if similarity > best.0 || term == word.term {
                        best = (similarity, term);
                    }
                    if similarity * word.strength > in_query.0 {
                        *in_query = (similarity * word.strength, contributions.len());
                    }
                }
                let mut reason = snapshot.spelling(word.term)?;
                if best.1 != word.term {
                    reason = format!("{reason} ~ {}", snapshot.spelling(best.1)?);
                }
                contributions.push(Contribution::new(reason, word.share * best.0 / 2.0));
            }
        }
        let idfs = held.iter().map(|&term| self.idfs[frequencies[term as usize] as usize]);
        let total: f32 = idfs.clone().sum();
        for (idf, (similarity, word)) in idfs.zip(best_in_query).filter(|(_, best)| best.0 > 0.0) {
            if idf > 0.0 {
                contributions[word].score += idf * similarity / total / 2.0;
            }
        }
        Ok(Explanation::new(contributions))
    }
}

retrieve_by_scores!(AssociationModel);
