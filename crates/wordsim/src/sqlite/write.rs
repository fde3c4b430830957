//! Fills a new database.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bugsift_core::{Error, Progress, Result};
use bugsift_math::SparseRows;
use rusqlite::{Connection, params};

use super::file::Draft;
use super::{APPLICATION_ID, Header, TABLES, VERSION, blobs};
use crate::counts::Counts;
use crate::export::{PAIR_INDEXES, PAIR_TABLE};
use crate::words::Words;
use crate::{Builder, Model};

/// How many of SQLite's instructions pass between two reports of progress.
const INSTRUCTIONS: i32 = 200_000;

pub(super) fn database(draft: &Draft, builder: &Builder, model: &Model) -> Result<()> {
    let pairs = model.pairs()?;
    let header = Header {
        training: model.training.clone().expect("a fitted model knows its training"),
        analyzer: builder.analyzer.settings(),
        terms: builder.counts.terms.len(),
        words: model.words.len(),
        pairs: pairs.entry_count() as u64,
    };
    let header = serde_json::to_string(&header).map_err(Error::other)?;
    let vectors = model.source.vectors()?.filter(|_| builder.settings.svd_rank.is_some());
    let cancelled = Arc::new(AtomicBool::new(false));

    let fill = || {
        let mut connection = draft.connect()?;
        let stage = |connection: &mut Connection, name| {
            follow(connection, name, &builder.progress, &cancelled)
        };
        create_tables(&connection)?;
        connection.execute("INSERT INTO Header VALUES (?)", [&header])?;
        stage(&mut connection, "storing counts")?;
        write_words(&connection, &model.words, vectors)?;
        write_counts(&connection, &builder.counts)?;
        stage(&mut connection, "storing pairs")?;
        write_pairs(&connection, &model.words, &pairs)?;
        stage(&mut connection, "indexing pairs")?;
        PAIR_INDEXES.iter().try_for_each(|index| connection.execute_batch(index))?;
        connection.execute_batch("COMMIT")?;
        connection.close().map_err(|(_, error)| error)
    };
    let outcome = fill();
    if cancelled.load(Ordering::Relaxed) {
        return Err(Error::Cancelled);
    }
    outcome.map_err(|error| Error::io(&draft.target)(io::Error::other(error)))
}

fn follow(
    connection: &mut Connection,
    stage: &'static str,
    progress: &Progress,
    cancelled: &Arc<AtomicBool>,
) -> rusqlite::Result<()> {
    let (progress, cancelled, mut steps) = (progress.clone(), Arc::clone(cancelled), 0);
    let mut should_stop = move || {
        let is_cancelled = progress.report(stage, steps, None).is_err();
        steps += 1;
        cancelled.fetch_or(is_cancelled, Ordering::Relaxed) || is_cancelled
    };
    should_stop();
    connection.progress_handler(INSTRUCTIONS, Some(should_stop))
}

fn create_tables(connection: &Connection) -> rusqlite::Result<()> {
    // A draft that fails is thrown away, so it needs no journal, and it is synced once at the end.
    connection.execute_batch(&format!(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA threads = {};
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};
         BEGIN; {PAIR_TABLE} WITHOUT ROWID",
        rayon::current_num_threads() - 1
    ))?;
    let create =
        |(name, columns)| connection.execute_batch(&format!("CREATE TABLE {name} ({columns})"));
    TABLES.into_iter().try_for_each(create)
}

fn write_words(
    connection: &Connection,
    words: &Words,
    vectors: Option<&SparseRows>,
) -> rusqlite::Result<()> {
    let mut insert = connection.prepare("INSERT INTO Words VALUES (?, ?, ?, ?, ?, ?, ?)")?;
    for (id, facts) in words.ids().zip(&words.facts) {
        let (word, count, meetings) = (words.get(id), facts.count as i64, facts.meetings as i64);
        insert.execute((
            id,
            word.term,
            word.word,
            count,
            facts.term_id,
            meetings,
            facts.kind as u8,
        ))?;
    }
    let mut insert = connection.prepare("INSERT INTO Vectors VALUES (?, ?)")?;
    for (id, row) in words.ids().zip(vectors.iter().flat_map(|vectors| vectors.rows())) {
        insert.execute((id, blobs::encode_vector(row.values)))?;
    }
    Ok(())
}

fn write_counts(connection: &Connection, counts: &Counts) -> rusqlite::Result<()> {
    let mut insert = connection.prepare("INSERT INTO Terms VALUES (?, ?, ?, ?)")?;
    for (id, (term, row)) in counts.terms.iter().zip(counts.meetings.rows()).enumerate() {
        insert.execute((
            id as i64,
            term,
            counts.occurrences[id] as i64,
            blobs::encode_counts(row),
        ))?;
    }
    let mut insert = connection.prepare("INSERT INTO Spellings VALUES (?, ?, ?, ?)")?;
    for (id, (word, spelling)) in counts.spelled.iter().zip(&counts.spellings).enumerate() {
        insert.execute((id as i64, word, spelling.term, spelling.count as i64))?;
    }
    let mut phrases: Vec<_> = counts.phrases.iter().collect();
    phrases.sort_unstable();
    let mut insert = connection.prepare("INSERT INTO Phrases VALUES (?, ?)")?;
    for (parts, term) in phrases {
        insert.execute((term, blobs::encode_numbers(parts.iter().copied())))?;
    }
    let mut insert = connection.prepare("INSERT INTO Tag_Pairs VALUES (?, ?, ?)")?;
    for (&(first, second), &documents) in &counts.tag_pairs {
        insert.execute((first, second, documents as i64))?;
    }
    let mut insert = connection.prepare("INSERT INTO Reports VALUES (?)")?;
    counts.reports.iter().try_for_each(|hash| insert.execute([hash.cast_signed()]).map(drop))
}

/// The pairs come in the order of the table's key, so each is appended.
fn write_pairs(connection: &Connection, words: &Words, pairs: &SparseRows) -> rusqlite::Result<()> {
    let mut insert = connection.prepare("INSERT INTO Word_Similarity VALUES (?, ?, ?)")?;
    for (term, row) in words.terms.iter().zip(pairs.rows()) {
        for (other, score) in row.iter() {
            insert.execute(params![term, words.terms.resolve(other), score])?;
        }
    }
    Ok(())
}
