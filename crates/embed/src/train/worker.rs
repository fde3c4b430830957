use std::ops::AddAssign;

use bugsift_math::Rows;
use fearless_simd::{Level, Simd, dispatch};
use rand::{Rng, RngExt};

use super::kernel::{self, Likelihood, MOST_CONTEXTS, TARGETS, Window};
use super::shard::Shard;
use super::table::{Lanes, Table, prefetch};
use crate::Settings;

/// The summed loss of some word pairs.
#[derive(Clone, Copy, Default)]
pub(super) struct Loss {
    pub(super) sum: f64,
    pub(super) pairs: u64,
}

impl AddAssign for Loss {
    fn add_assign(&mut self, other: Self) {
        self.sum += other.sum;
        self.pairs += other.pairs;
    }
}

/// Trains on one shard at a time, with private copies of its words' rows.
pub(super) struct Worker {
    pub(super) shard: Shard,
    pub(super) inputs: Table,
    pub(super) outputs: Table,
}

impl Worker {
    pub(super) fn new(vocabulary: usize, dimension: usize) -> Self {
        let (inputs, outputs) = (Table::new(dimension), Table::new(dimension));
        Self { shard: Shard::new(vocabulary), inputs, outputs }
    }

    /// Copies the rows of its prepared shard and trains the copies.
    pub(super) fn train(
        &mut self,
        (inputs, outputs): (Rows<'_>, Rows<'_>),
        settings: &Settings,
        rate: f32,
        random: &mut impl Rng,
    ) -> Loss {
        self.inputs.gather(inputs, &self.shard.words);
        self.outputs.gather(outputs, &self.shard.words);
        let reach = random.random_range(0..settings.window);
        dispatch!(Level::new(), simd => self.slide(simd, settings, rate, reach))
    }

    #[inline(always)]
    fn slide<S: Simd>(
        &mut self,
        simd: S,
        settings: &Settings,
        rate: f32,
        mut reach: usize,
    ) -> Loss {
        let &Settings { window, negative, .. } = settings;
        let width = self.inputs.width();
        let (inputs, outputs) = (self.inputs.lanes_mut(), self.outputs.lanes_mut());
        let Shard { text, pieces, noise, .. } = &self.shard;
        let (mut likelihood, mut pairs) = (Likelihood::new(simd), 0);
        let (mut contexts, mut coming_noise) = (vec![0; 2 * window], noise.as_slice());
        for piece in pieces {
            for centre in piece.centres.clone() {
                let noise;
                (noise, coming_noise) = coming_noise.split_at(negative);
                for &slot in coming_noise.iter().take(negative).chain(text.get(centre + 1)) {
                    prefetch_row(outputs, width, slot);
                }
                if let Some(&slot) = text.get(centre + window + 1) {
                    prefetch_row(inputs, width, slot);
                }

                // Each reach comes in turn and not at random, so that loop lengths are predicted.
                reach = if reach < window { reach + 1 } else { 1 };
                let first = piece.reach.start.max(centre.saturating_sub(reach));
                let count = piece.reach.end.min(centre + reach + 1) - first - 1;
                for (position, context) in (first..).zip(&mut contexts[..count]) {
                    *context = text[position + usize::from(position >= centre)];
                }
                pairs += count as u64;
                for contexts in contexts[..count].chunks(MOST_CONTEXTS) {
                    for group in 0..(negative + 1).div_ceil(TARGETS) {
                        let window = aim(contexts, text[centre], noise, group);
                        kernel::step(
                            simd,
                            (inputs, outputs),
                            width,
                            &window,
                            rate,
                            &mut likelihood,
                        );
                    }
                }
            }
        }
        Loss { sum: likelihood.loss(), pairs }
    }
}

/// The `group`th six of the centre and its noise. Noise that is the centre itself is ignored.
#[inline(always)]
fn aim<'a>(contexts: &'a [u32], centre: u32, noise: &[u32], group: usize) -> Window<'a> {
    let mut window = Window { contexts, targets: [centre; TARGETS], signs: [0.0; 8] };
    for lane in 0..TARGETS {
        // The centre comes first; its index wraps around, past the end of the noise.
        let target = *noise.get((group * TARGETS + lane).wrapping_sub(1)).unwrap_or(&centre);
        window.targets[lane] = target;
        window.signs[lane] = if target == centre { 0.0 } else { -1.0 };
    }
    if group == 0 {
        window.signs[0] = 1.0;
    }
    window
}

#[inline(always)]
fn prefetch_row(table: &[Lanes], width: usize, slot: u32) {
    prefetch(table[slot as usize * width..][..width].as_flattened());
}
