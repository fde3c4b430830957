//! `bench-serve PORT FILE CONNECTIONS SECONDS [RATE]` posts the lines of FILE, each `PATH JSON`, in
//! a cycle, and prints `PATH STATUS MILLISECONDS` for every answer.
//!
//! Without a rate, each connection sends as soon as it has its answer. With one, requests are due
//! at fixed times and are timed from then, so a stall counts against every request that it delays.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(30);

struct Load<'a> {
    port: u16,
    /// Each request's path and bytes.
    requests: Vec<(&'a str, String)>,
    sent: AtomicUsize,
    began: Instant,
    length: Duration,
    rate: Option<f64>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [port, file, connections, seconds, rate @ ..] = &arguments[..] else {
        return Err("usage: bench-serve PORT FILE CONNECTIONS SECONDS [RATE]".into());
    };
    let lines = std::fs::read_to_string(file)?;
    let requests: Vec<_> =
        lines.lines().filter_map(|line| line.split_once(' ')).map(request).collect();
    if requests.is_empty() {
        return Err(format!("{file} holds no request").into());
    }
    let load = Load {
        port: port.parse()?,
        requests,
        sent: AtomicUsize::new(0),
        began: Instant::now(),
        length: Duration::from_secs(seconds.parse()?),
        rate: rate.first().map(|rate| rate.parse()).transpose()?,
    };
    thread::scope(|scope| {
        let threads: Vec<_> =
            (0..connections.parse()?).map(|_: u16| scope.spawn(|| load.drive())).collect();
        let logs: Vec<_> =
            threads.into_iter().map(|thread| thread.join().expect("no panic")).collect();
        logs.into_iter().try_for_each(|log| Ok(io::stdout().write_all(&log?)?))
    })
}

fn request<'a>((path, json): (&'a str, &str)) -> (&'a str, String) {
    let headers = "Host: localhost\r\nContent-Type: application/json";
    (
        path,
        format!(
            "POST {path} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{json}",
            json.len()
        ),
    )
}

impl Load<'_> {
    /// Keeps one connection busy until the time is up, and returns its lines of output.
    fn drive(&self) -> io::Result<Vec<u8>> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let (mut stream, mut log) = (BufReader::new(stream), Vec::new());
        loop {
            let number = self.sent.fetch_add(1, Ordering::Relaxed);
            let due = self
                .rate
                .map_or(self.began.elapsed(), |rate| Duration::from_secs_f64(number as f64 / rate));
            if due >= self.length {
                return Ok(log);
            }
            thread::sleep(due.saturating_sub(self.began.elapsed()));
            let (path, bytes) = &self.requests[number % self.requests.len()];
            stream.get_mut().write_all(bytes.as_bytes())?;
            let status = read_answer(&mut stream)?;
            writeln!(
                log,
                "{path} {status} {:.3}",
                (self.began.elapsed() - due).as_secs_f64() * 1e3
            )?;
        }
    }
}

/// Reads a whole answer and returns its status.
fn read_answer(stream: &mut BufReader<TcpStream>) -> io::Result<u16> {
    let mut lines = stream.lines();
    let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
    let status = first.split(' ').nth(1).unwrap_or_default().parse().map_err(io::Error::other)?;
    let mut length = 0;
    for line in lines {
        match line?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse().map_err(io::Error::other)?;
            }
            Some(_) => {}
            None => break,
        }
    }
    stream.read_exact(&mut vec![0; length]).map(|()| status)
}
