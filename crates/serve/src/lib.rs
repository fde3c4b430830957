//! Keeps bugsift running: an HTTP API with a web page for people, and MCP for coding agents.
//!
//! A [`Service`] holds what there is to ask about: reports, a repository and words. A [`Server`]
//! offers it over HTTP, and [`serve_mcp`] over standard input and output. Both bring their own
//! runtime, so the caller needs none.
//!
//! ```
//! use bugsift_serve::{Finder, Progress, Report, Server, Service, Settings};
//!
//! let reports = [Report::new("1", "Editor crashes when saving", "It runs out of memory.")];
//! let service = Service::new().with_finder(Finder::new(reports, &Progress::default())?);
//!
//! let server = Server::bind(Settings { address: ([127, 0, 0, 1], 0).into(), ..Settings::default() })?;
//! println!("http://{}", server.address());
//! // `server.run(service)` would go on until Ctrl-C.
//! server.run_until(service, async {})?;
//! # Ok::<(), bugsift_serve::Error>(())
//! ```

mod derived;
mod http;
mod mcp;
mod service;

pub use bugsift::dedup::Finder;
pub use bugsift::locate::{Locator, LocatorBuilder};
pub use bugsift::{Error, Progress, Report, Result, WordSimilarity};
pub use http::{Server, Settings, Token};
pub use mcp::serve_mcp;
pub use service::Service;
