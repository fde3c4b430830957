//! A program of its own, since it blocks rayon's global pool.

use bugsift_store::{Progress, Report, Settings, Store};
use bugsift_testkit::holding_the_pool;

#[test]
fn reports_may_come_from_the_threads_of_the_pool() {
    const OVER_A_BATCH: usize = 140_000;
    let reports = std::iter::repeat_n(Report::new("1", "Crash", ""), OVER_A_BATCH).map(Ok);
    let store = Store::in_memory(Settings::default()).unwrap();
    let imported = store.import(holding_the_pool(reports), &Progress::default()).unwrap();
    assert_eq!((imported.added, imported.unchanged), (1, OVER_A_BATCH - 1));
}
