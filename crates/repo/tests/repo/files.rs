use std::fs;
use std::time::Duration;

use bugsift_repo::{Filter, Id, Progress, Repository, Skip, StatCache, Tree};

use crate::scratch::{Scratch, at_head, keys, on_disk, paths};

fn contents(repository: &Repository, tree: &Tree) -> Vec<Result<String, Skip>> {
    repository.read_each(&tree.files, &Progress::default(), |_, text| text.to_owned()).unwrap()
}

fn texts(repository: &Repository, tree: &Tree) -> Vec<String> {
    contents(repository, tree).into_iter().map(Result::unwrap).collect()
}

#[test]
fn a_checkout_its_revision_and_a_bare_clone_agree() {
    for format in ["sha1", "sha256"] {
        let scratch = Scratch::plain();
        scratch.git(&["init", "--object-format", format]);
        scratch.commit("Start", &[("a.b", "1"), ("a/b", "2"), ("a0", "3"), ("é/ü.py", "4")]);
        let (repository, bare) = (scratch.open(), scratch.cloned(&["--bare"]));
        let tree = on_disk(&repository);
        assert_eq!(paths(&tree), ["a.b", "a/b", "a0", "é/ü.py"]);
        assert_eq!(tree.files[1].key.to_string(), scratch.git(&["rev-parse", "HEAD:a/b"]));
        assert_eq!(keys(&tree), keys(&at_head(&repository)));
        assert_eq!(keys(&tree), keys(&on_disk(&bare.open())));
        assert_eq!(texts(&bare.open(), &on_disk(&bare.open())), ["1", "2", "3", "4"]);
        assert_eq!(scratch.history().commit(0).changes().len(), 4);
        assert!(Repository::open(scratch.path(".git")).unwrap().is_bare());
    }
}

#[test]
fn ignore_rules_are_obeyed_but_a_tracked_file_counts() {
    let scratch = Scratch::new();
    scratch.commit("Start", &[("build/kept.c", ""), ("kept.log", ""), ("gone.c", "")]);
    scratch.write(".gitignore", "build/\n*.log\n/top.txt\n");
    scratch.write("src/.gitignore", "!wanted.log\ngen\n");
    scratch.write(".git/info/exclude", "*.mine\n");
    scratch.remove("gone.c");
    for path in [
        "build/new.c",
        "new.log",
        "top.txt",
        "src/top.txt",
        "src/wanted.log",
        "src/gen/a",
        "a.mine",
    ] {
        scratch.write(path, "");
    }
    scratch.git(&["init", "unrelated"]);
    scratch.write("unrelated/clone.c", "");
    let expected = [
        ".gitignore",
        "build/kept.c",
        "kept.log",
        "src/.gitignore",
        "src/top.txt",
        "src/wanted.log",
    ];
    assert_eq!(paths(&on_disk(&scratch.open())), expected);
    assert_eq!(paths(&on_disk(&Repository::open(scratch.path("build")).unwrap())), ["kept.c"]);
    assert_eq!(paths(&on_disk(&Repository::open(scratch.path("src/gen")).unwrap())), ["a"]);
}

#[test]
fn globs_follow_gitignore_on_disk_and_in_revisions() {
    let scratch = Scratch::new();
    let all = ["a.py", "docs/c.md", "src/b.py", "src/deep/d.py", "src/tests/t.py"];
    let head = scratch.commit("Start", &all.map(|path| (path, "")));
    let cases: [(&[&str], &[&str], &[&str]); 5] = [
        (&["*.py"], &["tests/"], &["a.py", "src/b.py", "src/deep/d.py"]),
        (&["./src/*.py"], &[], &["src/b.py"]),
        (&["src", "!deep"], &[], &["src/b.py", "src/tests/t.py"]),
        (&[], &["*.py", "!a.py"], &["a.py", "docs/c.md"]),
        (&["src/**/d.py", "docs/"], &[], &["docs/c.md", "src/deep/d.py"]),
    ];
    for (include, exclude, expected) in cases {
        let (filter, repository) = (Filter::new(include, exclude).unwrap(), scratch.open());
        assert_eq!(paths(&repository.tree_at(head, &filter).unwrap()), expected);
        assert_eq!(
            paths(&repository.working_tree(&filter, &mut StatCache::default()).unwrap()),
            expected
        );
        assert_eq!(
            all.into_iter().filter(|path| filter.admits(path)).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn no_cache_hides_an_edit() {
    let (git, plain) = (Scratch::new(), Scratch::plain());
    git.commit("Start", &[("src/tracked", "old")]);
    plain.write("src/tracked", "old");
    for scratch in [&git, &plain] {
        scratch.write("src/untracked", "old");
        scratch.write("other/doomed", "old");
    }
    // Only what is older than the file system's tick is cached.
    std::thread::sleep(Duration::from_millis(2100));
    git.git(&["status"]);
    for scratch in [&git, &plain] {
        let (repository, mut cache) = (scratch.open(), StatCache::default());
        let mut list = || {
            let tree = repository.working_tree(&Filter::default(), &mut cache).unwrap();
            (tree, cache.has_changed())
        };
        let (before, learned) = list();
        assert!(learned && !list().1);
        scratch.remove("other/doomed");
        scratch.write("other/new", "new");
        for content in ["abc", "def"] {
            for path in ["src/tracked", "src/untracked"] {
                let modified = scratch.path(path).metadata().unwrap().modified().unwrap();
                scratch.write(path, content);
                if cfg!(unix) {
                    fs::File::open(scratch.path(path)).unwrap().set_modified(modified).unwrap();
                }
            }
            let (new, key) = (Id::of_content(b"new"), Id::of_content(content.as_bytes()));
            assert_eq!(
                keys(&list().0),
                [("other/new", new), ("src/tracked", key), ("src/untracked", key)]
            );
        }
        assert_eq!(contents(&repository, &before), vec![Err(Skip::Changed); 3]);
    }
}

#[test]
fn binary_oversized_and_missing_files_are_skipped() {
    let scratch = Scratch::new();
    scratch.write("latin1", b"caf\xe9");
    scratch
        .commit("Start", &[("big", "0123456789ab"), ("binary", "a\0b"), ("dos", "\u{feff}a\r\nb")]);
    let repository = scratch.open().with_max_file_bytes(10);
    let expected =
        [Err(Skip::Oversized), Err(Skip::Binary), Ok("a\nb".into()), Ok("caf\u{fffd}".into())];
    assert_eq!(contents(&repository, &at_head(&repository)), expected);
    assert_eq!(contents(&repository, &on_disk(&repository)), expected[1..]);
    assert_eq!(on_disk(&repository).skipped.oversized, 1);

    let partial = scratch.cloned(&["--bare", "--filter=blob:none"]);
    assert_eq!(contents(&partial.open(), &at_head(&partial.open())), vec![Err(Skip::Missing); 4]);
    let treeless = scratch.cloned(&["--bare", "--filter=tree:0"]);
    assert_eq!(at_head(&treeless.open()).skipped.missing, 1);
    assert!(treeless.history().commit(0).is_incomplete());
}

#[cfg(unix)]
#[test]
fn links_are_not_followed() {
    let (scratch, outside) = (Scratch::new(), Scratch::plain());
    outside.write("file", "outside");
    std::os::unix::fs::symlink(outside.path("file"), scratch.path("link")).unwrap();
    scratch.commit("Start", &[("folder/file", "inside"), ("real", "")]);
    assert_eq!(at_head(&scratch.open()).skipped.links, 1);
    fs::remove_dir_all(scratch.path("folder")).unwrap();
    std::os::unix::fs::symlink(outside.root(), scratch.path("folder")).unwrap();
    let tree = on_disk(&scratch.open());
    assert_eq!((paths(&tree), tree.skipped.links), (vec!["real"], 2));
}

#[cfg(unix)]
#[test]
fn filters_are_not_run_and_their_output_has_its_own_key() {
    let scratch = Scratch::new();
    scratch.git(&["config", "filter.upper.clean", "touch .git/ran; tr a-z A-Z"]);
    scratch.write("a.txt", "text");
    let long_ago = std::time::UNIX_EPOCH + Duration::from_secs(1000);
    fs::File::open(scratch.path("a.txt")).unwrap().set_modified(long_ago).unwrap();
    scratch.commit("Start", &[(".gitattributes", "*.txt filter=upper\n")]);
    scratch.remove(".git/ran");
    let index = fs::read(scratch.path(".git/index")).unwrap();
    assert_eq!(on_disk(&scratch.open()).files[1].key, Id::of_content(b"text"));
    assert_eq!(at_head(&scratch.open()).files[1].key, Id::of_content(b"TEXT"));
    assert!(!scratch.path(".git/ran").exists());
    assert_eq!(fs::read(scratch.path(".git/index")).unwrap(), index);
}

#[test]
fn worktrees_subfolders_and_submodules_work() {
    let (scratch, library, linked) = (Scratch::new(), Scratch::new(), Scratch::plain());
    library.commit("Start", &[("lib.c", "library"), (".gitignore", "*.o")]);
    scratch.commit("Start", &[("app/main.c", "main"), ("app/lib.txt", "note"), ("top", "top")]);
    scratch.git(&["submodule", "add", library.root().to_str().unwrap(), "app/lib"]);
    scratch.commit("Add the library", &[]);
    scratch.write("app/lib/lib.o", "");

    let subfolder = Repository::open(scratch.path("app")).unwrap();
    for tree in [on_disk(&subfolder), at_head(&subfolder)] {
        assert_eq!(paths(&tree), ["lib.txt", "lib/.gitignore", "lib/lib.c", "main.c"]);
        assert_eq!(texts(&subfolder, &tree), ["note", "*.o", "library", "main"]);
    }
    let submodule = Repository::open(scratch.path("app/lib")).unwrap();
    assert_eq!(submodule.head().unwrap(), Some(library.head()));
    assert_eq!(paths(&on_disk(&submodule)), [".gitignore", "lib.c"]);
    assert_eq!(at_head(&scratch.cloned(&[]).open()).skipped.missing, 1);

    scratch.git(&["worktree", "add", "--detach", linked.root().to_str().unwrap(), "HEAD~"]);
    assert_eq!(paths(&on_disk(&linked.open())), ["app/lib.txt", "app/main.c", "top"]);
    assert_eq!(linked.open().head().unwrap(), Some(scratch.open().resolve("main~").unwrap()));
}

#[test]
fn a_reused_lister_gives_what_a_new_one_does() {
    let scratch = Scratch::new();
    let first = scratch.commit("1", &[("a/x", "1"), ("b/x", "1")]);
    let second = scratch.commit("2", &[("a/x", "2"), ("c/d/x", "1")]);
    let repository = scratch.open();
    let mut lister = repository.lister(&Filter::default()).unwrap();
    for commit in [first, second, first] {
        let fresh = repository.tree_at(commit, &Filter::default()).unwrap();
        assert_eq!(keys(&lister.list(commit).unwrap()), keys(&fresh));
    }
}

#[test]
fn bad_input_is_named() {
    let (empty, plain) = (Scratch::new(), Scratch::plain());
    empty.write("a", "");
    assert_eq!(empty.open().head().unwrap(), None);
    assert_eq!(paths(&on_disk(&empty.open())), ["a"]);
    let error =
        |scratch: &Scratch, revision| scratch.open().resolve(revision).unwrap_err().to_string();
    assert!(error(&empty, "HEAD").contains("no commits yet"));
    assert!(error(&plain, "HEAD").contains("not in a git repository"));
    empty.commit("Start", &[]);
    assert!(error(&empty, "v9").contains("no revision `v9`"));
    assert!(error(&empty, "HEAD:a").contains("no revision `HEAD:a`"));
    assert!(Repository::open(empty.path("a")).unwrap_err().to_string().contains("not a folder"));
    assert!(Repository::open(empty.path("absent")).unwrap_err().to_string().contains("absent"));
    for index in ["", "DIRC", &"not an index ".repeat(9)] {
        empty.write(".git/index", index);
        let listed = empty.open().working_tree(&Filter::default(), &mut StatCache::default());
        assert!(listed.unwrap_err().to_string().contains("cannot read the repository"));
    }
}
