use std::sync::Arc;

use crate::DocId;

/// The deleted documents. Snapshots share the bits until the next deletion.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tombstones {
    bits: Arc<Vec<u64>>,
    count: usize,
}

impl Tombstones {
    #[inline]
    pub(crate) fn contains(&self, document: DocId) -> bool {
        self.bits.get(document as usize / 64).is_some_and(|word| word >> (document % 64) & 1 == 1)
    }

    pub(crate) fn insert(&mut self, document: DocId) {
        self.count += usize::from(!self.contains(document));
        let (bits, word) = (Arc::make_mut(&mut self.bits), document as usize / 64);
        bits.resize(bits.len().max(word + 1), 0);
        bits[word] |= 1 << (document % 64);
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    /// The deleted documents, rising.
    pub(crate) fn iter(&self) -> impl Iterator<Item = DocId> {
        let words = (0..).zip(self.bits.iter()).filter(|&(_, &bits)| bits != 0);
        words
            .flat_map(|(word, _)| word * 64..(word + 1) * 64)
            .filter(|&document| self.contains(document))
    }
}
