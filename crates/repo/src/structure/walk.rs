use std::ops::Range;

use tree_sitter::Node;

use super::definitions::Site;
use super::grammar::{Grammar, Role};
use super::{Structure, guard};
use crate::{Language, imports};

pub(super) fn outline(language: Language, text: &str) -> Option<Structure> {
    let mut structure = match language {
        _ if text.len() > guard::MAX_BYTES => None,
        #[cfg(feature = "python")]
        Language::Python => super::python::outline(text).or_else(|| parsed(language, text)),
        _ => parsed(language, text),
    }?;
    structure.imports = imports::scan(language, text);
    let Structure { imports, strings, comments, .. } = &mut structure;
    imports.retain(|import| !covers(strings, import.offset) && !covers(comments, import.offset));
    Some(structure)
}

/// Parses `text` and visits each node once, with a stack of its own rather than by recursion.
pub(super) fn parsed(language: Language, text: &str) -> Option<Structure> {
    let grammar = Grammar::of(language)?;
    let tree = guard::parse(language, &grammar.syntax, text)?;
    let mut structure = Structure::default();
    let mut cursor = tree.walk();
    let mut ancestors: Vec<Node> = Vec::new();
    // For each ancestor, the innermost definition that its children are in.
    let mut scopes: Vec<Option<u32>> = Vec::new();
    'nodes: loop {
        let node = cursor.node();
        let mut scope = scopes.last().copied().flatten();
        let role = grammar.role(node);
        match role {
            Role::Other => {}
            Role::Comment => structure.comments.push(bytes_of(node)),
            Role::Literal if language == Language::Python && is_statement(&ancestors) => {
                structure.comments.push(bytes_of(node));
            }
            Role::Literal => structure.strings.extend(inside_quotes(text, node)),
            _ => {
                let around = scope.map(|at| (at, structure.definitions[at as usize].kind));
                let site = Site { text, node, ancestors: &ancestors, around };
                let first = structure.definitions.len();
                site.define(role, &mut structure.definitions);
                if structure.definitions.len() > first {
                    scope = Some(first as u32);
                }
            }
        }
        if !matches!(role, Role::Comment | Role::Literal) && cursor.goto_first_child() {
            if ancestors.len() == guard::MAX_DEPTH {
                return None;
            }
            ancestors.push(node);
            scopes.push(scope);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                break 'nodes;
            }
            ancestors.pop();
            scopes.pop();
        }
    }
    Some(structure)
}

pub(super) fn bytes_of(node: Node) -> Range<u32> {
    node.start_byte() as u32..node.end_byte() as u32
}

fn is_statement(ancestors: &[Node]) -> bool {
    ancestors
        .last()
        .is_some_and(|parent| matches!(parent.kind(), "expression_statement" | "block" | "module"))
}

/// A literal without its prefix and its one or three quotes, unless that leaves nothing.
fn inside_quotes(text: &str, node: Node) -> Option<Range<u32>> {
    let literal = text.get(node.byte_range())?;
    let open = literal.find(['"', '\'', '`'])?;
    let quote = literal.as_bytes()[open];
    let quoted = &literal.as_bytes()[open..=literal.rfind(char::from(quote))?];
    let is_triple =
        quoted.len() >= 6 && quoted.starts_with(&[quote; 3]) && quoted.ends_with(&[quote; 3]);
    let quotes = if is_triple { 3 } else { 1 };
    let start = node.start_byte() + open;
    let inside = (start + quotes) as u32..(start + quoted.len() - quotes) as u32;
    (!inside.is_empty()).then_some(inside)
}

/// Whether one of the sorted `ranges` holds `offset`.
pub(super) fn covers(ranges: &[Range<u32>], offset: u32) -> bool {
    let next = ranges.partition_point(|range| range.end <= offset);
    ranges.get(next).is_some_and(|range| range.contains(&offset))
}
