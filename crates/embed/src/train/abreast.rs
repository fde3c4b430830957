use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rayon::prelude::*;

/// After this long, falling asleep and waking costs little beside the wait.
const LONGEST_WAKEFUL_WAIT: Duration = Duration::from_micros(500);

/// Does `work` on each of `tasks` in parallel, and gives the results in order.
///
/// A thread that finds no task left stays awake for the others to finish. rayon would put it to
/// sleep, and a round is so short that waking it for each part would take several percent.
pub(super) fn abreast<T: Send, R: Send>(
    tasks: impl IntoParallelIterator<Item = T, Iter: IndexedParallelIterator>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let tasks = tasks.into_par_iter();
    let (unstarted, unfinished) = (AtomicUsize::new(tasks.len()), AtomicUsize::new(tasks.len()));
    let work_and_wait = |task| {
        unstarted.fetch_sub(1, Relaxed);
        let result = work(task);
        unfinished.fetch_sub(1, Relaxed);
        let since = Instant::now();
        while unstarted.load(Relaxed) == 0
            && unfinished.load(Relaxed) > 0
            && since.elapsed() < LONGEST_WAKEFUL_WAIT
        {
            std::thread::yield_now();
        }
        result
    };
    tasks.with_max_len(1).map(work_and_wait).collect()
}
