use std::ops::Range;

use crate::imports::is_word_byte;
use crate::structure::guard::MAX_DEPTH;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Word,
    Literal,
    /// A pair of brackets with all that is between them.
    Group,
    Mark(u8),
    /// Not a part of any statement.
    Comment,
    /// The end of a logical line.
    Break,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) first_line: u32,
    pub(super) last_line: u32,
}

/// Gives the tokens outside brackets, and notes every string and comment on the way.
pub(super) struct Lexer<'a> {
    bytes: &'a [u8],
    position: usize,
    line: u32,
    pub(super) strings: Vec<Range<u32>>,
    pub(super) comments: Vec<Range<u32>>,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            bytes: text.as_bytes(),
            position: 0,
            line: 1,
            strings: Vec::new(),
            comments: Vec::new(),
        }
    }

    /// `None` at a bracket or a quote that has no partner.
    pub(super) fn token(&mut self) -> Option<Token> {
        let mut token = self.piece()?;
        let mut depth = match token.kind {
            Kind::Mark(b'(' | b'[' | b'{') => 1,
            Kind::Mark(b')' | b']' | b'}') => return None,
            _ => return Some(token),
        };
        while depth > 0 {
            match self.piece()?.kind {
                Kind::Mark(b'(' | b'[' | b'{') if depth < MAX_DEPTH => depth += 1,
                Kind::Mark(b')' | b']' | b'}') => depth -= 1,
                Kind::Mark(b'(' | b'[' | b'{') | Kind::End => return None,
                _ => {}
            }
        }
        (token.kind, token.end, token.last_line) = (Kind::Group, self.position as u32, self.line);
        Some(token)
    }

    #[inline]
    fn piece(&mut self) -> Option<Token> {
        loop {
            match self.bytes[self.position..] {
                [b' ' | b'\t' | b'\r' | b'\x0c', ..] => self.position += 1,
                [b'\\', b'\n', ..] => {
                    (self.position, self.line) = (self.position + 2, self.line + 1)
                }
                _ => break,
            }
        }
        let (start, first_line) = (self.position, self.line);
        let rest = &self.bytes[start..];
        let word = rest.iter().take_while(|&&byte| is_word_byte(byte)).count();
        let is_prefix =
            || word <= 2 && rest[..word].iter().all(|byte| b"rbuftRBUFT".contains(byte));
        let (kind, length) = match rest[word..] {
            [b'"' | b'\'', ..] if is_prefix() => (Kind::Literal, self.literal(word)?),
            _ if word > 0 => (Kind::Word, word),
            [] => (Kind::End, 0),
            [b'\n', ..] => {
                self.line += 1;
                (Kind::Break, 1)
            }
            [b'#', ..] => {
                let length = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                self.comments.push(start as u32..(start + length) as u32);
                (Kind::Comment, length)
            }
            // Neither assigns, nor ends a header.
            [b'=' | b':', b'=', ..] => (Kind::Mark(0), 2),
            [mark, ..] => (Kind::Mark(mark), 1),
        };
        self.position += length;
        Some(Token {
            kind,
            start: start as u32,
            end: self.position as u32,
            first_line,
            last_line: self.line,
        })
    }

    /// The length of the string that starts here, after a prefix of `prefix` letters.
    fn literal(&mut self, prefix: usize) -> Option<usize> {
        let rest = &self.bytes[self.position..];
        let quote = rest[prefix];
        let quotes = if rest[prefix..].starts_with(&[quote; 3]) { 3 } else { 1 };
        let mut end = prefix + quotes;
        loop {
            end += memchr::memchr3(quote, b'\\', b'\n', rest.get(end..)?)?;
            match rest[end] {
                b'\\' => end += 1,
                b'\n' if quotes == 1 => return None,
                _ if rest[end..].starts_with(&[quote; 3][..quotes]) => break,
                _ => {}
            }
            self.line += u32::from(rest.get(end) == Some(&b'\n'));
            end += 1;
        }
        let inside = &rest[prefix + quotes..end];
        // A placeholder may hold the string's own quote, which only the parser can tell from its end.
        let count = |brace| memchr::memchr_iter(brace, inside).count();
        if rest[..prefix].iter().any(|byte| b"ftFT".contains(byte)) && count(b'{') != count(b'}') {
            return None;
        }
        if !inside.is_empty() {
            self.strings
                .push((self.position + prefix + quotes) as u32..(self.position + end) as u32);
        }
        Some(end + quotes)
    }
}
