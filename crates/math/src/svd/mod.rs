//! Truncated singular value decomposition by randomised subspace iteration.

mod panel;

use bugsift_core::{Error, Progress, Result};
use faer::{Mat, MatRef, Side};
use ndarray::Array2;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::SparseRows;

/// The iteration works on squared singular values in `f32`, so below this share of the largest
/// square lies only rounding error.
const NOISE: f64 = 1e-6;

/// The settings of a seeded, randomised truncated SVD of a sparse matrix.
///
/// The result is the same on any number of threads.
///
/// ```
/// use bugsift_math::{RandomizedSvd, SparseRows};
///
/// let mut matrix = SparseRows::new(3);
/// matrix.push_row([(0, 3.0), (1, 4.0)]);
/// matrix.push_row([(2, 2.0)]);
/// let svd = RandomizedSvd::new(1).decompose(&matrix, &Default::default())?;
/// assert!((svd.values[0] - 5.0).abs() < 1e-4);
/// # Ok::<(), bugsift_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RandomizedSvd {
    /// The most singular values to find.
    pub rank: usize,
    /// The fewest extra directions to carry, which sharpen the last values. Default 10.
    pub oversampling: usize,
    /// How often the subspace is multiplied by `AᵀA`; at least once. Default 6.
    pub iterations: usize,
    /// Seeds the starting subspace. Default 0.
    pub seed: u64,
}

/// `matrix ≈ left · diag(values) · rightᵀ`.
///
/// Singular values below a thousandth of the largest count as zero and are left out, so there may
/// be fewer than were asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Svd {
    /// A row for each row of the matrix, in row-major order. The columns are orthonormal.
    pub left: Array2<f32>,
    /// The singular values, falling.
    pub values: Vec<f32>,
    /// A row for each column of the matrix, in row-major order. The columns are orthonormal.
    pub right: Array2<f32>,
}

impl RandomizedSvd {
    /// The default settings for `rank` singular values.
    pub fn new(rank: usize) -> Self {
        Self { rank, oversampling: 10, iterations: 6, seed: 0 }
    }

    /// Decomposes `matrix`, whose values must be finite.
    pub fn decompose(&self, matrix: &SparseRows, progress: &Progress) -> Result<Svd> {
        if matrix.height() >= matrix.width() {
            return self.decompose_tall(matrix, progress);
        }
        let Svd { left, values, right } = self.decompose_tall(&matrix.transpose(), progress)?;
        Ok(Svd { left: right, values, right: left })
    }

    /// All dense work is on the short side.
    fn decompose_tall(&self, matrix: &SparseRows, progress: &Progress) -> Result<Svd> {
        if self.rank == 0 || matrix.entry_count() == 0 {
            let (left, right) = ((matrix.height(), 0), (matrix.width(), 0));
            let (left, right) = (Array2::zeros(left), Array2::zeros(right));
            return Ok(Svd { left, values: Vec::new(), right });
        }
        let basis = self.find_subspace(matrix, progress)?;
        let projected = basis.transpose() * panel::gram_product(matrix, basis.as_ref());
        let size = projected.nrows();
        let eigen = Mat::from_fn(size, size, |row, column| f64::from(projected[(row, column)]))
            .self_adjoint_eigen(Side::Lower)
            .map_err(|_| Error::input("the matrix has values too large to decompose"))?;

        // The eigenvalues rise.
        let squares = eigen.S().column_vector();
        let kept: Vec<usize> = (0..size)
            .rev()
            .take(self.rank)
            .take_while(|&index| squares[index] > NOISE * squares[size - 1])
            .collect();
        let values: Vec<f32> = kept.iter().map(|&index| squares[index].sqrt() as f32).collect();
        let rotation =
            Mat::from_fn(size, kept.len(), |row, column| eigen.U()[(row, kept[column])] as f32);
        let right = basis * rotation;
        let mut left = panel::product(matrix, right.as_ref());
        for (column, value) in left.col_iter_mut().zip(&values) {
            column.iter_mut().for_each(|entry| *entry /= value);
        }
        Ok(Svd { left: row_major(left.as_ref()), values, right: row_major(right.as_ref()) })
    }

    /// An orthonormal basis that nearly holds the leading right singular vectors.
    fn find_subspace(&self, matrix: &SparseRows, progress: &Progress) -> Result<Mat<f32>> {
        let wanted = self.rank.saturating_add(self.oversampling).min(matrix.width());
        // A part of a panel costs as much as a whole one.
        let size = wanted.next_multiple_of(panel::LANES).min(matrix.width());
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut basis = Mat::from_fn(matrix.width(), size, |_, _| random.random::<f32>() - 0.5);
        let iterations = self.iterations.max(1) as u64;
        for done in 0..iterations {
            progress.report("decomposing", done, Some(iterations))?;
            basis = panel::gram_product(matrix, basis.as_ref()).qr().compute_thin_Q();
        }
        Ok(basis)
    }
}

fn row_major(matrix: MatRef<'_, f32>) -> Array2<f32> {
    Array2::from_shape_fn(matrix.shape(), |at| matrix[at])
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::Array1;

    use super::*;

    fn sparse(dense: &Array2<f32>) -> SparseRows {
        let mut matrix = SparseRows::new(dense.ncols());
        for row in dense.rows() {
            matrix.push_row((0..).zip(row.iter().copied()).filter(|&(_, value)| value != 0.0));
        }
        matrix
    }

    fn random(shape: (usize, usize), seed: u64) -> Array2<f32> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Array2::from_shape_simple_fn(shape, || (random.random::<f32>() - 0.6).max(0.0))
    }

    #[test]
    fn a_matrix_of_low_rank_is_rebuilt_from_as_many_values() {
        for (height, width) in [(40, 25), (25, 40), (9, 5)] {
            let dense = random((height, 3), 1).dot(&random((3, width), 2));
            let svd = RandomizedSvd::new(8).decompose(&sparse(&dense), &Progress::default());
            let Svd { left, values, right } = svd.unwrap();
            assert!(values.len() <= 3 && values.is_sorted_by(|a, b| a >= b), "{values:?}");
            let rebuilt = (left * Array1::from(values)).dot(&right.t());
            rebuilt.iter().zip(&dense).for_each(|(a, b)| assert_abs_diff_eq!(a, b, epsilon = 1e-5));
        }
    }

    #[test]
    fn the_values_match_a_full_decomposition() {
        let dense = random((60, 45), 3);
        let exact = Mat::from_fn(60, 45, |row, column| f64::from(dense[(row, column)]));
        let svd = RandomizedSvd::new(5).decompose(&sparse(&dense), &Progress::default()).unwrap();
        assert_eq!(svd.values.len(), 5);
        for (&found, exact) in svd.values.iter().zip(exact.singular_values().unwrap()) {
            assert_abs_diff_eq!(f64::from(found), exact, epsilon = 2e-3);
        }
    }

    #[test]
    fn a_matrix_of_zeros_has_no_values() {
        let mut zeros = SparseRows::new(2);
        zeros.push_row([(1, 0.0)]);
        for matrix in [SparseRows::new(0), SparseRows::new(4), zeros] {
            let svd = RandomizedSvd::new(3).decompose(&matrix, &Progress::default()).unwrap();
            assert_eq!((svd.left.dim(), svd.values.len()), ((matrix.height(), 0), 0));
        }
    }
}
