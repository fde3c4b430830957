//! Puts a view's reports in the order of their dates.
//!
//! That is done after every write. Nearly all reports were added in that order, so only the others
//! are sorted.

use bugsift_core::Result;
use bugsift_index::{DocId, Snapshot};

use crate::View;
use crate::part::UNDATED;

pub(crate) fn oldest_first(view: &View) -> Result<Snapshot> {
    let mut latecomers = Vec::new();
    for_each_live(view, |document, time, is_late| {
        if is_late {
            latecomers.push((time, document));
        }
    })?;
    if latecomers.is_empty() {
        return view.index.snapshot();
    }
    latecomers.sort_unstable();

    // Each is older than some report that is not late, so none is left over.
    let (mut order, mut latecomers) = (Vec::with_capacity(view.len()), &latecomers[..]);
    for_each_live(view, |document, time, is_late| {
        if !is_late {
            while let [(filed, latecomer), rest @ ..] = latecomers
                && *filed < time
            {
                order.push(*latecomer);
                latecomers = rest;
            }
            order.push(document);
        }
    })?;
    view.index.snapshot_of(order)
}

/// Tells `visit` each report, its time, and whether a newer one was added before it.
fn for_each_live(view: &View, mut visit: impl FnMut(DocId, i64, bool)) -> Result<()> {
    let mut deleted = view.index.deleted();
    let (mut next_deleted, mut latest) = (deleted.next(), UNDATED);
    for part in &view.parts {
        for (document, &time) in part.documents.clone().zip(part.times.all()?) {
            if next_deleted == Some(document) {
                next_deleted = deleted.next();
            } else {
                visit(document, time, time < latest && time != UNDATED);
                latest = latest.max(time);
            }
        }
    }
    Ok(())
}
