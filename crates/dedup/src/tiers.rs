//! Puts one group of results after another, whatever they score.

/// How far the best of the later group stays below the worst of the others.
const STEP_DOWN: f32 = 0.01;

/// Lowers the scores at the places that `is_later` picks, all alike, until they are the lowest.
pub(crate) fn put_last(scores: &mut [f32], is_later: impl Fn(usize) -> bool) {
    let (count, is_later) = (scores.len(), &is_later);
    let group = |later| (0..count).filter(move |&it| is_later(it) == later);
    let ceiling = group(false).map(|it| scores[it]).fold(f32::MAX, f32::min) - STEP_DOWN;
    let excess = group(true).map(|it| scores[it] - ceiling).fold(0.0, f32::max);
    group(true).for_each(|it| scores[it] -= excess);
}
