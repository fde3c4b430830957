use crate::DocId;

pub(crate) const ABSENT: u32 = u32::MAX;

/// Which of an index's documents a snapshot holds, and at which positions.
#[derive(Debug)]
pub(crate) enum Members {
    /// The first so many, each at the position of its number. Postings then need no translation.
    First(usize),
    Chosen(Chosen),
}

#[derive(Debug)]
pub(crate) struct Chosen {
    pub(crate) documents: Vec<DocId>,
    /// By document: its first position, or `ABSENT`.
    positions: Vec<u32>,
    /// By position: the next one with the same document, or `ABSENT`. Empty if none repeats.
    repeats: Vec<u32>,
}

impl Members {
    pub(crate) fn of(documents: Vec<DocId>) -> Self {
        if (0..).zip(&documents).all(|(position, &document)| position == document) {
            return Self::First(documents.len());
        }
        let mut positions =
            vec![ABSENT; documents.iter().max().map_or(0, |&last| last as usize + 1)];
        let mut repeats = Vec::new();
        for (position, &document) in documents.iter().enumerate().rev() {
            let later = std::mem::replace(&mut positions[document as usize], position as u32);
            if later != ABSENT {
                repeats.resize(documents.len(), ABSENT);
                repeats[position] = later;
            }
        }
        Self::Chosen(Chosen { documents, positions, repeats })
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::First(count) => *count,
            Self::Chosen(chosen) => chosen.documents.len(),
        }
    }

    #[inline]
    pub(crate) fn document(&self, position: usize) -> Option<DocId> {
        match self {
            Self::First(count) => (position < *count).then_some(position as DocId),
            Self::Chosen(chosen) => chosen.documents.get(position).copied(),
        }
    }

    #[inline]
    pub(crate) fn position(&self, document: DocId) -> Option<usize> {
        match self {
            Self::First(count) => Some(document as usize).filter(|position| position < count),
            Self::Chosen(chosen) => {
                chosen.positions(document).next().map(|position| position as usize)
            }
        }
    }
}

impl Chosen {
    #[inline]
    pub(crate) fn first_position(&self, document: DocId) -> u32 {
        self.positions.get(document as usize).copied().unwrap_or(ABSENT)
    }

    #[inline]
    pub(crate) fn positions(&self, document: DocId) -> impl Iterator<Item = u32> {
        let first = Some(self.first_position(document)).filter(|&first| first != ABSENT);
        first.into_iter().flat_map(|first| std::iter::once(first).chain(self.repeats_of(first)))
    }

    /// The later positions that have the same document as `position`.
    #[inline]
    pub(crate) fn repeats_of(&self, position: u32) -> impl Iterator<Item = u32> {
        let next = |&at: &u32| self.repeats.get(at as usize).copied().filter(|&it| it != ABSENT);
        std::iter::successors(next(&position), next)
    }

    pub(crate) fn has_repeats(&self) -> bool {
        !self.repeats.is_empty()
    }
}
