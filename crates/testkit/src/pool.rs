//! Input that keeps rayon's threads from all other work.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

/// Gives `items`, and blocks every thread of rayon's global pool until the last is taken, as
/// producers on a full channel do. It panics at its end if the reader had to wait for the pool.
///
/// Other tests that use the pool belong in another test program.
pub fn holding_the_pool<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    let (release, released) = mpsc::channel::<()>();
    let (start, started) = mpsc::channel();
    let released = Mutex::new(Some(released));
    rayon::spawn_broadcast(move |_| {
        start.send(()).unwrap();
        // One thread waits for the release, and the others for its lock.
        let mut released = released.lock().unwrap();
        let _ = released.take().map(|released| released.recv_timeout(PATIENCE));
    });
    started.iter().take(rayon::current_num_threads()).for_each(drop);
    let finish = move || release.send(()).expect("the reader waited for the pool");
    items.into_iter().map(Some).chain(std::iter::once_with(finish).map(|()| None)).flatten()
}
