//! `locate` and `train`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bugsift::dedup::Finder;
use bugsift::locate::{
    Filter, LessonSource, Located, Locator, LocatorBuilder, Suspect, Training, user_cache_folder,
};
use clap::Args;

use crate::console::Console;
use crate::input::{Globs, MethodSpec, Question, Reading, parse_threshold, parse_top};

#[derive(Args)]
pub(crate) struct Locate {
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    project: Project,
    /// default, bm25, similar-terms or another method, with any settings as in bm25:k1=2
    #[arg(long, value_name = "NAME", default_value = "default")]
    method: MethodSpec,
    /// Ignore all commits and past reports
    #[arg(long)]
    no_history: bool,
    /// How many files to list
    #[arg(long, value_name = "K", default_value_t = 10, value_parser = parse_top)]
    top: usize,
    /// Say why each file is listed
    #[arg(long)]
    explain: bool,
    /// Leave out files that score lower; under the default method, a share from 0 to 1
    #[arg(long, value_name = "X", value_parser = parse_threshold)]
    threshold: Option<f32>,
    /// Print a line of JSON
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print Markdown, in which names and reasons stay text; nothing if no file is listed
    #[arg(long)]
    markdown: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub(crate) struct Train {
    #[command(flatten)]
    project: Project,
    /// Print a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
struct Project {
    /// A working tree, a folder inside one, a bare clone or a plain folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// A branch, tag or commit [default: the files on disk]
    #[arg(long)]
    rev: Option<String>,
    /// A file of the project's past reports, in any format
    #[arg(long, value_name = "FILE")]
    reports: Vec<PathBuf>,
    /// A store of the project's past reports
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    #[command(flatten)]
    globs: Globs,
}

impl Project {
    /// The globs, less the exports: one that lies in the tree would match a report better than any code.
    fn filter(&self) -> Result<Filter> {
        let root = self.repo.canonicalize().ok();
        let as_glob = |export: &PathBuf| {
            let path = export.canonicalize().ok()?;
            let names =
                path.strip_prefix(root.as_ref()?).ok()?.iter().map(|name| name.to_string_lossy());
            Some(
                names
                    .map(|name| name.chars().fold("/".to_owned(), push_literal))
                    .collect::<String>(),
            )
        };
        let exclude =
            self.globs.exclude.iter().cloned().chain(self.reports.iter().filter_map(as_glob));
        Ok(Filter::new(&self.globs.include, exclude)?)
    }

    fn builder(&self, reading: &Reading, console: &Console) -> Result<LocatorBuilder> {
        let mut builder =
            Locator::builder(&self.repo).filter(self.filter()?).progress(console.progress());
        if let Some(store) = &self.store {
            builder = builder.reports(Finder::open(store)?.reports()?);
        }
        builder = builder.reports(reading.load(&self.reports, console)?);
        if let Some(revision) = &self.rev {
            builder = builder.revision(revision);
        }
        Ok(match user_cache_folder() {
            Some(folder) => builder.cache(folder),
            None => builder,
        })
    }
}

impl Locate {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let report =
            self.question.read(&self.reading, !self.project.reports.is_empty(), console)?;
        let builder = self
            .project
            .builder(&self.reading, console)?
            .method(self.method.name(), self.method.overrides());
        let locator = if self.no_history { builder.without_history() } else { builder }.open()?;
        let mut located = if self.explain {
            locator.explain(&report, self.top)
        } else {
            locator.locate(&report, self.top)
        }?;
        // The process is about to end, and freeing the index would be a twentieth of its time.
        std::mem::forget(locator);
        console.warn(&located.warnings);
        located.results.retain(|file| self.threshold.is_none_or(|least| file.score >= least));
        if self.json {
            return console.json(&located);
        }
        if self.markdown {
            return console.write(|out| out.write_all(located.to_markdown().as_bytes()));
        }
        console.lines(located.results.iter().flat_map(suspect_lines))?;
        console.note(coverage(&located));
        Ok(())
    }
}

impl Train {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        if self.project.reports.is_empty() {
            self.reading.refuse_flags()?;
        }
        user_cache_folder()
            .context("there is no cache folder to keep the result in; set BUGSIFT_CACHE")?;
        let locator = self.project.builder(&self.reading, console)?.open()?;
        console.warn(locator.refresh()?);
        let training = locator.train()?;
        if self.json { console.json(&training) } else { console.lines(training_lines(&training)) }
    }
}

fn push_literal(mut glob: String, c: char) -> String {
    glob.extend(r"\*?[]{} ".contains(c).then_some('\\').into_iter().chain([c]));
    glob
}

fn suspect_lines(suspect: &Suspect) -> Vec<String> {
    let functions =
        suspect.functions.iter().map(|function| format!("{}:{}", function.name, function.line));
    let functions = Some(functions.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty());
    let reasons =
        suspect.reasons.iter().map(|reason| format!("{:+.2} {}", reason.score, reason.reason));
    let details = functions.into_iter().chain(reasons).map(|detail| format!("{:9}{detail}", ""));
    [format!("{:7.3}  {}", suspect.score, suspect.path)].into_iter().chain(details).collect()
}

fn coverage(Located { files, skipped, .. }: &Located) -> String {
    let counts = [
        (skipped.binary, "binary"),
        (skipped.oversized, "oversized"),
        (skipped.missing, "missing"),
        (skipped.links, "linked"),
        (skipped.unreadable, "unreadable"),
        (skipped.changed, "changed while read"),
    ];
    let reasons: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, why)| format!("{count} {why}"))
        .collect();
    if reasons.is_empty() {
        format!("searched {files} files")
    } else {
        format!("searched {files} files; skipped {}", reasons.join(", "))
    }
}

fn training_lines(training: &Training) -> Vec<String> {
    let source = match training.source {
        LessonSource::Reports => "reports",
        LessonSource::Commits => "commit messages",
    };
    let found = format!("found {} fixes in {source}", training.fixes);
    if training.held_out == 0 {
        let verdict = "nothing changes: learning needs 30 fixes, and their files in this clone";
        return vec![found, verdict.into()];
    }
    let Training { held_out, mrr_before, mrr_after, .. } = training;
    let verdict = if training.kept {
        "`locate` now uses the adapted weights"
    } else {
        "the shipped weights stay"
    };
    let comparison = format!(
        "mean reciprocal rank on the latest {held_out}: {mrr_before:.3} shipped, {mrr_after:.3} adapted"
    );
    vec![found, comparison, verdict.into()]
}
