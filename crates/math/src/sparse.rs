use std::ops::Range;

/// A sparse matrix, stored row after row (the CSR layout).
///
/// ```
/// let mut matrix = bugsift_math::SparseRows::new(3);
/// matrix.push_row([(0, 3.0), (2, 4.0)]);
/// matrix.push_row([(2, 1.0)]);
/// matrix.normalize_rows();
/// assert_eq!(matrix.transpose().row(2).values, [0.8, 1.0]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SparseRows<T = f32> {
    width: usize,
    /// Where each row starts, and where the last one ends.
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<T>,
}

/// The stored entries of one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SparseRow<'a, T = f32> {
    /// The column of each entry.
    pub columns: &'a [u32],
    /// The value of each entry.
    pub values: &'a [T],
}

impl<'a, T: Copy> SparseRow<'a, T> {
    /// Each entry's column and value.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (u32, T)> + Clone + 'a {
        self.columns.iter().copied().zip(self.values.iter().copied())
    }
}

impl<T: Copy> SparseRows<T> {
    /// A matrix of `width` columns with no rows yet.
    pub fn new(width: usize) -> Self {
        Self { width, starts: vec![0], columns: Vec::new(), values: Vec::new() }
    }

    /// Adds a row of `(column, value)` entries, which keep the order given.
    ///
    /// # Panics
    /// If a column is not below the width.
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (u32, T)>) {
        entries.into_iter().for_each(|(column, value)| {
            assert!((column as usize) < self.width, "column {column} is outside the matrix");
            self.columns.push(column);
            self.values.push(value);
        });
        self.starts.push(self.columns.len());
    }

    /// Adds the rows of `other` below its own.
    pub fn append(&mut self, other: &Self) {
        let offset = self.entry_count();
        self.width = self.width.max(other.width);
        self.starts.extend(other.starts[1..].iter().map(|start| offset + start));
        self.columns.extend_from_slice(&other.columns);
        self.values.extend_from_slice(&other.values);
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of stored entries.
    pub fn entry_count(&self) -> usize {
        self.columns.len()
    }

    /// One row.
    ///
    /// # Panics
    /// If `row` is not below the height.
    #[inline]
    pub fn row(&self, row: usize) -> SparseRow<'_, T> {
        let span = self.span(row);
        SparseRow { columns: &self.columns[span.clone()], values: &self.values[span] }
    }

    /// The rows in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = SparseRow<'_, T>> + Clone {
        (0..self.height()).map(|row| self.row(row))
    }

    /// The matrix of `change(row, column, value)`, without the entries for which that is `None`.
    pub fn filter_map<U: Copy>(
        &self,
        mut change: impl FnMut(usize, u32, T) -> Option<U>,
    ) -> SparseRows<U> {
        let mut changed = SparseRows::new(self.width);
        for (row, entries) in self.rows().enumerate() {
            changed.push_row(
                entries
                    .iter()
                    .filter_map(|(column, value)| Some((column, change(row, column, value)?))),
            );
        }
        changed
    }

    /// The transposed matrix. The columns of each of its rows rise.
    #[must_use]
    pub fn transpose(&self) -> Self {
        let mut starts = vec![0; self.width + 1];
        for &column in &self.columns {
            starts[column as usize + 1] += 1;
        }
        for column in 0..self.width {
            starts[column + 1] += starts[column];
        }
        let mut next = starts.clone();
        let mut columns = vec![0; self.entry_count()];
        let mut values = self.values.clone();
        for (row, entries) in (0..).zip(self.rows()) {
            for (column, value) in entries.iter() {
                let slot = &mut next[column as usize];
                (columns[*slot], values[*slot]) = (row, value);
                *slot += 1;
            }
        }
        Self { width: self.height(), starts, columns, values }
    }

    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }
}

impl SparseRows<f32> {
    /// Scales each row to a Euclidean length of 1. A row of zeros stays as it is.
    pub fn normalize_rows(&mut self) {
        for row in 0..self.height() {
            let span = self.span(row);
            let values = &mut self.values[span];
            let length = values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
            if length > 0.0 {
                values.iter_mut().for_each(|value| *value = (f64::from(*value) / length) as f32);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposing_twice_sorts_each_row() {
        let mut matrix = SparseRows::new(4);
        matrix.push_row([(3, 1), (0, 2)]);
        matrix.push_row([]);
        matrix.append(&matrix.filter_map(|_, column, value| (column == 3).then_some(value * 7)));
        let twice = matrix.transpose().transpose();
        let rows: Vec<Vec<_>> = twice.rows().map(|row| row.iter().collect()).collect();
        assert_eq!(rows, [vec![(0, 2), (3, 1)], vec![], vec![(3, 7)], vec![]]);
        assert_eq!((twice.height(), twice.width(), twice.entry_count()), (4, 4, 3));
    }
}
