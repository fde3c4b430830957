use std::io::{BufRead, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use bugsift_core::stored::Strings;
use bugsift_core::{Interner, Progress, Whitespace};

use crate::model::Parts;
use crate::settings::DIMENSIONS;
use crate::{Error, Model, Result, VectorFormat, corpus};

/// Room for the largest dimension written with every digit.
const LONGEST_LINE: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const WORDS_A_REPORT: usize = 1 << 12;

impl Model {
    /// Reads another tool's vectors from a file, plain or gzipped; `-` is standard input.
    ///
    /// Words are kept byte for byte and looked up as they are. The model has no counts and no
    /// output vectors, and so no [`related`](Self::related) view.
    pub fn import(
        path: impl AsRef<Path>,
        format: VectorFormat,
        progress: &Progress,
    ) -> Result<Self> {
        let path = path.as_ref();
        let mut importer = Importer {
            path,
            format,
            reader: corpus::open(path)?,
            line: 0,
            dimension: 0,
            words: Interner::default(),
            values: Vec::new(),
        };
        importer.read(progress)?;
        let words: Strings = importer.words.iter().collect();
        Self::new(Parts {
            counts: vec![0; words.len()],
            terms: words.clone(),
            spellings: words,
            dimension: importer.dimension,
            inputs: importer.values,
            outputs: None,
            analyzer: Arc::new(Whitespace),
            training: None,
        })
    }
}

/// Memory grows with what is read, never with what a header promises.
struct Importer<'a> {
    path: &'a Path,
    format: VectorFormat,
    reader: Box<dyn BufRead>,
    /// The line being read, from 1. In the binary format each entry counts as one.
    line: usize,
    /// Zero until it is known.
    dimension: usize,
    words: Interner,
    values: Vec<f32>,
}

impl Importer<'_> {
    fn read(&mut self, progress: &Progress) -> Result<()> {
        let promised = (self.format != VectorFormat::Glove).then(|| self.header()).transpose()?;
        let is_binary = self.format == VectorFormat::Word2vec;
        while let Some(entry) = self.until(if is_binary { b' ' } else { b'\n' })? {
            if entry.trim_ascii().is_empty() {
                continue;
            }
            if is_binary { self.binary_entry(&entry) } else { self.text_entry(&entry) }?;
            if self.words.len().is_multiple_of(WORDS_A_REPORT) {
                progress.report("importing vectors", self.words.len() as u64, promised)?;
            }
        }
        match (promised, self.words.len() as u64) {
            (Some(promised), found) if promised != found => {
                Err(self.malformed(format!("the file has {found} of its {promised} words")))
            }
            (_, 0) => Err(self.malformed("the file holds no vectors")),
            _ => Ok(()),
        }
    }

    /// Reads the dimension and returns the number of words.
    fn header(&mut self) -> Result<u64> {
        let line = self.until(b'\n')?.unwrap_or_default();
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

    fn binary_entry(&mut self, word: &str) -> Result<()> {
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
        self.accept(word.trim_start_matches('\n').trim_end_matches(' '))
    }

    fn text_entry(&mut self, line: &str) -> Result<()> {
        // Only ASCII separates: a no-break space is part of a word.
        let line = line.trim_ascii_end();
        if self.dimension == 0 {
            self.set_dimension(line.matches(' ').count())?;
        }
        let start = self.values.len();
        // From the right, since some of GloVe's own words hold spaces.
        let mut fields = line.rsplitn(self.dimension + 1, ' ');
        let numbers = fields.by_ref().take(self.dimension);
        self.values.extend(numbers.map_while(|field| field.parse::<f32>().ok()));
        self.values[start..].reverse();
        let word = fields.next().unwrap_or_default();
        let has_more = word.rsplit_once(' ').is_some_and(|(_, last)| last.parse::<f32>().is_ok());
        if word.is_empty() || has_more || self.values.len() - start != self.dimension {
            return Err(self.malformed(format!("it is not a word and {} numbers", self.dimension)));
        }
        self.accept(word)
    }

    /// Adds `word` for the vector that was just read.
    fn accept(&mut self, word: &str) -> Result<()> {
        let row = self.words.len();
        if !self.values[row * self.dimension..].iter().all(|value| value.is_finite()) {
            return Err(self.malformed("a number is not finite"));
        }
        if self.words.intern(word) as usize != row {
            return Err(self.malformed(format!("the word {word:?} is given twice")));
        }
        Ok(())
    }

    /// The text up to and with `separator`; `None` at the end of the file.
    fn until(&mut self, separator: u8) -> Result<Option<String>> {
        self.line += 1;
        let mut bytes = Vec::new();
        let read = self.reader.by_ref().take(LONGEST_LINE as u64).read_until(separator, &mut bytes);
        if self.line == 1 && bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        match read.map_err(bugsift_core::Error::io(self.path))? {
            0 => Ok(None),
            LONGEST_LINE => Err(self.malformed("it is longer than 1 MiB")),
            _ => String::from_utf8(bytes).map(Some).map_err(|_| {
                self.malformed(format!("it is not UTF-8; is the format really `{}`?", self.format))
            }),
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
