//! Types, functions and constants that the report names and a file defines.

use bugsift_core::Result;

use super::findings::{Reasons, raise};
use super::inheritance::{Named, follow_ancestors, follow_heirs};
use super::paths::rarity;
use super::{Findings, Inquiry, Score};
use crate::catalog::{Code, SymbolKind, loose_key};
use crate::clues::Mention;
use crate::revision::Revision;

pub(super) const SCORES: &[Score] = &[
    Score::leading("all"),
    Score::leading("title"),
    Score::matching("best"),
    Score::matching("types"),
    Score::matching("functions"),
    Score::matching("values"),
    Score::matching("prose"),
    Score::matching("code"),
    Score::leading("members"),
    Score::leading("inherited"),
    Score::leading("spelled_out"),
    Score::leading("heirs"),
    Score::leading("overrides"),
    Score::matching("late"),
];

/// A name that more files define, such as `toString`, points at none of them.
pub(super) const MOST_DEFINERS: usize = 60;
pub(super) const RARITY_OF_A_DROPPED_NAME: f32 = 0.3;
const MOST_TYPES_FOLLOWED: usize = 24;
const MOST_MEMBERS: usize = 60;
const WORDS_JOINED: usize = 400;

/// The files that define one symbol.
pub(super) struct Definers {
    pub(super) files: Vec<(usize, SymbolKind)>,
    /// What each of them gets of the symbol's weight. Tests do not dilute it for the product's code.
    code_share: f32,
    other_share: f32,
}

impl Definers {
    pub(super) fn of(revision: &Revision, code: &Code, symbol: &str) -> Result<Self> {
        let mut files = code.definers(symbol)?;
        let in_code = files.iter().filter(|(file, _)| revision.is_code(*file)).count();
        let share = |count: usize| (count.max(1) as f32).powf(-0.7);
        let (code_share, other_share, all) = (share(in_code), share(files.len()), files.len());
        files.retain(|(file, _)| {
            (if revision.is_code(*file) { in_code } else { all }) <= MOST_DEFINERS
        });
        Ok(Self { files, code_share, other_share })
    }

    pub(super) fn shares<'a>(
        &'a self,
        revision: &'a Revision,
    ) -> impl Iterator<Item = (usize, SymbolKind, f32)> + 'a {
        let share = |file| if revision.is_code(file) { self.code_share } else { self.other_share };
        self.files.iter().map(move |&(file, kind)| (file, kind, share(file)))
    }
}

/// How much a mention counts for its place and form, whatever it names.
pub(super) fn emphasis(mention: &Mention) -> f32 {
    let place = if mention.in_title {
        2.5
    } else if mention.in_prose || mention.is_quoted {
        1.0
    } else {
        0.6
    };
    let form = if mention.is_local {
        0.2
    } else if mention.is_identifier {
        1.0
    } else {
        0.35
    };
    place * form * (1.0 + 0.4 * mention.count.max(1.0).ln())
}

pub(super) fn read(inquiry: &Inquiry) -> Result<Findings> {
    let (revision, code) = (inquiry.revision(), inquiry.revision().code()?);
    let analyzer = &revision.project.catalog.analyzer;
    let [mut all, mut title, mut best, mut prose, mut in_code, mut late] =
        std::array::from_fn(|_| inquiry.zeros());
    let mut by_kind: [Vec<f32>; 3] = std::array::from_fn(|_| inquiry.zeros());
    let (mut reasons, mut types, mut members) = (Reasons::default(), Vec::new(), Vec::new());
    for (name, mention) in inquiry.clues.mentions() {
        let definers = Definers::of(revision, code, name)?;
        // The analyzer drops words such as `Q` and `where`, which may still name something.
        let rarity = match analyzer.terms(name).first() {
            Some(whole) => rarity(revision, whole)?,
            None if mention.is_code(name) => RARITY_OF_A_DROPPED_NAME,
            None => continue,
        };
        let weight = emphasis(mention) * (0.3 + rarity);
        members.push((name, weight));
        // An example sets the scene first, and makes the call that fails last.
        let lateness = (mention.last_use as f32 / inquiry.clues.uses as f32).powi(4);
        for (file, kind, share) in definers.shares(revision) {
            let score = weight * share;
            all[file] += score;
            title[file] += score * f32::from(mention.in_title);
            prose[file] += score * f32::from(mention.in_prose || mention.is_quoted);
            in_code[file] += score * f32::from(mention.in_code);
            by_kind[(kind as usize).min(2)][file] += score;
            raise(&mut best[file], score);
            late[file] += score * f32::from(mention.in_code) * lateness;
            reasons.offer(file, score, || format!("defines `{name}`"));
            if kind == SymbolKind::Type && revision.is_code(file) {
                types.push((name, file, score));
            }
        }
    }
    types.sort_by(|a, b| b.2.total_cmp(&a.2));
    types.truncate(MOST_TYPES_FOLLOWED);
    members.sort_by(|a, b| b.1.total_cmp(&a.1));
    members.truncate(MOST_MEMBERS);
    let named = Named { types, names: members };
    let [heirs, overrides] = follow_heirs(inquiry, &named, &mut reasons)?;
    let [members, inherited] = follow_ancestors(inquiry, &named, &mut reasons)?;
    let [types, functions, values] = by_kind;
    let findings = Findings::default()
        .with("all", all)
        .with("heirs", heirs)
        .with("overrides", overrides)
        .with("late", late)
        .with("title", title)
        .with("best", best)
        .with("types", types)
        .with("functions", functions)
        .with("values", values)
        .with("prose", prose)
        .with("code", in_code)
        .with("members", members)
        .with("inherited", inherited)
        .with("spelled_out", spelled_out(inquiry, &mut reasons)?);
    Ok(reasons.describing(findings))
}

/// Scores the files that define what plain words spell, as `model backends` does `ModelBackend`.
fn spelled_out(inquiry: &Inquiry, reasons: &mut Reasons) -> Result<Vec<f32>> {
    let (revision, code, clues) = (inquiry.revision(), inquiry.revision().code()?, &inquiry.clues);
    let (analyzer, mut scores) = (&revision.project.catalog.analyzer, inquiry.zeros());
    let mut seen = foldhash::HashSet::default();
    for (text, emphasis) in [(&clues.title, 2.5), (&clues.sections.prose, 1.0)] {
        let words =
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let words: Vec<_> = words.take(WORDS_JOINED).collect();
        for run in (1..=3).flat_map(|length| words.windows(length)) {
            let Some(whole) = analyzer.terms(&run.concat().to_lowercase()).into_iter().next()
            else {
                continue;
            };
            if !seen.insert(whole.clone()) {
                continue;
            }
            let definers = Definers::of(revision, code, &loose_key(&whole))?;
            if !definers.files.is_empty() {
                let weight = emphasis * rarity(revision, &whole)?;
                for (file, kind, share) in definers.shares(revision) {
                    let score = weight * share * if kind == SymbolKind::Value { 0.4 } else { 1.0 };
                    scores[file] += score;
                    reasons.offer(file, 0.2 * score, || {
                        format!("defines a name like \"{}\"", run.join(" "))
                    });
                }
            }
        }
    }
    Ok(scores)
}
