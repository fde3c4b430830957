/// A list of strings that share one allocation.
pub(super) struct Packed {
    text: String,
    /// Where each string starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl Packed {
    /// An empty list, with room for the parts of one token.
    pub(super) fn new() -> Self {
        let mut bounds = Vec::with_capacity(8);
        bounds.push(0);
        Self { text: String::with_capacity(64), bounds }
    }

    pub(super) fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.bounds.push(self.text.len());
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.bounds.truncate(1);
    }

    pub(super) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The summed length of the strings.
    pub(super) fn bytes(&self) -> usize {
        self.text.len()
    }

    pub(super) fn get(&self, index: usize) -> &str {
        &self.text[self.bounds[index]..self.bounds[index + 1]]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}
