//! `Word_Similarity` as text.

use std::io::{self, BufWriter, Write};

use bugsift_core::{Error, Result, spreadsheet_text, terminal_text};
use bugsift_math::SparseRows;

use crate::Model;

/// The table that other tools query. Its key finds a pair, and the pairs of a first term.
pub(crate) const PAIR_TABLE: &str = "CREATE TABLE Word_Similarity (term_1 TEXT NOT NULL, \
    term_2 TEXT NOT NULL, similarity REAL NOT NULL, PRIMARY KEY (term_1, term_2))";

/// Each pair is there in both orders, so the first index also gives any word's best neighbours.
pub(crate) const PAIR_INDEXES: [&str; 2] = [
    "CREATE INDEX Word_Similarity_by_term_2 ON Word_Similarity (term_2, similarity DESC)",
    "CREATE INDEX Word_Similarity_by_similarity ON Word_Similarity (similarity)",
];

impl Model {
    /// Writes `Word_Similarity` as CSV with a header: each word's stored neighbours, in both orders.
    ///
    /// A term that a spreadsheet would run as a formula gets an apostrophe in front.
    pub fn write_csv(&self, out: impl Write) -> Result<()> {
        let pairs = self.pairs()?;
        let terms = self.quoted_terms(|term| spreadsheet_text(term).into_owned());
        let write = || {
            let mut csv = csv::Writer::from_writer(out);
            csv.write_record(["term_1", "term_2", "similarity"])?;
            entries(&pairs, &terms).try_for_each(|pair| csv.serialize(pair))?;
            Ok(csv.flush()?)
        };
        write().map_err(|error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(cause) => output_error(cause),
            other => Error::input(format!("cannot write CSV: {other:?}")),
        })
    }

    /// Writes standard SQL that creates `Word_Similarity`, fills it and indexes it.
    pub fn write_sql(&self, out: impl Write) -> Result<()> {
        let pairs = self.pairs()?;
        let terms = self.quoted_terms(|term| format!("'{}'", term.replace('\'', "''")));
        let write = || {
            let mut out = BufWriter::new(out);
            writeln!(out, "BEGIN;\n{PAIR_TABLE};")?;
            for (a, b, score) in entries(&pairs, &terms) {
                writeln!(out, "INSERT INTO Word_Similarity VALUES ({a}, {b}, {score});")?;
            }
            writeln!(out, "{};\nCOMMIT;", PAIR_INDEXES.join(";\n"))?;
            out.flush()
        };
        write().map_err(output_error)
    }

    fn quoted_terms(&self, quote: impl Fn(&str) -> String) -> Vec<String> {
        self.words.terms.iter().map(|term| quote(&terminal_text(term))).collect()
    }
}

fn entries<'a>(
    pairs: &'a SparseRows,
    terms: &'a [String],
) -> impl Iterator<Item = (&'a str, &'a str, f32)> {
    terms.iter().zip(pairs.rows()).flat_map(move |(term, row)| {
        row.iter().map(move |(other, score)| (&**term, &*terms[other as usize], score))
    })
}

/// An [`Error::Io`], so that a caller can tell a closed pipe from a failure.
fn output_error(cause: io::Error) -> Error {
    Error::Io { path: "output".into(), cause }
}
