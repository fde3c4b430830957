/// Just enough of a lexer for import statements: words, quoted strings and single marks.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    pub(super) position: usize,
    /// Python's rules: `#` starts a comment, and outside parentheses a line break ends a statement.
    is_python: bool,
    in_parentheses: bool,
}

/// No module's name is longer, and the bound keeps a scan linear when a quote is never closed.
const MAX_QUOTED_BYTES: usize = 512;

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str, position: usize, is_python: bool) -> Self {
        Self { text, position, is_python, in_parentheses: false }
    }

    /// Takes `token` if it comes next.
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest();
        let length = word_length(rest);
        let found = if length > 0 { &rest[..length] == token } else { rest.starts_with(token) };
        if found {
            self.position += token.len();
            self.in_parentheses |= token == "(";
        }
        found
    }

    pub(super) fn peek(&mut self, token: &str) -> bool {
        self.rest();
        { *self }.eat(token)
    }

    pub(super) fn word(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        let length = word_length(rest);
        self.position += length;
        (length > 0).then(|| &rest[..length])
    }

    /// The word after `as`, if that comes next.
    pub(super) fn alias(&mut self) -> Option<String> {
        self.eat("as").then(|| self.word().map(str::to_owned))?
    }

    /// Words joined by dots. A dot at the end is taken but left out.
    pub(super) fn dotted(&mut self) -> Option<String> {
        let mut name = self.word()?.to_owned();
        while self.eat(".")
            && let Some(word) = self.word()
        {
            name.extend([".", word]);
        }
        Some(name)
    }

    /// The inside of a string, or of `<…>`.
    pub(super) fn quoted(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        let close = match *rest.as_bytes().first()? {
            b'<' => b'>',
            quote @ (b'"' | b'\'' | b'`') => quote,
            _ => return None,
        };
        let inside = &rest.as_bytes()[1..rest.len().min(MAX_QUOTED_BYTES)];
        let length = memchr::memchr2(close, b'\n', inside).filter(|&at| inside[at] == close)?;
        self.position += length + 2;
        Some(&rest[1..=length])
    }

    /// The text from the next token on.
    fn rest(&mut self) -> &'a str {
        loop {
            let rest = &self.text[self.position..];
            let line = || rest.find('\n').unwrap_or(rest.len());
            self.position += match rest.as_bytes() {
                [b'\n', ..] if self.is_python && !self.in_parentheses => return rest,
                [b' ' | b'\t' | b'\r' | b'\n', ..] => 1,
                [b'\\', b'\n', ..] => 2,
                [b'#', ..] if self.is_python => line(),
                [b'/', b'/', ..] if !self.is_python => line(),
                [b'/', b'*', ..] if !self.is_python => {
                    rest.find("*/").map_or(rest.len(), |at| at + 2)
                }
                _ => return rest,
            };
        }
    }
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn word_length(text: &str) -> usize {
    text.bytes().take_while(|&byte| is_word_byte(byte)).count()
}
