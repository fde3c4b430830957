use std::fs;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use bugsift_locate::{Progress, Report, Warning};
use rayon::prelude::*;

use crate::shop::{Shop, ask, first};

const REPORT: &str = "The cart's total ignores a voucher";

#[test]
fn a_kept_locator_and_its_cache_rank_as_a_cold_one() {
    let shop = Shop::new();
    let kept = shop.cached().open().unwrap();
    let steps: [&dyn Fn(); 6] = [
        &|| (),
        &|| shop.write("shop/voucher.py", "def apply_voucher(cart, total):\n    return total\n"),
        &|| drop(shop.commit("Fix the total of vouchers")),
        &|| drop(shop.git(&["checkout", "-b", "old", "HEAD~"])),
        &|| shop.write("shop/cart.py", "class Basket:\n    pass\n"),
        &|| drop(shop.git(&["checkout", "-f", "main"])),
    ];
    let mut previous = None;
    for step in steps {
        step();
        let cold = ask(shop.builder(), REPORT);
        assert_eq!(ask(shop.cached(), REPORT), cold);
        assert_eq!(kept.explain(&Report::from_text(REPORT), 10).unwrap(), cold);
        assert_ne!(previous.replace(cold.clone()), Some(cold));
    }
}

#[test]
fn only_new_work_is_done() {
    let shop = Shop::new();
    let files_indexed = || {
        let count = Arc::new(Mutex::new(0));
        let counter = Arc::clone(&count);
        let progress = Progress::new(move |step| {
            *counter.lock().unwrap() += usize::from(step.stage == "indexing files");
            ControlFlow::Continue(())
        });
        ask(shop.cached().progress(progress), REPORT);
        *count.lock().unwrap()
    };
    assert_eq!([files_indexed(), files_indexed()], [7, 0]);
    for round in 0..3 {
        shop.write("shop/money.py", &format!("RATE = {round}\n"));
        assert_eq!([files_indexed(), files_indexed()], [1, 0]);
    }
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let shop = Shop::new();
    let expected = ask(shop.cached(), REPORT).results;
    let mut rebuilt = 0;
    for path in shop.cache_files() {
        let bytes = fs::read(&path).unwrap();
        for at in (12..bytes.len()).step_by(bytes.len() / 6) {
            let mut flipped = bytes.clone();
            flipped[at] ^= 16;
            for damaged in [&flipped, &bytes[..at]] {
                fs::write(&path, damaged).unwrap();
                let found = ask(shop.cached(), REPORT);
                assert_eq!(found.results, expected, "{} at {at}", path.display());
                rebuilt += found.warnings.len();
                assert_eq!(ask(shop.cached(), REPORT).warnings, []);
            }
        }
    }
    assert!(rebuilt > 0);
}

#[test]
fn locators_and_threads_share_a_cache() {
    let shop = Shop::new();
    let (expected, shared, builder) =
        (ask(shop.builder(), REPORT), shop.cached().open().unwrap(), shop.cached());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    pool.install(|| {
        (0..12).into_par_iter().for_each(|turn| match turn % 2 {
            0 => assert_eq!(ask(builder.clone(), REPORT), expected),
            _ => assert_eq!(shared.explain(&Report::from_text(REPORT), 10).unwrap(), expected),
        });
    });
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_a_warning() {
    let shop = Shop::new();
    fs::write(shop.beside("cache"), "a file").unwrap();
    let found = ask(shop.cached(), REPORT);
    assert_eq!(first(&found), "shop/cart.py");
    assert!(matches!(found.warnings[..], [Warning::CacheNotWritten(_)]));
}
