//! Small operations on sparse rows.

use bugsift_core::{Progress, Result};
use bugsift_math::{SparseRow, SparseRows};
use rayon::prelude::*;

/// Builds a matrix of `(height, width)` in parallel. `push(state, row, matrix)` adds one row.
pub(crate) fn build_rows<T: Copy + Send, S>(
    (height, width): (usize, usize),
    stage: &str,
    progress: &Progress,
    state: impl Fn() -> S + Sync + Send,
    push: impl Fn(&mut S, usize, &mut SparseRows<T>) + Sync + Send,
) -> Result<SparseRows<T>> {
    // Only one wave's rows are ever held twice.
    const WAVES: usize = 64;
    const CHUNK: usize = 32;
    let wave = height.div_ceil(WAVES).max(16 * CHUNK);
    let mut matrix = SparseRows::new(width);
    for first in (0..height).step_by(wave) {
        progress.report(stage, first as u64, Some(height as u64))?;
        let chunks = (first..height.min(first + wave)).into_par_iter().chunks(CHUNK);
        let parts = chunks.map_init(&state, |state, rows| {
            let mut part = SparseRows::new(width);
            rows.into_iter().for_each(|row| push(state, row, &mut part));
            part
        });
        parts.collect::<Vec<_>>().iter().for_each(|part| matrix.append(part));
    }
    Ok(matrix)
}

/// The similarity of two rows of length 1 whose columns rise.
///
/// It sums in the order of the kernel in `nearest`, so the two agree to the bit.
pub(crate) fn cosine(a: SparseRow<'_>, b: SparseRow<'_>) -> f32 {
    let (mut i, mut j, mut sum) = (0, 0, 0.0f32);
    while let (Some(left), Some(right)) = (a.columns.get(i), b.columns.get(j)) {
        if left == right {
            sum += a.values[i] * b.values[j];
        }
        i += usize::from(left <= right);
        j += usize::from(right <= left);
    }
    sum.clamp(0.0, 1.0)
}

/// The entries of a square matrix in both orders, with rising columns. Of two for one place, the
/// higher stays.
pub(crate) fn in_both_orders(pairs: &SparseRows) -> SparseRows {
    let mut both = SparseRows::new(pairs.width());
    for (own, mirrored) in pairs.rows().zip(pairs.transpose().rows()) {
        let mut entries: Vec<_> = own.iter().chain(mirrored.iter()).collect();
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        entries.dedup_by_key(|entry| entry.0);
        both.push_row(entries);
    }
    both
}

/// The positions of the bits that are set, rising.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
