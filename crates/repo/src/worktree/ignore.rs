use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gix::glob::pattern::Case;

use crate::DEFAULT_MAX_FILE_BYTES;
use crate::filter::Globs;
use crate::reader::read_from_disk;

/// The ignore files that apply in a folder, innermost first. Each is read on first need.
#[derive(Clone, Default)]
pub(super) struct IgnoreRules(Option<Arc<IgnoreFile>>);

struct IgnoreFile {
    path: PathBuf,
    /// The length of the part of a path, from the repository's top, that leads to this file.
    base: usize,
    globs: OnceLock<Globs>,
    outer: IgnoreRules,
}

impl IgnoreRules {
    /// The user's and the repository's own lists, which apply everywhere in it.
    pub(super) fn of_repository(git: &gix::Repository) -> Self {
        let configured = git.config_snapshot().trusted_path("core.excludesFile").ok().flatten();
        let user =
            configured.or_else(|| gix::path::env::xdg_config("ignore", &mut gix::path::env::var));
        let own = git.common_dir().join("info").join("exclude");
        // These two may be links, unlike the files inside the tree.
        let files = user.into_iter().chain([own]).filter_map(|path| path.canonicalize().ok());
        files.fold(Self::default(), |rules, path| rules.with(path, 0))
    }

    pub(super) fn with(&self, path: PathBuf, base: usize) -> Self {
        Self(Some(Arc::new(IgnoreFile { path, base, globs: OnceLock::new(), outer: self.clone() })))
    }

    pub(super) fn ignores(&self, path: &str, is_folder: bool, case: Case) -> bool {
        let mut files = std::iter::successors(self.0.as_deref(), |file| file.outer.0.as_deref());
        let verdict = files.find_map(|file| {
            let globs = file.globs.get_or_init(|| Globs::from_ignore_file(&read_rules(&file.path)));
            globs.verdict(&path[file.base..], is_folder, case)
        });
        verdict == Some(true)
    }
}

/// The bytes of a file of rules. As in git, one that is absent, unreadable or a link has none.
pub(super) fn read_rules(path: &Path) -> Vec<u8> {
    let is_file = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
    let read = is_file.then(|| read_from_disk(path, DEFAULT_MAX_FILE_BYTES).ok()).flatten();
    read.map(|(bytes, _)| bytes).unwrap_or_default()
}
