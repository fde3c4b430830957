//! Counts and times requests, for Prometheus.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use parking_lot::Mutex;

use super::App;
use super::refusal::Fault;

/// The upper bounds of the latency histogram, in seconds.
const BOUNDS: [f64; 12] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0];

/// The tallies by their labels. No label holds a client's text, so their number is bounded.
#[derive(Default)]
pub(super) struct Metrics(Mutex<BTreeMap<String, Tally>>);

#[derive(Default)]
struct Tally {
    by_status: BTreeMap<u16, u64>,
    within_bound: [u64; BOUNDS.len()],
    seconds: f64,
}

/// The middleware that tallies every request, and passes on the server's own failures.
pub(super) async fn observe(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get().map_or("other", MatchedPath::as_str);
    let is_usual = matches!(*request.method(), Method::GET | Method::POST | Method::DELETE);
    let method = if is_usual { request.method().as_str() } else { "other" };
    let labels = format!("method=\"{method}\",route=\"{route}\"");

    let began = Instant::now();
    let response = next.run(request).await;
    let seconds = began.elapsed().as_secs_f64();
    if let Some(Fault(message)) = response.extensions().get() {
        (app.on_fault)(message);
    }
    let mut tallies = app.metrics.0.lock();
    let tally = tallies.entry(labels).or_default();
    *tally.by_status.entry(response.status().as_u16()).or_default() += 1;
    tally.seconds += seconds;
    for (count, bound) in tally.within_bound.iter_mut().zip(BOUNDS) {
        *count += u64::from(seconds <= bound);
    }
    response
}

/// All metrics, in Prometheus's text format.
pub(super) struct Exposition<'a> {
    pub(super) app: &'a App,
    pub(super) reports: usize,
}

impl fmt::Display for Exposition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = introduce(f, "bugsift_reports", "gauge", "Reports in the store.")?;
        writeln!(f, "{name} {}", self.reports)?;
        let name =
            introduce(f, "bugsift_requests_in_flight", "gauge", "Requests running or waiting.")?;
        writeln!(f, "{name} {}", self.app.settings.max_requests - self.app.lanes.free_tickets())?;

        let tallies = self.app.metrics.0.lock();
        let name = introduce(f, "bugsift_requests_total", "counter", "Requests answered.")?;
        for (labels, tally) in &*tallies {
            for (status, count) in &tally.by_status {
                writeln!(f, "{name}{{{labels},status=\"{status}\"}} {count}")?;
            }
        }
        let name =
            introduce(f, "bugsift_request_duration_seconds", "histogram", "Time to answer.")?;
        for (labels, tally) in &*tallies {
            let total: u64 = tally.by_status.values().sum();
            for (count, bound) in tally.within_bound.iter().zip(BOUNDS) {
                writeln!(f, "{name}_bucket{{{labels},le=\"{bound}\"}} {count}")?;
            }
            writeln!(f, "{name}_bucket{{{labels},le=\"+Inf\"}} {total}")?;
            writeln!(f, "{name}_sum{{{labels}}} {}", tally.seconds)?;
            writeln!(f, "{name}_count{{{labels}}} {total}")?;
        }
        Ok(())
    }
}

fn introduce<'a>(
    f: &mut fmt::Formatter<'_>,
    name: &'a str,
    kind: &str,
    help: &str,
) -> Result<&'a str, fmt::Error> {
    writeln!(f, "# HELP {name} {help}\n# TYPE {name} {kind}").map(|()| name)
}
