//! Follows calls from the functions that a report names to the code behind them.

use std::collections::BTreeMap;

use bugsift_core::Result;
use bugsift_index::{Postings, TermId};
use rayon::prelude::*;

use super::findings::{Reasons, best, raise};
use super::functions::passage_scores;
use super::symbols::{Definers, emphasis};
use super::{Family, Inquiry};
use crate::catalog::{Code, NAME, SymbolKind, TEXT, loose_key};

const FILES_SEARCHED: usize = 12;
const CALLERS: usize = 10;
const HOPS: usize = 2;
/// A call of a name that more files define could go anywhere.
const MOST_DEFINERS: usize = 6;

/// A passage with its weight.
type Caller = (usize, f32);

/// Scores each file by all its functions that are reached, by the best of them, and by its best
/// function that the report names itself.
pub(super) fn follow(inquiry: &Inquiry, reasons: &mut Reasons) -> Result<[Vec<f32>; 3]> {
    let (revision, code) = (inquiry.revision(), inquiry.revision().code()?);
    let best_passages = inquiry.findings(Family::Functions)?.get("best");
    let (scores, top) = (passage_scores(inquiry)?, inquiry.best_code(best_passages));
    let likeness = |passage: usize| 0.1 + scores[passage] / top.max(f32::MIN_POSITIVE);
    let [mut reached, mut best_reached, mut named] = std::array::from_fn(|_| inquiry.zeros());
    let mut callers = named_functions(inquiry)?;
    for (passage, weight) in &mut callers {
        *weight *= likeness(*passage);
        let logic = (1.0 + f32::from(code.branches[*passage])).ln_1p();
        raise(&mut named[code.file_of(*passage)], *weight * logic);
    }
    let mut known = foldhash::HashMap::<TermId, Targets>::default();
    for _ in 0..HOPS {
        let mut callees = BTreeMap::<usize, f32>::new();
        let calls = calls(code, callers)?;
        let unknown = calls.par_iter().filter(|(_, (term, _))| !known.contains_key(term));
        let found = unknown.map(|(name, &(term, _))| Ok((term, targets(inquiry, name, term)?)));
        known.extend(found.collect::<Result<Vec<_>>>()?);
        for (term, (caller, weight)) in calls.into_values() {
            let Targets { rarity, definers, functions } = &known[&term];
            for &(file, callee) in functions {
                let score = weight * rarity * likeness(callee) / *definers as f32;
                *callees.entry(callee).or_default() += score;
                let from = code.file_of(caller);
                if from != file {
                    reached[file] += score;
                    raise(&mut best_reached[file], score);
                    reasons.offer(file, score, || {
                        format!("calls lead here from {}", revision.path(from))
                    });
                }
            }
        }
        callers = callees.into_iter().collect();
    }
    Ok([reached, best_reached, named])
}

/// Where a call of one name may go.
#[derive(Default)]
struct Targets {
    rarity: f32,
    /// How many files define the name.
    definers: usize,
    /// Each such file, with its function of that name that matches the report best.
    functions: Vec<(usize, usize)>,
}

fn targets(inquiry: &Inquiry, name: &str, term: TermId) -> Result<Targets> {
    let (revision, code) = (inquiry.revision(), inquiry.revision().code()?);
    let mut definers = Definers::of(revision, code, &loose_key(name))?.files;
    definers.retain(|&(file, kind)| kind != SymbolKind::Value && revision.is_code(file));
    if !(1..=MOST_DEFINERS).contains(&definers.len()) {
        return Ok(Targets::default());
    }
    let (scores, mut postings) = (passage_scores(inquiry)?, Postings::default());
    code.passages.read_postings(term, &mut postings)?;
    let entries =
        postings.positions().iter().zip(postings.counts(code.passages.schema().field(NAME)?));
    let mut namesakes: Vec<_> =
        entries.filter(|it| *it.1 > 0).map(|(&passage, _)| passage as usize).collect();
    namesakes.sort_unstable();
    let likeliest = |&(file, _): &(usize, SymbolKind)| {
        let own = namesakes.iter().filter(|at| code.passages_of(file).contains(at));
        Some((file, *own.max_by(|&&a, &&b| scores[a].total_cmp(&scores[b]))?))
    };
    Ok(Targets {
        rarity: 1.0 - (postings.len() as f32).ln() / (code.passages.len() as f32).ln_1p(),
        definers: definers.len(),
        functions: definers.iter().filter_map(likeliest).collect(),
    })
}

/// The functions that the report names, or whose types it names.
fn named_functions(inquiry: &Inquiry) -> Result<Vec<Caller>> {
    let (revision, code) = (inquiry.revision(), inquiry.revision().code()?);
    let mention = |name| inquiry.clues.mention_of(name).map_or(0.0, emphasis);
    let (defining, mut named) = (inquiry.findings(Family::Symbols)?.get("all"), Vec::new());
    for file in best(defining, FILES_SEARCHED, |file| revision.is_code(file)) {
        for (passage, place) in code.passages_of(file).zip(code.places(file)?) {
            let (owner, name) = place.name.rsplit_once('.').unwrap_or(("", place.name));
            let weight = mention(name) * (1.0 + mention(owner)) + 0.2 * mention(owner);
            named.extend((place.is_function && weight > 0.0).then(|| (passage, weight.sqrt())));
        }
    }
    Ok(named)
}

/// Each term in the bodies of the weightiest `callers`, with the first of them and all their weight.
fn calls(code: &Code, mut callers: Vec<Caller>) -> Result<BTreeMap<&str, (TermId, Caller)>> {
    let schema = code.passages.schema();
    let (name_field, text_field) = (schema.field(NAME)?, schema.field(TEXT)?);
    callers.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut calls = BTreeMap::new();
    for &(caller, weight) in callers.iter().take(CALLERS) {
        let vector = code.passages.term_vector(caller)?;
        for (at, &term) in vector.terms().iter().enumerate() {
            if vector.counts(text_field)[at] > 0 && vector.counts(name_field)[at] == 0 {
                let call = calls.entry(code.passages.term(term)?);
                let (_, (_, sum)) = call.or_insert((term, (caller, 0.0)));
                *sum += weight;
            }
        }
    }
    Ok(calls)
}
