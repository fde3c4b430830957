//! `serve` and `mcp`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use bugsift::dedup::Finder;
use bugsift::locate::{Locator, user_cache_folder};
use bugsift::{Relation, WordModel};
use bugsift_serve::{Server, Service, Settings, Token, serve_mcp};
use clap::Args;

use crate::console::Console;
use crate::input::Globs;

const TOKEN_VARIABLE: &str = "BUGSIFT_TOKEN";

#[derive(Args)]
#[command(group = Globs::need_repo())]
pub(crate) struct Serve {
    /// The store's folder, which is made if there is none
    #[arg(long, value_name = "DIR")]
    store: PathBuf,
    /// The repository to locate bugs in
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    #[command(flatten)]
    sources: Sources,
    /// The address and port; any but loopback needs a token
    #[arg(long, value_name = "ADDR", value_parser = parse_address, default_value_t = Settings::default().address)]
    listen: SocketAddr,
    /// A file that holds the token that requests must present [default: $BUGSIFT_TOKEN, or none]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// A name that clients reach it by, besides localhost and IP addresses; needs a token
    #[arg(long = "allow-host", value_name = "NAME")]
    hosts: Vec<String>,
    /// The largest request body
    #[arg(long, value_name = "BYTES", default_value_t = Settings::default().max_body_bytes)]
    max_body: usize,
    /// How many requests may be running or waiting at once
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_requests)]
    max_requests: usize,
    /// How long a request may take to arrive, and then to be answered
    #[arg(long, value_name = "SECONDS", default_value_t = Settings::default().timeout.as_secs())]
    timeout: u64,
}

#[derive(Args)]
pub(crate) struct Mcp {
    /// The repository to locate bugs in
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// A store of its reports, which is only read
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    #[command(flatten)]
    sources: Sources,
}

#[derive(Args)]
struct Sources {
    /// An embedding model or a word database [default: learned from the store's reports]
    #[arg(long, value_name = "MODEL|DB")]
    words: Option<PathBuf>,
    #[command(flatten)]
    globs: Globs,
}

impl Serve {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let server = Server::bind(Settings {
            address: self.listen,
            token: self.token()?,
            hosts: self.hosts,
            max_body_bytes: self.max_body,
            max_requests: self.max_requests,
            timeout: Duration::from_secs(self.timeout),
        })?;
        // The store comes last, so that a mistake in another flag leaves no new folder behind.
        let service =
            self.sources.open(self.repo)?.with_finder(Finder::open_for_writing(&self.store)?);
        console.warn(service.prepare(&console.progress())?);
        console.note(format_args!("listening on http://{}", server.address()));
        let log = console.clone();
        Ok(server.on_fault(move |fault| log.note(format_args!("error: {fault}"))).run(service)?)
    }

    fn token(&self) -> Result<Option<Token>> {
        if let Some(path) = &self.token_file {
            let read = || anyhow::Ok(Token::new(&std::fs::read_to_string(path)?)?);
            return read().map(Some).with_context(|| path.display().to_string());
        }
        let variable = std::env::var_os(TOKEN_VARIABLE);
        variable.map(|text| Token::new(&text.to_string_lossy())).transpose().context(TOKEN_VARIABLE)
    }
}

impl Mcp {
    pub(crate) fn run(self) -> Result<()> {
        let service = self.sources.open(Some(self.repo))?;
        Ok(serve_mcp(match self.store {
            Some(store) => service.with_store_reader(store)?,
            None => service,
        })?)
    }
}

impl Sources {
    fn open(&self, repo: Option<PathBuf>) -> Result<Service> {
        let mut service = Service::new();
        if let Some(path) = &self.words {
            service = service.with_words(WordModel::open(path)?.view(Relation::Similar)?);
        }
        if let Some(repo) = repo {
            let builder = Locator::builder(repo).filter(self.globs.filter()?);
            service = service.with_locator(match user_cache_folder() {
                Some(folder) => builder.cache(folder),
                None => builder,
            })?;
        }
        Ok(service)
    }
}

fn parse_address(text: &str) -> Result<SocketAddr> {
    let addresses = text.to_socket_addrs().context("write it as 127.0.0.1:7878 or [::1]:7878")?;
    addresses.min_by_key(SocketAddr::is_ipv6).context("the name has no address")
}
