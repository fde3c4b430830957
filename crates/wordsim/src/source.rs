//! Where a model's numbers come from.

use bugsift_core::Result;
use bugsift_math::SparseRows;

use crate::rows::{cosine, in_both_orders};

/// Answers by word id.
pub(crate) trait Source: Send + Sync {
    /// The similarity of two different words.
    fn similarity(&self, a: u32, b: u32) -> Result<f32>;

    /// The best `top` of the neighbours that were found in advance.
    fn stored(&self, id: u32, top: usize) -> Result<Vec<(u32, f32)>>;

    /// Every word's vector, if there are vectors.
    fn vectors(&self) -> Result<Option<&SparseRows>>;

    /// The rows of `Word_Similarity`, which holds each pair in both orders.
    fn pair_count(&self) -> u64;
}

pub(crate) struct InMemory {
    /// Each word's neighbours, best first.
    pub neighbours: SparseRows,
    pub vectors: Option<SparseRows>,
}

impl Source for InMemory {
    fn similarity(&self, a: u32, b: u32) -> Result<f32> {
        if let Some(vectors) = &self.vectors {
            return Ok(cosine(vectors.row(a as usize), vectors.row(b as usize)));
        }
        let pair = self.neighbours.row(a as usize).iter().find(|&(id, _)| id == b);
        Ok(pair.map_or(0.0, |(_, score)| score))
    }

    fn stored(&self, id: u32, top: usize) -> Result<Vec<(u32, f32)>> {
        Ok(self.neighbours.row(id as usize).iter().take(top).collect())
    }

    fn vectors(&self) -> Result<Option<&SparseRows>> {
        Ok(self.vectors.as_ref())
    }

    fn pair_count(&self) -> u64 {
        in_both_orders(&self.neighbours).entry_count() as u64
    }
}
