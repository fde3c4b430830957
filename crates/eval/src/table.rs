use std::fmt;

use bugsift_core::{Error, Result, markdown_text, spreadsheet_text, terminal_text};

/// Rows of text under headers. It displays as aligned plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// The headers come first.
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(headers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { rows: vec![headers.into_iter().map(Into::into).collect()] }
    }

    /// Adds a row, cut or padded to the number of headers.
    pub fn push(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) {
        let mut row: Vec<String> = cells.into_iter().map(Into::into).collect();
        row.resize(self.rows[0].len(), String::new());
        self.rows.push(row);
    }

    /// The table in Markdown. A cell that could be read as markup becomes a code span.
    pub fn to_markdown(&self) -> String {
        let line = |row: &Vec<String>| {
            let cells: Vec<_> = row.iter().map(|cell| markdown_cell(cell)).collect();
            format!("| {} |\n", cells.join(" | "))
        };
        let rule = format!("|{}\n", "---|".repeat(self.rows[0].len()));
        [line(&self.rows[0]), rule].into_iter().chain(self.rows[1..].iter().map(line)).collect()
    }

    /// The table as CSV in which a spreadsheet finds no formula.
    pub fn to_csv(&self) -> Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in &self.rows {
            let cells = row.iter().map(|cell| match cell.parse::<f64>() {
                Ok(number) if number.is_finite() => cell.clone(),
                _ => spreadsheet_text(&terminal_text(cell)).into_owned(),
            });
            writer.write_record(cells).map_err(Error::other)?;
        }
        let bytes = writer.into_inner().map_err(|error| Error::other(error.into_error()))?;
        String::from_utf8(bytes).map_err(Error::other)
    }
}

fn markdown_cell(cell: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " .,-+%()=/".contains(c);
    // A closing `*` cannot open emphasis.
    if cell.trim_end_matches('*').chars().all(is_plain) {
        cell.to_owned()
    } else {
        markdown_text(cell).replace('|', "\\|")
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.rows[0].len()).map(width).collect();
        for row in &self.rows {
            let padded = |(cell, &width): (&String, &usize)| {
                format!("{}{}", terminal_text(cell), " ".repeat(width + 2 - cell.chars().count()))
            };
            writeln!(f, "{}", row.iter().zip(&widths).map(padded).collect::<String>().trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_stay_text_in_every_format() {
        let mut table = Table::new(["name", "gain"]);
        table.push(["=a|<b>\u{1b}", "-0.5"]);
        table.push(["bm25"]);
        assert_eq!(table.to_string(), "name     gain\n=a|<b>   -0.5\nbm25\n");
        assert_eq!(table.to_csv().unwrap(), "name,gain\n'=a|<b> ,-0.5\nbm25,\n");
        assert_eq!(
            table.to_markdown(),
            "| name | gain |\n|---|---|\n| `=a\\|<b> ` | -0.5 |\n| bm25 |  |\n"
        );
    }
}
