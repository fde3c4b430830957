//! Bounds the work under way, and keeps slow kinds of it from holding up quick ones.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use bugsift::Error;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

use super::App;
use super::refusal::Refusal;
use crate::Service;

/// A kind of work, which queues only behind its own kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lane {
    Reports,
    Files,
    Words,
    Writes,
}

pub(super) struct Lanes {
    tickets: Arc<Semaphore>,
    /// By [`Lane`].
    turns: [Arc<Semaphore>; 4],
}

impl Lanes {
    pub(super) fn new(cores: usize, max_requests: usize) -> Self {
        // Searches are short, so with one turn a core it would idle while the next is handed over.
        let turns = [2 * cores, cores, cores, 1].map(|turns| Arc::new(Semaphore::new(turns)));
        Self { tickets: Arc::new(Semaphore::new(max_requests)), turns }
    }

    pub(super) fn free_tickets(&self) -> usize {
        self.tickets.available_permits()
    }
}

/// A request's place among those under way. It is taken before the body is read.
pub(super) struct Ticket {
    app: Arc<App>,
    place: OwnedSemaphorePermit,
}

impl FromRequestParts<Arc<App>> for Ticket {
    type Rejection = Refusal;

    async fn from_request_parts(_: &mut Parts, app: &Arc<App>) -> Result<Self, Refusal> {
        let place = app.lanes.tickets.clone().try_acquire_owned().map_err(|_| {
            let most = app.settings.max_requests;
            unavailable(format!("the service is at its limit of {most} requests at once"))
        })?;
        Ok(Self { app: app.clone(), place })
    }
}

impl Ticket {
    /// Waits for a turn in `lane`, and runs `work` where it may block.
    ///
    /// Work that outlasts its request keeps its turn and its place until it ends.
    pub(super) async fn run<T: Send + 'static>(
        self,
        lane: Lane,
        work: impl FnOnce(&Service) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let Self { app, place } = self;
        let limit = app.settings.timeout;
        let deadline = Instant::now() + limit;
        let too_slow =
            |_| unavailable(format!("there was no answer within the limit of {limit:?}"));
        let turn = app.lanes.turns[lane as usize].clone().acquire_owned();
        let turn = timeout_at(deadline, turn).await.map_err(too_slow)?;
        let task = tokio::task::spawn_blocking(move || {
            let _held = (place, turn);
            work(&app.service)
        });
        // A write that has begun is seen through, so that 503 always means that nothing changed.
        let outcome = match lane {
            Lane::Writes => task.await,
            _ => timeout_at(deadline, task).await.map_err(too_slow)?,
        };
        outcome.map_err(Error::other)?
    }
}

fn unavailable(reason: String) -> Refusal {
    Refusal::new(StatusCode::SERVICE_UNAVAILABLE, reason)
}
