//! A fast path for Python, whose outline follows from its indentation alone.
//!
//! It gives what the walk over tree-sitter's tree gives, and leaves to that any file whose brackets
//! or quotes it cannot pair.

mod lexer;

use self::lexer::{Kind, Lexer, Token};
use super::DefinitionKind::{Field, Function, Method, Type, Variable};
use super::definitions::base_names;
use super::walk::covers;
use super::{Definition, DefinitionKind, Structure};

/// Python's own limit.
const MAX_NESTED_DEFINITIONS: usize = 100;

const COMPOUND: [&str; 12] = [
    "async", "class", "def", "elif", "else", "except", "finally", "for", "if", "try", "while",
    "with",
];

/// Everything but the imports.
pub(super) fn outline(text: &str) -> Option<Structure> {
    let mut lexer = Lexer::new(text);
    let mut outline = Outline { text, ..Outline::default() };
    let mut statement: Vec<Token> = Vec::new();
    let (mut line_start, mut is_line_empty) = (0, true);
    loop {
        let token = lexer.token()?;
        let is_content = !matches!(token.kind, Kind::Break | Kind::End);
        if is_content && std::mem::take(&mut is_line_empty) {
            let margin = text[line_start..token.start as usize].bytes();
            let indent = margin.map(|byte| if byte == b'\t' { 8 } else { 1 }).sum();
            outline.start_line(indent, token.kind == Kind::Comment);
        }
        if is_content {
            outline.reach(token);
        } else {
            (line_start, is_line_empty) = (token.end as usize, true);
        }
        let is_header = || statement.first().is_some_and(|&first| outline.is_compound(first));
        match token.kind {
            Kind::Comment => {}
            Kind::Mark(b':') if !is_header() => statement.push(token),
            Kind::Break | Kind::End | Kind::Mark(b';' | b':') => {
                outline.statement(&statement, token)?;
                statement.clear();
            }
            _ => statement.push(token),
        }
        if token.kind == Kind::End {
            break;
        }
    }
    let Outline { mut structure, .. } = outline;
    structure.strings = lexer.strings;
    structure.strings.retain(|string| !covers(&structure.comments, string.start));
    structure.comments.extend(lexer.comments);
    structure.comments.sort_by_key(|comment| comment.start);
    Some(structure)
}

#[derive(Default)]
struct Outline<'a> {
    text: &'a str,
    /// Its comments are only the docstrings so far.
    structure: Structure,
    /// The functions and classes that have not ended, outermost first.
    open: Vec<Open>,
    /// How many of those the current line is in. A comment may be outdented without ending any.
    inside: usize,
    indent: usize,
    first_decorator: Option<Token>,
}

struct Open {
    position: usize,
    indent: usize,
}

impl Outline<'_> {
    fn start_line(&mut self, indent: usize, is_comment: bool) {
        let inside = self.open.partition_point(|open| open.indent < indent);
        if is_comment {
            self.inside = self.inside.min(inside);
        } else {
            self.open.truncate(inside);
            (self.inside, self.indent) = (inside, indent);
        }
    }

    /// Makes the definitions that `token` is in last until it.
    fn reach(&mut self, token: Token) {
        for open in &self.open[..self.inside] {
            let definition = &mut self.structure.definitions[open.position];
            definition.bytes.end = token.end;
            definition.lines = *definition.lines.start()..=token.last_line;
        }
    }

    fn statement(&mut self, tokens: &[Token], terminator: Token) -> Option<()> {
        let tokens_but_async = match tokens {
            [first, rest @ ..] if self.source(*first) == "async" => rest,
            _ => tokens,
        };
        let around = self.open.last().map(|open| self.structure.definitions[open.position].kind);
        match *tokens_but_async {
            [at @ Token { kind: Kind::Mark(b'@'), .. }, ..] => {
                _ = self.first_decorator.get_or_insert(at)
            }
            [Token { kind: Kind::Literal, start, end, .. }] => {
                self.structure.comments.push(start..end)
            }
            [keyword, name, ref rest @ ..] if matches!(self.source(keyword), "def" | "class") => {
                let is_whole = name.kind == Kind::Word && terminator.kind == Kind::Mark(b':');
                (is_whole && self.open.len() < MAX_NESTED_DEFINITIONS).then_some(())?;
                let first = self.first_decorator.take().unwrap_or(tokens[0]);
                let (kind, bases) = match self.source(keyword) {
                    "class" => {
                        let list = rest
                            .last()
                            .map(|&list| self.source(list))
                            .filter(|it| it.starts_with('('));
                        (Type, list.map(base_names).unwrap_or_default())
                    }
                    _ => (if around == Some(Type) { Method } else { Function }, Vec::new()),
                };
                self.define(name, kind, bases, first, terminator);
                self.open.push(Open {
                    position: self.structure.definitions.len() - 1,
                    indent: self.indent,
                });
                self.inside = self.open.len();
            }
            [
                name @ Token { kind: Kind::Word, .. },
                Token { kind: Kind::Mark(b'=' | b':'), .. },
                ..,
                last,
            ] if !around.is_some_and(DefinitionKind::is_callable)
                && self.source(name) != "lambda" =>
            {
                self.define(
                    name,
                    if around.is_some() { Field } else { Variable },
                    Vec::new(),
                    name,
                    last,
                );
            }
            _ => {}
        }
        Some(())
    }

    fn define(
        &mut self,
        name: Token,
        kind: DefinitionKind,
        bases: Vec<String>,
        first: Token,
        last: Token,
    ) {
        self.structure.definitions.push(Definition {
            name: self.source(name).to_owned(),
            kind,
            parent: self.open.last().map(|open| open.position as u32),
            owner: None,
            bases,
            lines: first.first_line..=last.last_line,
            bytes: first.start..last.end,
        });
    }

    fn is_compound(&self, first: Token) -> bool {
        COMPOUND.contains(&self.source(first))
    }

    fn source(&self, token: Token) -> &str {
        &self.text[token.start as usize..token.end as usize]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::walk;
    use crate::Language;

    /// Each is valid at any indentation.
    const STATEMENTS: [&str; 14] = [
        "x = y = 1",
        "x: int  # note",
        "x == 'a' 'b'",
        "a.b, c = f(k='#', é=[\n1,  # (\n2])",
        "'''doc\n\"\"\" \\''' '''",
        "x = rb'\\'' + \\\n f\"{y['k']}{{\"",
        "if x: y = 1; z = ''",
        "with a as b: c = lambda: 0",
        "def one(): return 'x'",
        "class Empty: pass",
        "x += 1",
        "print(x := 2)",
        "match = {'a': 1}",
        "from a import (b,\n c)",
    ];
    const HEADERS: [&str; 5] = [
        "def f(a='x',\n b=2) -> T:",
        "async def g():  # note",
        "class A(m.B[T], metaclass=M):",
        "class G[T]:",
        "while x[1:]:",
    ];

    /// Statements, each with the lines that it indents.
    fn block() -> impl Strategy<Value = Vec<String>> {
        let simple = prop::sample::select(&STATEMENTS[..]).prop_map(|line| vec![line.to_owned()]);
        simple.prop_recursive(4, 30, 4, |inner| {
            (0..HEADERS.len(), any::<bool>(), prop::collection::vec(inner, 1..4)).prop_map(
                |(header, decorated, body)| {
                    let decorator = (decorated && header < 4).then_some("@wrap('x')");
                    let head = decorator.into_iter().chain([HEADERS[header]]).map(str::to_owned);
                    head.chain(body.concat().iter().map(|line| format!("    {line}"))).collect()
                },
            )
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_agrees_with_the_parser(blocks in prop::collection::vec(block(), 1..4)) {
            let text = blocks.concat().join("\n");
            match super::outline(&text) {
                Some(outline) => prop_assert_eq!(Some(outline), walk::parsed(Language::Python, &text), "{}", text),
                None => prop_assert!(text.contains("{{")),
            }
        }
    }
}
