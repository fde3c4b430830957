//! TREC's run and qrels files. Their fields are split at white space, so ids are percent-encoded.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::io::Read;
use std::path::Path;

use bugsift_core::stored::write_atomically;
use bugsift_core::{Error, Hit, Ranking, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// What Python's `urllib.parse.quote` escapes.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-').remove(b'~');

/// A system's rankings by query, from lines of `QUERY Q0 DOCUMENT RANK SCORE TAG`.
#[derive(Clone, Debug, Default)]
pub struct Run(BTreeMap<String, Ranking>);

/// The right answers by query, from lines of `QUERY 0 DOCUMENT RELEVANCE`.
#[derive(Clone, Debug, Default)]
pub struct Qrels {
    answers: BTreeMap<String, Vec<String>>,
    is_graded: bool,
}

impl Run {
    /// Reads a run. Results go by falling score, then by rank; if the two disagree, it is an error.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut rows = BTreeMap::<String, Vec<Row>>::new();
        read_rows(path, "QUERY Q0 DOCUMENT RANK SCORE TAG", |[query, _, id, rank, score, _]| {
            let score = score.parse().ok().filter(|&score: &f64| (score as f32).is_finite())?;
            rows.entry(decode(query)?).or_default().push(Row {
                id: decode(id)?,
                rank: whole_number(rank)?,
                score,
            });
            Some(())
        })?;
        let rank = |(query, rows): (String, Vec<Row>)| match ranking_of(rows) {
            Some(ranking) => Ok((query, ranking)),
            None => Err(Error::input(format!(
                "{}: the ranks and the scores of query `{query}` disagree; scores must fall as ranks rise",
                path.display()
            ))),
        };
        rows.into_iter().map(rank).collect::<Result<_>>().map(Self)
    }

    /// The ranking for a query.
    pub fn ranking(&self, query: &str) -> Option<&Ranking> {
        self.0.get(query)
    }
}

impl FromIterator<(String, Ranking)> for Run {
    fn from_iter<I: IntoIterator<Item = (String, Ranking)>>(rankings: I) -> Self {
        Self(rankings.into_iter().collect())
    }
}

impl Qrels {
    /// Reads judgements. A relevance above 0 marks a right answer.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let mut qrels = Self::default();
        read_rows(path.as_ref(), "QUERY 0 DOCUMENT RELEVANCE", |[query, _, id, relevance]| {
            let relevance = whole_number(relevance)?;
            let answers = qrels.answers.entry(decode(query)?).or_default();
            qrels.is_graded |= relevance > 1;
            if relevance > 0 {
                answers.push(decode(id)?);
            }
            Some(())
        })?;
        Ok(qrels)
    }

    /// The right answers to a query.
    pub fn answers(&self, query: &str) -> &[String] {
        self.answers.get(query).map_or(&[], Vec::as_slice)
    }

    /// Whether some relevance is above 1. Grades are not kept, so nDCG would differ from `trec_eval`'s.
    pub fn is_graded(&self) -> bool {
        self.is_graded
    }

    /// The queries that were judged, whether or not they have a right answer.
    pub fn queries(&self) -> impl Iterator<Item = &str> {
        self.answers.keys().map(String::as_str)
    }
}

struct Row {
    id: String,
    rank: i64,
    score: f64,
}

fn ranking_of(mut rows: Vec<Row>) -> Option<Ranking> {
    rows.sort_by(|a, b| (b.score + 0.0).total_cmp(&(a.score + 0.0)).then(a.rank.cmp(&b.rank)));
    let mut seen = HashSet::new();
    let distinct = rows
        .iter()
        .filter(|row| seen.insert(&row.id))
        .map(|row| (row.id.as_str(), row.score as f32));
    rows.is_sorted_by_key(|row| row.rank)
        .then(|| strictly_falling(distinct).map(|(id, score)| Hit::new(id, score)).collect())
}

/// Lowers each tied score by the least amount, since tools reorder ties in their own ways.
fn strictly_falling<'a>(
    hits: impl Iterator<Item = (&'a str, f32)>,
) -> impl Iterator<Item = (&'a str, f32)> {
    hits.scan(f32::INFINITY, |previous, (id, score)| {
        *previous = score.min(previous.next_down());
        Some((id, *previous))
    })
}

pub(crate) fn write_run(path: &Path, tag: &str, rankings: &[(&str, &Ranking)]) -> Result<()> {
    write_atomically(path, |file| {
        for (query, ranking) in rankings {
            let hits = strictly_falling(ranking.iter().map(|hit| (hit.id.as_str(), hit.score)));
            for (rank, (id, score)) in (1..).zip(hits) {
                writeln!(
                    file,
                    "{} Q0 {} {rank} {score:?} {}",
                    encode(query),
                    encode(id),
                    encode(tag)
                )?;
            }
        }
        Ok(())
    })
}

pub(crate) fn encode(id: &str) -> impl Display {
    utf8_percent_encode(id, ESCAPED)
}

/// Data frames write whole numbers as `1.0`.
fn whole_number(text: &str) -> Option<i64> {
    text.strip_suffix(".0").unwrap_or(text).parse().ok()
}

fn decode(id: &str) -> Option<String> {
    percent_decode_str(id).decode_utf8().ok().map(Into::into)
}

/// Hands each line's fields to `take`, which returns `None` if one is malformed.
fn read_rows<const N: usize>(
    path: &Path,
    shape: &str,
    mut take: impl FnMut([&str; N]) -> Option<()>,
) -> Result<()> {
    let file = std::fs::File::open(path).map_err(Error::io(path))?;
    let mut text = String::new();
    let mut decoder =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    decoder.read_to_string(&mut text).map_err(Error::io(path))?;
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let fields: Vec<&str> = line.split_ascii_whitespace().take(N + 1).collect();
        if fields.try_into().ok().and_then(&mut take).is_none() {
            let place = path.display();
            return Err(Error::input(format!(
                "{place}, line {number}: expected `{shape}`, with percent-encoded ids"
            )));
        }
    }
    Ok(())
}
