//! Which results are called likely duplicates.

use super::compare::Comparison;
use super::signals::{Signal, Signals};
use super::sums::Sums;

/// The probability from which a result is called a likely duplicate.
pub const THRESHOLD: f32 = 0.1;

/// The most that a result gets whose text does not make it plausible.
const IMPLAUSIBLE: f32 = 0.02;
/// From these cosines of their words, one report is similar to another, and a copy of it.
const SIMILAR: f32 = 0.8;
const COPY: f32 = 0.95;
/// A bucket is a rewording of the query if by its text alone it leads the others with this share,
/// and these signals average [`least_likeness`].
const REWORDING_SHARE: f32 = 0.3;
const LIKENESSES: [Signal; 4] =
    [Signal::Words, Signal::Topic, Signal::QueryTitle, Signal::ReportTitle];
/// From this many reports up, similar text needs the most probability: see [`least_for_similar`].
const MANY_REPORTS: usize = 2_000;

/// How sure a result is.
#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    pub(crate) probability: f32,
    /// Whether it has nearly the query's words, or is a rewording of it.
    pub(crate) is_similar: bool,
    is_likely_by_text: bool,
}

impl Verdict {
    /// Whether it reaches `threshold`; without one, [`THRESHOLD`] or the less that its text needs.
    pub(crate) fn is_likely(&self, threshold: Option<f32>) -> bool {
        self.probability >= threshold.unwrap_or(THRESHOLD)
            || (self.is_likely_by_text && threshold.is_none())
    }
}

/// The verdict on each of a query's `buckets` in a tracker of so many `reports`.
pub(super) fn of_each(
    sums: &Sums,
    buckets: &[&Comparison],
    scores: &[f32],
    shortlist: usize,
    reports: usize,
) -> Vec<Verdict> {
    let rows: Vec<&Signals> = buckets.iter().map(|bucket| &bucket.signals).collect();
    let rewording = sums.leader_by_text(&rows[..shortlist]).filter(|&(row, share)| {
        let sum: f32 = LIKENESSES.iter().map(|&signal| rows[row][signal]).sum();
        share >= REWORDING_SHARE && sum / LIKENESSES.len() as f32 >= least_likeness(reports)
    });
    let verdict = |(row, probability): (usize, f32)| {
        let Comparison { signals, is_plausible, .. } = buckets[row];
        let (words, is_rewording) =
            (signals[Signal::Words], rewording.is_some_and(|it| it.0 == row));
        Verdict {
            probability: if *is_plausible { probability } else { probability.min(IMPLAUSIBLE) },
            is_similar: *is_plausible && (words >= SIMILAR || is_rewording),
            // Some trackers seldom link even copies, which lowers their probability but not their use.
            is_likely_by_text: *is_plausible && words >= COPY,
        }
    };
    let probabilities = sums.probabilities(&rows, scores, shortlist);
    let mut verdicts = Vec::from_iter(probabilities.into_iter().enumerate().map(verdict));

    // Unlinked reports of one problem share its probability, so they count together.
    let similar = verdicts[..shortlist].iter().filter(|it| it.is_similar);
    if similar.map(|it| it.probability).sum::<f32>() >= least_for_similar(reports) {
        verdicts.iter_mut().for_each(|it| it.is_likely_by_text |= it.is_similar);
    }
    verdicts
}

/// Among more reports, one is more often alike by chance.
fn least_likeness(reports: usize) -> f32 {
    (0.13 + 0.06 * (reports as f32).ln()).clamp(0.4, 0.6)
}

/// At one probability, similar text is linked about twice as often as other text, so it needs half
/// as much. A young tracker has few links and few false alarms, and there it needs next to none.
fn least_for_similar(reports: usize) -> f32 {
    THRESHOLD / 2.0 * reports.min(MANY_REPORTS) as f32 / MANY_REPORTS as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Weights;

    /// The verdicts on buckets with these cosines, beside a dissimilar one that leads by `lead`.
    fn judged(cosines: &[f32], lead: f32, reports: usize) -> Vec<Verdict> {
        let bucket = |&cosine: &f32| {
            let mut signals = Signals::new();
            signals[Signal::Words] = cosine;
            Comparison { signals, closest: 0, is_plausible: true, lacks_finished: false }
        };
        let buckets = Vec::from_iter(cosines.iter().chain(&[0.3]).map(bucket));
        let scores = [vec![0.0; cosines.len()], vec![lead]].concat();
        let sums = Weights::shipped().unwrap().sums().unwrap();
        of_each(&sums, &Vec::from_iter(&buckets), &scores, scores.len(), reports)
    }

    #[test]
    fn similar_text_needs_more_in_a_large_tracker_and_a_copy_needs_nothing() {
        let [in_small, in_large] = [40, 20_000].map(|reports| judged(&[0.85], 1.5, reports)[0]);
        assert!(in_large.is_similar && in_large.probability < THRESHOLD / 2.0);
        assert!(in_small.is_likely(None) && !in_large.is_likely(None));
        let copy = judged(&[1.0], 9.0, 20_000)[0];
        assert!(copy.is_likely(None) && !copy.is_likely(Some(0.01)));
    }

    #[test]
    fn similar_reports_count_together() {
        let one_of_many = judged(&[0.85; 8], 0.0, 20_000)[0];
        assert!(one_of_many.probability < THRESHOLD / 2.0 && one_of_many.is_likely(None));
    }
}
