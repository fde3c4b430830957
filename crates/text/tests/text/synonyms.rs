//! The dictionary as a file, a filter and a similarity.

use bugsift_text::{Analyzer, Neighbour, Pipeline, Synonyms, WordSimilarity};

const EDITED: &str = "\u{feff}# Ours\r\n\r\nDB , dbs:Database  # short\r\nc#: csharp\r\n\
                      dir: directory\r\ndirectory: folder\r\na1: b1\r\nb1: a1\r\n";

#[test]
fn an_edited_file_is_read_and_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("synonyms.txt");
    std::fs::write(&path, EDITED).unwrap();
    let synonyms = Synonyms::read(&path).unwrap();
    assert_eq!(synonyms.len(), 7);
    assert_eq!(synonyms.preferred("Db"), Some("database"));
    assert_eq!(synonyms.preferred("c#"), Some("csharp"));
    assert_eq!(synonyms.preferred("dirs"), Some("folder"));
    assert_eq!(synonyms.preferred("a1").unwrap(), synonyms.preferred("b1").unwrap());

    synonyms.write(&path).unwrap();
    assert!(Synonyms::read(&path).unwrap().iter().eq(synonyms.iter()));
}

#[test]
fn a_mistake_is_located() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("synonyms.txt");
    for line in ["dir folder", "dir:", ": folder", "a b: c", "dir: a, b", "db: decibel"] {
        std::fs::write(&path, format!("db: database\n{line}\n")).unwrap();
        let error = Synonyms::read(&path).unwrap_err().to_string();
        assert!(error.contains("synonyms.txt, line 2: "), "{error}");
    }
}

#[test]
fn it_serves_as_similarity_and_filter() {
    let synonyms: Synonyms = EDITED.parse().unwrap();
    assert_eq!(synonyms.similarity("dir", "Folders").unwrap(), Some(1.0));
    assert_eq!(synonyms.similarity("dir", "db").unwrap(), Some(0.0));
    assert_eq!(synonyms.similarity("dir", "heap").unwrap(), None);
    let others = [Neighbour::new("folder", 1.0), Neighbour::new("dir", 1.0)];
    assert_eq!(synonyms.neighbours("directories", 5).unwrap(), others);
    assert_eq!(Pipeline::with_synonyms(synonyms).terms("tmpDirs")[1..], ["tmp", "folder"]);
}
