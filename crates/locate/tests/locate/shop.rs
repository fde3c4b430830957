//! A small project to search.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use bugsift_core::Timestamp;
use bugsift_locate::{Located, Locator, LocatorBuilder, Report};
use tempfile::TempDir;

pub(crate) const DAY: i64 = 24 * 60 * 60;

const FILES: [(&str, &str); 7] = [
    ("shop/__init__.py", "from .stock import reserve\n"),
    (
        "shop/cart.py",
        "from shop.money import round_cents\n\nclass Cart:\n    def add(self, item):\n        self.items.append(item)\n\n    \
         def total(self):\n        return round_cents(sum(item.price for item in self.items))\n",
    ),
    ("shop/money.py", "def round_cents(amount):\n    return int(amount * 100) / 100\n"),
    (
        "shop/stock.py",
        "def reserve(item, count):\n    if count > item.left:\n        \
         raise ValueError(\"warehouse cannot supply requested quantity\")\n",
    ),
    ("shop/session.py", "def renew(token):\n    token.age = 0\n    return token\n"),
    (
        "tests/test_cart.py",
        "from shop.cart import Cart\n\ndef test_total():\n    assert Cart().total() == 0\n",
    ),
    ("README.md", "A shop with a cart, a total and a warehouse.\n"),
];

pub(crate) struct Shop {
    folder: TempDir,
    now: Cell<i64>,
}

impl Shop {
    pub(crate) fn empty() -> Self {
        let shop = Self { folder: tempfile::tempdir().unwrap(), now: Cell::new(1_600_000_000) };
        fs::create_dir(shop.root()).unwrap();
        shop
    }

    pub(crate) fn plain() -> Self {
        let shop = Self::empty();
        FILES.iter().for_each(|(path, text)| shop.write(path, text));
        shop
    }

    pub(crate) fn new() -> Self {
        let shop = Self::plain();
        shop.git(&["init", "-b", "main"]);
        shop.commit("Open the shop");
        shop
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.beside("shop")
    }

    pub(crate) fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn now(&self) -> Timestamp {
        Timestamp::from_second(self.now.get()).unwrap()
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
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
            .env("GIT_CONFIG_GLOBAL", self.beside("no-settings"))
            .output()
            .expect("these tests need git");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// Commits everything, and lets five days pass.
    pub(crate) fn commit(&self, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-m", message]);
        self.now.set(self.now.get() + 5 * DAY);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Commits a small edit of `path`.
    pub(crate) fn edit(&self, path: &str, message: &str) -> String {
        self.write(path, &(fs::read_to_string(self.root().join(path)).unwrap() + "\n"));
        self.commit(message)
    }

    /// Files a report now and fixes it in `path`.
    pub(crate) fn fix(&self, id: usize, title: &str, path: &str) -> Report {
        let (created, base_commit) = (Some(self.now()), Some(self.git(&["rev-parse", "HEAD"])));
        let fix_commit = Some(self.edit(path, &format!("Fix #{id}")));
        let report = Report::new(id.to_string(), title, "");
        Report {
            created,
            fixed: created,
            base_commit,
            fix_commit,
            fixed_files: vec![path.to_owned()],
            ..report
        }
    }

    pub(crate) fn builder(&self) -> LocatorBuilder {
        Locator::builder(self.root())
    }

    pub(crate) fn cached(&self) -> LocatorBuilder {
        self.builder().cache(self.beside("cache"))
    }

    pub(crate) fn cache_files(&self) -> Vec<PathBuf> {
        let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        list(&self.beside("cache/locate")).flat_map(|folder| list(&folder)).collect()
    }
}

pub(crate) fn ask(builder: LocatorBuilder, text: &str) -> Located {
    builder.open().unwrap().explain(&Report::from_text(text), 10).unwrap()
}

pub(crate) fn first(located: &Located) -> &str {
    &located.results[0].path
}

/// All that is said for `path`.
pub(crate) fn reasons(located: &Located, path: &str) -> String {
    let suspect = located.results.iter().find(|suspect| suspect.path == path).unwrap();
    suspect.reasons.iter().map(|part| format!("{}\n", part.reason)).collect()
}
