//! What an outside system needs to join an experiment.

use std::io;
use std::path::Path;

use bugsift_core::stored::write_atomically;
use bugsift_core::{Error, Report, Result};
use serde::Serialize;

use crate::trec::encode;
use crate::{Case, Task};

/// Writes a task's right answers as TREC qrels.
pub fn write_qrels(task: &dyn Task, path: impl AsRef<Path>) -> Result<()> {
    write_cases(task, path.as_ref(), |case| {
        Ok(case
            .answers
            .iter()
            .map(|answer| format!("{} 0 {} 1\n", encode(case.id()), encode(answer)))
            .collect())
    })
}

/// Writes a line of JSON for each query: its report as filed, and under `candidates` the ids that
/// it may be answered with.
pub fn write_candidates(task: &dyn Task, path: impl AsRef<Path>) -> Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        report: &'a Report,
        candidates: Vec<&'a str>,
    }
    write_cases(task, path.as_ref(), |case| {
        let line = Line { report: &case.query.report, candidates: case.snapshot.ids()? };
        Ok(serde_json::to_string(&line).map_err(Error::other)? + "\n")
    })
}

fn write_cases(
    task: &dyn Task,
    path: &Path,
    render: impl Fn(&Case) -> Result<String>,
) -> Result<()> {
    let written = write_atomically(path, |file| {
        task.cases().try_for_each(|case| {
            file.write_all(
                case.and_then(|case| render(&case)).map_err(io::Error::other)?.as_bytes(),
            )
        })
    });
    match written {
        // The task's own error travelled inside the I/O error.
        Err(Error::Io { path, cause }) => {
            Err(cause.downcast().unwrap_or_else(|cause| Error::Io { path, cause }))
        }
        other => other,
    }
}
