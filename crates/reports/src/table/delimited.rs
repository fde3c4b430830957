//! CSV and TSV.
//!
//! The `csv` crate reads a stray quote as the start of a cell that swallows the following rows,
//! and splits a quoted cell that has a space before it. Both lose data without an error, so rows
//! are split here.

use super::header::{self, Header, SEARCHED_ROWS};
use super::{Row, Table};
use crate::draft::Draft;
use crate::fault::{Fault, Parsed};

use crate::input::Input;
use crate::reports::Source;
use crate::summary::Notes;
use crate::{Format, ReadOptions};

const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];

struct Delimited<'a> {
    input: Input<'a>,
    separator: u8,
    /// Whether the writer may have quoted nothing, so that a quote may be plain text.
    doubts_quotes: bool,
    table: Table,
}

pub(crate) fn delimited<'a>(
    mut input: Input<'a>,
    stem: &str,
    options: &ReadOptions,
) -> Parsed<Box<dyn Source + 'a>> {
    let Some((separator, index, header)) = find_header(&input, options) else {
        // A header in another encoding is not recognised, and that is the thing to say.
        input.text(input.window().iter().rposition(u8::is_ascii).map_or(0, |last| last + 1))?;
        let tables = SEPARATORS.map(|separator| first_rows(&input, separator));
        let widest = tables.iter().rev().max_by_key(|rows| rows.first().map(|row| row.width));
        return Err(header::not_found(widest.map_or(&[], Vec::as_slice), &options.columns));
    };
    for _ in 0..=index {
        next_row(&mut input, separator, false)?;
    }
    let doubts_quotes = separator == b'\t' && options.format != Some(Format::Csv);
    Ok(Box::new(Delimited {
        input,
        separator,
        doubts_quotes,
        table: Table::new(header, stem, &options.columns),
    }))
}

/// Whether the file has a header that prose would not have by chance.
pub(crate) fn has_header(input: &Input<'_>, options: &ReadOptions) -> bool {
    find_header(input, options).is_some_and(|(separator, index, header)| {
        let is_mapped = options.columns.iter().any(|column| !column.header().is_empty());
        let rows = first_rows(input, separator);
        let rows_fit = rows[index + 1..].iter().any(|row| row.width == header.row.width);
        let signs = [header.has_id, index == 0 && header.recognised() > 1, rows_fit];
        is_mapped || (header.recognised() > 1 && signs.iter().filter(|&&sign| sign).count() > 1)
    })
}

/// Whether the first rows all have the same number of cells, as prose does not.
pub(crate) fn is_regular(input: &Input<'_>) -> bool {
    SEPARATORS.into_iter().any(|separator| {
        let mut rows = first_rows(input, separator);
        rows.retain(|row| !row.cells.is_empty());
        let width = rows.first().and_then(|row| row.width).unwrap_or(0);
        let is_even = rows.iter().all(|row| row.width == Some(width));
        is_even && rows.len() > 1 && width > 1 && rows.len() * width > 4
    })
}

/// The separator with which the most columns are recognised, the header's row and the header.
fn find_header(input: &Input<'_>, options: &ReadOptions) -> Option<(u8, usize, Header)> {
    let separators = if options.format == Some(Format::Tsv) { &b"\t"[..] } else { &SEPARATORS };
    let headers = separators.iter().rev().filter_map(|&separator| {
        let (index, header) = Header::find(&first_rows(input, separator), &options.columns)?;
        Some((separator, index, header))
    });
    headers.max_by_key(|(_, _, header)| (header.recognised(), header.row.width))
}

/// The rows in the window, up to the first that cannot be split.
fn first_rows(input: &Input<'_>, separator: u8) -> Vec<Row> {
    let (mut rows, mut offset, mut line) = (Vec::new(), 0, input.line());
    while rows.len() < SEARCHED_ROWS && offset < input.window().len() {
        let rest = &input.window()[offset..];
        let Ok((row, length)) = split_row(rest, separator, input.at_end()) else { break };
        rows.push(Row { line, ..row });
        offset += length;
        line = input.line_at(offset);
    }
    rows
}

impl Source for Delimited<'_> {
    fn next(&mut self, notes: &mut Notes) -> Parsed<Option<Draft>> {
        while let Some(row) = next_row(&mut self.input, self.separator, self.doubts_quotes)? {
            if let Some(draft) = self.table.read(&row, notes)? {
                return Ok(Some(draft));
            }
        }
        Ok(None)
    }

    fn format(&self) -> Format {
        if self.separator == b'\t' { Format::Tsv } else { Format::Csv }
    }
}

fn next_row(input: &mut Input<'_>, separator: u8, doubts_quotes: bool) -> Parsed<Option<Row>> {
    loop {
        if input.window().is_empty() && input.at_end() {
            return Ok(None);
        }
        match split_row(input.window(), separator, input.at_end()) {
            Ok((row, length)) => {
                input.text(length)?;
                let line = input.line();
                if doubts_quotes && may_be_several_rows(&input.window()[..length], &row) {
                    let message = "a quote opens a cell that ends on a later line, but each of \
                        those lines could be a row of its own; remove a stray quote, or give \
                        --format csv if they are one row";
                    return Err(Fault::at(line, message));
                }
                input.advance_record(length)?;
                return Ok(Some(Row { line, ..row }));
            }
            Err(Unsplit::NeedsMore) => _ = input.grow()?,
            Err(Unsplit::StrayQuote(offset)) => {
                let message = "a cell's opening quote is not closed; the file is cut short, or a \
                    quote inside the cell is not doubled";
                return Err(Fault::at(input.line_at(offset), message));
            }
        }
    }
}

/// Whether each of a row's several lines is as wide as the row. Databases and `cut` write tabs
/// without quoting, so there two stray quotes can enclose whole rows.
fn may_be_several_rows(bytes: &[u8], row: &Row) -> bool {
    let lines = || bytes.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let is_row = |line: &[u8]| {
        !line.starts_with(b"\t") && row.width == Some(1 + memchr::memchr_iter(b'\t', line).count())
    };
    row.width > Some(1) && lines().nth(1).is_some() && lines().all(is_row)
}

#[derive(Debug, PartialEq)]
enum Unsplit {
    NeedsMore,
    /// The offset of a quote that opens a cell and has no proper end.
    StrayQuote(usize),
}

/// The row that starts `bytes`, and its length. `at_end` says that nothing follows `bytes`.
fn split_row(bytes: &[u8], separator: u8, at_end: bool) -> Result<(Row, usize), Unsplit> {
    let mut row = Row::default();
    let (mut start, mut column) = (0, 0);
    loop {
        let (text, end) = split_cell(bytes, start, separator, at_end)?;
        if !text.trim_start().is_empty() {
            row.cells.push((column, text));
        }
        column += 1;
        let length = match &bytes[end..] {
            [] | [b'\r'] if !at_end => return Err(Unsplit::NeedsMore),
            [] => end,
            [b'\r', b'\n', ..] => end + 2,
            [b'\r' | b'\n', ..] => end + 1,
            _ => {
                start = end + 1;
                continue;
            }
        };
        return Ok((Row { width: Some(column), ..row }, length));
    }
}

/// The cell at `start`, and the offset of the separator or line end that follows it.
fn split_cell(
    bytes: &[u8],
    start: usize,
    separator: u8,
    at_end: bool,
) -> Result<(String, usize), Unsplit> {
    let skip_spaces = |from: usize| from + bytes[from..].iter().take_while(|&&b| b == b' ').count();
    let start = skip_spaces(start);
    if bytes.get(start) == Some(&b'"') {
        let Some(close) = closing_quote(bytes, start + 1) else {
            return Err(if at_end { Unsplit::StrayQuote(start) } else { Unsplit::NeedsMore });
        };
        let (inner, end) = (&bytes[start + 1..close], skip_spaces(close + 1));
        if bytes.get(end).is_none_or(|next| [separator, b'\r', b'\n'].contains(next)) {
            return Ok((String::from_utf8_lossy(inner).replace("\"\"", "\""), end));
        }
        // `"Save" does nothing` was never quoted, unless taking it so would split it.
        if memchr::memchr3(separator, b'\r', b'\n', inner).is_some() {
            return Err(Unsplit::StrayQuote(start));
        }
    }
    let length = memchr::memchr3(separator, b'\r', b'\n', &bytes[start..]);
    let end = length.map_or(bytes.len(), |length| start + length);
    Ok((String::from_utf8_lossy(&bytes[start..end]).into_owned(), end))
}

/// The first quote from `offset` on that is not doubled.
fn closing_quote(bytes: &[u8], mut offset: usize) -> Option<usize> {
    loop {
        offset += memchr::memchr(b'"', &bytes[offset..])?;
        if bytes.get(offset + 1) != Some(&b'"') {
            return Some(offset);
        }
        offset += 2;
    }
}
