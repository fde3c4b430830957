use super::tokens::Tokens;
use super::{Import, ImportedName};
use crate::Language;

/// Bounds the recursion over Rust's `use a::{b::{c}}`, and the paths that it copies.
const MAX_USE_SEGMENTS: usize = 32;
/// How far before `require` its binding is looked for.
const MAX_BINDING_BYTES: usize = 256;

/// Reads import statements. Each method stops quietly at what is not one.
pub(super) struct Scanner<'a> {
    language: Language,
    text: &'a str,
    pub(super) imports: Vec<Import>,
    /// Where Rust's latest `mod name { … }` ends.
    inline_module_end: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(language: Language, text: &'a str) -> Self {
        Self { language, text, imports: Vec::new(), inline_module_end: 0 }
    }

    /// `before` is the part of the line before the keyword.
    pub(super) fn statement(&mut self, tokens: &mut Tokens<'a>, before: &str) {
        let lead = before.as_bytes()[..before.len().min(MAX_BINDING_BYTES)].trim_ascii_start();
        if matches!(lead, [b'/', b'/' | b'*', ..] | [b'*', ..]) {
            return;
        }
        let is_indented = before.starts_with([' ', '\t']);
        _ = match self.language {
            Language::Python => self.python(tokens, is_indented),
            Language::Java => self.java(tokens),
            Language::Go => self.go(tokens),
            Language::C | Language::Cpp => self.c(tokens),
            Language::CSharp => self.csharp(tokens),
            Language::Rust => self.rust(tokens, is_indented),
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                self.script(tokens, before)
            }
        };
    }

    fn add(&mut self, import: Import) -> Option<()> {
        self.imports.push(import);
        Some(())
    }

    fn python(&mut self, tokens: &mut Tokens, is_indented: bool) -> Option<()> {
        if tokens.eat("import") {
            loop {
                self.add(Import {
                    module: tokens.dotted()?,
                    alias: tokens.alias(),
                    ..Import::default()
                });
                tokens.eat(",").then_some(())?;
            }
        }
        tokens.eat("from").then_some(())?;
        let mut import = Import { reexport: !is_indented, ..Import::default() };
        while tokens.eat(".") {
            import.module.push('.');
        }
        if !tokens.peek("import") {
            import.module += &tokens.dotted()?;
        }
        tokens.eat("import").then_some(())?;
        tokens.eat("(");
        import.wildcard = tokens.eat("*");
        import.names = names(tokens);
        self.add(import)
    }

    fn java(&mut self, tokens: &mut Tokens) -> Option<()> {
        tokens.eat("import").then_some(())?;
        tokens.eat("static");
        let name = tokens.dotted()?;
        if tokens.eat("*") {
            return self.add(Import { module: name, wildcard: true, ..Import::default() });
        }
        tokens.eat(";").then(|| self.add(member(&name, None)))?
    }

    fn csharp(&mut self, tokens: &mut Tokens) -> Option<()> {
        let reexport = tokens.eat("global");
        tokens.eat("using").then_some(())?;
        tokens.eat("static");
        let name = tokens.dotted()?;
        let import = if tokens.eat("=") {
            member(&tokens.dotted()?, Some(name))
        } else {
            Import { module: name, wildcard: true, ..Import::default() }
        };
        (tokens.eat(";") || tokens.eat("<")).then(|| self.add(Import { reexport, ..import }))?
    }

    fn c(&mut self, tokens: &mut Tokens) -> Option<()> {
        (tokens.eat("#") && tokens.eat("include")).then_some(())?;
        let module = tokens.quoted()?.to_owned();
        self.add(Import { module, wildcard: true, reexport: true, ..Import::default() })
    }

    fn go(&mut self, tokens: &mut Tokens) -> Option<()> {
        tokens.eat("import").then_some(())?;
        let is_list = tokens.eat("(");
        loop {
            let (wildcard, alias) = (tokens.eat("."), tokens.word().map(str::to_owned));
            let module = tokens.quoted()?.to_owned();
            self.add(Import { module, alias, wildcard, ..Import::default() });
            tokens.eat(";");
            is_list.then_some(())?;
        }
    }

    fn rust(&mut self, tokens: &mut Tokens<'a>, is_indented: bool) -> Option<()> {
        let reexport = tokens.eat("pub");
        if reexport && tokens.eat("(") {
            while tokens.word().is_some() || tokens.eat("::") {}
            tokens.eat(")");
        }
        if tokens.eat("mod") {
            let name = tokens.word()?;
            if tokens.eat(";") {
                return self.add(Import {
                    module: format!("self::{name}"),
                    reexport,
                    ..Import::default()
                });
            }
            if !is_indented
                && tokens.position > self.inline_module_end
                && tokens.eat("{")
                && !tokens.peek("}")
            {
                let rest = &self.text[tokens.position..];
                self.inline_module_end = tokens.position + rest.find("\n}").unwrap_or(rest.len());
            }
            return None;
        }
        (tokens.eat("use") || tokens.eat("extern") && tokens.eat("crate")).then_some(())?;
        let first = self.imports.len();
        let is_whole = self.use_tree(tokens, Vec::new(), first, 0).is_some() && tokens.eat(";");
        if !is_whole {
            self.imports.truncate(first);
        }
        for import in &mut self.imports[first..] {
            import.reexport = reexport;
            // Inside an inline module, the first `super` is this same file.
            if tokens.position <= self.inline_module_end
                && import.module.split("::").next() == Some("super")
            {
                import.module.replace_range(.."super".len(), "self");
            }
        }
        Some(())
    }

    /// Adds an import for each module in a `use` tree. This statement's imports start at `first`.
    fn use_tree(
        &mut self,
        tokens: &mut Tokens<'a>,
        mut path: Vec<&'a str>,
        first: usize,
        depth: usize,
    ) -> Option<()> {
        tokens.eat("::");
        loop {
            (path.len() + depth < MAX_USE_SEGMENTS).then_some(())?;
            if tokens.eat("*") {
                return self.add(Import {
                    module: path.join("::"),
                    wildcard: true,
                    ..Import::default()
                });
            }
            if tokens.eat("{") {
                while !tokens.eat("}") {
                    self.use_tree(tokens, path.clone(), first, depth + 1)?;
                    tokens.eat(",");
                }
                return Some(());
            }
            path.push(tokens.word()?);
            if !tokens.eat("::") {
                break;
            }
        }
        let (alias, name) = (tokens.alias(), path.pop()?);
        if path.is_empty() || name == "self" {
            let module = if path.is_empty() { name.to_owned() } else { path.join("::") };
            return self.add(Import { module, alias, ..Import::default() });
        }
        let (module, name) = (path.join("::"), ImportedName { name: name.to_owned(), alias });
        match self.imports[first..].last_mut().filter(|import| import.module == module) {
            Some(import) => import.names.push(name),
            None => self.imports.push(Import { module, names: vec![name], ..Import::default() }),
        }
        Some(())
    }

    fn script(&mut self, tokens: &mut Tokens, before: &str) -> Option<()> {
        let keyword = tokens.word()?;
        let mut import = Import { reexport: keyword == "export", ..Import::default() };
        if keyword == "require" || tokens.peek("(") {
            tokens.eat("(").then_some(())?;
            import = Import { module: tokens.quoted()?.to_owned(), ..binding(before) };
            return tokens.eat(")").then(|| self.add(import))?;
        }
        if let Some(module) = tokens.quoted() {
            return self.add(Import { module: module.to_owned(), ..import });
        }
        tokens.eat("type");
        if keyword == "import"
            && let Some(local) = tokens.word()
        {
            import
                .names
                .push(ImportedName { name: "default".to_owned(), alias: Some(local.to_owned()) });
            tokens.eat(",");
        }
        if tokens.eat("*") {
            import.alias = tokens.alias();
            import.wildcard = import.alias.is_none();
        } else if tokens.eat("{") {
            import.names.extend(names(tokens));
            tokens.eat("}");
        }
        tokens.eat("from").then_some(())?;
        import.module = tokens.quoted()?.to_owned();
        self.add(import)
    }
}

/// `a, b as c`; also TypeScript's `type d` and a destructuring's `e: f`.
fn names(tokens: &mut Tokens) -> Vec<ImportedName> {
    let mut names = Vec::new();
    while let Some(mut name) = tokens.word() {
        if name == "type" && !tokens.peek("as") {
            name = tokens.word().unwrap_or(name);
        }
        let alias = if tokens.eat(":") { tokens.word().map(str::to_owned) } else { tokens.alias() };
        names.push(ImportedName { name: name.to_owned(), alias });
        if !tokens.eat(",") {
            break;
        }
    }
    names
}

/// The import of the last part of a dotted name from the parts before it.
fn member(dotted: &str, alias: Option<String>) -> Import {
    match dotted.rsplit_once('.') {
        Some((module, name)) => {
            let names = vec![ImportedName { name: name.to_owned(), alias }];
            Import { module: module.to_owned(), names, ..Import::default() }
        }
        None => Import { module: dotted.to_owned(), alias, ..Import::default() },
    }
}

/// What the line `const x = ` or `const { a, b } = ` makes of the `require` that follows it.
fn binding(before: &str) -> Import {
    let mut import = Import::default();
    if before.len() <= MAX_BINDING_BYTES && before.trim_end().ends_with('=') {
        let mut tokens = Tokens::new(before, 0, false);
        import.reexport = matches!(tokens.word(), Some("module" | "exports"));
        import.wildcard = tokens.eat(".") && tokens.eat("exports") && tokens.peek("=");
        if tokens.eat("{") {
            import.names = names(&mut tokens);
        } else if !import.reexport {
            import.alias = tokens.word().map(str::to_owned);
        }
    }
    import
}
