use serde::{Deserialize, Serialize};

/// A regression tree. Node 0 is the root, and children come after their parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Tree(pub(super) Vec<Node>);

/// A node's output, and its question unless it is a leaf. Inner outputs serve explanations.
///
/// This and [`Split`] are tuples when stored, which keeps shipped weights small.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Node(pub(super) f32, pub(super) Option<Split>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(u32, f32, bool, u32)", into = "(u32, f32, bool, u32)")]
pub(super) struct Split {
    pub(super) input: u32,
    /// Values above it go to the high child.
    pub(super) threshold: f32,
    pub(super) missing_is_high: bool,
    /// The high child follows it.
    pub(super) low_child: u32,
}

impl From<(u32, f32, bool, u32)> for Split {
    fn from((input, threshold, missing_is_high, low_child): (u32, f32, bool, u32)) -> Self {
        Self { input, threshold, missing_is_high, low_child }
    }
}

impl From<Split> for (u32, f32, bool, u32) {
    fn from(split: Split) -> Self {
        (split.input, split.threshold, split.missing_is_high, split.low_child)
    }
}

impl Tree {
    /// The output for one row. `step` hears of each input asked about and the change that it made.
    #[inline]
    pub(super) fn walk(&self, row: &[f32], mut step: impl FnMut(usize, f32)) -> f32 {
        let mut node = &self.0[0];
        while let Node(output, Some(split)) = node {
            let value = row[split.input as usize];
            let is_high = (value > split.threshold) | (value.is_nan() & split.missing_is_high);
            node = &self.0[split.low_child as usize + usize::from(is_high)];
            step(split.input as usize, node.0 - output);
        }
        node.0
    }

    /// Whether every walk ends, stays in range and gives a finite output.
    pub(super) fn is_sound(&self, inputs: usize) -> bool {
        let is_sound = |(position, Node(output, split)): (usize, &Node)| {
            output.is_finite()
                && split.is_none_or(|split| {
                    (split.input as usize) < inputs
                        && (position + 1..self.0.len() - 1).contains(&(split.low_child as usize))
                })
        };
        !self.0.is_empty() && self.0.iter().enumerate().all(is_sound)
    }

    /// Moves each input to `position[input]` and multiplies the outputs by `scale`.
    pub(super) fn remap(&mut self, position: &[usize], scale: f32) {
        for Node(output, split) in &mut self.0 {
            *output *= scale;
            if let Some(split) = split {
                split.input = position[split.input as usize] as u32;
            }
        }
    }
}
