use bugsift_core::{Error, Result};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

/// The terms of one query: facts about each, and how strongly each candidate matches it in each of
/// a few ways, such as in its title and in its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedMatches")]
pub struct TermMatches {
    shape: Shape,
    /// A row for each term. NaN stands for a missing fact.
    facts: Vec<f32>,
    /// The term and the candidate of each pair that matches at all.
    pairs: Vec<[u32; 2]>,
    /// A row for each pair: the square roots of its strengths, in 255ths.
    strengths: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Shape {
    pub(super) candidates: usize,
    pub(super) facts: usize,
    pub(super) ways: usize,
}

#[derive(Deserialize)]
struct UncheckedMatches {
    shape: Shape,
    facts: Vec<f32>,
    pairs: Vec<[u32; 2]>,
    strengths: Vec<u8>,
}

impl TryFrom<UncheckedMatches> for TermMatches {
    type Error = &'static str;

    fn try_from(matches: UncheckedMatches) -> Result<Self, Self::Error> {
        let UncheckedMatches { shape, facts, pairs, strengths } = matches;
        let terms = facts.len().checked_div(shape.facts).unwrap_or(0);
        let exists = |&[term, candidate]: &[u32; 2]| {
            (term as usize) < terms && (candidate as usize) < shape.candidates
        };
        let fits = shape.facts.min(shape.ways) > 0
            && terms * shape.facts == facts.len()
            && pairs.len().checked_mul(shape.ways) == Some(strengths.len());
        (fits && pairs.iter().all(exists))
            .then_some(Self { shape, facts, pairs, strengths })
            .ok_or("the parts of a query's matches do not fit together")
    }
}

impl TermMatches {
    /// From each term's facts, of which any may be NaN for unknown, and its strengths for each of
    /// the `candidates`. A strength is from 0 to 1 and is kept to about two digits.
    pub fn new<const FACTS: usize, const WAYS: usize>(
        candidates: usize,
        terms: impl IntoIterator<Item = ([f32; FACTS], Vec<[f32; WAYS]>)>,
    ) -> Result<Self> {
        const { assert!(FACTS > 0 && WAYS > 0, "a term needs a fact and a way to match") };
        let mut matches = Self::empty(Shape { candidates, facts: FACTS, ways: WAYS });
        for (term, (facts, rows)) in (0..).zip(terms) {
            if rows.len() != candidates {
                let reason = format!("one has {} rows for {candidates} candidates", rows.len());
                return Err(Error::parameter("terms", reason));
            }
            matches.facts.extend(facts);
            for (candidate, row) in (0..).zip(rows).filter(|(_, row)| *row != [0.0; WAYS]) {
                matches.pairs.push([term, candidate]);
                matches.strengths.extend(row.map(|strength| (strength.sqrt() * 255.0 + 0.5) as u8));
            }
        }
        Ok(matches)
    }

    /// The matches of the candidates at these distinct positions.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        let shape = Shape { candidates: rows.len(), ..self.shape };
        let mut chosen = Self { facts: self.facts.clone(), ..Self::empty(shape) };
        for (term, candidate, strengths) in self.pairs() {
            if let Some(row) = rows.iter().position(|&row| row == candidate) {
                chosen.pairs.push([term as u32, row as u32]);
                chosen.strengths.extend(strengths);
            }
        }
        chosen
    }

    fn empty(shape: Shape) -> Self {
        Self { shape, facts: Vec::new(), pairs: Vec::new(), strengths: Vec::new() }
    }

    pub(super) fn shape(&self) -> Shape {
        self.shape
    }

    pub(super) fn facts(&self) -> ArrayView2<'_, f32> {
        let shape = (self.facts.len() / self.shape.facts, self.shape.facts);
        ArrayView2::from_shape(shape, &self.facts).expect("each term has all its facts")
    }

    /// For each candidate and way, the sum of its strengths times the terms' `weights`.
    pub(super) fn by_candidate(&self, weights: &Array2<f32>) -> Array2<f32> {
        self.spread(weights, self.shape.candidates, |term, candidate| (term, candidate))
    }

    /// For each term and way, the sum of its strengths times the candidates' `weights`.
    pub(super) fn by_term(&self, weights: &Array2<f32>) -> Array2<f32> {
        self.spread(weights, self.facts().nrows(), |term, candidate| (candidate, term))
    }

    /// `route` gives a pair's row of `weights`, and its row of the sums.
    fn spread(
        &self,
        weights: &Array2<f32>,
        rows: usize,
        route: impl Fn(usize, usize) -> (usize, usize),
    ) -> Array2<f32> {
        let (ways, weights) = (self.shape.ways, weights.as_standard_layout());
        let weights = weights.as_slice().expect("the layout is standard");
        let mut sums = vec![0.0; rows * ways];
        for (term, candidate, roots) in self.pairs() {
            let (from, to) = route(term, candidate);
            let parts = weights[from * ways..][..ways].iter().zip(roots);
            for (sum, (weight, &root)) in sums[to * ways..][..ways].iter_mut().zip(parts) {
                *sum += weight * f32::from(u16::from(root).pow(2));
            }
        }
        Array2::from_shape_vec((rows, ways), sums).expect("it has that shape") / 255f32.powi(2)
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize, &[u8])> {
        let pairs = self.pairs.iter().zip(self.strengths.chunks(self.shape.ways));
        pairs.map(|(&[term, candidate], row)| (term as usize, candidate as usize, row))
    }
}
