//! Training text: reports and lines from files and folders.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bugsift_core::{Error, Report, Result, terminal_text};

use crate::detect::Syntax;
use crate::fault::{Fault, Parsed};
use crate::input::Input;
use crate::options::open_path;
use crate::reports::{Opened, Purpose};
use crate::{ReadOptions, Reports, Summary};

/// Report files, plain text with one sentence a line, and folders of both, gzipped or not.
///
/// It streams from disk, and can be read once for each epoch.
///
/// ```
/// use bugsift_reports::Corpus;
///
/// # let folder = tempfile::tempdir()?;
/// # std::fs::write(folder.path().join("a.txt"), "the heap overflowed\nout of memory\n")?;
/// let corpus = Corpus::open([folder.path()])?;
/// let mut words = 0;
/// for passage in corpus.passages() {
///     words += passage?.texts().flat_map(str::split_whitespace).count();
/// }
/// assert_eq!(words, 6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Corpus {
    files: Vec<CorpusFile>,
    options: ReadOptions,
}

#[derive(Clone, Debug)]
struct CorpusFile {
    path: PathBuf,
    /// A file that the user did not name is skipped, with a warning, if it is of no known kind.
    in_folder: bool,
    /// For a pipe, whether it has been read.
    drained: Option<Arc<AtomicBool>>,
}

/// A piece of a [`Corpus`].
#[derive(Clone, Debug, PartialEq)]
pub enum Passage {
    /// A line of plain text that is not blank. One of over 256 KiB is cut at spaces.
    Line(String),
    /// A report. A Stack Exchange answer is one too, with only a body.
    Report(Box<Report>),
}

impl Passage {
    /// The line, or the report's title, body and comments, without the empty ones.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let (first, second, comments) = match self {
            Self::Line(line) => (line.as_str(), "", &[][..]),
            Self::Report(report) => (&*report.title, &*report.body, &report.comments[..]),
        };
        let comments = comments.iter().map(|comment| comment.body.as_str());
        [first, second].into_iter().chain(comments).filter(|text| !text.is_empty())
    }

    /// The report's tags; a line has none.
    pub fn tags(&self) -> &[String] {
        match self {
            Self::Line(_) => &[],
            Self::Report(report) => &report.tags,
        }
    }
}

impl ReadOptions {
    /// The [`Corpus`] of `paths`. [`Format::Text`](crate::Format::Text) takes every file as lines.
    pub fn corpus(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Corpus> {
        let mut files = Vec::new();
        for path in paths {
            let path = path.as_ref();
            let is_stdin = path == Path::new("-");
            let kind =
                (!is_stdin).then(|| fs::metadata(path)).transpose().map_err(Error::io(path))?;
            if kind.as_ref().is_some_and(fs::Metadata::is_dir) {
                list_folder(path, &mut files)?;
            } else {
                let drained = kind.is_none_or(|kind| !kind.is_file()).then(Arc::default);
                files.push(CorpusFile { path: path.to_owned(), in_folder: false, drained });
            }
        }
        Ok(Corpus { files, options: self.clone().answers_apart(true) })
    }
}

/// Adds a folder's files in name order, without hidden ones and without entering linked folders.
fn list_folder(folder: &Path, files: &mut Vec<CorpusFile>) -> Result<()> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect);
    let mut entries: Vec<fs::DirEntry> = entries.map_err(Error::io(folder))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = entry.path();
        if entry.file_type().map_err(Error::io(&path))?.is_dir() {
            list_folder(&path, files)?;
        } else if path.is_file() {
            files.push(CorpusFile { path, in_folder: true, drained: None });
        }
    }
    Ok(())
}

impl Corpus {
    /// The corpus of `paths`, with the default [`ReadOptions`].
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        ReadOptions::new().corpus(paths)
    }

    /// Its files, in reading order.
    pub fn files(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    /// One pass over it. Every pass gives the same passages; a second one over a pipe is an error.
    pub fn passages(&self) -> Passages<'_> {
        let (files, options) = (self.files.iter(), &self.options);
        Passages { files, options, current: None, summary: Summary::default() }
    }

    /// Makes one pass, and calls `visit` with each of the passages' [texts](Passage::texts).
    pub fn for_each_text(&self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<Summary> {
        let mut passages = self.passages();
        for passage in &mut passages {
            passage?.texts().try_for_each(&mut visit)?;
        }
        Ok(passages.summary)
    }
}

/// One pass over a [`Corpus`]. It ends after an error.
pub struct Passages<'a> {
    files: std::slice::Iter<'a, CorpusFile>,
    options: &'a ReadOptions,
    current: Option<Current>,
    summary: Summary,
}

enum Current {
    Lines(Box<Lines>),
    Reports(Box<Reports<'static>>),
}

impl Passages<'_> {
    /// The counts and warnings of the files that have ended.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    fn advance(&mut self) -> Result<Option<Passage>> {
        loop {
            match &mut self.current {
                Some(Current::Lines(lines)) => {
                    if let Some(line) = lines.next(self.options)? {
                        return Ok(Some(Passage::Line(line)));
                    }
                }
                Some(Current::Reports(reports)) => match reports.next().transpose()? {
                    Some(report) => return Ok(Some(Passage::Report(Box::new(report)))),
                    None => self.summary.add(reports.summary()),
                },
                None => {}
            }
            self.current = None;
            let Some(file) = self.files.next() else { return Ok(None) };
            self.current = self.open(file)?;
        }
    }

    fn open(&mut self, file: &CorpusFile) -> Result<Option<Current>> {
        if file.drained.as_ref().is_some_and(|drained| drained.swap(true, Ordering::Relaxed)) {
            let problem = "a pipe cannot be read a second time; save it to a file";
            return Err(Error::input(format!("{}: {problem}", file.path.display())));
        }
        let (name, reader) = open_path(&file.path)?;
        let opened = Opened::new(&name, reader, self.options, Purpose::Corpus)?;
        let current = opened.and_then(|opened| match opened.syntax {
            Syntax::Text => {
                let lines =
                    Lines { name: name.clone(), input: opened.input, ready: VecDeque::new() };
                Ok(Current::Lines(Box::new(lines)))
            }
            _ => Ok(Current::Reports(opened.reports(&name, self.options, Purpose::Corpus)?.into())),
        });
        match current {
            Err(Fault::Unsupported(problem)) if file.in_folder => {
                let warning = format!("{name}: skipped, since {problem}");
                self.summary.warnings.push(terminal_text(&warning).into());
                Ok(None)
            }
            current => current.map(Some).map_err(|fault| fault.in_file(&name)),
        }
    }
}

impl Iterator for Passages<'_> {
    type Item = Result<Passage>;

    fn next(&mut self) -> Option<Result<Passage>> {
        let next = self.advance();
        if next.is_err() {
            (self.files, self.current) = ([].iter(), None);
        }
        next.transpose()
    }
}

impl std::fmt::Debug for Passages<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Passages").field("summary", &self.summary).finish_non_exhaustive()
    }
}

struct Lines {
    name: String,
    input: Input<'static>,
    ready: VecDeque<String>,
}

impl Lines {
    fn next(&mut self, options: &ReadOptions) -> Result<Option<String>> {
        while self.ready.is_empty() {
            options.progress.report("reading lines", self.input.line() - 1, None)?;
            if !self.refill().map_err(|fault| fault.in_file(&self.name))? {
                break;
            }
        }
        Ok(self.ready.pop_front())
    }

    /// Splits off the window's whole lines, and says whether there may be more.
    fn refill(&mut self) -> Parsed<bool> {
        let window = self.input.window();
        let length = if self.input.at_end() {
            window.len()
        } else {
            // Corpora like text8 are a single line.
            let last =
                memchr::memrchr2(b'\n', b'\r', window).or_else(|| memchr::memrchr(b' ', window));
            last.map_or(0, |last| last + 1)
        };
        let text = self.input.text(length)?;
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([length]) {
            let line = &text[start..end];
            if !line.trim_start().is_empty() {
                self.ready.push_back(line.to_owned());
            }
            start = end + 1;
        }
        self.input.advance(length);
        Ok(self.input.grow()? || length > 0)
    }
}
