use tree_sitter::Node;

use super::Definition;
use super::DefinitionKind::{self, *};
use super::grammar::Role;
use super::walk::bytes_of;

/// Anything longer is an expression or a syntax error, not a name.
const MAX_NAME_BYTES: usize = 256;

const BASE_LISTS: [&str; 9] = [
    "argument_list",
    "base_class_clause",
    "base_list",
    "class_heritage",
    "extends_interfaces",
    "extends_type_clause",
    "super_interfaces",
    "superclass",
    "trait_bounds",
];
const BASE_KEYWORDS: [&str; 6] =
    ["extends", "implements", "private", "protected", "public", "virtual"];

/// A node that may define something, and its surroundings.
pub(super) struct Site<'a, 'tree> {
    pub(super) text: &'a str,
    pub(super) node: Node<'tree>,
    pub(super) ancestors: &'a [Node<'tree>],
    /// The position and kind of the definition that it is in.
    pub(super) around: Option<(u32, DefinitionKind)>,
}

impl<'a, 'tree> Site<'a, 'tree> {
    /// Adds what the node defines.
    pub(super) fn define(&self, role: Role, definitions: &mut Vec<Definition>) {
        let (node, mut cursor) = (self.node, self.node.walk());
        match role {
            Role::NamedWithBody(_) if self.field("body").is_none() => {}
            // `const f = function g() {}` is known as `f`.
            Role::Named(_) if self.is_bound_value() => {}
            Role::Named(kind) | Role::NamedWithBody(kind) => {
                let receiver = self
                    .field("receiver")
                    .and_then(|list| list.named_child(0)?.child_by_field_name("type"));
                let owner = receiver.map(|receiver| type_name(self.source(receiver)));
                let names = node.children_by_field_name("name", &mut cursor).filter(Node::is_named);
                definitions.extend(
                    names.filter_map(|name| self.definition(kind, self.source(name), owner)),
                );
            }
            Role::Declarators(kind) => {
                let declarators = node.children_by_field_name("declarator", &mut cursor);
                definitions
                    .extend(declarators.filter_map(|declarator| self.declared(kind, declarator)));
            }
            Role::MemberVariable => definitions.extend(self.member_variable()),
            Role::Binding(field) => definitions.extend(self.binding(field)),
            Role::PythonAssignment => {
                let name = self.field("left").filter(|left| left.kind() == "identifier");
                definitions.extend(
                    name.and_then(|name| self.definition(Variable, self.source(name), None)),
                );
            }
            Role::RustImpl => {
                let name = self.field("type").map(|written| self.implemented_type(written));
                definitions
                    .extend(name.and_then(|name| self.definition(Implementation, name, None)));
            }
            Role::Other | Role::Comment | Role::Literal => {}
        }
    }

    /// Settles the kind by where the node is: a function in a type is a method, and so on.
    fn definition(
        &self,
        kind: DefinitionKind,
        name: &str,
        owner: Option<&str>,
    ) -> Option<Definition> {
        let kind = match (kind, self.around.map(|(_, kind)| kind)) {
            _ if name.is_empty() || name.len() > MAX_NAME_BYTES => return None,
            (Variable, Some(Function | Method | Field | Variable)) => return None,
            (Variable, Some(Type | Implementation)) => Field,
            (Function, Some(Type | Implementation)) => Method,
            (Function, _) if owner.is_some() => Method,
            _ => kind,
        };
        let wrapper = self
            .ancestor(0)
            .filter(|p| matches!(p.kind(), "decorated_definition" | "template_declaration"));
        let whole = wrapper.unwrap_or(self.node);
        let (start, end) = (whole.start_position(), whole.end_position());
        // A macro's node takes in its line break.
        let last_row = if end.column == 0 && end.row > start.row { end.row - 1 } else { end.row };
        Some(Definition {
            name: name.trim_matches(['"', '\'']).to_owned(),
            kind,
            parent: self.around.map(|(position, _)| position),
            owner: owner.filter(|owner| owner.len() <= MAX_NAME_BYTES).map(str::to_owned),
            bases: if matches!(kind, Type | Implementation) { self.bases() } else { Vec::new() },
            lines: start.row as u32 + 1..=last_row as u32 + 1,
            bytes: bytes_of(whole),
        })
    }

    /// Unwraps a C declarator, such as `*Parser::next(int)`, down to its name.
    fn declared(&self, mut kind: DefinitionKind, mut node: Node<'tree>) -> Option<Definition> {
        let (mut owner, mut is_function) = (None, false);
        loop {
            node = match node.kind() {
                "qualified_identifier" => {
                    owner = node
                        .child_by_field_name("scope")
                        .map(|scope| type_name(self.source(scope)));
                    node.child_by_field_name("name")?
                }
                "template_function" | "template_method" => node.child_by_field_name("name")?,
                wrapper if wrapper.ends_with("_declarator") => {
                    // `(*f)(int)` is a variable, and `*f(int)` a function.
                    is_function = wrapper == "function_declarator";
                    node.child_by_field_name("declarator").or_else(|| node.named_child(0))?
                }
                _ => break,
            };
        }
        let is_local = self.around.is_some_and(|(_, around)| around.is_callable());
        if kind == Variable && is_function && !is_local {
            kind = Function;
        }
        self.definition(kind, self.source(node), owner)
    }

    /// Unwraps a Rust type, such as `&'a [u8]` or `dyn Error + Send`, down to its first name.
    fn implemented_type(&self, mut node: Node<'tree>) -> &'a str {
        loop {
            let inner = match node.kind() {
                "bounded_type" | "tuple_type" => node
                    .named_children(&mut node.walk())
                    .find(|part| part.kind() != "lifetime" && !part.is_extra()),
                _ => ["type", "element", "trait", "name"]
                    .into_iter()
                    .find_map(|field| node.child_by_field_name(field)),
            };
            match inner {
                Some(inner) => node = inner,
                None if node.kind() == "function_type" => return "fn",
                None => return type_name(self.source(node)),
            }
        }
    }

    fn member_variable(&self) -> Option<Definition> {
        let mut declarations = (0..2).filter_map(|up| self.ancestor(up));
        declarations.find(|it| {
            matches!(
                it.kind(),
                "field_declaration" | "event_field_declaration" | "constant_declaration"
            )
        })?;
        self.definition(Field, self.source(self.field("name")?), None)
    }

    /// JavaScript defines most things by giving a name to a value.
    fn binding(&self, field: &str) -> Option<Definition> {
        let value = self.field("value").or_else(|| self.field("right"));
        let is_in = |up: usize, kind: &str| self.ancestor(up).is_some_and(|it| it.kind() == kind);
        let kind = match (value.map(|value| value.kind()), self.node.kind()) {
            (Some("arrow_function" | "function_expression" | "generator_function"), _) => Function,
            (Some("class"), _) => Type,
            (_, "pair" | "assignment_expression") => return None,
            (_, "property_signature") if self.around.is_none_or(|(_, kind)| kind != Type) => {
                return None;
            }
            (_, "variable_declarator") if !is_in(1, "program") && !is_in(1, "export_statement") => {
                return None;
            }
            (Some("call_expression"), _) if self.source(value?).starts_with("require(") => {
                return None;
            }
            _ => Variable,
        };
        let target = self.field(field)?;
        if target.kind() != "member_expression" {
            let is_name = target.kind().ends_with("identifier") || target.kind() == "string";
            return is_name.then(|| self.definition(kind, self.source(target), None))?;
        }
        let object = self.source(target.child_by_field_name("object")?);
        let mut name = target.child_by_field_name("property")?;
        if object == "module" {
            name = value?.child_by_field_name("name").unwrap_or(name);
        }
        let is_owner = !matches!(object, "this" | "module" | "exports" | "module.exports");
        let owner = is_owner.then(|| object.trim_end_matches(".prototype"));
        self.definition(kind, self.source(name), owner)
    }

    fn is_bound_value(&self) -> bool {
        matches!(self.node.kind(), "function_expression" | "class")
            && self.ancestor(0).is_some_and(|parent| {
                matches!(parent.kind(), "variable_declarator" | "pair" | "assignment_expression")
            })
    }

    fn bases(&self) -> Vec<String> {
        let mut cursor = self.node.walk();
        let lists = self
            .node
            .named_children(&mut cursor)
            .filter(|child| BASE_LISTS.contains(&child.kind()));
        lists.chain(self.field("trait")).flat_map(|list| base_names(self.source(list))).collect()
    }

    fn field(&self, name: &str) -> Option<Node<'tree>> {
        self.node.child_by_field_name(name)
    }

    /// The parent at 0, its parent at 1.
    fn ancestor(&self, up: usize) -> Option<Node<'tree>> {
        self.ancestors.iter().rev().nth(up).copied()
    }

    fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}

/// The `Parser` of `&mut text::Parser<'a>` or `*Parser[T]`.
fn type_name(written: &str) -> &str {
    let plain = written
        .split(['<', '['])
        .find(|part| part.contains(char::is_alphabetic))
        .unwrap_or(written);
    let mut words = plain.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    words.find(|word| !word.is_empty()).unwrap_or(written)
}

/// The types in a list such as `(models.Model, metaclass=Meta)` or `: public Base<T>, Other`.
pub(super) fn base_names(list: &str) -> Vec<String> {
    let mut depth = 0usize;
    let outermost = list.strip_prefix('(').unwrap_or(list).chars().filter(|c| {
        depth += usize::from(matches!(c, '<' | '[' | '('));
        let is_outside = depth == 0 && *c != ')';
        depth = depth.saturating_sub(usize::from(matches!(c, '>' | ']' | ')')));
        is_outside
    });
    let outermost: String = outermost.collect();
    let items = outermost.split(',').filter(|item| !item.contains('='));
    let words = items.flat_map(str::split_whitespace).map(|word| word.trim_matches(':'));
    let is_type = |word: &&str| {
        word.starts_with(|c: char| c.is_alphabetic() || c == '_') && !BASE_KEYWORDS.contains(word)
    };
    words.filter(is_type).map(str::to_owned).collect()
}
