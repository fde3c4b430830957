//! Resampling, which assumes nothing about how a metric is distributed.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const BOOTSTRAP_SAMPLES: usize = 2000;
const PERMUTATIONS: u32 = 10_000;

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

pub(crate) fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let lower = values.get(values.len().checked_sub(1)? / 2)?;
    Some(lower.midpoint(values[values.len() / 2]))
}

/// The 95% percentile bootstrap interval of the mean of `values`, which is not empty.
pub(crate) fn interval(values: &[f64], seed: u64) -> (f64, f64) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut resample =
        || values.iter().map(|_| values[rng.random_range(0..values.len())]).sum::<f64>();
    let mut means: Vec<f64> =
        (0..BOOTSTRAP_SAMPLES).map(|_| resample() / values.len() as f64).collect();
    means.sort_by(f64::total_cmp);
    let tail = BOOTSTRAP_SAMPLES / 40;
    (means[tail], means[BOOTSTRAP_SAMPLES - 1 - tail])
}

/// The two-sided p-value of the paired randomisation test: how often swapping the two systems on
/// random queries gives a difference at least as large.
pub(crate) fn paired_p_value(a: &[f64], b: &[f64], seed: u64) -> f64 {
    let differences: Vec<f64> =
        a.iter().zip(b).map(|(a, b)| a - b).filter(|&difference| difference != 0.0).collect();
    // The margin lets sums that differ only by rounding count as equal.
    let observed = differences.iter().sum::<f64>().abs() - 1e-9;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut swapped = || {
        differences
            .iter()
            .map(|&difference| difference * [1.0, -1.0][usize::from(rng.random::<bool>())])
            .sum::<f64>()
    };
    let as_large = (0..PERMUTATIONS).filter(|_| swapped().abs() >= observed).count();
    (as_large + 1) as f64 / f64::from(PERMUTATIONS + 1)
}

/// Holm's correction, which bounds the chance of any false finding among several comparisons.
pub(crate) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut floor) = (vec![0.0; order.len()], 0f64);
    for (smaller, &comparison) in order.iter().enumerate() {
        floor = floor.max(p_values[comparison] * (order.len() - smaller) as f64).min(1.0);
        corrected[comparison] = floor;
    }
    corrected
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn the_interval_of_a_fair_coin_is_the_normal_one() {
        let (low, high) = interval(&[0.0, 1.0].repeat(200), 1);
        assert_abs_diff_eq!(low, 0.5 - 1.96 * 0.025, epsilon = 0.006);
        assert_abs_diff_eq!(high, 0.5 + 1.96 * 0.025, epsilon = 0.006);
    }

    #[test]
    fn on_hits_and_misses_the_paired_test_is_the_sign_test() {
        // Eight wins and two losses: 2 · (1 + 10 + 45) / 1024.
        let a = [vec![1.0; 8], vec![0.0; 2], vec![1.0; 30]].concat();
        let b = [vec![0.0; 8], vec![1.0; 2], vec![1.0; 30]].concat();
        assert_abs_diff_eq!(paired_p_value(&a, &b, 1), 112.0 / 1024.0, epsilon = 0.01);
        assert_eq!(paired_p_value(&a, &a, 1), 1.0);
    }

    #[test]
    fn holm_matches_a_worked_example() {
        assert_abs_diff_eq!(
            holm(&[0.01, 0.04, 0.03, 0.005])[..],
            [0.03, 0.06, 0.06, 0.02],
            epsilon = 1e-12
        );
    }

    #[test]
    fn the_median_of_an_even_count_is_between_the_middle_two() {
        assert_eq!([median(vec![]), median(vec![4.0, 1.0, 2.0, 9.0])], [None, Some(3.0)]);
    }
}
