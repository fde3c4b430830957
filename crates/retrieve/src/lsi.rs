//! Latent semantic indexing.

use bugsift_core::{Contribution, Explanation, Progress, Query, Result};
use bugsift_index::Snapshot;
use bugsift_math::{RandomizedSvd, add_scaled, dot, inverse_norm};
use serde::{Deserialize, Serialize};

use crate::latent::{Corpus, Folded, Space, method_by_folding};
use crate::scorer::retrieve_by_scores;
use crate::settings::require;
use crate::{Idf, Scorer, Tf};

/// A projection shorter than this share of its vector, or a cosine below it, is rounding error.
const NOISE: f32 = 1e-5;

/// The settings of latent semantic indexing.
///
/// The documents' weighted term vectors, each of length 1, are decomposed by a truncated SVD.
/// Queries and documents are projected on its term vectors, and compared there by their cosine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lsi {
    /// The most dimensions, from 1 to 2,000. Default 200.
    pub rank: usize,
    /// Default [`Tf::Log`].
    pub tf: Tf,
    /// Default [`Idf::Smooth`].
    pub idf: Idf,
    /// The most terms; those in the most documents stay. Default 50,000.
    pub max_terms: usize,
    /// The passes of the randomised SVD, from 1 to 1,000. Default 6.
    pub iterations: usize,
    /// Default 0.
    pub seed: u64,
}

impl Default for Lsi {
    fn default() -> Self {
        Self { rank: 200, tf: Tf::Log, idf: Idf::Smooth, max_terms: 50_000, iterations: 6, seed: 0 }
    }
}

impl Lsi {
    /// Checks that every setting is in its range.
    pub fn check(&self) -> Result<()> {
        require("rank", self.rank, 1..=2000)?;
        require("max_terms", self.max_terms, 1..=usize::MAX)?;
        require("iterations", self.iterations, 1..=1000)
    }

    /// Learns the space of `snapshot`.
    pub fn fit(&self, snapshot: &Snapshot) -> Result<LsiModel> {
        self.fit_with(snapshot, &Progress::default())
    }

    /// [`fit`](Self::fit), with a callback that follows it and can cancel it.
    pub fn fit_with(&self, snapshot: &Snapshot, progress: &Progress) -> Result<LsiModel> {
        self.check()?;
        let corpus = Corpus::new(snapshot, self.max_terms)?;
        let frequencies = snapshot.term_statistics()?.document_frequencies();
        let idf =
            |&term: &u32| self.idf.weight(frequencies[term as usize] as usize, snapshot.len());
        let idfs: Vec<f32> = corpus.terms.iter().map(idf).collect();
        let mut matrix = corpus.counts()?.filter_map(|_, column, count| {
            Some(self.tf.weight(count as f32) * idfs[column as usize])
        });
        matrix.normalize_rows();

        let settings = RandomizedSvd::new(self.rank);
        let svd = RandomizedSvd { iterations: self.iterations, seed: self.seed, ..settings }
            .decompose(&matrix, progress)?;
        let (directions, _) = svd.right.into_raw_vec_and_offset();
        let space = Projection { tf: self.tf, idfs, directions, singular_values: svd.values };
        Folded::new(space, corpus).map(LsiModel)
    }
}

method_by_folding!(Lsi);

struct Projection {
    tf: Tf,
    idfs: Vec<f32>,
    /// A row for each term.
    directions: Vec<f32>,
    singular_values: Vec<f32>,
}

impl Projection {
    fn direction(&self, column: u32) -> &[f32] {
        let rank = self.singular_values.len();
        &self.directions[column as usize * rank..][..rank]
    }

    fn weight(&self, (column, frequency): (u32, f32)) -> f32 {
        self.tf.weight(frequency) * self.idfs[column as usize]
    }

    /// The projection of `terms`, and the factor that brings it to length 1 or, if it is noise, to 0.
    fn project(&self, terms: &[(u32, f32)]) -> (Vec<f32>, f32) {
        let (mut sum, mut squares) = (vec![0.0; self.singular_values.len()], 0.0);
        for &term in terms {
            let weight = self.weight(term);
            add_scaled(&mut sum, weight, self.direction(term.0));
            squares += weight * weight;
        }
        let scale = inverse_norm(&sum);
        (sum, if scale * squares.sqrt() * NOISE < 1.0 { scale } else { 0.0 })
    }
}

impl Space for Projection {
    fn embed(&self, terms: &[(u32, f32)]) -> Vec<f32> {
        let (sum, scale) = self.project(terms);
        sum.into_iter().map(|value| value * scale).collect()
    }
}

/// [`Lsi`] fitted to a snapshot. Its scores are cosines, so they may be negative.
#[derive(Debug)]
pub struct LsiModel(Folded<Projection>);

impl LsiModel {
    /// A model of the documents of `snapshot` in this one's space, with this one's terms and idf.
    pub fn fold_in(&self, snapshot: &Snapshot) -> Result<Self> {
        self.0.fold_in(snapshot).map(Self)
    }

    /// The singular values, falling. A small corpus has fewer than [`Lsi::rank`].
    pub fn singular_values(&self) -> &[f32] {
        &self.0.learned.space.singular_values
    }

    /// The unit vector of the document at `position`; zeros if it has no part in the space.
    pub fn vector(&self, position: usize) -> Result<&[f32]> {
        self.0.vector(position)
    }
}

impl Scorer for LsiModel {
    fn snapshot(&self) -> &Snapshot {
        self.0.snapshot()
    }

    fn scores(&self, query: &Query) -> Result<Vec<f32>> {
        let cosines = self.0.scores(query)?.into_iter();
        Ok(cosines.map(|cosine| if cosine.abs() < NOISE { 0.0 } else { cosine }).collect())
    }

    /// The projection is linear, so each query term has its own part, whether or not the document
    /// holds it.
    fn explain_at(&self, query: &Query, position: usize) -> Result<Explanation> {
        let (space, document) = (&self.0.learned.space, self.vector(position)?);
        let terms = self.0.query_row(query)?;
        let (_, scale) = space.project(&terms);
        let part = |term: (u32, f32)| {
            let score = scale * space.weight(term) * dot(space.direction(term.0), document);
            Ok(Contribution::new(self.0.word(term.0)?, score))
        };
        Ok(Explanation::new(terms.into_iter().map(part).collect::<Result<Vec<_>>>()?))
    }
}

retrieve_by_scores!(LsiModel);
