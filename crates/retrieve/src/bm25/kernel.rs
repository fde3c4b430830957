//! The part of BM25 that depends on the document: `D/(k1 + D)`.

use bugsift_index::{Postings, Snapshot};
use fearless_simd::{Level, dispatch};

use super::{Bm25, Lengths};

/// The postings that are scored together.
const LANES: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Kernel {
    k1: f32,
    groups: Vec<FieldGroup>,
}

/// Fields whose lengths are normalised as one.
#[derive(Clone, Debug)]
struct FieldGroup {
    /// Each field's number and weight.
    fields: Vec<(usize, f32)>,
    /// By position: `1 / (1 − b + b·length/average)`.
    inverse_norms: Vec<f32>,
}

impl Kernel {
    pub(super) fn new(settings: &Bm25, snapshot: &Snapshot) -> Self {
        let names = snapshot.schema().fields();
        let weights = names.iter().map(|name| settings.weight_of(name));
        let searched = weights.enumerate().filter(|&(_, weight)| weight > 0.0);
        let alone = |field: (usize, f32)| {
            let b = settings.field_b.get(&names[field.0]).copied().unwrap_or(settings.b);
            FieldGroup::new(snapshot, vec![field], b)
        };
        let groups = match settings.lengths {
            Lengths::Joined => vec![FieldGroup::new(snapshot, searched.collect(), settings.b)],
            Lengths::ByField => searched.map(alone).collect(),
        };
        // The floor gives 0 in place of 0/0 when `k1` is 0.
        Self { k1: settings.k1.max(f32::MIN_POSITIVE), groups }
    }

    /// The numbers of the searched fields.
    pub(super) fn fields(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().flat_map(|group| &group.fields).map(|&(number, _)| number)
    }

    /// Adds `weight · D/(k1 + D)` to the score of each document of `postings`.
    pub(super) fn add(&self, weight: f32, postings: &Postings, scores: &mut [f32]) {
        dispatch!(Level::new(), _ => {
            let whole = postings.len() / LANES;
            for chunk in 0..whole {
                self.add_chunk::<LANES>(weight, postings, chunk, scores);
            }
            for entry in whole * LANES..postings.len() {
                self.add_chunk::<1>(weight, postings, entry, scores);
            }
        });
    }

    #[inline(always)]
    fn add_chunk<const N: usize>(
        &self,
        weight: f32,
        postings: &Postings,
        chunk: usize,
        scores: &mut [f32],
    ) {
        let positions: &[u32; N] = &postings.positions().as_chunks().0[chunk];
        let saturated =
            self.saturated(positions, |field| postings.counts(field).as_chunks().0[chunk]);
        let parts = saturated.map(|part| weight * part);
        for lane in 0..N {
            scores[positions[lane] as usize] += parts[lane];
        }
    }

    /// `D/(k1 + D)` of the documents at `positions`, given a term's counts in each of their fields.
    #[inline(always)]
    pub(super) fn saturated<const N: usize>(
        &self,
        positions: &[u32; N],
        counts: impl Fn(usize) -> [u16; N],
    ) -> [f32; N] {
        let mut frequencies = [0.0; N];
        for group in &self.groups {
            let (mut weighted, mut inverse_norms) = ([0.0; N], [0.0; N]);
            for &(field, weight) in &group.fields {
                let counts = counts(field);
                for lane in 0..N {
                    weighted[lane] += weight * f32::from(counts[lane]);
                }
            }
            for lane in 0..N {
                inverse_norms[lane] = group.inverse_norms[positions[lane] as usize];
            }
            for lane in 0..N {
                frequencies[lane] += weighted[lane] * inverse_norms[lane];
            }
        }
        for frequency in &mut frequencies {
            *frequency /= self.k1 + *frequency;
        }
        frequencies
    }
}

impl FieldGroup {
    fn new(snapshot: &Snapshot, fields: Vec<(usize, f32)>, b: f32) -> Self {
        let total = |&(field, weight): &(usize, f32)| {
            f64::from(weight) * snapshot.total_length(field) as f64
        };
        let average = fields.iter().map(total).sum::<f64>() / snapshot.len() as f64;
        let mut norms = vec![1.0 - b; snapshot.len()];
        for &(field, weight) in fields.iter().filter(|field| total(field) > 0.0) {
            let slope = (f64::from(b) * f64::from(weight) / average) as f32;
            let lengths = snapshot.lengths(field);
            norms
                .iter_mut()
                .zip(lengths)
                .for_each(|(norm, &length)| *norm += slope * length as f32);
        }
        // An empty field has a norm of 0 when `b` is 1. Its counts are 0, so any finite inverse will do.
        Self {
            fields,
            inverse_norms: norms.into_iter().map(|norm| norm.max(1e-12).recip()).collect(),
        }
    }
}
