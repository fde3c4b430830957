//! Flags that several commands share.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bugsift::Report;
use bugsift::repo::Filter;
use bugsift::reports::{Column, DateOrder, Format, ReadOptions};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};

use crate::console::Console;

#[derive(Args)]
#[command(next_help_heading = "Reading report files")]
pub(crate) struct Reading {
    /// The files' format [default: recognised by content]
    #[arg(long, value_parser = format_parser(), ignore_case = true)]
    format: Option<Format>,
    /// The column or JSON key that holds a field, as in title=Betreff
    #[arg(long = "column", value_name = "FIELD=HEADER")]
    columns: Vec<Column>,
    /// How to read a date like 01/02/2024 or 21/09/30
    #[arg(long, value_name = "dmy|mdy|ymd")]
    date_order: Option<DateOrder>,
    /// The encoding of files that do not declare one, as in windows-1252 [default: UTF-8]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.name()))
        .try_map(|name| name.parse::<Format>())
}

impl Reading {
    pub(crate) fn options(&self, console: &Console) -> ReadOptions {
        ReadOptions::new()
            .format(self.format)
            .columns(self.columns.iter().cloned())
            .date_order(self.date_order)
            .encoding(self.encoding.as_deref())
            .progress(console.progress())
    }

    /// For a command that was given no file of reports.
    pub(crate) fn refuse_flags(&self) -> Result<()> {
        let flags = [
            ("--format", self.format.is_some()),
            ("--column", !self.columns.is_empty()),
            ("--date-order", self.date_order.is_some()),
            ("--encoding", self.encoding.is_some()),
        ];
        match flags.into_iter().find(|&(_, is_given)| is_given) {
            Some((flag, _)) => {
                bail!("{flag} says how to read a file of reports, but none is given")
            }
            None => Ok(()),
        }
    }

    /// The one report of a file, when the flags were given for other files.
    fn read_beside_others(&self, path: &Path, console: &Console) -> bugsift::Result<Report> {
        let options = || self.options(console).format(None);
        match options().encoding(None).read_one(path) {
            // A pipe cannot be read twice.
            Err(_) if self.encoding.is_some() && path.is_file() => options().read_one(path),
            outcome => outcome,
        }
    }

    /// The reports of all `files`, oldest first.
    pub(crate) fn load(
        &self,
        files: &[impl AsRef<Path>],
        console: &Console,
    ) -> Result<Vec<Report>> {
        let set = self.options(console).load(files)?;
        console.warn(&set.summary.warnings);
        Ok(set.reports)
    }
}

/// The report that is asked about.
#[derive(Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Question {
    /// The report's text; its first line is the title
    text: Option<String>,
    /// A file that holds the report as text, Markdown or JSON; - is standard input
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl Question {
    pub(crate) fn file_stem(&self) -> Option<&str> {
        self.report.as_ref()?.file_stem()?.to_str()
    }

    /// `--format` and `--encoding` describe the `--reports` files if there are any, or else this one.
    pub(crate) fn read(
        &self,
        reading: &Reading,
        has_other_files: bool,
        console: &Console,
    ) -> Result<Report> {
        if self.report.is_none() && !has_other_files {
            reading.refuse_flags()?;
        }
        let report = match &self.report {
            Some(path) if has_other_files => reading.read_beside_others(path, console)?,
            Some(path) => reading.options(console).read_one(path)?,
            None => Report::from_text(self.text.as_deref().unwrap_or_default()),
        };
        if report.is_blank() {
            bail!("the report is empty: it needs a title or a description");
        }
        Ok(report)
    }
}

#[derive(Args)]
pub(crate) struct Globs {
    /// Only files that match, as in .gitignore: '*.py' matches at any depth
    #[arg(long, value_name = "GLOB")]
    pub(crate) include: Vec<String>,
    /// No files that match
    #[arg(long, value_name = "GLOB")]
    pub(crate) exclude: Vec<String>,
}

impl Globs {
    /// For a command whose `--repo` is optional: without it, the globs would have no effect.
    pub(crate) fn need_repo() -> ArgGroup {
        ArgGroup::new("globs").args(["include", "exclude"]).multiple(true).requires("repo")
    }

    pub(crate) fn filter(&self) -> Result<Filter> {
        Ok(Filter::new(&self.include, &self.exclude)?)
    }
}

/// A least score. Nothing reaches `NaN`, so it would empty a list in silence.
pub(crate) fn parse_threshold(text: &str) -> Result<f32> {
    match text.parse::<f32>()? {
        threshold if threshold.is_nan() => bail!("it is not a number"),
        threshold => Ok(threshold),
    }
}

/// How many results to list. Zero would pass for an answer that there are none.
pub(crate) fn parse_top(text: &str) -> Result<usize> {
    match text.parse()? {
        0 => bail!("it must be at least 1"),
        top => Ok(top),
    }
}

/// A method's name and any changed settings: `bm25` or `bm25:k1=2,b=0.5`.
#[derive(Clone)]
pub(crate) struct MethodSpec(String);

impl MethodSpec {
    pub(crate) fn label(&self) -> &str {
        &self.0
    }

    pub(crate) fn name(&self) -> &str {
        self.0.split_once(':').map_or(&self.0, |(name, _)| name)
    }

    pub(crate) fn overrides(&self) -> Vec<&str> {
        self.0.split_once(':').map(|(_, pairs)| pairs.split(',').collect()).unwrap_or_default()
    }
}

impl From<&str> for MethodSpec {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}
