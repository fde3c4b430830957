//! Reads a database's counts back.

use std::path::Path;
use std::sync::Arc;

use bugsift_core::{Analyzer, Error, Result};
use bugsift_math::SparseRows;

use super::file::{Fault, File, Origin, blob, count, require, text};
use super::{Header, blobs};
use crate::Builder;
use crate::counts::{Counts, Spelling};

pub(super) fn builder(path: &Path, analyzer: Option<Arc<dyn Analyzer>>) -> Result<Builder> {
    let origin = Origin::of(path).map_err(Error::io(path))?;
    let file = File::open(path)?;
    let header = file.header()?.ok_or_else(|| {
        Error::input(format!(
            "{} has the original SEWordSim schema, which keeps no counts to add to",
            path.display()
        ))
    })?;
    let settings = header.training.settings.clone();
    let analyzer = bugsift_text::restore(&header.analyzer, analyzer)?;
    let mut builder = Builder::with_analyzer(settings, analyzer)?;
    builder.counts = read_counts(&file, &header)?;
    builder.origin = Some(origin);
    Ok(builder)
}

fn read_counts(file: &File, header: &Header) -> Result<Counts> {
    let mut counts = Counts::new();
    counts.documents = header.training.documents;
    counts.meetings = SparseRows::new(header.terms);
    let is_term = |id: u32| (id as usize) < header.terms;

    file.each("SELECT term, count, meetings FROM Terms ORDER BY id", [], |row| {
        let id = counts.terms.intern(text(row, 0)?);
        require(id as usize == counts.occurrences.len(), "Terms")?;
        counts.occurrences.push(count(row, 1)?);
        let meetings = blobs::decode_counts(blob(row, 2)?, header.terms);
        let (columns, values) = meetings.ok_or(Fault::Invalid("Terms"))?;
        counts.meetings.push_row(columns.into_iter().zip(values));
        Ok(())
    })?;
    if counts.terms.len() != header.terms {
        return Err(file.invalid("Terms"));
    }
    file.each("SELECT word, term_id, count FROM Spellings ORDER BY id", [], |row| {
        let id = counts.spelled.intern(text(row, 0)?);
        let spelling = Spelling { term: row.get(1)?, count: count(row, 2)? };
        require(id as usize == counts.spellings.len() && is_term(spelling.term), "Spellings")?;
        counts.spellings.push(spelling);
        Ok(())
    })?;
    file.each("SELECT term_id, parts FROM Phrases", [], |row| {
        let term = row.get(0)?;
        let parts = blobs::decode_numbers(blob(row, 1)?).ok_or(Fault::Invalid("Phrases"))?;
        require(is_term(term) && parts.iter().copied().all(is_term), "Phrases")?;
        counts.phrases.insert(&parts, term);
        Ok(())
    })?;
    file.each("SELECT tag_1, tag_2, documents FROM Tag_Pairs", [], |row| {
        let (first, second) = (row.get(0)?, row.get(1)?);
        counts.tag_pairs.insert((first, second), count(row, 2)?);
        require(first <= second && is_term(second), "Tag_Pairs")
    })?;
    file.each("SELECT fingerprint FROM Reports", [], |row| {
        counts.reports.insert(row.get::<_, i64>(0)?.cast_unsigned());
        Ok(())
    })?;
    Ok(counts)
}
