//! Exact nearest neighbours among sparse rows of length 1.
//!
//! Sixty-four rows at a time are spread into a dense panel, so that one entry of another row
//! advances 64 cosines with a few vector instructions. For all pairs, rows are taken longest first
//! and each pair is computed once, from the entries of its shorter row.

use std::cmp::Reverse;

use bugsift_core::{Progress, Result};
use bugsift_math::{SparseRow, SparseRows, TopK};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use rayon::prelude::*;

const LANES: usize = 64;
/// The rows that one thread takes at a time.
const CHUNK: usize = 256;

/// Each row's `top` nearest others with a positive cosine, best first.
pub(crate) fn of_all(vectors: &SparseRows, top: usize, progress: &Progress) -> Result<SparseRows> {
    let length = |id: u32| vectors.row(id as usize).columns.len();
    let mut order: Vec<u32> = (0..vectors.height() as u32).collect();
    order.sort_by_key(|&id| Reverse(length(id)));
    let mut best: Vec<_> = order.iter().map(|_| TopK::new(top)).collect();

    let lengths = (1..).zip(&order).map(|(rank, &id)| rank * length(id) as u64);
    let total = lengths.sum::<u64>() / LANES as u64;
    let (mut done, mut entries_left) = (0, vectors.entry_count());
    let mut panel = Panel::new(vectors.width());
    for first in (0..order.len()).step_by(LANES).filter(|_| top > 0) {
        progress.report("finding neighbours", total.min(done), Some(total))?;
        let size = LANES.min(order.len() - first);
        let ids = &order[first..first + size];
        panel.fill(vectors, ids);
        compare_onwards(&panel, vectors, &order[first..], &mut best[first..]);
        done += entries_left as u64;
        entries_left -= ids.iter().map(|&id| length(id)).sum::<usize>();
    }

    let mut lists: Vec<_> = order.into_iter().zip(best).collect();
    lists.sort_unstable_by_key(|(id, _)| *id);
    let mut table = SparseRows::new(vectors.height());
    lists.into_iter().for_each(|(_, list)| table.push_row(list.into_sorted()));
    Ok(table)
}

/// Compares the panel, which holds the first rows of `ids`, with all of `ids`.
fn compare_onwards(panel: &Panel, vectors: &SparseRows, ids: &[u32], best: &mut [TopK]) {
    let size = LANES.min(ids.len());
    let mut floors = [f32::INFINITY; LANES];
    floors.iter_mut().zip(&*best).for_each(|(lowest, list)| *lowest = floor(list));

    // A thread owns its rows' lists, and hands back what may enter those of the panel's rows.
    let chunks = ids.par_chunks(CHUNK).zip(best.par_chunks_mut(CHUNK)).enumerate();
    let offers = chunks.map(|(chunk, (rows, lists))| {
        let mut offers = Vec::new();
        panel.scan(
            vectors,
            rows,
            #[inline(always)]
            |at, cosines| {
                let (id, list) = (rows[at], &mut lists[at]);
                for lane in lanes_reaching(cosines, &[floor(list); LANES]) {
                    if ids[lane] != id {
                        list.push(ids[lane], cosines[lane]);
                    }
                }
                if chunk * CHUNK + at >= size {
                    offers.extend(
                        lanes_reaching(cosines, &floors)
                            .map(|lane| (lane as u32, id, cosines[lane])),
                    );
                }
            },
        );
        offers
    });
    for (lane, id, cosine) in offers.collect::<Vec<_>>().into_iter().flatten() {
        best[lane as usize].push(id, cosine);
    }
}

/// The same lists as [`of_all`] gives, for some rows only.
pub(crate) fn of_some(vectors: &SparseRows, ids: &[u32], top: usize) -> Vec<Vec<(u32, f32)>> {
    let all: Vec<u32> = (0..vectors.height() as u32).collect();
    let search = |ids: &[u32]| {
        let mut panel = Panel::new(vectors.width());
        panel.fill(vectors, ids);
        let mut best: Vec<_> = ids.iter().map(|_| TopK::new(top)).collect();
        let mut floors = [f32::MIN_POSITIVE; LANES];
        panel.scan(
            vectors,
            &all,
            #[inline(always)]
            |id, cosines| {
                for lane in lanes_reaching(cosines, &floors).filter(|&lane| ids[lane] != id as u32)
                {
                    best[lane].push(id as u32, cosines[lane]);
                    floors[lane] = floor(&best[lane]);
                }
            },
        );
        best.into_iter().map(TopK::into_sorted)
    };
    ids.par_chunks(LANES).flat_map_iter(search).collect()
}

/// The cosine of each of `ids` to each of `others`, row after row.
pub(crate) fn cosines(vectors: &SparseRows, ids: &[u32], others: &[u32]) -> Vec<f32> {
    let compare = |ids: &[u32]| {
        let mut panel = Panel::new(vectors.width());
        panel.fill(vectors, ids);
        let mut rows = vec![0.0; ids.len() * others.len()];
        panel.scan(vectors, others, |at, cosines| {
            (0..ids.len()).for_each(|lane| rows[lane * others.len() + at] = cosines[lane]);
        });
        rows
    };
    ids.par_chunks(LANES).flat_map_iter(compare).collect()
}

/// The lowest cosine that may enter `list`.
fn floor(list: &TopK) -> f32 {
    list.threshold().max(f32::MIN_POSITIVE)
}

#[inline(always)]
fn lanes_reaching(
    cosines: &[f32; LANES],
    floors: &[f32; LANES],
) -> impl Iterator<Item = usize> + use<> {
    let mut lanes = 0;
    for lane in 0..LANES {
        lanes |= u64::from(cosines[lane] >= floors[lane]) << lane;
    }
    crate::rows::set_bits(lanes)
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([f32; LANES]);

/// Up to [`LANES`] rows side by side, with a line for each column that any of them uses.
struct Panel {
    /// By column: its line, or 0 for the line of zeros.
    slots: Vec<u32>,
    lines: Vec<Line>,
}

impl Panel {
    fn new(width: usize) -> Self {
        Self { slots: vec![0; width], lines: vec![Line([0.0; LANES])] }
    }

    fn fill(&mut self, vectors: &SparseRows, ids: &[u32]) {
        let rows = || ids.iter().map(|&id| vectors.row(id as usize));
        self.slots.fill(0);
        rows().flat_map(|row| row.columns).for_each(|&column| self.slots[column as usize] = 1);
        // Lines follow the order of their columns, so a scan reads them forwards.
        let mut used = 0;
        for slot in self.slots.iter_mut().filter(|slot| **slot != 0) {
            used += 1;
            *slot = used;
        }
        self.lines.clear();
        self.lines.resize(used as usize + 1, Line([0.0; LANES]));
        for (lane, row) in rows().enumerate() {
            for (column, value) in row.iter() {
                self.lines[self.slots[column as usize] as usize].0[lane] = value;
            }
        }
    }

    /// Visits each position in `ids` with the cosines of that row to the panel's.
    fn scan(&self, vectors: &SparseRows, ids: &[u32], mut visit: impl FnMut(usize, &[f32; LANES])) {
        dispatch!(Level::new(), simd => {
            for (at, &id) in ids.iter().enumerate() {
                visit(at, &self.cosines(simd, vectors.row(id as usize)));
            }
        })
    }

    #[inline(always)]
    fn cosines<S: Simd>(&self, simd: S, row: SparseRow<'_>) -> [f32; LANES] {
        let mut sums = [f32x16::splat(simd, 0.0); LANES / 16];
        for (column, value) in row.iter() {
            let line = &self.lines[self.slots[column as usize] as usize].0;
            for (sum, part) in sums.iter_mut().zip(line.chunks_exact(16)) {
                // Not fused, so that every processor rounds alike.
                *sum += f32x16::from_slice(simd, part) * value;
            }
        }
        let mut cosines = [0.0; LANES];
        for (sum, part) in sums.iter().zip(cosines.chunks_exact_mut(16)) {
            sum.min(f32x16::splat(simd, 1.0)).store_slice(part);
        }
        cosines
    }
}
