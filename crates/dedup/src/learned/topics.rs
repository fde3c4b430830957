//! Word vectors learned from a tracker's own reports, which match reports that share no word.

use bugsift_core::stored::{Array, Reader, Writer};
use bugsift_core::{Progress, Result};
use bugsift_math::{Cooccurrence, RandomizedSvd, SparseRows, add_scaled, normalize};
use rayon::prelude::*;

const DIMENSION: usize = 64;
/// Lifts rare contexts less than plain PMI does.
const CONTEXT_SMOOTHING: f64 = 0.75;
const WORDS_PER_TASK: usize = 256;

pub(super) type Vector = [f32; DIMENSION];

/// A unit vector for each common word: the SVD of the positive PMI of words that share a report.
#[derive(Debug, Default)]
pub(super) struct Topics {
    vectors: Array<Vector>,
    /// The mean direction of the reports, which says nothing about any one. Empty with no vectors.
    centre: Vec<f32>,
}

impl Topics {
    /// `reports` has a row for each report and a column for each word.
    pub(super) fn learn(reports: &SparseRows, progress: &Progress) -> Result<Self> {
        let settings = RandomizedSvd { iterations: 2, ..RandomizedSvd::new(DIMENSION) };
        let svd = settings.decompose(&positive_pmi(reports), progress)?;
        let vector = |word: usize| {
            let mut vector = [0.0; DIMENSION];
            for (axis, value) in svd.values.iter().enumerate() {
                vector[axis] = svd.left[(word, axis)] * value.sqrt();
            }
            normalize(&mut vector);
            vector
        };
        let vectors: Vec<Vector> = (0..reports.width()).map(vector).collect();
        let mut centre = vec![0.0; DIMENSION];
        for report in reports.rows() {
            let mut sum = [0.0; DIMENSION];
            report.iter().for_each(|(word, by)| add_scaled(&mut sum, by, &vectors[word as usize]));
            normalize(&mut sum);
            add_scaled(&mut centre, 1.0 / reports.height() as f32, &sum);
        }
        Ok(Self { vectors: vectors.into(), centre })
    }

    /// The unit vector of a text, given its words' rows and weights; `None` if it has no such word.
    pub(super) fn of(&self, words: &[(u32, f32)]) -> Result<Option<Vector>> {
        if words.is_empty() || self.centre.len() != DIMENSION {
            return Ok(None);
        }
        let (vectors, mut sum) = (self.vectors.all()?, [0.0; DIMENSION]);
        for &(row, weight) in words {
            let vector = vectors.get(row as usize);
            let vector = vector.ok_or_else(|| self.vectors.damage("no such word"))?;
            // Inline, the sum stays in registers; a call to the SIMD kernel for each word is slower.
            sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * value);
        }
        normalize(&mut sum);
        add_scaled(&mut sum, -1.0, &self.centre);
        normalize(&mut sum);
        Ok(Some(sum))
    }

    pub(super) fn write(&self, writer: &mut Writer) -> Result<()> {
        writer.array("topics", self.vectors.all()?)?;
        writer.value("topics.centre", &self.centre)
    }

    pub(super) fn read(reader: &Reader) -> Result<Self> {
        Ok(Self { vectors: reader.array("topics")?, centre: reader.value("topics.centre")? })
    }
}

fn positive_pmi(reports: &SparseRows) -> SparseRows {
    let (holders, words) = (reports.transpose(), reports.width());
    let neighbours = |word: usize| {
        holders.row(word).columns.iter().map(|&report| reports.row(report as usize).columns)
    };
    let totals = (0..words).map(|word| neighbours(word).map(<[_]>::len).sum::<usize>() as f64);
    let ln_totals: Vec<f64> = totals.map(f64::ln).collect();
    let ln_all = ln_totals.iter().map(|ln| (CONTEXT_SMOOTHING * ln).exp()).sum::<f64>().ln();
    let ln_counts: Vec<f64> = (0..=reports.height()).map(|count| (count as f64).ln()).collect();

    let block = |first: usize| {
        let (mut rows, mut counts, mut met) =
            (SparseRows::new(words), vec![0u32; words], Vec::new());
        for word in first..words.min(first + WORDS_PER_TASK) {
            for &other in neighbours(word).flatten() {
                met.extend((counts[other as usize] == 0).then_some(other));
                counts[other as usize] += 1;
            }
            rows.push_row(met.drain(..).filter_map(|other| {
                let ln_both = ln_counts[std::mem::take(&mut counts[other as usize]) as usize];
                let ln_other = CONTEXT_SMOOTHING * ln_totals[other as usize];
                let pmi = Cooccurrence::from_logs(ln_both, ln_totals[word], ln_other, ln_all).pmi();
                (pmi > 0.0).then_some((other, pmi as f32))
            }));
        }
        rows
    };
    let blocks: Vec<_> = (0..words).into_par_iter().step_by(WORDS_PER_TASK).map(block).collect();
    let mut matrix = SparseRows::new(words);
    blocks.iter().for_each(|block| matrix.append(block));
    matrix
}
