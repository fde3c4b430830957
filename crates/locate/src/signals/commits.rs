//! Earlier commits whose messages resemble the report, and what they teach about its words.

use bugsift_core::{Result, terminal_text};
use bugsift_index::Postings;
use bugsift_retrieve::{Bm25, Idf};

use super::findings::raise;
use super::precedents::{compare, share, sorted};
use super::{Findings, Inquiry, Score, functions, known_to, text};
use crate::catalog::Message;
use crate::revision::once;
use crate::scene::Precedents;

pub(super) const SCORES: &[Score] = &[
    Score::leading("similar"),
    Score::matching("nearest"),
    Score::leading("recent"),
    Score::matching("title"),
    Score::leading("profile"),
    Score::leading("votes"),
    Score::matching("title_votes"),
    Score::leading("telling"),
    Score::matching("telling_function"),
    Score::leading("cited"),
    Score::matching("folder"),
    Score::strength("closeness"),
];

/// A term's own commits outweigh the assumption about it once there are this many.
const PRIOR_COMMITS: f32 = 4.0;
const MOST_COMMITS_OF_A_TERM: usize = 300;
const SHORTEST_ID: usize = 7;
const MOST_CITATIONS: usize = 20;

pub(super) fn read(inquiry: &Inquiry) -> Result<Findings> {
    let commits = inquiry.scene.commits()?;
    if commits.entries.is_empty() {
        return Ok(Findings::default());
    }
    let code = inquiry.revision().code()?;
    let (findings, mut witnesses) = compare(inquiry, commits)?;
    let weighted = inquiry.clues.terms().zip(telling(inquiry)?);
    let telling: Vec<_> = weighted.map(|((term, it), worth)| (term, it.weight() * worth)).collect();
    let files = &inquiry.revision().files;
    let whole = Bm25 { idf: Idf::None, ..text::lenient() }.fit(files)?;
    let passages = Bm25 { idf: Idf::None, ..functions::matcher() }.fit(&code.passages)?;
    let passages = passages.score_terms(&known_to(&code.passages, &telling)?)?;

    let mut cited = inquiry.zeros();
    for entry in cited_commits(inquiry, commits)? {
        for file in commits.files(entry) {
            raise(&mut cited[file], share(commits, entry));
            witnesses[file] = Some(entry);
        }
    }
    let findings = findings
        .with("telling", whole.score_terms(&known_to(files, &telling)?)?)
        .with("telling_function", functions::best_of_each(inquiry, code, &passages))
        .with("cited", cited.clone());
    Ok(findings.described(move |inquiry, file| {
        let Some(entry) = witnesses[file] else { return Ok(None) };
        let commit = inquiry.scene.commit_of(&inquiry.scene.commits()?.entries[entry])?;
        let subject = Message::of_commit(commit.message()?).title;
        Ok(Some(format!(
            "changed by the {} commit {:.10}, \"{:.100}\"",
            if cited[file] > 0.0 { "cited" } else { "similar" },
            commit.id(),
            terminal_text(subject)
        )))
    }))
}

/// Weighs each term by how much likelier a changed file is to hold it when the message does.
///
/// This is the relevance weight of Robertson and Spärck Jones, with commits as judged queries. It
/// tells the project's own words from those that people merely write in reports.
pub(super) fn telling(inquiry: &Inquiry) -> Result<&[f32]> {
    once(&inquiry.telling, || relevance_weights(inquiry, inquiry.scene.commits()?))
        .map(Vec::as_slice)
}

fn relevance_weights(inquiry: &Inquiry, commits: &Precedents) -> Result<Vec<f32>> {
    let revision = inquiry.revision();
    let code_files = |entry| commits.files(entry).filter(|&file| revision.is_code(file));
    let mut changes = inquiry.zeros();
    for entry in 0..commits.entries.len() {
        let share = 1.0 / code_files(entry).count() as f32;
        code_files(entry).for_each(|file| changes[file] += share);
    }
    let all_changes: f32 = changes.iter().sum();
    let (mut postings, mut holds, mut weights) =
        (Postings::default(), vec![false; revision.len()], Vec::new());
    for (term, _) in inquiry.clues.terms() {
        let Some(in_files) = revision.files.term_id(term)? else {
            weights.push(0.0);
            continue;
        };
        revision.files.read_postings(in_files, &mut postings)?;
        let holders = sorted(&postings);
        holders.iter().for_each(|&file| holds[file] = true);
        let by_chance =
            (holders.iter().map(|&file| changes[file]).sum::<f32>() + 1.0) / (all_changes + 2.0);
        // Until commits say otherwise, a rare term is a telling one.
        let (mut hits, mut trials) = (PRIOR_COMMITS * (0.25 + 0.75 * by_chance), PRIOR_COMMITS);
        if let Some(in_messages) = commits.texts.term_id(term)? {
            commits.texts.read_postings(in_messages, &mut postings)?;
            for entry in sorted(&postings).into_iter().take(MOST_COMMITS_OF_A_TERM) {
                let (held, all) = code_files(entry).fold((0.0, 0.0), |(held, all), file| {
                    (held + f32::from(holds[file]), all + 1.0)
                });
                if all > 0.0 {
                    (hits, trials) = (hits + held / all, trials + 1.0);
                }
            }
        }
        holders.iter().for_each(|&file| holds[file] = false);
        let log_odds = |chance: f32| (chance / (1.0 - chance).max(1e-4)).ln();
        weights.push((log_odds(hits / trials) - log_odds(by_chance)).clamp(0.02, 6.0));
    }
    Ok(weights)
}

/// The commits that the report cites by id, or by a number such as `#1234` in their subjects.
fn cited_commits(inquiry: &Inquiry, commits: &Precedents) -> Result<Vec<usize>> {
    let (history, mut cited) = (&inquiry.scene.ancestry()?.0, Vec::new());
    let text = format!("{} {}", inquiry.clues.title, inquiry.clues.body);
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let ids = words.filter(|word| (SHORTEST_ID..=64).contains(&word.len())).filter_map(|word| {
        u32::from_str_radix(&word[..SHORTEST_ID], 16)
            .ok()
            .filter(|_| word.bytes().all(|byte| byte.is_ascii_hexdigit()))
    });
    let ids: Vec<u32> = ids.take(MOST_CITATIONS).collect();
    if !ids.is_empty() {
        cited.extend((0..commits.entries.len()).filter(|&entry| {
            let id = history.commit(commits.entries[entry].source as u32).id();
            id.as_bytes()
                .first_chunk()
                .is_some_and(|&start| ids.contains(&(u32::from_be_bytes(start) >> 4)))
        }));
    }
    let after_marks = ["#", "/pull/", "/issues/", "/ticket/", "bug ", "Bug "]
        .into_iter()
        .flat_map(|mark| text.split(mark).skip(1));
    let numbers = after_marks
        .filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next())
        .filter(|digits| digits.len() >= 3);
    let mut postings = Postings::default();
    for number in numbers.take(MOST_CITATIONS) {
        if let Some(term) = commits.texts.term_id(number)? {
            commits.texts.read_postings(term, &mut postings)?;
            cited
                .extend(sorted(&postings).into_iter().filter(|_| postings.len() <= MOST_CITATIONS));
        }
    }
    Ok(cited)
}
