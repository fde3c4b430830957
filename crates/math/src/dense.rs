use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

/// A dense matrix, borrowed, stored row after row.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    values: &'a [f32],
    dimension: usize,
}

impl<'a> Rows<'a> {
    /// Reads `values` as rows of `dimension` numbers.
    ///
    /// # Panics
    /// If `dimension` is zero or the last row is incomplete.
    pub fn new(values: &'a [f32], dimension: usize) -> Self {
        assert!(dimension > 0 && values.len().is_multiple_of(dimension), "rows must be whole");
        Self { values, dimension }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len() / self.dimension
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The length of a row.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// Every number, row after row.
    pub fn values(&self) -> &'a [f32] {
        self.values
    }

    /// One row.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn row(&self, index: usize) -> &'a [f32] {
        &self.values[index * self.dimension..][..self.dimension]
    }

    /// The rows in order.
    pub fn iter(&self) -> std::slice::ChunksExact<'a, f32> {
        self.values.chunks_exact(self.dimension)
    }

    /// The [`dot`] product of each row with `query`.
    ///
    /// # Panics
    /// If `query` is not as long as a row.
    pub(crate) fn dots(&self, query: &[f32]) -> Vec<f32> {
        let mut products = vec![0.0; self.len()];
        dispatch!(Level::new(), simd => {
            for (product, row) in products.iter_mut().zip(self.iter()) {
                *product = dot_with(simd, row, query);
            }
        });
        products
    }

    /// The [`inverse_norm`] of each row.
    pub fn inverse_norms(&self) -> Vec<f32> {
        self.iter().map(inverse_norm).collect()
    }
}

/// The dot product.
///
/// # Panics
/// If the lengths differ.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    dispatch!(Level::new(), simd => dot_with(simd, a, b))
}

/// What `vector` is multiplied by to get length 1; zero if it has no direction.
pub fn inverse_norm(vector: &[f32]) -> f32 {
    let inverse = dot(vector, vector).sqrt().recip();
    if inverse.is_finite() { inverse } else { 0.0 }
}

/// Scales `vector` to length 1. A zero vector stays as it is.
pub fn normalize(vector: &mut [f32]) {
    let scale = inverse_norm(vector);
    vector.iter_mut().for_each(|value| *value *= scale);
}

/// The cosine of the angle between two vectors; zero if either is zero.
///
/// # Panics
/// If the lengths differ.
pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    scaled_cosine(dot(a, b), inverse_norm(a), inverse_norm(b))
}

/// Adds `scale` times `addend` to `sum`.
///
/// # Panics
/// If the lengths differ.
pub fn add_scaled(sum: &mut [f32], scale: f32, addend: &[f32]) {
    assert_eq!(sum.len(), addend.len(), "vectors must be of one length");
    dispatch!(Level::new(), _ => {
        for (total, value) in sum.iter_mut().zip(addend) {
            *total += scale * value;
        }
    });
}

/// The one rounding of a cosine, which is the same whichever vector comes first.
#[inline(always)]
pub(crate) fn scaled_cosine(product: f32, inverse_a: f32, inverse_b: f32) -> f32 {
    let scale = inverse_a * inverse_b;
    if scale == 0.0 { 0.0 } else { (product * scale).clamp(-1.0, 1.0) }
}

#[inline(always)]
pub(crate) fn dot_with<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len(), "vectors must be of one length");
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let ((a_pairs, a_odd), (b_pairs, b_odd)) = (a_lanes.as_chunks::<2>(), b_lanes.as_chunks::<2>());
    // Two sums, so that each multiply-add need not wait for the one before.
    let mut sums = [f32x8::splat(simd, 0.0); 2];
    for (a, b) in a_pairs.iter().zip(b_pairs) {
        sums[0] = f32x8::load_array(simd, a[0]).mul_add(b[0], sums[0]);
        sums[1] = f32x8::load_array(simd, a[1]).mul_add(b[1], sums[1]);
    }
    if let ([a], [b]) = (a_odd, b_odd) {
        sums[0] = f32x8::load_array(simd, *a).mul_add(*b, sums[0]);
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    (sums[0] + sums[1]).reduce_sum() + rest
}
