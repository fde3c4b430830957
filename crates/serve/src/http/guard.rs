//! Who may ask: not another web site, and not a stranger on the network.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bugsift::{Error, Result};
use subtle::ConstantTimeEq;

use super::refusal::Refusal;
use super::{App, Settings, page};

const RESPONSE_HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

/// A bearer token. Debug output does not show it.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// The token in `text`, without the white space around it. It must fit in an HTTP header.
    pub fn new(text: &str) -> Result<Self> {
        match text.trim() {
            "" => Err(Error::parameter("token", "it is empty")),
            token if token.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Self(token.into())),
            _ => Err(Error::parameter("token", "it must be ASCII, on one line and without spaces")),
        }
    }

    fn is_presented_in(&self, authorization: &str) -> bool {
        authorization.split_once(' ').is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && token.trim().as_bytes().ct_eq(self.0.as_bytes()).into()
        })
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Token").finish_non_exhaustive()
    }
}

/// Refuses settings under which other machines could ask without a token.
pub(super) fn check_exposure(Settings { address, token, hosts, .. }: &Settings) -> Result<()> {
    let is_bare = |host: &&String| host.parse::<Authority>().is_ok_and(|it| it.host() == *host);
    if let Some(host) = hosts.iter().find(|host| !is_bare(host)) {
        return Err(Error::parameter(
            "host",
            format!("{host:?} is not a name without scheme and port"),
        ));
    }
    let exposure = match hosts.first() {
        _ if token.is_some() => return Ok(()),
        _ if !is_loopback(address.ip()) => format!("listening on {address}"),
        Some(host) => format!("answering to the name {host}"),
        None => return Ok(()),
    };
    Err(Error::input(format!(
        "{exposure} lets other machines in, so it needs a token (BUGSIFT_TOKEN or --token-file)"
    )))
}

/// The middleware that refuses whoever may not ask, and tells browsers to trust no answer's content.
pub(super) async fn admit(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let mut response = match check(&app.settings, &request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in RESPONSE_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn check(settings: &Settings, request: &Request) -> Result<(), Refusal> {
    let header = |name: &str| request.headers().get(name).map(|it| it.to_str().unwrap_or_default());
    let forbidden = |reason| Err(Refusal::new(StatusCode::FORBIDDEN, reason));
    let path = request.uri().path();

    // A site can point a name of its own at this machine, but the browser then sends that name.
    let host = header("host").unwrap_or_default();
    if !is_own_host(settings, host) {
        return forbidden("the Host is not a name of this service (--allow-host adds one)");
    }
    let is_own_origin = |origin: &str| {
        let authority = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
        authority.is_some_and(|authority| authority.eq_ignore_ascii_case(host))
    };
    // An image or a script is fetched without an Origin, and its timing could tell what is stored.
    let is_from_elsewhere = matches!(header("sec-fetch-site"), Some("cross-site" | "same-site"));
    let is_link_to_page = path == "/" && request.method() == Method::GET;
    if !header("origin").is_none_or(is_own_origin) || (is_from_elsewhere && !is_link_to_page) {
        return forbidden("requests from other web sites are refused");
    }
    match &settings.token {
        _ if is_public(path) => Ok(()),
        Some(token) if !token.is_presented_in(header("authorization").unwrap_or_default()) => {
            let reason = "the service's token is needed, as `Authorization: Bearer TOKEN`";
            Err(Refusal::new(StatusCode::UNAUTHORIZED, reason))
        }
        _ => Ok(()),
    }
}

/// Whether `path` says nothing about the reports or the code, and so needs no token.
pub(super) fn is_public(path: &str) -> bool {
    matches!(path, "/healthz" | "/openapi.json") || page::has_file(path)
}

/// Any port will do, since a tunnel or a container may map it.
fn is_own_host(settings: &Settings, host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host();
    match name.trim_matches(['[', ']']).parse() {
        _ if settings.hosts.iter().any(|own| own.eq_ignore_ascii_case(name)) => true,
        Ok(address) => is_loopback(address) || !is_loopback(settings.address.ip()),
        Err(_) => name.eq_ignore_ascii_case("localhost"),
    }
}

fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_token_opens_other_addresses_and_names() {
        let open = Settings { address: ([0, 0, 0, 0], 1).into(), ..Settings::default() };
        let named = Settings { hosts: vec!["bugs.example".into()], ..Settings::default() };
        for settings in [&open, &named] {
            assert!(check_exposure(settings).unwrap_err().to_string().contains("needs a token"));
            let token = Token::new("sesame\n").ok();
            check_exposure(&Settings { token, ..settings.clone() }).unwrap();
        }
        assert!(is_own_host(&open, "192.0.2.1:1") && !is_own_host(&open, "bugs.example"));
        assert!(is_own_host(&named, "Bugs.example:443") && !is_own_host(&named, "192.0.2.1"));
        assert!(is_own_host(&named, "[::1]:1") && !is_own_host(&named, "localhost.example"));
    }

    #[test]
    fn a_token_is_one_word_and_stays_out_of_logs() {
        assert!(Token::new(" \n").is_err() && Token::new("two words").is_err());
        assert!(!format!("{:?}", Token::new("sesame")).contains("sesame"));
    }
}
