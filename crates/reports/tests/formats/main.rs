//! Tests of the crate's public interface.

mod corpus;
mod everyday;
mod properties;
mod refusals;
mod samples;
mod sets;
mod trackers;

use std::path::{Path, PathBuf};

use bugsift_reports::{ReadOptions, Report, ReportSet, Timestamp};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn load(name: &str, content: impl AsRef<[u8]>) -> ReportSet {
    ReadOptions::new().load_from(name, content.as_ref()).unwrap()
}

/// Asserts that reading fails with a message that holds all `parts`.
#[track_caller]
fn assert_refused(options: &ReadOptions, name: &str, content: impl AsRef<[u8]>, parts: &[&str]) {
    let message = options.load_from(name, content.as_ref()).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[track_caller]
fn assert_warned(set: &ReportSet, part: &str) {
    let warnings = &set.summary.warnings;
    assert!(warnings.iter().any(|warning| warning.contains(part)), "{warnings:?}");
}

fn at(time: &str) -> Option<Timestamp> {
    Some(time.parse().unwrap())
}

fn ids(reports: &[Report]) -> Vec<&str> {
    reports.iter().map(|report| report.id.as_str()).collect()
}

fn links(reports: &[Report]) -> Vec<Option<&str>> {
    reports.iter().map(|report| report.duplicate_of.as_deref()).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

fn jsonl(reports: &[Report]) -> String {
    let mut out = Vec::new();
    bugsift_reports::write(&mut out, reports).unwrap();
    String::from_utf8(out).unwrap()
}
