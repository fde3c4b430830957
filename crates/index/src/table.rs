//! Sparse rows of per-field counts. By document they are term vectors; transposed, postings.

use bugsift_core::Result;
use bugsift_core::stored::{Array, Reader, Writer};

use crate::TermId;

/// One document's distinct terms, in the order in which it first uses them, and their counts.
#[derive(Clone, Copy, Debug)]
pub struct TermVector<'a> {
    pub(crate) ids: &'a [u32],
    /// One run of `ids.len()` counts for each field.
    pub(crate) counts: &'a [u16],
}

impl<'a> TermVector<'a> {
    /// The terms.
    #[inline]
    pub fn terms(&self) -> &'a [TermId] {
        self.ids
    }

    /// How often each term occurs in the field numbered `field`, up to 65,535.
    #[inline]
    pub fn counts(&self, field: usize) -> &'a [u16] {
        &self.counts[field * self.ids.len()..][..self.ids.len()]
    }

    /// Each term with its count over all fields.
    pub fn totals(&self) -> impl ExactSizeIterator<Item = (TermId, u32)> + use<'a> {
        let Self { ids, counts } = *self;
        let total = move |place| {
            counts[place..].iter().step_by(ids.len()).map(|&count| u32::from(count)).sum()
        };
        ids.iter().enumerate().map(move |(place, &term)| (term, total(place)))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    fields: usize,
    bounds: Array<u64>,
    ids: Array<u32>,
    counts: Array<u16>,
}

impl Table {
    #[inline]
    pub(crate) fn row(&self, row: usize) -> Result<TermVector<'_>> {
        let span = self.bounds.span(row)?;
        let ids = self.ids.slice(span.clone())?;
        Ok(TermVector {
            ids,
            counts: self.counts.slice(span.start * self.fields..span.end * self.fields)?,
        })
    }

    pub(crate) fn rows(&self) -> usize {
        self.bounds.len().saturating_sub(1)
    }

    pub(crate) fn row_lengths(&self) -> Result<impl Iterator<Item = u32>> {
        Ok(self.bounds.all()?.windows(2).map(|row| row[1].wrapping_sub(row[0]) as u32))
    }

    pub(crate) fn entries(&self) -> usize {
        self.ids.len()
    }

    /// The distinct ids, rising, and for each the rows that hold it, numbered from `first_row`.
    pub(crate) fn transpose(&self, first_row: u32) -> Result<(Vec<u32>, Self)> {
        let all_ids = self.ids.all()?;
        let columns = Columns::of(all_ids);
        let mut bounds = vec![0u64; columns.ids.len() + 1];
        all_ids.iter().for_each(|&id| bounds[columns.place(id) + 1] += 1);
        (1..bounds.len()).for_each(|column| bounds[column] += bounds[column - 1]);

        let mut filled = vec![0u32; columns.ids.len()];
        let (mut ids, mut counts) = (vec![0; all_ids.len()], vec![0; all_ids.len() * self.fields]);
        for row in 0..self.rows() {
            let entries = self.row(row)?;
            for (entry, &id) in entries.ids.iter().enumerate() {
                let column = columns.place(id);
                let (start, offset) = (bounds[column] as usize, filled[column] as usize);
                let length = bounds[column + 1] as usize - start;
                filled[column] += 1;
                ids[start + offset] = first_row + row as u32;
                for field in 0..self.fields {
                    counts[start * self.fields + field * length + offset] =
                        entries.counts[field * entries.ids.len() + entry];
                }
            }
        }
        let table = Self {
            fields: self.fields,
            bounds: bounds.into(),
            ids: ids.into(),
            counts: counts.into(),
        };
        Ok((columns.ids, table))
    }

    pub(crate) fn write(&self, writer: &mut Writer, name: &str) -> Result<()> {
        writer.array(&format!("{name}.bounds"), self.bounds.all()?)?;
        writer.array(&format!("{name}.ids"), self.ids.all()?)?;
        writer.array(&format!("{name}.counts"), self.counts.all()?)
    }

    pub(crate) fn read(reader: &Reader, name: &str, fields: usize) -> Result<Self> {
        Ok(Self {
            fields,
            bounds: reader.array(&format!("{name}.bounds"))?,
            ids: reader.array(&format!("{name}.ids"))?,
            counts: reader.array(&format!("{name}.counts"))?,
        })
    }
}

/// The distinct ids of a table and the place of each among them.
struct Columns {
    ids: Vec<u32>,
    /// Indexed by id. Empty for a small table of a large vocabulary, which must not pay for all of it.
    places: Vec<u32>,
}

impl Columns {
    fn of(all_ids: &[u32]) -> Self {
        let range = all_ids.iter().max().map_or(0, |&id| id as usize + 1);
        if range > 16 * all_ids.len() {
            let mut ids = all_ids.to_vec();
            ids.sort_unstable();
            ids.dedup();
            return Self { ids, places: Vec::new() };
        }
        let mut places = vec![0; range];
        all_ids.iter().for_each(|&id| places[id as usize] = 1);
        let ids: Vec<u32> = (0..range as u32).filter(|&id| places[id as usize] == 1).collect();
        (0..).zip(&ids).for_each(|(place, &id)| places[id as usize] = place);
        Self { ids, places }
    }

    #[inline]
    fn place(&self, id: u32) -> usize {
        match self.places.get(id as usize) {
            Some(&place) => place as usize,
            None => self.ids.partition_point(|&other| other < id),
        }
    }
}

pub(crate) struct TableBuilder {
    fields: usize,
    bounds: Vec<u64>,
    ids: Vec<u32>,
    counts: Vec<u16>,
}

impl TableBuilder {
    pub(crate) fn new(fields: usize) -> Self {
        Self { fields, bounds: vec![0], ids: Vec::new(), counts: Vec::new() }
    }

    pub(crate) fn push(&mut self, row: TermVector<'_>) {
        self.ids.extend_from_slice(row.ids);
        self.counts.extend_from_slice(row.counts);
        self.bounds.push(self.ids.len() as u64);
    }

    pub(crate) fn finish(mut self) -> Table {
        self.ids.shrink_to_fit();
        self.counts.shrink_to_fit();
        Table {
            fields: self.fields,
            bounds: self.bounds.into(),
            ids: self.ids.into(),
            counts: self.counts.into(),
        }
    }
}
