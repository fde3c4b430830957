//! Excel workbooks. Every sheet with a known header is read.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, Xlsx};

use super::header::{self, Header};
use super::{Row, Table};
use crate::draft::Draft;
use crate::fault::{Fault, Parsed, quoted};
use crate::input::Input;
use crate::reports::Source;
use crate::summary::Notes;
use crate::{Format, ReadOptions};

struct Workbook {
    sheets: VecDeque<(Table, std::vec::IntoIter<Row>)>,
}

/// What is left of the bytes that a workbook may take up.
struct Budget {
    limit: u64,
    spent: u64,
}

impl Budget {
    /// How much to read to learn whether the limit is passed.
    fn allowance(&self) -> u64 {
        (self.limit - self.spent).saturating_add(1)
    }

    fn spend(&mut self, bytes: u64) -> Parsed<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent <= self.limit {
            return Ok(());
        }
        let limit = self.limit;
        let message = format!("it unpacks to more than the limit of {limit} bytes; save it as CSV");
        Err(Fault::Unsupported(message))
    }
}

pub(crate) fn workbook(
    input: Input<'_>,
    stem: &str,
    options: &ReadOptions,
    notes: &mut Notes,
) -> Parsed<Box<dyn Source>> {
    let limit = (options.max_record_bytes as u64).saturating_mul(16);
    let mut bytes = Vec::new();
    input.into_reader().take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    Budget { limit, spent: 0 }.spend(bytes.len() as u64)?;
    check_unpacked_size(&bytes, Budget { limit, spent: 0 })?;

    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(invalid)?;
    let listed = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<_> = listed.map(|sheet| sheet.name.clone()).collect();
    // Shared strings can repeat without taking space in the file.
    let mut budget = Budget { limit, spent: 0 };
    let mut sheets = VecDeque::new();
    let mut first_fault = None;
    for name in names {
        let mut rows = read_sheet(&mut book, &name, &mut budget)?;
        if let Some((index, header)) = Header::find(&rows, &options.columns) {
            let stem = if sheets.is_empty() { stem.to_owned() } else { format!("{stem}-{name}") };
            rows.drain(..=index);
            sheets.push_back((Table::new(header, &stem, &options.columns), rows.into_iter()));
        } else if !rows.is_empty() {
            notes.warn(format!("skipped the sheet {}, which has no known header", quoted(&name)));
            first_fault.get_or_insert_with(|| header::not_found(&rows, &options.columns));
        }
    }
    match first_fault {
        Some(fault) if sheets.is_empty() => Err(fault),
        _ => Ok(Box::new(Workbook { sheets })),
    }
}

/// Unpacks everything once without keeping it, since the sizes that an archive states can lie.
fn check_unpacked_size(bytes: &[u8], mut budget: Budget) -> Parsed<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(invalid)?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(invalid)?.take(budget.allowance());
        budget.spend(io::copy(&mut entry, &mut io::sink()).map_err(invalid)?)?;
    }
    Ok(())
}

/// Reads cell by cell: a range would allocate the whole rectangle up to the farthest one.
fn read_sheet(
    book: &mut Xlsx<Cursor<Vec<u8>>>,
    name: &str,
    budget: &mut Budget,
) -> Parsed<Vec<Row>> {
    let mut cells = book.worksheet_cells_reader(name).map_err(invalid)?;
    let mut rows: Vec<Row> = Vec::new();
    while let Some(cell) = cells.next_cell().map_err(invalid)? {
        let text = cell_text(cell.get_value());
        budget.spend((size_of::<(usize, String)>() + text.len()) as u64)?;
        if text.trim().is_empty() {
            continue;
        }
        let (row, column) = cell.get_position();
        let (line, cell) = (u64::from(row) + 1, (column as usize, text));
        match rows.last_mut() {
            Some(row) if row.line == line => row.cells.push(cell),
            _ => rows.push(Row { line, width: None, cells: vec![cell] }),
        }
    }
    rows.iter_mut().for_each(|row| row.cells.sort_by_key(|cell| cell.0));
    Ok(rows)
}

fn cell_text(value: &DataRef<'_>) -> String {
    /// The day number of 1 January 10000.
    const END_OF_DATES: f64 = 2_958_466.0;
    match value {
        DataRef::DateTime(time) if (0.0..END_OF_DATES).contains(&time.as_f64()) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        _ => calamine::Data::from(value.clone()).to_string(),
    }
}

fn invalid(cause: impl Display) -> Fault {
    Fault::Unsupported(format!("it is no xlsx workbook, or a damaged one: {cause}"))
}

impl Source for Workbook {
    fn next(&mut self, notes: &mut Notes) -> Parsed<Option<Draft>> {
        while let Some((table, rows)) = self.sheets.front_mut() {
            for row in rows {
                if let Some(draft) = table.read(&row, notes)? {
                    return Ok(Some(draft));
                }
            }
            self.sheets.pop_front();
        }
        Ok(None)
    }

    fn format(&self) -> Format {
        Format::Xlsx
    }
}
