use std::cell::Cell;

use bugsift_math::Rows;

use super::memory::{CACHE_LINE, prefetch, prefetch_to_write};

/// The numbers of one SIMD vector.
pub(super) type Lanes = [f32; 8];
/// Vectors of one thread's table. Cells let a row that a window names twice be borrowed twice.
pub(super) type Row = [Cell<Lanes>];

/// How many rows ahead a copy asks for its source.
pub(super) const ROWS_AHEAD: usize = 8;

/// A worker's copies of some rows of a matrix, aligned and padded with zeros to whole vectors.
pub(super) struct Table {
    dimension: usize,
    buffer: Vec<f32>,
    /// Where the first cache line of `buffer` starts.
    start: usize,
}

impl Table {
    pub(super) fn new(dimension: usize) -> Self {
        Self { dimension, buffer: Vec::new(), start: 0 }
    }

    /// The vectors in a row.
    pub(super) fn width(&self) -> usize {
        self.dimension.div_ceil(8)
    }

    /// Replaces its contents with these `rows` of `matrix`.
    pub(super) fn gather(&mut self, matrix: Rows<'_>, rows: &[u32]) {
        let stride = self.width() * 8;
        let needed = rows.len() * stride + CACHE_LINE;
        if self.buffer.len() < needed {
            self.buffer = vec![0.0; needed + needed / 8];
            self.start = self.buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<f32>();
        }
        for (slot, &row) in rows.iter().enumerate() {
            if let Some(&coming) = rows.get(slot + ROWS_AHEAD) {
                prefetch(matrix.row(coming as usize));
                prefetch_to_write(self.row(slot + ROWS_AHEAD));
            }
            let copy = &mut self.buffer[self.start + slot * stride..][..self.dimension];
            copy.copy_from_slice(matrix.row(row as usize));
        }
    }

    /// One copy, without its padding.
    pub(super) fn row(&self, slot: usize) -> &[f32] {
        &self.buffer[self.start + slot * self.width() * 8..][..self.dimension]
    }

    pub(super) fn cells(&mut self) -> &Row {
        Cell::from_mut(self.buffer[self.start..].as_chunks_mut().0).as_slice_of_cells()
    }
}
