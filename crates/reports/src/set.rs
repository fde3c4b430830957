//! Several files as one set of reports.

use std::collections::hash_map::Entry;
use std::io::Read;
use std::path::Path;

use bugsift_core::{Error, Report, Result, Timestamp, terminal_text};
use foldhash::HashMap;

use crate::draft::is_number;
use crate::fault::quoted;
use crate::input::Bytes;
use crate::options::open_path;
use crate::reports::Purpose;
use crate::summary::counted;
use crate::{Format, ReadOptions, Reports, Summary};

/// The reports of one or more files.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReportSet {
    /// Oldest first, then those without a date; ties keep the files' order. No id repeats.
    pub reports: Vec<Report>,
    /// What was merged and left out, and the warnings to show.
    pub summary: Summary,
}

impl ReadOptions {
    /// Reads `paths` as one set.
    ///
    /// A report that occurs twice is merged, and the later record's values win. Where different
    /// reports share an id, ids become `owner/name#12`, with a warning; if nothing tells their
    /// trackers apart, that is an error. `PostLinks.xml` applies to `Posts.xml`, in either order.
    pub fn load(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<ReportSet> {
        let mut set = Builder::default();
        for path in paths {
            let (name, reader) = open_path(path.as_ref())?;
            set.read(name, reader, self)?;
        }
        Ok(set.finish())
    }

    /// Like [`load`](Self::load), for one reader. Messages call it `name`.
    pub fn load_from(&self, name: &str, reader: impl Read + Send) -> Result<ReportSet> {
        let mut set = Builder::default();
        set.read(name.to_owned(), Box::new(reader), self)?;
        Ok(set.finish())
    }
}

#[derive(Default)]
struct Builder {
    reports: Vec<Report>,
    origins: Vec<Origin>,
    files: Vec<String>,
    /// The first report with each id.
    by_id: HashMap<String, usize>,
    /// The later reports that share an id, by [`qualified`] id in lower case.
    namesakes: HashMap<String, usize>,
    /// Whether ids need their tracker's name.
    qualify: bool,
    /// The first id that was merged under a new title, and how many were.
    retitled: Option<(String, u64)>,
    links: Vec<(String, String)>,
    summary: Summary,
}

struct Origin {
    file: usize,
    line: u64,
    is_question: bool,
}

impl Builder {
    fn read(&mut self, name: String, reader: Bytes<'_>, options: &ReadOptions) -> Result<()> {
        let mut reports = Reports::new(&name, reader, options, Purpose::Set)?;
        let file = self.files.len();
        self.files.push(name);
        while let Some(report) = reports.next() {
            let is_question = reports.format() == Format::StackExchange;
            self.add(report?, Origin { file, line: reports.line(), is_question })?;
        }
        self.links.extend(reports.take_links());
        self.summary.add(reports.summary());
        Ok(())
    }

    fn add(&mut self, mut report: Report, origin: Origin) -> Result<()> {
        // An id that an earlier run qualified must still meet its bare form.
        if let Some((prefix, bare)) = report.id.rsplit_once('#')
            && tracker(&report) == Some(prefix)
            && !bare.is_empty()
        {
            report.id = bare.to_owned();
            self.qualify = true;
        }
        let new = self.reports.len();
        let first = *self.by_id.entry(report.id.clone()).or_insert(new);
        let mut same = first;
        if first != new && !is_same(&self.reports[first], &report) {
            match (tracker(&self.reports[first]), tracker(&report)) {
                (Some(a), Some(b)) if !a.eq_ignore_ascii_case(b) => {
                    let key = qualified(b, &report.id).to_lowercase();
                    same = match self.namesakes.entry(key) {
                        Entry::Vacant(entry) => *entry.insert(new),
                        Entry::Occupied(entry) => *entry.get(),
                    };
                    self.qualify = true;
                    if same != new && !is_same(&self.reports[same], &report) {
                        return Err(self.clash(same, &report, &origin));
                    }
                }
                _ => return Err(self.clash(first, &report, &origin)),
            }
        }
        if same == new {
            self.reports.push(report);
            self.origins.push(origin);
        } else {
            let titles = [&self.reports[same].title, &report.title];
            if titles[0] != titles[1] && titles.iter().all(|title| !title.is_empty()) {
                self.retitled.get_or_insert_with(|| (report.id.clone(), 0)).1 += 1;
            }
            merge(&mut self.reports[same], report);
            self.origins[same].is_question |= origin.is_question;
            self.summary.merged += 1;
        }
        Ok(())
    }

    fn clash(&self, earlier: usize, report: &Report, origin: &Origin) -> Error {
        let place = |origin: &Origin| format!("{}, line {}", self.files[origin.file], origin.line);
        Error::input(terminal_text(&format!(
            "{}: {} has the id {}, as has a different report, {} ({}); \
             export both with their URLs, or read them separately",
            place(origin),
            quoted(&report.title),
            quoted(&report.id),
            quoted(&self.reports[earlier].title),
            place(&self.origins[earlier]),
        )))
    }

    fn finish(mut self) -> ReportSet {
        self.apply_post_links();
        if self.qualify {
            self.qualify_ids();
        } else {
            self.keep_links_within_repositories();
        }
        let Self { mut reports, mut summary, retitled, .. } = self;
        if summary.merged > 0 {
            let retitled = retitled
                .map(|(id, count)| format!(", {count} with a changed title, as {}", quoted(&id)));
            let repeats = counted(summary.merged, "repeated report");
            summary.warnings.push(format!("merged {repeats}{}", retitled.unwrap_or_default()));
        }
        let time = |report: &Report| report.created.unwrap_or(Timestamp::MAX);
        if !reports.is_sorted_by_key(time) {
            reports.sort_by_cached_key(time);
        }
        let undated = reports.iter().filter(|report| report.created.is_none()).count();
        if 0 < undated && undated < reports.len() {
            let undated = counted(undated as u64, "report");
            summary.warnings.push(format!("{undated} without a date placed last, as the newest"));
        }
        summary.reports = reports.len() as u64;
        summary.blank = reports.iter().filter(|report| report.is_blank()).count() as u64;
        ReportSet { reports, summary }
    }

    fn apply_post_links(&mut self) {
        let (mut unmatched, mut further) = (0, 0);
        for (duplicate, target) in std::mem::take(&mut self.links) {
            match self.by_id.get(&duplicate).filter(|&&at| self.origins[at].is_question) {
                Some(&at) => {
                    let kept = self.reports[at].duplicate_of.get_or_insert_with(|| target.clone());
                    further += u64::from(*kept != target);
                }
                None => unmatched += 1,
            }
        }
        let reasons = [
            (unmatched, "whose question is in no Posts.xml given"),
            (further, "whose question already has a target"),
        ];
        for (count, reason) in reasons.into_iter().filter(|reason| reason.0 > 0) {
            let links = counted(count, "duplicate link");
            self.summary.warnings.push(format!("left out {links} {reason}"));
        }
    }

    fn qualify_ids(&mut self) {
        // Keys like `PROJ-12` keep their form unless they clash.
        let bare = |key: &String| key.rsplit('#').next().unwrap_or_default().to_owned();
        let shared: foldhash::HashSet<String> = self.namesakes.keys().map(bare).collect();
        for report in &mut self.reports {
            let Some(tracker) = tracker(report).map(str::to_owned) else { continue };
            for id in std::iter::once(&mut report.id).chain(&mut report.duplicate_of) {
                if is_number(id) || shared.contains(&id.to_lowercase()) {
                    *id = qualified(&tracker, id);
                }
            }
        }
        if !self.namesakes.is_empty() {
            let shared = counted(shared.len() as u64, "id");
            let warning = format!("trackers share {shared}, so ids are written as owner/name#12");
            self.summary.warnings.push(warning);
        }
    }

    /// Keeps `#12` from meaning another repository's 12, and lets `owner/name#12` mean it.
    fn keep_links_within_repositories(&mut self) {
        for at in 0..self.reports.len() {
            let Report { duplicate_of: Some(link), repo: Some(home), .. } = &self.reports[at]
            else {
                continue;
            };
            let (repo, number) = link.rsplit_once('#').unwrap_or((home, link));
            let target = self.by_id.get(number).filter(|_| is_number(number));
            if let Some(found) = target.and_then(|&target| self.reports[target].repo.as_ref()) {
                let is_meant = found.eq_ignore_ascii_case(repo);
                let link = if is_meant { number.to_owned() } else { qualified(repo, number) };
                self.reports[at].duplicate_of = Some(link);
            }
        }
    }
}

fn qualified(tracker: &str, id: &str) -> String {
    format!("{tracker}#{id}")
}

/// What a report's id is unique within: its repository, or else its URL's host.
fn tracker(report: &Report) -> Option<&str> {
    report.repo.as_deref().or_else(|| report.url.as_ref()?.split_once("://")?.1.split('/').next())
}

/// Whether two records with one id are of one report. Titles get edited, and a CSV export has
/// local time to the minute, so no single value has to match.
fn is_same(a: &Report, b: &Report) -> bool {
    let times = a.created.zip(b.created).map(|(a, b)| (a.as_second(), b.as_second()));
    let within_zones = times.is_none_or(|(a, b)| a.abs_diff(b) <= 26 * 3600);
    if let (Some(a), Some(b)) = (&a.repo, &b.repo) {
        return a.eq_ignore_ascii_case(b) && within_zones;
    }
    if a.url.is_some() && a.url == b.url {
        return true;
    }
    let same_title = a.title == b.title && (!a.title.is_empty() || a.body == b.body);
    let same_text = same_title || (a.body == b.body && !a.body.is_empty());
    let Some((first, second)) = times else {
        let hosts_differ = a.url.is_some() && b.url.is_some() && tracker(a) != tracker(b);
        return same_text && !hosts_differ;
    };
    // Whole minutes and days coincide by chance, or in rows typed by hand.
    (same_text && within_zones) || (first == second && first % 60 != 0)
}

/// Takes every value that the `later` record has.
fn merge(report: &mut Report, later: Report) {
    fn take<T: Default + PartialEq>(value: &mut T, later: T) {
        if later != T::default() {
            *value = later;
        }
    }
    let mut states = later.status.iter().flat_map(|status| status.split_whitespace());
    if states.any(|state| {
        ["open", "opened", "reopened"].iter().any(|open| state.eq_ignore_ascii_case(open))
    }) {
        // Opening a report again withdraws how it was closed.
        (report.fixed, report.duplicate_of, report.fix_commit) = (None, None, None);
    }
    // A time with seconds comes from an export that also names the zone.
    let has_seconds = |time: Option<Timestamp>| time.is_some_and(|t| t.as_second() % 60 != 0);
    for (time, later) in [(&mut report.created, later.created), (&mut report.fixed, later.fixed)] {
        if has_seconds(later) || !has_seconds(*time) {
            take(time, later);
        }
    }
    if later.comments.len() >= report.comments.len() {
        report.comments = later.comments;
    }
    report.fields.extend(later.fields);
    take(&mut report.title, later.title);
    take(&mut report.body, later.body);
    take(&mut report.url, later.url);
    take(&mut report.status, later.status);
    take(&mut report.tags, later.tags);
    take(&mut report.score, later.score);
    take(&mut report.duplicate_of, later.duplicate_of);
    take(&mut report.fixed_files, later.fixed_files);
    take(&mut report.repo, later.repo);
    take(&mut report.base_commit, later.base_commit);
    take(&mut report.fix_commit, later.fix_commit);
}
