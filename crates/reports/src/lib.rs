//! Reads and writes files of bug reports.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

pub use bugsift_core::{Comment, Error, Report, Result};
use serde_json::Value;

/// The reports of a JSON Lines file, plain or gzipped, in the file's order.
pub fn read(path: impl AsRef<Path>) -> Result<Vec<Report>> {
    let path = path.as_ref();
    let mut file = BufReader::new(File::open(path).map_err(Error::io(path))?);
    let gzipped = file.fill_buf().map_err(Error::io(path))?.starts_with(&[0x1f, 0x8b]);
    let input: Box<dyn BufRead> = if gzipped {
        Box::new(BufReader::new(flate2::bufread::MultiGzDecoder::new(file)))
    } else {
        Box::new(file)
    };
    let mut reports = Vec::new();
    for (line, number) in input.lines().zip(1..) {
        let line = line.map_err(Error::io(path))?;
        if !line.trim().is_empty() {
            let place = |cause| Error::input(format!("{}:{number}: {cause}", path.display()));
            reports.push(parse(&line).map_err(place)?);
        }
    }
    Ok(reports)
}

fn parse(line: &str) -> serde_json::Result<Report> {
    let mut record: serde_json::Map<String, Value> = serde_json::from_str(line)?;
    record.retain(|_, value| !value.is_null());
    for key in ["id", "duplicate_of"] {
        if let Some(id) = record.get_mut(key).filter(|id| id.is_number()) {
            *id = id.to_string().into();
        }
    }
    serde_json::from_value(record.into())
}

/// Writes `reports` as JSON Lines.
pub fn write<'a>(
    mut out: impl Write,
    reports: impl IntoIterator<Item = &'a Report>,
) -> std::io::Result<()> {
    for report in reports {
        serde_json::to_writer(&mut out, report)?;
        out.write_all(b"\n")?;
    }
    out.flush()
}
