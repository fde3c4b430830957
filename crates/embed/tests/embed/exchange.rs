use bugsift_embed::{Analyzer, Error, Model, Progress, Result, Trainer, VectorFormat};

use crate::{model, sentences, settings, words};

fn import(contents: &[u8], format: VectorFormat) -> Result<Model> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("vectors"), contents).unwrap();
    Model::import(folder.path().join("vectors"), format, &Progress::default())
}

fn export(model: &Model, format: VectorFormat) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    model.export(folder.path().join("vectors"), format).unwrap();
    std::fs::read(folder.path().join("vectors")).unwrap()
}

#[test]
fn every_format_keeps_words_and_numbers_exactly() {
    let model = model();
    for format in VectorFormat::ALL {
        let back = import(&export(&model, format), format).unwrap();
        assert_eq!(words(&back), words(&model));
        assert_eq!(back.input_vectors().unwrap(), model.input_vectors().unwrap());
        for other in VectorFormat::ALL.into_iter().filter(|&other| other != format) {
            assert!(import(&export(&model, format), other).is_err(), "{format} read as {other}");
        }
    }
}

#[test]
fn imported_vectors_have_no_related_view_until_trained_on() {
    let format = VectorFormat::Word2vec;
    let imported = import(&export(&model(), format), format).unwrap();
    assert!(matches!(imported.related(), Err(Error::NoOutputVectors)));
    let trained = Trainer::new(settings()).continue_from(&imported).train(sentences(50));
    assert!(trained.unwrap().related().is_ok());
}

#[test]
fn a_word_with_a_space_is_exported_under_a_free_name() {
    struct Commas;
    impl Analyzer for Commas {
        fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
            text.split(',').for_each(emit);
        }
    }
    let model = Trainer::new(settings()).analyzer(Commas).train(["a\nb,a b,a_b,,c d"]).unwrap();
    for format in VectorFormat::ALL {
        let back = import(&export(&model, format), format).unwrap();
        assert_eq!(words(&back), ["a_b_0", "a_b_1", "a_b", "c_d"]);
    }
}

#[test]
fn a_first_word_is_not_exported_as_a_byte_order_mark() {
    let model = import("2 1\n\u{feff}a 1\na 2\n".as_bytes(), VectorFormat::Text).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let exported = model.export(folder.path().join("vectors"), VectorFormat::Glove).unwrap();
    assert_eq!(exported.renamed, [("\u{feff}a".to_owned(), "_a".to_owned())]);
    for format in VectorFormat::ALL {
        let first = if format == VectorFormat::Glove { "_a" } else { "\u{feff}a" };
        assert_eq!(words(&import(&export(&model, format), format).unwrap()), [first, "a"]);
    }
}

#[test]
fn an_import_keeps_form_feeds() {
    let text = import(b"\x0c 1\n \x0ca 2\na 3\n", VectorFormat::Glove).unwrap();
    assert_eq!(words(&text), ["\x0c", "\x0ca", "a"]);
    let binary = import(b"1 1\n\x0c \0\0\0\0\n", VectorFormat::Word2vec).unwrap();
    assert_eq!(words(&binary), ["\x0c"]);
}

#[test]
fn an_import_keeps_words_apart() {
    let model =
        import("end 1 2 \r\nend\u{a0} 3 4\n. . . 5 6\n".as_bytes(), VectorFormat::Glove).unwrap();
    assert_eq!(words(&model), ["end", "end\u{a0}", ". . ."]);
    assert_eq!(model.vector("end\u{a0}").unwrap().unwrap().to_vec(), [3.0, 4.0]);
}

#[test]
fn lines_may_end_in_any_of_the_three_ways() {
    for end in ["\n", "\r\n", "\r"] {
        for (header, format) in [("2 2\n", VectorFormat::Text), ("", VectorFormat::Glove)] {
            let read =
                |rest| import(format!("{header}{rest}").replace('\n', end).as_bytes(), format);
            let model = read("a 1 2\nb 3 4\n").unwrap();
            assert_eq!(words(&model), ["a", "b"]);
            assert_eq!(model.input_vectors().unwrap().as_slice().unwrap(), [1.0, 2.0, 3.0, 4.0]);
            let place = format!("line {}:", 2 + header.lines().count());
            assert!(read("a 1 2\nb 3\n").unwrap_err().to_string().contains(&place));
        }
    }
    assert_eq!(words(&import(b"a 1\nb\rc 2\n", VectorFormat::Glove).unwrap()), ["a", "b\rc"]);
}

#[test]
fn tabs_and_runs_of_spaces_separate_fields() {
    let model = import(b"a\t1\t2\nb   3  4\n", VectorFormat::Glove).unwrap();
    assert_eq!(words(&model), ["a", "b"]);
    assert_eq!(model.input_vectors().unwrap().as_slice().unwrap(), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn renaming_keeps_the_vectors_of_repeated_and_broken_words() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"a_2 1\na 2\na 3\ncaf\xc3 4\n").unwrap();
    let mut names = Vec::new();
    let note = |name: &str| names.push(name.to_owned());
    let model =
        Model::import_renaming(&file, VectorFormat::Glove, &Progress::default(), note).unwrap();
    assert_eq!(words(&model), ["a_2", "a", "a_2_", "caf\u{fffd}_3"]);
    assert_eq!(names, words(&model)[2..]);
    assert_eq!(model.input_vectors().unwrap().as_slice().unwrap(), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_bad_file_is_refused_with_its_place() {
    use VectorFormat::{Glove, Text, Word2vec};
    let cases: [(&[u8], _, _); 13] = [
        (b"", Glove, "line 1: the file holds no vectors"),
        (b"", Text, "line 1: the file is empty"),
        (b"a 1 2\nb 1\n", Glove, "line 2: it is not a word and 2 numbers"),
        (b"a 1 2\nb 1 2 3\n", Glove, "line 2: it is not a word and 2 numbers"),
        (b"1 2\na 1 2\n", Glove, "if line 1 gives the size, the format is `text`"),
        (b"a 2e19\n", Glove, "is beyond 1e15"),
        (b"a 1\nb NaN\n", Glove, "line 2: a number is not finite"),
        (b"a 1\na 2\n", Glove, "line 2: the word \"a\" is given twice"),
        (b"a\xff 1\n", Glove, "line 1: the word \"a\u{fffd}\" is not UTF-8"),
        (b"999999999 1\na 1\n", Text, "line 3: line 1 promises 999999999 words, but there are 1"),
        (b"1 999999999\n", Word2vec, "line 1: the dimension 999999999 is not"),
        (b"1 0\n", Word2vec, "line 1: the dimension 0 is not"),
        (b"1 2\na \0\0\0\0\0", Word2vec, "word 1: the vector is cut short"),
    ];
    for (contents, format, expected) in cases {
        let error = import(contents, format).unwrap_err();
        assert!(matches!(error, Error::Malformed { .. }));
        assert!(error.to_string().contains(expected), "{error}");
    }
}
