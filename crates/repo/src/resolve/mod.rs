//! From the names in imports, reports and stack traces to files, by their paths alone.

mod languages;

use bugsift_core::Interner;
use xxhash_rust::xxh3::xxh3_64;

use crate::tree::{has_suffix, split};
use crate::{Import, Language};

/// Names with more parts than this are cut short; trying every prefix of them would be quadratic.
const MAX_NAME_PARTS: usize = 64;

/// Finds the files that an import, a qualified name or a foreign path stands for.
///
/// It reads no file, so it does not know what build settings say, such as `tsconfig.json`'s
/// aliases. Results are positions in the list of paths that it was made from, in order.
///
/// ```
/// use bugsift_repo::{Resolver, scan_imports};
///
/// let resolver = Resolver::new(["app/__init__.py", "app/models.py", "app/views.py"]);
/// let imports = scan_imports("app/views.py", "from app.models import User");
/// assert_eq!(resolver.resolve("app/views.py", &imports[0]), [1]);
/// assert_eq!(resolver.qualified_name("app.models.User.save"), [1]);
/// assert_eq!(resolver.path_suffix(r"C:\venv\Lib\site-packages\app\views.py"), [2]);
/// ```
#[derive(Clone, Debug)]
pub struct Resolver {
    paths: Interner,
    /// Files by the last part of their module's name.
    by_module: NameIndex,
    /// Go, Java and C# files by the last word of their folder's name.
    by_folder: NameIndex,
}

impl Resolver {
    /// Indexes `paths`, which must be distinct.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let paths: Interner = paths.into_iter().collect();
        let by_module = NameIndex::new(&paths, |path| Some(split(module_of(path)).1));
        let by_folder = NameIndex::new(&paths, |path| {
            let has_packages = matches!(
                Language::of_path(path)?,
                Language::Go | Language::Java | Language::CSharp
            );
            has_packages.then(|| last_word(split(path).0))
        });
        Self { paths, by_module, by_folder }
    }

    /// The path at `position`.
    ///
    /// # Panics
    /// If there is none.
    pub fn path(&self, position: usize) -> &str {
        self.paths.resolve(position as u32)
    }

    /// The files that `import` in the file `from` brings in; none for another project's module.
    ///
    /// A name that is itself a module gives its own file. A Go package, a C# namespace and a Java
    /// package taken whole give all of their files.
    pub fn resolve(&self, from: &str, import: &Import) -> Vec<usize> {
        let names = import.names.iter().map(|name| Some(name.name.as_str()));
        let whole = (import.names.is_empty() || import.wildcard).then_some(None);
        let files =
            names.chain(whole).flat_map(|name| self.resolve_name(from, &import.module, name));
        sorted(files.filter(|&file| self.path(file) != from).collect())
    }

    /// The files that define a name such as `org.acme.Parser$Token`, `app.models.User.save` or
    /// `text::Lexer`: those whose module is named by the longest leading part of it.
    ///
    /// Of a name with several parts, at least two must match, or a file's whole path.
    pub fn qualified_name(&self, name: &str) -> Vec<usize> {
        let name = name.split(['$', '(', '<']).next().unwrap_or(name);
        let parts = parts_of(name, &['.', ':', '#', '/']);
        let files = longest_prefix(&parts, 1, |module| {
            let is_enough = |&file: &usize| {
                let path = self.path(file);
                Language::of_path(path).is_some()
                    && (parts.len() == 1 || module.contains('/') || module_of(path) == module)
            };
            self.modules_ending(module).filter(is_enough).collect()
        });
        sorted(files)
    }

    /// The files that share the most trailing parts with a path from elsewhere, and at least its name.
    pub fn path_suffix(&self, path: &str) -> Vec<usize> {
        let path = path.replace('\\', "/");
        let shared = |file: usize| {
            let pairs = self.path(file).rsplit('/').zip(path.rsplit('/'));
            let parts = pairs.take_while(|(ours, theirs)| ours == theirs).count();
            (parts > 0).then(|| (parts, has_suffix(&path, self.path(file))))
        };
        let named = self.by_module.get(split(module_of(&path)).1);
        sorted(best_by(named.filter(|&file| shared(file).is_some()), shared))
    }

    fn find(&self, path: &str) -> Option<usize> {
        self.paths.get(path).map(|position| position as usize)
    }

    /// The files whose module's path ends with `module`.
    fn modules_ending(&self, module: &str) -> impl Iterator<Item = usize> {
        let named = self.by_module.get(split(module).1);
        named.filter(move |&file| has_suffix(module_of(self.path(file)), module))
    }

    /// Those of `files` that share the most leading folders with `from`.
    fn nearest(&self, from: &str, files: impl Iterator<Item = usize>) -> Vec<usize> {
        best_by(files, |file| {
            let pairs = split(self.path(file)).0.split('/').zip(split(from).0.split('/'));
            pairs.take_while(|(theirs, ours)| theirs == ours).count()
        })
    }
}

/// Positions sorted by the hash of a name. Callers check each match against the path.
#[derive(Clone, Debug)]
struct NameIndex(Vec<(u32, u32)>);

impl NameIndex {
    fn new(paths: &Interner, name_of: impl Fn(&str) -> Option<&str>) -> Self {
        let named = paths.iter().zip(0..).filter_map(|(path, at)| Some((hash(name_of(path)?), at)));
        let mut entries: Vec<_> = named.collect();
        entries.sort_unstable();
        Self(entries)
    }

    fn get(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        let wanted = hash(name);
        let from = &self.0[self.0.partition_point(|&(hash, _)| hash < wanted)..];
        from.iter().take_while(move |&&(hash, _)| hash == wanted).map(|&(_, at)| at as usize)
    }
}

fn hash(name: &str) -> u32 {
    xxh3_64(name.as_bytes()) as u32
}

/// A path without its extension, and without the name of a file that stands for its folder.
fn module_of(path: &str) -> &str {
    let (folder, name) = split(path);
    match name {
        "__init__.py" | "__init__.pyi" | "mod.rs" => folder,
        "lib.rs" => folder.strip_suffix("/src").unwrap_or(folder),
        _ => &path[..path.len() - name.rfind('.').map_or(0, |dot| name.len() - dot)],
    }
}

fn last_word(folder: &str) -> &str {
    folder.rsplit(['/', '.']).next().unwrap_or(folder)
}

fn parts_of<'a>(name: &'a str, separators: &[char]) -> Vec<&'a str> {
    name.split(separators).filter(|part| !part.is_empty()).take(MAX_NAME_PARTS).collect()
}

/// What `find` gives for the most leading `parts`, joined by slashes, that it gives anything for.
fn longest_prefix(
    parts: &[&str],
    at_least: usize,
    find: impl Fn(&str) -> Vec<usize>,
) -> Vec<usize> {
    let found = (at_least..=parts.len()).rev().map(|length| find(&parts[..length].join("/")));
    found.into_iter().find(|files| !files.is_empty()).unwrap_or_default()
}

/// All the files with the highest score.
fn best_by<S: Ord>(files: impl Iterator<Item = usize>, score: impl Fn(usize) -> S) -> Vec<usize> {
    let scored: Vec<(S, usize)> = files.map(|file| (score(file), file)).collect();
    let best = scored.iter().map(|(score, _)| score).max();
    scored.iter().filter(|(score, _)| Some(score) == best).map(|&(_, file)| file).collect()
}

fn sorted(mut files: Vec<usize>) -> Vec<usize> {
    files.sort_unstable();
    files.dedup();
    files
}
