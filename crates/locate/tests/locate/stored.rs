//! A committed cache with trained weights. To write it again, run with `BUGSIFT_WRITE_FIXTURES=1`.

use std::fs;
use std::path::{Path, PathBuf};

use bugsift_core::stored::{Format, Reader};
use bugsift_locate::{Family, Located, LocatorBuilder, Ranker, Report};
use bugsift_rank::learn::{Input, Model, Transform};
use bugsift_testkit::{assert_newer_version_is_named, for_each_damage};

use crate::shop::{Shop, ask, first, stages};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/cache-v1");
const REPORT: &str = "The total of the cart is a cent short";
/// Word vectors need 200 commits.
const NOTES: usize = 200;

/// A shop whose cache is the fixture.
struct Restored {
    shop: Shop,
    reports: Vec<Report>,
    folder: PathBuf,
}

impl Restored {
    fn new() -> Self {
        let shop = Shop::new();
        let notes = ["Round the cent of a total", "Renew the token of a session"];
        for note in notes.iter().cycle().take(NOTES) {
            shop.git(&["commit", "--allow-empty", "-m", note]);
        }
        let reports = (1..=32).map(|id| shop.fix(id, REPORT, "shop/session.py")).collect();
        ask(shop.cached(), REPORT);
        let folder = shop.cache_files()[0].parent().unwrap().to_owned();
        let restored = Self { shop, reports, folder };
        if std::env::var_os("BUGSIFT_WRITE_FIXTURES").is_some() {
            assert!(restored.builder().open().unwrap().train().unwrap().kept);
            copy_folder(&restored.folder, FIXTURE.as_ref());
        }
        copy_folder(FIXTURE.as_ref(), &restored.folder);
        restored
    }

    /// Small weights of its own keep the fixture valid when the shipped ones change.
    fn builder(&self) -> LocatorBuilder {
        let weights = Model::weighted_sum([(Input::new("text.all", Transform::OverBest), 1.0)]);
        let ranker = Ranker::default().with_model(weights).without(Family::Terms);
        self.shop.cached().reports(self.reports.clone()).ranker(ranker)
    }

    fn ask(&self) -> Located {
        ask(self.builder(), REPORT)
    }
}

fn copy_folder(from: &Path, to: &Path) {
    let _ = fs::remove_dir_all(to);
    fs::create_dir_all(to).unwrap();
    for file in fs::read_dir(from).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), to.join(file.file_name())).unwrap();
    }
}

#[test]
fn the_first_formats_open_whole_and_no_damage_gives_a_wrong_answer() {
    let restored = Restored::new();
    let files = restored.shop.cache_files();
    for path in &files {
        let tag = fs::read(path).unwrap()[8..12].try_into().unwrap();
        Reader::open(path, Format { name: "fixture", tag, version: 1 }).unwrap().verify().unwrap();
    }
    assert_eq!(stages(restored.builder(), REPORT), [""; 0]);
    let right = restored.ask();
    let untrained = ask(restored.builder().method("default", ["train=false"]), REPORT);
    assert_eq!((first(&right), first(&untrained)), ("shop/session.py", "shop/cart.py"));
    assert_eq!(right.warnings, []);

    let mut rebuilt = 0;
    for path in &files {
        copy_folder(FIXTURE.as_ref(), &restored.folder);
        let is_training = path.ends_with("trained");
        for_each_damage(path, 8, |is_cut, label| {
            let found = restored.ask();
            if is_training && (is_cut || !found.warnings.is_empty()) {
                assert!(found.warnings[0].to_string().contains("train again"), "{label}");
                assert_eq!(found.results, untrained.results, "{label}");
            } else {
                assert_eq!(found.results, right.results, "{label}");
                assert_eq!(restored.ask().warnings, [], "{label}");
                rebuilt += found.warnings.len();
            }
        });
        // Only training reads the words of earlier times.
        if !path.file_name().unwrap().to_string_lossy().starts_with("words") {
            copy_folder(FIXTURE.as_ref(), &restored.folder);
            assert_newer_version_is_named(path, || {
                restored.ask().warnings.pop().map_or(Ok(()), Err)
            });
        }
    }
    assert!(rebuilt > 0);
}
