use bugsift_core::{Analyzer, Interner, TokenMemo};

use super::END;
use super::counter::Form;
use super::packed::Packed;

/// Past this many forms an encoder starts again, which bounds its memory.
const MOST_FORMS: usize = 1 << 19;

/// Turns one thread's texts into numbers of its own, so that threads share nothing meanwhile, not
/// even a cache line.
#[derive(Clone, Default)]
#[repr(align(128))]
pub(super) struct Encoder {
    memo: TokenMemo,
    forms: Interner,
}

/// Some texts as the numbers of an encoder's forms, each followed by [`END`].
pub(super) struct Encoded {
    pub(super) numbers: Vec<u32>,
    /// How many forms the encoder had numbered before.
    pub(super) known_forms: usize,
    /// The keys of the forms that follow those.
    pub(super) new_forms: Packed,
}

impl Encoder {
    pub(super) fn encode(&mut self, analyzer: &dyn Analyzer, texts: &[&str]) -> Encoded {
        if self.forms.len() > MOST_FORMS {
            *self = Self::default();
        }
        let (known_forms, mut numbers) = (self.forms.len(), Vec::new());
        for text in texts {
            let number = |form: &str| Some(self.forms.intern(form));
            self.memo.encode(&Forms(analyzer), text, number, |id| numbers.push(id));
            numbers.push(END);
        }
        let mut new_forms = Packed::new();
        (known_forms..self.forms.len())
            .for_each(|id| new_forms.push(self.forms.resolve(id as u32)));
        Encoded { numbers, known_forms, new_forms }
    }
}

/// An analyzer whose terms are the keys of another's [`Form`]s.
struct Forms<'a>(&'a dyn Analyzer);

impl Analyzer for Forms<'_> {
    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        self.0.tokenize(text, emit);
    }

    fn normalize(&self, token: &str, emit: &mut dyn FnMut(&str)) {
        // All the terms and then all the spellings.
        let mut parts = Packed::new();
        self.0.normalize(token, &mut |term| parts.push(term));
        let terms = parts.len();
        if terms > 1 || (terms == 1 && parts.get(0) != token) {
            self.0.spell(token, &mut |word| parts.push(word));
        }
        // Where a late stage adds or drops terms, nothing says which spelling is whose.
        let spellings = if parts.len() == 2 * terms { terms } else { 0 };
        for index in 0..terms {
            if let Some(key) =
                (Form { term: parts.get(index), spelling: parts.get(spellings + index) }).key()
            {
                emit(&key);
            }
        }
    }
}
