//! What each grammar's kinds of node mean for an outline.

use std::sync::OnceLock;

use super::DefinitionKind::{self, *};
use crate::Language;

/// What to make of one kind of node.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Other,
    Comment,
    Literal,
    /// It defines what is in its `name` fields.
    Named(DefinitionKind),
    /// The same if it has a body; otherwise it only mentions the name.
    NamedWithBody(DefinitionKind),
    /// C and C++: it defines what its declarators come down to.
    Declarators(DefinitionKind),
    /// Java and C#: one variable of a declaration, which counts if that declares fields.
    MemberVariable,
    /// JavaScript: it gives the name in this field to a value, which decides the kind.
    Binding(&'static str),
    PythonAssignment,
    RustImpl,
}

pub(super) struct Grammar {
    pub(super) syntax: tree_sitter::Language,
    /// By the id of a kind of node.
    roles: Vec<Role>,
}

impl Grammar {
    /// `None` if the language's feature is off.
    pub(super) fn of(language: Language) -> Option<&'static Self> {
        static GRAMMARS: [OnceLock<Option<Grammar>>; Language::Tsx as usize + 1] =
            [const { OnceLock::new() }; _];
        let build = || {
            let syntax = syntax(language)?;
            let role_of = |id: u16| {
                let kind = syntax.node_kind_for_id(id).filter(|_| syntax.node_kind_is_named(id));
                kind.map_or(Role::Other, |kind| role(language, kind))
            };
            let roles = (0..syntax.node_kind_count() as u16).map(role_of).collect();
            Some(Self { syntax, roles })
        };
        GRAMMARS[language as usize].get_or_init(build).as_ref()
    }

    pub(super) fn role(&self, node: tree_sitter::Node) -> Role {
        self.roles.get(usize::from(node.kind_id())).copied().unwrap_or(Role::Other)
    }
}

fn syntax(language: Language) -> Option<tree_sitter::Language> {
    match language {
        #[cfg(feature = "c")]
        Language::C => Some(tree_sitter_c::LANGUAGE.into()),
        #[cfg(feature = "cpp")]
        Language::Cpp => Some(tree_sitter_cpp::LANGUAGE.into()),
        #[cfg(all(feature = "c", not(feature = "cpp")))]
        Language::Cpp => Some(tree_sitter_c::LANGUAGE.into()),
        #[cfg(feature = "csharp")]
        Language::CSharp => Some(tree_sitter_c_sharp::LANGUAGE.into()),
        #[cfg(feature = "go")]
        Language::Go => Some(tree_sitter_go::LANGUAGE.into()),
        #[cfg(feature = "java")]
        Language::Java => Some(tree_sitter_java::LANGUAGE.into()),
        #[cfg(feature = "javascript")]
        Language::JavaScript => Some(tree_sitter_javascript::LANGUAGE.into()),
        #[cfg(feature = "python")]
        Language::Python => Some(tree_sitter_python::LANGUAGE.into()),
        #[cfg(feature = "rust")]
        Language::Rust => Some(tree_sitter_rust::LANGUAGE.into()),
        #[cfg(feature = "typescript")]
        Language::TypeScript => Some(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        #[cfg(feature = "typescript")]
        Language::Tsx => Some(tree_sitter_typescript::LANGUAGE_TSX.into()),
        #[allow(unreachable_patterns, reason = "reached only when a feature is off")]
        _ => None,
    }
}

fn role(language: Language, kind: &str) -> Role {
    match kind {
        "comment" | "line_comment" | "block_comment" | "documentation_comment" => Role::Comment,
        "string"
        | "string_literal"
        | "raw_string_literal"
        | "interpreted_string_literal"
        | "verbatim_string_literal"
        | "interpolated_string_expression"
        | "template_string" => Role::Literal,
        _ => match language {
            Language::C | Language::Cpp => c(kind),
            Language::CSharp | Language::Java => java_or_csharp(kind),
            Language::Go => go(kind),
            Language::JavaScript | Language::TypeScript | Language::Tsx => script(kind),
            Language::Python => python(kind),
            Language::Rust => rust(kind),
        },
    }
}

fn c(kind: &str) -> Role {
    match kind {
        "namespace_definition" => Role::Named(Module),
        "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier" => {
            Role::NamedWithBody(Type)
        }
        "alias_declaration" | "concept_definition" => Role::Named(Type),
        "type_definition" => Role::Declarators(Type),
        "function_definition" => Role::Declarators(Function),
        "declaration" | "field_declaration" => Role::Declarators(Variable),
        "enumerator" => Role::Named(Field),
        "preproc_def" | "preproc_function_def" => Role::Named(Macro),
        _ => Role::Other,
    }
}

fn java_or_csharp(kind: &str) -> Role {
    match kind {
        "namespace_declaration" | "file_scoped_namespace_declaration" => Role::Named(Module),
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration"
        | "struct_declaration"
        | "delegate_declaration" => Role::Named(Type),
        "method_declaration"
        | "constructor_declaration"
        | "compact_constructor_declaration"
        | "destructor_declaration"
        | "annotation_type_element_declaration" => Role::Named(Method),
        "local_function_statement" => Role::Named(Function),
        "enum_constant"
        | "enum_member_declaration"
        | "property_declaration"
        | "event_declaration" => Role::Named(Field),
        "variable_declarator" => Role::MemberVariable,
        _ => Role::Other,
    }
}

fn go(kind: &str) -> Role {
    match kind {
        "type_spec" | "type_alias" => Role::Named(Type),
        "function_declaration" => Role::Named(Function),
        "method_declaration" | "method_elem" => Role::Named(Method),
        "field_declaration" | "const_spec" | "var_spec" => Role::Named(Variable),
        _ => Role::Other,
    }
}

fn script(kind: &str) -> Role {
    match kind {
        "internal_module" | "module" => Role::Named(Module),
        "class_declaration"
        | "abstract_class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "type_alias_declaration"
        | "class" => Role::Named(Type),
        "function_declaration"
        | "generator_function_declaration"
        | "function_signature"
        | "function_expression" => Role::Named(Function),
        "method_definition" | "method_signature" | "abstract_method_signature" => {
            Role::Named(Method)
        }
        "enum_assignment" => Role::Named(Field),
        "variable_declarator" | "public_field_definition" | "property_signature" => {
            Role::Binding("name")
        }
        "field_definition" => Role::Binding("property"),
        "pair" => Role::Binding("key"),
        "assignment_expression" => Role::Binding("left"),
        _ => Role::Other,
    }
}

fn python(kind: &str) -> Role {
    match kind {
        "class_definition" => Role::Named(Type),
        "function_definition" => Role::Named(Function),
        "assignment" => Role::PythonAssignment,
        _ => Role::Other,
    }
}

fn rust(kind: &str) -> Role {
    match kind {
        "mod_item" => Role::NamedWithBody(Module),
        "struct_item" | "enum_item" | "union_item" | "trait_item" | "type_item" => {
            Role::Named(Type)
        }
        "impl_item" => Role::RustImpl,
        "function_item" | "function_signature_item" => Role::Named(Function),
        "field_declaration" | "enum_variant" => Role::Named(Field),
        "const_item" | "static_item" => Role::Named(Variable),
        "macro_definition" => Role::Named(Macro),
        _ => Role::Other,
    }
}
