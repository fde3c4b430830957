//! `bench-reports REPORTS TEXT.gz`: times reading a million reports, made by repeating those of
//! REPORTS, and one pass over TEXT.gz, each beside a loop over lines that checks nothing.

use std::error::Error;
use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::time::Instant;

use bugsift_reports::{Corpus, ReadOptions, Report};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn time(name: &str, work: impl FnOnce() -> Result<usize>) -> Result<()> {
    let start = Instant::now();
    let count = work()?;
    println!("{name}: {count} in {:.2} s", start.elapsed().as_secs_f64());
    Ok(())
}

fn count<T, E: Error + 'static>(
    mut items: impl Iterator<Item = std::result::Result<T, E>>,
) -> Result<usize> {
    Ok(items.try_fold(0, |count, item| black_box(item).map(|_| count + 1))?)
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [reports, text] = &arguments[..] else { return Err("needs REPORTS TEXT.gz".into()) };

    let mut lines = Vec::new();
    let reports = bugsift_reports::read(reports)?;
    for (id, report) in reports.iter().cycle().take(1_000_000).enumerate() {
        serde_json::to_writer(&mut lines, &Report { id: id.to_string(), ..report.clone() })?;
        lines.push(b'\n');
    }
    println!("{} MB of JSON Lines", lines.len() / 1_000_000);
    let options = ReadOptions::new();
    time("reports, serde_json by line", || {
        let parse = |line: String| Ok(serde_json::from_str::<Report>(&line)?);
        count(lines.lines().map(|line| line.and_then(parse)))
    })?;
    time("reports, stream", || count(options.stream("lines", &lines[..])?))?;
    time("reports, load", || Ok(options.load_from("lines", &lines[..])?.reports.len()))?;

    time("text, flate2 by line", || {
        count(BufReader::new(flate2::read::MultiGzDecoder::new(File::open(text)?)).lines())
    })?;
    time("text, corpus", || count(Corpus::open([text])?.passages()))
}
