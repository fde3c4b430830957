use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use nltk_porter::{Mode, PorterStemmer};
use rust_stemmers::Algorithm as Snowball;
use serde::{Deserialize, Serialize, Serializer};

use super::software_names;
use crate::stage::Stage;
use crate::{Filter, StageSettings};

/// No language has longer words, and the algorithms are not linear on longer strings.
const LONGEST_WORD: usize = 128;

/// Cuts lower-case words to their stems.
///
/// ```
/// use bugsift_text::Stemmer;
///
/// assert_eq!(Stemmer::porter().stem("directories"), "directori");
/// assert_eq!(Stemmer::porter2().stem("added"), "ad");
/// assert_eq!(Stemmer::software().stem("added"), "add");
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stemmer {
    algorithm: Algorithm,
    #[serde(serialize_with = "in_order")]
    exceptions: HashMap<String, String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Algorithm {
    Porter,
    Porter2,
    Porter2OrRussian,
}

impl Stemmer {
    /// Porter's algorithm as in his own reference program, the variant that SEWordSim uses.
    pub fn porter() -> Self {
        Self { algorithm: Algorithm::Porter, exceptions: HashMap::default() }
    }

    /// Snowball's English stemmer as of 2021.
    pub fn porter2() -> Self {
        Self { algorithm: Algorithm::Porter2, exceptions: HashMap::default() }
    }

    /// [`porter2`](Self::porter2), and Snowball's Russian stemmer for Cyrillic words, with
    /// exceptions where Porter2 would confuse software words (`ios` and `io`) or keep forms of one
    /// word apart (`add` and `added`).
    pub fn software() -> Self {
        let forms = super::listed(include_str!("../../data/stem_exceptions.txt"));
        Self { algorithm: Algorithm::Porter2OrRussian, exceptions: HashMap::default() }
            .with_exceptions(software_names().map(|name| (name, name)))
            .with_exceptions(forms.filter_map(|pair| pair.split_once('=')))
    }

    /// Gives each of these words the stem beside it.
    pub fn with_exceptions<'a>(
        mut self,
        stems: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        self.exceptions.extend(stems.into_iter().map(|(word, stem)| (word.into(), stem.into())));
        self
    }

    /// The stem of a lower-case word.
    pub fn stem<'a>(&'a self, word: &'a str) -> Cow<'a, str> {
        if word.len() > LONGEST_WORD || word.ends_with(|c: char| c.is_ascii_digit()) {
            return word.into();
        }
        if let Some(stem) = self.exceptions.get(word) {
            return stem.into();
        }
        let language = match self.algorithm {
            Algorithm::Porter => return PorterStemmer::new(Mode::Martin).stem(word).into(),
            Algorithm::Porter2OrRussian if word.ends_with(|c| matches!(c, 'а'..='я')) => {
                Snowball::Russian
            }
            _ if !porter2_may_change(word) => return word.into(),
            _ => Snowball::English,
        };
        rust_stemmers::Stemmer::create(language).stem(word)
    }
}

/// Porter2's rules all need one of these endings. Many identifiers have none, and skip its cost.
fn porter2_may_change(word: &str) -> bool {
    matches!(
        word.as_bytes(),
        [b'\'', ..]
            | [.., b'\'' | b'e' | b'i' | b'l' | b's' | b'y']
            | [.., b'e', b'd' | b'r']
            | [.., b'o', b'n' | b'r']
            | [.., b'n', b'g' | b't']
            | [.., b'i', b'c']
            | [.., b's', b'm']
    )
}

/// Equal stemmers must have equal settings.
fn in_order<S: Serializer>(map: &HashMap<String, String>, to: S) -> Result<S::Ok, S::Error> {
    map.iter().collect::<BTreeMap<_, _>>().serialize(to)
}

impl Filter for Stemmer {
    fn apply(&self, word: &str, emit: &mut dyn FnMut(&str)) {
        let stem = self.stem(word);
        emit(if stem.is_empty() { word } else { &stem });
    }

    fn is_readable(&self) -> bool {
        false
    }

    fn stage_settings(&self) -> StageSettings {
        StageSettings(Stage::Stemmer(self.clone()))
    }
}
