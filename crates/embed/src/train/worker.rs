use bugsift_math::Rows;
use fearless_simd::{Level, dispatch};
use rand::Rng;

use super::kernel::Tables;
use super::noise::Urn;
use super::shard::{Odds, Shard};
use super::table::Table;
use super::window::{Loss, Slider};

/// Trains on one shard at a time, with private copies of its words' rows.
pub(super) struct Worker {
    pub(super) shard: Shard,
    /// Its copies of input rows, and of output rows.
    pub(super) tables: [Table; 2],
    urn: Urn,
    noise: Vec<u32>,
}

impl Worker {
    pub(super) fn new(vocabulary: usize, dimension: usize) -> Self {
        Self {
            shard: Shard::new(vocabulary),
            tables: [Table::new(dimension), Table::new(dimension)],
            urn: Urn::default(),
            noise: Vec::new(),
        }
    }

    /// Copies the rows of its prepared shard from the two matrices, and trains the copies.
    pub(super) fn train(
        &mut self,
        matrices: [Rows<'_>; 2],
        slider: Slider,
        odds: &[Odds],
        random: &mut impl Rng,
    ) -> Loss {
        let (shard, [inputs, outputs]) = (&self.shard, &mut self.tables);
        inputs.gather(matrices[0], &shard.words);
        outputs.gather(matrices[1], &shard.words);
        let width = inputs.width();
        let tables = Tables { inputs: inputs.cells(), outputs: outputs.cells(), width };

        let (one, other) = shard.pieces.split_at(shard.pieces.len() / 2);
        let mut loss = Loss::default();
        for (trained, source) in [(one, other), (other, one)] {
            let mut fill = |pieces| self.urn.fill(shard, pieces, odds, random);
            if fill(source) || fill(trained) {
                self.urn.draw(slider.noise_needed(trained), &mut self.noise, random);
                let text = (shard.text.as_slice(), trained);
                loss +=
                    dispatch!(Level::new(), simd => slider.slide(simd, tables, text, &self.noise));
            }
        }
        loss
    }
}
