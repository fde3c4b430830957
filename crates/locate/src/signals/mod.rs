//! The built-in signals. Each family reads an [`Inquiry`] and gives every file a few named scores.

mod calls;
mod changes;
mod commits;
mod edits;
mod file;
mod findings;
mod fixes;
mod functions;
mod inheritance;
mod links;
mod paths;
mod phrases;
mod precedents;
mod relevance;
mod symbols;
pub(crate) mod terms;
mod text;
mod traces;
mod words;

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use bugsift_core::{Error, Evidence, Query, Result, Signal};
use bugsift_index::{QueryTerm, Snapshot};
use bugsift_rank::learn::Input;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use self::findings::best;
use self::findings::{Findings, Score};
pub(crate) use self::functions::likeliest_functions;
use crate::clues::Clues;
use crate::lexicon::Lexicon;
use crate::revision::{Revision, once};
use crate::{Ranker, Scene};

/// A group of built-in scores with one source of evidence. The scores' names hold its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Family {
    /// The words of the title, prose, code and traces, each against whole files.
    Text,
    /// The same against single functions.
    Functions,
    /// Each word as a path, a definition, a comment and so on, under a weight that is learned from
    /// how the report and the repository use it. It also reads `Commits`, `Fixes` and `Edits`.
    Terms,
    /// Files and modules that the report names, and the words of paths.
    Paths,
    /// Types, functions and constants that the report names and the file defines.
    Symbols,
    /// Places in stack traces.
    Traces,
    /// Words in the same order or close together, such as a quoted error message.
    Phrases,
    /// Imports, calls and tests that lead from the best matches to other files.
    Links,
    /// A file's size, depth and role, whatever the report.
    File,
    /// Earlier commits whose messages resemble the report.
    Commits,
    /// How often and how lately a file changed, and with which others.
    Changes,
    /// Earlier reports that resemble it, and the files that fixed them.
    Fixes,
    /// Earlier commits whose changed lines, tests and release notes resemble the report, and the
    /// code words that its words led to. It is silent before training.
    Edits,
    /// Words that the past ties to the report's, by embeddings and by PPMI. It is silent before training.
    Words,
}

type Reader = fn(&Inquiry) -> Result<Findings>;

impl Family {
    /// Every family.
    pub const ALL: [Self; 14] = [
        Self::Text,
        Self::Functions,
        Self::Terms,
        Self::Paths,
        Self::Symbols,
        Self::Traces,
        Self::Phrases,
        Self::Links,
        Self::File,
        Self::Commits,
        Self::Changes,
        Self::Fixes,
        Self::Edits,
        Self::Words,
    ];

    fn definition(self) -> (&'static str, &'static [Score], Reader) {
        match self {
            Self::Text => ("text", text::SCORES, text::read),
            Self::Functions => ("functions", functions::SCORES, functions::read),
            Self::Terms => ("terms", terms::SCORES, |_| Ok(Findings::default())),
            Self::Paths => ("paths", paths::SCORES, paths::read),
            Self::Symbols => ("symbols", symbols::SCORES, symbols::read),
            Self::Traces => ("traces", traces::SCORES, traces::read),
            Self::Phrases => ("phrases", phrases::SCORES, phrases::read),
            Self::Links => ("links", links::SCORES, links::read),
            Self::File => ("file", file::SCORES, file::read),
            Self::Commits => ("commits", commits::SCORES, commits::read),
            Self::Changes => ("changes", changes::SCORES, changes::read),
            Self::Fixes => ("fixes", fixes::SCORES, fixes::read),
            Self::Edits => ("edits", edits::SCORES, edits::read),
            Self::Words => ("words", words::SCORES, words::read),
        }
    }

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        self.definition().0
    }

    /// Whether it is silent until the ranker has been trained.
    pub fn needs_training(self) -> bool {
        matches!(self, Self::Edits | Self::Words)
    }

    /// Whether the score called `name` is its own, or needs its evidence.
    pub fn owns(self, name: &str) -> bool {
        name.rsplit('.').skip(1).any(|family| family == self.name())
    }

    /// What a learner should read of its scores.
    pub fn inputs(self) -> Vec<Input> {
        self.definition()
            .1
            .iter()
            .zip(self.score_names())
            .flat_map(|(score, name)| score.inputs(&name))
            .collect()
    }

    /// It as a signal over the files of `scene`, to use in a ranker of your own.
    pub fn signal(self, scene: &Scene) -> impl Signal + use<> {
        FamilySignal { family: self, scene: scene.clone() }
    }

    pub(crate) fn score_names(self) -> Vec<String> {
        let name = |Score { name, source, .. }: &Score| match source {
            Some(source) => format!("{source}.{self}.{name}"),
            None => format!("{self}.{name}"),
        };
        self.definition().1.iter().map(name).collect()
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|family| family.name() == name).ok_or_else(|| {
            Error::parameter(
                "signal",
                format!("`{name}` is not one of {}", Self::ALL.map(Self::name).join(", ")),
            )
        })
    }
}

/// One report in one scene. The families share its work, and some build on others' findings.
pub(crate) struct Inquiry {
    pub(crate) scene: Scene,
    clues: Clues,
    ranker: Ranker,
    lexicon: Option<Lexicon>,
    report: Arc<bugsift_core::Report>,
    findings: [OnceLock<Findings>; Family::ALL.len()],
    passages: OnceLock<Vec<f32>>,
    suspicion: OnceLock<Vec<f32>>,
    relevance: OnceLock<f32>,
    telling: OnceLock<Vec<f32>>,
    spellings: OnceLock<foldhash::HashMap<String, String>>,
}

/// The scores that make a first guess, with their weights. None needs history.
const FIRST_GUESS: [(Family, &str, f32); 8] = [
    (Family::Text, "all", 1.0),
    (Family::Text, "title", 0.3),
    (Family::Functions, "best", 0.8),
    (Family::Paths, "words", 0.3),
    (Family::Paths, "named", 0.3),
    (Family::Symbols, "all", 0.4),
    (Family::Symbols, "title", 0.2),
    (Family::Traces, "inner", 0.4),
];

impl Inquiry {
    pub(crate) fn new(
        scene: &Scene,
        query: &Query,
        ranker: Ranker,
        lexicon: Option<Lexicon>,
    ) -> Arc<Self> {
        let clues = Clues::new(query, &*scene.revision().project.catalog.analyzer);
        let (findings, passages, suspicion, relevance, telling, spellings) = Default::default();
        Arc::new(Self {
            scene: scene.clone(),
            clues,
            ranker,
            lexicon,
            report: Arc::clone(&query.report),
            findings,
            passages,
            suspicion,
            relevance,
            telling,
            spellings,
        })
    }

    /// Has `families` read the report side by side, which is quicker than when each is first asked.
    pub(crate) fn read_all(&self, families: &[Family]) -> Result<()> {
        self.scene.prepare()?;
        let read = |group: &[Family]| {
            let wanted = group.par_iter().with_max_len(1).filter(|it| families.contains(it));
            wanted.try_for_each(|&family| self.findings(family).map(drop))
        };
        // The first guess needs one group, and another needs the first guess. History needs neither.
        let of_code = || {
            let named =
                || read(&[Family::Text]).and_then(|()| read(&[Family::Paths, Family::Symbols]));
            let (functions, named) =
                rayon::join(|| read(&[Family::Functions, Family::Traces, Family::File]), named);
            functions.and(named).and_then(|()| self.suspicion())?;
            read(&[Family::Links, Family::Phrases, Family::Changes])
        };
        let of_history = || {
            read(&[Family::Commits, Family::Edits, Family::Fixes, Family::Words])?;
            self.relevance()
        };
        let (of_code, of_history) = rayon::join(of_code, of_history);
        of_history.and(of_code)
    }

    pub(crate) fn evidence(self: &Arc<Self>, family: Family) -> Result<Box<dyn Evidence>> {
        if family == Family::Terms {
            return Ok(Box::new(terms::TermEvidence(Arc::clone(self))));
        }
        self.findings(family)?;
        Ok(Box::new(FamilyEvidence { family, inquiry: Arc::clone(self) }))
    }

    /// A first guess at each file, 0 for those with nothing in common with the report. It picks the
    /// files that are worth a closer look, and those from which links are followed.
    pub(crate) fn suspicion(&self) -> Result<&[f32]> {
        let guess = || {
            let mut sum = self.zeros();
            for (family, name, weight) in FIRST_GUESS {
                let scores = self.findings(family)?.get(name);
                let scale = weight / self.best_code(scores).max(f32::MIN_POSITIVE);
                sum.iter_mut()
                    .zip(scores)
                    .for_each(|(sum, score)| *sum += (scale * score).min(2.0 * weight));
            }
            Ok(sum)
        };
        once(&self.suspicion, guess).map(Vec::as_slice)
    }

    /// How far the report is about this code at all, up to 1.
    pub(crate) fn relevance(&self) -> Result<f32> {
        once(&self.relevance, || relevance::words_held(self)).copied()
    }

    /// A term as the report first writes it. The index's spelling depends on what else was cached.
    fn as_written<'a>(&'a self, term: &'a str) -> &'a str {
        let spellings =
            self.spellings.get_or_init(|| self.clues.spellings(self.revision().files.analyzer()));
        spellings.get(term).map_or(term, String::as_str)
    }

    /// The files of the highest positive `scores`: `code` of the product's own, then `others`.
    pub(crate) fn leaders(&self, scores: &[f32], code: usize, others: usize) -> Vec<usize> {
        let is_code = |file: usize| self.revision().is_code(file);
        let mut leaders = findings::best(scores, code, is_code);
        leaders.extend(findings::best(scores, others, |file| !is_code(file)));
        leaders
    }

    fn revision(&self) -> &Revision {
        self.scene.revision()
    }

    fn positions(&self, paths: &[&str]) -> Vec<Option<usize>> {
        paths.iter().map(|path| self.revision().tree.position(path)).collect()
    }

    fn zeros(&self) -> Vec<f32> {
        vec![0.0; self.revision().len()]
    }

    /// For each file, the `scores` of the product's other code in its folder, damped by their number.
    fn by_folder(&self, scores: &[f32]) -> Vec<f32> {
        let (revision, folders) = (self.revision(), self.revision().folders());
        let (mut sums, mut counts) = (self.zeros(), self.zeros());
        let own = |file: usize| if revision.is_code(file) { scores[file] } else { 0.0 };
        for (file, &folder) in folders.iter().enumerate() {
            sums[folder as usize] += own(file);
            counts[folder as usize] += 1.0;
        }
        let others = |(file, &folder): (usize, &u32)| {
            (sums[folder as usize] - own(file)).max(0.0) / counts[folder as usize].powf(0.7)
        };
        folders.iter().enumerate().map(others).collect()
    }

    /// The best score of the product's own code, or failing that of any file.
    fn best_code(&self, scores: &[f32]) -> f32 {
        self.leaders(scores, 1, 1).first().map_or(0.0, |&file| scores[file])
    }

    fn findings(&self, family: Family) -> Result<&Findings> {
        once(&self.findings[family as usize], || family.definition().2(self))
    }
}

/// A query of those of the weighted `terms` that `snapshot` knows.
fn known_to(snapshot: &Snapshot, terms: &[(&str, f32)]) -> Result<Vec<QueryTerm>> {
    let known = terms
        .iter()
        .map(|&(term, weight)| Ok(snapshot.term_id(term)?.map(|term| QueryTerm { term, weight })));
    known.filter_map(Result::transpose).collect()
}

struct FamilySignal {
    family: Family,
    scene: Scene,
}

impl Signal for FamilySignal {
    fn names(&self) -> Vec<String> {
        self.family.score_names()
    }

    fn read<'a>(&'a self, query: &'a Query) -> Result<Box<dyn Evidence + 'a>> {
        Inquiry::new(&self.scene, query, Ranker::default(), None).evidence(self.family)
    }
}

struct FamilyEvidence {
    family: Family,
    inquiry: Arc<Inquiry>,
}

impl Evidence for FamilyEvidence {
    fn propose(&self, top: usize) -> Result<Vec<String>> {
        let findings = self.inquiry.findings(self.family)?;
        let proposing = self.family.definition().1.iter().filter(|score| score.proposes());
        let leaders: Vec<_> = proposing
            .map(|score| self.inquiry.leaders(findings.get(score.name), top, top / 3))
            .collect();
        // Each score takes its turn, so that the first few are the best of each.
        let mut seen = foldhash::HashSet::default();
        let in_turn = (0..top.min(self.inquiry.revision().len()) * 2)
            .flat_map(|place| leaders.iter().filter_map(move |files| files.get(place)));
        Ok(in_turn
            .filter(|&&file| seen.insert(file))
            .map(|&file| self.inquiry.revision().path(file).to_owned())
            .collect())
    }

    fn score(&self, candidates: &[&str]) -> Result<Vec<Vec<Option<f32>>>> {
        let findings = self.inquiry.findings(self.family)?;
        let files = self.inquiry.positions(candidates);
        let column = |score: &Score| {
            let scores = findings.get(score.name);
            files.iter().map(|file| scores.get((*file)?).copied()).collect()
        };
        Ok(self.family.definition().1.iter().map(column).collect())
    }

    fn describe(&self, candidate: &str) -> Result<Option<String>> {
        let Some(file) = self.inquiry.revision().tree.position(candidate) else { return Ok(None) };
        self.inquiry.findings(self.family)?.describe(&self.inquiry, file)
    }
}
