use super::{Example, Input};

/// The number of bins of a column. Bin 0 holds the missing values.
pub(super) const BINS: usize = 64;
const SAMPLE: usize = 1 << 14;

/// One input of every candidate of every example, rounded to a byte.
#[derive(Debug)]
pub(super) struct Binned {
    pub(super) bins: Vec<u8>,
    /// `edges[n - 1]` is the highest value of bin `n`.
    edges: Vec<f32>,
}

impl Binned {
    pub(super) fn new(input: &Input, examples: &[&Example], labels: &[bool]) -> Self {
        let values: Vec<f32> =
            examples.iter().flat_map(|example| input.values(&example.table)).collect();
        // Right candidates are rare and extreme, and the order among them and their close rivals is
        // what matters. So they place half of the edges.
        let right = values.iter().zip(labels).filter(|(_, is_right)| **is_right);
        let mut edges = quantiles(right.map(|(value, _)| *value).collect());
        edges
            .extend(quantiles(values.iter().copied().step_by(values.len() / SAMPLE + 1).collect()));
        edges.sort_unstable_by(f32::total_cmp);
        edges.dedup();
        let bin = |value: &f32| match value.is_nan() {
            true => 0,
            false => 1 + edges.partition_point(|edge| edge < value) as u8,
        };
        Self { bins: values.iter().map(bin).collect(), edges }
    }

    /// The highest bin that may hold anything.
    pub(super) fn last_bin(&self) -> usize {
        self.edges.len() + 1
    }

    /// The value that parts the bins up to `bin` from the rest.
    pub(super) fn threshold(&self, bin: usize) -> f32 {
        self.edges.get(bin - 1).copied().unwrap_or(f32::MAX)
    }
}

/// Evenly spaced order statistics, the least value first.
fn quantiles(mut values: Vec<f32>) -> Vec<f32> {
    const COUNT: usize = BINS / 2 - 1;
    values.retain(|value| !value.is_nan());
    values.sort_unstable_by(f32::total_cmp);
    (0..COUNT).filter_map(|step| values.get(step * values.len() / COUNT).copied()).collect()
}
