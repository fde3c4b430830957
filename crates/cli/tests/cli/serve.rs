use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::scratch::Scratch;

/// A process that does not outlive its test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub(crate) struct Server {
    _process: Running,
    pub(crate) address: String,
}

impl Server {
    /// Runs a `serve` command, and waits until it listens.
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut process = Running(command.stderr(Stdio::piped()).spawn().unwrap());
        let said = BufReader::new(process.0.stderr.as_mut().unwrap()).lines().next();
        let said = said.unwrap().unwrap();
        let address = said.strip_prefix("listening on http://").expect(&said).to_owned();
        Self { _process: process, address }
    }
}

#[test]
fn a_killed_server_keeps_what_it_acknowledged_and_frees_the_store() {
    let scratch = Scratch::with_tracker();
    let mut command = scratch.command("serve --store store --listen 127.0.0.1:0");
    let server = Server::start(command.env("BUGSIFT_TOKEN", "sesame"));
    let address = &server.address;

    let report = r#"{"id": 9, "title": "Blurry icons"}"#;
    let mut stream = TcpStream::connect(address).unwrap();
    let request = format!(
        "POST /v1/reports HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer sesame\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{report}",
        report.len()
    );
    stream.write_all(request.as_bytes()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.0 201"), "{answer}");
    scratch.refuses("import bugs.csv --store store", "writ");

    drop(server);
    assert_eq!(scratch.results("duplicates icons --store store --top 1", "id"), ["9"]);
    scratch.run("import bugs.csv --store store");
}

#[test]
fn unsafe_or_wrong_flags_start_nothing() {
    let scratch = Scratch::new();
    scratch.write("token", "\n");
    scratch.refuses("serve --store store --listen 127.0.0.1:0 --token-file token", "empty");
    scratch.refuses("serve --store store --listen 127.0.0.1:0 --repo nowhere", "nowhere");
    scratch.refuses("serve --store store --listen 127.0.0.1:0 --exclude docs", "--repo");
    scratch.refuses("mcp --store store", "store");
    assert!(!scratch.path("store").exists());
}

#[test]
fn mcp_offers_only_the_tools_that_it_has_data_for() {
    let scratch = Scratch::with_shop();
    let mut command = scratch.command("mcp --repo shop");
    let mut server = Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let mut input = server.0.stdin.take().unwrap();
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let mut call = |method: &str, params: Value| {
        writeln!(
            input,
            "{}",
            json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params})
        )
        .unwrap();
        serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["result"].take()
    };
    let client = json!({"name": "test", "version": "0"});
    call(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    );
    assert_eq!(call("tools/list", json!({}))["tools"].as_array().unwrap().len(), 1);
    let result =
        call("tools/call", json!({"name": "locate", "arguments": {"title": "Wrong total"}}));
    assert!(result["content"][0]["text"].as_str().unwrap().starts_with("cart.py "), "{result}");
    drop(input);
    assert!(server.0.wait().unwrap().success());
}
