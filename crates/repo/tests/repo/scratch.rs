use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use bugsift_repo::{Filter, History, Id, Progress, Repository, StatCache, Tree};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

/// The time of the first commit. Each later one is an hour on.
pub(crate) const START: i64 = 1_600_000_000;
pub(crate) const HOUR: i64 = 3600;

/// A temporary folder with a clock of its own, so that commit ids repeat from run to run.
pub(crate) struct Scratch {
    folder: TempDir,
    pub(crate) now: Cell<i64>,
}

impl Scratch {
    pub(crate) fn plain() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), now: Cell::new(START) }
    }

    pub(crate) fn new() -> Self {
        let scratch = Self::plain();
        scratch.git(&["init", "-b", "main"]);
        scratch
    }

    pub(crate) fn cloned(&self, options: &[&str]) -> Self {
        let clone = Self::plain();
        self.git(&["config", "uploadpack.allowFilter", "true"]);
        clone.git(
            &[&["clone", "--no-local"], options, &[self.root().to_str().unwrap(), "."]].concat(),
        );
        clone
    }

    pub(crate) fn root(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let date = format!("{} +0000", self.now.get());
        let output = Command::new("git")
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.org"])
            .args(["-c", "protocol.file.allow=always", "-c", "maintenance.auto=false"])
            .args(arguments)
            .current_dir(self.root())
            .envs([("GIT_AUTHOR_DATE", &date), ("GIT_COMMITTER_DATE", &date)])
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", self.path("no-such-config"))
            .output()
            .expect("these tests need git");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub(crate) fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// Writes `files`, and commits them with whatever else has changed.
    pub(crate) fn commit(&self, message: &str, files: &[(&str, &str)]) -> Id {
        files.iter().for_each(|(path, content)| self.write(path, content));
        self.git(&["add", "--all"]);
        self.advance(&["commit", "--allow-empty", "-m", message])
    }

    pub(crate) fn merge(&self, branch: &str, message: &str) -> Id {
        self.advance(&["merge", "--no-ff", "-m", message, branch])
    }

    /// Runs a command that makes a commit.
    pub(crate) fn advance(&self, arguments: &[&str]) -> Id {
        self.git(arguments);
        self.now.set(self.now.get() + HOUR);
        self.head()
    }

    pub(crate) fn head(&self) -> Id {
        self.git(&["rev-parse", "HEAD"]).parse().unwrap()
    }

    pub(crate) fn open(&self) -> Repository {
        Repository::open(self.root()).unwrap()
    }

    pub(crate) fn history(&self) -> History {
        History::read(&self.open(), &[self.head()], &Progress::default()).unwrap()
    }
}

pub(crate) fn on_disk(repository: &Repository) -> Tree {
    repository.working_tree(&Filter::default(), &mut StatCache::default()).unwrap()
}

pub(crate) fn at_head(repository: &Repository) -> Tree {
    repository.tree_at(repository.resolve("HEAD").unwrap(), &Filter::default()).unwrap()
}

pub(crate) fn paths(tree: &Tree) -> Vec<&str> {
    tree.paths().collect()
}

pub(crate) fn keys(tree: &Tree) -> Vec<(&str, Id)> {
    tree.files.iter().map(|file| (&*file.path, file.key)).collect()
}

/// Twenty lines that no other `name` shares.
pub(crate) fn lines(name: &str) -> String {
    (0..20).map(|line| format!("{name} line {line}\n")).collect()
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
