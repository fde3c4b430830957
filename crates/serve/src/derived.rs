//! Values that are made from all of a store's reports, and made again as those change.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use bugsift::store::View;
use bugsift::{Error, Result};
use parking_lot::Mutex;

/// A value that took no longer than this to make is made again at once after any change.
const QUICK: Duration = Duration::from_millis(500);
/// A slower one is made again in the background, once it is this many times as old as it took to
/// make, so that steady writes do not keep a core busy.
const REST: u32 = 2;

type Recipe<T> = dyn Fn(Option<&View>) -> Result<T> + Send + Sync;

/// A value that is made on first use, and that serves on while its successor is made.
pub(crate) struct Derived<T> {
    recipe: Box<Recipe<T>>,
    made: Mutex<Option<Made<T>>>,
    is_renewing: AtomicBool,
}

struct Made<T> {
    value: Arc<T>,
    /// Each write makes a new view. Weak, so that the files of an old one can go.
    from: Weak<View>,
    at: Instant,
    took: Duration,
}

impl<T: Send + Sync + 'static> Derived<T> {
    pub(crate) fn new(
        recipe: impl Fn(Option<&View>) -> Result<T> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self { recipe: Box::new(recipe), made: None.into(), is_renewing: false.into() })
    }

    /// The value for `view`, or one for an earlier view if it is slow to make.
    pub(crate) fn get(self: &Arc<Self>, view: Option<Arc<View>>) -> Result<Arc<T>> {
        let mut made = self.made.lock();
        if let Some(Made { value, from, at, took }) = &*made {
            if view.as_ref().is_none_or(|view| from.as_ptr() == Arc::as_ptr(view)) {
                return Ok(value.clone());
            }
            if *took > QUICK {
                if at.elapsed() > *took * REST {
                    self.renew_in_background(view);
                }
                return Ok(value.clone());
            }
        }
        Ok(made.insert(self.make(view)?).value.clone())
    }

    fn make(&self, view: Option<Arc<View>>) -> Result<Made<T>> {
        let began = Instant::now();
        let value = Arc::new((self.recipe)(view.as_deref())?);
        let from = view.as_ref().map_or_else(Weak::new, Arc::downgrade);
        Ok(Made { value, from, at: Instant::now(), took: began.elapsed() })
    }

    fn renew_in_background(self: &Arc<Self>, view: Option<Arc<View>>) {
        if self.is_renewing.swap(true, Ordering::AcqRel) {
            return;
        }
        let this = self.clone();
        let renew = move || {
            // After a failure the next caller makes the value itself, and so hears of the cause.
            let made = on_one_thread(|| this.make(view)).ok();
            *this.made.lock() = made;
            this.is_renewing.store(false, Ordering::Release);
        };
        if std::thread::Builder::new().spawn(renew).is_err() {
            self.is_renewing.store(false, Ordering::Release);
        }
    }
}

/// Runs long work on one core, which leaves the others to requests.
pub(crate) fn on_one_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(Error::other)?.install(work)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use bugsift::dedup::Finder;
    use bugsift::{Progress, Report};

    use super::*;

    #[test]
    fn a_value_follows_an_edit_that_compacting_has_left_no_trace_of() {
        let finder = Finder::new([Report::new("1", "Crash", "")], &Progress::default()).unwrap();
        let title = Derived::new(|view| Ok(view.unwrap().get("1")?.unwrap().title));
        let current = || title.get(Some(finder.store().view())).unwrap();
        assert_eq!(*current(), "Crash");
        finder.put(&Report::new("1", "Hang", "")).unwrap();
        finder.compact(&Progress::default()).unwrap();
        assert_eq!(*current(), "Hang");
    }

    #[test]
    fn a_slow_value_serves_until_the_next_is_made() {
        let finder = Finder::new([], &Progress::default()).unwrap();
        let (release, released) = mpsc::channel();
        let released = Mutex::new(released);
        let count = Derived::new(move |view| {
            released.lock().recv().unwrap();
            std::thread::sleep(QUICK * 11 / 10);
            Ok(view.map_or(0, View::len))
        });
        let current = || *count.get(Some(finder.store().view())).unwrap();

        release.send(()).unwrap();
        assert_eq!(current(), 0);
        finder.put(&Report::new("1", "Crash", "")).unwrap();
        assert_eq!(current(), 0);
        release.send(()).unwrap();
        assert!((0..1000).any(|_| {
            std::thread::sleep(QUICK / 10);
            current() == 1
        }));
    }
}
