use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use bugsift_core::Timestamp;
use bugsift_store::{Error, Imported, Progress, Report, Settings, Store, Written};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{contents, numbered, read, settings, writer};

#[derive(Clone, Debug)]
enum Step {
    Put(Box<Report>),
    Delete(String),
    Import(Vec<Report>),
    Compact,
    Reopen,
}

fn step() -> impl Strategy<Value = Step> {
    let report = || {
        ("[a-f]", "[xyz ]{0,6}", prop::option::of("[a-f]")).prop_map(|(id, body, duplicate_of)| {
            Report { duplicate_of, ..Report::new(id, "title", body) }
        })
    };
    prop_oneof![
        5 => report().prop_map(|report| Step::Put(report.into())),
        2 => "[a-f]".prop_map(Step::Delete),
        2 => prop::collection::vec(report(), 0..5).prop_map(Step::Import),
        1 => Just(Step::Compact),
        1 => Just(Step::Reopen),
    ]
}

fn files(folder: impl AsRef<Path>) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    // Windows lets nobody read a locked file.
    let paths = paths.filter(|path| !path.ends_with("lock.bugsift"));
    paths.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_writer_and_readers_agree_with_a_map(steps in prop::collection::vec(step(), 1..16)) {
        let folder = tempfile::tempdir().unwrap();
        let (mut store, mut model) = (writer(&folder), BTreeMap::new());
        for step in steps {
            let (reader, before) = (Store::open(&folder, settings())?, files(&folder));
            match step {
                Step::Put(report) => {
                    let expected = match model.insert(report.id.clone(), (*report).clone()) {
                        None => Written::Added,
                        Some(old) if old == *report => Written::Unchanged,
                        Some(_) => Written::Replaced,
                    };
                    prop_assert_eq!(store.put(&report)?, expected);
                }
                Step::Delete(id) => prop_assert_eq!(store.delete(&id)?, model.remove(&id).is_some()),
                Step::Import(reports) => {
                    model.extend(reports.iter().map(|report| (report.id.clone(), report.clone())));
                    store.import(reports.into_iter().map(Ok), &Progress::default())?;
                }
                Step::Compact => store.compact(&Progress::default())?,
                Step::Reopen => {
                    drop(store);
                    store = writer(&folder);
                }
            }
            prop_assert_eq!(&contents(&store.view())?, &model);
            prop_assert_eq!(&read(&folder)?, &model);
            prop_assert_eq!(reader.is_current(), files(&folder) == before);
        }
    }

    #[test]
    fn the_order_is_that_of_a_stable_sort(
        writes in prop::collection::vec((0..24, prop::option::of(0..6i64)), 0..40),
    ) {
        let (store, mut live) = (Store::in_memory(settings())?, Vec::<Report>::new());
        for (id, second) in writes {
            let created = second.map(|second| Timestamp::from_second(second).unwrap());
            let report = Report { created, ..Report::new(format!("{id}"), "title", "") };
            if store.put(&report)? != Written::Unchanged {
                live.retain(|other| other.id != report.id);
                live.push(report);
            }
        }
        let mut latest = None;
        let mut expected = Vec::from_iter(live.iter().map(|report| {
            latest = latest.max(report.created);
            (report.created.or(latest), &*report.id)
        }));
        expected.sort_by_key(|&(time, _)| time);
        let view = store.view();
        prop_assert_eq!(view.snapshot()?.ids()?, Vec::from_iter(expected.iter().map(|it| it.1)));
    }
}

#[test]
fn importing_again_changes_only_what_differs() {
    let store = Store::in_memory(settings()).unwrap();
    let import =
        |reports: Vec<Report>| store.import(reports.into_iter().map(Ok), &Progress::default());
    import((0..3).map(numbered).collect()).unwrap();
    let again = import(vec![numbered(0), Report::new("1", "edited", ""), numbered(7)]).unwrap();
    assert_eq!(again, Imported { added: 1, replaced: 1, unchanged: 1 });
    assert_eq!(store.view().index().documents_added(), 5);
}

#[test]
fn a_failed_or_cancelled_import_adds_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let store = writer(&folder);
    store.put(&numbered(0)).unwrap();
    let broken = [Ok(numbered(1)), Ok(Report::new("", "no id", ""))];
    assert!(store.import(broken, &Progress::default()).unwrap_err().to_string().contains("no id"));
    let at_the_end = Progress::new(|step| match step.done {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    assert!(matches!(store.import([Ok(numbered(1))], &at_the_end), Err(Error::Cancelled)));
    store.put(&numbered(2)).unwrap();
    assert_eq!(Vec::from_iter(read(&folder).unwrap().into_keys()), ["0", "2"]);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 3, "a lock, a manifest and a log");
}

#[test]
fn reports_stand_in_the_order_of_their_dates() {
    let store = Store::in_memory(settings()).unwrap();
    for (id, year) in [("b", Some(2020)), ("c", None), ("a", Some(2019)), ("d", Some(2021))] {
        let created = year.map(|year| format!("{year}-01-01T00:00:00Z").parse().unwrap());
        store.put(&Report { created, ..Report::new(id, "title", "") }).unwrap();
    }
    assert_eq!(store.view().snapshot().unwrap().ids().unwrap(), ["a", "b", "c", "d"]);
}

#[test]
fn a_reader_notices_a_store_that_was_made_anew_with_the_same_sizes() {
    let [first, second] = ["heap", "disk"].map(|title| {
        let folder = tempfile::tempdir().unwrap();
        writer(&folder).import([Ok(Report::new("1", title, ""))], &Progress::default()).unwrap();
        folder
    });
    let reader = Store::open(&first, settings()).unwrap();
    assert!(reader.is_current());
    for path in files(&second).into_keys() {
        std::fs::rename(&path, first.path().join(path.file_name().unwrap())).unwrap();
    }
    assert!(!reader.is_current());
}

#[test]
fn a_second_writer_is_refused_and_a_reader_cannot_write() {
    let folder = tempfile::tempdir().unwrap();
    let first = writer(&folder);
    let refusal = Store::open_for_writing(&folder, settings()).unwrap_err();
    assert!(refusal.to_string().contains("another writer"), "{refusal}");
    first.put(&numbered(1)).unwrap();
    let reader = Store::open(&folder, Settings::default()).unwrap();
    assert_eq!(reader.view().len(), 1);
    assert!(reader.delete("1").unwrap_err().to_string().contains("only for reading"));
}

#[test]
fn a_writer_needs_the_sketcher_that_made_the_store() {
    let folder = tempfile::tempdir().unwrap();
    drop(writer(&folder));
    let refusal = Store::open_for_writing(&folder, Settings::default()).unwrap_err();
    assert!(refusal.to_string().contains("body length"), "{refusal}");
}

#[test]
fn compacting_removes_deleted_text_and_no_one_elses_files() {
    let folder = tempfile::tempdir().unwrap();
    let others =
        ["log-1", "part-1.bugsift.bak", "notes.bugsift"].map(|name| folder.path().join(name));
    others.iter().for_each(|path| std::fs::write(path, "mine").unwrap());
    let store = writer(&folder);
    store
        .import([Ok(Report::new("1", "hunter2", "")), Ok(numbered(2))], &Progress::default())
        .unwrap();
    let is_on_disk =
        || files(&folder).values().any(|file| file.windows(7).any(|bytes| bytes == b"hunter2"));
    store.delete("1").unwrap();
    assert!(is_on_disk());
    store.compact(&Progress::default()).unwrap();
    assert!(!is_on_disk() && others.iter().all(|path| path.exists()));
}

#[test]
fn readers_see_every_acknowledged_write_while_files_change() {
    const WRITES: usize = 800;
    let folder = tempfile::tempdir().unwrap();
    let (store, acknowledged) = (writer(&folder), AtomicUsize::new(0));
    std::thread::scope(|scope| {
        let writing = scope.spawn(|| {
            for number in 0..WRITES {
                store.put(&numbered(number)).unwrap();
                acknowledged.store(number + 1, Ordering::SeqCst);
            }
        });
        while !writing.is_finished() {
            let least = acknowledged.load(Ordering::SeqCst);
            assert!(store.view().len() >= least);
            assert!(Store::open(&folder, settings()).unwrap().view().len() >= least);
        }
    });
    assert_eq!(read(&folder).unwrap().len(), WRITES);
    assert!(std::fs::read_dir(&folder).unwrap().count() <= 5, "old files are cleared away");
}
