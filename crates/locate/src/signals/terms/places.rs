//! Looks one word up in each index.

use bugsift_core::Result;
use bugsift_index::{Postings, Snapshot};

use super::super::precedents::{share, sorted};
use super::subjects::{Subject, rarity};
use super::survey::{Candidate, Survey, place_in};
use crate::catalog::{BESIDE, CHANGED, COMMENTS, NAME, PATH, SymbolKind, TEXT, loose_key};
use crate::role::Role;

/// A precedent this many places back counts half as recent.
const HALF_AGE: f32 = 100.0;

/// What one index says of a word: facts, and strengths for each of a survey's files.
pub(super) type Found<const FACTS: usize, const WAYS: usize> = ([f32; FACTS], Vec<[f32; WAYS]>);

impl Survey<'_> {
    pub(super) fn in_files(&self, subject: &Subject<'_>) -> Result<Found<8, 5>> {
        let (mut own, mut tests) = ([0u64; 4], [0u64; 2]);
        let mut counts = vec![[0.0; 2]; self.files.len()];
        let term = subject.term;
        let mut uses = uses(&self.revision.files, term, [TEXT, PATH])?;
        // The index lacks a dropped name, but the files that define it surely hold it.
        let definers = subject.definers.iter().flatten().filter(|_| term.is_empty());
        uses.extend(definers.map(|&(file, _)| (file, [1, 0])));
        for &(file, [in_text, in_path]) in &uses {
            let count = u64::from(in_text);
            match self.revision.roles[file] {
                Role::Code => add(&mut own, [1, count, count * count, u64::from(in_path > 0)]),
                Role::Test => add(&mut tests, [1, count]),
                _ => {}
            }
            if let Some(place) = place_in(&self.place_of_file, file) {
                counts[place] = [in_text, in_path].map(f32::from);
            }
        }
        let ([holders, total, squares, paths], [testers, in_tests]) =
            (own.map(|sum| sum as f32), tests.map(|sum| sum as f32));
        let facts = [
            rarity(uses.len() as f32, self.revision.len()),
            rarity(holders, self.code_files),
            // By the number of files that would be as concentrated if they used it equally.
            rarity((total + 1.0).powi(2) / (squares + 1.0), self.code_files),
            f32::from(holders == 0.0),
            (total / (holders + 1.0)).ln_1p(),
            paths.ln_1p(),
            testers.ln_1p() - holders.ln_1p(),
            (in_tests / (testers + 1.0)).ln_1p(),
        ];
        let strengths = |(file, [count, in_path]): (&Candidate, [f32; 2])| {
            let in_name = match file.name.iter().position(|part| part == term) {
                None => 0.0,
                Some(0) => 1.0,
                Some(_) => 0.9 / (file.name.len() - 1) as f32,
            };
            [
                saturated(count, 0.5),
                saturated(count, 1.5 + 1.5 * file.length),
                (count / (total + 1.0)).min(1.0).sqrt(),
                in_path.min(1.0),
                in_name,
            ]
        };
        Ok((facts, self.files.iter().zip(counts).map(strengths).collect()))
    }

    pub(super) fn in_passages(&self, term: &str) -> Result<Found<3, 8>> {
        let (mut all, mut sums) = ([0u64; 2], vec![[0u64; 5]; self.files.len()]);
        let (mut best, mut all_logic) = (vec![[0.0f32; 2]; self.files.len()], 0);
        let uses = uses(&self.code.passages, term, [NAME, TEXT, COMMENTS])?;
        for &(passage, counts) in &uses {
            let [names, runs, comments] = counts.map(|count| u64::from(count > 0));
            let branches = u64::from(self.code.branches[passage]);
            add(&mut all, [names, comments]);
            all_logic += runs * branches;
            let Some(place) = place_in(&self.place_of_passage, passage) else { continue };
            add(&mut sums[place], [1, names, counts[2].into(), names * branches, runs * branches]);
            let score = self.passage_scores[passage] / self.files[place].best_passage;
            best[place] = [best[place][0].max(score), best[place][1].max(score * names as f32)];
        }
        let [names, comments] = all.map(|count| count as f32 / (uses.len() + 1) as f32);
        let strengths = |((file, sums), [best, best_named]): ((&Candidate, [u64; 5]), [f32; 2])| {
            let [passages, names, comments, named_logic, logic] = sums.map(|sum| sum as f32);
            [
                passages / (file.passages + 2.0),
                saturated(names, 1.0),
                saturated(comments, 2.0),
                f32::from(best >= 1.0),
                best.powi(3),
                best_named.powi(2),
                saturated(named_logic, 8.0),
                (logic / (all_logic + 3) as f32).sqrt(),
            ]
        };
        Ok((
            [rarity(uses.len() as f32, self.code.passages.len()), names, comments],
            self.files.iter().zip(sums).zip(best).map(strengths).collect(),
        ))
    }

    /// As a type, a function or a value: in any case or inflection, and then as it is spelled.
    pub(super) fn in_symbols(&self, subject: &Subject<'_>) -> Result<Found<5, 6>> {
        let mut strengths = vec![[0.0f32; 6]; self.files.len()];
        let mut note = |definers: &[(usize, SymbolKind)], first_way: usize| {
            let own = definers.iter().filter(|&&(file, _)| self.revision.is_code(file)).count();
            for &(file, kind) in definers {
                if let Some(place) = place_in(&self.place_of_file, file) {
                    let strength = &mut strengths[place][first_way + (kind as usize).min(2)];
                    *strength = strength.max((own.max(1) as f32).powf(-0.7));
                }
            }
            own as f32
        };
        let loose = note(&self.code.definers(&loose_key(subject.term))?, 0);
        let exact: f32 = subject.definers.iter().map(|definers| note(definers, 3)).sum();
        let others = subject.definers.iter().map(Vec::len).sum::<usize>() as f32 - exact;
        let is_number = subject.term.starts_with(|c: char| c.is_ascii_digit());
        let facts =
            [loose.ln_1p(), exact.min(1.0), exact.ln_1p(), others.ln_1p(), f32::from(is_number)];
        Ok((facts, strengths))
    }

    /// `kind` is 0 for commits and 1 for fixes.
    pub(super) fn in_precedents(&self, term: &str, kind: usize) -> Result<Found<3, 4>> {
        let Some(past) = self.pasts[kind] else {
            return Ok(([f32::NAN; 3], vec![[0.0; 4]; self.files.len()]));
        };
        let entries = sorted(&postings(&past.texts, term)?);
        let (mut votes, mut sums) = (self.inquiry.zeros(), vec![[0.0f32; 2]; self.files.len()]);
        let (mut total, mut squares) = (0.0, 0.0);
        for &entry in &entries {
            let share = share(past, entry);
            for file in past.files(entry) {
                if self.revision.is_code(file) {
                    (total, squares) =
                        (total + share, squares + share * (2.0 * votes[file] + share));
                    votes[file] += share;
                }
                if let Some(place) = place_in(&self.place_of_file, file) {
                    add(&mut sums[place], [share, share / (1.0 + entry as f32 / HALF_AGE)]);
                }
            }
        }
        let count = entries.len() as f32;
        let strengths = |(file, [sum, recent]): (&Candidate, [f32; 2])| {
            let topic = sum / (file.activity[kind] + 2.0);
            [sum / (count + 3.0), topic, saturated(sum, 1.0), saturated(recent, 0.5)]
        };
        Ok((
            [rarity(count, past.entries.len()), count.ln_1p(), f32::sqrt(squares) / (total + 2.0)],
            self.files.iter().zip(sums).map(strengths).collect(),
        ))
    }

    /// Of the commits that had the word in their changed code, and in their tests and notes, the
    /// share that changed each file.
    pub(super) fn in_edits(&self, term: &str) -> Result<Vec<[f32; 2]>> {
        let (mut sums, mut all) = (vec![[0.0f32; 2]; self.files.len()], [3.0f32; 2]);
        let Some(edits) = self.pasts[2] else { return Ok(sums) };
        let mut uses = uses(&edits.texts, term, [CHANGED, BESIDE])?;
        uses.sort();
        for (entry, counts) in uses {
            let holds = counts.map(|count| f32::from(count > 0));
            add(&mut all, holds);
            for place in edits.files(entry).filter_map(|file| place_in(&self.place_of_file, file)) {
                add(&mut sums[place], holds.map(|holds| holds * share(edits, entry)));
            }
        }
        Ok(sums.into_iter().map(|[changed, beside]| [changed / all[0], beside / all[1]]).collect())
    }
}

/// From 0 towards 1, and a half at `half`.
fn saturated(count: f32, half: f32) -> f32 {
    count / (count + half)
}

/// Empty if the index lacks the term.
fn postings(snapshot: &Snapshot, term: &str) -> Result<Postings> {
    let mut postings = Postings::default();
    snapshot.term_id(term)?.map(|term| snapshot.read_postings(term, &mut postings)).transpose()?;
    Ok(postings)
}

/// Each document that holds `term`, with its counts in `fields`. Their order depends on what else
/// was cached, so sort them before summing floats.
fn uses<const N: usize>(
    snapshot: &Snapshot,
    term: &str,
    fields: [&str; N],
) -> Result<Vec<(usize, [u16; N])>> {
    let (postings, mut numbers) = (postings(snapshot, term)?, [0; N]);
    for (number, field) in numbers.iter_mut().zip(fields) {
        *number = snapshot.schema().field(field)?;
    }
    let entry = |(at, &position): (usize, &u32)| {
        (position as usize, numbers.map(|field| postings.counts(field)[at]))
    };
    Ok(postings.positions().iter().enumerate().map(entry).collect())
}

fn add<T: std::ops::AddAssign, const N: usize>(sums: &mut [T; N], parts: [T; N]) {
    sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
}
