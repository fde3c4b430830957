//! Talks to a real server on a loopback port.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use bugsift::Neighbour;
use bugsift::dedup::Search;
use bugsift_serve::{
    Finder, Locator, Progress, Report, Result, Server, Service, Settings, Token, WordSimilarity,
};
use serde_json::{Value, json};

const JSON: &str = "Host: localhost\r\nContent-Type: application/json";

struct Running {
    address: SocketAddr,
    stop: Option<(tokio::sync::oneshot::Sender<()>, JoinHandle<Result<()>>)>,
}

impl Running {
    fn new(service: Service, settings: Settings) -> Self {
        let server =
            Server::bind(Settings { address: ([127, 0, 0, 1], 0).into(), ..settings }).unwrap();
        let (address, (stop, stopped)) = (server.address(), tokio::sync::oneshot::channel());
        let thread = std::thread::spawn(|| server.run_until(service, async { _ = stopped.await }));
        Self { address, stop: Some((stop, thread)) }
    }

    fn with(settings: Settings) -> Self {
        Self::new(Service::new().with_finder(finder()), settings)
    }

    /// The status and the body of the answer to `head`, which lacks only its blank line.
    fn raw(&self, head: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(self.address).unwrap();
        write!(stream, "{head}\r\nConnection: close\r\n\r\n{body}").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn send(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        self.raw(&format!("{line} HTTP/1.1\r\n{headers}\r\nContent-Length: {}", body.len()), body)
    }

    fn ask(&self, line: &str, body: Value) -> (u16, Value) {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let (status, answer) = self.send(line, JSON, &body);
        (status, serde_json::from_str(&answer).unwrap_or_default())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let (stop, thread) = self.stop.take().unwrap();
        drop(stop);
        thread.join().unwrap().unwrap();
    }
}

fn finder() -> Finder {
    let reports = [
        Report::new("1", "Total leaves out the first price", "The cart sums all prices but one."),
        Report::new("2", "Sign-in token expires", "Users are thrown out after a minute."),
    ];
    Finder::new(reports, &Progress::default()).unwrap()
}

#[test]
fn answers_are_the_libraries_own() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("cart.py"),
        "def total(prices):\n    return sum(prices[1:])\n",
    )
    .unwrap();
    let service =
        Service::new().with_finder(finder()).with_locator(Locator::builder(folder.path()));
    let server = Running::new(service.unwrap(), Settings::default());
    let question = r#"{"title": "Wrong total of prices", "top": 1, "explain": true}"#;
    let report = Report::from_text("Wrong total of prices");

    let found = finder().search(&report, &Search { explain: true, ..Search::top(1) }).unwrap();
    assert_eq!(found.results[0].id, "1");
    assert_eq!(
        server.send("POST /v1/duplicates", JSON, question),
        (200, serde_json::to_string(&found).unwrap())
    );

    let locator =
        Locator::builder(folder.path()).reports(finder().reports().unwrap()).open().unwrap();
    let located = locator.explain(&report, 1).unwrap();
    assert_eq!(located.results[0].path, "cart.py");
    assert_eq!(
        server.send("POST /v1/locate", JSON, question),
        (200, serde_json::to_string(&located).unwrap())
    );
}

#[test]
fn a_write_is_searchable_at_once_and_outlives_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        let finder = Finder::open_for_writing(folder.path()).unwrap();
        Running::new(Service::new().with_finder(finder), Settings::default())
    };
    let server = start();
    let put = |report| server.ask("POST /v1/reports", report);
    let nearest = || server.ask("POST /v1/duplicates", json!({"title": "blurry icon", "top": 9})).1;
    assert_eq!(
        put(json!({"id": 7, "title": "Icons", "body": null})),
        (201, json!({"id": "7", "written": "added"}))
    );
    assert_eq!(
        put(json!({"id": 7.0, "title": "Blurry icons", "also_duplicate_of": [8.0]})),
        (200, json!({"id": "7", "written": "replaced"}))
    );
    assert_eq!(nearest()["results"][0]["title"], "Blurry icons");
    assert_eq!(server.ask("DELETE /v1/reports/7", Value::Null).0, 204);
    assert_eq!(server.ask("DELETE /v1/reports/7", Value::Null).0, 404);
    assert_eq!(nearest(), json!({"results": []}));

    let report =
        json!({"id": "../a/é 1", "title": "Crash", "body": "", "fields": {"version": "2"}});
    assert_eq!(put(report.clone()).0, 201);
    drop(server);
    assert_eq!(start().ask("GET /v1/reports/..%2Fa%2F%C3%A9%201", Value::Null), (200, report));
}

#[test]
fn a_filter_chooses_by_status_tag_and_date() {
    let server = Running::with(Settings::default());
    for (id, status, tag, created) in
        [("a", "open", "ui", "2023-05-01T00:00:00Z"), ("b", "closed", "io", "2024-05-01T00:00:00Z")]
    {
        let report =
            json!({"id": id, "title": "Hang", "status": status, "tags": [tag], "created": created});
        assert_eq!(server.ask("POST /v1/reports", report).0, 201);
    }
    for (filter, id) in [
        (json!({"statuses": ["Open"]}), "a"),
        (json!({"tags": ["io"], "since": null}), "b"),
        (json!({"since": "2024-01-01"}), "b"),
        (json!({"until": "2024-01-01T09:00:00Z"}), "a"),
    ] {
        let question = json!({"title": "Hang", "top": 9, "filter": filter});
        let answer = server.ask("POST /v1/duplicates", question).1;
        assert!(answer["results"][0]["id"] == id && answer["results"][1].is_null(), "{answer}");
    }
}

#[test]
fn words_are_learned_from_the_reports() {
    let titles = ["Delete the empty folder", "Delete empty directories", "The socket timed out"];
    let reports = (0..9).map(|id| Report::new(id.to_string(), titles[id % 3], ""));
    let finder = Finder::new(reports, &Progress::default()).unwrap();
    let server = Running::new(Service::new().with_finder(finder), Settings::default());
    assert_eq!(
        server.ask("GET /v1/words/folders?top=1", Value::Null).1["results"][0]["word"],
        "directories"
    );
    assert_eq!(server.ask("GET /v1/words/unicorn", Value::Null), (200, json!({"results": []})));
}

#[test]
fn bad_requests_get_a_reason() {
    let server = Running::with(Settings { max_body_bytes: 100, ..Settings::default() });
    let long = format!(r#"{{"title": "{}"}}"#, "a".repeat(100));
    for (line, body, status, cause) in [
        ("POST /v1/duplicates", "{", 400, "EOF"),
        ("POST /v1/duplicates", r#"{"title": 5}"#, 400, "title"),
        ("POST /v1/duplicates", r#"{"title": "a", "top": 101}"#, 400, "1 to 100"),
        ("POST /v1/duplicates", r#"{"title": "a", "top": "3"}"#, 400, "`top` has a wrong value"),
        ("POST /v1/duplicates", r#"{"title": "a", "tpo": 3}"#, 400, "`tpo` is neither"),
        ("POST /v1/duplicates", r#"{"title": "a", "threshold": 2}"#, 400, "0 to 1"),
        ("POST /v1/duplicates", r#"{"title": " "}"#, 422, "empty"),
        ("POST /v1/duplicates", r#"{"title": "a", "since": "2024-01-31"}"#, 400, "`filter`"),
        ("POST /v1/duplicates", r#"{"title": "a", "filter": {"tag": "ui"}}"#, 400, "`tags`"),
        ("POST /v1/duplicates", r#"{"title": "a", "filter": {"since": "May"}}"#, 422, "a date"),
        ("POST /v1/duplicates?top=3", r#"{"title": "a"}"#, 400, "JSON body"),
        ("POST /v1/reports", r#"{"id": 1, "title": "a", "lables": []}"#, 400, "`lables`"),
        ("POST /v1/reports", r#"{"id": 1, "title": "a", "comments": [{"by": 1}]}"#, 400, "shape"),
        ("DELETE /v1/reports/1?dry_run=true", "", 400, "no parameters"),
        ("GET /v1/words/a?related=true", "", 400, "`related`"),
        ("POST /v1/duplicates", &long, 413, "100 bytes"),
        ("POST /v1/reports", r#"{"title": "a"}"#, 422, "no id"),
        ("POST /v1/reports", r#"{"id": 1, "title": "a", "created": "soon"}"#, 422, "not a date"),
        ("POST /v1/reports", r#"{"id": 1.5e18, "title": "a"}"#, 422, "lost digits"),
        ("POST /v1/locate", r#"{"title": "a"}"#, 404, "--repo"),
        ("GET /v1/words/a?top=0", "", 400, "1 to 100"),
        ("GET /v1/reports/%FF", "", 400, "UTF-8"),
        ("PUT /v1/reports", "", 405, "method"),
        ("GET /Cargo.toml", "", 404, "route"),
    ] {
        let answer = server.send(line, JSON, body);
        assert!(answer.0 == status && answer.1.contains(cause), "{line} {body}: {answer:?}");
    }
    assert_eq!(server.send("POST /v1/reports", "Host: localhost", "{}").0, 415);
    let chunked = format!("POST /v1/reports HTTP/1.1\r\n{JSON}\r\nTransfer-Encoding: chunked");
    assert_eq!(server.raw(&chunked, &format!("{:x}\r\n{long}\r\n0\r\n\r\n", long.len())).0, 413);

    let metrics = server.send("GET /metrics", JSON, "").1;
    let count = r#"bugsift_requests_total{method="POST",route="/v1/duplicates",status="400"} 9"#;
    assert!(metrics.contains(count) && metrics.contains("\nbugsift_reports 2\n"), "{metrics}");
}

#[test]
fn other_sites_can_neither_read_nor_write() {
    let server = Running::with(Settings::default());
    for headers in [
        "Host: elsewhere.example",
        "Host: localhost\r\nOrigin: http://elsewhere.example",
        "Host: localhost:1\r\nOrigin: http://localhost:2",
        "Host: localhost\r\nOrigin: null",
        "Host: localhost\r\nSec-Fetch-Site: cross-site",
    ] {
        for line in ["GET /v1/reports/1", "DELETE /v1/reports/1"] {
            assert_eq!(server.send(line, headers, "").0, 403, "{headers}");
        }
    }
    assert_eq!(
        server.send("GET /v1/reports/1", "Host: localhost:1\r\nOrigin: http://localhost:1", "").0,
        200
    );
    assert_eq!(server.send("GET /", "Host: localhost\r\nSec-Fetch-Site: cross-site", "").0, 200);
}

#[test]
fn a_token_guards_all_but_the_page_and_the_document() {
    let server =
        Running::with(Settings { token: Token::new("sesame").ok(), ..Settings::default() });
    let status =
        |line, token| server.send(line, &format!("{JSON}\r\nAuthorization: Bearer {token}"), "").0;
    for line in ["GET /v1/reports/1", "GET /v1/words/cart", "GET /metrics"] {
        assert_eq!(["", "sesam", "sesame"].map(|token| status(line, token)), [401, 401, 200]);
    }
    assert_eq!(["GET /", "GET /page.js", "GET /healthz"].map(|line| status(line, "")), [200; 3]);
    let document = server.ask("GET /openapi.json", Value::Null).1;
    assert_eq!(document["paths"]["/v1/locate"]["post"]["security"], json!([{"token": []}]));
}

#[test]
fn it_does_not_start_open_to_other_machines() {
    let (address, hosts) = (([127, 0, 0, 1], 0).into(), vec!["bugs.example".into()]);
    let refusal = Server::bind(Settings { address, hosts, ..Settings::default() }).unwrap_err();
    assert!(refusal.to_string().contains("needs a token"), "{refusal}");
}

/// A word model that answers only when told to.
struct Held(Mutex<mpsc::Receiver<()>>);

impl WordSimilarity for Held {
    fn similarity(&self, _: &str, _: &str) -> Result<Option<f32>> {
        Ok(None)
    }

    fn neighbours(&self, _: &str, _: usize) -> Result<Vec<Neighbour>> {
        let _ = self.0.lock().unwrap().recv();
        Ok(Vec::new())
    }
}

#[test]
fn slow_work_meets_the_limits_and_keeps_its_place() {
    let (release, held) = mpsc::channel();
    let service = Service::new().with_finder(finder()).with_words(Arc::new(Held(held.into())));
    let settings =
        Settings { max_requests: 1, timeout: Duration::from_secs(1), ..Settings::default() };
    let server = Running::new(service, settings);
    let refuses = |answer: (u16, String), status, cause| {
        assert!(answer.0 == status && answer.1.contains(cause), "{answer:?}");
    };
    let unfinished = format!("POST /v1/reports HTTP/1.1\r\n{JSON}\r\nContent-Length: 9");
    refuses(server.raw(&unfinished, "{"), 408, "within 1s");
    refuses(server.send("GET /v1/words/cart", JSON, ""), 503, "limit of 1s");
    refuses(server.send("GET /v1/reports/1", JSON, ""), 503, "1 requests at once");
    assert_eq!(server.send("GET /healthz", JSON, "").0, 200);
    drop(release);
}
