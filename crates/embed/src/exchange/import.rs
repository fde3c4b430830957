use std::borrow::Cow;
use std::io::{self, BufRead, ErrorKind, Read, Take};
use std::path::Path;
use std::sync::Arc;

use bugsift_core::stored::Strings;
use bugsift_core::{Interner, Progress, Whitespace};

use crate::model::Parts;
use crate::settings::DIMENSIONS;
use crate::{Error, Model, Result, VectorFormat, corpus};

/// Room for the largest dimension written with every digit.
const LONGEST_LINE: usize = 1 << 20;
/// The squares of larger numbers could add up to infinity.
const LARGEST_VALUE: f32 = 1e15;
const WORDS_A_REPORT: usize = 1 << 12;

impl Model {
    /// Reads another tool's vectors from a file, plain or gzipped; `-` is standard input.
    ///
    /// Words are kept byte for byte and looked up as they are. The model has no counts and no
    /// output vectors, and so no [`related`](Self::related) view. A word that is repeated or is not
    /// UTF-8 is an error; see [`import_renaming`](Self::import_renaming).
    pub fn import(
        path: impl AsRef<Path>,
        format: VectorFormat,
        progress: &Progress,
    ) -> Result<Self> {
        Importer::open(path.as_ref(), format, None)?.finish(progress)
    }

    /// As [`import`](Self::import), but a word that is repeated or is not UTF-8 gets a name of its
    /// own, with its row added, which `on_rename` receives. The C tool writes such words when it
    /// cuts a long one short.
    pub fn import_renaming(
        path: impl AsRef<Path>,
        format: VectorFormat,
        progress: &Progress,
        mut on_rename: impl FnMut(&str),
    ) -> Result<Self> {
        Importer::open(path.as_ref(), format, Some(&mut on_rename))?.finish(progress)
    }
}

/// Memory grows with what is read, never with what a header promises.
struct Importer<'a> {
    path: &'a Path,
    format: VectorFormat,
    reader: Box<dyn BufRead>,
    /// The line being read, from 1. In the binary format each entry counts as one.
    line: usize,
    /// The byte that ends each line; `None` until the first line has ended.
    line_end: Option<u8>,
    /// Zero until it is known.
    dimension: usize,
    words: Interner,
    values: Vec<f32>,
    /// Without it, a word that needs another name is an error.
    on_rename: Option<&'a mut dyn FnMut(&str)>,
}

impl<'a> Importer<'a> {
    fn open(
        path: &'a Path,
        format: VectorFormat,
        on_rename: Option<&'a mut dyn FnMut(&str)>,
    ) -> Result<Self> {
        let (reader, words, values) = (corpus::open(path)?, Interner::default(), Vec::new());
        Ok(Self {
            path,
            format,
            reader,
            line: 0,
            line_end: None,
            dimension: 0,
            words,
            values,
            on_rename,
        })
    }

    fn finish(mut self, progress: &Progress) -> Result<Model> {
        self.read(progress)?;
        let words: Strings = self.words.iter().collect();
        Model::new(Parts {
            counts: vec![0; words.len()],
            terms: words.clone(),
            spellings: words,
            dimension: self.dimension,
            inputs: self.values,
            outputs: None,
            analyzer: Arc::new(Whitespace),
            training: None,
        })
    }

    fn read(&mut self, progress: &Progress) -> Result<()> {
        let promised = (self.format != VectorFormat::Glove).then(|| self.header()).transpose()?;
        let is_binary = self.format == VectorFormat::Word2vec;
        while let Some(entry) = if is_binary { self.until(b' ') } else { self.next_line() }? {
            if entry.iter().all(|byte| is_gap(byte) || matches!(byte, b'\r' | b'\n')) {
                continue;
            }
            if is_binary { self.binary_entry(&entry) } else { self.text_entry(&entry) }?;
            if self.words.len().is_multiple_of(WORDS_A_REPORT) {
                progress.report("importing vectors", self.words.len() as u64, promised)?;
            }
        }
        match (promised, self.words.len() as u64) {
            (Some(promised), found) if promised != found => {
                Err(self
                    .malformed(format!("line 1 promises {promised} words, but there are {found}")))
            }
            (_, 0) => Err(self.malformed("the file holds no vectors")),
            _ => Ok(()),
        }
    }

    /// Reads the dimension and returns the number of words.
    fn header(&mut self) -> Result<u64> {
        let line = self.next_line()?.ok_or_else(|| self.malformed("the file is empty"))?;
        let line = String::from_utf8_lossy(&line);
        let numbers: Vec<_> = line.split_ascii_whitespace().map(str::parse::<usize>).collect();
        let [Ok(words), Ok(dimension)] = numbers[..] else {
            return Err(self.malformed(
                "it is not the number of words and the dimension; \
                 a file without that line is in the format `glove`",
            ));
        };
        self.set_dimension(dimension)?;
        Ok(words as u64)
    }

    fn set_dimension(&mut self, dimension: usize) -> Result<()> {
        if !DIMENSIONS.contains(&dimension) {
            let most = DIMENSIONS.end();
            return Err(
                self.malformed(format!("the dimension {dimension} is not from 1 to {most}"))
            );
        }
        self.dimension = dimension;
        Ok(())
    }

    fn binary_entry(&mut self, word: &[u8]) -> Result<()> {
        let start = self.values.len();
        self.values.resize(start + self.dimension, 0.0);
        match self.reader.read_exact(bytemuck::cast_slice_mut(&mut self.values[start..])) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                return Err(self.malformed("the vector is cut short"));
            }
            read => read.map_err(bugsift_core::Error::io(self.path))?,
        }
        let as_text = str::from_utf8(bytemuck::cast_slice(&self.values[start..]));
        let is_decimal = |text: &str| {
            text.contains('.')
                && text
                    .split_ascii_whitespace()
                    .next()
                    .is_some_and(|first| first.len() > 2 && first.parse::<f32>().is_ok())
        };
        if start == 0 && as_text.is_ok_and(is_decimal) {
            return Err(self.malformed("its numbers are decimal, so the format is `text`"));
        }
        // Some writers end each vector with a line break, and some do not.
        let word = word.strip_prefix(b"\n").unwrap_or(word);
        self.accept(word.strip_suffix(b" ").unwrap_or(word))
    }

    fn text_entry(&mut self, line: &[u8]) -> Result<()> {
        let indent = line.iter().take_while(|byte| is_gap(byte)).count();
        let line = line[indent..].trim_ascii_end();
        if self.dimension == 0 {
            let fields = line.split(is_gap).filter(|field| !field.is_empty()).count();
            self.set_dimension(fields.saturating_sub(1))?;
        }
        let (start, mut word) = (self.values.len(), line);
        // From the right, since some of GloVe's own words hold spaces.
        while self.values.len() - start <= self.dimension
            && let Some((rest, number)) = split_last_number(word)
        {
            self.values.push(number);
            word = rest;
        }
        if word.is_empty() || self.values.len() - start != self.dimension {
            let has_header = self.format == VectorFormat::Glove && start == 1;
            let hint =
                if has_header { "; if line 1 gives the size, the format is `text`" } else { "" };
            return Err(
                self.malformed(format!("it is not a word and {} numbers{hint}", self.dimension))
            );
        }
        self.values[start..].reverse();
        self.accept(word)
    }

    /// Adds `word` for the vector that was just read.
    fn accept(&mut self, word: &[u8]) -> Result<()> {
        let row = self.words.len();
        if !self.values[row * self.dimension..].iter().all(|value| value.abs() <= LARGEST_VALUE) {
            return Err(self.malformed("a number is not finite, or is beyond 1e15"));
        }
        let name = String::from_utf8_lossy(word);
        let fault = match name {
            Cow::Owned(_) => "is not UTF-8",
            Cow::Borrowed(word) if self.words.intern(word) as usize != row => "is given twice",
            Cow::Borrowed(_) => return Ok(()),
        };
        let Some(on_rename) = &mut self.on_rename else {
            let advice = format!("if the format really is `{}`, import with renaming", self.format);
            return Err(self.malformed(format!("the word {name:?} {fault}; {advice}")));
        };
        let mut name = format!("{name}_{row}");
        while self.words.intern(&name) as usize != row {
            name.push('_');
        }
        on_rename(&name);
        Ok(())
    }

    /// Lines end as the first one does: with a line feed, or with a carriage return alone. So in
    /// any other file a word may hold a carriage return.
    fn next_line(&mut self) -> Result<Option<Vec<u8>>> {
        if let Some(line_end) = self.line_end {
            return self.until(line_end);
        }
        let mut line_end = b'\n';
        let line = self.take(|reader, line| {
            for byte in reader.by_ref().bytes() {
                line.push(byte?);
                if let Some(b'\r' | b'\n') = line.last() {
                    break;
                }
            }
            if line.ends_with(b"\r") {
                match reader.fill_buf()?.first() {
                    Some(b'\n') => reader.consume(1),
                    _ => line_end = b'\r',
                }
            }
            Ok(line.len())
        });
        self.line_end = Some(line_end);
        line
    }

    /// The bytes up to and with `separator`; `None` at the end of the file.
    fn until(&mut self, separator: u8) -> Result<Option<Vec<u8>>> {
        self.take(|reader, bytes| reader.read_until(separator, bytes))
    }

    /// The next line or word, which `read` appends and measures.
    fn take(
        &mut self,
        read: impl FnOnce(&mut Take<&mut dyn BufRead>, &mut Vec<u8>) -> io::Result<usize>,
    ) -> Result<Option<Vec<u8>>> {
        self.line += 1;
        let mut bytes = Vec::new();
        let read = read(&mut Read::take(&mut *self.reader, LONGEST_LINE as u64), &mut bytes);
        match read.map_err(bugsift_core::Error::io(self.path))? {
            0 => Ok(None),
            LONGEST_LINE => Err(self.malformed("it is longer than 1 MiB")),
            _ => Ok(Some(bytes)),
        }
    }

    fn malformed(&self, reason: impl Into<String>) -> Error {
        let place = match self.format {
            VectorFormat::Word2vec if self.line > 1 => format!("word {}", self.line - 1),
            _ => format!("line {}", self.line),
        };
        Error::Malformed { path: self.path.to_owned(), place, reason: reason.into() }
    }
}

/// Only these separate the fields of a line: a no-break space is part of a word.
fn is_gap(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// What stands before the last gap of `line`, and the number after it.
fn split_last_number(line: &[u8]) -> Option<(&[u8], f32)> {
    let gap = line.iter().rposition(is_gap)?;
    let number = str::from_utf8(&line[gap + 1..]).ok()?.parse().ok()?;
    let end = line[..gap].iter().rposition(|byte| !is_gap(byte)).map_or(0, |last| last + 1);
    Some((&line[..end], number))
}
