use bugsift_repo::{Import, Resolver, scan_imports};
use proptest::prelude::*;

use crate::scratch::seeded;

fn describe(import: &Import) -> String {
    let aliased = |name: &str, alias: &Option<String>| {
        alias.as_ref().map_or(name.to_owned(), |alias| format!("{name}={alias}"))
    };
    let mut words = vec![format!("{}:", import.line), aliased(&import.module, &import.alias)];
    words.extend(import.names.iter().map(|it| aliased(&it.name, &it.alias)));
    words.extend(import.wildcard.then(|| "*".to_owned()));
    words.extend(import.reexport.then(|| "(public)".to_owned()));
    words.join(" ")
}

#[track_caller]
fn assert_imports(path: &str, text: &str, expected: &[&str]) {
    assert_eq!(scan_imports(path, text).iter().map(describe).collect::<Vec<_>>(), expected);
}

#[test]
fn each_language_has_its_imports_read() {
    assert_imports(
        "a.py",
        "import os, a.b as c\nfrom . import (x,  # why\n  y as z,)\n# import no\ndef f():\n  from ..m import *\nimportant = 1",
        &["1: os", "1: a.b=c", "2: . x y=z (public)", "6: ..m *"],
    );
    assert_imports(
        "A.java",
        "import a.b.C;\nimport static a.b.C.max;\nimport a.d.*;\n// import no.No;",
        &["1: a.b C", "2: a.b.C max", "3: a.d *"],
    );
    assert_imports(
        "a.rs",
        "pub mod m;\npub(crate) use crate::a::{self, b::{C, D as E}, f::*};\nuse g;\nmod tests {\n    use super::H;\n}\nuse super::I;\n// use no;",
        &[
            "1: self::m (public)",
            "2: crate::a (public)",
            "2: crate::a::b C D=E (public)",
            "2: crate::a::f * (public)",
            "3: g",
            "5: self H",
            "7: super I",
        ],
    );
    assert_imports(
        "a.go",
        "import \"fmt\"\nimport (\n\tx \"a/b\" // why\n\t. \"c\"\n)\n",
        &["1: fmt", "2: a/b=x", "2: c *"],
    );
    assert_imports(
        "a.ts",
        "import D, { a as b, type C } from './x';\nexport * from \"y\"\nimport * as z from 'z'\nimport 's'\nexport const k = 1\nconst { p, q: r } = require('./p')\nawait import('./l')",
        &["1: ./x default=D a=b C", "2: y * (public)", "3: z=z", "4: s", "6: ./p p q=r", "7: ./l"],
    );
    assert_imports(
        "a.c",
        "#include <a/b.h>\n # include \"c.h\"\n",
        &["1: a/b.h * (public)", "2: c.h * (public)"],
    );
    assert_imports(
        "A.cs",
        "using A.B;\nusing L = A.C.List;\nusing (var x = f()) {}\nusing var y = f();",
        &["1: A.B *", "2: A.C List=L"],
    );
}

const TREE: &str = "
    src/app/__init__.py src/app/db/__init__.py src/app/db/query.py src/app/json.py tests/util.py tests/far/os.py
    main/org/acme/Parser.java main/org/acme/Lexer.java test/org/acme/ParserTest.java
    crates/text/src/lib.rs crates/text/src/stem.rs crates/text/src/stem/porter.rs crates/cli/src/main.rs
    crates/cli/src/args/mod.rs crates/text/tests/all.rs crates/text/tests/common/mod.rs
    svc/go.mod svc/main.go svc/errors/a.go svc/errors/a_test.go svc/errors/b.go
    web/src/api/index.ts web/src/view.tsx web/src/util.js packages/kit/src/index.ts
    include/fmt/core.h lib/local.h other/local.h Acme.Core/Text/Lexer.cs";

#[test]
fn imports_resolve_to_files() {
    let resolver = Resolver::new(TREE.split_whitespace());
    for (from, statement, expected) in [
        (
            "tests/a.py",
            "from app.db import query, connect",
            "src/app/db/__init__.py src/app/db/query.py",
        ),
        ("tests/a.py", "import json, os, util, app.absent", "tests/util.py"),
        ("src/app/db/query.py", "from ..json import dump", "src/app/json.py"),
        ("src/app/db/query.py", "from . import connect", "src/app/db/__init__.py"),
        ("x/A.java", "import static org.acme.Parser.Token.EOF;", "main/org/acme/Parser.java"),
        (
            "main/org/acme/Lexer.java",
            "import org.acme.*;",
            "main/org/acme/Parser.java test/org/acme/ParserTest.java",
        ),
        ("x/A.java", "import java.util.Lexer;", ""),
        ("crates/text/src/stem.rs", "mod porter;", "crates/text/src/stem/porter.rs"),
        (
            "crates/text/src/stem/porter.rs",
            "use super::Stem;\nuse crate::Error;",
            "crates/text/src/stem.rs crates/text/src/lib.rs",
        ),
        (
            "crates/cli/src/main.rs",
            "use {acme_text::stem::Stem, args::Args, std::args};",
            "crates/text/src/stem.rs crates/cli/src/args/mod.rs",
        ),
        (
            "crates/text/tests/all.rs",
            "mod common;\nuse words::stem;",
            "crates/text/tests/common/mod.rs crates/text/src/stem.rs",
        ),
        (
            "svc/main.go",
            "import (\"errors\"; \"example.org/shop/errors\")",
            "svc/errors/a.go svc/errors/b.go",
        ),
        (
            "web/src/util.js",
            "import './api'; import './view.js'; import 'react'",
            "web/src/api/index.ts web/src/view.tsx",
        ),
        (
            "web/src/api/index.ts",
            "import '@/util'; import '@acme/kit'; import '../../../../up'",
            "web/src/util.js packages/kit/src/index.ts",
        ),
        (
            "lib/a.c",
            "#include <fmt/core.h>\n#include \"local.h\"\n#include <stdio.h>",
            "include/fmt/core.h lib/local.h",
        ),
        ("App/A.cs", "using Acme.Core.Text;\nusing System.Text;", "Acme.Core/Text/Lexer.cs"),
    ] {
        let imports = scan_imports(from, statement);
        let files = imports.iter().flat_map(|import| resolver.resolve(from, import));
        assert_eq!(
            files.map(|file| resolver.path(file)).collect::<Vec<_>>().join(" "),
            expected,
            "{statement}"
        );
    }
}

#[test]
fn names_and_foreign_paths_resolve_to_files() {
    let resolver = Resolver::new(TREE.split_whitespace());
    let paths =
        |files: Vec<usize>| files.iter().map(|&file| resolver.path(file)).collect::<Vec<_>>();
    assert_eq!(
        paths(resolver.qualified_name("org.acme.Parser$Token.next")),
        ["main/org/acme/Parser.java"]
    );
    assert_eq!(paths(resolver.qualified_name("app.db.query.Query.run")), ["src/app/db/query.py"]);
    assert!(resolver.qualified_name("json.dumps").is_empty());
    assert_eq!(paths(resolver.path_suffix("/venv/app/db/__init__.py")), ["src/app/db/__init__.py"]);
    assert_eq!(paths(resolver.path_suffix("local.h")), ["lib/local.h", "other/local.h"]);

    let package = Resolver::new(["__init__.py", "db/query.py"]);
    assert_eq!(package.resolve_name("views.py", "app.db.query", Some("Query")), [1]);
}

pub(crate) const EXTENSIONS: [&str; 10] =
    ["c", "cpp", "cs", "go", "java", "js", "py", "rs", "ts", "tsx"];

pub(crate) fn code_soup() -> impl Strategy<Value = String> {
    r#"(import |from |use |mod |using |export |require|#include |class |def |fn |as |super|::|[a-cé]{1,2}|[\n .,;:*(){}<>"'`/#=\\]){0,60}"#
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_text_can_be_scanned_and_resolved(text in code_soup()) {
        let resolver = Resolver::new(["a.py", "a/b.rs", "a/lib.rs", "é/é.go", "a/index.js"]);
        for extension in EXTENSIONS {
            let from = format!("a/c.{extension}");
            for import in scan_imports(&from, &text) {
                let line = text[..import.offset as usize].matches('\n').count() + 1;
                prop_assert_eq!(import.line as usize, line);
                prop_assert!(resolver.resolve(&from, &import).is_sorted());
            }
        }
    }
}
