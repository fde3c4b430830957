use bugsift_core::{Hit, Ranking, Result};

use crate::Snapshot;

/// Scores are tested this many at a time, in a loop that the compiler vectorises.
const LANES: usize = 16;

impl Snapshot {
    /// The best `top` documents, given each one's score by position. Only positive scores count.
    pub fn ranking(&self, scores: &[f32], top: usize) -> Result<Ranking> {
        let best = self.best_positions(scores, top)?;
        best.into_iter()
            .map(|position| Ok(Hit::new(self.id(position)?, scores[position])))
            .collect()
    }

    /// The positions of the documents of [`ranking`](Self::ranking), best first.
    pub fn best_positions(&self, scores: &[f32], top: usize) -> Result<Vec<usize>> {
        let mut best = contenders(scores, top)
            .into_iter()
            .map(|(score, position)| Ok((score, self.id(position)?, position)))
            .collect::<Result<Vec<_>>>()?;
        best.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1)));
        Ok(best.into_iter().take(top).map(|(_, _, position)| position).collect())
    }
}

/// The `top` highest positive scores with their positions, and every score that ties with the last.
fn contenders(scores: &[f32], top: usize) -> Vec<(f32, usize)> {
    let mut kept = Vec::new();
    if top == 0 {
        return kept;
    }
    let (mut floor, mut room) = (f32::MIN_POSITIVE, top.saturating_mul(2));
    for (number, chunk) in scores.chunks(LANES).enumerate() {
        if chunk.iter().fold(false, |any, &score| any | (score >= floor)) {
            let entries = chunk.iter().copied().zip(number * LANES..);
            kept.extend(entries.filter(|&(score, _)| score >= floor && score.is_finite()));
            if kept.len() > room {
                floor = drop_losers(&mut kept, top);
                room = 2 * kept.len();
            }
        }
    }
    if kept.len() > top {
        drop_losers(&mut kept, top);
    }
    kept
}

fn drop_losers(kept: &mut Vec<(f32, usize)>, top: usize) -> f32 {
    let floor = kept.select_nth_unstable_by(top - 1, |a, b| b.0.total_cmp(&a.0)).1.0;
    kept.retain(|&(score, _)| score >= floor);
    floor
}
