//! A window on a file's unpacked and decoded bytes, which counts lines and limits records.

use std::io::{self, BufRead, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::fault::{Fault, Parsed};
use crate::xml;

pub(crate) type Bytes<'a> = Box<dyn Read + Send + 'a>;

/// How much is read at a time, and so how much of a file's start is there to recognise it by.
const CHUNK: usize = 256 << 10;

pub(crate) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// Parsers work on the [`window`](Self::window) and [`grow`](Self::grow) it when a record runs
/// past its end. It doubles, so parsing again from the record's start stays linear.
pub(crate) struct Input<'a> {
    reader: Bytes<'a>,
    buffer: Vec<u8>,
    start: usize,
    at_end: bool,
    transcoded: bool,
    line: u64,
    line_end: u8,
    limit: usize,
    record_line: u64,
    record_bytes: usize,
}

impl<'a> Input<'a> {
    pub(crate) fn new(
        mut reader: Bytes<'a>,
        encoding: Option<&'static Encoding>,
        limit: usize,
    ) -> Parsed<Self> {
        let mut head = peek(&mut reader)?;
        if head.starts_with(&[0x1f, 0x8b]) {
            reader = Box::new(MultiGzDecoder::new(reader));
            head = peek(&mut reader)?;
        }
        let encoding = (Encoding::for_bom(&head).map(|(encoding, _)| encoding))
            .or(encoding)
            .or_else(|| xml::declared_encoding(&head))
            // UTF-8 passes through, so that bad bytes are an error and not replaced.
            .filter(|&encoding| encoding != UTF_8 && !head.starts_with(ZIP_MAGIC));
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding).utf8_passthru(true).strip_bom(true);
        let mut input = Self {
            reader: Box::new(decoder.build(reader)),
            buffer: Vec::new(),
            start: 0,
            at_end: false,
            transcoded: encoding.is_some(),
            line: 1,
            line_end: b'\n',
            limit,
            record_line: 1,
            record_bytes: 0,
        };
        input.grow()?;
        if !input.buffer.contains(&b'\n') && input.buffer.contains(&b'\r') {
            input.line_end = b'\r';
        }
        Ok(input)
    }

    /// The bytes read but not yet passed.
    pub(crate) fn window(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    /// Whether the window holds all that is left.
    pub(crate) fn at_end(&self) -> bool {
        self.at_end
    }

    pub(crate) fn is_transcoded(&self) -> bool {
        self.transcoded
    }

    /// The line on which the window starts.
    pub(crate) fn line(&self) -> u64 {
        self.line
    }

    pub(crate) fn line_at(&self, offset: usize) -> u64 {
        self.line + memchr::memchr_iter(self.line_end, &self.window()[..offset]).count() as u64
    }

    /// Reads more into the window, unless the input has ended.
    pub(crate) fn grow(&mut self) -> Parsed<bool> {
        if self.at_end {
            return Ok(false);
        }
        self.check_size(self.window().len())?;
        self.buffer.drain(..self.start);
        self.start = 0;
        let wanted = self.buffer.len().min(self.limit - self.buffer.len()).max(CHUNK);
        let read = (&mut self.reader).take(wanted as u64).read_to_end(&mut self.buffer)?;
        self.at_end = read < wanted;
        Ok(true)
    }

    pub(crate) fn advance(&mut self, bytes: usize) {
        self.line = self.line_at(bytes);
        self.start += bytes;
    }

    /// Passes a whole record, if it is within the limit.
    pub(crate) fn advance_record(&mut self, bytes: usize) -> Parsed<()> {
        self.check_size(bytes)?;
        self.advance(bytes);
        Ok(())
    }

    /// The first `bytes` of the window as text.
    pub(crate) fn text(&self, bytes: usize) -> Parsed<&str> {
        str::from_utf8(&self.window()[..bytes])
            .map_err(|error| Fault::not_utf8(self.line_at(error.valid_up_to())))
    }

    /// Brings all that is left into the window, as one record.
    pub(crate) fn read_all(&mut self) -> Parsed<usize> {
        while self.grow()? {}
        self.check_size(self.window().len()).map(|()| self.window().len())
    }

    /// All that is left, without any limit.
    #[cfg(feature = "xlsx")]
    pub(crate) fn into_reader(mut self) -> impl Read + 'a {
        Cursor::new(self.buffer.split_off(self.start)).chain(self.reader)
    }

    /// Starts the count that limits a record read through [`BufRead`].
    pub(crate) fn start_record(&mut self) {
        (self.record_line, self.record_bytes) = (self.line, 0);
    }

    /// Fails if more than the limit was consumed since [`start_record`](Self::start_record).
    pub(crate) fn check_record(&self) -> Parsed<()> {
        if self.record_bytes > self.limit { Err(self.too_large(self.record_line)) } else { Ok(()) }
    }

    fn check_size(&self, bytes: usize) -> Parsed<()> {
        if bytes > self.limit { Err(self.too_large(self.line)) } else { Ok(()) }
    }

    fn too_large(&self, line: u64) -> Fault {
        let limit = self.limit;
        Fault::at(
            line,
            format!("the record is larger than the limit of {limit} bytes, or unclosed"),
        )
    }
}

impl Read for Input<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(out)?;
        self.consume(read);
        Ok(read)
    }
}

impl BufRead for Input<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let mut filled = self.check_record();
        if filled.is_ok() && self.window().is_empty() {
            filled = self.grow().map(drop);
        }
        match filled {
            Ok(()) => Ok(self.window()),
            Err(Fault::Io(cause)) => Err(cause),
            Err(_) => Err(io::ErrorKind::FileTooLarge.into()),
        }
    }

    fn consume(&mut self, bytes: usize) {
        self.record_bytes = self.record_bytes.saturating_add(bytes);
        self.advance(bytes);
    }
}

/// The first bytes of `reader`, which will yield them again.
fn peek(reader: &mut Bytes<'_>) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(256).read_to_end(&mut head)?;
    let rest = std::mem::replace(reader, Box::new(io::empty()));
    *reader = Box::new(Cursor::new(head.clone()).chain(rest));
    Ok(head)
}
