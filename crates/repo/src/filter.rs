use bugsift_core::{Error, Result};
use gix::glob::Pattern;
use gix::glob::pattern::Case;
use gix::glob::wildmatch::Mode;

/// Which files to list, as gitignore-style globs. The default admits every file.
///
/// `*.py` matches at any depth, `src/*.py` from the root, `docs/` a folder and all below it, and
/// `!` takes back an earlier glob. Exclusion wins over inclusion.
///
/// ```
/// let filter = bugsift_repo::Filter::new(["*.py"], ["tests/"])?;
/// assert!(filter.admits("app/models.py"));
/// assert!(!filter.admits("app/tests/test_models.py"));
/// # Ok::<(), bugsift_repo::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Filter {
    include: Globs,
    exclude: Globs,
}

impl Filter {
    /// Admits the files that match `include` (all, if it is empty) and do not match `exclude`.
    pub fn new(
        include: impl IntoIterator<Item = impl AsRef<str>>,
        exclude: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        Ok(Self { include: Globs::new(include)?, exclude: Globs::new(exclude)? })
    }

    /// Admits the files that match `include`.
    pub fn including(include: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        Self::new(include, [""; 0])
    }

    /// Whether the file at `path` is admitted.
    pub fn admits(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let included = folders.try_fold(self.at_root(), |above, folder| self.enter(folder, above));
        included.is_some_and(|included| self.admits_in(path, included))
    }

    /// Whether files are included when no glob speaks of them.
    pub(crate) fn at_root(&self) -> bool {
        self.include.0.iter().all(Pattern::is_negative)
    }

    /// The same for the files in `folder`, given it for the parent; `None` if it is excluded.
    pub(crate) fn enter(&self, folder: &str, included: bool) -> Option<bool> {
        let excluded = self.exclude.verdict(folder, true, Case::Sensitive) == Some(true);
        (!excluded).then(|| self.include.verdict(folder, true, Case::Sensitive).unwrap_or(included))
    }

    pub(crate) fn admits_in(&self, path: &str, included: bool) -> bool {
        self.include.verdict(path, false, Case::Sensitive).unwrap_or(included)
            && self.exclude.verdict(path, false, Case::Sensitive) != Some(true)
    }
}

/// A list of gitignore patterns, of which the last to match decides.
#[derive(Clone, Debug, Default)]
pub(crate) struct Globs(Vec<Pattern>);

impl Globs {
    fn new(globs: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let parse = |glob: &str| {
            let anchored = glob.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            Pattern::from_bytes(anchored.unwrap_or(glob).as_bytes())
                .ok_or_else(|| Error::parameter("glob", format!("`{glob}` has no pattern in it")))
        };
        globs.into_iter().map(|glob| parse(glob.as_ref())).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn from_ignore_file(text: &[u8]) -> Self {
        Self(gix::ignore::parse(text, false).map(|(pattern, ..)| pattern).collect())
    }

    /// Whether the last pattern to match is a plain one or a negation; `None` if none matches.
    pub(crate) fn verdict(&self, path: &str, is_folder: bool, case: Case) -> Option<bool> {
        let last = self.0.iter().rfind(|pattern| {
            let name_start = path.rfind('/').map(|slash| slash + 1);
            let mode = Mode::NO_MATCH_SLASH_LITERAL;
            pattern.matches_repo_relative_path(path.into(), name_start, Some(is_folder), case, mode)
        });
        last.map(|pattern| !pattern.is_negative())
    }
}
