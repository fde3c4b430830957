//! A dictionary of words that mean the same.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use bugsift_core::stored::write_atomically;
use bugsift_core::{Error, Neighbour, Result, WordSimilarity};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::filters::fold_case;
use crate::stage::Stage;
use crate::{Filter, StageSettings, Stemmer};

/// A dictionary that gives words their preferred synonym.
///
/// Its file has lines of `word, word: preferred`, and comments after `#`. As a [`Filter`] it
/// replaces each listed word, inflected or not; it goes after lower-casing and before stemming. As
/// a [`WordSimilarity`] it scores 1 for words with the same preferred form.
///
/// ```
/// use bugsift_text::{Analyzer, Pipeline, Synonyms};
///
/// let synonyms: Synonyms = "dir, directory: folder\nnpe: null pointer".parse()?;
/// let pipeline = Pipeline::with_synonyms(synonyms);
/// assert_eq!(pipeline.terms("NPE in dirs"), pipeline.terms("null pointer in a folder"));
/// # Ok::<(), bugsift_text::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Entries", into = "Entries")]
pub struct Synonyms {
    entries: Entries,
    stemmer: Stemmer,
    /// The group of each word, and of each stem that is not itself listed.
    group_of: HashMap<String, usize>,
    /// Words that mean the same, the preferred one first.
    groups: Vec<Vec<String>>,
}

type Entries = BTreeMap<String, String>;

impl Synonyms {
    /// A dictionary of `(word, preferred)` pairs. A word keeps the first synonym given for it.
    ///
    /// Pairs that a file could not hold are left out: an empty side, several words on the left, or
    /// a `:`, a `,` or a leading `#`.
    pub fn new(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let mut entries = Entries::new();
        for (word, preferred) in pairs {
            if let Ok((word, preferred)) = entry(word.as_ref(), preferred.as_ref()) {
                entries.entry(word).or_insert(preferred);
            }
        }
        entries.into()
    }

    /// Reads a dictionary file, which is UTF-8.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let text = str::from_utf8(&bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            Error::input(format!(
                "{}, line {line}: it is not UTF-8; save the file so",
                path.display()
            ))
        })?;
        text.parse().map_err(|error| Error::input(format!("{}, {error}", path.display())))
    }

    /// Writes a dictionary file, replacing any earlier one in a single step.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), |file| write!(file, "{self}"))
    }

    /// The preferred form of a word that the dictionary knows, at the end of any chain of entries.
    pub fn preferred(&self, word: &str) -> Option<&str> {
        Some(&self.groups[self.group(&fold_case(word))?][0])
    }

    /// The `(word, preferred)` pairs as given, by word.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.entries.iter().map(|(word, preferred)| (word.as_str(), preferred.as_str()))
    }

    /// How many pairs it holds.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    fn group(&self, word: &str) -> Option<usize> {
        self.group_of.get(word).or_else(|| self.group_of.get(&*self.stemmer.stem(word))).copied()
    }
}

fn entry(word: &str, preferred: &str) -> Result<(String, String), &'static str> {
    let [word, preferred] = [word, preferred]
        .map(|side| fold_case(side).split_whitespace().collect::<Vec<_>>().join(" "));
    let is_unfit = |side: &str| {
        side.contains([':', ',']) || side.split(' ').any(|it| it.is_empty() || it.starts_with('#'))
    };
    if word.contains(' ') {
        Err("put commas between the words before the colon")
    } else if is_unfit(&word) || is_unfit(&preferred) {
        Err("expected `word, word: preferred`, with one preferred form")
    } else {
        Ok((word, preferred))
    }
}

impl From<Entries> for Synonyms {
    fn from(entries: Entries) -> Self {
        let (mut group_of, mut groups) = (HashMap::<String, usize>::default(), Vec::new());
        for word in entries.keys() {
            // Follow the chain to its end, to a word already placed, or round a cycle.
            let (mut chain, mut next) = (Vec::new(), Some(word));
            while let Some(word) = next.filter(|&word| !group_of.contains_key(word)) {
                group_of.insert(word.clone(), groups.len());
                chain.push(word.clone());
                next = entries.get(word);
            }
            let group = next.map_or(groups.len(), |word| group_of[word]);
            if group == groups.len() {
                groups.push(Vec::new());
            }
            group_of.extend(chain.iter().map(|word| (word.clone(), group)));
            groups[group].extend(chain.into_iter().rev());
        }
        let stemmer = Stemmer::software();
        for (group, words) in groups.iter().enumerate() {
            for word in words {
                group_of.entry(stemmer.stem(word).into_owned()).or_insert(group);
            }
        }
        Self { entries, stemmer, group_of, groups }
    }
}

impl From<Synonyms> for Entries {
    fn from(synonyms: Synonyms) -> Self {
        synonyms.entries
    }
}

impl Default for Synonyms {
    fn default() -> Self {
        Entries::new().into()
    }
}

impl FromStr for Synonyms {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut entries = Entries::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let fault = |reason: &str| Error::input(format!("line {number}: {reason}"));
            // The `#` of `c#` starts no comment.
            let fields = line.split_whitespace().take_while(|field| !field.starts_with('#'));
            let line = fields.collect::<Vec<_>>().join(" ");
            if line.is_empty() {
                continue;
            }
            let (words, preferred) =
                line.split_once(':').ok_or_else(|| fault("expected `word: preferred`"))?;
            for word in words.split(',') {
                let (word, preferred) = entry(word, preferred).map_err(fault)?;
                match entries.entry(word) {
                    Entry::Occupied(earlier) if *earlier.get() != preferred => {
                        let (word, earlier) = (earlier.key(), earlier.get());
                        return Err(fault(&format!("{word:?} already stands for {earlier:?}")));
                    }
                    slot => slot.or_insert(preferred),
                };
            }
        }
        Ok(entries.into())
    }
}

impl fmt::Display for Synonyms {
    /// The text of the dictionary file.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "# word: preferred form")?;
        self.iter().try_for_each(|(word, preferred)| writeln!(formatter, "{word}: {preferred}"))
    }
}

impl Filter for Synonyms {
    fn apply(&self, word: &str, emit: &mut dyn FnMut(&str)) {
        match self.group(word) {
            Some(group) => self.groups[group][0].split(' ').for_each(emit),
            None => emit(word),
        }
    }

    fn stage_settings(&self) -> StageSettings {
        StageSettings(Stage::Synonyms(self.clone()))
    }
}

impl WordSimilarity for Synonyms {
    fn similarity(&self, a: &str, b: &str) -> Result<Option<f32>> {
        Ok(self.preferred(a).zip(self.preferred(b)).map(|(a, b)| f32::from(a == b)))
    }

    fn neighbours(&self, word: &str, top: usize) -> Result<Vec<Neighbour>> {
        let word = fold_case(word);
        let stem = self.stemmer.stem(&word);
        let group = self.group(&word).into_iter().flat_map(|group| &self.groups[group]);
        let others = group.filter(|other| self.stemmer.stem(other) != stem);
        Ok(others.take(top).map(|other| Neighbour::new(other, 1.0)).collect())
    }
}
