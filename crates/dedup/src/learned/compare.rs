//! The third stage: the few best buckets are compared with the query term by term.

use std::cell::OnceCell;
use std::hint::black_box;

use bugsift_core::{Report, Result};
use bugsift_index::TermVector;

use super::asked::{Asked, Word};
use super::habits::{Habits, MOST_READ_TERMS, OPENING_TITLE_WEIGHT};
use super::lookup::Lookup;
use super::profile::{COSINES, LISTS, Profile, Use, for_each_weighted, hashes_of, ratio, scale_at};
use super::rewording::{Rewording, title_of};
use super::signals::{Glance, Signal, Signals};
use super::template::{Form, times_in_template};
use super::titles::TitleComparer;
use crate::codes::{Codes, conflict};
use crate::corpus::{Corpus, Horizon};
use crate::sketch::{Sketch, body_codes};

/// Two reports that reach neither of these have little in common.
const LEAST_LIKENESS: [(Signal, f32); 2] = [(Signal::Words, 0.2), (Signal::Letters, 0.4)];

const CACHE_LINE: usize = 64;
/// The processor fetches the rest of a longer list by itself.
const FETCHED_LINES: usize = 8;

/// What comparing the query with one bucket found.
pub(super) struct Comparison {
    pub(super) signals: Signals,
    /// The report whose words are closest to the query's.
    pub(super) closest: usize,
    /// Whether the text alone allows them to be duplicates, however close they are otherwise.
    pub(super) is_plausible: bool,
    /// Whether the query ends in a half-typed word, and the bucket has none of its finished ones.
    pub(super) lacks_finished: bool,
}

/// A query, laid out for comparing it with many reports.
pub(super) struct Comparer<'a> {
    corpus: &'a Corpus,
    habits: &'a Habits,
    asked: &'a Asked,
    own: &'a Profile,
    titles: TitleComparer<'a>,
    sketch: Sketch<'a>,
    report: &'a Report,
    form: Form,
    body_codes: OnceCell<Codes>,
    /// Comments from this second on do not exist yet.
    time: i64,
    /// For each of [`LISTS`], what a shared hash adds to the product with the query's unit vector.
    lists: Vec<Option<Lookup<f32>>>,
    /// Each word's number, by its hash. Only comments need it.
    by_hash: Option<Lookup<u32>>,
    /// For each word, the last report that was seen to use it.
    last_user: Vec<usize>,
}

impl<'a> Comparer<'a> {
    pub(super) fn new(
        corpus: &'a Corpus,
        habits: &'a Habits,
        rewording: &'a Rewording,
        asked: &'a Asked,
        (own, sketch): (&'a Profile, Sketch<'a>),
        report: &'a Report,
        horizon: Horizon,
    ) -> Result<Self> {
        let (rarities, mut entries) = (habits.rarities()?, Vec::with_capacity(128));
        let list = |(list, norm): (Signal, f32)| {
            for_each_weighted(list, &sketch, habits, rarities, |hash, scale, rarity| {
                entries.push((hash, ratio(scale * rarity * rarity, norm)));
            });
            (!entries.is_empty()).then(|| entries.drain(..).collect())
        };
        let lists = LISTS.into_iter().zip(own.list_norms).map(list).collect();
        Ok(Self {
            corpus,
            habits,
            asked,
            own,
            titles: TitleComparer::new(asked, habits, rewording)?,
            sketch,
            report,
            form: Form::of(report),
            body_codes: OnceCell::new(),
            time: horizon.time,
            lists,
            by_hash: None,
            last_user: vec![usize::MAX; asked.words.len()],
        })
    }

    /// Brings these reports into the processor's cache. Fetched together, they wait for memory side
    /// by side, where comparing them would wait for each in turn.
    pub(super) fn fetch(&self, positions: &[usize]) -> Result<()> {
        fn touch<T: Copy + Into<u32>>(items: &[T]) -> u32 {
            let lines = items.iter().step_by(CACHE_LINE / size_of::<T>()).take(FETCHED_LINES);
            lines.fold(0, |sum, &item| sum ^ item.into())
        }
        let mut reports = Vec::with_capacity(positions.len());
        for &position in positions {
            let vector = self.corpus.snapshot.term_vector(position)?;
            reports.push((self.corpus.unread_sketch(position)?, vector));
        }
        for (sketch, vector) in reports {
            let counts = touch(vector.counts(0)) ^ touch(vector.counts(1));
            black_box(touch(sketch) ^ touch(vector.terms()) ^ counts);
        }
        Ok(())
    }

    /// Compares the query with these `members` of a bucket, which had this `glance`.
    pub(super) fn compare(&mut self, members: &[usize], glance: &Glance) -> Result<Comparison> {
        let mut found = Comparison {
            signals: glance.into(),
            closest: members[0],
            is_plausible: false,
            lacks_finished: false,
        };
        for &member in members {
            let mut signals = glance.into();
            found.is_plausible |= self.compare_report(member, &mut signals)?;
            if signals[Signal::Words] > found.signals[Signal::Words] {
                found.closest = member;
            }
            found.signals.raise_to(&signals);
        }
        let words = self.asked.words.iter().zip(&self.last_user);
        let mut used = words.filter(|(_, user)| members.contains(user)).map(|(word, _)| word);
        found.signals[Signal::Union] = match members {
            [_] => found.signals[Signal::QueryTitle],
            _ => ratio(used.clone().map(Word::title_weight).sum(), self.own.title_weight),
        };
        found.lacks_finished = self.asked.has_guesses && used.all(|word| word.is_guess);
        Ok(found)
    }

    /// Returns whether it is plausible.
    fn compare_report(&mut self, position: usize, signals: &mut Signals) -> Result<bool> {
        let (sketch, other) =
            (self.corpus.sketch(position)?, self.habits.profile(self.corpus, position)?);
        let vector = self.corpus.snapshot.term_vector(position)?;
        let shared_words = self.compare_words(position, vector, &other, signals);
        // A body already says the title in other words.
        if !self.asked.has_body {
            self.titles.compare(title_of(vector), signals);
        }
        self.compare_comments(position, &sketch, signals);
        for ((list, asked), norm) in LISTS.into_iter().zip(&self.lists).zip(other.list_norms) {
            if let Some(asked) = asked {
                let mut product = 0.0;
                asked.for_each_among(hashes_of(list, &sketch), |place, weight| {
                    product += scale_at(list, place) * weight;
                });
                signals[list] = ratio(product, norm);
            }
        }

        // Where neither author wrote a body, a stock title such as "Bug report" must not suffice.
        let fewest_words = if self.own.is_unfilled || other.is_unfilled { 4 } else { 2 };
        let is_same_form = self.form.explains_same_body(signals[Signal::Letters])
            && self.body_codes().skeleton == sketch.body_skeleton;
        Ok(!is_same_form
            && shared_words >= fewest_words
            && LEAST_LIKENESS.iter().any(|&(signal, least)| signals[signal] >= least)
            && !self.differs_only_in_codes(&sketch))
    }

    fn differs_only_in_codes(&self, other: &Sketch<'_>) -> bool {
        let in_body = || {
            let Codes { skeleton, hashes } = self.body_codes();
            *skeleton == other.body_skeleton && conflict(hashes, other.body_codes)
        };
        self.sketch.title_skeleton == other.title_skeleton
            && (conflict(self.sketch.title_codes, other.title_codes) || in_body())
    }

    fn body_codes(&self) -> &Codes {
        self.body_codes.get_or_init(|| body_codes(self.report))
    }

    /// Returns the number of terms that the two share.
    fn compare_words(
        &mut self,
        position: usize,
        vector: TermVector<'_>,
        other: &Profile,
        signals: &mut Signals,
    ) -> usize {
        let terms = &vector.terms()[..vector.terms().len().min(MOST_READ_TERMS)];
        let (in_titles, in_bodies) = (vector.counts(0), vector.counts(1));
        let (mut products, mut covered, mut scarcity) = ([0.0; COSINES.len()], [0.0; 2], 0.0f32);
        let (mut shared, mut kept) = (0, 0.0);
        self.asked.by_term.for_each_among(terms, |entry, number| {
            let word = &self.asked.words[number as usize];
            let in_title = in_titles[entry];
            let in_body = in_bodies[entry]
                .saturating_sub(times_in_template(&other.in_template, terms[entry]));
            if in_title | in_body == 0 {
                return;
            }
            let opening = if in_title > 0 {
                OPENING_TITLE_WEIGHT
            } else {
                f32::from(entry < other.opening_end)
            };
            let (in_title, in_body) = (in_title.into(), in_body.into());
            let weights = Use { in_title, in_body, opening, ..word.used }.weights();
            products = std::array::from_fn(|it| products[it] + weights[it] * word.weights[it]);
            covered = [covered[0] + word.weights[1], covered[1] + weights[1]];
            kept += self.titles.kept[number as usize] * weights[1];
            scarcity += word.scarcity;
            shared += 1;
            self.last_user[number as usize] = position;
        });
        for (kind, signal) in COSINES.into_iter().enumerate() {
            let norms = self.own.cosine_norms[kind] * other.cosine_norms[kind];
            signals[signal] = ratio(products[kind], norms);
        }
        signals[Signal::QueryTitle] = ratio(covered[0], self.own.title_weight);
        signals[Signal::ReportTitle] = ratio(covered[1], other.title_weight);
        signals[Signal::KeptTitle] = ratio(kept, other.cosine_norms[1]);
        signals[Signal::Rare] = scarcity.ln_1p();

        // Without vectors, as in a small tracker, each word is a topic of its own.
        if self.own.subject.opening.is_none() || other.subject.opening.is_none() {
            signals[Signal::Topic] = signals[Signal::Opening];
        }
        if self.own.subject.title.is_none() || other.subject.title.is_none() {
            signals[Signal::TitleTopic] = signals[Signal::Title];
        }
        shared
    }

    fn compare_comments(&mut self, position: usize, sketch: &Sketch<'_>, signals: &mut Signals) {
        for hashes in sketch.comments_before(self.time) {
            let words = &self.asked.words;
            let by_hash = self
                .by_hash
                .get_or_insert_with(|| words.iter().map(|it| it.hash).zip(0..).collect());
            by_hash.for_each_among(hashes, |_, number| {
                let share =
                    ratio(words[number as usize].weight(), self.own.cosine_norms[0]).powi(2);
                signals[Signal::Comments] += share;
                if self.last_user[number as usize] != position {
                    signals[Signal::NewInComments] += share;
                }
            });
        }
    }
}
