//! Words in the same order or close together: error messages, pasted code, and phrases.
//!
//! This reads the terms of a file one by one, so it looks only at the likeliest files.

use bugsift_core::{Analyzer, Result};
use foldhash::{HashMap, HashSet};

use super::findings::{Reasons, raise};
use super::paths::rarity;
use super::{Family, Findings, Inquiry, Score};
use crate::catalog::{IN_LITERAL, term_hash};

pub(super) const SCORES: &[Score] = &[
    Score::matching("pairs"),
    Score::matching("title_pairs"),
    Score::matching("window"),
    Score::matching("title_window"),
    Score::leading("literal"),
    Score::matching("run"),
];

const CODE_FILES_READ: usize = 70;
const OTHER_FILES_READ: usize = 15;
const MOST_TERMS: usize = 6000;
/// The width of a window, in terms: a few lines.
const WINDOW: usize = 25;
/// Fewer terms in a row are a pair, not a quotation.
const SHORTEST_RUN: usize = 3;

/// A term of the report. They are numbered in the order of first use.
struct Word {
    text: String,
    rarity: f32,
    /// Its weight in the whole report, and in the title.
    weights: [f32; 2],
}

/// The report as a sequence of terms.
#[derive(Default)]
struct Wording {
    words: Vec<Word>,
    numbers: HashMap<u32, u16>,
    /// Neighbouring words, in either order, and their weights as in [`Word`].
    pairs: HashMap<[u16; 2], [f32; 2]>,
    triples: HashSet<[u16; 3]>,
}

/// What one file has of a [`Wording`].
#[derive(Default)]
struct Matches {
    pairs: HashSet<[u16; 2]>,
    windows: [f32; 2],
    run: f32,
    literal: f32,
    literal_words: Vec<u16>,
}

pub(super) fn read(inquiry: &Inquiry) -> Result<Findings> {
    let (code, wording) = (inquiry.revision().code()?, Wording::new(inquiry)?);
    let mut files = inquiry.leaders(inquiry.suspicion()?, CODE_FILES_READ, OTHER_FILES_READ);
    files.extend(inquiry.leaders(inquiry.findings(Family::Functions)?.get("error"), 5, 0));
    files.sort_unstable();
    files.dedup();
    let mut holders = HashMap::<[u16; 2], f32>::default();
    let mut found = Vec::new();
    for &file in &files {
        let mut matches = Matches::default();
        for passage in code.passages_of(file) {
            wording.compare(code.sequence(passage)?, &mut matches);
        }
        matches.pairs.iter().for_each(|&pair| *holders.entry(pair).or_default() += 1.0);
        found.push(matches);
    }

    let [mut pairs, mut title_pairs, mut window, mut title_window, mut literal, mut run] =
        std::array::from_fn(|_| inquiry.zeros());
    let mut reasons = Reasons::default();
    for (&file, matches) in files.iter().zip(found) {
        let mut own: Vec<_> = matches.pairs.into_iter().collect();
        own.sort_unstable();
        for pair in own {
            let (rarity, [anywhere, in_title]) =
                (((files.len() + 1) as f32 / holders[&pair]).ln(), wording.pairs[&pair]);
            pairs[file] += rarity * anywhere;
            title_pairs[file] += rarity * in_title;
            reasons.offer(file, 0.01 * rarity * anywhere, || {
                format!("has the words \"{}\" side by side", wording.spell(inquiry, &pair))
            });
        }
        [window[file], title_window[file]] = matches.windows;
        (literal[file], run[file]) = (matches.literal, matches.run);
        if matches.literal > 0.0 {
            reasons.offer(file, 1.0, || {
                format!(
                    "has a string with the report's \"{}\"",
                    wording.spell(inquiry, &matches.literal_words)
                )
            });
        }
    }
    let findings = Findings::default()
        .with("pairs", pairs)
        .with("title_pairs", title_pairs)
        .with("window", window)
        .with("title_window", title_window)
        .with("literal", literal)
        .with("run", run);
    Ok(reasons.describing(findings))
}

impl Wording {
    fn new(inquiry: &Inquiry) -> Result<Self> {
        let (revision, clues) = (inquiry.revision(), &inquiry.clues);
        let mut wording = Self::default();
        let texts =
            [(&clues.title, 3.0, 1.0), (&clues.sections.prose, 1.0, 0.0), (&clues.body, 0.5, 0.0)];
        for (text, weight, in_title) in texts {
            let terms = revision.project.catalog.phrase_analyzer.terms(text);
            let sequence =
                terms.into_iter().take(MOST_TERMS).map(|term| wording.number(inquiry, term));
            let sequence = sequence.collect::<Result<Vec<u16>>>()?;
            for &[a, b] in sequence.array_windows().filter(|[a, b]| a != b) {
                wording.pairs.entry([a.min(b), a.max(b)]).or_insert([weight, in_title]);
            }
            wording.triples.extend(sequence.array_windows::<3>());
        }
        Ok(wording)
    }

    fn number(&mut self, inquiry: &Inquiry, text: String) -> Result<u16> {
        let number = *self.numbers.entry(term_hash(&text)).or_insert(self.words.len() as u16);
        if usize::from(number) == self.words.len() {
            let (rarity, usage) = (
                rarity(inquiry.revision(), &text)?,
                inquiry.clues.usage(&text).copied().unwrap_or_default(),
            );
            self.words.push(Word {
                text,
                rarity,
                weights: [rarity * usage.weight(), rarity * usage.title.min(1.0)],
            });
        }
        Ok(number)
    }

    fn compare(&self, sequence: &[u32], matches: &mut Matches) {
        let known = sequence
            .iter()
            .enumerate()
            .filter_map(|(at, hash)| Some((at, *self.numbers.get(&(hash & !IN_LITERAL))?)));
        let hits: Vec<(usize, u16)> = known.collect();
        self.compare_windows(&hits, matches);
        for adjacent in hits.chunk_by(|a, b| a.0 + 1 == b.0).filter(|adjacent| adjacent.len() > 1) {
            let pairs = adjacent.array_windows().map(|[(_, a), (_, b)]| [*a.min(b), *a.max(b)]);
            matches.pairs.extend(pairs.filter(|pair| self.pairs.contains_key(pair)));
            let is_quoted =
                |triple: &[(usize, u16); 3]| self.triples.contains(&triple.map(|(_, word)| word));
            let mut start = 0;
            while start + SHORTEST_RUN <= adjacent.len() {
                let triples = adjacent[start..]
                    .array_windows()
                    .take_while(|triple| is_quoted(triple))
                    .count();
                if triples > 0 {
                    self.note_run(&adjacent[start..start + triples + 2], sequence, matches);
                }
                start += triples + 1;
            }
        }
    }

    fn note_run(&self, run: &[(usize, u16)], sequence: &[u32], matches: &mut Matches) {
        let weight = |words: &[u16]| {
            let mut distinct = words.to_vec();
            distinct.sort_unstable();
            distinct.dedup();
            let rarity: f32 =
                distinct.iter().map(|&word| self.words[usize::from(word)].rarity).sum();
            if distinct.len() < SHORTEST_RUN { 0.0 } else { rarity }
        };
        raise(&mut matches.run, weight(&run.iter().map(|&(_, word)| word).collect::<Vec<_>>()));
        let in_literal: Vec<u16> = run
            .iter()
            .filter(|(at, _)| sequence[*at] & IN_LITERAL != 0)
            .map(|&(_, word)| word)
            .collect();
        if weight(&in_literal) > matches.literal {
            (matches.literal, matches.literal_words) = (weight(&in_literal), in_literal);
        }
    }

    /// Finds the window whose distinct words weigh most.
    fn compare_windows(&self, hits: &[(usize, u16)], matches: &mut Matches) {
        let (mut first, mut sums) = (0, [0.0f32; 2]);
        let is_in = |hits: &[(usize, u16)], word| hits.iter().any(|&(_, other)| other == word);
        for (last, &(at, word)) in hits.iter().enumerate() {
            let mut add = |word: u16, sign: f32| {
                sums.iter_mut()
                    .zip(self.words[usize::from(word)].weights)
                    .for_each(|(sum, weight)| *sum += sign * weight);
            };
            while hits[first].0 + WINDOW <= at {
                if !is_in(&hits[first + 1..last], hits[first].1) {
                    add(hits[first].1, -1.0);
                }
                first += 1;
            }
            if !is_in(&hits[first..last], word) {
                add(word, 1.0);
            }
            // Rounding hides the order of the additions, so that equal windows tie.
            matches
                .windows
                .iter_mut()
                .zip(sums)
                .for_each(|(best, sum)| raise(best, ((sum * 256.0) as i32) as f32 / 256.0));
        }
    }

    /// Terms in the report's own spelling.
    fn spell(&self, inquiry: &Inquiry, words: &[u16]) -> String {
        let spell = |&word: &u16| inquiry.as_written(&self.words[usize::from(word)].text);
        words.iter().take(12).map(spell).collect::<Vec<_>>().join(" ")
    }
}
