//! Products of a sparse matrix and a dense one, a few dense columns at a time.
//!
//! A panel's row is one cache line, so a sparse entry costs one memory access. Panels are
//! independent of each other, which makes the result the same on any number of threads.

use faer::{Mat, MatRef};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use rayon::prelude::*;

use crate::{SparseRow, SparseRows};

/// The dense columns in a panel.
pub(super) const LANES: usize = 16;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f32; LANES]);

/// `matrix · dense`.
pub(super) fn product(matrix: &SparseRows, dense: MatRef<'_, f32>) -> Mat<f32> {
    by_panels(
        dense,
        matrix.height(),
        |input, output| dispatch!(Level::new(), simd => product_panel(simd, matrix, input, output)),
    )
}

/// `matrixᵀ · matrix · dense`, without the tall product in between.
pub(super) fn gram_product(matrix: &SparseRows, dense: MatRef<'_, f32>) -> Mat<f32> {
    by_panels(
        dense,
        matrix.width(),
        |input, output| dispatch!(Level::new(), simd => gram_panel(simd, matrix, input, output)),
    )
}

fn by_panels(
    dense: MatRef<'_, f32>,
    height: usize,
    multiply: impl Fn(&[Line], &mut [Line]) + Sync,
) -> Mat<f32> {
    let mut result = Mat::zeros(height, dense.ncols());
    let mut panels = Vec::new();
    let mut rest = result.as_mut();
    for first in (0..dense.ncols()).step_by(LANES) {
        let width = LANES.min(dense.ncols() - first);
        let (target, after) = rest.split_at_col_mut(width);
        panels.push((dense.subcols(first, width), target));
        rest = after;
    }
    panels.into_par_iter().for_each(|(source, target)| {
        let mut input = vec![Line::default(); source.nrows()];
        for (lane, column) in source.col_iter().enumerate() {
            input.iter_mut().zip(column.iter()).for_each(|(line, &value)| line.0[lane] = value);
        }
        let mut output = vec![Line::default(); height];
        multiply(&input, &mut output);
        for (lane, column) in target.col_iter_mut().enumerate() {
            column.iter_mut().zip(&output).for_each(|(value, line)| *value = line.0[lane]);
        }
    });
    result
}

#[inline(always)]
fn product_panel<S: Simd>(simd: S, matrix: &SparseRows, input: &[Line], output: &mut [Line]) {
    for (row, line) in output.iter_mut().enumerate() {
        combine(simd, matrix.row(row), input).store_slice(&mut line.0);
    }
}

#[inline(always)]
fn gram_panel<S: Simd>(simd: S, matrix: &SparseRows, input: &[Line], output: &mut [Line]) {
    for row in matrix.rows() {
        let sum = combine(simd, row, input);
        for (column, value) in row.iter() {
            let line = &mut output[column as usize].0;
            sum.mul_add(value, f32x16::from_slice(simd, line)).store_slice(line);
        }
    }
}

/// The sum of the lines that `row` names, each times its value.
#[inline(always)]
fn combine<S: Simd>(simd: S, row: SparseRow<'_>, input: &[Line]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for (column, value) in row.iter() {
        sum = f32x16::from_slice(simd, &input[column as usize].0).mul_add(value, sum);
    }
    sum
}
