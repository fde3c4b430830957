//! Describes one word after another: what is true of it, and how each candidate holds it.

use bugsift_core::Result;

use super::super::functions::passage_scores;
use super::super::precedents::share;
use super::super::{Family, Inquiry, commits};
use super::places::Found;
use super::subjects::Subject;
use crate::Scene;
use crate::catalog::{Code, TEXT};
use crate::revision::Revision;
use crate::role::module_name;
use crate::scene::Precedents;

pub(super) const FACTS: usize = 50;
pub(super) const WAYS: usize = 29;

/// A word that the first guess's best few files share is on the report's topic.
const LEADERS: usize = 5;
/// The positions of two ways of matching.
const PRESENT: usize = 0;
const IN_BEST_FUNCTION: usize = 8;

/// What all the words of one report are looked up against.
pub(super) struct Survey<'a> {
    pub(super) inquiry: &'a Inquiry,
    pub(super) revision: &'a Revision,
    pub(super) code: &'a Code,
    pub(super) code_files: usize,
    /// The candidates and the leaders, each once.
    pub(super) files: Vec<Candidate>,
    /// Places in `files`.
    candidates: Vec<Option<usize>>,
    leaders: Vec<usize>,
    /// By file and by passage: one more than its place in `files`, or 0.
    pub(super) place_of_file: Vec<u32>,
    pub(super) place_of_passage: Vec<u32>,
    pub(super) passage_scores: &'a [f32],
    total_weight: f32,
    /// Commits, fixes and edits, where the ranker may use them and there are any.
    pub(super) pasts: [Option<&'a Precedents>; 3],
}

pub(super) struct Candidate {
    pub(super) name: Vec<String>,
    /// Its length, as a multiple of a large source file's.
    pub(super) length: f32,
    pub(super) passages: f32,
    pub(super) best_passage: f32,
    /// Its shares of all commits, and of all fixes.
    pub(super) activity: [f32; 2],
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        inquiry: &'a Inquiry,
        subjects: &[Subject<'_>],
        candidates: &[Option<usize>],
    ) -> Result<Self> {
        let (revision, scene) = (inquiry.revision(), &inquiry.scene);
        let (code, passage_scores) = (revision.code()?, passage_scores(inquiry)?);
        let lengths = revision.files.lengths(revision.files.schema().field(TEXT)?);
        let code_files = revision.code_files();
        let own = (0..revision.len()).filter(|&file| revision.is_code(file));
        let large = 3 * own.map(|file| u64::from(lengths[file])).sum::<u64>();
        let large = 1.0 + large as f32 / code_files.max(1) as f32;

        let (mut place_of_file, mut place_of_passage, mut files) =
            (vec![0; revision.len()], vec![0; code.passages.len()], Vec::new());
        let mut place = |file: usize| {
            if place_of_file[file] == 0 {
                let passages = code.passages_of(file);
                let scores = passage_scores[passages.clone()].iter().copied();
                files.push(Candidate {
                    name: revision.files.analyzer().terms(module_name(revision.path(file))),
                    length: lengths[file] as f32 / large,
                    passages: passages.len() as f32,
                    best_passage: scores.fold(f32::MIN_POSITIVE, f32::max),
                    activity: [0.0; 2],
                });
                place_of_file[file] = files.len() as u32;
                place_of_passage[passages].fill(files.len() as u32);
            }
            place_of_file[file] as usize - 1
        };
        let candidates = candidates.iter().map(|file| file.map(&mut place)).collect();
        let leaders = inquiry.leaders(inquiry.suspicion()?, LEADERS, 0);
        let leaders = leaders.into_iter().map(place).collect();

        let past = |family, read: fn(&'a Scene) -> Result<&'a Precedents>| {
            let past = inquiry.ranker.reads(family).then(|| read(scene)).transpose();
            past.map(|past| past.filter(|past| !past.entries.is_empty()))
        };
        let pasts = [
            past(Family::Commits, Scene::commits)?,
            past(Family::Fixes, Scene::fixes)?,
            past(Family::Edits, Scene::edits)?,
        ];
        for (kind, past) in pasts[..2].iter().enumerate() {
            let Some(past) = past else { continue };
            for entry in 0..past.entries.len() {
                for place in past.files(entry).filter_map(|file| place_in(&place_of_file, file)) {
                    files[place].activity[kind] += share(past, entry);
                }
            }
        }
        Ok(Self {
            inquiry,
            revision,
            code,
            code_files,
            files,
            candidates,
            leaders,
            place_of_file,
            place_of_passage,
            passage_scores,
            total_weight: subjects.iter().map(|subject| subject.usage.weight()).sum(),
            pasts,
        })
    }

    /// The facts about one word, and its strengths for each candidate.
    pub(super) fn describe(&self, subject: &Subject<'_>) -> Result<Found<FACTS, WAYS>> {
        let (in_files, files) = self.in_files(subject)?;
        let (in_passages, passages) = self.in_passages(subject.term)?;
        let (in_symbols, symbols) = self.in_symbols(subject)?;
        let (in_commits, commits) = self.in_precedents(subject.term, 0)?;
        let (in_fixes, fixes) = self.in_precedents(subject.term, 1)?;
        let edits = self.in_edits(subject.term)?;
        let strengths = |at: usize| -> [f32; WAYS] {
            joined([&files[at], &passages[at], &symbols[at], &commits[at], &fixes[at], &edits[at]])
        };
        let of_leaders = [PRESENT, IN_BEST_FUNCTION].map(|way| {
            self.leaders.iter().map(|&leader| strengths(leader)[way]).sum::<f32>() / LEADERS as f32
        });
        let in_report = self.in_report(subject)?;
        let facts = joined([
            &in_report,
            &in_files,
            &in_passages,
            &in_symbols,
            &in_commits,
            &in_fixes,
            &of_leaders,
        ]);
        Ok((facts, self.candidates.iter().map(|at| at.map_or([0.0; WAYS], strengths)).collect()))
    }

    fn in_report(&self, subject: &Subject<'_>) -> Result<[f32; 26]> {
        let Subject { term, usage: it, order, mention, .. } = subject;
        let counts = [it.prose, it.opening, it.code, it.trace, it.name, it.error, mention.count];
        let sizes = [*order as f32, term.len() as f32, self.total_weight, self.code_files as f32];
        let forms = [
            mention.in_title,
            mention.in_prose,
            mention.in_code,
            mention.is_quoted,
            mention.is_identifier,
            mention.is_local,
            mention.is_called,
            mention.is_member,
            mention.is_imported,
            mention.is_assigned,
            subject.spellings.iter().any(|name| name.starts_with(char::is_uppercase)),
        ];
        let lateness = mention.last_use as f32 / self.inquiry.clues.uses.max(1) as f32;
        let telling = match self.pasts[0] {
            Some(_) if !term.is_empty() => commits::telling(self.inquiry)?[*order],
            _ => f32::NAN,
        };
        Ok(joined([
            &counts.map(f32::ln_1p),
            &sizes.map(f32::ln_1p),
            &forms.map(f32::from),
            &[it.title.min(1.0), it.weight(), lateness, telling],
        ]))
    }
}

pub(super) fn place_in(places: &[u32], at: usize) -> Option<usize> {
    (places[at] as usize).checked_sub(1)
}

fn joined<const PARTS: usize, const N: usize>(parts: [&[f32]; PARTS]) -> [f32; N] {
    let (mut all, mut end) = ([0.0; N], 0);
    for part in parts {
        all[end..end + part.len()].copy_from_slice(part);
        end += part.len();
    }
    assert_eq!(end, N, "the parts fill the row");
    all
}
