//! `duplicates` and `scan`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::Result;
use bugsift::dedup::{Duplicate, Filter, Finder, Group, Member, Search};
use bugsift::locate::user_cache_folder;
use bugsift::{Timestamp, parse_time};
use clap::Args;

use crate::console::Console;
use crate::input::{Question, Reading, parse_top};

#[derive(Args)]
pub(crate) struct Duplicates {
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    tracker: Tracker,
    /// default, rep, tfidf, bm25f, lda or another retriever
    #[arg(long, value_name = "NAME", default_value = "default")]
    method: String,
    /// List the K nearest, likely or not [default: only the likely ones]
    #[arg(long, value_name = "K", value_parser = parse_top)]
    top: Option<usize>,
    /// Say what adds to each score
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    listing: Listing,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub(crate) struct Scan {
    #[command(flatten)]
    tracker: Tracker,
    #[command(flatten)]
    listing: Listing,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[group(required = true)]
struct Tracker {
    /// A file of the tracker's reports, in any format
    #[arg(long, value_name = "FILE")]
    reports: Vec<PathBuf>,
    /// A store made by `bugsift import`
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
}

#[derive(Args)]
struct Listing {
    /// The least probability to list, from 0 to 1
    #[arg(long, value_name = "P")]
    threshold: Option<f32>,
    /// Only reports with one of these statuses; closed also matches "closed completed"
    #[arg(long = "status", value_name = "STATUS")]
    statuses: Vec<String>,
    /// Only reports with all of these tags
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Only reports filed then or later, as in 2024-01-31 (UTC) or RFC 3339
    #[arg(long, value_name = "DATE", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Only reports filed before then
    #[arg(long, value_name = "DATE", value_parser = parse_time)]
    until: Option<Timestamp>,
    /// Print a line of JSON
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print Markdown, in which the reports' text stays text
    #[arg(long)]
    markdown: bool,
}

impl Duplicates {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let mut report =
            self.question.read(&self.reading, !self.tracker.reports.is_empty(), console)?;
        bugsift::dedup::method(&self.method, &[])?;
        let finder = self.tracker.open(&self.reading, console)?;
        // A text file has no id, and is stored under its name.
        if let Some(name) = self.question.file_stem().filter(|_| report.id.is_empty())
            && finder.get(name)?.is_some_and(|stored| stored.title == report.title)
        {
            report.id = name.to_owned();
        }
        if self.method == "default" {
            self.tracker.prepare(&finder, console)?;
        }
        let Self { method, top, explain, listing, .. } = self;
        let search =
            Search { method, top, explain, threshold: listing.threshold, filter: listing.filter() };
        let found = finder.search(&report, &search)?;
        if listing.json {
            console.json(&found)
        } else if listing.markdown {
            console.write(|out| out.write_all(found.to_markdown().as_bytes()))
        } else if found.results.is_empty() {
            console.lines(["no likely duplicate"])
        } else {
            console.lines(found.results.iter().flat_map(duplicate_lines))
        }
    }
}

impl Scan {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        if self.tracker.reports.is_empty() {
            self.reading.refuse_flags()?;
        }
        let finder = self.tracker.open(&self.reading, console)?;
        self.tracker.prepare(&finder, console)?;
        let scan =
            finder.scan(self.listing.threshold, &self.listing.filter(), &console.progress())?;
        if self.listing.json {
            console.json_results(&scan.groups)
        } else if self.listing.markdown {
            console.write(|out| out.write_all(scan.to_markdown().as_bytes()))
        } else if scan.groups.is_empty() {
            console.lines(["no likely duplicates"])
        } else {
            console.lines(scan.groups.iter().flat_map(group_lines))
        }
    }
}

impl Tracker {
    fn open(&self, reading: &Reading, console: &Console) -> Result<Finder> {
        let stored = match self.store.as_ref().map(Finder::open).transpose()? {
            Some(finder) if self.reports.is_empty() => return Ok(finder),
            Some(finder) => finder.reports()?,
            None => Vec::new(),
        };
        let reports = stored.into_iter().chain(reading.load(&self.reports, console)?);
        Ok(Finder::unprepared(reports, &console.progress())?)
    }

    fn prepare(&self, finder: &Finder, console: &Console) -> Result<()> {
        match self.cache_file() {
            Some(cache) => Ok(finder.prepare_with_cache(cache, &console.progress())?),
            None => Ok(finder.prepare(&console.progress())?),
        }
    }

    /// Where what is learned from the files is kept. Their next contents take the same place.
    fn cache_file(&self) -> Option<PathBuf> {
        if self.reports.is_empty() {
            return None;
        }
        let mut name = DefaultHasher::new();
        for path in self.reports.iter().chain(&self.store) {
            path.canonicalize().ok()?.hash(&mut name);
        }
        let folder = user_cache_folder()?.join("duplicates");
        std::fs::create_dir_all(&folder).ok()?;
        Some(folder.join(format!("{:016x}.bugsift", name.finish())))
    }
}

impl Listing {
    fn filter(&self) -> Filter {
        Filter {
            statuses: self.statuses.clone(),
            tags: self.tags.clone(),
            since: self.since,
            until: self.until,
        }
    }
}

fn duplicate_lines(result: &Duplicate) -> Vec<String> {
    let figure = result.probability.map_or_else(|| format!("{:.3}", result.score), percent);
    let mut details: Vec<String> = result.url.iter().cloned().collect();
    details.extend(result.similar_text.then(|| "similar text".to_owned()));
    if !result.words.is_empty() {
        details.push(format!("matches: {}", result.words.join(", ")));
    }
    if !result.members.is_empty() {
        let ids: Vec<&str> = result.members.iter().map(|member| member.id.as_str()).collect();
        details.push(format!("in a bucket of {} with: {}", result.size, ids.join(", ")));
    }
    details.extend(
        result.reasons.iter().map(|reason| format!("{:+.2} {}", reason.score, reason.reason)),
    );
    let details = details.into_iter().map(|detail| format!("{:9}{detail}", ""));
    [format!("{figure:>7}  {}", heading(&result.report))].into_iter().chain(details).collect()
}

fn group_lines(group: &Group) -> Vec<String> {
    let suspects = group.duplicates.iter().map(|suspect| {
        format!(
            "{:>7}  {} (like {})",
            percent(suspect.probability),
            heading(&suspect.report),
            suspect.like
        )
    });
    [heading(&group.report)].into_iter().chain(suspects).collect()
}

fn heading(report: &Member) -> String {
    let status = report.status.as_ref().map(|status| format!(" [{status}]")).unwrap_or_default();
    format!("{}{status}  {}", report.id, report.title)
}

fn percent(probability: f32) -> String {
    format!("{:.0}%", 100.0 * probability)
}
