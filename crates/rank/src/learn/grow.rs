//! Grows one tree, best split first, from histograms of the binned inputs.

use rayon::prelude::*;

use super::bins::{BINS, Binned};
use super::objective::Pull;
use super::tree::{Node, Split, Tree};
use super::{Input, LambdaMart, Trend};

type Histogram = [Pull; BINS];

/// An input that this tree may ask about.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) input: usize,
    /// Chooses the one threshold tried at each node, if thresholds are random.
    pub(super) seed: u64,
}

pub(super) struct Grower<'a> {
    pub(super) settings: &'a LambdaMart,
    pub(super) inputs: &'a [Input],
    pub(super) columns: &'a [Binned],
    pub(super) choices: &'a [Choice],
}

struct Leaf {
    node: usize,
    rows: Vec<(u32, Pull)>,
    histograms: Vec<Histogram>,
    /// The outputs that keep every trend above this leaf.
    bounds: (f64, f64),
    best: Option<Cut>,
}

/// A split, in terms of bins.
#[derive(Clone, Copy, Debug)]
struct Cut {
    input: usize,
    last_low_bin: u8,
    missing_is_high: bool,
    gain: f64,
    outputs: [f64; 2],
}

impl Cut {
    #[inline]
    fn is_high(&self, bin: u8) -> bool {
        (bin > self.last_low_bin) | ((bin == 0) & self.missing_is_high)
    }
}

#[derive(Clone, Copy, Default)]
struct Sum {
    force: f64,
    stiffness: f64,
}

impl Sum {
    fn plus(self, pull: Pull) -> Self {
        Self {
            force: self.force + f64::from(pull.force),
            stiffness: self.stiffness + f64::from(pull.stiffness),
        }
    }

    fn minus(self, other: Self) -> Self {
        Self { force: self.force - other.force, stiffness: self.stiffness - other.stiffness }
    }
}

impl Grower<'_> {
    /// Fits a tree to the sampled `rows`, and adds its output to the score of every row.
    pub(super) fn grow(&self, rows: Vec<(u32, Pull)>, scores: &mut [f32]) -> Tree {
        let histograms = self.histograms(&rows);
        let mut leaves = vec![self.leaf(0, rows, histograms, (f64::MIN, f64::MAX))];
        let mut nodes = vec![Node(0.0, None)];
        let mut node_of_row = vec![0u8; scores.len()];
        while leaves.len() < self.settings.leaves {
            let cuts = leaves.iter().enumerate().filter_map(|(at, leaf)| Some((at, leaf.best?)));
            let Some((at, cut)) = cuts.max_by(|a, b| a.1.gain.total_cmp(&b.1.gain)) else { break };
            let (parent, low_child) = (leaves.swap_remove(at), nodes.len());
            let column = &self.columns[cut.input];
            nodes[parent.node].1 = Some(Split {
                input: cut.input as u32,
                threshold: column.threshold(cut.last_low_bin.into()),
                missing_is_high: cut.missing_is_high,
                low_child: low_child as u32,
            });
            nodes.extend(cut.outputs.map(|output| Node(output as f32 * self.settings.rate, None)));
            for (node, &bin) in node_of_row.iter_mut().zip(&column.bins) {
                let child = low_child as u8 + u8::from(cut.is_high(bin));
                *node = if *node == parent.node as u8 { child } else { *node };
            }
            leaves.extend(self.divide(parent, cut, low_child));
        }
        for (score, node) in scores.iter_mut().zip(node_of_row) {
            *score += nodes[usize::from(node)].0;
        }
        Tree(nodes)
    }

    fn divide(&self, parent: Leaf, cut: Cut, low_child: usize) -> [Leaf; 2] {
        let bins = &self.columns[cut.input].bins;
        let (high, low): (Vec<_>, Vec<_>) =
            parent.rows.into_iter().partition(|(row, _)| cut.is_high(bins[*row as usize]));
        // Only the smaller side is counted; the other is what remains of the parent.
        let counted = self.histograms(if low.len() < high.len() { &low } else { &high });
        let mut rest = parent.histograms;
        for (rest, part) in rest.as_flattened_mut().iter_mut().zip(counted.as_flattened()) {
            rest.add(-part.force, -part.stiffness);
        }
        let (of_low, of_high) =
            if low.len() < high.len() { (counted, rest) } else { (rest, counted) };
        let ((least, most), middle) = (parent.bounds, cut.outputs[0].midpoint(cut.outputs[1]));
        let [low_bounds, high_bounds] = match self.inputs[cut.input].trend {
            Trend::Free => [parent.bounds; 2],
            Trend::Rising => [(least, middle), (middle, most)],
            Trend::Falling => [(middle, most), (least, middle)],
        };
        [
            self.leaf(low_child, low, of_low, low_bounds),
            self.leaf(low_child + 1, high, of_high, high_bounds),
        ]
    }

    fn histograms(&self, rows: &[(u32, Pull)]) -> Vec<Histogram> {
        let count = |choice: &Choice| {
            let bins = &self.columns[choice.input].bins;
            // Most rows fall in one bin; two copies let consecutive additions overlap.
            let mut halves = [[Pull::default(); BINS]; 2];
            for (at, (row, pull)) in rows.iter().enumerate() {
                halves[at % 2][usize::from(bins[*row as usize]) % BINS]
                    .add(pull.force, pull.stiffness);
            }
            let [mut even, odd] = halves;
            even.iter_mut().zip(odd).for_each(|(sum, pull)| sum.add(pull.force, pull.stiffness));
            even
        };
        let inputs_a_task = (1 << 18) / (rows.len() + 1) + 1;
        self.choices.par_iter().with_min_len(inputs_a_task).map(count).collect()
    }

    fn leaf(
        &self,
        node: usize,
        rows: Vec<(u32, Pull)>,
        histograms: Vec<Histogram>,
        bounds: (f64, f64),
    ) -> Leaf {
        let mut leaf = Leaf { node, rows, histograms, bounds, best: None };
        let cuts = (0..self.choices.len()).filter_map(|choice| self.best_cut(&leaf, choice));
        leaf.best = cuts.max_by(|a, b| a.gain.total_cmp(&b.gain));
        leaf
    }

    fn best_cut(&self, leaf: &Leaf, choice: usize) -> Option<Cut> {
        let (Choice { input, seed }, histogram) = (self.choices[choice], &leaf.histograms[choice]);
        let total = histogram.iter().copied().fold(Sum::default(), Sum::plus);
        let unsplit = self.settle(total, leaf.bounds).1;
        let last_bin = self.columns[input].last_bin();
        let drawn = 1 + (seed.rotate_left(leaf.node as u32 * 5) >> 8) as usize % last_bin;
        let least = f64::from(self.settings.least_leaf_weight);
        let (mut best, mut below): (Option<Cut>, _) = (None, Sum::default());
        for bin in 1..=last_bin {
            below = below.plus(histogram[bin]);
            if self.settings.random_thresholds && bin != drawn {
                continue;
            }
            // A missing value counts as low unless the examples show otherwise.
            let ways = if f64::from(histogram[0].stiffness) >= least { 2 } else { 1 };
            for (missing_is_high, low) in
                [(false, below.plus(histogram[0])), (true, below)].into_iter().take(ways)
            {
                let high = total.minus(low);
                if low.stiffness < least || high.stiffness < least {
                    continue;
                }
                let [(low, low_gain), (high, high_gain)] =
                    [low, high].map(|sum| self.settle(sum, leaf.bounds));
                let gain = low_gain + high_gain - unsplit;
                if self.inputs[input].trend.allows(high - low)
                    && gain > best.map_or(1e-9, |cut| cut.gain)
                {
                    best = Some(Cut {
                        input,
                        last_low_bin: bin as u8,
                        missing_is_high,
                        gain,
                        outputs: [low, high],
                    });
                }
            }
        }
        best
    }

    /// The Newton step within `bounds`, and the loss that it saves.
    fn settle(&self, sum: Sum, (least, most): (f64, f64)) -> (f64, f64) {
        let stiffness = sum.stiffness.max(0.0) + f64::from(self.settings.l2);
        let output = (sum.force / stiffness).clamp(least, most);
        (output, output * (2.0 * sum.force - output * stiffness))
    }
}
