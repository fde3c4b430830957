//! Stored files come back whole or not at all.

use std::path::Path;

use bugsift_core::stored::{Format, Reader, StringTable, Writer, write_atomically};
use bugsift_core::{Error, Result};
use bugsift_testkit::assert_damage_is_caught;

const FORMAT: Format = Format { name: "sample", tag: *b"TEST", version: 2 };

fn save(path: &Path, format: Format) -> Result<()> {
    let mut writer = Writer::create(path, format)?;
    writer.value("name", "sample")?;
    writer.array("numbers", &[1u32, 2, 3])?;
    StringTable::new(["a", "b", "a"].into_iter().collect())?.write(&mut writer, "words")?;
    writer.commit()
}

fn check(path: &Path) -> Result<()> {
    let reader = Reader::open(path, FORMAT)?;
    assert_eq!(reader.value::<String>("name")?, "sample");
    assert_eq!(reader.array::<u32>("numbers")?.all()?, [1, 2, 3]);
    let words = StringTable::read(&reader, "words")?;
    assert_eq!([words.find("a")?, words.find("b")?, words.find("c")?], [Some(2), Some(1), None]);
    Ok(())
}

#[test]
fn every_truncation_fails_and_no_bit_flip_changes_an_answer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    save(&path, FORMAT).unwrap();
    assert_damage_is_caught(&path, usize::MAX, || check(&path));
}

#[test]
fn another_kind_and_a_newer_version_are_told_apart() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    save(&path, Format { version: 3, ..FORMAT }).unwrap();
    assert!(matches!(check(&path), Err(Error::NewerVersion { found: 3, supported: 2, .. })));
    save(&path, Format { tag: *b"ELSE", ..FORMAT }).unwrap();
    assert!(matches!(check(&path), Err(Error::WrongFormat { .. })));
}

#[test]
fn an_unfinished_write_leaves_the_earlier_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    save(&path, FORMAT).unwrap();
    let mut killed = Writer::create(&path, FORMAT).unwrap();
    killed.array("numbers", &vec![0u8; 1 << 16]).unwrap();
    std::mem::forget(killed);
    assert!(write_atomically(&path, |_| Err(std::io::ErrorKind::StorageFull.into())).is_err());
    check(&path).unwrap();
}
