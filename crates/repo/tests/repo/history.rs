use std::ops::ControlFlow;

use bugsift_repo::{Error, History, Hunk, Id, Progress, Repository, Status, Timestamp, Update};
use proptest::prelude::*;

use crate::scratch::{HOUR, START, Scratch, lines, seeded};

fn changes(history: &History, commit: Id) -> Vec<String> {
    let changes = history.find(commit).unwrap().changes();
    let described = changes.map(|change| match change.status() {
        Status::Renamed => format!("{} -> {}", change.old_path().unwrap(), change.path()),
        status => format!("{status:?} {}", change.path()),
    });
    described.collect()
}

/// Each commit's message and files, newest first.
pub(crate) fn ancestry(history: &History, tip: Id, before: Option<i64>) -> Vec<String> {
    let before = before.map(|seconds| Timestamp::from_second(seconds).unwrap());
    let ancestry = history.ancestry(tip, before).unwrap();
    let described = ancestry.iter().map(|(number, files)| {
        let files: Vec<&str> = files.iter().map(|&file| history.path(file)).collect();
        format!("{}: {}", history.commit(number).message().unwrap(), files.join(" "))
    });
    described.collect()
}

#[test]
fn renames_are_found_with_and_without_edits() {
    let scratch = Scratch::new();
    let old =
        ["exact.c", "edited.c", "x/same.c", "x/namesake.c", "gone.c", "m/1.c", "m/2.c", "m/3.c"];
    old.iter().for_each(|path| scratch.write(path, lines(path)));
    scratch.commit("Start", &[("x/__init__.py", "")]);
    old.iter().for_each(|path| scratch.remove(path));
    scratch.remove("x/__init__.py");
    scratch.write("copy.c", lines("exact.c"));
    scratch.write("reworked.c", lines("edited.c") + "more\n");
    scratch.write("y/same.c", lines("x/same.c") + "more\n");
    let moved =
        [("n/1.c", "a"), ("n/2.c", "b"), ("n/3.c", "c"), ("z/namesake.c", "d"), ("z/empty.py", "")];
    let tip = scratch.commit("Move", &moved);
    let expected = [
        "exact.c -> copy.c",
        "Deleted gone.c",
        "m/1.c -> n/1.c",
        "m/2.c -> n/2.c",
        "m/3.c -> n/3.c",
        "edited.c -> reworked.c",
        "Deleted x/__init__.py",
        "Deleted x/namesake.c",
        "x/same.c -> y/same.c",
        "Added z/empty.py",
        "Added z/namesake.c",
    ];
    assert_eq!(changes(&scratch.history(), tip), expected);
}

#[test]
fn ancestry_uses_the_names_at_its_tip_and_nothing_later() {
    let scratch = Scratch::new();
    let first = scratch.commit("add", &[("a", &lines("a"))]);
    scratch.git(&["branch", "side"]);
    scratch.git(&["mv", "a", "b"]);
    scratch.commit("rename", &[]);
    scratch.git(&["checkout", "side"]);
    let side = scratch.commit("edit on a branch", &[("a", &(lines("a") + "more\n"))]);
    scratch.git(&["checkout", "main"]);
    let merge = scratch.merge("side", "merge");
    let tip = scratch.commit("reuse the name", &[("a", "unrelated")]);

    let history = scratch.history();
    let expected = ["reuse the name: a", "merge: ", "edit on a branch: b", "rename: b", "add: b"];
    assert_eq!(ancestry(&history, tip, None), expected);
    assert_eq!(ancestry(&history, tip, Some(START + HOUR)), ["add: a"]);
    assert_eq!(ancestry(&history, side, None), ["edit on a branch: a", "add: a"]);
    assert!(history.find(merge).unwrap().is_merge());

    let mut grown = History::default();
    for (tip, added) in [(first, 1), (side, 1), (tip, 3), (merge, 0)] {
        let update = grown.update(&scratch.open(), &[tip], &Progress::default()).unwrap();
        assert_eq!(update, Update { added, rebuilt: false });
        assert_eq!(ancestry(&grown, tip, None), ancestry(&history, tip, None));
    }
}

#[test]
fn a_child_follows_its_parent_whatever_the_clocks_said() {
    let scratch = Scratch::new();
    scratch.commit("parent", &[("a", "1")]);
    scratch.now.set(START - HOUR);
    let tip = scratch.commit("child", &[("a", "2")]);
    assert_eq!(ancestry(&scratch.history(), tip, None), ["child: a", "parent: a"]);
}

#[test]
fn a_shallow_clone_starts_with_a_commit_that_changes_nothing() {
    let scratch = Scratch::new();
    let tip = ["a", "b", "c"].map(|name| scratch.commit(name, &[(name, name)]))[2];
    let clone = scratch.cloned(&["--depth=2"]);
    let (repository, mut history) = (clone.open(), clone.history());
    assert!(repository.is_shallow() && history.commit(0).is_boundary());
    assert_eq!(ancestry(&history, tip, None), ["c: c", "b: "]);
    assert!(repository.resolve("HEAD~2").unwrap_err().to_string().contains("shallow"));

    clone.git(&["fetch", "--unshallow"]);
    assert!(history.update(&repository, &[tip], &Progress::default()).unwrap().rebuilt);
    assert_eq!(ancestry(&history, tip, None), ["c: c", "b: b", "a: a"]);
}

#[test]
fn a_subfolder_sees_only_its_own_files() {
    let scratch = Scratch::new();
    scratch.commit("before", &[("top", "1")]);
    let tip = scratch.commit("both", &[("top", "2"), ("app/src/a", "1")]);
    let subfolder = Repository::open(scratch.path("app")).unwrap();
    let mut history = scratch.history();
    assert!(history.update(&subfolder, &[tip], &Progress::default()).unwrap().rebuilt);
    assert_eq!(ancestry(&history, tip, None), ["both: src/a", "before: "]);
}

#[test]
fn changed_lines_are_worked_out_on_demand() {
    let scratch = Scratch::new();
    scratch.commit("Start", &[("a", "1\n2\n3\n4\n")]);
    scratch.commit("Edit", &[("a", "1\ntwo\n3\n4\n5\n")]);
    let history = scratch.history();
    let change = history.commit(1).changes().next().unwrap();
    let hunks = change.lines(&mut scratch.open().reader()).unwrap().unwrap();
    assert_eq!(hunks, [Hunk { old: 2..3, new: 2..3 }, Hunk { old: 5..5, new: 5..6 }]);
}

#[test]
fn a_cancelled_update_changes_nothing() {
    let scratch = Scratch::new();
    scratch.commit("1", &[]);
    let mut history = scratch.history();
    let (tip, cancel) = (scratch.commit("2", &[]), Progress::new(|_| ControlFlow::Break(())));
    assert!(matches!(history.update(&scratch.open(), &[tip], &cancel), Err(Error::Cancelled)));
    assert_eq!(history.len(), 1);
}

proptest! {
    #![proptest_config(seeded(6))]

    /// The names sort around `/`, and turn from files into folders and back.
    #[test]
    fn changes_are_those_that_git_reports(
        trees in prop::collection::vec(prop::collection::btree_map("(a|a[.0-])(/(a|a[.0-])){0,2}", 0..3u8, 0..12), 2..6),
    ) {
        let scratch = Scratch::new();
        for tree in &trees {
            scratch.git(&["rm", "-r", "--quiet", "--ignore-unmatch", "."]);
            let is_folder = |path: &str| tree.keys().any(|other| other.starts_with(&format!("{path}/")));
            for (path, version) in tree.iter().filter(|(path, _)| !is_folder(path)) {
                scratch.write(path, format!("{path} {version}"));
            }
            scratch.commit("Next", &[]);
        }
        scratch.git(&["repack", "-adq"]);
        for commit in scratch.history().commits() {
            let mut ours = Vec::new();
            for change in commit.changes() {
                let (old, new) = change.blobs().unwrap();
                let line = |old: Option<Id>, new: Option<Id>, path: &str| format!("{} {} {path}", old.unwrap_or_default(), new.unwrap_or_default());
                match change.status() {
                    Status::Renamed => ours.extend([line(old, None, change.old_path().unwrap()), line(None, new, change.path())]),
                    _ => ours.push(line(old, new, change.path())),
                }
            }
            let raw = scratch.git(&["diff-tree", "-r", "--root", "--no-commit-id", &commit.id().to_string()]);
            let fields = raw.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
            let mut theirs: Vec<String> = fields.map(|f| [f[2], f[3], f[5]].join(" ")).collect();
            ours.sort();
            theirs.sort();
            prop_assert_eq!(ours, theirs);
        }
    }
}
