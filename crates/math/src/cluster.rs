use bugsift_core::{Error, Progress, Result};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::{Rows, add_scaled, nearest_rows};

/// Groups vectors by direction: k-means under the cosine, started by greedy k-means++.
///
/// ```
/// use bugsift_math::{KMeans, Rows};
///
/// let rows = Rows::new(&[1.0, 0.1, 0.1, 1.0, 2.0, 0.0, 0.0, 3.0], 2);
/// let groups = KMeans::new(2).fit(rows)?;
/// assert_eq!(groups.labels(), [0, 1, 0, 1]);
/// # Ok::<(), bugsift_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct KMeans {
    clusters: usize,
    iterations: usize,
    seed: u64,
    progress: Progress,
}

/// The groups that [`KMeans`] found, numbered in the order of their first rows. None is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Clustering {
    labels: Vec<u32>,
    members: Vec<Vec<(u32, f32)>>,
}

impl KMeans {
    /// Looks for `clusters` groups. There are fewer if the rows have fewer directions.
    pub fn new(clusters: usize) -> Self {
        Self { clusters, iterations: 25, seed: 1, progress: Progress::default() }
    }

    /// The most times that the centres move. The default is 25.
    #[must_use]
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// The seed that chooses the first centres. The default is 1.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Follows or cancels the work.
    #[must_use]
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// Puts each row in a group.
    pub fn fit(&self, rows: Rows<'_>) -> Result<Clustering> {
        if self.clusters == 0 {
            return Err(Error::parameter("number of clusters", "it must be at least 1"));
        }
        if !rows.values().iter().all(|value| value.is_finite()) {
            return Err(Error::input("a vector to cluster holds a number that is not finite"));
        }
        let scales = rows.inverse_norms();
        let mut centres = self.first_centres(rows, &scales)?;
        let mut nearest = assign(rows, &centres);
        for iteration in 0..self.iterations {
            self.progress.report("clustering", iteration as u64, Some(self.iterations as u64))?;
            centres.fill(0.0);
            for ((row, &scale), &(label, _)) in rows.iter().zip(&scales).zip(&nearest) {
                let centre = &mut centres[label as usize * row.len()..][..row.len()];
                add_scaled(centre, scale, row);
            }
            let before = std::mem::replace(&mut nearest, assign(rows, &centres));
            if before.iter().zip(&nearest).all(|(old, new)| old.0 == new.0) {
                break;
            }
        }
        Ok(Clustering::new(&nearest, centres.len() / rows.dimension()))
    }

    /// For each centre, draws a few rows with chances that grow with their distance from the centres
    /// so far, and takes the one that brings the other rows nearest.
    fn first_centres(&self, rows: Rows<'_>, scales: &[f32]) -> Result<Vec<f32>> {
        const CANDIDATES: usize = 4;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut distances: Vec<f32> =
            scales.iter().map(|&scale| if scale > 0.0 { 2.0 } else { 0.0 }).collect();
        let mut centres = Vec::new();
        for drawn in 0..self.clusters {
            self.progress.report("choosing centres", drawn as u64, Some(self.clusters as u64))?;
            let candidates = (0..CANDIDATES).filter_map(|_| draw(&distances, random.random()));
            let outcomes =
                candidates.map(|row| (row, distances_with(row, rows, scales, &distances)));
            let Some((row, after)) = outcomes.min_by(|a, b| sum(&a.1).total_cmp(&sum(&b.1))) else {
                break;
            };
            centres.extend(rows.row(row));
            distances = after;
        }
        // Rows that are all zero still need a group.
        centres.resize(centres.len().max(rows.dimension()), 0.0);
        Ok(centres)
    }
}

/// Each row's distance from its nearest centre once the row `centre` is one too.
fn distances_with(centre: usize, rows: Rows<'_>, scales: &[f32], before: &[f32]) -> Vec<f32> {
    /// A row this close to a centre differs from it only by rounding.
    const SAME: f32 = 1e-5;
    let mut distances = rows.dots(rows.row(centre));
    for ((value, scale), least) in distances.iter_mut().zip(scales).zip(before) {
        let distance = 1.0 - *value * scale * scales[centre];
        *value = if distance < SAME { 0.0 } else { least.min(distance) };
    }
    distances[centre] = 0.0;
    distances
}

fn sum(values: &[f32]) -> f64 {
    values.iter().copied().map(f64::from).sum()
}

/// The position at `fraction` of the way through the sum of `weights`, unless all are zero.
fn draw(weights: &[f32], fraction: f64) -> Option<usize> {
    let target = fraction * sum(weights);
    let mut passed = 0.0;
    weights.iter().position(|&weight| {
        passed += f64::from(weight);
        passed > target
    })
}

fn assign(rows: Rows<'_>, centres: &[f32]) -> Vec<(u32, f32)> {
    let centres = Rows::new(centres, rows.dimension());
    let found = nearest_rows(centres, &centres.inverse_norms(), rows, 1);
    found.iter().map(|best| best.first().copied().unwrap_or_default()).collect()
}

impl Clustering {
    fn new(nearest: &[(u32, f32)], centres: usize) -> Self {
        let mut numbers = vec![None; centres];
        let (mut labels, mut members) = (Vec::new(), Vec::<Vec<_>>::new());
        for (row, &(centre, score)) in (0..).zip(nearest) {
            let label = *numbers[centre as usize].get_or_insert_with(|| {
                members.push(Vec::new());
                members.len() - 1
            });
            labels.push(label as u32);
            members[label].push((row, score));
        }
        members.iter_mut().for_each(|group| group.sort_by(|a, b| b.1.total_cmp(&a.1)));
        Self { labels, members }
    }

    /// The group of each row.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// Each group's rows with their cosines to its centre, most central first.
    pub fn members(&self) -> &[Vec<(u32, f32)>] {
        &self.members
    }
}
