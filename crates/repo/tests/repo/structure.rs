#![cfg(feature = "default")]

use std::ops::Range;

use bugsift_repo::Structure;
use proptest::prelude::*;

use crate::imports::{EXTENSIONS, code_soup};
use crate::scratch::seeded;

fn slices<'a>(text: &'a str, ranges: &[Range<u32>]) -> Vec<&'a str> {
    ranges.iter().map(|range| &text[range.start as usize..range.end as usize]).collect()
}

/// Each text also has the one string `oops` and one comment.
#[track_caller]
fn assert_outline(path: &str, text: &str, expected: &str) {
    let structure = Structure::parse(path, text).unwrap();
    let described = structure.definitions.iter().enumerate().map(|(position, definition)| {
        let bases: String = definition.bases.iter().map(|base| format!(" < {base}")).collect();
        format!("{:?} {}{bases}", definition.kind, structure.qualified_name(position))
    });
    assert_eq!(described.collect::<Vec<_>>().join(", "), expected);
    assert_eq!(slices(text, &structure.strings), ["oops"]);
    assert_eq!(structure.comments.len(), 1);
}

#[test]
fn python() {
    let text = "import os\nLIMIT = 1\nclass A(m.Base[T], metaclass=M):\n    '''Say\nimport no\n'''\n    size: int = 2\n    @cached\n    def run(self):\n        local = f'oops'\n        def inner(): pass\n";
    assert_outline(
        "a.py",
        text,
        "Variable LIMIT, Type A < m.Base, Field A.size, Method A.run, Function A.run.inner",
    );
    let structure = Structure::parse("a.py", text).unwrap();
    assert_eq!(structure.imports.len(), 1);
    assert_eq!(structure.definitions[3].lines, 8..=11);
    assert_eq!([1, 10, 11].map(|line| structure.definition_at(line)), [None, Some(3), Some(4)]);
}

#[test]
fn java() {
    assert_outline(
        "A.java",
        r#"/** Doc */ class A<T> extends B<T, U> implements C, d.E { int x, y; A() {} void f() { String s = "oops"; }
           enum K { ONE } interface I { int MAX = 1; void g(); } record R(int a) {} }"#,
        "Type A < B < C < d.E, Field A.x, Field A.y, Method A.A, Method A.f, Type A.K, Field A.K.ONE, \
         Type A.I, Field A.I.MAX, Method A.I.g, Type A.R",
    );
}

#[test]
fn rust() {
    assert_outline(
        "a.rs",
        "/// Doc\nstruct S { x: u8 } enum E { V } const C: &str = r#\"oops\"#; mod far; mod m { fn f() {} }
         impl<T> fmt::Debug for a::S<T> { fn fmt() {} } trait T: Send { fn g(); } macro_rules! mac { () => {} }",
        "Type S, Field S.x, Type E, Field E.V, Variable C, Module m, Function m.f, \
         Implementation S < fmt::Debug, Method S.fmt, Type T < Send, Method T.g, Macro mac",
    );
}

#[test]
fn rust_implementations_are_named_after_their_type() {
    for (header, name) in [
        ("<'a> Read for &'a [u8]", "u8"),
        ("<'a> Read for &'a mut io::Cursor<T>", "Cursor"),
        (" dyn Error + Send", "Error"),
        (" Debug for &(dyn any::Any + Send + 'static)", "Any"),
        (" Debug for dyn for<'a> Fn(&'a u8) -> bool", "Fn"),
        (" Read for [Block; SIZE]", "Block"),
        (" Read for *const Block", "Block"),
        (" Read for fn(u8) -> bool", "fn"),
    ] {
        let structure = Structure::parse("a.rs", &format!("impl{header} {{}}")).unwrap();
        assert_eq!(structure.definitions[0].name, name, "{header}");
    }
}

#[test]
fn go() {
    assert_outline(
        "a.go",
        "package p\n// Doc\ntype S[T any] struct { a, b int }\ntype I interface { M() }\nconst C, D = 1, 2\n\
         func (s *S[T]) Run() { var local = `oops` }\nfunc F() {}\n",
        "Type S, Field S.a, Field S.b, Type I, Method I.M, Variable C, Variable D, Method S.Run, Function F",
    );
}

#[test]
fn javascript_and_typescript() {
    assert_outline(
        "a.js",
        "// Doc\nconst N = 'oops', f = () => { let local; }; class A extends B { x = 1; m() {} }
         A.prototype.p = function () {}; module.exports = function main() {}; use({ k() {}, v: () => 1, n: 2 });",
        "Variable N, Function f, Type A < B, Field A.x, Method A.m, Method A.p, Function main, Method k, Function v",
    );
    for path in ["a.ts", "a.tsx"] {
        assert_outline(
            path,
            "/* Doc */ namespace N { export interface I extends J<K> { p: string; m(): void } } type T = 1;
             export abstract class A extends B implements I { h = () => `oops`; abstract g(): void } enum E { V = 1 }",
            "Module N, Type N.I < J, Field N.I.p, Method N.I.m, Type T, Type A < B < I, Method A.h, Method A.g, Type E, Field E.V",
        );
    }
}

#[test]
fn c_and_cpp() {
    assert_outline(
        "a.c",
        "#define M 1\n/* Doc */ struct s { int (*callback)(int); }; typedef int n; int proto(void);
         static char *f(struct s *p) { char *local = \"oops\"; }",
        "Macro M, Type s, Field s.callback, Type n, Function proto, Function f",
    );
    assert_outline(
        "a.hpp",
        "// Doc\nnamespace n { template <class T> class A : public B<T> { A(); int x; void f() {} };
         const int &A<T>::g() { return \"oops\"; } }",
        "Module n, Type n.A < B, Method n.A.A, Field n.A.x, Method n.A.f, Method n.A.g",
    );
}

#[test]
fn csharp() {
    assert_outline(
        "A.cs",
        "// Doc\nnamespace N.M { class A : B<T>, I { int x; int P { get; } A() {} void F() { var s = @\"oops\"; } enum E { V } } }",
        "Module N.M, Type N.M.A < B < I, Field N.M.A.x, Field N.M.A.P, Method N.M.A.A, Method N.M.A.F, Type N.M.A.E, Field N.M.A.E.V",
    );
}

#[test]
fn what_nests_too_deep_or_is_too_big_is_plain_text() {
    for extension in EXTENSIONS {
        let nested = format!("x = {}1{};", "(".repeat(5000), ")".repeat(5000));
        assert_eq!(Structure::parse(&format!("a.{extension}"), &nested), None);
    }
    let staircase: String =
        (0..600).map(|depth| format!("{}def f(a='x'):\n", " ".repeat(depth))).collect();
    assert_eq!(Structure::parse("a.py", &staircase), None);
    assert_eq!(Structure::parse("a.js", &format!("x = {}1", "!".repeat(5000))), None);
    assert_eq!(Structure::parse("a.js", &"x;\n".repeat(400_000)), None);
    assert_eq!(Structure::parse("A.java", &"a<b<".repeat(20_000)), None);
    assert_eq!(Structure::parse("a.c", &"/* a '\n".repeat(8000)), None);
    assert_eq!(Structure::parse("a.txt", "text"), None);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn ranges_lie_in_the_text_and_in_their_parents(text in code_soup()) {
        for structure in EXTENSIONS.iter().filter_map(|it| Structure::parse(&format!("a.{it}"), &text)) {
            let defined = structure.definitions.iter().map(|definition| &definition.bytes);
            for range in defined.chain(&structure.strings).chain(&structure.comments) {
                prop_assert!(text.get(range.start as usize..range.end as usize).is_some());
            }
            for definition in &structure.definitions {
                let parent = definition.parent.map(|parent| &structure.definitions[parent as usize].bytes);
                prop_assert!(parent.is_none_or(|it| it.start <= definition.bytes.start && definition.bytes.end <= it.end));
            }
        }
    }
}
