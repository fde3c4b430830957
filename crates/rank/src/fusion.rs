use bugsift_core::{Contribution, Error, Explanation, Hit, Query, Ranking, Result, Retriever};
use foldhash::HashMap;

/// The constant of Cormack, Clarke and Büttcher's reciprocal rank fusion.
const RANK_OFFSET: f32 = 60.0;

/// A retriever that adds up the results of others.
pub struct Fusion<'a> {
    rule: Rule,
    depth: usize,
    parts: Vec<Part<'a>>,
}

#[derive(Clone, Copy)]
enum Rule {
    WeightedSum,
    ReciprocalRank,
}

struct Part<'a> {
    name: String,
    weight: f32,
    retriever: Box<dyn Retriever + 'a>,
}

impl<'a> Fusion<'a> {
    /// Each part adds its weight times its score, scaled so that its largest is 1.
    pub fn weighted_sum() -> Self {
        Self { rule: Rule::WeightedSum, depth: 1000, parts: Vec::new() }
    }

    /// Each part adds its weight divided by 60 plus the rank, so the scales of scores do not matter.
    pub fn reciprocal_rank() -> Self {
        Self { rule: Rule::ReciprocalRank, ..Self::weighted_sum() }
    }

    /// Adds a part. Its name appears in explanations.
    #[must_use]
    pub fn with(
        mut self,
        name: impl Into<String>,
        weight: f32,
        retriever: impl Retriever + 'a,
    ) -> Self {
        self.parts.push(Part { name: name.into(), weight, retriever: Box::new(retriever) });
        self
    }

    /// How many results of each part count. The default is 1,000.
    #[must_use]
    pub fn depth(self, depth: usize) -> Self {
        Self { depth, ..self }
    }

    /// What `part` adds to each of its results.
    fn shares(&self, part: &Part<'_>, query: &Query) -> Result<impl Iterator<Item = Hit> + use<>> {
        let (rule, weight) = (self.rule, part.weight);
        if !weight.is_finite() {
            return Err(Error::parameter(
                format!("weight of `{}`", part.name),
                "it must be finite",
            ));
        }
        let ranking = part.retriever.retrieve(query, self.depth)?;
        let largest = ranking.iter().map(|hit| hit.score.abs()).fold(f32::MIN_POSITIVE, f32::max);
        Ok(ranking.into_iter().zip(1usize..).map(move |(hit, rank)| {
            let share = match rule {
                Rule::WeightedSum => hit.score / largest,
                Rule::ReciprocalRank => 1.0 / (RANK_OFFSET + rank as f32),
            };
            Hit { score: weight * share, ..hit }
        }))
    }
}

impl Retriever for Fusion<'_> {
    fn retrieve(&self, query: &Query, top: usize) -> Result<Ranking> {
        let mut totals = HashMap::<String, f32>::default();
        for part in &self.parts {
            self.shares(part, query)?
                .for_each(|hit| *totals.entry(hit.id).or_default() += hit.score);
        }
        Ok(Ranking::new(totals.into_iter().map(|(id, score)| Hit { id, score })).top(top))
    }

    fn explain(&self, query: &Query, id: &str) -> Result<Explanation> {
        let mut contributions = Vec::new();
        for part in &self.parts {
            let share = self.shares(part, query)?.find(|hit| hit.id == id);
            contributions.extend(share.map(|hit| Contribution::new(&part.name, hit.score)));
        }
        Ok(Explanation::new(contributions))
    }
}
