//! Each language's rules for finding a module.

use super::{Resolver, best_by, last_word, longest_prefix, module_of, parts_of};
use crate::Language;
use crate::tree::{has_suffix, join, split};

const SCRIPT_ENDINGS: [&str; 9] =
    [".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts"];

impl Resolver {
    /// The files of `name` in `module`, or of the module as a whole, as seen from the file `from`.
    ///
    /// This is one step of following a name through re-exports.
    pub fn resolve_name(&self, from: &str, module: &str, name: Option<&str>) -> Vec<usize> {
        let Some(language) = Language::of_path(from) else { return Vec::new() };
        let mut parts = parts_of(module, &['.', ':']);
        parts.extend(name);
        match language {
            Language::Python => self.python(from, module, &parts, name.is_some()),
            Language::Java | Language::CSharp => {
                self.class_or_package(from, language, &parts, name.is_none())
            }
            Language::Rust => self.rust(from, &parts),
            Language::Go => self.go(module),
            Language::C | Language::Cpp => self.header(from, module),
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                self.script(from, module)
            }
        }
    }

    fn python(&self, from: &str, module: &str, parts: &[&str], has_name: bool) -> Vec<usize> {
        let at_least = parts.len() - usize::from(has_name);
        let below = |folder: &str, parts: &[&str], at_least: usize| {
            longest_prefix(parts, at_least, |module| {
                let endings = ["/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx"];
                Vec::from_iter(self.with_ending(&joined(folder, module), &endings))
            })
        };
        let dots = module.bytes().take_while(|&byte| byte == b'.').count();
        if dots > 0 {
            return ancestors(from)
                .nth(dots - 1)
                .map_or(Vec::new(), |at| below(at, parts, at_least));
        }
        let found = longest_prefix(parts, at_least.max(1), |module| {
            let importable = self.modules_ending(module).filter(|&file| {
                let path = self.path(file);
                let root = module_of(path).strip_suffix(module).unwrap_or_default();
                // A lone file in a far folder is more likely a namesake of a standard module.
                let is_on_the_path = module.contains('/')
                    || path.ends_with("__init__.py")
                    || root == "src/"
                    || from.starts_with(root);
                (Language::of_path(path) == Some(Language::Python) || path.ends_with(".pyx"))
                    && is_on_the_path
                    && self.find(&format!("{root}__init__.py")).is_none()
            });
            self.nearest(from, importable)
        });
        if !found.is_empty() || self.find("__init__.py").is_none() {
            return found;
        }
        // The root is itself a package, whose name the paths do not show.
        let inside = (1..parts.len())
            .map(|skip| below("", &parts[skip..], at_least.saturating_sub(skip).max(1)));
        inside.into_iter().find(|files| !files.is_empty()).unwrap_or_default()
    }

    fn class_or_package(
        &self,
        from: &str,
        language: Language,
        parts: &[&str],
        is_whole: bool,
    ) -> Vec<usize> {
        // C# projects have folders such as `Acme.Core/Text` for the namespace `Acme.Core.Text`.
        let ends = |path: &str, suffix: &str| has_suffix(&path.replace('.', "/"), suffix);
        let in_language = |&file: &usize| Language::of_path(self.path(file)) == Some(language);
        if is_whole {
            let package = parts.join("/");
            let members = self.by_folder.get(last_word(&package)).filter(in_language);
            let members: Vec<_> =
                members.filter(|&file| ends(split(self.path(file)).0, &package)).collect();
            if !members.is_empty() {
                return members;
            }
        }
        longest_prefix(parts, parts.len().min(2), |class| {
            let named = self.by_module.get(split(class).1).filter(in_language);
            self.nearest(from, named.filter(|&file| ends(module_of(self.path(file)), class)))
        })
    }

    fn rust(&self, from: &str, parts: &[&str]) -> Vec<usize> {
        let is_root = |folder: &&str| self.with_ending(folder, &["/lib.rs", "/main.rs"]).is_some();
        let (folder, name) = split(from);
        let root = ancestors(from).find(is_root).unwrap_or(folder);
        let here = if matches!(name, "lib.rs" | "main.rs") { folder } else { module_of(from) };
        let below = |folder: &str, parts: &[&str], at_least: usize| {
            longest_prefix(parts, at_least, |module| {
                let endings = [".rs", "/mod.rs", "/lib.rs", "/main.rs"];
                Vec::from_iter(self.with_ending(&joined(folder, module), &endings))
            })
        };
        let (base, rest) = match parts {
            ["crate", rest @ ..] => (root, rest),
            ["self", rest @ ..] => (here, rest),
            ["std" | "core" | "alloc", ..] | [] => return Vec::new(),
            _ => (here, parts),
        };
        let ups = rest.iter().take_while(|&&part| part == "super").count();
        if ups > 0 || parts[0] == "crate" {
            return below((0..ups).fold(base, |at, _| split(at).0), &rest[ups..], 0);
        }
        // A test or an example is a crate root under any name, and has its modules beside it.
        let local = [here, root].into_iter().map(|folder| below(folder, rest, 1));
        let local = local.into_iter().find(|files| !files.is_empty());
        if local.is_some() || parts[0] == "self" {
            return local.unwrap_or_default();
        }
        if let Some(library) = self.rust_library(from, parts[0]) {
            return below(split(self.path(library)).0, &parts[1..], 0);
        }
        // Tests and examples call their own package by a name that only its manifest has.
        let own = ancestors(from).find_map(|at| self.with_ending(at, &["/src/lib.rs"]));
        let own = own.map(|library| split(self.path(library)).0).filter(|&source| source != root);
        own.map_or(Vec::new(), |source| below(source, &parts[1..], 1))
    }

    /// The `lib.rs` of the workspace's crate `name`: `acme_text` may be in `acme-text` or `text`.
    fn rust_library(&self, from: &str, name: &str) -> Option<usize> {
        let hyphenated = name.replace('_', "-");
        let short = hyphenated.split_once('-').map(|(_, short)| short);
        [name, &hyphenated].into_iter().chain(short).find_map(|folder| {
            let libraries =
                self.modules_ending(folder).filter(|&file| self.path(file).ends_with("/lib.rs"));
            self.nearest(from, libraries).first().copied()
        })
    }

    fn go(&self, package: &str) -> Vec<usize> {
        let members = self.by_folder.get(last_word(package)).filter(|&file| {
            let path = self.path(file);
            let folder = split(path).0;
            // The package's path is its module's name, then its folder from the module's top.
            let top = ancestors(path)
                .find(|&at| at == "vendor" || self.with_ending(at, &["/go.mod"]).is_some());
            let inside = top
                .filter(|&top| top != folder)
                .map_or(folder, |top| folder[top.len()..].trim_start_matches('/'));
            path.ends_with(".go")
                && !path.ends_with("_test.go")
                && has_suffix(package, inside)
                && (inside != package || top == Some("vendor"))
        });
        best_by(members, |file| split(self.path(file)).0.len())
    }

    fn header(&self, from: &str, header: &str) -> Vec<usize> {
        if let Some(beside) = relative(from, header).and_then(|path| self.find(&path)) {
            return vec![beside];
        }
        let header = header.trim_start_matches(['.', '/']);
        let named = self.by_module.get(split(module_of(header)).1);
        self.nearest(from, named.filter(|&file| has_suffix(self.path(file), header)))
    }

    fn script(&self, from: &str, module: &str) -> Vec<usize> {
        if module.starts_with('.') {
            return Vec::from_iter(relative(from, module).and_then(|path| self.script_at(&path)));
        }
        // By convention, these aliases stand for the nearest source folder.
        let aliased = ["@/", "~/", "#/"].iter().find_map(|alias| module.strip_prefix(alias));
        if let Some(path) = aliased.or(module.contains('/').then_some(module)) {
            let bases = ancestors(from)
                .filter(|&at| aliased.is_some() || at.is_empty() || has_suffix(at, "src"));
            let mut places = bases.flat_map(|at| [join(at, path), join(&join(at, "src"), path)]);
            if let Some(file) = places.find_map(|place| self.script_at(&place)) {
                return vec![file];
            }
        }
        let unscoped = if module.starts_with('@') {
            module.split_once('/').map_or("", |s| s.1)
        } else {
            module
        };
        let (package, inside) = unscoped.split_once('/').unwrap_or((unscoped, ""));
        let places = ["/src", "/lib", ""]
            .map(|source| joined(&format!("packages/{package}{source}"), inside));
        Vec::from_iter(places.iter().find_map(|place| self.script_at(place)))
    }

    /// TypeScript imports `./a.js` to mean `./a.ts`.
    fn script_at(&self, path: &str) -> Option<usize> {
        let bare =
            [".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|ending| path.strip_suffix(ending));
        self.find(path)
            .or_else(|| self.with_ending(bare.unwrap_or(path), &SCRIPT_ENDINGS))
            .or_else(|| self.with_ending(&join(path, "index"), &SCRIPT_ENDINGS))
    }

    /// The first file that is `start` and one of `endings`.
    fn with_ending(&self, start: &str, endings: &[&str]) -> Option<usize> {
        endings
            .iter()
            .find_map(|ending| self.find([start, ending].concat().trim_start_matches('/')))
    }
}

/// The folders around `path`, from the innermost to the root, which is empty.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain([""])
}

fn joined(folder: &str, rest: &str) -> String {
    if rest.is_empty() { folder.to_owned() } else { join(folder, rest) }
}

/// `path` as seen from the folder of `from`; `None` if it leads out of the tree.
fn relative(from: &str, path: &str) -> Option<String> {
    let mut parts: Vec<&str> = split(from).0.split_terminator('/').collect();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
