//! Training text.

use std::fs;

use bugsift_reports::{Corpus, Format, Passage};

use super::*;

fn texts(corpus: &Corpus) -> Vec<String> {
    let mut texts = Vec::new();
    let visit = |text: &str| {
        texts.push(text.to_owned());
        Ok(())
    };
    corpus.for_each_text(visit).unwrap();
    texts
}

#[test]
fn a_folder_of_anything_reads_the_same_every_time() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, content: &[u8]| fs::write(folder.path().join(name), content).unwrap();
    fs::create_dir(folder.path().join("c")).unwrap();
    write("a.txt.gz", &gzip(b"the keys are id, title, body\r\n\r\ntwo"));
    write("b.csv", b"title,tags,created\nthree,rust,01/02/2024\n");
    write("c/Users.xml", b"<users/>");
    write("c/logo.png", &[0; 16]);
    write("c/posts", br#"<posts><row Id="2" PostTypeId="2" ParentId="1" Body="four"/></posts>"#);
    write(".hidden", b"never");
    let corpus = Corpus::open([folder.path()]).unwrap();
    for _ in 0..2 {
        assert_eq!(texts(&corpus), ["the keys are id, title, body", "two", "three", "four"]);
    }
    let passages: Vec<_> = corpus.passages().map(Result::unwrap).collect();
    assert!(matches!(passages[1], Passage::Line(_)));
    assert_eq!(passages[2].tags(), ["rust"]);
    let warnings = corpus.for_each_text(|_| Ok(())).unwrap().warnings;
    assert_eq!(warnings.iter().filter(|warning| warning.contains("skipped")).count(), 2);

    let named = Corpus::open([folder.path().join("c/logo.png")]).unwrap();
    assert!(named.for_each_text(|_| Ok(())).is_err());
    let lines = ReadOptions::new().format(Format::Text).corpus([folder.path().join("b.csv")]);
    assert_eq!(texts(&lines.unwrap())[0], "title,tags,created");
}

#[test]
fn long_files_and_long_lines_lose_no_word() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for separator in ["\n", " "] {
        let words: Vec<_> = (0..60_000).map(|n| format!("wörd{n}")).collect();
        fs::write(file.path(), words.join(separator)).unwrap();
        let corpus = ReadOptions::new().max_record_bytes(1000).corpus([file.path()]).unwrap();
        assert!(texts(&corpus).iter().flat_map(|text| text.split_whitespace()).eq(&words));
    }
}

#[cfg(unix)]
#[test]
fn a_second_pass_over_a_pipe_is_an_error() {
    use std::os::fd::AsRawFd;

    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, b"one\n").unwrap();
    drop(writer);
    let corpus = Corpus::open([format!("/dev/fd/{}", reader.as_raw_fd())]).unwrap();
    assert_eq!(texts(&corpus), ["one"]);
    assert!(corpus.for_each_text(|_| Ok(())).unwrap_err().to_string().contains("second time"));
}
