//! Adam, the rule by which every descent here turns forces into steps.

pub(super) struct Adam {
    /// How much of the running mean force and of its running square each step keeps.
    memories: [f32; 2],
    /// Keeps a step small where all forces have been.
    floor: f32,
    moments: Vec<(f32, f32)>,
    steps: f32,
}

impl Adam {
    pub(super) fn new(memories: [f32; 2], floor: f32) -> Self {
        Self { memories, floor, moments: Vec::new(), steps: 0.0 }
    }

    /// For forces that come from small random batches.
    pub(super) fn for_batches() -> Self {
        Self::new([0.9, 0.99], 3e-5)
    }

    /// Moves each number along its force by about `rate`, and `rate * decay` of the way to zero.
    pub(super) fn step<'a>(
        &mut self,
        numbers: impl Iterator<Item = (&'a mut f32, f32)>,
        rate: f32,
        decay: f32,
    ) {
        self.steps += 1.0;
        let [of_mean, of_square] = self.memories;
        let [mean_bias, square_bias] = self.memories.map(|memory| 1.0 - memory.powf(self.steps));
        for (at, (number, force)) in numbers.enumerate() {
            if at == self.moments.len() {
                self.moments.push((0.0, 0.0));
            }
            let (mean, square) = &mut self.moments[at];
            *mean = of_mean * *mean + (1.0 - of_mean) * force;
            *square = of_square * *square + (1.0 - of_square) * force * force;
            let pull = (*mean / mean_bias) / ((*square / square_bias).sqrt() + self.floor);
            *number += rate * (pull - decay * *number);
        }
    }
}
