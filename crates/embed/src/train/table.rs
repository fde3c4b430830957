use bugsift_math::Rows;

/// The numbers of one SIMD vector.
pub(super) type Lanes = [f32; 8];

const CACHE_LINE: usize = 64;
/// How many rows ahead a copy asks for its source.
pub(super) const ROWS_AHEAD: usize = 4;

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
        let copies = self.buffer[self.start..].chunks_exact_mut(stride);
        for (index, (copy, &row)) in copies.zip(rows).enumerate() {
            if let Some(&coming) = rows.get(index + ROWS_AHEAD) {
                prefetch(matrix.row(coming as usize));
            }
            copy[..self.dimension].copy_from_slice(matrix.row(row as usize));
        }
    }

    /// One copy, without its padding.
    pub(super) fn row(&self, slot: usize) -> &[f32] {
        &self.buffer[self.start + slot * self.width() * 8..][..self.dimension]
    }

    pub(super) fn lanes_mut(&mut self) -> &mut [Lanes] {
        self.buffer[self.start..].as_chunks_mut().0
    }
}

/// Asks for `row` to be brought into the cache, where the processor has a stable way to ask.
#[inline(always)]
pub(super) fn prefetch(row: &[f32]) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch_lines(_sse2: Sse2, row: &[f32]) {
                for line in row.chunks(CACHE_LINE / size_of::<f32>()) {
                    _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast());
                }
            }
        );
        if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
            fetch_lines(sse2, row);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = row;
}
