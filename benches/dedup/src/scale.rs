use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use bugsift_dedup::{Finder, Report, Search};

use crate::sets::Data;

const QUERIES: usize = 1_000;
const LIVE_REQUESTS: usize = 1_000;
const LIVE_CLIENTS: usize = 8;

pub(crate) fn query(data: &Data, store: &Path) -> Result<()> {
    let queries = data.reports("zookeeper")?;
    let start = Instant::now();
    let finder = Finder::open(store)?;
    println!("{} reports, opened in {:.1?}", finder.len(), start.elapsed());
    let mut times = Vec::new();
    for query in queries.iter().take(QUERIES) {
        let query = Report { created: None, ..query.clone() };
        let start = Instant::now();
        finder.search(&query, &Search::top(10))?;
        times.push(start.elapsed());
    }
    let first = times[0];
    println!("first search {first:.1?}; {}; {}", percentiles(times), peak_memory());
    Ok(())
}

/// Requests fall due at a fixed rate, and each one's time runs from when it was due.
pub(crate) fn live(data: &Data, store: &Path, rate: u32) -> Result<()> {
    let (reports, finder) = (data.reports("zookeeper")?, Finder::open_for_writing(store)?);
    finder.search(&reports[0], &Search::default())?;
    let (start, known) = (Instant::now(), finder.len());
    let request = |number: usize| -> Result<(bool, Duration)> {
        let report = reports[number % reports.len()].as_filed();
        let report = Report { id: format!("live-{known}-{number}"), created: None, ..report };
        let due = start + Duration::from_secs(number as u64) / rate;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let is_write = number.is_multiple_of(10);
        match is_write {
            true => drop(finder.put(&report)?),
            false => drop(finder.search(&report, &Search::top(10))?),
        }
        Ok((is_write, due.elapsed()))
    };
    let client = |first| (first..LIVE_REQUESTS).step_by(LIVE_CLIENTS).map(request).collect();
    let times: Result<Vec<Vec<_>>> = std::thread::scope(|scope| {
        let clients =
            Vec::from_iter((0..LIVE_CLIENTS).map(|first| scope.spawn(move || client(first))));
        clients.into_iter().map(|client| client.join().expect("no request panics")).collect()
    });
    let times = times?.concat();
    for (name, kinds) in [("all", &[false, true][..]), ("searches", &[false]), ("writes", &[true])]
    {
        let times = times.iter().filter(|(is_write, _)| kinds.contains(is_write));
        println!("{known} reports, {name}: {}", percentiles(times.map(|it| it.1).collect()));
    }
    Ok(())
}

fn percentiles(mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let [median, p99, most] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    format!("median {median:.2?}, 99th percentile {p99:.2?}, slowest {most:.2?}")
}

/// Only Linux tells. The figure includes the mapped pages of the store that were read.
fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    format!("peak memory {}", peak.map_or("unknown", str::trim))
}
