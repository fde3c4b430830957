use std::cell::Cell;
use std::collections::TryReserveError;

use super::memory::{CACHE_LINE, prefer_huge_pages};

pub(super) const LINE: usize = CACHE_LINE / size_of::<f32>();

/// The numbers of one cache line, which is also the widest SIMD vector.
pub(super) type Line = [f32; LINE];
/// A row that one thread is training. Cells let a step that names it twice borrow it twice.
pub(super) type Row = [Cell<Line>];

/// A matrix whose rows are aligned, and padded with zeros to whole lines.
#[derive(Clone)]
pub(super) struct Table {
    dimension: usize,
    buffer: Vec<f32>,
    /// Where the first row starts in `buffer`.
    start: usize,
}

impl Table {
    pub(super) fn empty(dimension: usize) -> Self {
        Self { dimension, buffer: Vec::new(), start: 0 }
    }

    /// A table of zeros.
    pub(super) fn new(rows: usize, dimension: usize) -> Result<Self, TryReserveError> {
        let mut table = Self::empty(dimension);
        table.make_room(rows)?;
        Ok(table)
    }

    /// Makes room for `rows` rows. What it held may be lost.
    pub(super) fn make_room(&mut self, rows: usize) -> Result<(), TryReserveError> {
        let length = rows.saturating_mul(self.width() * LINE);
        if self.buffer.capacity() - self.start < length {
            let capacity = length.saturating_add(LINE).max(2 * self.buffer.capacity());
            *self = Self::empty(self.dimension);
            self.buffer.try_reserve_exact(capacity)?;
            prefer_huge_pages(self.buffer.spare_capacity_mut());
            self.start = self.buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<f32>();
        }
        self.buffer.resize(self.buffer.len().max(self.start + length), 0.0);
        Ok(())
    }

    /// The lines in a row.
    pub(super) fn width(&self) -> usize {
        self.dimension.div_ceil(LINE)
    }

    /// Every line, row after row.
    pub(super) fn lines(&self) -> &[Line] {
        self.buffer[self.start..].as_chunks().0
    }

    pub(super) fn lines_mut(&mut self) -> &mut [Line] {
        self.buffer[self.start..].as_chunks_mut().0
    }

    pub(super) fn row(&self, row: usize) -> &[Line] {
        &self.lines()[row * self.width()..][..self.width()]
    }

    pub(super) fn row_mut(&mut self, row: usize) -> &mut [Line] {
        let width = self.width();
        &mut self.lines_mut()[row * width..][..width]
    }

    /// The numbers of one row, without its padding.
    pub(super) fn numbers_mut(&mut self, row: usize) -> &mut [f32] {
        let dimension = self.dimension;
        &mut self.row_mut(row).as_flattened_mut()[..dimension]
    }

    /// The rows without their padding, in the memory that they are in.
    pub(super) fn into_numbers(mut self) -> Vec<f32> {
        let (rows, stride) = (self.lines().len() / self.width(), self.width() * LINE);
        for row in 0..rows {
            let start = self.start + row * stride;
            self.buffer.copy_within(start..start + self.dimension, row * self.dimension);
        }
        self.buffer.truncate(rows * self.dimension);
        self.buffer
    }
}
