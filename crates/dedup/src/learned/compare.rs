//! Compares a query with one report.

use bugsift_core::Result;
use bugsift_index::TermId;
use bugsift_math::dot;
use bugsift_retrieve::Tf;
use foldhash::HashMap;

use super::asked::{TITLE_WEIGHT, Word};
use super::habits::{Habits, OwnTerm, Rarities, own_terms};
use super::signals::{Signal, Signals};
use super::template::Form;
use super::topics::Vector;
use crate::codes::conflict;
use crate::corpus::{Corpus, Horizon};
use crate::sketch::{FIELDS, Sketch};

const FIELD_SIGNALS: [(Signal, Signal); FIELDS.len()] = [
    (Signal::SameProduct, Signal::OtherProduct),
    (Signal::SameComponent, Signal::OtherComponent),
    (Signal::SameVersion, Signal::OtherVersion),
];
/// The four ways of weighting terms whose cosines are taken, in the order of [`term_weights`].
const COSINES: [Signal; 4] = [Signal::Words, Signal::Title, Signal::Body, Signal::Opening];
/// Two reports that reach neither of these have little in common.
const LEAST_LIKENESS: [(Signal, f32); 2] = [(Signal::Words, 0.2), (Signal::Letters, 0.4)];
const SECONDS_A_DAY: f32 = 86_400.0;

/// What comparing the query with one report found.
pub(super) struct Comparison {
    pub(super) signals: Signals,
    /// Whether the text alone allows them to be duplicates, however close they are otherwise.
    pub(super) is_plausible: bool,
}

/// A query, laid out for comparing it with many reports.
pub(super) struct Comparer<'a> {
    corpus: &'a Corpus,
    habits: &'a Habits,
    rarities: Rarities<'a>,
    horizon: Horizon,
    created: Option<i64>,
    form: Form,
    sketch: Sketch<'a>,
    terms: HashMap<TermId, QueryTerm>,
    /// The share of the query's weight that each word has, by its hash.
    shares: HashMap<u32, (f32, Option<TermId>)>,
    norms: [f32; COSINES.len()],
    title_weight: f32,

    topic: Option<Vector>,
    title_topic: Option<Vector>,
    lists: [Weighted; LISTS.len()],
    log_frequencies: [f32; 64],
    in_template: HashMap<TermId, u16>,
    topic_words: Vec<(u32, f32)>,
}

struct QueryTerm {
    weights: [f32; COSINES.len()],
    scarcity: f32,
}

/// The signals that compare lists in the sketches; see [`for_each_in`].
const LISTS: [Signal; 6] = [
    Signal::Letters,
    Signal::Lines,
    Signal::Frames,
    Signal::TopFrames,
    Signal::Calls,
    Signal::Tags,
];

/// A unit vector over hashes.
#[derive(Default)]
struct Weighted(HashMap<u32, f32>);

impl<'a> Comparer<'a> {
    pub(super) fn new(
        corpus: &'a Corpus,
        habits: &'a Habits,
        horizon: Horizon,
        words: &[Word],
        sketch: Sketch<'a>,
        created: Option<i64>,
        form: Form,
    ) -> Result<Self> {
        let rarities = habits.rarities()?;
        let (mut terms, mut squares) = (HashMap::default(), [0.0; COSINES.len()]);
        for word in words {
            let Word { in_title, in_body, opening, rarity, .. } = *word;
            let frequencies = [word.frequency(), in_body].map(|it| Tf::Log.weight(it));
            let weights = term_weights(frequencies, in_title.min(1.0), opening, rarity);
            squares.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * weight);
            let scarcity = (rarity - rarities.rarest()).exp();
            terms.extend(word.term.map(|term| (term, QueryTerm { weights, scarcity })));
        }
        let share = |word: &Word| (word.hash, (word.weight().powi(2) / squares[0], word.term));
        let topic = |words: &mut dyn Iterator<Item = &Word>| {
            let rows = words.filter_map(|it| Some((it.topic_row?, it.opening * it.rarity)));
            habits.topics.of(&rows.collect::<Vec<_>>())
        };
        let list = |signal| {
            let (mut weights, mut square) = (HashMap::default(), 0.0);
            for_each_in(signal, &sketch, habits, rarities, |hash, weight| {
                weights.insert(hash, weight);
                square += weight * weight;
            });
            weights.values_mut().for_each(|weight| *weight = ratio(*weight, f32::sqrt(square)));
            Weighted(weights)
        };
        Ok(Self {
            corpus,
            habits,
            rarities,
            horizon,
            created,
            form,
            terms,
            shares: words.iter().map(share).collect(),
            norms: squares.map(f32::sqrt),
            title_weight: words.iter().map(|word| word.in_title.min(1.0) * word.rarity).sum(),

            topic: topic(&mut words.iter().filter(|word| word.opening > 0.0))?,
            title_topic: topic(&mut words.iter().filter(|word| word.in_title > 0.0))?,
            lists: LISTS.map(list),
            sketch,
            log_frequencies: std::array::from_fn(|count| Tf::Log.weight(count as f32)),
            in_template: HashMap::default(),
            topic_words: Vec::new(),
        })
    }

    pub(super) fn compare(&mut self, position: usize) -> Result<Comparison> {
        let (sketch, mut signals) = (self.corpus.sketch(position)?, Signals::new());
        let shared_words = self.compare_words(position, &sketch, &mut signals)?;
        self.compare_sketches(&sketch, &mut signals);
        self.compare_times(position, &mut signals)?;

        // Where neither author wrote a body, a stock title such as "Bug report" must not suffice.
        let is_unfilled = |sketch| self.habits.template.is_unfilled(sketch);
        let fewest_words = if is_unfilled(&self.sketch) || is_unfilled(&sketch) { 4 } else { 2 };
        let is_same_form = self.sketch.body_skeleton == sketch.body_skeleton
            && self.form.explains_same_body(signals[Signal::Letters]);
        let is_plausible = !is_same_form
            && shared_words >= fewest_words
            && LEAST_LIKENESS.iter().any(|&(signal, least)| signals[signal] >= least)
            && !differ_only_in_codes(&self.sketch, &sketch);
        Ok(Comparison { signals, is_plausible })
    }

    /// Returns the number of terms that the two share.
    fn compare_words(
        &mut self,
        position: usize,
        sketch: &Sketch<'_>,
        signals: &mut Signals,
    ) -> Result<usize> {
        self.habits.template.count_terms(sketch.lines, &mut self.in_template);
        self.topic_words.clear();
        let (mut squares, mut products) = ([0.0; COSINES.len()], [0.0; COSINES.len()]);
        let (mut title_weight, mut length, mut shared, mut title_rows) = (0.0, 0.0f32, 0, 0);
        let log = |count: f32| match self.log_frequencies.get(count as usize) {
            Some(&weight) => weight,
            None => Tf::Log.weight(count),
        };
        for own in own_terms(self.corpus, position, &self.in_template)? {
            let OwnTerm { term, opening, .. } = own;
            let (in_title, in_body) = (f32::from(own.in_title), f32::from(own.in_body));
            let (rarity, row) = self.rarities.of_term(Some(term));
            let frequencies = [log(TITLE_WEIGHT * in_title + in_body), log(in_body)];
            let weights = term_weights(frequencies, in_title.min(1.0), opening, rarity);
            squares = std::array::from_fn(|kind| squares[kind] + weights[kind] * weights[kind]);
            title_weight += weights[1];
            length += in_title + in_body;
            self.topic_words.extend(row.filter(|_| opening > 0.0).map(|row| (row, weights[3])));
            if in_title > 0.0 {
                title_rows = self.topic_words.len();
            }
            if let Some(asked) = self.terms.get(&term) {
                products = std::array::from_fn(|it| products[it] + weights[it] * asked.weights[it]);
                signals[Signal::QueryTitle] += asked.weights[1];
                signals[Signal::ReportTitle] += weights[1];
                signals[Signal::Rare] += asked.scarcity;
                shared += 1;
            }
        }
        for (kind, signal) in COSINES.into_iter().enumerate() {
            signals[signal] = ratio(products[kind], self.norms[kind] * squares[kind].sqrt());
        }
        signals[Signal::QueryTitle] = ratio(signals[Signal::QueryTitle], self.title_weight);
        signals[Signal::ReportTitle] = ratio(signals[Signal::ReportTitle], title_weight);
        signals[Signal::Rare] = signals[Signal::Rare].ln_1p();
        signals[Signal::Length] = length.ln_1p();

        // Without vectors, as in a small tracker, each word is a topic of its own.
        let cosine = |(a, b): (Vector, Vector)| dot(&a, &b);
        let topics = self.topic.zip(self.habits.topics.of(&self.topic_words)?);
        signals[Signal::Topic] = topics.map_or(signals[Signal::Opening], cosine);
        let topics = self.title_topic.zip(self.habits.topics.of(&self.topic_words[..title_rows])?);
        signals[Signal::TitleTopic] = topics.map_or(signals[Signal::Title], cosine);

        for hash in sketch.comments_before(self.horizon.time).flatten() {
            if let Some(&(share, term)) = self.shares.get(hash) {
                signals[Signal::Comments] += share;
                let terms = self.corpus.snapshot.term_vector(position)?.terms();
                if !term.is_some_and(|term| terms.contains(&term)) {
                    signals[Signal::NewInComments] += share;
                }
            }
        }
        Ok(shared)
    }

    fn compare_sketches(&self, sketch: &Sketch<'_>, signals: &mut Signals) {
        for (signal, Weighted(asked)) in LISTS.into_iter().zip(&self.lists) {
            // Most reports share no line or frame with the query, and need no weights looked up.
            let hashes = match signal {
                Signal::Lines => sketch.lines,
                Signal::Tags => sketch.tags,
                Signal::Letters => sketch.grams,
                _ => sketch.frames,
            };
            let may_share =
                signal == Signal::Calls || hashes.iter().any(|hash| asked.contains_key(hash));
            if asked.is_empty() || !may_share {
                continue;
            }
            let (mut product, mut square) = (0.0, 0.0f32);
            for_each_in(signal, sketch, self.habits, self.rarities, |hash, weight| {
                square += weight * weight;
                product += asked.get(&hash).map_or(0.0, |asked| asked * weight);
            });
            signals[signal] = ratio(product, square.sqrt());
        }
        let values = self.sketch.fields.into_iter().zip(sketch.fields);
        for ((same, other), values) in FIELD_SIGNALS.into_iter().zip(values) {
            match values {
                (0, _) | (_, 0) => {}
                (a, b) if a == b => signals[same] = self.rarities.of_hash(a),
                _ => signals[other] = -1.0,
            }
        }

        signals[Signal::Votes] = (sketch.votes as f32).ln_1p();
    }

    fn compare_times(&self, position: usize, signals: &mut Signals) -> Result<()> {
        signals[Signal::Recency] = recency(position, self.horizon);
        signals[Signal::Days] = match self.created.zip(self.corpus.created(position)?) {
            Some((a, b)) => -(0.01 + a.abs_diff(b) as f32 / SECONDS_A_DAY).ln(),
            None => signals[Signal::Recency],
        };
        Ok(())
    }
}

/// Reads one number from each cache line of these reports. The loads do not depend on each other,
/// so they wait for memory together, where comparing would wait for them one by one.
pub(super) fn warm(corpus: &Corpus, positions: impl Iterator<Item = usize>) -> Result<()> {
    let mut rows = Vec::new();
    for position in positions {
        let sketch = corpus.view.sketch(corpus.snapshot.document(position)?)?;
        rows.push((sketch, corpus.snapshot.term_vector(position)?));
    }
    let mut sum = 0;
    for (sketch, vector) in rows {
        for numbers in [sketch, vector.terms()] {
            sum = numbers.iter().step_by(16).fold(sum, |sum, number| sum ^ number);
        }
        for counts in [vector.counts(0), vector.counts(1)] {
            sum = counts.iter().step_by(32).fold(sum, |sum, &count| sum ^ u32::from(count));
        }
    }
    std::hint::black_box(sum);
    Ok(())
}

/// Minus the log of how many reports apart the query and the one at `position` are.
pub(super) fn recency(position: usize, horizon: Horizon) -> f32 {
    -(position.abs_diff(horizon.place).max(1) as f32).ln()
}

#[inline]
fn term_weights([all, body]: [f32; 2], title: f32, opening: f32, rarity: f32) -> [f32; 4] {
    [all, title, body, opening].map(|weight| weight * rarity)
}

/// Emits the hashes that one of [`LISTS`] compares, with their weights.
#[inline]
fn for_each_in(
    list: Signal,
    sketch: &Sketch<'_>,
    habits: &Habits,
    rarities: Rarities<'_>,
    mut emit: impl FnMut(u32, f32),
) {
    let mut scaled = |hash: u32, scale: f32| emit(hash, scale * rarities.of_hash(hash));
    let mut plain = |hash: u32| scaled(hash, 1.0);
    match list {
        Signal::Letters => sketch.grams.iter().copied().for_each(plain),
        Signal::Frames => sketch.frames.iter().copied().for_each(plain),
        Signal::Calls => sketch.calls().for_each(plain),
        Signal::Lines => {
            sketch
                .lines
                .iter()
                .filter(|&&line| !habits.template.has(line))
                .for_each(|&it| plain(it));
        }
        Signal::TopFrames => {
            (1..=16u8)
                .zip(sketch.frames)
                .for_each(|(depth, &it)| scaled(it, 1.0 / f32::from(depth)));
        }
        _ => sketch.tags.iter().copied().for_each(plain),
    }
}

fn differ_only_in_codes(a: &Sketch<'_>, b: &Sketch<'_>) -> bool {
    let in_body = || a.body_skeleton == b.body_skeleton && conflict(a.body_codes, b.body_codes);
    a.title_skeleton == b.title_skeleton && (conflict(a.title_codes, b.title_codes) || in_body())
}

fn ratio(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
