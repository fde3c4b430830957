use foldhash::HashMap;

use crate::Analyzer;

/// Above this many tokens the memo starts again, which bounds its memory on any corpus.
const CAPACITY: usize = 1 << 19;
const LONGEST_TOKEN: usize = 256;

/// Remembers the term ids of each distinct token, so that a repeated token costs one look-up
/// instead of splitting, stemming and a look-up for each term.
///
/// Use one memo with one analyzer and one numbering of terms.
#[derive(Clone, Debug, Default)]
pub struct TokenMemo {
    short: HashMap<(u64, u64), Span>,
    long: HashMap<Box<str>, Span>,
    ids: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Span {
    start: u32,
    end: u32,
}

impl TokenMemo {
    /// Emits the id of each term of `text`. `number` gives a term's id, or `None` to drop it.
    #[inline]
    pub fn encode(
        &mut self,
        analyzer: &dyn Analyzer,
        text: &str,
        mut number: impl FnMut(&str) -> Option<u32>,
        emit: impl FnMut(u32),
    ) {
        self.encode_with_tokens(analyzer, text, |term, _| number(term), emit);
    }

    /// As [`encode`](Self::encode), but `number` also gets the token that the term came from.
    #[inline]
    pub fn encode_with_tokens(
        &mut self,
        analyzer: &dyn Analyzer,
        text: &str,
        mut number: impl FnMut(&str, &str) -> Option<u32>,
        mut emit: impl FnMut(u32),
    ) {
        analyzer.tokenize(text, &mut |token| {
            let known = match pack(token.as_bytes()) {
                Some(key) => self.short.get(&key),
                None => self.long.get(token),
            };
            let span = known.copied().unwrap_or_else(|| self.learn(analyzer, token, &mut number));
            self.ids[span.start as usize..span.end as usize].iter().for_each(|&id| emit(id));
        });
    }

    #[cold]
    fn learn(
        &mut self,
        analyzer: &dyn Analyzer,
        token: &str,
        number: &mut dyn FnMut(&str, &str) -> Option<u32>,
    ) -> Span {
        if self.short.len() + self.long.len() >= CAPACITY || self.ids.len() >= 16 * CAPACITY {
            *self = Self::default();
        }
        let start = self.ids.len() as u32;
        analyzer.normalize(token, &mut |term| self.ids.extend(number(term, token)));
        let span = Span { start, end: self.ids.len() as u32 };
        if let Some(key) = pack(token.as_bytes()) {
            self.short.insert(key, span);
        } else if token.len() <= LONGEST_TOKEN {
            self.long.insert(token.into(), span);
        }
        span
    }
}

/// A token of up to 15 bytes and its length in two words, which compare without touching memory.
#[inline]
fn pack(token: &[u8]) -> Option<(u64, u64)> {
    let length = token.len() as u64;
    let (low, high) = match token.len() {
        0 => (0, 0),
        n @ 1..4 => (u32::from_le_bytes([token[0], token[n / 2], token[n - 1], 0]).into(), 0),
        4..8 => (
            u32::from_le_bytes(*token.first_chunk()?).into(),
            u32::from_le_bytes(*token.last_chunk()?).into(),
        ),
        // The two words overlap by at least the byte that the shift drops.
        8..16 => (
            u64::from_le_bytes(*token.first_chunk()?),
            u64::from_le_bytes(*token.last_chunk()?) >> 8,
        ),
        _ => return None,
    };
    Some((low, high | length << 56))
}
