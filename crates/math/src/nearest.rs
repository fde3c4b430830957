use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use rayon::prelude::*;

use crate::dense::{dot_with, scaled_cosine};
use crate::{Rows, TopK, inverse_norm, top_k};

/// Six rows against sixteen queries fill the registers of AVX2 with sums.
const TILE_ROWS: usize = 6;
const PANEL_QUERIES: usize = 16;
/// The queries that share one pass over the rows.
const MOST_QUERIES_A_PASS: usize = 256;
/// The rows that stay in the second-level cache while each panel visits them.
const BLOCK_BYTES: usize = 1 << 17;

/// For each query, the `top` rows with the highest cosine, best first; ties go to the lower row.
///
/// The search is exact, and each score is the one that [`cosine`](crate::cosine) gives, whatever
/// else is in the batch. `inverse_norms` are those of [`Rows::inverse_norms`], which callers keep
/// between searches.
///
/// # Panics
/// If the dimensions differ, or `inverse_norms` does not have one value for each row.
pub fn nearest_rows(
    rows: Rows<'_>,
    inverse_norms: &[f32],
    queries: Rows<'_>,
    top: usize,
) -> Vec<Vec<(u32, f32)>> {
    assert_eq!(rows.dimension(), queries.dimension(), "queries must be as long as rows");
    assert_eq!(rows.len(), inverse_norms.len(), "each row needs its inverse norm");
    let search = Search { rows, inverse_norms, top };
    if queries.len() <= 1 {
        return queries.iter().map(|query| search.one(query)).collect();
    }
    let share = queries.len().div_ceil(rayon::current_num_threads());
    let pass = share.next_multiple_of(PANEL_QUERIES).min(MOST_QUERIES_A_PASS);
    let passes = queries.values().par_chunks(pass * rows.dimension());
    passes
        .flat_map_iter(|values| dispatch!(Level::new(), simd => search.many(simd, values)))
        .collect()
}

struct Search<'a> {
    rows: Rows<'a>,
    inverse_norms: &'a [f32],
    top: usize,
}

impl Search<'_> {
    fn one(&self, query: &[f32]) -> Vec<(u32, f32)> {
        let scale = inverse_norm(query);
        let mut scores = self.rows.dots(query);
        for (score, &row_scale) in scores.iter_mut().zip(self.inverse_norms) {
            *score = scaled_cosine(*score, scale, row_scale);
        }
        top_k(&scores, self.top)
    }

    #[inline(always)]
    fn many<S: Simd>(&self, simd: S, queries: &[f32]) -> Vec<Vec<(u32, f32)>> {
        let (dimension, count) = (self.rows.dimension(), self.rows.len());
        let mut panels: Vec<_> = queries
            .chunks(PANEL_QUERIES * dimension)
            .map(|values| Panel::new(Rows::new(values, dimension), self.top))
            .collect();
        let block = (BLOCK_BYTES / size_of::<f32>()).div_ceil(dimension * TILE_ROWS) * TILE_ROWS;
        for start in (0..count).step_by(block) {
            for panel in &mut panels {
                for first in (start..count.min(start + block)).step_by(TILE_ROWS) {
                    self.search_tile(simd, panel, first);
                }
            }
        }
        panels.into_iter().flat_map(|panel| panel.best).map(TopK::into_sorted).collect()
    }

    /// Estimates a tile of cosines at full speed, and scores again the few that might be among the
    /// best: the estimates add in another order than `dot` does, so their last bits differ.
    #[inline(always)]
    fn search_tile<S: Simd>(&self, simd: S, panel: &mut Panel<'_>, first: usize) {
        let last = self.rows.len() - 1;
        let mut tile = [self.rows.row(first); TILE_ROWS];
        for (offset, row) in tile.iter_mut().enumerate() {
            *row = self.rows.row(last.min(first + offset));
        }
        let sums = multiply(simd, tile, &panel.columns);
        for (index, [low, high]) in (first..last + 1).zip(sums) {
            let scale = self.inverse_norms[index];
            let mut hopeful = (low * scale).simd_ge(panel.floors[0]).to_bitmask()
                | (high * scale).simd_ge(panel.floors[1]).to_bitmask() << 8;
            while hopeful != 0 {
                let query = hopeful.trailing_zeros() as usize;
                hopeful &= hopeful - 1;
                let product = dot_with(simd, self.rows.row(index), panel.queries.row(query));
                panel.offer(query, index, scaled_cosine(product, panel.scales[query], scale));
            }
        }
    }
}

#[inline(always)]
fn multiply<S: Simd>(
    simd: S,
    mut tile: [&[f32]; TILE_ROWS],
    columns: &[Column],
) -> [[f32x8<S>; 2]; TILE_ROWS] {
    for row in &mut tile {
        *row = &row[..columns.len()];
    }
    let mut sums = [[f32x8::splat(simd, 0.0); 2]; TILE_ROWS];
    for (position, Column([low, high])) in columns.iter().enumerate() {
        let (low, high) = (f32x8::load_array(simd, *low), f32x8::load_array(simd, *high));
        for (sum, row) in sums.iter_mut().zip(tile) {
            let value = f32x8::splat(simd, row[position]);
            *sum = [value.mul_add(low, sum[0]), value.mul_add(high, sum[1])];
        }
    }
    sums
}

/// One coordinate of each of a panel's queries.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Column([[f32; 8]; 2]);

/// Up to sixteen queries, at unit length and transposed, with their best rows so far.
struct Panel<'a> {
    queries: Rows<'a>,
    scales: Vec<f32>,
    columns: Vec<Column>,
    best: Vec<TopK>,
    /// The lowest estimate that could still enter each query's best.
    floors: [[f32; 8]; 2],
}

impl<'a> Panel<'a> {
    fn new(queries: Rows<'a>, top: usize) -> Self {
        let scales = queries.inverse_norms();
        let mut columns = vec![Column::default(); queries.dimension()];
        // Nothing reaches NaN, so lanes without a query stay silent.
        let mut floors = [[f32::NAN; 8]; 2];
        for (lane, (query, scale)) in queries.iter().zip(&scales).enumerate() {
            floors.as_flattened_mut()[lane] = f32::NEG_INFINITY;
            for (column, value) in columns.iter_mut().zip(query) {
                column.0.as_flattened_mut()[lane] = value * scale;
            }
        }
        Self { queries, scales, columns, best: vec![TopK::new(top); queries.len()], floors }
    }

    #[inline]
    fn offer(&mut self, query: usize, row: usize, score: f32) {
        let rounding = 2.0 * (self.columns.len() + 4) as f32 * f32::EPSILON;
        self.best[query].push(row as u32, score);
        self.floors.as_flattened_mut()[query] = self.best[query].threshold() - rounding;
    }
}
