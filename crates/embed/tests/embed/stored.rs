use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use bugsift_embed::{Analyzer, Model, Pipeline, Result, Trainer, WordSimilarity};
use bugsift_testkit::{Folder, assert_damage_is_caught, assert_newer_version_is_named};

use crate::{bytes, model, settings, words};

/// Trained at dimension 8, with the default analyzer, on the three reports of the crate's first
/// example.
const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/model-v1.bin");

/// Answers that between them read every section of a model.
fn answers(path: &Path) -> Result<String> {
    let model = Model::open(path)?;
    let similar = model.similar().neighbours("crashing", 99)?;
    let related = model.related()?.neighbours("editor", 99)?;
    let text = model.text_vector("editor crashes freezes startup update manual licence")?;
    Ok(format!("{similar:?} {related:?} {text:?} {:?}", model.training()))
}

#[test]
fn the_first_format_still_opens() {
    let model = Model::open(FIXTURE).unwrap();
    assert_eq!(
        words(&model),
        ["editor", "startup", "crashes", "freezes", "licence", "manual", "update"]
    );
    assert_eq!((model.dimension(), model.count("editors").unwrap()), (8, 200));
    assert_eq!(model.similar().neighbours("crashing", 1).unwrap()[0].word, "freezes");
    assert!(bytes(&model) == std::fs::read(FIXTURE).unwrap());
}

#[test]
fn damage_gives_an_error_or_the_right_answer_and_a_newer_version_says_so() {
    let folder = Folder::copy_of(FIXTURE);
    let path = folder.path("model-v1.bin");
    assert_damage_is_caught(&path, 200, || answers(&path));
    assert_newer_version_is_named(&path, || answers(&path));
}

#[test]
fn a_custom_analyzer_has_to_be_given_again() {
    struct Letters;
    impl Analyzer for Letters {
        fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
            text.split("").for_each(emit);
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    Trainer::new(settings()).analyzer(Letters).train(["abc"]).unwrap().save(&path).unwrap();
    assert!(Model::open(&path).unwrap_err().to_string().contains("Letters"));
    assert!(Model::open_with(&path, Pipeline::default()).is_err());
    assert_eq!(words(&Model::open_with(&path, Letters).unwrap()), ["a", "b", "c"]);
}

/// The test starts itself again as the writer, which saves over and over until it is killed.
#[test]
fn a_killed_write_leaves_the_earlier_file() {
    const WRITER: &str = "BUGSIFT_EMBED_TEST_WRITER";
    let (model, deadline) = (model(), Instant::now() + Duration::from_secs(120));
    if let Some(path) = std::env::var_os(WRITER) {
        while Instant::now() < deadline {
            model.save(&path).unwrap();
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    let mut writer = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "stored::a_killed_write_leaves_the_earlier_file"])
        .env(WRITER, &path)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let is_rewriting = || path.exists() && folder.path().read_dir().unwrap().count() > 1;
    while !is_rewriting() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(1));
    }
    writer.kill().unwrap();
    writer.wait().unwrap();
    assert!(std::fs::read(&path).unwrap() == bytes(&model));
}
