/// What fitting tries to improve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// Pairs of a right and a wrong candidate, weighted by what swapping them does to NDCG.
    #[default]
    Ndcg,
    /// The likelihood that each right candidate beats all the wrong ones. The softmax of such a
    /// model's scores estimates each candidate's chance of being right.
    Softmax,
    /// Half that, and half the likelihood that any right candidate comes first. It suits queries
    /// whose lesser answers nothing could have found.
    FirstRight,
}

/// The first and second derivatives of the loss, the first with its sign turned.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pull {
    pub(super) force: f32,
    pub(super) stiffness: f32,
}

impl Objective {
    /// Sets the pull on each candidate of one query.
    pub(super) fn pulls(self, scores: &[f32], labels: &[bool], weight: f32, pulls: &mut [Pull]) {
        pulls.fill(Pull::default());
        let right: Vec<usize> = (0..labels.len()).filter(|&row| labels[row]).collect();
        let best = scores.iter().copied().fold(f32::MIN, f32::max);
        // The floor keeps the sum of any two above zero.
        let odds: Vec<f32> = scores.iter().map(|score| (score - best).max(-60.0).exp()).collect();
        let wrong = || (0..labels.len()).filter(|&row| !labels[row]);
        match self {
            Self::Ndcg => {
                let discounts = discounts(scores);
                let weight = weight / (0..right.len()).map(discount).sum::<f32>();
                for &winner in &right {
                    for loser in wrong() {
                        let upset = odds[loser] / (odds[loser] + odds[winner]);
                        let force = weight * (discounts[winner] - discounts[loser]).abs() * upset;
                        pulls[winner].add(force, force * (1.0 - upset));
                        pulls[loser].add(-force, force * (1.0 - upset));
                    }
                }
            }
            Self::FirstRight => {
                Self::Softmax.pulls(scores, labels, weight / 2.0, pulls);
                let all: f32 = odds.iter().sum();
                let of_right: f32 = right.iter().map(|&row| odds[row]).sum();
                for (row, pull) in pulls.iter_mut().enumerate() {
                    let chance = odds[row] / all;
                    let target = if labels[row] { odds[row] / of_right } else { 0.0 };
                    let weight = weight / 2.0;
                    pull.add(weight * (target - chance), weight * chance * (1.0 - chance));
                }
            }
            Self::Softmax => {
                let weight = weight / right.len() as f32;
                let rivals: f32 = wrong().map(|row| odds[row]).sum();
                for &winner in &right {
                    let total = rivals + odds[winner];
                    for row in wrong().chain([winner]) {
                        let chance = odds[row] / total;
                        let target = f32::from(row == winner);
                        pulls[row]
                            .add(weight * (target - chance), weight * chance * (1.0 - chance));
                    }
                }
            }
        }
    }
}

impl Pull {
    #[inline]
    pub(super) fn add(&mut self, force: f32, stiffness: f32) {
        self.force += force;
        self.stiffness += stiffness;
    }
}

/// The discount of each candidate's present place.
fn discounts(scores: &[f32]) -> Vec<f32> {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let mut discounts = vec![0.0; scores.len()];
    for (place, row) in order.into_iter().enumerate() {
        discounts[row] = discount(place);
    }
    discounts
}

fn discount(place: usize) -> f32 {
    1.0 / (place as f32 + 2.0).log2()
}
