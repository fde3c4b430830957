use foldhash::HashMap;

/// A longer tag is a term too, but is not looked for in text.
const MOST_PARTS: usize = 8;

/// Finds tags of several words in text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Phrases {
    terms: HashMap<Box<[u32]>, u32>,
    /// By term: the length of the longest phrase that starts with it.
    longest: Vec<u8>,
}

impl Phrases {
    pub(crate) fn insert(&mut self, parts: &[u32], term: u32) {
        if (2..=MOST_PARTS).contains(&parts.len()) && !self.terms.contains_key(parts) {
            self.terms.insert(parts.into(), term);
            let first = parts[0] as usize;
            self.longest.resize(self.longest.len().max(first + 1), 0);
            self.longest[first] = self.longest[first].max(parts.len() as u8);
        }
    }

    /// Each phrase's parts and term, in no fixed order.
    #[cfg(feature = "sqlite")]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&[u32], u32)> {
        self.terms.iter().map(|(parts, &term)| (&**parts, term))
    }

    /// `text` with each phrase's term put before its parts. The longest match wins.
    pub(crate) fn mark(&self, mut text: &[u32]) -> Vec<u32> {
        let mut marked = Vec::with_capacity(text.len());
        while let Some(&first) = text.first() {
            let longest = self.longest.get(first as usize).map_or(0, |&length| length.into());
            let mut lengths = (2..=text.len().min(longest)).rev();
            match lengths.find_map(|length| Some((length, self.terms.get(&text[..length])?))) {
                Some((length, &term)) => {
                    marked.push(term);
                    marked.extend(&text[..length]);
                    text = &text[length..];
                }
                None => {
                    marked.push(first);
                    text = &text[1..];
                }
            }
        }
        marked
    }
}
