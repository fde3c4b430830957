use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use bugsift_store::{Error, Report, Store};

use crate::{numbered, read, settings, writer};

/// A store of format 1. The reports `0` to `3` were imported; its log deletes `0` and adds `full`.
fn fixture() -> (tempfile::TempDir, Vec<PathBuf>) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/v1");
    let (folder, mut files) = (tempfile::tempdir().unwrap(), Vec::new());
    for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
        let copy = folder.path().join(entry.file_name());
        fs::write(&copy, fs::read(entry.path()).unwrap()).unwrap();
        files.push(copy);
    }
    (folder, files)
}

fn expected() -> BTreeMap<String, Report> {
    let full = r#"{"id": "full", "title": "Título", "body": "a b", "status": "open", "score": 3,
        "created": "2020-01-02T03:04:05Z", "tags": ["ui"], "fields": {"product": "editor"},
        "comments": [{"body": "me too"}], "duplicate_of": "1"}"#;
    let reports = (1..4).map(numbered).chain([serde_json::from_str(full).unwrap()]);
    reports.map(|report| (report.id.clone(), report)).collect()
}

#[test]
fn format_1_opens_whole() {
    assert_eq!(read(fixture().0).unwrap(), expected());
}

#[test]
fn truncations_and_bit_flips_give_an_error_or_the_right_answer() {
    let ((folder, files), expected) = (fixture(), expected());
    for path in files {
        let (whole, mut errors) = (fs::read(&path).unwrap(), 0);
        for place in (0..whole.len()).step_by(whole.len() / 150 + 1) {
            fs::write(&path, &whole[..place]).unwrap();
            assert!(read(&folder).is_err(), "{path:?} cut at {place}");
            let mut flipped = whole.clone();
            flipped[place] ^= 1 << (place % 8);
            fs::write(&path, flipped).unwrap();
            match read(&folder) {
                Ok(reports) => assert_eq!(reports, expected, "{path:?} flipped at {place}"),
                Err(_) => errors += 1,
            }
        }
        assert!(errors > 0, "{path:?}");
        fs::write(&path, whole).unwrap();
    }
}

#[test]
fn half_a_record_at_the_end_of_the_log_is_dropped() {
    let (folder, files) = fixture();
    let log = files.iter().find(|path| path.ends_with("log-2.bugsift")).unwrap();
    let whole = fs::read(log).unwrap();
    fs::write(log, [&whole, &whole[12..30]].concat()).unwrap();
    assert_eq!(read(&folder).unwrap(), expected());
    writer(&folder).put(&numbered(9)).unwrap();
    assert_eq!(read(&folder).unwrap().len(), expected().len() + 1);
}

#[test]
fn a_newer_format_says_so() {
    let (folder, _) = fixture();
    let path = folder.path().join("manifest.bugsift");
    let mut bytes = fs::read(&path).unwrap();
    bytes[12] = 2;
    fs::write(path, bytes).unwrap();
    assert!(matches!(read(&folder), Err(Error::NewerVersion { found: 2, .. })));
}

#[test]
fn a_store_that_lost_its_manifest_is_not_started_anew() {
    let (folder, files) = fixture();
    fs::remove_file(folder.path().join("manifest.bugsift")).unwrap();
    assert!(Store::open_for_writing(&folder, settings()).is_err());
    assert_eq!(files.iter().filter(|path| path.exists()).count(), files.len() - 1);
}

#[test]
fn a_folder_without_a_store_says_so() {
    assert!(matches!(read(tempfile::tempdir().unwrap()), Err(Error::WrongFormat { .. })));
}
