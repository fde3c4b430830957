//! BM25 and BM25F, which differ only in their settings.

mod kernel;
mod model;

use std::collections::BTreeMap;

use bugsift_core::{Report, Result};
use bugsift_index::Snapshot;
use serde::{Deserialize, Serialize};

pub use self::model::Bm25Model;
use crate::settings::{WEIGHTS, method_by_fit, require};
use crate::{Idf, Tf};

/// The fields that [`Bm25::heading`] applies to.
const HEADINGS: [&str; 2] = [Report::TITLE, "path"];

/// The settings of BM25 and BM25F.
///
/// A document scores `Σ idf · Q · D/(k1 + D)` over the query's terms. `Q` is the term's weight in
/// the query, and `D = Σ w·tf / (1 − b + b·length/average)` over the document's fields: frequencies
/// are combined before they saturate.
///
/// ```
/// use bugsift_retrieve::{Bm25, Idf};
///
/// // BM25Fext, as REP starts it.
/// let rep = Bm25 { k1: 2.0, b: 1.0, k3: Some(0.0), idf: Idf::Log2, ..Bm25::fielded() }
///     .weight("title", 3.0)
///     .b_of("title", 0.5)
///     .query_weight("title", 3.0);
/// assert!(rep.check().is_ok());
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bm25 {
    /// How slowly a term's frequency saturates. Default 1.2.
    pub k1: f32,
    /// How much length counts against a document, from 0 to 1. Default 0.75.
    pub b: f32,
    /// Default [`Idf::Lucene`]. It counts the documents that hold a term in a searched field.
    pub idf: Idf,
    /// Which lengths are normalised. Default [`Lengths::Joined`].
    pub lengths: Lengths,
    /// The weights of named fields of the documents. A field of weight 0 is not searched.
    pub weights: BTreeMap<String, f32>,
    /// The weight of a field called `title` or `path` that `weights` does not name. Default 1.
    pub heading: f32,
    /// The weight of any other field that `weights` does not name. Default 1.
    pub others: f32,
    /// The `b` of named fields, under [`Lengths::ByField`].
    pub field_b: BTreeMap<String, f32>,
    /// The weights of named fields of the query. The others have weight 1.
    pub query_weights: BTreeMap<String, f32>,
    /// How a term's weighted frequency in the query becomes `Q`. Default [`Tf::Raw`].
    pub query_tf: Tf,
    /// If set, `Q` then saturates to `(k3 + 1)·Q/(k3 + Q)`. Default unset.
    pub k3: Option<f32>,
}

/// Which lengths BM25 compares with their average.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lengths {
    /// The weighted sum of the fields' lengths, as if they were one text: BM25.
    Joined,
    /// Each field's own: BM25F.
    ByField,
}

impl Default for Bm25 {
    /// Plain BM25 over all fields, as Lucene has it.
    fn default() -> Self {
        Self {
            k1: 1.2,
            b: 0.75,
            idf: Idf::Lucene,
            lengths: Lengths::Joined,
            weights: BTreeMap::new(),
            heading: 1.0,
            others: 1.0,
            field_b: BTreeMap::new(),
            query_weights: BTreeMap::new(),
            query_tf: Tf::Raw,
            k3: None,
        }
    }
}

impl Bm25 {
    /// BM25F: each field has its own average length, and a `title` or `path` field has weight 3.
    pub fn fielded() -> Self {
        Self { lengths: Lengths::ByField, heading: 3.0, ..Self::default() }
    }

    /// Searches only these fields, with these weights.
    #[must_use]
    pub fn only(self, weights: impl IntoIterator<Item = (impl Into<String>, f32)>) -> Self {
        let weights = weights.into_iter().map(|(field, weight)| (field.into(), weight)).collect();
        Self { weights, heading: 0.0, others: 0.0, ..self }
    }

    /// Sets the weight of one of the documents' fields.
    #[must_use]
    pub fn weight(mut self, field: impl Into<String>, weight: f32) -> Self {
        self.weights.insert(field.into(), weight);
        self
    }

    /// Sets the `b` of one of the documents' fields.
    #[must_use]
    pub fn b_of(mut self, field: impl Into<String>, b: f32) -> Self {
        self.field_b.insert(field.into(), b);
        self
    }

    /// Sets the weight of one of the query's fields.
    #[must_use]
    pub fn query_weight(mut self, field: impl Into<String>, weight: f32) -> Self {
        self.query_weights.insert(field.into(), weight);
        self
    }

    /// Checks that every setting is in its range.
    pub fn check(&self) -> Result<()> {
        require("k1", self.k1, WEIGHTS)?;
        require("b", self.b, 0.0..=1.0)?;
        require("heading", self.heading, WEIGHTS)?;
        require("others", self.others, WEIGHTS)?;
        require("k3", self.k3.unwrap_or(0.0), WEIGHTS)?;
        let maps = [
            ("weights", &self.weights, WEIGHTS),
            ("query_weights", &self.query_weights, WEIGHTS),
            ("field_b", &self.field_b, 0.0..=1.0),
        ];
        for (name, map, range) in maps {
            for (field, &value) in map {
                require(&format!("{name}.{field}"), value, range.clone())?;
            }
        }
        if self.lengths == Lengths::Joined && !self.field_b.is_empty() {
            return Err(crate::Error::parameter("field_b", "it needs `lengths` to be `by_field`"));
        }
        Ok(())
    }

    /// The model of `snapshot`. It reads only the documents' lengths, so it is cheap to make.
    pub fn fit(&self, snapshot: &Snapshot) -> Result<Bm25Model> {
        self.check()?;
        for field in self.weights.keys().chain(self.field_b.keys()) {
            snapshot.schema().field(field)?;
        }
        Ok(Bm25Model::new(self, snapshot))
    }

    fn weight_of(&self, field: &str) -> f32 {
        let unnamed = if HEADINGS.contains(&field) { self.heading } else { self.others };
        self.weights.get(field).copied().unwrap_or(unnamed)
    }
}

method_by_fit!(Bm25);
