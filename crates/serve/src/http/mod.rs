//! The HTTP server: its settings, its socket and its connections.

mod api;
mod body;
mod document;
mod guard;
mod lanes;
mod metrics;
mod options;
mod page;
mod refusal;
mod report_schema;
mod schema;

use std::fmt;
use std::net::SocketAddr;
use std::path::Path;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::middleware::from_fn_with_state;
use bugsift::{Error, Result};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};

pub use self::guard::Token;
use self::lanes::Lanes;
use self::metrics::Metrics;
use crate::Service;

/// Below the usual limit of 1,024 open files, so that the store can still open its own.
const MOST_CONNECTIONS: usize = 768;
const MOST_HEADER_BYTES: usize = 64 << 10;
/// How long requests under way have to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(5);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(50);

/// Where a [`Server`] listens, whom it admits, and its limits.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Default `127.0.0.1:7878`. An address that is not loopback needs a `token`.
    pub address: SocketAddr,
    /// What requests must present as `Authorization: Bearer TOKEN`. Default `None`.
    pub token: Option<Token>,
    /// The names that clients may reach it by, besides `localhost` and IP addresses. Any name
    /// needs a `token`.
    pub hosts: Vec<String>,
    /// The largest request body. Default 4 MiB.
    pub max_body_bytes: usize,
    /// How many requests may be running or waiting at once. Default 256.
    pub max_requests: usize,
    /// How long a request may take to arrive, and then to be answered. Default 30 s.
    pub timeout: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            address: ([127, 0, 0, 1], 7878).into(),
            token: None,
            hosts: Vec::new(),
            max_body_bytes: 4 << 20,
            max_requests: 256,
            timeout: Duration::from_secs(30),
        }
    }
}

impl Settings {
    fn check(&self) -> Result<()> {
        guard::check_exposure(self)?;
        if !(1..=MOST_CONNECTIONS).contains(&self.max_requests) {
            return Err(Error::parameter(
                "max_requests",
                format!("it must be from 1 to {MOST_CONNECTIONS}"),
            ));
        }
        if self.timeout.is_zero() || self.timeout > Duration::from_hours(24) {
            return Err(Error::parameter("timeout", "it must be above zero and at most a day"));
        }
        Ok(())
    }
}

type FaultListener = dyn Fn(&str) + Send + Sync;

/// A bound socket, ready to offer a [`Service`] as an API and a web page.
pub struct Server {
    listener: std::net::TcpListener,
    settings: Settings,
    on_fault: Box<FaultListener>,
}

/// What all requests share.
struct App {
    service: Service,
    settings: Settings,
    lanes: Lanes,
    metrics: Metrics,
    on_fault: Box<FaultListener>,
}

impl Server {
    /// Checks the settings and takes the address. Clients wait until the server runs.
    pub fn bind(mut settings: Settings) -> Result<Self> {
        settings.check()?;
        let place = settings.address.to_string();
        let failed = Error::io(Path::new(&place));
        let listener = std::net::TcpListener::bind(settings.address).map_err(&failed)?;
        listener.set_nonblocking(true).map_err(&failed)?;
        settings.address = listener.local_addr().map_err(&failed)?;
        Ok(Self { listener, settings, on_fault: Box::new(|_| ()) })
    }

    /// The address, with the port that the system chose if 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.settings.address
    }

    /// Tells `listener` of each failure that is not the client's, such as a full disk.
    ///
    /// These messages name the server's files, which answers do not.
    #[must_use]
    pub fn on_fault(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { on_fault: Box::new(listener), ..self }
    }

    /// Answers requests until Ctrl-C or `SIGTERM`, and lets those under way finish.
    pub fn run(self, service: Service) -> Result<()> {
        self.run_until(service, termination())
    }

    /// Answers requests until `stop` is ready. It blocks, so do not call it from an async task.
    pub fn run_until(self, service: Service, stop: impl Future<Output = ()>) -> Result<()> {
        let Self { listener, settings, on_fault } = self;
        let cores = rayon::current_num_threads();
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(cores)
            .enable_all()
            .build()
            .map_err(Error::other)?;
        let (lanes, timeout) = (Lanes::new(cores, settings.max_requests), settings.timeout);
        let app = Arc::new(App { service, settings, lanes, metrics: Metrics::default(), on_fault });
        let router = api::routes()
            .merge(page::routes())
            .fallback(refusal::no_such_route)
            .method_not_allowed_fallback(refusal::no_such_method)
            .layer(from_fn_with_state(app.clone(), guard::admit))
            .layer(from_fn_with_state(app.clone(), metrics::observe))
            .with_state(app);
        let outcome = runtime.block_on(async {
            let listener = TcpListener::from_std(listener).map_err(Error::other)?;
            let (stopping, is_stopping) = watch::channel(());
            tokio::select! {
                () = accept(listener, router, timeout, is_stopping) => {}
                () = stop => {}
            }
            stopping.send_replace(());
            // What is cut short after that was not acknowledged.
            let _ = tokio::time::timeout(GRACE, stopping.closed()).await;
            Ok(())
        });
        runtime.shutdown_timeout(Duration::from_secs(1));
        outcome
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Server").field(&self.settings).finish()
    }
}

async fn accept(
    listener: TcpListener,
    router: Router,
    timeout: Duration,
    is_stopping: watch::Receiver<()>,
) {
    let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        // Running out of file handles passes as connections close.
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
            continue;
        };
        let conversation = converse(stream, router.clone(), timeout, is_stopping.clone());
        tokio::spawn(async move {
            conversation.await;
            drop(place);
        });
    }
}

/// Serves one connection. Its errors are the client's going away, and concern nobody else.
async fn converse(
    stream: TcpStream,
    router: Router,
    timeout: Duration,
    mut is_stopping: watch::Receiver<()>,
) {
    let _ = stream.set_nodelay(true);
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(timeout)
        .max_buf_size(MOST_HEADER_BYTES)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    let mut connection = pin!(connection);
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = is_stopping.changed() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}

async fn termination() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        if let Ok(mut terminate) = signal(SignalKind::terminate()) {
            return tokio::select! {
                Ok(()) = tokio::signal::ctrl_c() => {}
                _ = terminate.recv() => {}
            };
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
