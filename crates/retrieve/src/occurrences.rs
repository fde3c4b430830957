//! Ranking by plain counts of an expanded query's words.

use bugsift_core::{Contribution, Explanation, Query, Result};
use bugsift_index::{Postings, Snapshot, TermId};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::scorer::retrieve_by_scores;
use crate::settings::method_by_fit;
use crate::{Scorer, by_term};

/// The settings of ranking by occurrences of a query's own terms and of their alternatives.
///
/// Weights, document lengths and document frequencies play no part, and a term that the query
/// repeats counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Occurrences {
    /// How the counts become a score. Default [`Tally::Sum`].
    pub tally: Tally,
}

/// How [`Occurrences`] combines counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tally {
    /// The occurrences of all the words, each searched alone.
    #[default]
    Sum,
    /// Each of the query's terms forms a group with its alternatives. The score is the logarithm of
    /// the product of `1 + occurrences` over the groups, which counts the combinations present.
    LogProduct,
}

impl Occurrences {
    /// Scores by [`Tally::Sum`].
    pub fn sum() -> Self {
        Self { tally: Tally::Sum }
    }

    /// Scores by [`Tally::LogProduct`].
    pub fn log_product() -> Self {
        Self { tally: Tally::LogProduct }
    }

    /// The model of `snapshot`, which costs nothing to make.
    pub fn fit(&self, snapshot: &Snapshot) -> Result<OccurrencesModel> {
        Ok(OccurrencesModel { tally: self.tally, snapshot: snapshot.clone() })
    }
}

method_by_fit!(Occurrences);

/// [`Occurrences`] fitted to a snapshot.
#[derive(Clone, Debug)]
pub struct OccurrencesModel {
    tally: Tally,
    snapshot: Snapshot,
}

impl OccurrencesModel {
    /// The sets of terms whose occurrences are counted together.
    fn groups(&self, query: &Query) -> Result<Vec<Vec<TermId>>> {
        let snapshot = &self.snapshot;
        let clauses = query.clauses.iter().map(|clause| (clause.text.as_str(), clause.weight));
        let mut groups: Vec<_> =
            snapshot.terms_of(clauses)?.iter().map(|own| vec![own.term]).collect();
        // By text, because the query's own word may be in no document while its alternatives are.
        let mut places = HashMap::default();
        for (place, group) in groups.iter().enumerate() {
            places.insert(snapshot.term(group[0])?.to_owned(), place);
        }
        for group in &query.groups {
            let own = snapshot.analyzer().terms(&group.word).into_iter().next();
            let place =
                *places.entry(own.unwrap_or_else(|| group.word.clone())).or_insert_with(|| {
                    groups.push(Vec::new());
                    groups.len() - 1
                });
            for alternative in &group.alternatives {
                groups[place].extend(by_term::term_of_word(snapshot, &alternative.word)?);
            }
        }
        if self.tally == Tally::Sum {
            return Ok(distinct(groups.concat()).into_iter().map(|term| vec![term]).collect());
        }
        Ok(groups.into_iter().map(distinct).collect())
    }

    fn part(&self, occurrences: u32) -> f32 {
        match self.tally {
            Tally::Sum => occurrences as f32,
            Tally::LogProduct => (occurrences as f32).ln_1p(),
        }
    }
}

fn distinct(mut terms: Vec<TermId>) -> Vec<TermId> {
    let mut seen = HashSet::default();
    terms.retain(|&term| seen.insert(term));
    terms
}

impl Scorer for OccurrencesModel {
    fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    fn scores(&self, query: &Query) -> Result<Vec<f32>> {
        let part = crate::weighting::Tabulated::new(|occurrences| self.part(occurrences));
        let (mut scores, mut counts) =
            (vec![0.0; self.snapshot.len()], vec![0u32; self.snapshot.len()]);
        let (mut postings, mut totals, mut touched) = (Postings::default(), Vec::new(), Vec::new());
        for group in self.groups(query)? {
            for term in group {
                self.snapshot.read_postings(term, &mut postings)?;
                by_term::sum_fields(&self.snapshot, |field| postings.counts(field), &mut totals);
                for (&position, &total) in postings.positions().iter().zip(&totals) {
                    counts[position as usize] = counts[position as usize].saturating_add(total);
                }
                touched.extend_from_slice(postings.positions());
            }
            // A document that is listed again finds its count taken, and gains nothing.
            for position in touched.drain(..) {
                scores[position as usize] +=
                    part.of(std::mem::take(&mut counts[position as usize]));
            }
        }
        Ok(scores)
    }

    fn explain_at(&self, query: &Query, position: usize) -> Result<Explanation> {
        let counts: HashMap<TermId, u32> = self.snapshot.term_vector(position)?.totals().collect();
        let mut contributions = Vec::new();
        for group in self.groups(query)? {
            let (mut words, mut occurrences) = (Vec::new(), 0u32);
            for (&term, &count) in group.iter().filter_map(|term| counts.get_key_value(term)) {
                words.push(self.snapshot.spelling(term)?);
                occurrences = occurrences.saturating_add(count);
            }
            contributions.push(Contribution::new(words.join(" or "), self.part(occurrences)));
        }
        Ok(Explanation::new(contributions))
    }
}

retrieve_by_scores!(OccurrencesModel);
