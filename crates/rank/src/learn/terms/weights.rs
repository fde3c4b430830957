use bugsift_core::{Error, Result};
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use serde::{Deserialize, Serialize};

use super::TermMatches;
use crate::learn::network::Scale;

/// What [`TermNet`](super::TermNet) learns: it turns a query's [`TermMatches`] into one score for
/// each way of matching, ready to be columns of a [`Table`](crate::learn::Table).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedWeights")]
pub struct TermWeights {
    pub(super) scales: Vec<Scale>,
    pub(super) units: usize,
    pub(super) ways: usize,
    /// Both [`layers`](Self::layers), row by row.
    pub(super) numbers: Vec<f32>,
}

#[derive(Deserialize)]
struct UncheckedWeights {
    scales: Vec<Scale>,
    units: usize,
    ways: usize,
    numbers: Vec<f32>,
}

impl TryFrom<UncheckedWeights> for TermWeights {
    type Error = &'static str;

    fn try_from(weights: UncheckedWeights) -> Result<Self, Self::Error> {
        let UncheckedWeights { scales, units, ways, numbers } = weights;
        let is_sound = units.max(ways) <= numbers.len()
            && numbers.len() == Self::size(scales.len(), units, ways)
            && scales.iter().all(|scale| scale.is_sound(scales.len()))
            && numbers.iter().all(|number| number.is_finite());
        is_sound
            .then_some(Self { scales, units, ways, numbers })
            .ok_or("a term's weight is not finite, or their number is wrong")
    }
}

/// What the network computes for one query, a row for each term.
pub(super) struct Pass {
    /// The standardised facts, a constant 1, and then the hidden units.
    pub(super) signals: Array2<f32>,
    pub(super) weights: Array2<f32>,
}

impl TermWeights {
    /// For each way of matching, each candidate's score: its strengths, weighted and summed over terms.
    pub fn scores(&self, matches: &TermMatches) -> Result<Vec<Vec<f32>>> {
        self.check(matches)?;
        let scores = matches.by_candidate(&self.pass(matches).weights);
        Ok(scores.columns().into_iter().map(|column| column.to_vec()).collect())
    }

    /// What each term adds to all the scores of all the candidates.
    pub fn by_term(&self, matches: &TermMatches) -> Result<Vec<f32>> {
        self.check(matches)?;
        let strengths = matches.by_term(&Array2::ones((matches.shape().candidates, self.ways)));
        Ok((strengths * self.pass(matches).weights).sum_axis(Axis(1)).to_vec())
    }

    pub(super) fn size(facts: usize, units: usize, ways: usize) -> usize {
        (facts + 1) * units + (facts + 1 + units) * ways
    }

    pub(super) fn check(&self, matches: &TermMatches) -> Result<()> {
        let (own, given) = ((self.scales.len(), self.ways), matches.shape());
        let given = (given.facts, given.ways);
        if own == given {
            return Ok(());
        }
        let reason = format!("they have {given:?} facts and ways, where {own:?} are expected");
        Err(Error::parameter("matches", reason))
    }

    /// From the facts and the constant to the units, and from all of those to the ways.
    pub(super) fn layers(&self) -> [ArrayView2<'_, f32>; 2] {
        let inputs = self.scales.len() + 1;
        let (first, second) = self.numbers.split_at(inputs * self.units);
        [((inputs, self.units), first), ((inputs + self.units, self.ways), second)]
            .map(|(shape, numbers)| ArrayView2::from_shape(shape, numbers).expect("it is sound"))
    }

    pub(super) fn pass(&self, matches: &TermMatches) -> Pass {
        let (facts, [first, second]) = (matches.facts(), self.layers());
        let input = |(term, at): (usize, usize)| {
            self.scales.get(at).map_or(1.0, |scale| scale.apply(facts[[term, scale.0]]))
        };
        let inputs = Array2::from_shape_fn((facts.nrows(), first.nrows()), input);
        let hidden = inputs.dot(&first).mapv_into(|sum| sum.max(0.0));
        let signals = concatenate![Axis(1), inputs, hidden];
        // The softplus keeps weights positive, so that a match never counts against a candidate.
        let softplus = |sum: f32| sum.max(0.0) + (-sum.abs()).exp().ln_1p();
        Pass { weights: signals.dot(&second).mapv_into(softplus), signals }
    }
}
