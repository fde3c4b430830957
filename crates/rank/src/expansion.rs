use std::sync::Arc;

use bugsift_core::{
    Analyzer, Error, Explanation, Group, Interner, Neighbour, Query, Ranking, Result, Retriever,
    WordSimilarity,
};

/// Adds to a query the words that some [`WordSimilarity`] finds close to its own.
#[derive(Clone)]
pub struct Expansion {
    similarity: Arc<dyn WordSimilarity>,
    analyzer: Arc<dyn Analyzer>,
    neighbours: usize,
    per_query: bool,
    min_similarity: f32,
    weight: f32,
    most_words: usize,
}

impl Expansion {
    /// `analyzer` finds the query's words; that of the index to be searched is the usual choice.
    pub fn new(similarity: Arc<dyn WordSimilarity>, analyzer: Arc<dyn Analyzer>) -> Self {
        Self {
            similarity,
            analyzer,
            neighbours: 10,
            per_query: false,
            min_similarity: 0.0,
            weight: 0.1,
            most_words: 500,
        }
    }

    /// Adds this many words for each word of the query. The default is 10.
    #[must_use]
    pub fn per_word(self, neighbours: usize) -> Self {
        Self { neighbours, per_query: false, ..self }
    }

    /// Adds this many new words in all: those with the highest sum of similarities to the words
    /// that list them as neighbours.
    #[must_use]
    pub fn per_query(self, neighbours: usize) -> Self {
        Self { neighbours, per_query: true, ..self }
    }

    /// Adds only words whose similarity is above this. The default is 0.
    #[must_use]
    pub fn min_similarity(self, min_similarity: f32) -> Self {
        Self { min_similarity, ..self }
    }

    /// An added word's weight is its similarity times this. The default is 0.1, so that a word's
    /// ten neighbours together never outweigh it.
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Expands only the first so many distinct words, which bounds the cost of a pasted log.
    /// The default is 500.
    #[must_use]
    pub fn most_words(self, most_words: usize) -> Self {
        Self { most_words, ..self }
    }

    /// `query` with a group for each distinct word of its clauses. Groups that it had are kept.
    pub fn apply(&self, query: &Query) -> Result<Query> {
        if !(self.weight.is_finite() && self.weight > 0.0) {
            return Err(Error::parameter("expansion weight", "it must be above 0"));
        }
        let mut words: Interner = query.groups.iter().map(|group| &group.word).collect();
        for word in query.clauses.iter().flat_map(|clause| self.analyzer.words(&clause.text)) {
            words.intern(&word);
        }
        let asked: Vec<&str> = words.iter().take(self.most_words).collect();
        let mut found = self.similarity.neighbours_of_each(&asked, self.neighbours)?;
        found
            .iter_mut()
            .for_each(|list| list.retain(|neighbour| neighbour.score > self.min_similarity));
        if self.per_query {
            keep_best_overall(&mut found, &words, self.neighbours);
        }

        let mut groups: Vec<Group> = words
            .iter()
            .map(|word| Group { word: word.to_owned(), alternatives: Vec::new() })
            .collect();
        for earlier in &query.groups {
            groups[words.intern(&earlier.word) as usize]
                .alternatives
                .extend_from_slice(&earlier.alternatives);
        }
        for (group, list) in groups.iter_mut().zip(found) {
            group.alternatives.extend(
                list.into_iter().map(|near| Neighbour::new(near.word, near.score * self.weight)),
            );
        }
        Ok(Query { groups, ..query.clone() })
    }
}

/// Keeps the `count` best words that the query lacks, each only in the list where it scores best.
fn keep_best_overall(lists: &mut [Vec<Neighbour>], own_words: &Interner, count: usize) {
    struct Candidate {
        total: f32,
        list: usize,
        best: Neighbour,
    }
    let (mut words, mut candidates) = (Interner::default(), Vec::<Candidate>::new());
    for (list, neighbours) in lists.iter_mut().enumerate() {
        for neighbour in
            neighbours.drain(..).filter(|neighbour| own_words.get(&neighbour.word).is_none())
        {
            match candidates.get_mut(words.intern(&neighbour.word) as usize) {
                Some(known) if neighbour.score <= known.best.score => {
                    known.total += neighbour.score
                }
                Some(known) => {
                    *known =
                        Candidate { total: known.total + neighbour.score, list, best: neighbour }
                }
                None => {
                    candidates.push(Candidate { total: neighbour.score, list, best: neighbour })
                }
            }
        }
    }
    candidates
        .sort_by(|a, b| b.total.total_cmp(&a.total).then_with(|| a.best.word.cmp(&b.best.word)));
    for candidate in candidates.into_iter().take(count) {
        lists[candidate.list].push(candidate.best);
    }
}

/// A retriever whose queries are expanded first. See [`Compose::expand`](crate::Compose::expand).
#[derive(Clone)]
pub struct Expanded<R> {
    pub(crate) retriever: R,
    pub(crate) expansion: Expansion,
}

impl<R: Retriever> Retriever for Expanded<R> {
    fn retrieve(&self, query: &Query, top: usize) -> Result<Ranking> {
        self.retriever.retrieve(&self.expansion.apply(query)?, top)
    }

    fn explain(&self, query: &Query, id: &str) -> Result<Explanation> {
        self.retriever.explain(&self.expansion.apply(query)?, id)
    }
}
