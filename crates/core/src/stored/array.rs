use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;

use super::reader::Section;
use crate::{Error, Result};

/// An immutable array, in memory or in a stored file. Cloning is cheap.
///
/// Reading can fail, because a stored array's checksums are verified on first use.
#[derive(Clone, Debug)]
pub struct Array<T>(Storage<T>);

#[derive(Clone, Debug)]
enum Storage<T> {
    Owned(Arc<Vec<T>>),
    Mapped(Arc<Section>),
}

impl<T: Pod> Array<T> {
    pub(super) fn mapped(section: Arc<Section>) -> Result<Self> {
        if !section.len().is_multiple_of(size_of::<T>()) {
            return Err(section.damage("an element is cut short"));
        }
        Ok(Self(Storage::Mapped(section)))
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        match &self.0 {
            Storage::Owned(items) => items.len(),
            Storage::Mapped(section) => section.len() / size_of::<T>(),
        }
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements in `range`. A range outside the array is an error.
    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Result<&[T]> {
        if range.start > range.end || range.end > self.len() {
            return Err(self.damage("a position is out of range"));
        }
        match &self.0 {
            Storage::Owned(items) => Ok(&items[range]),
            Storage::Mapped(section) => section
                .read(range.start * size_of::<T>()..range.end * size_of::<T>())
                .map(bytemuck::cast_slice),
        }
    }

    /// One element.
    #[inline]
    pub fn get(&self, index: usize) -> Result<T> {
        Ok(self.slice(index..index.wrapping_add(1))?[0])
    }

    /// Every element.
    pub fn all(&self) -> Result<&[T]> {
        self.slice(0..self.len())
    }

    /// An error that says this array's contents make no sense, naming its file if it has one.
    #[cold]
    pub fn damage(&self, reason: &str) -> Error {
        match &self.0 {
            Storage::Owned(_) => Error::input(reason),
            Storage::Mapped(section) => section.damage(reason),
        }
    }
}

impl Array<u64> {
    /// Reads this as the boundaries of consecutive rows, and gives the range of one row.
    #[inline]
    pub fn span(&self, row: usize) -> Result<Range<usize>> {
        let bounds = self.slice(row..row.wrapping_add(2))?;
        Ok(bounds[0] as usize..bounds[1] as usize)
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Storage::Owned(Arc::new(items)))
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}
